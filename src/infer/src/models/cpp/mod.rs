//! What of C++ has no body to follow, or is better understood by name.

mod base_calls;
mod classes;
pub(super) mod runtime;
pub(super) mod strings;
pub(super) mod vectors;

pub(super) use base_calls::evaluate_known_call;
