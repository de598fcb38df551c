//! Arithmetic and comparisons, on integers, doubles and addresses.

mod addresses;
mod compare;
mod floats;
mod integers;
mod wrapping;

pub use addresses::*;
pub use compare::*;
pub use floats::*;
pub use integers::*;
pub use wrapping::*;
