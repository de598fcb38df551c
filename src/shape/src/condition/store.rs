//! The tests of all diagrams, each kept once, and the results of recent operations on them.

use super::Cond;
use crate::Term;
use hashbrown::HashTable;
use hashbrown::hash_table::Entry;
use rustc_hash::{FxBuildHasher, FxHashMap};
use std::hash::BuildHasher;

/// The cache of results starts with this many slots, and grows with the number of tests for as long as it is likely to
/// stay in the processor's cache.
const FIRST_SLOTS: usize = 1 << 10;
const MAX_SLOTS: usize = 1 << 16;
/// A store that outgrows the one gets room for the other at once. Doubling would leave as much garbage as it holds.
const FEW_TESTS: usize = 1 << 11;
const MANY_TESTS: usize = 1 << 17;

/// An interval's highest value, and what holds in it. A test's last edge reaches `i64::MAX`.
pub(super) type Edge = (i64, Cond);

/// A term that is tested, packed with what decides its place in the order. Higher ones are nearer the root.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Variable(u128);

impl Variable {
    /// `age` is as `Terms::newest_symbol`. The tests on one subject stay together, since interleaved with another's
    /// they would multiply.
    pub fn new(age: u32, subject: Option<Term>, term: Term) -> Variable {
        let subject = subject.map_or(0, |subject| subject.index() + 1);
        Variable(u128::from(age) << 64 | (subject as u128) << 32 | (term.index() + 1) as u128)
    }

    pub fn age(self) -> u32 {
        (self.0 >> 64) as u32
    }

    pub fn term(self) -> Term {
        Term::at(self.0 as u32 as usize - 1)
    }
}

pub(super) type TermBits = u128;

pub(super) fn bit_of(term: Term) -> TermBits {
    1 << (term.index() % TermBits::BITS as usize)
}

#[derive(Clone, Copy)]
pub(super) struct Test {
    pub variable: Variable,
    /// A bit for each term that is tested here or below. Terms share bits, so only a clear one is sure.
    pub tested: TermBits,
    first_edge: u32,
    edge_count: u32,
    /// At least the number of tests here and below; exact once they have been counted.
    pub most_tests: u32,
    /// The last walk that came by.
    pub visit: u32,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Operation {
    And,
    Or,
    Without,
    Not,
    Restrict,
    Intersects,
    /// Its second operand is the mark.
    Project,
}

pub(super) type Key = (Operation, Cond, Cond);

#[derive(Clone)]
pub(super) struct Store {
    /// By the number of each condition. The constants are below every variable.
    tests: Vec<Test>,
    edges: Vec<Edge>,
    /// Each with its hash, so that growing the table reads no test.
    known: HashTable<(u32, Cond)>,
    pub variables: FxHashMap<Term, Variable>,
    /// Each key has one slot, and a later result takes an earlier one's place.
    results: Vec<Option<(Key, Cond)>>,
}

impl Default for Store {
    fn default() -> Store {
        let constant = Test { variable: Variable(0), tested: 0, first_edge: 0, edge_count: 0, most_tests: 0, visit: 0 };
        let (edges, known, variables, results) = Default::default();
        Store { tests: vec![constant; 2], edges, known, variables, results }
    }
}

/// The table looks at both the highest and the lowest bits.
fn widened(hash: u32) -> u64 {
    u64::from(hash) << 32 | u64::from(hash)
}

impl Store {
    pub fn test(&self, cond: Cond) -> &Test {
        &self.tests[cond.0 as usize]
    }

    pub fn test_mut(&mut self, cond: Cond) -> &mut Test {
        &mut self.tests[cond.0 as usize]
    }

    pub fn edges(&self, cond: Cond) -> &[Edge] {
        &self.edges[self.edge_numbers(cond)]
    }

    pub fn edge_numbers(&self, cond: Cond) -> std::ops::Range<usize> {
        let test = self.test(cond);
        test.first_edge as usize..(test.first_edge + test.edge_count) as usize
    }

    pub fn edge(&self, number: usize) -> Edge {
        self.edges[number]
    }

    /// For edges of which no two neighbours lead to the same place.
    pub fn intern(&mut self, variable: Variable, edges: &[Edge]) -> Cond {
        if let [(_, only)] = edges {
            return *only;
        }
        let hash = FxBuildHasher.hash_one((variable.term(), edges)) as u32;
        let (tests, all_edges) = (&mut self.tests, &mut self.edges);
        let is_same = |&(other, known): &(u32, Cond)| {
            other == hash && {
                let test = &tests[known.0 as usize];
                test.variable == variable && all_edges[test.first_edge as usize..][..test.edge_count as usize] == *edges
            }
        };
        let place = match self.known.entry(widened(hash), is_same, |entry| widened(entry.0)) {
            Entry::Occupied(known) => return known.get().1,
            Entry::Vacant(place) => place,
        };
        let (first_edge, edge_count) = (all_edges.len() as u32, edges.len() as u32);
        let mut test =
            Test { variable, tested: bit_of(variable.term()), first_edge, edge_count, most_tests: 1, visit: 0 };
        for (index, &(_, next)) in edges.iter().enumerate() {
            if !edges[..index].iter().any(|earlier| earlier.1 == next) {
                let below = &tests[next.0 as usize];
                (test.most_tests, test.tested) =
                    (test.most_tests.saturating_add(below.most_tests), test.tested | below.tested);
            }
        }
        let cond = Cond(tests.len() as u32);
        if tests.len() == FEW_TESTS {
            tests.reserve(MANY_TESTS);
            all_edges.reserve(3 * MANY_TESTS);
        }
        tests.push(test);
        all_edges.extend_from_slice(edges);
        place.insert((hash, cond));
        cond
    }

    /// Whether two conditions that aren't constant are sure to test no term in common.
    pub fn are_independent(&self, a: Cond, b: Cond) -> bool {
        self.test(a).tested & self.test(b).tested == 0
    }

    fn slot(&self, key: Key) -> usize {
        FxBuildHasher.hash_one((u64::from(key.1.0) << 32 | u64::from(key.2.0)) ^ (key.0 as u64) << 29) as usize
            & self.results.len().wrapping_sub(1)
    }

    pub fn recall(&self, key: Key) -> Option<Cond> {
        self.results.get(self.slot(key))?.filter(|entry| entry.0 == key).map(|entry| entry.1)
    }

    pub fn remember(&mut self, key: Key, result: Cond) {
        if self.results.len() <= (2 * self.tests.len()).min(MAX_SLOTS - 1) {
            self.grow_results();
        }
        let slot = self.slot(key);
        self.results[slot] = Some((key, result));
    }

    #[cold]
    fn grow_results(&mut self) {
        let slots = FIRST_SLOTS.max(4 * self.results.len());
        for (key, result) in std::mem::replace(&mut self.results, vec![None; slots]).into_iter().flatten() {
            let slot = self.slot(key);
            self.results[slot] = Some((key, result));
        }
    }
}
