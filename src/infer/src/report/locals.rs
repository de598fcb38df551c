//! The shapes of a routine's `SEXP` variables.

use super::{Run, describe};
use crate::Local;
use sextant_context::prelude::*;
use sextant_library::is_sexp;
use sextant_state::Assignment;

pub(crate) fn locals(cx: &mut Context, run: Run) -> Vec<Local> {
    let (routine, arguments) =
        (run.entry.function, if run.entry.interface.returns_object() { run.arguments } else { &[] });
    let (code, last) = (cx.code.clone(), cx.state.clone());
    let about = &code.program[routine];
    let mut found: Vec<Local> = Vec::new();
    for (param, value) in about.params.iter().zip(arguments).filter(|_| last.path != Cond::FALSE) {
        let shapes = describe(cx, run, value).shapes;
        found.extend(param.name.clone().map(|name| Local { name, function: routine, place: about.place, shapes }));
    }
    for Assignment { site, value, state } in run.trace.variables.assignments().iter().cloned() {
        // An object is filled in after it is assigned, so it is shown as it ends up, where it lasts that long.
        let path = cx.and(last.path, state.path);
        let lasts =
            path != Cond::FALSE && value.leaves().filter_map(Leaf::object).all(|id| cx.object_in(&last, id).is_some());
        cx.state = if lasts { State { path, ..last.clone() } } else { state };
        let variables = code
            .body(site.function)
            .into_iter()
            .flat_map(|body| &body.variables)
            .filter(|variable| Some(variable.value) == site.inst);
        for variable in variables.filter(|variable| variable.source_type.as_ref().is_none_or(is_sexp)) {
            let shapes = describe(cx, run, &value).shapes;
            let is_param = |local: &Local| {
                site.function == routine
                    && local.place == about.place
                    && variable.place.map(|place| place.line) <= about.place.map(|place| place.line)
            };
            match found.iter_mut().find(|local| {
                local.name == variable.name
                    && local.function == site.function
                    && (local.place == variable.place || is_param(local))
            }) {
                Some(local) => shapes
                    .into_iter()
                    .for_each(|shape| local.shapes.extend((!local.shapes.contains(&shape)).then_some(shape))),
                None => found.push(Local {
                    name: variable.name.clone(),
                    function: site.function,
                    place: variable.place,
                    shapes,
                }),
            }
        }
    }
    found.sort_by_key(|local| {
        (local.function != routine, local.function, local.place.map(|place| (place.line, place.column)))
    });
    found
}
