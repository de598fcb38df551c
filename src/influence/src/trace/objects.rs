//! The pieces of memory, and what they hold before the entry writes to them.

use super::{InputSet, Part, Point, Sensitivity, Stored, Taint, Tracer};
use crate::EntryKind;
use crate::address::{Address, AllocationId, Offsets};
use sextant_ir::{FunctionId, GlobalId, Operand, Piece};
use sextant_library::{Stream, cxx, r_global, standard_stream};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Provenance {
    Stack(Point),
    Heap(Point),
    Global(GlobalId),
    Function(FunctionId),
    /// All that a parameter reaches.
    Parameter(u32),
    /// A `.External` call's pairlist, in which the offset counts cells.
    Arguments,
    /// All that the argument in one of those cells reaches.
    Argument(i64),
    /// All that a library function's result reaches.
    Returned(Point),
    /// All that a global reaches when it was set out of view.
    Behind(GlobalId),
    /// With `Sensitivity::Pooled`, all the objects that aren't kept apart.
    Pool,
}

pub struct Allocation {
    pub origin: Provenance,
    pub writes: Vec<Stored>,
    /// What any read of it may give, whatever the entry writes.
    pub held: Taint,
    /// Unseen code knows its address.
    pub escaped: bool,
    /// What such code may have written to it.
    pub unseen: InputSet,
}

impl Tracer<'_> {
    pub(super) fn pointer_to(&mut self, origin: Provenance) -> Taint {
        // Text holds no input and no address, so a pointer to it needn't lead anywhere.
        if matches!(origin, Provenance::Global(id) if self.code.program.literal(Operand::Global(id, 0)).is_some()) {
            return Taint::default();
        }
        let origin =
            if self.detail == Sensitivity::Pooled && self.is_pooled(origin) { Provenance::Pool } else { origin };
        let (_, targets) = self.object_ids.get(&origin).copied().unwrap_or_else(|| self.new_object(origin));
        Taint { inputs: InputSet::default(), targets }
    }

    fn is_pooled(&self, origin: Provenance) -> bool {
        match origin {
            Provenance::Stack(site) => site.frame != 0,
            Provenance::Heap(_) | Provenance::Returned(_) | Provenance::Behind(_) | Provenance::Parameter(_) => true,
            _ => false,
        }
    }

    fn new_object(&mut self, origin: Provenance) -> (AllocationId, crate::sets::Interned<Address>) {
        let object = AllocationId(self.objects.len() as u32);
        let escaped = matches!(origin, Provenance::Global(id) if self.code.is_open(id));
        let unseen = if escaped { self.unseen } else { InputSet::default() };
        self.escaped.extend(escaped.then_some(object));
        self.objects.push(Allocation { origin, writes: Vec::new(), held: Taint::default(), escaped, unseen });
        let offsets = if origin == Provenance::Pool { Offsets::ANY } else { Offsets::START };
        let start = self.address_sets.of(vec![Address { object, offsets }]);
        self.object_ids.insert(origin, (object, start));
        self.objects[object.0 as usize].held = match origin {
            Provenance::Stack(_) | Provenance::Heap(_) | Provenance::Function(_) => Taint::default(),
            Provenance::Global(id) => self.set_out_of_view(id),
            _ => self.moved(Taint { inputs: InputSet::default(), targets: start }, |_| Offsets::ANY),
        };
        (object, start)
    }

    pub fn origin(&self, object: AllocationId) -> Provenance {
        self.objects[object.0 as usize].origin
    }

    pub fn global_object(&self, id: GlobalId) -> Option<AllocationId> {
        self.object_ids.get(&Provenance::Global(id)).map(|found| found.0)
    }

    /// Whether it holds only its first contents and what the entry writes.
    pub fn is_in_view(&self, object: AllocationId) -> bool {
        let object = &self.objects[object.0 as usize];
        object.unseen.is_empty() && object.held.inputs.is_empty()
    }

    /// Whether it is one piece of memory rather than many, so that a write replaces what was there.
    pub fn is_single(&self, object: AllocationId) -> bool {
        match self.origin(object) {
            Provenance::Global(_) => true,
            Provenance::Stack(site) => !self.frames[site.frame].merged,
            Provenance::Heap(site) => !self.may_repeat(site),
            _ => false,
        }
    }

    pub(super) fn is_writable(&self, object: AllocationId) -> bool {
        match self.origin(object) {
            Provenance::Global(id) => !self.code.program[id].constant,
            origin => !matches!(origin, Provenance::Function(_)),
        }
    }

    fn set_out_of_view(&mut self, id: GlobalId) -> Taint {
        let global = &self.code.program[id];
        let name = global.name.as_str();
        let inputs = match global.initializer {
            _ if cxx::is_bookkeeping(self.code.program, global) => InputSet::default(),
            None if standard_stream(name) == Some(Stream::Input) => self.standard_input(),
            None if r_global(name).is_some() || standard_stream(name).is_some() => return Taint::default(),
            None => {
                let name = sextant_ir::source_name(name);
                self.unknown(&name, format!("`{name}` is defined in code that wasn't read"), None)
            }
            Some(_) if global.constant || self.entry.kind == EntryKind::Main => return Taint::default(),
            Some(_) if !self.code.is_assigned(id) && !self.code.is_open(id) => return Taint::default(),
            Some(_) => {
                let name = super::sources::global_name(name);
                self.unknown(&name, format!("an earlier call may have set the global `{name}`"), None)
            }
        };
        Taint { inputs, ..self.pointer_to(Provenance::Behind(id)) }
    }

    /// The addresses in a part of a global's initializer.
    pub(super) fn first_contents(&mut self, address: Address, part: Part) -> Taint {
        let Provenance::Global(id) = self.origin(address.object) else { return Taint::default() };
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
        Taint { inputs: InputSet::default(), targets: self.address_sets.of(found) }
    }
}
