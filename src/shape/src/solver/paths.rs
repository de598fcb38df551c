//! Whether the tests on any path through a condition's diagram can hold together.

use super::elimination::can_hold;
use crate::{Algebra, Cond, Op, Polynomial, Range, Term, Terms};
use rustc_hash::{FxHashMap, FxHashSet};
use std::sync::Arc;

/// How many eliminations one of the engine's questions may take.
const MAX_CASES: usize = 16;
/// A number beyond these is there for overflow or for `NA`, which is left to the intervals.
const ORDINARY: Range = Range::signed(31);

#[derive(Clone, Default)]
pub(crate) struct Solved {
    tested: FxHashMap<Cond, Arc<[Term]>>,
    excluded: FxHashMap<(Cond, Term, Range), bool>,
}

impl Algebra {
    /// Whether a chain of the tests in `given` keeps `term` out of `range`, as `i < n` and `n <= m` do for `i - m`.
    pub(crate) fn excludes(&mut self, given: Cond, term: Term, range: Range) -> bool {
        if range.intersect(ORDINARY).is_empty() {
            return false;
        }
        if let Some(&known) = self.solved.excluded.get(&(given, term, range)) {
            return known;
        }
        let is_excluded = self.solve(given, Some((term, range)), MAX_CASES) == Some(false);
        *self.solved.excluded.entry((given, term, range)).or_insert(is_excluded)
    }

    /// Whether its tests contradict each other, however it is met.
    pub fn refutes(&mut self, cond: Cond) -> bool {
        self.solve(cond, None, MAX_CASES) == Some(false)
    }

    /// Whether `cond` can hold, with a term in a range. `None` if that takes more than so many cases to tell.
    pub(super) fn solve(&mut self, cond: Cond, goal: Option<(Term, Range)>, cases: usize) -> Option<bool> {
        let (terms, conds) = (&self.terms, &mut self.conds);
        let mut others = self.solved.tested.entry(cond).or_insert_with(|| conds.terms(cond).into()).to_vec();
        let seeds = goal.map_or_else(|| others.extract_if(.., |it| terms.ties(*it)).collect(), |goal| vec![goal.0]);
        // Only the tests that are linked to those by their atoms can bear on them.
        let (mut linked, mut laws, mut atoms) = (seeds, Vec::new(), Vec::new());
        let mut pending: Vec<_> = linked.iter().flat_map(|&term| terms.polynomial(term).atoms()).collect();
        while let Some(atom) = pending.pop() {
            if !atoms.contains(&atom) {
                atoms.push(atom);
                for term in others.extract_if(.., |&mut term| terms.polynomial(term).atoms().any(|own| own == atom)) {
                    pending.extend(terms.polynomial(term).atoms());
                    linked.push(term);
                }
                laws.extend(terms.laws(Term(atom)).into_iter().flatten().inspect(|law| pending.extend(law.atoms())));
            }
        }
        // Without a relation, the intervals have told all.
        if laws.is_empty() && !linked.iter().skip(goal.iter().len()).any(|&term| terms.ties(term)) {
            return Some(cond != Cond::FALSE);
        }
        let (taken, seen) = (Vec::from_iter(goal), FxHashSet::default());
        PathWalk { algebra: self, linked, laws, taken, seen, cases_left: cases }.reaches_true(cond, 0)
    }
}

impl Terms {
    /// Whether a test of it relates several numbers.
    fn ties(&self, term: Term) -> bool {
        self.op(term).is_none() || self.laws(term).is_some()
    }

    /// What an atom's operator guarantees of it and its operands, as sums that are never negative.
    fn laws(&self, atom: Term) -> Option<Vec<Polynomial>> {
        let op = self.op(atom).filter(|op| matches!(op, Op::Min | Op::Max | Op::Narrow | Op::Quot | Op::FloorQuot))?;
        let operands = Some(self.children(atom)).filter(|all| all.iter().all(|&operand| !self.is_real(operand)))?;
        let (own, is_natural) = (self.polynomial(atom), self.range(operands[0]).low >= 0);
        let each = operands.iter().map(|&operand| self.polynomial(operand));
        match op {
            Op::Max => each.map(|operand| own.minus(operand)).collect(),
            Op::Narrow if !is_natural => None,
            Op::Min | Op::Narrow => each.map(|operand| operand.minus(own)).collect(),
            _ => {
                let divisor = self.constant(operands[1]).filter(|&divisor| divisor > 0)?;
                let least = if op == Op::Quot && !is_natural { 1 - divisor } else { 0 };
                Some(
                    self.polynomial(operands[0])
                        .plus_scaled(own, -divisor)?
                        .within(Range::new(least, divisor - 1))
                        .collect(),
                )
            }
        }
    }
}

/// Without the limits that any `int` has. They would double the inequalities, and hardly ever decide.
fn opened(Range { low, high }: Range) -> Range {
    Range::new(if low < ORDINARY.low { i64::MIN } else { low }, if high > ORDINARY.high { i64::MAX } else { high })
}

struct PathWalk<'a> {
    algebra: &'a Algebra,
    linked: Vec<Term>,
    laws: Vec<Polynomial>,
    /// What the path so far says of the linked terms.
    taken: Vec<(Term, Range)>,
    /// The tests that were reached, each with the number of the case that `taken` then was.
    seen: FxHashSet<(Cond, usize)>,
    cases_left: usize,
}

impl PathWalk<'_> {
    fn reaches_true(&mut self, cond: Cond, case: usize) -> Option<bool> {
        if !self.seen.insert((cond, case)) {
            return Some(false);
        }
        let Some((term, _)) = self.algebra.conds.first_test(cond) else { return self.is_feasible() };
        let (mut branches, is_linked) = (self.algebra.conds.branches(cond), self.linked.contains(&term));
        branches.retain(|branch| branch.1 != Cond::FALSE);
        if is_linked && branches.len() > 1 && case > 0 && !self.is_feasible()? {
            return Some(false);
        }
        let before = self.taken.len();
        for (range, next) in branches {
            self.taken.extend(is_linked.then_some((term, range)));
            if self.reaches_true(next, if is_linked { self.seen.len() } else { case })? {
                return Some(true);
            }
            self.taken.truncate(before);
        }
        Some(false)
    }

    fn is_feasible(&mut self) -> Option<bool> {
        self.cases_left = self.cases_left.checked_sub(1)?;
        let (terms, taken) = (&self.algebra.terms, &self.taken);
        let range =
            |term| taken.iter().filter(|it| it.0 == term).fold(terms.range(term), |all, it| all.intersect(it.1));
        if taken.iter().any(|test| range(test.0).is_empty()) {
            return Some(false);
        }
        let relations = taken.iter().filter(|test| terms.op(test.0).is_none());
        let facts = relations.flat_map(|&(term, range)| terms.polynomial(term).within(range));
        can_hold(facts.chain(self.laws.iter().cloned()).collect(), |atom| opened(range(Term(atom))))
    }
}
