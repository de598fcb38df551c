//! What a change to one object means for the others that it may be.

use crate::havoc;
use crate::prelude::*;
use crate::references::{self, BY_REFERENCE, REFERENCES};

/// Lets changes that code in view makes through a pointer show in whatever else its targets may be.
pub fn spread_through(cx: &mut Context, value: &Value, direct: Facets, deep: Facets) {
    for (_, leaf) in cx.cases(value) {
        if let Some(id) = leaf.object()
            && matches!(cx.origin(id), Origin::Foreign(_, Role::Raw))
            && direct.overlaps(Facets::NUMBERS)
        {
            spread_from_raw(cx, id, direct & Facets::NUMBERS);
        }
        let Some(id) = leaf.object().filter(|&id| cx.is_r_object(id) || deep != Facets::NONE) else {
            continue;
        };
        let is_data = leaf != Leaf::Pointer(id, cx.zero);
        let holds_numbers = is_data && !cx.may_hold_pointers(id);
        let reached = if is_data { Facets::CONTENTS } else { Facets::ALL };
        let direct = direct.as_seen() & if holds_numbers { Facets::NUMBERS } else { reached };
        if direct != Facets::NONE && cx.is_r_object(id) && !matches!(cx.origin(id), Origin::Foreign(_, Role::String)) {
            spread(cx, id, direct, None);
        }
        if deep == Facets::NONE || holds_numbers {
            continue;
        }
        let holds_arguments = [vec![id], cx.below(&[id])].concat().into_iter().any(|id| {
            let object = cx.object(id);
            !havoc::shared_sources(&object).is_empty()
        });
        if holds_arguments {
            let why = cx.why(Cause::Data, "an object that may be the same one is changed in place");
            cx.state.record(Mutation::anywhere(deep.as_seen(), Spread::Aliases, why));
            havoc::exposed(cx, Facets::NONE, deep.as_seen(), why);
        }
    }
}

/// A pointer of unknown origin may lead into an argument that has escaped, and so into any that is the same object.
/// One that is an R object may be any argument.
pub fn spread_from_raw(cx: &mut Context, raw: ObjectId, facets: Facets) {
    if cx.is_r_object(raw) {
        return spread(cx, raw, facets, None);
    }
    for &id in cx.state.exposed.clone().iter() {
        if matches!(cx.origin(id), Origin::Foreign(_, Role::Object)) && !havoc::is_opaque(cx, id) {
            spread(cx, id, facets, None);
        }
    }
}

pub(crate) fn shows_in(cx: &Context, mutation: &Mutation, path: Term) -> bool {
    match (mutation.spread, mutation.path) {
        (Spread::Opaque, _) => cx.is_opaque(path),
        (Spread::Itself, Some(_)) | (Spread::Chains | Spread::References(_), _) => false,
        (Spread::Below, Some(changed)) => path != changed && cx.is_within(path, changed),
        // No object is inside itself.
        (Spread::Aliases, Some(changed)) => !cx.is_within(path, changed) && !cx.is_within(changed, path),
        (_, None) => true,
    }
}

pub fn spread(cx: &mut Context, id: ObjectId, facets: Facets, attribute: Option<Name>) {
    if cx.is_r_object(id) {
        cx.footprint.note_attribute(id, Touch::Write, facets, attribute);
    }
    if facets.overlaps(Facets::ATTRIBUTES) {
        spread_to_uncopied(cx, id, attribute);
        for other in cx.aliases.sharing_attributes(id) {
            let why = cx.why(Cause::Data, "it shares its attributes with an object that is changed");
            cx.update(other, |_, object| havoc::object(object, Facets::ATTRIBUTES, attribute, why));
            spread_to_aliases(cx, other, Facets::ATTRIBUTES, attribute);
        }
    }
    spread_to_aliases(cx, id, facets, attribute);
}

/// An environment and its "duplicate" are one object, so they have the same attributes.
fn spread_to_uncopied(cx: &mut Context, id: ObjectId, attribute: Option<Name>) {
    let original = cx.identity(id).original.unwrap_or(id);
    if original != id {
        spread_to_references(cx, id, original, attribute);
    }
    let is_foreign = |id| matches!(cx.origin(id), Origin::Foreign(..));
    let related = |&copy: &ObjectId| {
        cx.identity(copy).original.is_some_and(|other| other == original || (is_foreign(other) && is_foreign(original)))
    };
    let others: Vec<ObjectId> =
        cx.aliases.uncopied().iter().copied().filter(related).chain([original]).filter(|&other| other != id).collect();
    for other in others {
        let shared = [id, other].map(|id| cx.object_has_type(id, BY_REFERENCE));
        let shared = cx.and(shared[0], shared[1]);
        if (other == original || cx.state.heap.get(other).is_some()) && cx.possible(shared) {
            let why = cx.why(Cause::Data, "it may be an object that `duplicate` doesn't copy");
            cx.under(shared, |cx| {
                cx.update(other, |_, object| havoc::object(object, Facets::ATTRIBUTES, attribute, why))
            });
        }
    }
}

fn spread_to_aliases(cx: &mut Context, id: ObjectId, facets: Facets, attribute: Option<Name>) {
    let (path, spread) = match cx.origin(id) {
        Origin::Foreign(..) if cx.aliases.are_arguments_distinct() => return,
        Origin::Foreign(path, _) => (Some(path), Spread::Aliases),
        Origin::Made | Origin::Cons if cx.state.is_exposed(id) => (None, Spread::Opaque),
        _ => return,
    };
    let why = cx.why(Cause::Data, "an object that may be the same one is changed in place");
    let mutation = Mutation { path, facets, attribute, spread, why };
    let from_elsewhere = path.is_some_and(|path| cx.is_opaque(path));
    for &other in cx.state.exposed.clone().iter().filter(|&&other| other != id) {
        let may_be_same = match cx.origin(other) {
            Origin::Foreign(path, _) => shows_in(cx, &mutation, path),
            _ => {
                from_elsewhere
                    && cx.identity(other).is_r_object()
                    && (facets.overlaps(Facets::TYPE) || may_share_type(cx, id, other))
            }
        };
        if may_be_same {
            havoc::in_place(cx, other, facets, attribute, why);
        }
    }
    // One entry serves for all opaque objects, which keeps the list short.
    cx.state.record(Mutation { path: path.filter(|_| !from_elsewhere), ..mutation });
}

fn may_share_type(cx: &mut Context, id: ObjectId, other: ObjectId) -> bool {
    let Some(ty) = cx.fixed_type(other) else { return true };
    let is_same = cx.object_has_type(id, &[ty]);
    cx.possible(is_same)
}

/// The "duplicate" of an environment that the code was given may be any other that it was given.
fn spread_to_references(cx: &mut Context, copy: ObjectId, original: ObjectId, attribute: Option<Name>) {
    let Origin::Foreign(path, _) = cx.origin(original) else { return };
    let is_reference = cx.object_has_type(copy, REFERENCES);
    if attribute.is_some_and(references::is_for_vectors) || !cx.possible(is_reference) {
        return;
    }
    let why = cx.why(Cause::Data, "it may be an object that `duplicate` doesn't copy");
    for &other in cx.state.exposed.clone().iter().filter(|&&other| other != original) {
        if matches!(cx.origin(other), Origin::Foreign(_, Role::Object)) {
            cx.under(is_reference, |cx| {
                references::havoc_set_attributes(cx, other, attribute, Evaluation::Intended, why)
            });
        }
    }
    cx.state.record(Mutation {
        path: Some(path),
        facets: Facets::NONE,
        attribute,
        spread: Spread::References(Evaluation::Intended),
        why,
    });
}
