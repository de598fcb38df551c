//! Every fact about a library function, said once: of R's API, the C library, BLAS, C++'s runtime and Rcpp.
//!
//! It is data, and evaluates nothing. No other crate names such a function: each asks a [`Library`] for its [`Facts`],
//! and tells functions apart by their [`Operation`].

mod arrays;
pub mod attribute;
mod c_types;
pub mod cran;
pub mod cxx;
mod facets;
mod facts;
mod formats;
mod garbage;
mod globals;
mod hooks;
mod interface;
pub mod layout;
mod library;
pub mod names;
mod operation;
mod pointers;
mod table;
mod user;

pub use arrays::{Array, Count, Extents};
pub use c_types::{dot_c_types, is_object, is_sexp, points_at_constant};
pub use facets::Facets;
pub use facts::{Effects, Evaluation, Facts, Memory, Positions, Yields};
pub use formats::scanned_sizes;
pub use garbage::{Garbage, Risk};
pub use globals::{RGlobal, Stream, is_of_r, r_global, standard_stream};
pub use hooks::handles_signals;
pub use interface::Interface;
pub use library::Library;
pub use operation::*;
pub use pointers::{Failure, Jump};
pub use table::built_in;
pub use user::{BadModel, UserModel};
