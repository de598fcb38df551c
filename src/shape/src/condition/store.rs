//! The tests of all diagrams, each kept once, and the results of recent operations on them.

use super::Cond;
use crate::Term;
use hashbrown::HashTable;
use rustc_hash::{FxBuildHasher, FxHashMap};
use std::hash::BuildHasher;

/// The cache of results starts with this many slots, and grows with the number of tests for as long as it is likely to
/// stay in the processor's cache.
const FIRST_SLOTS: usize = 1 << 10;
const MAX_SLOTS: usize = 1 << 16;

/// An interval's highest value, and what holds in it. A test's last edge reaches `i64::MAX`.
pub(super) type Edge = (i64, Cond);

/// A term that is tested, with what decides its place in the order. Higher ones are nearer the root.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Variable {
    /// As `Terms::newest_symbol`.
    pub age: u32,
    /// The tests on one object stay together. Interleaved with another's, they would multiply.
    pub subject: Option<Term>,
    pub term: Term,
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

#[derive(Clone, Default)]
pub(super) struct Store {
    tests: Vec<Test>,
    edges: Vec<Edge>,
    /// Each with its hash, so that growing the table reads no test.
    known: HashTable<(u32, Cond)>,
    pub variables: FxHashMap<Term, Variable>,
    /// Each key has one slot, and a later result takes an earlier one's place.
    results: Vec<Option<(Key, Cond)>>,
}

/// The table looks at both the highest and the lowest bits.
fn widened(hash: u32) -> u64 {
    u64::from(hash) << 32 | u64::from(hash)
}

impl Store {
    pub fn test(&self, cond: Cond) -> &Test {
        &self.tests[cond.0 as usize - 2]
    }

    pub fn test_mut(&mut self, cond: Cond) -> &mut Test {
        &mut self.tests[cond.0 as usize - 2]
    }

    pub fn edges(&self, cond: Cond) -> &[Edge] {
        let test = self.test(cond);
        &self.edges[test.first_edge as usize..][..test.edge_count as usize]
    }

    /// For edges of which no two neighbours lead to the same place.
    pub fn intern(&mut self, variable: Variable, edges: &[Edge]) -> Cond {
        if let [(_, only)] = edges {
            return *only;
        }
        let hash = FxBuildHasher.hash_one((variable.term, edges)) as u32;
        let is_same = |&(other, known): &(u32, Cond)| {
            other == hash && self.test(known).variable.term == variable.term && self.edges(known) == edges
        };
        if let Some(&(_, known)) = self.known.find(widened(hash), is_same) {
            return known;
        }
        let (first_edge, edge_count) = (self.edges.len() as u32, edges.len() as u32);
        let mut test =
            Test { variable, tested: bit_of(variable.term), first_edge, edge_count, most_tests: 1, visit: 0 };
        for (index, &(_, next)) in edges.iter().enumerate() {
            if !next.is_constant() && !edges[..index].iter().any(|earlier| earlier.1 == next) {
                let below = self.test(next);
                (test.most_tests, test.tested) =
                    (test.most_tests.saturating_add(below.most_tests), test.tested | below.tested);
            }
        }
        self.tests.push(test);
        self.edges.extend_from_slice(edges);
        let cond = Cond(self.tests.len() as u32 + 1);
        self.known.insert_unique(widened(hash), (hash, cond), |entry| widened(entry.0));
        cond
    }

    /// Whether two conditions that aren't constant are sure to test no term in common.
    pub fn are_independent(&self, a: Cond, b: Cond) -> bool {
        self.test(a).tested & self.test(b).tested == 0
    }

    fn slot(&self, key: Key) -> usize {
        FxBuildHasher.hash_one(key) as usize & self.results.len().wrapping_sub(1)
    }

    pub fn recall(&self, key: Key) -> Option<Cond> {
        self.results.get(self.slot(key))?.filter(|entry| entry.0 == key).map(|entry| entry.1)
    }

    pub fn remember(&mut self, key: Key, result: Cond) {
        if self.results.len() <= (2 * self.tests.len()).min(MAX_SLOTS - 1) {
            let slots = FIRST_SLOTS.max(4 * self.results.len());
            for (key, result) in std::mem::replace(&mut self.results, vec![None; slots]).into_iter().flatten() {
                let slot = self.slot(key);
                self.results[slot] = Some((key, result));
            }
        }
        let slot = self.slot(key);
        self.results[slot] = Some((key, result));
    }
}
