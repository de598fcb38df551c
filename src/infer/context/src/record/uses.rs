//! The ways in which parameters and their parts are used.

use crate::prelude::*;
use crate::record;
use sextant_shape::Form;
use sextant_state::Use;

/// A use that fits more types than this says nothing about what the code is written for.
const MAX_TYPES: usize = 8;

/// Notes a use of the object at a path, with any index that depends on the data made general.
pub fn use_of(cx: &mut Context, path: Term, used: Use) {
    if let Some(path) = cx.trace.follows_accesses().then(|| cx.general_path(path)).flatten() {
        cx.trace.uses.add(path, used);
    }
}

/// Notes a use of each argument that a value may be, with its own type.
pub fn uses(cx: &mut Context, value: &Value, used: impl IntoIterator<Item = Use> + Clone) {
    for id in value.objects().filter(|_| cx.trace.follows_accesses()).collect::<Vec<_>>() {
        if let Some((path, true)) = cx.argument_behind(id) {
            used.clone().into_iter().for_each(|used| use_of(cx, path, used));
        }
    }
}

/// Notes that a value is used as one of some types.
pub fn used_as(cx: &mut Context, value: &Value, types: &[Type]) {
    if !cx.trace.follows_accesses() || types.len() > MAX_TYPES {
        return;
    }
    cx.for_objects(value, |cx, id| {
        let Some((path, true)) = cx.argument_behind(id) else { return };
        let is_checked = cx.must_have_type(id, types);
        for &ty in types {
            if cx.may_have_type(id, &[ty]) {
                use_of(cx, path, Use::As(ty, is_checked));
            }
        }
    });
}

pub fn tested(cx: &mut Context, value: &Value, types: &[Type]) {
    uses(cx, value, types.iter().map(|&ty| Use::Tested(ty)));
}

/// Notes a test for equality in the code, if it is one of a type or for `NULL`.
pub fn comparison(cx: &mut Context, left: &Value, right: &Value) {
    for (tested, other) in [(left, right), (right, left)] {
        let Value::One(other) = *other else { continue };
        if other.object().is_some_and(|id| cx.origin(id) == Origin::Constant(Constant::Nil)) {
            self::tested(cx, tested, &[Type::Null]);
        }
        for leaf in tested.leaves() {
            if let Leaf::Number(number) = leaf {
                compared(cx, number, cx.constant_of(other));
            }
        }
    }
}

/// Notes a comparison of some number with a constant, if the number is a type's.
pub fn compared(cx: &mut Context, number: Term, constant: Option<i64>) {
    if cx.trace.follows_accesses()
        && cx.op(number) == Some(Op::TypeOf)
        && let Some(ty) = constant.and_then(|code| cx.algebra.types.decode(code))
    {
        use_of(cx, cx.child(number, 0), Use::Tested(ty));
    }
}

pub fn form(cx: &mut Context, id: ObjectId, form: Form) {
    if let Some((path, _)) = cx.trace.follows_accesses().then(|| cx.argument_behind(id)).flatten() {
        use_of(cx, path, Use::Form(form));
    }
}

pub fn forms(cx: &mut Context, value: &Value, form: Form) {
    value.objects().for_each(|id| self::form(cx, id, form));
}

/// Data that goes to code that isn't followed may be read to any extent.
pub fn handed(cx: &mut Context, arguments: &[Value]) {
    record::unfollowed_call(cx, arguments);
    let data = arguments
        .iter()
        .flat_map(Value::leaves)
        .filter(|&leaf| !matches!(leaf, Leaf::Pointer(_, offset) if offset == cx.zero));
    for id in data.filter_map(Leaf::object).filter(|_| cx.trace.follows_accesses()).collect::<Vec<_>>() {
        form(cx, id, Form::Vector);
    }
}

/// Reading from `dim` makes its owner a matrix, or beyond the second extent, an array.
pub fn extent_read(cx: &mut Context, id: ObjectId, offset: Option<Term>) {
    let owner = cx.argument_behind(id).and_then(|(path, _)| cx.attribute_owner(path, *attribute::DIM));
    let is_matrix = cx.constant_offset(offset).is_some_and(|offset| offset < layout::DATA + 8);
    if let Some(owner) = owner {
        use_of(cx, owner, Use::Form(if is_matrix { Form::Matrix } else { Form::Array }));
    }
}

/// Inlined accessors check nothing, so the load itself is all that tells the type.
pub fn raw_read(cx: &mut Context, id: ObjectId, ty: Ty) {
    let types: &[Type] = match ty {
        Ty::Int(32) => &[Type::Integer, Type::Logical],
        Ty::Float(8) => &[Type::Double],
        _ => return,
    };
    let (fits, complex) = (cx.object_has_type(id, types), cx.object_has_type(id, &[Type::Complex]));
    if !cx.certain(fits) && !cx.certain(complex) {
        used_as(cx, &cx.reference(id), types);
    }
}
