//! The lengths and elements of R's objects, as terms.

use super::terms::{LoopScope, Referent};
use crate::Vocabulary;
use crate::address::Address;
use crate::model::Model;
use crate::trace::{Part, Point, Provenance};
use sextant_ir::{Op, Operand, Ty};
use sextant_library::{Cell, Operation, RGlobal, cxx, r_global};
use sextant_shape::{Name, Op as TermOp, Term, Type};

impl LoopScope<'_> {
    /// A number that R's API takes from an argument.
    pub fn measured(&mut self, site: Point, op: &Op) -> Option<Term> {
        let (operation, _, &[first, ref rest @ ..]) = self.trace.code.library_call(op)? else { return None };
        let (op, part) = match operation {
            Operation::Length => (TermOp::Length, Part::Header),
            Operation::Extent(0) => (TermOp::Rows, Part::Attributes),
            Operation::Extent(1) => (TermOp::Columns, Part::Attributes),
            Operation::AsScalar(Type::Integer) | Operation::Element(Cell::Integer) => (TermOp::IntegerAt, Part::Onward),
            _ => return None,
        };
        if op == TermOp::Length
            && let Some(length) = self.allocated_length(site.frame, first)
        {
            return Some(length);
        }
        self.is_unchanged(site, first, part).then_some(())?;
        let measured = if op == TermOp::Length { self.before_coercion(site.frame, first) } else { first };
        let mut operands = vec![self.object(site.frame, measured).or_else(|| self.object(site.frame, first))?];
        if op == TermOp::IntegerAt {
            operands.push(self.number(site.frame, rest.first().copied().unwrap_or(Operand::Int(0)))?.term);
        }
        Some(self.algebra.terms.apply(op, &operands))
    }

    /// The vector that another was coerced from, and so has the length of.
    fn before_coercion(&self, frame: usize, vector: Operand) -> Operand {
        match self.library_result(frame, vector) {
            Some((Operation::Protect | Operation::Coerce, _, &[inner, ..])) if self.over == Vocabulary::Inputs => {
                self.before_coercion(frame, inner)
            }
            _ => vector,
        }
    }

    fn allocated_length(&mut self, frame: usize, vector: Operand) -> Option<Term> {
        let Operand::Inst(inst) = vector else { return None };
        let site = Point { frame, inst };
        match self.trace.code.library_call(&self.trace.body(frame)[inst].op)? {
            (Operation::Protect, _, &[inner]) => self.allocated_length(frame, inner),
            (Operation::AllocateVector, _, &[Operand::Int(1..), length]) => {
                let writes = self.trace.writes(self.trace.only_address(frame, vector)?.object);
                let mut resizes = writes.iter().filter(|write| matches!(write.part, Part::Header | Part::Whole));
                let is_fixed = resizes.all(|write| write.site == Some(site));
                self.exact(frame, length, Ty::Int(64), false).filter(|_| is_fixed)
            }
            _ => None,
        }
    }

    /// Whether no write reaches this part of anything that a pointer leads to.
    fn is_unchanged(&self, site: Point, pointer: Operand, part: Part) -> bool {
        let addresses = self.trace.address_sets.members(self.trace.computed(site.frame, pointer).targets);
        !addresses.is_empty() && addresses.iter().all(|&address| self.trace.reaching(site, address, part).is_empty())
    }

    /// The path to an R object from a parameter.
    fn object(&mut self, frame: usize, operand: Operand) -> Option<Term> {
        self.fuel = self.fuel.checked_sub(1)?;
        let inst = match operand {
            Operand::Param(index) if self.over == Vocabulary::Variables || self.is_entry(frame) => {
                return self.named_parameter(frame, index);
            }
            Operand::Param(index) => {
                return self.argument(frame, index).and_then(|(caller, given)| self.object(caller, given));
            }
            Operand::Inst(inst) => inst,
            _ => return None,
        };
        if self.over == Vocabulary::Variables
            && let Some(term) = self.variable(inst)
        {
            return Some(term);
        }
        let (site, body) = (Point { frame, inst }, self.trace.body(frame));
        if let Some((frame, value)) = self.forwarded(site) {
            return self.object(frame, value);
        }
        if let Op::Load { address: holder @ Operand::Param(index) } = body[inst].op {
            // Rcpp's vectors and matrices start with their object.
            let class = &self.trace.param(frame, index).source_type.as_ref()?.resolved;
            let is_vector = matches!(cxx::held_by(class), Some(cxx::Held::Vector(_)));
            let is_held = is_vector && !class.ends_with('*') && self.is_unchanged(site, holder, Part::Bytes(8));
            return is_held.then(|| self.object(frame, holder))?;
        }
        match self.trace.code.library_call(&body[inst].op)? {
            (Operation::Element(Cell::Object), _, &[list, index]) if self.is_unchanged(site, list, Part::Onward) => {
                let operands = [self.object(frame, list)?, self.number(frame, index)?.term];
                Some(self.algebra.terms.apply(TermOp::Element, &operands))
            }
            (Operation::GetAttribute, _, &[owner, symbol]) if self.is_unchanged(site, owner, Part::Attributes) => {
                let &Op::Load { address: Operand::Global(id, 0) } = body.definition(symbol)? else { return None };
                let dim = self.algebra.terms.text(Name::from("dim"));
                let is_dim = matches!(r_global(&self.trace.code.program[id].name), Some(RGlobal::Symbol("dim")));
                let owner = self.object(frame, owner).filter(|_| is_dim)?;
                Some(self.algebra.terms.apply(TermOp::Attribute, &[owner, dim]))
            }
            (_, Model::Cell { car: true, .. }, _) if self.over == Vocabulary::Inputs => {
                let origin = self.trace.origin(self.trace.only_address(frame, operand)?.object);
                let inputs = self.trace.input_sets.members(self.trace.inputs_of(frame, operand));
                let (Provenance::Argument(_), [input]) = (origin, &inputs[..]) else { return None };
                self.leaf(&self.trace.inputs[input.0 as usize].name, Referent::Memory(origin))
            }
            _ => None,
        }
    }

    /// `INTEGER(x)[k]`, or `*n` in a `.C` routine.
    pub fn integer_element(&mut self, site: Point, pointer: Operand) -> Option<Term> {
        let (vector, bytes) = match self.trace.body(site.frame).definition(pointer) {
            Some(Op::Offset { base, bytes, scaled }) if scaled.is_empty() => (*base, *bytes),
            _ => (pointer, 0),
        };
        let is_entry_data = |address: &Address| {
            matches!(self.trace.origin(address.object), Provenance::Parameter(_) | Provenance::Argument(_))
        };
        let addresses = self.trace.address_sets.members(self.trace.computed(site.frame, pointer).targets);
        let is_given =
            !addresses.is_empty() && addresses.iter().all(is_entry_data) && self.is_integer_array(site.frame, vector);
        (is_given && bytes >= 0 && bytes % 4 == 0 && self.is_unchanged(site, pointer, Part::Bytes(4))).then_some(())?;
        let operands = [self.object(site.frame, vector)?, self.algebra.terms.int(bytes / 4)];
        Some(self.algebra.terms.apply(TermOp::IntegerAt, &operands))
    }

    fn is_integer_array(&self, frame: usize, pointer: Operand) -> bool {
        if let Operand::Param(index) = pointer {
            return self.trace.param(frame, index).source_type.as_ref().is_some_and(|ty| ty.resolved == "int *");
        }
        matches!(self.library_result(frame, pointer), Some((Operation::Data([Type::Integer, Type::Logical]), ..)))
    }

    /// The call of a library function that gives a value.
    fn library_result(&self, frame: usize, value: Operand) -> Option<(Operation, Model, &[Operand])> {
        self.trace.code.library_call(self.trace.body(frame).definition(value)?)
    }
}
