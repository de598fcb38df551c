//! Conditions, as interval decision diagrams.
//!
//! Each test splits the values of one term into intervals. The form is canonical, so reasoning is exact about each
//! term alone and about how the tests combine, and knows nothing of how different terms relate. Newer terms are
//! nearer the root: extending a path's condition then costs one node.

mod cover;

pub(crate) use cover::{Cube, Literal};

use crate::{Range, Term};
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::{SmallVec, smallvec};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Cond(u32);

impl Cond {
    pub const FALSE: Cond = Cond(0);
    pub const TRUE: Cond = Cond(1);

    fn is_constant(self) -> bool {
        self.0 < 2
    }
}

impl From<bool> for Cond {
    fn from(value: bool) -> Cond {
        Cond(value.into())
    }
}

/// Each interval's highest value and what holds in it. The last reaches `i64::MAX`.
type Edges = SmallVec<[(i64, Cond); 3]>;

#[derive(Clone, PartialEq, Eq, Hash)]
struct Test {
    term: Term,
    /// As `Terms::newest_symbol`, for the term.
    age: u32,
    edges: Edges,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Operation {
    And,
    Or,
    Not,
    Restrict,
    Intersects,
}

#[derive(Clone, Default)]
pub struct Conds {
    /// Each test, with the newest symbol at or below it.
    tests: Vec<(Test, u32)>,
    known: FxHashMap<Test, Cond>,
    results: FxHashMap<(Operation, Cond, Cond), Cond>,
}

impl Conds {
    fn test(&self, cond: Cond) -> &Test {
        &self.tests[cond.0 as usize - 2].0
    }

    /// A count that grows with the time spent here.
    pub fn work(&self) -> usize {
        self.results.len()
    }

    /// As `Terms::newest_symbol`.
    pub fn newest_symbol(&self, cond: Cond) -> u32 {
        if cond.is_constant() { 0 } else { self.tests[cond.0 as usize - 2].1 }
    }

    fn make(&mut self, term: Term, age: u32, mut edges: Edges) -> Cond {
        edges.dedup_by(|next, previous| {
            let same = next.1 == previous.1;
            if same {
                previous.0 = next.0;
            }
            same
        });
        if let [(_, only)] = edges[..] {
            return only;
        }
        let test = Test { term, age, edges };
        if let Some(&cond) = self.known.get(&test) {
            return cond;
        }
        let cond = Cond(self.tests.len() as u32 + 2);
        let newest = test.edges.iter().map(|edge| self.newest_symbol(edge.1)).fold(age, u32::max);
        self.tests.push((test.clone(), newest));
        self.known.insert(test, cond);
        cond
    }

    /// `term` lies in `range`, where an end that excludes nothing is open.
    pub(crate) fn interval(&mut self, term: Term, age: u32, range: Range) -> Cond {
        let mut edges = Edges::new();
        if range.low > i64::MIN {
            edges.push((range.low - 1, Cond::FALSE));
        }
        edges.push((range.high, Cond::TRUE));
        if range.high < i64::MAX {
            edges.push((i64::MAX, Cond::FALSE));
        }
        self.make(term, age, edges)
    }

    /// Splits two conditions, not both constant, on the newest term in either.
    fn split(&self, a: Cond, b: Cond) -> (Term, u32, SmallVec<[(i64, Cond, Cond); 4]>) {
        let top = |cond: Cond| (!cond.is_constant()).then(|| self.test(cond).term);
        let root = self.test(if top(a) >= top(b) { a } else { b });
        let (whole_a, whole_b) = ([(i64::MAX, a)], [(i64::MAX, b)]);
        let mut left = if top(a) == Some(root.term) { &self.test(a).edges[..] } else { &whole_a };
        let mut right = if top(b) == Some(root.term) { &self.test(b).edges[..] } else { &whole_b };
        let mut parts = SmallVec::new();
        while let (Some(&(end_a, a)), Some(&(end_b, b))) = (left.first(), right.first()) {
            parts.push((end_a.min(end_b), a, b));
            left = &left[usize::from(end_a <= end_b)..];
            right = &right[usize::from(end_b <= end_a)..];
        }
        (root.term, root.age, parts)
    }

    fn combine(&mut self, operation: Operation, a: Cond, b: Cond, inner: fn(&mut Self, Cond, Cond) -> Cond) -> Cond {
        let key = (operation, a.min(b), a.max(b));
        if let Some(&known) = self.results.get(&key) {
            return known;
        }
        let (term, age, parts) = self.split(a, b);
        let edges = parts.into_iter().map(|(end, a, b)| (end, inner(self, a, b))).collect();
        let result = self.make(term, age, edges);
        self.results.insert(key, result);
        result
    }

    pub fn and(&mut self, a: Cond, b: Cond) -> Cond {
        match (a, b) {
            (Cond::FALSE, _) | (_, Cond::FALSE) => Cond::FALSE,
            (Cond::TRUE, other) | (other, Cond::TRUE) => other,
            _ if a == b => a,
            _ => self.combine(Operation::And, a, b, Self::and),
        }
    }

    pub fn or(&mut self, a: Cond, b: Cond) -> Cond {
        match (a, b) {
            (Cond::TRUE, _) | (_, Cond::TRUE) => Cond::TRUE,
            (Cond::FALSE, other) | (other, Cond::FALSE) => other,
            _ if a == b => a,
            _ => self.combine(Operation::Or, a, b, Self::or),
        }
    }

    pub fn not(&mut self, cond: Cond) -> Cond {
        if cond.is_constant() {
            return Cond::from(cond == Cond::FALSE);
        }
        self.combine(Operation::Not, cond, cond, |conds, inner, _| conds.not(inner))
    }

    /// `a` but not `b`.
    pub fn without(&mut self, a: Cond, b: Cond) -> Cond {
        let other = self.not(b);
        self.and(a, other)
    }

    /// Whether both can hold. Cheaper than `and`, since it builds nothing.
    pub fn intersects(&mut self, a: Cond, b: Cond) -> bool {
        if a == Cond::FALSE || b == Cond::FALSE {
            return false;
        }
        if a == Cond::TRUE || b == Cond::TRUE || a == b {
            return true;
        }
        let key = (Operation::Intersects, a.min(b), a.max(b));
        if let Some(&known) = self.results.get(&key) {
            return known == Cond::TRUE;
        }
        let result = self.split(a, b).2.into_iter().any(|(_, a, b)| self.intersects(a, b));
        self.results.insert(key, result.into());
        result
    }

    pub fn implies(&mut self, premise: Cond, conclusion: Cond) -> bool {
        let opposite = self.not(conclusion);
        !self.intersects(premise, opposite)
    }

    /// A condition, usually smaller, that agrees with `cond` wherever `care` holds.
    pub fn restrict(&mut self, cond: Cond, care: Cond) -> Cond {
        if cond.is_constant() || care.is_constant() {
            return cond;
        }
        if cond == care {
            return Cond::TRUE;
        }
        let key = (Operation::Restrict, cond, care);
        if let Some(&known) = self.results.get(&key) {
            return known;
        }
        let (term, age, parts) = self.split(cond, care);
        let result = if term != self.test(cond).term {
            let anywhere = parts.iter().fold(Cond::FALSE, |so_far, part| self.or(so_far, part.2));
            self.restrict(cond, anywhere)
        } else {
            // An interval that doesn't matter joins the one after it, or for the last, the one before.
            let relevant = parts.into_iter().filter(|part| part.2 != Cond::FALSE);
            let mut edges: Edges = relevant.map(|(end, cond, care)| (end, self.restrict(cond, care))).collect();
            if let Some(last) = edges.last_mut() {
                last.0 = i64::MAX;
            }
            self.make(term, age, edges)
        };
        self.results.insert(key, result);
        result
    }

    /// What `cond` says about everything but the symbols made after `mark`.
    pub fn without_symbols_after(&mut self, cond: Cond, mark: u32) -> Cond {
        self.project(cond, Some(mark), &|_, age| age > mark, &mut FxHashMap::default())
    }

    /// What `cond` says about everything but the terms to be dropped.
    pub fn without_terms(&mut self, cond: Cond, drop: impl Fn(Term) -> bool) -> Cond {
        self.project(cond, None, &|term, _| drop(term), &mut FxHashMap::default())
    }

    fn project(
        &mut self,
        cond: Cond,
        mark: Option<u32>,
        drop: &dyn Fn(Term, u32) -> bool,
        done: &mut FxHashMap<Cond, Cond>,
    ) -> Cond {
        if cond.is_constant() || mark.is_some_and(|mark| self.newest_symbol(cond) <= mark) {
            return cond;
        }
        if let Some(&known) = done.get(&cond) {
            return known;
        }
        let Test { term, age, mut edges } = self.test(cond).clone();
        edges.iter_mut().for_each(|edge| edge.1 = self.project(edge.1, mark, drop, done));
        let result = match drop(term, age) {
            true => edges.iter().fold(Cond::FALSE, |so_far, edge| self.or(so_far, edge.1)),
            false => self.make(term, age, edges),
        };
        done.insert(cond, result);
        result
    }

    /// Rebuilds `cond` with `literal` giving the new meaning of each interval of each term.
    pub(crate) fn rebuild(&mut self, cond: Cond, literal: &mut dyn FnMut(&mut Self, Term, Range) -> Cond) -> Cond {
        let mut done = FxHashMap::from_iter([(Cond::FALSE, Cond::FALSE), (Cond::TRUE, Cond::TRUE)]);
        let mut nodes = self.nodes(cond, usize::MAX);
        nodes.sort_unstable();
        for node in nodes {
            let term = self.test(node).term;
            let mut result = Cond::FALSE;
            for (range, next) in self.branches(node) {
                let inside = literal(self, term, range);
                let branch = self.and(inside, done[&next]);
                result = self.or(result, branch);
            }
            done.insert(node, result);
        }
        done[&cond]
    }

    fn branches(&self, cond: Cond) -> SmallVec<[(Range, Cond); 3]> {
        let mut low = i64::MIN;
        let branch = |&(high, next): &(i64, Cond)| (Range::new(std::mem::replace(&mut low, high.saturating_add(1)), high), next);
        self.test(cond).edges.iter().map(branch).collect()
    }

    /// The tests in `cond`, stopping once there are more than `limit`.
    fn nodes(&self, cond: Cond, limit: usize) -> Vec<Cond> {
        let mut seen = FxHashSet::default();
        let mut found = Vec::new();
        let mut pending: SmallVec<[Cond; 16]> = smallvec![cond];
        while let Some(next) = pending.pop().filter(|_| found.len() <= limit) {
            if !next.is_constant() && seen.insert(next) {
                found.push(next);
                pending.extend(self.test(next).edges.iter().map(|edge| edge.1));
            }
        }
        found
    }

    pub fn is_larger_than(&self, cond: Cond, tests: usize) -> bool {
        self.nodes(cond, tests).len() > tests
    }

    /// The terms that it tests, oldest first.
    pub fn terms(&self, cond: Cond) -> Vec<Term> {
        let mut terms: Vec<Term> = self.nodes(cond, usize::MAX).into_iter().map(|node| self.test(node).term).collect();
        terms.sort_unstable();
        terms.dedup();
        terms
    }

    /// What `cond` says about one term alone.
    pub fn about(&mut self, cond: Cond, term: Term) -> Cond {
        let mut result = Cond::FALSE;
        let mut seen = FxHashSet::default();
        let mut pending = vec![cond];
        while let Some(next) = pending.pop() {
            if next == Cond::FALSE || !seen.insert(next) {
                continue;
            }
            if next == Cond::TRUE || self.test(next).term < term {
                return Cond::TRUE;
            }
            let test = self.test(next);
            if test.term > term {
                pending.extend(test.edges.iter().map(|edge| edge.1));
            } else {
                let edges = test.edges.iter().map(|&(end, inner)| (end, Cond::from(inner != Cond::FALSE))).collect();
                let allowed = self.make(term, test.age, edges);
                result = self.or(result, allowed);
            }
        }
        result
    }

    /// The intervals that a condition on at most one term allows.
    pub fn intervals(&self, cond: Cond) -> Vec<Range> {
        match cond {
            Cond::FALSE => Vec::new(),
            Cond::TRUE => vec![Range::ALL],
            _ => self.branches(cond).into_iter().filter(|part| part.1 != Cond::FALSE).map(|part| part.0).collect(),
        }
    }

    /// The conjunction of what `cond` says about each term alone.
    pub fn separated(&mut self, cond: Cond) -> Cond {
        self.terms(cond).into_iter().fold(Cond::from(cond != Cond::FALSE), |so_far, term| {
            let alone = self.about(cond, term);
            self.and(so_far, alone)
        })
    }
}

#[cfg(test)]
mod tests;
