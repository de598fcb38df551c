//! Evaluating one instruction.

use crate::Machine;
use crate::frame::Frame;
use sextant_context::prelude::*;
use sextant_context::{havoc, join, record};
use sextant_ir::{Body, InstId, Op, Operand};
use sextant_memory::{memory, numbers};
use sextant_models::{access, unseen};

/// The operand of `(x << 32) >> 32`, which is how optimised code cuts a 64-bit number down to an `int`.
fn widened_in_place(body: &Body, inst: InstId) -> Option<Operand> {
    let Op::Binary { op: BinaryOp::ShiftRight, left: Operand::Inst(inner), right: Operand::Int(32), .. } =
        body[inst].op
    else {
        return None;
    };
    match body[inner].op {
        Op::Binary { op: BinaryOp::ShiftLeft, left, right: Operand::Int(32), .. } if body[inst].ty == Ty::Int(64) => {
            Some(left)
        }
        _ => None,
    }
}

impl Machine<'_> {
    /// An operand, which may be undefined.
    pub(crate) fn register_value(&mut self, frame: &Frame, operand: Operand) -> Value {
        match operand {
            Operand::Inst(inst) => frame.registers[inst.index()].clone(),
            Operand::Param(index) => frame.arguments.get(index as usize).cloned().unwrap_or(Value::Nothing),
            constant => memory::constant_operand(self.cx, constant),
        }
    }

    pub(crate) fn operand(&mut self, frame: &Frame, operand: Operand) -> Value {
        match self.register_value(frame, operand) {
            Value::Nothing => self.cx.unknown(Cause::Data, "it is read before it is assigned"),
            value => value,
        }
    }

    pub(crate) fn operands(&mut self, frame: &Frame, operands: &[Operand]) -> Vec<Value> {
        operands.iter().map(|&operand| self.operand(frame, operand)).collect()
    }

    pub(crate) fn evaluate(&mut self, frame: &mut Frame, id: InstId) -> Value {
        let inst = &frame.body[id];
        let value = match inst.op {
            Op::Phi(_) => Value::Nothing,
            Op::Select { condition, then, otherwise } => {
                let condition = self.operand(frame, condition);
                let (then, otherwise) = (self.register_value(frame, then), self.register_value(frame, otherwise));
                let [yes, no] = self.branch_conditions(&condition);
                self.select_between([yes, no], then, otherwise, inst.ty)
            }
            Op::Binary { op, left, right, no_wrap } => match widened_in_place(frame.body, id) {
                Some(narrow) => {
                    let narrow = self.operand(frame, narrow);
                    access::cast(self.cx, sextant_ir::CastOp::Truncate, &narrow, Ty::Int(64), Ty::Int(32))
                }
                None => {
                    let (left, right) = (self.operand(frame, left), self.operand(frame, right));
                    // A pointer to a member function has its lowest bit set only if that is virtual.
                    let is_function = |leaf| matches!(leaf, Leaf::Function(_));
                    match op == BinaryOp::And && left.leaves().all(is_function) && right == self.cx.int(1) {
                        true => self.cx.int(0),
                        false => access::binary(self.cx, op, &left, &right, inst.ty, no_wrap),
                    }
                }
            },
            Op::Compare { predicate, left, right, ty } => {
                let (left, right) = (self.operand(frame, left), self.operand(frame, right));
                if self.cx.trace.follows_accesses() && predicate.less == predicate.greater {
                    record::comparison(self.cx, &left, &right);
                }
                numbers::compare(self.cx, predicate, &left, &right, ty)
            }
            Op::Cast { op, value, from } => {
                let value = self.operand(frame, value);
                access::cast(self.cx, op, &value, from, inst.ty)
            }
            Op::Alloca { count, .. } => {
                let local = self.cx.allocate(Origin::Stack, Object::memory(Value::Nothing));
                if !matches!(count, Operand::Int(_)) {
                    let count = self.operand(frame, count);
                    self.cx.array_lengths.insert(local, count);
                }
                frame.locals.push(local);
                self.cx.reference(local)
            }
            Op::Offset { base, bytes, ref scaled } => {
                let mut pointer = self.operand(frame, base);
                for &(index, stride) in scaled {
                    let index = self.operand(frame, index);
                    pointer = numbers::element_of(self.cx, &pointer, &index, stride);
                }
                numbers::field(self.cx, &pointer, bytes)
            }
            Op::Load { address } => {
                let address = self.operand(frame, address);
                access::load_or_give_up(self.cx, &address, inst.ty)
            }
            Op::Store { address, value, ty } => {
                let value = if let Ty::Float(_) = ty { self.cx.data_dependent() } else { self.operand(frame, value) };
                let address = self.operand(frame, address);
                access::store(self.cx, &address, &value, ty);
                return Value::Nothing;
            }
            Op::Call { callee, ref arguments } => {
                let (callee, arguments) = (self.operand(frame, callee), self.operands(frame, arguments));
                self.call(&callee, &arguments, inst.ty)
            }
            Op::Extract { aggregate, offset } => {
                let aggregate = self.operand(frame, aggregate);
                let field = numbers::field(self.cx, &aggregate, offset.into());
                access::load(self.cx, &field, inst.ty)
            }
            Op::Insert { aggregate, offset, value, ty } => {
                let (aggregate, value) = (self.register_value(frame, aggregate), self.operand(frame, value));
                let copy = access::copy_to_stack(self.cx, &aggregate, inst.ty.bytes().into());
                let field = numbers::field(self.cx, &copy, offset.into());
                access::store(self.cx, &field, &value, ty);
                copy
            }
            Op::Other { ref operands, writes, by_threads } => {
                let why = match by_threads {
                    true => self.cx.why(Cause::Data, "it depends on how OpenMP's threads share the work"),
                    false => self.cx.why(Cause::NotModelled, "it comes from an instruction that isn't modelled"),
                };
                for operand in self.operands(frame, operands) {
                    if by_threads && writes && matches!(operand, Value::One(Leaf::Function(_))) {
                        unseen::interrupt_call(self.cx, &operand, &[]);
                    }
                    self.cx.escape(&operand);
                    let written = if writes { Facets::CONTENTS } else { Facets::NONE };
                    havoc::through(self.cx, &operand, written, Facets::NONE, why);
                }
                Value::unknown(why)
            }
        };
        if inst.ty == Ty::Void { Value::Nothing } else { self.cx.materialize(value, inst.ty) }
    }

    fn select_between(&mut self, [yes, no]: [Cond; 2], then: Value, otherwise: Value, ty: Ty) -> Value {
        match (self.cx.possible(yes), self.cx.possible(no)) {
            (true, false) => then,
            (false, _) => otherwise,
            _ if self.cx.intersects(yes, no) => match ty {
                Ty::Float(_) => self.cx.data_dependent(),
                _ => {
                    let choice = self.cx.choice();
                    let lost = self.cx.and(no, choice);
                    let taken = self.cx.without(yes, lost);
                    self.cx.pick(taken, then, otherwise)
                }
            },
            _ => join::on(self.cx, yes).value(self.cx, &then, &otherwise),
        }
    }
}
