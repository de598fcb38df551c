//! An object's class flag and an environment's bindings, which R keeps out of sight.

use crate::objects;
use sextant_context::prelude::*;
use sextant_memory::r_code;
use sextant_state::{Explanation, Mark};

pub(crate) fn note_rebuilt(cx: &mut Context, attribute: &Value) {
    attribute.objects().for_each(|id| cx.hidden.mark(id, Mark::Rebuilt));
}

pub(crate) fn has_loose_flag(cx: &Context, id: ObjectId) -> bool {
    let may_be_same = matches!(cx.origin(id), Origin::Foreign(..));
    cx.hidden.has_loose_flags() && (may_be_same || cx.state.heap.get(id).is_some())
}

/// `SET_OBJECT`
pub(crate) fn set_class_flag(cx: &mut Context, object: &Value) {
    cx.hidden.loosen_flags();
    cx.for_objects(object, |cx, id| {
        let unchanged = cx.object(id);
        cx.state.heap.set(id, Some(unchanged));
    });
}

/// `OBJECT`
pub fn has_class(cx: &mut Context, object: &Value) -> Cond {
    if object.objects().any(|id| has_loose_flag(cx, id)) {
        return cx.choice();
    }
    objects::has_attribute(cx, object, *attribute::CLASS)
}

fn is_rebound(cx: &mut Context, id: ObjectId) -> Cond {
    if cx.hidden.has_rebound() { cx.object_has_type(id, &[Type::Environment]) } else { r_code::is_rebound_by_r(cx, id) }
}

/// `LENGTH`, which refuses an environment.
pub(crate) fn vector_length(cx: &mut Context, vector: &Value) -> Value {
    cx.map_objects(vector, |cx, id| {
        let is_environment = is_rebound(cx, id);
        let is_other = cx.not(is_environment);
        cx.under(is_other, |cx| objects::object_length(cx, id))
    })
}

/// A stored length, which for an environment holds only until a binding is made.
pub(crate) fn unless_rebound(cx: &mut Context, id: ObjectId, stored: Value) -> Value {
    let is_environment = is_rebound(cx, id);
    if is_environment == Cond::FALSE {
        return stored;
    }
    let counted = |cx: &mut Context| cx.unknown(Cause::State, Explanation::Bindings);
    cx.choose(is_environment, counted, |_| stored)
}
