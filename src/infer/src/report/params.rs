//! The names of a routine's parameters.

use crate::domain::{Leaf, Origin, Value};
use crate::machine::Machine;
use crate::{Entry, Interface};
use sextant_ir::{Body, InstId};
use sextant_shape::Op;

pub(crate) fn parameter_names(machine: &Machine, entry: &Entry) -> Vec<String> {
    let mut given = match entry.interface {
        Interface::External | Interface::External2 => machine.notes.received.clone(),
        _ => machine.code.program[entry.function].params.iter().map(|param| param.name.clone()).collect(),
    };
    if entry.interface.takes_list() || machine.code.program[entry.function].body.is_none() {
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

impl Machine {
    /// Names a `.External` parameter after the first variable that receives it, or the one number in it.
    pub fn note_receiver(&mut self, body: &Body, inst: InstId, value: &Value) {
        let terms = &self.algebra.terms;
        let path = |leaf: Leaf| match (leaf, leaf.object().map(|id| self.identity(id).origin)) {
            (_, Some(Origin::Foreign(path, _))) => Some(path),
            (Leaf::Number(term), _) if matches!(terms.op(term), Some(Op::IntegerAt | Op::LogicalAt | Op::DoubleAt)) => {
                Some(terms.child(term, 0))
            }
            _ => None,
        };
        let Some(Op::Param(position)) = value.leaves().find_map(path).and_then(|path| terms.op(path)) else { return };
        if let Some(name @ None) = self.notes.received.get_mut(position as usize) {
            *name = body.variables.iter().find(|variable| variable.value == inst).map(|variable| variable.name.clone());
        }
    }
}
