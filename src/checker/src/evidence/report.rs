//! Drafting a finding, and keeping it if it is news.

use super::{EventIndex, FindingKey, Reachability, RunView, naming, places};
use crate::{Observation, Severity};
use sextant_ir::Place;
use sextant_shape::{Cond, RCode};
use sextant_state::{ObjectId, Origin, Site};

/// Besides at the same place, where a second finding of a rule only repeats the first.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum Repeats {
    /// Where either is a note on the same object.
    #[default]
    AsNote,
    OnSameObject,
    /// As `AsNote`, and where both have the same `when`.
    ForSameInputs,
}

/// A finding, before the calls on the way are added.
#[must_use]
pub struct Draft {
    pub rule: &'static str,
    pub severity: Severity,
    pub site: Site,
    /// Where that is no instruction's.
    pub place: Option<Place>,
    pub subject: Option<ObjectId>,
    /// The C variable that it is about.
    pub variable: Option<String>,
    pub repeats: Repeats,
    pub message: String,
    pub label: Option<String>,
    pub help: Option<String>,
    pub when: Option<RCode>,
    pub is_shaky: bool,
    pub related: Vec<(Option<Place>, String)>,
}

impl Draft {
    pub fn new(rule: &'static str, severity: Severity, site: Site, message: String) -> Draft {
        let (place, subject, variable, repeats, label, help, when, is_shaky, related) = Default::default();
        Draft { rule, severity, site, place, subject, variable, repeats, message, label, help, when, is_shaky, related }
    }

    pub fn about(self, object: ObjectId) -> Draft {
        Draft { subject: Some(object), ..self }
    }

    pub fn label(self, label: impl Into<String>) -> Draft {
        Draft { label: Some(label.into()), ..self }
    }

    /// A note without a place is left out.
    pub fn related(mut self, place: Option<Place>, message: impl Into<String>) -> Draft {
        self.related.push((place, message.into()));
        self
    }

    /// Points to the check that shows the input to be expected.
    pub fn let_through(self, run: &RunView, check: Option<EventIndex>) -> Draft {
        self.related(places::at(run, check), "this check lets it through")
    }

    /// R's calls of the routine are held against `wrong`, which may silence the finding or raise it.
    pub fn when(self, run: &mut RunView, at: EventIndex, wrong: Cond, reach: Reachability) -> Draft {
        Draft { when: naming::when(run, at, wrong, reach), is_shaky: reach == Reachability::Shaky, ..self }
    }

    /// A hook that returns its draft has this done for it.
    pub fn report(self, run: &mut RunView) {
        // Nothing that rests on a condition that overflowed is kept.
        if run.cx.algebra.conds.has_overflowed() {
            return;
        }
        let Draft { rule, severity, site, subject, variable, repeats, message, label, help, when, is_shaky, .. } = self;
        let place = self.place.or_else(|| places::of(run, site));
        let key = FindingKey { site, subject: subject.map(|id| naming::object(run, id)), variable };
        let is_same = |(other, found): &(FindingKey, Observation)| {
            let is_once = repeats == Repeats::OnSameObject || [found.severity, severity].contains(&Severity::Note);
            found.rule == rule
                && ((found.place == place && (place.is_some() || other.subject == key.subject))
                    || (repeats == Repeats::ForSameInputs && when.is_some() && found.when == when)
                    || (is_once && key.subject.is_some() && other.subject == key.subject))
        };
        if run.found.iter().any(|entry| is_same(entry) && entry.1.severity <= severity) {
            return;
        }
        run.found.retain(|entry| !is_same(entry));
        let (made, mut related) = (subject.and_then(|id| made_here(run, id)), Vec::<(Place, String)>::new());
        for (other, text) in made.into_iter().chain(self.related).chain(places::calls_down_to(run, site)) {
            let is_new = |other: &Place| Some(*other) != place && related.iter().all(|known| known.0 != *other);
            related.extend(other.filter(is_new).map(|other| (other, text)));
        }
        let (rule, param) = (rule.into(), subject.and_then(|id| run.position(run.argument_path(id)?)));
        run.found
            .push((key, Observation { rule, severity, place, message, label, help, when, is_shaky, param, related }));
    }
}

/// A note on the allocation of an object, if the code makes it.
pub fn made_here(run: &mut RunView, id: ObjectId) -> Option<(Option<Place>, String)> {
    let is_made = matches!(run.cx.origin(id), Origin::Made | Origin::Heap { .. });
    is_made.then(|| (places::of_making(run, id), format!("{} is made here", naming::object(run, id))))
}

/// Whether a rule has a finding on an object already.
pub fn has(run: &mut RunView, rule: &str, object: ObjectId) -> bool {
    let name = Some(naming::object(run, object));
    run.found.iter().any(|(key, found)| found.rule == rule && key.subject == name)
}
