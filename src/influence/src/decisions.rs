//! Reads the loops, branches and indirect calls off a trace, joined over each function's frames.

use crate::count::TripCounts;
use crate::outline::exiting;
use crate::trace::{InputSet, Point, Tracer};
use crate::{Decision, DecisionKind, Influence, Input};
use itertools::{Itertools, iproduct};
use rustc_hash::FxHashMap;
use sextant_ir::{Body, FunctionId, InstId, Linkage, Loop, Op, Operand, Place, Terminator, Ty};
use std::collections::BTreeMap;

pub fn collect(trace: &Tracer) -> Influence {
    let mut frames: BTreeMap<FunctionId, Vec<usize>> = BTreeMap::new();
    trace.frames.iter().enumerate().for_each(|(index, frame)| frames.entry(frame.function).or_default().push(index));
    let (mut counter, mut decisions) = (TripCounts::new(trace), Vec::new());
    let program = trace.code.program;
    let is_own = |id: FunctionId| program[id].linkage != Linkage::InlineCopy && !program.is_cxx_library(id);
    for (&function, frames) in frames.iter().filter(|(id, _)| is_own(**id)) {
        let reader = Reader { trace, function, frames, body: trace.code.body(function) };
        let mut own = [reader.loops(&mut counter), reader.branches(), reader.calls()].concat();
        own.sort_by_key(|decision| (decision.place.map(|place| place.line), decision.kind));
        if program[function].is_mangled() {
            // A library's algorithm brings several loops onto the line that calls it.
            own.dedup_by(|next, first| {
                let is_same = first.kind == DecisionKind::Loop
                    && first.place.is_some()
                    && (next.place, next.kind) == (first.place, first.kind);
                if is_same {
                    first.trips = None;
                    first.inputs = first.inputs.iter().merge(&next.inputs).dedup().copied().collect();
                }
                is_same
            });
        }
        decisions.extend(own);
    }
    decisions.sort_by_key(|decision| {
        let place = program[decision.function].place.map(|place| (&program[place.file], place.line));
        (decision.function != trace.entry.function, place)
    });
    let mut influence = Influence { inputs: trace.inputs.clone(), decisions, is_cut_short: trace.is_cut_short() };
    if influence.is_cut_short {
        let reason = Some("the code is too large to follow to the end, so any input may decide".into());
        influence.decisions.iter_mut().for_each(|decision| decision.inputs.push(trace.inputs.len()));
        influence.inputs.push(Input { name: "...".into(), source: "unknown".into(), place: None, reason });
    }
    drop_unused_inputs(&mut influence);
    influence
}

fn drop_unused_inputs(influence: &mut Influence) {
    let kept = influence.decisions.iter().flat_map(|it| &it.inputs).copied().sorted_unstable().dedup().collect_vec();
    influence.inputs = kept.iter().map(|&index| influence.inputs[index].clone()).collect();
    for index in influence.decisions.iter_mut().flat_map(|decision| &mut decision.inputs) {
        *index = kept.partition_point(|other| other < index);
    }
}

struct Reader<'a> {
    trace: &'a Tracer<'a>,
    function: FunctionId,
    frames: &'a [usize],
    body: &'a Body,
}

/// The first line on which one of its blocks ends: that of the `for` or the `while`.
fn loop_place(body: &Body, cycle: &Loop) -> Option<Place> {
    cycle.blocks.iter().filter_map(|&block| body[block].place).min_by_key(|place| (place.line, place.column))
}

impl Reader<'_> {
    fn decision(&self, kind: DecisionKind, place: Option<Place>, sets: impl IntoIterator<Item = InputSet>) -> Decision {
        let inputs = self.trace.resolve(&sets.into_iter().dedup().collect_vec(), self.frames);
        let inputs = inputs.iter().map(|input| input.0 as usize).sorted_unstable().dedup().collect();
        Decision { kind, function: self.function, place, inputs, trips: None, targets: Vec::new() }
    }

    fn loops(&self, counter: &mut TripCounts) -> Vec<Decision> {
        let (trace, outline) = (self.trace, self.trace.code.outline(self.function));
        let describe = |(index, cycle): (usize, &Loop)| {
            let (mut ends, mut quits) = (exiting(self.body, cycle), Vec::new());
            for &block in cycle.blocks.iter().filter(|_| !trace.quitting.is_empty()) {
                let sites =
                    iproduct!(self.body[block].inst_ids(), self.frames).map(|(inst, &frame)| Point { frame, inst });
                let before = quits.len();
                quits.extend(sites.filter_map(|site| trace.quitting.get(&site)));
                ends.extend(outline.controllers(block).iter().filter(|_| quits.len() > before));
            }
            let tests = outline.with_controllers(&ends, |block| cycle.contains(block));
            let tested = iproduct!(tests, self.frames).map(|(block, &frame)| trace.condition(frame, block));
            let mut trips = counter.trips(self.frames, index);
            trips.iter_mut().for_each(|trips| trips.exact &= quits.is_empty());
            Decision { trips, ..self.decision(DecisionKind::Loop, loop_place(self.body, cycle), tested.chain(quits)) }
        };
        outline.flow.loops.iter().enumerate().map(describe).collect()
    }

    /// One for each line, since a macro or an `&&` makes several tests of what reads as one.
    fn branches(&self) -> Vec<Decision> {
        let (trace, body, outline) = (self.trace, self.body, self.trace.code.outline(self.function));
        let line = |place: Option<Place>| place.map(|place| (place.file, place.line));
        let place_of = |operand: Operand| body[operand.inst()?].place;
        let loop_lines: Vec<_> = outline.flow.loops.iter().map(|cycle| line(loop_place(body, cycle))).collect();
        let (mut found, mut positions): (Vec<(Option<Place>, Vec<InputSet>)>, _) = (Vec::new(), FxHashMap::default());
        let mut add = |place: Option<Place>, inputs: Vec<InputSet>| {
            let position = line(place).map_or(found.len(), |line| *positions.entry(line).or_insert(found.len()));
            match found.get_mut(position) {
                Some(known) => known.1.extend(inputs),
                None => found.push((place, inputs)),
            }
        };
        for &id in &outline.order {
            for inst in body[id].inst_ids().map(|inst| &body[inst]).filter(|inst| inst.ty != Ty::Int(1)) {
                if let Op::Select { condition, .. } = inst.op {
                    let inputs = self.frames.iter().map(|&frame| trace.inputs_of(frame, condition));
                    add(inst.place.or(place_of(condition)), inputs.collect());
                }
            }
            let terminator = &body[id].terminator;
            if matches!(terminator, Terminator::Branch { .. } | Terminator::Switch { .. } | Terminator::AnyOf(_)) {
                let place = body[id].place.or_else(|| place_of(terminator.operand()?));
                let is_loop_test = outline.loop_of[id.index()].is_some_and(|index| {
                    let leaves = terminator.successors().iter().any(|&next| !outline.flow.loops[index].contains(next));
                    leaves && loop_lines[index] == line(place)
                });
                if !is_loop_test {
                    add(place, self.frames.iter().map(|&frame| trace.condition(frame, id)).collect());
                }
            }
        }
        found.into_iter().map(|(place, inputs)| self.decision(DecisionKind::Branch, place, inputs)).collect()
    }

    fn calls(&self) -> Vec<Decision> {
        let describe = |inst: InstId| {
            let Op::Call { callee: callee @ (Operand::Inst(_) | Operand::Param(_)), arguments } = &self.body[inst].op
            else {
                return None;
            };
            let pointers = || self.frames.iter().map(|&frame| self.trace.computed(frame, *callee));
            let targets = pointers().flat_map(|pointer| self.trace.targets(pointer, arguments.len()));
            let targets = targets.sorted_unstable().dedup().collect();
            let inputs = pointers().map(|pointer| pointer.inputs);
            Some(Decision { targets, ..self.decision(DecisionKind::Call, self.body[inst].place, inputs) })
        };
        let order = &self.trace.code.outline(self.function).order;
        order.iter().flat_map(|&block| self.body[block].inst_ids()).filter_map(describe).collect()
    }
}
