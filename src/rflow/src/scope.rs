//! A function's variables, and what may change them behind the evaluator's back.

use crate::effects::{Callees, Effects, is_meddler, reach};
use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};
use sextant_frontend::rcode::ast::{Kind, Node, Position};
use std::cell::OnceCell;
use std::collections::HashMap;

/// After these, a variable may change at any time.
const OPENERS: [&str; 6] = ["as.environment", "browser", "current_env", "parent.env", "sys.frame", "sys.frames"];
const NEVER: Position = (u32::MAX, u32::MAX);

pub struct RScope<'a> {
    code: &'a Node,
    pub is_function: bool,
    /// Each parameter and variable, with the end of its last assignment.
    pub locals: FxHashMap<&'a str, Position>,
    /// Those that code may assign to at any time: by `<<-`, or in an argument that is evaluated late.
    shared: FxHashSet<&'a str>,
    pub is_exposed: bool,
    /// The end of the last call that may assign to any of them, and of the last that may change an object in place.
    pub last_assignment: Position,
    pub last_mutation: Position,
    /// From here on, other code may hold its environment.
    pub first_leak: Position,
    last_uses: OnceCell<HashMap<&'a str, Position>>,
}

impl<'a> RScope<'a> {
    /// Of a function, or of a statement outside any.
    pub fn of(code: &'a Node, callees: Callees) -> Self {
        let (parameters, body) = match &code.kind {
            Kind::Function(parameters, body) => (&parameters[..], &**body),
            _ => (&[][..], code),
        };
        let is_function = !std::ptr::eq(body, code);
        let mut changes = Changes::in_code(body, callees);
        let mut is_exposed = !is_function || changes.effects.contains(Effects::BINDS);
        // A default is evaluated whenever it is first needed.
        for default in parameters.iter().map(|parameter| Changes::in_code(&parameter.value, callees)) {
            is_exposed |=
                !default.assigned.is_empty() || default.effects.intersects(Effects::ASSIGNS | Effects::MUTATES);
            changes.first_leak = if default.effects.contains(Effects::LEAKS) { (0, 0) } else { changes.first_leak };
        }
        let mut has_closures = false;
        let mut asks_for_environment = false;
        code.walk(&mut |node| {
            match node.call() {
                Some(("<<-", [target, _])) => changes.late.extend(assigned_variable(&target.value)),
                Some(("environment", [])) => is_exposed = true,
                Some(("environment", _)) => asks_for_environment = true,
                Some(("~", _)) => has_closures = true,
                Some((name, _)) => is_exposed |= OPENERS.contains(&name),
                None if matches!(node.kind, Kind::Function(..)) && !std::ptr::eq(node, code) => has_closures = true,
                None if node.string() == Some(".Environment") => asks_for_environment = true,
                None => is_exposed |= node.kind == Kind::Broken,
            }
            true
        });
        let first_leak = if has_closures && asks_for_environment { (0, 0) } else { changes.first_leak };
        let written = if changes.last_write > first_leak { changes.last_write } else { (0, 0) };
        let names = parameters.iter().filter_map(|parameter| Some((parameter.name.as_deref()?, (0, 0))));
        RScope {
            code,
            is_function,
            locals: names.chain(changes.assigned).collect(),
            shared: changes.late.into_iter().collect(),
            is_exposed: is_exposed || changes.has_meddling_closure,
            last_assignment: changes.last_assignment.max(written),
            last_mutation: changes.last_mutation,
            first_leak,
            last_uses: OnceCell::new(),
        }
    }

    /// Whether only the assignments in plain sight change the variable.
    pub fn tracks(&self, name: &str) -> bool {
        !self.is_exposed && self.locals.contains_key(name) && !self.shared.contains(name)
    }

    /// Whether a variable holds the same object from a point on.
    pub fn is_settled(&self, name: &str, since: Position) -> bool {
        self.last_assignment <= since && self.locals.get(name).is_none_or(|&last| last <= since)
    }

    pub fn is_used_after(&self, name: &str, since: Position) -> bool {
        let all = || nodes(self.code).filter_map(|node| Some((node.symbol()?, node.span.end)));
        let uses = self.last_uses.get_or_init(|| all().into_grouping_map().max());
        uses.get(name).is_some_and(|&last| last > since)
    }
}

/// The code and all its parts, the outer before the inner.
pub fn nodes(code: &Node) -> impl Iterator<Item = &Node> {
    let mut all = Vec::new();
    code.walk(&mut |node| {
        all.push(node);
        true
    });
    all.into_iter()
}

/// The variable that an assignment changes, as `x` in `names(x)[2] <- "b"`.
pub fn assigned_variable(target: &Node) -> Option<&str> {
    target.name().or_else(|| assigned_variable(&target.call()?.1.first()?.value))
}

/// What code may do to the variables of the function that it is in.
#[derive(Default)]
pub struct Changes<'a> {
    /// With the end of each assignment, the last one last.
    pub assigned: Vec<(&'a str, Position)>,
    pub effects: Effects,
    /// The variables that may be assigned after the code has ended.
    late: Vec<&'a str>,
    has_meddling_closure: bool,
    last_assignment: Position,
    last_mutation: Position,
    last_write: Position,
    first_leak: Position,
}

/// When the code at hand runs.
#[derive(Clone, Copy, PartialEq)]
enum Time {
    Now,
    /// As an argument that is kept.
    Late,
    /// In a function of its own.
    Nested,
}

impl<'a> Changes<'a> {
    pub fn in_code(code: &'a Node, callees: Callees) -> Self {
        let mut changes = Self { first_leak: NEVER, ..Self::default() };
        changes.add(code, callees, Time::Now);
        changes.assigned.sort_by_key(|assignment| assignment.1);
        changes
    }

    pub fn is_empty(&self) -> bool {
        self.assigned.is_empty() && !self.effects.intersects(Effects::ASSIGNS | Effects::MUTATES | Effects::WRITES)
    }

    fn add(&mut self, node: &'a Node, callees: Callees, time: Time) {
        let mut effects = callees.of_call(node);
        match node.call() {
            Some((name @ ("<-" | "<<-" | ":=" | "%<>%" | "for"), [target, ..])) => {
                effects |= callees.of_setters(&target.value);
                let variable = assigned_variable(&target.value).filter(|_| time != Time::Nested && name != "<<-");
                self.assigned.extend(variable.map(|name| (name, node.span.end)));
                self.late.extend(variable.filter(|_| time == Time::Late));
            }
            // Other packages' operators of this kind make promises and active bindings.
            Some((name, [target, _])) if name.starts_with("%<") && name.contains('-') => {
                effects |= Effects::ASSIGNS;
                self.late.extend(target.value.symbol());
            }
            Some((name, _)) => self.has_meddling_closure |= time == Time::Nested && is_meddler(name),
            None if matches!(node.kind, Kind::Function(..)) && time != Time::Nested => {
                effects |= Effects::KEEPS;
                self.has_meddling_closure |= !reach(node).is_empty();
            }
            None => {}
        }
        // As in `local_bindings(length = function(x) 0)`, which hides a base function.
        if let Some((_, arguments)) = node.call().filter(|_| effects.contains(Effects::ASSIGNS) && time != Time::Nested)
        {
            let functions = arguments.iter().filter(|argument| matches!(argument.value.kind, Kind::Function(..)));
            self.assigned.extend(functions.filter_map(|argument| Some((argument.name.as_deref()?, node.span.end))));
        }
        let inner = match time {
            _ if matches!(node.kind, Kind::Function(..)) => Time::Nested,
            Time::Now if effects.contains(Effects::KEEPS) && node.call().is_none_or(|call| call.0 != "<-") => {
                Time::Late
            }
            _ => time,
        };
        self.note(effects, node, time);
        node.children().for_each(|child| self.add(child, callees, inner));
    }

    fn note(&mut self, mut effects: Effects, node: &Node, time: Time) {
        let mut end = node.span.end;
        if time == Time::Nested {
            self.has_meddling_closure |=
                effects.contains(Effects::BINDS) || effects.contains(Effects::CLIMBS | Effects::ASSIGNS);
            (effects, end) = (effects & (Effects::REMOTE | Effects::CLIMBS), NEVER);
        }
        self.effects |= effects;
        let lasts = [&mut self.last_assignment, &mut self.last_mutation, &mut self.last_write];
        for (last, effect) in lasts.into_iter().zip([Effects::ASSIGNS, Effects::MUTATES, Effects::WRITES]) {
            *last = if effects.contains(effect) { end.max(*last) } else { *last };
        }
        if effects.contains(Effects::LEAKS) {
            self.first_leak = self.first_leak.min(node.span.start);
        }
    }
}
