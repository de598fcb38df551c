//! Finds the variables of a loop that move by known steps, and the tests that end it.

use super::Code;
use rustc_hash::FxHashMap;
use sextant_ir::{BinaryOp, Block, BlockId, Body, CastOp, InstId, Loop, Op, Operand, Terminator, Ty};
use sextant_library::layout;
use sextant_library::{Link, Operation};
use sextant_shape::Range;

/// Without `nsw`, a step larger than this may be meant to wrap around.
const MAX_WRAPPING_STEP: i64 = 8;
/// A loop that is compared with a larger constant isn't worth unrolling.
const MAX_CONSTANT_BOUND: i64 = 1024;
/// How far back a definition is followed.
const MAX_DEPTH: u32 = 40;

/// How many functions deep a call of `CDR` may be wrapped.
const MAX_WRAPPERS: u32 = 2;

/// A header phi that each iteration changes by a step; in bytes, for a pointer.
pub struct Counter {
    pub phi: InstId,
    pub step: Step,
}

#[derive(Clone, Copy)]
pub enum Step {
    Within(Range),
    /// A value from before the loop, times a constant.
    By(Operand, i64),
}

/// The step of `phi + amount`, where the loop doesn't change the amount.
fn invariant_step(body: &Body, phi: InstId, next: Operand, inside: &dyn Fn(InstId) -> bool) -> Option<Step> {
    let Operand::Inst(next) = next else { return None };
    let (mut amount, scale) = match body[next].op {
        Op::Binary { op: BinaryOp::Add, left, right, no_wrap: true } if left == Operand::Inst(phi) => (right, 1),
        Op::Binary { op: BinaryOp::Add, left, right, no_wrap: true } if right == Operand::Inst(phi) => (left, 1),
        Op::Offset { base, bytes: 0, ref scaled } if base == Operand::Inst(phi) && scaled.len() == 1 => scaled[0],
        _ => return None,
    };
    while let Operand::Inst(inst) = amount
        && inside(inst)
    {
        let Op::Cast { op: CastOp::SignExtend, value, from: Ty::Int(2..) } = body[inst].op else { return None };
        amount = value;
    }
    Some(Step::By(amount, scale))
}

struct Walk<'a> {
    body: &'a Body,
    phi: InstId,
    inside: &'a dyn Fn(InstId) -> bool,
    known: FxHashMap<InstId, Option<Range>>,
}

impl Walk<'_> {
    /// How far `value` is from the phi's value in the same iteration.
    fn distance(&mut self, value: Operand, depth: u32) -> Option<Range> {
        let Operand::Inst(inst) = value else { return None };
        if inst == self.phi {
            return Some(Range::point(0));
        }
        if depth == 0 || !(self.inside)(inst) {
            return None;
        }
        // A cycle through an inner loop finds the `None` that is put here first.
        if let Some(&known) = self.known.get(&inst) {
            return known;
        }
        self.known.insert(inst, None);
        let distance = match self.body[inst].op {
            Op::Binary { op: op @ (BinaryOp::Add | BinaryOp::Sub), left, right, no_wrap } => {
                let amount =
                    self.amount(right).filter(|amount| no_wrap || amount.magnitude().high <= MAX_WRAPPING_STEP)?;
                let sign = Range::point(if op == BinaryOp::Add { 1 } else { -1 });
                self.distance(left, depth - 1)?.plus(amount.times(sign))
            }
            Op::Offset { base, bytes, ref scaled } if scaled.is_empty() => {
                self.distance(base, depth - 1)?.plus(Range::point(bytes))
            }
            Op::Select { then, otherwise, .. } => self.spread([then, otherwise], depth)?,
            Op::Phi(ref incoming) => self.spread(incoming.iter().map(|entry| entry.1), depth)?,
            _ => return None,
        };
        self.known.insert(inst, Some(distance));
        Some(distance)
    }

    fn amount(&self, operand: Operand) -> Option<Range> {
        match operand {
            Operand::Int(amount) => Some(Range::point(amount)),
            Operand::Inst(inst) => {
                matches!(self.body[inst].op, Op::Cast { op: CastOp::ZeroExtend, from: Ty::Int(1), .. })
                    .then_some(Range::BOOL)
            }
            _ => None,
        }
    }

    fn spread(&mut self, values: impl IntoIterator<Item = Operand>, depth: u32) -> Option<Range> {
        let distances: Option<Vec<Range>> = values.into_iter().map(|value| self.distance(value, depth - 1)).collect();
        distances?.into_iter().reduce(Range::hull)
    }
}

pub(super) fn counters(body: &Body, cycle: &Loop, block_of: &[BlockId]) -> Vec<Counter> {
    let inside = |inst: InstId| cycle.contains(block_of[inst.index()]);
    let counter = |phi: InstId| {
        let (Op::Phi(incoming), Ty::Int(32 | 64) | Ty::Ptr) = (&body[phi].op, body[phi].ty) else { return None };
        // Another of the header's phis holds a value from the iteration before.
        let same_iteration = |inst: InstId| {
            inside(inst) && !(block_of[inst.index()] == cycle.header && matches!(body[inst].op, Op::Phi(_)))
        };
        let mut walk = Walk { body, phi, inside: &same_iteration, known: FxHashMap::default() };
        let next: Vec<Operand> = incoming.iter().filter(|entry| cycle.contains(entry.0)).map(|entry| entry.1).collect();
        let is_single = next.iter().all(|&other| other == next[0]);
        let by_amount = || is_single.then(|| invariant_step(body, phi, next[0], &inside))?;
        let step = walk.spread(next.iter().copied(), MAX_DEPTH).map(Step::Within).or_else(by_amount)?;
        Some(Counter { phi, step })
    };
    body[cycle.header].inst_ids().filter_map(counter).collect()
}

pub(super) fn tests(body: &Body, cycle: &Loop, block_of: &[BlockId]) -> Vec<BlockId> {
    let varies = |condition: Operand| {
        let mut pending = vec![condition];
        for _ in 0..MAX_DEPTH {
            match pending.pop() {
                Some(Operand::Inst(inst)) if cycle.contains(block_of[inst.index()]) => match &body[inst].op {
                    Op::Compare { right: Operand::Int(bound), .. } if *bound > MAX_CONSTANT_BOUND => {}
                    Op::Compare { ty: Ty::Float(_), .. } => {}
                    Op::Phi(_) | Op::Load { .. } => return true,
                    op => op.for_each_operand(|operand| pending.push(operand)),
                },
                _ => {}
            }
        }
        false
    };
    let is_test = |block: &BlockId| match body[*block].terminator {
        Terminator::Branch { condition, then, otherwise } => {
            (cycle.exits.contains(&then) || cycle.exits.contains(&otherwise)) && varies(condition)
        }
        _ => false,
    };
    cycle.blocks.iter().copied().filter(is_test).collect()
}

/// The integer phis of a header that get new values from arithmetic, but not by steps of a known size.
pub(super) fn computed(body: &Body, cycle: &Loop, block_of: &[BlockId], counters: &[Counter]) -> Vec<InstId> {
    let is_computed = |phi: &InstId| {
        let (mut seen, mut pending) = (Vec::new(), vec![Operand::Inst(*phi)]);
        while let Some(operand) = pending.pop() {
            let Operand::Inst(inst) = operand else { continue };
            if !cycle.contains(block_of[inst.index()]) || seen.contains(&inst) {
                continue;
            }
            seen.push(inst);
            match &body[inst].op {
                Op::Binary { op: BinaryOp::Add | BinaryOp::Sub | BinaryOp::Mul | BinaryOp::Div, .. } => return true,
                Op::Phi(incoming) => pending.extend(incoming.iter().map(|entry| entry.1)),
                Op::Select { then, otherwise, .. } => pending.extend([*then, *otherwise]),
                _ => {}
            }
        }
        false
    };
    let is_candidate = |phi: &InstId| {
        matches!((&body[*phi].op, body[*phi].ty), (Op::Phi(_), Ty::Int(2..) | Ty::Float(_)))
            && counters.iter().all(|counter| counter.phi != *phi)
    };
    body[cycle.header].inst_ids().filter(is_candidate).filter(is_computed).collect()
}

pub(super) fn walkers(code: &Code, body: &Body, cycle: &Loop) -> Vec<InstId> {
    let is_walker = |phi: &InstId| match &body[*phi].op {
        Op::Phi(incoming) => {
            let mut next = incoming.iter().filter(|entry| cycle.contains(entry.0));
            next.all(|entry| tail_of(code, body, entry.1, MAX_WRAPPERS) == Some(Operand::Inst(*phi)))
        }
        _ => false,
    };
    body[cycle.header].inst_ids().filter(is_walker).collect()
}

/// The cell whose `CDR` a value is: by the function, by a wrapper of it, or by a raw load.
fn tail_of(code: &Code, body: &Body, value: Operand, depth: u32) -> Option<Operand> {
    let Operand::Inst(inst) = value else { return None };
    match &body[inst].op {
        Op::Call { callee: Operand::Function(callee), arguments } if arguments.len() == 1 => {
            let wraps = |wrapper: &Body| match wrapper.blocks[..] {
                [Block { terminator: Terminator::Return(Some(result)), .. }] => {
                    tail_of(code, wrapper, result, depth - 1) == Some(Operand::Param(0))
                }
                _ => false,
            };
            let is_tail = code
                .body(*callee)
                .map_or(code.library.operation(*callee) == Operation::Follow(0, Link::Tail), |wrapper| {
                    depth > 0 && wraps(wrapper)
                });
            is_tail.then_some(arguments[0])
        }
        Op::Load { address } => {
            let (mut base, mut offset) = (*address, 0);
            while let Operand::Inst(inst) = base
                && let Op::Offset { base: inner, bytes, scaled } = &body[inst].op
                && scaled.is_empty()
            {
                (base, offset) = (*inner, offset + bytes);
            }
            (offset == layout::CDR).then_some(base)
        }
        _ => None,
    }
}

/// See `LoopPlan::bound`.
pub(super) fn bound(
    body: &Body,
    cycle: &Loop,
    block_of: &[BlockId],
    counters: &[Counter],
    tests: &[BlockId],
) -> Option<[Operand; 2]> {
    let reads_data = |test: &BlockId| {
        let mut pending = Vec::from_iter(body[*test].terminator.operand());
        (0..MAX_DEPTH).any(|_| match pending.pop() {
            Some(Operand::Inst(inst)) if cycle.contains(block_of[inst.index()]) => match &body[inst].op {
                Op::Load { .. } | Op::Call { .. } => true,
                Op::Phi(_) => false,
                op => {
                    op.for_each_operand(|operand| pending.push(operand));
                    false
                }
            },
            _ => false,
        })
    };
    let is_counter = |operand: &Operand| {
        let plain = match *operand {
            Operand::Inst(inst) => {
                if let Op::Cast { value, .. } = body[inst].op {
                    value
                } else {
                    *operand
                }
            }
            other => other,
        };
        counters.iter().any(|counter| Operand::Inst(counter.phi) == plain)
    };
    let Some(Operand::Inst(test)) = body[cycle.header].terminator.operand() else { return None };
    let Op::Compare { left, right, ty: Ty::Int(_), .. } = body[test].op else { return None };
    let is_alone = tests.contains(&cycle.header) && tests.iter().all(|test| *test == cycle.header || reads_data(test));
    (is_alone && [left, right].iter().any(is_counter)).then_some([left, right])
}
