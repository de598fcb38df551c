//! Unsigned arithmetic that may wrap around.
//!
//! Sums and products are right modulo the register's size, so they keep their exact terms, and are only marked. What
//! reads such a number as a whole, as a division, a comparison or an allocation does, knows it only where it is small.

use sextant_context::prelude::*;

/// The ends of `i64` stand for no limit.
const REGISTER: Range = Range::new(i64::MIN + 1, i64::MAX - 1);
/// The doubles that can be converted to 64 bits.
const CONVERTIBLE: Range = Range::new(i64::MIN + 1024, i64::MAX - 1023);

/// Whether an atom counts things that are in memory.
fn is_count(cx: &Context, atom: Term) -> bool {
    let terms = &cx.algebra.terms;
    let is_small = Range::new(-(1 << 53), 1 << 53).covers(terms.range(atom));
    terms.newest_symbol(atom) > 0
        || matches!(terms.op(atom), Some(Op::Product | Op::Rows | Op::Columns | Op::Bytes))
        || (is_small && terms.mentions(atom, |part| terms.op(part) == Some(Op::Length)))
}

pub(crate) fn mentions_count(cx: &Context, term: Term) -> bool {
    cx.algebra.terms.mentions(term, |atom| is_count(cx, atom))
}

/// Whether a term fits 64 bits while its atoms are within a limit. The product of two counts does.
fn fits_within(cx: &Context, term: Term, limit: Range) -> bool {
    let terms = &cx.algebra.terms;
    let range = |atom| terms.range(atom).intersect(if is_count(cx, atom) { Range::INT } else { CONVERTIBLE });
    REGISTER.covers(terms.range_given(term, |atom| range(atom).intersect(limit)))
}

/// Notes the result of a sum or a product in 64 bits.
pub(crate) fn note_wrapping(cx: &mut Context, result: Term) {
    if !REGISTER.covers(cx.algebra.terms.range(result)) && !fits_within(cx, result, Range::ALL) {
        cx.symbols.note_wrapping(result);
    }
}

/// And of one that is cut down to 32 bits, unless that is a count.
pub(crate) fn note_narrowing(cx: &mut Context, result: &Value) {
    let terms = &cx.algebra.terms;
    if let &Value::One(Leaf::Number(narrow)) = result
        && terms.op(narrow) == Some(Op::Narrow)
        && terms.newest_symbol(narrow) == 0
    {
        let is_count =
            |(atoms, _): &(Vec<Term>, i64)| atoms.len() <= 2 && atoms.iter().all(|&it| self::is_count(cx, it));
        if !terms.monomials(terms.child(narrow, 0)).iter().all(is_count) {
            cx.symbols.note_wrapping(narrow);
        }
    }
}

/// A condition under which a term is the number that the register holds.
fn is_exact(cx: &mut Context, term: Term) -> Cond {
    let mut exact = Cond::TRUE;
    for atom in cx.algebra.terms.atoms(&[term]) {
        if cx.symbols.may_wrap(atom) && cx.op(atom) == Some(Op::Narrow) {
            let fits = cx.algebra.within(cx.child(atom, 0), Range::INT);
            exact = cx.and(exact, fits);
        }
    }
    let is_wide = cx.symbols.may_wrap(term) && cx.op(term) != Some(Op::Narrow);
    if !is_wide || cx.proves(term, REGISTER) {
        return exact;
    }
    let limits = (2..=62).rev().map(Range::signed);
    let Some(limit) = limits.into_iter().find(|&limit| fits_within(cx, term, limit)) else { return Cond::FALSE };
    for atom in cx.algebra.terms.monomials(term).into_iter().flat_map(|monomial| monomial.0) {
        let is_small = cx.algebra.within(atom, limit);
        exact = cx.and(exact, is_small);
    }
    exact
}

/// The result of `work` where none of these numbers has wrapped around.
pub(crate) fn unless_wrapped(cx: &mut Context, terms: &[Term], work: impl FnOnce(&mut Context) -> Value) -> Value {
    if !cx.symbols.may_any_wrap() {
        return work(cx);
    }
    let exact = terms.iter().fold(Cond::TRUE, |all, &term| {
        let this = is_exact(cx, term);
        cx.and(all, this)
    });
    if exact == Cond::TRUE {
        return work(cx);
    }
    cx.choose(exact, work, |cx| cx.unknown(Cause::Data, "it may have wrapped around"))
}

/// Whether comparisons are right about a term as it is: it is a number that is moved by a constant.
pub(crate) fn is_shifted(cx: &mut Context, term: Term) -> bool {
    cx.op(term) == Some(Op::Narrow) && {
        let affine = cx.algebra.terms.affine(cx.child(term, 0));
        affine.scale.abs() == 1 && matches!(cx.op(affine.base), Some(Op::IntegerAt | Op::LogicalAt))
    }
}

/// A 64-bit length or index, as far as it is known.
pub fn unwrapped_size(cx: &mut Context, size: &Value) -> Value {
    let is_wide =
        |leaf| matches!(leaf, Leaf::Number(term) if cx.symbols.may_wrap(term) && cx.op(term) != Some(Op::Narrow));
    if !size.leaves().any(is_wide) {
        return size.clone();
    }
    cx.map_numbers(size, |cx, term| unless_wrapped(cx, &[term], |_| Value::number(term)))
}
