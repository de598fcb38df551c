//! The depth of R's protection stack.
//!
//! `depth` follows it through one function as a linear expression, and `outcome` sums that up for the callers, who are
//! then held to it. Once all functions are done, `blame` decides whose fault each imbalance is.

mod blame;
mod bypasses;
mod counters;
mod depth;
mod growth;
mod linear;
mod outcome;

pub use blame::{Amount, Imbalance, ImbalanceKind};
pub use depth::Shift;
pub use growth::{Bound, Growth};

use crate::flow::{Code, Solver, TooWide, World};
use counters::{Counted, Tie};
use linear::Counter;
use outcome::{Ledger, Ledgers};
use rustc_hash::{FxHashMap, FxHashSet};
use sextant_ir::{FunctionId, InstId};

pub struct Stack {
    ledgers: Ledgers,
    global_counters: FxHashSet<Counter>,
}

impl Stack {
    pub fn new(world: &World) -> Self {
        Self { ledgers: Ledgers::default(), global_counters: counters::globals(world) }
    }

    /// Until a recursive function has been followed, a call of it counts as one that doesn't return.
    pub fn await_recursion(&mut self, group: &[FunctionId]) {
        self.ledgers.extend(group.iter().map(|&id| (id, Ledger::default())));
    }

    /// Called between the rounds of a recursion.
    pub fn assume_settled(&mut self, function: FunctionId) {
        self.ledgers.get_mut(&function).into_iter().for_each(Ledger::assume_settled);
    }

    pub fn is_changed_by(&self, function: FunctionId) -> bool {
        self.ledgers.contains_key(&function)
    }

    /// Whether a function that has nothing to do with R may still count protections.
    pub fn may_count(&self, world: &World, function: FunctionId) -> bool {
        let operands = || world.program[function].operands();
        let is_counter = |operand| Counter::of_global(operand).is_some_and(|it| self.global_counters.contains(&it));
        world.is_own(function) && (counters::only_adds(world, function) || operands().any(is_counter))
    }

    /// Gives what each call in the function does to the stack.
    pub fn follow(&mut self, solver: &Solver) -> Result<FxHashMap<InstId, Shift>, TooWide> {
        let code = solver.code;
        let attempt =
            |tie| depth::follow(solver, &self.ledgers, &Counted::of(code, &self.ledgers, &self.global_counters, tie));
        let found = attempt(None).and_then(|(mut ledger, mut shifts)| {
            let is_helper = !ledger.is_settled() || counters::only_adds(code.world, code.id);
            for tie in Tie::candidates(code).into_iter().filter(|_| is_helper) {
                let (other, its_shifts) = attempt(Some(tie))?;
                if other.settled_share() > ledger.settled_share() || ledger.is_neutral() {
                    (ledger, shifts) = (other, its_shifts);
                }
            }
            Ok((ledger, shifts))
        });
        self.ledgers.remove(&code.id);
        let (ledger, shifts) = found?;
        if !ledger.is_neutral() || ledger.has_story() {
            self.ledgers.insert(code.id, ledger);
        }
        Ok(shifts)
    }

    pub fn growths(&self, code: &Code) -> Vec<Growth> {
        growth::all_in(code, &self.ledgers)
    }

    pub fn imbalances(&self, world: &World) -> Vec<Imbalance> {
        blame::all(world, &self.ledgers)
    }
}
