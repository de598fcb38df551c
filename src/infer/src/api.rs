//! What callers give to the analysis and get from it.

use serde::{Deserialize, Serialize};
use sextant_ir::{FunctionId, Place};
use sextant_library::{BadModel, UserModel};
use sextant_shape::{HandleUse, LengthGroup, RCode, Shape, Usage};
use std::collections::BTreeMap;

/// What is known about a program besides its code.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Setting {
    /// The integer constants of the R headers that it was compiled with, such as `INTSXP`.
    pub constants: BTreeMap<String, i64>,
    /// No file is missing, so nothing out of view writes to its globals.
    pub whole: bool,
    /// The routines that `.onLoad` always calls, in order, by registered name or C symbol.
    pub on_load: Vec<String>,
    /// Those of them that R code has no other way to call.
    pub only_on_load: Vec<String>,
    /// It is linked with Fortran, which may use any symbol that isn't `static`.
    pub has_fortran: bool,
    /// What `typeof()` gives for a new object of each S4 class that the package defines.
    pub s4_types: BTreeMap<String, String>,
    /// The user's models of library functions, by symbol.
    pub models: BTreeMap<String, UserModel>,
}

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

/// A function that R can call.
#[derive(Clone, Debug, PartialEq)]
pub struct Entry {
    /// The name that R knows it by.
    pub name: String,
    pub function: FunctionId,
    pub interface: Interface,
    /// The registered number of arguments, unless that is -1 or there is no table.
    pub arity: Option<u32>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Signature {
    /// The names of what R code passes, in order.
    pub params: Vec<String>,
    /// Every result fits one of these. `None` for `.C` and `.Fortran` routines.
    pub returns: Option<Vec<Shape>>,
}

/// A signature with all that the same run tells of what the routine needs and does.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Contract {
    pub signature: Signature,
    /// One for each of the signature's parameters.
    pub params: Vec<Usage>,
    /// Conditions that hold in every call that returns normally and stays in bounds.
    pub requires: Vec<RCode>,
    /// The same for all the elements of a list, which needs `all` and `lengths`.
    pub requires_each: Vec<RCode>,
    pub related_lengths: Vec<LengthGroup>,
    /// The arguments, or parts of them, in which a write is seen.
    pub mutates: Vec<RCode>,
    /// All the others that it may change in place.
    pub may_mutate: Vec<RCode>,
    /// The arguments, or parts of them, that it may return themselves.
    pub returns_arguments: Vec<RCode>,
    pub handles: Vec<HandleUse>,
    /// Only `Analyzer::examine` fills it in.
    pub observations: crate::Observations,
}

/// A `SEXP` variable, with the shapes that it may have.
#[derive(Clone, Debug, PartialEq)]
pub struct Local {
    pub name: String,
    /// The function that it belongs to.
    pub function: FunctionId,
    pub place: Option<Place>,
    pub shapes: Vec<Shape>,
}

/// One line of the backward path from a return to the allocations behind it.
#[derive(Clone, Debug, PartialEq)]
pub struct Step {
    /// How far to indent: a step explains the nearest earlier one that is less deep.
    pub depth: usize,
    pub text: String,
    pub function: FunctionId,
    pub place: Option<Place>,
    /// The `case` values that lead this way, if the step is a switch.
    pub cases: Vec<i64>,
}

#[derive(Debug, thiserror::Error)]
pub enum SettingError {
    #[error("the headers don't define {0}; check that the include path leads to R's own Rinternals.h")]
    MissingConstant(&'static str),
    #[error(transparent)]
    BadModel(#[from] BadModel),
}
