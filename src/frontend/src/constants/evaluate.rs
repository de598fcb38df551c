//! C's constant expressions, on a target whose `long` has 64 bits.

use super::scan::{Token, words};
use super::{ConstantValue, literal};
use itertools::Itertools;
use lang_c::ast::*;
use lang_c::driver::{Config, parse_preprocessed};
use rustc_hash::FxHashMap;

/// The parser and the evaluation recurse over an expression. This is room for one within the limits below.
pub const STACK_BYTES: usize = 64 << 20;
const MOST_TOKENS: usize = 1000;
const DEEPEST_BRACKETS: i32 = 32;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
struct IntType {
    bits: u32,
    unsigned: bool,
}

const INT: IntType = IntType { bits: 32, unsigned: false };
const SIZE: IntType = IntType { bits: 64, unsigned: true };
const BOOL: IntType = IntType { bits: 1, unsigned: true };
const CHAR: IntType = IntType { bits: 8, unsigned: std::ffi::c_char::MIN == 0 };
const WIDENING: [IntType; 4] = [INT, IntType { unsigned: true, ..INT }, IntType { unsigned: false, ..SIZE }, SIZE];

impl IntType {
    fn wrap(self, value: i128) -> i128 {
        let spare = 128 - self.bits;
        if self.unsigned { value & ((1 << self.bits) - 1) } else { (value << spare) >> spare }
    }

    /// The value converted to this type, then promoted.
    fn of(self, value: i128) -> Typed {
        Typed::Int(self.wrap(value), self.max(INT))
    }
}

#[derive(Clone, Debug, PartialEq)]
enum Typed {
    Int(i128, IntType),
    Float(f64),
    Single(f32),
    Text(Vec<u8>),
}

impl Typed {
    fn real(&self) -> Option<f64> {
        match *self {
            Typed::Int(value, _) => Some(value as f64),
            Typed::Float(value) => Some(value),
            Typed::Single(value) => Some(value.into()),
            Typed::Text(_) => None,
        }
    }

    fn is_true(&self) -> Option<bool> {
        Some(self.real()? != 0.0)
    }

    fn into_value(self) -> Option<ConstantValue> {
        match self {
            Typed::Int(value, _) if let Ok(value) = value.try_into() => Some(ConstantValue::Int(value)),
            // A replacement character stands for a byte that was lost on the way here.
            Typed::Text(bytes) => {
                String::from_utf8(bytes).ok().filter(|s| !s.contains('\u{fffd}')).map(ConstantValue::Text)
            }
            number => number.real().map(ConstantValue::Float),
        }
    }
}

fn truth(holds: bool) -> Typed {
    INT.of(holds.into())
}

/// The names that an expression may use. One with two meanings, in different blocks, has none.
#[derive(Default)]
pub struct Scope {
    enumerators: FxHashMap<String, Option<Typed>>,
    typedefs: FxHashMap<String, String>,
}

impl Scope {
    pub fn add_typedef(&mut self, name: &str, words: &[&str]) {
        let meaning = self.spell(words.iter().copied());
        let known = self.typedefs.entry(name.into()).or_insert_with(|| meaning.clone());
        if *known != meaning {
            *known = name.into();
        }
    }

    /// Source text with the typedefs spelled out, since lang-c sees none of them.
    fn spell<'a>(&'a self, words: impl Iterator<Item = &'a str>) -> String {
        words.map(|word| self.typedefs.get(word).map_or(word, String::as_str)).join(" ")
    }

    fn parse(source: String) -> Option<Declaration> {
        let (mut depth, mut length) = (0, 0);
        for word in words(&source) {
            depth += i32::from(matches!(word, "(" | "{" | "[")) - i32::from(matches!(word, ")" | "}" | "]"));
            let tokens =
                if word.starts_with(['"', '\'']) || word.contains(char::is_alphanumeric) { 1 } else { word.len() };
            length = if word == "," && depth <= 1 { 0 } else { length + tokens };
            if depth > DEEPEST_BRACKETS || length > MOST_TOKENS {
                return None;
            }
        }
        let declarations = parse_preprocessed(&Config::with_clang(), source).ok()?.unit.0;
        let only = declarations.into_iter().exactly_one().ok()?.node;
        if let ExternalDeclaration::Declaration(declaration) = only { Some(declaration.node) } else { None }
    }

    /// The members whose values are known, each with the token that names it.
    pub fn add_enum<'a>(&mut self, alias: Option<&str>, body: &[Token<'a>]) -> Vec<(Token<'a>, ConstantValue)> {
        let source = format!("enum {{ {} }};", self.spell(body.iter().map(|token| token.text)));
        let specifier = Scope::parse(source).and_then(|declaration| declaration.specifiers.into_iter().next());
        let Some(DeclarationSpecifier::TypeSpecifier(ty)) = specifier.map(|specifier| specifier.node) else {
            return Vec::new();
        };
        let TypeSpecifier::Enum(enumeration) = ty.node else { return Vec::new() };
        let (mut members, mut tokens, mut next) = (Vec::new(), body.iter(), Some(0));
        let mut ambiguous = Vec::new();
        for member in enumeration.node.enumerators {
            let name = member.node.identifier.node.name;
            let number = match member.node.expression.map(|expression| self.evaluate(&expression.node)) {
                None => next,
                Some(Some(Typed::Int(number, _))) => Some(number),
                Some(_) => None,
            };
            next = number.map(|number| number + 1);
            let value = number.and_then(|n| Some(WIDENING.iter().find(|ty| ty.wrap(n) == n)?.of(n)));
            let token = tokens.find(|token| token.text == name).copied();
            members.extend(token.zip(value.clone().and_then(Typed::into_value)));
            if self.enumerators.insert(name.clone(), value.clone()).is_some_and(|earlier| earlier != value) {
                ambiguous.push((name, None));
            }
        }
        self.enumerators.extend(ambiguous);
        let all_in = |range: std::ops::RangeInclusive<i64>| {
            members.iter().all(|(_, value)| matches!(value, ConstantValue::Int(value) if range.contains(value)))
        };
        match alias {
            Some(alias) if all_in(0..=u32::MAX.into()) => self.add_typedef(alias, &["unsigned"]),
            Some(alias) if all_in(i32::MIN.into()..=i32::MAX.into()) => self.add_typedef(alias, &["int"]),
            _ => {}
        }
        members
    }

    /// The value of an expanded macro body.
    pub fn value_of(&self, body: &str) -> Option<ConstantValue> {
        let declaration = Scope::parse(format!("int value = {};", self.spell(words(body))))?;
        let [declarator] = &declaration.declarators[..] else { return None };
        let Initializer::Expression(expression) = &declarator.node.initializer.as_ref()?.node else { return None };
        self.evaluate(&expression.node)?.into_value()
    }

    fn evaluate(&self, expression: &Expression) -> Option<Typed> {
        match expression {
            Expression::Identifier(name) => self.enumerators.get(&name.node.name)?.clone(),
            Expression::Constant(constant) => number(&constant.node),
            Expression::StringLiteral(parts) => {
                let parts: Option<Vec<_>> = parts.node.iter().map(|part| literal::unquote(part)).collect();
                Some(Typed::Text(parts?.concat()))
            }
            Expression::UnaryOperator(unary) => {
                match (&unary.node.operator.node, self.evaluate(&unary.node.operand.node)?) {
                    (_, Typed::Text(_)) => None,
                    (UnaryOperator::Plus, value) => Some(value),
                    (UnaryOperator::Minus, Typed::Int(value, ty)) => Some(ty.of(-value)),
                    (UnaryOperator::Minus, Typed::Float(value)) => Some(Typed::Float(-value)),
                    (UnaryOperator::Minus, Typed::Single(value)) => Some(Typed::Single(-value)),
                    (UnaryOperator::Complement, Typed::Int(value, ty)) => Some(ty.of(!value)),
                    (UnaryOperator::Negate, value) => Some(truth(!value.is_true()?)),
                    _ => None,
                }
            }
            Expression::BinaryOperator(binary) => {
                let BinaryOperatorExpression { operator, lhs, rhs } = &binary.node;
                apply(&operator.node, self.evaluate(&lhs.node)?, self.evaluate(&rhs.node)?)
            }
            Expression::Conditional(choice) => {
                let ConditionalExpression { condition, then_expression, else_expression } = &choice.node;
                let (then, otherwise) = (self.evaluate(&then_expression.node)?, self.evaluate(&else_expression.node)?);
                let (then, otherwise) = balance(then, otherwise)?;
                Some(if self.evaluate(&condition.node)?.is_true()? { then } else { otherwise })
            }
            Expression::Cast(cast) => {
                match (scalar(&cast.node.type_name.node)?, self.evaluate(&cast.node.expression.node)?) {
                    (Scalar::Int(BOOL), value) => Some(truth(value.is_true()?)),
                    (Scalar::Int(ty), Typed::Int(value, _)) => Some(ty.of(value)),
                    (Scalar::Int(ty), value) => {
                        let whole = value.real().filter(|real| real.is_finite())? as i128;
                        (ty.wrap(whole) == whole).then(|| ty.of(whole))
                    }
                    (Scalar::Float(4), value) => Some(Typed::Single(value.real()? as f32)),
                    (Scalar::Float(_), value) => Some(Typed::Float(value.real()?)),
                    (Scalar::Pointer, _) => None,
                }
            }
            Expression::SizeOfTy(ty) => Some(SIZE.of(match scalar(&ty.node.0.node)? {
                Scalar::Int(ty) => ty.bits.div_ceil(8).into(),
                Scalar::Float(bytes) => bytes.into(),
                Scalar::Pointer => 8,
            })),
            Expression::SizeOfVal(value) => match (&value.node.0.node, self.evaluate(&value.node.0.node)?) {
                (Expression::StringLiteral(_), Typed::Text(bytes)) => Some(SIZE.of(bytes.len() as i128 + 1)),
                _ => None,
            },
            Expression::Call(call) if let Expression::Identifier(callee) = &call.node.callee.node => {
                match callee.node.name.strip_prefix("__builtin_")? {
                    "inf" | "inff" | "huge_val" | "huge_valf" => Some(Typed::Float(f64::INFINITY)),
                    "nan" | "nanf" => Some(Typed::Float(f64::NAN)),
                    _ => None,
                }
            }
            _ => None,
        }
    }
}

fn number(constant: &Constant) -> Option<Typed> {
    match constant {
        Constant::Integer(Integer { base, number, suffix }) if !suffix.imaginary => {
            let radix = match base {
                IntegerBase::Binary => 2,
                IntegerBase::Octal => 8,
                IntegerBase::Decimal => 10,
                IntegerBase::Hexadecimal => 16,
            };
            let value = i128::from_str_radix(number, radix).ok()?;
            let allowed = |ty: &&IntType| {
                (ty.bits == 64 || suffix.size == IntegerSize::Int)
                    && (ty.unsigned == suffix.unsigned || ty.unsigned && radix != 10)
            };
            WIDENING.iter().filter(allowed).find(|ty| ty.wrap(value) == value).map(|ty| ty.of(value))
        }
        Constant::Float(Float { base, number, suffix }) if !suffix.imaginary => {
            let value = match base {
                FloatBase::Decimal => number.parse().ok().filter(|value: &f64| value.is_finite())?,
                FloatBase::Hexadecimal => hexf_parse::parse_hexf64(&format!("0x{number}"), false).ok()?,
            };
            Some(if suffix.format == FloatFormat::Float { Typed::Single(value as f32) } else { Typed::Float(value) })
        }
        Constant::Character(text) => match literal::unquote(text)?[..] {
            [byte] => Some(CHAR.of(byte.into())),
            _ => None,
        },
        _ => None,
    }
}

/// C's usual arithmetic conversions.
fn balance(left: Typed, right: Typed) -> Option<(Typed, Typed)> {
    Some(match (&left, &right) {
        (Typed::Text(_), Typed::Text(_)) => (left, right),
        (&Typed::Int(a, first), &Typed::Int(b, second)) => (first.max(second).of(a), first.max(second).of(b)),
        (Typed::Float(_), _) | (_, Typed::Float(_)) => (Typed::Float(left.real()?), Typed::Float(right.real()?)),
        _ => (Typed::Single(left.real()? as f32), Typed::Single(right.real()? as f32)),
    })
}

fn apply(operator: &BinaryOperator, left: Typed, right: Typed) -> Option<Typed> {
    use BinaryOperator::*;
    if let (ShiftLeft | ShiftRight, &Typed::Int(value, ty), &Typed::Int(by, _)) = (operator, &left, &right) {
        let by = u32::try_from(by).ok().filter(|&by| by < ty.bits)?;
        return Some(ty.of(if *operator == ShiftLeft { value << by } else { value >> by }));
    }
    let (left, right) = balance(left, right)?;
    let (x, y) = (left.real()?, right.real()?);
    let integers = if let (&Typed::Int(a, ty), &Typed::Int(b, _)) = (&left, &right) { Some((a, b, ty)) } else { None };
    let order = integers.map_or(x.partial_cmp(&y), |(a, b, _)| Some(a.cmp(&b)));
    let real = |value| if matches!(left, Typed::Single(_)) { Typed::Single(value as f32) } else { Typed::Float(value) };
    Some(match (operator, integers) {
        (LogicalAnd, _) => truth(x != 0.0 && y != 0.0),
        (LogicalOr, _) => truth(x != 0.0 || y != 0.0),
        (Less, _) => truth(order?.is_lt()),
        (LessOrEqual, _) => truth(order?.is_le()),
        (Greater, _) => truth(order?.is_gt()),
        (GreaterOrEqual, _) => truth(order?.is_ge()),
        (Equals, _) => truth(order?.is_eq()),
        (NotEquals, _) => truth(order?.is_ne()),
        (Plus, Some((a, b, ty))) => ty.of(a + b),
        (Minus, Some((a, b, ty))) => ty.of(a - b),
        (Multiply, Some((a, b, ty))) => ty.of(a.wrapping_mul(b)),
        (Divide, Some((a, b, ty))) => ty.of(a.checked_div(b)?),
        (Modulo, Some((a, b, ty))) => ty.of(a.checked_rem(b)?),
        (BitwiseAnd, Some((a, b, ty))) => ty.of(a & b),
        (BitwiseOr, Some((a, b, ty))) => ty.of(a | b),
        (BitwiseXor, Some((a, b, ty))) => ty.of(a ^ b),
        (Plus, None) => real(x + y),
        (Minus, None) => real(x - y),
        (Multiply, None) => real(x * y),
        (Divide, None) => real(x / y),
        _ => return None,
    })
}

enum Scalar {
    Int(IntType),
    /// Of this many bytes.
    Float(u8),
    Pointer,
}

fn scalar(name: &TypeName) -> Option<Scalar> {
    use TypeSpecifier::*;
    if let Some(declarator) = &name.declarator {
        let Declarator { kind, derived, .. } = &declarator.node;
        let pointers = derived.iter().all(|part| matches!(part.node, DerivedDeclarator::Pointer(_)));
        return (pointers && kind.node == DeclaratorKind::Abstract).then_some(Scalar::Pointer);
    }
    let specifiers: Vec<_> = (name.specifiers.iter())
        .filter_map(|part| if let SpecifierQualifier::TypeSpecifier(ty) = &part.node { Some(&ty.node) } else { None })
        .collect();
    let has = |specifier| specifiers.contains(&&specifier);
    let sized = |bits| Scalar::Int(IntType { bits, unsigned: has(Unsigned) });
    Some(match specifiers[..] {
        [Float] => Scalar::Float(4),
        [Double] => Scalar::Float(8),
        [Long, Double] => Scalar::Float(16),
        [Bool] => Scalar::Int(BOOL),
        [Char] => Scalar::Int(CHAR),
        _ if !specifiers.iter().all(|ty| matches!(ty, Char | Short | Int | Long | Signed | Unsigned)) => return None,
        _ if has(Char) => sized(8),
        _ if has(Short) => sized(16),
        _ if has(Long) => sized(64),
        _ => sized(32),
    })
}
