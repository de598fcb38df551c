//! Runs the rules over a module's report.

use super::{Extra, Module};
use crate::{Cancel, Error, Report, Routine, RoutineReport};
use sextant_check::{Selection, Sources, Subject};

impl Module {
    /// The report on all routines, with its findings.
    pub fn check(&self, selection: &Selection, cancel: &Cancel) -> Result<Report, Error> {
        let mut report = self.report_with(&[], Extra::Observations, cancel)?;
        let loaded = &self.code.loaded;
        let subject = Subject {
            program: &self.program,
            package: loaded.package.as_ref(),
            routines: self.routines.iter().zip(&report.routines).map(to_check).collect(),
            whole: loaded.whole && self.has_read_tables,
            sources: Sources::new(&loaded.root),
        };
        report.diagnostics = Some(sextant_check::check(&subject, selection));
        Ok(report)
    }
}

fn to_check<'a>((routine, report): (&'a Routine, &'a RoutineReport)) -> sextant_check::Routine<'a> {
    sextant_check::Routine {
        name: &routine.name,
        interface: routine.interface,
        registered: routine.registered,
        arity: routine.arity,
        function: routine.function,
        params: report.params.as_deref().unwrap_or_default(),
        returns: report.returns.as_deref(),
        handles: &report.handles,
        observations: &report.observations,
    }
}
