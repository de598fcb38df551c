//! Comparing integers and pointers.

use crate::numbers;
use sextant_context::prelude::*;
use sextant_context::record;
use sextant_ir::{GlobalId, Operand, Predicate};
use sextant_state::Use;

pub fn compare(cx: &mut Context, predicate: Predicate, left: &Value, right: &Value, ty: Ty) -> Value {
    cx.map(left, |cx, a| {
        cx.map(right, |cx, b| {
            let holds = match (ty, a, b) {
                (Ty::Float(_), _, _) => return numbers::compare_floats(cx, predicate, a, b),
                (Ty::Int(_) | Ty::Ptr, Leaf::Number(a), Leaf::Number(b)) => {
                    return compare_numbers(cx, predicate, a, b);
                }
                (_, Leaf::Pointer(x, a), Leaf::Pointer(y, b)) if x == y && !cx.identity(x).many => {
                    Some(order(cx, Predicate { unsigned: false, ..predicate }, a, b))
                }
                _ if predicate.less == predicate.greater => {
                    same_address(cx, a, b).map(|same| if predicate.equal { same } else { cx.not(same) })
                }
                _ => None,
            };
            match holds {
                Some(holds) => cx.truth(holds),
                None => cx.data_dependent(),
            }
        })
    })
}

fn compare_numbers(cx: &mut Context, predicate: Predicate, a: Term, b: Term) -> Value {
    let doubtful = [a, b].map(|term| if numbers::is_shifted(cx, term) { cx.zero } else { term });
    numbers::unless_wrapped(cx, &doubtful, |cx| {
        let holds = order(cx, predicate, a, b);
        cx.truth(holds)
    })
}

/// The condition under which two numbers are equal.
pub fn equal(cx: &mut Context, left: &Value, right: &Value) -> Cond {
    let verdict = compare(cx, Predicate { equal: true, ..Predicate::default() }, left, right, Ty::Int(64));
    cx.within(&verdict, Range::point(1))
}

/// As `Algebra::within`, but sees through a sum that may have wrapped, which is how compilers test a range.
pub fn wrapped_within(cx: &mut Context, term: Term, range: Range) -> Cond {
    const WRAP: i64 = 1 << 32;
    let terms = &cx.algebra.terms;
    // R code can't get hold of a `CHARSXP` to pass.
    if terms.op(term) == Some(Op::TypeOf)
        && matches!(terms.op(terms.child(term, 0)), Some(Op::Param(_)))
        && range.single() == Some(cx.algebra.types.code(Type::Char))
    {
        return Cond::FALSE;
    }
    let inner = (terms.op(term) == Some(Op::Narrow)).then(|| terms.child(term, 0));
    let Some(inner) =
        inner.filter(|&inner| !terms.is_real(inner) && Range::new(-WRAP, WRAP).covers(terms.range(inner)))
    else {
        return cx.algebra.within(term, range);
    };
    [-WRAP, 0, WRAP].into_iter().fold(Cond::FALSE, |so_far, turn| {
        let this = cx.algebra.within(inner, range.intersect(Range::INT).plus(Range::point(turn)));
        cx.or(so_far, this)
    })
}

pub(crate) fn order(cx: &mut Context, predicate: Predicate, a: Term, b: Term) -> Cond {
    let (term, origin) = match cx.literal(b) {
        Some(constant) => (a, constant),
        None => (cx.algebra.terms.sub(a, b), 0),
    };
    let below = origin.checked_sub(1).map(Range::at_most);
    let above = origin.checked_add(1).map(Range::at_least);
    let [mut less, equal, mut greater] = [below, Some(Range::point(origin)), above]
        .map(|range| range.map_or(Cond::FALSE, |range| wrapped_within(cx, term, range)));
    if predicate.unsigned && predicate.less != predicate.greater {
        // Read as unsigned, a negative number is above all others.
        let [a_negative, b_negative] = [a, b].map(|term| wrapped_within(cx, term, Range::at_most(-1)));
        let (only_a, only_b) = (cx.without(a_negative, b_negative), cx.without(b_negative, a_negative));
        for (side, wrong, right) in [(&mut less, only_a, only_b), (&mut greater, only_b, only_a)] {
            let kept = cx.without(*side, wrong);
            *side = cx.or(kept, right);
        }
    }
    let parts = [(predicate.less, less), (predicate.equal, equal), (predicate.greater, greater)];
    parts.into_iter().filter(|part| part.0).fold(Cond::FALSE, |so_far, part| cx.or(so_far, part.1))
}

/// `None` if nothing can be said.
fn same_address(cx: &mut Context, a: Leaf, b: Leaf) -> Option<Cond> {
    match (a, b) {
        (Leaf::Function(a), Leaf::Function(b)) => Some(Cond::from(a == b)),
        (Leaf::Pointer(a, x), Leaf::Pointer(b, y)) if x == cx.zero && y == cx.zero => Some(same_object(cx, a, b)),
        (Leaf::Number(null), other) | (other, Leaf::Number(null)) if null == cx.zero => match other.object() {
            Some(id) if matches!(cx.origin(id), Origin::Heap { may_fail: true } | Origin::Foreign(_, Role::Raw)) => {
                Some(undecided_sameness(cx, id, id))
            }
            Some(_) => Some(Cond::FALSE),
            None => matches!(other, Leaf::Function(_)).then_some(Cond::FALSE),
        },
        _ => None,
    }
}

/// A choice that stays the same for the same question. An object paired with itself asks whether it is null.
fn undecided_sameness(cx: &mut Context, a: ObjectId, b: ObjectId) -> Cond {
    if [a, b].iter().any(|&id| cx.identity(id).many || cx.identity(id).is_summary) {
        return cx.choice();
    }
    cx.aliases.sameness(a, b, || cx.algebra.choice())
}

pub fn same_object(cx: &mut Context, a: ObjectId, b: ObjectId) -> Cond {
    if a == b {
        return if cx.identity(a).many { cx.choice() } else { Cond::TRUE };
    }
    for (this, other) in [(a, b), (b, a)] {
        match (cx.origin(this), cx.origin(other)) {
            (Origin::Constant(Constant::Nil), _) => return cx.object_has_type(other, &[Type::Null]),
            (Origin::Constant(Constant::String(text)), Origin::Foreign(path, Role::String)) => {
                return spells(cx, path, text);
            }
            _ => {}
        }
    }
    // Two blocks may both be null, or one may lie where the other did before it was freed. A linker merges constants.
    match [a, b].map(|id| cx.origin(id)) {
        [Origin::Heap { .. }, Origin::Heap { .. }] => return undecided_sameness(cx, a, b),
        [Origin::Global(x), Origin::Global(y)] if may_be_merged(cx, x, y) => return undecided_sameness(cx, a, b),
        [Origin::Foreign(_, Role::Raw), Origin::Heap { .. }] | [Origin::Heap { .. }, Origin::Foreign(_, Role::Raw)] => {
            return undecided_sameness(cx, a, b);
        }
        _ => {}
    }
    let kinds = [a, b].map(|id| cx.object(id).kind.clone());
    let same_type = if kinds.contains(&Value::Nothing) { Cond::TRUE } else { equal(cx, &kinds[0], &kinds[1]) };
    // R keeps one object for each logical scalar, and one `NULL`.
    let shared = [a, b].into_iter().all(|id| {
        let interned = cx.object_has_type(id, &[Type::Logical, Type::Null]);
        cx.identity(id).is_r_object() && cx.possible(interned)
    });
    if !shared && !may_be(cx, a, b) && !may_be(cx, b, a) {
        return Cond::FALSE;
    }
    let choice = undecided_sameness(cx, a, b);
    let one_is_fixed = kinds.iter().any(|kind| kind.leaves().all(|leaf| cx.constant_of(leaf).is_some()));
    if one_is_fixed { cx.and(choice, same_type) } else { choice }
}

fn may_be_merged(cx: &Context, a: GlobalId, b: GlobalId) -> bool {
    let [a, b] = [a, b].map(|global| cx.code.program.literal(Operand::Global(global, 0)));
    a.is_some() && a == b
}

/// Whether a foreign object, or a duplicate that may be none, may really be the other one.
fn may_be(cx: &Context, foreign: ObjectId, other: ObjectId) -> bool {
    let Origin::Foreign(path, _) = cx.origin(foreign) else {
        return cx.identity(foreign).original.is_some();
    };
    match cx.origin(other) {
        Origin::Foreign(..) | Origin::Constant(_) | Origin::Global(_) => true,
        _ if cx.identities.is_from_loading(other) => true,
        _ => cx.is_opaque(path) && cx.state.is_exposed(other),
    }
}

/// The condition under which a foreign string has some text.
pub(crate) fn spells(cx: &mut Context, path: Term, text: Name) -> Cond {
    if cx.op(path) == Some(Op::Element) {
        record::use_of(cx, cx.child(path, 0), Use::ComparedWith(text));
    }
    // `NA` spells "NA" in C alone, and other than ASCII compares differently in each encoding.
    if text.as_str() == "NA" || !text.as_str().is_ascii() {
        return cx.choice();
    }
    let text = cx.algebra.terms.text(text);
    cx.algebra.fact(Op::Spells, &[path, text])
}
