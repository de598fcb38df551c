//! The events of a run, in order. Nothing here builds a term or a condition, so it can't change a result.

use crate::prelude::*;
use sextant_ir::{BlockId, FunctionId};
use sextant_state::{Access, ErrorPath, Event, EventKind, Start, Width};
use std::sync::Arc;

fn event(cx: &mut Context, kind: impl FnOnce(&Context) -> EventKind) {
    // After an overflow, conditions mean nothing until the call is given up.
    if cx.trace.has_timeline() && !cx.algebra.conds.has_overflowed() {
        let (symbols, objects) = (cx.algebra.terms.symbol_count(), cx.identities.count());
        let (site, path, guard) = (Site { ordinal: 0, ..cx.site }, cx.state.path, cx.case_guard());
        let event = Event { site, path, guard, symbols, objects, kind: kind(cx) };
        cx.trace.timeline.push(event);
    }
}

fn event_in(cx: &mut Context, function: FunctionId, kind: EventKind) {
    let site = cx.site;
    cx.site = Site { function, inst: None, ..site };
    event(cx, |_| kind);
    cx.site = site;
}

pub fn block(cx: &mut Context, function: FunctionId, block: BlockId) {
    event_in(cx, function, EventKind::Block(block));
}

pub fn edge(cx: &mut Context, function: FunctionId, from: BlockId, to: BlockId, cond: Cond) {
    event_in(cx, function, EventKind::Edge { from, to, cond });
}

pub fn error_path(cx: &mut Context, start: Start, path: Cond) {
    let (function, mut state, open_counts) = (start.function, cx.state.clone(), cx.symbols.open_counts().to_vec());
    state.path = path;
    event_in(cx, function, EventKind::ErrorPath(Arc::new(ErrorPath { start, state, open_counts })));
}

pub fn loop_start(cx: &mut Context, function: FunctionId, header: BlockId, count: Term) {
    event_in(cx, function, EventKind::LoopStart { count, header });
}

pub fn loop_end(cx: &mut Context, count: Term, back: Cond) {
    event(cx, |_| EventKind::LoopEnd { count, back });
}

pub fn call(cx: &mut Context, function: FunctionId, arguments: &[Value]) {
    event(cx, |cx| EventKind::Call { function, arguments: arguments.to_vec(), state: cx.state.clone() });
}

pub fn unfollowed_call(cx: &mut Context, arguments: &[Value]) {
    event(cx, |cx| EventKind::Handed { arguments: arguments.to_vec(), state: cx.state.clone() });
}

fn access(cx: &mut Context, object: ObjectId, offset: Option<Term>, width: Width, writes: bool) {
    let origin = cx.origin(object);
    let is_object = matches!(origin, Origin::Made | Origin::Foreign(_, Role::Object));
    let is_plain_read = match origin {
        Origin::Constant(_) => true,
        Origin::Global(global) => {
            let size = cx.code.program[global].initializer.as_ref().map_or(0, |contents| contents.size as i64);
            let is_inside = |offset| cx.literal(offset).is_some_and(|offset| (0..size).contains(&offset));
            size == 0 || (matches!(width, Width::One(_)) && offset.is_none_or(is_inside))
        }
        _ => false,
    };
    if writes || !is_plain_read {
        event(cx, |cx| {
            EventKind::Access(Access { object, offset, width, writes, state: is_object.then(|| cx.state.clone()) })
        });
    }
}

pub fn load(cx: &mut Context, object: ObjectId, offset: Option<Term>, ty: Ty) {
    access(cx, object, offset, Width::One(ty), false);
}

pub fn store(cx: &mut Context, object: ObjectId, offset: Option<Term>, ty: Ty) {
    access(cx, object, offset, Width::One(ty), true);
}

pub fn span(cx: &mut Context, object: ObjectId, offset: Option<Term>, bytes: Term) {
    access(cx, object, offset, Width::Span(bytes), false);
}

pub fn null_access(cx: &mut Context) {
    event(cx, |_| EventKind::NullAccess);
}

pub fn arithmetic(cx: &mut Context, op: BinaryOp, left: &Value, right: &Value, ty: Ty) {
    let is_constant =
        |value: &Value| matches!(value, Value::One(leaf) if cx.constant_of(*leaf).is_some_and(|n| n != 0));
    let is_input = |value: &Value| match *value {
        Value::One(Leaf::Number(term)) => cx.op(term) == Some(Op::IntegerAt),
        _ => false,
    };
    let matters = match (op, ty) {
        (BinaryOp::Mul, Ty::Int(32)) => !is_constant(left) || !is_constant(right),
        (BinaryOp::Add, Ty::Int(32)) => is_input(left) && is_input(right),
        (BinaryOp::Div | BinaryOp::Rem | BinaryOp::UnsignedDiv | BinaryOp::UnsignedRem, Ty::Int(_)) => {
            !is_constant(right)
        }
        _ => false,
    };
    if matters {
        event(cx, |_| EventKind::Arithmetic { op, left: left.clone(), right: right.clone() });
    }
}

pub(crate) fn weakening(cx: &mut Context, path: Cond) {
    event(cx, |_| EventKind::Weakened(path));
}
