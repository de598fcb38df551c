//! A slot that holds `NULL`. R stores a symbol there, which `getAttrib` gives as it is, and which claims count as `NULL`.

use crate::objects;
use sextant_context::prelude::*;

const STAND_IN: &str = "\u{1}NULL\u{1}";
/// R checks the values of these attributes, and its own code reads them without a test for that symbol.
const CHECKED: [&str; 7] = ["names", "dim", "dimnames", "class", "row.names", "tsp", "comment"];

/// What `getAttrib` gives, where the attribute of an object counts as `value`.
pub(crate) fn unless_null_slot(cx: &mut Context, id: ObjectId, name: Name, value: Value) -> Value {
    // An opaque object may be that symbol as it is.
    let is_opaque = |leaf: Leaf| leaf.object().is_none_or(|held| cx.identity(held).why.is_some());
    if CHECKED.contains(&name.as_str()) || value.leaves().all(is_opaque) {
        return value;
    }
    // `slot<-` and `attributes<-` give one to any object, S4 or not.
    let stored = cx.object(id).stored_attribute(name).clone();
    let is_given = cx.test(&stored, |_, leaf| (!matches!(leaf, Leaf::Pointer(..))).into());
    let (is_s4, is_null) = (objects::is_s4(cx, id), cx.is_null(&value));
    let may_hold_one = cx.or(is_s4, is_given);
    let may_be_slot = cx.and(may_hold_one, is_null);
    if !cx.possible(may_be_slot) {
        return value;
    }
    let exists = cx.choice();
    cx.hidden.add_null_slot(exists);
    let (is_slot, stand_in) = (cx.and(may_be_slot, exists), cx.constant_reference(Constant::Symbol(STAND_IN.into())));
    cx.pick(is_slot, stand_in, value)
}

/// What a value counts as once it is stored as an attribute.
pub(crate) fn as_slot(cx: &mut Context, value: &Value) -> Value {
    let stand_in = |cx: &Context, leaf: Leaf| {
        let origin = cx.origin_of(leaf);
        matches!(origin, Some(Origin::Constant(Constant::Symbol(name))) if name.as_str() == STAND_IN)
    };
    if !value.leaves().any(|leaf| stand_in(cx, leaf)) {
        return value.clone();
    }
    cx.map(value, |cx, leaf| if stand_in(cx, leaf) { cx.nil() } else { Value::One(leaf) })
}
