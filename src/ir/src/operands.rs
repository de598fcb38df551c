//! Looks up and walks over the parts of instructions, functions and globals.

use crate::{BlockId, Body, Function, FunctionId, Global, GlobalId, InstId, Op, Operand, Piece, Place, Terminator};
use smallvec::SmallVec;

impl Operand {
    pub fn inst(self) -> Option<InstId> {
        if let Operand::Inst(inst) = self { Some(inst) } else { None }
    }

    pub fn global(self) -> Option<GlobalId> {
        if let Operand::Global(global, _) = self { Some(global) } else { None }
    }

    pub fn function(self) -> Option<FunctionId> {
        if let Operand::Function(function) = self { Some(function) } else { None }
    }
}

impl Op {
    /// The function that it calls by name.
    pub fn callee(&self) -> Option<FunctionId> {
        if let Op::Call { callee: Operand::Function(callee), .. } = *self { Some(callee) } else { None }
    }

    /// A call's start with its callee.
    pub fn operands(&self) -> impl Iterator<Item = Operand> + use<> {
        let mut all = SmallVec::<[Operand; 6]>::new();
        self.for_each_operand(|operand| all.push(operand));
        all.into_iter()
    }

    /// The values that a phi or a select chooses from.
    pub fn alternatives(&self) -> impl Iterator<Item = Operand> + use<> {
        self.operands().skip(match self {
            Op::Phi(_) => 0,
            Op::Select { .. } => 1,
            _ => usize::MAX,
        })
    }

    pub fn for_each_operand(&self, mut visit: impl FnMut(Operand)) {
        match self {
            Op::Alloca { count: Operand::Int(1), .. } => {}
            Op::Alloca { count, .. } => visit(*count),
            Op::Cast { value, .. } | Op::Load { address: value } | Op::Extract { aggregate: value, .. } => {
                visit(*value)
            }
            Op::Binary { left, right, .. }
            | Op::Compare { left, right, .. }
            | Op::Store { address: left, value: right, .. }
            | Op::Insert { aggregate: left, value: right, .. } => [*left, *right].into_iter().for_each(visit),
            Op::Select { condition, then, otherwise } => [*condition, *then, *otherwise].into_iter().for_each(visit),
            Op::Phi(incoming) => incoming.iter().for_each(|&(_, value)| visit(value)),
            Op::Offset { base, scaled, .. } => {
                visit(*base);
                scaled.iter().for_each(|&(index, _)| visit(index));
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
            Op::Alloca { count, .. } => visit(count),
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
    pub fn definition(&self, operand: Operand) -> Option<&Op> {
        Some(&self[operand.inst()?].op)
    }

    /// The pointer that an address is an offset from.
    pub fn base_of(&self, address: Operand) -> Operand {
        let inner = |&it: &Operand| if let Op::Offset { base, .. } = *self.definition(it)? { Some(base) } else { None };
        // Code that can't be reached may define a value by itself.
        std::iter::successors(Some(address), inner).take(17).last().unwrap_or(address)
    }

    /// Those of a block's instructions and of its terminator.
    pub fn operands_in(&self, block: BlockId) -> impl Iterator<Item = Operand> {
        self[block].inst_ids().flat_map(|inst| self[inst].op.operands()).chain(self[block].terminator.operand())
    }

    /// What its `return`s give.
    pub fn results(&self) -> impl Iterator<Item = Operand> {
        let terminators = self.blocks.iter().map(|block| &block.terminator);
        terminators.filter_map(|last| if let Terminator::Return(result) = *last { result } else { None })
    }
}

impl Function {
    /// That of one of its instructions, or else its own.
    pub fn place_of(&self, inst: Option<InstId>) -> Option<Place> {
        inst.zip(self.body.as_ref()).and_then(|(inst, body)| body[inst].place).or(self.place)
    }

    pub fn operands(&self) -> impl Iterator<Item = Operand> {
        self.body.iter().flat_map(|body| body.block_ids().flat_map(|block| body.operands_in(block)))
    }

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
    /// Those in its initializer.
    pub fn operands(&self) -> impl Iterator<Item = Operand> {
        self.initializer.iter().flat_map(|contents| &contents.pieces).filter_map(|piece| match piece.1 {
            Piece::Scalar(_, operand) | Piece::Relative(operand) => Some(operand),
            _ => None,
        })
    }

    pub fn for_each_operand_mut(&mut self, mut visit: impl FnMut(&mut Operand)) {
        for (_, piece) in self.initializer.iter_mut().flat_map(|initializer| &mut initializer.pieces) {
            if let Piece::Scalar(_, value) | Piece::Relative(value) = piece {
                visit(value);
            }
        }
    }
}
