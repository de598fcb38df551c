//! What of C++ has no body to follow, or is better understood by name.

pub(super) mod base_calls;
pub(super) mod runtime;
pub(super) mod strings;
pub(super) mod vectors;
