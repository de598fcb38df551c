//! Why things are unknown.

use crate::{Site, Why};
use sextant_shape::{Cause, Name};

#[derive(Clone, Copy)]
pub struct Reason {
    pub cause: Cause,
    pub explanation: Explanation,
    pub subject: Option<Name>,
    pub site: Site,
}

/// Each that a decision rests on has a variant, so that no sentence is ever compared.
#[derive(Clone, Copy)]
pub enum Explanation {
    Iterations,
    Flags,
    Class,
    Bindings,
    ChosenPrototype,
    /// A `{}` in it stands for the subject.
    Other(&'static str),
}

impl From<&'static str> for Explanation {
    fn from(sentence: &'static str) -> Self {
        Explanation::Other(sentence)
    }
}

impl Reason {
    pub fn sentence(&self) -> String {
        match self.explanation {
            Explanation::Iterations => "it depends on how a loop runs",
            Explanation::Flags => "it depends on an object's flags",
            Explanation::Class => "it depends on an object's class",
            Explanation::Bindings => "it depends on what an environment holds",
            Explanation::ChosenPrototype => "it comes from the prototype of an S4 class that is chosen at run time",
            Explanation::Other(sentence) => sentence,
        }
        .replace("{}", self.subject.map_or("", |subject| subject.as_str()))
    }
}

#[derive(Clone, Default)]
pub struct Reasons(Vec<Reason>);

impl Reasons {
    pub fn add(&mut self, reason: Reason) -> Why {
        self.0.push(reason);
        Why(self.0.len() as u32 - 1)
    }

    pub fn get(&self, why: Why) -> Reason {
        self.0[why.0 as usize]
    }
}
