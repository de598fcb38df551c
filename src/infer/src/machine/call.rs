//! Calls, which are evaluated in their context for as long as the budget lasts.

use super::join::Flow;
use super::{Exhausted, Machine};
use crate::domain::{Constant, Leaf, Origin, Site, Value, Why};
use sextant_ir::{Body, FunctionId, Inst, Op, Operand, Ty};
use sextant_shape::{Cause, Cond};

/// Calls deeper than this are summarised.
const MAX_DEPTH: usize = 64;
/// A function is entered this many times at once before its recursion is summarised.
const MAX_NESTING: usize = 2;
/// A function with more recursive calls than this walks a tree, and one more level of it would tell nothing.
const MAX_RECURSIVE_CALLS: usize = 2;
/// What a call may spend if its caller doesn't return its result, or if it is recursive.
const SIDE_CALL_STEPS: usize = 6_000;
/// A body this short is evaluated even when the budget is spent; wrappers and accessors are.
const SHORT_BODY: usize = 24;
/// Calls that cost more than this add up, and once they reach that allowance the function is summarised.
const CHEAP_CALL_STEPS: usize = 1_000;
/// What numerical code may spend, which is followed only for its accesses.
const ACCESS_STEPS: usize = 1_500;
/// What a C++ library's work on R objects may spend outside loops, even when the budget is spent.
const CONVERSION_STEPS: usize = 4_000;
/// With less to spend than this, a call is summarised at once.
const MIN_STEPS: usize = 200;
/// What a call may spend beyond twice its allowance, to finish its own body.
const GRACE_STEPS: usize = 2_000;

/// C++ takes about this many times the steps of C to say the same, and far longer to compile.
const CPP_FACTOR: usize = 4;

/// Counts of steps, never of seconds, so that results are reproducible.
#[derive(Clone, Copy, Default)]
pub(super) struct Budget {
    /// From here on, further calls are summarised.
    soft: usize,
    /// From here on, the call that has this budget is itself given up.
    hard: usize,
    /// What a call whose result is returned may spend even then.
    reserve: usize,
}

impl Machine {
    pub fn steps(&self) -> usize {
        self.instructions + self.algebra.conds.work() / 4
    }

    /// Whether the call has spent its allowance, and should finish with less precision.
    pub(super) fn is_pressed(&self) -> bool {
        self.steps() > self.budget.soft && !self.active.is_empty()
    }

    pub(super) fn check_budget(&mut self) -> Result<(), Exhausted> {
        self.instructions += 1;
        if self.algebra.conds.take_overflow() || self.steps() > self.budget.hard { Err(Exhausted) } else { Ok(()) }
    }

    fn step_factor(&self) -> usize {
        if self.code.is_cpp { CPP_FACTOR } else { 1 }
    }

    pub fn allow_steps(&mut self, steps: usize) {
        let (now, steps) = (self.steps(), steps * self.step_factor());
        self.budget = Budget { soft: now + steps, hard: now + 3 * steps, reserve: steps / 4 };
    }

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
        if code.program[function].no_return {
            self.state.path = Cond::FALSE;
            return Value::Nothing;
        }
        if code.body(function).is_none() {
            self.note_library_call(&code.program[function], arguments);
        }
        if let Some(model) = code.model(function) {
            return model.run(self, &code.program[function], arguments);
        }
        let Some(body) = code.body(function) else { return self.call_unseen(&code.program[function], arguments) };

        let nesting = self.active.iter().filter(|&&active| active == function).count();
        let (now, outer) = (self.steps(), self.budget);
        let left = outer.soft.saturating_sub(now);
        let is_numerical = code.is_numerical(function);
        if is_numerical && !(nesting == 0 && left > ACCESS_STEPS && self.reads_arguments(function, arguments)) {
            return self.skip_numerical(function, arguments);
        }
        let is_recursive_call = |inst: &&Inst| matches!(inst.op, Op::Call { callee: Operand::Function(callee), .. } if callee == function || self.active.contains(&callee));
        let may_recurse = code.summaries[function.index()]
            .callees
            .iter()
            .any(|callee| *callee == function || self.active.contains(callee));
        let walks_tree = may_recurse && body.insts.iter().filter(is_recursive_call).count() > MAX_RECURSIVE_CALLS;
        let is_hopeless = walks_tree && (nesting > 0 || (ty == Ty::Ptr && !self.has_few_types(function)));
        if nesting >= MAX_NESTING || self.results.is_assumed(function) || is_hopeless {
            return self.skip_recursive(function, arguments, ty);
        }
        let allowance = self.allowance(function, body, arguments, nesting > 0, left);
        if self.active.len() >= MAX_DEPTH || (allowance < MIN_STEPS && body.insts.len() > SHORT_BODY) {
            return self.skip_costly(function, arguments, ty);
        }
        // Each main call that draws on the reserve halves it, so that they can't go on for ever.
        let outer = Budget { reserve: if allowance > left { outer.reserve / 2 } else { outer.reserve }, ..outer };
        self.budget = Budget {
            soft: now + allowance,
            hard: outer.hard.min(now + 2 * allowance + GRACE_STEPS),
            reserve: allowance / 4,
        };
        let (caller, mark) = (self.site, self.algebra.terms.symbol_count());
        self.site.context = *self.contexts.entry(Site { ordinal: 0, ..caller }).or_insert_with(|| {
            self.calls.push(caller);
            self.calls.len() as u32
        });
        // A variadic function gets its extra arguments through memory that isn't followed.
        arguments.iter().skip(code.program[function].params.len()).for_each(|extra| self.escape(extra));
        let outcome = self.enter(function, body, arguments);
        let cost = self.steps() - now;
        if cost > CHEAP_CALL_STEPS {
            *self.spent.entry(function).or_default() += cost;
        }
        (self.site, self.budget) = (caller, outer);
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

    /// The steps that a call may spend, when its caller has some left.
    fn allowance(
        &mut self,
        function: FunctionId,
        body: &Body,
        arguments: &[Value],
        is_nested: bool,
        left: usize,
    ) -> usize {
        let code = self.code.clone();
        let caller = self.site.inst.zip(code.body(self.site.function));
        let is_returned = caller
            .is_some_and(|(inst, body)| code.plan(self.site.function, body, self.with_contracts).is_returned(inst));
        let is_main = !is_nested
            && (is_returned
                || self.is_main_in_cpp(function)
                || self.carries_objects(arguments)
                || (self.is_loading() && !code.written_globals(function).is_empty()));
        let side_steps =
            SIDE_CALL_STEPS * if code.summaries[function.index()].uses_objects { self.step_factor() } else { 1 };
        // What a library does with R objects is short, and it is how the result is put together at the end.
        let is_conversion = code.summaries[function.index()].uses_objects
            && code.is_cpp
            && self.open_counts.is_empty()
            && self.is_of_library(function);
        let allowance = match is_main {
            _ if code.is_numerical(function) => ACCESS_STEPS,
            true => (left - left / 8).max(self.budget.reserve),
            false
                if self.spent.get(&function).is_some_and(|&spent| spent >= side_steps)
                    && body.insts.len() > SHORT_BODY =>
            {
                0
            }
            false => side_steps.min(left / 2),
        };
        if is_conversion && !is_nested { allowance.max(CONVERSION_STEPS) } else { allowance }
    }

    /// C++ returns objects through parameters, and so does the function that a generated wrapper stands for.
    fn is_main_in_cpp(&self, function: FunctionId) -> bool {
        let program = &self.code.program;
        let has_result = program[function].params.first().is_some_and(|param| param.is_result);
        let is_wanted = has_result && self.code.summaries[function.index()].uses_objects;
        is_wanted || program[self.site.function].wraps == Some(function)
    }

    /// Whether a callee is handed a struct that holds new objects, and so may well be where a result is filled in.
    fn carries_objects(&mut self, arguments: &[Value]) -> bool {
        let structs: Vec<_> = arguments
            .iter()
            .flat_map(Value::leaves)
            .filter_map(Leaf::object)
            .filter(|&id| self.identity(id).origin == Origin::Stack)
            .collect();
        structs
            .into_iter()
            .any(|id| self.object(id).children().into_iter().any(|child| self.identity(child).origin == Origin::Made))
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

    /// Whether numerical code is worth following for the sake of how far it reads the routine's arguments.
    fn reads_arguments(&mut self, function: FunctionId, arguments: &[Value]) -> bool {
        let is_affordable = self.with_contracts && self.spent.get(&function).is_none_or(|&spent| spent < ACCESS_STEPS);
        let data =
            arguments.iter().flat_map(Value::leaves).filter(|leaf| is_affordable && matches!(leaf, Leaf::Pointer(..)));
        self.is_second_look() || data.filter_map(Leaf::object).any(|id| self.argument_behind(id).is_some())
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
