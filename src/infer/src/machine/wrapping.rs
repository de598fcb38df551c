//! Unsigned arithmetic that may wrap around.
//!
//! Sums and products are right modulo the register's size, so they keep their exact terms, and are only marked. What
//! reads such a number as a whole, as a division, a comparison or an allocation does, knows it only where it is small.

use super::Machine;
use crate::domain::{Leaf, Value};
use sextant_shape::{Cause, Cond, Op, Range, Term};

/// The ends of `i64` stand for no limit.
const REGISTER: Range = Range::new(i64::MIN + 1, i64::MAX - 1);
/// The doubles that can be converted to 64 bits.
const CONVERTIBLE: Range = Range::new(i64::MIN + 1024, i64::MAX - 1023);

impl Machine {
    /// Whether an atom counts things that are in memory.
    fn is_count(&self, atom: Term) -> bool {
        let terms = &self.algebra.terms;
        let is_small = Range::new(-(1 << 53), 1 << 53).covers(terms.range(atom));
        terms.newest_symbol(atom) > 0
            || matches!(terms.op(atom), Some(Op::Product | Op::Rows | Op::Columns | Op::Bytes))
            || (is_small && terms.mentions(atom, |part| terms.op(part) == Some(Op::Length)))
    }

    pub(super) fn mentions_count(&self, term: Term) -> bool {
        self.algebra.terms.mentions(term, |atom| self.is_count(atom))
    }

    /// Whether a term fits 64 bits while its atoms are within a limit. The product of two counts does.
    fn fits_within(&self, term: Term, limit: Range) -> bool {
        let terms = &self.algebra.terms;
        let range = |atom| terms.range(atom).intersect(if self.is_count(atom) { Range::INT } else { CONVERTIBLE });
        REGISTER.covers(terms.range_given(term, |atom| range(atom).intersect(limit)))
    }

    /// Notes the result of a sum or a product in 64 bits.
    pub(super) fn note_wrapping(&mut self, result: Term) {
        if !REGISTER.covers(self.algebra.terms.range(result)) && !self.fits_within(result, Range::ALL) {
            self.wrapping.insert(result);
        }
    }

    /// And of one that is cut down to 32 bits, unless that is a count.
    pub(super) fn note_narrowing(&mut self, result: &Value) {
        let terms = &self.algebra.terms;
        if let &Value::One(Leaf::Number(narrow)) = result
            && terms.op(narrow) == Some(Op::Narrow)
            && terms.newest_symbol(narrow) == 0
        {
            let is_count =
                |(atoms, _): &(Vec<Term>, i64)| atoms.len() <= 2 && atoms.iter().all(|&it| self.is_count(it));
            if !terms.monomials(terms.child(narrow, 0)).iter().all(is_count) {
                self.wrapping.insert(narrow);
            }
        }
    }

    /// A condition under which a term is the number that the register holds.
    fn is_exact(&mut self, term: Term) -> Cond {
        let mut exact = Cond::TRUE;
        for atom in self.algebra.terms.atoms(&[term]) {
            if self.wrapping.contains(&atom) && self.algebra.terms.op(atom) == Some(Op::Narrow) {
                let fits = self.algebra.within(self.algebra.terms.child(atom, 0), Range::INT);
                exact = self.and(exact, fits);
            }
        }
        let is_wide = self.wrapping.contains(&term) && self.algebra.terms.op(term) != Some(Op::Narrow);
        if !is_wide || self.proves(term, REGISTER) {
            return exact;
        }
        let limits = (2..=62).rev().map(Range::signed);
        let Some(limit) = limits.into_iter().find(|&limit| self.fits_within(term, limit)) else { return Cond::FALSE };
        for atom in self.algebra.terms.monomials(term).into_iter().flat_map(|monomial| monomial.0) {
            let is_small = self.algebra.within(atom, limit);
            exact = self.and(exact, is_small);
        }
        exact
    }

    /// The result of `work` where none of these numbers has wrapped around.
    pub(super) fn unless_wrapped(&mut self, terms: &[Term], work: impl FnOnce(&mut Machine) -> Value) -> Value {
        if self.wrapping.is_empty() {
            return work(self);
        }
        let exact = terms.iter().fold(Cond::TRUE, |all, &term| {
            let this = self.is_exact(term);
            self.and(all, this)
        });
        if exact == Cond::TRUE {
            return work(self);
        }
        self.choose(exact, work, |machine| machine.unknown(Cause::Data, "it may have wrapped around"))
    }

    /// Whether comparisons are right about a term as it is: it is a number that is moved by a constant.
    pub(super) fn is_shifted(&mut self, term: Term) -> bool {
        self.algebra.terms.op(term) == Some(Op::Narrow) && {
            let affine = self.algebra.terms.affine(self.algebra.terms.child(term, 0));
            affine.scale.abs() == 1 && matches!(self.algebra.terms.op(affine.base), Some(Op::IntegerAt | Op::LogicalAt))
        }
    }

    /// A 64-bit length or index, as far as it is known.
    pub fn unwrapped_size(&mut self, size: &Value) -> Value {
        let is_wide = |leaf| matches!(leaf, Leaf::Number(term) if self.wrapping.contains(&term) && self.algebra.terms.op(term) != Some(Op::Narrow));
        if !size.leaves().any(is_wide) {
            return size.clone();
        }
        self.map_numbers(size, |machine, term| machine.unless_wrapped(&[term], |_| Value::number(term)))
    }
}
