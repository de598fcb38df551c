//! Trip counts of loops that step a counter by a constant towards a fixed bound.

use itertools::Itertools;
mod memory;
mod objects;
mod terms;

use crate::outline::exiting;
use crate::trace::Tracer;
use crate::{Trips, Vocabulary};
use sextant_ir::{
    Additions, BinaryOp, BlockId, Body, CastOp, Counter, InstId, Loop, Op, Operand, Predicate, Stride, Terminator, Ty,
    reach,
};
use sextant_shape::{Algebra, Cond, Op as TermOp, Printer, Range, Term};
use terms::LoopScope;

pub struct TripCounts<'a> {
    trace: &'a Tracer<'a>,
    algebra: Algebra,
}

/// A value that is `start + offset + k * step` in round `k`.
struct Progression {
    start: Operand,
    offset: i64,
    step: i64,
    /// Overflow would be undefined, so there is none.
    no_wrap: bool,
    /// The counter's own width, which a comparison may extend.
    ty: Ty,
}

impl<'a> TripCounts<'a> {
    pub fn new(trace: &'a Tracer<'a>) -> Self {
        TripCounts { trace, algebra: Algebra::new(trace.code.setting.types.clone()) }
    }

    /// The count over the inputs if it is the same in all these frames, and else over the function's variables.
    pub fn trips(&mut self, frames: &[usize], index: usize) -> Option<Trips> {
        let trace = self.trace;
        let mut count = |frame, over| {
            let cycle = &trace.outline(frame).flow.loops[index];
            LoopScope::new(trace, &mut self.algebra, frame, cycle, over).trips()
        };
        let mut agreed = |over| {
            let first = count(frames[0], over)?;
            frames[1..].iter().all(|&frame| count(frame, over).as_ref() == Some(&first)).then_some(first)
        };
        match agreed(Vocabulary::Inputs) {
            Some(trips) if trips.exact => Some(trips),
            bound => agreed(Vocabulary::Variables).filter(|trips| trips.exact || bound.is_none()).or(bound),
        }
    }
}

fn progression(body: &Body, cycle: &Loop, value: Operand) -> Option<Progression> {
    if let Some(Op::Cast { op: CastOp::SignExtend, value, .. }) = body.definition(value) {
        return progression(body, cycle, *value).filter(|inner| inner.no_wrap);
    }
    let constant = |range: Range, additions: Additions| {
        range.single().filter(|amount| !additions.are_chosen && amount.unsigned_abs() < 1 << 32)
    };
    cycle.counters(body).into_iter().find_map(|Counter { phi, step, additions }| {
        let (Stride::Within(step), Op::Phi(incoming)) = (step, &body[phi].op) else { return None };
        let (offset, further) = cycle.distance(body, phi, &[value])?;
        let (step, offset) = (constant(step, additions).filter(|&step| step != 0)?, constant(offset, further)?);
        let start =
            incoming.iter().filter(|entry| !cycle.contains(entry.0)).map(|entry| entry.1).all_equal_value().ok()?;
        let no_wrap = additions.wrapping.max(further.wrapping) == 0;
        Some(Progression { start, offset, step, no_wrap, ty: body[phi].ty })
    })
}

impl LoopScope<'_> {
    fn trips(mut self) -> Option<Trips> {
        let (body, outline, cycle) = (self.trace.body(self.frame), self.trace.outline(self.frame), self.cycle);
        if self.trace.is_cut_short() || !cycle.blocks.iter().all(|&block| outline.dominates(cycle.header, block)) {
            return None;
        }
        let latches = outline.predecessors(cycle.header).iter().copied().filter(|&b| cycle.contains(b)).collect_vec();
        let (mut counts, mut exact, mut exits) = (Vec::new(), true, exiting(body, cycle));
        // In C++, a call that may throw ends its block, so one in the first test puts the branch further on.
        let mut top = cycle.header;
        while let Terminator::Invoke { normal, .. } = body[top].terminator
            && cycle.contains(normal)
            && outline.predecessors(normal) == [top]
        {
            top = normal;
        }
        let is_in_the_middle = |block: &BlockId| *block != top && !latches.contains(block);
        exits.sort_by_key(is_in_the_middle);
        for &block in &exits {
            let is_in_each_round = outline.loop_of[block.index()] == outline.loop_of[cycle.header.index()]
                && latches.iter().all(|&latch| outline.dominates(block, latch));
            let is_useful = is_in_each_round && (counts.is_empty() || !is_in_the_middle(&block));
            let (Terminator::Branch { condition, then, .. }, true) = (&body[block].terminator, is_useful) else {
                exact = false;
                continue;
            };
            // The round in which the test fails counts if it has begun. Where that is unclear, the count is a bound.
            let has_begun = self.has_work_before(block, &exits);
            let is_at_the_top = block == top && !latches.contains(&block) && !has_begun;
            let mut passes = Vec::new();
            exact &= self.passes(*condition, cycle.contains(*then), &mut passes);
            exact &= is_at_the_top || (has_begun && (exits.len() == 1 || latches.contains(&block)));
            counts.extend(passes.into_iter().map(|passes| self.algebra.terms.shift(passes, (!is_at_the_top).into())));
        }
        let count = counts.into_iter().reduce(|a, b| self.algebra.terms.apply(TermOp::Min, &[a, b]))?;
        let mut printer = Printer::new(&self.names());
        let mut print =
            |term| Printer::is_stated(self.algebra, term).then(|| printer.term(self.algebra, term, Cond::TRUE));
        let count = print(count)?.to_string();
        let proviso = |&(low, high): &(Term, Term)| Some(format!("{} >= {}", print(high)?, print(low)?));
        let provisos: Vec<String> = self.provisos.iter().map(proviso).collect::<Option<_>>()?;
        let provided = (!provisos.is_empty()).then(|| provisos.iter().unique().join(" && "));
        Some(Trips { count, exact, over: self.over, provided })
    }

    /// Whether the source has code in the loop, other than its tests, ahead of this test.
    fn has_work_before(&self, test: BlockId, exits: &[BlockId]) -> bool {
        let (body, outline) = (self.trace.body(self.frame), self.trace.outline(self.frame));
        let computed = |operand: Operand| {
            operand.inst().filter(|&inst| !matches!(body[inst].op, Op::Phi(_)) && self.cycle.defines(body, inst))
        };
        let tests = exits.iter().filter_map(|&block| computed(body[block].terminator.operand()?));
        let tested = Vec::from_iter(reach(tests, |inst| body[inst].op.operands().filter_map(computed)));
        let is_work = |inst: InstId| match body[inst].place.zip(body[test].place) {
            _ if matches!(body[inst].op, Op::Phi(_)) => false,
            Some((work, test)) if work != test => (work.line, work.column) < (test.line, test.column),
            // In a macro or without debug information, the order in the source is lost.
            _ => matches!(body[inst].op, Op::Store { .. } | Op::Call { .. }),
        };
        let earlier = self.cycle.blocks.iter().filter(|&&block| outline.dominates(block, test));
        earlier.flat_map(|&block| body[block].inst_ids()).any(|inst| !tested.contains(&inst) && is_work(inst))
    }

    /// Adds how often each part of a test comes out as `stays`, and says whether every part has a count.
    fn passes(&mut self, condition: Operand, stays: bool, counts: &mut Vec<Term>) -> bool {
        let parts = match self.trace.body(self.frame).definition(condition) {
            Some(&Op::Binary { op: BinaryOp::Xor, left, right: Operand::Int(1), .. }) => {
                return self.passes(left, !stays, counts);
            }
            Some(&Op::Binary { op: BinaryOp::And, left, right, .. }) if stays => [left, right],
            Some(&Op::Binary { op: BinaryOp::Or, left, right, .. }) if !stays => [left, right],
            Some(&Op::Select { condition, then, otherwise: Operand::Int(0) }) if stays => [condition, then],
            Some(&Op::Select { condition, then: Operand::Int(1), otherwise }) if !stays => [condition, otherwise],
            Some(&Op::Compare { predicate, left, right, ty: ty @ (Ty::Int(32 | 64) | Ty::Ptr) }) => {
                let [less, equal, greater] =
                    [predicate.less, predicate.equal, predicate.greater].map(|holds| holds == stays);
                let kept = self.provisos.len();
                let count = [(left, right, less, greater), (right, left, greater, less)].into_iter().find_map(
                    |(counter, bound, less, greater)| {
                        self.provisos.truncate(kept);
                        self.comparison(counter, Predicate { less, equal, greater, ..predicate }, bound, ty)
                    },
                );
                if count.is_none() {
                    self.provisos.truncate(kept);
                }
                counts.extend(count);
                return count.is_some();
            }
            _ => return false,
        };
        parts.map(|part| self.passes(part, stays, counts)) == [true; 2]
    }

    fn comparison(&mut self, counter: Operand, holds: Predicate, bound: Operand, ty: Ty) -> Option<Term> {
        let counter = progression(self.trace.body(self.frame), self.cycle, counter)?;
        let (size, rises) = (counter.step.abs(), counter.step > 0);
        let (before, beyond) = if rises { (holds.less, holds.greater) } else { (holds.greater, holds.less) };
        let unsigned = holds.unsigned && ty != Ty::Ptr;
        let start = self.exact(self.frame, counter.start, counter.ty, unsigned)?;
        let start = self.algebra.terms.shift(start, counter.offset);
        let bound = self.exact(self.frame, bound, ty, unsigned)?;
        let terms = &mut self.algebra.terms;
        let (low, high) = if rises { (start, bound) } else { (bound, start) };
        let (distance, zero, divisor) = (terms.sub(high, low), terms.int(0), terms.int(size));
        if !before || (beyond && holds.equal) {
            return None;
        }
        if beyond {
            let count = terms.divide_exactly(distance, divisor)?;
            self.require(zero, count)?;
            return Some(count);
        }
        let stops_at_bound = size == 1 && !holds.equal;
        if unsigned {
            self.require(zero, start)?;
            if !rises && !stops_at_bound {
                let lowest = self.algebra.terms.int(size - i64::from(!holds.equal));
                self.require(lowest, bound)?;
            }
        }
        // A counter that may wrap is safe where it can't step over the largest value of its type.
        let has_room = unsigned && size < 1 << 30 && self.algebra.terms.range(bound).low < 1 << 30;
        if !(counter.no_wrap || has_room || (stops_at_bound && counter.offset == 0)) {
            return None;
        }
        let terms = &mut self.algebra.terms;
        let count = match terms.divide_exactly(distance, divisor) {
            Some(steps) => terms.shift(steps, holds.equal.into()),
            None => {
                let rounded = terms.shift(distance, size - i64::from(!holds.equal));
                terms.apply(TermOp::FloorQuot, &[rounded, divisor])
            }
        };
        Some(terms.apply(TermOp::Max, &[zero, count]))
    }
}
