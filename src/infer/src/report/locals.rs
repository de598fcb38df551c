//! The shapes of a routine's `SEXP` variables.

use super::describe;
use crate::Local;
use crate::domain::{Leaf, Site, State, Value};
use crate::machine::Machine;
use sextant_ir::{Body, FunctionId, InstId};
use sextant_library::is_sexp;
use sextant_shape::Cond;

/// What a variable was given, the last time that an assignment was evaluated.
#[derive(Clone)]
pub(crate) struct Assignment {
    site: Site,
    value: Value,
    state: State,
}

impl Machine {
    pub fn note_assignment(&mut self, body: &Body, inst: InstId, value: &Value) {
        let is_object =
            value.leaves().any(|leaf| leaf.object().is_some_and(|id| Value::One(leaf) == self.reference(id)));
        if let Some(assignments) = self
            .notes
            .assignments
            .as_mut()
            .filter(|_| is_object && body.variables.iter().any(|variable| variable.value == inst))
        {
            let site = Site { ordinal: 0, ..self.site };
            assignments.retain(|earlier| earlier.site != site);
            assignments.push(Assignment { site, value: value.clone(), state: self.state.clone() });
        }
    }
}

pub(crate) fn locals(machine: &mut Machine, routine: FunctionId, arguments: &[Value], params: &[String]) -> Vec<Local> {
    let (code, last) = (machine.code.clone(), machine.state.clone());
    let about = &code.program[routine];
    let mut found: Vec<Local> = Vec::new();
    for (param, value) in about.params.iter().zip(arguments).filter(|_| last.path != Cond::FALSE) {
        let shapes = describe(machine, value, params).shapes;
        found.extend(param.name.clone().map(|name| Local { name, function: routine, place: about.place, shapes }));
    }
    for Assignment { site, value, state } in machine.notes.assignments.take().unwrap_or_default() {
        // An object is filled in after it is assigned, so it is shown as it ends up, where it lasts that long.
        let path = machine.and(last.path, state.path);
        let lasts = path != Cond::FALSE
            && value.leaves().filter_map(Leaf::object).all(|id| machine.object_in(&last, id).is_some());
        machine.state = if lasts { State { path, ..last.clone() } } else { state };
        let variables = code
            .body(site.function)
            .into_iter()
            .flat_map(|body| &body.variables)
            .filter(|variable| Some(variable.value) == site.inst);
        for variable in variables.filter(|variable| variable.source_type.as_ref().is_none_or(is_sexp)) {
            let shapes = describe(machine, &value, params).shapes;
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
