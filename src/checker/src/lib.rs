//! Turns what is known of a package into findings. It never prints, and it runs no analysis of C of its own.
//!
//! A rule is one file under `rules`, with its docs, its example and its tests.

mod border;
mod code;
mod enclosing;
mod finding;
mod flow;
mod handles;
mod reference;
mod rule;
mod rules;
mod source;
mod subject;
mod suppress;
mod words;

pub use border::{Followed, Guarantee, guarantees};
pub use finding::{Finding, Related, Severity, Spot};
pub use reference::reference_page;
pub use rule::{Rule, Selection, SelectionError, Set};
pub use rules::RULES;
pub use subject::{Routine, Subject};
pub use words::counted;

pub struct Findings {
    /// In the order of the sources.
    pub found: Vec<Finding>,
    /// How many more there would be without the comments that turn them off.
    pub suppressed: usize,
}

pub fn check(subject: &Subject, selection: &Selection) -> Findings {
    let (mut found, mut suppressed) = (Vec::new(), 0);
    for rule in selection.rules() {
        let is_off = |finding: &Finding| suppress::is_suppressed(finding, rule, &subject.sources);
        for finding in (rule.check)(subject) {
            let finding = subject.placed(finding);
            // What is turned off in the C code isn't raised at its R calls either.
            let is_off_in_c = is_off(&finding);
            for finding in border::weighed(subject, rule.set, Finding { rule: rule.name.into(), ..finding }) {
                if is_off_in_c || is_off(&finding) {
                    suppressed += 1;
                } else {
                    found.push(finding);
                }
            }
        }
    }
    found.sort_by(|a, b| (a.identity(), a.severity).cmp(&(b.identity(), b.severity)));
    found.dedup_by(|a, b| a.identity() == b.identity());
    Findings { found, suppressed }
}
