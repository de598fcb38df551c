//! The objects that a run knows of, on any path.

use crate::{Identity, ObjectId, Origin};
use rustc_hash::FxHashMap;
use sextant_ir::GlobalId;
use std::ops::{Index, IndexMut};

#[derive(Clone, Default)]
pub struct Identities {
    all: Vec<Identity>,
    /// The constants, globals and given objects, of which there is one each.
    by_origin: FxHashMap<Origin, ObjectId>,
    variables: Vec<(GlobalId, ObjectId)>,
    /// How many there were once the package was loaded; `None` while it loads.
    loaded: Option<u32>,
}

impl Identities {
    pub fn add(&mut self, identity: Identity) -> ObjectId {
        self.all.push(identity);
        ObjectId(self.count() - 1)
    }

    pub fn count(&self) -> u32 {
        self.all.len() as u32
    }

    pub fn find(&self, origin: Origin) -> Option<ObjectId> {
        self.by_origin.get(&origin).copied()
    }

    /// Makes an object the one that `find` gives for an origin.
    pub fn intern(&mut self, origin: Origin, id: ObjectId) {
        self.by_origin.insert(origin, id);
    }

    pub fn add_variable(&mut self, global: GlobalId, id: ObjectId) {
        self.variables.push((global, id));
    }

    /// The program's own globals that aren't constant, as far as the run has met them.
    pub fn variables(&self) -> &[(GlobalId, ObjectId)] {
        &self.variables
    }

    pub fn finish_loading(&mut self) {
        self.loaded = Some(self.count());
    }

    pub fn is_loading(&self) -> bool {
        self.loaded.is_none()
    }

    /// Whether an object is left over from the loading, which has ended.
    pub fn is_from_loading(&self, id: ObjectId) -> bool {
        self.loaded.is_some_and(|count| id.0 < count)
    }
}

impl Index<ObjectId> for Identities {
    type Output = Identity;

    fn index(&self, id: ObjectId) -> &Identity {
        &self.all[id.0 as usize]
    }
}

impl IndexMut<ObjectId> for Identities {
    fn index_mut(&mut self, id: ObjectId) -> &mut Identity {
        &mut self.all[id.0 as usize]
    }
}
