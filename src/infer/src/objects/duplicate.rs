//! `duplicate`, `shallow_duplicate` and `lengthgets`.

use super::names;
use crate::domain::{Cases, Cell, Constant, Facets, Leaf, Object, ObjectId, Origin, Sharing, Value};
use crate::machine::{Machine, Touch, layout};
use sextant_ir::{BinaryOp, Ty};
use sextant_shape::{Cause, Cond, Range, Type};

/// `duplicate` gives these back as they are.
pub(crate) const BY_REFERENCE: &[Type] = &[
    Type::Symbol,
    Type::Environment,
    Type::Special,
    Type::Builtin,
    Type::ExternalPtr,
    Type::Bytecode,
    Type::WeakRef,
    Type::Char,
    Type::Promise,
];

/// What lies deeper than this in a duplicate is unknown.
const MAX_DEPTH: usize = 40;
/// And so is what comes after this many objects.
const MAX_OBJECTS: usize = 400;

/// The objects copied so far, with their copies.
type Copies = Vec<(ObjectId, ObjectId)>;

fn reshared(value: &Value, sharing: Sharing) -> Value {
    let mut cases = value.cases();
    for (_, leaf) in &mut cases {
        if let Leaf::Entry(_, old @ Sharing::Shared) = leaf {
            *old = sharing;
        }
    }
    Value::of(&cases, value.is_loose())
}

impl Machine {
    /// Allocates a copy that shares the original's children, but for those that come from an argument.
    pub(super) fn allocate_copy(&mut self, original: ObjectId, mut copy: Object, sharing: Sharing) -> ObjectId {
        (copy.cells.initial, copy.other_attributes) =
            (reshared(&copy.cells.initial, sharing), reshared(&copy.other_attributes, sharing));
        let copy = self.allocate(Origin::Made, Object { referenced: false, ..copy });
        self.note_original(copy, original);
        copy
    }

    fn note_original(&mut self, copy: ObjectId, original: ObjectId) {
        let kept = self.object_has_type(original, BY_REFERENCE);
        if self.possible(kept) {
            self.identities[copy.0 as usize].original = Some(self.identity(original).original.unwrap_or(original));
            self.uncopied.push(copy);
        }
    }

    pub fn duplicate(&mut self, value: &Value, deep: bool) -> Value {
        self.map_objects(value, |machine, id| {
            let copy = if machine.is_kept(id) { id } else { machine.copy_object(id, deep, false, &mut Vec::new(), 0) };
            let copy = machine.reference(copy);
            machine.share_attribute_list(id, &copy);
            copy
        })
    }

    fn is_kept(&mut self, id: ObjectId) -> bool {
        let kept = self.object_has_type(id, BY_REFERENCE);
        self.identity(id).origin == Origin::Constant(Constant::Nil)
            || self.object(id).kind == Value::Nothing
            || self.certain(kept)
    }

    fn copy_object(&mut self, id: ObjectId, deep: bool, many: bool, copies: &mut Copies, depth: usize) -> ObjectId {
        self.accesses.note(id, Touch::Read, Facets::ALL);
        let original = self.object(id);
        let is_cons = self.identity(id).origin == Origin::Cons;
        let copy = self.allocate(if is_cons { Origin::Cons } else { Origin::Made }, Object::clone(&original));
        self.identities[copy.0 as usize].many = many;
        self.note_original(copy, id);
        if many {
            copies.push((id, copy));
        }
        let mut object =
            if deep { self.with_copied_children(&original, many, copies, depth + 1) } else { Object::clone(&original) };
        let is_chain = self.object_has_type(id, Type::CHAINS);
        // Even a shallow copy of a pairlist has cells of its own.
        for cell in
            object.cells.known.iter_mut().filter(|cell| !deep && cell.offset == layout::CDR && is_chain != Cond::FALSE)
        {
            cell.value = self.copied(&cell.value, false, many, copies, depth + 1);
        }
        object.referenced = false;
        self.state.heap.set(copy, Some(object.into()));
        copy
    }

    pub(super) fn with_copied_children(
        &mut self,
        original: &Object,
        many: bool,
        copies: &mut Copies,
        depth: usize,
    ) -> Object {
        let mut object = original.clone();
        let is_closure = self.is_among(&original.kind, &[Type::Closure]);
        let single = object.attributes.iter_mut().map(|entry| &mut entry.1).chain([&mut object.other_attributes]);
        let cells = object.cells.known.iter_mut().filter(|_| is_closure != Cond::TRUE).map(|cell| &mut cell.value);
        for value in single.chain(cells) {
            *value = self.copied(value, true, many, copies, depth);
        }
        // What may be in several places has a copy for each.
        for value in [&mut object.cells.initial, &mut object.cells.written] {
            *value = self.copied(value, true, true, copies, depth);
        }
        object.cells.latest = None;
        object
    }

    /// Copies each leaf where it stands, so that a set of possibilities stays one.
    fn copied(&mut self, value: &Value, deep: bool, many: bool, copies: &mut Copies, depth: usize) -> Value {
        let mut cases = reshared(value, if deep { Sharing::Copied } else { Sharing::Shared }).cases();
        for (_, leaf) in &mut cases {
            let Some(id) = leaf.object().filter(|&id| !self.is_kept(id)) else { continue };
            let many = many || self.identity(id).many;
            *leaf = match copies.iter().find(|entry| many && entry.0 == id) {
                Some(&(_, copy)) => Leaf::Pointer(copy, self.zero),
                None if depth > MAX_DEPTH || self.site.ordinal as usize > MAX_OBJECTS => {
                    self.escape(&Value::One(*leaf));
                    Leaf::Unknown(self.why(Cause::Limit, "it lies too deep inside a duplicate"))
                }
                None => Leaf::Pointer(self.copy_object(id, deep, many, copies, depth), self.zero),
            };
        }
        self.gather(cases, value.is_loose())
    }

    /// `lengthgets`, which keeps only the names, unless the length stays.
    pub fn with_length(&mut self, value: &Value, length: &Value) -> Value {
        let length = self.unwrapped_size(length);
        let length = &self.settle(length, Ty::Int(64));
        let natural = self.within(length, Range::at_least(0));
        self.assume(natural);
        self.map_objects(value, |machine, id| {
            let old = machine.object_length(id);
            let (same, is_null) = (machine.equal(&old, length), machine.object_has_type(id, &[Type::Null]));
            let (kept, is_chain) = (machine.or(same, is_null), machine.object_has_type(id, Type::CHAINS));
            let shortened = |machine: &mut Machine| {
                machine.escape(&machine.reference(id));
                machine.outsider_of(
                    &[Type::Null, Type::Pairlist],
                    Cause::NotModelled,
                    "it is a pairlist whose length is changed",
                )
            };
            machine.choose(
                kept,
                |machine| machine.reference(id),
                |machine| machine.choose(is_chain, shortened, |machine| machine.resized(id, length, true)),
            )
        })
    }

    fn resized(&mut self, id: ObjectId, length: &Value, with_names: bool) -> Value {
        self.accesses.note(id, Touch::Read, Facets::ALL);
        let (original, old_length) = (self.object(id), self.object_length(id));
        let mut object = self.plain(original.kind.clone(), length.clone(), Value::Nothing);
        object.cells = original.cells.clone();
        let gain = self.compute(BinaryOp::Sub, length, &old_length);
        let grows = self.within(&gain, Range::at_least(1));
        let why = self.why(Cause::Data, "it depends on the data");
        if self.possible(grows) {
            let is_list = self.is_among(&original.kind, Type::LISTS);
            let (nil, missing) = (self.nil(), Value::unknown(why));
            let padding = self
                .pick(is_list, nil, missing)
                .cases()
                .into_iter()
                .map(|(guard, leaf)| (self.and(guard, grows), leaf))
                .collect::<Cases>();
            let padding = self.gather(padding, true);
            // The added elements aren't among those that a loop over the old ones has set.
            object.cells.initial = self.either(&object.cells.initial, &padding);
            // A cell beyond the old end is left over from an earlier cut.
            let mut kept: Vec<Cell> = Vec::new();
            for mut cell in std::mem::take(&mut object.cells.known) {
                let index = (cell.offset - layout::DATA) / i64::from(cell.ty.bytes().max(1));
                let inside = self.within(&old_length, Range::at_least(index + 1));
                if !self.certain(inside) {
                    cell.value =
                        if cell.ty == Ty::Ptr { self.either(&cell.value, &padding) } else { Value::unknown(why) };
                }
                kept.push(cell);
            }
            object.cells.known = kept;
            object.cells.spoil(Facets::NUMBERS, why);
        }
        if with_names {
            let names = self.object_attribute(id, *names::NAMES, false);
            let absent = self.is_null(&names);
            let names = self.choose(absent, Machine::nil, |machine| {
                machine.map_objects(&names, |machine, names| machine.resized(names, length, false))
            });
            object.put_attribute(*names::NAMES, names);
        }
        self.made(object)
    }
}
