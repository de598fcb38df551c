//! The conditions that hold in every call that returns: what the code checks, and what its accesses need.

use super::excuses::excuses;
use super::order::in_testable_order;
use crate::report::excuses::Excuses;
use sextant_context::Context;
use sextant_shape::{Algebra, Cond, Op, Printer, RCode, Range, Term, Terms, Type, Word};
use sextant_state::Need;

/// That a type is one of more than this many is no news.
const MAX_TYPES: usize = 8;

#[derive(Default)]
pub(crate) struct Requirements {
    pub plain: Vec<RCode>,
    pub for_each: Vec<RCode>,
}

pub(crate) fn requirements(
    cx: &mut Context,
    needs: &[(Need, Cond)],
    params: &[String],
    with_types: bool,
) -> Requirements {
    let (mut found, mut printer) = (Requirements::default(), Printer::new(params));
    if cx.state.path == Cond::FALSE {
        return found;
    }
    let (always, guarded): (Vec<_>, Vec<_>) = needs.iter().copied().partition(|entry| cx.certain(entry.1));
    // What one requirement demands of every call, the others needn't allow for.
    let mut known = cx.state.path;
    for (need, _) in &always {
        let met = cx.algebra.differ_by(need.length, need.least, Range::at_least(0));
        known = if cx.literal(need.least).is_some() { cx.and(known, met) } else { known };
    }
    found.plain = checks(cx, &mut printer, known, with_types);
    for (need, guard) in always.into_iter().chain(guarded) {
        let list = each_element_of(&cx.algebra.terms, need.length);
        let code = (!is_no_news(cx, need, guard)).then(|| need_code(cx, &mut printer, (need, guard), known)).flatten();
        if list.is_some() { &mut found.for_each } else { &mut found.plain }
            .extend(code.filter(|code| !code.parts().any(is_any_element)));
    }
    found.plain = in_testable_order(&found.plain);
    if cx.algebra.conds.take_overflow() { Requirements::default() } else { found }
}

fn is_any_element(code: &RCode) -> bool {
    matches!(code.as_call(), Some((Word::Index, [_, index])) if *index == RCode::any_index())
}

/// The list, if a length is that of each of its elements.
fn each_element_of(terms: &Terms, length: Term) -> Option<Term> {
    let element = (terms.op(length) == Some(Op::Length)).then(|| terms.child(length, 0))?;
    let is_any = terms.op(element) == Some(Op::Element) && terms.op(terms.child(element, 1)) == Some(Op::AnyIndex);
    is_any.then(|| terms.child(element, 0))
}

/// The part of a guard that holds whatever the doubles in a vector are. What they decide is no promise worth making.
fn without_data(algebra: &mut Algebra, guard: Cond, path: Cond) -> Cond {
    let (guard, terms) = (algebra.conds.restrict(guard, path), &algebra.terms);
    let is_datum = |atom: Term| terms.op(atom) == Some(Op::DoubleAt) && terms.constant(terms.child(atom, 1)) != Some(0);
    let spared = algebra.conds.not(guard);
    let spared = algebra.conds.without_terms(spared, |term| terms.mentions(term, is_datum));
    algebra.conds.not(spared)
}

fn need_code(cx: &mut Context, printer: &mut Printer, (need, guard): (Need, Cond), known: Cond) -> Option<RCode> {
    let (algebra, path) = (&mut cx.algebra, cx.state.path);
    let guard = without_data(algebra, guard, path);
    let terms: Vec<Term> =
        [need.least, need.length].into_iter().chain(algebra.conds.terms(guard).into_iter().rev()).collect();
    let assumed = if guard == Cond::TRUE { path } else { known };
    let Excuses { mut tests, care } = excuses(algebra, printer, &terms, known, assumed)?;
    // A fixed length makes other tests of the same length needless.
    let met = algebra.differ_by(need.length, need.least, Range::at_least(0));
    let open = if algebra.terms.constant(need.least).is_some() && guard != Cond::TRUE {
        algebra.conds.without(care, met)
    } else {
        care
    };
    let (spared, applies) = (algebra.conds.not(guard), algebra.conds.and(care, guard));
    if !algebra.conds.intersects(open, guard) {
        return None;
    }
    if algebra.conds.intersects(open, spared) {
        tests.push(printer.necessary(algebra, spared, open)?);
    }
    let least = printer.term(algebra, need.least, applies);
    tests.push(match each_element_of(&algebra.terms, need.length) {
        Some(list) => {
            Word::All.of([Word::AtLeast.of([Word::Lengths.of([printer.term(algebra, list, applies)]), least])])
        }
        None => Word::AtLeast.of([printer.term(algebra, need.length, applies), least]),
    });
    Some(Word::Or.joining(tests))
}

fn is_linear(terms: &Terms, term: Term) -> bool {
    let is_product = |part: Term| terms.monomials(part).iter().any(|monomial| monomial.0.len() > 1);
    !is_product(term)
        && !terms.mentions(term, |atom| {
            terms.op(atom).is_some() && terms.children(atom).iter().any(|&child| is_product(child))
        })
}

/// Whether the index is recycled in a vector that isn't empty.
fn is_recycled(cx: &mut Context, need: Need, guard: Cond) -> bool {
    let zero = cx.zero;
    let when_empty = cx.algebra.substitute(guard, &|atom| (atom == need.length).then_some(zero));
    let terms = &mut cx.algebra.terms;
    let last = terms.shift(need.least, -1);
    let wraps = matches!(terms.op(last), Some(Op::Rem | Op::Modulo)) && terms.child(last, 1) == need.length;
    (last == zero || wraps) && when_empty == Cond::FALSE
}

/// Whether a need is for the last few elements of a loop that is unrolled by hand, or is its own vector's length,
/// rounded down or cut to an `int`.
fn is_of_unrolling(algebra: &mut Algebra, need: Need, guard: Cond) -> bool {
    let (tested, terms) = (algebra.conds.terms(guard), &mut algebra.terms);
    let atoms = terms.atoms(&[need.least]);
    let uncut: Vec<_> = atoms
        .iter()
        .filter(|&&atom| terms.op(atom) == Some(Op::Narrow))
        .map(|&atom| (atom, terms.child(atom, 0)))
        .collect();
    let uncut = |atom: Term| uncut.iter().find(|entry| entry.0 == atom).map(|entry| entry.1);
    let least = terms.substitute(need.least, &uncut);
    let affine = terms.constant(least).is_none().then(|| terms.affine(least));
    let Some(affine) = affine.filter(|affine| terms.op(affine.base) == Some(Op::Quot)) else {
        return least == need.length && least != need.least;
    };
    let is_rounded = terms.constant(terms.child(affine.base, 1)) == Some(affine.scale);
    let is_remainder = |&term: &Term| {
        terms.op(term) == Some(Op::Rem)
            || (terms.op(term).is_none() && terms.mentions(term, |atom| terms.op(atom) == Some(Op::Quot)))
    };
    is_rounded
        && if affine.offset > 0 { tested.iter().any(is_remainder) } else { terms.child(affine.base, 0) == need.length }
}

/// Whether a need is one that nearly always holds, though the algebra can't prove it: a matrix has as many cells as
/// its extents say, or the code stays inside an array that it sized itself.
fn is_no_news(cx: &mut Context, need: Need, guard: Cond) -> bool {
    if is_of_unrolling(&mut cx.algebra, need, guard) {
        return true;
    }
    let terms = &mut cx.algebra.terms;
    if terms.op(need.length) != Some(Op::Length) {
        return !is_linear(terms, need.length);
    }
    let object = terms.child(need.length, 0);
    let [rows, columns] = [Op::Rows, Op::Columns].map(|extent| terms.apply(extent, &[object]));
    let (cells, square) = (terms.mul(rows, columns), terms.mul(rows, rows));
    let is_square = cx.algebra.differ_by(rows, columns, Range::point(0));
    need.least == cells || (need.least == square && cx.under(guard, |cx| cx.certain(is_square)))
}

/// The needs over the parameters that no other one covers.
pub(crate) fn strongest_needs(cx: &mut Context) -> Vec<(Need, Cond)> {
    let is_stated = |need: &Need| [need.length, need.least].iter().all(|&term| Printer::is_writable(&cx.algebra, term));
    let mut needs: Vec<(Need, Cond)> = cx.state.needs.iter().copied().filter(|entry| is_stated(&entry.0)).collect();
    for index in (0..needs.len()).rev() {
        let (need, guard) = needs.remove(index);
        let is_implied = cx.under(guard, |cx| {
            let mut exceeds = |bound: Term| {
                let gap = cx.algebra.terms.sub(bound, need.least);
                cx.proves(gap, Range::at_least(0))
            };
            let covering: Vec<Cond> = needs
                .iter()
                .filter(|other| other.0.length == need.length && exceeds(other.0.least))
                .map(|other| other.1)
                .collect();
            exceeds(need.length) || !cx.possible(Cond::TRUE) || covering.into_iter().any(|other| cx.certain(other))
        });
        if !is_implied && !is_recycled(cx, need, guard) {
            needs.insert(index, (need, guard));
        }
    }
    needs
}

fn checks(cx: &mut Context, printer: &mut Printer, established: Cond, with_types: bool) -> Vec<RCode> {
    let algebra = &mut cx.algebra;
    let known = algebra.conds.without_symbols_after(cx.state.path, 0);
    let mut tested = algebra.conds.terms(known);
    tested.sort_by_cached_key(|&term| Printer::precedence(algebra, term));
    let (mut found, mut stated) = (Vec::new(), Cond::TRUE);
    for term in tested {
        let sized = algebra.within(term, Range::at_least(0));
        let alone = algebra.conds.about(known, term);
        // An allocation demands this of a product, whose factors say it better.
        if !is_linear(&algebra.terms, term) && algebra.conds.implies(sized, alone) {
            continue;
        }
        let is_type = algebra.terms.op(term) == Some(Op::TypeOf);
        let is_not_null = |algebra: &mut Algebra| {
            algebra.values_under(term, known, usize::MAX).is_some_and(|codes| codes.len() + 1 == Type::ALL.len())
        };
        if !is_type || (with_types && (algebra.values_under(term, known, MAX_TYPES).is_some() || is_not_null(algebra)))
        {
            if let Some(Excuses { tests, care }) = excuses(algebra, printer, &[term], established, stated) {
                // That a number isn't `NA` may be the very thing to say.
                let care = if tests.is_empty() { stated } else { care };
                found.extend(
                    printer
                        .necessary(algebra, alone, care)
                        .map(|condition| Word::Or.joining(tests.into_iter().chain([condition]))),
                );
            }
            stated = if is_type { algebra.conds.and(stated, alone) } else { stated };
        }
    }
    // What is left ties several terms together, as a check for one of two lengths does.
    let separately = algebra.conds.separated(known);
    found.extend(printer.clauses(algebra, known, separately));
    found
}
