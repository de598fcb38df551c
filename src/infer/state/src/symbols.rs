//! What holds of symbols and other terms on every path.

use crate::Why;
use rustc_hash::{FxHashMap, FxHashSet};
use sextant_shape::Term;

/// What is known of a symbol that stands for a variable at the start of an arbitrary iteration.
#[derive(Clone, Copy)]
pub struct LoopVariable {
    pub count: Term,
    /// Its value where the count is 0.
    pub first: Term,
    /// For the distance that a cursor has come, the furthest that one iteration moves it.
    pub largest_step: Option<i64>,
}

#[derive(Clone, Default)]
pub struct Symbols {
    reasons: FxHashMap<Term, Why>,
    limits: FxHashMap<Term, Vec<Term>>,
    wrapping: FxHashSet<Term>,
    open_counts: Vec<Term>,
    starts: FxHashMap<Term, LoopVariable>,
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

    pub fn start(&mut self, symbol: Term, start: LoopVariable) {
        self.starts.insert(symbol, start);
    }

    pub fn start_of(&self, symbol: Term) -> Option<LoopVariable> {
        self.starts.get(&symbol).copied()
    }

    /// The symbols for the variables of the loop that has this count.
    pub fn starts_in(&self, count: Term) -> impl Iterator<Item = (Term, LoopVariable)> {
        self.starts.iter().filter(move |entry| entry.1.count == count).map(|(&symbol, &start)| (symbol, start))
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
