//! One version of a routine, with its expressions put in terms that both versions share.

use crate::param_names;
use crate::term::{Term, is_number};
use sextant_driver::RoutineReport;

pub struct Version<'a> {
    pub routine: &'a RoutineReport,
    /// It keeps this version's data-dependent numbers apart from the other's.
    side: &'static str,
    params: Vec<&'a str>,
    pub requires: Vec<Term>,
}

impl<'a> Version<'a> {
    pub fn new(routine: &'a RoutineReport, side: &'static str) -> Self {
        let mut version = Self { routine, side, params: param_names(routine), requires: Vec::new() };
        version.requires = version.conditions().map(|code| version.term(code)).collect();
        version
    }

    pub fn conditions(&self) -> impl Iterator<Item = &'a String> + use<'a> {
        self.routine.requires.iter().chain(&self.routine.requires_each)
    }

    /// Parameters go by their positions. What can't be parsed is equal only to the same text.
    pub fn term(&self, code: &str) -> Term {
        let Some(term) = Term::parse(code) else { return Term::call("?", [Term::Text(code.into())]) };
        term.map(&mut |term| match term {
            Term::Name(name) => Term::Name(match self.params.iter().position(|param| *param == name) {
                Some(position) => format!("#{position}"),
                None if is_number(&name) => format!("{}{name}", self.side),
                None => name,
            }),
            other => other,
        })
    }

    /// The data-dependent numbers of this version that a term names.
    pub fn numbers(&self, term: &Term) -> Vec<String> {
        term.names().into_iter().filter(|name| name.strip_prefix(self.side).is_some_and(is_number)).collect()
    }
}
