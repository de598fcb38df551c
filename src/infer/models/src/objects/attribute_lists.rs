//! `ATTRIB` and `SET_ATTRIB`, which give the code an object's attributes as a pairlist.

use crate::objects;
use sextant_context::havoc;
use sextant_context::prelude::*;
use sextant_state::AttributeList;
use std::sync::Arc;

/// `ATTRIB`
pub(crate) fn attribute_list(cx: &mut Context, id: ObjectId) -> Value {
    let (owner, nil) = (objects::attribute_carrier(cx, id), cx.nil());
    if owner.other_attributes == nil && owner.attributes.iter().all(|entry| entry.1 == nil) {
        return nil;
    }
    // Through the list, the code can reach the attributes' values and change the object.
    cx.escape_objects(vec![id]);
    let list = cx.opaque_of(&[Type::Null, Type::Pairlist], Cause::Data, "it is taken from a list of attributes");
    let known = AttributeList { list: cx.objects(&list)[0].1, owner, source: Some((id, cx.object(id))) };
    cx.attribute_lists.add(known);
    list
}

/// The object whose attributes these still are.
pub fn attribute_list_owner(cx: &mut Context, list: ObjectId) -> Option<ObjectId> {
    let (owner, then) = cx.attribute_lists.about(list).next_back()?.source.clone()?;
    (cx.object(owner) == then && !cx.identity(owner).many).then_some(owner)
}

/// An attribute as `ATTRIB` has it, which for a few isn't what `getAttrib` gives.
pub fn listed_attribute(cx: &mut Context, owner: ObjectId, name: Name) -> Value {
    let value = objects::followed_attribute(cx, owner, name, true);
    let differs = match name.as_str() {
        "names" => {
            let (is_chain, is_column) =
                (cx.object_has_type(owner, Type::CHAINS), objects::has_rank(cx, &cx.reference(owner), Range::point(1)));
            cx.or(is_chain, is_column)
        }
        "row.names" => cx.is_present(&value),
        _ => Cond::FALSE,
    };
    let types: &[Type] =
        if name == *attribute::NAMES { &[Type::Null, Type::Character] } else { &[Type::Integer, Type::Character] };
    cx.choose(differs, |cx| cx.opaque_of(types, Cause::Data, "it is an attribute as R stores it"), |_| value)
}

/// Lets the duplicate of what `ATTRIB` gave stand for the same attributes.
pub(crate) fn share_attribute_list(cx: &mut Context, original: ObjectId, copy: &Value) {
    let Some(owner) = cx.attribute_lists.about(original).next_back().map(|known| known.owner.clone()) else { return };
    for list in copy.objects() {
        cx.attribute_lists.add(AttributeList { list, owner: owner.clone(), source: None });
    }
}

/// `SET_ATTRIB`
pub(crate) fn replace_attributes(cx: &mut Context, target: &Value, list: &Value) {
    let had_class = objects::has_attribute(cx, target, *attribute::CLASS);
    cx.for_objects(list, |cx, list| {
        let untouched = !cx.state.mutations.iter().any(|mutation| mutation.facets.overlaps(Facets::POINTERS));
        let known = cx.attribute_lists.about(list).next().filter(|_| untouched).cloned();
        match known {
            _ if cx.origin(list) == Origin::Constant(Constant::Nil) => {
                let bare = objects::plain(cx, Value::Nothing, Value::Nothing, Value::Nothing);
                objects::adopt_attributes(cx, target, &Arc::new(bare), false);
            }
            Some(AttributeList { owner, source, .. }) => {
                objects::adopt_attributes(cx, target, &owner, false);
                for (target, (source, _)) in target.leaves().filter_map(|leaf| leaf.object().zip(source.as_ref())) {
                    cx.aliases.share_attributes(*source, target);
                }
            }
            None => adopt_pairlist(cx, target, list),
        }
    });
    let has_class = objects::has_attribute(cx, target, *attribute::CLASS);
    if cx.possible(had_class) || cx.possible(has_class) {
        cx.hidden.loosen_flags();
    }
}

/// The pairlist may share cells with the attributes of any object whose list the code has had in hand.
fn adopt_pairlist(cx: &mut Context, target: &Value, list: ObjectId) {
    let why = cx.why(Cause::Data, "it is a list of attributes, which R changes in place");
    let cells = if cx.origin(list) == Origin::Cons { objects::possible_cells(cx, list) } else { None };
    cx.escape(&cx.reference(list));
    cells.into_iter().flatten().for_each(|cell| havoc::facets(cx, cell, Facets::POINTERS, why));
    objects::havoc_attributes(cx, target, Cause::NotModelled, "its attributes are set from a pairlist");
    let others = cx.attribute_lists.owners();
    for target in target.objects().filter(|&target| cx.attribute_lists.add_holder(target)) {
        others.iter().for_each(|&other| cx.aliases.share_attributes(other, target));
    }
}
