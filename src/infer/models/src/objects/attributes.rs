//! Reading and storing one attribute, and the tests that rest on attributes.

use crate::objects;
use sextant_context::prelude::*;
use sextant_context::{aliasing, havoc};
use sextant_memory::{memory, numbers, r_code};

/// A class vector longer than this isn't searched.
const MAX_CLASSES: i64 = 16;

/// `getAttrib`, for the code to keep and perhaps change.
pub(crate) fn attribute(cx: &mut Context, object: &Value, name: Name) -> Value {
    cx.map_objects(object, |cx, id| object_attribute(cx, id, name, true))
}

/// `getAttrib`, just to look.
pub fn peek_attribute(cx: &mut Context, object: &Value, name: Name) -> Value {
    cx.map_objects(object, |cx, id| object_attribute(cx, id, name, false))
}

pub fn object_attribute(cx: &mut Context, id: ObjectId, name: Name, to_keep: bool) -> Value {
    if name == *attribute::NAMES {
        return object_names(cx, id, to_keep);
    }
    let value = followed_attribute(cx, id, name, to_keep);
    if name != *attribute::ROW_NAMES {
        return value;
    }
    let row_names = expanded_row_names(cx, &value);
    let is_counted = cx.has_type(&row_names, &[Type::Integer]);
    if to_keep && cx.possible(is_counted) {
        objects::note_rebuilt(cx, &row_names);
    }
    row_names
}

pub(crate) fn followed_attribute(cx: &mut Context, id: ObjectId, name: Name, to_keep: bool) -> Value {
    cx.footprint.note_attribute(id, Touch::Read, Facets::ATTRIBUTES, Some(name));
    let stored = cx.object(id).stored_attribute(name).clone();
    cx.map(&stored, |cx, leaf| match leaf {
        Leaf::Entry(source, sharing) => {
            let text = cx.algebra.terms.text(name);
            let original = cx.foreign_reference(Op::Attribute, &[source, text], Role::Object);
            if sharing != Sharing::Copied || !(to_keep || memory::is_disturbed(cx, source)) {
                return r_code::unless_replaced(cx, id, name, original);
            }
            let copy = memory::private_copy(cx, &original, sharing);
            cx.update(id, |_, object| object.put_attribute(name, copy.clone()));
            copy
        }
        Leaf::Unknown(why) => match name.as_str() {
            "names" | "class" => cx.opaque_with(&[Type::Null, Type::Character], why),
            "dim" => cx.opaque_with(&[Type::Null, Type::Integer], why),
            _ => cx.opaque_with(&[], why),
        },
        leaf => Value::One(leaf),
    })
}

fn object_names(cx: &mut Context, id: ObjectId, to_keep: bool) -> Value {
    let is_cons = cx.origin(id) == Origin::Cons;
    let own = if is_cons { objects::names_from_tags(cx, id) } else { stored_names(cx, id, to_keep) };
    // The names that an argument came with already allow for its dimnames.
    let object = cx.object(id);
    let may_be_hidden = is_cons && object.other_attributes != cx.nil() && objects::chain_cells(cx, id).is_some();
    if object.stated_attribute(*attribute::DIMNAMES).is_none() && !may_be_hidden {
        return own;
    }
    // A one-dimensional array's names are its dimnames.
    let is_column = has_rank(cx, &cx.reference(id), Range::point(1));
    let from_dimnames = |cx: &mut Context| {
        let dimnames = followed_attribute(cx, id, *attribute::DIMNAMES, to_keep);
        let absent = cx.is_null(&dimnames);
        let first = |cx: &mut Context, list| match cx.identity(list).why {
            Some(why) => cx.opaque_with(&[Type::Null, Type::Character], why),
            None => objects::element_at(cx, &cx.reference(list), 0, Role::Object),
        };
        cx.choose(absent, |_| own.clone(), |cx| cx.map_objects(&dimnames, first))
    };
    cx.choose(is_column, from_dimnames, |_| own.clone())
}

fn stored_names(cx: &mut Context, id: ObjectId, to_keep: bool) -> Value {
    let (stored, is_chain) =
        (followed_attribute(cx, id, *attribute::NAMES, to_keep), cx.object_has_type(id, Type::CHAINS));
    if to_keep && cx.possible(is_chain) {
        objects::note_rebuilt(cx, &stored);
    }
    objects::unless_relinked(cx, id, stored)
}

/// `c(NA, -n)` reads back as `1:n`.
pub(crate) fn expanded_row_names(cx: &mut Context, stored: &Value) -> Value {
    cx.map_objects(stored, |cx, id| {
        let (value, object) = (cx.reference(id), cx.object(id));
        if let Value::One(Leaf::Entry(source, _)) = object.cells.initial
            && cx.attribute_owner(source, *attribute::ROW_NAMES).is_some()
            && object.cells.known.is_empty()
        {
            return value;
        }
        let (integer, pair) =
            (cx.object_has_type(id, &[Type::Integer]), objects::has_length(cx, &value, Range::point(2)));
        let mut compact = cx.and(integer, pair);
        if cx.possible(compact) {
            let first = objects::integer_at(cx, &value, 0);
            let missing = cx.within(&first, Range::point(Algebra::NA));
            compact = cx.and(compact, missing);
        }
        let expanded = |cx: &mut Context| {
            let count = objects::integer_at(cx, &value, 1);
            let count = cx.map_numbers(&count, |cx, count| {
                let negated = cx.algebra.terms.scale(count, -1);
                let natural = [count, negated].into_iter().find(|&term| cx.proves(term, Range::at_least(0)));
                Value::number(natural.unwrap_or_else(|| cx.apply(Op::Abs, &[count])))
            });
            let (numbers, first) = (objects::computed_vector(cx, Type::Integer, &count), cx.int(1));
            objects::fill(cx, numbers, |cx, numbers| objects::set_element_at(cx, numbers, 0, &first, Ty::Int(32)))
        };
        cx.choose(compact, expanded, |_| value.clone())
    })
}

pub(crate) fn has_rank(cx: &mut Context, object: &Value, rank: Range) -> Cond {
    let dim = peek_attribute(cx, object, *attribute::DIM);
    let (present, fits) = (cx.has_type(&dim, &[Type::Integer]), objects::has_length(cx, &dim, rank));
    cx.and(present, fits)
}

pub fn has_attribute(cx: &mut Context, object: &Value, name: Name) -> Cond {
    let value = peek_attribute(cx, object, name);
    cx.is_present(&value)
}

/// `nrows` for 0, `ncols` for 1.
pub fn extent(cx: &mut Context, object: &Value, axis: i64) -> Value {
    cx.map_objects(object, |cx, id| {
        let (object, dim) = (cx.reference(id), object_attribute(cx, id, *attribute::DIM, false));
        cx.map_objects(&dim, |cx, dim| {
            let (length, contents) = (objects::object_length(cx, id), cx.object(dim));
            if let Some(owner) = memory::original_owner(cx, &contents, *attribute::DIM)
                && (axis == 1 || length == Value::number(cx.apply(Op::Length, &[owner])))
            {
                return Value::number(cx.apply(if axis == 0 { Op::Rows } else { Op::Columns }, &[owner]));
            }
            let dim = cx.reference(dim);
            let (present, long_enough) =
                (cx.has_type(&dim, &[Type::Integer]), objects::has_length(cx, &dim, Range::at_least(axis + 1)));
            let stated = cx.and(present, long_enough);
            let as_column = |cx: &mut Context| if axis == 0 { objects::length(cx, &object) } else { cx.int(1) };
            cx.choose(stated, |cx| objects::integer_at(cx, &dim, axis), as_column)
        })
    })
}

pub(crate) fn inherits(cx: &mut Context, object: &Value, class: Name) -> Cond {
    const IMPLICIT: &str = "matrix array integer numeric double logical character complex raw list function name call NULL \
                                environment expression pairlist externalptr";
    cx.test_objects(object, |cx, id| {
        if objects::has_loose_flag(cx, id) {
            return cx.choice();
        }
        let classes = object_attribute(cx, id, *attribute::CLASS, false);
        let has_superclasses = is_s4(cx, id);
        cx.test_objects(&classes, |cx, classes| {
            let (vector, contents) = (cx.reference(classes), cx.object(classes));
            let absent = cx.is_null(&vector);
            if let Some(owner) = memory::original_owner(cx, &contents, *attribute::CLASS) {
                let text = cx.algebra.terms.text(class);
                let inherits = cx.algebra.fact(Op::Inherits, &[owner, text]);
                // R's `inherits` also goes by the implicit class, where C's doesn't.
                let is_implicit = IMPLICIT.split_whitespace().any(|implicit| implicit == class.as_str());
                return if is_implicit { cx.without(inherits, absent) } else { inherits };
            }
            let (count, wanted) = (objects::length(cx, &vector), cx.constant_reference(Constant::String(class)));
            let choice = cx.choice();
            let Some(count) = cx.as_constant(&count).filter(|&count| count <= MAX_CLASSES) else {
                return cx.without(choice, absent);
            };
            let inherited = cx.and(has_superclasses, choice);
            (0..count).fold(inherited, |found, index| {
                let name = objects::element_at(cx, &vector, index, Role::String);
                let same = numbers::equal(cx, &name, &wanted);
                cx.or(found, same)
            })
        })
    })
}

pub(crate) fn is_s4(cx: &mut Context, id: ObjectId) -> Cond {
    let object = cx.object(id);
    // Any object may be the one whose flag is set by hand.
    if cx.code.features.sets_s4_flag {
        return cx.choice();
    }
    if object.instance {
        return Cond::TRUE;
    }
    // The flag is copied along with the other attributes.
    cx.test(&object.other_attributes, |cx, leaf| match leaf {
        Leaf::Entry(source, _) => cx.algebra.fact(Op::IsS4, &[source]),
        Leaf::Pointer(..) => Cond::FALSE,
        _ => cx.choice(),
    })
}

/// Sets an attribute just as it is given.
pub(crate) fn store_attribute(cx: &mut Context, object: &Value, name: Name, value: &Value) {
    cx.for_objects(object, |cx, id| {
        let value = objects::as_slot(cx, value);
        let value = objects::without_cycle(cx, id, value);
        cx.change(id, Facets::ATTRIBUTES, Some(name), |_, object| object.put_attribute(name, value));
    });
}

pub(crate) fn havoc_attributes(cx: &mut Context, object: &Value, cause: Cause, text: &'static str) {
    let why = cx.why(cause, text);
    cx.for_objects(object, |cx, id| {
        havoc::facets(cx, id, Facets::ATTRIBUTES, why);
        aliasing::spread(cx, id, Facets::ATTRIBUTES, None);
    });
}
