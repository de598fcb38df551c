//! Turns what is known of a package into findings. It never prints, and it evaluates no C code.
//!
//! A rule is one file under `rules`, with its detection, its messages, its docs and its samples. `examine` shows the
//! engine's finished runs to the rules' hooks, and `evidence` is what they share to read those.

mod border;
mod code;
mod confirmation;
mod enclosing;
mod evidence;
mod examine;
mod exposure;
mod finding;
mod flows;
mod fortran;
mod handles;
mod hook;
mod leaks;
mod observation;
mod observed;
mod portability;
mod reference;
mod rule;
mod rules;
mod source;
mod story;
mod subject;
mod suppress;
mod ways;
mod wording;
mod words;

pub use confirmation::{Confirmation, Tool};
pub use examine::{examine, examine_alone};
pub use finding::{Finding, Related, Severity, Spot, Trigger};
pub use observation::{Observation, Observations};
pub use reference::reference_page;
pub use rule::{Rule, Selection, SelectionError, Set};
pub use rules::RULES;
pub use subject::Subject;
pub use suppress::{Unused, UnusedKind};
pub use ways::Ways;
pub use words::counted;

use hook::{Alone, Hook};
use sextant_rflow::Routine;

pub struct Findings {
    /// Those with which a user can kill R or corrupt memory come first. Otherwise they are in the order of the sources.
    pub found: Vec<Finding>,
    /// How many more there would be without the comments that turn them off.
    pub suppressed: usize,
    /// The comments that turn nothing off.
    pub unused: Vec<Unused>,
}

pub fn check(subject: &Subject, selection: &Selection) -> Findings {
    let (mut found, mut suppressed, mut comments) = (Vec::new(), 0, suppress::Comments::default());
    for rule in selection.rules() {
        let mut is_off = |finding: &Finding| comments.suppress(subject, finding, rule);
        for finding in observed::findings(subject, rule) {
            let finding = subject.placed(finding);
            let mut weighed = border::weighed(subject, rule.set, Finding { rule: rule.name.into(), ..finding });
            // What is turned off in the C code isn't raised at its R calls either.
            let is_off_in_c = weighed.last().is_some_and(&mut is_off);
            if let Some(own) = weighed.last().filter(|_| !is_off_in_c).cloned() {
                border::rank(subject, rule.set, &mut weighed, |spot| {
                    is_off(&Finding { spot: spot.clone(), ..own.clone() })
                });
            }
            for finding in weighed {
                if is_off(&finding) || is_off_in_c {
                    suppressed += 1;
                } else {
                    found.push(finding);
                }
            }
        }
    }
    found.sort_by(|a, b| (a.identity(), a.severity).cmp(&(b.identity(), b.severity)));
    found.dedup_by(|a, b| a.identity() == b.identity());
    let mut found = border::folded(subject, found);
    found.sort_by_key(|it| !(it.trigger.is_some() && border::set_of(it) != Some(Set::Types)));
    Findings { found, suppressed, unused: comments.unused(subject, selection) }
}
