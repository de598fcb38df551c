//! What R code may change while a routine waits for it.
//!
//! It may call any routine, and so change the package's globals and the memory that those keep. It changes environments
//! and external pointers for all who hold them. Any other object it copies first, unless a variable is all that holds it.

use crate::memory;
use sextant_context::prelude::*;
use sextant_context::references::{self, REFERENCES};
use sextant_context::{havoc, record};
use std::sync::Arc;

/// What a routine has done that may change the environments and external pointers among its arguments.
#[derive(Clone, Copy)]
pub struct ReferenceChanges {
    r_code: Option<Evaluation>,
    has_rebound: bool,
}

pub fn run(cx: &mut Context, r_code: Evaluation, why: Why) {
    if r_code == Evaluation::Intended {
        record::stray_change(cx, Facets::ALL, false);
    }
    run_other_routines(cx, why);
    for &id in cx.state.exposed.clone().iter() {
        match cx.origin(id) {
            Origin::Heap { .. } if !cx.is_loading() => havoc::in_place(cx, id, Facets::CONTENTS, None, why),
            Origin::Made if cx.identity(id).original.is_none() => references::havoc_new(cx, id, why),
            Origin::Made | Origin::Foreign(_, Role::Object) => {
                references::havoc_set_attributes(cx, id, None, r_code, why)
            }
            _ => {}
        }
    }
    for (id, facets) in cx.hidden.given_to_r() {
        if cx.object_in(&cx.state, id).is_none() {
            continue;
        }
        if cx.origin(id) == Origin::Stack {
            havoc::facets(cx, id, Facets::CONTENTS, why);
            continue;
        }
        // Each lookup would otherwise undo what is known of the one before.
        if r_code == Evaluation::Incidental && cx.identity(id).why.is_some() {
            continue;
        }
        for held in [vec![id], cx.below(&[id])].concat() {
            havoc::facets(cx, held, facets, why);
            if let (Origin::Foreign(path, Role::Object), None) = (cx.origin(held), cx.identity(held).why) {
                let spread = Spread::Below;
                cx.state.record(Mutation { path: Some(path), facets, attribute: None, spread, why });
            }
        }
    }
    cx.state.record(Mutation::by_r(r_code, why));
}

/// Where an argument, or its "duplicate", is a reference that is no longer as it was on entry: each type, with
/// its condition. R code counts if it was handed the argument, or if the type is known.
pub fn changed_references(cx: &mut Context, id: ObjectId, changes: ReferenceChanges) -> Vec<(Cond, Type)> {
    let original = cx.identity(id).original.unwrap_or(id);
    let identity = cx.identity(original);
    if !matches!(identity.origin, Origin::Foreign(_, Role::Object)) || identity.why.is_some() {
        return Vec::new();
    }
    let is_handed = changes.r_code == Some(Evaluation::Intended) && cx.state.is_exposed(original);
    let mut found = Vec::new();
    for &ty in REFERENCES.iter().filter(|&&ty| changes.r_code.is_some() || ty == Type::Environment) {
        let has_type = cx.object_has_type(id, &[ty]);
        let is_changed = is_handed
            || (changes.has_rebound && ty == Type::Environment)
            || (changes.r_code.is_some() && cx.certain(has_type));
        found.extend((is_changed && cx.possible(has_type)).then_some((has_type, ty)));
    }
    found
}

/// Takes the changes to references out of the state, so that a description has one case for them, not one for
/// each length and attribute.
pub fn take_reference_changes(cx: &mut Context) -> ReferenceChanges {
    let r_code = changes_to_references(cx, |mutation| mutation.path.is_none()).map(|change| change.0);
    let has_rebound = cx.hidden.has_rebound();
    cx.hidden.set_rebound(false);
    for mutation in Arc::make_mut(&mut cx.state.mutations) {
        if let Spread::References(r_code) = &mut mutation.spread {
            *r_code = Evaluation::Incidental;
        }
    }
    ReferenceChanges { r_code, has_rebound }
}

pub fn run_handlers(cx: &mut Context, r_code: Evaluation) {
    let why = cx.why(Cause::RCode, "a handler, an active binding or a finalizer may change it");
    run(cx, r_code, why);
}

/// Havocs the globals that any routine may change.
pub fn run_other_routines(cx: &mut Context, why: Why) {
    match cx.is_loading() {
        true => memory::interrupt_loading(cx, why),
        false => memory::havoc_globals(cx, why, |_, _| true),
    }
}

/// What an earlier pass over a loop has looked up is out of reach, and a change to it would only take another pass.
pub fn drop_bound_opaque(cx: &mut Context, from: ObjectId) {
    cx.hidden.take_back(|id| id >= from && cx.identities[id].why.is_some());
}

/// The likeliest R code among the changes to references that `matters` allows.
fn changes_to_references(cx: &Context, matters: impl Fn(&Mutation) -> bool) -> Option<(Evaluation, Why)> {
    let changes = cx.state.mutations.iter().filter_map(|mutation| match mutation.spread {
        Spread::References(r_code) if matters(mutation) => Some((r_code, mutation.why)),
        _ => None,
    });
    changes.max_by_key(|change| change.0)
}

/// The condition under which R code may have changed how many bindings an object has.
pub fn is_rebound_by_r(cx: &mut Context, id: ObjectId) -> Cond {
    let change = changes_to_references(cx, |mutation| mutation.path.is_none());
    change.map_or(Cond::FALSE, |(r_code, _)| references::is_open_to(cx, r_code, id, &[Type::Environment]))
}

/// An attribute that an object came with, which for an environment or an external pointer may be gone by now.
pub fn unless_replaced(cx: &mut Context, id: ObjectId, name: Name, on_entry: Value) -> Value {
    let change = changes_to_references(cx, |mutation| mutation.attribute.is_none_or(|changed| changed == name));
    let Some((r_code, why)) = change.filter(|_| !references::is_for_vectors(name)) else { return on_entry };
    let is_reference = references::is_open_to(cx, r_code, id, REFERENCES);
    let types: &[Type] = if name == *attribute::CLASS { &[Type::Null, Type::Character] } else { &[] };
    cx.choose(is_reference, |cx| cx.opaque_with(types, why), |_| on_entry)
}
