//! The examples of one help page: the calls that they make, and the statements that each of those needs.

use super::code::{callees, text_at, variables};
use itertools::chain;
use sextant_frontend::HelpPage;
use sextant_frontend::rcode::ast::{Callee, Kind, Node};
use std::collections::BTreeSet;

/// A call inside one of these may not be made, may be meant to fail, or has variables that the script lacks.
const NOT_ENTERED: &str = "{ if for while repeat ~ quote bquote expression substitute with within subset transform \
                           local try tryCatch assertError stopifnot";

pub struct Script {
    pub page: HelpPage,
    text: String,
    statements: Vec<Node>,
}

/// A call as it is written.
#[derive(Clone, Default)]
pub struct Call {
    pub set_up: Vec<String>,
    pub callee: String,
    pub arguments: Vec<(Option<String>, String)>,
}

impl Script {
    pub fn new(page: HelpPage) -> Self {
        let text = format!("{{\n{}\n}}", page.examples);
        let mut statements = Vec::new();
        Node::parse(&text).iter().for_each(|block| flatten(block, &mut statements));
        Self { page, text, statements }
    }

    pub fn calls_of(&self, function: &str) -> Vec<Call> {
        let mut found = Vec::new();
        for (position, statement) in self.statements.iter().enumerate() {
            statement.walk(&mut |node| {
                let Some((name, arguments)) = node.call() else { return false };
                let is_piped = arguments.iter().any(|argument| argument.value.kind == Kind::Piped);
                if name == function && !is_piped {
                    let text = |value: &Node| match value.kind {
                        Kind::Missing => String::new(),
                        _ => text_at(&self.text, value.span),
                    };
                    let arguments = arguments.iter().map(|it| (it.name.as_deref().map(String::from), text(&it.value)));
                    let set_up = self.set_up(position, node);
                    found.push(Call { set_up, callee: name.into(), arguments: arguments.collect() });
                }
                !is_piped && !NOT_ENTERED.split(' ').any(|it| it == name)
            });
        }
        found
    }

    /// The statements before `position` on which a call's arguments depend.
    fn set_up(&self, position: usize, call: &Node) -> Vec<String> {
        let earlier = &self.statements[..position];
        let (mut values, mut functions) = (BTreeSet::new(), BTreeSet::new());
        let (mut kept, mut last) = (Vec::new(), Some(call));
        for (at, statement) in earlier.iter().enumerate().rev() {
            if let Some(code) = last.take() {
                values.extend(variables(code).into_iter().map(|(name, _)| name));
                functions.extend(callees(code));
            }
            let is_needed = match statement.call() {
                Some(("library" | "require" | "attach" | "set.seed", _)) => true,
                // A data set may hold objects of any name.
                Some(("data" | "load", _)) => {
                    let is_assigned = |name| earlier[..at].iter().any(|it| assigned(it).contains(name));
                    let named: Vec<_> = statement.children().filter_map(Node::name).collect();
                    let is_named = values.extract_if(.., |name| named.contains(name)).count() > 0;
                    is_named || !values.iter().all(is_assigned)
                }
                _ => assigned(statement).iter().any(|name| values.contains(name) || functions.contains(name)),
            };
            if !is_needed {
                continue;
            }
            kept.push(text_at(&self.text, statement.span));
            last = match statement.call() {
                Some(("library" | "require" | "data", _)) => None,
                Some(("<-", [target, value])) if let Some(name) = target.value.name() => {
                    values.remove(name);
                    functions.remove(name);
                    Some(&value.value)
                }
                _ => Some(statement),
            };
        }
        kept.reverse();
        kept
    }
}

/// Opens blocks, and those that only wait for another package.
fn flatten(code: &Node, statements: &mut Vec<Node>) {
    let asks_for_package = |test: &Node| matches!(test.call(), Some(("require" | "requireNamespace", _)));
    match &code.kind {
        Kind::Call(Callee::Named(name), parts) if &**name == "{" => {
            parts.iter().for_each(|part| flatten(&part.value, statements));
        }
        Kind::Call(Callee::Named(name), parts) if &**name == "if" && asks_for_package(&parts[0].value) => {
            parts.iter().take(2).for_each(|part| flatten(&part.value, statements));
        }
        _ => statements.push(code.clone()),
    }
}

/// The variables that a statement sets, in whole or in part.
fn assigned(statement: &Node) -> Vec<&str> {
    fn variable(target: &Node) -> Option<&str> {
        target.name().or_else(|| variable(target.children().next()?))
    }
    let own = match statement.call() {
        Some(("<-" | "<<-", [target, _])) => variable(&target.value),
        Some(_) => None,
        None => return Vec::new(),
    };
    chain!(own, statement.children().flat_map(assigned)).collect()
}
