//! The tests that the code makes of its arguments, which show what it expects of them.

use crate::faults::judge::{EventIndex, Judge};
use sextant_infer::RunKind;
use sextant_library::Operation;
use sextant_shape::{Cond, Op, Term, Type};
use sextant_state::{EventKind, Value};

/// A test that lets more types through than this doesn't say which are expected.
const MAX_TYPES: usize = 8;
/// R code never gets hold of these.
const INTERNAL: &[Type] = &[Type::Char, Type::Promise, Type::Dots, Type::Bytecode];

impl Judge<'_> {
    /// The first edge on the way to a moment that tests a term of some kind.
    pub fn first_test(
        &mut self,
        at: EventIndex,
        mut is_wanted: impl FnMut(&mut Self, EventIndex, Term) -> bool,
    ) -> Option<EventIndex> {
        (0..at).find(|&earlier| match self.events[earlier].kind {
            EventKind::Edge { cond, .. } if cond != Cond::TRUE && cond != Cond::FALSE => {
                self.tested(cond).iter().any(|&term| is_wanted(self, earlier, term)) && self.comes_before(earlier, at)
            }
            _ => false,
        })
    }

    pub fn last_test(&mut self, at: EventIndex, term: Term) -> Option<EventIndex> {
        (0..at).rev().find(|&earlier| match self.events[earlier].kind {
            EventKind::Edge { cond, .. } => self.tested(cond).contains(&term),
            _ => false,
        })
    }

    /// A test of these variables and no loop's count, one of whose outcomes is an error.
    pub fn check_of(&mut self, at: EventIndex, variables: &[Term]) -> Option<EventIndex> {
        self.first_test(at, |judge, edge, term| {
            let is_about = |own: &[Term]| variables.iter().all(|variable| own.contains(variable));
            judge.variables(term).is_some_and(|own| is_about(&own) && !own.iter().any(|&own| judge.is_count(own)))
                && judge.can_fail(edge)
        })
    }

    /// Whether no call that takes an edge returns.
    fn can_fail(&mut self, edge: EventIndex) -> bool {
        let EventKind::Edge { to, cond, .. } = self.events[edge].kind else { return false };
        let taken = self.and(self.events[edge].path, cond);
        let is_fatal = self.is_fatal(self.events[edge].site.function, to);
        taken != Cond::FALSE && (is_fatal || !self.cx.intersects(taken, self.end.path))
    }

    /// The types that something that R code passes can have, where a condition holds.
    pub fn types_under(&mut self, code: Term, cond: Cond) -> Vec<Type> {
        let algebra = &mut self.cx.algebra;
        let codes = algebra.values_under(code, cond, usize::MAX).unwrap_or_default();
        let mut types: Vec<Type> = codes.into_iter().filter_map(|code| algebra.types.decode(code)).collect();
        types.retain(|ty| self.scope != RunKind::Routine || !INTERNAL.contains(ty));
        types.sort_unstable();
        types
    }

    /// The test that leaves an object few types, of which some meet a condition.
    pub fn type_guard(&mut self, at: EventIndex, object: Term, cond: Cond) -> Option<EventIndex> {
        let code = self.cx.apply(Op::TypeOf, &[object]);
        let path = self.path(at);
        if self.types_under(code, path).len() > MAX_TYPES {
            return None;
        }
        self.first_test(at, |judge, edge, term| {
            let EventKind::Edge { cond: own, .. } = judge.events[edge].kind else { return false };
            let (before, taken) = (judge.events[edge].path, if term == code { own } else { return false });
            let taken = judge.and(before, taken);
            judge.cx.intersects(taken, cond)
                && judge.types_under(code, taken).len() <= MAX_TYPES
                && judge.types_under(code, before).len() > MAX_TYPES
        })
    }

    /// Whether the code makes sure of an argument's type, and so doesn't leave all checks to its callers.
    pub fn is_type_checked(&mut self, at: EventIndex, object: Term) -> Option<EventIndex> {
        // A helper that checks a type may well leave the rest to the C code that calls it.
        (self.scope == RunKind::Routine).then_some(())?;
        let (path, code) = (self.path(at), self.cx.apply(Op::TypeOf, &[object]));
        let guard = self.type_guard(at, object, path);
        // What Rcpp and cpp11 check of every argument shows nothing of what the user leaves to callers.
        let guard = guard.filter(|&guard| self.is_param(object) && self.is_users(self.site(guard)))?;
        self.check_of(self.last(), &[code]).map(|_| guard)
    }

    /// Whether an earlier loop tested the same of every element, which a path's condition can't express.
    pub fn is_checked_for_each(&mut self, at: EventIndex, variable: Term) -> bool {
        let Some(mut element) = self.owner(variable) else { return false };
        while matches!(self.op(element), Some(Op::Attribute | Op::Named)) {
            element = self.child(element);
        }
        if self.op(element) != Some(Op::Element) {
            return false;
        }
        let (list, is_type) = (self.child(element), self.op(variable) == Some(Op::TypeOf));
        let test = self.first_test(at, |judge, _, term| {
            let terms = &judge.cx.algebra.terms;
            let is_other = |atom: Term| {
                terms.op(atom) == Some(Op::Element)
                    && atom != element
                    && terms.child(atom, 0) == list
                    && terms.newest_symbol(atom) > 0
            };
            terms.mentions(term, is_other) && is_type == terms.mentions(term, |atom| terms.op(atom) == Some(Op::TypeOf))
        });
        test.is_some()
    }

    /// The check that shows a size to be any that it lets through.
    pub fn expects_short(&mut self, at: EventIndex, inputs: &[Term], needs_several: bool) -> Option<EventIndex> {
        let &[input] = inputs else { return None };
        let object = self.owner(input).filter(|&object| self.is_param(object))?;
        let is_size = self.is_size(input);
        let own_check = self.first_test(at, |judge, edge, term| term == input && judge.rules_out_small(edge, input));
        own_check.or_else(|| {
            (is_size && !needs_several && self.is_measured(object)).then(|| self.is_type_checked(at, object))?
        })
    }

    /// Whether an edge leads to an error for the values of a variable below some limit.
    fn rules_out_small(&mut self, edge: EventIndex, variable: Term) -> bool {
        let EventKind::Edge { to, cond, .. } = self.events[edge].kind else { return false };
        let least = self.cx.algebra.terms.range(variable).low.max(-1);
        let is_least = self.cx.algebra.is(variable, least);
        self.is_fatal(self.site(edge).function, to) && self.cx.implies(is_least, cond)
    }

    /// Whether the code asks for an argument's size, and so takes it for a vector of any.
    fn is_measured(&self, object: Term) -> bool {
        self.events.iter().any(|event| match &event.kind {
            EventKind::Call { function, arguments, .. }
                if matches!(self.code.library.operation(*function), Operation::Length | Operation::Extent(_)) =>
            {
                let objects = arguments.iter().flat_map(Value::leaves).filter_map(|leaf| leaf.object());
                objects.into_iter().any(|id| self.argument_path(id) == Some(object))
            }
            _ => false,
        })
    }
}
