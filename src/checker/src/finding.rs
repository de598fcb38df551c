//! One fault, as reports state it.

use crate::Confirmation;
use serde::{Deserialize, Serialize};
use sextant_shape::RCode;
use std::fmt;

/// The gravest comes first.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Severity {
    /// It goes wrong whenever the place is reached.
    Error,
    /// It goes wrong for a user's call, or for an input that the code's own guards or callers show to be expected.
    Warning,
    /// It rests on an assumption that nothing in view checks.
    #[default]
    Note,
}

impl fmt::Display for Severity {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(match self {
            Severity::Error => "error",
            Severity::Warning => "warning",
            Severity::Note => "note",
        })
    }
}

/// A place in the sources. IR without debug info has none, so all of it may be absent.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Spot {
    /// Relative to the package, where it lies inside.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub file: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub line: Option<u32>,
    /// In characters, from 1.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub column: Option<u32>,
    /// Just past the last character, on the same line.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub end_column: Option<u32>,
    /// The function that it lies in, under its name in the source.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub function: Option<String>,
    /// The line's text, so that a finding can be shown without the sources.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub source: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Related {
    #[serde(flatten)]
    pub spot: Spot,
    #[serde(default)]
    pub message: String,
}

/// How a user brings a fault about.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Trigger {
    /// The exported function or the method that the user calls.
    pub function: String,
    /// The name of its argument.
    pub argument: String,
    /// R code for a value of that argument, in which the argument's name stands for its usual value.
    pub value: String,
}

/// An odd first element of an argument.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Symptom {
    Missing,
    Zero,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Finding {
    pub rule: String,
    pub severity: Severity,
    /// The entry routine, or the R function for a finding in R code.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub routine: Option<String>,
    #[serde(flatten)]
    pub spot: Spot,
    pub message: String,
    /// A few words to stand under the place.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub label: Option<String>,
    /// How to mend it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub help: Option<String>,
    /// It goes wrong only if this is true of the routine's arguments.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub when: Option<RCode>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub trigger: Option<Trigger>,
    /// R code for a fresh session, whose last statement is a user's call that leads to the fault.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub example: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub confirmation: Option<Confirmation>,
    /// The argument that it is about, counted from 0.
    #[serde(skip)]
    pub(crate) param: Option<u32>,
    /// What brings it about in that argument, where `when` can't say.
    #[serde(skip)]
    pub(crate) symptom: Option<Symptom>,
    /// It stays a note whatever R passes.
    #[serde(skip)]
    pub(crate) is_shaky: bool,
    /// It would be a note but for its trigger.
    #[serde(skip)]
    pub(crate) is_raised: bool,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub related: Vec<Related>,
}

impl Finding {
    /// The rule's name is filled in later.
    pub fn new(severity: Severity, routine: &str, spot: Spot, message: impl Into<String>) -> Self {
        Self { severity, routine: Some(routine.into()), spot, message: message.into(), ..Self::default() }
    }

    /// One that no routine is known for yet.
    pub(crate) fn at(severity: Severity, spot: Spot, message: String) -> Self {
        Self { routine: None, ..Self::new(severity, "", spot, message) }
    }

    pub fn label(self, label: impl Into<String>) -> Self {
        Self { label: Some(label.into()), ..self }
    }

    pub fn help(self, help: impl Into<String>) -> Self {
        Self { help: Some(help.into()), ..self }
    }

    /// R's calls of the routine are held against this condition, which may silence the finding or raise it.
    pub fn when(self, condition: Option<RCode>) -> Self {
        Self { when: condition, ..self }
    }

    pub fn param(self, param: Option<u32>) -> Self {
        Self { param, ..self }
    }

    pub(crate) fn shown_by(self, symptom: Symptom) -> Self {
        Self { symptom: Some(symptom), ..self }
    }

    /// A place without a line is left out.
    pub fn related(mut self, spot: Spot, message: impl Into<String>) -> Self {
        self.related.extend(spot.line.is_some().then(|| Related { spot, message: message.into() }));
        self
    }

    pub fn is_confirmed(&self) -> bool {
        self.confirmation.as_ref().is_some_and(|confirmation| confirmation.confirmed)
    }

    pub(crate) fn identity(&self) -> impl Ord {
        (&self.spot, &self.rule, &self.message, &self.routine)
    }
}
