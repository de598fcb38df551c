//! A log of reads and writes, which tells whether two pieces of code affect each other.

use crate::domain::{Facets, ObjectId};
use sextant_shape::{Name, Range};

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Touch {
    Read,
    Write,
    /// It may have been written.
    Forget,
    /// It may have been written through a pointer of unknown origin.
    Stray,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) struct Access {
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
pub(crate) struct Accesses {
    pub is_on: bool,
    pub(super) log: Vec<Access>,
}

impl Accesses {
    pub fn note(&mut self, object: ObjectId, touch: Touch, facets: Facets) {
        self.note_attribute(object, touch, facets, None);
    }

    pub fn note_attribute(&mut self, object: ObjectId, touch: Touch, facets: Facets, attribute: Option<Name>) {
        self.log.extend(self.is_on.then_some(Access {
            object: Some(object),
            touch,
            facets,
            bytes: Range::ALL,
            attribute,
        }));
    }

    pub fn note_bytes(&mut self, object: ObjectId, touch: Touch, facets: Facets, bytes: Range) {
        self.log.extend(self.is_on.then_some(Access { object: Some(object), touch, facets, bytes, attribute: None }));
    }

    pub fn note_globals(&mut self) {
        let access =
            Access { object: None, touch: Touch::Forget, facets: Facets::CONTENTS, bytes: Range::ALL, attribute: None };
        self.log.extend(self.is_on.then_some(access));
    }
}

impl Access {
    /// Whether it matters that this one came before another.
    pub fn precedes(&self, later: &Access) -> bool {
        let is_ordered = match (self.touch, later.touch) {
            (Touch::Read, Touch::Read) => false,
            (Touch::Read, _) | (_, Touch::Read | Touch::Write) => true,
            _ => false,
        };
        let are_apart = self.attribute.zip(later.attribute).is_some_and(|(a, b)| a != b);
        is_ordered && !are_apart && self.facets.overlaps(later.facets) && !self.bytes.intersect(later.bytes).is_empty()
    }
}
