//! What a value may be in the state that is being looked at. Each case comes with its condition.

use super::{EventIndex, RunView, calls};
use sextant_ir::Ty;
use sextant_memory::extents::ELEMENT_BYTES;
use sextant_shape::{Cond, Term, Type};
use sextant_state::{Leaf, ObjectId, Origin, Role, Value, Width};

fn cases(run: &mut RunView, value: &Value) -> Vec<(Cond, Leaf)> {
    let cases = run.cx.cases(value).into_iter();
    let narrowed = cases.map(|(guard, leaf)| (run.cx.algebra.conds.restrict(guard, run.ordinary), leaf));
    narrowed.filter(|case| case.0 != Cond::FALSE).collect()
}

/// The objects that a `SEXP` is known to be.
pub fn objects(run: &mut RunView, value: &Value) -> Vec<(Cond, ObjectId)> {
    let cases = self::cases(run, value).into_iter();
    let whole = cases.filter_map(|(guard, leaf)| match leaf {
        Leaf::Pointer(id, offset) if offset == run.cx.zero => Some((guard, id)),
        _ => None,
    });
    let is_object = |id| match run.cx.origin(id) {
        Origin::Foreign(path, Role::Raw) => calls::evaluation(run, path).is_some(),
        _ => run.cx.identity(id).is_r_object(),
    };
    whole.filter(|case| is_object(case.1)).collect()
}

pub fn numbers(run: &mut RunView, value: &Value) -> Vec<(Cond, Term)> {
    let number = |(guard, leaf)| if let Leaf::Number(term) = leaf { Some((guard, term)) } else { None };
    cases(run, value).into_iter().filter_map(number).collect()
}

/// Each object that a value may be, with each length that it may have. `NULL` is left out.
pub fn lengths(run: &mut RunView, value: &Value) -> Vec<(Cond, ObjectId, Term)> {
    let mut found = Vec::new();
    for (guard, id) in objects(run, value).into_iter().filter(|case| !run.cx.identity(case.1).many).collect::<Vec<_>>()
    {
        let (length, is_null) = (run.cx.object(id).length.clone(), run.cx.object_has_type(id, &[Type::Null]));
        let guard = run.cx.without(guard, is_null);
        for (inner, length) in numbers(run, &length) {
            let case = run.cx.and(guard, inner);
            found.extend(run.cx.possible(case).then_some((case, id, length)));
        }
    }
    found
}

pub fn null_case(run: &mut RunView, value: &Value) -> Option<Cond> {
    let null = Leaf::Number(run.cx.zero);
    let cases = value.leaves().any(|leaf| leaf == null).then(|| run.cx.cases(value))?;
    cases.into_iter().find(|case| case.1 == null).map(|case| case.0)
}

pub fn fixed_type(run: &mut RunView, id: ObjectId) -> Option<Type> {
    let Value::One(code) = run.cx.object(id).kind else { return None };
    run.cx.algebra.types.decode(run.cx.constant_of(code)?)
}

/// The size of an element, by the object's type or else by how it is read.
pub fn element_bytes(run: &mut RunView, object: ObjectId, width: Width) -> Option<i64> {
    let cx = &mut *run.cx;
    let by_type = ELEMENT_BYTES.iter().find(|entry| {
        let fits = cx.object_has_type(object, entry.0);
        cx.certain(fits)
    });
    let is_complex = cx.object_has_type(object, &[Type::Complex]);
    by_type.map(|entry| entry.1).or(match width {
        Width::One(Ty::Int(32)) => Some(4),
        Width::One(Ty::Float(8)) if !cx.possible(is_complex) || run.argument_path(object).is_some() => Some(8),
        _ => None,
    })
}

/// Whether it is the very function that makes an object of a fixed type that misuses it.
pub fn is_local(run: &RunView, object: ObjectId, at: EventIndex) -> bool {
    let (made, site) = (run.cx.identity(object), run.site(at));
    made.origin == Origin::Made && (made.site.context, made.site.function) == (site.context, site.function)
}
