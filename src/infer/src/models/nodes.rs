//! Objects made of pointers: pairlists, calls, closures and external pointers.

use crate::contract::Use;
use crate::domain::{Facets, Leaf, Origin, Role, Value};
use crate::machine::Machine;
use crate::machine::layout::{CAR, CDR, TAG};
use sextant_ir::Ty;
use sextant_library::Link;
use sextant_shape::{Cause, Range, Type};

const CELLS: &[Type] = &[Type::Pairlist, Type::Language, Type::Dots, Type::Null];

pub(super) fn offset(link: Link) -> i64 {
    match link {
        Link::Head => CAR,
        Link::Tail => CDR,
        Link::Tag => TAG,
    }
}

pub(super) fn skip_and_follow(machine: &mut Machine, cell: &Value, skipped: usize, link: Link) -> Value {
    follow(machine, cell, &[&[CDR; 5][..skipped], &[offset(link)]].concat())
}

pub(super) fn cell_at(machine: &mut Machine, arguments: &[Value]) -> Value {
    let cell = machine.skip_cells(&arguments[0], &arguments[1]);
    let (head, nil) = (machine.link(&cell, CAR), machine.nil());
    let negative = machine.within(&arguments[1], Range::at_most(-1));
    machine.pick(negative, nil, head)
}

pub(super) fn print_name(machine: &mut Machine, symbol: &Value) -> Value {
    machine.note_used_as(symbol, &[Type::Symbol]);
    machine.print_name(symbol)
}

/// The parts of closures and environments aren't followed, but the object is no longer as it was.
pub(super) fn set_part(machine: &mut Machine, arguments: &[Value]) {
    let why = machine.why(Cause::Data, "one of its parts is replaced");
    machine.escape(&arguments[1]);
    machine.for_objects(&arguments[0], |machine, id| {
        machine.forget(id, Facets::POINTERS, why);
        machine.spread(id, Facets::POINTERS, None);
    });
    let is_environment = machine.has_type(&arguments[0], &[Type::Environment]);
    if machine.certain(is_environment) {
        machine.note_bindings_changed();
    }
}

pub(super) fn make_handle(machine: &mut Machine, arguments: &[Value]) -> Value {
    let [address, tag, protected] = [0, 1, 2].map(|position| &arguments[position]);
    let handle = machine.new_of_type(Type::ExternalPtr, &[address.clone(), protected.clone(), tag.clone()]);
    machine.note_made_handle(&handle, [address, tag, protected]);
    handle
}

pub(super) fn register_finalizer(machine: &mut Machine, handle: &Value, finalizer: &Value) {
    let handles: Vec<_> = handle.leaves().filter_map(Leaf::object).collect();
    let held = handles.into_iter().flat_map(|id| machine.object(id).children()).collect();
    machine.give_to_r(held, Facets::NONE);
    if let [(_, Leaf::Function(finalizer))] = machine.cases(finalizer)[..] {
        machine.edit_made_handle(handle, |made| made.finalizer = Some(finalizer));
    }
}

pub(super) fn allocate(machine: &mut Machine, ty: Type, length: &Value) -> Value {
    let kind = machine.type_code(ty);
    machine.allocate_chain(&kind, length)
}

pub(super) fn allocate_node(machine: &mut Machine, arguments: &[Value]) -> Value {
    match machine.as_type(&arguments[0]) {
        Some(Type::Null) => machine.nil(),
        Some(ty) if Type::CHAINS.contains(&ty) => {
            let nil = machine.nil();
            machine.cons(ty, &nil, &nil)
        }
        Some(ty) => machine.new_of_type(ty, &[]),
        None => machine.outsider_of(&[], Cause::Data, "its type is chosen at run time"),
    }
}

pub(super) fn follow(machine: &mut Machine, cell: &Value, links: &[i64]) -> Value {
    machine.note_used_as(cell, &[Type::Pairlist, Type::Language]);
    let part = links.iter().fold(cell.clone(), |cell, &offset| {
        // R's own code also uses these on the other objects that have three pointers.
        let is_cell = machine.has_type(&cell, CELLS);
        let is_vector = machine.has_type(&cell, Type::VECTORS);
        if machine.possible(is_cell) && machine.possible(is_vector) {
            let is_node = machine.not(is_vector);
            machine.assume(is_node);
        }
        machine.link(&cell, offset)
    });
    machine.note_uses(&part, [Use::Reached]);
    part
}

pub(super) fn set(machine: &mut Machine, arguments: &[Value], skipped: usize, offset: i64) -> Value {
    let cell = follow(machine, &arguments[0], &[CDR; 4][..skipped]);
    let is_null = machine.is_null(&cell);
    let exists = machine.not(is_null);
    machine.assume(exists);
    machine.set_link(&cell, offset, &arguments[1]);
    arguments[1].clone()
}

pub(super) fn append(machine: &mut Machine, arguments: &[Value]) -> Value {
    machine.map_objects(&arguments[0], |machine, first| {
        let (list, empty) = (machine.reference(first), machine.object_has_type(first, &[Type::Null]));
        let extended = |machine: &mut Machine| {
            let last = match machine.chain_cells(first).and_then(|cells| cells.last().copied()) {
                Some(last) => machine.reference(last),
                None => machine.any_cell(&list),
            };
            machine.set_link(&last, CDR, &arguments[1]);
            list.clone()
        };
        machine.choose(empty, |_| arguments[1].clone(), extended)
    })
}

/// What a foreign external pointer holds was put there by an earlier call.
pub(super) fn pointer_field(machine: &mut Machine, pointer: &Value, offset: i64) -> Value {
    machine.note_used_as(pointer, &[Type::ExternalPtr]);
    machine.map_objects(pointer, |machine, id| {
        let is_new = machine.identity(id).origin == Origin::Made
            && machine.object_has_type(id, &[Type::ExternalPtr]) == true.into();
        if is_new {
            let at = machine.algebra.terms.int(offset);
            return machine.read(id, Some(at), Ty::Ptr, (offset != CAR).then_some(Role::Object));
        }
        let why = machine.why(Cause::State, "it comes from what an external pointer holds");
        let held = machine.outsider(why, if offset == CAR { Role::Raw } else { Role::Object });
        machine.edit_given_handle(id, |given| match offset {
            CAR => given.addresses.push(held),
            TAG => given.tags.push(held),
            _ => {}
        });
        machine.reference(held)
    })
}

pub(super) fn set_pointer_field(machine: &mut Machine, pointer: &Value, offset: i64, value: &Value) -> Value {
    let at = machine.algebra.terms.int(offset);
    machine.for_objects(pointer, |machine, id| match machine.identity(id).origin {
        Origin::Made => machine.write(id, Some(at), value, Ty::Ptr),
        _ => {
            let cleared = (offset == CAR && *value == Value::number(machine.zero)).then_some(machine.site);
            let filled = (offset == CAR && cleared.is_none()).then(|| (value.leaves().collect(), machine.site));
            machine.edit_given_handle(id, |given| {
                given.cleared = given.cleared.or(cleared);
                given.filled = given.filled.take().or(filled);
            });
            machine.give_to_r(value.leaves().filter_map(Leaf::object).collect(), Facets::NONE);
        }
    });
    machine.note_used_as(pointer, &[Type::ExternalPtr]);
    machine.edit_made_handle(pointer, |made| match offset {
        CAR => made.addresses.extend(value.leaves()),
        TAG => made.tag = value.clone(),
        _ => made.protected = value.clone(),
    });
    Value::Nothing
}
