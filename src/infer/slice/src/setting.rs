//! What the analysis is told of a program.

use serde::{Deserialize, Serialize};
use sextant_ir::FunctionId;
use sextant_library::{BadModel, Interface, UserModel};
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

#[derive(Debug, thiserror::Error)]
pub enum SettingError {
    #[error("the headers don't define {0}; check that the include path leads to R's own Rinternals.h")]
    MissingConstant(&'static str),
    #[error(transparent)]
    BadModel(#[from] BadModel),
}
