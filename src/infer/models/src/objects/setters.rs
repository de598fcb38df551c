//! `setAttrib`, with what R does to the values of the special attributes.

use crate::objects;
use sextant_context::prelude::*;
use sextant_context::{havoc, record};
use sextant_memory::{memory, numbers};
use sextant_state::Edit;

/// Dimnames of more dimensions than this aren't followed one by one.
const MAX_DIMNAMES: i64 = 8;

pub(crate) fn set_attribute(cx: &mut Context, object: &Value, name: Name, value: &Value) {
    cx.for_objects(object, |cx, id| {
        let (target, removes) = (cx.reference(id), cx.is_null(value));
        let is_null = cx.object_has_type(id, &[Type::Null]);
        let refused = cx.without(is_null, removes);
        cx.rule_out(refused);
        record::edit(cx, id, Edit::Attribute(name));
        let stored = match name.as_str() {
            "names" => return set_names(cx, id, value),
            "dim" => return set_dim(cx, id, value),
            "dimnames" => return set_dimnames(cx, id, value),
            "class" | "comment" => {
                objects::require_type(cx, value, &[Type::Null, Type::Character]);
                let (empty, nil) = (objects::has_length(cx, value, Range::point(0)), cx.nil());
                let vanishes = cx.without(empty, removes);
                cx.pick(vanishes, nil, value.clone())
            }
            "row.names" => {
                let is_double = cx.has_type(value, &[Type::Double]);
                let counted = |cx: &mut Context| {
                    cx.opaque_of(&[Type::Integer], Cause::NotModelled, "its row names are given as doubles")
                };
                cx.choose(is_double, counted, |cx| stored_row_names(cx, value))
            }
            "tsp" => {
                let is_s4 = objects::is_s4(cx, id);
                let (kept, three) = (cx.or(is_s4, removes), cx.int(3));
                cx.choose(kept, |_| value.clone(), |cx| objects::computed_vector(cx, Type::Double, &three))
            }
            _ => value.clone(),
        };
        objects::mark_referenced(cx, &stored);
        objects::store_attribute(cx, &target, name, &stored);
    });
}

/// R may copy a value that holds its new owner.
pub(crate) fn without_cycle(cx: &mut Context, owner: ObjectId, value: Value) -> Value {
    let roots: Vec<ObjectId> = value.objects().collect();
    let is_constant = matches!(cx.origin(owner), Origin::Constant(_));
    if is_constant || !(roots.contains(&owner) || cx.below(&roots).contains(&owner)) {
        return value;
    }
    cx.escape(&value);
    cx.opaque_of(&[], Cause::Data, "it is an attribute that may hold its own owner")
}

/// `namesgets`, which unlike `setAttrib` reads `NULL` as names that are all empty.
pub(crate) fn set_names_directly(cx: &mut Context, object: &Value, value: &Value) {
    let (is_null, length) = (cx.is_null(value), objects::length(cx, object));
    let names = cx.choose(is_null, |cx| objects::new_vector(cx, Type::Character, &length), |_| value.clone());
    set_attribute(cx, object, *attribute::NAMES, &names);
}

/// R keeps `1:n` as just its length, and so without its attributes or what is done to it later.
fn stored_row_names(cx: &mut Context, value: &Value) -> Value {
    let expanded = objects::expanded_row_names(cx, value);
    cx.map_objects(&expanded, |cx, id| {
        let (given, object, is_integer) = (cx.reference(id), cx.object(id), cx.object_has_type(id, &[Type::Integer]));
        let owner = memory::original_owner(cx, &object, *attribute::ROW_NAMES);
        if cx.possible(is_integer) {
            objects::note_rebuilt(cx, &given);
        }
        if owner.is_some() || (object.attributes.is_empty() && object.other_attributes == cx.nil()) {
            return given;
        }
        let length = objects::object_length(cx, id);
        cx.choose(is_integer, |cx| converted_vector(cx, Type::Integer, &length, &given), |_| given.clone())
    })
}

fn set_names(cx: &mut Context, id: ObjectId, value: &Value) {
    let (target, removes) = (cx.reference(id), cx.is_null(value));
    let (wanted, given) = (objects::object_length(cx, id), objects::length(cx, value));
    let (is_text, same_length) = (cx.has_type(value, &[Type::Character]), numbers::equal(cx, &wanted, &given));
    let fits = cx.and(is_text, same_length);
    let kept = cx.or(fits, removes);
    let is_s4 = cx.object_has_type(id, &[Type::S4]);
    let converted = |cx: &mut Context| {
        let unsized_names =
            |cx: &mut Context| cx.opaque_of(&[Type::Character], Cause::Data, "they are the names of an S4 object");
        cx.choose(is_s4, unsized_names, |cx| padded_names(cx, value, &wanted))
    };
    let names = cx.choose(kept, |_| value.clone(), converted);
    let is_column = objects::has_rank(cx, &target, Range::point(1));
    if cx.possible(is_column) {
        cx.under(is_column, |cx| {
            // R's versions differ on whether removing the names removes the dimnames.
            let perhaps_removed = |cx: &mut Context| {
                let (old, nil) = (cx.object(id).stored_attribute(*attribute::DIMNAMES).clone(), cx.nil());
                cx.either(&old, &nil)
            };
            let dimnames = cx.choose(removes, perhaps_removed, |cx| {
                let (empty, nil) = (cx.within(&wanted, Range::point(0)), cx.nil());
                let labels = cx.pick(empty, nil, names.clone());
                objects::vector_of(cx, Type::List, &[labels])
            });
            objects::store_attribute(cx, &target, *attribute::DIMNAMES, &dimnames);
        });
    }
    if cx.origin(id) == Origin::Cons {
        return objects::set_tags(cx, id, &names);
    }
    // A pairlist keeps its names as tags, and has none if they are all empty.
    let (is_chain, has_name) = (cx.object_has_type(id, Type::CHAINS), has_first_name(cx, &names));
    let as_tags = if has_name { Cond::FALSE } else { cx.without(is_chain, removes) };
    let tags = |cx: &mut Context| {
        let (read_back, nil) = (objects::computed_vector(cx, Type::Character, &wanted), cx.nil());
        cx.either(&read_back, &nil)
    };
    if has_name && cx.possible(is_chain) {
        objects::note_rebuilt(cx, &names);
    }
    let names = cx.choose(as_tags, tags, |_| names);
    objects::store_attribute(cx, &target, *attribute::NAMES, &names);
}

fn has_first_name(cx: &mut Context, names: &Value) -> bool {
    let is_made = names.leaves().all(|leaf| leaf.object().is_some_and(|id| cx.origin(id) == Origin::Made));
    let is_name = |cx: &Context, leaf: Leaf| matches!(cx.origin_of(leaf), Some(Origin::Constant(Constant::String(text))) if !text.as_str().is_empty());
    is_made && objects::element_at(cx, names, 0, Role::String).leaves().all(|leaf| is_name(cx, leaf))
}

/// What R makes of a value that it converts, which may keep that value's attributes.
fn converted_vector(cx: &mut Context, ty: Type, length: &Value, given: &Value) -> Value {
    let (vector, nil) = (objects::computed_vector(cx, ty, length), cx.nil());
    let is_bare = |cx: &mut Context, id| {
        let object = cx.object(id);
        cx.origin(id) == Origin::Made && object.attributes.is_empty() && object.other_attributes == nil
    };
    if cx.objects(given).into_iter().all(|(_, id)| is_bare(cx, id)) {
        return vector;
    }
    objects::fill(cx, vector, |cx, vector| {
        objects::havoc_attributes(cx, vector, Cause::Data, "it may be left over from what R converted")
    })
}

/// Names that R coerces to strings, or pads to the object's length.
fn padded_names(cx: &mut Context, given: &Value, length: &Value) -> Value {
    let (is_text, count) = (cx.has_type(given, &[Type::Character]), objects::length(cx, given));
    let names = converted_vector(cx, Type::Character, length, given);
    for index in 0..cx.as_constant(&count).filter(|&count| count <= 64 && cx.certain(is_text)).unwrap_or(0) {
        let name = objects::element_at(cx, given, index, Role::String);
        cx.unguarded(|cx| objects::set_element_at(cx, &names, index, &name, Ty::Ptr));
    }
    names
}

/// Replaces the dimnames, which for a one-dimensional argument were its names too.
fn replace_dimnames(cx: &mut Context, id: ObjectId, dimnames: &Value) {
    let target = cx.reference(id);
    let (is_column, names) =
        (objects::has_rank(cx, &target, Range::point(1)), cx.object(id).stored_attribute(*attribute::NAMES).clone());
    if cx.possible(is_column) && names != cx.nil() {
        let labelled = objects::has_attribute(cx, &target, *attribute::DIMNAMES);
        let hidden = cx.and(is_column, labelled);
        if cx.possible(hidden) {
            let unknown = cx.unknown(Cause::Data, "they were hidden by the dimnames of a one-dimensional array");
            cx.under(hidden, |cx| objects::store_attribute(cx, &target, *attribute::NAMES, &unknown));
        }
    }
    objects::store_attribute(cx, &target, *attribute::DIMNAMES, dimnames);
}

fn set_dim(cx: &mut Context, id: ObjectId, value: &Value) {
    let (removes, integer, nil) = (cx.is_null(value), cx.type_code(Type::Integer), cx.nil());
    let dim = cx.choose(removes, |_| value.clone(), |cx| objects::coerce(cx, value, &integer));
    if *cx.object(id).stored_attribute(*attribute::DIMNAMES) != nil {
        replace_dimnames(cx, id, &nil);
    }
    objects::store_attribute(cx, &cx.reference(id), *attribute::DIM, &dim);
    // R checks that the extents multiply to the length, so they can stand in for one that isn't known.
    let length = cx.object(id).length.clone();
    let is_stated = length.leaves().all(|leaf| matches!(leaf, Leaf::Number(term) if !cx.is_opaque(term)));
    let extents = objects::extents(cx, &dim).filter(|_| !cx.possible(removes));
    // It refuses one that is negative or `NA`. The sign of an extent that varies tells nothing about the shape.
    for extent in extents.iter().flatten() {
        let is_valid = cx.test(extent, |cx, leaf| {
            if cx.constant_of(leaf).is_some_and(|extent| extent < 0) { Cond::FALSE } else { Cond::TRUE }
        });
        cx.assume(is_valid);
    }
    if let (false, Some(extents)) = (is_stated, extents) {
        let product = objects::product(cx, &extents);
        cx.update(id, |_, object| object.length = product);
    }
}

fn set_dimnames(cx: &mut Context, id: ObjectId, value: &Value) {
    let dim = objects::object_attribute(cx, id, *attribute::DIM, false);
    let (removes, empty, rank) =
        (cx.is_null(value), objects::has_length(cx, value, Range::point(0)), objects::length(cx, &dim));
    let (is_array, is_pairlist) = (cx.within(&rank, Range::at_least(1)), cx.object_has_type(id, &[Type::Pairlist]));
    let allowed = [is_array, is_pairlist].into_iter().fold(removes, |any, cond| cx.or(any, cond));
    cx.assume(allowed);
    let stored = cx.map_objects(value, |cx, list| {
        let (object, given) = (cx.object(list), cx.reference(list));
        let length = objects::object_length(cx, list);
        let (complete, is_list) = (numbers::equal(cx, &length, &rank), cx.object_has_type(list, &[Type::List]));
        let regular = cx.and(complete, is_list);
        let reshaped = |cx: &mut Context| converted_vector(cx, Type::List, &rank, &given);
        let vanishes = cx.without(empty, removes);
        let owner = memory::original_owner(cx, &object, *attribute::DIMNAMES);
        let stored = match cx.as_constant(&length).filter(|&count| count <= MAX_DIMNAMES) {
            // What was once accepted as dimnames needs no more conversion.
            _ if owner.is_some() => {
                let kept = cx.or(regular, removes);
                cx.choose(kept, |_| given.clone(), reshaped)
            }
            Some(0) => return cx.nil(),
            Some(count) => cx.choose(regular, |cx| converted_dimnames(cx, list, count), reshaped),
            None => cx.choose(removes, Context::nil, |cx| unconverted_dimnames(cx, list, &rank)),
        };
        cx.choose(vanishes, Context::nil, |_| stored)
    });
    replace_dimnames(cx, id, &stored);
    // The dimnames of a pairlist of one dimension become its tags too.
    let is_column = cx.within(&rank, Range::point(1));
    let is_tagged = cx.and(is_pairlist, is_column);
    if cx.origin(id) == Origin::Cons && cx.possible(is_tagged) {
        let tags = cx.opaque_of(&[Type::Character], Cause::Data, "they are the dimnames of a pairlist");
        cx.under(is_tagged, |cx| objects::set_tags(cx, id, &tags));
    }
}

fn unconverted_dimnames(cx: &mut Context, list: ObjectId, rank: &Value) -> Value {
    // R may convert the elements in place.
    if !cx.object(list).referenced {
        let why = cx.why(Cause::Data, "it is converted to dimnames");
        havoc::facets(cx, list, Facets::POINTERS, why);
    }
    cx.escape(&cx.reference(list));
    converted_vector(cx, Type::List, rank, &cx.reference(list))
}

/// Each element becomes `NULL` or strings: in the list itself, unless R counts another reference to that.
fn converted_dimnames(cx: &mut Context, list: ObjectId, count: i64) -> Value {
    let given = cx.reference(list);
    let is_copied = match (cx.origin(list), cx.object(list).referenced || cx.state.is_exposed(list)) {
        (Origin::Made, false) => Cond::FALSE,
        (Origin::Made, true) => cx.choice(),
        _ => Cond::TRUE,
    };
    let dimnames = cx.choose(is_copied, |cx| objects::duplicate(cx, &given, false), |_| given.clone());
    for index in 0..count {
        let labels = objects::element_at(cx, &dimnames, index, Role::Object);
        let converted = cx.map_objects(&labels, |cx, labels| {
            let (object, given, length) = (cx.object(labels), cx.reference(labels), objects::object_length(cx, labels));
            let source = memory::unchanged_source(cx, &object).filter(|&path| cx.op(path) == Some(Op::Element));
            if source.and_then(|path| cx.attribute_owner(cx.child(path, 0), *attribute::DIMNAMES)).is_some() {
                return given;
            }
            let (empty, is_text) =
                (cx.within(&length, Range::point(0)), cx.object_has_type(labels, &[Type::Character]));
            let as_text = |cx: &mut Context| {
                cx.choose(is_text, |_| given, |cx| objects::computed_vector(cx, Type::Character, &length))
            };
            cx.choose(empty, Context::nil, as_text)
        });
        if converted != labels {
            objects::set_element_at(cx, &dimnames, index, &converted, Ty::Ptr);
        }
    }
    objects::mark_referenced(cx, &dimnames);
    dimnames
}
