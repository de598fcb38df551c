//! The groups of operands whose order is open, and of which one may change something.

use super::Code;
use rustc_hash::{FxHashMap, FxHashSet};
use sextant_ir::{BlockId, Body, ControlFlow, InstId, Op, Operand, OrderMark};
use sextant_library::{Evaluation, Facets};

pub struct Group {
    /// By rising number.
    pub insts: Vec<InstId>,
    /// If all operands but one just load and compute, their instructions.
    pub onlookers: Option<Vec<InstId>>,
}

#[derive(Default)]
pub struct Order {
    groups: FxHashMap<u32, Group>,
    members: FxHashSet<InstId>,
    /// By their block and the instruction that follows.
    marks: FxHashMap<(BlockId, u32), Vec<OrderMark>>,
}

impl Order {
    pub(super) fn new(code: &Code, body: &Body, flow: &ControlFlow) -> Order {
        let mut by_group: FxHashMap<u32, Vec<&OrderMark>> = FxHashMap::default();
        body.order_marks.iter().for_each(|mark| by_group.entry(mark.group).or_default().push(mark));
        let mut order = Order::default();
        for (group, marks) in by_group {
            let insts = members(body, flow, &marks);
            if insts.iter().any(|&inst| may_write(code, &body[inst].op)) {
                order.members.extend(&insts);
                order.groups.insert(group, Group { insts, onlookers: onlookers(body, &marks) });
            }
        }
        for mark in body.order_marks.iter().filter(|mark| order.groups.contains_key(&mark.group)) {
            order.marks.entry((mark.block, mark.before)).or_default().push(*mark);
        }
        order
    }

    pub fn is_empty(&self) -> bool {
        self.groups.is_empty()
    }

    pub fn is_member(&self, inst: InstId) -> bool {
        self.members.contains(&inst)
    }

    pub fn group(&self, group: u32) -> &Group {
        &self.groups[&group]
    }

    /// Those that stand before an instruction's number, or at the end of a block.
    pub fn marks(&self, block: BlockId, before: u32) -> &[OrderMark] {
        self.marks.get(&(block, before)).map_or(&[], Vec::as_slice)
    }
}

/// The instructions on the ways from a group's first mark to its last.
fn members(body: &Body, flow: &ControlFlow, marks: &[&OrderMark]) -> Vec<InstId> {
    let first = |block: BlockId| marks.iter().find(|mark| mark.block == block && mark.operand == Some(0));
    let ends = marks.iter().filter(|mark| mark.operand.is_none() && marks.iter().any(|it| it.operand == Some(0)));
    let mut pending: Vec<(BlockId, u32)> = ends.map(|mark| (mark.block, mark.before)).collect();
    let (mut seen, mut insts) = (FxHashSet::default(), Vec::new());
    while let Some((block, end)) = pending.pop() {
        let start = first(block).map(|mark| mark.before).filter(|&start| start <= end);
        insts.extend((start.unwrap_or(body[block].insts.start)..end).map(InstId));
        let earlier = flow.predecessors[block.index()].iter().filter(|&&from| start.is_none() && seen.insert(from));
        pending.extend(earlier.map(|&from| (from, body[from].insts.end)));
    }
    insts.sort_unstable();
    insts.dedup();
    insts
}

fn onlookers(body: &Body, marks: &[&OrderMark]) -> Option<Vec<InstId>> {
    let is_passive = |inst: &InstId| {
        matches!(
            body[*inst].op,
            Op::Load { .. } | Op::Offset { .. } | Op::Binary { .. } | Op::Cast { .. } | Op::Compare { .. }
        )
    };
    let (mut found, mut others) = (Vec::new(), 0);
    for (pair, operand) in marks.windows(2).zip(0..) {
        (pair[0].operand == Some(operand)).then_some(())?;
        let insts = (pair[0].before..pair[1].before).map(InstId);
        match pair[0].block == pair[1].block && insts.clone().all(|inst| is_passive(&inst)) {
            true => found.extend(insts),
            false => others += 1,
        }
    }
    (others == 1).then_some(found)
}

fn may_write(code: &Code, op: &Op) -> bool {
    match *op {
        Op::Call { callee: Operand::Function(callee), .. } => match (code.model(callee), code.body(callee)) {
            (Some(model), _) => {
                !model.is_quiet() || model.evaluation(&code.program[callee]) == Some(Evaluation::Intended)
            }
            (None, Some(_)) => {
                let summary = &code.summaries[callee.index()];
                summary.facets() != Facets::NONE || summary.calls_out || !code.written_globals(callee).is_empty()
            }
            (None, None) => true,
        },
        Op::Call { .. } | Op::Store { .. } | Op::Other { writes: true, .. } => true,
        _ => false,
    }
}

impl Code {
    /// What a call may change in all that one of its arguments leads to.
    pub fn changes_through(&self, callee: Operand, argument: usize) -> Facets {
        let Operand::Function(callee) = callee else { return Facets::ALL };
        match (self.model(callee), self.body(callee)) {
            (Some(model), _) => model.changes(&self.program[callee], argument),
            (None, Some(_)) => {
                let summary = self.summary_with_errors(callee);
                summary.params.get(argument).map_or(summary.wild, |reach| reach.direct | reach.deep)
            }
            (None, None) => Facets::ALL,
        }
    }
}
