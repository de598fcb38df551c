//! Which functions call which.

use crate::{Function, FunctionId, Op, Place, Program};
use rustc_hash::FxHashSet;
use std::collections::VecDeque;

impl Function {
    /// Each call that it makes, with the callee unless that is computed.
    pub fn calls(&self) -> impl Iterator<Item = (Option<FunctionId>, Option<Place>)> {
        let calls = self.body.iter().flat_map(|body| &body.insts).filter(|inst| matches!(inst.op, Op::Call { .. }));
        calls.map(|inst| (inst.op.callee(), inst.place))
    }
}

impl Program {
    /// The places of the fewest direct calls that lead from one function to one that is sought.
    pub fn call_path(&self, from: FunctionId, is_sought: impl Fn(FunctionId) -> bool) -> Option<Vec<Option<Place>>> {
        let mut seen = FxHashSet::from_iter([from]);
        let mut queue = VecDeque::from([(from, Vec::new())]);
        while let Some((function, path)) = queue.pop_front() {
            if is_sought(function) {
                return Some(path);
            }
            for (callee, place) in self[function].calls() {
                queue.extend(
                    callee.filter(|&callee| seen.insert(callee)).map(|callee| (callee, [&path[..], &[place]].concat())),
                );
            }
        }
        None
    }
}
