//! Comparing integers and pointers.

use super::Machine;
use crate::domain::{Constant, Leaf, ObjectId, Origin, Role, Value};
use sextant_ir::{GlobalId, Operand, Predicate, Ty};
use sextant_shape::{Cond, Op, Range, Term, Type};

impl Machine {
    pub fn compare(&mut self, predicate: Predicate, left: &Value, right: &Value, ty: Ty) -> Value {
        self.map(left, |machine, a| {
            machine.map(right, |machine, b| {
                let holds = match (ty, a, b) {
                    (Ty::Float(_), _, _) => return machine.compare_floats(predicate, a, b),
                    (Ty::Int(_) | Ty::Ptr, Leaf::Number(a), Leaf::Number(b)) => {
                        return machine.compare_numbers(predicate, a, b);
                    }
                    (_, Leaf::Pointer(x, a), Leaf::Pointer(y, b)) if x == y && !machine.identity(x).many => {
                        Some(machine.order(Predicate { unsigned: false, ..predicate }, a, b))
                    }
                    _ if predicate.less == predicate.greater => {
                        machine.same_address(a, b).map(|same| if predicate.equal { same } else { machine.not(same) })
                    }
                    _ => None,
                };
                match holds {
                    Some(holds) => machine.truth(holds),
                    None => machine.data_dependent(),
                }
            })
        })
    }

    fn compare_numbers(&mut self, predicate: Predicate, a: Term, b: Term) -> Value {
        let doubtful = [a, b].map(|term| if self.is_shifted(term) { self.zero } else { term });
        self.unless_wrapped(&doubtful, |machine| {
            let holds = machine.order(predicate, a, b);
            machine.truth(holds)
        })
    }

    /// The condition under which two numbers are equal.
    pub fn equal(&mut self, left: &Value, right: &Value) -> Cond {
        let verdict = self.compare(Predicate { equal: true, ..Predicate::default() }, left, right, Ty::Int(64));
        self.within(&verdict, Range::point(1))
    }

    /// As `Algebra::within`, but sees through a sum that may have wrapped, which is how compilers test a range.
    pub(super) fn wrapped_within(&mut self, term: Term, range: Range) -> Cond {
        const WRAP: i64 = 1 << 32;
        let terms = &self.algebra.terms;
        // R code can't get hold of a `CHARSXP` to pass.
        if terms.op(term) == Some(Op::TypeOf)
            && matches!(terms.op(terms.child(term, 0)), Some(Op::Param(_)))
            && range.single() == Some(self.algebra.types.code(Type::Char))
        {
            return Cond::FALSE;
        }
        let inner = (terms.op(term) == Some(Op::Narrow)).then(|| terms.child(term, 0));
        let Some(inner) =
            inner.filter(|&inner| !terms.is_real(inner) && Range::new(-WRAP, WRAP).covers(terms.range(inner)))
        else {
            return self.algebra.within(term, range);
        };
        [-WRAP, 0, WRAP].into_iter().fold(Cond::FALSE, |so_far, turn| {
            let this = self.algebra.within(inner, range.intersect(Range::INT).plus(Range::point(turn)));
            self.or(so_far, this)
        })
    }

    pub(super) fn order(&mut self, predicate: Predicate, a: Term, b: Term) -> Cond {
        let (term, origin) = match self.algebra.terms.constant(b) {
            Some(constant) => (a, constant),
            None => (self.algebra.terms.sub(a, b), 0),
        };
        let below = origin.checked_sub(1).map(Range::at_most);
        let above = origin.checked_add(1).map(Range::at_least);
        let [mut less, equal, mut greater] = [below, Some(Range::point(origin)), above]
            .map(|range| range.map_or(Cond::FALSE, |range| self.wrapped_within(term, range)));
        if predicate.unsigned && predicate.less != predicate.greater {
            // Read as unsigned, a negative number is above all others.
            let [a_negative, b_negative] = [a, b].map(|term| self.wrapped_within(term, Range::at_most(-1)));
            let (only_a, only_b) = (
                self.algebra.conds.without(a_negative, b_negative),
                self.algebra.conds.without(b_negative, a_negative),
            );
            for (side, wrong, right) in [(&mut less, only_a, only_b), (&mut greater, only_b, only_a)] {
                let kept = self.algebra.conds.without(*side, wrong);
                *side = self.or(kept, right);
            }
        }
        let parts = [(predicate.less, less), (predicate.equal, equal), (predicate.greater, greater)];
        parts.into_iter().filter(|part| part.0).fold(Cond::FALSE, |so_far, part| self.or(so_far, part.1))
    }

    /// `None` if nothing can be said.
    fn same_address(&mut self, a: Leaf, b: Leaf) -> Option<Cond> {
        match (a, b) {
            (Leaf::Function(a), Leaf::Function(b)) => Some(Cond::from(a == b)),
            (Leaf::Pointer(a, x), Leaf::Pointer(b, y)) if x == self.zero && y == self.zero => {
                Some(self.same_object(a, b))
            }
            (Leaf::Number(null), other) | (other, Leaf::Number(null)) if null == self.zero => match other.object() {
                Some(id)
                    if matches!(
                        self.identity(id).origin,
                        Origin::Heap { may_fail: true } | Origin::Foreign(_, Role::Raw)
                    ) =>
                {
                    Some(self.undecided_sameness(id, id))
                }
                Some(_) => Some(Cond::FALSE),
                None => matches!(other, Leaf::Function(_)).then_some(Cond::FALSE),
            },
            _ => None,
        }
    }

    /// A choice that stays the same for the same question. An object paired with itself asks whether it is null.
    fn undecided_sameness(&mut self, a: ObjectId, b: ObjectId) -> Cond {
        if [a, b].iter().any(|&id| self.identity(id).many || self.identity(id).is_summary) {
            return self.algebra.choice();
        }
        *self.sameness.entry((a.min(b), a.max(b))).or_insert_with(|| self.algebra.choice())
    }

    /// The objects that one has been compared with, where that couldn't be decided.
    pub fn compared_with(&self, id: ObjectId) -> Vec<ObjectId> {
        let mut others: Vec<ObjectId> = self
            .sameness
            .keys()
            .filter(|pair| pair.0 == id || pair.1 == id)
            .map(|pair| if pair.0 == id { pair.1 } else { pair.0 })
            .collect();
        others.sort_unstable();
        others
    }

    pub fn same_object(&mut self, a: ObjectId, b: ObjectId) -> Cond {
        if a == b {
            return if self.identity(a).many { self.algebra.choice() } else { Cond::TRUE };
        }
        for (this, other) in [(a, b), (b, a)] {
            match (self.identity(this).origin, self.identity(other).origin) {
                (Origin::Constant(Constant::Nil), _) => return self.object_has_type(other, &[Type::Null]),
                (Origin::Constant(Constant::String(text)), Origin::Foreign(path, Role::String)) => {
                    return self.spells(path, text);
                }
                _ => {}
            }
        }
        // Two blocks may both be null, or one may lie where the other did before it was freed. A linker merges constants.
        match [a, b].map(|id| self.identity(id).origin) {
            [Origin::Heap { .. }, Origin::Heap { .. }] => return self.undecided_sameness(a, b),
            [Origin::Global(x), Origin::Global(y)] if self.may_be_merged(x, y) => return self.undecided_sameness(a, b),
            [Origin::Foreign(_, Role::Raw), Origin::Heap { .. }]
            | [Origin::Heap { .. }, Origin::Foreign(_, Role::Raw)] => return self.undecided_sameness(a, b),
            _ => {}
        }
        let kinds = [a, b].map(|id| self.object(id).kind.clone());
        let same_type = if kinds.contains(&Value::Nothing) { Cond::TRUE } else { self.equal(&kinds[0], &kinds[1]) };
        // R keeps one object for each logical scalar, and one `NULL`.
        let shared = [a, b].into_iter().all(|id| {
            let interned = self.object_has_type(id, &[Type::Logical, Type::Null]);
            self.identity(id).is_r_object() && self.possible(interned)
        });
        if !shared && !self.may_be(a, b) && !self.may_be(b, a) {
            return Cond::FALSE;
        }
        let choice = self.undecided_sameness(a, b);
        let one_is_fixed = kinds.iter().any(|kind| kind.leaves().all(|leaf| self.constant_of(leaf).is_some()));
        if one_is_fixed { self.and(choice, same_type) } else { choice }
    }

    fn may_be_merged(&self, a: GlobalId, b: GlobalId) -> bool {
        let [a, b] = [a, b].map(|global| self.code.program.literal(Operand::Global(global, 0)));
        a.is_some() && a == b
    }

    /// Whether a foreign object, or a duplicate that may be none, may really be the other one.
    fn may_be(&self, foreign: ObjectId, other: ObjectId) -> bool {
        let Origin::Foreign(path, _) = self.identity(foreign).origin else {
            return self.identity(foreign).original.is_some();
        };
        match self.identity(other).origin {
            Origin::Foreign(..) | Origin::Constant(_) | Origin::Global(_) => true,
            _ if self.loaded_objects.is_some_and(|count| other.0 < count) => true,
            _ => self.algebra.terms.newest_symbol(path) > 0 && self.state.is_exposed(other),
        }
    }
}
