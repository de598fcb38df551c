//! Pairlists and calls: chains of cons cells.

use crate::objects;
use sextant_context::prelude::*;
use sextant_context::{cells, havoc, record};
use sextant_memory::{memory, numbers};

/// A longer chain isn't followed cell by cell.
const MAX_CELLS: usize = 64;
const UNKNOWN_TAGS: &str = "they are the tags of a pairlist whose cells aren't all known";

pub(crate) fn cons(cx: &mut Context, ty: Type, head: &Value, tail: &Value) -> Value {
    if ty == Type::Language {
        record::used_as(cx, head, &[Type::Closure, Type::Special, Type::Builtin, Type::Symbol]);
    }
    let kind = cx.type_code(ty);
    let cell = objects::new_node(cx, Origin::Cons, kind, &[head.clone(), tail.clone()]);
    cx.reference(cell)
}

/// `list3`, `lang2` and their kin: the type is that of the first cell.
pub(crate) fn chain_of(cx: &mut Context, ty: Type, elements: &[Value]) -> Value {
    let nil = cx.nil();
    let type_at = |index| if index == 0 { ty } else { Type::Pairlist };
    elements.iter().enumerate().rev().fold(nil, |tail, (index, head)| cons(cx, type_at(index), head, &tail))
}

/// `allocList` and `allocLang`.
pub(crate) fn allocate_chain(cx: &mut Context, kind: &Value, length: &Value) -> Value {
    let (nil, empty) = (cx.nil(), cx.within(length, Range::at_most(0)));
    cx.choose(empty, Context::nil, |cx| {
        let head = match cx.as_constant(length).filter(|&count| count as usize <= MAX_CELLS) {
            Some(count) => {
                let tail = chain_of(cx, Type::Pairlist, &vec![nil.clone(); count.max(1) as usize - 1]);
                objects::new_node(cx, Origin::Cons, kind.clone(), &[nil, tail])
            }
            None => {
                // One summary stands for all the cells after the first.
                let pairlist = cx.type_code(Type::Pairlist);
                let rest = objects::new_node(cx, Origin::Cons, pairlist, &[]);
                let tail = cx.either(&cx.reference(rest), &nil);
                let head = objects::new_node(cx, Origin::Cons, kind.clone(), &[nil, tail.clone()]);
                cx.unguarded(|cx| {
                    cx.update(rest, |cx, object| cells::place(cx, &mut object.cells, layout::CDR, Ty::Ptr, tail));
                    cx.update(head, |_, object| object.length = length.clone());
                });
                cx.identities[rest].many = true;
                head
            }
        };
        cx.reference(head)
    })
}

/// One of the three pointers of a cons cell, a closure or an external pointer.
pub fn link(cx: &mut Context, node: &Value, offset: i64) -> Value {
    let at = cx.algebra.terms.int(offset);
    cx.map_objects(node, |cx, id| {
        if offset == layout::CDR && give_up_tags(cx, id) {
            cx.escape(&cx.reference(id));
            let text = "it is part of a pairlist whose type is chosen at run time";
            return cx.opaque_of(&[Type::Null, Type::Pairlist], Cause::Data, text);
        }
        memory::read(cx, id, Some(at), Ty::Ptr, Some(Role::Object))
    })
}

/// A new vector whose type is chosen at run time may be a pairlist, whose cells aren't followed. If this is one,
/// its names become unknown.
fn give_up_tags(cx: &mut Context, id: ObjectId) -> bool {
    if cx.origin(id) != Origin::Made {
        return false;
    }
    let is_chain = cx.object_has_type(id, Type::CHAINS);
    let is_new = cx.object(id).cells.initial.leaves().all(|leaf| leaf.source().is_none());
    if !is_new || !cx.possible(is_chain) {
        return false;
    }
    let tags = cx.unknown(Cause::Data, UNKNOWN_TAGS);
    cx.under(is_chain, |cx| cx.update(id, |_, object| object.put_attribute(*attribute::NAMES, tags)));
    true
}

pub(crate) fn set_link(cx: &mut Context, node: &Value, offset: i64, value: &Value) {
    let at = cx.algebra.terms.int(offset);
    objects::mark_referenced(cx, value);
    cx.for_objects(node, |cx, id| {
        if cx.may_have_type(id, Type::CHAINS) {
            note_relinking(cx, id, offset);
        }
        if offset != layout::CAR {
            give_up_tags(cx, id);
        }
        memory::write(cx, id, Some(at), value, Ty::Ptr);
    });
}

fn note_relinking(cx: &mut Context, id: ObjectId, offset: i64) {
    let why = cx.why(Cause::Data, "it is a pairlist that is changed in place");
    let (origin, many) = (cx.origin(id), cx.identity(id).many);
    // The cell may belong to a list of attributes.
    if matches!(origin, Origin::Foreign(..)) && !cx.attribute_lists.is_empty() {
        havoc::exposed(cx, Facets::NONE, Facets::ATTRIBUTES, why);
        cx.state.record(Mutation::anywhere(Facets::ATTRIBUTES, Spread::Aliases, why));
    }
    let facets = match offset {
        layout::CDR if origin != Origin::Cons || many || cx.object(id).length != Value::Nothing => Facets::LENGTH,
        layout::TAG if origin != Origin::Cons => Facets::ATTRIBUTES,
        _ => return,
    };
    cx.state.record(Mutation::anywhere(facets, Spread::Chains, why));
}

/// A stored length or names, which for a pairlist hold only while no cell has been relinked.
pub(crate) fn unless_relinked(cx: &mut Context, id: ObjectId, stored: Value) -> Value {
    let is_length = stored.leaves().all(|leaf| leaf.object().is_none());
    let matters =
        |mutation: &&Mutation| mutation.spread == Spread::Chains && (!is_length || mutation.facets == Facets::LENGTH);
    let Some(why) = cx.state.mutations.iter().find(matters).map(|mutation| mutation.why) else { return stored };
    let is_chain = cx.object_has_type(id, Type::CHAINS);
    cx.pick(is_chain, Value::unknown(why), stored)
}

pub(crate) fn counted_length(cx: &mut Context, id: ObjectId) -> Value {
    count_from(cx, id, MAX_CELLS)
}

fn count_from(cx: &mut Context, id: ObjectId, limit: usize) -> Value {
    if cx.object(id).length != Value::Nothing {
        return objects::object_length(cx, id);
    }
    if limit == 0 || cx.identity(id).many || cx.origin(id) != Origin::Cons {
        let any = Range::new(1, Range::LENGTH.high);
        return cx.some_number(any, Cause::Data, "it is a pairlist whose cells aren't all known");
    }
    let (tail, one) = (link(cx, &cx.reference(id), layout::CDR), cx.int(1));
    let limit = if matches!(tail, Value::One(_)) { limit - 1 } else { limit / 2 };
    let rest = cx.map_objects(&tail, |cx, tail| count_from(cx, tail, limit));
    numbers::compute(cx, BinaryOp::Add, &rest, &one)
}

/// The cells of a chain that the code made, if they are the same on every path.
pub(crate) fn chain_cells(cx: &mut Context, first: ObjectId) -> Option<Vec<ObjectId>> {
    let (mut cells, mut next) = (Vec::new(), first);
    while cx.origin(next) == Origin::Cons && !cx.identity(next).many && cells.len() < MAX_CELLS {
        cells.push(next);
        let tail = link(cx, &cx.reference(next), layout::CDR);
        let [(_, only)] = cx.objects(&tail)[..] else { return None };
        next = only;
    }
    (cx.origin(next) == Origin::Constant(Constant::Nil)).then_some(cells)
}

/// Every cell that a chain may have, if the code made them all.
pub fn possible_cells(cx: &mut Context, first: ObjectId) -> Option<Vec<ObjectId>> {
    let (mut cells, mut next) = (vec![first], 0);
    while let Some(&cell) = cells.get(next) {
        next += 1;
        let object = cx.object(cell);
        let tail = cells::stored_at(cx, &object.cells, layout::CDR, Ty::Ptr);
        for leaf in tail.leaves() {
            let id = leaf.object()?;
            match cx.origin(id) {
                Origin::Cons if !cells.contains(&id) => cells.push(id),
                Origin::Cons | Origin::Constant(Constant::Nil) => {}
                _ => return None,
            }
        }
    }
    Some(cells)
}

pub(crate) fn names_from_tags(cx: &mut Context, first: ObjectId) -> Value {
    let nil = cx.nil();
    let tags = |cx: &mut Context, cells: Vec<ObjectId>| -> Vec<Value> {
        cells.into_iter().map(|cell| link(cx, &cx.reference(cell), layout::TAG)).collect()
    };
    if possible_cells(cx, first).is_some_and(|cells| tags(cx, cells).iter().all(|tag| *tag == nil)) {
        return nil;
    }
    let Some(cells) = chain_cells(cx, first) else {
        return cx.opaque_of(&[Type::Null, Type::Character], Cause::Data, UNKNOWN_TAGS);
    };
    let (mut untagged, mut strings) = (Cond::TRUE, Vec::new());
    for tag in tags(cx, cells) {
        let absent = cx.is_null(&tag);
        untagged = cx.and(untagged, absent);
        let blank = |cx: &mut Context| cx.constant_reference(Constant::String("".into()));
        strings.push(cx.choose(absent, blank, |cx| print_name(cx, &tag)));
    }
    cx.choose(untagged, Context::nil, |cx| objects::vector_of(cx, Type::Character, &strings))
}

/// `PRINTNAME`
pub(crate) fn print_name(cx: &mut Context, symbol: &Value) -> Value {
    cx.map_objects(symbol, |cx, id| match cx.origin(id) {
        Origin::Constant(Constant::Symbol(name)) => cx.constant_reference(Constant::String(name)),
        _ => cx.opaque_of(&[Type::Char], Cause::Data, "it is the name of a symbol that depends on the data"),
    })
}

/// Setting the names of a pairlist sets its tags.
pub(crate) fn set_tags(cx: &mut Context, first: ObjectId, names: &Value) {
    let absent = cx.is_null(names);
    let unknown_tag = |cx: &mut Context| {
        cx.opaque_of(&[Type::Null, Type::Symbol], Cause::Data, "it is a tag that depends on the data")
    };
    let Some(cells) = chain_cells(cx, first) else {
        let why = cx.why(Cause::Data, "its tags depend on the data");
        return match possible_cells(cx, first) {
            Some(cells) => cells.into_iter().for_each(|cell| {
                let tag = unknown_tag(cx);
                set_link(cx, &cx.reference(cell), layout::TAG, &tag);
            }),
            None => havoc::through(cx, &cx.reference(first), Facets::POINTERS, Facets::POINTERS, why),
        };
    };
    for (cell, index) in cells.into_iter().zip(0..) {
        let tag = cx.choose(absent, Context::nil, |cx| {
            let name = objects::element_at(cx, names, index, Role::String);
            objects::map_names(cx, &name, |cx, name| match name {
                Some(name) if name.as_str().is_empty() => cx.nil(),
                Some(name) => cx.constant_reference(Constant::Symbol(name)),
                None => unknown_tag(cx),
            })
        });
        set_link(cx, &cx.reference(cell), layout::TAG, &tag);
    }
}

/// What is left of a foreign pairlist after some cells, with `NULL` just where its length says; and the
/// condition under which it is a pairlist, which a walk needs to go on.
pub fn cell_after(cx: &mut Context, chain: &Value, count: Term) -> Option<(Value, Cond)> {
    let is_foreign = |id| matches!(cx.origin(id), Origin::Foreign(_, Role::Object) | Origin::Constant(Constant::Nil));
    let all_foreign = chain.leaves().all(|leaf| leaf.object().is_some_and(is_foreign));
    let relinks = |mutation: &Mutation| mutation.spread == Spread::Chains && mutation.facets == Facets::LENGTH;
    if !all_foreign || cx.state.mutations.iter().any(relinks) {
        return None;
    }
    let (length, count) = (objects::length(cx, chain), Value::number(count));
    let left = numbers::compute(cx, BinaryOp::Sub, &length, &count);
    let [remains, has_next] = [1, 2].map(|least| cx.within(&left, Range::at_least(least)));
    let why = cx.why(Cause::Data, "it is a part of an argument that is chosen at run time");
    let cell = |cx: &mut Context| {
        let tail = cx.choose(has_next, |cx| cx.opaque_with(Type::CHAINS, why), Context::nil);
        let cell = cx.opaque_with(Type::CHAINS, why);
        let id = cx.objects(&cell)[0].1;
        let mut object = Object::clone(&cx.object(id));
        cells::place(cx, &mut object.cells, layout::CDR, Ty::Ptr, tail);
        cx.identities[id].initial = Some(object.into());
        cell
    };
    let is_chain = cx.has_type(chain, &[Type::Null, Type::Pairlist, Type::Language, Type::Dots]);

    let walked = |cx: &mut Context| cx.choose(remains, cell, Context::nil);
    // Of anything else `CDR` is undefined, so that is met only by the first iteration.
    let is_first = cx.within(&count, Range::point(0));
    let possible = cx.or(is_chain, is_first);
    cx.assume(possible);
    Some((cx.choose(is_chain, walked, |_| chain.clone()), is_chain))
}

/// `nthcdr`
pub(crate) fn skip_cells(cx: &mut Context, chain: &Value, count: &Value) -> Value {
    match cx.as_constant(count).filter(|&count| count <= MAX_CELLS as i64) {
        Some(count) => (0..count).fold(chain.clone(), |cell, _| link(cx, &cell, layout::CDR)),
        None => any_cell(cx, chain),
    }
}

/// Some cell of a chain, or its end.
pub(crate) fn any_cell(cx: &mut Context, chain: &Value) -> Value {
    cx.map_objects(chain, |cx, id| match possible_cells(cx, id).filter(|_| cx.origin(id) == Origin::Cons) {
        Some(cells) => {
            let nil = cx.nil();
            cells.into_iter().fold(nil, |any, cell| cx.either(&any, &Value::One(Leaf::Pointer(cell, cx.zero))))
        }
        None => {
            cx.escape(&cx.reference(id));
            cx.opaque_of(&[], Cause::Data, "it is a part of a pairlist that is chosen at run time")
        }
    })
}
