//! The functions that have no effect on any shape, by what else they may do. `neutral.txt` lists them.

use super::{Model, Table, Yields, blas, inert, opaque, writer};
use crate::domain::Facets;
use sextant_shape::{Cause, Type};

fn of_section(heading: &str) -> Model {
    match heading {
        "inert" => inert(),
        "finds" => inert().yielding(Yields::First),
        "writes-first" => inert().changing(0, Facets::NUMBERS),
        "writes-first-and-finds" => inert().changing(0, Facets::NUMBERS).yielding(Yields::First),
        "writes-numbers" => writer(Facets::NUMBERS),
        "writes-anything" => writer(Facets::CONTENTS).yielding(Yields::Any),
        "calls-back" => writer(Facets::NUMBERS).calling_back(),
        "sorts" => inert().changing(0, Facets::CONTENTS).calling_back(),
        "runs-r" => writer(Facets::NUMBERS).running_r(),
        "keeps" => writer(Facets::CONTENTS).yielding(Yields::Any).running_r(),
        "calls-out" => Model { calls_out: true, ..inert() },
        "gives-strings" => opaque(&[Type::Character], Cause::Data),
        "gives-doubles" => opaque(&[Type::Double], Cause::Data),
        "gives-objects" => opaque(&[], Cause::State).running_r(),
        other => unreachable!("neutral.txt has no section called {other}"),
    }
}

/// Each function that affects no shape, after the heading that says what else it may do.
pub fn neutral_functions() -> impl Iterator<Item = (&'static str, &'static str)> {
    let sections = include_str!("neutral.txt").split("\n[").skip(1).filter_map(|section| section.split_once(']'));
    sections.flat_map(|(heading, rest)| {
        let names = rest.lines().filter(|line| !line.starts_with('#')).flat_map(str::split_whitespace);
        names.map(move |name| (heading, name))
    })
}

pub(super) fn add(table: &mut Table) {
    for (heading, name) in neutral_functions() {
        table.0.entry(name).or_insert_with(|| of_section(heading));
    }
}

/// Families that a name is enough to tell.
pub(super) fn by_family(name: &str) -> Option<Model> {
    let is_fortran = name.ends_with('_')
        && !name.contains(':')
        && name.starts_with(|first: char| first.is_ascii_lowercase())
        && !name.contains(char::is_uppercase);
    match name {
        _ if blas::is_known(name) => Some(of_section("writes-numbers")),
        // Fortran sees only numbers, but may call the package's C.
        _ if is_fortran => Some(of_section("runs-r")),
        _ if name.starts_with("R_set_alt") || name.starts_with("R_make_alt") => Some(inert()),
        _ if name.starts_with("omp_") => Some(inert()),
        _ => None,
    }
}
