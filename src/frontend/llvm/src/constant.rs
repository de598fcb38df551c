//! Types, constants and the initialisers of globals.

use crate::raw::{Opcode, TypeKind, TypeRef, ValueKind, ValueRef};
use inkwell::targets::TargetData;
use rustc_hash::FxHashMap;
use sextant_ir::{Initializer, Operand, Piece, Ty};

/// A table of numbers or bytes that is larger than this says nothing about shapes.
const LARGEST_TABLE_BYTES: u64 = 16 << 10;

pub struct Constants {
    pub target: TargetData,
    /// What stands for each function and global.
    pub symbols: FxHashMap<ValueRef, Operand>,
}

impl Constants {
    pub fn ty(&self, ty: TypeRef) -> Ty {
        use TypeKind::*;
        let bytes = || u32::try_from(ty.stored_bytes(&self.target)).unwrap_or(u32::MAX);
        match ty.kind() {
            LLVMVoidTypeKind => Ty::Void,
            LLVMPointerTypeKind => Ty::Ptr,
            LLVMIntegerTypeKind if ty.int_bits() <= 64 => Ty::Int(ty.int_bits() as u8),
            LLVMFloatTypeKind | LLVMDoubleTypeKind | LLVMX86_FP80TypeKind | LLVMFP128TypeKind => {
                Ty::Float(bytes() as u8)
            }
            LLVMStructTypeKind | LLVMArrayTypeKind => Ty::Aggregate(bytes()),
            _ => Ty::Other(bytes()),
        }
    }

    /// The byte offset and the type of a member of a struct, array or vector.
    pub fn member(&self, ty: TypeRef, index: i64) -> (i64, TypeRef) {
        if ty.kind() == TypeKind::LLVMStructTypeKind {
            return (ty.struct_offset(&self.target, index as u32) as i64, ty.struct_field(index as u32));
        }
        let element = ty.sequence_element();
        (index.wrapping_mul(element.stride(&self.target) as i64), element)
    }

    /// The constant bytes that a `getelementptr` adds, and its other indices with their strides.
    pub fn offset(&self, gep: ValueRef) -> (i64, Vec<(ValueRef, i64)>) {
        let (mut bytes, mut scaled) = (0i64, Vec::new());
        let mut ty = gep.gep_source_type();
        for (position, index) in gep.operands().skip(1).enumerate() {
            let known = (index.kind() == ValueKind::LLVMConstantIntValueKind && index.ty().int_bits() <= 64)
                .then(|| index.int_signed());
            let count = known.unwrap_or(1);
            let step;
            (step, ty) = match position {
                0 => (count.wrapping_mul(ty.stride(&self.target) as i64), ty),
                _ => self.member(ty, count),
            };
            match known {
                Some(_) => bytes = bytes.wrapping_add(step),
                None => scaled.push((index, step)),
            }
        }
        (bytes, scaled)
    }

    pub fn operand(&self, value: ValueRef) -> Operand {
        use ValueKind::*;
        match (value.kind(), self.ty(value.ty())) {
            (LLVMConstantIntValueKind, Ty::Int(1)) => Operand::Int(value.int_signed() & 1),
            (LLVMConstantIntValueKind, Ty::Int(_)) => Operand::Int(value.int_signed()),
            (LLVMConstantFPValueKind, Ty::Float(_)) => value.float_value().map_or(Operand::Opaque, Operand::Float),
            (LLVMConstantPointerNullValueKind, _) => Operand::Null,
            (LLVMUndefValueValueKind | LLVMPoisonValueKind, _) => Operand::Undefined,
            (LLVMConstantExprValueKind, Ty::Ptr | Ty::Int(64)) => self.expression(value).unwrap_or(Operand::Opaque),
            (kind, _) => match self.symbols.get(&value) {
                Some(&symbol) => symbol,
                None if kind == LLVMGlobalAliasValueKind => self.operand(value.alias_target()),
                None => Operand::Opaque,
            },
        }
    }

    fn expression(&self, value: ValueRef) -> Option<Operand> {
        use Opcode::*;
        let first = value.operand(0);
        let added = match value.constant_opcode() {
            LLVMBitCast | LLVMAddrSpaceCast | LLVMPtrToInt | LLVMIntToPtr => {
                matches!(self.ty(first.ty()), Ty::Ptr | Ty::Int(64)).then_some(0)?
            }
            LLVMGetElementPtr => Some(self.offset(value)).filter(|(_, scaled)| scaled.is_empty())?.0,
            opcode @ (LLVMAdd | LLVMSub) => match self.operand(value.operand(1)) {
                Operand::Int(amount) if opcode == LLVMAdd => amount,
                Operand::Int(amount) => amount.wrapping_neg(),
                _ => return None,
            },
            _ => return None,
        };
        match self.operand(first) {
            Operand::Global(id, offset) => Some(Operand::Global(id, offset.wrapping_add(added))),
            Operand::Int(address) => Some(Operand::Int(address.wrapping_add(added))),
            Operand::Null if added != 0 => Some(Operand::Int(added)),
            other => (added == 0).then_some(other),
        }
    }

    /// Adds the addresses that an opaque constant is made from.
    pub fn addresses_in(&self, value: ValueRef, found: &mut Vec<Operand>) {
        match self.operand(value) {
            address @ (Operand::Global(..) | Operand::Function(_)) => found.push(address),
            _ if value.is_compound() => value.operands().for_each(|part| self.addresses_in(part, found)),
            _ => {}
        }
    }

    pub fn initializer(&self, global: ValueRef) -> Option<Initializer> {
        let value = global.global_initializer()?;
        let mut pieces = Vec::new();
        self.flatten(global, value, 0, &mut pieces);
        Some(Initializer { size: value.ty().stride(&self.target), pieces })
    }

    fn flatten(&self, global: ValueRef, value: ValueRef, at: u64, pieces: &mut Vec<(u64, Piece)>) {
        use ValueKind::*;
        let ty = value.ty();
        let bytes = ty.stored_bytes(&self.target);
        let piece = match value.kind() {
            LLVMConstantAggregateZeroValueKind | LLVMUndefValueValueKind | LLVMPoisonValueKind => return,
            LLVMConstantDataArrayValueKind | LLVMConstantArrayValueKind
                if bytes > LARGEST_TABLE_BYTES && self.is_numerical(value) =>
            {
                Piece::Opaque(bytes)
            }
            LLVMConstantDataArrayValueKind if let Some(text) = value.data_array_bytes() => Piece::Bytes(text),
            LLVMConstantDataArrayValueKind | LLVMConstantArrayValueKind | LLVMConstantStructValueKind => {
                for (index, member) in (0..).map_while(|index| Some((index, value.constant_element(index)?))) {
                    self.flatten(global, member, at + self.member(ty, index.into()).0 as u64, pieces);
                }
                return;
            }
            _ => match (self.relative(global, value), self.ty(ty)) {
                (Some(address), _) => Piece::Relative(address),
                (None, Ty::Other(_)) => Piece::Opaque(bytes),
                (None, ty) => Piece::Scalar(ty, self.operand(value)),
            },
        };
        pieces.push((at, piece));
    }

    fn is_numerical(&self, table: ValueRef) -> bool {
        let mut addresses = Vec::new();
        self.addresses_in(table, &mut addresses);
        addresses.is_empty()
    }

    /// Matches `trunc(address - table)`.
    fn relative(&self, table: ValueRef, entry: ValueRef) -> Option<Operand> {
        let applies = |value: ValueRef, opcode| {
            (value.kind() == ValueKind::LLVMConstantExprValueKind && value.constant_opcode() == opcode).then_some(value)
        };
        let difference = applies(applies(entry, Opcode::LLVMTrunc)?.operand(0), Opcode::LLVMSub)?;
        (self.operand(difference.operand(1)) == self.operand(table)).then(|| self.operand(difference.operand(0)))
    }
}
