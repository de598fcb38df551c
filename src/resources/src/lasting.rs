//! C's memory that outlasts a call from R, and the later calls that read it.

use crate::flow::{Code, World};
use crate::site::{At, Site};
use itertools::Itertools;
use rustc_hash::FxHashSet;
use sextant_ir::{Body, FunctionId, GlobalId, InstId, Op, Operand, reach};
use sextant_library::{Effects, Link, Operation};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Shelf {
    Global(GlobalId, i64),
    /// A block that an external pointer or a global leads to.
    Heap,
}

/// What a later call finds in memory.
#[derive(Debug)]
pub struct Leftover {
    /// The global's name.
    pub global: Option<String>,
    /// Where a later call reads the global without having set it.
    pub reader: Option<Site>,
}

impl Shelf {
    pub(crate) fn at(code: &Code, address: Operand) -> Option<Self> {
        let base = code.source(code.body.base_of(address));
        if let Operand::Global(global, offset) = base {
            return Some(Self::Global(global, offset + code.values.cell(address).offset * i64::from(base != address)));
        }
        let block = base.inst()?;
        let is_block = |operand: &Operand| code.source(*operand) == base;
        let is_shelved = |step: InstId| match (&code.body[step].op, code.operation(step)) {
            (Op::Store { address: Operand::Global(..), value, .. }, _) => is_block(value),
            (Op::Call { arguments, .. }, Operation::MakeHandle | Operation::SetHandleField(Link::Head)) => {
                arguments.iter().any(is_block)
            }
            _ => false,
        };
        let is_new = code.facts(block).is_some_and(|facts| facts.releaser().is_some());
        let is_old = code.operation(block) == Operation::HandleField(Link::Head);
        (is_old || (is_new && code.all_steps().any(is_shelved))).then_some(Self::Heap)
    }

    fn accesses(self, body: &Body, is_store: bool) -> impl Iterator<Item = InstId> {
        (0..).map(InstId).zip(&body.insts).filter_map(move |(id, inst)| {
            let (Op::Load { address } | Op::Store { address, .. }) = inst.op else { return None };
            let is_here = match (address, body.base_of(address)) {
                (Operand::Global(global, offset), _) => self == Self::Global(global, offset),
                (_, Operand::Global(global, _)) => matches!(self, Self::Global(own, _) if own == global),
                _ => false,
            };
            (is_here && is_store == matches!(inst.op, Op::Store { .. })).then_some(id)
        })
    }

    fn loads<'a>(
        self,
        world: &'a World,
        functions: impl Iterator<Item = FunctionId> + 'a,
    ) -> impl Iterator<Item = At> + 'a {
        functions.flat_map(move |id| {
            world.body(id).into_iter().flat_map(move |body| self.accesses(body, false)).map(move |it| (id, it))
        })
    }

    /// Whether any function preserves what the global holds, or puts it into an object.
    pub(crate) fn is_kept_elsewhere(self, world: &World) -> bool {
        self.loads(world, world.groups.iter().flatten().copied()).any(|(id, load)| {
            let mut calls = world.body(id).into_iter().flat_map(Body::direct_calls);
            calls.any(|(_, callee, arguments)| {
                let position = arguments.iter().position(|&argument| argument == Operand::Inst(load));
                let is_stored = |position| world.library.operation(callee).stored_argument() == Some(position);
                position.is_some_and(|it| {
                    matches!(world.library.operation(callee), Operation::Preserve(_))
                        || (is_stored(it) && matches!(world.library.operation(callee), Operation::Bind(_)))
                })
            })
        })
    }

    /// `None` if every call that reads the memory may have set it first.
    pub(crate) fn leftover(self, world: &World, writer: FunctionId) -> Option<Leftover> {
        let Self::Global(global, _) = self else { return Some(Leftover { global: None, reader: None }) };
        let program = world.program;
        let called = |start| reach([start], |id: FunctionId| program[id].callees()).collect::<FxHashSet<_>>();
        let stores = |id: &FunctionId| {
            world.body(*id).is_some_and(|body| self.accesses(body, true).any(|it| !is_reset(body, it)))
        };
        let reads = |all: &FxHashSet<FunctionId>| self.loads(world, all.iter().copied()).min();
        let routines: Vec<_> = program.function_ids().filter(|&id| world.traits(id).is_routine).map(called).collect();
        // R code that the writer evaluates may call a reader while the value is still good.
        let evaluates = |id: &FunctionId| world.library.facts(*id).is_some_and(|facts| facts.has(Effects::EVALUATES));
        let calls_back = |all: &FxHashSet<FunctionId>| {
            all.iter().any(evaluates) || all.iter().any(|&id| program[id].calls().any(|it| it.0.is_none()))
        };
        let is_nested = routines.iter().any(|all| all.contains(&writer) && calls_back(all));
        // A callback that sets it may run in any routine.
        let is_callback = |id: &FunctionId| world.traits(*id).is_address_taken && !world.traits(*id).is_routine;
        let is_set_anywhere = program.function_ids().filter(is_callback).flat_map(called).any(|id| stores(&id));
        let is_nested = is_nested || is_set_anywhere;
        let foreign = routines.iter().filter(|all| !is_nested && !all.iter().any(stores)).find_map(reads);
        let reader = foreign.or_else(|| Some((writer, self.cache_test(world, writer)?)))?;
        let name = sextant_ir::source_name(&program[global].name);
        let name = name.rsplit("::").next().and_then(|name| name.rsplit('.').find(|it| it.parse::<u32>().is_err()));
        Some(Leftover { global: name.map(String::from), reader: Some(Site::at(program, reader)) })
    }

    /// The load in `if (cache == NULL) cache = ...`, where nothing ever empties the cache again.
    fn cache_test(self, world: &World, writer: FunctionId) -> Option<InstId> {
        let bodies = world.groups.iter().flatten().filter_map(|&id| world.body(id));
        let (store, body) =
            (bodies.flat_map(|body| self.accesses(body, true)).exactly_one().ok()?, world.body(writer)?);
        let is_tested = |load: &InstId| {
            let mut tests = body.insts.iter().filter(|inst| matches!(inst.op, Op::Compare { .. }));
            tests.any(|test| test.op.operands().contains(&Operand::Inst(*load)))
        };
        self.accesses(body, false).take_while(|&load| load < store).find(is_tested)
    }
}

fn is_reset(body: &Body, store: InstId) -> bool {
    matches!(body[store].op, Op::Store { value: Operand::Null, .. })
}
