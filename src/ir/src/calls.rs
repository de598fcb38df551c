//! Which functions call which.

use crate::{Body, Function, FunctionId, Inst, Op, Operand, Paths, Place, Program};

impl Body {
    /// Each call of a function by its name, with the arguments.
    pub fn direct_calls(&self) -> impl Iterator<Item = (&Inst, FunctionId, &[Operand])> {
        self.insts.iter().filter_map(|inst| match &inst.op {
            Op::Call { callee: Operand::Function(callee), arguments } => Some((inst, *callee, &arguments[..])),
            _ => None,
        })
    }

    /// All its operands but the functions that it calls by name.
    pub fn data_operands(&self) -> impl Iterator<Item = Operand> {
        let of_insts = self.insts.iter().flat_map(|inst| inst.op.operands().skip(inst.op.callee().is_some().into()));
        self.blocks.iter().filter_map(|block| block.terminator.operand()).chain(of_insts)
    }
}

impl Function {
    /// Each call that it makes, with the callee unless that is computed.
    pub fn calls(&self) -> impl Iterator<Item = (Option<FunctionId>, Option<Place>)> {
        let calls = self.body.iter().flat_map(|body| &body.insts).filter(|inst| matches!(inst.op, Op::Call { .. }));
        calls.map(|inst| (inst.op.callee(), inst.place))
    }

    pub fn callees(&self) -> impl Iterator<Item = FunctionId> {
        self.calls().filter_map(|(callee, _)| callee)
    }
}

impl Program {
    pub fn function_ids(&self) -> impl Iterator<Item = FunctionId> + use<> {
        (0..self.functions.len() as u32).map(FunctionId)
    }

    /// The nearest function that is sought among those that one calls, with the places of the calls on the way.
    pub fn call_path(
        &self,
        from: FunctionId,
        is_sought: impl Fn(FunctionId) -> bool,
    ) -> Option<(FunctionId, Vec<Place>)> {
        let calls = |caller: FunctionId| self[caller].calls().filter_map(|(callee, at)| Some((callee?, at))).collect();
        let paths = Paths::search(&[from], calls, is_sought);
        Some((paths.goal?, paths.back_from(paths.goal?)?.into_iter().rev().filter_map(|(_, place)| place).collect()))
    }
}
