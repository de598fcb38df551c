//! Havoc: making unknown what code may have changed.

use crate::prelude::*;
use crate::record;
use itertools::Itertools;
use sextant_state::{Cell, Cells, Change};

/// Makes some facets of an object unknown. The caller sees to it that what the object held has escaped.
pub fn object(object: &mut Object, facets: Facets, attribute: Option<Name>, why: Why) {
    let unknown = Value::unknown(why);
    let is_r_object = object.kind != Value::Nothing;
    for (facet, field) in [(Facets::TYPE, &mut object.kind), (Facets::LENGTH, &mut object.length)] {
        if is_r_object && facets.overlaps(facet) {
            *field = unknown.clone();
        }
    }
    match attribute {
        _ if !is_r_object || !facets.overlaps(Facets::ATTRIBUTES) => {}
        Some(name) => object.put_attribute(name, unknown),
        None => (object.attributes, object.other_attributes) = (Vec::new(), unknown),
    }
    cells(&mut object.cells, facets, why);
}

/// Makes some facets of an object in the heap unknown, unless they are so already.
pub fn in_place(cx: &mut Context, id: ObjectId, facets: Facets, attribute: Option<Name>, why: Why) {
    cx.footprint.note(id, Touch::Stray, facets);
    if !is_havocked(&cx.object(id), facets, attribute) {
        cx.update(id, |_, object| self::object(object, facets, attribute, why));
    }
}

/// Havocs some facets of one object, which code out of view was handed.
pub fn facets(cx: &mut Context, id: ObjectId, facets: Facets, why: Why) {
    let fixed = match cx.origin(id) {
        Origin::Global(global) => cx.code.program[global].constant,
        Origin::Foreign(_, role) => matches!(role, Role::String | Role::Translation),
        origin => matches!(origin, Origin::Constant(_)),
    };
    if fixed || facets == Facets::NONE {
        return;
    }
    cx.footprint.note(id, Touch::Havoc, facets);
    if facets.overlaps(Facets::POINTERS | Facets::ATTRIBUTES) {
        cx.escape_children(id);
    }
    in_place(cx, id, facets, None, why);
}

/// Havocs facets of what a value points at, and others of all that can be reached from there.
pub fn through(cx: &mut Context, value: &Value, direct: Facets, deep: Facets, why: Why) {
    let leaves: Vec<Leaf> = cx.cases(value).into_iter().map(|case| case.1).collect();
    let roots: Vec<ObjectId> = leaves.iter().filter_map(|leaf| leaf.object()).collect();
    // A vector's data leads to its elements, but not to the vector.
    let is_data = leaves.iter().all(|&leaf| !matches!(leaf, Leaf::Pointer(_, offset) if offset == cx.zero));
    let holds_numbers = is_data && roots.iter().all(|&id| !cx.may_hold_pointers(id));
    let direct = if is_data { direct & Facets::CONTENTS } else { direct };
    let (direct, deep) = if holds_numbers { (direct & Facets::NUMBERS, Facets::NONE) } else { (direct, deep) };
    // A pairlist's names are its cells' tags.
    let has_tags = direct.overlaps(Facets::ATTRIBUTES) && roots.iter().any(|&id| cx.origin(id) == Origin::Cons);
    let (direct, deep) = if has_tags { (direct | Facets::POINTERS, deep | Facets::POINTERS) } else { (direct, deep) };
    let below = if deep == Facets::NONE { Vec::new() } else { cx.below(&roots) };
    record::changes(cx, value, Change::Possible, direct | deep);
    below.iter().for_each(|&id| record::change(cx, id, Change::Possible, deep));
    roots.iter().chain(&below).for_each(|&id| record::change_inside(cx, id, deep, true));
    let touched = roots.iter().map(|&id| (id, direct)).chain(below.iter().map(|&id| (id, deep)));
    let mut wild = Facets::NONE;
    for (id, facets) in touched.collect::<Vec<_>>() {
        let object = cx.object(id);
        for source in shared_sources(&object).into_iter().filter(|_| deep != Facets::NONE) {
            match cx.algebra.terms.newest_symbol(source) {
                0 => inside(cx, source, deep, why),
                _ => wild |= deep,
            }
        }
        if is_opaque(cx, id) {
            wild = wild | facets | deep;
        }
        if object.cells.values().flat_map(Value::leaves).any(|leaf| matches!(leaf, Leaf::Unknown(_))) {
            wild |= deep;
        }
        self::facets(cx, id, facets, why);
        if let Origin::Foreign(path, Role::Object) = cx.origin(id)
            && facets != Facets::NONE
            && !is_opaque(cx, id)
        {
            cx.state.record(Mutation { path: Some(path), facets, attribute: None, spread: Spread::Itself, why });
        }
    }
    exposed(cx, wild, wild & cx.code.features.possible_changes, why);
}

pub(crate) fn is_opaque(cx: &Context, id: ObjectId) -> bool {
    matches!(cx.origin(id), Origin::Foreign(path, Role::Object | Role::Raw) if cx.is_opaque(path))
}

/// The foreign objects whose elements or attributes an object holds.
pub(crate) fn shared_sources(object: &Object) -> Vec<Term> {
    let values = object.cells.values().chain([&object.other_attributes]);
    values.flat_map(Value::leaves).filter_map(Leaf::source).dedup().collect()
}

fn inside(cx: &mut Context, path: Term, facets: Facets, why: Why) {
    for &id in cx.state.exposed.clone().iter() {
        if matches!(cx.origin(id), Origin::Foreign(other, _) if other != path && cx.is_within(other, path)) {
            self::facets(cx, id, facets, why);
        }
    }
    cx.state.record(Mutation { path: Some(path), facets, attribute: None, spread: Spread::Below, why });
}

/// Havocs what a write through a pointer of unknown origin may change, in C memory and in R objects.
pub fn exposed(cx: &mut Context, in_memory: Facets, in_objects: Facets, why: Why) {
    if in_memory | in_objects == Facets::NONE {
        return;
    }
    for &id in cx.state.exposed.clone().iter() {
        let facets = if cx.object(id).kind == Value::Nothing { in_memory } else { in_objects };
        in_place(cx, id, facets, None, why);
    }
    if in_objects != Facets::NONE {
        record::stray_change(cx, in_objects, false);
        cx.state.record(Mutation::anywhere(in_objects, Spread::Opaque, why));
    }
}

/// Whether it is plain that havoc would change nothing.
fn is_havocked(object: &Object, facets: Facets, attribute: Option<Name>) -> bool {
    let is_unknown = |value: &Value| matches!(value, Value::One(Leaf::Unknown(_)));
    let (cells, numbers) = (&object.cells, facets & Facets::NUMBERS);
    let lacks_attributes = || match attribute {
        Some(name) => object.stated_attribute(name).is_some_and(is_unknown),
        None => object.attributes.is_empty() && is_unknown(&object.other_attributes),
    };
    let is_outlined = object.kind != Value::Nothing
        && ((facets.overlaps(Facets::TYPE) && !is_unknown(&object.kind))
            || (facets.overlaps(Facets::LENGTH) && !is_unknown(&object.length))
            || (facets.overlaps(Facets::ATTRIBUTES) && !lacks_attributes()));
    !is_outlined
        && (cells.known.is_empty() || !facets.overlaps(Facets::CONTENTS))
        && (!facets.overlaps(Facets::POINTERS) || (is_unknown(&cells.written) && cells.latest.is_none()))
        && cells.spoiled.map_or(Facets::NONE, |spoiled| spoiled.0) & numbers == numbers
}

pub fn cells(cells: &mut Cells, facets: Facets, why: Why) {
    if facets.overlaps(Facets::POINTERS) {
        (cells.written, cells.latest) = (Value::unknown(why), None);
    }
    cells.spoil(facets, why);
    cells.known.retain_mut(|cell: &mut Cell| match cell.ty {
        // A run of zeros may be read as anything, so only a total loss removes it.
        Ty::Other(_) if facets & Facets::CONTENTS == Facets::CONTENTS => false,
        Ty::Other(_) | Ty::Int(64) => {
            let holds_address = cell.value.leaves().any(|leaf| leaf.object().is_some());
            let hit =
                if matches!(cell.ty, Ty::Other(_)) { Facets::CONTENTS } else { Facets::INTEGERS | Facets::POINTERS };
            if facets.overlaps(Facets::POINTERS) || (facets.overlaps(hit) && !holds_address) {
                cell.value = Value::unknown(why);
            } else if facets.overlaps(hit)
                && cell.ty != Ty::Int(64)
                && !cell.value.leaves().any(|leaf| leaf == Leaf::Unknown(why))
            {
                cell.value = Value::of(&[&cell.value.cases()[..], &[(Cond::TRUE, Leaf::Unknown(why))]].concat(), true);
            }
            true
        }
        ty => !facets.overlaps(Facets::loaded(ty)),
    });
}
