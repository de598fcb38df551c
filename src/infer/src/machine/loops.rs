//! Evaluating loops: skipped if numerical, unrolled if short and constant, and otherwise run to a fixed point.

use super::frame::{Frame, Outcome};
use super::join::Flow;
use super::loop_facts::Iteration;
use super::widen::{Marks, Widening};
use super::{Exhausted, Machine, Reason};
use crate::domain::{Evaluation, Mutation, ObjectId, Value, Why};
use sextant_slice::{LoopPlan, Step};

use sextant_ir::{BinaryOp, Loop, Operand, Ty};
use sextant_shape::{Cause, Cond, Range, Term};

const MAX_UNROLLED_ITERATIONS: usize = 300;
const MAX_UNROLLED_STEPS: usize = 20_000;
const MAX_PASSES: u32 = 12;

fn take_exits(frame: &mut Frame, cycle: &Loop) -> Vec<Option<Flow>> {
    cycle.exits.iter().map(|exit| frame.waiting[exit.index()].take()).collect()
}

/// Clears away what an evaluation that was given up has left.
fn drop_flows(frame: &mut Frame, cycle: &Loop) {
    cycle.blocks.iter().chain(&cycle.exits).for_each(|block| frame.waiting[block.index()] = None);
}

impl Machine {
    pub(super) fn run_loop(&mut self, frame: &mut Frame, index: usize) -> Result<(), Exhausted> {
        let (cycle, about) = (&frame.plan.flow.loops[index], &frame.plan.loops[index]);
        if let Some(filled) = &about.only_fills {
            self.skip_loop(frame, cycle, filled);
            return Ok(());
        }
        // What enters from the side runs up to the header first.
        if cycle.blocks.iter().any(|&block| block != cycle.header && frame.waiting[block.index()].is_some()) {
            self.run_regions(frame, &cycle.regions)?;
        }
        if let Some(mut entry) = frame.waiting[cycle.header.index()].take() {
            let (earlier, mark) = (take_exits(frame, cycle), self.trace_mark());
            let is_short =
                !self.attribute_lists.is_empty() && self.shorten_attribute_search(frame, cycle, &mut entry)?;
            self.rewind_trace(mark);
            let may_unroll =
                is_short || (!frame.rolled[index] && about.tests.iter().any(|&test| frame.plan.decides(test)));
            let is_unrolled = may_unroll
                && self.attempt_loop(|machine| machine.unroll(frame, cycle, about, entry.clone(), is_short))?
                    == Some(true);
            if !is_unrolled {
                drop_flows(frame, cycle);
                frame.rolled[index] = true;
                self.rewind_trace(mark);
                let outcome = match self.is_alone() {
                    true => self.iterate_or_forget(frame, index, entry),
                    false => self.iterate(frame, cycle, about, entry),
                };
                outcome.inspect_err(|_| self.rewind_trace(mark))?;
            }
            for (exit, flow) in cycle.exits.iter().zip(earlier) {
                flow.into_iter().for_each(|flow| self.merge_into(&mut frame.waiting[exit.index()], flow));
            }
        }
        self.lose_leaked(frame, cycle, about);
        Ok(())
    }

    /// A register holds its last iteration's value, which needn't be that of the iteration that left the loop.
    fn lose_leaked(&mut self, frame: &mut Frame, cycle: &Loop, about: &LoopPlan) {
        for &inst in about.leaked.iter().filter(|&&inst| frame.plan.is_needed(inst)) {
            let unknown = self.unknown(Cause::NotModelled, "it comes out of a loop that has several entries");
            let unknown = self.settle(unknown, frame.body[inst].ty);
            let last = std::mem::replace(&mut frame.registers[inst.index()], unknown);
            for flow in frame
                .waiting
                .iter_mut()
                .enumerate()
                .filter(|entry| cycle.exits.iter().any(|exit| exit.index() == entry.0))
                .filter_map(|entry| entry.1.as_mut())
            {
                std::mem::swap(&mut self.state, &mut flow.state);
                self.escape(&last);
                std::mem::swap(&mut self.state, &mut flow.state);
            }
        }
    }

    fn skip_loop(&mut self, frame: &mut Frame, cycle: &Loop, filled: &[Operand]) {
        let mut entry = None;
        for block in &cycle.blocks {
            if let Some(flow) = frame.waiting[block.index()].take() {
                self.merge_into(&mut entry, Flow { values: Vec::new(), ..flow });
            }
        }
        let Some(entry) = entry else { return };
        self.state = entry.state;
        self.may_raise(Cond::TRUE);
        let unknown = self.data_dependent();
        for &pointer in filled {
            let pointer = self.operand(frame, pointer);
            self.store_somewhere(&pointer, Ty::Float(8));
        }
        for &block in &cycle.blocks {
            for inst in frame.body[block].inst_ids() {
                self.pass_over(frame, inst);
                frame.registers[inst.index()] = unknown.clone();
            }
        }
        for &block in &cycle.blocks {
            for target in
                frame.body[block].terminator.successors().into_iter().filter(|target| cycle.exits.contains(target))
            {
                self.send(frame, block, target, Cond::TRUE);
            }
        }
    }

    /// Runs one iteration after another for as long as a test is sure to stay.
    fn unroll(
        &mut self,
        frame: &mut Frame,
        cycle: &Loop,
        about: &LoopPlan,
        entry: Flow,
        is_short: bool,
    ) -> Result<bool, Exhausted> {
        let limit = self.steps() + MAX_UNROLLED_STEPS;
        frame.waiting[cycle.header.index()] = Some(entry);
        for _ in 0..MAX_UNROLLED_ITERATIONS {
            about.tests.iter().for_each(|test| frame.outcomes[test.index()] = Outcome::Unvisited);
            self.run_regions(frame, &cycle.regions[..1])?;
            if !is_short && self.is_open_ended(frame, cycle, about) {
                break;
            }
            self.run_regions(frame, &cycle.regions[1..])?;
            if frame.waiting[cycle.header.index()].is_none() {
                return Ok(true);
            }
            if self.steps() > limit || !about.tests.iter().any(|test| frame.outcomes[test.index()] == Outcome::Decided)
            {
                break;
            }
        }
        Ok(false)
    }

    /// Whether the header, which has just been run, will leave open in some iteration whether the loop goes on.
    fn is_open_ended(&mut self, frame: &Frame, cycle: &Loop, about: &LoopPlan) -> bool {
        if frame.outcomes[cycle.header.index()] == Outcome::Open {
            return about.tests == [cycle.header] || about.bound.is_some();
        }
        // A check may have shown that there is a first iteration, but not how many.
        let stays = cycle.blocks.iter().any(|block| frame.waiting[block.index()].is_some());
        about.bound.filter(|_| stays).is_some_and(|sides| {
            let [left, right] = sides.map(|side| self.operand(frame, side));
            let gap = self.compute(BinaryOp::Sub, &left, &right);
            self.as_constant(&gap).is_none()
        })
    }

    /// Evaluates an arbitrary iteration, widening the header's state until that iteration adds nothing to it.
    fn iterate(&mut self, frame: &mut Frame, cycle: &Loop, about: &LoopPlan, mut head: Flow) -> Result<(), Exhausted> {
        let phis: Vec<_> = frame.body[cycle.header].inst_ids().take(head.values.len()).collect();
        let step_of = |phi| about.counters.iter().find(|counter| counter.phi == phi).map(|counter| counter.step);
        let mut skipped: Vec<bool> =
            phis.iter().map(|&phi| step_of(phi).is_some() || !frame.plan.is_needed(phi)).collect();
        // To find this out would take a pass.
        for r_code in about.r_code.into_iter().flat_map(|r_code| [Evaluation::Incidental, r_code]) {
            head.state.record(Mutation::by_r(r_code, self.why(Cause::RCode, "R code that a loop runs may change it")));
        }
        let (mut summaries, entry) = (Vec::new(), head.state.clone());
        self.state = head.state.clone();
        // Arithmetic would take a pass for each value before it was given up.
        for (value, _) in head
            .values
            .iter_mut()
            .zip(&phis)
            .filter(|entry| about.computed.contains(entry.1) && frame.plan.is_needed(*entry.1))
        {
            if value.leaves().all(|leaf| leaf.object().is_none()) {
                *value = self.unknown(Cause::Data, "it changes from one iteration of a loop to the next");
            }
        }
        let (mark, mut steppers) = (self.trace_mark(), Vec::new());
        let first_new = ObjectId(self.identities.len() as u32);
        for pass in 0..MAX_PASSES {
            self.rewind_trace(mark);
            self.drop_bound_outsiders(first_new);
            self.state = head.state.clone();
            self.site.inst = frame.body[cycle.header].inst_ids().last().or(self.site.inst);
            let marks = Marks { symbols: self.algebra.terms.symbol_count(), objects: self.identities.len() as u32 };
            let why = self.why(Cause::Data, Reason::LOOP);
            let mut iteration = Iteration { marks, count: self.symbol(Range::LENGTH, why), partial_counts: Vec::new() };
            self.advance_steppers(&steppers, iteration.count);
            let (mut values, mut goes_on) = (head.values.clone(), Cond::TRUE);
            for (index, (value, &phi)) in
                values.iter_mut().zip(&phis).enumerate().filter(|entry| frame.plan.is_needed(*entry.1.1))
            {
                *value = self.settle(value.clone(), frame.body[phi].ty);
                // Once a cell is relinked, a walk down a pairlist is widened like anything else.
                if about.walkers.contains(&phi) && (pass == 0 || skipped[index]) {
                    let cell = self.cell_after(value, iteration.count);
                    skipped[index] = cell.is_some();
                    if let Some((cell, is_chain)) = cell {
                        (*value, goes_on) = (cell, self.and(goes_on, is_chain));
                    }
                }
                if let Some(step) = step_of(phi) {
                    *value = match step {
                        Step::Within(step) => {
                            let moved = self.distance_moved(&mut iteration, step, why);
                            self.advanced(value, moved)
                        }
                        Step::By(amount, scale) => {
                            let amount = self.operand(frame, amount);
                            let moved = self.compute(BinaryOp::Mul, &amount, &Value::number(iteration.count));
                            let moved = self.indexed(value, &moved, scale);
                            self.settle(moved, frame.body[phi].ty)
                        }
                    };
                }
            }
            frame.waiting[cycle.header.index()] = Some(Flow { state: self.state.clone(), values });
            self.observe_loop_start(frame.function, cycle.header, iteration.count);
            self.open_counts.push(iteration.count);
            let outcome = self.run_regions(frame, &cycle.regions);
            self.open_counts.pop();
            outcome?;
            let back = frame.waiting[cycle.header.index()].as_ref();
            self.observe_loop_end(iteration.count, back.map_or(Cond::FALSE, |back| back.state.path));
            let Some(mut back) = frame.waiting[cycle.header.index()].take() else { return Ok(()) };
            back.state.path = self.and(back.state.path, goes_on);
            let supposed = steppers.len();
            match pass {
                0 => steppers = self.find_steppers(marks, &head.state, &back.state),
                _ => self.confirm_steppers(&mut steppers, iteration.count, &back.state),
            }
            self.rewind_steppers(&steppers, &mut back.state);
            let widening = Widening {
                marks,
                pass,
                summaries: &mut summaries,
                entry: &entry,
                back: &back.state,
                members: Vec::new(),
                had_values: false,
            };
            let changed = widening.run(self, &mut head, &back.values, &skipped);
            let mut exits = take_exits(frame, cycle);
            if !changed && steppers.len() == supposed {
                self.conclude(&iteration, &steppers, &head.state, &back.state, &mut exits);
                cycle.exits.iter().zip(exits).for_each(|(exit, flow)| frame.waiting[exit.index()] = flow);
                return Ok(());
            }
        }
        Err(Exhausted)
    }

    /// In a function that is checked by itself, a loop that takes too many steps doesn't cost the code around it.
    fn iterate_or_forget(&mut self, frame: &mut Frame, index: usize, entry: Flow) -> Result<(), Exhausted> {
        let (cycle, about, mark) = (&frame.plan.flow.loops[index], &frame.plan.loops[index], self.trace_mark());
        if !frame.costly[index] {
            if self.attempt_loop(|machine| machine.iterate(frame, cycle, about, entry.clone()))?.is_some() {
                return Ok(());
            }
            frame.costly[index] = true;
            drop_flows(frame, cycle);
            self.rewind_trace(mark);
        }
        // One pass serves for all, from a state with all forgotten that any may change.
        let why = self.why(Cause::Limit, "it changes in a loop that takes too many steps to follow");
        self.state = entry.state;
        self.return_twice(why);
        let (count, values) = (self.symbol(Range::LENGTH, why), vec![Value::unknown(why); entry.values.len()]);
        frame.waiting[cycle.header.index()] = Some(Flow { state: self.state.clone(), values });
        self.observe_loop_start(frame.function, cycle.header, count);
        self.open_counts.push(count);
        let outcome = self.run_regions(frame, &cycle.regions);
        self.open_counts.pop();
        let back = frame.waiting[cycle.header.index()].take();
        self.observe_loop_end(count, back.map_or(Cond::FALSE, |back| back.state.path));
        outcome
    }

    /// How far a counter has come before this iteration.
    fn distance_moved(&mut self, iteration: &mut Iteration, step: Range, why: Why) -> Term {
        if let Some(step) = step.single() {
            return self.algebra.terms.scale(iteration.count, step);
        }
        let total = self.symbol(step.times(Range::LENGTH), why);
        iteration.partial_counts.push((total, step.high));
        total
    }
}
