//! Cuts a report down to some of its routines.

use itertools::chain;
use sextant_driver::{Report, RoutineReport};

/// Keeps the routines with these names, or all if there are none.
pub fn keep_routines(report: &mut Report, names: &[String]) -> Result<(), sextant_driver::Error> {
    let is_called = |routine: &RoutineReport, name: &String| {
        chain!([&routine.name, &routine.symbol], &routine.written_as, &routine.aliases).any(|it| it == name)
    };
    if let Some(name) = names.iter().find(|name| !report.routines.iter().any(|routine| is_called(routine, name))) {
        return Err(sextant_driver::suggestion(name, report.routines.iter().map(RoutineReport::label)));
    }
    if !names.is_empty() {
        report.routines.retain(|routine| names.iter().any(|name| is_called(routine, name)));
        drop_stray_findings(report);
    }
    Ok(())
}

/// Those of routines that the report doesn't list.
pub fn drop_stray_findings(report: &mut Report) {
    let is_listed = |name: &String| report.routines.iter().any(|routine| routine.name == *name);
    report.diagnostics.iter_mut().for_each(|all| all.retain(|finding| finding.routine.as_ref().is_some_and(is_listed)));
}
