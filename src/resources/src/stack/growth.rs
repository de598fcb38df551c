//! Loops that change the depth of the stack with each round.

use super::outcome::{Ledgers, effect_of};
use crate::flow::Code;
use crate::site::Site;
use itertools::Itertools;
use sextant_ir::{BinaryOp, BlockId, InstId, Loop, Op, Operand, Predicate, Region, Terminator};
use sextant_library::Operation;

/// A loop that runs an index up or down to a bound, one at a time.
pub struct Counting {
    pub index: InstId,
    /// The protections for each unit of the index, if every round makes the same number.
    pub rate: Option<i64>,
    /// The block that ends the loop.
    pub test: BlockId,
    /// The index or the next one, and the bound.
    pub sides: [Operand; 2],
    /// The first minus the second, when it ends.
    pub overshoot: i64,
}

/// What a loop does to the stack.
struct Effects {
    /// Each step that changes it, with the amount if that is known, and whether every round takes it just once.
    steps: Vec<(InstId, Option<i64>, bool)>,
}

impl Effects {
    fn of(code: &Code, ledgers: &Ledgers, cycle: &Loop) -> Option<Self> {
        let all = cycle.blocks.iter().flat_map(|block| &code.steps[block.index()]);
        let changes = all.filter_map(|&step| Some((step, effect_of(code, ledgers, step)?))).collect_vec();
        let dominators = (!changes.is_empty()).then(|| code.dominators())?;
        let latches = code.order.predecessors[cycle.header.index()].iter().filter(|&&from| cycle.contains(from));
        let is_regular = |block| {
            cycle.regions.contains(&Region::Block(block)) && latches.clone().all(|&it| dominators.dominates(block, it))
        };
        Some(Self {
            steps: changes.into_iter().map(|(step, by)| (step, by, is_regular(code.body.block_of(step)))).collect(),
        })
    }

    fn of_each_round(&self) -> Option<i64> {
        self.steps.iter().map(|&(_, by, is_regular)| by.filter(|_| is_regular)).sum()
    }
}

/// The operand that another is a constant away from, and that constant.
fn moved(code: &Code, operand: Operand) -> (Operand, i64) {
    match code.body.definition(code.source(operand)) {
        Some(&Op::Binary { op: BinaryOp::Add, left, right: Operand::Int(by), .. }) => (code.source(left), by),
        Some(&Op::Binary { op: BinaryOp::Sub, left, right: Operand::Int(by), .. }) => {
            (code.source(left), by.wrapping_neg())
        }
        _ => (code.source(operand), 0),
    }
}

impl Counting {
    pub fn of(code: &Code, ledgers: &Ledgers, cycle: &Loop) -> Option<Self> {
        let round = Effects::of(code, ledgers, cycle)?.of_each_round().filter(|&round| round != 0);
        cycle.blocks.iter().find_map(|&test| {
            let Terminator::Branch { condition, then, otherwise } = code.body[test].terminator else { return None };
            let stays_if =
                (cycle.exits.contains(&then) != cycle.exits.contains(&otherwise)).then(|| cycle.contains(then))?;
            let &Op::Compare { predicate, left, right, .. } = code.body.definition(code.source(condition))? else {
                return None;
            };
            let Predicate { less, equal, greater, .. } = predicate;
            [([left, right], less, greater), ([right, left], greater, less)].into_iter().find_map(
                |(sides, less, greater)| {
                    let index = moved(code, sides[0]).0.inst().filter(|&it| code.body.block_of(it) == cycle.header)?;
                    let Op::Phi(incoming) = &code.body[index].op else { return None };
                    let mut nexts = incoming.iter().filter(|it| cycle.contains(it.0)).map(|it| moved(code, it.1));
                    let (_, step) =
                        nexts.all_equal_value().ok().filter(|it| it.0 == Operand::Inst(index) && it.1.abs() == 1)?;
                    let is_approaching = if step == 1 { less } else { greater } == stays_if;
                    let overshoot = if equal == stays_if { step } else { 0 };
                    is_approaching.then_some(Self {
                        index,
                        rate: round.map(|round| round * step),
                        test,
                        sides,
                        overshoot,
                    })
                },
            )
        })
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Bound {
    /// The length or an extent of a vector that is no attribute.
    Length,
    Other,
}

/// A loop that protects more than it unprotects, for as many rounds as the input says.
#[derive(Debug)]
pub struct Growth {
    pub push: Site,
    pub test: Site,
    pub bound: Bound,
    /// How many objects each round adds, if all add the same.
    pub each_round: Option<i64>,
}

pub fn all_in(code: &Code, ledgers: &Ledgers) -> Vec<Growth> {
    let is_repeated = |call: InstId| code.order.may_repeat[code.body.block_of(call).index()];
    if !code.calls().any(|call| is_repeated(call) && effect_of(code, ledgers, call).is_some()) {
        return Vec::new();
    }
    let growth = |cycle: &Loop| {
        let (effects, counting) = (Effects::of(code, ledgers, cycle)?, Counting::of(code, ledgers, cycle)?);
        let only_pushes = effects.steps.iter().all(|step| step.1.is_some_and(|by| by > 0));
        let each_round = effects.of_each_round();
        let push = effects.steps.iter().filter(|step| step.1.is_some_and(|by| by > 0)).min_by_key(|step| !step.2)?;
        let bound = bound_of(code, counting.sides[1])?;
        let grows = each_round.map_or(only_pushes && (push.2 || bound == Bound::Length), |round| round > 0);
        let test = Site::exit(code, code.body[counting.test].place);
        grows.then(|| Growth { push: Site::of(code, push.0), test, bound, each_round })
    };
    code.flow().loops.iter().filter_map(growth).unique_by(|growth| growth.push.place).collect()
}

/// `None` for a bound that is surely small.
fn bound_of(code: &Code, bound: Operand) -> Option<Bound> {
    let call = match moved(code, bound).0 {
        Operand::Int(_) => return None,
        Operand::Inst(call) if matches!(code.operation(call), Operation::Length | Operation::Extent(_)) => call,
        _ => return Some(Bound::Other),
    };
    let vector = code.source(*code.arguments(call).first()?).inst();
    vector.is_none_or(|it| code.operation(it) != Operation::GetAttribute).then_some(Bound::Length)
}
