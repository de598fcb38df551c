//! Copying attributes in bulk.

use crate::objects;
use sextant_context::prelude::*;
use sextant_context::{aliasing, record};
use sextant_state::Edit;
use std::sync::Arc;

/// Gives `target` the attributes of `source` in place of its own.
pub(crate) fn adopt_attributes(cx: &mut Context, target: &Value, source: &Arc<Object>, deep: bool) {
    let mut attributes = Object { cells: Object::memory(Value::Nothing).cells, ..Object::clone(source) };
    if deep {
        attributes = objects::with_copied_children(cx, &attributes, false, &mut Vec::new(), 0);
    }
    cx.for_objects(target, |cx, id| {
        record::edit(cx, id, Edit::CopiedAttributes);
        let names = names_after_adoption(cx, id, &attributes);
        cx.change(id, Facets::ATTRIBUTES, None, |_, object| {
            (object.attributes, object.other_attributes) =
                (attributes.attributes.clone(), attributes.other_attributes.clone());
            object.instance = attributes.instance;
            names.into_iter().for_each(|names| object.put_attribute(*attribute::NAMES, names));
        });
    });
}

/// A pairlist keeps its tags, and so its names. `None` where the donor's names are all there is to it.
fn names_after_adoption(cx: &mut Context, target: ObjectId, donor: &Object) -> Option<Value> {
    let is_chain = cx.object_has_type(target, Type::CHAINS);
    if cx.origin(target) == Origin::Cons || !cx.possible(is_chain) {
        return None;
    }
    let (old, given, nil) = (cx.object(target), donor.stored_attribute(*attribute::NAMES), cx.nil());
    let tags = old.stored_attribute(*attribute::NAMES);
    if tags == given {
        return None;
    }
    // A one-dimensional array's dimnames hide the tags.
    let is_plain = [donor, &old].iter().all(|object| *object.stored_attribute(*attribute::DIMNAMES) == nil);
    let kept = if is_plain { tags.clone() } else { cx.unknown(Cause::Data, "they are the tags of a pairlist") };
    Some(cx.pick(is_chain, kept, given.clone()))
}

/// `DUPLICATE_ATTRIB`
pub(crate) fn copy_attributes(cx: &mut Context, target: &Value, source: &Value, deep: bool) {
    cx.for_objects(source, |cx, id| {
        let source = attribute_carrier(cx, id);
        adopt_attributes(cx, target, &source, deep);
    });
}

/// The object as far as its list of attributes goes. A pairlist's names aren't in that list.
pub(crate) fn attribute_carrier(cx: &mut Context, id: ObjectId) -> Arc<Object> {
    let mut object = cx.object(id);
    let is_chain = cx.object_has_type(id, Type::CHAINS);
    if cx.possible(is_chain) && cx.origin(id) != Origin::Cons {
        let (nil, names) = (cx.nil(), object.stored_attribute(*attribute::NAMES).clone());
        let names = cx.pick(is_chain, nil, names);
        Arc::make_mut(&mut object).put_attribute(*attribute::NAMES, names);
    }
    object
}

/// `copyMostAttrib`: adds the attributes of `source` to those of `target`, but for some.
pub(crate) fn copy_most_attributes(cx: &mut Context, target: &Value, source: &Value, except: &[Name]) {
    cx.for_objects(source, |cx, from| {
        cx.for_objects(target, |cx, to| {
            let (old, donor) = (cx.object(to), cx.object(from));
            let (nil, mut new) = (cx.nil(), Object::clone(&old));
            let stated = old.attributes.iter().chain(&donor.attributes).map(|entry| entry.0);
            for name in stated.chain(except.iter().copied()) {
                let own = old.stored_attribute(name).clone();
                let value = match donor.stored_attribute(name) {
                    _ if except.contains(&name) => own,
                    given if own == nil => given.clone(),
                    _ => {
                        let given = objects::object_attribute(cx, from, name, true);
                        let absent = cx.is_null(&given);
                        cx.pick(absent, own, given)
                    }
                };
                new.put_attribute(name, value);
            }
            new.other_attributes = cx.map(&old.other_attributes, |cx, own| {
                cx.map(&donor.other_attributes, |cx, given| match (Value::One(own), Value::One(given)) {
                    (own, given) if own == nil || own == given => given,
                    (own, given) if given == nil => own,
                    _ => cx.unknown(Cause::NotModelled, "it has the attributes of two objects"),
                })
            });
            new.instance = donor.instance;
            record::edit(cx, to, Edit::CopiedAttributes);
            cx.put(to, &old, new);
            aliasing::spread(cx, to, Facets::ATTRIBUTES, None);
        });
    });
}
