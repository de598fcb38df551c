//! What is left once a package has loaded: the globals that nothing changes afterwards, and what they hold.
//!
//! It is copied into a new interpreter without the terms and conditions of the loading, since each routine starts
//! from a clone of that.

use super::Machine;
use crate::domain::{Cases, Facets, Leaf, Object, ObjectId, Origin, Role, Site, Value, Why};
use rustc_hash::FxHashMap;
use sextant_shape::{Cond, Term, Type};
use sextant_slice::Writers;
use std::sync::Arc;

struct Transfer {
    from: Machine,
    to: Machine,
    objects: FxHashMap<ObjectId, Leaf>,
    /// The objects whose contents are still to be copied, with their new identities.
    pending: Vec<(ObjectId, ObjectId)>,
}

impl Machine {
    pub fn into_loaded(mut self) -> Machine {
        let writers = Writers::clone(&self.writers);
        for (global, id) in self.globals.clone() {
            let why = self.why_changing(global);
            let below = writers.below[global.index()].as_seen();
            for held in self.below(&[id]) {
                let is_memory =
                    !self.identity(held).is_r_object() && !matches!(self.identity(held).origin, Origin::Global(_));
                self.forget(held, if is_memory { Facets::CONTENTS } else { below }, why);
                self.forget_reference(held, why);
            }
        }
        let mut to = Machine::new(self.code.clone(), writers, self.algebra.types.clone());
        (to.notes.registered, to.notes.unread_table) = (self.notes.registered.clone(), self.notes.unread_table);
        to.callables = self
            .callables
            .iter()
            .filter(|entry| matches!(entry.1, Value::One(Leaf::Function(_))))
            .map(|(key, value)| (*key, value.clone()))
            .collect();
        let mut transfer = Transfer { from: self, to, objects: FxHashMap::default(), pending: Vec::new() };
        for (global, id) in transfer.from.globals.clone() {
            let changes = transfer.to.writers.changing[global.index()];
            if transfer.from.state.heap.get(id).is_some() && (!changes || transfer.to.writers.cached[global.index()]) {
                let copy = transfer.to.global(global);
                transfer.pending.push((id, copy));
            }
        }
        while let Some((old, new)) = transfer.pending.pop() {
            let object = transfer.object(old);
            transfer.to.state.heap.set(new, Some(Arc::new(object)));
        }
        let mut loaded = transfer.to;
        for (global, id) in loaded
            .globals
            .clone()
            .into_iter()
            .filter(|entry| loaded.writers.changing[entry.0.index()])
            .collect::<Vec<_>>()
        {
            let was_set = transfer
                .from
                .global_objects
                .get(&global)
                .is_some_and(|&old| transfer.from.state.heap.get(old).is_some());
            loaded.identities[id.0 as usize].initial =
                Some(Arc::new(loaded.changing_global(global, was_set.then_some(id))));
            loaded.state.heap.set(id, None);
        }
        loaded.loaded_objects = Some(loaded.identities.len() as u32);
        loaded
    }
}

impl Transfer {
    fn why(&mut self, why: Why) -> Why {
        let mut reason = self.from.reason(why);
        reason.site = Site { context: 0, ..self.from.user_site(reason.site) };
        self.to.reasons.push(reason);
        Why(self.to.reasons.len() as u32 - 1)
    }

    fn unknown(&mut self, term: Term) -> Leaf {
        let why = self.from.why_unstated(term);
        Leaf::Unknown(self.why(why))
    }

    fn constant(&mut self, term: Term) -> Option<Term> {
        self.from.algebra.terms.constant(term).map(|value| self.to.algebra.terms.int(value))
    }

    fn object(&mut self, id: ObjectId) -> Object {
        let mut object = Object::clone(&self.from.object(id));
        let cells = &mut object.cells;
        (cells.latest, cells.spoiled) = (None, cells.spoiled.map(|(facets, why)| (facets, self.why(why))));
        let fields = [
            &mut object.kind,
            &mut object.length,
            &mut object.other_attributes,
            &mut cells.initial,
            &mut cells.written,
        ];
        let parts = object
            .attributes
            .iter_mut()
            .map(|entry| &mut entry.1)
            .chain(cells.known.iter_mut().map(|cell| &mut cell.value));
        for value in parts.chain(fields) {
            let leaves = self.from.cases(value).into_iter().map(|case| (Cond::TRUE, self.leaf(case.1)));
            let leaves: Cases = leaves.collect();
            *value = self.to.gather(leaves, true);
        }
        object
    }

    fn leaf(&mut self, leaf: Leaf) -> Leaf {
        match leaf {
            Leaf::Number(term) => self.constant(term).map_or_else(|| self.unknown(term), Leaf::Number),
            Leaf::Pointer(id, offset) => match (self.reference(id), self.constant(offset)) {
                (Leaf::Pointer(id, _), Some(offset)) => Leaf::Pointer(id, offset),
                (other, _) => other.object().map_or(other, Leaf::Inside),
            },
            Leaf::Inside(id) => {
                let whole = self.reference(id);
                whole.object().map_or(whole, Leaf::Inside)
            }
            Leaf::Unknown(why) => Leaf::Unknown(self.why(why)),
            Leaf::Entry(source, _) => self.unknown(source),
            Leaf::Header { .. } => self.unknown(self.from.zero),
            Leaf::Function(_) | Leaf::Initializer(_) => leaf,
        }
    }

    fn reference(&mut self, id: ObjectId) -> Leaf {
        if let Some(&known) = self.objects.get(&id) {
            return known;
        }
        let identity = self.from.identity(id).clone();
        self.to.site = Site { context: 0, ..self.from.user_site(identity.site) };
        let leaf = match identity.origin {
            Origin::Constant(constant) => Leaf::Pointer(self.to.constant(constant), self.to.zero),
            Origin::Global(global) => Leaf::Pointer(self.to.global(global), self.to.zero),
            Origin::Foreign(path, role) => {
                let kind = self.from.object_kind(id);
                let ty = self.from.as_type(&kind);
                match (self.unknown(path), role) {
                    (Leaf::Unknown(why), Role::Object | Role::String) if !identity.many => {
                        let types: &[Type] = ty.as_slice();
                        self.to.outsider_with(types, why).leaves().next().unwrap_or(Leaf::Unknown(why))
                    }
                    (unknown, _) => unknown,
                }
            }
            origin => {
                let copy = self.to.register(origin, None, None);
                self.to.identities[copy.0 as usize].many = identity.many;
                self.pending.push((id, copy));
                Leaf::Pointer(copy, self.to.zero)
            }
        };
        self.objects.insert(id, leaf);
        leaf
    }
}
