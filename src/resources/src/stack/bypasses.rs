//! The edges that go past a `PROTECT` or an `UNPROTECT` in a way that often no run takes.

use super::outcome::{Ledgers, effect_of};
use crate::flow::Code;
use rustc_hash::FxHashMap;
use sextant_ir::{BlockId, InstId, Terminator, Ty, reach};

#[derive(Clone, Copy, PartialEq)]
pub enum Bypass {
    /// It passes all the cases of a `switch`.
    Either,
    /// It leaves a loop that protects something in its first round.
    Push,
    /// It passes the `UNPROTECT` of `if (test) UNPROTECT(1);`.
    Pop,
}

pub struct Bypasses(FxHashMap<(BlockId, BlockId), Bypass>);

impl Bypasses {
    pub fn of(code: &Code, ledgers: &Ledgers) -> Self {
        Self(edges(code, ledgers))
    }

    /// `top` made the topmost entry. If every path has made that, no test can stand for it.
    pub fn on(&self, code: &Code, edge: (BlockId, BlockId), top: Option<&InstId>) -> Option<Bypass> {
        let is_certain = || top.is_some_and(|&push| code.dominators().dominates(code.body.block_of(push), edge.0));
        self.0.get(&edge).copied().filter(|&bypass| bypass != Bypass::Pop || !is_certain())
    }
}

fn edges(code: &Code, ledgers: &Ledgers) -> FxHashMap<(BlockId, BlockId), Bypass> {
    let (body, before) = (code.body, |block: BlockId| &code.order.predecessors[block.index()]);
    let effects =
        |block: BlockId| code.steps[block.index()].iter().filter_map(move |&step| effect_of(code, ledgers, step));
    let mut all = FxHashMap::default();
    let changes = |from: BlockId, end: BlockId| {
        let next = |block: BlockId| if block == end { Vec::new() } else { body.normal_successors(block) };
        reach(body.normal_successors(from), next).any(|block| block != end && effects(block).next().is_some())
    };
    for &block in &code.order.blocks {
        match body[block].terminator {
            Terminator::Switch { default, ref cases, .. }
                if before(default).len() > 1 && cases.iter().all(|it| it.1 != default) && changes(block, default) =>
            {
                all.insert((block, default), Bypass::Either);
            }
            Terminator::Jump(join)
                if code.steps[block.index()].len() == 1 && effects(block).any(|by| by.is_some_and(|by| by < 0)) =>
            {
                // The other ways to a shared exit are early returns.
                let is_exit =
                    matches!(body[join].terminator, Terminator::Return(_)) && code.steps[join.index()].is_empty();
                let is_shared = is_exit && (code.function.returns != Ty::Ptr || !body.returns.is_empty());
                let others = before(join).iter().filter(|&&other| other != block && !is_shared);
                all.extend(others.map(|&other| ((other, join), Bypass::Pop)));
            }
            _ => {}
        }
    }
    for cycle in
        code.flow().loops.iter().filter(|cycle| cycle.blocks.iter().any(|&block| effects(block).next().is_some()))
    {
        if cycle.blocks.iter().flat_map(|&block| effects(block)).all(|by| by.is_some_and(|by| by > 0)) {
            all.extend(cycle.exits.iter().map(|&exit| ((cycle.header, exit), Bypass::Push)));
        }
    }
    all
}
