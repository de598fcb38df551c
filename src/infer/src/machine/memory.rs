//! Loads and stores, by base and byte offset.

use super::forget::blur_cells;
use super::{Machine, Touch, layout};
use crate::contract::{Change, Use};
use crate::domain::{Cell, Cells, Facets, Leaf, ObjectId, Origin, Role, Value};
use sextant_ir::Ty;
use sextant_shape::{Cause, Range, Term};

/// Beyond this many cells in one object, a store counts as one to an unknown offset.
/// A trace keeps a copy of the cells for each store, so its size grows with the square of this.
const MAX_CELLS: usize = 512;
/// Loading leaves no trace, and may fill long tables.
const MAX_LOADING_CELLS: usize = 4096;
/// A load at an unknown offset from more numbers than this is just unknown.
const MAX_TABLE: usize = 8;

fn may_hold_pointer(ty: Ty) -> bool {
    matches!(ty, Ty::Ptr | Ty::Int(64) | Ty::Other(_))
}

impl Machine {
    /// Handles each object and offset that a pointer may lead to; `None` for an offset that is unknown.
    pub fn through(
        &mut self,
        pointer: &Value,
        mut work: impl FnMut(&mut Machine, ObjectId, Option<Term>) -> Value,
    ) -> Value {
        self.map(pointer, |machine, leaf| match leaf {
            Leaf::Pointer(id, offset) => work(machine, id, Some(offset)),
            Leaf::Inside(id) => work(machine, id, None),
            // The first page is never mapped, so this is a null pointer plus a field's offset.
            _ if machine.constant_of(leaf).is_some_and(|address| (0..4096).contains(&address)) => {
                machine.observe_null_access();
                Value::Nothing
            }
            // Nor is any address computed from the arguments' sizes alone.
            Leaf::Number(size)
                if machine.constant_of(leaf).is_none() && machine.algebra.terms.newest_symbol(size) == 0 =>
            {
                Value::Nothing
            }
            _ => {
                let why = if let Leaf::Unknown(why) = leaf {
                    why
                } else {
                    machine.why(Cause::NotModelled, "it is reached through a computed address")
                };
                let id = machine.outsider(why, Role::Raw);
                work(machine, id, None)
            }
        })
    }

    pub fn constant_offset(&self, offset: Option<Term>) -> Option<i64> {
        self.algebra.terms.constant(offset?)
    }

    /// The index of the element at a byte offset in an R vector.
    pub fn index_at(&mut self, offset: Term, element_bytes: i64) -> Option<Term> {
        let terms = &mut self.algebra.terms;
        let (from_data, size) = (terms.shift(offset, -layout::DATA), terms.int(element_bytes));
        terms.divide_exactly(from_data, size)
    }

    fn header_offset(&self, id: ObjectId, offset: Option<Term>) -> Option<i64> {
        let offset = self.constant_offset(offset)?;
        (self.identity(id).is_r_object() && (0..layout::DATA).contains(&offset)).then_some(offset)
    }

    pub fn load(&mut self, address: &Value, ty: Ty) -> Value {
        if let Ty::Aggregate(bytes) = ty {
            return self.copy_to_stack(address, bytes.into());
        }
        self.through(address, |machine, id, offset| {
            machine.observe_load(id, offset, ty);
            machine.note_access(id, offset, ty);
            if let Origin::Foreign(path, Role::Raw | Role::Translation) = machine.identity(id).origin {
                return Value::unknown(machine.why_unstated(path));
            }
            let header = machine.header_offset(id, offset).and_then(|offset| machine.load_header(id, offset, ty));
            let value = header.unwrap_or_else(|| machine.read(id, offset, ty, None));
            if ty == Ty::Ptr {
                machine.note_uses(&value, [Use::Reached]);
            }
            value
        })
    }

    /// A load through one of so many addresses that their conditions overflow costs only its own value.
    pub(super) fn load_or_give_up(&mut self, address: &Value, ty: Ty) -> Value {
        if matches!(address, Value::One(_)) || self.algebra.conds.has_overflowed() {
            return self.load(address, ty);
        }
        let (before, mark) = (self.state.clone(), self.trace_mark());
        let loaded = self.load(address, ty);
        let loaded = self.settle(loaded, ty);
        if !self.algebra.conds.take_overflow() {
            return loaded;
        }
        self.state = before;
        self.rewind_trace(mark);
        self.escape(address);
        self.unknown(Cause::Limit, "it has too many possible values")
    }

    /// Reads an object's contents. `role` is what a pointer there is known to be.
    pub fn read(&mut self, id: ObjectId, offset: Option<Term>, ty: Ty, role: Option<Role>) -> Value {
        let object = self.object(id);
        let cells = &object.cells;
        let constant = self.constant_offset(offset);
        let stored = match (constant, &cells.latest) {
            (Some(offset), _) => self.stored_at(cells, offset, ty),
            (None, Some((latest, value))) if offset == Some(*latest) && may_hold_pointer(ty) => value.clone(),
            (None, _) => {
                let mut any = self.stored_anywhere(cells, self.offset_range(offset), ty).cases();
                any.retain(|case| !case.1.object().is_some_and(|held| self.was_found_elsewhere(held, offset)));
                Value::of(&any, true)
            }
        };
        if self.accesses.is_on && !matches!(stored, Value::One(Leaf::Unknown(_))) {
            self.accesses.note_bytes(id, Touch::Read, Facets::loaded(ty), self.bytes_at(offset, ty));
        }
        let value = self.map(&stored, |machine, leaf| match leaf {
            Leaf::Entry(source, sharing) => machine.entry_contents(id, source, sharing, offset, ty, role),
            Leaf::Initializer(global) => machine.initial_contents(global, offset, ty),
            Leaf::Pointer(..) | Leaf::Inside(_) if !may_hold_pointer(ty) => machine.data_dependent(),
            Leaf::Unknown(why) if ty == Ty::Ptr && role.is_some() => {
                let outsider = machine.outsider(why, role.unwrap_or(Role::Object));
                machine.reference(outsider)
            }
            leaf => Value::One(leaf),
        });
        // An unknown integer gets a symbol, so that later loads agree with this one.
        if let (Value::One(Leaf::Unknown(_)), Some(offset), Ty::Int(32 | 64)) = (&stored, constant, ty)
            && !self.identity(id).many
            && !self.accesses.is_on
            && !matches!(self.identity(id).origin, Origin::Foreign(..))
            && cells.known[cells.overlapping(offset, offset + i64::from(ty.bytes()))]
                .iter()
                .all(|cell| cell.ty == ty || cell.value == stored)
        {
            let symbol = self.settle(value, ty);
            self.unguarded(|machine| {
                machine.update(id, |machine, object| machine.place(&mut object.cells, offset, ty, symbol.clone()))
            });
            return symbol;
        }
        value
    }

    fn offset_range(&self, offset: Option<Term>) -> Range {
        offset.map_or(Range::ALL, |offset| self.algebra.terms.range(offset))
    }

    fn bytes_at(&self, offset: Option<Term>, ty: Ty) -> Range {
        self.offset_range(offset).plus(Range::new(0, i64::from(ty.bytes()) - 1))
    }

    /// What lies at an offset that no known cell covers.
    pub(super) fn unlisted(&mut self, cells: &Cells, ty: Ty) -> Value {
        match cells.spoiled_for(ty) {
            Some(why) if ty != Ty::Ptr => Value::unknown(why),
            _ if may_hold_pointer(ty) && matches!(cells.written, Value::One(Leaf::Unknown(_))) => cells.written.clone(),
            _ if may_hold_pointer(ty) => self.either(&cells.initial, &cells.written),
            _ => cells.initial.clone(),
        }
    }

    /// What lies at a constant offset, with its `Entry` and `Initializer` leaves not yet followed.
    pub fn stored_at(&mut self, cells: &Cells, offset: i64, ty: Ty) -> Value {
        let end = offset.saturating_add(ty.bytes().into());
        let found = &cells.known[cells.overlapping(offset, end)];
        let is_float = |ty| matches!(ty, Ty::Float(_));
        match found {
            [] => return self.unlisted(cells, ty),
            // Such a cell is a run of like values.
            [cell @ Cell { ty: Ty::Other(_), .. }] if cell.offset <= offset && end <= cell.end() => {
                return cell.value.clone();
            }
            [cell] if cell.offset == offset && cell.end() == end && is_float(cell.ty) == is_float(ty) => {
                return cell.value.clone();
            }
            _ => {}
        }
        let bytes: Option<Vec<u8>> = (offset..end.min(offset + 8)).map(|at| self.constant_byte(found, at)).collect();
        match (bytes, ty) {
            (Some(bytes), Ty::Int(_) | Ty::Ptr) => self.int(super::globals::little_endian(&bytes)),
            _ => {
                found.iter().for_each(|cell| self.escape(&cell.value));
                self.unknown(Cause::NotModelled, "it is read with another width than it was stored")
            }
        }
    }

    pub(super) fn constant_byte(&self, cells: &[Cell], at: i64) -> Option<u8> {
        let cell = cells.iter().find(|cell| (cell.offset..cell.end()).contains(&at))?;
        let Value::One(leaf) = cell.value else { return None };
        match (self.constant_of(leaf)?, cell.ty) {
            (0, _) => Some(0),
            (value, Ty::Int(_)) => Some(value.to_le_bytes()[(at - cell.offset) as usize]),
            _ => None,
        }
    }

    fn stored_anywhere(&mut self, cells: &Cells, offsets: Range, ty: Ty) -> Value {
        let mut value = self.unlisted(cells, ty);
        let reached = &cells.known[cells.overlapping(offsets.low, offsets.high.saturating_add(ty.bytes().into()))];
        let is_short_table = value == Value::Nothing
            && (1..=MAX_TABLE).contains(&reached.len())
            && reached.iter().all(|cell| cell.ty == ty);
        let is_untouched = reached.is_empty() && value != Value::Nothing;
        if !may_hold_pointer(ty) && !is_short_table && !is_untouched {
            return self.data_dependent();
        }
        for cell in reached.iter().filter(|cell| cell.ty == ty || may_hold_pointer(cell.ty)) {
            value = self.either(&value, &cell.value);
        }
        value
    }

    pub fn store(&mut self, address: &Value, value: &Value, ty: Ty) {
        if let Ty::Aggregate(bytes) = ty {
            let bytes = self.int(bytes.into());
            return self.copy_memory(address, value, &bytes);
        }
        self.through(address, |machine, id, offset| {
            machine.observe_store(id, offset, ty);
            machine.note_change(id, Change::Seen, Facets::stored(ty));
            machine.note_access(id, offset, ty);
            if let Origin::Foreign(path, Role::Raw) = machine.identity(id).origin {
                machine.escape(value);
                let why = machine.why_unstated(path);
                machine.forget_exposed(Facets::stored(ty), Facets::stored(ty), why);
                machine.spread_from_raw(id, Facets::stored(ty));
            } else if !machine
                .header_offset(id, offset)
                .is_some_and(|offset| machine.store_header(id, offset, value, ty))
            {
                machine.write(id, offset, value, ty);
            }
            Value::Nothing
        });
    }

    /// Stores unknown contents at unknown offsets of whatever a pointer points into.
    pub fn store_somewhere(&mut self, pointer: &Value, ty: Ty) {
        let (somewhere, unknown) = (self.somewhere_in(pointer), self.data_dependent());
        self.store(&somewhere, &unknown, ty);
    }

    /// Changes an object's contents.
    pub fn write(&mut self, id: ObjectId, offset: Option<Term>, value: &Value, ty: Ty) {
        let object = self.object(id);
        let is_number = value.leaves().all(|leaf| leaf.object().is_none() && !matches!(leaf, Leaf::Function(_)));
        let facets = match ty {
            Ty::Int(64) | Ty::Other(_) if is_number && object.kind != Value::Nothing => Facets::NUMBERS,
            ty => Facets::stored(ty),
        };
        if object.kind == Value::Nothing {
            self.accesses.note_bytes(id, Touch::Write, Facets::CONTENTS, self.bytes_at(offset, ty));
        }
        self.note_change(id, Change::Seen, facets);
        let constant = self.constant_offset(offset);
        let most_cells = if self.is_loading() { MAX_LOADING_CELLS } else { MAX_CELLS };
        let exact = constant.filter(|_| object.cells.known.len() < most_cells);
        let spoiled = object.cells.spoiled.is_some_and(|(spoiled, _)| spoiled & facets == facets);
        let is_float = matches!(ty, Ty::Float(_));
        if !(spoiled && object.cells.known.is_empty() && (is_float || exact.is_none())) {
            let offsets = self.offset_range(offset);
            self.update(id, |machine, object| {
                let cells = &mut object.cells;
                match exact {
                    Some(at) if !is_float || !cells.overlapping(at, at + 8).is_empty() => {
                        machine.place(cells, at, ty, value.clone())
                    }
                    _ => machine.scatter(cells, offsets, facets, value, ty),
                }
                if facets.overlaps(Facets::POINTERS) {
                    cells.latest =
                        offset.filter(|_| constant.is_none() && ty == Ty::Ptr).map(|offset| (offset, value.clone()));
                }
            });
        }
        self.spread(id, facets, None);
    }

    /// Puts a value at a known offset, in place of what was there.
    pub fn place(&mut self, cells: &mut Cells, offset: i64, ty: Ty, value: Value) {
        let new = Cell { offset, ty, value };
        let replaced = cells.overlapping(offset, new.end());
        let mut remnant = |cell: &Cell, start: i64, end: i64| {
            (start < end).then(|| {
                let is_run = matches!(cell.ty, Ty::Other(_)) || cell.value == Value::number(self.zero);
                let value = if is_run { cell.value.clone() } else { self.lose_value(&cell.value) };
                Cell { offset: start, ty: Ty::Other((end - start) as u32), value }
            })
        };
        let old = &cells.known[replaced.clone()];
        let before = old.first().and_then(|cell| remnant(cell, cell.offset, offset));
        let after = old.last().and_then(|cell| remnant(cell, new.end(), cell.end()));
        cells.known.splice(replaced, before.into_iter().chain([new]).chain(after));
    }

    fn lose_value(&mut self, value: &Value) -> Value {
        self.escape(value);
        self.unknown(Cause::NotModelled, "it is partly overwritten")
    }

    /// Overwrites any of some bytes of a local variable, with any numbers and with these pointers.
    pub(super) fn scatter_within(&mut self, id: ObjectId, offsets: Range, pointers: &Value) {
        let facets = if *pointers == Value::Nothing { Facets::NUMBERS } else { Facets::CONTENTS };
        self.observe_store(id, None, Ty::Int(8));
        self.accesses.note_bytes(id, Touch::Write, Facets::CONTENTS, offsets);
        self.update(id, |machine, object| {
            object.cells.latest = None;
            machine.scatter(&mut object.cells, offsets, facets, pointers, Ty::Int(8))
        });
    }

    /// A store that may hit any of some offsets.
    fn scatter(&mut self, cells: &mut Cells, offsets: Range, facets: Facets, value: &Value, ty: Ty) {
        let reached = cells.overlapping(offsets.low, offsets.high.saturating_add(ty.bytes().into()));
        if facets.overlaps(Facets::POINTERS) {
            let mut stored = value.cases();
            // A number among pointers is kept only as far as that it is one.
            for (_, leaf) in &mut stored {
                if matches!(*leaf, Leaf::Number(term) if term != self.zero) {
                    *leaf = Leaf::Unknown(self.why(Cause::Data, "it depends on the data"));
                }
            }
            let stored = self.gather(stored, true);
            for cell in cells.known[reached.clone()].iter_mut().filter(|cell| may_hold_pointer(cell.ty)) {
                cell.value = self.either(&cell.value, &stored);
            }
            cells.written = self.either(&cells.written, &stored);
        }
        if facets.overlaps(Facets::NUMBERS) {
            let why = self.why(Cause::Data, "it depends on the data");
            let mut part = Cells { known: cells.known[reached.clone()].to_vec(), ..Cells::filled_with(Value::Nothing) };
            blur_cells(&mut part, facets & Facets::NUMBERS, why);
            cells.known.splice(reached, part.known);
            cells.spoil(facets, why);
        }
    }
}
