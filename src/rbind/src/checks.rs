//! Choosing rules, and wording and storing the findings that R holds as lists.

use crate::Reply;
use crate::convert::{from_r, to_r};
use extendr_api::prelude::*;
use sextant_check::{Selection, Severity};
use sextant_driver::{self as driver, Baseline, Exclusion, Grade, Report, Style};

#[extendr]
fn choose_rules(select: Vec<String>, ignore: Vec<String>) -> Reply<Vec<String>> {
    Ok(Selection::new(&select, &ignore)?.names())
}

#[extendr]
fn findings_text(reports: Robj, least: Robj) -> Reply<Vec<String>> {
    let (reports, least): (Vec<Report>, Severity) = (from_r(&reports)?, from_r(&least)?);
    Ok(reports.iter().flat_map(|report| driver::findings_text(report, least, Style::Plain)).collect())
}

#[extendr]
fn findings_summary(reports: Robj, least: Robj) -> Reply<Vec<String>> {
    let (reports, least): (Vec<Report>, Severity) = (from_r(&reports)?, from_r(&least)?);
    Ok(reports.iter().flat_map(|report| driver::findings_summary(report, least)).collect())
}

#[extendr]
fn findings_verdict(reports: Robj, least: Robj) -> Reply {
    to_r(&Grade::of(&from_r::<Vec<Report>>(&reports)?, from_r(&least)?))
}

#[extendr]
fn apply_exclusion(reports: Robj, path: &str) -> Reply {
    let (exclusion, mut reports) = (Exclusion::new(path)?, from_r::<Vec<Report>>(&reports)?);
    reports.iter_mut().for_each(|report| exclusion.apply(report));
    to_r(&reports)
}

#[extendr]
fn apply_baseline(reports: Robj, file: &str) -> Reply {
    let (baseline, mut reports) = (Baseline::read(file.as_ref())?, from_r::<Vec<Report>>(&reports)?);
    reports.iter_mut().for_each(|report| baseline.apply(report));
    to_r(&reports)
}

#[extendr]
fn write_baseline(reports: Robj, file: &str) -> Reply<()> {
    Ok(Baseline::of(&from_r::<Vec<Report>>(&reports)?).write(file.as_ref())?)
}

#[extendr]
fn write_sarif(reports: Robj, file: &str) -> Reply<()> {
    let log = driver::sarif(&from_r::<Vec<Report>>(&reports)?);
    Ok(driver::replace_file(file.as_ref(), log + "\n")?)
}

extendr_module! {
    mod checks;
    fn choose_rules;
    fn findings_text;
    fn findings_summary;
    fn findings_verdict;
    fn apply_exclusion;
    fn apply_baseline;
    fn write_baseline;
    fn write_sarif;
}
