//! Writes terms and conditions as plain R.

mod condition;
#[cfg(test)]
mod laws;
mod missing;
mod term;

use crate::{Algebra, Cond, Op, RCode, Term};

/// Prints for one routine, so that a data-dependent number has the same name wherever it appears.
#[derive(Clone)]
pub struct Printer {
    params: Vec<String>,
    numbered: Vec<Term>,
}

impl Printer {
    pub fn new(params: &[String]) -> Self {
        Printer { params: params.to_vec(), numbered: Vec::new() }
    }

    /// Whether it can be written over the parameters alone.
    pub fn is_stated(algebra: &Algebra, term: Term) -> bool {
        let terms = &algebra.terms;
        terms.newest_symbol(term) == 0 && !terms.mentions(term, |atom| matches!(terms.op(atom), Some(Op::Cell(_))))
    }

    /// Whether R code over the parameters can give its value, which for a type's number it can't.
    pub fn is_writable(algebra: &Algebra, term: Term) -> bool {
        Self::is_stated(algebra, term)
            && !algebra.terms.mentions(term, |atom| algebra.terms.op(atom).is_some_and(Op::is_type_code))
    }

    /// Of two equal atoms, the one with the lower precedence is the one to print.
    pub fn precedence(algebra: &Algebra, atom: Term) -> impl Ord + use<> {
        term::rank(algebra, atom)
    }

    /// A number, or the path to an object. `given` is what holds wherever it is used.
    pub fn term(&mut self, algebra: &mut Algebra, term: Term, given: Cond) -> RCode {
        let monomials = algebra.terms.monomials(term);
        self.factored(algebra, monomials, given)
    }

    /// The name of a data-dependent number, if it has been printed.
    pub fn name_of(&self, atom: Term) -> Option<RCode> {
        self.numbered.iter().position(|&known| known == atom).map(|index| RCode::number(index + 1))
    }
}
