//! Conditions, as interval decision diagrams.
//!
//! Each test splits the values of one term into intervals. The form is canonical, so reasoning is exact about each
//! term alone and about how the tests combine, and knows nothing of how different terms relate. Newer unknowns are
//! nearer the root, so extending a path's condition usually costs one node.

mod cover;

pub(crate) use cover::{Cube, Literal};

use crate::{Range, Term};
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::{SmallVec, smallvec};

/// One operation may take this many steps. Diagrams can grow exponentially, and this stops them.
const MAX_OPERATION_WORK: usize = 20_000;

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
    variable: Variable,
    edges: Edges,
}

/// A term that is tested, with what decides its place in the order. Higher ones are nearer the root.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Variable {
    /// As `Terms::newest_symbol`.
    pub age: u32,
    /// The tests on one object stay together. Interleaved with another's, they would multiply.
    pub subject: Option<Term>,
    pub term: Term,
}

/// What holds of a test together with those under it.
#[derive(Clone, Copy, Default)]
struct Below {
    newest_symbol: u32,
    /// At least the number of tests; exact once they have been counted.
    most_tests: u32,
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
    tests: Vec<(Test, Below)>,
    known: FxHashMap<Test, Cond>,
    variables: FxHashMap<Term, Variable>,
    results: FxHashMap<(Operation, Cond, Cond), Cond>,
    /// While an operation runs: the amount of `work` at which it is given up.
    limit: Option<usize>,
    overflowed: bool,
}

impl Conds {
    fn test(&self, cond: Cond) -> &Test {
        &self.tests[cond.0 as usize - 2].0
    }

    /// A count that grows with the time spent here.
    pub fn work(&self) -> usize {
        self.results.len()
    }

    /// Whether an operation was given up since this was last asked. If so, all that came of it has to be discarded.
    pub fn take_overflow(&mut self) -> bool {
        std::mem::take(&mut self.overflowed)
    }

    pub fn has_overflowed(&self) -> bool {
        self.overflowed
    }

    /// Runs an operation, or a step of one, unless its result is known.
    fn memoized(&mut self, key: (Operation, Cond, Cond), compute: impl FnOnce(&mut Self) -> Cond) -> Cond {
        if let Some(&known) = self.results.get(&key) {
            return known;
        }
        let outer = self.limit;
        let limit = *self.limit.get_or_insert(self.results.len() + MAX_OPERATION_WORK);
        let mut result = if self.results.len() < limit { compute(self) } else { Cond::FALSE };
        self.limit = outer;
        if self.results.len() < limit {
            self.results.insert(key, result);
        } else {
            (self.overflowed, result) = (true, Cond::FALSE);
        }
        result
    }

    /// As `Terms::newest_symbol`.
    pub fn newest_symbol(&self, cond: Cond) -> u32 {
        self.below(cond).newest_symbol
    }

    fn below(&self, cond: Cond) -> Below {
        if cond.is_constant() { Below::default() } else { self.tests[cond.0 as usize - 2].1 }
    }

    fn make(&mut self, variable: Variable, mut edges: Edges) -> Cond {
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
        let test = Test { variable, edges };
        if let Some(&cond) = self.known.get(&test) {
            return cond;
        }
        let cond = Cond(self.tests.len() as u32 + 2);
        let mut below = Below { newest_symbol: variable.age, most_tests: 1 };
        for (index, &(_, next)) in test.edges.iter().enumerate() {
            if !test.edges[..index].iter().any(|earlier| earlier.1 == next) {
                below.newest_symbol = below.newest_symbol.max(self.below(next).newest_symbol);
                below.most_tests = below.most_tests.saturating_add(self.below(next).most_tests);
            }
        }
        self.tests.push((test.clone(), below));
        self.known.insert(test, cond);
        cond
    }

    /// `term` lies in `range`, where an end that excludes nothing is open.
    pub(crate) fn interval(&mut self, variable: Variable, range: Range) -> Cond {
        self.variables.insert(variable.term, variable);
        let mut edges = Edges::new();
        if range.low > i64::MIN {
            edges.push((range.low - 1, Cond::FALSE));
        }
        edges.push((range.high, Cond::TRUE));
        if range.high < i64::MAX {
            edges.push((i64::MAX, Cond::FALSE));
        }
        self.make(variable, edges)
    }

    /// Splits two conditions, not both constant, on the newest term in either.
    fn split(&self, a: Cond, b: Cond) -> (Variable, SmallVec<[(i64, Cond, Cond); 4]>) {
        let top = |cond: Cond| (!cond.is_constant()).then(|| self.test(cond).variable);
        let root = self.test(if top(a) >= top(b) { a } else { b });
        let (whole_a, whole_b) = ([(i64::MAX, a)], [(i64::MAX, b)]);
        let mut left = if top(a) == Some(root.variable) { &self.test(a).edges[..] } else { &whole_a };
        let mut right = if top(b) == Some(root.variable) { &self.test(b).edges[..] } else { &whole_b };
        let mut parts = SmallVec::new();
        while let (Some(&(end_a, a)), Some(&(end_b, b))) = (left.first(), right.first()) {
            parts.push((end_a.min(end_b), a, b));
            left = &left[usize::from(end_a <= end_b)..];
            right = &right[usize::from(end_b <= end_a)..];
        }
        (root.variable, parts)
    }

    fn combine(&mut self, operation: Operation, a: Cond, b: Cond, inner: fn(&mut Self, Cond, Cond) -> Cond) -> Cond {
        self.memoized((operation, a.min(b), a.max(b)), |conds| {
            let (variable, parts) = conds.split(a, b);
            let edges = parts.into_iter().map(|(end, a, b)| (end, inner(conds, a, b))).collect();
            conds.make(variable, edges)
        })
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
        let any = |conds: &mut Self| conds.split(a, b).1.into_iter().any(|(_, a, b)| conds.intersects(a, b)).into();
        self.memoized((Operation::Intersects, a.min(b), a.max(b)), any) == Cond::TRUE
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
        self.memoized((Operation::Restrict, cond, care), |conds| {
            let (variable, parts) = conds.split(cond, care);
            if variable != conds.test(cond).variable {
                let anywhere = parts.iter().fold(Cond::FALSE, |so_far, part| conds.or(so_far, part.2));
                return conds.restrict(cond, anywhere);
            }
            // An interval that doesn't matter joins the one after it, or for the last, the one before.
            let relevant = parts.into_iter().filter(|part| part.2 != Cond::FALSE);
            let mut edges: Edges = relevant.map(|(end, cond, care)| (end, conds.restrict(cond, care))).collect();
            if let Some(last) = edges.last_mut() {
                last.0 = i64::MAX;
            }
            conds.make(variable, edges)
        })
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
        let Test { variable, mut edges } = self.test(cond).clone();
        edges.iter_mut().for_each(|edge| edge.1 = self.project(edge.1, mark, drop, done));
        let result = match drop(variable.term, variable.age) {
            true => edges.iter().fold(Cond::FALSE, |so_far, edge| self.or(so_far, edge.1)),
            false => self.make(variable, edges),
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
            let term = self.test(node).variable.term;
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
        let branch =
            |&(high, next): &(i64, Cond)| (Range::new(std::mem::replace(&mut low, high.saturating_add(1)), high), next);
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

    pub fn is_larger_than(&mut self, cond: Cond, tests: usize) -> bool {
        if self.below(cond).most_tests as usize <= tests {
            return false;
        }
        let count = self.nodes(cond, tests).len();
        if count <= tests {
            self.tests[cond.0 as usize - 2].1.most_tests = count as u32;
        }
        count > tests
    }

    /// The terms that it tests, oldest first.
    pub fn terms(&self, cond: Cond) -> Vec<Term> {
        let mut terms: Vec<Term> =
            self.nodes(cond, usize::MAX).into_iter().map(|node| self.test(node).variable.term).collect();
        terms.sort_unstable();
        terms.dedup();
        terms
    }

    /// What `cond` says about one term alone.
    pub fn about(&mut self, cond: Cond, term: Term) -> Cond {
        let Some(&variable) = self.variables.get(&term) else { return Cond::from(cond != Cond::FALSE) };
        let mut result = Cond::FALSE;
        let mut seen = FxHashSet::default();
        let mut pending = vec![cond];
        while let Some(next) = pending.pop() {
            if next == Cond::FALSE || !seen.insert(next) {
                continue;
            }
            if next == Cond::TRUE || self.test(next).variable < variable {
                return Cond::TRUE;
            }
            let test = self.test(next);
            if test.variable > variable {
                pending.extend(test.edges.iter().map(|edge| edge.1));
            } else {
                let edges = test.edges.iter().map(|&(end, inner)| (end, Cond::from(inner != Cond::FALSE))).collect();
                let allowed = self.make(variable, edges);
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
