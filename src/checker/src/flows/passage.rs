//! Whether a helper hands an object back with its odd element still in it.

use super::FunctionView;
use sextant_ir::{InstId, Op, Operand};

/// What a function does with an input that it returns.
pub struct Passage<'p> {
    /// For each instruction, whether it carries the input.
    pub carries: &'p [bool],
    /// The function's own tests of it for missing values.
    pub aware: Vec<InstId>,
    /// The calls that may refuse it.
    pub calls: Vec<InstId>,
}

impl Passage<'_> {
    /// `exit` is the last instruction that has the object before it is returned.
    ///
    /// Where the code sets missing values aside without an error, its other checks of the elements are of the rest. A check
    /// of a flag or of a count may be of what was set aside.
    pub fn is_clear(&self, view: &FunctionView, exit: InstId) -> bool {
        let (is_earlier, carries) =
            (view.earlier_than(exit), |it: Operand| it.inst().is_some_and(|it| self.carries[it.index()]));
        let sets_aside = self.aware.iter().any(|&test| is_earlier(test));
        let may_refuse = |value: Operand| match view.body.definition(value) {
            _ if value.inst().is_some_and(|it| self.aware.contains(&it)) => true,
            Some(Op::Phi(_)) if !carries(value) => true,
            _ => !sets_aside && carries(value),
        };
        let mut checks = view.body.block_ids().filter_map(|block| {
            let way = &view.body[block].terminator;
            way.operand().filter(|_| way.successors().iter().any(|&next| !view.flow().is_live(next)))
        });
        let writes = |inst: InstId| matches!(view.body[inst].op, Op::Store { address, .. } if carries(address));
        !self.calls.iter().any(|&call| is_earlier(call))
            && !view.insts().any(writes)
            && !checks.any(|test| test.inst().is_none_or(&is_earlier) && view.mentions(test, &may_refuse))
    }
}
