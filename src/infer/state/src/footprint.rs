//! A log of reads and writes, which tells whether two pieces of code affect each other.

use crate::ObjectId;
use sextant_library::Facets;
use sextant_shape::{Name, Range};

#[derive(Clone, Copy, PartialEq)]
pub enum Touch {
    Read,
    Write,
    /// It may have been written.
    Havoc,
    /// It may have been written through a pointer of unknown origin.
    Stray,
}

#[derive(Clone, Copy, PartialEq)]
pub struct Contact {
    /// `None` for all the globals that can change.
    pub object: Option<ObjectId>,
    pub touch: Touch,
    pub facets: Facets,
    pub bytes: Range,
    /// If it is about one attribute, which.
    pub attribute: Option<Name>,
}

/// What the operands that are being evaluated have touched.
#[derive(Clone, Default)]
pub struct Footprint {
    is_on: bool,
    log: Vec<Contact>,
}

impl Footprint {
    pub fn is_on(&self) -> bool {
        self.is_on
    }

    pub fn switch(&mut self, is_on: bool) {
        self.is_on = is_on;
    }

    pub fn log(&self) -> &[Contact] {
        &self.log
    }

    pub fn clear(&mut self) {
        self.log.clear();
    }

    pub fn note(&mut self, object: ObjectId, touch: Touch, facets: Facets) {
        self.note_attribute(object, touch, facets, None);
    }

    pub fn note_attribute(&mut self, object: ObjectId, touch: Touch, facets: Facets, attribute: Option<Name>) {
        self.add(Contact { object: Some(object), touch, facets, bytes: Range::ALL, attribute });
    }

    pub fn note_bytes(&mut self, object: ObjectId, touch: Touch, facets: Facets, bytes: Range) {
        self.add(Contact { object: Some(object), touch, facets, bytes, attribute: None });
    }

    pub fn note_globals(&mut self) {
        let (touch, facets) = (Touch::Havoc, Facets::CONTENTS);
        self.add(Contact { object: None, touch, facets, bytes: Range::ALL, attribute: None });
    }

    fn add(&mut self, contact: Contact) {
        self.log.extend(self.is_on.then_some(contact));
    }
}

impl Contact {
    /// Whether it matters that this one came before another.
    pub fn precedes(&self, later: &Contact) -> bool {
        let is_ordered = match (self.touch, later.touch) {
            (Touch::Read, Touch::Read) => false,
            (Touch::Read, _) | (_, Touch::Read | Touch::Write) => true,
            _ => false,
        };
        let are_apart = self.attribute.zip(later.attribute).is_some_and(|(a, b)| a != b);
        is_ordered && !are_apart && self.facets.overlaps(later.facets) && !self.bytes.intersect(later.bytes).is_empty()
    }
}
