//! How many steps each call may spend. They are counts, never seconds, so that results are reproducible.

use rustc_hash::FxHashMap;
use sextant_context::Meter;
use sextant_context::prelude::*;
use sextant_ir::{FunctionId, Inst, Op};
use sextant_state::Purpose;
use tracing::debug;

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

/// C++ takes about this many times the steps of C to say the same, and far longer to compile.
const CPP_FACTOR: usize = 4;

/// The steps of a call or a loop ran out.
pub(crate) struct Exhausted;

#[derive(Default)]
pub(crate) struct Budget {
    limits: Limits,
    spent: FxHashMap<FunctionId, Spent>,
}

#[derive(Clone, Copy, Default)]
struct Limits {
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
struct Spent {
    /// In those that weren't cheap.
    steps: usize,
    /// The largest allowance that one ran out of.
    too_few: Option<usize>,
}

/// The account of a call or a loop that is being evaluated.
pub(crate) struct Grant {
    start: usize,
    allowance: usize,
    /// What the caller goes on with.
    outer: Limits,
}

impl Budget {
    fn set(&mut self, cx: &mut Context, limits: Limits) {
        self.limits = limits;
        cx.meter.allow(limits.soft);
    }

    /// Takes the step that begins a block.
    pub fn check(&self, cx: &mut Context) -> Result<(), Exhausted> {
        cx.meter.tick();
        let room = self.limits.hard.saturating_sub(cx.steps()) + OVERSHOOT_STEPS;
        cx.algebra.conds.allow_work(Some(Meter::WORK_A_STEP * room));
        if cx.algebra.conds.take_overflow() {
            debug!("one block overshot");
            return Err(Exhausted);
        }
        if cx.steps() > self.limits.hard { Err(Exhausted) } else { Ok(()) }
    }

    pub fn allow(&mut self, cx: &mut Context, steps: usize) {
        let (now, steps) = (cx.steps(), steps * step_factor(cx));
        debug!(allowed = steps);
        self.set(cx, Limits { soft: now + steps, hard: now + 3 * steps, reserve: steps / 4, ..Limits::default() });
    }

    /// The allowance grows with the code, so that its last call is followed as far as its first.
    pub fn allow_alone<'a>(&mut self, cx: &mut Context, insts: impl Iterator<Item = &'a Inst>, follows_calls: bool) {
        let steps =
            |inst: &Inst| if let Op::Call { .. } = inst.op { LONE_CALL_STEPS } else { LONE_STEPS_AN_INSTRUCTION };
        self.allow(cx, GRACE_STEPS + insts.map(steps).sum::<usize>());
        // Pressed from the start, it also keeps its values simple.
        let soft = if follows_calls { self.limits.soft } else { cx.steps() };
        self.set(cx, Limits { soft, each_call: Some(LONE_CALL_STEPS * step_factor(cx)), ..self.limits });
    }

    /// In code that is checked by itself, each nest of loops has an allowance of its own.
    pub fn grant_loop(&mut self, cx: &mut Context) -> Option<Grant> {
        let (start, outer, allowance) = (cx.steps(), self.limits, LONE_LOOP_STEPS * step_factor(cx));
        (self.is_alone() && !outer.is_of_loop).then(|| {
            debug!(allowed = allowance);
            self.set(cx, Limits { hard: start + allowance, is_of_loop: true, ..outer });
            Grant { start, allowance, outer }
        })
    }

    pub fn close_loop(&mut self, cx: &mut Context, Grant { start, outer, .. }: Grant) {
        let spent = cx.steps() - start;
        self.set(cx, Limits { soft: outer.soft + spent, hard: outer.hard + spent, ..outer });
        cx.algebra.conds.allow_work(None);
    }

    pub fn is_alone(&self) -> bool {
        self.limits.each_call.is_some()
    }

    fn steps_left(&self, cx: &Context) -> usize {
        self.limits.soft.saturating_sub(cx.steps())
    }

    fn spent_on(&self, function: FunctionId) -> Spent {
        self.spent.get(&function).copied().unwrap_or_default()
    }

    /// Gives a call its budget, unless there is too little left for it to be worth starting.
    pub fn grant(
        &mut self,
        cx: &mut Context,
        function: FunctionId,
        arguments: &[Value],
        is_nested: bool,
    ) -> Option<Grant> {
        let (start, left, size) = (cx.steps(), self.steps_left(cx), cx.code.body(function)?.insts.len());
        let is_main = !is_nested && !cx.code.is_numerical(function) && is_main(cx, function, arguments);
        let (mut allowance, mut role) = self.allowance(cx, function, size, is_main);
        if !is_nested && allowance < CONVERSION_STEPS && is_conversion(cx, function) {
            (allowance, role) = (CONVERSION_STEPS, "conversion");
        }
        debug!(allowed = allowance, "{role}");
        let has_failed = self.spent_on(function).too_few.is_some_and(|too_few| allowance <= too_few);
        if (allowance < MIN_STEPS || has_failed) && size > SHORT_BODY {
            debug!("summarised: {}", if has_failed { "ran out before" } else { "too few steps" });
            return None;
        }
        let mut outer = self.limits;
        // Each main call that draws on the reserve halves it, so that they can't go on for ever.
        if allowance > left {
            outer.reserve /= 2;
        }
        let grace = match self.is_alone() {
            true => MIN_STEPS,
            false => GRACE_STEPS.max(if is_main { GRACE_AN_INSTRUCTION * size } else { 0 }),
        };
        let hard = outer.hard.min(start + 2 * allowance + grace);
        self.set(cx, Limits { soft: start + allowance, hard, reserve: allowance / 4, ..Limits::default() });
        Some(Grant { start, allowance, outer })
    }

    pub fn close(&mut self, cx: &mut Context, function: FunctionId, grant: Grant, is_given_up: bool) {
        let cost = cx.steps() - grant.start;
        if is_given_up && cost > grant.allowance {
            let spent = self.spent.entry(function).or_default();
            spent.too_few = spent.too_few.max(Some(grant.allowance));
        }
        if cost > CHEAP_CALL_STEPS {
            self.spent.entry(function).or_default().steps += cost;
        }
        self.set(cx, grant.outer);
    }

    /// With the kind of call that it is taken for.
    fn allowance(&self, cx: &Context, function: FunctionId, size: usize, is_main: bool) -> (usize, &'static str) {
        let (code, left) = (&cx.code, self.steps_left(cx));
        if let Some(steps) = self.limits.each_call {
            return (steps.min(left), "from lone code");
        }
        let side_steps =
            SIDE_CALL_STEPS * if code.summaries[function.index()].uses_objects { step_factor(cx) } else { 1 };
        // However far such a function is followed, its result stays unknown.
        let calls_back = || !cx.is_loading() && code.may_return_r_code(function);
        match is_main {
            _ if code.is_numerical(function) => (ACCESS_STEPS, "for its accesses"),
            true if calls_back() => (side_steps.min(left - left / 8), "main, calls back"),
            true if self.limits.reserve > left - left / 8 => (self.limits.reserve, "main, on the reserve"),
            true => (left - left / 8, "main"),
            false if self.spent_on(function).steps >= side_steps && size > SHORT_BODY => (0, "side, has cost enough"),
            false if calls_back() => (CALLBACK_STEPS.min(left / 2), "side, calls back"),
            false => (side_steps.min(left / 2), "side"),
        }
    }

    /// Whether numerical code is worth following for the sake of how far it reads the routine's arguments.
    pub fn is_worth_its_accesses(&self, cx: &mut Context, function: FunctionId, arguments: &[Value]) -> bool {
        let is_affordable = cx.trace.follows_accesses() && self.spent_on(function).steps < ACCESS_STEPS;
        let data =
            arguments.iter().flat_map(Value::leaves).filter(|leaf| is_affordable && matches!(leaf, Leaf::Pointer(..)));
        self.steps_left(cx) > ACCESS_STEPS
            && (cx.trace.is_for(Purpose::SidePaths)
                || data.filter_map(Leaf::object).any(|id| cx.argument_behind(id).is_some()))
    }
}

fn step_factor(cx: &Context) -> usize {
    if cx.code.features.is_cpp { CPP_FACTOR } else { 1 }
}

/// Whether a call is likely to be where the caller's result is made or filled in.
fn is_main(cx: &mut Context, function: FunctionId, arguments: &[Value]) -> bool {
    let code = cx.code.clone();
    let caller = cx.site.inst.zip(code.body(cx.site.function));
    caller.is_some_and(|(inst, body)| code.plan(cx.site.function, body, cx.trace.follows_accesses()).is_returned(inst))
        || is_main_in_cpp(cx, function)
        || carries_objects(cx, arguments)
        || (cx.is_loading() && !code.written_globals(function).is_empty())
}

/// C++ returns objects through parameters, and so does the function that a generated wrapper stands for.
fn is_main_in_cpp(cx: &Context, function: FunctionId) -> bool {
    let program = &cx.code.program;
    let has_result = program[function].params.first().is_some_and(|param| param.is_result);
    let is_wanted = has_result && cx.code.summaries[function.index()].uses_objects;
    is_wanted || program[cx.site.function].wraps == Some(function)
}

/// Whether a callee is handed a struct that holds new objects.
fn carries_objects(cx: &mut Context, arguments: &[Value]) -> bool {
    arguments.iter().flat_map(Value::objects).any(|id| {
        cx.origin(id) == Origin::Stack
            && cx.object(id).children().into_iter().any(|child| cx.origin(child) == Origin::Made)
    })
}

/// What a library does with R objects is short, and it is how the result is put together at the end.
fn is_conversion(cx: &Context, function: FunctionId) -> bool {
    cx.code.features.is_cpp
        && cx.code.summaries[function.index()].uses_objects
        && cx.symbols.open_counts().is_empty()
        && cx.code.program.is_from_library(function)
}
