//! Makes one finding of those that have one cause.

use crate::{Finding, RULES, Related, Set, Severity, Subject, counted};
use itertools::Itertools;
use rustc_hash::FxHashMap;

#[derive(PartialEq, Eq, Hash)]
enum Cause {
    /// One odd value of a user's.
    Trigger(usize, [String; 3]),
    /// A parameter in which users have a say.
    Parameter(usize, usize),
    /// The parameters that the package's R code fills, and any of a routine that it never calls.
    Callers(usize),
    Rule(usize, String),
}

pub fn set_of(finding: &Finding) -> Option<Set> {
    RULES.iter().find(|rule| rule.name == finding.rule).map(|rule| rule.set)
}

/// The one that a finding is chiefly about.
fn parameter(subject: &Subject, routine: usize, finding: &Finding) -> Option<usize> {
    let position = |name: &str| subject.routines[routine].params.iter().position(|param| param.name == name);
    finding.param.map(|it| it as usize).or_else(|| finding.when.as_ref()?.names().find_map(position))
}

fn cause(subject: &Subject, finding: &Finding) -> Option<Cause> {
    let set = set_of(finding).filter(|set| matches!(set, Set::Types | Set::Sizes | Set::Values | Set::State))?;
    let routine =
        subject.routine_of(finding).filter(|_| finding.spot.file.as_ref().is_none_or(|it| !it.starts_with("R/")))?;
    if let Some(it) = finding.trigger.clone().filter(|_| finding.is_raised) {
        return Some(Cause::Trigger(routine, [it.function, it.argument, it.value]));
    }
    (finding.severity == Severity::Note).then(|| match parameter(subject, routine, finding) {
        Some(position) if subject.border.is_chosen(routine, position) => Cause::Parameter(routine, position),
        Some(_) => Cause::Callers(routine),
        None if set == Set::Sizes => Cause::Callers(routine),
        None => Cause::Rule(routine, finding.rule.clone()),
    })
}

/// The first of each cause stands for the others, which become its related places. Without R calls, all stay.
pub fn folded(subject: &Subject, mut findings: Vec<Finding>) -> Vec<Finding> {
    if subject.border.calls.is_empty() {
        return findings;
    }
    let (mut groups, mut known) = (Vec::<Vec<Finding>>::new(), FxHashMap::default());
    // Routines that share a helper share its notes, which are next to each other.
    findings.dedup_by(|later, first| {
        let is_same = (&later.spot, &later.rule) == (&first.spot, &first.rule)
            && [&*later, &*first].iter().all(|it| it.severity == Severity::Note && cause(subject, it).is_some());
        let routine = subject.routine_of(later).filter(|_| is_same && later.routine != first.routine);
        let spots = routine.map(|at| subject.definition(&subject.routines[at]));
        first.related.extend(spots.map(|spot| Related { spot, message: "this routine comes to it too".into() }));
        routine.is_some()
    });
    for finding in findings {
        let at = cause(subject, &finding).map_or(groups.len(), |cause| *known.entry(cause).or_insert(groups.len()));
        groups.resize_with(groups.len().max(at + 1), Vec::new);
        groups[at].push(finding);
    }
    groups.into_iter().map(|group| merged(subject, group)).collect()
}

fn merged(subject: &Subject, mut group: Vec<Finding>) -> Finding {
    let name = |it: &Finding| {
        let routine = subject.routine_of(it)?;
        Some(format!("`{}`", subject.routines[routine].params.get(parameter(subject, routine, it)?)?.name))
    };
    let names = group.iter().skip(1).filter_map(name).unique().join(", ");
    let mut first = group.remove(0);
    if group.is_empty() {
        return first;
    }
    if first.trigger.is_none() {
        let about = if names.is_empty() { names } else { format!(", on {names}") };
        first.message += &format!(" (and {}{about})", counted(group.len(), "more note"));
        first.when = None;
    }
    first.related.extend(group.into_iter().map(|it| Related { spot: it.spot, message: it.message }));
    first
}
