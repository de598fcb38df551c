//! Generalising what one iteration of a loop did, until the state at its header covers them all.
//!
//! The header's state never mentions a symbol or an object from inside an iteration. Numbers from there become
//! unknown, and the objects of each allocation site become one summary.

use crate::join::{self, Flow};
use crate::prelude::*;
use crate::{cells, gather};
use rustc_hash::FxHashMap;
use sextant_state::Identity;
use std::sync::Arc;

/// A variable that takes more values than this is no flag, and becomes unknown.
const MAX_NUMBERS: usize = 6;
/// From this pass on, whatever still changes is given up.
const PATIENT_PASSES: u32 = 3;

/// What had been made when an iteration began.
#[derive(Clone, Copy)]
pub struct Watermark {
    pub symbols: u32,
    pub objects: u32,
}

/// What the objects of one summary have in common. One instruction may make both a matrix and its `dim`.
#[derive(Clone, Copy, PartialEq)]
pub struct Family {
    site: Site,
    is_foreign: bool,
    kind: Option<i64>,
    has_attributes: bool,
}

pub type SummaryObjects = Vec<(Family, ObjectId)>;

pub struct Widening<'a> {
    pub marks: Watermark,
    pub pass: u32,
    pub summaries: &'a mut SummaryObjects,
    pub entry: &'a State,
    pub back: &'a State,
    /// The objects of this iteration that the header's state will reach, with their summaries.
    pub members: Vec<(ObjectId, ObjectId)>,
    /// The value being widened isn't a new summary's, which gets its first leaves on whatever pass makes it.
    pub had_values: bool,
}

impl Widening<'_> {
    /// Makes `head` cover `back`, apart from the phis that are skipped. Returns whether it changed.
    pub fn run(mut self, cx: &mut Context, head: &mut Flow, values: &[Value], skipped: &[bool]) -> bool {
        let before = head.state.clone();
        cx.state = before.clone();
        let mut changed = false;
        for ((old, new), _) in head.values.iter_mut().zip(values).zip(skipped).filter(|entry| !entry.1) {
            let widened = self.value(cx, old, new);
            changed |= std::mem::replace(old, widened) != *old;
        }
        let mut touched = Vec::new();
        let mut outer = before.heap.differences(&self.back.heap);
        outer.retain(|&id| !self.is_local(cx, id));
        for id in outer {
            if let (Some(old), Some(new)) = (cx.object_in(&before, id), cx.object_in(self.back, id)) {
                changed |= self.absorb(cx, id, Some(old), &new);
                touched.push(id);
            }
        }
        let mut next = 0;
        while let Some(&(member, summary)) = self.members.get(next) {
            next += 1;
            if let Some(object) = cx.object_in(self.back, member) {
                let old = cx.state.heap.get(summary).cloned();
                changed |= self.absorb(cx, summary, old, &object);
            }
            if self.back.is_exposed(member) || matches!(cx.origin(member), Origin::Foreign(..)) {
                cx.state.expose(summary);
            }
            touched.push(summary);
        }
        for &id in self.back.exposed.iter().filter(|&&id| !self.is_local(cx, id)).collect::<Vec<_>>() {
            cx.escape_objects(vec![id]);
            cx.state.expose(id);
        }
        join::close_exposure(cx, touched.into_iter());
        for mutation in self.back.mutations.iter() {
            let path = mutation.path.filter(|&path| !self.is_local_term(cx, path));
            cx.state.record(Mutation { path, ..*mutation });
        }
        head.state = cx.state.clone();
        changed |= self.count_references(cx, head);
        changed
            || head.state.exposed.len() > before.exposed.len()
            || head.state.mutations.len() > before.mutations.len()
    }

    /// A summary that only one place refers to is the one object that is there, and can be changed for sure. Returns
    /// whether any turned out to be several.
    fn count_references(&self, cx: &mut Context, head: &Flow) -> bool {
        let is_single = |cx: &Context, id: ObjectId| !cx.identity(id).many;
        if !self.summaries.iter().any(|entry| is_single(cx, entry.1)) {
            return false;
        }
        let mut counts: FxHashMap<ObjectId, usize> = FxHashMap::default();
        let mut count =
            |value: &Value, weight: usize| value.objects().for_each(|id| *counts.entry(id).or_default() += weight);
        head.values.iter().for_each(|value| count(value, 1));
        for id in head.state.heap.differences(&self.entry.heap) {
            let Some(holder) = head.state.heap.get(id) else { continue };
            let places =
                holder.attributes.iter().map(|entry| &entry.1).chain(holder.cells.known.iter().map(|cell| &cell.value));
            places.for_each(|value| count(value, if is_single(cx, id) { 1 } else { 2 }));
            [&holder.cells.initial, &holder.cells.written].into_iter().for_each(|value| count(value, 2));
        }
        let is_several = |id: &ObjectId| {
            is_single(cx, *id) && (counts.get(id).is_some_and(|&count| count > 1) || head.state.is_exposed(*id))
        };
        let several: Vec<ObjectId> = self.summaries.iter().map(|entry| entry.1).filter(is_several).collect();
        several.iter().for_each(|id| cx.identities[*id].many = true);
        if !several.is_empty() {
            self.count_references(cx, head);
        }
        !several.is_empty()
    }

    fn absorb(&mut self, cx: &mut Context, id: ObjectId, old: Option<Arc<Object>>, new: &Object) -> bool {
        let mut widened = match &old {
            Some(old) => join::objects(cx, old, new, &mut |cx, old, new| self.value(cx, old, new)),
            None => {
                let mut first = join::objects(cx, new, new, &mut |cx, _, new| self.value(cx, &Value::Nothing, new));
                first.cells.initial = self.value(cx, &Value::Nothing, &new.cells.initial);
                first.cells.written = self.value(cx, &Value::Nothing, &new.cells.written);
                first
            }
        };
        widened.cells.latest = None;
        // A number that was only read in the loop got a symbol there, which says no more than its absence.
        let cells = widened.cells.clone();
        let was_known =
            |offset: i64| old.as_ref().is_some_and(|old| !old.cells.overlapping(offset, offset + 1).is_empty());
        widened.cells.known.retain(|cell| {
            was_known(cell.offset)
                || !matches!(cell.value, Value::One(Leaf::Unknown(_)))
                || cells::unlisted(cx, &cells, cell.ty) != cell.value
        });
        let changed = old.is_none_or(|old| *old != widened);
        if changed {
            cx.state.heap.set(id, Some(Arc::new(widened)));
        }
        changed
    }

    fn is_local_term(&self, cx: &Context, term: Term) -> bool {
        cx.algebra.terms.newest_symbol(term) > self.marks.symbols
    }

    fn is_local(&self, cx: &Context, id: ObjectId) -> bool {
        id.0 >= self.marks.objects
            && match cx.origin(id) {
                Origin::Global(_) | Origin::Constant(_) => false,
                Origin::Foreign(path, _) => self.is_local_term(cx, path),
                _ => true,
            }
    }

    fn value(&mut self, cx: &mut Context, old: &Value, new: &Value) -> Value {
        if old == new {
            return old.clone();
        }
        let known = old.cases();
        let mut cases = known.clone();
        self.had_values = !known.is_empty();
        for (guard, leaf) in new.cases() {
            let occurs = cx.and(self.back.path, guard);
            if occurs != Cond::FALSE {
                for (guard, leaf) in self.generalized(cx, occurs, leaf) {
                    self.include(cx, &mut cases, guard, leaf);
                }
            }
        }
        if cases == known {
            return old.clone();
        }
        let is_number = |case: &(Cond, Leaf)| matches!(case.1, Leaf::Number(_));
        if cases.iter().filter(|case| is_number(case)).count() > MAX_NUMBERS.max(known.len()) {
            let unknown = Leaf::Unknown(varies(cx));
            self.include(cx, &mut cases, Cond::TRUE, unknown);
        }
        if let Some(unknown) = cases.iter().position(|case| matches!(case.1, Leaf::Unknown(_))) {
            cases[unknown].0 =
                cases.iter().filter(|case| is_number(case)).fold(cases[unknown].0, |guard, case| cx.or(guard, case.0));
            cases.retain(|case| !is_number(case));
        }
        gather::cases(cx, cases, true)
    }

    fn include(&mut self, cx: &mut Context, cases: &mut Cases, occurs: Cond, mut leaf: Leaf) {
        let path = cx.state.path;
        let mut guard = cx.algebra.conds.without_symbols_after(occurs, self.marks.symbols);
        guard = if self.pass < PATIENT_PASSES { cx.restrict(guard, path) } else { Cond::TRUE };
        let is_new = !cases.iter().any(|case| case.1 == leaf);
        let has_unknown = cases.iter().any(|case| matches!(case.1, Leaf::Unknown(_)));
        match leaf {
            Leaf::Number(_) | Leaf::Function(_)
                if is_new && (has_unknown || (self.pass >= PATIENT_PASSES - 1 && self.had_values)) =>
            {
                leaf = Leaf::Unknown(varies(cx))
            }
            Leaf::Pointer(id, _)
                if is_new && cases.iter().any(|case| case.1.object() == Some(id)) && !cx.identity(id).is_r_object() =>
            {
                leaf = Leaf::Inside(id);
            }
            Leaf::Pointer(id, offset) if is_new && self.pass > 0 && offset != cx.zero => leaf = Leaf::Inside(id),
            // A walk down an argument finds a new object on each pass.
            Leaf::Pointer(id, _)
                if is_new
                    && self.pass > 0
                    && !cx.identity(id).is_summary
                    && matches!(cx.origin(id), Origin::Foreign(..))
                    && (has_unknown || self.pass > 1) =>
            {
                leaf = Leaf::Unknown(varies(cx));
            }
            _ => {}
        }
        match cases.iter_mut().find(|case| case.1 == leaf) {
            Some(case) => {
                let wanted = cx.and(path, guard);
                if !cx.implies(wanted, case.0) {
                    case.0 = cx.or(case.0, guard);
                }
            }
            None => cases.push((guard, leaf)),
        }
    }

    /// Leaves that cover this one and mention nothing local.
    fn generalized(&mut self, cx: &mut Context, occurs: Cond, leaf: Leaf) -> Cases {
        let general = match leaf {
            Leaf::Number(term) if self.is_local_term(cx, term) => {
                let is_type = cx.op(term) == Some(Op::TypeOf);
                match is_type.then(|| cx.algebra.values_under(term, occurs, MAX_NUMBERS)).flatten() {
                    Some(codes) => {
                        return codes
                            .into_iter()
                            .map(|code| (occurs, Leaf::Number(cx.algebra.terms.int(code))))
                            .collect();
                    }
                    None => Leaf::Unknown(cx.why_unstated(term)),
                }
            }
            Leaf::Entry(source, _) if self.is_local_term(cx, source) => Leaf::Unknown(cx.why_unstated(source)),
            Leaf::Header { .. } => Leaf::Unknown(varies(cx)),
            Leaf::Pointer(id, _) | Leaf::Inside(id) => match (self.summary(cx, id, occurs), leaf) {
                (Err(why), _) => Leaf::Unknown(why),
                (Ok(id), Leaf::Pointer(_, offset)) if !self.is_local_term(cx, offset) => Leaf::Pointer(id, offset),
                (Ok(id), _) => Leaf::Inside(id),
            },
            leaf => leaf,
        };
        Cases::from_slice(&[(occurs, general)])
    }

    /// What stands for an object at the header. A foreign one of which nothing is known is just unknown.
    fn summary(&mut self, cx: &mut Context, id: ObjectId, occurs: Cond) -> Result<ObjectId, Why> {
        if !self.is_local(cx, id) || self.summaries.iter().any(|entry| entry.1 == id) {
            return Ok(id);
        }
        let Identity { mut origin, site, .. } = *cx.identity(id);
        let object = cx.object_in(self.back, id);
        let kind = object.as_ref().map_or(Value::Nothing, |object| object.kind.clone());
        let family = Family {
            site: Site { ordinal: 0, ..site },
            is_foreign: matches!(origin, Origin::Foreign(..)),
            kind: if let Value::One(code) = kind { cx.constant_of(code) } else { None },
            has_attributes: object.is_some_and(|object| !object.attributes.is_empty()),
        };
        let known = self.summaries.iter().find(|entry| entry.0 == family).map(|entry| entry.1);
        if let Origin::Foreign(path, role) = origin {
            let why = cx.why_unstated(path);
            let is_known =
                |leaf| matches!(leaf, Leaf::Number(code) if cx.algebra.values_under(code, occurs, 2).is_some());
            if matches!(role, Role::Raw | Role::Translation) || !kind.leaves().all(is_known) {
                return Err(why);
            }
            origin = Origin::Foreign(if known.is_none() { cx.symbol(Range::ALL, why) } else { path }, role);
        }
        let summary = known.unwrap_or_else(|| {
            let why = cx.identity(id).why;
            let (many, original, initial) = (family.is_foreign, None, None);
            let summary = cx.identities.add(Identity { origin, site, many, is_summary: true, original, initial, why });
            self.summaries.push((family, summary));
            summary
        });
        if !self.members.contains(&(id, summary)) {
            self.members.push((id, summary));
        }
        Ok(summary)
    }
}

fn varies(cx: &mut Context) -> Why {
    cx.why(Cause::Data, "it changes from one iteration of a loop to the next")
}
