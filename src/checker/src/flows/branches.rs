//! Which way the branches go once one value is known.

use super::FunctionView;
use sextant_ir::{BinaryOp, BlockId, InstId, Op, Operand, Predicate, Terminator, Ty, reach};
use sextant_library::Operation;
use std::cmp::Ordering;

const MAX_DEPTH: u32 = 8;
const MISSING_WORDS: [&str; 6] = ["na", "nas", "narm", "hasna", "missing", "complete"];

/// `None` stands for operands without an order.
pub fn holds(predicate: Predicate, order: Option<Ordering>) -> bool {
    match order {
        Some(Ordering::Less) => predicate.less,
        Some(Ordering::Equal) => predicate.equal,
        Some(Ordering::Greater) => predicate.greater,
        None => predicate.unordered,
    }
}

/// The result of a test, a cast or a logical operation, as far as the known operands settle it.
pub fn fold(op: &Op, value: &mut impl FnMut(Operand) -> Option<i64>) -> Option<i64> {
    match *op {
        Op::Cast { value: inner, from: Ty::Int(_), .. } => value(inner),
        Op::Compare { predicate, left, right, ty: Ty::Int(_) | Ty::Ptr } => {
            let (a, b) = (value(left)?, value(right)?);
            Some(
                holds(predicate, Some(if predicate.unsigned { (a as u64).cmp(&(b as u64)) } else { a.cmp(&b) })).into(),
            )
        }
        Op::Select { condition, then, otherwise } => match value(condition) {
            Some(test) => value(if test != 0 { then } else { otherwise }),
            None => value(then).filter(|&first| value(otherwise) == Some(first)),
        },
        Op::Binary { op, left, right, .. } => match (op, value(left), value(right)) {
            (BinaryOp::And, Some(0), _) | (BinaryOp::And, _, Some(0)) => Some(0),
            (BinaryOp::And, Some(a), Some(b)) => Some(a & b),
            (BinaryOp::Or, Some(a), Some(b)) => Some(a | b),
            (BinaryOp::Xor, Some(a), Some(b)) => Some(a ^ b),
            _ => None,
        },
        _ => None,
    }
}

impl FunctionView<'_> {
    /// The blocks that branch on a test; `None` if its result is put to any other use.
    pub fn branches_on(&self, test: InstId) -> Option<Vec<BlockId>> {
        let mut blocks: Vec<BlockId> = Vec::new();
        for inst in reach([test], |inst| self.users(Operand::Inst(inst)).insts.iter().copied()) {
            let is_logic = match self.body[inst].op {
                Op::Cast { from, .. } => from == Ty::Int(1),
                Op::Binary { .. } | Op::Select { .. } | Op::Compare { .. } => self.body[inst].ty == Ty::Int(1),
                _ => false,
            };
            (inst == test || is_logic).then_some(())?;
            blocks.extend(&self.users(Operand::Inst(inst)).blocks);
        }
        blocks.iter().all(|&block| matches!(self.body[block].terminator, Terminator::Branch { .. })).then_some(blocks)
    }

    fn value_given(&self, value: Operand, known: (InstId, bool), depth: u32) -> Option<i64> {
        match value {
            Operand::Int(number) => Some(number),
            Operand::Inst(inst) if inst == known.0 => Some(known.1.into()),
            Operand::Inst(inst) if depth > 0 => {
                fold(&self.body[inst].op, &mut |it| self.value_given(it, known, depth - 1))
            }
            _ => None,
        }
    }

    /// The way that a block takes for a test's outcome, and the other. `Err` has both if more than that decides.
    pub fn ways(&self, block: BlockId, known: (InstId, bool)) -> Option<Result<[BlockId; 2], [BlockId; 2]>> {
        let Terminator::Branch { condition, then, otherwise } = self.body[block].terminator else { return None };
        Some(match self.value_given(condition, known, MAX_DEPTH) {
            Some(0) => Ok([otherwise, then]),
            Some(_) => Ok([then, otherwise]),
            None => Err([then, otherwise]),
        })
    }

    /// Whether a test only ever leads to an error, and with this outcome doesn't by itself.
    pub fn is_passed_check(&self, known: (InstId, bool)) -> bool {
        self.each_branch(known, |ways| self.is_passed(ways))
    }

    /// Whether the code goes on to an instruction after a test with this outcome.
    pub fn lets_through(&self, known: (InstId, bool), goal: InstId) -> bool {
        let leads_there = |taken| self.is_only_way_to(taken, self.body.block_of(goal));
        self.each_branch(known, |ways| self.is_passed(ways) || ways.is_ok_and(|[taken, _]| leads_there(taken)))
    }

    /// Whether every path to `goal` takes the one edge that leads to a block.
    pub fn is_only_way_to(&self, block: BlockId, goal: BlockId) -> bool {
        self.flow().predecessors[block.index()].len() == 1 && self.dominates(block, goal)
    }

    /// The tests that decide whether an instruction runs, other than those that end a loop or lead to an error.
    pub fn conditions_of(&self, inst: InstId) -> Vec<Operand> {
        let (flow, own) = (self.flow(), self.body.block_of(inst));
        let decides = |&block: &BlockId| {
            let ways = self.body[block].terminator.successors();
            let is_bound =
                flow.loops.iter().any(|cycle| cycle.header == block && ways.iter().any(|&it| !cycle.contains(it)));
            let is_check = flow.is_live(own) && ways.iter().filter(|&&way| flow.is_live(way)).count() < 2;
            let leads_there = |&way: &BlockId| {
                reach([way], |it| if it == block { Vec::new() } else { self.body.normal_successors(it) })
                    .any(|it| it == own)
            };
            block != own && !is_bound && !is_check && self.dominates(block, own) && !ways.iter().all(leads_there)
        };
        let branches = self.body.block_ids().filter(|&block| self.body[block].terminator.operand().is_some());
        branches.filter(decides).filter_map(|block| self.body[block].terminator.operand()).collect()
    }

    /// Whether a parameter, or a setting in memory, is compared with a constant to decide if an instruction runs.
    pub fn is_optional(&self, inst: InstId) -> bool {
        self.conditions_of(inst).into_iter().any(|test| match self.body.definition(test) {
            Some(&Op::Compare { left, right, .. }) => {
                let is_setting = self.plain(left).inst().is_none_or(|it| matches!(self.body[it].op, Op::Load { .. }));
                is_setting && matches!(right, Operand::Int(_) | Operand::Null)
            }
            _ => true,
        })
    }

    /// Whether a flag or a class decides which of two instructions runs, rather than a type.
    pub fn are_options(&self, first: InstId, second: InstId) -> bool {
        let other = self.body.block_of(first);
        let mut above = std::iter::successors(Some(self.body.block_of(second)), |&block| self.dominator(block));
        let test =
            above.find(|&block| self.dominates(block, other)).and_then(|fork| self.body[fork].terminator.operand());
        let is_flag = |value: Operand| match (value, self.body.definition(value)) {
            (Operand::Param(position), _) => matches!(self.program[self.id].params[position as usize].ty, Ty::Int(_)),
            (Operand::Inst(call), Some(Op::Call { .. })) => {
                let is_read = matches!(self.operation(call), Operation::AsScalar(_) | Operation::Inherits);
                is_read && !self.is_factor_sign(call)
            }
            (_, op) => matches!(op, Some(Op::Load { .. })) && self.r_constant(value).is_none(),
        };
        first != second && !self.earlier_than(first)(second) && test.is_some_and(|test| self.mentions(test, &is_flag))
    }

    /// Whether a variable that is named after missing values decides if an instruction runs.
    pub fn is_under_missing_flag(&self, inst: InstId) -> bool {
        let is_flag = |value: Operand| {
            let name = self.name(value, "");
            let mut words = name.split(['`', '_']).map(str::to_lowercase);
            name.ends_with("NA`") || words.any(|word| MISSING_WORDS.contains(&&*word))
        };
        self.conditions_of(inst).into_iter().any(|test| self.mentions(test, &is_flag))
    }

    fn is_passed(&self, ways: Result<[BlockId; 2], [BlockId; 2]>) -> bool {
        match ways.map(|ways| ways.map(|block| self.flow().is_live(block))) {
            Ok([taken, other]) => taken && !other,
            Err([first, second]) => self.flow().is_live(first) != self.flow().is_live(second),
        }
    }

    fn each_branch(&self, known: (InstId, bool), fits: impl Fn(Result<[BlockId; 2], [BlockId; 2]>) -> bool) -> bool {
        let fits = |&block: &BlockId| self.ways(block, known).is_some_and(&fits);
        self.branches_on(known.0).is_some_and(|blocks| !blocks.is_empty() && blocks.iter().all(fits))
    }
}
