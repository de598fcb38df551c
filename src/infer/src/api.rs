//! What callers give to the analysis and get from it.

use serde::{Deserialize, Serialize};
use sextant_ir::{FunctionId, Place};
use sextant_shape::{HandleUse, LengthGroup, RCode, Shape, Usage};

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
