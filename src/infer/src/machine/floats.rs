//! Floating-point numbers, which are followed only while they are small expressions over the parameters.

use super::Machine;
use crate::domain::{Leaf, Value};
use sextant_ir::{BinaryOp, CastOp, Predicate, Ty};
use sextant_shape::{Cond, Op, Range, Term};

const MAX_REAL_SIZE: u32 = 24;

impl Machine {
    fn is_followed(&self, term: Term) -> bool {
        self.algebra.terms.newest_symbol(term) == 0 && self.algebra.terms.size(term) <= MAX_REAL_SIZE
    }

    fn real_constant(&self, term: Term) -> Option<f64> {
        match self.algebra.terms.op(term) {
            Some(Op::Real(bits)) => Some(f64::from_bits(bits)),
            _ => self.algebra.terms.constant(term).map(|value| value as f64),
        }
    }

    fn unfollowed(&mut self, leaves: [Leaf; 2]) -> Value {
        leaves
            .into_iter()
            .find(|leaf| matches!(leaf, Leaf::Unknown(_)))
            .map_or_else(|| self.data_dependent(), Value::One)
    }

    pub(super) fn float_leaves(&mut self, op: BinaryOp, left: Leaf, right: Leaf) -> Value {
        let (Leaf::Number(a), Leaf::Number(b)) = (left, right) else { return self.unfollowed([left, right]) };
        let (real, fold): (Op, fn(f64, f64) -> f64) = match op {
            _ if !self.is_followed(a) || !self.is_followed(b) => return self.data_dependent(),
            BinaryOp::Add => (Op::RealAdd, |a, b| a + b),
            BinaryOp::Sub => (Op::RealSub, |a, b| a - b),
            BinaryOp::Mul => (Op::RealMul, |a, b| a * b),
            BinaryOp::Div => (Op::RealDiv, |a, b| a / b),
            _ => return self.data_dependent(),
        };
        if let (Some(a), Some(b)) = (self.real_constant(a), self.real_constant(b)) {
            return Value::number(self.algebra.terms.real(fold(a, b)));
        }
        let terms = &mut self.algebra.terms;
        // Whole numbers of the size of lengths are exact in doubles.
        Value::number(match (op, terms.is_real(a) || terms.is_real(b)) {
            (BinaryOp::Add, false) => terms.add(a, b),
            (BinaryOp::Sub, false) => terms.sub(a, b),
            (BinaryOp::Mul, false) => terms.mul(a, b),
            _ => terms.apply(real, &[a, b]),
        })
    }

    /// `floor`, `ceiling`, `trunc` or `sqrt`.
    pub fn float_function(&mut self, op: Op, value: &Value) -> Value {
        self.map_numbers(value, |machine, term| match (machine.real_constant(term), op) {
            (Some(value), Op::Floor) => Value::number(machine.algebra.terms.real(value.floor())),
            (Some(value), Op::Ceiling) => Value::number(machine.algebra.terms.real(value.ceil())),
            (Some(value), Op::Trunc) => Value::number(machine.algebra.terms.real(value.trunc())),
            _ if machine.is_followed(term) => Value::number(machine.algebra.terms.apply(op, &[term])),
            _ => machine.data_dependent(),
        })
    }

    pub(super) fn float_cast(&mut self, op: CastOp, term: Term, from: Ty, to: Ty) -> Value {
        match (op, from, to) {
            (CastOp::SignedToFloat, Ty::Int(2..), Ty::Float(8)) => Value::number(term),
            (CastOp::UnsignedToFloat, Ty::Int(_), Ty::Float(8)) if self.proves(term, Range::at_least(0)) => {
                Value::number(term)
            }
            // A value that doesn't fit makes the conversion undefined.
            (CastOp::FloatToSigned | CastOp::FloatToUnsigned, Ty::Float(8), Ty::Int(bits @ (32 | 64))) => {
                let whole = self.float_function(Op::Trunc, &Value::number(term));
                let as_int = bits == 32 && self.algebra.terms.is_real(term);
                self.map_numbers(&whole, |machine, whole| {
                    Value::number(if as_int { machine.algebra.terms.apply(Op::Narrow, &[whole]) } else { whole })
                })
            }
            _ => self.data_dependent(),
        }
    }

    pub fn is_nan(&mut self, term: Term) -> Cond {
        match self.real_constant(term) {
            Some(value) => value.is_nan().into(),
            None if self.algebra.terms.is_real(term) => self.algebra.fact(Op::IsNaN, &[term]),
            None => Cond::FALSE,
        }
    }

    pub(super) fn compare_floats(&mut self, predicate: Predicate, left: Leaf, right: Leaf) -> Value {
        let (Leaf::Number(a), Leaf::Number(b)) = (left, right) else { return self.unfollowed([left, right]) };
        if !self.algebra.terms.is_real(a) && !self.algebra.terms.is_real(b) {
            let holds = self.order(predicate, a, b);
            return self.truth(holds);
        }
        if !self.is_followed(a) || !self.is_followed(b) {
            return self.data_dependent();
        }
        // A test that NaN passes is the opposite of one that it fails.
        let flip = predicate.unordered;
        let (less, equal, greater) = (predicate.less != flip, predicate.equal != flip, predicate.greater != flip);
        let mut holds = Cond::FALSE;
        if less && equal && greater {
            let [first, second] = [a, b].map(|term| self.is_nan(term));
            let either = self.or(first, second);
            holds = self.not(either);
        } else {
            for (_, op, operands) in
                [(less, Op::RealLess, [a, b]), (equal, Op::RealEqual, [a, b]), (greater, Op::RealLess, [b, a])]
                    .into_iter()
                    .filter(|part| part.0)
            {
                let this = match operands.map(|term| self.real_constant(term)) {
                    [Some(a), Some(b)] => Cond::from(if op == Op::RealLess { a < b } else { a == b }),
                    _ => self.algebra.fact(op, &operands),
                };
                holds = self.or(holds, this);
            }
        }
        let holds = if flip { self.not(holds) } else { holds };
        self.truth(holds)
    }
}
