//! What C strings stand for: symbols, and the functions that packages offer to each other.

use crate::memory;
use sextant_context::prelude::*;

pub fn install(cx: &mut Context, text: &Value) -> Value {
    memory::map_texts(cx, text, |cx, text| match text {
        Text::Known(text) => cx.constant_reference(Constant::Symbol(text)),
        _ => cx.opaque_of(&[Type::Symbol], Cause::Data, "it is a symbol that depends on the data"),
    })
}

pub fn callable(cx: &mut Context, arguments: &[Value]) -> Value {
    match callable_key(cx, arguments) {
        Some(key) => {
            cx.registry.callables().iter().find(|known| known.0 == key).map(|known| known.1.clone()).unwrap_or_else(
                || cx.constant_reference(Constant::Callable(format!("{}::{}", key.0, key.1).as_str().into())),
            )
        }
        None => cx.unknown(Cause::UnknownCall, "it is a function of another package whose name isn't known"),
    }
}

pub fn callable_key(cx: &mut Context, arguments: &[Value]) -> Option<(Name, Name)> {
    match (&memory::texts(cx, &arguments[0])[..], &memory::texts(cx, &arguments[1])[..]) {
        (&[(_, Text::Known(package))], &[(_, Text::Known(name))]) => Some((package, name)),
        _ => None,
    }
}
