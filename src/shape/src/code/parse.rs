//! Reads a stored report's expressions. Only the format's own vocabulary becomes a tree.

use super::{Precedence, RCode, Word};
use crate::notation::is_reserved;
use serde::{Deserialize, Deserializer};

/// A deeper tree stays opaque, so that readers can recurse.
const MAX_DEPTH: usize = 300;

impl<'de> Deserialize<'de> for RCode {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<RCode, D::Error> {
        Ok(RCode::parse(&String::deserialize(deserializer)?))
    }
}

impl RCode {
    /// For text from outside. What Sextant makes is a tree from the start.
    pub fn parse(text: &str) -> RCode {
        let mut parser = Parser { rest: text.trim_start_matches(' ') };
        let code = parser.expression(None, 0).filter(|_| parser.rest.is_empty());
        code.unwrap_or_else(|| RCode::Opaque(text.into()))
    }
}

struct Parser<'a> {
    /// It starts with a token.
    rest: &'a str,
}

impl<'a> Parser<'a> {
    fn take(&mut self, bytes: usize) -> &'a str {
        let (token, rest) = self.rest.split_at(bytes);
        self.rest = rest.trim_start_matches(' ');
        token
    }

    fn eat(&mut self, token: &str) -> Option<&'a str> {
        self.rest.starts_with(token).then(|| self.take(token.len()))
    }

    /// A name, a keyword or a number.
    fn bare(&mut self) -> &'a str {
        let bytes = self.rest.as_bytes();
        let is_sign =
            |at: usize| at > 0 && bytes[0].is_ascii_digit() && matches!(bytes[at - 1..=at], [b'e', b'-' | b'+']);
        let goes_on =
            |&at: &usize| bytes[at].is_ascii_alphanumeric() || matches!(bytes[at], b'.' | b'_') || is_sign(at);
        self.take((0..bytes.len()).take_while(goes_on).count())
    }

    /// It ends at the first operator that binds no more tightly than `outer`.
    fn expression(&mut self, outer: Option<Precedence>, mut depth: usize) -> Option<RCode> {
        let mut left = self.operand(Some(depth + 1).filter(|&depth| depth < MAX_DEPTH)?)?;
        loop {
            let bytes = self.rest.bytes().take(4).take_while(|byte| b"|&=!<>+-*/^%in[".contains(byte)).count();
            let word = (1..=bytes).rev().find_map(|bytes| Word::spelt(&self.rest[..bytes]));
            let Some(word) = word.filter(|word| Some(word.precedence()) > outer) else { return Some(left) };
            // To R, `a<-1` assigns, and `a < b < c` is an error.
            let is_chained = word.precedence() == Precedence::Comparison
                && left.word().map(Word::precedence) == Some(word.precedence());
            (word != Word::Not && !is_chained && !self.rest.starts_with("<-"))
                .then(|| self.take(word.spelling().len()))?;
            depth += 1;
            left = match word {
                Word::Index => word.of([left, self.closed_by("]]", depth)?]),
                Word::Power => word.of([left, self.expression(Some(Precedence::Special), depth)?]),
                Word::And | Word::Or => word.joining([left, self.expression(Some(word.precedence()), depth)?]),
                _ => word.of([left, self.expression(Some(word.precedence()), depth)?]),
            };
        }
    }

    fn closed_by(&mut self, end: &str, depth: usize) -> Option<RCode> {
        self.expression(None, depth).filter(|_| self.eat(end).is_some())
    }

    fn operand(&mut self, depth: usize) -> Option<RCode> {
        let first = self.rest.chars().next()?;
        let token = if "(!-".contains(first) { self.take(1) } else { self.bare() };
        Some(match token {
            "(" => Word::Group.of([self.closed_by(")", depth)?]),
            "!" => Word::Not.of([self.expression(Some(Precedence::Not), depth)?]),
            "-" => Word::Minus.of([self.expression(Some(Precedence::Special), depth)?]),
            "" if first == '"' => RCode::Text(self.quoted(first)?),
            "" if first == '`' => RCode::Name(self.quoted(first)?),
            "NULL" => RCode::Null,
            "TRUE" | "FALSE" => RCode::Logical(token == "TRUE"),
            "if" => {
                self.eat("(")?;
                Word::If.of([
                    self.closed_by(")", depth)?,
                    self.closed_by("else ", depth)?,
                    self.expression(None, depth)?,
                ])
            }
            _ if first.is_ascii_digit() => match token.strip_suffix('L').unwrap_or(token).parse() {
                Ok(whole) => RCode::Whole(whole),
                Err(_) => RCode::Real(token.parse::<f64>().ok().filter(|real| real.is_finite())?.to_bits()),
            },
            _ if self.eat("(").is_some() => RCode::Call(Word::spelt(token)?, self.arguments(depth)?),
            _ => RCode::Name((!token.is_empty() && !is_reserved(token)).then_some(token)?.into()),
        })
    }

    fn arguments(&mut self, depth: usize) -> Option<Vec<RCode>> {
        let mut arguments = Vec::with_capacity(1);
        while self.eat(")").is_none() {
            if !arguments.is_empty() {
                self.eat(",")?;
            }
            arguments.push(match self.expression(None, depth)? {
                RCode::Name(name) if self.eat("=").is_some() => {
                    RCode::Named(name, self.expression(None, depth)?.into())
                }
                value => value,
            });
        }
        Some(arguments)
    }

    fn quoted(&mut self, quote: char) -> Option<String> {
        let (mut text, mut characters) = (String::new(), self.rest[1..].chars());
        loop {
            text.push(match characters.next().filter(|character| !character.is_control())? {
                end if end == quote => break,
                '\\' => match characters.next()? {
                    'u' => {
                        char::from_u32(u32::from_str_radix(&String::from_iter(characters.by_ref().take(4)), 16).ok()?)?
                    }
                    'n' => '\n',
                    't' => '\t',
                    'r' => '\r',
                    itself => "\"`\\".contains(itself).then_some(itself)?,
                },
                other => other,
            });
        }
        self.take(self.rest.len() - characters.as_str().len());
        Some(text)
    }
}
