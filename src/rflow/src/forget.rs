//! Gives up what is known: where code may change it, and where there is too much of it.

use crate::effects::{Callees, Effects, is_constant};
use crate::evaluate::Evaluator;
use crate::scope::{Changes, nodes};
use crate::types::Types;
use crate::value::{Id, Meaning};
use itertools::Itertools;
use rustc_hash::FxHashSet;
use sextant_frontend::rcode::ast::{Argument, Kind, Node, Position};

/// Each branch copies the state, so its size has a limit.
const MOST_VARIABLES: usize = 96;

impl<'a, 'e> Evaluator<'a, 'e> {
    pub fn callees(&self) -> Option<Callees<'a, 'e>> {
        Some(Callees { index: self.index?, unit: self.frame.unit? })
    }

    pub fn changes_in(&self, code: &'a Node) -> Changes<'a> {
        self.callees().map(|callees| Changes::in_code(code, callees)).unwrap_or_default()
    }

    /// Code that runs from here on may lie anywhere after this point.
    pub fn horizon(&self, node: &Node) -> Position {
        self.frame.loop_start.unwrap_or(node.span.start)
    }

    /// Forgets what some code may change.
    pub fn forget_changes(&mut self, code: &'a Node) {
        let changes = self.changes_in(code);
        self.suffer(changes.effects, code);
        changes.assigned.iter().for_each(|(name, _)| _ = self.heap.state.variables.remove(name));
    }

    pub fn suffer(&mut self, effects: Effects, code: &'a Node) {
        if effects.contains(Effects::MUTATES) {
            self.spoil(code, effects.contains(Effects::RETYPES));
        }
        let leak = self.frame.scopes.last().map(|scope| scope.first_leak);
        let is_leaked =
            leak.is_some_and(|at| at < code.span.end || (self.frame.loop_start.is_some() && at.0 < u32::MAX));
        if effects.contains(Effects::ASSIGNS) || (is_leaked && effects.contains(Effects::WRITES)) {
            self.heap.state.variables.clear();
        }
    }

    /// Code changes an object in place. Any value may be that object, as `as.double(x)` may be `x` itself.
    pub fn spoil(&mut self, code: &'a Node, retypes: bool) {
        self.mutations += 1;
        let named = FxHashSet::from_iter(self.values_named_in(code));
        for id in self.live_values() {
            // The strings that the code spells out are no conversion of something else.
            let is_apart = matches!(self.heap.get(id).meaning, Meaning::Strings(_)) && !named.contains(&id);
            if !is_apart {
                self.heap.spoil(id);
            }
            if retypes && !is_apart {
                self.heap.refine(id, |value| value.types = Types::ANY);
            }
        }
    }

    /// Those of the variables, and those that the calls on the way here hold.
    pub fn live_values(&self) -> Vec<Id> {
        let dots = self.frame.dots.iter().flatten().map(|passed| passed.value);
        self.heap.state.variables.values().chain(&self.held).copied().chain(dots).sorted().dedup().collect()
    }

    /// Those of the variables that some code names.
    pub fn values_named_in(&self, code: &Node) -> Vec<Id> {
        nodes(code).filter_map(|node| self.heap.state.variables.get(node.symbol()?).copied()).collect()
    }

    /// Evaluates the arguments of a call, each of which may run before or after any other, or not at all.
    pub fn evaluate_promises(&mut self, call: &'a Node, arguments: &'a [Argument], own: Effects) -> Vec<Id> {
        let parts = || arguments.iter().map(|argument| &argument.value);
        // A function can change only what it has been given.
        let is_sole = parts().filter(|part| !is_constant(part)).count() <= 1;
        self.suffer(if is_sole { own - Effects::MUTATES } else { own }, call);
        let mut changing = parts().filter(|part| !self.changes_in(part).is_empty());
        let (first, second) = (changing.next(), changing.next());
        let early = first.filter(|_| second.is_none()).map(|only| (only, self.evaluate_promise(only, call, own)));
        first.into_iter().for_each(|_| parts().for_each(|part| self.forget_changes(part)));
        let value = |part: &'a Node| match early {
            Some((only, id)) if std::ptr::eq(only, part) => id,
            _ => self.evaluate_promise(part, call, own),
        };
        parts().map(value).collect()
    }

    fn evaluate_promise(&mut self, promise: &'a Node, call: &'a Node, own: Effects) -> Id {
        let is_kept = own.contains(Effects::KEEPS) && matches!(promise.kind, Kind::Call(..));
        if !(is_kept && self.may_perish(promise, call) && self.index.is_some_and(|it| it.leads_to_native(promise))) {
            return self.evaluate_lazily(promise);
        }
        let before = self.heap.state.clone();
        self.keep_settled(call);
        let id = self.evaluate_lazily(promise);
        self.heap.state = before;
        id
    }

    /// Whether an argument would give another value if it were evaluated after its call has returned.
    pub fn may_perish(&self, promise: &Node, call: &Node) -> bool {
        let (Some(scope), since) = (self.frame.scopes.last(), self.horizon(call)) else { return false };
        let mut names = nodes(promise).filter_map(|it| it.symbol().or((it.kind == Kind::Dots).then_some("...")));
        let perishable = &self.heap.state.perishable;
        names.any(|name| perishable.contains(&name) || !scope.is_settled(name, since) || scope.last_mutation > since)
    }

    /// Keeps only what will still hold at any later time.
    pub fn keep_settled(&mut self, node: &'a Node) {
        let (Some(scope), since) = (self.frame.scopes.last().cloned(), self.horizon(node)) else { return };
        let state = &mut self.heap.state;
        state.variables.retain(|name, _| scope.is_settled(name, since) && !state.perishable.contains(name));
        if scope.last_mutation > since || self.may_be_mutated_later {
            self.live_values().into_iter().for_each(|id| self.heap.spoil(id));
        }
    }

    /// Bounds the state. The variables to go first are those that aren't used again, and then the newest.
    pub fn tidy(&mut self, node: &Node) {
        let Some(scope) = self.frame.scopes.last() else { return };
        if self.heap.state.variables.len() > MOST_VARIABLES {
            let since = self.horizon(node);
            let mut all = Vec::from_iter(self.heap.state.variables.drain());
            all.sort_by_cached_key(|&(name, id)| (!scope.is_used_after(name, since), id, name));
            self.heap.state.variables.extend(all.into_iter().take(MOST_VARIABLES / 2));
        }
        if self.heap.state.is_bulky() {
            let live = self.live_values();
            self.heap.state = self.heap.state_about(&live);
        }
    }
}
