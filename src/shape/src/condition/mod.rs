//! Conditions, as interval decision diagrams.
//!
//! Each test splits the values of one term into intervals. The form is canonical, so reasoning is exact about each
//! term alone and about how the tests combine, and leaves to the solver how different terms relate. Newer unknowns are
//! nearer the root, so extending a path's condition usually costs one node.

mod cover;
mod inspect;
mod store;

pub(crate) use cover::{Cube, Literal};
pub(crate) use store::Variable;

use crate::{Range, Term};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use store::{Edge, Key, Operation, Store};

/// One operation may take this many steps. Diagrams can grow exponentially, and this stops them.
const MAX_OPERATION_WORK: usize = 6_000;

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

/// The edges of a test that is being built.
#[derive(Default)]
struct Edges(SmallVec<[Edge; 12]>);

impl Edges {
    fn push(&mut self, end: i64, next: Cond) {
        match self.0.last_mut() {
            Some(last) if last.1 == next => last.0 = end,
            _ => self.0.push((end, next)),
        }
    }
}

/// A walk over the intervals into which two conditions split the highest variable of either.
struct Split {
    variable: Variable,
    /// Each condition's current edge. One that doesn't test the variable has a single edge to itself.
    edges: [Edge; 2],
    /// The numbers of the edges after those.
    later: [usize; 2],
    done: bool,
}

impl Split {
    #[inline(always)]
    fn new(store: &Store, a: Cond, b: Cond) -> Split {
        let variable = store.test(a).variable.max(store.test(b).variable);
        let start = |cond: Cond| {
            let first = store.edge_numbers(cond).start;
            (if store.test(cond).variable == variable { store.edge(first) } else { (i64::MAX, cond) }, first + 1)
        };
        let (a, b) = (start(a), start(b));
        Split { variable, edges: [a.0, b.0], later: [a.1, b.1], done: false }
    }

    #[inline(always)]
    fn next(&mut self, store: &Store) -> Option<(i64, Cond, Cond)> {
        if self.done {
            return None;
        }
        let [a, b] = self.edges;
        let end = a.0.min(b.0);
        self.done = end == i64::MAX;
        for (edge, later) in self.edges.iter_mut().zip(&mut self.later) {
            if edge.0 == end && !self.done {
                (*edge, *later) = (store.edge(*later), *later + 1);
            }
        }
        Some((end, a.1, b.1))
    }
}

#[derive(Clone, Default)]
pub struct Conds {
    store: Store,
    work: usize,
    /// While an operation runs: the amount of `work` at which it is given up.
    limit: Option<usize>,
    /// The amount at which every operation is.
    ceiling: Option<usize>,
    overflowed: bool,
    visits: u32,
}

impl Conds {
    /// A count that grows with the time spent here.
    pub fn work(&self) -> usize {
        self.work
    }

    /// Lets all operations overflow once they have taken this much more work, or never.
    pub fn allow_work(&mut self, more: Option<usize>) {
        self.ceiling = more.map(|more| self.work + more);
    }

    /// Whether an operation was given up since this was last asked. If so, all that came of it has to be discarded.
    pub fn take_overflow(&mut self) -> bool {
        std::mem::take(&mut self.overflowed)
    }

    pub fn has_overflowed(&self) -> bool {
        self.overflowed
    }

    /// Runs an operation, or a step of one, unless its result is known.
    #[inline(always)]
    fn memoized(&mut self, key: Key, compute: impl FnOnce(&mut Self) -> Cond) -> Cond {
        if let Some(known) = self.store.recall(key) {
            return known;
        }
        self.work += 1;
        let outer = self.limit;
        let limit = *self.limit.get_or_insert((self.work + MAX_OPERATION_WORK).min(self.ceiling.unwrap_or(usize::MAX)));
        let result = if self.work < limit { compute(self) } else { Cond::FALSE };
        self.limit = outer;
        if self.work >= limit {
            self.overflowed = true;
            return Cond::FALSE;
        }
        self.store.remember(key, result);
        result
    }

    /// `term` lies in `range`, where an end that excludes nothing is open.
    pub(crate) fn interval(&mut self, variable: Variable, range: Range) -> Cond {
        self.store.variables.insert(variable.term(), variable);
        let mut edges = Edges::default();
        if range.low > i64::MIN {
            edges.push(range.low - 1, Cond::FALSE);
        }
        edges.push(range.high, Cond::TRUE);
        if range.high < i64::MAX {
            edges.push(i64::MAX, Cond::FALSE);
        }
        self.store.intern(variable, &edges.0)
    }

    /// A test like this one, with something else where each edge leads.
    fn redirected(&mut self, cond: Cond, mut target: impl FnMut(&mut Self, Cond) -> Cond) -> Cond {
        let mut edges = Edges::default();
        for index in 0..self.store.edges(cond).len() {
            let (end, next) = self.store.edges(cond)[index];
            edges.push(end, target(self, next));
        }
        self.store.intern(self.store.test(cond).variable, &edges.0)
    }

    /// What holds for some value of a test's variable, with something else where each edge leads.
    fn for_any_value(&mut self, cond: Cond, mut target: impl FnMut(&mut Self, Cond) -> Cond) -> Cond {
        (0..self.store.edges(cond).len()).fold(Cond::FALSE, |any, index| {
            let this = if any == Cond::TRUE { any } else { target(self, self.store.edges(cond)[index].1) };
            self.or(any, this)
        })
    }

    #[inline(never)]
    fn combine(
        &mut self,
        operation: Operation,
        a: Cond,
        b: Cond,
        inner: impl Fn(&mut Self, Cond, Cond) -> Cond,
    ) -> Cond {
        let key = if operation == Operation::Without { (operation, a, b) } else { (operation, a.min(b), a.max(b)) };
        self.memoized(key, |conds| {
            let (mut split, mut edges) = (Split::new(&conds.store, a, b), Edges::default());
            // Most often the result is one of the two, which saves looking it up.
            let (mut is_a, mut is_b) = (true, true);
            while let Some((end, a, b)) = split.next(&conds.store) {
                let result = inner(conds, a, b);
                (is_a, is_b) = (is_a && result == a, is_b && result == b);
                edges.push(end, result);
            }
            match (is_a, is_b) {
                (true, _) => a,
                (_, true) => b,
                _ => conds.store.intern(split.variable, &edges.0),
            }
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
        self.memoized((Operation::Not, cond, cond), |conds| conds.redirected(cond, Self::not))
    }

    /// `a` but not `b`.
    pub fn without(&mut self, a: Cond, b: Cond) -> Cond {
        match (a, b) {
            (Cond::FALSE, _) | (_, Cond::TRUE) => Cond::FALSE,
            (_, Cond::FALSE) => a,
            (Cond::TRUE, _) => self.not(b),
            _ if a == b => Cond::FALSE,
            _ => self.combine(Operation::Without, a, b, Self::without),
        }
    }

    /// Whether both can hold. Cheaper than `and`, since it builds nothing.
    pub fn intersects(&mut self, a: Cond, b: Cond) -> bool {
        if a == Cond::FALSE || b == Cond::FALSE {
            return false;
        }
        if a == Cond::TRUE || b == Cond::TRUE || a == b || self.store.are_independent(a, b) {
            return true;
        }
        let any = |conds: &mut Self| {
            let mut split = Split::new(&conds.store, a, b);
            while let Some((_, a, b)) = split.next(&conds.store) {
                if conds.intersects(a, b) {
                    return Cond::TRUE;
                }
            }
            Cond::FALSE
        };
        self.memoized((Operation::Intersects, a.min(b), a.max(b)), any) == Cond::TRUE
    }

    pub fn implies(&mut self, premise: Cond, conclusion: Cond) -> bool {
        if !premise.is_constant() && !conclusion.is_constant() && self.store.are_independent(premise, conclusion) {
            return false;
        }
        let opposite = self.not(conclusion);
        !self.intersects(premise, opposite)
    }

    /// A condition, usually smaller, that agrees with `cond` wherever `care` holds.
    pub fn restrict(&mut self, cond: Cond, care: Cond) -> Cond {
        if cond.is_constant() || care.is_constant() || self.store.are_independent(cond, care) {
            return cond;
        }
        if cond == care {
            return Cond::TRUE;
        }
        self.memoized((Operation::Restrict, cond, care), |conds| {
            let (mut split, mut edges) = (Split::new(&conds.store, cond, care), Edges::default());
            if split.variable != conds.store.test(cond).variable {
                let anywhere = conds.for_any_value(care, |_, next| next);
                return conds.restrict(cond, anywhere);
            }
            // An interval that doesn't matter joins the one after it, or for the last, the one before.
            while let Some((end, cond, care)) = split.next(&conds.store) {
                if care != Cond::FALSE {
                    edges.push(end, conds.restrict(cond, care));
                }
            }
            edges.0.last_mut().into_iter().for_each(|last| last.0 = i64::MAX);
            conds.store.intern(split.variable, &edges.0)
        })
    }

    /// What `cond` says about everything but the symbols made after `mark`.
    pub fn without_symbols_after(&mut self, cond: Cond, mark: u32) -> Cond {
        if self.newest_symbol(cond) <= mark {
            return cond;
        }
        // Those symbols' tests are all above the others.
        let project =
            |conds: &mut Self| conds.for_any_value(cond, |conds, next| conds.without_symbols_after(next, mark));
        self.memoized((Operation::Project, cond, Cond(mark)), project)
    }

    /// What `cond` says about everything but the terms to be dropped.
    pub fn without_terms(&mut self, cond: Cond, drop: impl Fn(Term) -> bool) -> Cond {
        self.transform(cond, &mut |conds, node, done| match drop(conds.store.test(node).variable.term()) {
            true => conds.for_any_value(node, |_, next| done[&next]),
            false => conds.redirected(node, |_, next| done[&next]),
        })
    }

    /// Rebuilds `cond` with `literal` giving the new meaning of each interval of each term.
    pub(crate) fn rebuild(&mut self, cond: Cond, literal: &mut dyn FnMut(&mut Self, Term, Range) -> Cond) -> Cond {
        self.transform(cond, &mut |conds, node, done| {
            conds.branches(node).into_iter().fold(Cond::FALSE, |any, (range, next)| {
                let inside = literal(conds, conds.store.test(node).variable.term(), range);
                let branch = conds.and(inside, done[&next]);
                conds.or(any, branch)
            })
        })
    }

    /// Replaces each test, from the bottom up.
    fn transform(&mut self, cond: Cond, replace: &mut Replacer) -> Cond {
        let mut done = FxHashMap::from_iter([(Cond::FALSE, Cond::FALSE), (Cond::TRUE, Cond::TRUE)]);
        let mut nodes = self.nodes(cond, usize::MAX);
        nodes.sort_unstable();
        self.work += nodes.len();
        for node in nodes {
            let replacement = if self.overflowed { Cond::FALSE } else { replace(self, node, &done) };
            done.insert(node, replacement);
        }
        done[&cond]
    }
}

type Replacer<'a> = dyn FnMut(&mut Conds, Cond, &FxHashMap<Cond, Cond>) -> Cond + 'a;

#[cfg(test)]
pub(crate) mod laws;
