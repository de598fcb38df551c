//! What holds of symbols and other terms on every path.

use crate::Why;
use rustc_hash::{FxHashMap, FxHashSet};
use sextant_shape::Term;

#[derive(Clone, Default)]
pub struct Symbols {
    reasons: FxHashMap<Term, Why>,
    limits: FxHashMap<Term, Vec<Term>>,
    wrapping: FxHashSet<Term>,
    open_counts: Vec<Term>,
    starts: FxHashMap<Term, (Term, Term)>,
}

impl Symbols {
    pub fn explain(&mut self, symbol: Term, why: Why) {
        self.reasons.insert(symbol, why);
    }

    pub fn why(&self, symbol: Term) -> Option<Why> {
        self.reasons.get(&symbol).copied()
    }

    /// Notes that a symbol is at most the largest of some terms.
    pub fn limit(&mut self, symbol: Term, limits: Vec<Term>) {
        self.limits.insert(symbol, limits);
    }

    pub fn limits(&self, symbol: Term) -> Option<&Vec<Term>> {
        self.limits.get(&symbol)
    }

    pub fn note_wrapping(&mut self, result: Term) {
        self.wrapping.insert(result);
    }

    /// Whether it is a result of unsigned arithmetic that may be too large for its register.
    pub fn may_wrap(&self, term: Term) -> bool {
        self.wrapping.contains(&term)
    }

    pub fn may_any_wrap(&self) -> bool {
        !self.wrapping.is_empty()
    }

    /// Notes what a symbol that stands for a loop's variable is where the loop's count is 0.
    pub fn start(&mut self, symbol: Term, count: Term, first: Term) {
        self.starts.insert(symbol, (count, first));
    }

    /// The loop's count, and the first value.
    pub fn start_of(&self, symbol: Term) -> Option<(Term, Term)> {
        self.starts.get(&symbol).copied()
    }

    /// The symbols for the variables of the loop that has this count, with their first values.
    pub fn starts_in(&self, count: Term) -> impl Iterator<Item = (Term, Term)> {
        self.starts.iter().filter(move |entry| entry.1.0 == count).map(|(&symbol, start)| (symbol, start.1))
    }

    pub fn open_loop(&mut self, count: Term) {
        self.open_counts.push(count);
    }

    pub fn close_loop(&mut self) {
        self.open_counts.pop();
    }

    /// The iteration count of each loop that is being evaluated for an arbitrary iteration, innermost last.
    pub fn open_counts(&self) -> &[Term] {
        &self.open_counts
    }
}
