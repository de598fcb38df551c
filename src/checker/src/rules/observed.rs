//! Findings from what the engine observed as it followed a routine, or a function by itself.

use crate::faults::{Certainty, Fault, Observation, Observations};
use crate::{Finding, Routine, Severity, Subject};

/// All the findings of one kind. `help` serves where the engine has nothing more exact to say.
pub fn findings(subject: &Subject, fault: Fault, help: &str) -> Vec<Finding> {
    let of_routine =
        |(routine, &all)| observations(all, fault).map(move |seen| finding(subject, Some(routine), seen, help));
    let unreached = subject.unreached.iter().filter(|seen| seen.fault == fault);
    subject
        .routines
        .iter()
        .zip(&subject.observations)
        .flat_map(of_routine)
        .chain(unreached.map(|seen| finding(subject, None, seen, help)))
        .collect()
}

/// As `findings`, but only notes on what crosses the border in a package that deals in `CHARSXP`s on purpose.
pub fn string_findings(subject: &Subject, fault: Fault, help: &str) -> Vec<Finding> {
    let all = |fault| subject.observations.iter().flat_map(move |all| observations(all, fault));
    let takes = all(Fault::StringKind).any(|seen| seen.certainty == Certainty::Expected && seen.param.is_some());
    let deals = takes && all(Fault::ReturnedCharsxp).next().is_some();
    let mut found = findings(subject, fault, help);
    let crosses = |finding: &&mut Finding| fault == Fault::ReturnedCharsxp || finding.severity == Severity::Warning;
    found.iter_mut().filter(|_| deals).filter(crosses).for_each(|finding| finding.severity = Severity::Note);
    found
}

fn observations(all: &Observations, fault: Fault) -> impl Iterator<Item = &Observation> {
    all.faults.iter().filter(move |seen| seen.fault == fault)
}

fn finding(subject: &Subject, routine: Option<&Routine>, seen: &Observation, help: &str) -> Finding {
    let severity = match seen.certainty {
        Certainty::Always => Severity::Error,
        Certainty::Expected => Severity::Warning,
        Certainty::Assumed => Severity::Note,
    };
    let spot = |place| subject.spot_from(routine.and_then(|routine| routine.function), place);
    let finding = Finding::new(severity, "", spot(seen.place), &seen.message);
    let routine = routine.map(|routine| routine.name.into());
    let finding = Finding { routine, label: seen.label.clone(), ..finding }.when(seen.when.clone()).param(seen.param);
    let finding = finding.help(seen.help.as_deref().unwrap_or(help));
    seen.related.iter().fold(finding, |finding, (place, text)| finding.related(spot(Some(*place)), text))
}
