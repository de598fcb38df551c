//! What follows from a condition's outcome.

use crate::numbers::Number;
use crate::state::{Fork, Heap};
use crate::types::Types;
use crate::value::{Claim, Evidence, Expected, Id, Literals, Location, Meaning};
use sextant_shape::Type;

/// A test that lets more types through, such as `is.vector()`, shows none of them to be expected.
const MOST_EXPECTED: u32 = 3;
/// Each `||` inside a `&&` doubles the work.
const DEEPEST_TEST: u32 = 8;

impl<'a> Heap<'a> {
    /// Goes on along the path on which a logical value's first element is `outcome`.
    pub fn assume(&mut self, condition: Id, outcome: bool) {
        self.assume_at(condition, outcome, 0);
    }

    pub fn allows(&mut self, condition: Id, outcome: bool) -> bool {
        let before = self.state.clone();
        self.assume(condition, outcome);
        !std::mem::replace(&mut self.state, before).is_dead
    }

    pub fn fork(&self, condition: Id) -> Fork {
        Fork { region: self.state.region, subject: self.subject(condition, 0) }
    }

    /// The one value whose type a condition is about, if it is about nothing else.
    fn subject(&self, condition: Id, depth: u32) -> Option<Id> {
        match &self.get(condition).meaning {
            _ if depth > DEEPEST_TEST => None,
            Meaning::Test(Claim::HasType { value, .. }) => Some(*value),
            Meaning::Test(Claim::Not(inner)) => self.subject(*inner, depth + 1),
            Meaning::Test(Claim::All(parts) | Claim::Any(parts)) => {
                parts.iter().map(|&part| self.subject(part, depth + 1)).reduce(|a, b| a.filter(|_| a == b))?
            }
            _ => None,
        }
    }

    fn assume_at(&mut self, condition: Id, outcome: bool, depth: u32) {
        if self.state.is_dead || depth > DEEPEST_TEST {
            return;
        }
        let value = self.get(condition);
        self.learn(Number::constant(1), value.length);
        let Meaning::Test(test) = &value.meaning else {
            if value.holds_whole_numbers() {
                self.assume_equal(value.first, Number::constant(0), !outcome);
            }
            return;
        };
        match (test, outcome) {
            (&Claim::HasType { value: id, types, surely }, true) => {
                self.narrow(id, types, value.trusts_methods);
                self.expect(id, types, value.made_at);
                // These are the tests that refuse factors.
                if surely == Types::NONE && types.within(Types::NUMERIC) {
                    self.refine(id, |value| value.is_no_factor = true);
                }
            }
            (&Claim::HasType { value: id, types, surely }, false) => {
                self.narrow(id, !surely, value.trusts_methods);
                self.refine(id, |value| value.expected.retain(|expected| !types.has(expected.ty)));
            }
            (Claim::Among(id, strings), _) => self.assume_among(*id, strings, outcome),
            (&Claim::AtMost(a, b), true) => self.learn(a, b),
            (&Claim::AtMost(a, b), false) => self.learn(b.plus(1), a),
            (&Claim::Below(a, b), true) | (&Claim::Below(b, a), false) => self.learn(a, b),
            (&Claim::Equal(a, b), _) => self.assume_equal(a, b, outcome),
            (&Claim::Not(inner), _) => self.assume_at(inner, !outcome, depth + 1),
            (&Claim::Implies(inner), true) => self.assume_at(inner, true, depth + 1),
            (Claim::Implies(_), false) => {}
            (Claim::All(parts), true) | (Claim::Any(parts), false) => {
                parts.iter().for_each(|&part| self.assume_at(part, outcome, depth + 1));
            }
            (Claim::All(parts) | Claim::Any(parts), _) => {
                let (before, fork) = (self.state.clone(), self.fork(condition));
                self.state.is_dead = true;
                for &part in parts.iter() {
                    let earlier = std::mem::replace(&mut self.state, before.clone());
                    self.assume_at(part, outcome, depth + 1);
                    let is_ruled_out = self.state.is_dead && self.get(part).trusts_methods;
                    self.join(earlier, fork);
                    self.state.trusts_methods |= is_ruled_out;
                }
            }
        }
    }

    fn assume_equal(&mut self, a: Number, b: Number, outcome: bool) {
        if outcome {
            self.learn_equal(a, b);
        } else if self.state.orders.is_at_most(a, b) {
            self.learn(a.plus(1), b);
        } else if self.state.orders.is_at_most(b, a) {
            self.learn(b.plus(1), a);
        }
    }

    fn assume_among(&mut self, id: Id, strings: &Literals<'a>, outcome: bool) {
        let value = self.get(id);
        if !(value.types.within(Type::Character) && self.is_scalar(&value)) {
            return;
        }
        let left = |known: &Literals<'a>| known.iter().filter(|it| strings.contains(it) == outcome).copied().collect();
        let among: Option<Literals> = value.among.as_ref().map(left).or(outcome.then(|| strings.clone()));
        self.state.is_dead |= among.as_ref().is_some_and(|among| among.is_empty());
        self.refine(id, |value| (value.among, value.trusts_methods) = (among, value.may_dispatch()));
    }

    pub fn narrow(&mut self, id: Id, types: Types, trusts_methods: bool) {
        if self.get(id).types.within(types) {
            return;
        }
        self.refine(id, |value| {
            value.types = value.types & types;
            value.trusts_methods |= trusts_methods;
            value.expected.retain(|expected| types.has(expected.ty));
        });
        let value = self.get(id);
        if value.types == Types::NULL {
            self.learn_equal(value.length, Number::constant(0));
        }
    }

    /// A test that a user's argument passes shows which types its author had in mind.
    fn expect(&mut self, id: Id, types: Types, at: Option<Location<'a>>) {
        let Some(at) = at.filter(|_| self.get(id).has_free_type && types.count() <= MOST_EXPECTED) else { return };
        self.refine(id, |value| {
            // `is.list()` takes pairlists, but nobody means it to.
            for ty in (value.types & types & !Types::one(Type::Pairlist)).iter() {
                let length = (ty == Type::Null).then_some(0);
                let is_like =
                    |it: &Expected| (it.ty, it.length, it.reason, it.region) == (ty, length, Evidence::Guard, None);
                let expected = Expected { ty, length, is_zero: false, reason: Evidence::Guard, at, region: None };
                value.expected.extend((!value.expected.iter().any(is_like)).then_some(expected));
            }
        });
    }

    /// Code that isn't understood has seen the value, and may have refused any kind of it but those in `spared`.
    pub fn expose(&mut self, id: Id, spared: Types) {
        self.expose_at(id, spared, 0);
    }

    fn expose_at(&mut self, id: Id, spared: Types, depth: u32) {
        let value = self.get(id);
        match &value.meaning {
            _ if depth > DEEPEST_TEST => {}
            Meaning::TypeName(value, _) | Meaning::Test(Claim::HasType { value, .. }) => {
                self.expose_at(*value, Types::NONE, depth + 1);
            }
            Meaning::Test(Claim::Not(inner) | Claim::Implies(inner)) => self.expose_at(*inner, spared, depth + 1),
            Meaning::Test(Claim::All(parts) | Claim::Any(parts)) => {
                parts.iter().for_each(|&part| self.expose_at(part, spared, depth + 1));
            }
            _ => {}
        }
        let is_hidden = spared == Types::NONE && (value.source.is_some() || value.has_free_type);
        let is_doubted = spared == Types::NONE && self.is_in_helper && value.made_at.is_some();
        if is_hidden || is_doubted || value.expected.iter().any(|expected| !spared.has(expected.ty)) {
            self.refine(id, |value| {
                value.expected.retain(|expected| spared.has(expected.ty));
                value.is_doubted |= is_doubted;
                if is_hidden {
                    (value.source, value.has_free_type) = (None, false);
                }
            });
        }
    }
}
