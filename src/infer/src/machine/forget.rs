//! Giving up knowledge of what code may have changed.

use super::{Machine, Touch};
use crate::contract::Change;
use crate::domain::{Cell, Cells, Facets, Leaf, Mutation, Object, ObjectId, Origin, Role, Spread, Value, Why};
use rustc_hash::FxHashSet;
use sextant_ir::Ty;
use sextant_shape::{Cause, Cond, Name, Term};

impl Machine {
    /// Makes some facets of an object unknown. The caller sees to it that what the object held has escaped.
    pub fn blur(&self, object: &mut Object, facets: Facets, attribute: Option<Name>, why: Why) {
        let unknown = Value::unknown(why);
        let is_r_object = object.kind != Value::Nothing;
        for (facet, field) in [(Facets::TYPE, &mut object.kind), (Facets::LENGTH, &mut object.length)] {
            if is_r_object && facets.overlaps(facet) {
                *field = unknown.clone();
            }
        }
        match attribute {
            _ if !is_r_object || !facets.overlaps(Facets::ATTRIBUTES) => {}
            Some(name) => object.put_attribute(name, unknown),
            None => (object.attributes, object.other_attributes) = (Vec::new(), unknown),
        }
        blur_cells(&mut object.cells, facets, why);
    }

    /// Makes some facets of an object in the heap unknown, unless they are so already.
    pub fn blur_in_place(&mut self, id: ObjectId, facets: Facets, attribute: Option<Name>, why: Why) {
        self.accesses.note(id, Touch::Stray, facets);
        if !is_blurred(&self.object(id), facets, attribute) {
            self.update(id, |machine, object| machine.blur(object, facets, attribute, why));
        }
    }

    /// Forgets some facets of one object, which code out of view was handed.
    pub fn forget(&mut self, id: ObjectId, facets: Facets, why: Why) {
        let fixed = match self.identity(id).origin {
            Origin::Global(global) => self.code.program[global].constant,
            Origin::Foreign(_, role) => matches!(role, Role::String | Role::Translation),
            origin => matches!(origin, Origin::Constant(_)),
        };
        if fixed || facets == Facets::NONE {
            return;
        }
        self.accesses.note(id, Touch::Forget, facets);
        if facets.overlaps(Facets::POINTERS | Facets::ATTRIBUTES) {
            let children = self.object(id).children();
            self.escape_objects(children);
        }
        self.blur_in_place(id, facets, None, why);
    }

    /// Forgets facets of what a value points at, and others of all that can be reached from there.
    pub fn forget_through(&mut self, value: &Value, direct: Facets, deep: Facets, why: Why) {
        let leaves: Vec<Leaf> = self.cases(value).into_iter().map(|case| case.1).collect();
        let roots: Vec<ObjectId> = leaves.iter().filter_map(|leaf| leaf.object()).collect();
        // A vector's data leads to its elements, but not to the vector.
        let is_data = leaves.iter().all(|&leaf| !matches!(leaf, Leaf::Pointer(_, offset) if offset == self.zero));
        let holds_numbers = is_data && roots.iter().all(|&id| !self.may_hold_pointers(id));
        let direct = if is_data { direct & Facets::CONTENTS } else { direct };
        let (direct, deep) = if holds_numbers { (direct & Facets::NUMBERS, Facets::NONE) } else { (direct, deep) };
        // A pairlist's names are its cells' tags.
        let has_tags =
            direct.overlaps(Facets::ATTRIBUTES) && roots.iter().any(|&id| self.identity(id).origin == Origin::Cons);
        let (direct, deep) =
            if has_tags { (direct | Facets::POINTERS, deep | Facets::POINTERS) } else { (direct, deep) };
        let below = if deep == Facets::NONE { Vec::new() } else { self.below(&roots) };
        self.note_changes(value, Change::Possible, direct | deep);
        below.iter().for_each(|&id| self.note_change(id, Change::Possible, deep));
        roots.iter().chain(&below).for_each(|&id| self.note_change_inside(id, deep, true));
        let touched = roots.iter().map(|&id| (id, direct)).chain(below.iter().map(|&id| (id, deep)));
        let mut wild = Facets::NONE;
        for (id, facets) in touched.collect::<Vec<_>>() {
            let object = self.object(id);
            for source in self.shared_sources(&object).into_iter().filter(|_| deep != Facets::NONE) {
                match self.algebra.terms.newest_symbol(source) {
                    0 => self.forget_inside(source, deep, why),
                    _ => wild = wild | deep,
                }
            }
            if self.is_outsider(id) {
                wild = wild | facets | deep;
            }
            if object.cells.values().flat_map(Value::leaves).any(|leaf| matches!(leaf, Leaf::Unknown(_))) {
                wild = wild | deep;
            }
            self.forget(id, facets, why);
            if let Origin::Foreign(path, Role::Object) = self.identity(id).origin
                && facets != Facets::NONE
                && !self.is_outsider(id)
            {
                self.state.record(Mutation { path: Some(path), facets, attribute: None, spread: Spread::Itself, why });
            }
        }
        self.forget_exposed(wild, wild & self.code.possible_changes, why);
    }

    /// Lets changes that code in view makes through a pointer show in whatever else its targets may be.
    pub fn spread_through(&mut self, value: &Value, direct: Facets, deep: Facets) {
        for (_, leaf) in self.cases(value) {
            if let Some(id) = leaf.object()
                && matches!(self.identity(id).origin, Origin::Foreign(_, Role::Raw))
                && direct.overlaps(Facets::NUMBERS)
            {
                self.spread_from_raw(id, direct & Facets::NUMBERS);
            }
            let Some(id) = leaf.object().filter(|&id| self.is_r_object(id) || deep != Facets::NONE) else {
                continue;
            };
            let is_data = leaf != Leaf::Pointer(id, self.zero);
            let holds_numbers = is_data && !self.may_hold_pointers(id);
            let direct = direct.as_seen()
                & if holds_numbers {
                    Facets::NUMBERS
                } else if is_data {
                    Facets::CONTENTS
                } else {
                    Facets::ALL
                };
            if direct != Facets::NONE
                && self.is_r_object(id)
                && !matches!(self.identity(id).origin, Origin::Foreign(_, Role::String))
            {
                self.spread(id, direct, None);
            }
            if deep == Facets::NONE || holds_numbers {
                continue;
            }
            let holds_arguments = [vec![id], self.below(&[id])].concat().into_iter().any(|id| {
                let object = self.object(id);
                !self.shared_sources(&object).is_empty()
            });
            if holds_arguments {
                let why = self.why(Cause::Data, "an object that may be the same one is changed in place");
                self.state.record(Mutation::anywhere(deep.as_seen(), Spread::Aliases, why));
                self.forget_exposed(Facets::NONE, deep.as_seen(), why);
            }
        }
    }

    /// A pointer of unknown origin may lead into an argument that has escaped, and so into any that is the same object.
    /// One that is an R object may be any argument.
    pub fn spread_from_raw(&mut self, raw: ObjectId, facets: Facets) {
        if self.is_r_object(raw) {
            return self.spread(raw, facets, None);
        }
        for &id in self.state.exposed.clone().iter() {
            if matches!(self.identity(id).origin, Origin::Foreign(_, Role::Object)) && !self.is_outsider(id) {
                self.spread(id, facets, None);
            }
        }
    }

    fn is_outsider(&self, id: ObjectId) -> bool {
        matches!(self.identity(id).origin, Origin::Foreign(path, Role::Object | Role::Raw) if self.algebra.terms.newest_symbol(path) > 0)
    }

    /// The objects that can be reached from these.
    pub fn below(&mut self, roots: &[ObjectId]) -> Vec<ObjectId> {
        let mut pending: Vec<ObjectId> = roots.iter().flat_map(|&id| self.object(id).children()).collect();
        let (mut seen, mut found) = (FxHashSet::default(), Vec::new());
        while let Some(id) = pending.pop() {
            if !matches!(self.identity(id).origin, Origin::Constant(_)) && seen.insert(id) {
                found.push(id);
                pending.extend(self.object(id).children());
            }
        }
        found
    }

    /// The foreign objects whose elements or attributes an object holds.
    fn shared_sources(&self, object: &Object) -> Vec<Term> {
        let values = object.cells.values().chain([&object.other_attributes]);
        let mut sources: Vec<_> = values.flat_map(Value::leaves).filter_map(|leaf| leaf.source()).collect();
        sources.dedup();
        sources
    }

    fn forget_inside(&mut self, path: Term, facets: Facets, why: Why) {
        for &id in self.state.exposed.clone().iter() {
            if matches!(self.identity(id).origin, Origin::Foreign(other, _) if other != path && self.is_within(other, path))
            {
                self.forget(id, facets, why);
            }
        }
        self.state.record(Mutation { path: Some(path), facets, attribute: None, spread: Spread::Below, why });
    }

    /// Forgets what a write through a pointer of unknown origin may change, in C memory and in R objects.
    pub fn forget_exposed(&mut self, in_memory: Facets, in_objects: Facets, why: Why) {
        if in_memory | in_objects == Facets::NONE {
            return;
        }
        for &id in self.state.exposed.clone().iter() {
            let facets = if self.object(id).kind == Value::Nothing { in_memory } else { in_objects };
            self.blur_in_place(id, facets, None, why);
        }
        if in_objects != Facets::NONE {
            self.note_stray_change(in_objects, false);
            self.state.record(Mutation::anywhere(in_objects, Spread::Outsiders, why));
        }
    }
}

/// Whether it is plain that `blur` would change nothing.
fn is_blurred(object: &Object, facets: Facets, attribute: Option<Name>) -> bool {
    let is_unknown = |value: &Value| matches!(value, Value::One(Leaf::Unknown(_)));
    let (cells, numbers) = (&object.cells, facets & Facets::NUMBERS);
    let lacks_attributes = || match attribute {
        Some(name) => object.stated_attribute(name).is_some_and(is_unknown),
        None => object.attributes.is_empty() && is_unknown(&object.other_attributes),
    };
    let is_outlined = object.kind != Value::Nothing
        && ((facets.overlaps(Facets::TYPE) && !is_unknown(&object.kind))
            || (facets.overlaps(Facets::LENGTH) && !is_unknown(&object.length))
            || (facets.overlaps(Facets::ATTRIBUTES) && !lacks_attributes()));
    !is_outlined
        && (cells.known.is_empty() || !facets.overlaps(Facets::CONTENTS))
        && (!facets.overlaps(Facets::POINTERS) || (is_unknown(&cells.written) && cells.latest.is_none()))
        && cells.spoiled.map_or(Facets::NONE, |spoiled| spoiled.0) & numbers == numbers
}

pub(super) fn blur_cells(cells: &mut Cells, facets: Facets, why: Why) {
    if facets.overlaps(Facets::POINTERS) {
        (cells.written, cells.latest) = (Value::unknown(why), None);
    }
    cells.spoil(facets, why);
    cells.known.retain_mut(|cell: &mut Cell| match cell.ty {
        // A run of zeros may be read as anything, so only a total loss removes it.
        Ty::Other(_) if facets & Facets::CONTENTS == Facets::CONTENTS => false,
        Ty::Other(_) | Ty::Int(64) => {
            let holds_address = cell.value.leaves().any(|leaf| leaf.object().is_some());
            let hit =
                if matches!(cell.ty, Ty::Other(_)) { Facets::CONTENTS } else { Facets::INTEGERS | Facets::POINTERS };
            if facets.overlaps(Facets::POINTERS) || (facets.overlaps(hit) && !holds_address) {
                cell.value = Value::unknown(why);
            } else if facets.overlaps(hit)
                && cell.ty != Ty::Int(64)
                && !cell.value.leaves().any(|leaf| leaf == Leaf::Unknown(why))
            {
                cell.value = Value::of(&[&cell.value.cases()[..], &[(Cond::TRUE, Leaf::Unknown(why))]].concat(), true);
            }
            true
        }
        ty => !facets.overlaps(Facets::loaded(ty)),
    });
}
