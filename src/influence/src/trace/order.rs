//! How two sites lie to each other, and what decides that one runs.

use super::{InputSet, Point, Provenance, Tracer};
use crate::address::AllocationId;
use std::iter::successors;

impl Tracer<'_> {
    /// The site itself, then the calls that lead to it.
    pub(super) fn chain(&self, site: Point) -> impl Iterator<Item = Point> {
        successors(Some(site), |site| self.frames[site.frame].caller)
    }

    /// The instruction of `frame` during which a site runs.
    pub fn seen_from(&self, site: Point, frame: usize) -> Option<Point> {
        self.chain(site).find(|outer| outer.frame == frame)
    }

    /// Whether `second` runs only after `first`, within the same run of the latter's frame.
    pub fn always_precedes(&self, first: Point, second: Point) -> bool {
        let later = self.seen_from(second, first.frame).filter(|_| !self.frames[second.frame].merged);
        later.is_some_and(|later| self.outline(first.frame).precedes(self.body(first.frame), first.inst, later.inst))
    }

    pub fn may_repeat(&self, site: Point) -> bool {
        let (frame, outline) = (&self.frames[site.frame], self.outline(site.frame));
        frame.merged || frame.repeated || outline.is_in_loop(self.body(site.frame).block_of(site.inst))
    }

    pub(super) fn local_control(&self, site: Point) -> InputSet {
        self.frames[site.frame].control[self.body(site.frame).block_of(site.inst).index()]
    }

    pub(super) fn control(&mut self, site: Point) -> InputSet {
        self.input_sets.union(self.frames[site.frame].called, self.local_control(site))
    }

    /// What decides whether a write has happened, given that the read does. `None` where frames don't tell.
    pub(super) fn control_between(&mut self, writer: Point, reader: Point, object: AllocationId) -> Option<InputSet> {
        let origin = self.origin(object);
        let is_first = matches!(origin, Provenance::Heap(made) | Provenance::Returned(made) if made == writer);
        if is_first || self.frames[writer.frame].merged || self.frames[reader.frame].merged {
            return None;
        }
        let (mut control, mut writer) = (InputSet::default(), writer);
        let reader = loop {
            // In a frame that a loop calls, the write may come from an earlier call.
            let is_own = matches!(origin, Provenance::Stack(own) if own.frame == writer.frame);
            if let Some(reader) = self.seen_from(reader, writer.frame)
                && (is_own || !self.frames[writer.frame].repeated)
            {
                break reader;
            }
            control = self.input_sets.union(control, self.local_control(writer));
            writer = self.frames[writer.frame].caller?;
            control = self.input_sets.union(control, self.callee_choice(writer));
        };
        if self.local_control(writer).is_empty() {
            return Some(control);
        }
        let outline = self.outline(writer.frame);
        let [written, read] =
            [writer, reader].map(|site| outline.controllers(self.body(site.frame).block_of(site.inst)));
        let shared = outline.with_controllers(read, |_| true);
        // A test in a loop may come out one way for the write and later another way.
        let own = outline.with_controllers(written, |block| outline.is_in_loop(block) || !shared.contains(&block));
        self.steps += shared.len();
        let own = self.conditions(writer.frame, &own);
        Some(self.input_sets.union(control, own))
    }

    /// What decides which function a call reaches.
    pub fn callee_choice(&self, site: Point) -> InputSet {
        match self.body(site.frame)[site.inst].op {
            sextant_ir::Op::Call { callee, .. } => self.inputs_of(site.frame, callee),
            _ => InputSet::default(),
        }
    }
}
