//! The parts of an object or a block of memory that can change apart from each other.

use sextant_ir::Ty;
use std::ops::{BitAnd, BitOr};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Facets(u8);

impl Facets {
    pub const NONE: Facets = Facets(0);
    pub const INTEGERS: Facets = Facets(1);
    pub const FLOATS: Facets = Facets(2);
    /// Pointers in C memory; the elements of a list, a character vector or a cons cell.
    pub const POINTERS: Facets = Facets(4);
    pub const ATTRIBUTES: Facets = Facets(8);
    pub const LENGTH: Facets = Facets(16);
    pub const TYPE: Facets = Facets(32);
    /// No part of an object: it marks a change of length or type that code in view makes on purpose.
    pub const IN_VIEW: Facets = Facets(64);
    /// A cons cell's tail or tag, and with it the length or names of any pairlist.
    pub const LINKS: Facets = Facets(128);
    pub const NUMBERS: Facets = Facets::INTEGERS.with(Facets::FLOATS);
    pub const CONTENTS: Facets = Facets::NUMBERS.with(Facets::POINTERS);
    pub const ALL: Facets = Facets(63);

    pub const fn with(self, other: Facets) -> Facets {
        Facets(self.0 | other.0)
    }

    pub fn without(self, other: Facets) -> Facets {
        Facets(self.0 & !other.0)
    }

    /// Without a change of length or type, unless code in view makes one on purpose.
    pub fn as_seen(self) -> Facets {
        if self.overlaps(Facets::IN_VIEW) { self } else { self.without(Facets::LENGTH | Facets::TYPE) }
    }

    pub fn overlaps(self, other: Facets) -> bool {
        self.0 & other.0 != 0
    }

    /// What a store of this type can change, by C's rules on aliasing.
    pub fn stored(ty: Ty) -> Facets {
        match ty {
            Ty::Float(_) => Facets::FLOATS,
            Ty::Ptr => Facets::POINTERS,
            // Compilers copy pointers and doubles as 64-bit integers.
            Ty::Int(64) | Ty::Aggregate(_) | Ty::Other(_) => Facets::CONTENTS,
            Ty::Int(8) => Facets::NUMBERS,
            Ty::Int(_) | Ty::Void => Facets::INTEGERS,
        }
    }

    /// What a load of this type reads.
    pub fn loaded(ty: Ty) -> Facets {
        if let Ty::Int(_) = ty { Facets::INTEGERS } else { Facets::stored(ty) }
    }
}

impl BitOr for Facets {
    type Output = Facets;

    fn bitor(self, other: Facets) -> Facets {
        self.with(other)
    }
}

impl BitAnd for Facets {
    type Output = Facets;

    fn bitand(self, other: Facets) -> Facets {
        Facets(self.0 & other.0)
    }
}
