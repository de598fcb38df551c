//! Who owns each block of C's memory and each open file, and which pointers may be null.
//!
//! As with R's objects, each block is followed by itself from the call that makes it, and each pointer that a function is
//! given is followed to make its summary.

mod block;
mod exits;
mod faults;
mod members;
mod nulls;
mod summary;

pub use exits::{Leaving, SkippedCleanup};
pub use faults::{Leak, MemoryFaults, Mismatch, Origin, Reuse, Transient};
pub use members::ForgottenMember;
pub use nulls::{NullCause, NullUse};

use crate::flow::{Bond, Holder, Holders, Known, Slot, Solver, Start, TooWide, Value};
use block::{Block, Life};
use exits::Exits;
use members::Members;
use nulls::Nulls;
use sextant_ir::{InstId, Op, Ty};
use sextant_library::is_object;
use summary::{Family, Summaries, Summary};

#[derive(Default)]
pub struct Memory {
    summaries: Summaries,
    exits: exits::Summaries,
    nulls: nulls::Summaries,
    members: Members,
}

impl Memory {
    pub fn follow(&mut self, solver: &Solver, found: &mut MemoryFaults) -> Result<(), TooWide> {
        let code = solver.code;
        let exits = Exits::of(solver, &self.exits);
        found.skipped.extend(exits.skipped_cleanups());
        let mut summary = Summary::default();
        let follow = |start, block: Block, known, family| {
            let mut life = Life::new(code, &self.summaries, &exits, family);
            solver.follow(&mut life, start, block, known).map(|()| life)
        };
        for call in code.calls() {
            for (holders, family, known) in summary::new_blocks(solver, &self.summaries, call) {
                let life =
                    follow(Start::After(call), Block::new(holders, family != Family::Transient), known, Some(family))?;
                life.returns().for_each(|guard| summary.add_made(family, guard));
                self.members.add_block(&life);
                faults::add(found, &life, Some(call));
            }
        }
        for load in self.released_loads(solver) {
            let (Op::Load { address }, Some(known)) = (&code.body[load].op, solver.known_after(load)) else { continue };
            let holders = [Holder::Value(Value::Inst(load)), Holder::Cell(code.values.cell(*address))];
            let block = Block::new(Holders::of(holders.map(|holder| (holder, Bond::Itself))), false);
            faults::add(found, &follow(Start::After(load), block, known, None)?, None);
        }
        let of_callee = |call| {
            code.callee(call).and_then(|it| self.summaries.get(&it)).into_iter().flat_map(|it| it.fates.keys().copied())
        };
        let params = &code.function.params;
        let is_memory = |slot: &Slot| !matches!(*slot, Slot::Param(at) if is_object(&params[at as usize]));
        for (slot, holder) in
            Slot::inputs(code, of_callee).into_iter().filter(is_memory).filter_map(|it| Some((it, it.inside(code)?)))
        {
            let block = Block::new(Holders::of([(holder, Bond::Itself)]), false);
            // Callers give up on an argument that has no fate.
            let Ok(life) = follow(Start::Entry, block, Known::default(), None) else { continue };
            summary.fates.insert(slot, life.fate(slot));
            faults::add(found, &life, None);
        }
        self.members.add_function(code, &summary, &self.summaries);
        faults::add_foreign_releases(found, solver, &self.summaries);
        let nulls = Nulls::new(solver, &self.nulls, &exits).summarise(&mut found.nulls)?;
        let leaving = exits.summary();
        self.exits.insert(code.id, leaving);
        self.nulls.insert(code.id, nulls);
        self.summaries.insert(code.id, summary);
        Ok(())
    }

    pub fn forgotten_members(&self) -> Vec<ForgottenMember> {
        self.members.forgotten()
    }

    /// The pointers that are read from memory and then released.
    fn released_loads(&self, solver: &Solver) -> Vec<InstId> {
        let code = solver.code;
        let released = code.calls().flat_map(|call| summary::released_by(code, &self.summaries, call));
        let roots = released.filter_map(|(argument, _)| code.source(argument).inst());
        let mut loads: Vec<_> =
            roots.filter(|&it| matches!(code.body[it].op, Op::Load { .. }) && code.body[it].ty == Ty::Ptr).collect();
        loads.dedup();
        loads
    }
}
