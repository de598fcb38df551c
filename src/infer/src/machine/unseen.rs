//! The one policy for calls that aren't evaluated: forget what they could change, and record why and where.

use super::Machine;
use crate::domain::{Evaluation, Facets, Leaf, Mutation, Origin, Role, Spread, State, Value, Why};
use crate::models;
use sextant_ir::{Function, FunctionId, Ty};
use sextant_shape::{Cause, Name};
use sextant_slice::Summary;

impl Machine {
    /// A function with neither a body nor a model.
    pub(super) fn call_unseen(&mut self, function: &Function, arguments: &[Value]) -> Value {
        let name = function.source_name().into();
        let why = self.why_about(
            Cause::UnknownCall,
            "it passes through {}, which has neither a body nor a model",
            Some(name),
        );
        self.note_handed(arguments);
        let is_read_only = |index: usize| function.params.get(index).is_some_and(sextant_library::points_at_constant);
        for (index, argument) in arguments.iter().enumerate() {
            self.hand_over(argument, if is_read_only(index) { Facets::NONE } else { Facets::ALL }, Facets::ALL, why);
            if !is_read_only(index) {
                self.spread_from_arguments(argument);
            }
        }
        self.call_out(why);
        Value::unknown(why)
    }

    /// A function of another package, by its `package::name`.
    pub(super) fn call_callable(&mut self, name: Name, arguments: &[Value], returns: Ty) -> Value {
        let own_name = name.as_str().split_once("::").map_or(name.as_str(), |parts| parts.1);
        let function = Function::declaration(own_name.to_owned(), returns);
        match self.code.library.callable(name.as_str()) {
            Some(model) => models::run(self, &model, &function, arguments),
            None => self.call_unseen(&function, arguments),
        }
    }

    pub(super) fn call_unknown_pointer(&mut self, callee: Leaf, arguments: &[Value]) -> Value {
        self.observe_handed(arguments);
        let origin = callee.object().and_then(|id| self.identity(id).why).map(|why| self.reason(why).cause);
        let why = self
            .why(origin.unwrap_or(Cause::UnknownCall), "it passes through a function pointer whose target isn't known");
        for argument in arguments {
            self.hand_over(argument, Facets::ALL, Facets::ALL, why);
            self.spread_from_arguments(argument);
        }
        self.call_out(why);
        Value::unknown(why)
    }

    /// What code out of view does to one of the routine's arguments shows in any other that is the same object.
    fn spread_from_arguments(&mut self, handed: &Value) {
        for (_, leaf) in self.cases(handed) {
            if let Some(id) = leaf.object()
                && let Origin::Foreign(path, Role::Object) = self.identity(id).origin
                && self.general_path(path).is_some()
            {
                self.spread_through(&Value::One(leaf), Facets::ALL, Facets::ALL);
            }
        }
    }

    /// Gives a value to code that may keep it and change it.
    pub fn hand_over(&mut self, value: &Value, direct: Facets, deep: Facets, why: Why) {
        self.escape(value);
        self.forget_through(value, direct, deep, why);
    }

    /// Code out of view may write through the pointers that it was given earlier, and call back into the program.
    pub fn call_out(&mut self, why: Why) {
        self.call_out_to(Evaluation::Intended, why);
    }

    fn call_out_to(&mut self, r_code: Evaluation, why: Why) {
        self.forget_exposed(Facets::CONTENTS, self.writers.callbacks | Facets::NUMBERS, why);
        self.run_r_code(r_code, why);
    }

    /// Applies a function's summary in place of its body.
    pub fn skip_call(&mut self, function: FunctionId, arguments: &[Value], why: Why) -> Value {
        let code = self.code.clone();
        self.may_raise(true.into());
        self.apply_summary(function, &code.summaries[function.index()], arguments, why);
        self.trust_classes(&code.program[function], arguments, true);
        Value::unknown(why)
    }

    fn apply_summary(&mut self, function: FunctionId, summary: &Summary, arguments: &[Value], why: Why) {
        let code = self.code.clone();
        self.note_handed(arguments);
        self.note_skipped_changes(function, summary, arguments);
        let links = summary.returns_pointers() || summary.facets().overlaps(Facets::POINTERS | Facets::ATTRIBUTES);
        for (index, argument) in arguments.iter().enumerate() {
            let reach = summary.params.get(index);
            if links || reach.is_none_or(|reach| reach.kept) {
                self.escape(argument);
            } else if summary.calls_out {
                self.expose_references(argument);
            }
            if reach.is_some_and(|reach| reach.kept) {
                let facets = if summary.binds { Facets::CONTENTS | Facets::ATTRIBUTES } else { Facets::NONE };
                if summary.binds || code.has_handles || !code.written_globals(function).is_empty() {
                    self.give_to_r(argument.leaves().filter_map(Leaf::object).collect(), facets);
                }
            }
            let (direct, deep) = reach.map_or((summary.wild, summary.wild), |reach| (reach.direct, reach.deep));
            self.forget_through(argument, direct, deep, why);
            self.spread_through(argument, direct, deep);
        }
        self.forget_exposed(summary.wild, summary.wild, why);
        if summary.facets().overlaps(Facets::LINKS) {
            for facets in [Facets::LENGTH, Facets::ATTRIBUTES] {
                self.state.record(Mutation::anywhere(facets, Spread::Chains, why));
            }
        }
        if summary.calls_out {
            self.call_out_to(summary.handlers.unwrap_or(Evaluation::Intended), why);
        } else if let Some(r_code) = summary.handlers {
            self.run_handlers(r_code);
        }
        if self.is_loading() {
            for callee in code.reachable([function]) {
                for (&global, reach) in &code.summaries[callee.index()].globals {
                    self.forget_global_while_loading(global, reach.direct, reach.deep, why);
                }
            }
        } else {
            self.forget_globals(why, |machine, global| machine.code.written_globals(function).contains(&global));
        }
    }

    /// What a library may do by calling, any number of times, the functions among some arguments.
    pub fn call_back(&mut self, arguments: &[Value], why: Why) {
        for leaf in arguments.iter().flat_map(|argument| self.cases(argument)).map(|case| case.1).collect::<Vec<_>>() {
            if let Leaf::Function(function) = leaf {
                self.interrupt_call(&Value::One(leaf), &[]);
                let facets = if self.code.body(function).is_some() {
                    self.code.summary_with_errors(function).facets()
                } else {
                    Facets::CONTENTS
                };
                arguments.iter().for_each(|argument| self.hand_over(argument, facets, facets, why));
            } else if leaf
                .object()
                .is_some_and(|id| !self.identity(id).is_r_object() && self.identity(id).why.is_some())
            {
                let facets = self.writers.callbacks;
                arguments.iter().for_each(|argument| self.hand_over(argument, facets, facets, why));
                self.call_out(why);
            }
        }
    }

    /// The state in which a call may be left early, by an exception or a caught error.
    pub fn interrupt_call(&mut self, callee: &Value, arguments: &[Value]) {
        let why = self.why(Cause::NotModelled, "it depends on where a call is left early");
        let code = self.code.clone();
        for (_, leaf) in self.cases(callee) {
            match leaf {
                Leaf::Function(function) if code.body(function).is_some() => {
                    self.apply_summary(function, code.summary_with_errors(function), arguments, why)
                }
                Leaf::Function(function) => match code.model(function) {
                    Some(model) => {
                        for (index, argument) in arguments.iter().enumerate() {
                            self.forget_through(
                                argument,
                                model.changes(&code.program[function], index),
                                Facets::NONE,
                                why,
                            );
                        }
                    }
                    None => _ = self.call_unseen(&code.program[function], arguments),
                },
                _ => _ = self.call_unknown_pointer(leaf, arguments),
            }
        }
    }

    /// `setjmp` returns again from any later point, by when the function may have changed anything.
    pub fn return_twice(&mut self, why: Why) {
        let changed = self.code.summaries[self.site.function.index()].facets();
        let facets = changed | Facets::CONTENTS | Facets::ATTRIBUTES;
        let existing = self.state.heap.differences(&State::new().heap);
        for id in
            existing.into_iter().filter(|&id| self.loaded_objects.is_none_or(|count| id.0 >= count)).collect::<Vec<_>>()
        {
            self.hand_over(&self.reference(id), facets, Facets::NONE, why);
        }
        self.state.record(Mutation::anywhere(changed, Spread::Aliases, why));
        self.run_r_code(Evaluation::Intended, why);
    }
}
