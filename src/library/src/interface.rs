//! The ways in which R calls native code.

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Interface {
    Call,
    External,
    External2,
    C,
    Fortran,
}

impl Interface {
    /// Whether a routine gets all its arguments in one pairlist.
    pub fn takes_list(self) -> bool {
        matches!(self, Interface::External | Interface::External2)
    }

    pub fn returns_object(self) -> bool {
        !matches!(self, Interface::C | Interface::Fortran)
    }
}
