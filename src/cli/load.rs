//! What a path holds: code, or a stored report.

use crate::Outcome;
use sextant_driver::{Cancel, Error, LoadedCode, Module, Options, Report};
use sextant_export::{is_stored, keep_routines, read_reports};
use std::path::Path;

pub fn load(path: &Path, options: &Options, cancel: &Cancel) -> Result<Module, Error> {
    Module::new(LoadedCode::load(path, options, cancel)?)
}

/// The one report that a file holds, or else a new one on the code at the path.
pub fn report_on(path: &Path, routines: &[String], options: &Options, cancel: &Cancel) -> Outcome<Report> {
    if !is_stored(path) {
        return Ok(load(path, options, cancel)?.report(routines, false, cancel)?);
    }
    let [(mut report, _)] = <[_; 1]>::try_from(read_reports(path)?).map_err(|all| {
        format!("{} holds {} reports, one on each line; give a file with one of them", path.display(), all.len())
    })?;
    keep_routines(&mut report, routines)?;
    Ok(report)
}
