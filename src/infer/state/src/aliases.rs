//! Which objects may be the same one, or share their attributes.

use crate::ObjectId;
use itertools::Itertools;
use rustc_hash::FxHashMap;
use sextant_shape::Cond;

#[derive(Clone, Default)]
pub struct Aliases {
    sameness: FxHashMap<(ObjectId, ObjectId), Cond>,
    uncopied: Vec<ObjectId>,
    shared_attributes: Vec<[ObjectId; 2]>,
    are_arguments_distinct: bool,
}

impl Aliases {
    /// The condition under which two objects are the same one, so that repeated tests agree.
    pub fn sameness(&mut self, a: ObjectId, b: ObjectId, choice: impl FnOnce() -> Cond) -> Cond {
        *self.sameness.entry((a.min(b), a.max(b))).or_insert_with(choice)
    }

    /// The objects that one has been compared with, where that couldn't be decided.
    pub fn compared_with(&self, id: ObjectId) -> Vec<ObjectId> {
        self.sameness.keys().filter_map(|&(a, b)| partner([a, b], id)).sorted().collect()
    }

    pub fn note_uncopied(&mut self, copy: ObjectId) {
        self.uncopied.push(copy);
    }

    /// The duplicates that have an `Identity::original`.
    pub fn uncopied(&self) -> &[ObjectId] {
        &self.uncopied
    }

    pub fn share_attributes(&mut self, a: ObjectId, b: ObjectId) {
        self.shared_attributes.extend((a != b).then_some([a, b]));
    }

    /// `SET_ATTRIB` can give two objects one list of attributes.
    pub fn sharing_attributes(&self, id: ObjectId) -> Vec<ObjectId> {
        self.shared_attributes.iter().filter_map(|&pair| partner(pair, id)).collect()
    }

    /// No two are the same object with `.C`, which copies them.
    pub fn are_arguments_distinct(&self) -> bool {
        self.are_arguments_distinct
    }

    pub fn set_arguments_distinct(&mut self, are_distinct: bool) {
        self.are_arguments_distinct = are_distinct;
    }
}

fn partner([a, b]: [ObjectId; 2], id: ObjectId) -> Option<ObjectId> {
    if a == id { Some(b) } else { (b == id).then_some(a) }
}
