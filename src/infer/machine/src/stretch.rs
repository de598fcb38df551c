//! Evaluating a part of a function that has no loop, for the sake of its trace alone.

use crate::Machine;
use crate::frame::Frame;
use rustc_hash::{FxHashMap, FxHashSet};
use sextant_context::join::Flow;
use sextant_context::prelude::*;
use sextant_context::record;
use sextant_ir::{BlockId, Body, Op, Operand, Region, Terminator, reach};
use sextant_models::unseen;
use sextant_slice::inputs;
use sextant_state::Start;
use tracing::debug_span;

impl Machine<'_> {
    /// Keeps in the trace what it takes to go on later along an edge that leads only to an error.
    pub(crate) fn note_error_path(&mut self, frame: &Frame, from: Option<BlockId>, block: BlockId, path: Cond) {
        if !self.cx.trace.has_timeline() || path == Cond::FALSE || frame.plan.enters(block) {
            return;
        }
        let function = frame.function;
        let Some(targets) = self.cx.code.targets(function).filter(|targets| targets.starts_error_path(block)) else {
            return;
        };
        let registers =
            targets.error_inputs.iter().map(|&inst| (inst, frame.registers[inst.index()].clone())).collect();
        let start = Start { function, block, from, arguments: frame.arguments.clone(), registers };
        record::error_path(self.cx, start, path);
    }

    /// Likewise for the handler of the call that ends a block, if that handler leads only to an error.
    pub(crate) fn note_handler(&mut self, frame: &Frame, from: BlockId) {
        let written = self.cx.code.program[frame.function].body.as_ref().filter(|_| self.cx.trace.has_timeline());
        if let Some(&Terminator::Invoke { unwind, .. }) = written.map(|body| &body[from].terminator) {
            self.note_error_path(frame, Some(from), unwind, self.cx.state.path);
        }
    }

    /// Runs from the current state, and gives the blocks that it has been through.
    pub fn run_stretch(&mut self, start: &Start) -> Vec<BlockId> {
        let (code, function) = (self.cx.code.clone(), start.function);
        let Some(body) = code.own_body(function) else { return Vec::new() };
        let plan = code.stretch_plan(function, body);
        let (blocks, is_cyclic) = blocks_from(body, &plan.flow.predecessors, start);
        let mut frame = Frame::new(function, body, plan, &start.arguments);
        start.registers.iter().for_each(|(inst, value)| frame.registers[inst.index()] = value.clone());
        let unknown = self.cx.unknown(Cause::NotModelled, "it is computed before the part that is followed");
        for inst in inputs(body, &blocks) {
            if frame.registers[inst.index()] == Value::Nothing {
                frame.registers[inst.index()] = self.cx.materialize(unknown.clone(), body[inst].ty);
            }
        }
        if start.from.is_some_and(|from| !body.normal_successors(from).contains(&start.block)) {
            let why = self.cx.why(Cause::NotModelled, "it depends on where a call is left early");
            unseen::return_twice(self.cx, why);
        }
        let phis = body[start.block].inst_ids().map_while(|inst| match &body[inst].op {
            Op::Phi(incoming) => Some(incoming.iter().find(|entry| !is_cyclic && Some(entry.0) == start.from)),
            _ => None,
        });
        let value = |incoming: Option<&(BlockId, Operand)>| {
            incoming.map_or_else(|| unknown.clone(), |entry| self.register_value(&frame, entry.1))
        };
        let values = phis.map(value).collect();
        frame.waiting[start.block.index()] = Some(Flow { state: self.cx.state.clone(), values });
        let _span = debug_span!("stretch", of = %self.name(function), from = %start.block).entered();
        let insts = blocks.iter().flat_map(|&block| body[block].inst_ids()).map(|inst| &body[inst]);
        self.budget.allow_alone(self.cx, insts, true);
        self.within(function, |machine| {
            let mut passed = Vec::new();
            for block in blocks {
                let is_reached = frame.waiting[block.index()].is_some();
                if machine.run_regions(&mut frame, &[Region::Block(block)]).is_err()
                    || machine.cx.algebra.conds.take_overflow()
                {
                    break;
                }
                passed.extend(is_reached.then_some(block));
            }
            passed
        })
    }
}

/// The blocks in an order fit for evaluation, and whether the first lies on a loop among them.
///
/// A block belongs once all the ways to it do, so the stretch ends at a loop. Unless the tests on the way to the start
/// are known it also ends where other ways join, since a later test may repeat the one that told those ways apart.
fn blocks_from(body: &Body, predecessors: &[Vec<BlockId>], start: &Start) -> (Vec<BlockId>, bool) {
    let reachable = FxHashSet::from_iter(reach(start.from.map(|_| start.block), |block| body.normal_successors(block)));
    let ways_to = |block: BlockId| {
        predecessors[block.index()].iter().filter(|from| start.from.is_none() || reachable.contains(from)).count()
    };
    let (mut blocks, mut missing, mut next) = (vec![start.block], FxHashMap::default(), 0);
    while let Some(&block) = blocks.get(next) {
        next += 1;
        for successor in body.normal_successors(block).into_iter().filter(|&successor| successor != start.block) {
            let missing = missing.entry(successor).or_insert_with(|| ways_to(successor));
            *missing -= 1;
            blocks.extend((*missing == 0).then_some(successor));
        }
    }
    (blocks, ways_to(start.block) > 0)
}
