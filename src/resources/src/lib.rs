//! Follows what code must acquire and give back: protection from R's garbage collector, and C's memory.
//!
//! It is a dataflow over every function of the package, callees first, each summed up for its callers. It evaluates
//! nothing and has no budget of steps. It says what goes wrong where, and leaves the words and the severity to the rules.

mod flow;
mod lasting;
mod objects;
mod site;
mod stack;

pub use lasting::Leftover;
pub use objects::{Exposure, Mending, Stored, Use};
pub use site::Site;
pub use stack::{Amount, Bound, Growth, Imbalance, ImbalanceKind};

use flow::{Code, Solver, TooWide, World};
use objects::Objects;
use sextant_ir::{FunctionId, Program};
use sextant_library::Library;
use sextant_shape::TypeCodes;
use stack::Stack;

/// How often the functions of a recursion are followed at most, each time with the summaries of the last.
const ROUNDS: usize = 3;

#[derive(Debug, Default)]
pub struct Faults {
    pub imbalances: Vec<Imbalance>,
    pub growths: Vec<Growth>,
    pub exposures: Vec<Exposure>,
    pub unpreserved: Vec<(Stored, Leftover)>,
    /// The user's functions that have too many states at one place to be followed.
    pub unfollowed: Vec<FunctionId>,
}

impl Faults {
    /// `routines` are the functions that R calls.
    pub fn find(program: &Program, library: &Library, types: &TypeCodes, routines: &[FunctionId]) -> Self {
        let world = World::new(program, library, types, routines);
        let mut analyses = Analyses { stack: Stack::new(&world), objects: Objects::default() };
        let mut faults = Self::default();
        for group in &world.groups {
            analyses.follow_group(&world, group, &mut faults);
        }
        faults.imbalances = analyses.stack.imbalances(&world);
        faults
    }
}

struct Analyses {
    stack: Stack,
    objects: Objects,
}

impl Analyses {
    fn follow_group(&mut self, world: &World, group: &[FunctionId], faults: &mut Faults) {
        let calls_counter = |id: FunctionId| world.program[id].callees().any(|callee| self.stack.is_changed_by(callee));
        if !group.iter().any(|&id| world.traits(id).touches_r || self.stack.may_count(world, id) || calls_counter(id)) {
            return;
        }
        let codes: Vec<Code> = group.iter().filter_map(|&id| Some(Code::new(world, id, world.body(id)?))).collect();
        let solvers: Vec<Solver> = codes.iter().map(Solver::new).collect();
        if world.is_recursive(group) {
            self.stack.await_recursion(group);
            for _ in 1..ROUNDS {
                solvers.iter().for_each(|solver| _ = self.follow(solver, &mut Faults::default()));
            }
        }
        for solver in &solvers {
            if self.follow(solver, faults).is_err() && world.is_own(solver.code.id) {
                faults.unfollowed.push(solver.code.id);
            }
        }
    }

    fn follow(&mut self, solver: &Solver, faults: &mut Faults) -> Result<(), TooWide> {
        let (code, world) = (solver.code, solver.code.world);
        let shifts = self.stack.follow(solver)?;
        let found = self.objects.follow(solver, &shifts)?;
        if world.is_own(code.id) {
            faults.growths.extend(self.stack.growths(code));
            faults.exposures.extend(found.exposures);
            let unkept = found.stored.into_iter().filter(|stored| !stored.shelf.is_kept_elsewhere(world));
            faults.unpreserved.extend(unkept.filter_map(|it| it.shelf.leftover(world, code.id).map(|left| (it, left))));
        }
        Ok(())
    }
}
