//! A rule's findings: what it observed in the runs, and what it makes of the whole package.

use crate::wording::anchored;
use crate::{Finding, Hook, Observation, Rule, Severity, Subject};
use sextant_rflow::Routine;

pub fn findings(subject: &Subject, rule: &Rule) -> Vec<Finding> {
    let routines = subject.routines.iter().zip(&subject.observations);
    let of_routines = routines.flat_map(|(routine, all)| all.faults.iter().map(move |seen| (Some(routine), seen)));
    let all = of_routines.chain(subject.unreached.iter().map(|seen| (None, seen)));
    let own = all.filter(|(_, seen)| seen.rule == rule.name);
    let mut found: Vec<Finding> = own.map(|(routine, seen)| finding(subject, routine, seen)).collect();
    for hook in rule.hooks {
        match hook {
            Hook::Package(check) => found.extend(check(subject)),
            Hook::Excuse(excuses) => {
                found.iter_mut().filter(|it| excuses(subject, it.severity)).for_each(|it| it.severity = Severity::Note)
            }
            _ => {}
        }
    }
    found.iter_mut().for_each(|finding| finding.help = finding.help.take().or(rule.help.map(String::from)));
    found
}

fn finding(subject: &Subject, routine: Option<&Routine>, seen: &Observation) -> Finding {
    let Observation { severity, place, message, label, help, when, is_shaky, param, related, .. } = seen.clone();
    let spot = |place| subject.spot_from(routine.and_then(|routine| routine.function), place);
    let finding = Finding { label, help, when, is_shaky, param, ..Finding::at(severity, spot(place), message) };
    let finding =
        anchored(subject, Finding { routine: routine.map(|routine| routine.name.into()), ..finding }, routine);
    related.into_iter().fold(finding, |finding, (place, text)| finding.related(spot(Some(place)), text))
}
