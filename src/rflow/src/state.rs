//! What is known at one point of an R function, and how the knowledge of two paths is joined.

use crate::numbers::{Number, Orders};
use crate::types::Types;
use crate::value::{Expected, Id, Meaning, RValue};
use rustc_hash::FxHashMap;
use sextant_shape::{Range, Type};
use std::collections::VecDeque;
use std::rc::Rc;

/// The variable that holds a branch's value while the branches are joined. No R variable has this name.
const RESULT: &str = "";
/// Of refined values, and of limits on numbers.
const MOST_FACTS: usize = 400;
/// How many values are kept only because a test or a type's name speaks of them.
const MOST_REFERENTS: usize = 100;
const MOST_STRINGS: usize = 200;

#[derive(Clone, Default)]
pub struct RState<'a> {
    pub variables: FxHashMap<&'a str, Id>,
    /// The parameters that haven't been evaluated yet, and whose arguments the caller may go on to change.
    pub perishable: Vec<&'a str>,
    /// The values of which tests have told more than was known when they were made.
    refined: FxHashMap<Id, Rc<RValue<'a>>>,
    pub orders: Orders,
    /// A path was ruled out on the word of a function that has methods.
    pub trusts_methods: bool,
    /// Points with the same number are reached under the same conditions, errors apart.
    pub region: u32,
    pub is_dead: bool,
}

impl RState<'_> {
    pub fn is_bulky(&self) -> bool {
        self.refined.len() > MOST_FACTS || self.orders.is_bulky(MOST_FACTS)
    }
}

/// All values as they were made, and the state at the point that is being evaluated.
#[derive(Default)]
pub struct Heap<'a> {
    /// How many were made before those. A state that speaks of one has its own copy.
    earlier: u32,
    made: Vec<Rc<RValue<'a>>>,
    serial: u32,
    pub state: RState<'a>,
    pub is_in_helper: bool,
}

impl<'a> Heap<'a> {
    /// A heap in which to ask questions about a state, leaving this one as it is.
    pub fn at(&self, state: &RState<'a>) -> Heap<'a> {
        let earlier = self.earlier + self.made.len() as u32;
        Heap { earlier, made: Vec::new(), serial: self.serial, state: state.clone(), is_in_helper: false }
    }

    pub fn serial(&mut self) -> u32 {
        self.serial += 1;
        self.serial
    }

    pub fn count(&mut self, range: Range) -> Number {
        let number = Number::count(self.serial());
        self.state.orders.limit(number, range);
        number
    }

    /// A value of which nothing is known.
    pub fn blank(&mut self) -> RValue<'a> {
        let [length, rows, columns, rank] = [(); 4].map(|()| Number::count(self.serial()));
        RValue {
            types: Types::ANY,
            length,
            extents: [rows, columns],
            rank,
            first: Number::any(self.serial()),
            is_whole: false,
            is_plain: false,
            is_no_factor: false,
            is_doubted: false,
            trusts_methods: false,
            among: None,
            meaning: Meaning::Nothing,
            source: None,
            has_free_type: false,
            expected: Vec::new(),
            made_at: None,
        }
    }

    /// A vector without attributes.
    pub fn vector(&mut self, ty: Type, length: Number) -> RValue<'a> {
        RValue { types: ty.into(), is_plain: true, ..self.blank() }.flat(length)
    }

    pub fn scalar(&mut self, ty: Type) -> RValue<'a> {
        self.vector(ty, Number::constant(1))
    }

    pub fn add(&mut self, value: RValue<'a>) -> Id {
        self.made.push(Rc::new(value));
        Id(self.earlier + self.made.len() as u32 - 1)
    }

    /// Drops the state and all values.
    pub fn clear(&mut self) {
        self.earlier += self.made.len() as u32;
        self.made.clear();
        self.state = RState::default();
    }

    /// The state as far as it bears on some values. It holds a copy of each, so it outlasts a `clear`.
    pub fn state_about(&self, values: &[Id]) -> RState<'a> {
        let (mut refined, mut pending) = (FxHashMap::default(), VecDeque::from(values.to_vec()));
        let mut numbers = Vec::new();
        while let Some(id) = pending.pop_front() {
            if refined.contains_key(&id) {
                continue;
            }
            let mut value = self.get(id);
            let (referents, compared) = value.meaning.parts();
            if refined.len() + pending.len() + referents.len() < values.len() + MOST_REFERENTS {
                pending.extend(referents);
            } else if !referents.is_empty() {
                Rc::make_mut(&mut value).meaning = Meaning::Nothing;
            }
            numbers.extend(value.numbers().into_iter().chain(compared.into_iter().flatten()));
            refined.insert(id, value);
        }
        let RState { variables, perishable, orders, .. } = &self.state;
        let orders = orders.about(numbers.into_iter());
        RState { variables: variables.clone(), perishable: perishable.clone(), refined, orders, ..self.state }
    }

    pub fn unknown(&mut self) -> Id {
        let value = self.blank();
        self.add(value)
    }

    pub fn null(&mut self) -> Id {
        let value = self.vector(Type::Null, Number::constant(0));
        self.add(value)
    }

    pub fn get(&self, id: Id) -> Rc<RValue<'a>> {
        self.get_in(&self.state, id)
    }

    pub fn get_in(&self, state: &RState<'a>, id: Id) -> Rc<RValue<'a>> {
        state.refined.get(&id).unwrap_or_else(|| &self.made[(id.0 - self.earlier) as usize]).clone()
    }

    pub fn refine(&mut self, id: Id, edit: impl FnOnce(&mut RValue<'a>)) {
        let mut value = self.get(id);
        edit(Rc::make_mut(&mut value));
        self.state.is_dead |= value.types == Types::NONE;
        self.state.refined.insert(id, value);
    }

    /// After a change in place, only its type is still known.
    pub fn spoil(&mut self, id: Id) {
        let old = self.get(id);
        if old.types == Types::NULL || matches!(old.meaning, Meaning::Global(_)) {
            return;
        }
        // A call and a pairlist differ only in a field that C code likes to set.
        let chains = Types::of(&[Type::Pairlist, Type::Language]);
        let types = if old.types & chains == Types::NONE { old.types } else { old.types | chains };
        let (trusts_methods, is_doubted, made_at) = (old.trusts_methods, old.is_doubted, old.made_at);
        let value = RValue { types, trusts_methods, is_doubted, made_at, ..self.blank() };
        self.state.refined.insert(id, Rc::new(value));
    }

    pub fn range(&self, number: Number) -> Range {
        self.state.orders.range(number)
    }

    pub fn is_scalar(&self, value: &RValue) -> bool {
        self.state.orders.are_equal(value.length, Number::constant(1))
    }

    pub fn learn(&mut self, lesser: Number, greater: Number) {
        self.state.is_dead |= !self.state.orders.learn(lesser, greater);
    }

    pub fn learn_equal(&mut self, a: Number, b: Number) {
        self.learn(a, b);
        self.learn(b, a);
    }

    /// Goes on without what a path has learnt, but minds that code which isn't understood saw some values there.
    pub fn keep_exposure(&mut self, path: &RState<'a>) {
        for (&id, there) in path.refined.iter().filter(|(_, value)| value.source.is_none() && !value.has_free_type) {
            let own = self.get(id);
            if own.source.is_some() || own.has_free_type || (there.is_doubted && !own.is_doubted) {
                self.expose(id, Types::NONE);
            }
        }
    }

    /// Joins a path, which ends with a value, to the present one, which ends with another.
    pub fn join_with(&mut self, (mut other, theirs): (RState<'a>, Id), ours: Id, fork: Fork) -> Id {
        other.variables.insert(RESULT, theirs);
        self.state.variables.insert(RESULT, ours);
        self.join(other, fork);
        self.state.variables.remove(RESULT).unwrap_or(ours)
    }

    pub fn join(&mut self, other: RState<'a>, fork: Fork) {
        if other.is_dead {
            return;
        }
        let own = std::mem::take(&mut self.state);
        if own.is_dead {
            self.state = other;
            return;
        }
        self.state = RState {
            orders: own.orders.common(&other.orders),
            trusts_methods: own.trusts_methods || other.trusts_methods,
            region: fork.region,
            perishable: union(&own.perishable, &other.perishable),
            refined: own.refined.clone(),
            ..RState::default()
        };
        let differs =
            |(id, ours): &(&Id, &Rc<RValue<'a>>)| other.refined.get(id).is_none_or(|it| !Rc::ptr_eq(it, ours));
        let only_theirs = other.refined.iter().filter(|(id, _)| !own.refined.contains_key(id));
        for (&id, _) in own.refined.iter().filter(differs).chain(only_theirs) {
            let value = self.merged([(&own, id), (&other, id)], fork);
            self.state.refined.insert(id, value);
        }
        for (&name, &ours) in &own.variables {
            let id = match other.variables.get(name) {
                None => continue,
                Some(&theirs) if theirs == ours => ours,
                Some(&theirs) => {
                    let value = self.merged([(&own, ours), (&other, theirs)], fork);
                    self.add(Rc::unwrap_or_clone(value))
                }
            };
            self.state.variables.insert(name, id);
        }
    }

    fn merged(&mut self, sides: [(&RState<'a>, Id); 2], fork: Fork) -> Rc<RValue<'a>> {
        let [a, b] = sides.map(|(state, id)| self.get_in(state, id));
        if Rc::ptr_eq(&a, &b) {
            return a;
        }
        let is_same = sides[0].1 == sides[1].1;
        // A branch on the value's own type sends each expected kind one way, whatever else holds.
        let is_subject = sides.iter().any(|side| Some(side.1) == fork.subject);
        let [ours, theirs] = [a.expectations(sides[0].0.region), b.expectations(sides[1].0.region)];
        let mut expected: Vec<Expected> = Vec::new();
        for one in ours.iter().chain(&theirs) {
            let is_like = |other: &Expected| (other.ty, other.length) == (one.ty, one.length);
            let is_sure =
                one.region.is_none() && (is_subject || (ours.iter().any(is_like) && theirs.iter().any(is_like)));
            if !expected.iter().any(is_like) {
                expected.push(Expected { region: (!is_sure).then_some(fork.region), ..*one });
            }
        }
        if is_subject {
            let earlier = a.expected.iter().chain(&b.expected).filter(|it| it.region == Some(fork.region));
            expected.extend(earlier);
        }
        let orders = sides.map(|side| &side.0.orders);
        let numbers = std::array::from_fn(|at| self.merged_number(orders, [a.numbers()[at], b.numbers()[at]]));
        let among = a.among.as_ref().zip(b.among.as_ref());
        let value = RValue {
            types: a.types | b.types,
            is_whole: a.holds_whole_numbers() && b.holds_whole_numbers(),
            is_plain: a.is_plain && b.is_plain,
            is_no_factor: [&a, &b].iter().all(|value| value.is_no_factor || value.is_plain),
            is_doubted: a.is_doubted || b.is_doubted,
            trusts_methods: a.trusts_methods || b.trusts_methods,
            among: among.filter(|(a, b)| a.len().max(b.len()) <= MOST_STRINGS).map(|(a, b)| union(a, b).into()),
            meaning: if a.meaning == b.meaning { a.meaning.clone() } else { Meaning::Nothing },
            source: a.source.filter(|_| a.source == b.source),
            has_free_type: a.has_free_type && b.has_free_type,
            expected,
            made_at: a.made_at.filter(|_| is_same),
            ..RValue::clone(&a)
        };
        Rc::new(value.with_numbers(numbers))
    }

    fn merged_number(&mut self, orders: [&Orders; 2], [a, b]: [Number; 2]) -> Number {
        // A literal is kept for what no method can have changed.
        let serves = |own: Number, orders: &Orders| own.literal().is_none() && orders.are_equal(a, b);
        if a == b || serves(a, orders[1]) {
            return a;
        }
        if serves(b, orders[0]) {
            return b;
        }
        let range = orders[0].range(a).hull(orders[1].range(b));
        let number = if range.low >= 0 { Number::count(self.serial()) } else { Number::any(self.serial()) };
        self.state.orders.limit(number, range);
        number
    }
}

fn union<'a>(a: &[&'a str], b: &[&'a str]) -> Vec<&'a str> {
    a.iter().chain(b.iter().filter(|it| !a.contains(it))).copied().collect()
}

/// The point at which two paths parted.
#[derive(Clone, Copy)]
pub struct Fork {
    pub region: u32,
    /// The value whose type alone decided between them.
    pub subject: Option<Id>,
}
