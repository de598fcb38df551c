//! Calls, which are evaluated in their context for as long as the budget lasts.

use super::join::Flow;
use super::{Exhausted, Machine};
use crate::domain::{Constant, Leaf, Origin, Site, Value, Why};
use sextant_ir::{Body, FunctionId, Ty};
use sextant_shape::{Cause, Cond};

/// Calls deeper than this are summarised.
const MAX_DEPTH: usize = 64;
/// A function is entered this many times at once before its recursion is summarised.
const MAX_NESTING: usize = 2;
/// A function with more recursive calls than this walks a tree, and one more level of it would tell nothing.
const MAX_RECURSIVE_CALLS: usize = 2;

impl Machine {
    /// Calls a function as R does, with this many steps to spend.
    pub fn call_entry(&mut self, function: FunctionId, arguments: &[Value], steps: usize) -> Value {
        self.site = Site { context: 0, function, inst: None, ordinal: 0 };
        self.allow_steps(steps);
        let code = self.code.clone();
        let ty = code.program[function].returns;
        match code.body(function) {
            Some(body) => self.enter(function, body, arguments).unwrap_or_else(|Exhausted| {
                let why = self.why_costly(function);
                self.skip_call(function, arguments, why)
            }),
            None => self.call_function(function, arguments, ty),
        }
    }

    /// Calls a function that is checked by itself; `None` if it isn't followed to its end.
    pub fn call_alone(&mut self, function: FunctionId, arguments: &[Value], follows_calls: bool) -> Option<Value> {
        let code = self.code.clone();
        let body = code.body(function)?;
        self.allow_steps_alone(body.insts.iter(), follows_calls);
        self.enter(function, body, arguments).ok()
    }

    pub fn call(&mut self, callee: &Value, arguments: &[Value], ty: Ty) -> Value {
        let mut targets = self.cases(callee);
        targets.retain(|case| case.1 != Leaf::Number(self.zero));
        let call_one = |machine: &mut Machine, leaf: Leaf| match leaf {
            Leaf::Function(function) => machine.call_function(function, arguments, ty),
            _ => {
                machine.may_raise(Cond::TRUE);
                match leaf.object().map(|id| machine.identity(id).origin) {
                    Some(Origin::Constant(Constant::Callable(name))) => machine.call_callable(name, arguments, ty),
                    _ => machine.call_unknown_pointer(leaf, arguments),
                }
            }
        };
        if let [(_, only)] = targets[..] {
            return call_one(self, only);
        }
        let (before, mut returned) = (self.state.clone(), None);
        for (guard, leaf) in targets {
            self.state = before.clone();
            self.assume(guard);
            let values = vec![call_one(self, leaf)];
            if self.state.path != Cond::FALSE {
                self.merge_into(&mut returned, Flow { state: self.state.clone(), values });
            }
        }
        let Some(Flow { state, mut values }) = returned else {
            self.state.path = Cond::FALSE;
            return Value::Nothing;
        };
        self.state = state;
        values.remove(0)
    }

    fn call_function(&mut self, function: FunctionId, arguments: &[Value], ty: Ty) -> Value {
        let code = self.code.clone();
        self.observe_call(function, arguments);
        let may_throw = code.model(function).map_or(code.body(function).is_none(), |model| code.may_throw(model));
        self.may_raise((may_throw || code.program[function].no_return).into());
        // What the package's own function does on the way to its error matters only to the rules.
        if code.program[function].no_return && !(self.is_second_look() && code.own_body(function).is_some()) {
            self.state.path = Cond::FALSE;
            return Value::Nothing;
        }
        if code.body(function).is_none() {
            self.note_library_call(function, arguments);
        }
        if let Some(model) = code.model(function) {
            return crate::models::run(self, model, &code.program[function], arguments);
        }
        let Some(body) = code.body(function) else { return self.call_unseen(&code.program[function], arguments) };

        let nesting = self.active.iter().filter(|&&active| active == function).count();
        let is_numerical = code.is_numerical(function);
        if is_numerical && !(nesting == 0 && self.is_worth_its_accesses(function, arguments)) {
            return self.skip_numerical(function, arguments);
        }
        let is_active = |callee: &FunctionId| *callee == function || self.active.contains(callee);
        let calls = body.insts.iter().filter_map(|inst| inst.op.callee());
        let walks_tree = code.summaries[function.index()].callees.iter().any(is_active)
            && calls.filter(is_active).count() > MAX_RECURSIVE_CALLS;
        let is_hopeless = walks_tree && (nesting > 0 || (ty == Ty::Ptr && !self.has_few_types(function)));
        if nesting >= MAX_NESTING || self.results.is_assumed(function) || is_hopeless {
            return self.skip_recursive(function, arguments, ty);
        }
        let Some(grant) = (self.active.len() < MAX_DEPTH).then(|| self.grant(function, body, arguments)).flatten()
        else {
            return self.skip_costly(function, arguments, ty);
        };
        let (caller, mark) = (self.site, self.algebra.terms.symbol_count());
        self.site.context = *self.contexts.entry(Site { ordinal: 0, ..caller }).or_insert_with(|| {
            self.calls.push(caller);
            self.calls.len() as u32
        });
        // A variadic function gets its extra arguments through memory that isn't followed.
        arguments.iter().skip(code.program[function].params.len()).for_each(|extra| self.escape(extra));
        let outcome = self.enter(function, body, arguments);
        self.settle_account(function, grant, outcome.is_err());
        self.site = caller;
        match outcome {
            Ok(value) => {
                if self.state.path != Cond::FALSE {
                    self.trust_classes(&code.program[function], arguments, false);
                }
                self.leave_behind(value, mark)
            }
            Err(Exhausted) if is_numerical => self.skip_numerical(function, arguments),
            Err(Exhausted) => self.skip_costly(function, arguments, ty),
        }
    }

    /// If the budget runs out, the state is as it was before.
    fn enter(&mut self, function: FunctionId, body: &Body, arguments: &[Value]) -> Result<Value, Exhausted> {
        // An overflow so far is the caller's, and stays for it to find.
        if self.algebra.conds.has_overflowed() {
            return Ok(Value::Nothing);
        }
        let before = self.state.clone();
        self.active.push(function);
        let mut outcome = self.run_body(function, body, arguments);
        self.algebra.conds.allow_work(None);
        if self.algebra.conds.take_overflow() {
            outcome = Err(Exhausted);
        }
        self.active.pop();
        outcome.inspect_err(|_| self.state = before)
    }

    /// Drops what the path says about a callee's own unknowns, unless its result involves them.
    fn leave_behind(&mut self, value: Value, mark: u32) -> Value {
        let cases = self.cases(&value);
        let involved = cases
            .iter()
            .any(|&(guard, leaf)| self.algebra.conds.newest_symbol(guard) > mark || self.newest_symbol_in(leaf) > mark);
        if !involved {
            self.state.path = self.algebra.conds.without_symbols_after(self.state.path, mark);
        }
        Value::of(&cases, false)
    }

    fn newest_symbol_in(&self, leaf: Leaf) -> u32 {
        let terms = &self.algebra.terms;
        match (leaf, leaf.object().map(|id| self.identity(id).origin)) {
            (Leaf::Number(term), _) | (_, Some(Origin::Foreign(term, _))) => terms.newest_symbol(term),
            // An object of its own making may have fields that depend on them.
            (_, Some(Origin::Made | Origin::Cons)) => u32::MAX,
            _ => 0,
        }
    }

    fn skip_numerical(&mut self, function: FunctionId, arguments: &[Value]) -> Value {
        let name = self.code.program[function].source_name().into();
        let why = self.why_about(Cause::Data, "it is computed by the numerical function {}", Some(name));
        self.skip_call(function, arguments, why)
    }

    fn why_costly(&mut self, function: FunctionId) -> Why {
        let name = self.code.program[function].source_name().into();
        self.why_about(Cause::Limit, "{} takes too many steps to follow", Some(name))
    }

    fn skip_costly(&mut self, function: FunctionId, arguments: &[Value], ty: Ty) -> Value {
        let why = self.why_costly(function);
        self.skip_with_result(function, arguments, ty, why)
    }

    fn skip_recursive(&mut self, function: FunctionId, arguments: &[Value], ty: Ty) -> Value {
        let name = self.code.program[function].source_name().into();
        let why = self.why_about(Cause::Data, "it depends on how deep {} recurses", Some(name));
        self.skip_with_result(function, arguments, ty, why)
    }
}
