//! From a file or a package on disk to one linked program, with what its headers and R code say about it.
//!
//! It infers nothing, and never writes into the sources. It doesn't link LLVM, which runs in a worker process.
//! Nothing of an analysed package runs unless [`LoadOptions::run_configure`] allows it, or it is [`Installed`].

mod asked;
mod attributes;
pub mod cache;
mod changes;
mod compile;
mod constants;
mod error;
mod flags;
#[cfg(test)]
mod fuzz;
mod host;
mod inputs;
mod install;
mod limits;
mod listing;
mod load;
mod make;
mod manual;
mod openmp;
mod options;
mod own;
mod package;
mod preamble;
mod process;
pub mod protocol;
mod providers;
pub mod rcode;
mod reach;
mod recall;
mod release;
mod roles;
mod search;
mod source_unit;
mod survey;
mod text;
mod toolchain;
mod tree;
mod unit;
mod unread;
mod watchdog;
mod worker;
mod wrappers;

pub use changes::{Reads, Watch};
pub use constants::{Constant, ConstantKind, ConstantValue, HeaderKind, read_constants};
pub use error::{Error, LoadProblem, ProblemKind};
pub use install::Installed;
pub use load::{Loaded, Timing, load};
pub use manual::HelpPage;
pub use options::{LoadOptions, default_cache_dir};
pub use own::OwnFiles;
pub use package::{Package, packages_in};
pub use protocol::WORKER_COMMAND;
pub use providers::{Provider, is_base_package};
pub use rcode::{DynLib, NativeCall};
pub use recall::recall;
pub use release::{Mention, Release};
pub use source_unit::SourceUnit;
pub use text::{decode, decode_file};
pub use toolchain::Toolchain;
pub use watchdog::{Scratch, Watchdog};
