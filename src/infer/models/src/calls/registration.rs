//! Registration tables, which are read from memory as R would read them, and the functions that packages share.

use crate::access;
use sextant_context::prelude::*;
use sextant_library::Interface;
use sextant_memory::{memory, numbers};
use sextant_slice::Entry;
use std::sync::Arc;

/// A table that doesn't end by here has no end.
const MAX_ROUTINES: i64 = 100_000;

pub(super) fn register_callable(cx: &mut Context, arguments: &[Value]) {
    if let Some(key) = memory::callable_key(cx, arguments).filter(|_| cx.is_loading()) {
        Arc::make_mut(&mut cx.registry).offer(key, arguments[2].clone());
    }
}

pub(super) fn register(cx: &mut Context, arguments: &[Value]) -> Value {
    let tables = [(Interface::C, 32), (Interface::Call, 24), (Interface::Fortran, 32), (Interface::External, 24)];
    for ((interface, stride), table) in tables.into_iter().zip(&arguments[1..]) {
        for (_, start) in cx.cases(table).into_iter().filter(|case| case.1.object().is_some()) {
            let _ = (0..MAX_ROUTINES).try_for_each(|index| read_entry(cx, start, index * stride, interface));
        }
    }
    cx.int(1)
}

/// `None` at the end of the table.
fn read_entry(cx: &mut Context, table: Leaf, offset: i64, mut interface: Interface) -> Option<()> {
    let mut field = |at: i64, ty: Ty| {
        let address = numbers::field(cx, &Value::One(table), offset + at);
        access::load(cx, &address, ty)
    };
    let (name, function, arity) = (field(0, Ty::Ptr), field(8, Ty::Ptr), field(16, Ty::Int(32)));
    if cx.as_constant(&name) == Some(0) {
        return None;
    }
    let (&[(_, Text::Known(name))], &[(_, Leaf::Function(function))]) =
        (&memory::texts(cx, &name)[..], &cx.cases(&function)[..])
    else {
        Arc::make_mut(&mut cx.registry).register(None);
        return None;
    };
    // One table serves both; only the second gets the call and its environment.
    if interface == Interface::External && cx.code.program[function].params.len() > 2 {
        interface = Interface::External2;
    }
    let arity = cx.as_constant(&arity).and_then(|arity| u32::try_from(arity).ok());
    let entry = Entry { name: name.as_str().into(), function, interface, arity };
    Arc::make_mut(&mut cx.registry).register(Some(entry));
    Some(())
}
