//! Loops that only the elements that they read can end.

use super::FunctionView;
use super::branches::{fold, holds};
use rustc_hash::FxHashMap;
use sextant_ir::{BinaryOp, BlockId, InstId, Loop, Op, Operand, Terminator, Ty};
use sextant_library::{Operation, RGlobal};
use sextant_shape::Algebra;

/// A larger loop is a parser or a solver, and no scan.
const MAX_BLOCKS: usize = 12;
/// How many blocks are played on all the ways through one iteration.
const MAX_PLAYED: usize = 64;

#[derive(Clone, Copy, PartialEq)]
pub enum Element {
    Missing,
    Byte(u8),
}

/// A loop that goes on for as long as it reads one value.
pub struct Scan {
    /// The load of the element.
    pub read: InstId,
    pub is_backward: bool,
    /// A search for the element in a set of bytes has found it.
    pub search: Option<InstId>,
    /// The loads and stores that move along, each with the header's phi that moves it.
    pub accesses: Vec<(InstId, InstId)>,
}

#[derive(Clone, Copy, PartialEq)]
enum Known {
    Number(i64),
    NaN,
    /// So far from what a header's phi was when the iteration began.
    Moved(InstId, i64),
    /// An address that moves with such a phi.
    Along(InstId),
}

#[derive(Clone)]
struct Player<'v> {
    view: &'v FunctionView<'v>,
    cycle: &'v Loop,
    element: Element,
    array: Operand,
    values: FxHashMap<InstId, Known>,
    cursor: Option<InstId>,
    /// Two phis that a test compares, which keeps its outcome if they move alike.
    race: Option<[InstId; 2]>,
}

/// Whether no iteration can leave a loop that finds `element` in the array which `read` loads from.
pub fn endless(view: &FunctionView, cycle: &Loop, read: InstId, element: Element) -> Option<Scan> {
    let array = view.body.base_of(view.access(read)?.0);
    (cycle.blocks.len() <= MAX_BLOCKS && !cycle.exits.is_empty()).then_some(())?;
    let start = Player { view, cycle, element, array, values: FxHashMap::default(), cursor: None, race: None };
    let (mut scan, mut pending) =
        (Scan { read, is_backward: false, search: None, accesses: Vec::new() }, vec![(start, None, cycle.header)]);
    for _ in 0..MAX_PLAYED {
        let Some((mut player, from, block)) = pending.pop() else { return Some(scan) };
        for next in player.play(from, block, &mut scan)? {
            match next == cycle.header {
                true => scan.is_backward = player.step_of_cursor(block)? < 0,
                false => pending.push((cycle.contains(next).then(|| player.clone())?, Some(block), next)),
            }
        }
    }
    None
}

impl Player<'_> {
    fn value(&self, operand: Operand) -> Option<Known> {
        match operand {
            Operand::Int(number) => Some(Known::Number(number)),
            Operand::Null => Some(Known::Number(0)),
            _ if matches!(self.view.r_constant(operand), Some(RGlobal::NaInteger)) => Some(Known::Number(Algebra::NA)),
            _ => self.values.get(&operand.inst()?).copied(),
        }
    }

    fn number(&self, operand: Operand) -> Option<i64> {
        if let Known::Number(number) = self.value(operand)? { Some(number) } else { None }
    }

    fn cursor_of(&self, value: Operand) -> Option<InstId> {
        if let Known::Moved(phi, _) | Known::Along(phi) = self.value(value)? { Some(phi) } else { None }
    }

    fn incoming(&self, phi: InstId, from: BlockId) -> Option<Known> {
        let Op::Phi(incoming) = &self.view.body[phi].op else { return None };
        self.value(incoming.iter().find(|entry| entry.0 == from)?.1)
    }

    fn step_of_cursor(&self, last: BlockId) -> Option<i64> {
        let step = |phi| match self.incoming(phi, last)? {
            Known::Moved(own, step) if own == phi && step != 0 => Some(step),
            _ => None,
        };
        let keeps_outcome =
            self.race.is_none_or(|[first, second]| step(first).is_some() && step(first) == step(second));
        step(self.cursor?).filter(|_| keeps_outcome)
    }

    /// Gives the blocks that may come next; `None` if a call may end the loop.
    fn play(&mut self, from: Option<BlockId>, block: BlockId, scan: &mut Scan) -> Option<Vec<BlockId>> {
        let view = self.view;
        for inst in view.body[block].inst_ids() {
            let op = &view.body[inst].op;
            if matches!(op, Op::Call { .. }) && view.facts(inst).is_none_or(|it| it.runs_r() || it.calls_back()) {
                return None;
            }
            let moving = view.access(inst).and_then(|(address, _)| Some((inst, self.cursor_of(address)?)));
            scan.accesses.extend(moving.filter(|access| !scan.accesses.contains(access)));
            let known = match (op, from) {
                (Op::Phi(_), None) => Some(Known::Moved(inst, 0)),
                (Op::Phi(_), Some(from)) => self.incoming(inst, from),
                _ => self.evaluate(inst, scan),
            };
            self.values.extend(known.map(|known| (inst, known)));
        }
        let terminator = &view.body[block].terminator;
        Some(match (terminator, terminator.operand().and_then(|test| self.number(test))) {
            (&Terminator::Branch { then, otherwise, .. }, Some(test)) => vec![if test != 0 { then } else { otherwise }],
            (Terminator::Switch { cases, default, .. }, Some(value)) => {
                vec![cases.iter().find(|case| case.0 == value).map_or(*default, |case| case.1)]
            }
            (&Terminator::Branch { condition, .. }, None) if let Some(race) = self.racers(condition) => {
                self.race.replace(race).is_none().then_some(())?;
                terminator.successors().into_iter().filter(|&next| self.cycle.contains(next)).collect()
            }
            _ => view.body.normal_successors(block),
        })
    }

    fn racers(&self, condition: Operand) -> Option<[InstId; 2]> {
        let Op::Compare { left, right, .. } = *self.view.body.definition(condition)? else { return None };
        Some([self.cursor_of(left)?, self.cursor_of(right)?])
    }

    fn evaluate(&mut self, inst: InstId, scan: &mut Scan) -> Option<Known> {
        let (view, op) = (self.view, &self.view.body[inst].op);
        match *op {
            Op::Load { address } if view.same(view.body.base_of(address), self.array) => {
                self.cursor = Some(self.cursor_of(address)?);
                match (self.element, view.body[inst].ty) {
                    (Element::Missing, Ty::Float(8)) => Some(Known::NaN),
                    (Element::Missing, Ty::Int(32)) => Some(Known::Number(Algebra::NA)),
                    (Element::Byte(byte), Ty::Int(8)) => Some(Known::Number(byte.into())),
                    _ => None,
                }
            }
            Op::Offset { base, bytes, ref scaled } => match (self.value(base), &scaled[..]) {
                (Some(Known::Moved(phi, distance)), []) => Some(Known::Moved(phi, distance + bytes)),
                _ => op.operands().find_map(|operand| self.cursor_of(operand)).map(Known::Along),
            },
            Op::Binary { op: op @ (BinaryOp::Add | BinaryOp::Sub), left, right, .. } => {
                let (Known::Moved(phi, distance), amount) = (self.value(left)?, self.number(right)?) else {
                    return None;
                };
                Some(Known::Moved(phi, distance.checked_add(if op == BinaryOp::Add { amount } else { -amount })?))
            }
            Op::Cast { value, from: Ty::Int(_), .. } if matches!(view.body[inst].ty, Ty::Int(_)) => self.value(value),
            Op::Select { condition, then, otherwise } if let Some(test) = self.number(condition) => {
                self.value(if test != 0 { then } else { otherwise })
            }
            // Other comparisons with NaN aren't meant to find it, and neither is an order with the lowest integer.
            Op::Compare { predicate, left, right, ty: Ty::Float(_) } => {
                let is_test =
                    left == right || (predicate.less == predicate.greater && predicate.less == predicate.equal);
                (is_test && self.value(left)? == Known::NaN).then(|| Known::Number(holds(predicate, None).into()))
            }
            Op::Compare { left, right, .. }
                if self.element == Element::Missing && !self.compares_alike(left, right) =>
            {
                None
            }
            Op::Call { ref arguments, .. } => {
                match (view.operation(inst), self.value(arguments[..].last().copied()?)) {
                    (Operation::Find, Some(Known::Number(0)))
                        if arguments.len() == 2 && self.element == Element::Byte(0) =>
                    {
                        scan.search = Some(inst);
                        Some(Known::Number(1))
                    }
                    (operation, _) if self.value(arguments[0])? == Known::NaN => match (operation, &arguments[1..]) {
                        (Operation::IsMissing, _) => Some(Known::Number(1)),
                        (Operation::IsFinite, _) => Some(Known::Number(0)),
                        (Operation::FloatClass, [Operand::Int(classes)]) => {
                            Some(Known::Number((classes & 0b11 != 0).into()))
                        }
                        _ => None,
                    },
                    _ => None,
                }
            }
            _ => fold(op, &mut |operand| self.number(operand)).map(Known::Number),
        }
    }

    fn compares_alike(&self, left: Operand, right: Operand) -> bool {
        (self.number(left) == Some(Algebra::NA)) == (self.number(right) == Some(Algebra::NA))
    }
}
