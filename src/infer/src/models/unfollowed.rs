//! The calls of which only the facts are known: what they write, call and give.

use super::extents;
use crate::domain::{Facets, Value};
use crate::machine::Machine;
use sextant_ir::{Function, Ty};
use sextant_library::names::spoken_name;
use sextant_library::{Description, Facts, Yields};
use sextant_shape::{Cause, Type};

/// A result that is an R object has one of `types`, or any if there are none.
pub(super) fn run(
    machine: &mut Machine,
    facts: &Facts,
    function: &Function,
    arguments: &[Value],
    types: &[Type],
    cause: Cause,
) -> Value {
    let text = match cause {
        Cause::RCode => "it comes from R code, through {}",
        Cause::NotModelled => "it comes from {}, whose result isn't modelled",
        _ => "it comes from {}",
    };
    if machine.with_contracts {
        facts.extents.into_iter().for_each(|extents| extents::note(machine, extents, arguments));
        machine.note_handed(arguments);
    }
    let why = machine.why_about(cause, text, Some(spoken_name(function.source_name()).into()));
    for (index, argument) in arguments.iter().enumerate() {
        if facts.yields == Yields::Any {
            machine.escape(argument);
        }
        let facets = facts.changes(function, index);
        if facets != Facets::NONE {
            let deep = if facts.deep { facets } else { Facets::NONE };
            machine.forget_through(argument, facets, deep, why);
            machine.spread_through(argument, facets, deep);
        }
    }
    if facts.calls_back() {
        machine.call_back(arguments, why);
    }
    if let Some(r_code) = facts.evaluation(function).filter(|_| facts.runs_r()) {
        machine.note_stray_change(Facets::ALL, false);
        machine.run_r_code(r_code, why);
    }
    match (facts.yields, arguments.first()) {
        (Yields::First, Some(first)) => {
            let (inside, null) = (machine.somewhere_in(first), machine.int(0));
            machine.either(&inside, &null)
        }
        _ if facts.uses_objects && function.returns == Ty::Ptr && facts.yields != Yields::Nothing => {
            machine.outsider_with(types, why)
        }
        _ => Value::unknown(why),
    }
}

/// A function with a user's model.
pub(super) fn described(
    machine: &mut Machine,
    facts: &Facts,
    function: &Function,
    arguments: &[Value],
    result: Description,
) -> Value {
    let name = function.name.as_str().into();
    let why = machine.why_about(Cause::Data, "it passes through {}, whose model doesn't say more", Some(name));
    let argument = |position: usize| arguments.get(position).cloned().unwrap_or(Value::unknown(why));
    for position in facts.outputs.iter() {
        machine.hand_over(&argument(position), Facets::ALL, Facets::ALL, why);
        machine.spread_through(&argument(position), Facets::ALL, Facets::ALL);
    }
    if facts.calls_back() {
        machine.call_back(arguments, why);
    }
    if let Some(r_code) = facts.evaluation(function).filter(|_| facts.runs_r()) {
        machine.run_r_code(r_code, why);
    }
    if let Description::Argument(position) = result {
        return argument(position);
    }
    arguments.iter().for_each(|argument| machine.escape(argument));
    match result {
        Description::New(Type::Null, _) => machine.nil(),
        Description::New(ty, length) => {
            let length = machine.settle(length.map_or(Value::unknown(why), argument), Ty::Int(64));
            let (kind, unknown) = (machine.type_code(ty), Value::unknown(why));
            let mut object = machine.plain(kind, length, unknown.clone());
            object.other_attributes = unknown;
            machine.made(object)
        }
        _ => Value::unknown(why),
    }
}
