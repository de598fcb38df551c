//! Making, reading and changing objects.

use crate::prelude::*;
use crate::{aliasing, havoc, initial, join, record, references};
use rustc_hash::FxHashSet;
use sextant_state::{Change, Identity, Mark};
use std::sync::Arc;

impl Context {
    /// The objects that can be reached from these.
    pub fn below(&mut self, roots: &[ObjectId]) -> Vec<ObjectId> {
        let mut pending: Vec<ObjectId> = roots.iter().flat_map(|&id| self.object(id).children()).collect();
        let (mut seen, mut found) = (FxHashSet::default(), Vec::new());
        while let Some(id) = pending.pop() {
            if !matches!(self.origin(id), Origin::Constant(_)) && seen.insert(id) {
                found.push(id);
                pending.extend(self.object(id).children());
            }
        }
        found
    }

    pub fn register(&mut self, origin: Origin, initial: Option<Object>, why: Option<Why>) -> ObjectId {
        let (site, initial) = (self.site, initial.map(Arc::new));
        self.identities.add(Identity { origin, site, many: false, is_summary: false, original: None, initial, why })
    }

    pub fn allocate(&mut self, origin: Origin, object: Object) -> ObjectId {
        let id = self.register(origin, None, None);
        self.site.ordinal += 1;
        self.state.heap.set(id, Some(Arc::new(object)));
        id
    }

    pub fn constant(&mut self, constant: Constant) -> ObjectId {
        if let Some(id) = self.identities.find(Origin::Constant(constant)) {
            return id;
        }
        // It is known before it is described, as `NULL` refers to itself.
        let id = self.register(Origin::Constant(constant), None, None);
        self.identities.intern(Origin::Constant(constant), id);
        self.identities[id].initial = Some(Arc::new(initial::constant_object(self, constant)));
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
        if let Origin::Foreign(path, Role::Object | Role::Raw) = self.origin(id) {
            for mutation in state.mutations.iter().filter(|mutation| aliasing::shows_in(self, mutation, path)) {
                havoc::object(Arc::make_mut(&mut object), mutation.facets, mutation.attribute, mutation.why);
            }
        }
        Some(object)
    }

    /// A pointer of unknown origin is one once the code has used it as one.
    pub fn is_r_object(&self, id: ObjectId) -> bool {
        self.identity(id).is_r_object() || self.hidden.is(id, Mark::UsedAsObject)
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

    /// Stores an object's new contents, as far as the case being handled and the object's identity allow.
    pub fn put(&mut self, id: ObjectId, old: &Arc<Object>, mut new: Object) {
        let identity = self.identity(id);
        let origin = identity.origin;
        if matches!(origin, Origin::Constant(_)) || new == **old {
            return;
        }
        if matches!(origin, Origin::Global(global) if self.writers.volatile[global.index()] && !self.is_loading()) {
            return references::give_to_r(self, new.children(), Facets::NONE);
        }
        if identity.many || self.hidden.is(id, Mark::Rebuilt) {
            new = join::objects(self, old, &new, &mut |cx, a, b| cx.either(a, b));
        }
        if self.guard != Cond::TRUE && !self.implies(self.state.path, self.guard) {
            let mut join = join::on(self, self.guard);
            new = self.unguarded(|cx| join::objects(cx, &new, old, &mut |cx, a, b| join.value(cx, a, b)));
        }
        let outside = match origin {
            Origin::Global(global) => self.writers.addressed[global.index()],
            origin => matches!(origin, Origin::Foreign(..)) || self.identities.is_from_loading(id),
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
    pub fn update(&mut self, id: ObjectId, edit: impl FnOnce(&mut Context, &mut Object)) {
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
        edit: impl FnOnce(&mut Context, &mut Object),
    ) {
        record::change(self, id, Change::Seen, facets);
        self.update(id, edit);
        aliasing::spread(self, id, facets, attribute);
    }

    /// Notes that pointers of unknown origin may from now on lead to what this value does.
    pub fn escape(&mut self, value: &Value) {
        self.escape_objects(value.objects().collect());
    }

    pub fn escape_children(&mut self, id: ObjectId) {
        let children = self.object(id).children();
        self.escape_objects(children);
    }

    pub fn escape_objects(&mut self, mut pending: Vec<ObjectId>) {
        while let Some(id) = pending.pop() {
            record::escape(self, id);
            let tracked = match self.origin(id) {
                Origin::Constant(_) | Origin::Foreign(_, Role::String | Role::Translation | Role::Raw) => false,
                Origin::Global(global) => !self.code.program[global].constant,
                // An opaque object is open to such changes anyway.
                Origin::Foreign(path, _) => !self.is_opaque(path),
                _ => true,
            };
            if tracked && self.state.expose(id) {
                let object = self.object(id);
                pending.extend(object.children());
                self.state.heap.set(id, Some(object));
            }
        }
    }
}
