//! The writes that may show in an argument.

use crate::ObjectId;
use sextant_library::Facets;
use sextant_shape::{Cond, Term};

/// The surest comes first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Change {
    Seen,
    Possible,
    /// It happens to what a copy holds, which is the argument's own unless that is an atomic vector.
    IfHolder,
    /// It happens to a duplicate, which is the argument itself if that is an environment or the like.
    IfReference,
}

#[derive(Clone, Copy)]
pub struct Written {
    /// Of an argument, or of a part of one.
    pub path: Term,
    pub change: Change,
    pub facets: Facets,
}

#[derive(Clone, Default)]
pub struct Writes {
    written: Vec<Written>,
    /// The paths that code out of view has been able to reach so far; `None` for an opaque object.
    escaped: Vec<Option<Term>>,
    in_lost: Facets,
    in_any: Facets,
    unreferenced: Vec<(ObjectId, Cond)>,
}

impl Writes {
    pub fn note(&mut self, path: Term, change: Change, facets: Facets) {
        match self.written.iter_mut().find(|written| (written.path, written.change) == (path, change)) {
            Some(written) => written.facets |= facets,
            None => self.written.push(Written { path, change, facets }),
        }
    }

    pub fn note_lost(&mut self, facets: Facets) {
        self.in_lost |= facets;
    }

    /// A write that may reach all that has escaped, or with `reaches_any`, any argument.
    pub fn note_stray(&mut self, facets: Facets, reaches_any: bool) {
        if reaches_any {
            self.in_any |= facets;
        }
        for path in self.escaped.clone() {
            match path {
                Some(path) => self.note(path, Change::Possible, facets),
                None => self.note_lost(facets),
            }
        }
    }

    pub fn note_escape(&mut self, path: Option<Term>) {
        self.escaped.extend((!self.escaped.contains(&path)).then_some(path));
    }

    pub fn note_unreferenced(&mut self, id: ObjectId, holds: Cond) {
        self.unreferenced.push((id, holds));
    }

    /// The conditions under which nothing refers to an object, so that no one sees a change to it.
    pub fn where_unreferenced(&self, id: ObjectId) -> Vec<Cond> {
        self.unreferenced.iter().filter(|entry| entry.0 == id).map(|entry| entry.1).collect()
    }

    pub fn written(&self) -> &[Written] {
        &self.written
    }

    /// What was changed in objects that the interpreter lost track of.
    pub fn in_lost(&self) -> Facets {
        self.in_lost
    }

    /// And in those from R code or from an earlier call, which may be any argument.
    pub fn in_any(&self) -> Facets {
        self.in_any
    }
}
