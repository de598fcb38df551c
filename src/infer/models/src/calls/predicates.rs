//! Tests on objects.

use crate::objects;
use sextant_context::prelude::*;
use sextant_context::record;
use sextant_memory::{memory, numbers};
use sextant_shape::Form;
use sextant_shape::Type::{self, Character, Integer};
use sextant_state::Explanation;

pub(super) fn is_matrix(cx: &mut Context, object: &Value) -> Cond {
    record::forms(cx, object, Form::Matrix);
    vector_with(cx, object, |cx| objects::has_rank(cx, object, Range::point(2)))
}

pub(super) fn is_scalar_string(cx: &mut Context, object: &Value) -> Cond {
    let (text, single) = (cx.has_type(object, &[Character]), objects::has_length(cx, object, Range::point(1)));
    cx.and(text, single)
}

/// The flag that it reads isn't set on every vector of length one.
pub(super) fn is_scalar(cx: &mut Context, object: &Value, wanted: &Value) -> Cond {
    let (kind, single) = (cx.kind(object), objects::has_length(cx, object, Range::point(1)));
    let flagged = cx.choice();
    [numbers::equal(cx, &kind, wanted), single].into_iter().fold(flagged, |all, part| cx.and(all, part))
}

/// All that is known of the flag's own bit is whether it is zero.
pub(super) fn s4_bit(cx: &mut Context, object: &Value) -> Value {
    let (is_s4, zero) = (cx.test_objects(object, objects::is_s4), cx.int(0));
    let set = cx.some_number(Range::new(1, 1 << 16), Cause::Data, Explanation::Flags);
    cx.pick(is_s4, set, zero)
}

pub(super) fn inherits(cx: &mut Context, object: &Value, class: &Value) -> Value {
    memory::map_texts(cx, class, |cx, class| {
        let inherits = if let Text::Known(class) = class { objects::inherits(cx, object, class) } else { cx.choice() };
        cx.truth(inherits)
    })
}

pub(super) fn tested(cx: &mut Context, object: &Value, types: &[Type]) -> Cond {
    record::tested(cx, object, types);
    cx.has_type(object, types)
}

pub(super) fn integer_of_class(cx: &mut Context, object: &Value, class: &str) -> Cond {
    let integer = cx.has_type(object, &[Integer]);
    if !cx.possible(integer) {
        return Cond::FALSE;
    }
    let inherits = objects::inherits(cx, object, class.into());
    cx.and(integer, inherits)
}

pub(super) fn unless_factor(cx: &mut Context, object: &Value, types: &[Type]) -> Cond {
    let (fits, factor) = (tested(cx, object, types), integer_of_class(cx, object, "factor"));
    cx.without(fits, factor)
}

pub(super) fn vector_with(cx: &mut Context, object: &Value, test: impl FnOnce(&mut Context) -> Cond) -> Cond {
    let (vector, passes) = (cx.has_type(object, Type::VECTORS), test(cx));
    cx.and(vector, passes)
}

pub(super) fn count_references(cx: &mut Context, object: &Value) -> Value {
    let why = cx.why(Cause::Data, Explanation::Flags);
    let count = cx.symbol(Range::EXTENT, why);
    record::reference_count(cx, object, count);
    Value::number(count)
}
