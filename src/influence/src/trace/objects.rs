//! The pieces of memory, and what they hold before the entry writes to them.

use super::{Detail, Inputs, Part, Site, Trace, Value, Write};
use crate::EntryKind;
use crate::address::{Address, ObjectId, Offsets};
use sextant_ir::{FunctionId, GlobalId, Operand, Piece};
use sextant_library::{Stream, cxx, r_global, standard_stream};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Origin {
    Stack(Site),
    Heap(Site),
    Global(GlobalId),
    Function(FunctionId),
    /// All that a parameter reaches.
    Parameter(u32),
    /// A `.External` call's pairlist, in which the offset counts cells.
    Arguments,
    /// All that the argument in one of those cells reaches.
    Argument(i64),
    /// All that a library function's result reaches.
    Returned(Site),
    /// All that a global reaches when it was set out of view.
    Behind(GlobalId),
    /// With `Detail::Pooled`, all the objects that aren't kept apart.
    Pool,
}

pub struct Object {
    pub origin: Origin,
    pub writes: Vec<Write>,
    /// What any read of it may give, whatever the entry writes.
    pub held: Value,
    /// Unseen code knows its address.
    pub escaped: bool,
    /// What such code may have written to it.
    pub unseen: Inputs,
}

impl Trace<'_> {
    pub(super) fn pointer_to(&mut self, origin: Origin) -> Value {
        // Text holds no input and no address, so a pointer to it needn't lead anywhere.
        if matches!(origin, Origin::Global(id) if self.code.program.literal(Operand::Global(id, 0)).is_some()) {
            return Value::default();
        }
        let origin = if self.detail == Detail::Pooled && self.is_pooled(origin) { Origin::Pool } else { origin };
        let (_, targets) = self.object_ids.get(&origin).copied().unwrap_or_else(|| self.new_object(origin));
        Value { inputs: Inputs::default(), targets }
    }

    fn is_pooled(&self, origin: Origin) -> bool {
        match origin {
            Origin::Stack(site) => site.frame != 0,
            Origin::Heap(_) | Origin::Returned(_) | Origin::Behind(_) | Origin::Parameter(_) => true,
            _ => false,
        }
    }

    fn new_object(&mut self, origin: Origin) -> (ObjectId, crate::sets::Set<Address>) {
        let object = ObjectId(self.objects.len() as u32);
        let escaped = matches!(origin, Origin::Global(id) if self.code.is_open(id));
        let unseen = if escaped { self.unseen } else { Inputs::default() };
        self.escaped.extend(escaped.then_some(object));
        self.objects.push(Object { origin, writes: Vec::new(), held: Value::default(), escaped, unseen });
        let offsets = if origin == Origin::Pool { Offsets::ANY } else { Offsets::START };
        let start = self.address_sets.of(vec![Address { object, offsets }]);
        self.object_ids.insert(origin, (object, start));
        self.objects[object.0 as usize].held = match origin {
            Origin::Stack(_) | Origin::Heap(_) | Origin::Function(_) => Value::default(),
            Origin::Global(id) => self.set_out_of_view(id),
            _ => self.moved(Value { inputs: Inputs::default(), targets: start }, |_| Offsets::ANY),
        };
        (object, start)
    }

    pub fn origin(&self, object: ObjectId) -> Origin {
        self.objects[object.0 as usize].origin
    }

    pub fn global_object(&self, id: GlobalId) -> Option<ObjectId> {
        self.object_ids.get(&Origin::Global(id)).map(|found| found.0)
    }

    /// Whether it holds only its first contents and what the entry writes.
    pub fn is_in_view(&self, object: ObjectId) -> bool {
        let object = &self.objects[object.0 as usize];
        object.unseen.is_empty() && object.held.inputs.is_empty()
    }

    /// Whether it is one piece of memory rather than many, so that a write replaces what was there.
    pub fn is_single(&self, object: ObjectId) -> bool {
        match self.origin(object) {
            Origin::Global(_) => true,
            Origin::Stack(site) => !self.frames[site.frame].merged,
            Origin::Heap(site) => !self.may_repeat(site),
            _ => false,
        }
    }

    pub(super) fn is_writable(&self, object: ObjectId) -> bool {
        match self.origin(object) {
            Origin::Global(id) => !self.code.program[id].constant,
            origin => !matches!(origin, Origin::Function(_)),
        }
    }

    fn set_out_of_view(&mut self, id: GlobalId) -> Value {
        let global = &self.code.program[id];
        let name = global.name.as_str();
        let inputs = match global.initializer {
            _ if cxx::is_bookkeeping(self.code.program, global) => Inputs::default(),
            None if standard_stream(name) == Some(Stream::Input) => self.standard_input(),
            None if r_global(name).is_some() || standard_stream(name).is_some() => return Value::default(),
            None => {
                let name = sextant_ir::source_name(name);
                self.unknown(&name, format!("`{name}` is defined in code that wasn't read"), None)
            }
            Some(_) if global.constant || self.entry.kind == EntryKind::Main => return Value::default(),
            Some(_) if !self.code.is_assigned(id) && !self.code.is_open(id) => return Value::default(),
            Some(_) => {
                let name = super::sources::global_name(name);
                self.unknown(&name, format!("an earlier call may have set the global `{name}`"), None)
            }
        };
        Value { inputs, ..self.pointer_to(Origin::Behind(id)) }
    }

    /// The addresses in a part of a global's initializer.
    pub(super) fn first_contents(&mut self, address: Address, part: Part) -> Value {
        let Origin::Global(id) = self.origin(address.object) else { return Value::default() };
        let (offsets, size) = part.extent(address.offsets);
        let mut found = Vec::new();
        for (start, piece) in self.code.program[id].initializer.iter().flat_map(|first| &first.pieces) {
            let (operand, width) = match piece {
                Piece::Scalar(_, operand @ (Operand::Global(..) | Operand::Function(_))) => (*operand, 8),
                Piece::Relative(operand) => (*operand, 4),
                _ => continue,
            };
            if offsets.overlaps(size, Offsets::START.shifted(*start as i64), width) {
                let targets = self.operand(0, operand).targets;
                found.extend_from_slice(&self.address_sets.members(targets));
            }
        }
        Value { inputs: Inputs::default(), targets: self.address_sets.of(found) }
    }
}
