//! Turns reports into other things: the changes between two, R code and documentation, stubs, graphs and a web page.
//!
//! A stored report is data from anywhere. Its names and strings stay text in every output, and its expressions become
//! code only after they are parsed and found to be in the format's vocabulary. Nothing here analyses or prints.

mod diff;
mod dot;
mod error;
mod files;
mod guards;
mod html;
mod logic;
mod roxygen;
mod term;
mod tree;
mod typeshed;

pub use diff::{Change, Diff, Impact};
pub use error::Error;
pub use files::{check_destination, is_stored, read_reports, write};
pub use html::{Annotated, html};
pub use tree::{Branch, Row};

use serde::Deserialize;
use sextant_driver::{Report, RoutineReport};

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
}

impl Export {
    /// The whole text, with its last newline.
    pub fn of(self, report: &Report) -> Result<String, Error> {
        match self {
            Self::Roxygen => Ok(roxygen::blocks(report)),
            Self::Guards { strict } => guards::functions(report, strict),
            Self::Typeshed => Ok(typeshed::stubs(report)),
            Self::Dot { external } => Ok(dot::graph(report, external)),
        }
    }
}

/// Keeps the routines with these names, or all if there are none.
pub fn keep_routines(report: &mut Report, names: &[String]) -> Result<(), sextant_driver::Error> {
    let is_called = |routine: &RoutineReport, name: &String| {
        [&routine.name, &routine.symbol]
            .into_iter()
            .chain(&routine.written_as)
            .chain(&routine.aliases)
            .any(|it| it == name)
    };
    if let Some(name) = names.iter().find(|name| !report.routines.iter().any(|routine| is_called(routine, name))) {
        return Err(sextant_driver::suggestion(name, report.routines.iter().map(label)));
    }
    if !names.is_empty() {
        report.routines.retain(|routine| names.iter().any(|name| is_called(routine, name)));
        drop_stray_findings(report);
    }
    Ok(())
}

/// Those of routines that the report doesn't list.
fn drop_stray_findings(report: &mut Report) {
    let is_listed = |name: &String| report.routines.iter().any(|routine| routine.name == *name);
    report.diagnostics.iter_mut().for_each(|all| all.retain(|finding| finding.routine.as_ref().is_some_and(is_listed)));
}

/// A routine's name as its author wrote it.
fn label(routine: &RoutineReport) -> &str {
    routine.written_as.as_ref().unwrap_or(&routine.name)
}

/// A routine's key in the call graph.
fn function_key(routine: &RoutineReport) -> &str {
    routine.function.as_ref().unwrap_or(if routine.symbol.is_empty() { &routine.name } else { &routine.symbol })
}

fn param_names(routine: &RoutineReport) -> Vec<&str> {
    routine.params.iter().flatten().map(|param| param.name.as_str()).collect()
}

/// Such as `1 routine` or `2 routines`.
fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// Hands out names that differ, by numbering the repeats.
#[derive(Default)]
struct Names(std::collections::HashSet<String>);

impl Names {
    fn fresh(&mut self, wanted: &str) -> String {
        let numbered = (2..).map(|number| format!("{wanted}_{number}"));
        std::iter::once(wanted.to_owned()).chain(numbered).find(|name| self.0.insert(name.clone())).unwrap_or_default()
    }
}

/// Text with `_` for all but ASCII letters, digits and dots.
fn slug(text: &str) -> String {
    text.replace(|character: char| !character.is_ascii_alphanumeric() && character != '.', "_")
}
