//! How the code finds its way into the lists that it is given: by name, or from cell to cell.

use crate::ObjectId;
use rustc_hash::{FxHashMap, FxHashSet};
use sextant_shape::{Cond, Term};

/// A loop that searches a list's names.
#[derive(Clone, Copy)]
pub struct Lookup {
    pub list: Term,
    pub index: Term,
    pub name: Term,
    /// The name at `index` is the one wanted.
    pub found: Cond,
}

#[derive(Clone, Default)]
pub struct Lookups {
    searches: Vec<Lookup>,
    copies: FxHashMap<ObjectId, Term>,
    atomic: FxHashSet<Term>,
    walked: FxHashSet<Term>,
}

impl Lookups {
    pub fn add(&mut self, lookup: Lookup) {
        self.searches.push(lookup);
    }

    /// The latest first.
    pub fn of(&self, list: Term) -> impl Iterator<Item = Lookup> {
        self.searches.iter().rev().copied().filter(move |lookup| lookup.list == list)
    }

    pub fn note_copy(&mut self, copy: ObjectId, path: Term) {
        self.copies.insert(copy, path);
    }

    /// The path of the element that was looked up by name, if an object is the copy of one.
    pub fn copied(&self, copy: ObjectId) -> Option<Term> {
        self.copies.get(&copy).copied()
    }

    /// Notes that an object is used as an atomic vector, which matters if it has been searched.
    pub fn note_atomic(&mut self, path: Term) {
        if self.of(path).next().is_some() {
            self.atomic.insert(path);
        }
    }

    pub fn atomic(&self) -> &FxHashSet<Term> {
        &self.atomic
    }

    pub fn note_walked(&mut self, path: Term) {
        self.walked.insert(path);
    }

    /// Whether an object is read as a pairlist.
    pub fn is_walked(&self, path: Term) -> bool {
        self.walked.contains(&path)
    }
}
