//! Who calls each function by its name.

use super::At;
use rustc_hash::FxHashSet;
use sextant_ir::{FunctionId, InstId, Operand, Program, reach};

pub struct CallGraph {
    calls: Vec<Vec<At>>,
    /// The functions that take each one's address.
    holders: Vec<Vec<FunctionId>>,
}

impl CallGraph {
    pub fn of(program: &Program) -> Self {
        let count = program.functions.len();
        let (mut calls, mut holders) = (vec![Vec::new(); count], vec![Vec::new(); count]);
        for (function, body) in program.function_ids().filter_map(|id| Some((id, program[id].body.as_ref()?))) {
            for (inst, callee) in (0..).map(InstId).zip(&body.insts).filter_map(|it| Some((it.0, it.1.op.callee()?))) {
                calls[callee.index()].push((function, inst));
            }
            body.data_operands().filter_map(Operand::function).for_each(|held| holders[held.index()].push(function));
        }
        CallGraph { calls, holders }
    }

    pub fn of_function(&self, function: FunctionId) -> &[At] {
        &self.calls[function.index()]
    }

    /// Those that are sought, and those that call one at any remove.
    pub fn leading_to(&self, is_sought: impl Fn(FunctionId) -> bool) -> FxHashSet<FunctionId> {
        reach(self.among(is_sought), |function| self.callers(function)).collect()
    }

    /// Likewise, but to take a function's address counts as a call.
    pub fn perhaps_leading_to(&self, is_sought: impl Fn(FunctionId) -> bool) -> FxHashSet<FunctionId> {
        let users = |function: FunctionId| self.callers(function).chain(self.holders[function.index()].iter().copied());
        reach(self.among(is_sought), users).collect()
    }

    fn among(&self, is_sought: impl Fn(FunctionId) -> bool) -> impl Iterator<Item = FunctionId> {
        (0..self.calls.len() as u32).map(FunctionId).filter(move |&function| is_sought(function))
    }

    fn callers(&self, function: FunctionId) -> impl Iterator<Item = FunctionId> {
        self.of_function(function).iter().map(|call| call.0)
    }
}
