//! Environments, external pointers and the other objects that R code can change for all who hold them.

use crate::havoc;
use crate::prelude::*;

/// `duplicate` gives these back as they are.
pub const BY_REFERENCE: &[Type] = &[
    Type::Symbol,
    Type::Environment,
    Type::Special,
    Type::Builtin,
    Type::ExternalPtr,
    Type::Bytecode,
    Type::WeakRef,
    Type::Char,
    Type::Promise,
];
/// The types whose attributes R code sets in place, however many refer to the object.
pub const REFERENCES: &[Type] = &[Type::Environment, Type::ExternalPtr, Type::WeakRef];

/// R refuses these on anything but a vector or a pairlist.
pub fn is_for_vectors(name: Name) -> bool {
    [*attribute::NAMES, *attribute::DIM, *attribute::DIMNAMES].contains(&name)
}

/// Lets R code find the environments and external pointers in a value.
pub fn expose(cx: &mut Context, value: &Value) {
    let roots: Vec<ObjectId> = value.objects().collect();
    let mut found = [cx.below(&roots), roots].concat();
    found.retain(|&id| is_new(cx, id));
    cx.escape_objects(found);
}

fn is_new(cx: &mut Context, id: ObjectId) -> bool {
    cx.origin(id) == Origin::Made && cx.fixed_type(id).is_some_and(|ty| REFERENCES.contains(&ty))
}

/// The condition under which an object has one of some types, as far as that counts for this kind of R code.
pub fn is_open_to(cx: &mut Context, r_code: Evaluation, id: ObjectId, types: &[Type]) -> Cond {
    let has_type = cx.object_has_type(id, types);
    if r_code == Evaluation::Intended || cx.certain(has_type) { has_type } else { Cond::FALSE }
}

/// Notes that from now on, R code or the routines that it calls may change these facets of some objects, and
/// anything in memory.
pub fn give_to_r(cx: &mut Context, roots: Vec<ObjectId>, facets: Facets) {
    cx.escape_objects(roots.clone());
    let below = cx.below(&roots);
    for (id, is_root) in roots.into_iter().map(|id| (id, true)).chain(below.into_iter().map(|id| (id, false))) {
        let matters = match cx.origin(id) {
            Origin::Stack => true,
            Origin::Made | Origin::Cons | Origin::Foreign(_, Role::Object) => is_root && facets != Facets::NONE,
            _ => false,
        };
        if matters {
            cx.hidden.give_to_r(id, facets);
        }
    }
}

/// A variable holds this value, so an assignment to a part of the variable may change it in place.
pub fn note_bound(cx: &mut Context, value: &Value) {
    let facets = Facets::CONTENTS | Facets::ATTRIBUTES;
    give_to_r(cx, value.objects().collect(), facets);
}

/// If the code made an object as an environment or an external pointer, forgets what it put there.
pub fn havoc_new(cx: &mut Context, id: ObjectId, why: Why) {
    if is_new(cx, id) {
        let children = cx.object(id).children();
        give_to_r(cx, children, Facets::NONE);
        havoc::facets(cx, id, Facets::ATTRIBUTES | Facets::POINTERS, why);
    }
}

pub fn havoc_set_attributes(cx: &mut Context, id: ObjectId, only: Option<Name>, r_code: Evaluation, why: Why) {
    let mut names: Vec<Name> = cx.object(id).attributes.iter().map(|entry| entry.0).collect();
    names.retain(|&name| !is_for_vectors(name) && only.is_none_or(|only| only == name));
    let is_reference = if names.is_empty() { Cond::FALSE } else { is_open_to(cx, r_code, id, REFERENCES) };
    if is_reference != Cond::FALSE && cx.possible(is_reference) {
        cx.under(is_reference, |cx| {
            names.into_iter().for_each(|name| havoc::in_place(cx, id, Facets::ATTRIBUTES, Some(name), why))
        });
    }
}
