//! The calls that a function makes whenever it returns.

use super::NativeCall;
use super::syntax::Expr;
use rustc_hash::{FxHashMap, FxHashSet};
use serde::{Deserialize, Serialize};
use std::collections::HashMap;

/// For expressions and for calls alike.
const DEEPEST_NESTING: usize = 100;
const MOST_CALLS: usize = 1000;
/// Base functions that evaluate all their arguments, and let errors through.
const STRICT: [&str; 14] = [
    "assign",
    "c",
    "force",
    "invisible",
    "isTRUE",
    "list",
    "local",
    "options",
    "return",
    "stopifnot",
    "structure",
    "suppressMessages",
    "suppressPackageStartupMessages",
    "suppressWarnings",
];

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Step {
    Native(NativeCall),
    /// A call of the function with this name.
    Call(String),
}

/// An assignment that may be to a variable of the namespace.
#[derive(Debug, Serialize, Deserialize)]
pub struct Definition {
    pub name: String,
    /// It is certain to be evaluated.
    certain: bool,
    /// What a call of the value is certain to do.
    pub steps: Vec<Step>,
}

impl Definition {
    pub fn new(name: &str, value: Option<Expr>, certain: bool) -> Definition {
        let steps = match value.filter(|value| !value.node.has_error()) {
            Some(function) if function.is_function() => steps(function),
            value => value.and_then(Expr::symbol).map(|other| Step::Call(other.into())).into_iter().collect(),
        };
        Definition { name: name.into(), certain, steps }
    }
}

/// The native calls that a function makes, itself or through others, whichever of their definitions hold.
pub fn calls<'a>(function: &'a str, mut by_name: HashMap<&'a str, Vec<&'a Definition>>) -> Vec<&'a NativeCall> {
    by_name.retain(|_, definitions| definitions.iter().any(|definition| definition.certain));
    Search { by_name: &by_name, known: FxHashMap::default() }.calls(function, 0)
}

struct Search<'a, 's> {
    by_name: &'s HashMap<&'a str, Vec<&'a Definition>>,
    known: FxHashMap<&'a str, Vec<&'a NativeCall>>,
}

impl<'a> Search<'a, '_> {
    fn calls(&mut self, function: &'a str, depth: usize) -> Vec<&'a NativeCall> {
        if self.known.contains_key(function) || depth > DEEPEST_NESTING {
            return self.known.get(function).cloned().unwrap_or_default();
        }
        // A recursive call finds this.
        self.known.insert(function, Vec::new());
        let definitions = self.by_name.get(function).into_iter().flatten();
        let each = definitions.map(|definition| {
            let calls = definition.steps.iter().flat_map(|step| match step {
                Step::Native(call) => vec![call],
                Step::Call(name) => self.calls(name, depth + 1),
            });
            calls.take(MOST_CALLS).collect::<Vec<_>>()
        });
        let common = each.reduce(|one, other| {
            let is_same = |(a, b): &(&NativeCall, &NativeCall)| (&a.routine, &a.package) == (&b.routine, &b.package);
            one.into_iter().zip(other).take_while(is_same).map(|(call, _)| call).collect()
        });
        self.known.entry(function).insert_entry(common.unwrap_or_default()).get().clone()
    }
}

fn steps(function: Expr) -> Vec<Step> {
    let parameters = function.field("parameters").into_iter().flat_map(Expr::children).filter_map(|p| p.field("name"));
    let assigned = function.descendants(|_| true).filter_map(Expr::assignment).map(|(target, _)| target);
    let mut reader = Reader { locals: parameters.chain(assigned).filter_map(Expr::name).collect(), steps: Vec::new() };
    if let Some(body) = function.field("body") {
        reader.evaluate(body, 0);
    }
    reader.steps
}

struct Reader<'a> {
    /// Names that may not mean what they do in the namespace.
    locals: FxHashSet<&'a str>,
    steps: Vec<Step>,
}

fn may_return(expression: Expr) -> bool {
    expression.descendants(|inner| !inner.is_function()).any(|inner| inner.callee() == Some("return"))
}

impl<'a> Reader<'a> {
    /// Records what is certain in an expression, and gives whether what follows it is certain to be reached.
    fn evaluate(&mut self, expression: Expr<'a>, depth: usize) -> bool {
        let fields = |names: &[&str]| names.iter().filter_map(|name| expression.field(name)).collect();
        let callee = expression.callee().filter(|name| !self.locals.contains(name));
        let native = callee.and(NativeCall::of(expression));
        let evaluated: Vec<_> = match (expression.kind(), expression.operator()) {
            _ if depth > DEEPEST_NESTING => return false,
            ("function_definition", _) => return true,
            ("braced_expression" | "parenthesized_expression", _) => expression.children(),
            ("if_statement" | "while_statement", _) => fields(&["condition"]),
            ("for_statement", _) => fields(&["sequence"]),
            ("unary_operator", _) if !expression.text().starts_with(['~', '?']) => fields(&["rhs"]),
            _ if let Some((_, value)) = expression.assignment() => vec![value],
            (_, Some("&&" | "||")) => fields(&["lhs"]),
            (_, Some("==" | "!=" | "<" | ">" | "<=" | ">=" | "+" | "-" | "*" | "/")) => fields(&["lhs", "rhs"]),
            _ if native.is_some() || callee.is_some_and(|name| STRICT.contains(&name)) => {
                expression.arguments().iter().map(|argument| argument.value).collect()
            }
            _ => Vec::new(),
        };
        let is_plain_call = evaluated.is_empty() && expression.field("function").and_then(Expr::name).is_some();
        if !evaluated.into_iter().all(|part| self.evaluate(part, depth + 1)) || may_return(expression) {
            return false;
        }
        self.steps.extend(match native {
            Some(call) => (call.quoted || !self.locals.contains(&*call.routine)).then_some(Step::Native(call)),
            None => callee.filter(|_| is_plain_call).map(|name| Step::Call(name.into())),
        });
        true
    }
}
