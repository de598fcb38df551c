//! `memcpy`, `memset`, and values of struct type, which are pointers to copies that nothing else can reach.

use crate::access;
use sextant_context::cells;
use sextant_context::prelude::*;
use sextant_ir::Piece;
use sextant_memory::{extents, memory, numbers};
use sextant_state::Cell;

/// A longer copy isn't followed cell by cell.
const MAX_COPIED_BYTES: i64 = 16_384;
/// Nor is a copy of more elements of an R vector.
const MAX_COPIED_ELEMENTS: i64 = 16;

pub fn copy_to_stack(cx: &mut Context, source: &Value, bytes: i64) -> Value {
    let copy = cx.allocate(Origin::Stack, Object::memory(Value::Nothing));
    let (copy, bytes) = (cx.reference(copy), cx.int(bytes));
    if *source != Value::Nothing {
        copy_memory(cx, &copy, source, &bytes);
    }
    copy
}

pub(crate) fn copy_memory(cx: &mut Context, target: &Value, source: &Value, bytes: &Value) {
    [target, source].into_iter().for_each(|pointer| extents::span(cx, pointer, bytes));
    let count = cx.as_constant(bytes).filter(|count| (0..=MAX_COPIED_BYTES).contains(count));
    if !source.leaves().any(|leaf| leaf.object().is_some()) {
        return fill_memory(cx, target, None, bytes);
    }
    numbers::through(cx, source, |cx, id, offset| {
        match count.and_then(|count| self::pieces(cx, id, offset, count)) {
            Some(pieces) => store_pieces(cx, target, pieces),
            None => {
                let pointers = pointers_in(cx, id);
                scribble(cx, target, &pointers, bytes);
            }
        }
        Value::Nothing
    });
}

/// `memset`; `None` for bytes that are unknown.
pub(crate) fn fill_memory(cx: &mut Context, target: &Value, byte: Option<i64>, bytes: &Value) {
    extents::span(cx, target, bytes);
    let value = if byte == Some(0) { cx.int(0) } else { cx.data_dependent() };
    match cx.as_constant(bytes).and_then(|count| u32::try_from(count).ok()) {
        Some(0) => {}
        Some(count) => store_pieces(cx, target, vec![Cell { offset: 0, ty: Ty::Other(count), value }]),
        None => scribble(cx, target, &value, bytes),
    }
}

fn store_pieces(cx: &mut Context, target: &Value, pieces: Vec<Cell>) {
    numbers::through(cx, target, |cx, id, offset| {
        let start = cx.constant_offset(offset);
        let is_memory = matches!(cx.origin(id), Origin::Stack | Origin::Heap { .. } | Origin::Global(_));
        match start.filter(|_| is_memory) {
            Some(start) => cx.update(id, |cx, object| {
                object.cells.latest = None;
                let bytes = Range::new(start, start + pieces.last().map_or(0, Cell::end) - 1);
                cx.footprint.note_bytes(id, Touch::Write, Facets::CONTENTS, bytes);
                pieces.iter().for_each(|piece| {
                    cells::place(cx, &mut object.cells, start + piece.offset, piece.ty, piece.value.clone())
                });
            }),
            None => {
                let base = Value::One(offset.map_or(Leaf::Inside(id), |offset| Leaf::Pointer(id, offset)));
                for piece in &pieces {
                    let address = numbers::field(cx, &base, piece.offset);
                    access::store(cx, &address, &piece.value, piece.ty);
                }
            }
        }
        Value::Nothing
    });
}

/// Overwrites up to some bytes from `target` on, with any numbers and with these pointers.
fn scribble(cx: &mut Context, target: &Value, pointers: &Value, bytes: &Value) {
    numbers::through(cx, target, |cx, id, offset| {
        let start = cx.constant_offset(offset);
        if let Some(start) = start.filter(|_| cx.origin(id) == Origin::Stack) {
            let end = start.saturating_add(highest(cx, bytes));
            memory::scatter_within(cx, id, Range::new(start, end.max(start + 1) - 1), pointers);
            return Value::Nothing;
        }
        let somewhere = Value::One(Leaf::Inside(id));
        access::store_somewhere(cx, &somewhere, Ty::Int(8));
        if *pointers != Value::Nothing && cx.may_hold_pointers(id) {
            access::store(cx, &somewhere, pointers, Ty::Ptr);
        }
        Value::Nothing
    });
}

/// An upper limit for a count of bytes.
fn highest(cx: &mut Context, bytes: &Value) -> i64 {
    let highest = |cx: &mut Context, (guard, leaf)| {
        let here = cx.under(guard, Context::here);
        if let Leaf::Number(term) = leaf { cx.algebra.range_under(term, here).high } else { i64::MAX }
    };
    cx.cases(bytes).into_iter().map(|case| highest(cx, case)).max().unwrap_or(i64::MAX)
}

/// Any pointer that an object may hold.
fn pointers_in(cx: &mut Context, id: ObjectId) -> Value {
    if cx.may_hold_pointers(id) { access::load(cx, &Value::One(Leaf::Inside(id)), Ty::Ptr) } else { Value::Nothing }
}

/// The contents of some bytes, with offsets counted from their start. Together they cover all of the bytes.
fn pieces(cx: &mut Context, id: ObjectId, offset: Option<Term>, count: i64) -> Option<Vec<Cell>> {
    let start = cx.constant_offset(offset)?;
    let (end, object) = (start + count, cx.object(id));
    let mut places: Vec<(i64, Ty)> = object.cells.known.iter().map(|cell| (cell.offset, cell.ty)).collect();
    match cx.origin(id) {
        Origin::Foreign(_, Role::Raw | Role::Translation) => {
            return Some(vec![Cell {
                offset: 0,
                ty: Ty::Other(count as u32),
                value: access::load(cx, &Value::One(Leaf::Inside(id)), Ty::Int(8)),
            }]);
        }
        Origin::Global(global) if object.cells.initial == Value::One(Leaf::Initializer(global)) => {
            if !object.cells.is_untouched() {
                return None;
            }
            for (at, piece) in &cx.code.program[global].initializer.as_ref()?.pieces {
                match piece {
                    Piece::Scalar(ty, _) => places.push((*at as i64, *ty)),
                    Piece::Bytes(bytes) => {
                        places.extend((0..bytes.len() as i64).map(|index| (*at as i64 + index, Ty::Int(8))))
                    }
                    Piece::Relative(_) | Piece::Opaque(_) => return None,
                }
            }
        }
        _ if cx.identity(id).is_r_object() => {
            if !cx.must_have_type(id, &[Type::Integer, Type::Logical])
                || count > 4 * MAX_COPIED_ELEMENTS
                || start < layout::DATA
            {
                return None;
            }
            places = (start..end).step_by(4).map(|at| (at, Ty::Int(32))).collect();
        }
        _ => {}
    }
    let mut pieces = Vec::new();
    let mut next = start;
    for (at, ty) in places.into_iter().chain([(end, Ty::Void)]) {
        let (from, to) = (at.max(start), at.saturating_add(ty.bytes().into()).min(end));
        if from.min(end) > next {
            let ty = Ty::Other((from.min(end) - next) as u32);
            let value = match cells::unlisted(cx, &object.cells, ty) {
                Value::One(Leaf::Initializer(_)) => cx.int(0),
                value if value.leaves().any(|leaf| matches!(leaf, Leaf::Initializer(_) | Leaf::Entry(..))) => {
                    return None;
                }
                value => value,
            };
            pieces.push(Cell { offset: next - start, ty, value });
            next = from.min(end);
        }
        if from < to {
            let ty = if to - from == i64::from(ty.bytes()) { ty } else { Ty::Other((to - from) as u32) };
            let at = cx.algebra.terms.int(from);
            pieces.push(Cell { offset: from - start, ty, value: memory::read(cx, id, Some(at), ty, None) });
            next = to;
        }
    }
    Some(pieces)
}
