//! Evaluating a body, block by block.

use crate::frame::{BranchOutcome, Frame};
use crate::{Exhausted, Machine};
use itertools::Itertools;
use sextant_context::join::{self, Flow};
use sextant_context::prelude::*;
use sextant_context::{gather, record};
use sextant_ir::{BlockId, Body, FunctionId, InstId, Op, Region, Terminator};
use sextant_memory::{numbers, r_code};
use sextant_models::{access, unseen};
use sextant_state::Purpose;

impl Machine<'_> {
    /// Runs a body from the current state, and leaves the state in which it returns.
    pub(crate) fn run_body(
        &mut self,
        function: FunctionId,
        body: &Body,
        arguments: &[Value],
    ) -> Result<Value, Exhausted> {
        let code = self.cx.code.clone();
        let plan = match self.budget.is_alone() {
            true => code.lone_plan(function, body),
            false => code.plan(function, body, self.cx.trace.follows_accesses()),
        };
        let mut frame =
            Frame { is_in_operand: self.cx.footprint.is_on(), ..Frame::new(function, body, plan, arguments) };
        for (argument, param) in frame.arguments.iter_mut().zip(&code.program[function].params) {
            if let Some(bytes) = param.copied_bytes {
                *argument = access::copy_to_stack(self.cx, argument, bytes as i64);
            }
        }
        self.may_raise((!plan.flow.is_live(BlockId(0))).into());
        self.note_error_path(&frame, None, BlockId(0), self.cx.state.path);
        frame.waiting[0] = Some(Flow { state: self.cx.state.clone(), values: Vec::new() });
        let outcome = self.run_regions(&mut frame, &plan.flow.regions);
        self.cx.footprint.switch(frame.is_in_operand);
        outcome?;
        let Some(Flow { state, mut values }) = frame.returned else {
            self.cx.state.path = Cond::FALSE;
            return Ok(Value::Nothing);
        };
        self.cx.state = state;
        for id in frame.locals.into_iter().filter(|&id| !self.cx.state.is_exposed(id)).collect::<Vec<_>>() {
            self.cx.state.heap.set(id, None);
        }
        Ok(values.pop().unwrap_or(Value::Nothing))
    }

    pub(crate) fn run_regions(&mut self, frame: &mut Frame, regions: &[Region]) -> Result<(), Exhausted> {
        for &region in regions {
            match region {
                Region::Block(block) => self.run_block(frame, block)?,
                Region::Loop(index) => self.run_loop(frame, index)?,
            }
        }
        Ok(())
    }

    fn run_block(&mut self, frame: &mut Frame, id: BlockId) -> Result<(), Exhausted> {
        let Some(Flow { state, values }) = frame.waiting[id.index()].take() else { return Ok(()) };
        self.budget.check(self.cx)?;
        self.cx.state = state;
        record::block(self.cx, frame.function, id);
        let block = &frame.body[id];
        let mut phis = values.into_iter();
        let (has_marks, mut resumed) = (!frame.plan.order.is_empty(), 0);
        for inst in block.inst_ids() {
            let phi = phis.next();
            if inst.0 < resumed {
                continue;
            }
            if has_marks {
                self.pass_marks(frame, id, inst.0);
            }
            if !frame.plan.is_needed(inst) {
                self.pass_over(frame, inst);
                continue;
            }
            self.cx.meter.tick();
            self.cx.site = Site { function: frame.function, inst: Some(inst), ordinal: 0, ..self.cx.site };
            if inst.0 + 1 == block.insts.end {
                self.note_handler(frame, id);
            }
            let value = match (phi, &block.terminator) {
                (Some(Value::Nothing), _) => Value::Nothing,
                (Some(value), _) => self.cx.materialize(value, frame.body[inst].ty),
                (None, &Terminator::Invoke { unwind, .. }) if inst.0 + 1 == block.insts.end => {
                    self.invoke(frame, id, inst, unwind)
                }
                (None, _) => self.evaluate(frame, inst),
            };
            if self.cx.state.path == Cond::FALSE {
                let Some(end) = self.survive_order(frame, id, inst) else { return Ok(()) };
                resumed = end;
                continue;
            }
            self.note_variable(frame.body, inst, &value);
            frame.registers[inst.index()] = value;
        }
        if has_marks {
            self.pass_marks(frame, id, block.insts.end);
        }
        self.leave(frame, id);
        Ok(())
    }

    /// A call whose result isn't needed may still run handlers.
    pub(crate) fn pass_over(&mut self, frame: &Frame, inst: InstId) {
        let callee = frame.body[inst].op.callee();
        if let Some(r_code) = callee.and_then(|it| self.cx.code.model(it)?.evaluation(&self.cx.code.program[it])) {
            self.cx.site = Site { function: frame.function, inst: Some(inst), ordinal: 0, ..self.cx.site };
            r_code::run_handlers(self.cx, r_code);
        }
    }

    /// Notes what reports need of the source variable that receives a value.
    fn note_variable(&mut self, body: &Body, inst: InstId, value: &Value) {
        if self.cx.site.context == 0 && !self.cx.trace.variables.receivers().is_empty() {
            record::receiver(self.cx, body, inst, value);
        }
        if body[inst].ty == Ty::Ptr && self.cx.code.features.has_handles && matches!(body[inst].op, Op::Call { .. }) {
            record::pointer_variable(self.cx, body, inst, value);
        }
        if self.cx.trace.is_for(Purpose::Locals) {
            record::assignment(self.cx, body, inst, value);
        }
    }

    /// A call whose exceptions may be caught. One may leave it at any point, but only on the paths that raise one.
    fn invoke(&mut self, frame: &mut Frame, from: BlockId, call: InstId, unwind: BlockId) -> Value {
        let (before, site, outer) = (self.cx.state.clone(), self.cx.site, self.raising.replace(Cond::FALSE));
        let value = self.evaluate(frame, call);
        let raising = std::mem::replace(&mut self.raising, outer).unwrap_or(Cond::TRUE);
        let path = self.cx.and(before.path, raising);
        if let (Op::Call { callee, arguments }, false) = (&frame.body[call].op, path == Cond::FALSE) {
            let (after, mark) = (std::mem::replace(&mut self.cx.state, before), self.cx.trace.timeline.mark());
            (self.cx.state.path, self.cx.site) = (join::weakened(self.cx, path), site);
            let (callee, arguments) = (self.operand(frame, *callee), self.operands(frame, arguments));
            unseen::interrupt_call(self.cx, &callee, &arguments);
            self.send(frame, from, unwind, Cond::TRUE);
            self.cx.trace.timeline.rewind(mark);
            self.cx.state = after;
        }
        value
    }

    /// Notes that an exception may be on its way out, where a condition holds.
    pub(crate) fn may_raise(&mut self, cond: Cond) {
        if let Some(so_far) = self.raising {
            let here = self.cx.and(self.cx.state.path, cond);
            let any = self.cx.or(so_far, here);
            self.raising = Some(join::weakened(self.cx, any));
        }
    }

    fn leave(&mut self, frame: &mut Frame, from: BlockId) {
        match &frame.body[from].terminator {
            Terminator::Return(result) => {
                let values = result.iter().map(|&result| self.register_value(frame, result)).collect();
                join::flow_into(self.cx, &mut frame.returned, Flow { state: self.cx.state.clone(), values });
            }
            Terminator::Jump(target) | Terminator::Invoke { normal: target, .. } => {
                _ = self.send(frame, from, *target, Cond::TRUE)
            }
            Terminator::Branch { condition, then, otherwise } => {
                let condition = self.register_value(frame, *condition);
                let [yes, no] =
                    if frame.plan.decides(from) { self.branch_conditions(&condition) } else { [Cond::TRUE; 2] };
                let open = self.send(frame, from, *then, yes) & self.send(frame, from, *otherwise, no);
                frame.outcomes[from.index()] = if open { BranchOutcome::Open } else { BranchOutcome::Decided };
            }
            switch @ Terminator::Switch { .. } if !frame.plan.decides(from) => {
                switch
                    .successors()
                    .into_iter()
                    .sorted()
                    .dedup()
                    .for_each(|target| _ = self.send(frame, from, target, Cond::TRUE));
            }
            Terminator::Switch { value, cases, default } => {
                let value = self.operand(frame, *value);
                let value = self.cx.materialize(value, Ty::Int(64));
                let mut targets = vec![(*default, Cond::FALSE)];
                let mut unmatched = Cond::TRUE;
                for &(case, target) in cases {
                    let matches = self.equals_constant(&value, case);
                    unmatched = self.cx.without(unmatched, matches);
                    match targets.iter_mut().find(|entry| entry.0 == target) {
                        Some(entry) => entry.1 = self.cx.or(entry.1, matches),
                        None => targets.push((target, matches)),
                    }
                }
                targets[0].1 = self.cx.or(targets[0].1, unmatched);
                targets.into_iter().for_each(|(target, cond)| _ = self.send(frame, from, target, cond));
            }
            Terminator::AnyOf(targets) => {
                targets.iter().for_each(|&target| _ = self.send(frame, from, target, Cond::TRUE))
            }
            Terminator::Resume | Terminator::Unreachable => {}
        }
    }

    /// Where a bit may be set, and where it may be clear. An unknown bit may be either, and adds nothing to the path.
    pub(crate) fn branch_conditions(&mut self, bit: &Value) -> [Cond; 2] {
        let mut sides = [Cond::from(*bit == Value::Nothing); 2];
        for (guard, leaf) in bit.cases() {
            let clear = if let Leaf::Number(term) = leaf { Some(self.cx.algebra.is(term, 0)) } else { None };
            let allowed = clear.map_or([Cond::TRUE; 2], |clear| [self.cx.not(clear), clear]);
            for (side, allowed) in sides.iter_mut().zip(allowed) {
                let here = self.cx.and(guard, allowed);
                let any = self.cx.or(*side, here);
                *side = gather::bounded(self.cx, any).0;
            }
        }
        sides
    }

    /// Passes the current state along an edge. Returns whether the edge can be taken.
    pub(crate) fn send(&mut self, frame: &mut Frame, from: BlockId, to: BlockId, cond: Cond) -> bool {
        record::edge(self.cx, frame.function, from, to, cond);
        let path = self.cx.and(self.cx.state.path, cond);
        if path != Cond::FALSE && frame.plan.enters(to) {
            let mut values = Vec::new();
            for inst in frame.body[to].inst_ids() {
                let Op::Phi(incoming) = &frame.body[inst].op else { break };
                let operand = incoming.iter().find(|entry| entry.0 == from).filter(|_| frame.plan.is_needed(inst));
                values.push(operand.map_or(Value::Nothing, |entry| self.register_value(frame, entry.1)));
            }
            let mut state = self.cx.state.clone();
            state.path = join::weakened(self.cx, path);
            join::flow_into(self.cx, &mut frame.waiting[to.index()], Flow { state, values });
        } else {
            self.note_error_path(frame, Some(from), to, path);
            self.may_raise(cond);
        }
        path != Cond::FALSE
    }

    fn equals_constant(&mut self, value: &Value, constant: i64) -> Cond {
        self.cx.test(value, |cx, leaf| match leaf {
            Leaf::Number(term) => {
                record::compared(cx, term, Some(constant));
                numbers::wrapped_within(cx, term, Range::point(constant))
            }
            _ => cx.choice(),
        })
    }
}
