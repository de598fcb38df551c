//! `duplicate`, `shallow_duplicate` and `lengthgets`.

use crate::objects;
use sextant_context::gather;
use sextant_context::prelude::*;
use sextant_context::references::BY_REFERENCE;
use sextant_memory::{memory, numbers};
use sextant_state::Cell;

/// What lies deeper than this in a duplicate is unknown.
const MAX_DEPTH: usize = 40;
/// And so is what comes after this many objects.
const MAX_OBJECTS: usize = 400;

/// The objects copied so far, with their copies.
type CopiedObjects = Vec<(ObjectId, ObjectId)>;

pub(crate) fn duplicate(cx: &mut Context, value: &Value, deep: bool) -> Value {
    cx.map_objects(value, |cx, id| {
        let copy = if is_kept(cx, id) { id } else { copy_object(cx, id, deep, false, &mut Vec::new(), 0) };
        let copy = cx.reference(copy);
        objects::share_attribute_list(cx, id, &copy);
        copy
    })
}

fn is_kept(cx: &mut Context, id: ObjectId) -> bool {
    let kept = cx.object_has_type(id, BY_REFERENCE);
    cx.origin(id) == Origin::Constant(Constant::Nil) || cx.object(id).kind == Value::Nothing || cx.certain(kept)
}

fn copy_object(
    cx: &mut Context,
    id: ObjectId,
    deep: bool,
    many: bool,
    copies: &mut CopiedObjects,
    depth: usize,
) -> ObjectId {
    cx.footprint.note(id, Touch::Read, Facets::ALL);
    let original = cx.object(id);
    let is_cons = cx.origin(id) == Origin::Cons;
    let copy = cx.allocate(if is_cons { Origin::Cons } else { Origin::Made }, Object::clone(&original));
    cx.identities[copy].many = many;
    memory::note_original(cx, copy, id);
    if many {
        copies.push((id, copy));
    }
    let mut object =
        if deep { with_copied_children(cx, &original, many, copies, depth + 1) } else { Object::clone(&original) };
    let is_chain = cx.object_has_type(id, Type::CHAINS);
    // Even a shallow copy of a pairlist has cells of its own.
    for cell in
        object.cells.known.iter_mut().filter(|cell| !deep && cell.offset == layout::CDR && is_chain != Cond::FALSE)
    {
        cell.value = copied(cx, &cell.value, false, many, copies, depth + 1);
    }
    object.referenced = false;
    cx.state.heap.set(copy, Some(object.into()));
    copy
}

pub(crate) fn with_copied_children(
    cx: &mut Context,
    original: &Object,
    many: bool,
    copies: &mut CopiedObjects,
    depth: usize,
) -> Object {
    let mut object = original.clone();
    let is_closure = cx.is_among(&original.kind, &[Type::Closure]);
    let single = object.attributes.iter_mut().map(|entry| &mut entry.1).chain([&mut object.other_attributes]);
    let cells = object.cells.known.iter_mut().filter(|_| is_closure != Cond::TRUE).map(|cell| &mut cell.value);
    for value in single.chain(cells) {
        *value = copied(cx, value, true, many, copies, depth);
    }
    // What may be in several places has a copy for each.
    for value in [&mut object.cells.initial, &mut object.cells.written] {
        *value = copied(cx, value, true, true, copies, depth);
    }
    object.cells.latest = None;
    object
}

/// Copies each leaf where it stands, so that a set of possibilities stays one.
fn copied(cx: &mut Context, value: &Value, deep: bool, many: bool, copies: &mut CopiedObjects, depth: usize) -> Value {
    let mut cases = memory::reshared(value, if deep { Sharing::Copied } else { Sharing::Shared }).cases();
    for (_, leaf) in &mut cases {
        let Some(id) = leaf.object().filter(|&id| !is_kept(cx, id)) else { continue };
        let many = many || cx.identity(id).many;
        *leaf = match copies.iter().find(|entry| many && entry.0 == id) {
            Some(&(_, copy)) => Leaf::Pointer(copy, cx.zero),
            None if depth > MAX_DEPTH || cx.site.ordinal as usize > MAX_OBJECTS => {
                cx.escape(&Value::One(*leaf));
                Leaf::Unknown(cx.why(Cause::Limit, "it lies too deep inside a duplicate"))
            }
            None => Leaf::Pointer(copy_object(cx, id, deep, many, copies, depth), cx.zero),
        };
    }
    gather::cases(cx, cases, value.is_loose())
}

/// `lengthgets`, which keeps only the names, unless the length stays.
pub(crate) fn with_length(cx: &mut Context, value: &Value, length: &Value) -> Value {
    let length = numbers::unwrapped_size(cx, length);
    let length = &cx.materialize(length, Ty::Int(64));
    let natural = cx.within(length, Range::at_least(0));
    cx.assume(natural);
    cx.map_objects(value, |cx, id| {
        let old = objects::object_length(cx, id);
        let (same, is_null) = (numbers::equal(cx, &old, length), cx.object_has_type(id, &[Type::Null]));
        let (kept, is_chain) = (cx.or(same, is_null), cx.object_has_type(id, Type::CHAINS));
        let shortened = |cx: &mut Context| {
            cx.escape(&cx.reference(id));
            cx.opaque_of(&[Type::Null, Type::Pairlist], Cause::NotModelled, "it is a pairlist whose length is changed")
        };
        cx.choose(kept, |cx| cx.reference(id), |cx| cx.choose(is_chain, shortened, |cx| resized(cx, id, length, true)))
    })
}

fn resized(cx: &mut Context, id: ObjectId, length: &Value, with_names: bool) -> Value {
    cx.footprint.note(id, Touch::Read, Facets::ALL);
    let (original, old_length) = (cx.object(id), objects::object_length(cx, id));
    let mut object = objects::plain(cx, original.kind.clone(), length.clone(), Value::Nothing);
    object.cells = original.cells.clone();
    let gain = numbers::compute(cx, BinaryOp::Sub, length, &old_length);
    let grows = cx.within(&gain, Range::at_least(1));
    let why = cx.why(Cause::Data, "it depends on the data");
    if cx.possible(grows) {
        let is_list = cx.is_among(&original.kind, Type::LISTS);
        let (nil, missing) = (cx.nil(), Value::unknown(why));
        let mut padding = cx.pick(is_list, nil, missing).cases();
        padding.iter_mut().for_each(|case| case.0 = cx.and(case.0, grows));
        let padding = gather::cases(cx, padding, true);
        // The added elements aren't among those that a loop over the old ones has set.
        object.cells.initial = cx.either(&object.cells.initial, &padding);
        // A cell beyond the old end is left over from an earlier cut.
        let mut kept: Vec<Cell> = Vec::new();
        for mut cell in std::mem::take(&mut object.cells.known) {
            let index = (cell.offset - layout::DATA) / i64::from(cell.ty.bytes().max(1));
            let inside = cx.within(&old_length, Range::at_least(index + 1));
            if !cx.certain(inside) {
                cell.value = if cell.ty == Ty::Ptr { cx.either(&cell.value, &padding) } else { Value::unknown(why) };
            }
            kept.push(cell);
        }
        object.cells.known = kept;
        object.cells.spoil(Facets::NUMBERS, why);
    }
    if with_names {
        let names = objects::object_attribute(cx, id, *attribute::NAMES, false);
        let absent = cx.is_null(&names);
        let names =
            cx.choose(absent, Context::nil, |cx| cx.map_objects(&names, |cx, names| resized(cx, names, length, false)));
        object.put_attribute(*attribute::NAMES, names);
    }
    objects::made(cx, object)
}
