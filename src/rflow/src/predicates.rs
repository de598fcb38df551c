//! Base R's functions that test a value, or tell its type and its sizes.

use crate::evaluate::Evaluator;
use crate::numbers::Number;
use crate::types::Types;
use crate::value::{Claim, Expected, Id, Literals, Meaning, Naming, RValue};
use sextant_frontend::rcode::ast::Node;
use sextant_shape::{Range, Type};

/// The types for which a predicate may be true, and those for which it is whatever the attributes.
pub fn type_predicate(name: &str) -> Option<(Types, Types)> {
    let exactly = |types: &[Type]| (Types::of(types), Types::of(types));
    Some(match name {
        "is.null" => exactly(&[Type::Null]),
        "is.logical" => exactly(&[Type::Logical]),
        "is.double" => exactly(&[Type::Double]),
        "is.complex" => exactly(&[Type::Complex]),
        "is.character" => exactly(&[Type::Character]),
        "is.raw" => exactly(&[Type::Raw]),
        "is.list" => exactly(&[Type::List, Type::Pairlist]),
        "is.expression" => exactly(&[Type::Expression]),
        "is.call" => exactly(&[Type::Language]),
        "is.function" => exactly(Type::FUNCTIONS),
        // An S4 object may stand for one.
        "is.symbol" | "is.name" => (Types::of(&[Type::Symbol, Type::S4]), Type::Symbol.into()),
        "is.environment" => (Types::of(&[Type::Environment, Type::S4]), Type::Environment.into()),
        // False for factors.
        "is.integer" => (Type::Integer.into(), Types::NONE),
        "is.numeric" => (Types::NUMERIC, Types::NONE),
        // Whether `NULL` counts depends on the version of R.
        "is.atomic" => (Types::ATOMIC | Types::NULL, Types::ATOMIC),
        "is.vector" => (Types::VECTOR, Types::NONE),
        _ => return None,
    })
}

fn types_named(name: &str, naming: Naming) -> Option<Types> {
    Some(match (name, naming) {
        (_, Naming::Typeof) => Type::named(name).map_or(Types::NONE, Types::one),
        ("function", _) => Types::of(Type::FUNCTIONS),
        ("numeric", Naming::Mode) => Types::NUMERIC,
        ("integer" | "double", Naming::StorageMode) | ("logical" | "complex" | "character" | "raw" | "list", _) => {
            Type::named(name)?.into()
        }
        _ => return None,
    })
}

impl<'a> Evaluator<'a, '_> {
    pub fn test(&mut self, test: Claim<'a>, trusts_methods: bool) -> RValue<'a> {
        RValue { meaning: Meaning::Test(test), trusts_methods, ..self.heap.scalar(Type::Logical) }
    }

    /// `None` if the function isn't one of these.
    pub fn inspect(&mut self, node: &Node, name: &str, id: Id) -> Option<RValue<'a>> {
        let value = self.heap.get(id);
        if let Some((types, surely)) = type_predicate(name) {
            if let (Meaning::DimOf(_), "is.null") = (&value.meaning, name) {
                return Some(self.test(Claim::Equal(value.length, Number::constant(0)), true));
            }
            let is_exact = (name == "is.numeric" && value.is_plain)
                || (name == "is.integer" && (value.is_plain || value.is_no_factor));
            let surely = if is_exact { types } else { surely };
            let trusts_methods = value.trusts_methods || (!value.is_plain && (name == "is.numeric" || is_exact));
            return Some(self.test(Claim::HasType { value: id, types, surely }, trusts_methods));
        }
        let source = value.source;
        let count =
            |this: &mut Self, first| RValue { first, trusts_methods: true, source, ..this.heap.scalar(Type::Integer) };
        // The package's own classes are the likeliest arguments, so its methods can't be left out of account.
        let generic = if name == "length" { "length" } else { "dim" };
        let is_size = matches!(name, "length" | "dim" | "nrow" | "ncol" | "NROW" | "NCOL");
        let may_have_class = !value.is_plain && !value.is_no_factor;
        if is_size && may_have_class && self.index.is_some_and(|index| index.has_method(generic)) {
            let other = self.heap.unknown();
            self.heap.refine(other, |other| other.is_plain = true);
            return self.inspect(node, name, other).map(|size| RValue { meaning: Meaning::Nothing, ..size });
        }
        Some(match name {
            "typeof" | "storage.mode" | "mode" => {
                let namings = [("storage.mode", Naming::StorageMode), ("mode", Naming::Mode)];
                let naming = namings.iter().find(|it| it.0 == name).map_or(Naming::Typeof, |it| it.1);
                RValue { meaning: Meaning::TypeName(id, naming), ..self.heap.scalar(Type::Character) }
            }
            "length" => count(self, value.length),
            "NROW" | "NCOL" => count(self, value.extents[usize::from(name == "NCOL")]),
            "nrow" | "ncol" | "dim" => {
                let rank = self.heap.range(value.rank);
                let mut result = count(self, value.extents[usize::from(name == "ncol")]);
                // Without `dim` they give `NULL`, and a vector with one extent has `NA` columns.
                if name == "dim" {
                    result = RValue { meaning: Meaning::DimOf(id), ..result.flat(value.rank) };
                } else if rank.low == 0 {
                    result = result.flat(self.heap.count(Range::BOOL));
                }
                if rank.low == 0 {
                    result.types = result.types | Types::NULL;
                    result.expected.extend(self.locate(node).map(|at| Expected::made(Type::Integer, at)));
                }
                result
            }
            "is.matrix" => self.test(Claim::Equal(value.rank, Number::constant(2)), true),
            "is.array" => self.test(Claim::AtMost(Number::constant(1), value.rank), true),
            "is.object" | "is.factor" | "is.data.frame" | "isS4" if value.is_plain => {
                RValue { trusts_methods: value.trusts_methods, ..self.literal(Type::Logical, Some(0)) }
            }
            // What is expected of a value is expected of one without a class.
            "is.object" | "is.factor" | "is.data.frame" | "isS4" => self.heap.scalar(Type::Logical),
            "is.na" => {
                // R code may be asking whether `ncol()` gave `NA`.
                let is_limited = self.index.is_none() && self.heap.range(value.first) != Range::ALL;
                let is_known = value.holds_whole_numbers() && (is_limited || value.first.literal().is_some());
                let result = self.literal(Type::Logical, is_known.then_some(0));
                self.heap.expose(id, Types::ATOMIC);
                RValue { trusts_methods: true, ..result.shaped_as(&value) }
            }
            "isTRUE" | "isFALSE" => {
                let inner = if name == "isTRUE" { id } else { self.negated(node, id) };
                // Otherwise it is also false for `NA`, for a number and for a longer vector.
                let is_flag = (value.types.within(Type::Logical) && value.first.literal().is_some())
                    || (self.index.is_none() && matches!(value.meaning, Meaning::Test(_)));
                let is_exact = self.heap.fork(id).subject.is_some() || (is_flag && self.heap.is_scalar(&value));
                let is_single = self.test(Claim::Equal(value.length, Number::constant(1)), value.may_dispatch());
                let parts = [self.make(node, is_single), inner].into();
                let both = self.connect(node, true, parts);
                let claim = if is_exact { Claim::All([inner].into()) } else { Claim::Implies(both) };
                self.test(claim, value.trusts_methods)
            }
            _ => return None,
        })
    }

    pub fn negated(&mut self, node: &Node, id: Id) -> Id {
        let value = self.heap.get(id);
        // On raw vectors it flips the bits.
        let types = Types::one(Type::Logical) | (value.types & Type::Raw.into());
        let result = RValue { types, is_plain: value.is_plain, ..self.test(Claim::Not(id), value.may_dispatch()) };
        self.make(node, result.shaped_as(&value))
    }

    /// The test of whether a value is one of some strings.
    pub fn among(&mut self, id: Id, strings: Literals<'a>) -> RValue<'a> {
        let value = self.heap.get(id);
        if let Meaning::TypeName(subject, naming) = value.meaning {
            let types = strings.iter().try_fold(Types::NONE, |all, name| Some(all | types_named(name, naming)?));
            let trusts_methods = self.heap.get(subject).trusts_methods;
            if let Some(types) = types {
                return self.test(Claim::HasType { value: subject, types, surely: types }, trusts_methods);
            }
        }
        self.heap.expose(id, Type::Character.into());
        self.test(Claim::Among(id, strings), value.may_dispatch()).shaped_as(&value)
    }
}
