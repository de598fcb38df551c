//! The dataflow that every analysis here shares. It knows nothing of what they follow.
//!
//! An analysis is a [`Domain`] with few states. At each block there is one *case* for each state that gets there, with
//! what the tests on all its paths have shown ([`Known`]). Paths stay apart just where their states differ, so
//! `if (c) acquire(); ... if (c) release();` is followed exactly, and the other tests of a function cost nothing.

mod code;
mod conditions;
mod deciders;
mod guard;
mod holders;
mod known;
mod liveness;
mod mask;
mod needs;
mod order;
mod solver;
mod values;
mod world;

pub use code::Code;
pub use conditions::{Match, Passage};
pub use deciders::Deciders;
pub use guard::Guard;
pub use holders::{Bond, Holder, Holders, Slot};
pub use known::Known;
pub use liveness::Liveness;
pub use mask::Mask;
pub use solver::{Case, Domain, Solver, Start, TooWide, Witness};
pub use values::{Base, Cell, Number, Value};
pub use world::{Subject, World};
