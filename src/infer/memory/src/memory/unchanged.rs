//! Whether an object is still as an argument was on entry, so that a claim may cite that argument.

use sextant_context::prelude::*;
use sextant_state::Cells;

/// Whether something inside the object at this path, or something that may be it, was changed in shape.
pub fn is_disturbed(cx: &Context, path: Term) -> bool {
    let has_opaque_root = cx.is_opaque(path);
    cx.state.mutations.iter().any(|mutation| {
        // An attribute's numbers are part of its owner's shape, and any argument may be another's attribute.
        let in_attribute = mutation.spread == Spread::Aliases;
        let shapes = mutation.facets.without(Facets::NUMBERS) != Facets::NONE || in_attribute;
        shapes
            && match (mutation.spread, mutation.path) {
                (Spread::Opaque, _) => has_opaque_root,
                (Spread::Aliases, Some(changed)) => !cx.is_within(path, changed),
                (Spread::Itself, Some(changed)) => changed != path && cx.is_within(changed, path),
                (Spread::Below, Some(changed)) => cx.is_within(changed, path) || cx.is_within(path, changed),
                _ => true,
            }
    })
}

/// The path of the foreign object that this one is, or is a copy of, if it is still just as that was on entry.
pub fn unchanged_source(cx: &mut Context, object: &Object) -> Option<Term> {
    let source = attribute_source(cx, object)?;
    let original = cx.foreign(source, Role::Object);
    let original = cx.identity(original).initial.clone()?;
    let Cells { known, initial, written, spoiled, .. } = &object.cells;
    let is_entry = |cx: &mut Context, value: &Value| {
        cx.cases(value)
            .iter()
            .all(|case| matches!(case.1, Leaf::Entry(other, Sharing::Shared | Sharing::Copied) if other == source))
    };
    let same_contents = spoiled.is_none()
        && cx.cases(written).is_empty()
        && [initial].into_iter().chain(known.iter().map(|cell| &cell.value)).all(|value| is_entry(cx, value));
    let same_attributes = object.attributes.iter().all(|(name, value)| is_entry_attribute(cx, value, source, *name));
    let mut same = |a: &Value, b: &Value| a == b || cx.cases(a) == cx.cases(b);
    let same_outline = same(&object.kind, &original.kind) && same(&object.length, &original.length);
    (same_contents && same_attributes && same_outline && !is_disturbed(cx, source)).then_some(source)
}

/// The path of the foreign object that had this object, just as it is, as an attribute on entry.
pub fn original_owner(cx: &mut Context, attribute: &Object, name: Name) -> Option<Term> {
    let path = unchanged_source(cx, attribute)?;
    cx.attribute_owner(path, name)
}

fn attribute_source(cx: &mut Context, object: &Object) -> Option<Term> {
    let [(_, Leaf::Entry(source, _))] = cx.cases(&object.other_attributes)[..] else { return None };
    Some(source)
}

/// Whether a stored attribute is the one that `source` had on entry.
pub fn is_entry_attribute(cx: &mut Context, stored: &Value, source: Term, name: Name) -> bool {
    cx.cases(stored).into_iter().all(|(guard, leaf)| match leaf {
        Leaf::Entry(other, _) => other == source,
        Leaf::Pointer(id, _) => {
            let object = cx.object(id);
            cx.under(guard, |cx| {
                // The path is tested first: it grows with each step, so this ends even if an object holds itself.
                let path = attribute_source(cx, &object).and_then(|path| cx.attribute_path(path));
                path == Some((source, name)) && unchanged_source(cx, &object).is_some()
            })
        }
        _ => false,
    })
}
