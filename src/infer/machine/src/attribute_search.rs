//! Recognises a loop that walks `ATTRIB(x)` for one tag, by what an iteration does.
//!
//! Such a loop can't tell the real list from one that has only the cell it seeks, so it is run on that instead.

use crate::frame::Frame;
use crate::{Exhausted, Machine};
use sextant_context::cells;
use sextant_context::join::Flow;
use sextant_context::prelude::*;
use sextant_ir::Loop;
use sextant_memory::numbers;
use sextant_models::objects;
use std::sync::Arc;

impl Machine<'_> {
    /// If the loop is such a search, gives it that shorter list, and returns true.
    pub(crate) fn shorten_attribute_search(
        &mut self,
        frame: &mut Frame,
        cycle: &Loop,
        entry: &mut Flow,
    ) -> Result<bool, Exhausted> {
        let mut used = entry.values.iter().enumerate().filter(|entry| *entry.1 != Value::Nothing);
        let (Some((position, list)), None) = (used.next(), used.next()) else { return Ok(false) };
        self.cx.state = entry.state.clone();
        let nil = self.cx.nil();
        let is_list = |cx: &mut Context, leaf: Leaf| {
            leaf.object().is_some_and(|id| objects::attribute_list_owner(cx, id).is_some())
        };
        if !list.leaves().any(|leaf| is_list(self.cx, leaf))
            || !list.leaves().all(|leaf| Value::One(leaf) == nil || is_list(self.cx, leaf))
        {
            return Ok(false);
        }
        let Some(name) = self.sought_tag(frame, cycle, entry, position)? else { return Ok(false) };
        self.cx.state = entry.state.clone();
        entry.values[position] =
            self.cx.map_objects(&list.clone(), |cx, list| match objects::attribute_list_owner(cx, list) {
                Some(owner) => {
                    let value = objects::listed_attribute(cx, owner, name);
                    let absent = cx.is_null(&value);
                    cx.choose(absent, Context::nil, |cx| {
                        let tag = cx.constant_reference(Constant::Symbol(name));
                        let cell = listed_cell(cx, &[(layout::CAR, value), (layout::TAG, tag)], &[Type::Pairlist]);
                        cx.reference(cell)
                    })
                }
                None => cx.nil(),
            });
        entry.state = self.cx.state.clone();
        Ok(true)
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
        let why = self.cx.why(Cause::Data, "it is taken from a list of attributes");
        let [tail, tag] = [0; 2].map(|_| self.cx.opaque(why, Role::Object));
        let links = [(layout::CDR, self.cx.reference(tail)), (layout::TAG, self.cx.reference(tag))];
        let cell = listed_cell(self.cx, &links, &[Type::Null, Type::Pairlist]);
        let (before, ended) = (self.cx.state.clone(), self.cx.object_has_type(cell, &[Type::Null]));
        let mut values = entry.values.clone();
        values[position] = self.cx.reference(cell);
        frame.waiting[cycle.header.index()] = Some(Flow { state: before.clone(), values });
        self.run_regions(frame, &cycle.regions)?;
        let left = frame
            .take_exits(cycle)
            .into_iter()
            .flatten()
            .fold(Cond::FALSE, |any, exit| self.cx.or(any, exit.state.path));
        let Some(back) = frame.waiting[cycle.header.index()].take() else { return Ok(None) };
        let [symbol] = self.cx.aliases.compared_with(tag)[..] else { return Ok(None) };
        let Origin::Constant(Constant::Symbol(name)) = self.cx.origin(symbol) else { return Ok(None) };
        self.cx.state = before.clone();
        let found = numbers::same_object(self.cx, tag, symbol);
        let stops = self.cx.or(found, ended);
        let conds = &mut self.cx.algebra.conds;
        let is_search = conds.implies(left, stops) && !conds.intersects(back.state.path, stops);
        let is_pure = before.heap.differences(&back.state.heap).into_iter().all(|id| {
            back.state.heap.get(id).is_none() || before.heap.get(id).is_none() && self.cx.identity(id).initial.is_none()
        });
        Ok((is_search && is_pure && back.values[position] == self.cx.reference(tail)).then_some(name))
    }
}

/// A cell of a list of attributes, with some of its pointers known.
fn listed_cell(cx: &mut Context, links: &[(i64, Value)], types: &[Type]) -> ObjectId {
    let cell = cx.opaque_of(types, Cause::Data, "it is taken from a list of attributes");
    let id = cx.objects(&cell)[0].1;
    let mut object = Object::clone(&cx.object(id));
    links.iter().for_each(|(offset, value)| cells::place(cx, &mut object.cells, *offset, Ty::Ptr, value.clone()));
    // Changes to other opaque objects, made before it was reached, don't bear on it.
    cx.state.heap.set(id, Some(Arc::new(object)));
    cx.state.expose(id);
    id
}
