//! C's numbers and memory, as operations on the context.
//!
//! `numbers` computes and compares. `memory` reads and writes the contents of objects and globals. `extents` keeps how
//! far accesses are sure to go, and `r_code` havocs what R may change while the C code waits.

pub mod ceilings;
pub mod extents;
pub mod memory;
pub mod numbers;
pub mod r_code;
