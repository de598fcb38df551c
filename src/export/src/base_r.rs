//! A report's conditions as code that gives their answer in base R alone.
//!
//! C calls no methods, matches names exactly, reads `NULL` or `NA` where R raises an error, and has wider integers.

use sextant_shape::{RCode, Type, Word, Word::*};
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
const INSPECTORS: [Word; 8] = [Group, TypeOf, IsNull, IsFactor, IsObject, IsS4, Identical, Inherits];

/// Translates one routine's conditions in order, so that each may take the earlier ones for granted.
pub struct Translator<'a> {
    params: &'a [&'a str],
    /// The objects that have been found to be vectors, for which `unclass()` is all that it takes.
    vectors: Vec<RCode>,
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

    pub fn condition(&mut self, condition: &RCode) -> RCode {
        let code = self.code(condition);
        let on_vector = condition.as_type_test().filter(|test| test.1.iter().all(|ty| Type::VECTORS.contains(ty)));
        self.vectors.extend(on_vector.map(|test| test.0.clone()));
        code
    }

    /// A call of any function, though reports have no word for it.
    fn call(&mut self, name: &'static str, arguments: impl IntoIterator<Item = RCode>) -> RCode {
        self.used.insert(name);
        // An argument may be a function that has the same name.
        let package = if self.params.contains(&name) && !name.starts_with('.') { "base::" } else { "" };
        let arguments: Vec<String> = arguments.into_iter().map(|argument| argument.to_string()).collect();
        RCode::Opaque(format!("{package}{name}({})", arguments.join(", ")))
    }

    fn base(&mut self, word: Word, operands: impl IntoIterator<Item = RCode>) -> RCode {
        let is_masked = word.is_function() && self.params.contains(&word.spelling());
        if is_masked { self.call(word.spelling(), operands) } else { word.of(operands) }
    }

    fn unclassed(&mut self, object: &RCode) -> RCode {
        let code = self.code(object);
        self.call("unclass", [code])
    }

    fn length(&mut self, object: &RCode) -> RCode {
        let is_vector = matches!(object.word(), Some(Dim | Names)) || self.vectors.contains(object);
        let code = if is_vector { self.unclassed(object) } else { self.code(object) };
        self.call(if is_vector { "length" } else { ".length" }, [code])
    }

    fn exactly(&mut self, object: &RCode, attribute: Word) -> RCode {
        let exact = RCode::Named("exact".into(), RCode::Logical(true).into());
        let arguments = [self.code(object), RCode::Text(attribute.spelling().into()), exact];
        self.base(Attr, arguments)
    }

    fn code(&mut self, code: &RCode) -> RCode {
        let (word, operands) = match code {
            RCode::Call(word, operands) => (*word, &operands[..]),
            RCode::Named(name, value) => return RCode::Named(name.clone(), self.code(value).into()),
            _ => return code.clone(),
        };
        let (function, arguments) = match (word, operands) {
            (Length, [object]) => return self.length(object),
            (Dim | Names, [object]) => return self.exactly(object, word),
            (IsArray | IsMatrix, [object]) => {
                let (dim, (test, bound)) =
                    (self.exactly(object, Dim), if word == IsMatrix { (Equal, 2) } else { (Greater, 0) });
                return Group.of([test.of([self.base(Length, [dim]), RCode::Whole(bound)])]);
            }
            (Lengths, [list]) => {
                self.used.insert(".length");
                let elements = [self.unclassed(list), RCode::Text("list".into())];
                (
                    "base::vapply",
                    vec![self.call("base::as.vector", elements), RCode::Opaque(".length".into()), RCode::Whole(0)],
                )
            }
            (Nrow | Ncol, [object]) => {
                (".extent", vec![self.code(object), RCode::Whole(if word == Nrow { 1 } else { 2 })])
            }
            (Rows, [object]) => (".extent", vec![self.code(object), RCode::Whole(1), self.length(object)]),
            (Columns, [object]) => (".extent", vec![self.code(object), RCode::Whole(2), RCode::Whole(1)]),
            (Attr, [object, name]) => (".attr", vec![self.code(object), self.code(name)]),
            (Index, [object, index]) => {
                let is_plain = self.vectors.contains(object) && matches!(index, RCode::Whole(_));
                (if is_plain { ".subset2" } else { ".element" }, vec![self.code(object), self.operand(index)])
            }
            (AsInteger | AsDouble | AsLogical, [part])
                if let Some((Index, [object, index])) = part.as_call()
                    && !matches!(index, RCode::Text(_)) =>
            {
                (
                    ".read",
                    vec![RCode::Opaque(format!("base::{}", word.spelling())), self.code(object), self.operand(index)],
                )
            }
            _ => {
                let mut inner = Vec::from_iter(
                    operands.iter().map(|it| if INSPECTORS.contains(&word) { self.code(it) } else { self.operand(it) }),
                );
                if matches!((word, operands), (Sum, [_]))
                    || matches!((word, operands), (Plus | Minus | Times, [a, b]) if may_be_integer(a) && may_be_integer(b))
                {
                    inner[0] = self.base(AsDouble, [inner[0].clone()]);
                }
                return self.base(word, inner);
            }
        };
        self.call(function, arguments)
    }

    /// What a generic function is given.
    fn operand(&mut self, code: &RCode) -> RCode {
        let is_object = matches!(code, RCode::Name(_) | RCode::Call(Index | Attr | Names | Dim, _));
        if is_object { self.unclassed(code) } else { self.code(code) }
    }
}

/// Numbers are written as doubles, and arithmetic is made to give one.
fn may_be_integer(code: &RCode) -> bool {
    match code.as_call() {
        Some((Group | Minus, [inner])) => may_be_integer(inner),
        Some((Plus | Minus | Times | Over | Power | AsDouble | Prod | Sum, _)) => false,
        _ => !matches!(code, RCode::Whole(_)),
    }
}
