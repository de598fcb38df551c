//! What R code may change while a routine waits for it.
//!
//! It may call any routine, and so change the package's globals and the memory that those keep. It changes environments
//! and external pointers for all who hold them. Any other object it copies first, unless a variable is all that holds it.

use super::names;
use crate::domain::{Evaluation, Facets, Leaf, Mutation, ObjectId, Origin, Role, Spread, Value, Why};
use crate::machine::Machine;
use sextant_shape::{Cause, Cond, Name, Type};
use std::sync::Arc;

/// The types whose attributes R code sets in place, however many refer to the object.
const REFERENCES: &[Type] = &[Type::Environment, Type::ExternalPtr, Type::WeakRef];

/// R refuses these on anything but a vector or a pairlist.
fn is_for_vectors(name: Name) -> bool {
    [*names::NAMES, *names::DIM, *names::DIMNAMES].contains(&name)
}

/// What a routine has done that may change the environments and external pointers among its arguments.
#[derive(Clone, Copy)]
pub(crate) struct ReferenceChanges {
    r_code: Option<Evaluation>,
    has_rebound: bool,
}

impl Machine {
    pub fn run_r_code(&mut self, r_code: Evaluation, why: Why) {
        if r_code == Evaluation::Intended {
            self.note_stray_change(Facets::ALL, false);
        }
        self.run_other_routines(why);
        for &id in self.state.exposed.clone().iter() {
            match self.identity(id).origin {
                Origin::Heap { .. } if !self.is_loading() => self.blur_in_place(id, Facets::CONTENTS, None, why),
                Origin::Made if self.identity(id).original.is_none() => self.forget_reference(id, why),
                Origin::Made | Origin::Foreign(_, Role::Object) => self.forget_set_attributes(id, None, r_code, why),
                _ => {}
            }
        }
        for (id, facets) in self.hidden.given_to_r.clone() {
            if self.object_in(&self.state, id).is_none() {
                continue;
            }
            if self.identity(id).origin == Origin::Stack {
                self.forget(id, Facets::CONTENTS, why);
                continue;
            }
            // Each lookup would otherwise undo what is known of the one before.
            if r_code == Evaluation::Incidental && self.identity(id).why.is_some() {
                continue;
            }
            for held in [vec![id], self.below(&[id])].concat() {
                self.forget(held, facets, why);
                if let (Origin::Foreign(path, Role::Object), None) =
                    (self.identity(held).origin, self.identity(held).why)
                {
                    let spread = Spread::Below;
                    self.state.record(Mutation { path: Some(path), facets, attribute: None, spread, why });
                }
            }
        }
        self.state.record(Mutation::by_r(r_code, why));
    }

    /// Where an argument, or its "duplicate", is a reference that is no longer as it was on entry: each type, with
    /// its condition. R code counts if it was handed the argument, or if the type is known.
    pub fn changed_references(&mut self, id: ObjectId, changes: ReferenceChanges) -> Vec<(Cond, Type)> {
        let original = self.identity(id).original.unwrap_or(id);
        let identity = self.identity(original);
        if !matches!(identity.origin, Origin::Foreign(_, Role::Object)) || identity.why.is_some() {
            return Vec::new();
        }
        let is_handed = changes.r_code == Some(Evaluation::Intended) && self.state.is_exposed(original);
        let mut found = Vec::new();
        for &ty in REFERENCES.iter().filter(|&&ty| changes.r_code.is_some() || ty == Type::Environment) {
            let has_type = self.object_has_type(id, &[ty]);
            let is_changed = is_handed
                || (changes.has_rebound && ty == Type::Environment)
                || (changes.r_code.is_some() && self.certain(has_type));
            found.extend((is_changed && self.possible(has_type)).then_some((has_type, ty)));
        }
        found
    }

    /// Takes the changes to references out of the state, so that a description has one case for them, not one for
    /// each length and attribute.
    pub fn take_reference_changes(&mut self) -> ReferenceChanges {
        let r_code = self.changes_to_references(|mutation| mutation.path.is_none()).map(|change| change.0);
        let has_rebound = std::mem::take(&mut self.hidden.has_rebound);
        for mutation in Arc::make_mut(&mut self.state.mutations) {
            if let Spread::References(r_code) = &mut mutation.spread {
                *r_code = Evaluation::Incidental;
            }
        }
        ReferenceChanges { r_code, has_rebound }
    }

    pub fn run_handlers(&mut self, r_code: Evaluation) {
        let why = self.why(Cause::RCode, "a handler, an active binding or a finalizer may change it");
        self.run_r_code(r_code, why);
    }

    /// Forgets the globals that any routine may change.
    pub fn run_other_routines(&mut self, why: Why) {
        match self.is_loading() {
            true => self.interrupt_loading(why),
            false => self.forget_globals(why, |_, _| true),
        }
    }

    /// Lets R code find the environments and external pointers in a value.
    pub fn expose_references(&mut self, value: &Value) {
        let roots: Vec<ObjectId> = value.leaves().filter_map(Leaf::object).collect();
        let mut found = [self.below(&roots), roots].concat();
        found.retain(|&id| self.is_new_reference(id));
        self.escape_objects(found);
    }

    fn is_new_reference(&mut self, id: ObjectId) -> bool {
        let kind = (self.identity(id).origin == Origin::Made).then(|| self.object(id).kind.clone());
        let Some(Value::One(code)) = kind else { return false };
        self.constant_of(code)
            .and_then(|code| self.algebra.types.decode(code))
            .is_some_and(|ty| REFERENCES.contains(&ty))
    }

    /// The condition under which an object has one of some types, as far as that counts for this kind of R code.
    fn is_open_to(&mut self, r_code: Evaluation, id: ObjectId, types: &[Type]) -> Cond {
        let has_type = self.object_has_type(id, types);
        if r_code == Evaluation::Intended || self.certain(has_type) { has_type } else { Cond::FALSE }
    }

    /// Notes that from now on, R code or the routines that it calls may change these facets of some objects, and
    /// anything in memory.
    pub fn give_to_r(&mut self, roots: Vec<ObjectId>, facets: Facets) {
        self.escape_objects(roots.clone());
        let below = self.below(&roots);
        for (id, is_root) in roots.into_iter().map(|id| (id, true)).chain(below.into_iter().map(|id| (id, false))) {
            let matters = match self.identity(id).origin {
                Origin::Stack => true,
                Origin::Made | Origin::Cons | Origin::Foreign(_, Role::Object) => is_root && facets != Facets::NONE,
                _ => false,
            };
            if matters && !self.hidden.given_to_r.contains(&(id, facets)) {
                self.hidden.given_to_r.push((id, facets));
            }
        }
    }

    /// A variable holds this value, so an assignment to a part of the variable may change it in place.
    pub fn note_bound(&mut self, value: &Value) {
        let facets = Facets::CONTENTS | Facets::ATTRIBUTES;
        self.give_to_r(value.leaves().filter_map(Leaf::object).collect(), facets);
    }

    /// What an earlier pass over a loop has looked up is out of reach, and a change to it would only take another pass.
    pub fn drop_bound_outsiders(&mut self, from: ObjectId) {
        let identities = &self.identities;
        self.hidden.given_to_r.retain(|(id, _)| *id < from || identities[id.0 as usize].why.is_none());
    }

    /// If the code made an object as an environment or an external pointer, forgets what it put there.
    pub fn forget_reference(&mut self, id: ObjectId, why: Why) {
        if self.is_new_reference(id) {
            let children = self.object(id).children();
            self.give_to_r(children, Facets::NONE);
            self.forget(id, Facets::ATTRIBUTES | Facets::POINTERS, why);
        }
    }

    fn forget_set_attributes(&mut self, id: ObjectId, only: Option<Name>, r_code: Evaluation, why: Why) {
        let mut names: Vec<Name> = self.object(id).attributes.iter().map(|entry| entry.0).collect();
        names.retain(|&name| !is_for_vectors(name) && only.is_none_or(|only| only == name));
        let is_reference = if names.is_empty() { Cond::FALSE } else { self.is_open_to(r_code, id, REFERENCES) };
        if is_reference != Cond::FALSE && self.possible(is_reference) {
            self.under(is_reference, |machine| {
                names.into_iter().for_each(|name| machine.blur_in_place(id, Facets::ATTRIBUTES, Some(name), why))
            });
        }
    }

    /// The "duplicate" of an environment that the code was given may be any other that it was given.
    pub fn spread_to_references(&mut self, copy: ObjectId, original: ObjectId, attribute: Option<Name>) {
        let Origin::Foreign(path, _) = self.identity(original).origin else { return };
        let is_reference = self.object_has_type(copy, REFERENCES);
        if attribute.is_some_and(is_for_vectors) || !self.possible(is_reference) {
            return;
        }
        let why = self.why(Cause::Data, "it may be an object that `duplicate` doesn't copy");
        for &other in self.state.exposed.clone().iter().filter(|&&other| other != original) {
            if matches!(self.identity(other).origin, Origin::Foreign(_, Role::Object)) {
                self.under(is_reference, |machine| {
                    machine.forget_set_attributes(other, attribute, Evaluation::Intended, why)
                });
            }
        }
        self.state.record(Mutation {
            path: Some(path),
            facets: Facets::NONE,
            attribute,
            spread: Spread::References(Evaluation::Intended),
            why,
        });
    }

    /// The likeliest R code among the changes to references that `matters` allows.
    fn changes_to_references(&self, matters: impl Fn(&Mutation) -> bool) -> Option<(Evaluation, Why)> {
        let changes = self.state.mutations.iter().filter_map(|mutation| match mutation.spread {
            Spread::References(r_code) if matters(mutation) => Some((r_code, mutation.why)),
            _ => None,
        });
        changes.max_by_key(|change| change.0)
    }

    /// The condition under which R code may have changed how many bindings an object has.
    pub(super) fn is_rebound_by_r(&mut self, id: ObjectId) -> Cond {
        let change = self.changes_to_references(|mutation| mutation.path.is_none());
        change.map_or(Cond::FALSE, |(r_code, _)| self.is_open_to(r_code, id, &[Type::Environment]))
    }

    /// An attribute that an object came with, which for an environment or an external pointer may be gone by now.
    pub(super) fn unless_replaced(&mut self, id: ObjectId, name: Name, on_entry: Value) -> Value {
        let change = self.changes_to_references(|mutation| mutation.attribute.is_none_or(|changed| changed == name));
        let Some((r_code, why)) = change.filter(|_| !is_for_vectors(name)) else { return on_entry };
        let is_reference = self.is_open_to(r_code, id, REFERENCES);
        let types: &[Type] = if name == *names::CLASS { &[Type::Null, Type::Character] } else { &[] };
        self.choose(is_reference, |machine| machine.outsider_with(types, why), |_| on_entry)
    }
}
