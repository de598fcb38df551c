//! Turns reports into other things: the changes between two, R code and documentation, stubs, graphs and a web page.
//!
//! A stored report is data from anywhere. Its names and strings stay text in every output, and its expressions become
//! code only after they are parsed and found to be in the format's vocabulary. Nothing here analyses or prints.

mod base_r;
mod diff;
mod dot;
mod error;
mod files;
mod guards;
mod html;
mod names;
mod roxygen;
mod shapes;
mod subset;
mod testthat;
mod tree;
mod typeshed;

pub use diff::{Change, Diff, Impact};
pub use error::Error;
pub use files::{check_destination, is_stored, read_reports, write};
pub use html::{Annotated, html};
pub use subset::keep_routines;
pub use tree::{Branch, Row};

use serde::Deserialize;
use sextant_driver::Report;

/// What a report can be turned into, besides a page.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(tag = "kind", rename_all = "lowercase")]
pub enum Export {
    Roxygen,
    /// With `strict`, the types that the code assumes are tested too.
    Guards {
        strict: bool,
    },
    Typeshed,
    /// With `external`, the functions of R and of other libraries are drawn too.
    Dot {
        external: bool,
    },
    /// Of the report of a check.
    Tests,
}

impl Export {
    /// The whole text, with its last newline.
    pub fn of(self, report: &Report) -> Result<String, Error> {
        match self {
            Self::Roxygen => Ok(roxygen::blocks(report)),
            Self::Guards { strict } => guards::functions(report, strict),
            Self::Typeshed => Ok(typeshed::stubs(report)),
            Self::Dot { external } => Ok(dot::graph(report, external)),
            Self::Tests if report.diagnostics.is_none() => Err(Error::NotChecked),
            Self::Tests => Ok(testthat::tests(report)),
        }
    }
}
