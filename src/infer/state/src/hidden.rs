//! What R keeps out of the model of an object: its class flag, its list of attributes, an environment's bindings.
//!
//! Few routines touch these, so a routine is taken to do so from the first such call on, on every path.

use crate::{Object, ObjectId};
use rustc_hash::FxHashSet;
use sextant_library::Facets;
use sextant_shape::Cond;
use std::sync::Arc;

#[derive(Clone, Default)]
pub struct Hidden {
    marks: FxHashSet<(ObjectId, Mark)>,
    has_loose_flags: bool,
    has_rebound: bool,
    given_to_r: Vec<(ObjectId, Facets)>,
    null_slots: Vec<Cond>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Mark {
    /// An attribute that R may build anew for each read, so that a change to it may not last.
    Rebuilt,
    /// A pointer of unknown origin that the code has used as an R object.
    UsedAsObject,
}

impl Hidden {
    pub fn mark(&mut self, id: ObjectId, mark: Mark) {
        self.marks.insert((id, mark));
    }

    pub fn is(&self, id: ObjectId, mark: Mark) -> bool {
        self.marks.contains(&(id, mark))
    }

    pub fn loosen_flags(&mut self) {
        self.has_loose_flags = true;
    }

    /// Whether a class and its flag were set apart from each other.
    pub fn has_loose_flags(&self) -> bool {
        self.has_loose_flags
    }

    pub fn set_rebound(&mut self, has_rebound: bool) {
        self.has_rebound = has_rebound;
    }

    /// Whether the code has made or removed a binding, in what may be any environment.
    pub fn has_rebound(&self) -> bool {
        self.has_rebound
    }

    pub fn add_null_slot(&mut self, exists: Cond) {
        self.null_slots.push(exists);
    }

    /// For each read of an attribute: it is a slot that holds `NULL`.
    pub fn null_slots(&self) -> &[Cond] {
        &self.null_slots
    }

    pub fn give_to_r(&mut self, id: ObjectId, facets: Facets) {
        self.given_to_r.extend((!self.given_to_r.contains(&(id, facets))).then_some((id, facets)));
    }

    pub fn take_back(&mut self, is_out_of_reach: impl Fn(ObjectId) -> bool) {
        self.given_to_r.retain(|entry| !is_out_of_reach(entry.0));
    }

    /// What R code can reach and change, with the facets that it may change in R objects.
    pub fn given_to_r(&self) -> Vec<(ObjectId, Facets)> {
        self.given_to_r.clone()
    }
}

/// The pairlist that `ATTRIB` gave, and the object that it came from as that was then.
#[derive(Clone)]
pub struct AttributeList {
    pub list: ObjectId,
    pub owner: Arc<Object>,
    /// The owner itself, with its contents then; `None` for a copy of the list.
    pub source: Option<(ObjectId, Arc<Object>)>,
}

#[derive(Clone, Default)]
pub struct AttributeLists {
    lists: Vec<AttributeList>,
    /// The objects that were given a pairlist of the code's own choosing as their attributes.
    holders: Vec<ObjectId>,
}

impl AttributeLists {
    pub fn add(&mut self, list: AttributeList) {
        self.lists.push(list);
    }

    pub fn is_empty(&self) -> bool {
        self.lists.is_empty()
    }

    pub fn about(&self, list: ObjectId) -> impl DoubleEndedIterator<Item = &AttributeList> {
        self.lists.iter().filter(move |known| known.list == list)
    }

    /// The objects whose list the code has had in hand.
    pub fn owners(&self) -> Vec<ObjectId> {
        self.lists.iter().filter_map(|known| Some(known.source.as_ref()?.0)).chain(self.holders.clone()).collect()
    }

    /// Returns whether that is news.
    pub fn add_holder(&mut self, holder: ObjectId) -> bool {
        let is_new = !self.holders.contains(&holder);
        self.holders.extend(is_new.then_some(holder));
        is_new
    }
}
