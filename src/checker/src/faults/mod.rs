//! What may go wrong in a routine: the machine leaves a trace, which is judged once its run is over.
//!
//! A path's condition is only necessary for the path, so that a fault isn't excluded proves nothing. A fault is
//! reported where `example` finds inputs that show it, and `reach` finds no decision on the way that was missed.

mod arithmetic;
mod attributes;
mod bounds;
mod callbacks;
mod early_reads;

mod example;
mod expectations;

mod frames;
mod guards;
mod handles;
mod indices;
mod inputs;
mod iterations;
mod judge;
mod mismatch;
mod mutation;
mod name_tables;
mod naming;
mod nulls;
mod observation;
mod overruns;
mod reach;
mod results;
mod scope;
mod search;

mod strides;
mod strings;

mod types;
mod unassigned;
mod unused;
mod unwritten;
mod writes;

pub use judge::{examine, examine_alone};
pub use observation::*;
