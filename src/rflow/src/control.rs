//! Branches, loops and the ways out of a function.

use crate::effects::Effects;
use crate::evaluate::{Evaluator, Mode};
use crate::numbers::Number;
use crate::state::{Fork, RState};
use crate::types::Types;
use crate::value::{Claim, Id, Meaning, RValue};
use sextant_frontend::rcode::ast::{Argument, Kind, Node};
use sextant_shape::{Range, Type};

/// Of a chain of `&&` or `||`.
const MOST_PARTS: usize = 64;

impl<'a> Evaluator<'a, '_> {
    /// `None` if the function isn't one of those that choose which of their arguments to evaluate.
    pub fn control(&mut self, node: &'a Node, name: &str, arguments: &'a [Argument]) -> Option<Id> {
        let part = |at: usize| arguments.get(at).map(|argument| &argument.value);
        Some(match name {
            "{" | "(" => {
                let last = arguments.iter().map(|argument| self.evaluate(&argument.value)).fold(None, |_, id| Some(id));
                last.unwrap_or_else(|| self.heap.null())
            }
            "<-" => self.assign(node, part(0)?, part(1)?),
            "<<-" => {
                part(0)?.children().for_each(|inner| self.evaluate_in(Mode::Elsewhere, inner));
                let id = self.evaluate(part(1)?);
                self.suffer(self.callees().map(|it| it.of_setters(&arguments[0].value)).unwrap_or_default(), node);
                id
            }
            "if" => {
                let (consequence, alternative) = (part(1)?, part(2));
                let condition = self.evaluate(part(0)?);
                self.heap.learn_equal(self.heap.get(condition).length, Number::constant(1));
                self.branch(condition, |this| this.evaluate(consequence), |this| this.evaluate_or_null(alternative))
            }
            "&&" | "||" => self.short_circuit(node, name == "&&", part(0)?, part(1)?),
            "switch" => self.switch(node, arguments.split_first()?),
            "for" => {
                self.evaluate(part(1)?);
                self.repeat(node, None, part(2)?)
            }
            "while" => self.repeat(node, part(0), part(1)?),
            "repeat" => self.repeat(node, None, part(0)?),
            "break" | "next" => self.depart(),
            "return" => {
                let id = self.evaluate_or_null(part(0));
                self.leave(id)
            }
            "UseMethod" | "standardGeneric" => {
                let id = self.heap.unknown();
                self.leave(id)
            }
            "stop" | ".Defunct" => self.stop(node),
            "stopifnot" => self.stop_if_not(arguments),
            "missing" => self.missing(node, part(0)?.name()?),
            "match.arg" => self.match_arg(node, arguments)?,
            "$" | "@" => {
                let object = self.evaluate(part(0)?);
                self.heap.expose(object, Types::NONE);
                self.heap.unknown()
            }
            "::" | ":::" => self.heap.unknown(),
            _ => return None,
        })
    }

    fn evaluate_or_null(&mut self, node: Option<&'a Node>) -> Id {
        match node {
            Some(node) => self.evaluate(node),
            None => self.heap.null(),
        }
    }

    /// `stop()` of a condition object can't be resumed either.
    pub fn stop(&mut self, node: &'a Node) -> Id {
        self.evaluate_promises(node, node.call().map_or(&[], |call| call.1), Effects::empty());
        self.heap.state.is_dead = true;
        self.heap.unknown()
    }

    fn depart(&mut self) -> Id {
        self.departures += usize::from(!self.heap.state.is_dead);
        self.heap.state.is_dead = true;
        self.heap.unknown()
    }

    fn leave(&mut self, id: Id) -> Id {
        if !self.heap.state.is_dead && !self.path.is_empty() {
            self.frame.returns.push((self.heap.state.clone(), id));
        }
        self.depart()
    }

    fn branch(&mut self, condition: Id, then: impl FnOnce(&mut Self) -> Id, or: impl FnOnce(&mut Self) -> Id) -> Id {
        let (fork, departures) = (self.heap.fork(condition), self.departures);
        let [if_true, if_false] = self.sides(condition);
        self.heap.state = if_true;
        let first = then(self);
        let after_first = std::mem::replace(&mut self.heap.state, if_false);
        let second = or(self);
        let id = self.heap.join_with((after_first, first), second, fork);
        self.heap.state.region = if self.departures == departures { fork.region } else { self.heap.serial() };
        id
    }

    /// The states in which a condition is true and false.
    fn sides(&mut self, condition: Id) -> [RState<'a>; 2] {
        let before = self.heap.state.clone();
        let mut sides = [true, false].map(|outcome| {
            self.heap.assume(condition, outcome);
            std::mem::replace(&mut self.heap.state, before.clone())
        });
        let is_decided = sides.iter().any(|side| side.is_dead);
        // Lengths and other numbers are learnt from generic functions.
        let value = self.heap.get(condition);
        let is_sure =
            !value.trusts_methods && (value.first.literal().is_some() || self.heap.fork(condition).subject.is_some());
        for side in &mut sides {
            side.trusts_methods |= is_decided && !is_sure;
            side.region = if is_decided { side.region } else { self.heap.serial() };
        }
        sides
    }

    fn short_circuit(&mut self, node: &'a Node, is_and: bool, left: &'a Node, right: &'a Node) -> Id {
        let left = self.evaluate(left);
        let before = self.heap.state.clone();
        // The right side is also evaluated if the left is `NA`, which only a test of a type rules out.
        let fork = self.heap.fork(left);
        if fork.subject.is_some() || self.heap.get(left).first.literal().is_some() {
            self.heap.assume(left, is_and);
        }
        let is_skipped = self.heap.state.is_dead;
        let mutations = self.mutations;
        let right = self.evaluate(right);
        let after = std::mem::replace(&mut self.heap.state, before);
        if self.mutations > mutations {
            self.forget_changes(node);
        }
        if !after.is_dead || is_skipped {
            // The right side may have assigned.
            self.heap.state.variables.retain(|name, id| after.variables.get(name) == Some(id));
            self.heap.keep_exposure(&after);
        } else {
            self.heap.assume(left, !is_and);
        }
        let parts = if is_skipped { [left].into() } else { [left, right].into() };
        self.connect(node, is_and, parts)
    }

    pub fn connect(&mut self, node: &Node, is_and: bool, parts: std::rc::Rc<[Id]>) -> Id {
        // A chain stays flat, since tests are followed only to some depth.
        let spread = |&part: &Id| match (&self.heap.get(part).meaning, is_and) {
            (Meaning::Test(Claim::All(inner)), true) | (Meaning::Test(Claim::Any(inner)), false) => inner.to_vec(),
            _ => vec![part],
        };
        let parts: std::rc::Rc<[Id]> = parts.iter().flat_map(spread).take(MOST_PARTS + 1).collect();
        if parts.len() > MOST_PARTS {
            let value = self.heap.scalar(Type::Logical);
            return self.make(node, value);
        }
        let trusts_methods = parts.iter().any(|&part| self.heap.get(part).trusts_methods);
        let value = self.test(if is_and { Claim::All(parts) } else { Claim::Any(parts) }, trusts_methods);
        self.make(node, value)
    }

    fn switch(&mut self, node: &'a Node, (subject, arms): (&'a Argument, &'a [Argument])) -> Id {
        let subject = self.evaluate(&subject.value);
        let value = self.heap.get(subject);
        self.heap.learn_equal(value.length, Number::constant(1));
        if value.types.within(Type::Character) && arms.iter().all(|arm| arm.value.kind != Kind::Dots) {
            let default = arms.iter().find(|arm| arm.name.is_none()).map(|arm| &arm.value);
            if arms.iter().rev().skip(1).all(|arm| arm.name.is_some()) {
                return self.string_switch(node, subject, arms, default);
            }
        }
        self.heap.expose(subject, Types::NONE);
        let (before, departures) = (self.heap.state.clone(), self.departures);
        let fork = Fork { region: before.region, subject: None };
        let mut result =
            if arms.iter().any(|arm| arm.value.kind == Kind::Dots) { self.heap.unknown() } else { self.heap.null() };
        for arm in arms.iter().filter(|arm| arm.value.kind != Kind::Missing) {
            let earlier = std::mem::replace(&mut self.heap.state, before.clone());
            self.heap.state.region = self.heap.serial();
            let id = self.evaluate(&arm.value);
            result = self.heap.join_with((earlier, result), id, fork);
        }
        self.heap.state.region = if self.departures == departures { fork.region } else { self.heap.serial() };
        result
    }

    fn string_switch(&mut self, node: &'a Node, subject: Id, arms: &'a [Argument], default: Option<&'a Node>) -> Id {
        let last = arms.iter().position(|arm| arm.value.kind != Kind::Missing);
        let Some((shared, rest)) = last.map(|last| arms.split_at(last + 1)) else {
            return self.evaluate_or_null(default);
        };
        let (Some(names), [.., arm]) = (shared.iter().map(|arm| arm.name.as_deref()).collect(), shared) else {
            return self.evaluate_or_null(default);
        };
        let test = self.among(subject, names);
        let condition = self.make(node, test);
        let others = |this: &mut Self| this.string_switch(node, subject, rest, default);
        self.branch(condition, |this| this.evaluate(&arm.value), others)
    }

    /// Evaluates the body once, with all that the loop changes unknown.
    fn repeat(&mut self, node: &'a Node, condition: Option<&'a Node>, body: &'a Node) -> Id {
        let outer = self.frame.loop_start;
        self.frame.loop_start = outer.or(Some(node.span.start));
        self.forget_changes(node);
        let before = self.heap.state.clone();
        self.heap.state.region = self.heap.serial();
        if let Some(condition) = condition {
            let condition = self.evaluate(condition);
            [self.heap.state, _] = self.sides(condition);
        }
        self.evaluate(body);
        let after = std::mem::replace(&mut self.heap.state, before);
        self.heap.keep_exposure(&after);
        self.frame.loop_start = outer;
        self.heap.null()
    }

    pub fn stop_if_not(&mut self, arguments: &'a [Argument]) -> Id {
        for argument in arguments {
            let conditions = match (argument.name.as_deref(), argument.value.call()) {
                (Some("exprs"), Some(("{", statements))) => statements,
                (Some("exprObject" | "local" | "msg" | "env"), _) => {
                    self.forget_changes(&argument.value);
                    self.evaluate_lazily(&argument.value);
                    continue;
                }
                _ => std::slice::from_ref(argument),
            };
            for condition in conditions {
                let id = self.evaluate(&condition.value);
                // An empty vector passes.
                if self.heap.range(self.heap.get(id).length).low > 0 {
                    self.heap.assume(id, true);
                }
            }
        }
        self.heap.null()
    }

    fn missing(&mut self, node: &Node, parameter: &'a str) -> Id {
        let is_untouched = self.frame.scopes.last().and_then(|scope| scope.locals.get(parameter)) == Some(&(0, 0));
        let is_missing = self.frame.missing.contains(&parameter) && is_untouched;
        if let Some(&id) = self.heap.state.variables.get(parameter) {
            self.heap.refine(id, |value| value.expected.retain(|it| it.reason != crate::Evidence::Default));
        }
        let value = self.literal(Type::Logical, is_missing.then_some(1));
        self.make(node, value)
    }

    fn match_arg(&mut self, node: &Node, arguments: &'a [Argument]) -> Option<Id> {
        let [argument, choices, several] = crate::arguments::matched(["arg", "choices", "several.ok"], arguments)?;
        let parameter = |name| self.frame.parameters.iter().find(|it| it.name.as_deref() == Some(name));
        let choices = choices.or_else(|| Some(&parameter(argument?.symbol()?)?.value))?;
        self.evaluate(argument?);
        [Some(choices), several].into_iter().flatten().for_each(|lazy| self.forget_changes(lazy));
        let is_single = several.is_none_or(|several| several.kind == Kind::Logical(Some(false)));
        several.into_iter().for_each(|several| _ = self.evaluate_lazily(several));
        let choices = self.evaluate_lazily(choices);
        let choices = self.heap.get(choices);
        if !choices.types.within(Type::Character) || self.heap.range(choices.length).low == 0 {
            return Some(self.heap.unknown());
        }
        let among = if let Meaning::Strings(strings) = &choices.meaning { Some(strings.clone()) } else { None };
        let value = self.heap.scalar(Type::Character);
        let length = if is_single { value.length } else { self.heap.count(Range::at_least(1)) };
        Some(self.make(node, RValue { among, ..value.flat(length) }))
    }
}
