//! Walks over the operands of instructions, functions and globals.

use crate::{Body, Function, FunctionId, Global, Op, Operand, Piece, Terminator};

impl Op {
    /// The function that it calls by name.
    pub fn callee(&self) -> Option<FunctionId> {
        if let Op::Call { callee: Operand::Function(callee), .. } = *self { Some(callee) } else { None }
    }

    pub fn for_each_operand(&self, mut visit: impl FnMut(Operand)) {
        match self {
            Op::Phi(incoming) => incoming.iter().for_each(|&(_, value)| visit(value)),
            Op::Select { condition, then, otherwise } => [*condition, *then, *otherwise].into_iter().for_each(visit),
            Op::Binary { left, right, .. } | Op::Compare { left, right, .. } => {
                [*left, *right].into_iter().for_each(visit)
            }
            Op::Cast { value, .. } | Op::Load { address: value } | Op::Extract { aggregate: value, .. } => {
                visit(*value)
            }
            Op::Alloca => {}
            Op::Offset { base, scaled, .. } => {
                visit(*base);
                scaled.iter().for_each(|&(index, _)| visit(index));
            }
            Op::Store { address: target, value, .. } | Op::Insert { aggregate: target, value, .. } => {
                [*target, *value].into_iter().for_each(visit);
            }
            Op::Call { callee, arguments } => {
                visit(*callee);
                arguments.iter().copied().for_each(visit);
            }
            Op::Other { operands, .. } => operands.iter().copied().for_each(visit),
        }
    }

    fn for_each_operand_mut(&mut self, mut visit: impl FnMut(&mut Operand)) {
        match self {
            Op::Alloca => {}
            Op::Cast { value, .. } | Op::Load { address: value } | Op::Extract { aggregate: value, .. } => visit(value),
            Op::Binary { left, right, .. }
            | Op::Compare { left, right, .. }
            | Op::Store { address: left, value: right, .. }
            | Op::Insert { aggregate: left, value: right, .. } => [left, right].into_iter().for_each(visit),
            Op::Select { condition, then, otherwise } => [condition, then, otherwise].into_iter().for_each(visit),
            Op::Phi(incoming) => incoming.iter_mut().map(|(_, value)| value).for_each(visit),
            Op::Offset { base, scaled, .. } => scaled.iter_mut().map(|(index, _)| index).chain([base]).for_each(visit),
            Op::Call { callee, arguments } => arguments.iter_mut().chain([callee]).for_each(visit),
            Op::Other { operands, .. } => operands.iter_mut().for_each(visit),
        }
    }
}

impl Body {
    /// What its `return`s give.
    pub fn results(&self) -> impl Iterator<Item = Operand> {
        self.blocks
            .iter()
            .filter_map(|block| if let Terminator::Return(result) = block.terminator { result } else { None })
    }
}

impl Function {
    pub fn for_each_operand_mut(&mut self, mut visit: impl FnMut(&mut Operand)) {
        let Some(body) = &mut self.body else { return };
        body.insts.iter_mut().for_each(|inst| inst.op.for_each_operand_mut(&mut visit));
        for block in &mut body.blocks {
            if let Terminator::Return(Some(value))
            | Terminator::Branch { condition: value, .. }
            | Terminator::Switch { value, .. } = &mut block.terminator
            {
                visit(value);
            }
        }
    }
}

impl Global {
    pub fn for_each_operand_mut(&mut self, mut visit: impl FnMut(&mut Operand)) {
        for (_, piece) in self.initializer.iter_mut().flat_map(|initializer| &mut initializer.pieces) {
            if let Piece::Scalar(_, value) | Piece::Relative(value) = piece {
                visit(value);
            }
        }
    }
}
