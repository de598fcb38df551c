//! `memcpy`, `memset`, and values of struct type, which are pointers to copies that nothing else can reach.

use super::{Machine, Touch, layout};
use crate::domain::{Cell, Facets, Leaf, Object, ObjectId, Origin, Role, Value};
use sextant_ir::{Piece, Ty};
use sextant_shape::{Range, Term, Type};

/// A longer copy isn't followed cell by cell.
const MAX_COPIED_BYTES: i64 = 16_384;
/// Nor is a copy of more elements of an R vector.
const MAX_COPIED_ELEMENTS: i64 = 16;

impl Machine {
    pub(super) fn copy_to_stack(&mut self, source: &Value, bytes: i64) -> Value {
        let copy = self.allocate(Origin::Stack, Object::memory(Value::Nothing));
        let (copy, bytes) = (self.reference(copy), self.int(bytes));
        if *source != Value::Nothing {
            self.copy_memory(&copy, source, &bytes);
        }
        copy
    }

    pub fn copy_memory(&mut self, target: &Value, source: &Value, bytes: &Value) {
        [target, source].into_iter().for_each(|pointer| self.note_span(pointer, bytes));
        let count = self.as_constant(bytes).filter(|count| (0..=MAX_COPIED_BYTES).contains(count));
        if !source.leaves().any(|leaf| leaf.object().is_some()) {
            return self.fill_memory(target, None, bytes);
        }
        self.through(source, |machine, id, offset| {
            match count.and_then(|count| machine.pieces(id, offset, count)) {
                Some(pieces) => machine.store_pieces(target, pieces),
                None => {
                    let pointers = machine.pointers_in(id);
                    machine.scribble(target, &pointers, bytes);
                }
            }
            Value::Nothing
        });
    }

    /// `memset`; `None` for bytes that are unknown.
    pub fn fill_memory(&mut self, target: &Value, byte: Option<i64>, bytes: &Value) {
        self.note_span(target, bytes);
        let value = if byte == Some(0) { self.int(0) } else { self.data_dependent() };
        match self.as_constant(bytes).and_then(|count| u32::try_from(count).ok()) {
            Some(0) => {}
            Some(count) => self.store_pieces(target, vec![Cell { offset: 0, ty: Ty::Other(count), value }]),
            None => self.scribble(target, &value, bytes),
        }
    }

    fn store_pieces(&mut self, target: &Value, pieces: Vec<Cell>) {
        self.through(target, |machine, id, offset| {
            let start = machine.constant_offset(offset);
            let is_memory =
                matches!(machine.identity(id).origin, Origin::Stack | Origin::Heap { .. } | Origin::Global(_));
            match start.filter(|_| is_memory) {
                Some(start) => machine.update(id, |machine, object| {
                    object.cells.latest = None;
                    let bytes = Range::new(start, start + pieces.last().map_or(0, Cell::end) - 1);
                    machine.accesses.note_bytes(id, Touch::Write, Facets::CONTENTS, bytes);
                    pieces.iter().for_each(|piece| {
                        machine.place(&mut object.cells, start + piece.offset, piece.ty, piece.value.clone())
                    });
                }),
                None => {
                    let base = Value::One(offset.map_or(Leaf::Inside(id), |offset| Leaf::Pointer(id, offset)));
                    for piece in &pieces {
                        let address = machine.field(&base, piece.offset);
                        machine.store(&address, &piece.value, piece.ty);
                    }
                }
            }
            Value::Nothing
        });
    }

    /// Overwrites up to some bytes from `target` on, with any numbers and with these pointers.
    fn scribble(&mut self, target: &Value, pointers: &Value, bytes: &Value) {
        self.through(target, |machine, id, offset| {
            let start = machine.constant_offset(offset);
            if let Some(start) = start.filter(|_| machine.identity(id).origin == Origin::Stack) {
                let end = start.saturating_add(machine.highest(bytes));
                machine.scatter_within(id, Range::new(start, end.max(start + 1) - 1), pointers);
                return Value::Nothing;
            }
            let somewhere = Value::One(Leaf::Inside(id));
            machine.store_somewhere(&somewhere, Ty::Int(8));
            if *pointers != Value::Nothing && machine.may_hold_pointers(id) {
                machine.store(&somewhere, pointers, Ty::Ptr);
            }
            Value::Nothing
        });
    }

    /// An upper limit for a count of bytes.
    fn highest(&mut self, bytes: &Value) -> i64 {
        let highest = |machine: &mut Machine, (guard, leaf)| {
            let here = machine.under(guard, Machine::here);
            if let Leaf::Number(term) = leaf { machine.algebra.range_under(term, here).high } else { i64::MAX }
        };
        self.cases(bytes).into_iter().map(|case| highest(self, case)).max().unwrap_or(i64::MAX)
    }

    pub fn may_hold_pointers(&mut self, id: ObjectId) -> bool {
        let numeric = self
            .object_has_type(id, &[Type::Logical, Type::Integer, Type::Double, Type::Complex, Type::Raw, Type::Char]);
        !self.identity(id).is_r_object() || !self.certain(numeric)
    }

    /// Any pointer that an object may hold.
    fn pointers_in(&mut self, id: ObjectId) -> Value {
        if self.may_hold_pointers(id) { self.load(&Value::One(Leaf::Inside(id)), Ty::Ptr) } else { Value::Nothing }
    }

    /// The contents of some bytes, with offsets counted from their start. Together they cover all of the bytes.
    fn pieces(&mut self, id: ObjectId, offset: Option<Term>, count: i64) -> Option<Vec<Cell>> {
        let start = self.constant_offset(offset)?;
        let (end, object) = (start + count, self.object(id));
        let mut places: Vec<(i64, Ty)> = object.cells.known.iter().map(|cell| (cell.offset, cell.ty)).collect();
        match self.identity(id).origin {
            Origin::Foreign(_, Role::Raw | Role::Translation) => {
                return Some(vec![Cell {
                    offset: 0,
                    ty: Ty::Other(count as u32),
                    value: self.load(&Value::One(Leaf::Inside(id)), Ty::Int(8)),
                }]);
            }
            Origin::Global(global) if object.cells.initial == Value::One(Leaf::Initializer(global)) => {
                if !object.cells.is_untouched() {
                    return None;
                }
                for (at, piece) in &self.code.program[global].initializer.as_ref()?.pieces {
                    match piece {
                        Piece::Scalar(ty, _) => places.push((*at as i64, *ty)),
                        Piece::Bytes(bytes) => {
                            places.extend((0..bytes.len() as i64).map(|index| (*at as i64 + index, Ty::Int(8))))
                        }
                        Piece::Relative(_) | Piece::Opaque(_) => return None,
                    }
                }
            }
            _ if self.identity(id).is_r_object() => {
                let integers = self.object_has_type(id, &[Type::Integer, Type::Logical]);
                if !self.certain(integers) || count > 4 * MAX_COPIED_ELEMENTS || start < layout::DATA {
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
                let value = match self.unlisted(&object.cells, ty) {
                    Value::One(Leaf::Initializer(_)) => self.int(0),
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
                let at = self.algebra.terms.int(from);
                pieces.push(Cell { offset: from - start, ty, value: self.read(id, Some(at), ty, None) });
                next = to;
            }
        }
        Some(pieces)
    }
}
