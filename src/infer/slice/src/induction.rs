//! Sorts a loop's variables by how they change, and finds the tests that end it.

use super::Code;
use sextant_ir::BinaryOp::{Add, Div, Mul, Sub};
use sextant_ir::{Block, BlockId, Body, Counter, InstId, Loop, Op, Operand, Terminator, Ty, reach};
use sextant_library::layout;
use sextant_library::{Link, Operation};

/// Without `nsw`, a step larger than this may be meant to wrap around.
const MAX_WRAPPING_STEP: i64 = 8;
/// A loop that is compared with a larger constant isn't worth unrolling.
const MAX_CONSTANT_BOUND: i64 = 1024;
/// How far back a definition is followed.
const MAX_DEPTH: u32 = 40;

/// How many functions deep a call of `CDR` may be wrapped.
const MAX_WRAPPERS: u32 = 2;

pub(super) fn counters(body: &Body, cycle: &Loop) -> Vec<Counter> {
    cycle.counters(body).into_iter().filter(|counter| counter.additions.wrapping <= MAX_WRAPPING_STEP).collect()
}

pub(super) fn tests(body: &Body, cycle: &Loop) -> Vec<BlockId> {
    let varies = |condition: Operand| {
        let mut pending = vec![condition];
        for _ in 0..MAX_DEPTH {
            match pending.pop() {
                Some(Operand::Inst(inst)) if cycle.defines(body, inst) => match &body[inst].op {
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
pub(super) fn computed(body: &Body, cycle: &Loop, counters: &[Counter]) -> Vec<InstId> {
    let is_computed = |phi: &InstId| {
        let inside = |operand: Operand| operand.inst().filter(|&inst| cycle.defines(body, inst));
        let mut sources = reach([*phi], |inst| body[inst].op.alternatives().filter_map(inside));
        sources.any(|inst| matches!(body[inst].op, Op::Binary { op: Add | Sub | Mul | Div, .. }))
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
    match body.definition(value)? {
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
            while let Some(Op::Offset { base: inner, bytes, scaled }) = body.definition(base)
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
pub(super) fn bound(body: &Body, cycle: &Loop, counters: &[Counter], tests: &[BlockId]) -> Option<[Operand; 2]> {
    let reads_data = |test: &BlockId| {
        let mut pending = Vec::from_iter(body[*test].terminator.operand());
        (0..MAX_DEPTH).any(|_| match pending.pop() {
            Some(Operand::Inst(inst)) if cycle.defines(body, inst) => match &body[inst].op {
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
        let plain = if let Some(&Op::Cast { value, .. }) = body.definition(*operand) { value } else { *operand };
        counters.iter().any(|counter| Operand::Inst(counter.phi) == plain)
    };
    let test = body.definition(body[cycle.header].terminator.operand()?)?;
    let Op::Compare { left, right, ty: Ty::Int(_), .. } = *test else { return None };
    let is_alone = tests.contains(&cycle.header) && tests.iter().all(|test| *test == cycle.header || reads_data(test));
    (is_alone && [left, right].iter().any(is_counter)).then_some([left, right])
}
