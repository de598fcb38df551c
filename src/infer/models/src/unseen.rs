//! The one policy for calls that aren't evaluated: forget what they could change, and record why and where.

use sextant_context::prelude::*;
use sextant_context::{aliasing, havoc, record, references};
use sextant_ir::{Function, FunctionId};
use sextant_memory::{memory, r_code};
use sextant_slice::Summary;

/// A function with neither a body nor a model.
pub fn call(cx: &mut Context, function: &Function, arguments: &[Value]) -> Value {
    let name = function.source_name().into();
    let why =
        cx.why_about(Cause::UnknownCall, "it passes through {}, which has neither a body nor a model", Some(name));
    record::handed(cx, arguments);
    let is_read_only = |index: usize| function.params.get(index).is_some_and(sextant_library::points_at_constant);
    for (index, argument) in arguments.iter().enumerate() {
        hand_over(cx, argument, if is_read_only(index) { Facets::NONE } else { Facets::ALL }, Facets::ALL, why);
        if !is_read_only(index) {
            spread_from_arguments(cx, argument);
        }
    }
    call_out(cx, why);
    Value::unknown(why)
}

pub fn call_unknown_pointer(cx: &mut Context, callee: Leaf, arguments: &[Value]) -> Value {
    record::unfollowed_call(cx, arguments);
    let origin = callee.object().and_then(|id| cx.identity(id).why).map(|why| cx.reason(why).cause);
    let why =
        cx.why(origin.unwrap_or(Cause::UnknownCall), "it passes through a function pointer whose target isn't known");
    for argument in arguments {
        hand_over(cx, argument, Facets::ALL, Facets::ALL, why);
        spread_from_arguments(cx, argument);
    }
    call_out(cx, why);
    Value::unknown(why)
}

/// What code out of view does to one of the routine's arguments shows in any other that is the same object.
fn spread_from_arguments(cx: &mut Context, handed: &Value) {
    for (_, leaf) in cx.cases(handed) {
        if let Some(id) = leaf.object()
            && let Origin::Foreign(path, Role::Object) = cx.origin(id)
            && cx.general_path(path).is_some()
        {
            aliasing::spread_through(cx, &Value::One(leaf), Facets::ALL, Facets::ALL);
        }
    }
}

/// Gives a value to code that may keep it and change it.
pub(crate) fn hand_over(cx: &mut Context, value: &Value, direct: Facets, deep: Facets, why: Why) {
    cx.escape(value);
    havoc::through(cx, value, direct, deep, why);
}

/// Code out of view may write through the pointers that it was given earlier, and call back into the program.
pub(crate) fn call_out(cx: &mut Context, why: Why) {
    call_out_to(cx, Evaluation::Intended, why);
}

fn call_out_to(cx: &mut Context, r_code: Evaluation, why: Why) {
    havoc::exposed(cx, Facets::CONTENTS, cx.writers.callbacks | Facets::NUMBERS, why);
    r_code::run(cx, r_code, why);
}

pub fn apply_summary(cx: &mut Context, function: FunctionId, summary: &Summary, arguments: &[Value], why: Why) {
    let code = cx.code.clone();
    record::handed(cx, arguments);
    record::skipped_changes(cx, function, summary, arguments);
    let links = summary.returns_pointers() || summary.facets().overlaps(Facets::POINTERS | Facets::ATTRIBUTES);
    for (index, argument) in arguments.iter().enumerate() {
        let reach = summary.params.get(index);
        if links || reach.is_none_or(|reach| reach.kept) {
            cx.escape(argument);
        } else if summary.calls_out {
            references::expose(cx, argument);
        }
        if reach.is_some_and(|reach| reach.kept) {
            let facets = if summary.binds { Facets::CONTENTS | Facets::ATTRIBUTES } else { Facets::NONE };
            if summary.binds || code.features.has_handles || !code.written_globals(function).is_empty() {
                references::give_to_r(cx, argument.objects().collect(), facets);
            }
        }
        let (direct, deep) = reach.map_or((summary.wild, summary.wild), |reach| (reach.direct, reach.deep));
        havoc::through(cx, argument, direct, deep, why);
        aliasing::spread_through(cx, argument, direct, deep);
    }
    havoc::exposed(cx, summary.wild, summary.wild, why);
    if summary.facets().overlaps(Facets::LINKS) {
        for facets in [Facets::LENGTH, Facets::ATTRIBUTES] {
            cx.state.record(Mutation::anywhere(facets, Spread::Chains, why));
        }
    }
    if summary.calls_out {
        call_out_to(cx, summary.handlers.unwrap_or(Evaluation::Intended), why);
    } else if let Some(r_code) = summary.handlers {
        r_code::run_handlers(cx, r_code);
    }
    if cx.is_loading() {
        for callee in code.reachable([function]) {
            for (&global, reach) in &code.summaries[callee.index()].globals {
                memory::havoc_global_while_loading(cx, global, reach.direct, reach.deep, why);
            }
        }
    } else {
        memory::havoc_globals(cx, why, |cx, global| cx.code.written_globals(function).contains(&global));
    }
}

/// What a library may do by calling, any number of times, the functions among some arguments.
pub(crate) fn call_back(cx: &mut Context, arguments: &[Value], why: Why) {
    for leaf in arguments.iter().flat_map(|argument| cx.cases(argument)).map(|case| case.1).collect::<Vec<_>>() {
        if let Leaf::Function(function) = leaf {
            interrupt_call(cx, &Value::One(leaf), &[]);
            let facets = if cx.code.body(function).is_some() {
                cx.code.summary_with_errors(function).facets()
            } else {
                Facets::CONTENTS
            };
            arguments.iter().for_each(|argument| hand_over(cx, argument, facets, facets, why));
        } else if leaf.object().is_some_and(|id| !cx.identity(id).is_r_object() && cx.identity(id).why.is_some()) {
            let facets = cx.writers.callbacks;
            arguments.iter().for_each(|argument| hand_over(cx, argument, facets, facets, why));
            call_out(cx, why);
        }
    }
}

/// The state in which a call may be left early, by an exception or a caught error.
pub fn interrupt_call(cx: &mut Context, callee: &Value, arguments: &[Value]) {
    let why = cx.why(Cause::NotModelled, "it depends on where a call is left early");
    let code = cx.code.clone();
    for (_, leaf) in cx.cases(callee) {
        match leaf {
            Leaf::Function(function) if code.body(function).is_some() => {
                apply_summary(cx, function, code.summary_with_errors(function), arguments, why)
            }
            Leaf::Function(function) => match code.model(function) {
                Some(model) => {
                    for (index, argument) in arguments.iter().enumerate() {
                        havoc::through(cx, argument, model.changes(&code.program[function], index), Facets::NONE, why);
                    }
                }
                None => _ = call(cx, &code.program[function], arguments),
            },
            _ => _ = call_unknown_pointer(cx, leaf, arguments),
        }
    }
}

/// `setjmp` returns again from any later point, by when the function may have changed anything.
pub fn return_twice(cx: &mut Context, why: Why) {
    let changed = cx.code.summaries[cx.site.function.index()].facets();
    let facets = changed | Facets::CONTENTS | Facets::ATTRIBUTES;
    let existing = cx.state.heap.differences(&State::default().heap);
    for id in existing.into_iter().filter(|&id| !cx.identities.is_from_loading(id)).collect::<Vec<_>>() {
        hand_over(cx, &cx.reference(id), facets, Facets::NONE, why);
    }
    cx.state.record(Mutation::anywhere(changed, Spread::Aliases, why));
    r_code::run(cx, Evaluation::Intended, why);
}
