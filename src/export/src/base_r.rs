//! A report's conditions as code that gives their answer in base R alone.
//!
//! C calls no methods, matches names exactly, reads `NULL` or `NA` where R raises an error, and has wider integers.

use crate::term::{Term, is_function};
use sextant_shape::Type;
use std::collections::BTreeSet;

/// Each comes after those that it calls. No C parameter starts with a dot.
const HELPERS: [(&str, &str); 5] = [
    (
        ".length",
        r#".length <- function(x) {
  switch(typeof(x), environment = length(ls(envir = x, all.names = TRUE)), externalptr = 1L, length(unclass(x)))
}"#,
    ),
    (
        ".attr",
        r#".attr <- function(x, name) {
  value <- attr(x, name, exact = TRUE)
  if (!identical(value, as.name("\001NULL\001"))) value
}"#,
    ),
    (
        ".extent",
        r#".extent <- function(x, axis, otherwise = NULL) {
  extents <- attr(x, "dim", exact = TRUE)
  if (length(extents) >= axis) .subset2(extents, axis) else otherwise
}"#,
    ),
    (
        ".element",
        r#".element <- function(x, i) {
  is_past_end <- !is.character(i) && (is.pairlist(x) || is.call(x)) && i > length(unclass(x))
  is_absent <- is.character(i) && !i %in% attr(x, "names", exact = TRUE)
  if (!is_past_end && !is_absent) .subset2(x, i)
}"#,
    ),
    (
        ".read",
        r#".read <- function(as, x, i) {
  suppressWarnings(as(if (is.atomic(x) && i <= length(unclass(x))) .subset2(x, i) else NA))
}"#,
    ),
];

/// These look at an object as it is, and aren't generic.
const INSPECTORS: [&str; 8] = ["(", "typeof", "is.null", "is.factor", "is.object", "isS4", "identical", "inherits"];

/// Translates one routine's conditions in order, so that each may take the earlier ones for granted.
pub struct Translator<'a> {
    params: &'a [&'a str],
    /// The objects that have been found to be vectors, for which `unclass()` is all that it takes.
    vectors: Vec<Term>,
    used: BTreeSet<&'static str>,
}

impl<'a> Translator<'a> {
    pub fn new(params: &'a [&'a str]) -> Self {
        Self { params, vectors: Vec::new(), used: BTreeSet::new() }
    }

    /// The definitions of the functions that the code so far calls.
    pub fn helpers(&self) -> Vec<&'static str> {
        HELPERS.iter().filter(|helper| self.used.contains(helper.0)).map(|helper| helper.1).collect()
    }

    pub fn condition(&mut self, condition: &Term) -> Term {
        let code = self.code(condition);
        self.vectors.extend(vector_in(condition).cloned());
        code.map(&mut |term| match term {
            // An argument may be a function that has the same name.
            Term::Call(word, operands) if self.params.contains(&word.as_str()) && is_base(&word) => {
                Term::Call(format!("base::{word}"), operands)
            }
            other => other,
        })
    }

    fn helper(&mut self, name: &'static str, arguments: impl IntoIterator<Item = Term>) -> Term {
        self.used.insert(name);
        Term::call(name, arguments)
    }

    fn length(&mut self, object: &Term) -> Term {
        let code = self.code(object);
        match object.parts().0 {
            "dim" | "names" => Term::call("length", [unclassed(code)]),
            _ if self.vectors.contains(object) => Term::call("length", [unclassed(code)]),
            _ => self.helper(".length", [code]),
        }
    }

    fn code(&mut self, term: &Term) -> Term {
        let (word, operands) = match term {
            Term::Call(word, operands) => (word.as_str(), &operands[..]),
            Term::Named(name, value) => return Term::Named(name.clone(), self.code(value).into()),
            _ => return term.clone(),
        };
        let exactly = |object, name: &str| {
            let exact = Term::Named("exact".into(), Term::Literal("TRUE".into()).into());
            Term::call("attr", [object, Term::Text(name.into()), exact])
        };
        match (word, operands) {
            ("length", [object]) => self.length(object),
            ("lengths", [list]) => {
                self.used.insert(".length");
                let elements = Term::call("base::as.vector", [unclassed(self.code(list)), Term::Text("list".into())]);
                Term::call("base::vapply", [elements, Term::Literal(".length".into()), Term::Whole(0)])
            }
            ("dim" | "names", [object]) => exactly(self.code(object), word),
            ("is.array" | "is.matrix", [object]) => {
                let rank = Term::call("length", [exactly(self.code(object), "dim")]);
                let (test, bound) = if word == "is.matrix" { ("==", 2) } else { (">", 0) };
                Term::call("(", [Term::call(test, [rank, Term::Whole(bound)])])
            }
            ("nrow" | "ncol" | "NROW" | "NCOL", [object]) => {
                let axis = Term::Whole(if word.eq_ignore_ascii_case("nrow") { 1 } else { 2 });
                let otherwise = match word {
                    "NROW" => Some(self.length(object)),
                    "NCOL" => Some(Term::Whole(1)),
                    _ => None,
                };
                let object = self.code(object);
                self.helper(".extent", [object, axis].into_iter().chain(otherwise))
            }
            ("attr", [object, name]) => {
                let arguments = [self.code(object), self.code(name)];
                self.helper(".attr", arguments)
            }
            ("[[", [object, index]) => {
                let arguments = [self.code(object), self.operand(index)];
                match self.vectors.contains(object) && matches!(index, Term::Whole(_)) {
                    true => Term::call(".subset2", arguments),
                    false => self.helper(".element", arguments),
                }
            }
            ("as.integer" | "as.double" | "as.logical", [part])
                if let ("[[", [object, index]) = part.parts()
                    && !matches!(index, Term::Text(_)) =>
            {
                let arguments = [Term::Literal(format!("base::{word}")), self.code(object), self.operand(index)];
                self.helper(".read", arguments)
            }
            ("+" | "-" | "*", [a, b]) if [a, b].into_iter().all(may_be_integer) => {
                Term::call(word, [Term::call("as.double", [self.operand(a)]), self.operand(b)])
            }
            ("sum", [all]) => Term::call(word, [Term::call("as.double", [self.operand(all)])]),
            _ if INSPECTORS.contains(&word) => Term::call(word, operands.iter().map(|it| self.code(it))),
            _ => Term::call(word, operands.iter().map(|it| self.operand(it))),
        }
    }

    /// What a generic function is given.
    fn operand(&mut self, term: &Term) -> Term {
        let is_object = matches!(term, Term::Name(_)) || ["[[", "attr", "names", "dim"].contains(&term.parts().0);
        if is_object { unclassed(self.code(term)) } else { self.code(term) }
    }
}

fn unclassed(object: Term) -> Term {
    Term::call("unclass", [object])
}

fn is_base(word: &str) -> bool {
    is_function(word) || word == "unclass"
}

/// Numbers are written as doubles, and arithmetic is made to give one.
fn may_be_integer(term: &Term) -> bool {
    match term.parts() {
        ("(" | "-", [inner]) => may_be_integer(inner),
        ("+" | "-" | "*" | "/" | "^" | "as.double" | "prod" | "sum", _) => false,
        _ => !matches!(term, Term::Whole(_)),
    }
}

/// The object that a condition demands to be a vector.
fn vector_in(condition: &Term) -> Option<&Term> {
    let ("==" | "%in%", [subject, types]) = condition.parts() else { return None };
    let ("typeof", [object]) = subject.parts() else { return None };
    let types = if let ("c", all) = types.parts() { all } else { std::slice::from_ref(types) };
    let is_vector = |ty: &Term| matches!(ty, Term::Text(name) if Type::VECTORS.iter().any(|it| it.name() == name));
    types.iter().all(is_vector).then_some(object)
}
