//! Registration tables, which are read from memory as R would read them, and the functions that packages share.

use crate::domain::{Constant, Leaf, Value};
use crate::machine::{Machine, Text};
use crate::{Entry, Interface};
use sextant_ir::Ty;
use sextant_shape::{Cause, Name};
use std::sync::Arc;

/// A table that doesn't end by here has no end.
const MAX_ROUTINES: i64 = 100_000;

pub(super) fn register_callable(machine: &mut Machine, arguments: &[Value]) {
    if let Some(key) = callable_key(machine, arguments).filter(|_| machine.is_loading()) {
        machine.callables.insert(key, arguments[2].clone());
    }
}

pub(super) fn get_callable(machine: &mut Machine, arguments: &[Value]) -> Value {
    match callable_key(machine, arguments) {
        Some(key) => machine.callables.get(&key).cloned().unwrap_or_else(|| {
            machine.constant_reference(Constant::Callable(format!("{}::{}", key.0, key.1).as_str().into()))
        }),
        None => machine.unknown(Cause::UnknownCall, "it is a function of another package whose name isn't known"),
    }
}

fn callable_key(machine: &mut Machine, arguments: &[Value]) -> Option<(Name, Name)> {
    match (&machine.texts(&arguments[0])[..], &machine.texts(&arguments[1])[..]) {
        (&[(_, Text::Known(package))], &[(_, Text::Known(name))]) => Some((package, name)),
        _ => None,
    }
}

pub(super) fn register(machine: &mut Machine, arguments: &[Value]) -> Value {
    let tables = [(Interface::C, 32), (Interface::Call, 24), (Interface::Fortran, 32), (Interface::External, 24)];
    for ((interface, stride), table) in tables.into_iter().zip(&arguments[1..]) {
        for (_, start) in machine.cases(table).into_iter().filter(|case| case.1.object().is_some()) {
            let _ = (0..MAX_ROUTINES).try_for_each(|index| read_entry(machine, start, index * stride, interface));
        }
    }
    machine.int(1)
}

/// `None` at the end of the table.
fn read_entry(machine: &mut Machine, table: Leaf, offset: i64, mut interface: Interface) -> Option<()> {
    let mut field = |at: i64, ty: Ty| {
        let address = machine.field(&Value::One(table), offset + at);
        machine.load(&address, ty)
    };
    let (name, function, arity) = (field(0, Ty::Ptr), field(8, Ty::Ptr), field(16, Ty::Int(32)));
    if machine.as_constant(&name) == Some(0) {
        return None;
    }
    let (&[(_, Text::Known(name))], &[(_, Leaf::Function(function))]) =
        (&machine.texts(&name)[..], &machine.cases(&function)[..])
    else {
        machine.notes.unread_table = true;
        return None;
    };
    // One table serves both; only the second gets the call and its environment.
    if interface == Interface::External && machine.code.program[function].params.len() > 2 {
        interface = Interface::External2;
    }
    let arity = machine.as_constant(&arity).and_then(|arity| u32::try_from(arity).ok());
    let entry = Entry { name: name.as_str().into(), function, interface, arity };
    if !machine.notes.registered.iter().any(|known| (&known.name, known.interface) == (&entry.name, interface)) {
        Arc::make_mut(&mut machine.notes.registered).push(entry);
    }
    Some(())
}
