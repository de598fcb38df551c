//! What the rules find in a run. It is cached with the run's contract, and becomes a finding later.

use crate::Severity;
use serde::{Deserialize, Serialize};
use sextant_ir::Place;
use sextant_shape::RCode;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Observations {
    pub faults: Vec<Observation>,
    pub progress: sextant_infer::Progress,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Observation {
    pub rule: String,
    pub severity: Severity,
    /// In the user's own code.
    pub place: Option<Place>,
    /// In the user's names.
    pub message: String,
    /// The sizes or types at the place, such as "the index reaches 2".
    pub label: Option<String>,
    /// How to mend this very case, where more can be said than the rule does.
    pub help: Option<String>,
    /// R code over the parameters that is true whenever it goes wrong. `.n1` stands for whatever else decides.
    pub when: Option<RCode>,
    /// It stays a note whatever R passes.
    pub is_shaky: bool,
    /// The argument that it is about, counted from 0.
    pub param: Option<u32>,
    /// The allocation, the guard, and the calls from the routine down.
    pub related: Vec<(Place, String)>,
}

impl Observations {
    /// Takes in what another run of the same code has found.
    pub(crate) fn include(&mut self, mut news: Vec<Observation>) {
        news.retain(|seen| !self.faults.iter().any(|known| known.covers(seen)));
        self.faults.retain(|known| !news.iter().any(|seen| seen.covers(known)));
        self.faults.extend(news);
    }
}

impl Observation {
    /// Whether it makes another one needless.
    pub fn covers(&self, other: &Observation) -> bool {
        let is_same_place = self.place == other.place && (self.place.is_some() || self.message == other.message);
        self.rule == other.rule && is_same_place && self.severity <= other.severity
    }
}
