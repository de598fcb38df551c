//! Which numbers of a function count protections.

use super::growth::Counting;
use super::linear::{Counter, Symbol};
use super::outcome::{Ledgers, effect_of};
use crate::flow::{Code, Liveness, Value, World};
use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};
use sextant_ir::{BinaryOp, BlockId, FunctionId, InstId, Op, Operand, Terminator, Ty};
use sextant_library::Operation;
use smallvec::SmallVec;

const MAX_DEPTH: u32 = 64;

/// How a helper may tell its caller how many objects it has left protected.
#[derive(Clone, Copy, PartialEq)]
pub enum Tie {
    Counter(Counter),
    Result,
}

impl Tie {
    pub fn candidates(code: &Code) -> Vec<Tie> {
        let raised = code.all_steps().filter_map(|step| {
            let Op::Store { address, value, ty: Ty::Int(_) } = code.body[step].op else { return None };
            let is_old = |(atom, _): &(Operand, i64)| {
                let Some(&Op::Load { address: from }) = code.body.definition(*atom) else { return false };
                code.values.cell(from) == code.values.cell(address)
            };
            sum_of(code, value).1.iter().any(is_old).then(|| Counter::of(code, code.values.cell(address)))
        });
        let shared = raised.filter(|counter| !matches!(counter, Counter::Own(_))).unique().map(Tie::Counter);
        shared.chain(matches!(code.function.returns, Ty::Int(2..)).then_some(Tie::Result)).collect()
    }
}

/// An integer as a constant and multiples of other operands.
pub fn sum_of(code: &Code, operand: Operand) -> (i64, SmallVec<[(Operand, i64); 2]>) {
    let (mut constant, mut atoms) = (0i64, SmallVec::new());
    let mut pending: SmallVec<[_; 4]> = SmallVec::from_elem((operand, 1i64), 1);
    let mut steps = 0..MAX_DEPTH;
    while let Some((operand, times)) = pending.pop() {
        let operand = code.source(operand);
        match (operand, code.body.definition(operand).filter(|_| steps.next().is_some())) {
            (Operand::Int(number), _) => constant = constant.wrapping_add(times.wrapping_mul(number)),
            (_, Some(&Op::Binary { op, left, right, .. })) => match (op, left, right) {
                (BinaryOp::Add, ..) => pending.extend([(left, times), (right, times)]),
                (BinaryOp::Sub, ..) => pending.extend([(left, times), (right, times.wrapping_neg())]),
                (BinaryOp::Mul, other, Operand::Int(by)) | (BinaryOp::Mul, Operand::Int(by), other) => {
                    pending.push((other, times.wrapping_mul(by)))
                }
                _ => atoms.push((operand, times)),
            },
            _ => atoms.push((operand, times)),
        }
    }
    (constant, atoms)
}

/// The globals that some `UNPROTECT` takes its count from.
pub fn globals(world: &World) -> FxHashSet<Counter> {
    let bodies = world.groups.iter().flatten().filter(|&&id| world.is_own(id)).filter_map(|&id| world.body(id));
    let in_body = |body: &sextant_ir::Body| {
        let pops = body.direct_calls().filter(|call| world.library.operation(call.1) == Operation::Unprotect);
        let parts = |inst: InstId| match body[inst].op {
            Op::Binary { .. } | Op::Cast { .. } => body[inst].op.operands().filter_map(Operand::inst).collect_vec(),
            _ => Vec::new(),
        };
        let sources = sextant_ir::reach(pops.filter_map(|call| call.2.first()?.inst()), parts);
        sources
            .filter_map(|it| if let Op::Load { address } = body[it].op { Counter::of_global(address) } else { None })
            .collect_vec()
    };
    bodies.flat_map(in_body).collect()
}

/// Whether all that a function does is `*counter += 1` or the like.
pub fn only_adds(world: &World, function: FunctionId) -> bool {
    let ops = world.body(function).into_iter().flat_map(|body| &body.insts).map(|inst| &inst.op);
    let ops = ops.filter(|op| !matches!(op, Op::Offset { .. }));
    matches!(ops.collect_tuple(), Some((Op::Load { .. }, Op::Binary { .. }, Op::Store { .. })))
}

/// The numbers that the state of the stack includes.
pub struct Counted {
    /// Each with how many protections one of it stands for.
    pub values: FxHashMap<InstId, i64>,
    pub counters: FxHashSet<Counter>,
    pub has_result: bool,
    /// By their headers.
    pub countings: FxHashMap<BlockId, Counting>,
    pub liveness: Liveness,
}

impl Counted {
    pub fn of(code: &Code, ledgers: &Ledgers, globals: &FxHashSet<Counter>, tie: Option<Tie>) -> Self {
        let (values, countings, liveness) = Default::default();
        let has_result = tie == Some(Tie::Result);
        let mut counted = Self { values, counters: globals.clone(), has_result, countings, liveness };
        counted.counters.extend(tie.and_then(|tie| if let Tie::Counter(counter) = tie { Some(counter) } else { None }));
        let mut uses: Vec<(Operand, i64, BlockId)> = Vec::new();
        for call in code.calls() {
            let (block, arguments) = (code.body.block_of(call), code.arguments(call));
            if code.operation(call) == Operation::Unprotect {
                uses.extend(arguments.iter().map(|&count| (count, 1, block)));
            }
            let outcomes = code.callee(call).and_then(|callee| ledgers.get(&callee)).map_or(&[][..], |it| &it.outcomes);
            for change in outcomes.iter().map(|outcome| &outcome.change) {
                let new_values = change.counters.iter().map(|counter| &counter.1);
                for &(symbol, factor) in new_values.chain([&change.depth]).flat_map(|sum| &sum.terms) {
                    match symbol {
                        Symbol::Param(position) => {
                            uses.extend(arguments.get(position as usize).map(|&it| (it, factor.abs(), block)))
                        }
                        Symbol::Entry(counter) if !change.depth.is_zero() => {
                            counted.counters.extend(counter.outside(code, call))
                        }
                        _ => {}
                    }
                }
            }
        }
        for &block in code.order.blocks.iter().filter(|_| has_result) {
            if let Terminator::Return(Some(result)) = code.body[block].terminator {
                uses.push((result, 1, block));
            }
        }
        counted.close(code, uses);
        if code.calls().any(|call| {
            code.order.may_repeat[code.body.block_of(call).index()] && effect_of(code, ledgers, call).is_some()
        }) {
            counted.add_countings(code, ledgers);
        }
        // A test of a counter tells what it is.
        for &block in &code.order.blocks {
            let subjects =
                code.edges[block.index()].iter().flat_map(|edge| &edge.way.facts).filter_map(|fact| fact.subject);
            let atoms = subjects.filter(|_| !counted.values.is_empty()).flat_map(|subject| sum_of(code, subject).1);
            for inst in
                atoms.filter_map(|atom| atom.0.inst()).filter(|it| counted.values.contains_key(it)).collect_vec()
            {
                counted.liveness.add_use(Value::Inst(inst), block);
            }
        }
        counted
    }

    /// The counter that a load or a store is of.
    pub fn counter_at(&self, code: &Code, step: InstId) -> Option<Counter> {
        let (Op::Load { address } | Op::Store { address, .. }) = code.body[step].op else { return None };
        Some(Counter::of(code, code.values.cell(address))).filter(|counter| self.counters.contains(counter))
    }

    /// The counters that a step may change.
    pub fn changed_by(&self, code: &Code, ledgers: &Ledgers, step: InstId) -> Vec<Counter> {
        if matches!(code.body[step].op, Op::Store { .. }) {
            return self.counter_at(code, step).into_iter().collect();
        }
        let outcomes =
            code.callee(step).and_then(|callee| ledgers.get(&callee)).into_iter().flat_map(|it| &it.outcomes);
        let changed = outcomes.flat_map(|outcome| &outcome.change.counters).filter_map(|it| it.0.outside(code, step));
        changed
            .filter(|counter| self.counters.contains(counter))
            .chain(self.set_by(code, step).into_iter().map(|it| it.0))
            .collect()
    }

    /// The counters that a call sets to constants, as a constructor or a `memset` does.
    pub fn set_by(&self, code: &Code, call: InstId) -> Vec<(Counter, i64)> {
        let given = (0..).zip(code.arguments(call)).filter(|_| !self.counters.is_empty());
        let starts = given.map(|(position, &argument)| (position, code.values.cell(argument)));
        let inside =
            starts.cartesian_product(&self.counters).filter_map(|((position, start), &counter)| match counter {
                Counter::Own(cell) if cell.base == start.base => Some((counter, position, cell.offset - start.offset)),
                _ => None,
            });
        let value = |position: u32, offset: i64| {
            if let (Operation::FillMemory, &[_, Operand::Int(0), Operand::Int(bytes), ..]) =
                (code.operation(call), code.arguments(call))
            {
                return (0..bytes).contains(&offset).then_some(0);
            }
            let body = code.world.body(code.callee(call)?)?;
            body.insts.iter().find_map(|inst| {
                let Op::Store { address, value: Operand::Int(value), .. } = inst.op else { return None };
                let bytes = if let Some(&Op::Offset { bytes, .. }) = body.definition(address) { bytes } else { 0 };
                (body.base_of(address) == Operand::Param(position) && bytes == offset).then_some(value)
            })
        };
        inside.filter_map(|(counter, position, offset)| Some((counter, value(position, offset)?))).collect()
    }

    /// Adds all that some operands are computed from.
    fn close(&mut self, code: &Code, mut uses: Vec<(Operand, i64, BlockId)>) {
        let mut stores =
            code.all_steps().filter(|&it| matches!(code.body[it].op, Op::Store { ty: Ty::Int(_), .. })).collect_vec();
        loop {
            for store in stores.extract_if(.., |&mut store| self.counter_at(code, store).is_some()) {
                uses.extend(code.body[store].op.operands().nth(1).map(|value| (value, 1, code.body.block_of(store))));
            }
            if uses.is_empty() {
                return;
            }
            while let Some((operand, weight, block)) = uses.pop() {
                for (inst, times) in
                    sum_of(code, operand).1.into_iter().filter_map(|(it, times)| Some((it.inst()?, times)))
                {
                    self.liveness.add_use(Value::Inst(inst), block);
                    if self.values.contains_key(&inst) {
                        continue;
                    }
                    let weight = weight.wrapping_mul(times.wrapping_abs());
                    self.values.insert(inst, weight);
                    match &code.body[inst].op {
                        Op::Phi(incoming) => uses.extend(incoming.iter().map(|&(from, it)| (it, weight, from))),
                        &Op::Load { address } => _ = self.counters.insert(Counter::of(code, code.values.cell(address))),
                        op => uses.extend(op.alternatives().map(|it| (it, weight, code.body.block_of(inst)))),
                    }
                }
            }
        }
    }

    /// A loop that protects as much in each round, with no counter, is counted by its index.
    fn add_countings(&mut self, code: &Code, ledgers: &Ledgers) {
        for cycle in &code.flow().loops {
            let Some(counting) = Counting::of(code, ledgers, cycle) else { continue };
            let is_other = |phi: &InstId| *phi != counting.index && matches!(code.body[*phi].op, Op::Phi(_));
            let mut steps = cycle.blocks.iter().flat_map(|block| &code.steps[block.index()]);
            let has_counter =
                code.body[cycle.header].inst_ids().filter(is_other).any(|phi| self.values.contains_key(&phi))
                    || steps.any(|&step| !self.changed_by(code, ledgers, step).is_empty());
            if let Some(rate) = counting.rate.filter(|_| !has_counter) {
                self.close(code, counting.sides.map(|side| (side, 0, counting.test)).into());
                self.values.insert(counting.index, rate);
                self.countings.insert(cycle.header, counting);
            }
        }
    }
}
