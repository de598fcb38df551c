//! Diffs, exports, pages and trees of the reports that R holds as lists.

use crate::Reply;
use crate::convert::{from_r, string, to_r};
use crate::module::live;
use extendr_api::prelude::*;
use sextant_driver::{Cancel, Report};
use sextant_export::{Annotated, Branch, Diff, Export, html};
use sextant_shape::{LengthGroup, Shape};

#[extendr]
fn is_stored_report(path: &str) -> bool {
    sextant_export::is_stored(path.as_ref())
}

#[extendr]
fn module_report(module: Robj, names: Vec<String>) -> Reply {
    to_r(&live(&module)?.report(&names, false, &Cancel::default())?)
}

#[extendr]
fn diff_reports(old: Robj, new: Robj) -> Reply {
    to_r(&Diff::between(&from_r(&old)?, &from_r(&new)?)?)
}

#[extendr]
fn diff_lines(diff: Robj) -> Reply<Vec<String>> {
    Ok(from_r::<Diff>(&diff)?.lines())
}

#[extendr]
fn export_report(report: Robj, export: Robj) -> Reply {
    Ok(string(&from_r::<Export>(&export)?.of(&from_r(&report)?)?))
}

#[extendr]
fn check_destination(file: &str, inputs: Vec<String>) -> Reply<()> {
    Ok(sextant_export::check_destination(file.as_ref(), &inputs.iter().map(AsRef::as_ref).collect::<Vec<_>>())?)
}

#[extendr]
fn write_export(file: &str, text: &str) -> Reply<()> {
    Ok(sextant_export::write(file.as_ref(), text)?)
}

#[extendr]
fn module_page(module: Robj, names: Vec<String>) -> Reply {
    Ok(string(&html(&[Annotated::of_module(&*live(&module)?, &names, &Cancel::default())?], false)))
}

/// `NULL` unless the report is about this very code.
#[extendr]
fn annotated_page(module: Robj, report: Robj) -> Reply {
    let annotated = Annotated::of_earlier_report(&*live(&module)?, from_r(&report)?, &Cancel::default())?;
    Ok(annotated.map_or(().into(), |annotated| string(&html(&[annotated], false))))
}

#[extendr]
fn reports_page(reports: Robj, is_batch: bool) -> Reply {
    let reports: Vec<Annotated> = from_r::<Vec<Report>>(&reports)?.into_iter().map(Annotated::from).collect();
    Ok(string(&html(&reports, is_batch)))
}

#[extendr]
fn type_rows(shapes: Robj, groups: Robj) -> Reply {
    to_r(&Branch::rows_of(&from_r::<Vec<Shape>>(&shapes)?, &from_r::<Vec<LengthGroup>>(&groups)?))
}

extendr_module! {
    mod exports;
    fn is_stored_report;
    fn module_report;
    fn diff_reports;
    fn diff_lines;
    fn export_report;
    fn check_destination;
    fn write_export;
    fn module_page;
    fn annotated_page;
    fn reports_page;
    fn type_rows;
}
