//! Holds a module's report against its R code, and runs the rules over both.

use super::{Extra, Module};
use crate::error::contained;
use crate::example::Examples;
use crate::findings::{Coverage, Unchecked};
use crate::{Cancel, Error, Report, ReportStatus, Routine};
use sextant_check::{Selection, Set, Subject, UnusedKind};
use sextant_ir::FunctionId;
use sextant_resources::{Faults, Scope};
use sextant_rflow::Indexed;
use sextant_shape::TypeCodes;

impl Module {
    /// The report on all routines, with its findings.
    pub fn check(&self, selection: &Selection, cancel: &Cancel) -> Result<Report, Error> {
        let any = |reads: fn(Set) -> bool| selection.rules().iter().any(|rule| reads(rule.set));
        let extra = if any(Set::reads_inference) { Extra::Observations } else { Extra::Unanalysed };
        let needs =
            (extra, Scope { protection: any(|set| set == Set::Protection), memory: any(|set| set == Set::Memory) });
        let (mut report, findings) =
            self.report_with(&[], needs, cancel, |subject| sextant_check::check(subject, selection))?;
        let mut findings = findings?;
        if let Some(package) = &self.code.loaded.package {
            Examples::add(&mut findings.found, package, self.own());
        }
        let lacks_code = self.code.loaded.problems.iter().any(|problem| problem.kind.leaves_unchecked());
        let is_all_read = !lacks_code && self.has_read_tables && report.status != ReportStatus::Failed;
        let coverage = report.check.get_or_insert_default();
        coverage.complete = is_all_read && coverage.unchecked.is_empty();
        coverage.rules = selection.names();
        coverage.suppressed = findings.suppressed;
        report.diagnostics = Some(findings.found);
        // In code that wasn't checked, a comment may still have its finding.
        let mut unused = findings.unused;
        unused.retain(|it| it.kind == UnusedKind::MisspeltIgnore || report.has_checked(it.spot.file.as_deref(), None));
        report.check.get_or_insert_default().unused = unused;
        Ok(report)
    }

    /// Gives each routine of the report what the R code passes, and lets `work` look at both.
    pub(super) fn with_subject<T>(
        &self,
        report: &mut Report,
        r_code: Option<Indexed>,
        resources: &Faults,
        work: impl FnOnce(&Subject) -> T,
    ) -> Result<T, Error> {
        let position = |routine: &Routine| {
            report.routines.iter().position(|it| (&it.name, it.interface) == (&routine.name, routine.interface))
        };
        let positions: Vec<Option<usize>> = self.routines.iter().map(position).collect();
        let nothing = Default::default();
        let routines = self.routines.iter().zip(&positions).map(|(routine, &at)| {
            let report = at.map(|at| &report.routines[at]);
            let effects = report.and_then(|report| report.effects.as_ref());
            let routine = sextant_rflow::Routine {
                name: &routine.name,
                interface: routine.interface,
                registered: routine.registered,
                arity: routine.arity,
                function: routine.function,
                params: report.and_then(|report| report.params.as_deref()).unwrap_or_default(),
                returns: report.and_then(|report| report.returns.as_deref()),
                handles: report.map_or(&[], |report| &report.handles),
                changed: effects.filter(|it| it.may_mutate.is_some()).map(|it| it.changed().collect()),
                may_evaluate: effects.is_none_or(|effects| effects.evaluates_r != Some(false)),
            };
            (routine, report.map_or(&nothing, |report| &report.observations))
        });
        let (program, library, loaded) = (&self.program, self.analyzer.library(), &self.code.loaded);
        let unreached = report.check.as_ref().map_or(&[][..], |it| &it.unreached);
        let run = || {
            let subject = Subject::new(
                program,
                library,
                loaded,
                r_code,
                routines.unzip(),
                (unreached, resources),
                self.has_read_tables,
            );
            (sextant_rflow::guarantees(&subject.border, &subject.routines), work(&subject))
        };
        let (guarantees, result) = contained(run)?;
        for (at, guarantees) in positions.into_iter().zip(guarantees) {
            at.into_iter().for_each(|at| report.routines[at].passed.clone_from(&guarantees));
        }
        if let Some(coverage) = &mut report.check {
            resources.unfollowed.iter().for_each(|&function| self.add_unfollowed(coverage, function));
        }
        Ok(result)
    }

    pub(super) fn resource_faults(&self, scope: Scope) -> Faults {
        let types = TypeCodes::from_constants(&self.code.setting.constants).expect("the analyzer has read them");
        let routines = self.routines.iter().filter_map(|it| Some((it.function?, it.registered))).collect();
        let (program, library, is_whole) = (&self.program, &self.analyzer.library(), self.code.loaded.whole);
        Faults::find(&sextant_resources::Subject { program, library, types: &types, routines, is_whole }, scope)
    }

    fn add_unfollowed(&self, coverage: &mut Coverage, function: FunctionId) {
        let spot = self.definition(function);
        if coverage.unchecked.iter().all(|other| other.spot != spot) {
            coverage.functions_checked = coverage.functions_checked.map(|count| count.saturating_sub(1));
        }
        let reason = "its paths differ in too many ways in what they protect or allocate".into();
        coverage.unchecked.push(Unchecked { routine: None, reason, spot });
    }
}
