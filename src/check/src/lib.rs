//! Turns what is known of a package into findings. It never prints, and it runs no analysis of C of its own.
//!
//! A rule is one file under `rules`, with its docs, its example and its tests.

mod finding;
mod rule;
mod rules;
mod source;
mod subject;

pub use finding::{Finding, Related, Severity, Spot};
pub use rule::{Rule, Selection, Set, UnknownRule};
pub use rules::RULES;
pub use source::Sources;
pub use subject::{Routine, Subject};

/// The findings of the selected rules, in the order of the sources.
pub fn check(subject: &Subject, selection: &Selection) -> Vec<Finding> {
    let mut findings = Vec::new();
    for rule in selection.rules() {
        let named = |finding| Finding { rule: rule.name.into(), ..finding };
        findings.extend((rule.check)(subject).into_iter().map(named));
    }
    findings.sort_by(|a, b| (a.identity(), a.severity).cmp(&(b.identity(), b.severity)));
    findings.dedup_by(|a, b| a.identity() == b.identity());
    findings
}
