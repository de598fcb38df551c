//! One function, prepared for the dataflow.

use super::conditions::{Passage, Reader, Way};
use super::known::Known;
use super::liveness::Liveness;
use super::mask::Mask;
use super::needs::{self, Aspect, Source};
use super::order::Order;
use super::values::{Base, Number, Value, Values, copied};
use super::world::World;
use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};
use sextant_ir::{
    BlockId, Body, ControlFlow, Dominators, Function, FunctionId, InstId, Loop, Op, Operand, Terminator, Ty,
};
use sextant_library::{Facts, Operation};
use smallvec::SmallVec;
use std::cell::OnceCell;

pub struct Code<'a> {
    pub world: &'a World<'a>,
    pub id: FunctionId,
    pub function: &'a Function,
    pub body: &'a Body,
    pub order: Order,
    pub values: Values,
    /// For each block, its loads, stores, calls and choices.
    pub steps: Vec<Vec<InstId>>,
    /// For each block, the edges that are taken if nothing is thrown.
    pub edges: Vec<Vec<Passage>>,
    pub unwinding: FxHashMap<BlockId, Passage>,
    pub choices: FxHashMap<InstId, Vec<Passage>>,
    /// For each number, one more than the last rank at which it is asked about.
    needed_until: Vec<u32>,
    liveness: OnceCell<Liveness>,
    flow: OnceCell<ControlFlow>,
    dominators: OnceCell<Dominators>,
    loop_ends: OnceCell<FxHashSet<BlockId>>,
    lent: OnceCell<FxHashSet<Value>>,
}

impl<'a> Code<'a> {
    pub fn new(world: &'a World<'a>, id: FunctionId, body: &'a Body) -> Self {
        let (function, order) = (&world.program[id], Order::of(world, body));
        let values = Values::of(world, function, body, &order);
        let (steps, edges, unwinding, choices, needed_until, liveness, flow, lent, dominators, loop_ends) =
            Default::default();
        let mut code = Self {
            world,
            id,
            function,
            body,
            order,
            values,
            steps,
            edges,
            unwinding,
            choices,
            needed_until,
            liveness,
            flow,
            lent,
            dominators,
            loop_ends,
        };
        code.steps.resize_with(body.blocks.len(), Vec::new);
        code.edges.resize_with(body.blocks.len(), Vec::new);
        for block in code.order.blocks.clone() {
            code.add_steps(block);
            code.add_edges(block);
        }
        let choices =
            |block: BlockId| code.steps[block.index()].iter().filter_map(|step| code.choices.get(step)).flatten();
        let passages = |block: BlockId| code.edges[block.index()].iter().chain(choices(block)).collect_vec();
        let blocks = code.order.blocks.iter().map(|&block| (block, passages(block))).collect_vec();
        code.needed_until = needs::find(world, function, body, &mut code.values, &blocks);
        code
    }

    pub fn flow(&self) -> &ControlFlow {
        self.flow.get_or_init(|| ControlFlow::of(self.body))
    }

    pub fn dominators(&self) -> &Dominators {
        self.dominators.get_or_init(|| Dominators::of(self.body))
    }

    pub fn arguments(&self, call: InstId) -> &'a [Operand] {
        if let Op::Call { arguments, .. } = &self.body[call].op { arguments } else { &[] }
    }

    pub fn callee(&self, call: InstId) -> Option<FunctionId> {
        self.world.callee(self.body, call)
    }

    pub fn facts(&self, call: InstId) -> Option<&'a Facts> {
        self.world.library.facts(self.callee(call)?)
    }

    pub fn operation(&self, call: InstId) -> Operation {
        self.world.operation(self.body, call)
    }

    pub fn all_steps(&self) -> impl Iterator<Item = InstId> {
        self.order.blocks.iter().flat_map(|block| &self.steps[block.index()]).copied()
    }

    pub fn calls(&self) -> impl Iterator<Item = InstId> {
        self.all_steps().filter(|&step| matches!(self.body[step].op, Op::Call { .. }))
    }

    pub fn may_return_after(&self, inst: InstId) -> bool {
        self.order.may_return[self.body.block_of(inst).index()]
    }

    /// The operand behind any casts and copies.
    pub fn source(&self, operand: Operand) -> Operand {
        let before = |it: &Operand| copied(self.world, self.body, it.inst()?);
        std::iter::successors(Some(operand), before).take(16).last().unwrap_or(operand)
    }

    /// For a pointer.
    pub fn is_live(&self, value: Value, block: BlockId) -> bool {
        self.liveness.get_or_init(|| self.pointer_uses()).is_live(self.body, &self.order, value, block)
    }

    /// Whether the address of a variable is stored or mixed with another, so that not all its uses can be seen.
    pub fn is_lent(&self, alloca: InstId) -> bool {
        let handed = |op: &Op| match *op {
            Op::Store { value, .. } => SmallVec::<[Operand; 4]>::from_elem(value, 1),
            Op::Offset { base, ref scaled, .. } if !scaled.is_empty() => SmallVec::from_elem(base, 1),
            _ => op.alternatives().collect(),
        };
        let all = || self.body.insts.iter().flat_map(|inst| handed(&inst.op)).filter_map(|it| self.values.root(it));
        self.lent.get_or_init(|| all().map(|root| root.0).collect()).contains(&Value::Inst(alloca))
    }

    /// The name of the first variable that receives a value.
    pub fn variable(&self, value: Value) -> Option<&'a str> {
        if let Value::Param(position) = value {
            return self.function.params[position as usize].name.as_deref();
        }
        let is_users = |place: sextant_ir::Place| self.world.program.is_users(place.file);
        let mut named = self.body.variables.iter().filter(|variable| variable.place.is_none_or(is_users));
        named.find(|it| self.values.root(Operand::Inst(it.value)) == Some((value, false))).map(|it| it.name.as_str())
    }

    pub fn is_needed(&self, number: Number) -> bool {
        self.needed_until[number.index()] > 0
    }

    /// False if the passage can't be taken.
    pub fn assume(&self, passage: &Passage, known: &mut Known) -> bool {
        passage.way.facts.iter().all(|fact| known.assume(&self.values, fact.number, fact.mask))
    }

    /// Hands on what is known of the phis' operands, and forgets what is stale or never asked again.
    pub fn carry(&self, passage: &Passage, known: &mut Known) {
        let sources = passage.copies.iter().flat_map(|&(to, from)| self.sources(to, from));
        let mask = |source| match source {
            Source::Number(number) => known.get(&self.values, number),
            Source::Above(number) => Mask::above(0) | Mask::ANY.when(known.get(&self.values, number).admits_negative()),
            Source::Mask(mask) => mask,
        };
        let copies: SmallVec<[_; 4]> =
            sources.filter(|it| self.is_needed(it.0)).map(|(to, source)| (to, mask(source))).collect();
        if let Some(block) = passage.to {
            let earliest = self.order.earliest[block.index()];
            known.forget(|it| {
                self.needed_until[it.index()] <= earliest || self.values.about(it).blocks.contains(&block)
            });
        }
        copies.into_iter().for_each(|(to, mask)| known.set(&self.values, to, mask));
    }

    /// What is known of a phi or a select, and where each part of that comes from if it receives an operand.
    pub fn sources(&self, to: InstId, from: Operand) -> SmallVec<[(Number, Source); 2]> {
        let (to, is_new) =
            (self.values.number(Operand::Inst(to)), needs::is_new(self.world, self.body, &self.values, from));
        let source = |aspect: Aspect| {
            Some((aspect.of(&self.values, to)?, aspect.source(&self.values, self.values.number(from), is_new)))
        };
        Aspect::all(&self.values, to).filter_map(source).collect()
    }

    /// Forgets what a store or a call may change.
    pub fn overwrite(&self, step: InstId, known: &mut Known) {
        let values = &self.values;
        match self.body[step].op {
            Op::Store { address, value, .. } => {
                let (cell, mask) = (values.cell(address), known.get(values, values.number(value)));
                known.forget(|it| values.about(it).reads.contains(&cell));
                let is_private = matches!(values.base(cell), Base::Local(alloca) if !self.is_lent(alloca));
                values.content(cell).filter(|_| is_private).into_iter().for_each(|it| known.set(values, it, mask));
            }
            Op::Call { ref arguments, .. } if self.callee(step).is_none_or(|it| !self.world.traits(it).is_reader) => {
                for cell in arguments.iter().map(|&argument| values.cell(argument)) {
                    if matches!(values.base(cell), Base::Local(_) | Base::Global(_)) {
                        known.forget(|it| values.about(it).reads.iter().any(|read| read.base == cell.base));
                    }
                }
            }
            _ => {}
        }
    }

    fn reader(&mut self) -> Reader<'_> {
        Reader { world: self.world, body: self.body, values: &mut self.values }
    }

    fn add_steps(&mut self, block: BlockId) {
        for inst in (self.body[block].insts.start..self.order.ends[block.index()]).map(InstId) {
            let (condition, sides) = match (&self.body[inst].op, self.body[inst].ty) {
                (Op::Load { .. } | Op::Store { .. } | Op::Call { .. }, _) => {
                    self.steps[block.index()].push(inst);
                    continue;
                }
                (&Op::Select { condition, then, otherwise }, Ty::Ptr | Ty::Int(_)) => (condition, [otherwise, then]),
                _ => continue,
            };
            let mut passages = Vec::new();
            for (side, holds) in sides.into_iter().zip([false, true]) {
                let passage = |way| Passage { to: None, way, copies: SmallVec::from_elem((inst, side), 1) };
                passages.extend(self.reader().ways(condition, holds).into_iter().map(passage));
            }
            self.choices.insert(inst, passages);
            self.steps[block.index()].push(inst);
        }
    }

    fn passage(&self, from: BlockId, to: BlockId, way: Way) -> Passage {
        let phis = self.body[to].inst_ids().map_while(|inst| match &self.body[inst].op {
            Op::Phi(incoming) => Some((inst, incoming)),
            _ => None,
        });
        let chosen = phis.filter(|&(phi, _)| copied(self.world, self.body, phi).is_none());
        let copies = chosen.filter_map(|(phi, incoming)| Some((phi, incoming.iter().find(|it| it.0 == from)?.1)));
        Passage { to: Some(to), way, copies: copies.collect() }
    }

    fn add_edges(&mut self, block: BlockId) {
        let body = self.body;
        if let Terminator::Invoke { unwind, .. } = body[block].terminator {
            self.unwinding.insert(block, self.passage(block, unwind, Way::default()));
        }
        let mut ways: Vec<(BlockId, Way)> = match body[block].terminator {
            _ if self.order.stops[block.index()] => Vec::new(),
            Terminator::Branch { condition, then, otherwise } => {
                let sides =
                    [(then, true), (otherwise, false)].map(|(to, holds)| (to, self.reader().ways(condition, holds)));
                sides.into_iter().flat_map(|(to, ways)| ways.into_iter().map(move |way| (to, way))).collect()
            }
            Terminator::Switch { value, ref cases, default } => {
                let targets = cases.iter().map(|case| case.1).chain([default]).unique().collect_vec();
                let labels = |to: BlockId| cases.iter().map(|case| (case.0, case.1 == to)).collect_vec();
                targets.into_iter().map(|to| (to, self.reader().switched(value, &labels(to), to == default))).collect()
            }
            _ => body.normal_successors(block).into_iter().map(|to| (to, Way::default())).collect(),
        };
        // A loop that waits for memory to change would seem never to end.
        let is_in_memory = |way: &Way| way.facts.iter().any(|fact| self.values.about(fact.number).is_in_memory);
        if self.order.may_repeat[block.index()] && ways.iter().any(|it| is_in_memory(&it.1)) && self.may_end_loop(block)
        {
            ways.iter_mut().for_each(|it| it.1.facts.retain(|fact| !self.values.about(fact.number).is_in_memory));
        }
        self.edges[block.index()] = ways.into_iter().map(|(to, way)| self.passage(block, to, way)).collect();
    }

    fn may_end_loop(&self, block: BlockId) -> bool {
        let ends = |cycle: &Loop| {
            let leaves = |from: &BlockId| self.body.normal_successors(*from).iter().any(|to| cycle.exits.contains(to));
            cycle.blocks.iter().copied().filter(leaves).collect_vec()
        };
        self.loop_ends.get_or_init(|| self.flow().loops.iter().flat_map(ends).collect()).contains(&block)
    }

    fn pointer_uses(&self) -> Liveness {
        let mut liveness = Liveness::default();
        let is_pointer = |value: Value| match value {
            Value::Param(position) => self.function.params[position as usize].ty == Ty::Ptr,
            Value::Inst(inst) => self.body[inst].ty == Ty::Ptr,
        };
        let mut add = |operand, block| {
            let root = self.values.root(operand).filter(|root| is_pointer(root.0));
            root.into_iter().for_each(|(value, _)| liveness.add_use(value, block));
        };
        for &block in &self.order.blocks {
            for inst in self.body[block].inst_ids() {
                match &self.body[inst].op {
                    Op::Phi(incoming) => incoming.iter().for_each(|&(from, operand)| add(operand, from)),
                    op => op.for_each_operand(|operand| add(operand, block)),
                }
            }
            self.body[block].terminator.operand().into_iter().for_each(|operand| add(operand, block));
            self.edges[block.index()]
                .iter()
                .flat_map(|edge| &edge.way.matches)
                .for_each(|it| add(it.0.operand(), block));
        }
        liveness
    }
}
