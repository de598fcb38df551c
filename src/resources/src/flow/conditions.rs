//! What it shows that a condition is true, or false.

use super::mask::Mask;
use super::values::{Number, Value, Values, copied};
use super::world::World;
use sextant_ir::{BinaryOp, BlockId, Body, InstId, Op, Operand, Predicate, Ty};
use sextant_library::Operation;
use sextant_shape::Type;
use smallvec::SmallVec;

/// A condition with more ways to come about, or nested deeper, is taken as a whole.
const MAX_WAYS: usize = 8;
const MAX_DEPTH: u32 = 8;
/// Each label that is too large for a mask costs a fact.
const MAX_LABELS: usize = 16;

#[derive(Clone, Copy)]
pub struct Fact {
    pub number: Number,
    pub mask: Mask,
    /// An integer or a pointer that has the number.
    pub subject: Option<Operand>,
}

/// What a pointer is compared with.
#[derive(Clone, Copy, PartialEq)]
pub enum Match {
    Null,
    Nil,
    Value(Value),
    Address,
}

/// One way for a condition to come out so.
#[derive(Clone, Default)]
pub struct Way {
    pub facts: SmallVec<[Fact; 2]>,
    /// With whether the two are equal.
    pub matches: SmallVec<[(Value, Match, bool); 1]>,
}

/// An edge to a block, or one side of a choice between two values.
pub struct Passage {
    pub to: Option<BlockId>,
    pub way: Way,
    /// The phis, or the select, with what each receives.
    pub copies: SmallVec<[(InstId, Operand); 2]>,
}

impl Way {
    fn and(&self, other: &Way) -> Way {
        let facts = self.facts.iter().chain(&other.facts).copied().collect();
        Way { facts, matches: self.matches.iter().chain(&other.matches).copied().collect() }
    }
}

pub struct Reader<'a> {
    pub world: &'a World<'a>,
    pub body: &'a Body,
    pub values: &'a mut Values,
}

impl Reader<'_> {
    pub fn ways(&mut self, condition: Operand, holds: bool) -> Vec<Way> {
        self.read(condition, holds, MAX_DEPTH)
    }

    /// That an integer is among some.
    fn among(&mut self, subject: Operand, mask: Mask) -> Way {
        let mut way = self.fact(self.values.number(subject), mask, Some(subject));
        if let Some(object) = self.argument_of(subject, Operation::TypeOf) {
            way.matches = self.typed(object, mask).matches;
        }
        way
    }

    /// The same, for a `switch` that goes to one place for some of its labels, and by default if `is_default`.
    pub fn switched(&mut self, subject: Operand, labels: &[(i64, bool)], is_default: bool) -> Way {
        let taken = labels.iter().filter(|label| label.1).fold(Mask::NONE, |mask, label| mask | Mask::of(label.0));
        let rest =
            labels.iter().filter(|label| Mask::tells(label.0)).fold(Mask::ANY, |rest, label| rest & !Mask::of(label.0));
        let mut way = self.among(subject, taken | rest.when(is_default));
        let is_only = !is_default && labels.iter().filter(|label| label.1).count() == 1;
        let number = self.values.number(subject);
        for &(label, is_taken) in
            labels.iter().filter(|it| !Mask::tells(it.0) && (is_only || !it.1) && labels.len() <= MAX_LABELS)
        {
            let constant = self.values.add_constant(label);
            let order = self.values.add_order(number, constant);
            way.facts.extend(self.fact(order, if is_taken { Mask::of(0) } else { !Mask::of(0) }, None).facts);
        }
        way
    }

    fn fact(&self, number: Number, mask: Mask, subject: Option<Operand>) -> Way {
        let fact = (!self.values.is_opaque(number)).then_some(Fact { number, mask, subject });
        Way { facts: fact.into_iter().collect(), ..Way::default() }
    }

    fn source(&self, mut operand: Operand) -> Operand {
        for _ in 0..MAX_DEPTH {
            operand = operand.inst().and_then(|inst| copied(self.world, self.body, inst)).unwrap_or(operand);
        }
        operand
    }

    fn argument_of(&self, result: Operand, operation: Operation) -> Option<Operand> {
        let inst = self.source(result).inst().filter(|&inst| self.world.operation(self.body, inst) == operation)?;
        self.body[inst].op.operands().nth(1)
    }

    fn read(&mut self, condition: Operand, holds: bool, depth: u32) -> Vec<Way> {
        let condition = self.source(condition);
        let whole = self.among(condition, if holds { !Mask::of(0) } else { Mask::of(0) });
        let parts = condition.inst().filter(|_| depth > 0).and_then(|inst| {
            let is_flag = self.body[inst].ty == Ty::Int(1);
            match self.body[inst].op {
                Op::Binary { op: BinaryOp::Xor, left, right: Operand::Int(1), .. } if is_flag => {
                    Some(self.read(left, !holds, depth - 1))
                }
                Op::Binary { op: BinaryOp::And, left, right, .. }
                | Op::Select { condition: left, then: right, otherwise: Operand::Int(0) }
                    if is_flag =>
                {
                    self.combine([left, right], holds, holds, depth)
                }
                Op::Binary { op: BinaryOp::Or, left, right, .. }
                | Op::Select { condition: left, then: Operand::Int(1), otherwise: right }
                    if is_flag =>
                {
                    self.combine([left, right], holds, !holds, depth)
                }
                Op::Compare { predicate, left, right, ty } => {
                    let Predicate { less, equal, greater, unordered, unsigned } = predicate;
                    let [less, equal, greater, unordered] = [less, equal, greater, unordered].map(|it| it == holds);
                    Some(self.compare(Predicate { less, equal, greater, unordered, unsigned }, left, right, ty, depth))
                }
                Op::Call { ref arguments, .. } => {
                    let (types, is_exact) = match self.world.operation(self.body, inst) {
                        Operation::HasType(types) => (types, true),
                        Operation::HasPlainType(types) => (types, false),
                        _ => return None,
                    };
                    let mask = types.iter().fold(Mask::NONE, |mask, &ty| mask | Mask::of(self.world.types.code(ty)));
                    let object = *arguments.first().filter(|_| holds || is_exact)?;
                    Some(vec![self.typed(object, if holds { mask } else { !mask })])
                }
                _ => None,
            }
        });
        parts.map_or_else(|| vec![whole.clone()], |ways| ways.iter().map(|way| way.and(&whole)).collect())
    }

    fn combine(&mut self, [left, right]: [Operand; 2], holds: bool, needs_both: bool, depth: u32) -> Option<Vec<Way>> {
        let (left, right) = (self.read(left, holds, depth - 1), self.read(right, holds, depth - 1));
        let ways: Vec<Way> = match needs_both {
            true => left.iter().flat_map(|one| right.iter().map(|other| one.and(other))).collect(),
            false => [left, right].concat(),
        };
        (ways.len() <= MAX_WAYS).then_some(ways)
    }

    fn typed(&mut self, object: Operand, mask: Mask) -> Way {
        let number = self.values.add_type_of(self.values.number(object));
        let mut way = self.fact(number, mask, None);
        if let (Some((value, false)), true) = (self.values.root(object), mask == self.nil()) {
            way.matches.push((value, Match::Nil, true));
        }
        way
    }

    fn nil(&self) -> Mask {
        Mask::of(self.world.types.code(Type::Null))
    }

    fn compare(&mut self, predicate: Predicate, left: Operand, right: Operand, ty: Ty, depth: u32) -> Vec<Way> {
        let (first, second) = (self.values.number(left), self.values.number(right));
        let rank = |number| (self.values.constant(number).is_some() || self.values.is_nil(number), number);
        if rank(first) > rank(second) {
            let swapped = Predicate { less: predicate.greater, greater: predicate.less, ..predicate };
            return self.compare(swapped, right, left, ty, depth);
        }
        let Predicate { less, equal, greater, unordered, unsigned } = predicate;
        let is_equality = less == greater && less != equal;
        let mut ways = match self.values.constant(second).filter(|&it| Mask::tells(it) && (it >= 0 || !unsigned)) {
            _ if self.values.is_opaque(first) || self.values.is_opaque(second) => vec![Way::default()],
            _ if is_equality && self.values.is_nil(second) => {
                vec![self.typed(left, if equal { self.nil() } else { !self.nil() })]
            }
            Some(0) if is_equality => self.read(left, !equal, depth - 1),
            Some(constant) => {
                let negative = Mask::below(0).when(unsigned);
                let (below, above) = (Mask::below(constant) & !negative, Mask::above(constant) | negative);
                vec![self.among(left, below.when(less) | Mask::of(constant).when(equal) | above.when(greater))]
            }
            None if is_equality && ty == Ty::Ptr => {
                let sameness = self.values.add_sameness(first, second);
                vec![self.fact(sameness, if equal { Mask::of(0) } else { !Mask::of(0) }, None)]
            }
            None => {
                let outcomes = [less, equal, greater, unordered && matches!(ty, Ty::Float(_))].into_iter().zip(-1..);
                let mask = outcomes.fold(Mask::NONE, |mask, (is_in, outcome)| mask | Mask::of(outcome).when(is_in));
                let order = self.values.add_order(first, second);
                vec![self.fact(order, mask, None)]
            }
        };
        if ty == Ty::Ptr && is_equality {
            for (one, other) in [(left, right), (right, left)] {
                let Some((value, false)) = self.values.root(one) else { continue };
                let other = match self.values.root(other) {
                    _ if other == Operand::Null => Match::Null,
                    _ if self.values.is_nil(self.values.number(other)) => Match::Nil,
                    Some((other, false)) => Match::Value(other),
                    Some(_) => continue,
                    None => Match::Address,
                };
                ways.iter_mut().for_each(|way| way.matches.push((value, other, equal)));
            }
        }
        ways
    }
}
