//! How many steps each call may spend. They are counts, never seconds, so that results are reproducible.

use super::{Exhausted, Machine};
use crate::domain::{Leaf, Origin, Value};
use sextant_ir::{Body, FunctionId, Inst, Op};

/// What a call may spend if its caller doesn't return its result, or if it is recursive.
const SIDE_CALL_STEPS: usize = 6_000;
/// And if that result may come from R code.
const CALLBACK_STEPS: usize = 1_500;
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
/// A long body whose result is returned gets this much for each instruction instead.
const GRACE_AN_INSTRUCTION: usize = 10;

/// Code that is checked by itself gives each of its calls this much, as each callee is checked too.
const LONE_CALL_STEPS: usize = 300;
/// And it has this much for each of its instructions.
const LONE_STEPS_AN_INSTRUCTION: usize = 20;
/// Each nest of its loops may spend this much on being unrolled, and again on a fixed point.
const LONE_LOOP_STEPS: usize = 8_000;

/// How far past its hard limit one block may take a call. A join of large buffers could use up its callers' steps too.
const OVERSHOOT_STEPS: usize = 5_000;
/// Operations on conditions are cheaper than instructions.
const WORK_A_STEP: usize = 4;

/// C++ takes about this many times the steps of C to say the same, and far longer to compile.
const CPP_FACTOR: usize = 4;

#[derive(Clone, Copy, Default)]
pub(super) struct Budget {
    /// From here on, further calls are summarised.
    soft: usize,
    /// From here on, the call that has this budget is itself given up.
    hard: usize,
    /// What a call whose result is returned may spend even then.
    reserve: usize,
    /// In code that is checked by itself: what each of its calls may spend.
    each_call: Option<usize>,
    /// It is that of a nest of loops in such code.
    is_of_loop: bool,
}

/// What a function's calls have cost so far.
#[derive(Clone, Copy, Default)]
pub(super) struct Spent {
    /// In those that weren't cheap.
    steps: usize,
    /// The largest allowance that one ran out of.
    too_few: Option<usize>,
}

/// The account of a call that is being evaluated.
pub(super) struct Grant {
    start: usize,
    allowance: usize,
    /// What the caller goes on with.
    outer: Budget,
}

impl Machine {
    pub fn steps(&self) -> usize {
        self.instructions + self.algebra.conds.work() / WORK_A_STEP
    }

    /// Whether the call has spent its allowance, and should finish with less precision.
    pub(super) fn is_pressed(&self) -> bool {
        self.steps() > self.budget.soft && !self.active.is_empty()
    }

    pub(super) fn check_budget(&mut self) -> Result<(), Exhausted> {
        self.instructions += 1;
        let room = self.budget.hard.saturating_sub(self.steps()) + OVERSHOOT_STEPS;
        self.algebra.conds.allow_work(Some(WORK_A_STEP * room));
        if self.algebra.conds.take_overflow() || self.steps() > self.budget.hard { Err(Exhausted) } else { Ok(()) }
    }

    fn step_factor(&self) -> usize {
        if self.code.is_cpp { CPP_FACTOR } else { 1 }
    }

    pub fn allow_steps(&mut self, steps: usize) {
        let (now, steps) = (self.steps(), steps * self.step_factor());
        self.budget = Budget { soft: now + steps, hard: now + 3 * steps, reserve: steps / 4, ..Budget::default() };
    }

    /// The allowance grows with the code, so that its last call is followed as far as its first.
    pub(super) fn allow_steps_alone<'a>(&mut self, insts: impl Iterator<Item = &'a Inst>, follows_calls: bool) {
        let steps =
            |inst: &Inst| if let Op::Call { .. } = inst.op { LONE_CALL_STEPS } else { LONE_STEPS_AN_INSTRUCTION };
        self.allow_steps(GRACE_STEPS + insts.map(steps).sum::<usize>());
        self.budget.each_call = Some(LONE_CALL_STEPS * self.step_factor());
        if !follows_calls {
            // Pressed from the start, it also keeps its values simple.
            self.budget.soft = self.steps();
        }
    }

    /// In code that is checked by itself, each nest of loops has an allowance of its own. `None` if that is too little.
    pub(super) fn attempt_loop<T>(
        &mut self,
        run: impl FnOnce(&mut Self) -> Result<T, Exhausted>,
    ) -> Result<Option<T>, Exhausted> {
        let (start, outer) = (self.steps(), self.budget);
        if !self.is_alone() || outer.is_of_loop {
            return run(self).map(Some);
        }
        self.budget = Budget { hard: start + LONE_LOOP_STEPS * self.step_factor(), is_of_loop: true, ..outer };
        let (outcome, spent) = (run(self).ok(), self.steps() - start);
        self.budget = Budget { soft: outer.soft + spent, hard: outer.hard + spent, ..outer };
        self.algebra.conds.allow_work(None);
        Ok(outcome)
    }

    pub(super) fn is_alone(&self) -> bool {
        self.budget.each_call.is_some()
    }

    fn steps_left(&self) -> usize {
        self.budget.soft.saturating_sub(self.steps())
    }

    fn spent_on(&self, function: FunctionId) -> Spent {
        self.spent.get(&function).copied().unwrap_or_default()
    }

    /// Gives a call its budget, unless there is too little left for it to be worth starting.
    pub(super) fn grant(&mut self, function: FunctionId, body: &Body, arguments: &[Value]) -> Option<Grant> {
        let (start, left, is_nested) = (self.steps(), self.steps_left(), self.active.contains(&function));
        let is_main = !is_nested && !self.code.is_numerical(function) && self.is_main(function, arguments);
        let mut allowance = self.allowance(function, body, is_main);
        if !is_nested && self.is_conversion(function) {
            allowance = allowance.max(CONVERSION_STEPS);
        }
        let has_failed = self.spent_on(function).too_few.is_some_and(|too_few| allowance <= too_few);
        if (allowance < MIN_STEPS || has_failed) && body.insts.len() > SHORT_BODY {
            return None;
        }
        let mut outer = self.budget;
        // Each main call that draws on the reserve halves it, so that they can't go on for ever.
        if allowance > left {
            outer.reserve /= 2;
        }
        let grace = match self.is_alone() {
            true => MIN_STEPS,
            false => GRACE_STEPS.max(if is_main { GRACE_AN_INSTRUCTION * body.insts.len() } else { 0 }),
        };
        let hard = outer.hard.min(start + 2 * allowance + grace);
        self.budget = Budget { soft: start + allowance, hard, reserve: allowance / 4, ..Budget::default() };
        Some(Grant { start, allowance, outer })
    }

    pub(super) fn settle_account(&mut self, function: FunctionId, grant: Grant, is_given_up: bool) {
        let cost = self.steps() - grant.start;
        if is_given_up && cost > grant.allowance {
            let spent = self.spent.entry(function).or_default();
            spent.too_few = spent.too_few.max(Some(grant.allowance));
        }
        if cost > CHEAP_CALL_STEPS {
            self.spent.entry(function).or_default().steps += cost;
        }
        self.budget = grant.outer;
    }

    fn allowance(&self, function: FunctionId, body: &Body, is_main: bool) -> usize {
        let (code, left) = (&self.code, self.steps_left());
        if let Some(steps) = self.budget.each_call {
            return steps.min(left);
        }
        let side_steps =
            SIDE_CALL_STEPS * if code.summaries[function.index()].uses_objects { self.step_factor() } else { 1 };
        // However far such a function is followed, its result stays unknown.
        let calls_back = || !self.is_loading() && code.may_return_r_code(function);
        match is_main {
            _ if code.is_numerical(function) => ACCESS_STEPS,
            true if calls_back() => side_steps.min(left - left / 8),
            true => (left - left / 8).max(self.budget.reserve),
            false if self.spent_on(function).steps >= side_steps && body.insts.len() > SHORT_BODY => 0,
            false if calls_back() => CALLBACK_STEPS.min(left / 2),
            false => side_steps.min(left / 2),
        }
    }

    /// Whether a call is likely to be where the caller's result is made or filled in.
    fn is_main(&mut self, function: FunctionId, arguments: &[Value]) -> bool {
        let code = self.code.clone();
        let caller = self.site.inst.zip(code.body(self.site.function));
        caller.is_some_and(|(inst, body)| code.plan(self.site.function, body, self.with_contracts).is_returned(inst))
            || self.is_main_in_cpp(function)
            || self.carries_objects(arguments)
            || (self.is_loading() && !code.written_globals(function).is_empty())
    }

    /// C++ returns objects through parameters, and so does the function that a generated wrapper stands for.
    fn is_main_in_cpp(&self, function: FunctionId) -> bool {
        let program = &self.code.program;
        let has_result = program[function].params.first().is_some_and(|param| param.is_result);
        let is_wanted = has_result && self.code.summaries[function.index()].uses_objects;
        is_wanted || program[self.site.function].wraps == Some(function)
    }

    /// Whether a callee is handed a struct that holds new objects.
    fn carries_objects(&mut self, arguments: &[Value]) -> bool {
        arguments.iter().flat_map(Value::leaves).filter_map(Leaf::object).any(|id| {
            self.identity(id).origin == Origin::Stack
                && self.object(id).children().into_iter().any(|child| self.identity(child).origin == Origin::Made)
        })
    }

    /// What a library does with R objects is short, and it is how the result is put together at the end.
    fn is_conversion(&self, function: FunctionId) -> bool {
        self.code.is_cpp
            && self.code.summaries[function.index()].uses_objects
            && self.open_counts.is_empty()
            && self.code.program.is_from_library(function)
    }

    /// Whether numerical code is worth following for the sake of how far it reads the routine's arguments.
    pub(super) fn is_worth_its_accesses(&mut self, function: FunctionId, arguments: &[Value]) -> bool {
        let is_affordable = self.with_contracts && self.spent_on(function).steps < ACCESS_STEPS;
        let data =
            arguments.iter().flat_map(Value::leaves).filter(|leaf| is_affordable && matches!(leaf, Leaf::Pointer(..)));
        self.steps_left() > ACCESS_STEPS
            && (self.is_second_look() || data.filter_map(Leaf::object).any(|id| self.argument_behind(id).is_some()))
    }
}
