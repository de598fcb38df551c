//! Reading and writing an object's contents, by byte offset.

use crate::memory;
use sextant_context::prelude::*;
use sextant_context::{aliasing, cells, gather, havoc, record};
use sextant_state::{Cells, Change};

/// Beyond this many cells in one object, a store counts as one to an unknown offset.
/// A trace keeps a copy of the cells for each store, so its size grows with the square of this.
const MAX_CELLS: usize = 512;
/// Loading leaves no trace, and may fill long tables.
const MAX_LOADING_CELLS: usize = 4096;
/// A load at an unknown offset from more numbers than this is just unknown.
const MAX_TABLE: usize = 8;

/// Reads an object's contents. `role` is what a pointer there is known to be.
pub fn read(cx: &mut Context, id: ObjectId, offset: Option<Term>, ty: Ty, role: Option<Role>) -> Value {
    let object = cx.object(id);
    let cells = &object.cells;
    let constant = cx.constant_offset(offset);
    let stored = match (constant, &cells.latest) {
        (Some(offset), _) => cells::stored_at(cx, cells, offset, ty),
        (None, Some((latest, value))) if offset == Some(*latest) && cells::may_hold_pointer(ty) => value.clone(),
        (None, _) => {
            let mut any = stored_anywhere(cx, cells, offset_range(cx, offset), ty).cases();
            any.retain(|case| !case.1.object().is_some_and(|held| memory::was_found_elsewhere(cx, held, offset)));
            Value::of(&any, true)
        }
    };
    if cx.footprint.is_on() && !matches!(stored, Value::One(Leaf::Unknown(_))) {
        cx.footprint.note_bytes(id, Touch::Read, Facets::loaded(ty), bytes_at(cx, offset, ty));
    }
    let value = cx.map(&stored, |cx, leaf| match leaf {
        Leaf::Entry(source, sharing) => memory::entry_contents(cx, id, source, sharing, offset, ty, role),
        Leaf::Initializer(global) => memory::initial_contents(cx, global, offset, ty),
        Leaf::Pointer(..) | Leaf::Inside(_) if !cells::may_hold_pointer(ty) => cx.data_dependent(),
        Leaf::Unknown(why) if ty == Ty::Ptr && role.is_some() => {
            let opaque = cx.opaque(why, role.unwrap_or(Role::Object));
            cx.reference(opaque)
        }
        leaf => Value::One(leaf),
    });
    // An unknown integer gets a symbol, so that later loads agree with this one.
    if let (Value::One(Leaf::Unknown(_)), Some(offset), Ty::Int(32 | 64)) = (&stored, constant, ty)
        && !cx.identity(id).many
        && !cx.footprint.is_on()
        && !matches!(cx.origin(id), Origin::Foreign(..))
        && cells.known[cells.overlapping(offset, offset + i64::from(ty.bytes()))]
            .iter()
            .all(|cell| cell.ty == ty || cell.value == stored)
    {
        let symbol = cx.materialize(value, ty);
        cx.unguarded(|cx| cx.update(id, |cx, object| cells::place(cx, &mut object.cells, offset, ty, symbol.clone())));
        return symbol;
    }
    value
}

fn offset_range(cx: &Context, offset: Option<Term>) -> Range {
    offset.map_or(Range::ALL, |offset| cx.algebra.terms.range(offset))
}

fn bytes_at(cx: &Context, offset: Option<Term>, ty: Ty) -> Range {
    offset_range(cx, offset).plus(Range::new(0, i64::from(ty.bytes()) - 1))
}

fn stored_anywhere(cx: &mut Context, cells: &Cells, offsets: Range, ty: Ty) -> Value {
    let mut value = cells::unlisted(cx, cells, ty);
    let reached = &cells.known[cells.overlapping(offsets.low, offsets.high.saturating_add(ty.bytes().into()))];
    let is_short_table =
        value == Value::Nothing && (1..=MAX_TABLE).contains(&reached.len()) && reached.iter().all(|cell| cell.ty == ty);
    let is_untouched = reached.is_empty() && value != Value::Nothing;
    if !cells::may_hold_pointer(ty) && !is_short_table && !is_untouched {
        return cx.data_dependent();
    }
    for cell in reached.iter().filter(|cell| cell.ty == ty || cells::may_hold_pointer(cell.ty)) {
        value = cx.either(&value, &cell.value);
    }
    value
}

/// Changes an object's contents.
pub fn write(cx: &mut Context, id: ObjectId, offset: Option<Term>, value: &Value, ty: Ty) {
    let object = cx.object(id);
    let is_number = value.leaves().all(|leaf| leaf.object().is_none() && !matches!(leaf, Leaf::Function(_)));
    let facets = match ty {
        Ty::Int(64) | Ty::Other(_) if is_number && object.kind != Value::Nothing => Facets::NUMBERS,
        ty => Facets::stored(ty),
    };
    if object.kind == Value::Nothing {
        cx.footprint.note_bytes(id, Touch::Write, Facets::CONTENTS, bytes_at(cx, offset, ty));
    }
    record::change(cx, id, Change::Seen, facets);
    let constant = cx.constant_offset(offset);
    let most_cells = if cx.is_loading() { MAX_LOADING_CELLS } else { MAX_CELLS };
    let exact = constant.filter(|_| object.cells.known.len() < most_cells);
    let spoiled = object.cells.spoiled.is_some_and(|(spoiled, _)| spoiled & facets == facets);
    let is_float = matches!(ty, Ty::Float(_));
    if !(spoiled && object.cells.known.is_empty() && (is_float || exact.is_none())) {
        let offsets = offset_range(cx, offset);
        cx.update(id, |cx, object| {
            let cells = &mut object.cells;
            match exact {
                Some(at) if !is_float || !cells.overlapping(at, at + 8).is_empty() => {
                    cells::place(cx, cells, at, ty, value.clone())
                }
                _ => scatter(cx, cells, offsets, facets, value, ty),
            }
            if facets.overlaps(Facets::POINTERS) {
                cells.latest =
                    offset.filter(|_| constant.is_none() && ty == Ty::Ptr).map(|offset| (offset, value.clone()));
            }
        });
    }
    aliasing::spread(cx, id, facets, None);
}

/// Overwrites any of some bytes of a local variable, with any numbers and with these pointers.
pub fn scatter_within(cx: &mut Context, id: ObjectId, offsets: Range, pointers: &Value) {
    let facets = if *pointers == Value::Nothing { Facets::NUMBERS } else { Facets::CONTENTS };
    record::store(cx, id, None, Ty::Int(8));
    cx.footprint.note_bytes(id, Touch::Write, Facets::CONTENTS, offsets);
    cx.update(id, |cx, object| {
        object.cells.latest = None;
        scatter(cx, &mut object.cells, offsets, facets, pointers, Ty::Int(8))
    });
}

/// A store that may hit any of some offsets.
fn scatter(cx: &mut Context, cells: &mut Cells, offsets: Range, facets: Facets, value: &Value, ty: Ty) {
    let reached = cells.overlapping(offsets.low, offsets.high.saturating_add(ty.bytes().into()));
    if facets.overlaps(Facets::POINTERS) {
        let mut stored = value.cases();
        // A number among pointers is kept only as far as that it is one.
        for (_, leaf) in &mut stored {
            if matches!(*leaf, Leaf::Number(term) if term != cx.zero) {
                *leaf = Leaf::Unknown(cx.why(Cause::Data, "it depends on the data"));
            }
        }
        let stored = gather::cases(cx, stored, true);
        for cell in cells.known[reached.clone()].iter_mut().filter(|cell| cells::may_hold_pointer(cell.ty)) {
            cell.value = cx.either(&cell.value, &stored);
        }
        cells.written = cx.either(&cells.written, &stored);
    }
    if facets.overlaps(Facets::NUMBERS) {
        let why = cx.why(Cause::Data, "it depends on the data");
        let mut part = Cells { known: cells.known[reached.clone()].to_vec(), ..Cells::filled_with(Value::Nothing) };
        havoc::cells(&mut part, facets & Facets::NUMBERS, why);
        cells.known.splice(reached, part.known);
        cells.spoil(facets, why);
    }
}
