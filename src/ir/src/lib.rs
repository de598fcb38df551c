//! An owned copy of the parts of LLVM IR that the analysis reads, and what can be known of any program: its loops and
//! their counters, its dominators, and what reaches what.
//!
//! It is `Send` and serialisable, so it can leave the process that loaded LLVM. It knows nothing about R.

mod calls;
mod counters;
mod dominators;
mod flow;
mod graph;
mod instruction;
mod libraries;
mod link;
mod mangled;
mod names;
mod operands;
mod pretty;
mod program;
mod unit;

pub use counters::{Additions, Counter, Stride};
pub use dominators::Dominators;
pub use flow::{ControlFlow, Loop, Region};
pub use graph::{Paths, postorder, reach};
pub use instruction::*;
pub use link::{Conflict, Linked, link};
pub use mangled::Mangled;
pub use names::{Demangled, source_name};
pub use pretty::Pretty;
pub use program::*;
pub use unit::*;
