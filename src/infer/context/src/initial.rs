//! What constants and given objects are like before the code changes them.

use crate::cells;
use crate::prelude::*;
use sextant_library::{RGlobal, r_global};

pub(crate) fn constant_object(cx: &mut Context, constant: Constant) -> Object {
    let unknown = cx.unknown(Cause::State, "it is part of R's own state");
    let (ty, length, attributes) = match constant {
        Constant::Nil => (Type::Null, Some(0), cx.nil()),
        Constant::Symbol(_) => (Type::Symbol, Some(1), cx.nil()),
        Constant::String(text) => (Type::Char, Some(text.as_str().len() as i64), cx.nil()),
        Constant::ClassDefinition(_) => (Type::S4, Some(1), unknown.clone()),
        Constant::Special(name) => match r_global(name.as_str()) {
            Some(RGlobal::Object(ty)) => (ty, (ty == Type::Character).then_some(1), unknown.clone()),
            _ => {
                return Object {
                    kind: unknown.clone(),
                    length: unknown.clone(),
                    other_attributes: unknown.clone(),
                    ..Object::memory(unknown)
                };
            }
        },
        Constant::Sink | Constant::Callable(_) => return Object::memory(unknown),
    };
    let length = length.map_or_else(|| unknown.clone(), |length| cx.int(length));
    let contents = if constant == Constant::Nil { cx.nil() } else { unknown };
    let mut object =
        Object { kind: cx.type_code(ty), length, other_attributes: attributes, ..Object::memory(contents) };
    match constant {
        Constant::Symbol(text) => {
            let name = cx.constant_reference(Constant::String(text));
            cells::place(cx, &mut object.cells, layout::CAR, Ty::Ptr, name);
        }
        Constant::String(text) => {
            let first = cx.int(text.as_str().bytes().next().map_or(0, |byte| byte as i8).into());
            cells::place(cx, &mut object.cells, layout::DATA, Ty::Int(8), first);
        }
        _ => {}
    }
    object
}

fn guarded(cx: &mut Context, cond: Cond, then: Value, otherwise: Value) -> Value {
    let opposite = cx.not(cond);
    cx.select(vec![(cond, then), (opposite, otherwise)])
}

pub(crate) fn entry_object(cx: &mut Context, path: Term, role: Role) -> Object {
    let entry = Value::One(Leaf::Entry(path, Sharing::Shared));
    let [mut kind, mut length] = [Op::TypeOf, Op::Length].map(|op| Value::number(cx.apply(op, &[path])));
    if matches!(role, Role::String | Role::Translation) {
        let bytes = cx.data_dependent();
        length = if role == Role::String { Value::number(cx.apply(Op::Bytes, &[path])) } else { bytes.clone() };
        return Object { kind: cx.type_code(Type::Char), length, other_attributes: cx.nil(), ..Object::memory(bytes) };
    }
    let (null, zero) = (cx.type_code(Type::Null), cx.int(0));
    match (cx.attribute_path(path), cx.chain_position(path)) {
        (Some((_, name)), _) if name == *attribute::DIM || name == *attribute::CLASS => {
            let absent = cx.within(&length, Range::point(0));
            let present = cx.type_code(if name == *attribute::DIM { Type::Integer } else { Type::Character });
            kind = guarded(cx, absent, null, present);
        }
        (Some((owner, name)), _) if name == *attribute::NAMES || name == *attribute::DIMNAMES => {
            let (absent, is_names) = (cx.algebra.has_type(path, &[Type::Null]), name == *attribute::NAMES);
            let present = cx.type_code(if is_names { Type::Character } else { Type::List });
            let terms = &mut cx.algebra.terms;
            let dim = terms.text(*attribute::DIM);
            let measured = if is_names { owner } else { terms.apply(Op::Attribute, &[owner, dim]) };
            let count = Value::number(terms.apply(Op::Length, &[measured]));
            (kind, length) = (guarded(cx, absent, null, present), guarded(cx, absent, zero, count));
        }
        (_, (first, skipped @ 1..)) => {
            let terms = &mut cx.algebra.terms;
            let whole = first.unwrap_or_else(|| terms.apply(Op::Cell(0), &[]));
            let whole = terms.apply(Op::Length, &[whole]);
            let left = terms.shift(whole, -i64::from(skipped));
            let ended = cx.algebra.within(left, Range::at_most(0));
            let cell = if first.is_none() { cx.type_code(Type::Pairlist) } else { kind };
            (kind, length) = (guarded(cx, ended, null, cell), guarded(cx, ended, zero, Value::number(left)));
        }
        (_, (None, 0)) => kind = cx.type_code(Type::Pairlist),
        _ => {}
    }
    Object { kind, length, other_attributes: entry.clone(), referenced: true, ..Object::memory(entry) }
}
