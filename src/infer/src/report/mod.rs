//! Turns the state in which a routine returns into what reports say.

mod describe;
mod excuses;
mod explain;
mod locals;
mod mutation;
mod order;
mod outline;
mod params;
mod pointers;
mod pretty;
mod related;
mod requires;
mod usage;
mod way_back;

pub(crate) use describe::describe;
pub(crate) use explain::explain;
pub(crate) use locals::locals;
pub(crate) use params::parameter_names;
pub(crate) use pretty::state;

use crate::{Contract, Entry, Signature};
use sextant_context::prelude::*;
use sextant_ir::{Place, Program};
use sextant_state::Trace;

/// A run that is over.
#[derive(Clone, Copy)]
pub(crate) struct Run<'a> {
    pub entry: &'a Entry,
    pub arguments: &'a [Value],
    pub result: &'a Value,
    pub params: &'a [String],
    pub trace: &'a Trace,
    /// From which finalizers and callbacks get runs of their own.
    pub loaded: Option<&'a Context>,
    /// A handle's tag or protected value is being described.
    pub is_labelling: bool,
}

pub(crate) fn contract(cx: &mut Context, run: Run) -> Contract {
    let (params, returns_object) = (run.params, run.entry.interface.returns_object());
    let needs = requires::strongest_needs(cx);
    let requirements = requires::requirements(cx, &needs, params, returns_object);
    let mut usages = usage::usages(cx, run, needs);
    if !returns_object {
        usage::add_directions(cx, run.entry.function, &mut usages);
    }
    let returns_arguments = mutation::returned(cx, run.result, params);
    cx.algebra.conds.take_overflow();
    let (returns, atoms) =
        returns_object.then(|| describe(cx, run, run.result)).map(|it| (it.shapes, it.atoms)).unzip();
    let mut related_lengths =
        related::related_lengths(cx, returns.as_deref().unwrap_or_default(), atoms.unwrap_or_default(), params);
    if cx.algebra.conds.take_overflow() {
        related_lengths.clear();
    }
    let [mutates, may_mutate] = mutation::changed_arguments(cx, run).map(|paths| mutation::written(cx, paths, params));
    Contract {
        params: usages,
        requires: requirements.plain,
        requires_each: requirements.for_each,
        related_lengths,
        mutates,
        may_mutate,
        returns_arguments,
        handles: pointers::handle_uses(cx, run),
        signature: Signature { params: params.to_vec(), returns },
    }
}

fn place_of(program: &Program, site: Site) -> Option<Place> {
    program[site.function].place_of(site.inst)
}

fn file_and_line(program: &Program, site: Site) -> (Option<String>, Option<u32>) {
    place_of(program, site).map(|place| (program[place.file].to_string_lossy().into_owned(), place.line)).unzip()
}
