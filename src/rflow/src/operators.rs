//! Arithmetic, comparison and indexing.

use crate::evaluate::Evaluator;
use crate::numbers::Number;
use crate::types::Types;
use crate::value::{Claim, Expected, Id, Meaning, RValue};
use sextant_frontend::rcode::ast::Node;
use sextant_shape::{Range, Type};

pub const BINARY: [&str; 18] =
    ["+", "-", "*", "/", "^", "%%", "%/%", "==", "!=", "<", "<=", ">", ">=", "&", "|", "%in%", ":", "identical"];

/// The type of a sum or of a quotient, unless it is an error.
fn arithmetic_type(divides: bool, a: Type, b: Type) -> Option<Type> {
    let operands = Types::of(&[a, b]);
    match () {
        _ if !operands.within(Types::REAL | Types::of(&[Type::Null, Type::Complex])) => None,
        _ if operands.has(Type::Complex) => Some(Type::Complex),
        _ if operands.has(Type::Double) || divides => Some(Type::Double),
        _ => Some(Type::Integer),
    }
}

impl<'a> Evaluator<'a, '_> {
    pub fn binary(&mut self, node: &Node, operator: &str, left: Id, right: Id) -> RValue<'a> {
        let [a, b] = [left, right].map(|id| self.heap.get(id));
        let strings = match (&a.meaning, &b.meaning) {
            (_, Meaning::Strings(strings)) => Some((left, strings.clone())),
            (Meaning::Strings(strings), _) if operator != "%in%" => Some((right, strings.clone())),
            _ => None,
        };
        let is_type_name = [&a, &b].iter().any(|value| matches!(value.meaning, Meaning::TypeName(..)));
        match (operator, strings) {
            ("%in%", Some((id, strings))) => return self.among(id, strings),
            ("==" | "!=" | "identical", Some((id, strings)))
                if strings.len() == 1 && (operator != "identical" || is_type_name) =>
            {
                let test = self.among(id, strings);
                if operator != "!=" {
                    return test;
                }
                let test = self.make(node, test);
                let negated = self.negated(node, test);
                return RValue::clone(&self.heap.get(negated));
            }
            ("&" | "|", _) if [&a, &b].iter().all(|it| self.heap.is_scalar(it) && it.types.within(Type::Logical)) => {
                let both = self.connect(node, operator == "&", [left, right].into());
                let trusts_methods = a.may_dispatch() || b.may_dispatch();
                return RValue { trusts_methods, ..self.elementwise(&a, &b, RValue::clone(&self.heap.get(both))) };
            }
            _ => {}
        }
        let is_count = |it: &RValue| it.types.within(Type::Integer) && it.is_plain && it.length.literal() == Some(1);
        if operator == "identical" && is_count(&a) && is_count(&b) {
            // Names may tell them apart too.
            let equal = self.test(Claim::Equal(a.first, b.first), true);
            let equal = self.make(node, equal);
            return self.test(Claim::Implies(equal), true);
        }
        let spared = if operator == "identical" { Types::NONE } else { Types::REAL };
        [left, right].into_iter().for_each(|id| self.heap.expose(id, spared));
        let trusts_methods = a.may_dispatch() || b.may_dispatch();
        let result = RValue { trusts_methods, is_plain: a.is_plain && b.is_plain, ..self.heap.blank() };
        match operator {
            "identical" => self.heap.scalar(Type::Logical),
            "%in%" => RValue { types: Type::Logical.into(), ..result }.flat(a.length),
            ":" => {
                let is_whole = a.holds_whole_numbers() && b.holds_whole_numbers();
                let length = self.heap.count(Range::at_least(1));
                let types = if is_whole { Type::Integer.into() } else { Types::NUMERIC };
                RValue { types, trusts_methods: true, ..result }.flat(length)
            }
            "&" | "|" => self.elementwise(&a, &b, RValue { types: Types::of(&[Type::Logical, Type::Raw]), ..result }),
            "==" | "!=" | "<" | "<=" | ">" | ">=" => {
                let meaning = self.comparison(node, operator, &a, &b).map_or(Meaning::Nothing, Meaning::Test);
                self.elementwise(&a, &b, RValue { types: Type::Logical.into(), meaning, ..result })
            }
            _ => {
                let result = self.arithmetic(operator, &a, &b, result);
                self.elementwise(&a, &b, result)
            }
        }
    }

    /// Gives a result the shape that recycling gives it.
    fn elementwise(&self, a: &RValue, b: &RValue, result: RValue<'a>) -> RValue<'a> {
        let orders = &self.heap.state.orders;
        let is_bare = |value: &RValue| self.heap.is_scalar(value) && value.rank.literal() == Some(0);
        // A length that isn't a literal comes from a test of a generic.
        let trusts_methods = result.trusts_methods || [a, b].iter().any(|it| it.length.literal().is_none());
        match () {
            _ if is_bare(b) => RValue { trusts_methods, ..result.shaped_as(a) },
            _ if is_bare(a) => RValue { trusts_methods, ..result.shaped_as(b) },
            _ if self.heap.is_scalar(b) || orders.are_equal(a.length, b.length) => {
                RValue { length: a.length, trusts_methods, ..result }
            }
            _ if self.heap.is_scalar(a) => RValue { length: b.length, trusts_methods, ..result },
            _ => result,
        }
    }

    fn comparison(&mut self, node: &Node, operator: &str, a: &RValue, b: &RValue) -> Option<Claim<'a>> {
        let (x, y) = (a.first, b.first);
        if !(a.holds_whole_numbers() && b.holds_whole_numbers()) {
            let is_real = (a.types | b.types).within(Types::REAL | Types::NULL);
            let (lesser, greater) = if operator.starts_with('<') { (x, y) } else { (y, x) };
            return (is_real && operator.starts_with(['<', '>'])).then_some(Claim::Below(lesser, greater));
        }
        Some(match operator {
            "==" => Claim::Equal(x, y),
            "!=" => {
                let equal = self.test(Claim::Equal(x, y), true);
                Claim::Not(self.make(node, equal))
            }
            "<" => Claim::AtMost(x.plus(1), y),
            "<=" => Claim::AtMost(x, y),
            ">" => Claim::AtMost(y.plus(1), x),
            _ => Claim::AtMost(y, x),
        })
    }

    fn arithmetic(&mut self, operator: &str, a: &RValue<'a>, b: &RValue<'a>, result: RValue<'a>) -> RValue<'a> {
        let ty = |a, b| arithmetic_type(matches!(operator, "/" | "^"), a, b);
        let types: Types = a.types.iter().flat_map(|a| b.types.iter().filter_map(move |b| ty(a, b))).collect();
        let source = [(a, b), (b, a)]
            .into_iter()
            .find_map(|(one, other)| one.source.filter(|_| other.first.literal().is_some()));
        let mut result = RValue { source, types: if types == Types::NONE { Types::ANY } else { types }, ..result };
        for (one, other) in [(a, b), (b, a)] {
            let carried = |it: &Expected<'a>| {
                Some(Expected { ty: ty(it.ty, other.types.single()?)?, length: None, is_zero: false, ..*it })
            };
            result.expected.extend(one.expected.iter().filter_map(carried));
        }
        if !(a.holds_whole_numbers() && b.holds_whole_numbers()) {
            return result;
        }
        let [x, y] = [a, b].map(|value| self.heap.range(value.first));
        let first = match (operator, a.first.literal(), b.first.literal()) {
            ("+", _, Some(constant)) => a.first.plus(constant),
            ("+", Some(constant), _) => b.first.plus(constant),
            ("-", _, Some(constant)) => a.first.plus(-constant),
            ("*", Some(x), Some(y)) if Range::INT.contains(x.saturating_mul(y)) => Number::constant(x * y),
            ("+", ..) if x.low >= 0 && y.low >= 0 => self.heap.count(x.plus(y)),
            ("*", ..) if x.low >= 0 && y.low >= 0 => self.heap.count(x.times(y)),
            ("+" | "-" | "*", ..) => result.first,
            _ => return result,
        };
        RValue { first, is_whole: true, ..result }
    }

    /// `x[i]` or `x[[i]]`, where enough is known to say something.
    pub fn element(&mut self, is_single: bool, object: Id, index: Id) -> RValue<'a> {
        let [vector, index] = [object, index].map(|id| self.heap.get(id));
        self.heap.expose(object, Types::REAL);
        let position = index.first.literal().filter(|&at| at > 0 && index.types.within(Types::NUMERIC));
        let position = position.filter(|_| index.length.literal() == Some(1));
        let mut result = RValue { trusts_methods: vector.may_dispatch(), source: vector.source, ..self.heap.blank() };
        if vector.types.within(Types::ATOMIC | Types::NULL) {
            result = RValue { types: vector.types, is_plain: true, is_whole: vector.is_whole, ..result };
            result.expected.extend(vector.expected.iter().map(|&it| Expected { length: None, ..it }));
            result.has_free_type = vector.has_free_type;
        }
        let is_sized = result.is_plain && !vector.types.has(Type::Null);
        if is_sized && (is_single || position.is_some()) {
            result.length = Number::constant(1);
        }
        match (position, &vector.meaning) {
            (Some(at @ (1 | 2)), &Meaning::DimOf(array)) => {
                result.first = self.heap.get(array).extents[at as usize - 1]
            }
            (Some(1), _) if result.is_plain && (is_single || self.heap.range(vector.length).low > 0) => {
                (result.first, result.among) = (vector.first, vector.among.clone());
            }
            _ => {}
        }
        result
    }
}
