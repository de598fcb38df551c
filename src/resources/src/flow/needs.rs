//! Which facts are worth carrying how far, and how they get through a phi.

use super::conditions::Passage;
use super::mask::Mask;
use super::values::{Number, Value, Values};
use super::world::World;
use rustc_hash::{FxHashMap, FxHashSet};
use sextant_ir::{BlockId, Body, Function, InstId, Op, Operand, Ty, reach};
use sextant_library::{Operation, Risk, is_object};

/// Something that can be known of a value.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Aspect {
    Value,
    Type,
    /// Whether it is this other pointer.
    Sameness(Number),
}

#[derive(Clone, Copy)]
pub enum Source {
    Number(Number),
    /// It is greater than this number, as an index is after a step.
    Above(Number),
    Mask(Mask),
}

impl Source {
    pub fn number(self) -> Option<Number> {
        if let Self::Number(number) | Self::Above(number) = self { Some(number) } else { None }
    }
}

impl Aspect {
    pub fn all(values: &Values, number: Number) -> impl Iterator<Item = Self> {
        [Self::Value, Self::Type].into_iter().chain(values.compared_with(number).iter().copied().map(Self::Sameness))
    }

    pub fn of(self, values: &Values, number: Number) -> Option<Number> {
        match self {
            Self::Value => Some(number),
            Self::Type => values.type_of(number),
            Self::Sameness(other) => values.sameness(number, other),
        }
    }

    pub fn source(self, values: &Values, from: Number, is_new: bool) -> Source {
        match self {
            Self::Value if let Some(start) = values.stepped_from(from) => Source::Above(start),
            Self::Sameness(other) if other == from => Source::Mask(Mask::of(0)),
            Self::Sameness(_) if is_new => Source::Mask(!Mask::of(0)),
            _ => self.of(values, from).map_or(Source::Mask(Mask::ANY), Source::Number),
        }
    }
}

/// Whether an operand is an object that was just made. A conversion counts, since one that a phi chooses was needed.
pub fn is_new(world: &World, body: &Body, values: &Values, operand: Operand) -> bool {
    let Some((Value::Inst(inst), false)) = values.root(operand) else { return false };
    world.callee(body, inst).is_some_and(|callee| world.traits(callee).garbage.makes == Risk::Real)
}

#[derive(Default)]
struct Needs(FxHashMap<Number, u32>);

impl Needs {
    fn add(&mut self, number: Number, until: u32) {
        self.0.entry(number).and_modify(|last| *last = until.max(*last)).or_insert(until);
    }

    /// What a summary states is needed to the end.
    fn add_interface(&mut self, function: &Function, body: &Body, values: &mut Values) {
        let params = (0..).zip(&function.params).map(|(position, param)| (Operand::Param(position), is_object(param)));
        for (operand, may_be_object) in params.chain(body.results().map(|result| (result, function.returns == Ty::Ptr)))
        {
            let number = values.number(operand);
            self.add(number, u32::MAX);
            may_be_object.then(|| self.add(values.add_type_of(number), u32::MAX));
        }
    }

    fn add_call(&mut self, world: &World, body: &Body, values: &Values, call: InstId, until: u32) {
        let Some(first) = body[call].op.operands().nth(1).map(|first| values.number(first)) else { return };
        match world.operation(body, call) {
            Operation::Unprotect => reach([first], |it| values.parts(it).to_vec()).for_each(|it| self.add(it, until)),
            Operation::Coerce | Operation::Evaluate => {
                values.type_of(first).into_iter().for_each(|it| self.add(it, until))
            }
            _ => {}
        }
    }
}

/// For each number, one more than the last rank at which it is asked about. `blocks` are in order, with their passages.
pub fn find(
    world: &World,
    function: &Function,
    body: &Body,
    values: &mut Values,
    blocks: &[(BlockId, Vec<&Passage>)],
) -> Vec<u32> {
    let (mut needs, mut copies) = (Needs::default(), FxHashMap::<Number, Vec<(Operand, u32)>>::default());
    needs.add_interface(function, body, values);
    for ((block, passages), until) in blocks.iter().zip(1..) {
        let calls = body[*block].inst_ids().filter(|&inst| matches!(body[inst].op, Op::Call { .. }));
        calls.for_each(|call| needs.add_call(world, body, values, call, until));
        for passage in passages {
            passage.way.facts.iter().for_each(|fact| needs.add(fact.number, until));
            for &(to, from) in &passage.copies {
                copies.entry(values.number(Operand::Inst(to))).or_default().push((from, until));
            }
        }
    }
    let aspects = copies.keys().flat_map(|&phi| Aspect::all(values, phi).map(move |aspect| (phi, aspect)));
    let is_asked =
        |&(phi, aspect): &(Number, Aspect)| aspect.of(values, phi).is_some_and(|it| needs.0.contains_key(&it));
    let mut pending: Vec<(Number, Aspect)> = aspects.filter(is_asked).collect();
    let mut seen: FxHashSet<_> = pending.iter().copied().collect();
    while let Some((phi, aspect)) = pending.pop() {
        for &(from, until) in copies.get(&phi).into_iter().flatten() {
            let from = values.number(from);
            match aspect {
                Aspect::Type => _ = values.add_type_of(from),
                Aspect::Sameness(other) if copies.contains_key(&from) && from != other => {
                    _ = values.add_sameness(from, other)
                }
                _ => {}
            }
            let Some(source) = aspect.source(values, from, false).number() else { continue };
            needs.add(source, until);
            let next = (if aspect == Aspect::Value { source } else { from }, aspect);
            pending.extend(seen.insert(next).then_some(next));
        }
    }
    let mut needed_until = vec![0; values.count()];
    needs.0.into_iter().for_each(|(number, until)| needed_until[number.index()] = until);
    needed_until
}
