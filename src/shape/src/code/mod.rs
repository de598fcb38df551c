//! A report's expressions, as trees. They are text only in the JSON and in what users read.

mod parse;
#[cfg(test)]
mod tests;
mod word;

pub(crate) use word::Precedence;
pub use word::Word;

use crate::{Type, identifier, quoted};
use std::fmt;

/// Plain R over the parameters' names and the data-dependent numbers `.n1`, `.n2`, ...
///
/// It prints brackets where it has a `Word::Group` and nowhere else, and its text parses to the same tree.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum RCode {
    #[default]
    Null,
    Logical(bool),
    /// A sign is a call, here and below.
    Whole(u64),
    /// The bits of a finite double.
    Real(u64),
    Text(String),
    Name(String),
    /// A chain of `&&` or of `||` is one call.
    Call(Word, Vec<RCode>),
    /// An argument with its name.
    Named(String, Box<RCode>),
    /// Text outside the vocabulary, which a stored report may hold. It may mean anything.
    Opaque(String),
}

impl Word {
    pub fn of(self, operands: impl IntoIterator<Item = RCode>) -> RCode {
        RCode::Call(self, operands.into_iter().collect())
    }

    /// An operator's call, with brackets around the operands that bind too loosely.
    pub fn between(self, left: RCode, right: RCode) -> RCode {
        let tighter = match self.precedence() {
            Precedence::Comparison => Precedence::Sum,
            Precedence::Sum => Precedence::Product,
            _ => Precedence::Power,
        };
        self.of([left.at(self.precedence()), right.at(tighter)])
    }

    /// One chain of `&&` or of `||`.
    pub fn joining(self, members: impl IntoIterator<Item = RCode>) -> RCode {
        let mut parts = Vec::new();
        for member in members {
            match member {
                RCode::Call(word, inner) if word == self => parts.extend(inner),
                other => parts.push(other),
            }
        }
        if parts.len() == 1 { parts.remove(0) } else { self.of(parts.into_iter().map(|it| it.at(self.precedence()))) }
    }
}

impl RCode {
    pub fn integer(value: i64) -> RCode {
        let size = RCode::Whole(value.unsigned_abs());
        if value < 0 { Word::Minus.of([size]) } else { size }
    }

    /// The data-dependent number `.n1`, or a later one.
    pub fn number(ordinal: usize) -> RCode {
        RCode::Name(format!(".n{ordinal}"))
    }

    pub fn is_number(&self) -> bool {
        matches!(self, RCode::Name(name) if name.strip_prefix(".n").is_some_and(|digits| digits.parse::<u32>().is_ok()))
    }

    /// The `i` of `x[[i]]`, which stands for every element.
    pub fn any_index() -> RCode {
        RCode::Name("i".into())
    }

    /// `typeof(self)` is one of these.
    pub fn has_type(self, types: &[Type]) -> RCode {
        let (subject, names) = (Word::TypeOf.of([self]), types.iter().map(|ty| RCode::Text(ty.name().into())));
        match types.len() {
            1 => Word::Equal.of(std::iter::once(subject).chain(names)),
            _ => Word::In.of([subject, Word::Combine.of(names)]),
        }
    }

    /// The object and the types, if it is what `has_type` makes.
    pub fn as_type_test(&self) -> Option<(&RCode, Vec<Type>)> {
        let (Word::Equal | Word::In, [subject, names]) = self.as_call()? else { return None };
        let (Word::TypeOf, [object]) = subject.as_call()? else { return None };
        let names = if let RCode::Call(Word::Combine, all) = names { all } else { std::slice::from_ref(names) };
        let named = |name: &RCode| if let RCode::Text(name) = name { Type::named(name) } else { None };
        Some((object, names.iter().map(named).collect::<Option<_>>()?))
    }

    pub fn as_call(&self) -> Option<(Word, &[RCode])> {
        if let RCode::Call(word, operands) = self { Some((*word, operands)) } else { None }
    }

    pub fn word(&self) -> Option<Word> {
        Some(self.as_call()?.0)
    }

    /// It and all that it holds, in the order in which they are written.
    pub fn parts(&self) -> impl Iterator<Item = &RCode> {
        let mut pending = vec![self];
        std::iter::from_fn(move || {
            let part = pending.pop()?;
            match part {
                RCode::Call(_, operands) => pending.extend(operands.iter().rev()),
                RCode::Named(_, value) => pending.push(value),
                _ => {}
            }
            Some(part)
        })
    }

    pub fn contains(&self, part: &RCode) -> bool {
        self.parts().any(|own| own == part)
    }

    /// Its variables, with repeats.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.parts().filter_map(|part| if let RCode::Name(name) = part { Some(name.as_str()) } else { None })
    }

    /// A copy with other parts wherever `replacement` has one.
    pub fn replace(&self, replacement: &mut impl FnMut(&RCode) -> Option<RCode>) -> RCode {
        replacement(self).unwrap_or_else(|| match self {
            RCode::Call(word, operands) => word.of(operands.iter().map(|operand| operand.replace(replacement))),
            RCode::Named(name, value) => RCode::Named(name.clone(), value.replace(replacement).into()),
            leaf => leaf.clone(),
        })
    }

    /// How many bytes its text takes.
    pub fn width(&self) -> usize {
        self.to_string().len()
    }

    /// As an operand that has to bind at least this tightly.
    pub(crate) fn at(self, precedence: Precedence) -> RCode {
        if self.word().is_some_and(|word| word.precedence() < precedence) { Word::Group.of([self]) } else { self }
    }
}

impl fmt::Display for RCode {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let list = |out: &mut fmt::Formatter, items: &[RCode], separator: &[&str]| {
            items.iter().enumerate().try_for_each(|(position, item)| {
                separator.iter().filter(|_| position > 0).try_for_each(|piece| out.write_str(piece))?;
                item.fmt(out)
            })
        };
        match self {
            RCode::Null => out.write_str("NULL"),
            RCode::Logical(value) => out.write_str(if *value { "TRUE" } else { "FALSE" }),
            RCode::Whole(value) => write!(out, "{value}"),
            RCode::Real(bits) => write!(out, "{:?}", f64::from_bits(*bits)),
            RCode::Text(text) => out.write_str(&quoted(text)),
            RCode::Name(name) => out.write_str(&identifier(name)),
            RCode::Named(name, value) => write!(out, "{} = {value}", identifier(name)),
            RCode::Opaque(text) => out.write_str(text),
            RCode::Call(word, operands) => match (word, &operands[..]) {
                (Word::Group, [inner]) => write!(out, "({inner})"),
                (Word::Index, [object, index]) => write!(out, "{object}[[{index}]]"),
                (Word::If, [test, yes, no]) => write!(out, "if ({test}) {yes} else {no}"),
                (Word::Power, [base, power]) => write!(out, "{base}^{power}"),
                (Word::Not | Word::Minus, [operand]) => write!(out, "{}{operand}", word.spelling()),
                _ if !word.is_function() => list(out, operands, &[" ", word.spelling(), " "]),
                _ => write!(out, "{}(", word.spelling()).and(list(out, operands, &[", "])).and(out.write_str(")")),
            },
        }
    }
}

impl serde::Serialize for RCode {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(&self.to_string())
    }
}
