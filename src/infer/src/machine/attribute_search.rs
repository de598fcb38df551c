//! Recognises a loop that walks `ATTRIB(x)` for one tag, by what an iteration does.
//!
//! Such a loop can't tell the real list from one that has only the cell it seeks, so it is run on that instead.

use super::frame::Frame;
use super::join::Flow;
use super::{Exhausted, Machine, layout};
use crate::domain::{Constant, Leaf, Object, ObjectId, Origin, Role, Value};
use sextant_ir::{Loop, Ty};
use sextant_shape::{Cause, Cond, Name, Type};
use std::sync::Arc;

impl Machine {
    /// If the loop is such a search, gives it that shorter list, and returns true.
    pub(super) fn shorten_attribute_search(
        &mut self,
        frame: &mut Frame,
        cycle: &Loop,
        entry: &mut Flow,
    ) -> Result<bool, Exhausted> {
        let mut used = entry.values.iter().enumerate().filter(|entry| *entry.1 != Value::Nothing);
        let (Some((position, list)), None) = (used.next(), used.next()) else { return Ok(false) };
        self.state = entry.state.clone();
        let nil = self.nil();
        let is_list = |machine: &mut Machine, leaf: Leaf| {
            leaf.object().is_some_and(|id| machine.attribute_list_owner(id).is_some())
        };
        if !list.leaves().any(|leaf| is_list(self, leaf))
            || !list.leaves().all(|leaf| Value::One(leaf) == nil || is_list(self, leaf))
        {
            return Ok(false);
        }
        let Some(name) = self.sought_tag(frame, cycle, entry, position)? else { return Ok(false) };
        self.state = entry.state.clone();
        entry.values[position] =
            self.map_objects(&list.clone(), |machine, list| match machine.attribute_list_owner(list) {
                Some(owner) => {
                    let value = machine.listed_attribute(owner, name);
                    let absent = machine.is_null(&value);
                    machine.choose(absent, Machine::nil, |machine| {
                        let tag = machine.constant_reference(Constant::Symbol(name));
                        let cell = machine.listed_cell(&[(layout::CAR, value), (layout::TAG, tag)], &[Type::Pairlist]);
                        machine.reference(cell)
                    })
                }
                None => machine.nil(),
            });
        entry.state = self.state.clone();
        Ok(true)
    }

    /// A cell of a list of attributes, with some of its pointers known.
    fn listed_cell(&mut self, links: &[(i64, Value)], types: &[Type]) -> ObjectId {
        let cell = self.outsider_of(types, Cause::Data, "it is taken from a list of attributes");
        let id = self.objects(&cell)[0].1;
        let mut object = Object::clone(&self.object(id));
        links.iter().for_each(|(offset, value)| self.place(&mut object.cells, *offset, Ty::Ptr, value.clone()));
        // Changes to other outsiders, made before it was reached, don't bear on it.
        self.state.heap.set(id, Some(Arc::new(object)));
        self.state.expose(id);
        id
    }

    /// Runs one iteration on an arbitrary cell. It has to change nothing, and go on to the next cell unless the list
    /// has ended or the tag is one symbol.
    fn sought_tag(
        &mut self,
        frame: &mut Frame,
        cycle: &Loop,
        entry: &Flow,
        position: usize,
    ) -> Result<Option<Name>, Exhausted> {
        let why = self.why(Cause::Data, "it is taken from a list of attributes");
        let [tail, tag] = [0; 2].map(|_| self.outsider(why, Role::Object));
        let cell = self.listed_cell(
            &[(layout::CDR, self.reference(tail)), (layout::TAG, self.reference(tag))],
            &[Type::Null, Type::Pairlist],
        );
        let (before, ended) = (self.state.clone(), self.object_has_type(cell, &[Type::Null]));
        let mut values = entry.values.clone();
        values[position] = self.reference(cell);
        frame.waiting[cycle.header.index()] = Some(Flow { state: before.clone(), values });
        self.run_regions(frame, &cycle.regions)?;
        let left = cycle
            .exits
            .iter()
            .filter_map(|exit| frame.waiting[exit.index()].take())
            .fold(Cond::FALSE, |any, exit| self.or(any, exit.state.path));
        let Some(back) = frame.waiting[cycle.header.index()].take() else { return Ok(None) };
        let [symbol] = self.compared_with(tag)[..] else { return Ok(None) };
        let Origin::Constant(Constant::Symbol(name)) = self.identity(symbol).origin else { return Ok(None) };
        self.state = before.clone();
        let found = self.same_object(tag, symbol);
        let stops = self.or(found, ended);
        let conds = &mut self.algebra.conds;
        let is_search = conds.implies(left, stops) && !conds.intersects(back.state.path, stops);
        let is_pure = before.heap.differences(&back.state.heap).into_iter().all(|id| {
            back.state.heap.get(id).is_none() || before.heap.get(id).is_none() && self.identity(id).initial.is_none()
        });
        Ok((is_search && is_pure && back.values[position] == self.reference(tail)).then_some(name))
    }
}
