//! New objects.

use crate::objects;
use sextant_context::prelude::*;
use sextant_context::{cells, gather};
use sextant_memory::{memory, numbers};
use sextant_state::Explanation;

/// An array with more dimensions than this isn't followed extent by extent.
const MAX_RANK: i64 = 16;

/// An object with no attributes.
pub(crate) fn plain(cx: &mut Context, kind: Value, length: Value, contents: Value) -> Object {
    Object { kind, length, other_attributes: cx.nil(), ..Object::memory(contents) }
}

pub(crate) fn made(cx: &mut Context, object: Object) -> Value {
    let id = cx.allocate(Origin::Made, object);
    cx.reference(id)
}

/// Fills in an object that was just made, which nothing else can see yet.
pub(crate) fn fill(cx: &mut Context, object: Value, work: impl FnOnce(&mut Context, &Value)) -> Value {
    cx.unguarded(|cx| work(cx, &object));
    object
}

/// What a new vector holds: lists start as `NULL`s, strings as `""`, and numbers unassigned.
fn blank_contents(cx: &mut Context, kind: &Value) -> Value {
    let blanks = [
        (&[Type::List, Type::Expression, Type::Pairlist, Type::Language][..], Constant::Nil),
        (&[Type::Character], Constant::String("".into())),
    ];
    let cases = blanks.map(|(types, blank)| (cx.is_among(kind, types), Leaf::Pointer(cx.constant(blank), cx.zero)));
    let cases: Vec<_> = cases.into_iter().filter(|case| cx.possible(case.0)).collect();
    gather::cases(cx, cases, true)
}

/// `allocVector`
pub(crate) fn allocate_vector(cx: &mut Context, kind: &Value, length: &Value) -> Value {
    let length = numbers::unwrapped_size(cx, length);
    let (kind, length) = (cx.materialize(kind.clone(), Ty::Int(32)), cx.materialize(length, Ty::Int(64)));
    let natural = cx.within(&length, Range::at_least(0));
    cx.assume(natural);
    let [is_vector, is_other] =
        [Type::VECTORS, &[Type::Null, Type::Pairlist, Type::Language]].map(|types| cx.is_among(&kind, types));
    let allocatable = cx.or(is_vector, is_other);
    cx.assume(allocatable);
    let [null, chain] = [&[Type::Null][..], &[Type::Pairlist, Type::Language]].map(|types| cx.is_among(&kind, types));
    let vector = |cx: &mut Context| {
        let contents = blank_contents(cx, &kind);
        let object = plain(cx, kind.clone(), length.clone(), contents);
        made(cx, object)
    };
    if !cx.possible(null) && !cx.possible(chain) {
        return vector(cx);
    }
    if cx.certain(chain) {
        return objects::allocate_chain(cx, &kind, &length);
    }
    // With the type and the length of one object, even `NULL` comes out as that object is.
    if let (Value::One(Leaf::Number(code)), Value::One(Leaf::Number(count))) = (&kind, &length) {
        let terms = &cx.algebra.terms;
        if (terms.op(*code), terms.op(*count)) == (Some(Op::TypeOf), Some(Op::Length))
            && terms.children(*code) == terms.children(*count)
        {
            return vector(cx);
        }
    }
    let empty = cx.within(&length, Range::point(0));
    let empty_chain = cx.and(chain, empty);
    let is_null = cx.or(null, empty_chain);
    cx.choose(is_null, Context::nil, vector)
}

pub fn new_vector(cx: &mut Context, ty: Type, length: &Value) -> Value {
    let kind = cx.type_code(ty);
    allocate_vector(cx, &kind, length)
}

/// A vector with these elements.
pub(crate) fn vector_of(cx: &mut Context, ty: Type, elements: &[Value]) -> Value {
    let length = cx.int(elements.len() as i64);
    let vector = new_vector(cx, ty, &length);
    let stored = match ty {
        Type::Logical | Type::Integer => Ty::Int(32),
        Type::Character | Type::List | Type::Expression => Ty::Ptr,
        _ => Ty::Float(8),
    };
    fill(cx, vector, |cx, vector| {
        for (element, index) in elements.iter().zip(0..) {
            let element = if stored == Ty::Float(8) { cx.data_dependent() } else { element.clone() };
            objects::set_element_at(cx, vector, index, &element, stored);
        }
    })
}

/// A vector whose contents depend on the data.
pub(crate) fn computed_vector(cx: &mut Context, ty: Type, length: &Value) -> Value {
    let (kind, contents) = (cx.type_code(ty), cx.data_dependent());
    let object = plain(cx, kind, length.clone(), contents);
    made(cx, object)
}

pub fn product(cx: &mut Context, factors: &[Value]) -> Value {
    let one = cx.int(1);
    factors.iter().fold(one, |product, factor| numbers::compute(cx, BinaryOp::Mul, &product, factor))
}

/// The product of all the elements of an integer vector.
pub fn product_of(cx: &mut Context, vector: &Value) -> Value {
    cx.map_objects(vector, |cx, id| {
        let object = cx.object(id);
        match memory::unchanged_source(cx, &object).map(|path| (path, cx.attribute_path(path))) {
            Some((_, Some((owner, name)))) if name == *attribute::DIM => Value::number(cx.apply(Op::Length, &[owner])),
            Some((path, _)) => Value::number(cx.apply(Op::Product, &[path])),
            None => cx.data_dependent(),
        }
    })
}

/// `allocMatrix` and its kin.
pub(crate) fn allocate_array(cx: &mut Context, kind: &Value, extents: &[Value]) -> Value {
    for extent in extents {
        let natural = cx.within(extent, Range::at_least(0));
        cx.assume(natural);
    }
    let (length, dim) = (product(cx, extents), vector_of(cx, Type::Integer, extents));
    allocate_with_dim(cx, kind, &length, dim)
}

pub(crate) fn allocate_with_dim(cx: &mut Context, kind: &Value, length: &Value, dim: Value) -> Value {
    let array = allocate_vector(cx, kind, length);
    let has_attributes = cx.is_present(&array);
    cx.assume(has_attributes);
    fill(cx, array, |cx, array| objects::store_attribute(cx, array, *attribute::DIM, &dim))
}

/// The extents in a `dim` vector, if their number is known.
pub fn extents(cx: &mut Context, dim: &Value) -> Option<Vec<Value>> {
    let rank = objects::length(cx, dim);
    let rank = cx.as_constant(&rank).filter(|rank| (1..=MAX_RANK).contains(rank))?;
    Some((0..rank).map(|index| objects::integer_at(cx, dim, index)).collect())
}

/// An object that isn't a vector, with pointers in its first fields.
pub(crate) fn new_node(cx: &mut Context, origin: Origin, kind: Value, fields: &[Value]) -> ObjectId {
    let (length, nil) = (if origin == Origin::Cons { Value::Nothing } else { cx.int(1) }, cx.nil());
    let mut object = plain(cx, kind, length, nil);
    for (field, offset) in fields.iter().zip([layout::CAR, layout::CDR, layout::TAG]) {
        objects::mark_referenced(cx, field);
        cells::place(cx, &mut object.cells, offset, Ty::Ptr, field.clone());
    }
    cx.allocate(origin, object)
}

pub(crate) fn new_of_type(cx: &mut Context, ty: Type, fields: &[Value]) -> Value {
    let kind = cx.type_code(ty);
    let id = new_node(cx, Origin::Made, kind, fields);
    if ty == Type::Environment {
        let unknown = cx.unknown(Cause::State, Explanation::Bindings);
        cx.unguarded(|cx| {
            cx.update(id, |_, object| (object.length, object.cells.initial) = (unknown.clone(), unknown))
        });
    }
    cx.reference(id)
}

/// `R_do_new_object`: one object, even where the class is one of several.
pub(crate) fn new_instance(cx: &mut Context, definition: &Value) -> Value {
    let class_of = |cx: &Context, id| match cx.origin(id) {
        Origin::Constant(Constant::ClassDefinition(class)) => Some(class),
        _ => None,
    };
    let classes = cx.objects(definition).into_iter().map(|(guard, id)| (guard, class_of(cx, id))).collect::<Vec<_>>();
    let declared = |cx: &Context, class: Option<Name>| Type::named(cx.code.setting.s4_types.get(class?.as_str())?);
    let why = match classes.iter().find(|entry| declared(cx, entry.1).is_none()).unwrap_or(&classes[0]).1 {
        class @ Some(_) => cx.why_about(Cause::RCode, "it comes from the prototype of the S4 class {}", class),
        None => cx.why(Cause::Data, Explanation::ChosenPrototype),
    };
    let unknown = Value::unknown(why);
    let kind = cx.each(classes.clone(), |cx, class| declared(cx, class).map_or(unknown.clone(), |ty| cx.type_code(ty)));
    let kind = cx.materialize(kind, Ty::Int(32));
    let length = if kind == cx.type_code(Type::S4) { cx.int(1) } else { Value::number(cx.symbol(Range::LENGTH, why)) };
    // R duplicates the prototype, so no other object has these slots.
    let slots = Value::One(Leaf::Entry(cx.symbol(Range::ALL, why), Sharing::Copied));
    let mut object =
        Object { kind, length, other_attributes: slots, instance: true, ..Object::memory(unknown.clone()) };
    if classes.iter().all(|entry| entry.1.is_some()) {
        let name = cx.each(classes, |cx, class| objects::string_of(cx, class.map_or(Text::Unknown, Text::Known)));
        let vector = vector_of(cx, Type::Character, &[name]);
        let with_package = |cx: &mut Context, vector: &Value| {
            cx.for_objects(vector, |cx, id| cx.update(id, |_, object| object.other_attributes = unknown.clone()));
        };
        object.put_attribute(*attribute::CLASS, fill(cx, vector, with_package));
    }
    made(cx, object)
}

/// A block of C memory.
pub(crate) fn new_memory(cx: &mut Context, zeroed: bool, may_fail: bool) -> Value {
    let contents = if zeroed { cx.int(0) } else { Value::Nothing };
    let id = cx.allocate(Origin::Heap { may_fail }, Object::memory(contents));
    cx.reference(id)
}
