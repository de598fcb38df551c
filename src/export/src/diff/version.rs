//! One version of a routine, with its expressions put in terms that both versions share.

use crate::logic::normal;
use crate::term::{Term, is_number};
use sextant_driver::RoutineReport;
use sextant_shape::Shape;

pub struct Version<'a> {
    pub routine: &'a RoutineReport,
    /// It keeps this version's data-dependent numbers apart from the other's.
    side: &'static str,
    params: Vec<&'a str>,
    pub requires: Vec<Term>,
}

impl<'a> Version<'a> {
    pub fn new(routine: &'a RoutineReport, side: &'static str) -> Self {
        let mut version = Self { routine, side, params: routine.param_names(), requires: Vec::new() };
        version.requires = routine.conditions().map(|code| version.term(code)).collect();
        version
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
        term.names().into_iter().filter(|name| self.is_own_number(name)).collect()
    }

    /// The same for alternatives that differ only in their names for parameters and numbers, or in their reasons.
    pub fn canonical(&self, alternative: &Shape) -> Shape {
        let mut numbers = Vec::new();
        let mut spell = |code: &mut String| {
            let renumbered = self.term(code).map(&mut |term| match term {
                Term::Name(name) if self.is_own_number(&name) => {
                    numbers.extend((!numbers.contains(&name)).then(|| name.clone()));
                    Term::Name(format!(".n{}", numbers.iter().take_while(|other| **other != name).count()))
                }
                other => other,
            });
            *code = format!("{:?}", normal(&renumbered));
        };
        let mut alternative = alternative.clone();
        alternative.walk_mut(&mut |shape| {
            (shape.unknown, shape.pointer) = (None, None);
            let extents = shape.dim.iter_mut().flatten();
            extents
                .chain([&mut shape.length, &mut shape.when, &mut shape.type_of, &mut shape.is])
                .flatten()
                .for_each(&mut spell);
            for copies in shape.copies.iter_mut().chain(&mut shape.may_copy) {
                copies.when.iter_mut().chain([&mut copies.from]).for_each(&mut spell);
            }
            for (mut number, mut bounds) in std::mem::take(&mut shape.bounds) {
                [&mut number].into_iter().chain(&mut bounds.min).chain(&mut bounds.max).for_each(&mut spell);
                shape.bounds.insert(number, bounds);
            }
        });
        alternative
    }

    fn is_own_number(&self, name: &str) -> bool {
        name.strip_prefix(self.side).is_some_and(is_number)
    }
}
