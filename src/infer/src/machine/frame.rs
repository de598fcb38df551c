//! Evaluating one call of a function, block by block.

use super::join::Flow;
use super::order::OpenGroup;
use super::{Exhausted, Machine};
use crate::domain::{Leaf, ObjectId, Site, Value};
use sextant_ir::{BlockId, Body, FunctionId, InstId, Op, Region, Terminator, Ty};
use sextant_shape::{Cond, Range};
use sextant_slice::Plan;

/// How a block's branch went when it was last evaluated.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Outcome {
    Unvisited,
    Decided,
    Open,
}

/// Registers are shared by all paths: in SSA form, a value is valid wherever it can be named.
pub(super) struct Frame<'code> {
    pub function: FunctionId,
    pub body: &'code Body,
    pub plan: &'code Plan,
    pub registers: Vec<Value>,
    pub waiting: Vec<Option<Flow>>,
    pub outcomes: Vec<Outcome>,
    /// The loops that couldn't be unrolled, which isn't tried again.
    pub rolled: Vec<bool>,
    /// Likewise those that took too many steps.
    pub costly: Vec<bool>,
    pub arguments: Vec<Value>,
    pub locals: Vec<ObjectId>,
    pub groups: Vec<OpenGroup>,
    /// The call is part of an operand whose accesses are noted.
    pub is_in_operand: bool,
    returned: Option<Flow>,
}

impl<'code> Frame<'code> {
    pub fn new(function: FunctionId, body: &'code Body, plan: &'code Plan, arguments: &[Value]) -> Self {
        Frame {
            function,
            body,
            plan,
            registers: vec![Value::Nothing; body.insts.len()],
            waiting: vec![None; body.blocks.len()],
            outcomes: vec![Outcome::Unvisited; body.blocks.len()],
            rolled: vec![false; plan.loops.len()],
            costly: vec![false; plan.loops.len()],
            arguments: arguments.to_vec(),
            locals: Vec::new(),
            groups: Vec::new(),
            is_in_operand: false,
            returned: None,
        }
    }
}

impl Machine {
    /// Runs a body from the current state, and leaves the state in which it returns.
    pub(super) fn run_body(
        &mut self,
        function: FunctionId,
        body: &Body,
        arguments: &[Value],
    ) -> Result<Value, Exhausted> {
        let code = self.code.clone();
        let plan = match self.is_alone() {
            true => code.lone_plan(function, body),
            false => code.plan(function, body, self.with_contracts),
        };
        let mut frame = Frame { is_in_operand: self.accesses.is_on, ..Frame::new(function, body, plan, arguments) };
        for (argument, param) in frame.arguments.iter_mut().zip(&code.program[function].params) {
            if let Some(bytes) = param.copied_bytes {
                *argument = self.copy_to_stack(argument, bytes as i64);
            }
        }
        self.may_raise((!plan.flow.is_live(BlockId(0))).into());
        self.note_error_path(&frame, None, BlockId(0), self.state.path);
        frame.waiting[0] = Some(Flow { state: self.state.clone(), values: Vec::new() });
        let outcome = self.run_regions(&mut frame, &plan.flow.regions);
        self.accesses.is_on = frame.is_in_operand;
        outcome?;
        let Some(Flow { state, mut values }) = frame.returned else {
            self.state.path = Cond::FALSE;
            return Ok(Value::Nothing);
        };
        self.state = state;
        for id in frame.locals.into_iter().filter(|&id| !self.state.is_exposed(id)).collect::<Vec<_>>() {
            self.state.heap.set(id, None);
        }
        Ok(values.pop().unwrap_or(Value::Nothing))
    }

    pub(super) fn run_regions(&mut self, frame: &mut Frame, regions: &[Region]) -> Result<(), Exhausted> {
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
        self.check_budget()?;
        self.state = state;
        self.observe_block(frame.function, id);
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
            self.instructions += 1;
            self.site = Site { function: frame.function, inst: Some(inst), ordinal: 0, ..self.site };
            if inst.0 + 1 == block.insts.end {
                self.note_handler(frame, id);
            }
            let value = match (phi, &block.terminator) {
                (Some(Value::Nothing), _) => Value::Nothing,
                (Some(value), _) => self.settle(value, frame.body[inst].ty),
                (None, &Terminator::Invoke { unwind, .. }) if inst.0 + 1 == block.insts.end => {
                    self.invoke(frame, id, inst, unwind)
                }
                (None, _) => self.evaluate(frame, inst),
            };
            if self.state.path == Cond::FALSE {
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
    pub(super) fn pass_over(&mut self, frame: &Frame, inst: InstId) {
        let callee = frame.body[inst].op.callee();
        if let Some(r_code) = callee.and_then(|it| self.code.model(it)?.evaluation(&self.code.program[it])) {
            self.site = Site { function: frame.function, inst: Some(inst), ordinal: 0, ..self.site };
            self.run_handlers(r_code);
        }
    }

    /// Notes what reports need of the source variable that receives a value.
    fn note_variable(&mut self, body: &Body, inst: InstId, value: &Value) {
        if self.site.context == 0 && !self.notes.received.is_empty() {
            self.note_receiver(body, inst, value);
        }
        if body[inst].ty == Ty::Ptr && self.code.has_handles && matches!(body[inst].op, Op::Call { .. }) {
            self.note_pointer_variable(body, inst, value);
        }
        if self.notes.assignments.is_some() {
            self.note_assignment(body, inst, value);
        }
    }

    /// A call whose exceptions may be caught. One may leave it at any point, but only on the paths that raise one.
    fn invoke(&mut self, frame: &mut Frame, from: BlockId, call: InstId, unwind: BlockId) -> Value {
        let (before, site, outer) = (self.state.clone(), self.site, self.raising.replace(Cond::FALSE));
        let value = self.evaluate(frame, call);
        let raising = std::mem::replace(&mut self.raising, outer).unwrap_or(Cond::TRUE);
        let path = self.and(before.path, raising);
        if let (Op::Call { callee, arguments }, false) = (&frame.body[call].op, path == Cond::FALSE) {
            let (after, mark) = (std::mem::replace(&mut self.state, before), self.trace_mark());
            (self.state.path, self.site) = (self.weakened(path), site);
            let (callee, arguments) = (self.operand(frame, *callee), self.operands(frame, arguments));
            self.interrupt_call(&callee, &arguments);
            self.send(frame, from, unwind, Cond::TRUE);
            self.rewind_trace(mark);
            self.state = after;
        }
        value
    }

    /// Notes that an exception may be on its way out, where a condition holds.
    pub fn may_raise(&mut self, cond: Cond) {
        if let Some(so_far) = self.raising {
            let here = self.and(self.state.path, cond);
            let any = self.or(so_far, here);
            self.raising = Some(self.weakened(any));
        }
    }

    fn leave(&mut self, frame: &mut Frame, from: BlockId) {
        match &frame.body[from].terminator {
            Terminator::Return(result) => {
                let values = result.iter().map(|&result| self.register_value(frame, result)).collect();
                self.merge_into(&mut frame.returned, Flow { state: self.state.clone(), values });
            }
            Terminator::Jump(target) | Terminator::Invoke { normal: target, .. } => {
                _ = self.send(frame, from, *target, Cond::TRUE)
            }
            Terminator::Branch { condition, then, otherwise } => {
                let condition = self.register_value(frame, *condition);
                let [yes, no] =
                    if frame.plan.decides(from) { self.branch_conditions(&condition) } else { [Cond::TRUE; 2] };
                let open = self.send(frame, from, *then, yes) & self.send(frame, from, *otherwise, no);
                frame.outcomes[from.index()] = if open { Outcome::Open } else { Outcome::Decided };
            }
            switch @ Terminator::Switch { .. } if !frame.plan.decides(from) => {
                let mut targets = switch.successors();
                targets.sort_unstable();
                targets.dedup();
                targets.into_iter().for_each(|target| _ = self.send(frame, from, target, Cond::TRUE));
            }
            Terminator::Switch { value, cases, default } => {
                let value = self.operand(frame, *value);
                let value = self.settle(value, Ty::Int(64));
                let mut targets = vec![(*default, Cond::FALSE)];
                let mut unmatched = Cond::TRUE;
                for &(case, target) in cases {
                    let matches = self.equals_constant(&value, case);
                    unmatched = self.algebra.conds.without(unmatched, matches);
                    match targets.iter_mut().find(|entry| entry.0 == target) {
                        Some(entry) => entry.1 = self.or(entry.1, matches),
                        None => targets.push((target, matches)),
                    }
                }
                targets[0].1 = self.or(targets[0].1, unmatched);
                targets.into_iter().for_each(|(target, cond)| _ = self.send(frame, from, target, cond));
            }
            Terminator::AnyOf(targets) => {
                targets.iter().for_each(|&target| _ = self.send(frame, from, target, Cond::TRUE))
            }
            Terminator::Resume | Terminator::Unreachable => {}
        }
    }

    /// Where a bit may be set, and where it may be clear. An unknown bit may be either, and adds nothing to the path.
    pub(super) fn branch_conditions(&mut self, bit: &Value) -> [Cond; 2] {
        let mut sides = [Cond::from(*bit == Value::Nothing); 2];
        for (guard, leaf) in bit.cases() {
            let clear = if let Leaf::Number(term) = leaf { Some(self.algebra.is(term, 0)) } else { None };
            let allowed = clear.map_or([Cond::TRUE; 2], |clear| [self.not(clear), clear]);
            for (side, allowed) in sides.iter_mut().zip(allowed) {
                let here = self.and(guard, allowed);
                let any = self.or(*side, here);
                *side = self.bounded(any).0;
            }
        }
        sides
    }

    /// Passes the current state along an edge. Returns whether the edge can be taken.
    pub(super) fn send(&mut self, frame: &mut Frame, from: BlockId, to: BlockId, cond: Cond) -> bool {
        self.observe_edge(frame.function, from, to, cond);
        let path = self.and(self.state.path, cond);
        if path != Cond::FALSE && frame.plan.enters(to) {
            let mut values = Vec::new();
            for inst in frame.body[to].inst_ids() {
                let Op::Phi(incoming) = &frame.body[inst].op else { break };
                let operand = incoming.iter().find(|entry| entry.0 == from).filter(|_| frame.plan.is_needed(inst));
                values.push(operand.map_or(Value::Nothing, |entry| self.register_value(frame, entry.1)));
            }
            let mut state = self.state.clone();
            state.path = self.weakened(path);
            self.merge_into(&mut frame.waiting[to.index()], Flow { state, values });
        } else {
            self.note_error_path(frame, Some(from), to, path);
            self.may_raise(cond);
        }
        path != Cond::FALSE
    }

    fn equals_constant(&mut self, value: &Value, constant: i64) -> Cond {
        self.test(value, |machine, leaf| match leaf {
            Leaf::Number(term) => {
                machine.note_compared(term, Some(constant));
                machine.wrapped_within(term, Range::point(constant))
            }
            _ => machine.algebra.choice(),
        })
    }
}
