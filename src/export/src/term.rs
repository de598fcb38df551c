//! A report's expressions, parsed. Only the format's own vocabulary gets through.

use sextant_frontend::rcode::ast::{Argument, Callee, Kind, Node};
use sextant_shape::{identifier, quoted};
use std::fmt;

const OPERATORS: &str = "+ - * / ^ %/% %% == != < <= > >= && || & | %in% !";
const FUNCTIONS: &str = "attr length lengths dim names nrow ncol NROW NCOL typeof nchar as.integer as.double \
                         as.logical as.character min max abs prod sum trunc floor ceiling sqrt c all isTRUE isFALSE \
                         is.na is.finite is.null is.matrix is.array is.factor is.object isS4 inherits identical \
                         startsWith";

/// As in R, operators and brackets are calls.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Term {
    Name(String),
    Whole(i128),
    Text(String),
    /// Any other constant, as R spells it.
    Literal(String),
    Call(String, Vec<Term>),
    /// An argument with its name.
    Named(String, Box<Term>),
}

impl Term {
    pub fn parse(code: &str) -> Option<Self> {
        let line: Vec<char> = code.chars().collect();
        if line.iter().any(|character| character.is_control()) {
            return None;
        }
        Self::of(&Node::parse(code)?, &line)
    }

    fn of(node: &Node, line: &[char]) -> Option<Self> {
        let spelt = || Some(String::from_iter(line.get(node.span.start.1 as usize - 1..node.span.end.1 as usize - 1)?));
        Some(match &node.kind {
            Kind::Symbol(name) => Self::Name(name.to_string()),
            // JSON has the escapes that reports use.
            Kind::String(_) => Self::Text(serde_json::from_str(&spelt()?).ok()?),
            Kind::Null | Kind::Logical(_) | Kind::Integer(_) | Kind::Double(_) => {
                spelt()?.parse().map_or(Self::Literal(spelt()?), Self::Whole)
            }
            Kind::Call(Callee::Named(word), arguments) => {
                let is_well_formed = match (&**word, arguments.len()) {
                    ("(" | "!" | "-" | "+", 1) | ("[[", 2) | ("if", 3) => true,
                    (word, count) => is_function(word) || (count == 2 && word != "!" && is_operator(word)),
                };
                let argument = |Argument { name, value }: &Argument| match (name, Self::of(value, line)?) {
                    (Some(name), value) => is_function(word).then(|| Self::Named(name.to_string(), value.into())),
                    (None, value) => Some(value),
                };
                let arguments = is_well_formed.then(|| arguments.iter().map(argument).collect::<Option<_>>())??;
                Self::Call(word.to_string(), arguments)
            }
            _ => return None,
        })
    }

    pub fn call(word: &str, arguments: impl IntoIterator<Item = Term>) -> Self {
        Self::Call(word.into(), arguments.into_iter().collect())
    }

    /// `typeof(object)` is one of these.
    pub fn has_type(object: Term, types: &[String]) -> Self {
        let (subject, types) = (Self::call("typeof", [object]), types.iter().cloned().map(Self::Text));
        match types.len() {
            1 => Self::call("==", std::iter::once(subject).chain(types)),
            _ => Self::call("%in%", [subject, Self::call("c", types)]),
        }
    }

    /// The function and its arguments, or no word for anything else.
    pub fn parts(&self) -> (&str, &[Term]) {
        if let Self::Call(word, arguments) = self { (word, arguments) } else { ("", &[]) }
    }

    pub fn calls(&self, word: &str) -> bool {
        self.parts().0 == word || self.parts().1.iter().any(|operand| operand.calls(word))
    }

    /// Rebuilds it from the leaves up.
    pub fn map(self, change: &mut impl FnMut(Term) -> Term) -> Self {
        let rebuilt = match self {
            Self::Call(word, arguments) => Self::Call(word, arguments.into_iter().map(|it| it.map(change)).collect()),
            Self::Named(name, value) => Self::Named(name, value.map(change).into()),
            leaf => leaf,
        };
        change(rebuilt)
    }

    /// Its distinct variables, in order.
    pub fn names(&self) -> Vec<String> {
        let mut names = Vec::new();
        self.clone().map(&mut |term| {
            if let Self::Name(name) = &term {
                names.extend((!names.contains(name)).then(|| name.clone()));
            }
            term
        });
        names
    }
}

pub fn is_function(word: &str) -> bool {
    FUNCTIONS.split(' ').any(|known| known == word)
}

fn is_operator(word: &str) -> bool {
    OPERATORS.split(' ').any(|known| known == word)
}

/// Whether a variable stands for a number that depends on the data, as `.n1` does.
pub fn is_number(name: &str) -> bool {
    name.strip_prefix(".n").is_some_and(|digits| digits.parse::<u32>().is_ok())
}

/// The data-dependent numbers that some code or text names.
pub fn numbers_in(text: &str) -> impl Iterator<Item = &str> {
    text.split(|character: char| !character.is_alphanumeric() && !"._".contains(character))
        .filter(|word| is_number(word))
}

/// Brackets are printed where the term has them, and nowhere else.
impl fmt::Display for Term {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Name(name) => out.write_str(&identifier(name)),
            Self::Whole(number) => write!(out, "{number}"),
            Self::Text(text) => out.write_str(&quoted(text)),
            Self::Literal(text) => out.write_str(text),
            Self::Named(name, value) => write!(out, "{} = {value}", identifier(name)),
            Self::Call(word, arguments) => match (word.as_str(), &arguments[..]) {
                ("(", [inner]) => write!(out, "({inner})"),
                ("[[", [object, index]) => write!(out, "{object}[[{index}]]"),
                ("if", [test, yes, no]) => write!(out, "if ({test}) {yes} else {no}"),
                ("^", [base, power]) => write!(out, "{base}^{power}"),
                (_, [operand]) if is_operator(word) => write!(out, "{word}{operand}"),
                (_, [left, right]) if is_operator(word) => write!(out, "{left} {word} {right}"),
                _ => write!(out, "{word}({})", arguments.iter().map(Term::to_string).collect::<Vec<_>>().join(", ")),
            },
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn prints_what_it_parsed() {
        for code in [
            r#"!(typeof(`_x`) %in% c("é\"\\", "\n")) || -2 * (n[[1]] - 0.5) >= 2^NROW(x)"#,
            r#"(if (isTRUE(a)) 1 else NULL) + nchar(s[[1]], "bytes", keepNA = FALSE)"#,
        ] {
            assert_eq!(Term::parse(code).unwrap().to_string(), code);
        }
    }

    #[test]
    fn refuses_what_is_outside_the_vocabulary() {
        for code in
            ["system(\"ls\")", "x <- 1", "base::length(x)", "(length)(x)", "1; 2", "1\n", "x$y", "x)", "`!`(a, b)"]
        {
            assert_eq!(Term::parse(code), None, "{code}");
        }
    }
}
