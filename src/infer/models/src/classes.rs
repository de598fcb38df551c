//! What the classes of Rcpp and cpp11 promise about the R object that they hold, where the code that set it is lost.

use sextant_context::cells;
use sextant_context::prelude::*;
use sextant_ir::{Function, SourceType};
use sextant_library::cxx::{Held, held_by};
use sextant_memory::numbers;

/// After a call, gives a type to each object of unknown origin that its result or its arguments hold.
pub fn trust(cx: &mut Context, function: &Function, arguments: &[Value], with_arguments: bool) {
    for (param, holder) in function.params.iter().zip(arguments) {
        let class = match param.is_result {
            true => function.source_type.as_ref(),
            false => param.source_type.as_ref().filter(|ty| with_arguments && ty.resolved.ends_with("> &")),
        };
        if let Some(types) = class.and_then(|class| held_types(cx, class)) {
            trust_class(cx, holder, &types);
        }
    }
}

fn held_types(cx: &Context, class: &SourceType) -> Option<Vec<Type>> {
    match held_by(&class.resolved)? {
        Held::Vector(code) => Some(vec![cx.algebra.types.decode(code)?]),
        Held::OneOf(types) => Some(types.to_vec()),
    }
}

/// The object is each of these classes' first field.
fn trust_class(cx: &mut Context, holder: &Value, types: &[Type]) {
    numbers::through(cx, holder, |cx, id, offset| {
        let offset = cx.constant_offset(offset);
        let is_own = matches!(cx.origin(id), Origin::Stack | Origin::Heap { .. });
        let Some(offset) = offset.filter(|_| is_own && !cx.identity(id).many) else { return Value::Nothing };
        let cells = cx.object(id).cells.clone();
        let held = cells::stored_at(cx, &cells, offset, Ty::Ptr);
        let typed = cx.map(&held, |cx, leaf| {
            let why = match (leaf, leaf.object().map(|held| cx.identity(held))) {
                (Leaf::Unknown(why), _) => Some(why),
                (_, Some(identity)) if matches!(identity.origin, Origin::Foreign(_, Role::Raw)) => identity.why,
                _ => None,
            };
            why.map_or(Value::One(leaf), |why| cx.opaque_with(types, why))
        });
        if typed != held {
            cx.update(id, |cx, object| cells::place(cx, &mut object.cells, offset, Ty::Ptr, typed));
        }
        Value::Nothing
    });
}
