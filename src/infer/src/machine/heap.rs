//! Making, reading and changing objects.

use super::{Machine, Touch};
use crate::contract::Change;
use crate::domain::{
    Constant, Facets, Identity, Leaf, Mutation, Object, ObjectId, Origin, Role, Site, Spread, State, Value, Why,
};
use crate::objects::BY_REFERENCE;
use sextant_shape::{Cause, Cond, Name, Op, Term};
use std::sync::Arc;

impl Machine {
    pub fn register(&mut self, origin: Origin, initial: Option<Object>, why: Option<Why>) -> ObjectId {
        self.identities.push(Identity {
            origin,
            site: self.site,
            many: false,
            is_summary: false,
            original: None,
            initial: initial.map(Arc::new),
            why,
        });
        ObjectId(self.identities.len() as u32 - 1)
    }

    pub fn allocate(&mut self, origin: Origin, object: Object) -> ObjectId {
        let id = self.register(origin, None, None);
        self.site.ordinal += 1;
        self.state.heap.set(id, Some(Arc::new(object)));
        id
    }

    pub fn constant(&mut self, constant: Constant) -> ObjectId {
        if let Some(&id) = self.constants.get(&constant) {
            return id;
        }
        // It is known before it is described, as `NULL` refers to itself.
        let id = self.register(Origin::Constant(constant), None, None);
        self.constants.insert(constant, id);
        self.identities[id.0 as usize].initial = Some(Arc::new(self.constant_object(constant)));
        id
    }

    pub fn object(&mut self, id: ObjectId) -> Arc<Object> {
        self.object_in(&self.state, id).unwrap_or_else(|| {
            Arc::new(Object::memory(self.unknown(Cause::Data, "it is read after its function has returned")))
        })
    }

    /// `None` if the object doesn't exist in that state.
    pub fn object_in(&self, state: &State, id: ObjectId) -> Option<Arc<Object>> {
        if let Some(object) = state.heap.get(id) {
            return Some(object.clone());
        }
        let mut object = self.identity(id).initial.clone()?;
        if let Origin::Foreign(path, Role::Object | Role::Raw) = self.identity(id).origin {
            for mutation in state.mutations.iter().filter(|mutation| self.shows_in(mutation, path)) {
                self.blur(Arc::make_mut(&mut object), mutation.facets, mutation.attribute, mutation.why);
            }
        }
        Some(object)
    }

    /// A pointer of unknown origin is one once the code has used it as one.
    pub fn is_r_object(&self, id: ObjectId) -> bool {
        self.identity(id).is_r_object() || self.hidden.raw_objects.contains(&id)
    }

    /// Whether `inner` is `outer`, or is reached through it.
    pub fn is_within(&self, mut inner: Term, outer: Term) -> bool {
        let terms = &self.algebra.terms;
        while inner != outer {
            // A path is newer than the paths that it extends.
            if inner < outer {
                return false;
            }
            match terms.op(inner) {
                Some(Op::Element | Op::Named | Op::Attribute | Op::Cell(_)) if terms.arity(inner) > 0 => {
                    inner = terms.child(inner, 0)
                }
                _ => return false,
            }
        }
        true
    }

    fn shows_in(&self, mutation: &Mutation, path: Term) -> bool {
        match (mutation.spread, mutation.path) {
            (Spread::Outsiders, _) => self.algebra.terms.newest_symbol(path) > 0,
            (Spread::Itself, Some(_)) | (Spread::Chains | Spread::References(_), _) => false,
            (Spread::Below, Some(changed)) => path != changed && self.is_within(path, changed),
            // No object is inside itself.
            (Spread::Aliases, Some(changed)) => !self.is_within(path, changed) && !self.is_within(changed, path),
            (_, None) => true,
        }
    }

    /// Stores an object's new contents, as far as the case being handled and the object's identity allow.
    pub fn put(&mut self, id: ObjectId, old: &Arc<Object>, mut new: Object) {
        let identity = self.identity(id);
        let origin = identity.origin;
        if matches!(origin, Origin::Constant(_)) || new == **old {
            return;
        }
        if matches!(origin, Origin::Global(global) if self.writers.volatile[global.index()] && !self.is_loading()) {
            return self.give_to_r(new.children(), Facets::NONE);
        }
        if identity.many || self.hidden.rebuilt.contains(&id) {
            new = self.combine(old, &new, &mut |machine, a, b| machine.either(a, b));
        }
        if self.guard != Cond::TRUE && !self.algebra.conds.implies(self.state.path, self.guard) {
            let mut join = self.join_on(self.guard);
            new = self.unguarded(|machine| machine.combine(&new, old, &mut |machine, a, b| join.value(machine, a, b)));
        }
        let outside = match origin {
            Origin::Global(global) => self.writers.addressed[global.index()],
            origin => matches!(origin, Origin::Foreign(..)) || self.loaded_objects.is_some_and(|count| id.0 < count),
        };
        let is_global = matches!(origin, Origin::Global(_)) && !self.is_loading();
        if outside {
            self.state.expose(id);
        }
        let children = if is_global || self.state.is_exposed(id) { new.children() } else { Vec::new() };
        self.state.heap.set(id, Some(Arc::new(new)));
        self.escape_objects(children);
    }

    /// Changes an object in a way that nothing else can show.
    pub fn update(&mut self, id: ObjectId, edit: impl FnOnce(&mut Machine, &mut Object)) {
        let old = self.object(id);
        let mut new = Object::clone(&old);
        edit(self, &mut new);
        self.put(id, &old, new);
    }

    /// Changes an object, and makes the same facets unknown in whatever else it may be.
    pub fn change(
        &mut self,
        id: ObjectId,
        facets: Facets,
        attribute: Option<Name>,
        edit: impl FnOnce(&mut Machine, &mut Object),
    ) {
        self.note_change(id, Change::Seen, facets);
        self.update(id, edit);
        self.spread(id, facets, attribute);
    }

    pub fn spread(&mut self, id: ObjectId, facets: Facets, attribute: Option<Name>) {
        if self.is_r_object(id) {
            self.accesses.note_attribute(id, Touch::Write, facets, attribute);
        }
        if facets.overlaps(Facets::ATTRIBUTES) {
            self.spread_to_uncopied(id, attribute);
            // `SET_ATTRIB` can give two objects one list of attributes.
            for pair in self.shared_attributes.clone().into_iter().filter(|pair| pair.contains(&id)) {
                let (other, why) = (
                    if pair[0] == id { pair[1] } else { pair[0] },
                    self.why(Cause::Data, "it shares its attributes with an object that is changed"),
                );
                self.update(other, |machine, object| machine.blur(object, Facets::ATTRIBUTES, attribute, why));
                self.spread_to_aliases(other, Facets::ATTRIBUTES, attribute);
            }
        }
        self.spread_to_aliases(id, facets, attribute);
    }

    /// An environment and its "duplicate" are one object, so they have the same attributes.
    fn spread_to_uncopied(&mut self, id: ObjectId, attribute: Option<Name>) {
        let original = self.identity(id).original.unwrap_or(id);
        if original != id {
            self.spread_to_references(id, original, attribute);
        }
        let is_foreign = |id| matches!(self.identity(id).origin, Origin::Foreign(..));
        let related = |&copy: &ObjectId| {
            self.identity(copy)
                .original
                .is_some_and(|other| other == original || (is_foreign(other) && is_foreign(original)))
        };
        let others: Vec<ObjectId> =
            self.uncopied.iter().copied().filter(related).chain([original]).filter(|&other| other != id).collect();
        for other in others {
            let shared = [id, other].map(|id| self.object_has_type(id, BY_REFERENCE));
            let shared = self.and(shared[0], shared[1]);
            if (other == original || self.state.heap.get(other).is_some()) && self.possible(shared) {
                let why = self.why(Cause::Data, "it may be an object that `duplicate` doesn't copy");
                self.under(shared, |machine| {
                    machine.update(other, |machine, object| machine.blur(object, Facets::ATTRIBUTES, attribute, why))
                });
            }
        }
    }

    fn spread_to_aliases(&mut self, id: ObjectId, facets: Facets, attribute: Option<Name>) {
        let (path, spread) = match self.identity(id).origin {
            Origin::Foreign(..) if self.has_distinct_arguments => return,
            Origin::Foreign(path, _) => (Some(path), Spread::Aliases),
            Origin::Made | Origin::Cons if self.state.is_exposed(id) => (None, Spread::Outsiders),
            _ => return,
        };
        let why = self.why(Cause::Data, "an object that may be the same one is changed in place");
        let mutation = Mutation { path, facets, attribute, spread, why };
        let from_elsewhere = path.is_some_and(|path| self.algebra.terms.newest_symbol(path) > 0);
        for &other in self.state.exposed.clone().iter().filter(|&&other| other != id) {
            let may_be_same = match self.identity(other).origin {
                Origin::Foreign(path, _) => self.shows_in(&mutation, path),
                _ => from_elsewhere && self.identity(other).is_r_object(),
            };
            if may_be_same {
                self.blur_in_place(other, facets, attribute, why);
            }
        }
        // One entry serves for all outsiders, which keeps the list short.
        self.state.record(Mutation { path: path.filter(|_| !from_elsewhere), ..mutation });
    }

    /// Notes that pointers of unknown origin may from now on lead to what this value does.
    pub fn escape(&mut self, value: &Value) {
        self.escape_objects(value.leaves().filter_map(Leaf::object).collect());
    }

    pub fn escape_objects(&mut self, mut pending: Vec<ObjectId>) {
        while let Some(id) = pending.pop() {
            self.note_escape(id);
            let tracked = match self.identity(id).origin {
                Origin::Constant(_) | Origin::Foreign(_, Role::String | Role::Translation | Role::Raw) => false,
                Origin::Global(global) => !self.code.program[global].constant,
                // An outsider is open to such changes anyway.
                Origin::Foreign(path, _) => self.algebra.terms.newest_symbol(path) == 0,
                _ => true,
            };
            if tracked && self.state.expose(id) {
                let object = self.object(id);
                pending.extend(object.children());
                self.state.heap.set(id, Some(object));
            }
        }
    }

    /// Records a change to an object for explanations.
    pub fn note_edit(&mut self, id: ObjectId, describe: impl FnOnce() -> String) {
        let (made, at) = (self.identity(id).site, Site { ordinal: 0, ..self.site });
        if let Some(edits) = &mut self.notes.edits {
            let edit = (made, at, describe());
            if !edits.contains(&edit) {
                edits.push(edit);
            }
        }
    }
}
