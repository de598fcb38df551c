//! Global variables: R's own, which are constants, and the program's, which are known only if nothing changes them.

use super::Machine;
use crate::domain::{Cell, Constant, Facets, Leaf, Object, ObjectId, Origin, Value, Why};
use sextant_library::{RGlobal, r_global};

use sextant_ir::{GlobalId, Initializer, Operand, Piece, Ty};
use sextant_shape::{Algebra, Cause, Cond, Name, Term};

/// A load at an unknown index of a larger table is just unknown.
const MAX_TABLE_ENTRIES: usize = 64;

pub(super) fn little_endian(bytes: &[u8]) -> i64 {
    let mut padded = [if bytes.last().is_some_and(|&last| last >= 0x80) { 0xff } else { 0 }; 8];
    padded[..bytes.len()].copy_from_slice(bytes);
    i64::from_le_bytes(padded)
}

fn piece_end((start, piece): &(u64, Piece)) -> i64 {
    let bytes = match piece {
        Piece::Bytes(bytes) => bytes.len() as u64,
        Piece::Scalar(ty, _) => ty.bytes().into(),
        Piece::Relative(_) => 4,
        Piece::Opaque(bytes) => *bytes,
    };
    (start + bytes) as i64
}

/// As a registration table is, which has to stay readable even where missing code could name it.
fn is_table_of_functions(contents: &Initializer) -> bool {
    contents.pieces.len() > 1
        && contents.pieces.iter().any(|piece| matches!(piece.1, Piece::Scalar(_, Operand::Function(_))))
}

impl Machine {
    pub fn constant_operand(&mut self, operand: Operand) -> Value {
        match operand {
            Operand::Int(value) => self.int(value),
            Operand::Null => self.int(0),
            Operand::Float(value) => Value::number(self.algebra.terms.real(value)),
            Operand::Function(function) => Value::One(Leaf::Function(function)),
            Operand::Global(global, offset) => {
                Value::One(Leaf::Pointer(self.global(global), self.algebra.terms.int(offset)))
            }
            Operand::Undefined => Value::Nothing,
            Operand::Opaque | Operand::Inst(_) | Operand::Param(_) => {
                self.unknown(Cause::NotModelled, "it is a constant that isn't modelled")
            }
        }
    }

    pub(super) fn global(&mut self, global: GlobalId) -> ObjectId {
        if let Some(&id) = self.global_objects.get(&global) {
            return id;
        }
        let code = self.code.clone();
        let about = &code.program[global];
        let mut object = Object::memory(Value::One(Leaf::Initializer(global)));
        let own = r_global(&about.name).filter(|_| about.initializer.is_none());
        if let Some(own) = own {
            let (ty, value) = self.r_global_value(own, about.name.as_str().into());
            object.cells.known.push(Cell { offset: 0, ty, value });
        } else if about.initializer.is_none() || (!self.is_loading() && self.writers.changing[global.index()]) {
            object = self.changing_global(global, None);
        }
        let origin = if own.is_some() { Origin::Constant(Constant::Sink) } else { Origin::Global(global) };
        let id = self.register(origin, Some(object), None);
        self.global_objects.insert(global, id);
        if own.is_none() && !about.constant {
            self.globals.push((global, id));
        }
        id
    }

    fn r_global_value(&mut self, global: RGlobal, name: Name) -> (Ty, Value) {
        let constant = match global {
            RGlobal::NaInteger => return (Ty::Int(32), self.int(Algebra::NA)),
            RGlobal::Double(value) => return (Ty::Float(8), Value::number(self.algebra.terms.real(value))),
            RGlobal::Counter => return (Ty::Int(32), self.data_dependent()),
            RGlobal::Nil => Constant::Nil,
            RGlobal::Symbol(text) => Constant::Symbol(text.into()),
            RGlobal::BlankString => Constant::String("".into()),
            RGlobal::Object(_) => Constant::Special(name),
            RGlobal::Sink => Constant::Sink,
        };
        let id = self.constant(constant);
        (Ty::Ptr, self.reference(id))
    }

    pub(super) fn why_changing(&mut self, global: GlobalId) -> Why {
        // A static local is named after its function too.
        let symbol = sextant_ir::source_name(&self.code.program[global].name);
        let name = symbol.split(['.', ':']).rfind(|part| part.parse::<u32>().is_err()).unwrap_or_default().into();
        self.why_about(Cause::State, "it comes from the global variable {}, which other calls can change", Some(name))
    }

    /// What can be said at any time of a global that changes. `first` is what it held once the package was loaded.
    pub(super) fn changing_global(&mut self, global: GlobalId, first: Option<ObjectId>) -> Object {
        let mut object = Object::memory(Value::unknown(self.why_changing(global)));
        // What is looked up on first use is either still unset or what the lookup finds.
        let code = self.code.clone();
        if let Some((lookup, names)) = self.writers.cached[global.index()].then(|| code.cached_lookup(global)).flatten()
        {
            let names: Vec<Value> = names.iter().map(|&name| self.constant_operand(name)).collect();
            let found = self.call(&Value::One(Leaf::Function(lookup)), &names, Ty::Ptr);
            let unset = match first {
                Some(id) => self.read(id, Some(self.zero), Ty::Ptr, None),
                None => self.initial_contents(global, Some(self.zero), Ty::Ptr),
            };
            object.cells.known.push(Cell { offset: 0, ty: Ty::Ptr, value: self.either(&unset, &found) });
        }
        object
    }

    /// Forgets the globals that code out of view may have changed: all that can change, or those that `which` allows.
    pub fn forget_globals(&mut self, why: Why, which: impl Fn(&Machine, GlobalId) -> bool) {
        self.accesses.note_globals();
        for (global, id) in self.globals.clone() {
            if self.writers.changing[global.index()] && self.state.heap.get(id).is_some() && which(self, global) {
                let (old, initial) = (self.object(id), self.identity(id).initial.clone());
                self.give_to_r(old.children(), self.writers.below[global.index()].as_seen());
                match initial.filter(|_| self.loaded_objects.is_some()) {
                    Some(initial) => self.put(id, &old, Object::clone(&initial)),
                    None => self.forget(id, Facets::CONTENTS, why),
                }
            }
        }
    }

    /// Lets any routine run between two steps of the loading.
    pub fn interrupt_loading(&mut self, why: Why) {
        let (code, writers) = (self.code.clone(), self.writers.clone());
        for global in (0..).map(GlobalId).take(writers.changing.len()) {
            let is_set = code.program[global].initializer.as_ref().is_some_and(|it| !is_table_of_functions(it));
            if is_set && writers.changing[global.index()] && !writers.cached[global.index()] {
                self.forget_global_while_loading(global, Facets::CONTENTS, Facets::NONE, why);
            }
        }
    }

    /// While the package loads, even a global that is later fixed can be set by a call that isn't followed.
    pub(super) fn forget_global_while_loading(&mut self, global: GlobalId, direct: Facets, deep: Facets, why: Why) {
        let id = self.global(global);
        self.forget_through(&self.reference(id), direct, deep, why);
    }

    pub fn is_loading(&self) -> bool {
        self.loaded_objects.is_none()
    }

    /// What a global's initializer has at an offset.
    pub(super) fn initial_contents(&mut self, global: GlobalId, offset: Option<Term>, ty: Ty) -> Value {
        let code = self.code.clone();
        let (Some(contents), Some(offset)) = (&code.program[global].initializer, offset) else {
            return self.data_dependent();
        };
        if let Some(offset) = self.algebra.terms.constant(offset) {
            return self.initial_at(contents, offset, ty);
        }
        if matches!(ty, Ty::Float(_)) {
            return self.data_dependent();
        }
        // Going by entry keeps the link between an index and what it finds.
        let affine = self.algebra.terms.affine(offset);
        let stride = affine.scale.unsigned_abs().max(1);
        if contents.size / stride > MAX_TABLE_ENTRIES as u64 || stride < ty.bytes().into() {
            return self.data_dependent();
        }
        let places = (affine.offset.rem_euclid(stride as i64)..contents.size as i64).step_by(stride as usize);
        let places: Vec<(Cond, i64)> = places.map(|at| (self.algebra.is(offset, at), at)).collect();
        self.each(places, |machine, at| machine.initial_at(contents, at, ty))
    }

    fn initial_at(&mut self, contents: &Initializer, offset: i64, ty: Ty) -> Value {
        let end = offset.saturating_add(ty.bytes().into());
        let pieces = &contents.pieces[contents.pieces.partition_point(|piece| piece_end(piece) <= offset)..];
        match pieces.first() {
            _ if offset < 0 || offset >= contents.size as i64 => self.data_dependent(),
            Some((start, Piece::Relative(target))) if *start as i64 == offset && ty == Ty::Ptr => {
                self.constant_operand(*target)
            }
            Some((start, Piece::Scalar(stored, value))) if *start as i64 == offset && *stored == ty => {
                self.constant_operand(*value)
            }
            Some(piece) if (piece.0 as i64) < end => {
                let byte =
                    |at: i64| match pieces.iter().take(8).find(|piece| piece.0 as i64 <= at && at < piece_end(piece)) {
                        Some((start, Piece::Bytes(bytes))) => Some(bytes[(at - *start as i64) as usize]),
                        Some((start, Piece::Scalar(_, Operand::Int(value)))) => {
                            Some(value.to_le_bytes()[(at - *start as i64) as usize])
                        }
                        Some(_) => None,
                        None => Some(0),
                    };
                match matches!(ty, Ty::Int(_)).then(|| (offset..end).map(byte).collect::<Option<Vec<u8>>>()).flatten() {
                    Some(bytes) => self.int(little_endian(&bytes)),
                    None => self.data_dependent(),
                }
            }
            _ => self.int(0),
        }
    }
}
