//! Whether an object is still as an argument was on entry, so that a claim may cite that argument.

use crate::domain::{Cells, Facets, Leaf, Object, Role, Sharing, Spread, Value};
use crate::machine::Machine;
use sextant_shape::{Name, Term};

impl Machine {
    /// Whether something inside the object at this path, or something that may be it, was changed in shape.
    pub fn is_disturbed(&self, path: Term) -> bool {
        let has_outsider_root = self.algebra.terms.newest_symbol(path) > 0;
        self.state.mutations.iter().any(|mutation| {
            // An attribute's numbers are part of its owner's shape, and any argument may be another's attribute.
            let in_attribute = mutation.spread == Spread::Aliases;
            let shapes = mutation.facets.without(Facets::NUMBERS) != Facets::NONE || in_attribute;
            shapes
                && match (mutation.spread, mutation.path) {
                    (Spread::Outsiders, _) => has_outsider_root,
                    (Spread::Aliases, Some(changed)) => !self.is_within(path, changed),
                    (Spread::Itself, Some(changed)) => changed != path && self.is_within(changed, path),
                    (Spread::Below, Some(changed)) => self.is_within(changed, path) || self.is_within(path, changed),
                    _ => true,
                }
        })
    }

    /// The path of the foreign object that this one is, or is a copy of, if it is still just as that was on entry.
    pub fn unchanged_source(&mut self, object: &Object) -> Option<Term> {
        let source = self.attribute_source(object)?;
        let original = self.foreign(source, Role::Object);
        let original = self.identity(original).initial.clone()?;
        let Cells { known, initial, written, spoiled, .. } = &object.cells;
        let is_entry = |machine: &mut Machine, value: &Value| {
            machine
                .cases(value)
                .iter()
                .all(|case| matches!(case.1, Leaf::Entry(other, Sharing::Shared | Sharing::Copied) if other == source))
        };
        let same_contents = spoiled.is_none()
            && self.cases(written).is_empty()
            && [initial].into_iter().chain(known.iter().map(|cell| &cell.value)).all(|value| is_entry(self, value));
        let same_attributes =
            object.attributes.iter().all(|(name, value)| self.is_entry_attribute(value, source, *name));
        let mut same = |a: &Value, b: &Value| a == b || self.cases(a) == self.cases(b);
        let same_outline = same(&object.kind, &original.kind) && same(&object.length, &original.length);
        (same_contents && same_attributes && same_outline && !self.is_disturbed(source)).then_some(source)
    }

    /// The path of the foreign object that had this object, just as it is, as an attribute on entry.
    pub(super) fn original_owner(&mut self, attribute: &Object, name: Name) -> Option<Term> {
        let path = self.unchanged_source(attribute)?;
        self.attribute_owner(path, name)
    }

    fn attribute_source(&mut self, object: &Object) -> Option<Term> {
        let [(_, Leaf::Entry(source, _))] = self.cases(&object.other_attributes)[..] else { return None };
        Some(source)
    }

    /// Whether a stored attribute is the one that `source` had on entry.
    pub fn is_entry_attribute(&mut self, stored: &Value, source: Term, name: Name) -> bool {
        self.cases(stored).into_iter().all(|(guard, leaf)| match leaf {
            Leaf::Entry(other, _) => other == source,
            Leaf::Pointer(id, _) => {
                let object = self.object(id);
                self.under(guard, |machine| {
                    // The path is tested first: it grows with each step, so this ends even if an object holds itself.
                    let path = machine.attribute_source(&object).and_then(|path| machine.attribute_path(path));
                    path == Some((source, name)) && machine.unchanged_source(&object).is_some()
                })
            }
            _ => false,
        })
    }
}
