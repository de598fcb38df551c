//! An owned copy of the parts of LLVM IR that the analysis reads.
//!
//! It is `Send` and serialisable, so it can leave the process that loaded LLVM. It knows nothing about R.

mod calls;
mod flow;
mod instruction;
mod libraries;
mod link;
mod mangled;
mod names;
mod operands;
mod program;

pub use flow::{ControlFlow, Loop, Region};
pub use instruction::*;
pub use link::{Conflict, Linked, link};
pub use mangled::Mangled;
pub use names::{Demangled, source_name};
pub use program::*;
