//! The values that stay fixed during a loop, as terms.

use crate::Vocabulary;
use crate::model::Model;
use crate::trace::{Point, Provenance, Tracer};
use itertools::Itertools;
use sextant_ir::{BinaryOp, CastOp, InstId, Loop, Op, Operand, Ty};
use sextant_shape::{Algebra, Op as TermOp, Range, Term};

/// How many values one count may look at.
const FUEL: u32 = 200;

/// One loop in one frame.
pub struct LoopScope<'a> {
    pub trace: &'a Tracer<'a>,
    pub algebra: &'a mut Algebra,
    pub frame: usize,
    pub cycle: &'a Loop,
    pub over: Vocabulary,
    /// Pairs of which the first must not exceed the second.
    pub provisos: Vec<(Term, Term)>,
    /// The names used, each with what it stands for.
    leaves: Vec<(String, Referent)>,
    /// Pointers, which only count where they cancel.
    bases: Vec<((usize, Operand), Term)>,
    pub fuel: u32,
}

#[derive(PartialEq)]
pub enum Referent {
    Value(usize, Operand),
    Memory(Provenance),
}

/// A term that equals a value apart from multiples of its type's range, which it may leave only if it `wraps`.
#[derive(Clone, Copy)]
pub struct Modular {
    pub term: Term,
    pub wraps: bool,
}

impl<'a> LoopScope<'a> {
    pub fn new(trace: &'a Tracer, algebra: &'a mut Algebra, frame: usize, cycle: &'a Loop, over: Vocabulary) -> Self {
        let (provisos, leaves, bases) = Default::default();
        LoopScope { trace, algebra, frame, cycle, over, provisos, leaves, bases, fuel: FUEL }
    }

    pub fn names(&self) -> Vec<String> {
        self.leaves.iter().map(|leaf| leaf.0.clone()).collect()
    }

    /// `None` if the name stands for something else already.
    pub fn leaf(&mut self, name: &str, leaf: Referent) -> Option<Term> {
        let index = self.leaves.iter().position(|known| known.0 == name).unwrap_or(self.leaves.len());
        match self.leaves.get(index) {
            Some(known) => (known.1 == leaf).then_some(())?,
            None => self.leaves.push((name.into(), leaf)),
        }
        Some(self.algebra.terms.apply(TermOp::Param(index as u32), &[]))
    }

    /// Notes that a count needs `low <= high`. `None` if that can't be.
    pub fn require(&mut self, low: Term, high: Term) -> Option<()> {
        let gap = self.algebra.terms.sub(high, low);
        let range = self.algebra.terms.range(gap);
        if range.low < 0 {
            self.provisos.push((low, high));
        }
        (range.high >= 0).then_some(())
    }

    /// The value as a signed or an unsigned number, with the provisos that make it so.
    pub fn exact(&mut self, frame: usize, operand: Operand, ty: Ty, unsigned: bool) -> Option<Term> {
        let Modular { term, wraps } = self.number(frame, operand)?;
        let Ty::Int(bits @ 2..) = ty else { return (ty == Ty::Ptr).then_some(term) };
        // A signed value that fits its type fits the unsigned one, unless it is negative.
        let range = Range::signed(bits.min(54));
        let [zero, low, high] = [0, range.low, range.high].map(|limit| self.algebra.terms.int(limit));
        if unsigned {
            self.require(zero, term)?;
        } else if wraps && bits < 64 {
            self.require(low, term)?;
        }
        if wraps && bits < 64 {
            self.require(term, high)?;
        }
        Some(term)
    }

    pub fn is_in_loop(&self, site: Point) -> bool {
        let block = |site: Point| self.trace.body(site.frame).block_of(site.inst);
        self.trace.seen_from(site, self.frame).is_some_and(|site| self.cycle.contains(block(site)))
    }

    pub fn number(&mut self, frame: usize, operand: Operand) -> Option<Modular> {
        self.fuel = self.fuel.checked_sub(1)?;
        let plain = |term| Modular { term, wraps: false };
        let inst = match operand {
            Operand::Int(value) => {
                return (value.unsigned_abs() < 1 << 53).then(|| plain(self.algebra.terms.int(value)));
            }
            Operand::Global(id, bytes) => {
                let base = self.base(0, Operand::Global(id, 0));
                return Some(plain(self.algebra.terms.shift(base, bytes)));
            }
            Operand::Param(index) => return self.parameter(frame, index),
            Operand::Inst(inst) => inst,
            _ => return None,
        };
        let site = Point { frame, inst };
        let is_pointer = self.trace.body(frame)[inst].ty == Ty::Ptr;
        if self.over == Vocabulary::Variables
            && !is_pointer
            && let Some(term) = self.variable(inst)
        {
            return Some(plain(term));
        }
        let is_fixed = is_pointer && frame == self.frame && !self.is_in_loop(site);
        self.computed(site).or_else(|| is_fixed.then(|| plain(self.base(frame, operand))))
    }

    fn base(&mut self, frame: usize, pointer: Operand) -> Term {
        let known = self.bases.iter().find(|base| base.0 == (frame, pointer)).map(|base| base.1);
        let term = known.unwrap_or_else(|| self.algebra.terms.symbol(Range::ALL));
        self.bases.push(((frame, pointer), term));
        term
    }

    /// The caller's frame and operand for a parameter.
    pub fn argument(&self, frame: usize, index: u32) -> Option<(usize, Operand)> {
        let caller = self.trace.frames[frame].caller.filter(|_| !self.trace.frames[frame].merged)?;
        Some((caller.frame, self.trace.argument_operand(caller, index as usize)?))
    }

    pub fn is_entry(&self, frame: usize) -> bool {
        frame == 0 && !self.trace.frames[frame].merged
    }

    fn parameter(&mut self, frame: usize, index: u32) -> Option<Modular> {
        let is_named = self.over == Vocabulary::Variables || self.is_entry(frame);
        let term = match self.trace.param(frame, index).ty {
            _ if !is_named => {
                return self.argument(frame, index).and_then(|(caller, given)| self.number(caller, given));
            }
            Ty::Ptr => self.base(frame, Operand::Param(index)),
            _ => self.named_parameter(frame, index)?,
        };
        Some(Modular { term, wraps: false })
    }

    pub fn named_parameter(&mut self, frame: usize, index: u32) -> Option<Term> {
        let name = self.trace.parameter_name(self.trace.frames[frame].function, index);
        if self.over == Vocabulary::Variables && self.is_reassigned(&name, None) {
            return None;
        }
        self.leaf(&name, Referent::Value(frame, Operand::Param(index)))
    }

    /// Whether a variable gets another value after this one and before the loop.
    fn is_reassigned(&self, name: &str, value: Option<InstId>) -> bool {
        let (body, outline) = (self.trace.body(self.frame), self.trace.outline(self.frame));
        let header = self.cycle.header;
        body.variables.iter().filter(|other| other.name == name).any(|other| {
            let block = body.block_of(other.value);
            block != header
                && outline.dominates(block, header)
                && value.is_none_or(|value| outline.precedes(body, value, other.value))
        })
    }

    pub fn variable(&mut self, inst: InstId) -> Option<Term> {
        let (body, frame) = (self.trace.body(self.frame), self.frame);
        if self.is_in_loop(Point { frame, inst }) {
            return None;
        }
        let mut holders = body.variables.iter().filter(|variable| variable.value == inst);
        let variable = holders.find(|variable| !self.is_reassigned(&variable.name, Some(inst)))?;
        self.leaf(&variable.name, Referent::Value(frame, Operand::Inst(inst)))
    }

    fn computed(&mut self, site: Point) -> Option<Modular> {
        let (frame, body) = (site.frame, self.trace.body(site.frame));
        let ty = body[site.inst].ty;
        let term = match &body[site.inst].op {
            _ if !matches!(ty, Ty::Int(2..) | Ty::Ptr) => return None,
            &Op::Binary { op: op @ (BinaryOp::Add | BinaryOp::Sub | BinaryOp::Mul), left, right, no_wrap } => {
                let (left, right) = (self.number(frame, left)?, self.number(frame, right)?);
                let terms = &mut self.algebra.terms;
                let term = match op {
                    BinaryOp::Add => terms.add(left.term, right.term),
                    BinaryOp::Sub => terms.sub(left.term, right.term),
                    _ => terms.mul(left.term, right.term),
                };
                return Some(Modular { term, wraps: left.wraps || right.wraps || !no_wrap });
            }
            &Op::Binary { op, left, right: Operand::Int(constant @ 1..), .. } => {
                let (op, divisor, unsigned) = match op {
                    BinaryOp::Div | BinaryOp::UnsignedDiv => (TermOp::Quot, constant, op != BinaryOp::Div),
                    BinaryOp::Rem | BinaryOp::UnsignedRem => (TermOp::Rem, constant, op != BinaryOp::Rem),
                    BinaryOp::ShiftRight if constant < 32 => (TermOp::FloorQuot, 1 << constant, false),
                    _ => return None,
                };
                let operands = [self.exact(frame, left, ty, unsigned)?, self.algebra.terms.int(divisor)];
                self.algebra.terms.apply(op, &operands)
            }
            &Op::Binary { op: BinaryOp::Div, left, right, .. } => {
                let operands = [self.exact(frame, left, ty, false)?, self.exact(frame, right, ty, false)?];
                self.algebra.terms.apply(TermOp::Quot, &operands)
            }
            &Op::Cast { op: CastOp::Truncate, value, .. } => {
                return Some(Modular { wraps: true, ..self.number(frame, value)? });
            }
            &Op::Cast { op: op @ (CastOp::SignExtend | CastOp::ZeroExtend), value, from } => {
                self.exact(frame, value, from, op == CastOp::ZeroExtend)?
            }
            Op::Offset { base, bytes, scaled } => {
                let base = self.number(frame, *base)?.term;
                let mut sum = self.algebra.terms.shift(base, *bytes);
                for &(index, stride) in scaled {
                    let index = self.exact(frame, index, Ty::Int(64), false)?;
                    let step = self.algebra.terms.scale(index, stride);
                    sum = self.algebra.terms.add(sum, step);
                }
                sum
            }
            &Op::Select { condition, then, otherwise } => {
                let &Op::Compare { predicate, left, right, .. } = body.definition(condition)? else { return None };
                let is_straight = (left, right) == (then, otherwise);
                if predicate.less == predicate.greater || !(is_straight || (left, right) == (otherwise, then)) {
                    return None;
                }
                let op = if predicate.less == is_straight { TermOp::Min } else { TermOp::Max };
                let unsigned = predicate.unsigned;
                let operands = [self.exact(frame, left, ty, unsigned)?, self.exact(frame, right, ty, unsigned)?];
                self.algebra.terms.apply(op, &operands)
            }
            &Op::Load { address } => return self.loaded(site, address, ty),
            op => match self.forwarded(site) {
                Some((frame, value)) => return self.number(frame, value),
                None => self.measured(site, op)?,
            },
        };
        Some(Modular { term, wraps: false })
    }

    /// The value that an instruction only hands on.
    pub fn forwarded(&self, site: Point) -> Option<(usize, Operand)> {
        let op = &self.trace.body(site.frame)[site.inst].op;
        match (op, self.trace.code.library_call(op)) {
            (_, Some((_, Model::Same, [first, ..]))) => Some((site.frame, *first)),
            (Op::Call { callee: Operand::Function(function), .. }, None) if self.over == Vocabulary::Inputs => {
                let callee = *self.trace.callees.get(&(site, *function))?;
                let (result,) = self.trace.body(callee).results().collect_tuple()?;
                (!self.trace.frames[callee].merged).then_some((callee, result))
            }
            _ => None,
        }
    }
}
