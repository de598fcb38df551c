//! The functions of which a few words say all. `groups.txt` lists them.

use super::Table;
use crate::facts::{Facts, giving, inert};
use crate::{Effects, Facets, Yields};
use sextant_shape::{Cause, Type};

fn with_word(facts: Facts, word: &str) -> Facts {
    match word {
        "c" => facts,
        "r" => facts.of_r(),
        "warns" => facts.with(Effects::RUNS_HANDLERS),
        "draws" => facts.with(Effects::DRAWS),
        "reads-state" => facts.with(Effects::READS_STATE),
        "evaluates-base" => facts.with(Effects::EVALUATES_BASE),
        "runs-r" => facts.with(Effects::MAY_EVALUATE),
        "calls-out" => facts.with(Effects::CALLS_OUT),
        "writes-numbers" => facts.writing_any(Facets::NUMBERS),
        "writes-anything" => facts.writing_any(Facets::CONTENTS).yielding(Yields::Any),
        "gives-strings" => giving(&[Type::Character], Cause::Data),
        "gives-doubles" => giving(&[Type::Double], Cause::Data),
        "gives-objects" => giving(&[], Cause::State),
        other => unreachable!("groups.txt has the unknown word {other}"),
    }
}

/// Each heading in square brackets, with the lines under it that aren't comments.
pub(crate) fn groups_in(text: &str) -> impl Iterator<Item = (&str, impl Iterator<Item = &str>)> {
    let groups = text.split("\n[").skip(1).filter_map(|group| group.split_once(']'));
    groups.map(|(heading, rest)| (heading, rest.lines().filter(|line| !line.starts_with('#'))))
}

pub(super) fn add(table: &mut Table) {
    for (heading, lines) in groups_in(include_str!("groups.txt")) {
        let facts = heading.split(' ').fold(inert(), with_word);
        lines.for_each(|symbols| table.add(symbols, facts));
    }
}
