//! What a package registers with R as it loads.

use crate::prelude::*;
use sextant_slice::Entry;

#[derive(Clone, Default)]
pub struct Registry {
    routines: Vec<Entry>,
    has_unread_entry: bool,
    /// By package and name.
    callables: Vec<((Name, Name), Value)>,
}

impl Registry {
    /// `None` for an entry of a table that can't be read.
    pub fn register(&mut self, entry: Option<Entry>) {
        let Some(entry) = entry else { return self.has_unread_entry = true };
        if !self.routines.iter().any(|known| (&known.name, known.interface) == (&entry.name, entry.interface)) {
            self.routines.push(entry);
        }
    }

    pub fn routines(&self) -> &[Entry] {
        &self.routines
    }

    pub fn is_complete(&self) -> bool {
        !self.has_unread_entry
    }

    pub fn offer(&mut self, key: (Name, Name), callable: Value) {
        self.callables.retain(|known| known.0 != key);
        self.callables.push((key, callable));
    }

    /// What the program offers to other packages.
    pub fn callables(&self) -> &[((Name, Name), Value)] {
        &self.callables
    }

    /// Drops the values that mean nothing outside the run that loaded the package.
    pub fn keep_functions(&mut self) {
        self.callables.retain(|known| matches!(known.1, Value::One(Leaf::Function(_))));
    }
}
