//! The types that the functions of R's API take.

use super::naming::listed;
use sextant_shape::Type::{self, *};

const INTEGERS: &[Type] = &[Integer, Logical];
pub(super) const LISTS: &[Type] = &[List, Expression, WeakRef];
pub(super) const SIZED: &[Type] = &[Logical, Integer, Double, Complex, Character, Raw, List, Expression, Char];
const SIZED_OR_NULL: &[Type] = &[Null, Logical, Integer, Double, Complex, Character, Raw, List, Expression, Char];
/// R's own packages read all that has three pointers as they read a cons cell.
const NODES: &[Type] =
    &[Null, Pairlist, Language, Dots, Symbol, Closure, Promise, Environment, ExternalPtr, Bytecode, S4];
/// The types that a function takes, by the position of the argument.
pub(super) fn expectations(function: &str) -> &'static [(usize, &'static [Type])] {
    match function {
        "INTEGER" | "INTEGER_RO" | "INTEGER_ELT" | "SET_INTEGER_ELT" => &[(0, INTEGERS)],
        "LOGICAL" | "LOGICAL_RO" => &[(0, &[Logical])],
        // These check nothing, and both types are stored alike.
        "LOGICAL_ELT" | "SET_LOGICAL_ELT" => &[(0, INTEGERS)],
        "REAL" | "REAL_RO" | "REAL_ELT" | "SET_REAL_ELT" => &[(0, &[Double])],
        "COMPLEX" | "COMPLEX_RO" | "COMPLEX_ELT" | "SET_COMPLEX_ELT" => &[(0, &[Complex])],
        "RAW" | "RAW_RO" | "RAW_ELT" | "SET_RAW_ELT" => &[(0, &[Raw])],
        "STRING_ELT" | "STRING_PTR" | "STRING_PTR_RO" => &[(0, &[Character])],
        "SET_STRING_ELT" => &[(0, &[Character]), (2, &[Char])],
        "VECTOR_ELT" | "SET_VECTOR_ELT" => &[(0, LISTS)],
        "R_CHAR" | "Rf_translateChar" | "Rf_translateCharUTF8" | "Rf_ScalarString" | "Rf_getCharCE" => &[(0, &[Char])],
        "Rf_installChar" | "Rf_installTrChar" => &[(0, &[Char])],
        "LENGTH" => &[(0, SIZED_OR_NULL)],
        "XLENGTH" => &[(0, SIZED)],
        "CAR" | "CDR" | "TAG" | "CADR" | "CADDR" | "CDDR" | "SETCAR" | "SETCDR" | "SETCADR" | "SET_TAG" => {
            &[(0, NODES)]
        }
        "PRINTNAME" => &[(0, &[Symbol])],
        "R_ExternalPtrAddr" | "R_ExternalPtrTag" | "R_ClearExternalPtr" | "R_SetExternalPtrAddr" => {
            &[(0, &[ExternalPtr])]
        }
        "Rf_defineVar" => &[(0, &[Symbol]), (2, &[Environment, S4])],
        "Rf_findVar" => &[(0, &[Symbol]), (1, &[Environment, S4])],
        "Rf_eval" => &[(1, &[Environment, S4])],
        _ => &[],
    }
}

/// What to call the types that a function takes.
pub(super) fn described(wanted: &[Type]) -> String {
    match wanted {
        INTEGERS => listed(wanted),
        NODES => "a pairlist or a call".into(),
        SIZED | SIZED_OR_NULL => "a vector".into(),
        _ => listed(&wanted[..1]),
    }
}

/// Nearly anything has a length and a `CAR`, so it is no news that an unchecked argument may have none.
pub(super) fn is_lax(wanted: &[Type]) -> bool {
    matches!(wanted, NODES | SIZED | SIZED_OR_NULL)
}
