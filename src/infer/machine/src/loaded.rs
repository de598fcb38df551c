//! What is left once a package has loaded: the globals that nothing changes afterwards, and what they hold.
//!
//! It is copied into a new interpreter without the terms and conditions of the loading, since each routine starts
//! from a clone of that.

use rustc_hash::FxHashMap;
use sextant_context::prelude::*;
use sextant_context::{gather, havoc, references};
use sextant_memory::memory;
use sextant_slice::Writers;
use std::sync::Arc;

struct Transfer {
    from: Context,
    to: Context,
    objects: FxHashMap<ObjectId, Leaf>,
    /// The objects whose contents are still to be copied, with their new identities.
    pending: Vec<(ObjectId, ObjectId)>,
}

pub fn into_loaded(mut cx: Context) -> Context {
    let writers = Writers::clone(&cx.writers);
    for (global, id) in cx.identities.variables().to_vec() {
        let why = memory::why_changing(&mut cx, global);
        let below = writers.below[global.index()].as_seen();
        for held in cx.below(&[id]) {
            let is_memory = !cx.identity(held).is_r_object() && !matches!(cx.origin(held), Origin::Global(_));
            havoc::facets(&mut cx, held, if is_memory { Facets::CONTENTS } else { below }, why);
            references::havoc_new(&mut cx, held, why);
        }
    }
    let mut to = Context::new(cx.code.clone(), writers, cx.algebra.types.clone());
    to.registry = cx.registry.clone();
    Arc::make_mut(&mut to.registry).keep_functions();
    let mut transfer = Transfer { from: cx, to, objects: FxHashMap::default(), pending: Vec::new() };
    for (global, id) in transfer.from.identities.variables().to_vec() {
        let changes = transfer.to.writers.changing[global.index()];
        if transfer.from.state.heap.get(id).is_some() && (!changes || transfer.to.writers.cached[global.index()]) {
            let copy = memory::global(&mut transfer.to, global);
            transfer.pending.push((id, copy));
        }
    }
    while let Some((old, new)) = transfer.pending.pop() {
        let object = transfer.object(old);
        transfer.to.state.heap.set(new, Some(Arc::new(object)));
    }
    let mut loaded = transfer.to;
    let mut changing = loaded.identities.variables().to_vec();
    changing.retain(|entry| loaded.writers.changing[entry.0.index()]);
    for (global, id) in changing {
        let old = transfer.from.identities.find(Origin::Global(global));
        let was_set = old.is_some_and(|old| transfer.from.state.heap.get(old).is_some());
        loaded.identities[id].initial =
            Some(Arc::new(memory::changing_global(&mut loaded, global, was_set.then_some(id))));
        loaded.state.heap.set(id, None);
    }
    loaded.identities.finish_loading();
    loaded
}

impl Transfer {
    fn why(&mut self, why: Why) -> Why {
        let mut reason = self.from.reason(why);
        reason.site = Site { context: 0, ..self.from.user_site(reason.site) };
        self.to.reasons.add(reason)
    }

    fn unknown(&mut self, term: Term) -> Leaf {
        let why = self.from.why_unstated(term);
        Leaf::Unknown(self.why(why))
    }

    fn constant(&mut self, term: Term) -> Option<Term> {
        self.from.literal(term).map(|value| self.to.algebra.terms.int(value))
    }

    fn object(&mut self, id: ObjectId) -> Object {
        let mut object = Object::clone(&self.from.object(id));
        let cells = &mut object.cells;
        (cells.latest, cells.spoiled) = (None, cells.spoiled.map(|(facets, why)| (facets, self.why(why))));
        let attributes = object.attributes.iter_mut().map(|entry| &mut entry.1);
        let parts = attributes.chain(cells.known.iter_mut().map(|cell| &mut cell.value));
        let fields = [&mut object.kind, &mut object.length, &mut object.other_attributes];
        for value in parts.chain(fields).chain([&mut cells.initial, &mut cells.written]) {
            let leaves = self.from.cases(value).into_iter().map(|case| (Cond::TRUE, self.leaf(case.1)));
            let leaves: Cases = leaves.collect();
            *value = gather::cases(&mut self.to, leaves, true);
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
            Origin::Global(global) => Leaf::Pointer(memory::global(&mut self.to, global), self.to.zero),
            Origin::Foreign(path, role) => {
                let kind = self.from.object_kind(id);
                let ty = self.from.as_type(&kind);
                match (self.unknown(path), role) {
                    (Leaf::Unknown(why), Role::Object | Role::String) if !identity.many => {
                        let types: &[Type] = ty.as_slice();
                        self.to.opaque_with(types, why).leaves().next().unwrap_or(Leaf::Unknown(why))
                    }
                    (unknown, _) => unknown,
                }
            }
            origin => {
                let copy = self.to.register(origin, None, None);
                self.to.identities[copy].many = identity.many;
                self.pending.push((id, copy));
                Leaf::Pointer(copy, self.to.zero)
            }
        };
        self.objects.insert(id, leaf);
        leaf
    }
}
