//! A copy-on-write map from object to contents, whose copies are cheap to compare.

use super::{Object, ObjectId};
use std::rc::Rc;

const CHUNK: usize = 32;

type Chunk = [Option<Rc<Object>>; CHUNK];

#[derive(Clone, Default)]
pub(crate) struct Table(Rc<Vec<Option<Rc<Chunk>>>>);

impl Table {
    fn chunk(&self, index: usize) -> Option<&Rc<Chunk>> {
        self.0.get(index)?.as_ref()
    }

    pub fn get(&self, id: ObjectId) -> Option<&Rc<Object>> {
        self.chunk(id.0 as usize / CHUNK)?[id.0 as usize % CHUNK].as_ref()
    }

    pub fn set(&mut self, id: ObjectId, object: Option<Rc<Object>>) {
        let (chunks, index) = (Rc::make_mut(&mut self.0), id.0 as usize / CHUNK);
        if chunks.len() <= index {
            chunks.resize(index + 1, None);
        }
        Rc::make_mut(chunks[index].get_or_insert_with(Rc::default))[id.0 as usize % CHUNK] = object;
    }

    /// The objects that the two tables don't share.
    pub fn differences(&self, other: &Table) -> Vec<ObjectId> {
        let mut found = Vec::new();
        if Rc::ptr_eq(&self.0, &other.0) {
            return found;
        }
        for index in 0..self.0.len().max(other.0.len()) {
            if self.chunk(index).map(Rc::as_ptr) != other.chunk(index).map(Rc::as_ptr) {
                let ids = (index * CHUNK..(index + 1) * CHUNK).map(|id| ObjectId(id as u32));
                found.extend(ids.filter(|&id| self.get(id).map(Rc::as_ptr) != other.get(id).map(Rc::as_ptr)));
            }
        }
        found
    }
}
