//! A function's blocks and instructions.

use crate::constant::Constants;
use crate::debug::DebugInfo;
use crate::order;
use crate::raw::{self, IntPredicate, Mention, MetadataRef, Opcode, Opcode::*, ValueKind, ValueRef};
use crate::returns;
use crate::threads;
use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};
use sextant_ir::{
    BinaryOp, Block, BlockId, Body, CastOp, FileId, Inst, InstId, Op, Operand, OrderMark, Place, Predicate, Terminator,
    Ty,
};
use std::cell::RefCell;

/// The intrinsics that compute nothing and the functions that `threads` adds, with their names.
pub type Markers = FxHashMap<ValueRef, String>;

pub fn is_marker(name: &str) -> bool {
    [
        "llvm.dbg.",
        "llvm.lifetime.",
        "llvm.assume",
        "llvm.experimental.noalias.scope.decl",
        order::MARK,
        returns::MARKER,
        threads::PREFIX,
    ]
    .iter()
    .any(|prefix| name.starts_with(prefix))
}

/// A debug marker for one of the function's own variables.
pub struct Binding {
    pub variable: MetadataRef,
    /// The parameter that it receives, if that is what it receives.
    pub param: Option<u32>,
}

pub fn lower(
    function: ValueRef,
    home: Option<FileId>,
    constants: &Constants,
    markers: &Markers,
    debug: &mut DebugInfo,
) -> (Body, Vec<Binding>) {
    let mut lowering = Lowering::new(function, constants, markers, 0);
    let lowered = lowering.body(home, debug, Vec::new());
    let hidden = lowering.hidden.take();
    if hidden.is_empty() {
        return lowered;
    }
    // An address inside an opaque constant must still be seen to escape, so a first instruction names them all.
    let op = Op::Other { operands: hidden, writes: false, by_threads: false };
    lowering = Lowering::new(function, constants, markers, 1);
    lowering.body(home, debug, vec![Inst { op, ty: Ty::Void, place: None }])
}

struct Lowering<'a> {
    function: ValueRef,
    constants: &'a Constants,
    markers: &'a Markers,
    values: FxHashMap<ValueRef, Operand>,
    blocks: FxHashMap<raw::BlockRef, BlockId>,
    hidden: RefCell<Vec<Operand>>,
}

impl<'a> Lowering<'a> {
    fn new(function: ValueRef, constants: &'a Constants, markers: &'a Markers, first_id: u32) -> Self {
        let blocks = function.function_blocks().zip((0..).map(BlockId)).collect();
        let mut lowering =
            Lowering { function, constants, markers, values: <_>::default(), blocks, hidden: <_>::default() };
        let insts = function.function_insts().filter(|&inst| lowering.is_kept(inst));
        let params = function.function_params().zip((0..).map(Operand::Param));
        lowering.values = insts.zip((first_id..).map(InstId).map(Operand::Inst)).chain(params).collect();
        lowering
    }

    fn marker(&self, inst: ValueRef) -> Option<&str> {
        (inst.inst_opcode() == LLVMCall).then(|| self.markers.get(&inst.call_target()))?.map(String::as_str)
    }

    fn is_kept(&self, inst: ValueRef) -> bool {
        !matches!(inst.inst_opcode(), LLVMRet | LLVMBr | LLVMSwitch | LLVMIndirectBr | LLVMResume | LLVMUnreachable)
            && self.marker(inst).is_none_or(|name| name.starts_with(threads::PREFIX))
    }

    fn body(&self, home: Option<FileId>, debug: &mut DebugInfo, insts: Vec<Inst>) -> (Body, Vec<Binding>) {
        let mut body = Body { insts, ..Body::default() };
        let (mut bindings, mut named) = (Vec::new(), FxHashSet::default());
        let (mut start, mut inlined) = (0, FxHashMap::<MetadataRef, (usize, Vec<Place>)>::default());
        let mut place_of = |inst, debug: &mut DebugInfo| {
            let (place, scope) = debug.inst_place(inst, home);
            let count = inlined.len();
            scope.into_iter().for_each(|scope| inlined.entry(scope).or_insert((count, Vec::new())).1.extend(place));
            place
        };
        for block in self.function.function_blocks() {
            for inst in block.insts() {
                let marker = self.marker(inst);
                let is_own = |mention: &Mention| mention.location.is_some_and(|at| at.location_inlined_at().is_none());
                for Mention { variable, holder, .. } in raw::mentions(inst, marker, &debug.nodes).filter(is_own) {
                    let value = holder.and_then(|holder| self.values.get(&holder).copied());
                    let param = if let Some(Operand::Param(index)) = value { Some(index) } else { None };
                    bindings.push(Binding { variable, param });
                    match value {
                        Some(Operand::Inst(value)) if named.insert((variable, Some(value), None)) => {
                            body.variables.extend(debug.variable(variable, value));
                        }
                        Some(Operand::Param(index)) if named.insert((variable, None, param)) => {
                            body.param_variables.extend(debug.variable(variable, index));
                        }
                        _ => {}
                    }
                }
                if marker == Some(order::MARK) {
                    body.order_marks.extend(self.order_mark(inst, self.blocks[&block], body.insts.len() as u32));
                }
                if self.is_kept(inst) {
                    let ty = self.constants.ty(inst.ty());
                    body.insts.push(Inst { op: self.op(inst, ty), ty, place: place_of(inst, debug) });
                } else if marker == Some(returns::MARKER) {
                    body.returns.extend(place_of(inst, debug).map(|place| (self.blocks[&block], place)));
                }
            }
            let (end, last) = (body.insts.len() as u32, block.terminator());
            let place = place_of(last, debug);
            body.blocks.push(Block { insts: start..end, terminator: self.terminator(last), place });
            start = end;
        }
        let scopes = inlined.into_iter().sorted_by_key(|scope| scope.1.0);
        body.inlined = scopes.filter_map(|(scope, it)| Some((debug.scope_symbol(scope)?, it.1))).collect();
        (body, bindings)
    }

    fn order_mark(&self, call: ValueRef, block: BlockId, before: u32) -> Option<OrderMark> {
        let numbers = call.operands().map(|number| self.constants.operand(number)).next_tuple()?;
        let (Operand::Int(group), Operand::Int(operand)) = numbers else { return None };
        Some(OrderMark { group: group as u32, operand: operand.try_into().ok(), block, before })
    }

    fn operand(&self, value: ValueRef) -> Operand {
        let operand = self.values.get(&value).copied().unwrap_or_else(|| self.constants.operand(value));
        if operand == Operand::Opaque {
            self.constants.addresses_in(value, &mut self.hidden.borrow_mut());
        }
        operand
    }

    fn op(&self, inst: ValueRef, ty: Ty) -> Op {
        let operand = |index| self.operand(inst.operand(index));
        let type_of = |index| self.constants.ty(inst.operand(index).ty());
        let operands = || inst.operands().map(|value| self.operand(value)).collect();
        let other = |writes| Op::Other { operands: operands(), writes, by_threads: false };
        let incoming = |index| (self.blocks[&inst.phi_block(index)], operand(index));
        let field_offset = || {
            let start = (0, inst.operand(0).ty());
            let step = |(offset, ty), index: u32| {
                let (inner, member) = self.constants.member(ty, index.into());
                (offset + inner as u32, member)
            };
            inst.field_indices().into_iter().fold(start, step).0
        };
        match inst.inst_opcode() {
            LLVMPHI => Op::Phi((0..inst.operand_count()).map(incoming).collect()),
            LLVMAlloca => Op::Alloca { bytes: inst.alloca_type().stride(&self.constants.target), count: operand(0) },
            LLVMLoad => Op::Load { address: operand(0) },
            LLVMStore => Op::Store { address: operand(1), value: operand(0), ty: type_of(0) },
            LLVMCall if let Some(name) = self.marker(inst) => {
                Op::Other { operands: vec![operand(0)], writes: name.starts_with(threads::FORGET), by_threads: true }
            }
            LLVMCall | LLVMInvoke if inst.call_target().kind() != ValueKind::LLVMInlineAsmValueKind => Op::Call {
                callee: self.operand(inst.call_target()),
                arguments: (0..inst.call_argument_count()).map(operand).collect(),
            },
            LLVMExtractValue if let Some(op) = self.checked_product(inst.operand(0), field_offset()) => op,
            LLVMExtractValue => Op::Extract { aggregate: operand(0), offset: field_offset() },
            LLVMInsertValue => {
                Op::Insert { aggregate: operand(0), offset: field_offset(), value: operand(1), ty: type_of(1) }
            }
            LLVMSelect if type_of(0) == Ty::Int(1) => {
                Op::Select { condition: operand(0), then: operand(1), otherwise: operand(2) }
            }
            LLVMCall | LLVMInvoke | LLVMCallBr | LLVMAtomicRMW | LLVMAtomicCmpXchg | LLVMVAArg => other(true),
            _ if matches!(ty, Ty::Other(_)) || (inst.operand_count() > 0 && matches!(type_of(0), Ty::Other(_))) => {
                other(false)
            }
            LLVMGetElementPtr => {
                let (bytes, scaled) = self.constants.offset(inst);
                let scaled = scaled.into_iter().map(|(index, stride)| (self.operand(index), stride)).collect();
                Op::Offset { base: operand(0), bytes, scaled }
            }
            LLVMICmp | LLVMFCmp => {
                Op::Compare { predicate: predicate(inst), left: operand(0), right: operand(1), ty: type_of(0) }
            }
            LLVMFNeg => Op::Binary { op: BinaryOp::Sub, left: Operand::Float(0.0), right: operand(0), no_wrap: false },
            opcode => match (binary_op(inst, opcode), cast_op(inst, opcode)) {
                (Some((op, no_wrap)), _) => Op::Binary { op, left: operand(0), right: operand(1), no_wrap },
                (_, Some(op)) => Op::Cast { op, value: operand(0), from: type_of(0) },
                _ => other(false),
            },
        }
    }

    /// `new[]` multiplies its count by a constant in one call that also tells whether that overflows.
    fn checked_product(&self, call: ValueRef, offset: u32) -> Option<Op> {
        let is_call = call.kind() == ValueKind::LLVMInstructionValueKind && call.inst_opcode() == LLVMCall;
        (is_call && call.call_target().name() == "llvm.umul.with.overflow.i64").then_some(())?;
        let (left, right @ Operand::Int(factor @ 2..)) = (self.operand(call.operand(0)), self.operand(call.operand(1)))
        else {
            return None;
        };
        let predicate = Predicate { greater: true, unsigned: true, ..Predicate::default() };
        Some(match offset {
            0 => Op::Binary { op: BinaryOp::Mul, left, right, no_wrap: false },
            _ => {
                Op::Compare { predicate, left, right: Operand::Int((u64::MAX / factor as u64) as i64), ty: Ty::Int(64) }
            }
        })
    }

    fn terminator(&self, inst: ValueRef) -> Terminator {
        let targets: Vec<_> = inst.terminator_successors().map(|block| self.blocks[&block]).collect();
        match (inst.inst_opcode(), &targets[..]) {
            (LLVMRet, _) => Terminator::Return(inst.operands().next().map(|value| self.operand(value))),
            (LLVMUnreachable, _) => Terminator::Unreachable,
            (LLVMBr, &[target]) => Terminator::Jump(target),
            (LLVMBr, &[then, otherwise]) => {
                Terminator::Branch { condition: self.operand(inst.branch_condition()), then, otherwise }
            }
            (LLVMInvoke, &[normal, unwind]) => Terminator::Invoke { normal, unwind },
            (LLVMSwitch, &[default, ref others @ ..]) => {
                let case = |(&target, successor)| match self.operand(raw::case_value(inst, successor)) {
                    Operand::Int(value) => Some((value, target)),
                    _ => None,
                };
                match others.iter().zip(1..).map(case).collect() {
                    Some(cases) => Terminator::Switch { value: self.operand(inst.operand(0)), cases, default },
                    None => Terminator::AnyOf(targets),
                }
            }
            (_, []) => Terminator::Resume,
            _ => Terminator::AnyOf(targets),
        }
    }
}

fn binary_op(inst: ValueRef, opcode: Opcode) -> Option<(BinaryOp, bool)> {
    let op = match opcode {
        LLVMOr if inst.or_is_disjoint() => return Some((BinaryOp::Add, true)),
        LLVMAdd | LLVMFAdd => BinaryOp::Add,
        LLVMSub | LLVMFSub => BinaryOp::Sub,
        LLVMMul | LLVMFMul => BinaryOp::Mul,
        LLVMSDiv | LLVMFDiv => BinaryOp::Div,
        LLVMSRem | LLVMFRem => BinaryOp::Rem,
        LLVMUDiv => BinaryOp::UnsignedDiv,
        LLVMURem => BinaryOp::UnsignedRem,
        LLVMShl => BinaryOp::ShiftLeft,
        LLVMAShr => BinaryOp::ShiftRight,
        LLVMLShr => BinaryOp::UnsignedShiftRight,
        LLVMAnd => BinaryOp::And,
        LLVMOr => BinaryOp::Or,
        LLVMXor => BinaryOp::Xor,
        _ => return None,
    };
    Some((op, matches!(opcode, LLVMAdd | LLVMSub | LLVMMul | LLVMShl) && inst.arithmetic_is_nsw()))
}

fn cast_op(inst: ValueRef, opcode: Opcode) -> Option<CastOp> {
    Some(match opcode {
        LLVMTrunc => CastOp::Truncate,
        LLVMZExt if !inst.zext_is_non_negative() => CastOp::ZeroExtend,
        LLVMZExt | LLVMSExt => CastOp::SignExtend,
        LLVMFPToSI => CastOp::FloatToSigned,
        LLVMFPToUI => CastOp::FloatToUnsigned,
        LLVMSIToFP => CastOp::SignedToFloat,
        LLVMUIToFP => CastOp::UnsignedToFloat,
        LLVMFPTrunc | LLVMFPExt => CastOp::FloatResize,
        // Between a pointer and a narrower integer, the bits don't stay the same.
        LLVMPtrToInt if inst.ty().int_bits() < 64 => CastOp::Truncate,
        LLVMIntToPtr if inst.operand(0).ty().int_bits() < 64 => CastOp::ZeroExtend,
        LLVMBitCast | LLVMPtrToInt | LLVMIntToPtr | LLVMAddrSpaceCast | LLVMFreeze => CastOp::Reinterpret,
        _ => return None,
    })
}

fn predicate(inst: ValueRef) -> Predicate {
    use IntPredicate::*;
    if inst.inst_opcode() == LLVMFCmp {
        let has = |bit: u8| inst.fcmp_outcomes() & bit != 0;
        return Predicate { equal: has(1), greater: has(2), less: has(4), unordered: has(8), unsigned: false };
    }
    let predicate = inst.icmp_predicate();
    Predicate {
        less: matches!(predicate, LLVMIntNE | LLVMIntULT | LLVMIntULE | LLVMIntSLT | LLVMIntSLE),
        equal: matches!(predicate, LLVMIntEQ | LLVMIntULE | LLVMIntUGE | LLVMIntSLE | LLVMIntSGE),
        greater: matches!(predicate, LLVMIntNE | LLVMIntUGT | LLVMIntUGE | LLVMIntSGT | LLVMIntSGE),
        unordered: false,
        unsigned: matches!(predicate, LLVMIntULT | LLVMIntULE | LLVMIntUGT | LLVMIntUGE),
    }
}
