//! What the rules of the set `cran` share: facts about each file as it is built, none of which needs a run.

mod entry_points;
mod pointer_calls;
mod symbols;
mod words;

pub use entry_points::{EntryUse, Fate, advice};
pub use pointer_calls::misfit_calls;
pub use symbols::{is_defined, is_emitted, own_uses, spell, spell_function};
pub use words::names_in_code;

use crate::{Finding, Severity, Spot, Subject, Ways};
use rustc_hash::{FxHashMap, FxHashSet};
use sextant_frontend::SourceUnit;
use sextant_ir::{CompilerWarning, FunctionId};
use std::cell::OnceCell;

/// Each part is worked out when a rule first asks for it.
#[derive(Default)]
pub struct Portability<'a> {
    entry_uses: OnceCell<Vec<EntryUse>>,
    /// The package's own functions, by their names in the source.
    functions: OnceCell<FxHashMap<&'a str, Vec<FunctionId>>>,
    /// The symbols that it defines for all its files.
    defined: OnceCell<FxHashSet<&'a str>>,
    referenced: OnceCell<FxHashSet<FunctionId>>,
    ways: OnceCell<Ways<'a>>,
}

pub fn entry_uses<'s>(subject: &'s Subject) -> &'s [EntryUse] {
    subject.portability.entry_uses.get_or_init(|| entry_points::uses(subject))
}

/// What clang said under these options while it compiled the package's own files.
pub fn warnings<'a>(
    subject: &Subject<'a>,
    is_sought: impl Fn(&str) -> bool + Copy,
) -> impl Iterator<Item = (SourceUnit<'a>, &'a CompilerWarning)> {
    subject.loaded.units(subject.program).flat_map(move |unit| {
        let all = unit.compiled.into_iter().flat_map(|compiled| &compiled.warnings);
        all.filter(move |warning| is_sought(&warning.option)).map(move |warning| (unit, warning))
    })
}

/// The functions that a unit calls without a declaration, each with what clang says of it.
pub fn undeclared_in(unit: SourceUnit<'_>) -> impl Iterator<Item = (&str, &CompilerWarning)> {
    let all = unit.compiled.into_iter().flat_map(|compiled| &compiled.warnings);
    all.filter(|it| it.option == "implicit-function-declaration")
        .filter_map(|it| Some((it.message.split('\'').nth(1)?, it)))
}

/// A finding in clang's words, less what it adds on the standards.
pub fn of_warning(subject: &Subject, severity: Severity, warning: &CompilerWarning) -> Finding {
    let message = warning.message.split("; ISO C").next().unwrap_or_default();
    finding(subject, severity, subject.spot(Some(warning.place)), message)
}

/// Its routine is the nearest that leads to the function in which it lies.
pub fn finding(subject: &Subject, severity: Severity, spot: Spot, message: impl Into<String>) -> Finding {
    let (program, routines) = (subject.program, &subject.routines);
    let ways = subject.portability.ways.get_or_init(|| Ways::from(program, routines.iter().map(|it| it.function)));
    let named = spot.function.as_deref().map_or(&[][..], |name| functions_named(subject, name));
    let file = subject.sources.root().join(spot.file.as_deref().unwrap_or_default());
    let is_there = |id: &&FunctionId| program[**id].place.is_none_or(|place| program[place.file] == file);
    let nearest = named.iter().filter(is_there).find_map(|&function| ways.to(function));
    Finding { routine: nearest.map(|(at, _)| routines[at].name.into()), ..Finding::new(severity, "", spot, message) }
}

fn functions_named<'s>(subject: &'s Subject, name: &str) -> &'s [FunctionId] {
    let program = subject.program;
    let all = subject.portability.functions.get_or_init(|| {
        let mut all = FxHashMap::<_, Vec<_>>::default();
        let own = program.function_ids().filter(|&id| program[id].body.is_some() && !program.is_from_library(id));
        own.for_each(|id| all.entry(program[id].source_name()).or_default().push(id));
        all
    });
    all.get(name).map_or(&[], Vec::as_slice)
}
