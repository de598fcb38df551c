//! The parts of an object or a block of memory that can change apart from each other.

use sextant_ir::Ty;

bitflags::bitflags! {
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct Facets: u8 {
        const NONE = 0;
        const INTEGERS = 1;
        const FLOATS = 2;
        /// Pointers in C memory; the elements of a list, a character vector or a cons cell.
        const POINTERS = 4;
        const ATTRIBUTES = 8;
        const LENGTH = 16;
        const TYPE = 32;
        /// No part of an object: it marks a change of length or type that code in view makes on purpose.
        const IN_VIEW = 64;
        /// A cons cell's tail or tag, and with it the length or names of any pairlist.
        const LINKS = 128;
        const NUMBERS = Self::INTEGERS.bits() | Self::FLOATS.bits();
        const CONTENTS = Self::NUMBERS.bits() | Self::POINTERS.bits();
        const ALL = 63;
    }
}

impl Facets {
    pub const fn with(self, other: Facets) -> Facets {
        self.union(other)
    }

    pub fn without(self, other: Facets) -> Facets {
        self.difference(other)
    }

    /// Without a change of length or type, unless code in view makes one on purpose.
    pub fn as_seen(self) -> Facets {
        if self.overlaps(Facets::IN_VIEW) { self } else { self.without(Facets::LENGTH | Facets::TYPE) }
    }

    pub fn overlaps(self, other: Facets) -> bool {
        self.intersects(other)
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
