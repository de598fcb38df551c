//! The one solver, for all that needs to know how different terms relate.
//!
//! A condition's diagram is exact about each term alone. `paths` walks it, and hands what each path says to
//! `elimination`, which decides linear inequalities. That refutes; `example` finds the numbers that confirm.
//! `implication` asks the same of a report's expressions.

mod elimination;
mod example;
mod implication;
mod paths;
#[cfg(test)]
mod tests;

pub use elimination::greatest;
pub use example::{Example, Sought};
pub use implication::{Answer, are_equal, are_same, implies};
pub(crate) use paths::Solved;
