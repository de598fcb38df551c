//! The variables of a loop that move by known steps.

use crate::{BinaryOp, Body, CastOp, InstId, Loop, Op, Operand, Ty};
use itertools::Itertools;
use rustc_hash::FxHashMap;
use sextant_shape::Range;

/// How far back a definition is followed.
const MAX_DEPTH: u32 = 40;

/// A header phi that each iteration changes by a step; in bytes, for a pointer.
pub struct Counter {
    pub phi: InstId,
    pub step: Stride,
    pub additions: Additions,
}

/// How a value comes from a header phi.
#[derive(Clone, Copy, Default)]
pub struct Additions {
    /// The most that one adds whose overflow isn't undefined, so that it may wrap around.
    pub wrapping: i64,
    /// A phi or a select chooses among them.
    pub are_chosen: bool,
}

#[derive(Clone, Copy)]
pub enum Stride {
    Within(Range),
    /// A value from before the loop, times a constant.
    By(Operand, i64),
}

impl Loop {
    pub fn counters(&self, body: &Body) -> Vec<Counter> {
        let counter = |phi: InstId| {
            let (Op::Phi(incoming), Ty::Int(32 | 64) | Ty::Ptr) = (&body[phi].op, body[phi].ty) else { return None };
            let next: Vec<_> = incoming.iter().filter(|entry| self.contains(entry.0)).map(|entry| entry.1).collect();
            let (step, additions) = match self.distance(body, phi, &next) {
                Some((range, additions)) => (Stride::Within(range), additions),
                None if next.iter().all_equal() => (self.invariant_step(body, phi, next[0])?, Additions::default()),
                None => return None,
            };
            Some(Counter { phi, step, additions })
        };
        body[self.header].inst_ids().filter_map(counter).collect()
    }

    /// How far some values are from a header phi's in the same iteration.
    pub fn distance(&self, body: &Body, phi: InstId, values: &[Operand]) -> Option<(Range, Additions)> {
        let mut walk =
            StepWalk { body, cycle: self, phi, known: FxHashMap::default(), additions: Additions::default() };
        Some((walk.hull(values.iter().copied(), MAX_DEPTH)?, walk.additions))
    }

    /// The step of `phi + amount`, where the loop doesn't change the amount.
    fn invariant_step(&self, body: &Body, phi: InstId, next: Operand) -> Option<Stride> {
        let (mut amount, scale) = match *body.definition(next)? {
            Op::Binary { op: BinaryOp::Add, left, right, no_wrap: true } if left == Operand::Inst(phi) => (right, 1),
            Op::Binary { op: BinaryOp::Add, left, right, no_wrap: true } if right == Operand::Inst(phi) => (left, 1),
            Op::Offset { base, bytes: 0, ref scaled } if base == Operand::Inst(phi) && scaled.len() == 1 => scaled[0],
            _ => return None,
        };
        while let Some(inst) = amount.inst().filter(|&inst| self.defines(body, inst)) {
            let Op::Cast { op: CastOp::SignExtend, value, from: Ty::Int(2..) } = body[inst].op else { return None };
            amount = value;
        }
        Some(Stride::By(amount, scale))
    }
}

struct StepWalk<'a> {
    body: &'a Body,
    cycle: &'a Loop,
    phi: InstId,
    known: FxHashMap<InstId, Option<Range>>,
    additions: Additions,
}

impl StepWalk<'_> {
    fn distance(&mut self, value: Operand, depth: u32) -> Option<Range> {
        let (body, inst) = (self.body, value.inst()?);
        if inst == self.phi {
            return Some(Range::point(0));
        }
        // Another of the header's phis holds a value from the iteration before.
        let is_older = body.block_of(inst) == self.cycle.header && matches!(body[inst].op, Op::Phi(_));
        if depth == 0 || is_older || !self.cycle.defines(body, inst) {
            return None;
        }
        // A cycle through an inner loop finds the `None` that is put here first.
        if let Some(&known) = self.known.get(&inst) {
            return known;
        }
        self.known.insert(inst, None);
        let distance = match body[inst].op {
            Op::Binary { op: op @ (BinaryOp::Add | BinaryOp::Sub), left, right, no_wrap } => {
                let amount = match (right, body.definition(right)) {
                    (Operand::Int(amount), _) => Range::point(amount),
                    (_, Some(Op::Cast { op: CastOp::ZeroExtend, from: Ty::Int(1), .. })) => Range::BOOL,
                    _ => return None,
                };
                self.additions.wrapping =
                    self.additions.wrapping.max(if no_wrap { 0 } else { amount.magnitude().high });
                let sign = Range::point(if op == BinaryOp::Add { 1 } else { -1 });
                self.distance(left, depth - 1)?.plus(amount.times(sign))
            }
            Op::Offset { base, bytes, ref scaled } if scaled.is_empty() => {
                self.distance(base, depth - 1)?.plus(Range::point(bytes))
            }
            ref op => {
                self.additions.are_chosen = true;
                self.hull(op.alternatives(), depth)?
            }
        };
        self.known.insert(inst, Some(distance));
        Some(distance)
    }

    fn hull(&mut self, values: impl Iterator<Item = Operand>, depth: u32) -> Option<Range> {
        let distances: Option<Vec<Range>> = values.map(|value| self.distance(value, depth - 1)).collect();
        distances?.into_iter().reduce(Range::hull)
    }
}
