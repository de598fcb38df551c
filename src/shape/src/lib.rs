//! The shapes of R values, the size terms and conditions inside them, the solver for those, and how all print.
//!
//! Nothing here knows about IR. Terms and conditions are interned, so equal ones have equal handles.

mod algebra;
mod code;
mod condition;
mod contract;
mod notation;
mod print;
mod shape;
mod solver;
mod term;
mod types;

pub use algebra::Algebra;
pub use code::{RCode, Word};
pub use condition::{Cond, Conds};
pub use contract::*;
pub use notation::{identifier, notation, quoted};
pub use print::Printer;
pub use shape::*;
pub use solver::{Answer, Example, Sought, are_equal, are_same, greatest, implies};
pub use term::{Affine, Name, Op, Polynomial, Range, Term, Terms};
pub use types::{Type, TypeCodes};
