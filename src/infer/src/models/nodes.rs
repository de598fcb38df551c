//! Objects made of pointers: pairlists, calls, closures and external pointers.

use super::Yields::{Empty, First, Given, New, Nothing, Part};
use super::{Model, Run, Table, action, api, opaque};
use crate::contract::Use;
use crate::domain::{Facets, Leaf, Origin, Role, Value};
use crate::machine::Machine;
use crate::machine::layout::{CAR, CDR, TAG};
use sextant_ir::Ty;
use sextant_shape::{Cause, Range, Type};

const CELLS: &[Type] = &[Type::Pairlist, Type::Language, Type::Dots, Type::Null];

fn setter(run: Run) -> Model {
    api(Given, run).changing(0, Facets::POINTERS)
}

/// Sets a cell some way down a chain, which to a summary is something that the first cell holds.
fn deep_setter(run: Run) -> Model {
    setter(run).deeply()
}

pub(super) fn add(table: &mut Table) {
    table.add("Rf_cons CONS_NR", api(New, |m, a| m.cons(Type::Pairlist, &a[0], &a[1])));
    table.add("Rf_lcons", api(New, |m, a| m.cons(Type::Language, &a[0], &a[1])));
    macro_rules! chains {
        ($($count:literal)*) => {$(
            table.add(concat!("Rf_list", $count), api(New, |m, a| m.chain_of(Type::Pairlist, &a[..$count])));
            table.add(concat!("Rf_lang", $count), api(New, |m, a| m.chain_of(Type::Language, &a[..$count])));
        )*};
    }
    chains!(1 2 3 4 5 6);
    table.add("Rf_allocList", api(Empty, |m, a| allocate(m, Type::Pairlist, &a[0])));
    table.add("Rf_allocLang", api(Empty, |m, a| allocate(m, Type::Language, &a[0])));
    table.add("Rf_allocSExp", api(Empty, allocate_node));

    table.add("CAR", api(Part, |m, a| follow(m, &a[0], &[CAR])));
    table.add("CDR", api(Part, |m, a| follow(m, &a[0], &[CDR])));
    table.add("TAG", api(Part, |m, a| follow(m, &a[0], &[TAG])));
    table.add("CAAR", api(Part, |m, a| follow(m, &a[0], &[CAR, CAR])));
    table.add("CDAR", api(Part, |m, a| follow(m, &a[0], &[CAR, CDR])));
    table.add("CADR", api(Part, |m, a| follow(m, &a[0], &[CDR, CAR])));
    table.add("CDDR", api(Part, |m, a| follow(m, &a[0], &[CDR, CDR])));
    table.add("CDDDR", api(Part, |m, a| follow(m, &a[0], &[CDR, CDR, CDR])));
    table.add("CADDR", api(Part, |m, a| follow(m, &a[0], &[CDR, CDR, CAR])));
    table.add("CADDDR", api(Part, |m, a| follow(m, &a[0], &[CDR, CDR, CDR, CAR])));
    table.add("CAD4R", api(Part, |m, a| follow(m, &a[0], &[CDR, CDR, CDR, CDR, CAR])));
    table.add("CAD5R", api(Part, |m, a| follow(m, &a[0], &[CDR, CDR, CDR, CDR, CDR, CAR])));
    table.add("Rf_nthcdr", api(Given, |m, a| m.skip_cells(&a[0], &a[1])));
    table.add("Rf_lastElt", api(Given, |m, a| m.any_cell(&a[0])));
    table.add(
        "Rf_elt",
        api(Part, |m, a| {
            let cell = m.skip_cells(&a[0], &a[1]);
            let (head, nil) = (m.link(&cell, CAR), m.nil());
            let negative = m.within(&a[1], Range::at_most(-1));
            m.pick(negative, nil, head)
        }),
    );
    table.add("SETCAR", setter(|m, a| set(m, a, 0, CAR)));
    table.add("SETCDR", setter(|m, a| set(m, a, 0, CDR)).changing(0, Facets::POINTERS | Facets::LINKS));
    table.add("SET_TAG", setter(|m, a| set(m, a, 0, TAG)).changing(0, Facets::POINTERS | Facets::LINKS));
    table.add("SETCADR", deep_setter(|m, a| set(m, a, 1, CAR)));
    table.add("SETCADDR", deep_setter(|m, a| set(m, a, 2, CAR)));
    table.add("SETCADDDR", deep_setter(|m, a| set(m, a, 3, CAR)));
    table.add("SETCAD4R", deep_setter(|m, a| set(m, a, 4, CAR)));
    table.add("Rf_listAppend", deep_setter(append).changing(0, Facets::POINTERS | Facets::LINKS));
    table.add(
        "PRINTNAME",
        api(Nothing, |m, a| {
            m.note_used_as(&a[0], &[Type::Symbol]);
            m.print_name(&a[0])
        }),
    );

    table.add("R_mkClosure Rf_mkCLOSXP", api(New, |m, a| m.new_of_type(Type::Closure, &a[..3])));
    table.add("FORMALS R_ClosureFormals", opaque(&[Type::Null, Type::Pairlist], Cause::Data));
    table.add(
        "BODY R_ClosureBody R_ClosureExpr R_body_no_src R_BytecodeExpr R_PromiseExpr PRCODE PRVALUE",
        opaque(&[], Cause::Data),
    );
    table.add("CLOENV R_ClosureEnv", opaque(&[Type::Environment], Cause::Data));
    table.add(
        "SET_FORMALS SET_BODY SET_CLOENV SET_PRCODE SET_PRENV SET_PRVALUE SET_FRAME SET_ENCLOS SET_HASHTAB",
        action(|m, a| m.escape(&a[1])),
    );

    table.add(
        "R_MakeExternalPtr R_MakeExternalPtrFn",
        api(New, |m, a| {
            let handle = m.new_of_type(Type::ExternalPtr, &[a[0].clone(), a[2].clone(), a[1].clone()]);
            m.note_made_handle(&handle, [&a[0], &a[1], &a[2]]);
            handle
        }),
    );
    table.add(
        "R_RegisterCFinalizer R_RegisterCFinalizerEx",
        action(|m, a| {
            if let [(_, Leaf::Function(finalizer))] = m.cases(&a[1])[..] {
                m.edit_made_handle(&a[0], |made| made.finalizer = Some(finalizer));
            }
        }),
    );
    table.add("R_ExternalPtrAddr R_ExternalPtrAddrFn EXTPTR_PTR", api(Part, |m, a| pointer_field(m, &a[0], CAR)));
    table.add("R_ExternalPtrProtected EXTPTR_PROT", api(Part, |m, a| pointer_field(m, &a[0], CDR)));
    table.add("R_ExternalPtrTag EXTPTR_TAG", api(Part, |m, a| pointer_field(m, &a[0], TAG)));
    table.add("R_SetExternalPtrAddr", setter(|m, a| set_pointer_field(m, &a[0], CAR, &a[1])).yielding(First));
    table.add("R_SetExternalPtrProtected", setter(|m, a| set_pointer_field(m, &a[0], CDR, &a[1])));
    table.add("R_SetExternalPtrTag", setter(|m, a| set_pointer_field(m, &a[0], TAG, &a[1])));
    table.add(
        "R_ClearExternalPtr",
        setter(|m, a| {
            let null = m.int(0);
            set_pointer_field(m, &a[0], CAR, &null)
        }),
    );
}

fn allocate(machine: &mut Machine, ty: Type, length: &Value) -> Value {
    let kind = machine.type_code(ty);
    machine.allocate_chain(&kind, length)
}

fn allocate_node(machine: &mut Machine, arguments: &[Value]) -> Value {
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

fn follow(machine: &mut Machine, cell: &Value, links: &[i64]) -> Value {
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

fn set(machine: &mut Machine, arguments: &[Value], skipped: usize, offset: i64) -> Value {
    let cell = follow(machine, &arguments[0], &[CDR; 4][..skipped]);
    let is_null = machine.is_null(&cell);
    let exists = machine.not(is_null);
    machine.assume(exists);
    machine.set_link(&cell, offset, &arguments[1]);
    arguments[1].clone()
}

fn append(machine: &mut Machine, arguments: &[Value]) -> Value {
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
fn pointer_field(machine: &mut Machine, pointer: &Value, offset: i64) -> Value {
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

fn set_pointer_field(machine: &mut Machine, pointer: &Value, offset: i64, value: &Value) -> Value {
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
            machine.escape(value);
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
