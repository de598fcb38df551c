//! Calls of native code, each of which becomes a site.

use crate::arguments::matched;
use crate::effects::{Effects, is_constant};
use crate::evaluate::{Evaluator, Mode, Resolved};
use crate::follow::{CallSite, Called, Passed};
use crate::index::interface_called;
use crate::types::Types;
use crate::value::{Id, Meaning};
use sextant_frontend::rcode::ast::{Argument, Node};
use sextant_library::Interface;
use sextant_shape::Type;

impl<'a> Evaluator<'a, '_> {
    pub fn native_do_call(&mut self, node: &'a Node, arguments: &'a [Argument]) -> Option<Id> {
        let [what, list, ..] = matched(["what", "args", "quote", "envir"], arguments)?;
        let interface = interface_called(what?.name()?)?;
        match list?.call() {
            Some(("list", arguments)) if matches!(self.function_named("list"), Resolved::Base(_)) => {
                let mut values = self.evaluate_in_turn(arguments);
                // The call evaluates a symbol or a call in the list once more.
                for id in &mut values {
                    let value = self.heap.get(*id);
                    let is_code = value.types & Types::of(&[Type::Symbol, Type::Language]) != Types::NONE;
                    if is_code && !matches!(value.meaning, Meaning::Global(_)) {
                        *id = self.heap.unknown();
                    }
                }
                self.site(node, interface, arguments, &values)
            }
            _ => {
                self.evaluate(list?);
                self.native_call(node, interface, &[])
            }
        }
    }

    pub fn native_call(&mut self, node: &'a Node, interface: Interface, arguments: &'a [Argument]) -> Option<Id> {
        let values = self.evaluate_in_turn(arguments);
        self.site(node, interface, arguments, &values)
    }

    fn site(&mut self, node: &'a Node, interface: Interface, arguments: &'a [Argument], values: &[Id]) -> Option<Id> {
        let at = self.locate(node)?;
        let (mut passed, mut is_open_ended) = self.spread(arguments, values);
        let string_in = |passed: &Passed| match self.heap.get(passed.value).among.as_deref() {
            Some(&[only]) => Some(only),
            _ => None,
        };
        let mut package = passed.iter().find(|it| it.name == Some("PACKAGE")).and_then(string_in);
        let is_option =
            |name| name == "PACKAGE" || (!interface.returns_object() && ["NAOK", "DUP", "ENCODING"].contains(&name));
        passed.retain(|passed| !passed.name.is_some_and(is_option));
        let routine = (!passed.is_empty()).then(|| passed.remove(0));
        let target = match (routine, arguments.first().and_then(|first| first.value.call())) {
            (_, Some(("::" | ":::", [owner, variable]))) => {
                package = owner.value.name();
                variable.value.name().map_or(Called::Unknown, Called::Variable)
            }
            (Some(routine), _) => match self.heap.get(routine.value).meaning {
                Meaning::Global(variable) => Called::Variable(variable),
                _ => string_in(&routine).map_or(Called::Unknown, Called::Name),
            },
            (None, _) => Called::Unknown,
        };
        if self.frame.setting == Mode::Quoted || arguments.is_empty() {
            (passed, is_open_ended) = (Vec::new(), true);
        }
        passed.iter().filter(|_| self.is_volatile).for_each(|passed| self.heap.spoil(passed.value));
        if !self.heap.state.is_dead {
            let mut state = self.heap.state_about(&Vec::from_iter(passed.iter().map(|passed| passed.value)));
            state.variables = Default::default();
            let (start, path) = (self.start, self.path.clone());
            let (arguments, is_certain) = (passed.clone(), path.is_empty() || state.region == self.outer_region);
            let is_mutating = self.frame.scopes.iter().any(|scope| scope.last_mutation > node.span.end);
            let may_lose_constants = is_mutating || self.may_be_mutated_later;
            self.sites.push(CallSite {
                interface,
                target,
                package,
                at,
                arguments,
                is_open_ended,
                start,
                path,
                is_certain,
                may_lose_constants,
                state,
            });
        }
        // The routine may refuse them.
        passed.iter().for_each(|passed| self.heap.expose(passed.value, Types::NONE));
        let name = if let Called::Name(name) | Called::Variable(name) = target { Some(name) } else { None };
        let mut effects = self.index?.natives.of(interface, name);
        if arguments.iter().skip(1).all(|argument| is_constant(&argument.value)) {
            effects -= Effects::MUTATES;
        }
        self.suffer(effects, node);
        Some(self.heap.unknown())
    }
}
