//! One call of a function that is being evaluated.

use crate::order::OpenGroup;
use sextant_context::join::Flow;
use sextant_ir::Loop;
use sextant_ir::{Body, FunctionId};
use sextant_slice::Plan;
use sextant_state::{ObjectId, Value};

/// How a block's branch went when it was last evaluated.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum BranchOutcome {
    Unvisited,
    Decided,
    Open,
}

/// Registers are shared by all paths: in SSA form, a value is valid wherever it can be named.
pub(crate) struct Frame<'code> {
    pub function: FunctionId,
    pub body: &'code Body,
    pub plan: &'code Plan,
    pub registers: Vec<Value>,
    pub waiting: Vec<Option<Flow>>,
    pub outcomes: Vec<BranchOutcome>,
    /// The loops that couldn't be unrolled, which isn't tried again.
    pub rolled: Vec<bool>,
    /// Likewise those that took too many steps.
    pub costly: Vec<bool>,
    pub arguments: Vec<Value>,
    pub locals: Vec<ObjectId>,
    pub groups: Vec<OpenGroup>,
    /// The call is part of an operand whose accesses are noted.
    pub is_in_operand: bool,
    pub returned: Option<Flow>,
}

impl<'code> Frame<'code> {
    pub fn new(function: FunctionId, body: &'code Body, plan: &'code Plan, arguments: &[Value]) -> Self {
        Frame {
            function,
            body,
            plan,
            registers: vec![Value::Nothing; body.insts.len()],
            waiting: vec![None; body.blocks.len()],
            outcomes: vec![BranchOutcome::Unvisited; body.blocks.len()],
            rolled: vec![false; plan.loops.len()],
            costly: vec![false; plan.loops.len()],
            arguments: arguments.to_vec(),
            locals: Vec::new(),
            groups: Vec::new(),
            is_in_operand: false,
            returned: None,
        }
    }

    pub fn take_exits(&mut self, cycle: &Loop) -> Vec<Option<Flow>> {
        cycle.exits.iter().map(|exit| self.waiting[exit.index()].take()).collect()
    }

    /// Clears away what an evaluation that was given up has left.
    pub fn drop_flows(&mut self, cycle: &Loop) {
        cycle.blocks.iter().chain(&cycle.exits).for_each(|block| self.waiting[block.index()] = None);
    }
}
