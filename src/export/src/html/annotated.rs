//! A report with what only a page needs: each routine's variables, its explanation, and the sources.

use itertools::{Itertools, chain};
use sextant_check::Selection;
use sextant_driver::{Cancel, Error, Module, Report, RoutineReport, RoutineStatus};
use std::collections::BTreeMap;

pub struct Annotated {
    pub report: Report,
    /// The text of each file, by the name that the report gives it.
    pub sources: BTreeMap<String, String>,
}

impl From<Report> for Annotated {
    fn from(report: Report) -> Self {
        Self { report, sources: BTreeMap::new() }
    }
}

impl Annotated {
    /// Checks the code with all the rules, and keeps the named routines, or all if none is named.
    pub fn of_module(module: &Module, names: &[String], cancel: &Cancel) -> Result<Self, Error> {
        let chosen = (!names.is_empty()).then(|| module.report(names, false, cancel)).transpose()?;
        let mut report = checked(module, cancel)?;
        if let Some(chosen) = chosen {
            report = Report { diagnostics: report.diagnostics, check: report.check, ..chosen };
            crate::subset::drop_stray_findings(&mut report);
        }
        Self::of_report(module, report, cancel)
    }

    /// `None` if the module's code isn't, or is no longer, what the report is about. A report that has no findings of
    /// its own is given them.
    pub fn of_earlier_report(module: &Module, mut report: Report, cancel: &Cancel) -> Result<Option<Self>, Error> {
        let fresh = checked(module, cancel)?;
        let is_current = |old: &RoutineReport| {
            let is_same = |new: &RoutineReport| {
                (&new.name, &new.file, new.line, &new.returns) == (&old.name, &old.file, old.line, &old.returns)
            };
            fresh.routines.iter().any(is_same)
        };
        if !report.routines.iter().all(is_current) {
            return Ok(None);
        }
        if report.diagnostics.is_none() {
            (report.diagnostics, report.check) = (fresh.diagnostics, fresh.check);
            if report.routines.len() < fresh.routines.len() {
                crate::subset::drop_stray_findings(&mut report);
            }
        }
        Self::of_report(module, report, cancel).map(Some)
    }

    /// For a report on this module.
    pub fn of_report(module: &Module, mut report: Report, cancel: &Cancel) -> Result<Self, Error> {
        module.add_locals(&mut report, cancel)?;
        let has_steps = |it: &&mut RoutineReport| it.returns.is_some() && it.status != RoutineStatus::Failed;
        for reported in report.routines.iter_mut().filter(has_steps) {
            cancel.check()?;
            reported.explanation = module.explain(&module.find_reported(reported)?).ok();
        }
        let steps = report.routines.iter().flat_map(|routine| routine.explanation.iter().flatten());
        let spots = report.findings().iter().flat_map(|it| it.related.iter().map(|it| &it.spot).chain([&it.spot]));
        let files =
            chain!(report.routines.iter().map(|it| &it.file), steps.map(|it| &it.file), spots.map(|it| &it.file));
        let text = |file: &String| Some(sextant_frontend::decode_file(&module.own().quote(file.as_ref())?));
        let sources = files.flatten().unique().filter_map(|file| Some((file.clone(), text(file)?))).collect();
        Ok(Self { report, sources })
    }
}

fn checked(module: &Module, cancel: &Cancel) -> Result<Report, Error> {
    module.check(&Selection::new(&[], &[]).expect("it names no rule"), cancel)
}
