//! Evaluating loops: skipped if numerical, unrolled if short and constant, and otherwise run to a fixed point.

use itertools::Itertools;
use sextant_context::prelude::*;
mod counters;
mod exits;

use crate::frame::{BranchOutcome, Frame};
use crate::{Exhausted, Machine};

use exits::Iteration;
use sextant_context::join::{self, Flow};
use sextant_context::record;
use sextant_context::widen::{Watermark, Widening};
use sextant_ir::{Loop, Operand, Stride};
use sextant_memory::{numbers, r_code};
use sextant_models::{access, objects, unseen};
use sextant_slice::LoopPlan;
use sextant_state::{Explanation, LoopVariable};
use tracing::{debug, debug_span};

const MAX_UNROLLED_ITERATIONS: usize = 300;
const MAX_UNROLLED_STEPS: usize = 20_000;
const MAX_PASSES: u32 = 12;

impl Machine<'_> {
    /// `None` if the loop's own allowance is too little.
    fn attempt_loop<T>(&mut self, run: impl FnOnce(&mut Self) -> Result<T, Exhausted>) -> Result<Option<T>, Exhausted> {
        let Some(grant) = self.budget.grant_loop(self.cx) else { return run(self).map(Some) };
        let outcome = run(self).ok();
        self.budget.close_loop(self.cx, grant);
        Ok(outcome)
    }

    pub(crate) fn run_loop(&mut self, frame: &mut Frame, index: usize) -> Result<(), Exhausted> {
        let header = frame.plan.flow.loops[index].header;
        let span = debug_span!("loop", at = %header, line = frame.body[header].place.map(|place| place.line));
        self.in_span(span, |machine| machine.evaluate_loop(frame, index))
    }

    fn evaluate_loop(&mut self, frame: &mut Frame, index: usize) -> Result<(), Exhausted> {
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
            let (earlier, mark) = (frame.take_exits(cycle), self.cx.trace.timeline.mark());
            let is_short =
                !self.cx.attribute_lists.is_empty() && self.shorten_attribute_search(frame, cycle, &mut entry)?;
            self.cx.trace.timeline.rewind(mark);
            let may_unroll =
                is_short || (!frame.rolled[index] && about.tests.iter().any(|&test| frame.plan.decides(test)));
            let is_unrolled = may_unroll
                && self.attempt_loop(|machine| machine.unroll(frame, cycle, about, entry.clone(), is_short))?
                    == Some(true);
            if !is_unrolled {
                frame.drop_flows(cycle);
                frame.rolled[index] = true;
                self.cx.trace.timeline.rewind(mark);
                let outcome = match self.budget.is_alone() {
                    true => self.iterate_or_havoc(frame, index, entry),
                    false => self.iterate(frame, cycle, about, entry),
                };
                outcome.inspect_err(|_| self.cx.trace.timeline.rewind(mark))?;
            }
            for (exit, flow) in cycle.exits.iter().zip(earlier) {
                flow.into_iter().for_each(|flow| join::flow_into(self.cx, &mut frame.waiting[exit.index()], flow));
            }
        }
        self.lose_leaked(frame, cycle, about);
        Ok(())
    }

    /// A register holds its last iteration's value, which needn't be that of the iteration that left the loop.
    fn lose_leaked(&mut self, frame: &mut Frame, cycle: &Loop, about: &LoopPlan) {
        for &inst in about.leaked.iter().filter(|&&inst| frame.plan.is_needed(inst)) {
            let unknown = self.cx.unknown(Cause::NotModelled, "it comes out of a loop that has several entries");
            let unknown = self.cx.materialize(unknown, frame.body[inst].ty);
            let last = std::mem::replace(&mut frame.registers[inst.index()], unknown);
            for exit in cycle.exits.iter().sorted().dedup() {
                let Some(flow) = &mut frame.waiting[exit.index()] else { continue };
                std::mem::swap(&mut self.cx.state, &mut flow.state);
                self.cx.escape(&last);
                std::mem::swap(&mut self.cx.state, &mut flow.state);
            }
        }
    }

    fn skip_loop(&mut self, frame: &mut Frame, cycle: &Loop, filled: &[Operand]) {
        let mut entry = None;
        for block in &cycle.blocks {
            if let Some(flow) = frame.waiting[block.index()].take() {
                join::flow_into(self.cx, &mut entry, Flow { values: Vec::new(), ..flow });
            }
        }
        let Some(entry) = entry else { return };
        debug!("skipped: only doubles");
        self.cx.state = entry.state;
        self.may_raise(Cond::TRUE);
        let unknown = self.cx.data_dependent();
        for &pointer in filled {
            let pointer = self.operand(frame, pointer);
            access::store_somewhere(self.cx, &pointer, Ty::Float(8));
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
        let limit = self.cx.steps() + MAX_UNROLLED_STEPS;
        frame.waiting[cycle.header.index()] = Some(entry);
        for _ in 0..MAX_UNROLLED_ITERATIONS {
            about.tests.iter().for_each(|test| frame.outcomes[test.index()] = BranchOutcome::Unvisited);
            self.run_regions(frame, &cycle.regions[..1])?;
            if !is_short && self.is_open_ended(frame, cycle, about) {
                return Ok(false);
            }
            self.run_regions(frame, &cycle.regions[1..])?;
            if frame.waiting[cycle.header.index()].is_none() {
                debug!("unrolled");
                return Ok(true);
            }
            if !about.tests.iter().any(|test| frame.outcomes[test.index()] == BranchOutcome::Decided) {
                return Ok(false);
            }
            if self.cx.steps() > limit {
                break;
            }
        }
        debug!("too many {} to unroll", if self.cx.steps() > limit { "steps" } else { "iterations" });
        Ok(false)
    }

    /// Whether the header, which has just been run, will leave open in some iteration whether the loop goes on.
    fn is_open_ended(&mut self, frame: &Frame, cycle: &Loop, about: &LoopPlan) -> bool {
        if frame.outcomes[cycle.header.index()] == BranchOutcome::Open {
            return about.tests == [cycle.header] || about.bound.is_some();
        }
        // A check may have shown that there is a first iteration, but not how many.
        let stays = cycle.blocks.iter().any(|block| frame.waiting[block.index()].is_some());
        about.bound.filter(|_| stays).is_some_and(|sides| {
            let [left, right] = sides.map(|side| self.operand(frame, side));
            let gap = numbers::compute(self.cx, BinaryOp::Sub, &left, &right);
            self.cx.as_constant(&gap).is_none()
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
            head.state
                .record(Mutation::by_r(r_code, self.cx.why(Cause::RCode, "R code that a loop runs may change it")));
        }
        let (mut summaries, entry) = (Vec::new(), head.state.clone());
        self.cx.state = head.state.clone();
        let firsts = head.values.clone();
        // Arithmetic would take a pass for each value before it was given up.
        for (value, phi) in head.values.iter_mut().zip(&phis) {
            if about.computed.contains(phi)
                && frame.plan.is_needed(*phi)
                && value.leaves().all(|leaf| leaf.object().is_none())
            {
                *value = self.cx.unknown(Cause::Data, "it changes from one iteration of a loop to the next");
            }
        }
        let (mark, mut counters) = (self.cx.trace.timeline.mark(), Vec::new());
        let first_new = ObjectId(self.cx.identities.count());
        for pass in 0..MAX_PASSES {
            self.cx.trace.timeline.rewind(mark);
            r_code::drop_bound_opaque(self.cx, first_new);
            self.cx.state = head.state.clone();
            self.cx.site.inst = frame.body[cycle.header].inst_ids().last().or(self.cx.site.inst);
            let marks =
                Watermark { symbols: self.cx.algebra.terms.symbol_count(), objects: self.cx.identities.count() };
            let why = self.cx.why(Cause::Data, Explanation::Iterations);
            let mut iteration =
                Iteration { marks, count: self.cx.symbol(Range::LENGTH, why), partial_counts: Vec::new() };
            counters::advance(self.cx, &counters, iteration.count);
            let (mut values, mut goes_on) = (head.values.clone(), Cond::TRUE);
            for (index, (value, &phi)) in
                values.iter_mut().zip(&phis).enumerate().filter(|entry| frame.plan.is_needed(*entry.1.1))
            {
                *value = self.cx.materialize(value.clone(), frame.body[phi].ty);
                if let (&mut Value::One(Leaf::Number(symbol)), &Value::One(Leaf::Number(first))) =
                    (&mut *value, &firsts[index])
                    && self.cx.algebra.terms.newest_symbol(symbol) > marks.symbols
                {
                    self.cx.symbols.start(symbol, LoopVariable { count: iteration.count, first, largest_step: None });
                }
                // Once a cell is relinked, a walk down a pairlist is widened like anything else.
                if about.walkers.contains(&phi) && (pass == 0 || skipped[index]) {
                    let cell = objects::cell_after(self.cx, value, iteration.count);
                    skipped[index] = cell.is_some();
                    if let Some((cell, is_chain)) = cell {
                        (*value, goes_on) = (cell, self.cx.and(goes_on, is_chain));
                    }
                }
                if let Some(step) = step_of(phi) {
                    *value = match step {
                        Stride::Within(step) => {
                            let moved = self.distance_moved(&mut iteration, step, why);
                            numbers::advanced(self.cx, value, moved)
                        }
                        Stride::By(amount, scale) => {
                            let amount = self.operand(frame, amount);
                            let moved =
                                numbers::compute(self.cx, BinaryOp::Mul, &amount, &Value::number(iteration.count));
                            let moved = numbers::indexed(self.cx, value, &moved, scale);
                            self.cx.materialize(moved, frame.body[phi].ty)
                        }
                    };
                }
            }
            frame.waiting[cycle.header.index()] = Some(Flow { state: self.cx.state.clone(), values });
            record::loop_start(self.cx, frame.function, cycle.header, iteration.count);
            self.cx.symbols.open_loop(iteration.count);
            let outcome = self.run_regions(frame, &cycle.regions);
            self.cx.symbols.close_loop();
            outcome?;
            let back = frame.waiting[cycle.header.index()].as_ref();
            record::loop_end(self.cx, iteration.count, back.map_or(Cond::FALSE, |back| back.state.path));
            let Some(mut back) = frame.waiting[cycle.header.index()].take() else { return Ok(()) };
            back.state.path = self.cx.and(back.state.path, goes_on);
            let supposed = counters.len();
            match pass {
                0 => counters = counters::find(self.cx, marks, &head.state, &back.state),
                _ => counters::confirm(self.cx, &mut counters, iteration.count, &back.state),
            }
            counters::rewind(&counters, &mut back.state);
            let widening = Widening {
                marks,
                pass,
                summaries: &mut summaries,
                entry: &entry,
                back: &back.state,
                members: Vec::new(),
                had_values: false,
            };
            let changed = widening.run(self.cx, &mut head, &back.values, &skipped);
            let mut exits = frame.take_exits(cycle);
            if !changed && counters.len() == supposed {
                debug!("fixed point in pass {}", pass + 1);
                exits::conclude(self.cx, &iteration, &counters, &head.state, &back.state, &mut exits);
                cycle.exits.iter().zip(exits).for_each(|(exit, flow)| frame.waiting[exit.index()] = flow);
                return Ok(());
            }
        }
        debug!("no fixed point");
        Err(Exhausted)
    }

    /// In a function that is checked by itself, a loop that takes too many steps doesn't cost the code around it.
    fn iterate_or_havoc(&mut self, frame: &mut Frame, index: usize, entry: Flow) -> Result<(), Exhausted> {
        let (cycle, about, mark) =
            (&frame.plan.flow.loops[index], &frame.plan.loops[index], self.cx.trace.timeline.mark());
        if !frame.costly[index] {
            if self.attempt_loop(|machine| machine.iterate(frame, cycle, about, entry.clone()))?.is_some() {
                return Ok(());
            }
            frame.costly[index] = true;
            frame.drop_flows(cycle);
            self.cx.trace.timeline.rewind(mark);
        }
        debug!("havocked");
        // One pass serves for all, from a state with all forgotten that any may change.
        let why = self.cx.why(Cause::Limit, "it changes in a loop that takes too many steps to follow");
        self.cx.state = entry.state;
        unseen::return_twice(self.cx, why);
        let (count, values) = (self.cx.symbol(Range::LENGTH, why), vec![Value::unknown(why); entry.values.len()]);
        frame.waiting[cycle.header.index()] = Some(Flow { state: self.cx.state.clone(), values });
        record::loop_start(self.cx, frame.function, cycle.header, count);
        self.cx.symbols.open_loop(count);
        let outcome = self.run_regions(frame, &cycle.regions);
        self.cx.symbols.close_loop();
        let back = frame.waiting[cycle.header.index()].take();
        record::loop_end(self.cx, count, back.map_or(Cond::FALSE, |back| back.state.path));
        outcome
    }

    /// How far a counter has come before this iteration.
    fn distance_moved(&mut self, iteration: &mut Iteration, step: Range, why: Why) -> Term {
        if let Some(step) = step.single() {
            return self.cx.algebra.terms.scale(iteration.count, step);
        }
        let total = self.cx.symbol(step.times(Range::LENGTH), why);
        let largest_step = Some(if step.high > 0 { step.high } else { step.low });
        self.cx.symbols.start(total, LoopVariable { count: iteration.count, first: self.cx.zero, largest_step });
        iteration.partial_counts.push((total, step.high));
        total
    }
}
