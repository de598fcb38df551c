//! Calls, which are evaluated in their context for as long as the budget lasts, and else summarised.

use crate::{Exhausted, Machine, summaries};
use sextant_context::join::{self, Flow};
use sextant_context::prelude::*;
use sextant_context::record;
use sextant_ir::{Body, Function, FunctionId};
use sextant_library::{Facts, Operation};
use sextant_models::{calls, classes, unseen};
use sextant_state::Purpose;
use tracing::{debug, debug_span, info_span};

/// Calls deeper than this are summarised.
const MAX_DEPTH: usize = 64;
/// A function is entered this many times at once before its recursion is summarised.
const MAX_NESTING: usize = 2;
/// A function with more recursive calls than this walks a tree, and one more level of it would tell nothing.
const MAX_RECURSIVE_CALLS: usize = 2;

impl Machine<'_> {
    /// Calls a function as R does, with this many steps to spend.
    pub fn call_entry(&mut self, function: FunctionId, arguments: &[Value], steps: usize) -> Value {
        self.cx.site = Site::start_of(function);
        let code = self.cx.code.clone();
        let ty = code.program[function].returns;
        self.in_span(info_span!("run", of = %self.name(function)), |machine| {
            machine.budget.allow(machine.cx, steps);
            let Some(body) = code.body(function) else { return machine.call_function(function, arguments, ty) };
            machine.enter(function, body, arguments).unwrap_or_else(|Exhausted| {
                let why = machine.why_costly(function);
                machine.skip_call(function, arguments, why)
            })
        })
    }

    /// Calls a function that is checked by itself; `None` if it isn't followed to its end.
    pub fn call_alone(&mut self, function: FunctionId, arguments: &[Value], follows_calls: bool) -> Option<Value> {
        let code = self.cx.code.clone();
        let body = code.body(function)?;
        self.in_span(info_span!("alone", of = %self.name(function), follows_calls), |machine| {
            machine.budget.allow_alone(machine.cx, body.insts.iter(), follows_calls);
            machine.enter(function, body, arguments).ok()
        })
    }

    pub(crate) fn call(&mut self, callee: &Value, arguments: &[Value], ty: Ty) -> Value {
        let mut targets = self.cx.cases(callee);
        targets.retain(|case| case.1 != Leaf::Number(self.cx.zero));
        if let [(_, only)] = targets[..] {
            return self.call_leaf(only, arguments, ty);
        }
        let (before, mut returned) = (self.cx.state.clone(), None);
        for (guard, leaf) in targets {
            self.cx.state = before.clone();
            self.cx.assume(guard);
            let values = vec![self.call_leaf(leaf, arguments, ty)];
            if self.cx.state.path != Cond::FALSE {
                join::flow_into(self.cx, &mut returned, Flow { state: self.cx.state.clone(), values });
            }
        }
        let Some(Flow { state, mut values }) = returned else {
            self.cx.state.path = Cond::FALSE;
            return Value::Nothing;
        };
        self.cx.state = state;
        values.remove(0)
    }

    fn call_leaf(&mut self, callee: Leaf, arguments: &[Value], ty: Ty) -> Value {
        if let Leaf::Function(function) = callee {
            return self.call_function(function, arguments, ty);
        }
        self.may_raise(Cond::TRUE);
        match self.cx.origin_of(callee) {
            Some(Origin::Constant(Constant::Callable(name))) => self.call_callable(name, arguments, ty),
            _ => unseen::call_unknown_pointer(self.cx, callee, arguments),
        }
    }

    fn call_function(&mut self, function: FunctionId, arguments: &[Value], ty: Ty) -> Value {
        let code = self.cx.code.clone();
        record::call(self.cx, function, arguments);
        let may_throw = code.model(function).map_or(code.body(function).is_none(), |model| code.may_throw(model));
        self.may_raise((may_throw || code.program[function].no_return).into());
        // What the package's own function does on the way to its error matters only to the rules.
        if code.program[function].no_return
            && !(self.cx.trace.is_for(Purpose::SidePaths) && code.own_body(function).is_some())
        {
            self.cx.state.path = Cond::FALSE;
            return Value::Nothing;
        }
        if code.body(function).is_none() {
            record::library_call(self.cx, function, arguments);
        }
        if let Some(model) = code.model(function) {
            return self.call_model(model, &code.program[function], arguments);
        }
        let Some(body) = code.body(function) else { return unseen::call(self.cx, &code.program[function], arguments) };
        self.in_span(debug_span!("call", of = %self.name(function)), |it| it.call_body(function, body, arguments, ty))
    }

    fn call_body(&mut self, function: FunctionId, body: &Body, arguments: &[Value], ty: Ty) -> Value {
        let code = self.cx.code.clone();
        let nesting = self.active.iter().filter(|&&active| active == function).count();
        let is_numerical = code.is_numerical(function);
        if is_numerical && !(nesting == 0 && self.budget.is_worth_its_accesses(self.cx, function, arguments)) {
            debug!("summarised: numerical");
            return self.skip_numerical(function, arguments);
        }
        let is_active = |callee: &FunctionId| *callee == function || self.active.contains(callee);
        let calls = body.insts.iter().filter_map(|inst| inst.op.callee());
        let walks_tree = code.summaries[function.index()].callees.iter().any(is_active)
            && calls.filter(is_active).count() > MAX_RECURSIVE_CALLS;
        let is_hopeless = walks_tree && (nesting > 0 || (ty == Ty::Ptr && self.results.types(function).is_none()));
        if nesting >= MAX_NESTING || self.results.is_assumed(function) || is_hopeless {
            debug!("summarised: {}", if is_hopeless { "walks a tree" } else { "recursive" });
            return self.skip_recursive(function, arguments, ty);
        }
        if self.active.len() >= MAX_DEPTH {
            debug!("summarised: too deep");
            return self.skip_costly(function, arguments, ty);
        }
        let Some(grant) = self.budget.grant(self.cx, function, arguments, nesting > 0) else {
            return self.skip_costly(function, arguments, ty);
        };
        let (caller, mark) = (self.cx.site, self.cx.algebra.terms.symbol_count());
        self.cx.site.context = self.cx.calls.enter(caller);
        // A variadic function gets its extra arguments through memory that isn't followed.
        arguments.iter().skip(code.program[function].params.len()).for_each(|extra| self.cx.escape(extra));
        let outcome = self.enter(function, body, arguments);
        self.budget.close(self.cx, function, grant, outcome.is_err());
        self.cx.site = caller;
        match outcome {
            Ok(value) => {
                if self.cx.state.path != Cond::FALSE {
                    classes::trust(self.cx, &code.program[function], arguments, false);
                }
                self.project_locals(value, mark)
            }
            Err(Exhausted) if is_numerical => self.skip_numerical(function, arguments),
            Err(Exhausted) => self.skip_costly(function, arguments, ty),
        }
    }

    fn call_model(&mut self, facts: &Facts, function: &Function, arguments: &[Value]) -> Value {
        let Some(call) = calls::begin(self.cx, facts, function, arguments) else { return Value::Nothing };
        let result = match facts.operation {
            Operation::CallWithCleanup => self.call_with_cleanup(&call.padded),
            _ => calls::perform(self.cx, &call),
        };
        calls::finish(self.cx, call, result)
    }

    /// If the first function returns, the second is called, and the first one's result is the result.
    fn call_with_cleanup(&mut self, arguments: &[Value]) -> Value {
        let result = self.call(&arguments[0], &arguments[1..2], Ty::Ptr);
        if self.cx.state.path != Cond::FALSE {
            self.call(&arguments[2], &[arguments[3].clone(), Value::number(self.cx.zero)], Ty::Void);
        }
        result
    }

    /// If the budget runs out, the state is as it was before.
    fn enter(&mut self, function: FunctionId, body: &Body, arguments: &[Value]) -> Result<Value, Exhausted> {
        // An overflow so far is the caller's, and stays for it to find.
        if self.cx.algebra.conds.has_overflowed() {
            return Ok(Value::Nothing);
        }
        let before = self.cx.state.clone();
        let mut outcome = self.within(function, |machine| machine.run_body(function, body, arguments));
        if self.cx.algebra.conds.take_overflow() {
            debug!("one block overshot");
            outcome = Err(Exhausted);
        }
        outcome.inspect_err(|_| {
            debug!("given up");
            self.cx.state = before
        })
    }

    /// Drops what the path says about a callee's own unknowns, unless its result involves them.
    fn project_locals(&mut self, value: Value, mark: u32) -> Value {
        let cases = self.cx.cases(&value);
        let involved = cases.iter().any(|&(guard, leaf)| {
            self.cx.algebra.conds.newest_symbol(guard) > mark || self.newest_symbol_in(leaf) > mark
        });
        if !involved {
            self.cx.state.path = self.cx.algebra.conds.without_symbols_after(self.cx.state.path, mark);
        }
        Value::of(&cases, false)
    }

    fn newest_symbol_in(&self, leaf: Leaf) -> u32 {
        let terms = &self.cx.algebra.terms;
        match (leaf, self.cx.origin_of(leaf)) {
            (Leaf::Number(term), _) | (_, Some(Origin::Foreign(term, _))) => terms.newest_symbol(term),
            // An object of its own making may have fields that depend on them.
            (_, Some(Origin::Made | Origin::Cons)) => u32::MAX,
            _ => 0,
        }
    }

    fn skip_numerical(&mut self, function: FunctionId, arguments: &[Value]) -> Value {
        let name = self.name(function).into();
        let why = self.cx.why_about(Cause::Data, "it is computed by the numerical function {}", Some(name));
        self.skip_call(function, arguments, why)
    }

    fn why_costly(&mut self, function: FunctionId) -> Why {
        let name = self.name(function).into();
        self.cx.why_about(Cause::Limit, "{} takes too many steps to follow", Some(name))
    }

    fn skip_costly(&mut self, function: FunctionId, arguments: &[Value], ty: Ty) -> Value {
        let why = self.why_costly(function);
        self.skip_with_result(function, arguments, ty, why)
    }

    fn skip_recursive(&mut self, function: FunctionId, arguments: &[Value], ty: Ty) -> Value {
        let name = self.name(function).into();
        let why = self.cx.why_about(Cause::Data, "it depends on how deep {} recurses", Some(name));
        self.skip_with_result(function, arguments, ty, why)
    }

    /// A function of another package, by its `package::name`.
    fn call_callable(&mut self, name: Name, arguments: &[Value], returns: Ty) -> Value {
        let own_name = name.as_str().split_once("::").map_or(name.as_str(), |parts| parts.1);
        let function = Function::declaration(own_name.to_owned(), returns);
        match self.cx.code.library.callable(name.as_str()) {
            Some(model) => self.call_model(&model, &function, arguments),
            None => unseen::call(self.cx, &function, arguments),
        }
    }

    /// Applies a function's summary in place of its body.
    pub(crate) fn skip_call(&mut self, function: FunctionId, arguments: &[Value], why: Why) -> Value {
        let code = self.cx.code.clone();
        self.may_raise(true.into());
        unseen::apply_summary(self.cx, function, &code.summaries[function.index()], arguments, why);
        classes::trust(self.cx, &code.program[function], arguments, true);
        Value::unknown(why)
    }

    /// Applies a function's summary, and gives a result of the types that it can return.
    fn skip_with_result(&mut self, function: FunctionId, arguments: &[Value], ty: Ty, why: Why) -> Value {
        let unknown = self.skip_call(function, arguments, why);
        let returns_object = ty == Ty::Ptr && self.cx.code.summaries[function.index()].uses_objects;
        match returns_object.then(|| self.results.types(function)).flatten() {
            Some(types) if types.is_empty() => {
                self.cx.state.path = Cond::FALSE;
                Value::Nothing
            }
            Some(types) => {
                let selector = self.cx.algebra.terms.symbol(Range::new(0, types.len() as i64 - 1));
                let cases =
                    (0..).zip(types).map(|(index, outline)| (self.cx.algebra.is(selector, index), outline)).collect();
                summaries::opaque_among(self.cx, cases, why)
            }
            None => unknown,
        }
    }
}
