//! The shapes of R values, the size terms and conditions inside them, and how all three print.
//!
//! Nothing here knows about IR.

mod notation;
mod shape;

pub use notation::notation;
pub use shape::*;
