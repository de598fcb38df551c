//! One version of a routine, with its expressions put in terms that both versions share.

use sextant_driver::RoutineReport;
use sextant_shape::{RCode, Shape};

pub struct Version<'a> {
    pub routine: &'a RoutineReport,
    /// It keeps this version's data-dependent numbers apart from the other's.
    side: &'static str,
    params: Vec<&'a str>,
    pub requires: Vec<RCode>,
}

impl<'a> Version<'a> {
    pub fn new(routine: &'a RoutineReport, side: &'static str) -> Self {
        let mut version = Self { routine, side, params: routine.param_names(), requires: Vec::new() };
        version.requires = routine.conditions().map(|code| version.term(code)).collect();
        version
    }

    /// Parameters go by their positions.
    pub fn term(&self, code: &RCode) -> RCode {
        code.replace(&mut |part| {
            let RCode::Name(name) = part else { return None };
            let position = self.params.iter().position(|param| param == name).map(|position| format!("#{position}"));
            position.or_else(|| part.is_number().then(|| format!("{}{name}", self.side))).map(RCode::Name)
        })
    }

    /// The data-dependent numbers of this version that a term names.
    pub fn numbers(&self, term: &RCode) -> Vec<RCode> {
        let mut numbers = Vec::new();
        for part in term.parts().filter(|part| self.is_own_number(part)) {
            numbers.extend((!numbers.contains(part)).then(|| part.clone()));
        }
        numbers
    }

    /// The same for alternatives that differ only in their names for parameters and numbers, or in their reasons.
    pub fn canonical(&self, alternative: &Shape) -> Shape {
        let mut numbers = Vec::new();
        let mut spell = |code: &mut RCode| {
            *code = self.term(code).replace(&mut |part| {
                self.is_own_number(part).then(|| {
                    numbers.extend((!numbers.contains(part)).then(|| part.clone()));
                    RCode::number(numbers.iter().take_while(|other| *other != part).count())
                })
            });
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

    fn is_own_number(&self, term: &RCode) -> bool {
        matches!(term, RCode::Name(name) if name.starts_with(self.side))
    }
}
