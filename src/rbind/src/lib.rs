//! The R package's native routines: a thin front over the driver, and the only crate that links R.
//!
//! Data crosses as nested lists that mirror the JSON report. A failure crosses as a value, which R code signals, so
//! that no R error jumps over Rust's frames.

mod checks;
mod contracts;
mod convert;
mod doctor;
mod exports;
mod jobs;
mod module;
mod reports;

use extendr_api::prelude::*;

/// Any error, as its message.
struct Failure(String);

impl<E: std::fmt::Display> From<E> for Failure {
    fn from(error: E) -> Self {
        Self(error.to_string())
    }
}

impl From<Failure> for Robj {
    fn from(failure: Failure) -> Self {
        convert::string(&failure.0)
    }
}

type Reply<T = Robj> = std::result::Result<T, Failure>;

extendr_module! {
    mod sextant;
    use checks;
    use contracts;
    use doctor;
    use exports;
    use jobs;
    use module;
    use reports;
}
