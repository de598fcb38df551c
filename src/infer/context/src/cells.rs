//! Taking values out of an object's cells and putting them in, at known offsets.

use crate::prelude::*;
use sextant_state::{Cell, Cells};

pub fn little_endian(bytes: &[u8]) -> i64 {
    let mut padded = [if bytes.last().is_some_and(|&last| last >= 0x80) { 0xff } else { 0 }; 8];
    padded[..bytes.len()].copy_from_slice(bytes);
    i64::from_le_bytes(padded)
}

pub fn may_hold_pointer(ty: Ty) -> bool {
    matches!(ty, Ty::Ptr | Ty::Int(64) | Ty::Other(_))
}

/// What lies at an offset that no known cell covers.
pub fn unlisted(cx: &mut Context, cells: &Cells, ty: Ty) -> Value {
    match cells.spoiled_for(ty) {
        Some(why) if ty != Ty::Ptr => Value::unknown(why),
        _ if may_hold_pointer(ty) && matches!(cells.written, Value::One(Leaf::Unknown(_))) => cells.written.clone(),
        _ if may_hold_pointer(ty) => cx.either(&cells.initial, &cells.written),
        _ => cells.initial.clone(),
    }
}

/// What lies at a constant offset, with its `Entry` and `Initializer` leaves not yet followed.
pub fn stored_at(cx: &mut Context, cells: &Cells, offset: i64, ty: Ty) -> Value {
    let end = offset.saturating_add(ty.bytes().into());
    let found = &cells.known[cells.overlapping(offset, end)];
    let is_float = |ty| matches!(ty, Ty::Float(_));
    match found {
        [] => return unlisted(cx, cells, ty),
        // Such a cell is a run of like values.
        [cell @ Cell { ty: Ty::Other(_), .. }] if cell.offset <= offset && end <= cell.end() => {
            return cell.value.clone();
        }
        [cell] if cell.offset == offset && cell.end() == end && is_float(cell.ty) == is_float(ty) => {
            return cell.value.clone();
        }
        _ => {}
    }
    let bytes: Option<Vec<u8>> = (offset..end.min(offset + 8)).map(|at| constant_byte(cx, found, at)).collect();
    match (bytes, ty) {
        (Some(bytes), Ty::Int(_) | Ty::Ptr) => cx.int(little_endian(&bytes)),
        _ => {
            found.iter().for_each(|cell| cx.escape(&cell.value));
            cx.unknown(Cause::NotModelled, "it is read with another width than it was stored")
        }
    }
}

fn constant_byte(cx: &Context, cells: &[Cell], at: i64) -> Option<u8> {
    let cell = cells.iter().find(|cell| (cell.offset..cell.end()).contains(&at))?;
    let Value::One(leaf) = cell.value else { return None };
    match (cx.constant_of(leaf)?, cell.ty) {
        (0, _) => Some(0),
        (value, Ty::Int(_)) => Some(value.to_le_bytes()[(at - cell.offset) as usize]),
        _ => None,
    }
}

/// Puts a value at a known offset, in place of what was there.
pub fn place(cx: &mut Context, cells: &mut Cells, offset: i64, ty: Ty, value: Value) {
    let new = Cell { offset, ty, value };
    let replaced = cells.overlapping(offset, new.end());
    let mut remnant = |cell: &Cell, start: i64, end: i64| {
        (start < end).then(|| {
            let is_run = matches!(cell.ty, Ty::Other(_)) || cell.value == Value::number(cx.zero);
            let value = if is_run { cell.value.clone() } else { lose_value(cx, &cell.value) };
            Cell { offset: start, ty: Ty::Other((end - start) as u32), value }
        })
    };
    let old = &cells.known[replaced.clone()];
    let before = old.first().and_then(|cell| remnant(cell, cell.offset, offset));
    let after = old.last().and_then(|cell| remnant(cell, new.end(), cell.end()));
    cells.known.splice(replaced, before.into_iter().chain([new]).chain(after));
}

fn lose_value(cx: &mut Context, value: &Value) -> Value {
    cx.escape(value);
    cx.unknown(Cause::NotModelled, "it is partly overwritten")
}
