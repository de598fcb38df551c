//! The external pointers that a run makes, and those of its arguments that it uses and releases.

use crate::{Leaf, ObjectId, Site, Value};
use rustc_hash::FxHashMap;
use sextant_ir::FunctionId;
use sextant_shape::Term;

#[derive(Clone)]
pub struct MadeHandle {
    pub site: Site,
    /// Each object that it has been given as its address.
    pub addresses: Vec<Leaf>,
    pub tag: Value,
    pub protected: Value,
    pub finalizer: Option<FunctionId>,
}

#[derive(Clone)]
pub struct GivenHandle {
    pub path: Term,
    pub site: Site,
    /// What stands for its address and its tag, each time that they are read.
    pub addresses: Vec<ObjectId>,
    pub tags: Vec<ObjectId>,
    pub cleared: Option<Site>,
    /// What it is given as its new address, and where.
    pub filled: Option<(Vec<Leaf>, Site)>,
}

#[derive(Clone, Default)]
pub struct Handles {
    made: Vec<MadeHandle>,
    given: Vec<GivenHandle>,
    /// The memory that was handed to a function that releases it.
    released: Vec<(ObjectId, FunctionId, Site)>,
    c_types: FxHashMap<ObjectId, String>,
}

impl Handles {
    pub fn made(&self) -> &[MadeHandle] {
        &self.made
    }

    pub fn given(&self) -> &[GivenHandle] {
        &self.given
    }

    pub fn make(&mut self, handle: MadeHandle) {
        self.made.retain(|made| made.site != handle.site);
        self.made.push(handle);
    }

    /// By site, so that a summary finds what its members were given.
    pub fn made_at(&mut self, site: Site) -> Option<&mut MadeHandle> {
        self.made.iter_mut().find(|made| made.site == site)
    }

    /// `site` counts if this is its first use.
    pub fn given_at(&mut self, path: Term, site: Site) -> &mut GivenHandle {
        let index = self.given.iter().position(|known| known.path == path).unwrap_or_else(|| {
            let (addresses, tags, cleared, filled) = Default::default();
            self.given.push(GivenHandle { path, site, addresses, tags, cleared, filled });
            self.given.len() - 1
        });
        &mut self.given[index]
    }

    pub fn release(&mut self, block: ObjectId, by: FunctionId, site: Site) {
        self.released.push((block, by, site));
    }

    /// The last call that releases one of some blocks.
    pub fn release_of(&self, blocks: &[ObjectId]) -> Option<(FunctionId, Site)> {
        self.released.iter().rfind(|released| blocks.contains(&released.0)).map(|released| (released.1, released.2))
    }

    pub fn set_c_type(&mut self, block: ObjectId, c_type: String) {
        self.c_types.insert(block, c_type);
    }

    /// That of the variable that received a block's address.
    pub fn c_type(&self, block: ObjectId) -> Option<String> {
        self.c_types.get(&block).cloned()
    }
}
