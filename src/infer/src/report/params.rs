//! The names of a routine's parameters.

use sextant_context::Context;
use sextant_library::Interface;
use sextant_slice::Entry;
use sextant_state::Trace;

pub(crate) fn parameter_names(cx: &Context, entry: &Entry, trace: &Trace) -> Vec<String> {
    let mut given = match entry.interface {
        Interface::External | Interface::External2 => trace.variables.receivers().to_vec(),
        _ => cx.code.program[entry.function].params.iter().map(|param| param.name.clone()).collect(),
    };
    if entry.interface.takes_list() || cx.code.program[entry.function].body.is_none() {
        given.resize(given.len().max(entry.arity.unwrap_or(0) as usize), None);
    }
    let mut names: Vec<String> = Vec::new();
    for (index, name) in given.iter().enumerate() {
        let mut name = name.clone().filter(|name| !names.contains(name)).unwrap_or_else(|| format!("arg{}", index + 1));
        while names.contains(&name) {
            name.push('_');
        }
        names.push(name);
    }
    names
}
