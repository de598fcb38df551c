//! The `sextant` command, run as users run it.

mod analyze;
mod bad_input;
mod batch;
mod calls;
mod check;
mod contracts;
mod cpp_faults;
mod cxx;
mod diff;
mod edits;
mod effects;
mod export;
mod faults;
mod html;
mod inputs;
mod limits;
mod ordinary;
mod packages;
mod places;
mod programs;
mod rules;
mod setup;
mod support;
mod wrappers;
