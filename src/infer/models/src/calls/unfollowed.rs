//! The calls of which only the facts are known: what they write, call and give.

use crate::calls::arrays;
use crate::{objects, unseen};
use sextant_context::prelude::*;
use sextant_context::{aliasing, havoc, record};
use sextant_ir::Function;
use sextant_library::names::spoken_name;
use sextant_library::{Description, Facts, Yields};
use sextant_memory::{numbers, r_code};

/// A result that is an R object has one of `types`, or any if there are none.
pub(super) fn run(
    cx: &mut Context,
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
    if cx.trace.follows_accesses() {
        facts.extents.into_iter().for_each(|extents| arrays::note(cx, extents, arguments));
        record::handed(cx, arguments);
    }
    let why = cx.why_about(cause, text, Some(spoken_name(function.source_name()).into()));
    for (index, argument) in arguments.iter().enumerate() {
        if facts.yields == Yields::Any {
            cx.escape(argument);
        }
        let facets = facts.changes(function, index);
        if facets != Facets::NONE {
            let deep = if facts.deep { facets } else { Facets::NONE };
            havoc::through(cx, argument, facets, deep, why);
            aliasing::spread_through(cx, argument, facets, deep);
        }
    }
    if facts.calls_back() {
        unseen::call_back(cx, arguments, why);
    }
    if let Some(r_code) = facts.evaluation(function).filter(|_| facts.runs_r()) {
        record::stray_change(cx, Facets::ALL, false);
        r_code::run(cx, r_code, why);
    }
    match (facts.yields, arguments.first()) {
        (Yields::First, Some(first)) => {
            let (inside, null) = (numbers::somewhere_in(cx, first), cx.int(0));
            cx.either(&inside, &null)
        }
        _ if facts.uses_objects && function.returns == Ty::Ptr && facts.yields != Yields::Nothing => {
            cx.opaque_with(types, why)
        }
        _ => Value::unknown(why),
    }
}

/// A function with a user's model.
pub(super) fn described(
    cx: &mut Context,
    facts: &Facts,
    function: &Function,
    arguments: &[Value],
    result: Description,
) -> Value {
    let name = function.name.as_str().into();
    let why = cx.why_about(Cause::Data, "it passes through {}, whose model doesn't say more", Some(name));
    let argument = |position: usize| arguments.get(position).cloned().unwrap_or(Value::unknown(why));
    for position in facts.outputs.iter() {
        unseen::hand_over(cx, &argument(position), Facets::ALL, Facets::ALL, why);
        aliasing::spread_through(cx, &argument(position), Facets::ALL, Facets::ALL);
    }
    if facts.calls_back() {
        unseen::call_back(cx, arguments, why);
    }
    if let Some(r_code) = facts.evaluation(function).filter(|_| facts.runs_r()) {
        r_code::run(cx, r_code, why);
    }
    if let Description::Argument(position) = result {
        return argument(position);
    }
    arguments.iter().for_each(|argument| cx.escape(argument));
    match result {
        Description::New(Type::Null, _) => cx.nil(),
        Description::New(ty, length) => {
            let length = cx.materialize(length.map_or(Value::unknown(why), argument), Ty::Int(64));
            let (kind, unknown) = (cx.type_code(ty), Value::unknown(why));
            let mut object = objects::plain(cx, kind, length, unknown.clone());
            object.other_attributes = unknown;
            objects::made(cx, object)
        }
        _ => Value::unknown(why),
    }
}
