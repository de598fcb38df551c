//! The `sextant` command, run as users run it.

mod analyze;
mod bad_input;
mod batch;
mod calls;
mod check;
mod contracts;
mod cxx;
mod effects;
mod faults;
mod inputs;
mod limits;
mod ordinary;
mod packages;
mod programs;
mod rules;
mod support;
mod wrappers;
