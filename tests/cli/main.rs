//! The `sextant` command, run as users run it.

mod analyze;
mod bad_input;
mod batch;
mod calls;
mod check;
mod contracts;
mod effects;
mod inputs;
mod packages;
mod rules;
mod support;
mod wrappers;
