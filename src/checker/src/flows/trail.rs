//! Following an input that has an odd value to its uses, past the tests that would stop it.
//!
//! A test of any element of a vector counts for all of them, and so does one that only some paths to a use pass.

use super::carried::{self, Verdict};
use super::passage::Passage;
use super::roots::Input;
use super::{At, Carried, FunctionView, Odd, one_per_line, roots};
use crate::{Finding, Severity, Subject};
use itertools::Itertools;
use rustc_hash::FxHashMap;
use sextant_ir::{FunctionId, InstId, Op, Operand, Terminator, Ty};
use sextant_library::Operation;
use std::collections::VecDeque;
use std::rc::Rc;

/// How many calls deep an input is followed.
const MAX_DEPTH: usize = 12;
/// How many uses of one input in one function are kept.
const MAX_USES: usize = 16;

/// What a rule looks for. `source` and `sink` get an instruction with an operand that carries the input.
pub struct Tracing {
    pub roots: fn(&Subject, &FunctionView) -> Vec<roots::Root>,
    /// The odd value that the instruction reads out of it.
    pub source: fn(&FunctionView, InstId, Carried) -> Option<Odd>,
    /// What the value is used as there, if that goes wrong.
    pub sink: fn(&FunctionView, InstId, Operand, Carried) -> Option<&'static str>,
}

/// A use that no test keeps the odd value from.
#[derive(Clone)]
pub struct Use {
    pub at: At,
    pub role: &'static str,
    /// The calls down to it, the outermost first.
    pub calls: Vec<At>,
    pub history: History,
    /// A check before it that lets the value through.
    pub check: Option<At>,
    /// A test of the same input for missing values, which doesn't come before it.
    pub aware: Option<At>,
    /// An option chooses between such a test and this use, as for a fast path where nothing is missing.
    pub is_chosen: bool,
    /// What shows that the input is a factor.
    pub factor: Option<At>,
}

#[derive(Clone, Copy, Default)]
pub struct History {
    pub read: Option<At>,
    /// Where a double became an integer.
    pub cut: Option<At>,
    /// Where it went into the code's own memory.
    pub copied: Option<At>,
    /// The last call that handed it back.
    returned_by: Option<At>,
}

/// What becomes of an input in a function and its callees.
#[derive(Default)]
struct Trail {
    uses: Vec<Use>,
    returned: Option<(Carried, History)>,
    may_catch: bool,
    /// The object is returned with the odd value in it, so the tests on the way are no checks.
    lets_pass: bool,
    check: Option<At>,
    aware: Option<At>,
}

struct Tracer<'s, 'a> {
    subject: &'s Subject<'a>,
    tracing: &'s Tracing,
    /// By the parameter's position. A recursive call finds an empty one.
    trails: FxHashMap<(FunctionId, usize, Carried), Rc<Trail>>,
    depth: usize,
}

/// What one function does with an input, before the tests are held against the uses.
#[derive(Default)]
struct Walk {
    pending: VecDeque<(Operand, Carried, History)>,
    /// Each with the function's own instruction that leads to it.
    uses: Vec<(InstId, Use)>,
    /// `None` for a test that counts wherever it stands.
    tests: Vec<(Option<InstId>, Verdict)>,
    checks: Vec<(InstId, At)>,
    aware: Vec<(InstId, At)>,
    factor_signs: Vec<InstId>,
    trail: Trail,
}

impl Tracing {
    /// The gravest finding for each input of the package.
    pub fn findings(
        &self,
        subject: &Subject,
        describe: impl Fn(&Use, &Input) -> Option<(At, Severity, String)>,
    ) -> Vec<Finding> {
        let mut tracer = Tracer { subject, tracing: self, trails: FxHashMap::default(), depth: 0 };
        let mut found = Vec::new();
        for view in subject.flows().own() {
            for root in (self.roots)(subject, view) {
                let uses = tracer.follow(view, &root.values, root.carried).uses;
                let input = if uses.is_empty() { continue } else { Input::of(subject, view, root.values[0]) };
                let described = uses.iter().filter_map(|used| Some((used, describe(used, &input)?)));
                let Some((used, (at, severity, message))) = described.min_by_key(|entry| entry.1.1) else { continue };
                let finding = subject.finding_from(view.id, subject.place_of(at), severity, message);
                let elsewhere = uses.iter().map(|other| other.at).unique_by(|at| at.0).filter(|at| at.0 != used.at.0);
                let finding = used.with_notes(subject, finding).param(input.position());
                found.push(elsewhere.fold(finding, |finding, at| subject.noting(finding, at, "it is used here too")));
            }
        }
        one_per_line(found)
    }
}

impl Use {
    /// Whether the code shows that it expects missing values here.
    pub fn expects_missing(&self, subject: &Subject) -> bool {
        let is_flagged = |at: &At| subject.flows().view(at.0).is_some_and(|view| view.is_under_missing_flag(at.1));
        (self.aware.is_some() || self.factor.is_some())
            && !self.is_chosen
            && !self.calls.iter().chain([&self.at]).any(is_flagged)
    }

    fn with_notes(&self, subject: &Subject, finding: Finding) -> Finding {
        let notes = [
            (self.history.read, "it is read here"),
            (self.history.copied, "it is copied here"),
            (self.factor, "it is a factor's code"),
            (self.check, "this check lets it through"),
            (self.aware, "here it is tested for missing values"),
            (Some(self.at), "it is used here"),
        ];
        let finding = notes.into_iter().fold(finding, |finding, (at, note)| subject.noting(finding, at, note));
        subject.noting_calls(finding, &self.calls)
    }
}

impl Tracer<'_, '_> {
    fn follow(&mut self, view: &FunctionView, starts: &[Operand], carried: Carried) -> Trail {
        let mut walk = Walk::default();
        walk.pending.extend(starts.iter().map(|&start| (start, carried, History::default())));
        let (mut seen, mut exit) = (vec![false; view.body.insts.len()], None);
        while let Some((value, carried, history)) = walk.pending.pop_front() {
            if value.inst().is_some_and(|inst| std::mem::replace(&mut seen[inst.index()], true)) {
                continue;
            }
            let users = view.users(value);
            users.insts.iter().for_each(|&inst| self.step(view, &mut walk, inst, value, carried, history));
            for &block in &users.blocks {
                match view.body[block].terminator {
                    Terminator::Return(_) => {
                        walk.trail.returned.get_or_insert((carried, history));
                        let call = history.returned_by.filter(|at| at.0 == view.id).map(|at| at.1);
                        let own = view.body[block].inst_ids().last().or(view.insts().last());
                        exit = exit.or(call.or(own).filter(|_| carried == Carried::Object));
                    }
                    _ => walk.tests.push((value.inst(), Verdict::Catches)),
                }
            }
        }
        // To compare two elements says nothing of the range of either.
        let is_inner = |test: InstId| match view.body[test].op {
            Op::Compare { left: Operand::Inst(left), right: Operand::Inst(right), ty: Ty::Int(32), .. } => {
                seen[left.index()] && seen[right.index()]
            }
            _ => false,
        };
        walk.tests.retain(|test| !test.0.is_some_and(is_inner));
        let aware = walk.aware.iter().filter(|test| test.1.0 == view.id).map(|test| test.0).collect();
        let calls =
            walk.tests.iter().filter_map(|test| test.0).filter(|&it| matches!(view.body[it].op, Op::Call { .. }));
        let passage = Passage { carries: &seen, aware, calls: calls.collect() };
        walk.trail.lets_pass = exit.is_some_and(|exit| passage.is_clear(view, exit));
        walk.conclude(view)
    }

    fn step(
        &mut self,
        view: &FunctionView,
        walk: &mut Walk,
        inst: InstId,
        value: Operand,
        carried: Carried,
        history: History,
    ) {
        let (at, op) = (view.at(inst), &view.body[inst].op);
        if let Some(role) = (self.tracing.sink)(view, inst, value, carried) {
            let (calls, check, aware, is_chosen, factor) = Default::default();
            walk.uses.push((inst, Use { at, role, calls, history, check, aware, is_chosen, factor }));
            if matches!(op, Op::Compare { .. }) {
                return;
            }
        }
        let mut pass = |carried, history| walk.pending.push_back((Operand::Inst(inst), carried, history));
        if let Some(part) = carried::part(view, inst, value, carried) {
            return pass(part, history);
        }
        match (carried, op) {
            (Carried::Number(odd @ (Odd::Lowest | Odd::Far)), &Op::Store { address, value: stored, .. })
                if stored == value =>
            {
                let copies =
                    (view.body.base_of(address), Carried::Copies(odd), History { copied: Some(at), ..history });
                walk.pending.extend(is_scratch(view, copies.0).then_some(copies));
            }
            (Carried::Number(odd), _) => {
                if let Some(result) = carried::computed(view, inst, value, odd) {
                    let is_cut = matches!(odd, Odd::NaN | Odd::Infinite) && result != odd;
                    pass(Carried::Number(result), History { cut: history.cut.or(is_cut.then_some(at)), ..history });
                }
                let verdict = carried::verdict(view, inst, value, odd);
                walk.aware.extend((verdict == Some(Verdict::Aware) && history.cut.is_none()).then_some((inst, at)));
                // What was cut is often compared with the whole.
                walk.tests.extend(verdict.map(|verdict| ((odd != Odd::Wide).then_some(inst), verdict)));
            }
            (Carried::Copies(odd), Op::Load { .. }) => {
                if history.copied.is_none_or(|(function, copy)| function != view.id || view.earlier_than(inst)(copy)) {
                    pass(Carried::Number(odd), history)
                }
            }
            _ => match (self.tracing.source)(view, inst, carried) {
                Some(odd) => pass(Carried::Number(odd), History { read: Some(at), ..history }),
                None => {
                    walk.factor_signs.extend((carried == Carried::Object && view.is_factor_sign(inst)).then_some(inst))
                }
            },
        }
        if matches!(op, Op::Call { .. }) && view.facts(inst).is_none() {
            self.enter(view, walk, inst, value, carried, history);
        }
    }

    fn enter(
        &mut self,
        view: &FunctionView,
        walk: &mut Walk,
        call: InstId,
        value: Operand,
        carried: Carried,
        history: History,
    ) {
        let Some(position) = view.arguments(call).iter().position(|&argument| argument == value) else { return };
        let callee = view.body[call].op.callee().and_then(|callee| self.subject.flows().own_view(callee));
        let callee = callee.filter(|it| self.depth < MAX_DEPTH && position < view.program[it.id].params.len());
        // Code out of view may be a check.
        let Some(callee) = callee else { return walk.tests.push((Some(call), Verdict::Catches)) };
        let key = (callee.id, position, carried);
        if !self.trails.contains_key(&key) {
            self.trails.insert(key, Rc::default());
            self.depth += 1;
            let trail = self.follow(callee, &[Operand::Param(position as u32)], carried);
            self.depth -= 1;
            self.trails.insert(key, Rc::new(trail));
        }
        let trail = &self.trails[&key];
        for used in trail.uses.iter().take(MAX_USES / 2) {
            let calls = [&[view.at(call)], &used.calls[..]].concat();
            walk.uses.push((call, Use { calls, history: history.then(used.history), ..used.clone() }));
        }
        if !trail.lets_pass {
            walk.tests.extend(trail.may_catch.then_some((Some(call), Verdict::Catches)));
            walk.aware.extend(trail.aware.filter(|_| history.cut.is_none()).map(|test| (call, test)));
        }
        walk.checks.extend(trail.check.map(|check| (call, check)));
        let onward = |later| History { returned_by: Some(view.at(call)), ..history.then(later) };
        walk.pending.extend(trail.returned.map(|(carried, later)| (Operand::Inst(call), carried, onward(later))));
    }
}

impl History {
    fn then(self, later: History) -> History {
        History {
            read: self.read.or(later.read),
            cut: self.cut.or(later.cut),
            copied: self.copied.or(later.copied),
            ..self
        }
    }
}

impl Walk {
    fn conclude(mut self, view: &FunctionView) -> Trail {
        let mut trail = self.trail;
        for &(test, verdict) in &self.tests {
            match (test, verdict) {
                (Some(test), Verdict::Gives(outcome)) if view.is_passed_check((test, outcome)) => {
                    self.checks.push((test, view.at(test)))
                }
                _ => trail.may_catch = true,
            }
        }
        trail.check = self.checks.first().map(|check| check.1);
        trail.aware = self.aware.first().map(|test| test.1);
        self.uses.sort_by_key(|used| used.0);
        for (inst, used) in self.uses.into_iter().take(4 * MAX_USES) {
            let is_earlier = view.earlier_than(inst);
            let catches = |&(test, verdict): &(Option<InstId>, Verdict)| match (test, verdict) {
                (Some(test), Verdict::Gives(outcome)) => is_earlier(test) && !view.lets_through((test, outcome), inst),
                _ => test.is_none_or(&is_earlier),
            };
            if trail.uses.len() == MAX_USES || self.tests.iter().any(catches) {
                continue;
            }
            let shows_factor = |&sign: &InstId| {
                is_earlier(sign) && (!view.operation(sign).is_test() || view.lets_through((sign, true), inst))
            };
            let factor = used.factor.or(self.factor_signs.iter().copied().find(shows_factor).map(|it| view.at(it)));
            trail.uses.push(Use {
                check: used.check.or(self.checks.iter().find(|check| is_earlier(check.0)).map(|check| check.1)),
                factor,
                aware: used.aware.or(trail.aware),
                is_chosen: used.is_chosen || self.aware.iter().any(|test| view.are_options(test.0, inst)),
                ..used
            });
        }
        trail
    }
}

fn is_scratch(view: &FunctionView, base: Operand) -> bool {
    base.inst().is_some_and(|inst| {
        matches!(view.body[inst].op, Op::Alloca { .. }) || matches!(view.operation(inst), Operation::Allocate { .. })
    })
}
