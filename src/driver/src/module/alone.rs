//! Checks the functions that the routines' runs didn't follow, and counts those that are checked.

use super::cached::Contracts;
use super::{Extra, Module};
use crate::findings::{Coverage, Unchecked};
use crate::routines::users_function;
use crate::{Cancel, Error, Routine, RoutineReport, RoutineStatus};
use rayon::prelude::*;
use sextant_check::{Observation, Observations, Severity, Spot, Ways};
use sextant_infer::{FollowedBlocks, Leftover, Progress};
use sextant_ir::{Function, FunctionId};
use std::collections::HashSet;

impl Module {
    /// A fault goes to the nearest routine that reaches it, or else into the result. There is a report for each routine.
    pub(super) fn check_leftovers(
        &self,
        reports: &mut [RoutineReport],
        extra: Extra,
        known: Option<&Contracts>,
        cancel: &Cancel,
    ) -> Result<Coverage, Error> {
        let mut followed = FollowedBlocks::default();
        reports.iter().for_each(|report| followed.include(&report.observations.progress.followed));
        let own = self.with_analyzer(|analyzer| analyzer.own_functions())?;
        let to_run = own.iter().filter(|_| extra == Extra::Observations);
        let leftovers: Vec<Leftover> = to_run.filter_map(|&id| self.analyzer.leftover(id, &followed)).collect();
        let examine = |leftover| cancel.check().map(|()| self.examine_alone(leftover, known));
        let examined: Vec<Observations> =
            leftovers.par_iter().with_max_len(1).map(examine).collect::<Result<_, _>>()?;

        let mut coverage = Coverage::default();
        let mut unchecked: HashSet<FunctionId> = HashSet::new();
        for (routine, report) in self.routines.iter().zip(&*reports) {
            if let Some(reason) = self.why_unchecked(routine, report) {
                let function = self.body_of(routine).map(|id| users_function(&self.program, id));
                let spot = function.map(|id| self.definition(id)).unwrap_or_default();
                let spot = Spot { file: report.file.clone(), line: report.line, ..spot };
                coverage.unchecked.push(Unchecked { routine: Some(report.name.clone()), reason, spot });
                unchecked.extend(function);
            }
        }
        let ways = Ways::from(&self.program, self.routines.iter().map(|routine| routine.function));
        for (&Leftover { function, .. }, Observations { faults, progress }) in leftovers.iter().zip(examined) {
            let (routine, steps) = ways.to(function).unzip();
            if let Some(reason) = progress.cut_short.filter(|_| unchecked.insert(function)) {
                coverage.unchecked.push(Unchecked { routine: None, reason, spot: self.definition(function) });
            }
            for mut seen in faults {
                let lists = reports.iter_mut().map(|report| &mut report.observations.faults);
                if takes_over(&seen, lists.chain([&mut coverage.unreached]).collect()) {
                    seen.related.extend(steps.iter().flatten().cloned());
                    routine.map_or(&mut coverage.unreached, |at| &mut reports[at].observations.faults).push(seen);
                }
            }
        }
        let counted: Vec<_> =
            own.iter().filter(|id| unchecked.contains(id) || is_written(&self.program[**id])).collect();
        coverage.functions = Some(counted.len());
        coverage.functions_checked = Some(counted.iter().filter(|id| !unchecked.contains(id)).count());
        Ok(coverage)
    }

    fn examine_alone(&self, leftover: &Leftover, known: Option<&Contracts>) -> Observations {
        let examined = self.with_analyzer(|analyzer| {
            let examine = || sextant_check::examine_alone(analyzer, leftover);
            known.map_or_else(examine, |known| known.get_or_infer(analyzer.leftover_fingerprint(leftover), examine))
        });
        let given_up = |error: Error| Progress { cut_short: Some(error.to_string()), ..Progress::default() };
        examined.unwrap_or_else(|error| Observations { faults: Vec::new(), progress: given_up(error) })
    }

    pub(super) fn definition(&self, id: FunctionId) -> Spot {
        let (file, line) = self.spot(self.program[id].place);
        Spot { file, line, function: Some(self.program[id].source_name().into()), ..Spot::default() }
    }

    fn why_unchecked(&self, routine: &Routine, report: &RoutineReport) -> Option<String> {
        // With no file missing, a name that only R code uses has no code to check.
        let has_code = routine.function.is_some() || !self.code.loaded.whole;
        // One that returns no R object has no contract, but is checked as any other function is.
        let is_lost =
            report.status == RoutineStatus::Failed && !matches!(self.entry(routine), Err(Error::NotSexp { .. }));
        report
            .reason
            .as_ref()
            .filter(|_| has_code && is_lost)
            .or(report.observations.progress.cut_short.as_ref())
            .cloned()
    }
}

/// Whether an observation is news. What was found before stands, unless this is certain: then that is removed.
fn takes_over(seen: &Observation, known: Vec<&mut Vec<Observation>>) -> bool {
    let stands = |other: &Observation| other.covers(seen) || (seen.covers(other) && seen.severity != Severity::Error);
    let is_news = !known.iter().flat_map(|list| list.iter()).any(stands);
    known.into_iter().filter(|_| is_news).for_each(|list| list.retain(|other| !seen.covers(other)));
    is_news
}

/// The compiler makes up functions that initialise and destroy C++ globals.
fn is_written(function: &Function) -> bool {
    !["_GLOBAL__", "__cxx_global_"].iter().any(|prefix| function.name.starts_with(prefix))
}
