//! Follows what code must acquire and give back: protection from R's garbage collector, and C's memory.
//!
//! It is a dataflow over every function of the package, callees first, each summed up for its callers. It evaluates
//! nothing and has no budget of steps. It says what goes wrong where, and leaves the words and the severity to the rules.

mod flow;
mod lasting;
mod memory;
mod objects;
mod site;
mod stack;

pub use flow::Subject;
pub use lasting::Leftover;
pub use memory::{
    ForgottenMember, Leak, Leaving, MemoryFaults, Mismatch, NullCause, NullUse, Origin, Reuse, SkippedCleanup,
    Transient,
};
pub use objects::{Exposure, Mending, Stored, Stray, Use};
pub use site::Site;
pub use stack::{Amount, Bound, Growth, Imbalance, ImbalanceKind};

use flow::{Code, Solver, TooWide, World};
use memory::Memory;
use objects::Objects;
use sextant_ir::FunctionId;
use stack::Stack;

/// How often the functions of a recursion are followed at most, each time with the summaries of the last.
const ROUNDS: usize = 3;

/// Which analyses to run.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Scope {
    pub protection: bool,
    pub memory: bool,
}

#[derive(Debug, Default)]
pub struct Faults {
    pub imbalances: Vec<Imbalance>,
    pub strays: Vec<Stray>,
    pub growths: Vec<Growth>,
    pub exposures: Vec<Exposure>,
    pub unpreserved: Vec<(Stored, Leftover)>,
    pub memory: MemoryFaults,
    /// The user's functions that have too many states at one place to be followed.
    pub unfollowed: Vec<FunctionId>,
}

impl Faults {
    pub fn find(subject: &Subject, scope: Scope) -> Self {
        let world = World::new(subject);
        let mut analyses =
            Analyses { scope, stack: Stack::new(&world), objects: Objects::default(), memory: Memory::default() };
        let mut faults = Self::default();
        for group in &world.groups {
            analyses.follow_group(&world, group, &mut faults);
        }
        faults.memory.forgotten = analyses.memory.forgotten_members();
        faults.imbalances = analyses.stack.imbalances(&world);
        faults
    }
}

struct Analyses {
    scope: Scope,
    stack: Stack,
    objects: Objects,
    memory: Memory,
}

impl Analyses {
    fn follow_group(&mut self, world: &World, group: &[FunctionId], faults: &mut Faults) {
        let calls_counter = |id: FunctionId| world.program[id].callees().any(|callee| self.stack.is_changed_by(callee));
        let protects = self.scope.protection
            && group
                .iter()
                .any(|&id| world.traits(id).touches_r || self.stack.may_count(world, id) || calls_counter(id));
        let has_memory = self.scope.memory && group.iter().any(|&id| world.is_own(id));
        if !protects && !has_memory {
            return;
        }
        let codes: Vec<Code> = group.iter().filter_map(|&id| Some(Code::new(world, id, world.body(id)?))).collect();
        let solvers: Vec<Solver> = codes.iter().map(Solver::new).collect();
        if protects && world.traits(group[0]).is_recursive {
            self.stack.await_recursion(group);
            for solver in (1..ROUNDS).flat_map(|_| &solvers) {
                _ = self.follow_protection(solver, &mut Faults::default());
                self.stack.assume_settled(solver.code.id);
            }
        }
        for solver in &solvers {
            let (id, is_own) = (solver.code.id, world.is_own(solver.code.id));
            let protection = if protects { self.follow_protection(solver, faults) } else { Ok(()) };
            // A library's own code is trusted with its memory.
            let memory = if has_memory && is_own { self.memory.follow(solver, &mut faults.memory) } else { Ok(()) };
            faults.unfollowed.extend((is_own && protection.and(memory).is_err()).then_some(id));
        }
    }

    fn follow_protection(&mut self, solver: &Solver, faults: &mut Faults) -> Result<(), TooWide> {
        let (code, world) = (solver.code, solver.code.world);
        let shifts = self.stack.follow(solver)?;
        let found = self.objects.follow(solver, &shifts)?;
        if world.is_own(code.id) {
            faults.growths.extend(self.stack.growths(code));
            faults.strays.extend(found.strays);
            faults.exposures.extend(found.exposures);
            let unkept = found.stored.into_iter().filter(|stored| !stored.shelf.is_kept_elsewhere(world));
            faults.unpreserved.extend(unkept.filter_map(|it| it.shelf.leftover(world, code.id).map(|left| (it, left))));
        }
        Ok(())
    }
}
