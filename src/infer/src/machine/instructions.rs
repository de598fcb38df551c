//! Evaluating one instruction.

use super::Machine;
use super::frame::Frame;
use crate::domain::{Facets, Leaf, Object, Origin, Value};
use sextant_ir::{BinaryOp, InstId, Op, Operand, Ty};
use sextant_shape::{Cause, Cond};

impl Machine {
    /// An operand, which may be undefined.
    pub(super) fn register_value(&mut self, frame: &Frame, operand: Operand) -> Value {
        match operand {
            Operand::Inst(inst) => frame.registers[inst.index()].clone(),
            Operand::Param(index) => frame.arguments.get(index as usize).cloned().unwrap_or(Value::Nothing),
            constant => self.constant_operand(constant),
        }
    }

    pub(super) fn operand(&mut self, frame: &Frame, operand: Operand) -> Value {
        match self.register_value(frame, operand) {
            Value::Nothing => self.unknown(Cause::Data, "it is read before it is assigned"),
            value => value,
        }
    }

    pub(super) fn operands(&mut self, frame: &Frame, operands: &[Operand]) -> Vec<Value> {
        operands.iter().map(|&operand| self.operand(frame, operand)).collect()
    }

    pub(super) fn evaluate(&mut self, frame: &mut Frame, id: InstId) -> Value {
        let inst = &frame.body[id];
        let value = match inst.op {
            Op::Phi(_) => Value::Nothing,
            Op::Select { condition, then, otherwise } => {
                let condition = self.operand(frame, condition);
                let (then, otherwise) = (self.register_value(frame, then), self.register_value(frame, otherwise));
                let [yes, no] = self.branch_conditions(&condition);
                self.select_between([yes, no], then, otherwise, inst.ty)
            }
            Op::Binary { op, left, right, no_wrap } => match self.widened_in_place(frame.body, id) {
                Some(narrow) => {
                    let narrow = self.operand(frame, narrow);
                    self.cast(sextant_ir::CastOp::Truncate, &narrow, Ty::Int(64), Ty::Int(32))
                }
                None => {
                    let (left, right) = (self.operand(frame, left), self.operand(frame, right));
                    // A pointer to a member function has its lowest bit set only if that is virtual.
                    let is_function = |leaf| matches!(leaf, Leaf::Function(_));
                    match op == BinaryOp::And && left.leaves().all(is_function) && right == self.int(1) {
                        true => self.int(0),
                        false => self.binary(op, &left, &right, inst.ty, no_wrap),
                    }
                }
            },
            Op::Compare { predicate, left, right, ty } => {
                let (left, right) = (self.operand(frame, left), self.operand(frame, right));
                if self.with_contracts && predicate.less == predicate.greater {
                    self.note_comparison(&left, &right);
                }
                self.compare(predicate, &left, &right, ty)
            }
            Op::Cast { op, value, from } => {
                let value = self.operand(frame, value);
                self.cast(op, &value, from, inst.ty)
            }
            Op::Alloca => {
                let local = self.allocate(Origin::Stack, Object::memory(Value::Nothing));
                frame.locals.push(local);
                self.reference(local)
            }
            Op::Offset { base, bytes, ref scaled } => {
                let mut pointer = self.operand(frame, base);
                for &(index, stride) in scaled {
                    let index = self.operand(frame, index);
                    pointer = self.element_of(&pointer, &index, stride);
                }
                self.field(&pointer, bytes)
            }
            Op::Load { address } => {
                let address = self.operand(frame, address);
                self.load_or_give_up(&address, inst.ty)
            }
            Op::Store { address, value, ty } => {
                let value = if let Ty::Float(_) = ty { self.data_dependent() } else { self.operand(frame, value) };
                let address = self.operand(frame, address);
                self.store(&address, &value, ty);
                return Value::Nothing;
            }
            Op::Call { callee, ref arguments } => {
                let (callee, arguments) = (self.operand(frame, callee), self.operands(frame, arguments));
                self.call(&callee, &arguments, inst.ty)
            }
            Op::Extract { aggregate, offset } => {
                let aggregate = self.operand(frame, aggregate);
                let field = self.field(&aggregate, offset.into());
                self.load(&field, inst.ty)
            }
            Op::Insert { aggregate, offset, value, ty } => {
                let (aggregate, value) = (self.register_value(frame, aggregate), self.operand(frame, value));
                let copy = self.copy_to_stack(&aggregate, inst.ty.bytes().into());
                let field = self.field(&copy, offset.into());
                self.store(&field, &value, ty);
                copy
            }
            Op::Other { ref operands, writes, by_threads } => {
                let why = match by_threads {
                    true => self.why(Cause::Data, "it depends on how OpenMP's threads share the work"),
                    false => self.why(Cause::NotModelled, "it comes from an instruction that isn't modelled"),
                };
                for operand in self.operands(frame, operands) {
                    if by_threads && writes && matches!(operand, Value::One(Leaf::Function(_))) {
                        self.interrupt_call(&operand, &[]);
                    }
                    self.escape(&operand);
                    self.forget_through(
                        &operand,
                        if writes { Facets::CONTENTS } else { Facets::NONE },
                        Facets::NONE,
                        why,
                    );
                }
                Value::unknown(why)
            }
        };
        if inst.ty == Ty::Void { Value::Nothing } else { self.settle(value, inst.ty) }
    }

    fn select_between(&mut self, [yes, no]: [Cond; 2], then: Value, otherwise: Value, ty: Ty) -> Value {
        match (self.possible(yes), self.possible(no)) {
            (true, false) => then,
            (false, _) => otherwise,
            _ if self.algebra.conds.intersects(yes, no) => match ty {
                Ty::Float(_) => self.data_dependent(),
                _ => {
                    let choice = self.algebra.choice();
                    let lost = self.and(no, choice);
                    let taken = self.algebra.conds.without(yes, lost);
                    self.pick(taken, then, otherwise)
                }
            },
            _ => self.join_on(yes).value(self, &then, &otherwise),
        }
    }
}
