//! A copy-on-write map from object to contents, whose copies are cheap to compare.

use crate::{Object, ObjectId};
use std::sync::Arc;

const CHUNK: usize = 32;

type Chunk = [Option<Arc<Object>>; CHUNK];

#[derive(Clone, Default)]
pub struct Heap(Arc<Vec<Option<Arc<Chunk>>>>);

impl Heap {
    fn chunk(&self, index: usize) -> Option<&Arc<Chunk>> {
        self.0.get(index)?.as_ref()
    }

    pub fn get(&self, id: ObjectId) -> Option<&Arc<Object>> {
        self.chunk(id.0 as usize / CHUNK)?[id.0 as usize % CHUNK].as_ref()
    }

    pub fn set(&mut self, id: ObjectId, object: Option<Arc<Object>>) {
        let (chunks, index) = (Arc::make_mut(&mut self.0), id.0 as usize / CHUNK);
        if chunks.len() <= index {
            chunks.resize(index + 1, None);
        }
        Arc::make_mut(chunks[index].get_or_insert_with(Arc::default))[id.0 as usize % CHUNK] = object;
    }

    /// The objects that the two tables don't share.
    pub fn differences(&self, other: &Heap) -> Vec<ObjectId> {
        let mut found = Vec::new();
        if Arc::ptr_eq(&self.0, &other.0) {
            return found;
        }
        for index in 0..self.0.len().max(other.0.len()) {
            if self.chunk(index).map(Arc::as_ptr) != other.chunk(index).map(Arc::as_ptr) {
                let ids = (index * CHUNK..(index + 1) * CHUNK).map(|id| ObjectId(id as u32));
                found.extend(ids.filter(|&id| self.get(id).map(Arc::as_ptr) != other.get(id).map(Arc::as_ptr)));
            }
        }
        found
    }
}
