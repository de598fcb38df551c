//! Which `return` statement gives a value.

use rustc_hash::FxHashSet;
use sextant_ir::{BlockId, Body, ControlFlow, FunctionId, InstId, Op, Operand, Place, Program, Terminator, Ty, reach};
use sextant_shape::Name;
use std::collections::VecDeque;

/// Where a function gets the value that it returns.
#[derive(Clone, Copy)]
pub(super) enum ResultSource {
    Inst(InstId),
    Param(u32),
    /// With its name, if that is known.
    Global(Option<Name>),
    Other,
}

/// An operand on the way from the exit to the source.
#[derive(Clone)]
struct Lead {
    operand: Operand,
    /// The statements that may return it, in the order of the source.
    statements: Vec<Place>,
    selections: Vec<InstId>,
}

/// The place of the `return` that gives the source's value, and the selections that the value passes through.
pub(super) fn way_back(program: &Program, function: FunctionId, source: ResultSource) -> (Option<Place>, Vec<InstId>) {
    let Some(body) = &program[function].body else { return (None, Vec::new()) };
    let flow = ControlFlow::of(body);
    let exits = (0..).map(BlockId).zip(&body.blocks).filter_map(|(id, block)| {
        let Terminator::Return(Some(operand)) = block.terminator else { return None };
        let mut statements = statements_before(body, &flow, id);
        statements.extend(block.place.filter(|_| body.returns.is_empty()));
        Some(Lead { operand, statements, selections: Vec::new() })
    });
    let mut pending: VecDeque<Lead> = exits.collect();
    let last = pending.front().and_then(|lead| lead.statements.last().copied());
    let (mut seen, mut through_helper) = (FxHashSet::default(), None);
    while let Some(lead) = pending.pop_front() {
        let place = lead.statements.last().copied();
        let inst = match (lead.operand, source) {
            (Operand::Param(index), ResultSource::Param(wanted)) if index == wanted => return (place, lead.selections),
            (Operand::Inst(inst), ResultSource::Inst(wanted)) if inst == wanted => return (place, lead.selections),
            (Operand::Inst(inst), _) if seen.insert(inst) => inst,
            _ => continue,
        };
        match (&body[inst].op, source) {
            (Op::Phi(incoming), _) => pending.extend(incoming.iter().map(|&(from, operand)| {
                let mut statements = lead.statements.clone();
                if statements.len() > 1 {
                    let nearer = statements_before(body, &flow, from);
                    statements = if nearer.is_empty() { statements } else { nearer };
                } else if body.returns.is_empty() && is_merged_result(body, inst) {
                    statements.extend(body[from].place);
                }
                Lead { operand, statements, selections: lead.selections.clone() }
            })),
            (Op::Select { then, otherwise, .. }, _) => {
                let selections = [&lead.selections[..], &[inst]].concat();
                let side = |operand| Lead { operand, selections: selections.clone(), ..lead.clone() };
                pending.extend([*then, *otherwise].map(side));
            }
            (op @ Op::Call { arguments, .. }, _) if body[inst].ty == Ty::Ptr => {
                let is_helper = op.callee().is_none_or(|callee| program[callee].body.is_some());
                through_helper = through_helper.or(place.filter(|_| is_helper));
                pending.extend(arguments.first().map(|&operand| Lead { operand, ..lead }));
            }
            (&Op::Load { address: Operand::Global(global, _) }, ResultSource::Global(name))
                if name.is_none_or(|name| name.as_str() == program[global].name) =>
            {
                return (place, lead.selections);
            }
            _ => {}
        }
    }
    (through_helper.or(last), Vec::new())
}

/// In optimised code, only the jumps to the exit's phi still tell the statements apart.
fn is_merged_result(body: &Body, phi: InstId) -> bool {
    body.results().any(|result| result == Operand::Inst(phi)) && body.variables.iter().all(|it| it.value != phi)
}

/// The `return` statements from which a block is reached, with no other in between.
fn statements_before(body: &Body, flow: &ControlFlow, block: BlockId) -> Vec<Place> {
    let earlier = |block: BlockId| {
        flow.predecessors[block.index()].iter().copied().filter(move |_| body.return_in(block).is_none())
    };
    let blocks = reach((!body.returns.is_empty()).then_some(block), earlier);
    let mut found = Vec::from_iter(blocks.filter_map(|block| body.return_in(block)));
    found.sort_by_key(|place| (place.line, place.column));
    found
}
