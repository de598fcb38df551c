//! Reading, writing and wording results that R holds as lists.

use crate::Reply;
use crate::convert::{from_r, to_r, value_from_r, value_to_r};
use extendr_api::prelude::*;
use sextant_driver::{self as driver, CallGraph, ExplainedStep, Problem, RoutineReport, Tally};
use sextant_shape::{Shape, notation};

#[extendr]
fn type_notation(shapes: Robj) -> Reply<String> {
    Ok(notation(&from_r::<Vec<Shape>>(&shapes)?))
}

#[extendr]
fn type_lines(shapes: Robj) -> Reply<Vec<String>> {
    Ok(driver::type_lines(&from_r::<Vec<Shape>>(&shapes)?))
}

#[extendr]
fn signature_lines(routines: Robj) -> Reply<Vec<String>> {
    Ok(from_r::<Vec<RoutineReport>>(&routines)?.iter().map(driver::signature_line).collect())
}

#[extendr]
fn explanation_lines(steps: Robj) -> Reply<Vec<String>> {
    Ok(driver::explanation_lines(&from_r::<Vec<ExplainedStep>>(&steps)?))
}

#[extendr]
fn problem_lines(problems: Robj) -> Reply<Vec<String>> {
    Ok(from_r::<Vec<Problem>>(&problems)?.iter().map(Problem::to_string).collect())
}

#[extendr]
fn summarise(routines: Robj) -> Reply {
    let summary = Tally::of(&from_r::<Vec<RoutineReport>>(&routines)?);
    Ok(list!(headline = summary.to_string(), figures = to_r(&summary)?).into())
}

#[extendr]
fn reach(functions: Robj, roots: Vec<String>) -> Reply<Vec<String>> {
    let graph: CallGraph = from_r(&functions)?;
    Ok(graph.reach(roots.iter().map(String::as_str)).into_iter().map(String::from).collect())
}

#[extendr]
fn suggest_name(name: &str, known: Vec<String>) -> String {
    driver::suggestion(name, known.iter().map(String::as_str)).to_string()
}

/// Each report in the file, with all its keys, known or not.
#[extendr]
fn read_reports(file: &str) -> Reply {
    value_to_r(&sextant_export::read_reports(file.as_ref())?.into_iter().map(|(_, all_keys)| all_keys).collect())
}

#[extendr]
fn write_reports(reports: List, file: &str) -> Reply<()> {
    let lines = reports.values().map(|report| Ok(format!("{}\n", value_from_r(&report)?)));
    Ok(driver::replace_file(file.as_ref(), lines.collect::<Reply<String>>()?)?)
}

extendr_module! {
    mod reports;
    fn type_notation;
    fn type_lines;
    fn signature_lines;
    fn explanation_lines;
    fn problem_lines;
    fn summarise;
    fn reach;
    fn suggest_name;
    fn read_reports;
    fn write_reports;
}
