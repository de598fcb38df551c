//! Objects made of pointers: pairlists, calls, closures and external pointers.

use sextant_context::prelude::*;
use sextant_library::layout::{CAR, CDR, TAG};

use crate::objects;
use sextant_context::{aliasing, havoc, record, references};
use sextant_library::Link;
use sextant_memory::memory;
use sextant_state::Use;

const CELLS: &[Type] = &[Type::Pairlist, Type::Language, Type::Dots, Type::Null];

pub(super) fn offset(link: Link) -> i64 {
    match link {
        Link::Head => CAR,
        Link::Tail => CDR,
        Link::Tag => TAG,
    }
}

pub(super) fn skip_and_follow(cx: &mut Context, cell: &Value, skipped: usize, link: Link) -> Value {
    follow(cx, cell, &[&[CDR; 5][..skipped], &[offset(link)]].concat())
}

pub(super) fn cell_at(cx: &mut Context, arguments: &[Value]) -> Value {
    let cell = objects::skip_cells(cx, &arguments[0], &arguments[1]);
    let (head, nil) = (objects::link(cx, &cell, CAR), cx.nil());
    let negative = cx.within(&arguments[1], Range::at_most(-1));
    cx.pick(negative, nil, head)
}

pub(super) fn print_name(cx: &mut Context, symbol: &Value) -> Value {
    record::used_as(cx, symbol, &[Type::Symbol]);
    objects::print_name(cx, symbol)
}

/// The parts of closures and environments aren't followed, but the object is no longer as it was.
pub(super) fn set_part(cx: &mut Context, arguments: &[Value]) {
    let why = cx.why(Cause::Data, "one of its parts is replaced");
    cx.escape(&arguments[1]);
    cx.for_objects(&arguments[0], |cx, id| {
        havoc::facets(cx, id, Facets::POINTERS, why);
        aliasing::spread(cx, id, Facets::POINTERS, None);
    });
    let is_environment = cx.has_type(&arguments[0], &[Type::Environment]);
    if cx.certain(is_environment) {
        cx.hidden.set_rebound(true);
    }
}

pub(super) fn make_handle(cx: &mut Context, arguments: &[Value]) -> Value {
    let [address, tag, protected] = [0, 1, 2].map(|position| &arguments[position]);
    let handle = objects::new_of_type(cx, Type::ExternalPtr, &[address.clone(), protected.clone(), tag.clone()]);
    record::made_handle(cx, &handle, [address, tag, protected]);
    handle
}

/// From now on, a finalizer may change what these external pointers hold.
pub(super) fn give_to_finalizers(cx: &mut Context, handle: &Value) {
    let handles: Vec<_> = handle.objects().collect();
    let (held, facets) = (cx.below(&handles), cx.writers.finalizers);
    references::give_to_r(cx, held, facets);
}

pub(super) fn register_finalizer(cx: &mut Context, handle: &Value, finalizer: &Value) {
    give_to_finalizers(cx, handle);
    if let [(_, Leaf::Function(finalizer))] = cx.cases(finalizer)[..] {
        record::edit_made_handle(cx, handle, |made| made.finalizer = Some(finalizer));
    }
}

pub(super) fn allocate(cx: &mut Context, ty: Type, length: &Value) -> Value {
    let kind = cx.type_code(ty);
    objects::allocate_chain(cx, &kind, length)
}

pub(super) fn allocate_node(cx: &mut Context, arguments: &[Value]) -> Value {
    match cx.as_type(&arguments[0]) {
        Some(Type::Null) => cx.nil(),
        Some(ty) if Type::CHAINS.contains(&ty) => {
            let nil = cx.nil();
            objects::cons(cx, ty, &nil, &nil)
        }
        Some(ty) => objects::new_of_type(cx, ty, &[]),
        None => cx.opaque_of(&[], Cause::Data, "its type is chosen at run time"),
    }
}

pub(super) fn follow(cx: &mut Context, cell: &Value, links: &[i64]) -> Value {
    record::used_as(cx, cell, &[Type::Pairlist, Type::Language]);
    let part = links.iter().fold(cell.clone(), |cell, &offset| {
        // R's own code also uses these on the other objects that have three pointers.
        let is_cell = cx.has_type(&cell, CELLS);
        let is_vector = cx.has_type(&cell, Type::VECTORS);
        if cx.possible(is_cell) && cx.possible(is_vector) {
            cx.rule_out(is_vector);
        }
        objects::link(cx, &cell, offset)
    });
    record::uses(cx, &part, [Use::Reached]);
    part
}

pub(super) fn set(cx: &mut Context, arguments: &[Value], skipped: usize, offset: i64) -> Value {
    let cell = follow(cx, &arguments[0], &[CDR; 4][..skipped]);
    let exists = cx.is_present(&cell);
    cx.assume(exists);
    objects::set_link(cx, &cell, offset, &arguments[1]);
    arguments[1].clone()
}

pub(super) fn append(cx: &mut Context, arguments: &[Value]) -> Value {
    cx.map_objects(&arguments[0], |cx, first| {
        let (list, empty) = (cx.reference(first), cx.object_has_type(first, &[Type::Null]));
        let extended = |cx: &mut Context| {
            let last = match objects::chain_cells(cx, first).and_then(|cells| cells.last().copied()) {
                Some(last) => cx.reference(last),
                None => objects::any_cell(cx, &list),
            };
            objects::set_link(cx, &last, CDR, &arguments[1]);
            list.clone()
        };
        cx.choose(empty, |_| arguments[1].clone(), extended)
    })
}

/// What a foreign external pointer holds was put there by an earlier call.
pub(super) fn pointer_field(cx: &mut Context, pointer: &Value, offset: i64) -> Value {
    record::used_as(cx, pointer, &[Type::ExternalPtr]);
    cx.map_objects(pointer, |cx, id| {
        let is_new = cx.origin(id) == Origin::Made && cx.object_has_type(id, &[Type::ExternalPtr]) == true.into();
        if is_new {
            let at = cx.algebra.terms.int(offset);
            return memory::read(cx, id, Some(at), Ty::Ptr, (offset != CAR).then_some(Role::Object));
        }
        let why = cx.why(Cause::State, "it comes from what an external pointer holds");
        let held = cx.opaque(why, if offset == CAR { Role::Raw } else { Role::Object });
        record::edit_given_handle(cx, id, |given| match offset {
            CAR => given.addresses.push(held),
            TAG => given.tags.push(held),
            _ => {}
        });
        cx.reference(held)
    })
}

pub(super) fn set_pointer_field(cx: &mut Context, pointer: &Value, offset: i64, value: &Value) -> Value {
    let at = cx.algebra.terms.int(offset);
    cx.for_objects(pointer, |cx, id| match cx.origin(id) {
        Origin::Made => memory::write(cx, id, Some(at), value, Ty::Ptr),
        _ => {
            let cleared = (offset == CAR && *value == Value::number(cx.zero)).then_some(cx.site);
            let filled = (offset == CAR && cleared.is_none()).then(|| (value.leaves().collect(), cx.site));
            record::edit_given_handle(cx, id, |given| {
                given.cleared = given.cleared.or(cleared);
                given.filled = given.filled.take().or(filled);
            });
            references::give_to_r(cx, value.objects().collect(), Facets::NONE);
        }
    });
    // The pointer may have its finalizer already.
    let facets = cx.writers.finalizers;
    if offset != CAR && facets != Facets::NONE {
        references::give_to_r(cx, value.objects().collect(), facets);
    }
    record::used_as(cx, pointer, &[Type::ExternalPtr]);
    record::edit_made_handle(cx, pointer, |made| match offset {
        CAR => made.addresses.extend(value.leaves()),
        TAG => made.tag = value.clone(),
        _ => made.protected = value.clone(),
    });
    Value::Nothing
}
