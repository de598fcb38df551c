//! The depth of the stack at each place in one function.
//!
//! A state has the depth and the counters as linear expressions, which are constants until a loop. At its header a counter
//! becomes a symbol and the depth is restated over that, so `PROTECT(x); n++` leaves the state as it was.

use super::bypasses::{Bypass, Bypasses};
use super::counters::{Counted, sum_of};
use super::linear::{Counter, Linear, Symbol};
use super::outcome::{Change, Exit, Inherited, Ledger, Ledgers, Outcome, effect_of};
use crate::flow::{Case, Code, Deciders, Domain, Guard, Known, Mask, Passage, Solver, Start, TooWide, Value, Witness};
use crate::site::Site;
use itertools::Itertools;
use rustc_hash::FxHashMap;
use sextant_ir::{BlockId, InstId, Loop, Op, Operand};
use sextant_library::Operation;
use smallvec::SmallVec;
use std::collections::BTreeMap;

/// A loop may protect something once, under a flag. One that changes the depth in more rounds than this does so in all.
const MAX_ODD_ROUNDS: u8 = 3;
/// The topmost entries that a message names.
const MAX_SHOWN: usize = 8;

/// What a call does to the stack, as far as all paths agree.
#[derive(Clone, Copy, PartialEq)]
pub struct Shift {
    pub by: Option<i64>,
    /// The depth afterwards.
    pub depth: Option<i64>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Variable {
    Value(InstId),
    Counter(Counter),
}

/// A loop that a path is in.
#[derive(Clone, PartialEq)]
struct Round {
    header: BlockId,
    /// The depth at the header, the last time.
    depth: Linear,
    odd: u8,
}

#[derive(Clone, Default, PartialEq)]
struct State {
    depth: Linear,
    variables: BTreeMap<Variable, Linear>,
    rounds: SmallVec<[Round; 1]>,
    is_rough: bool,
    /// It has called a function of a file that is missing.
    is_doubtful: bool,
    may_lack_push: bool,
    may_lack_pop: bool,
    has_underflown: bool,
    underflow: Witness<Option<InstId>>,
    pushes: Witness<Vec<InstId>>,
    inherited: Witness<Vec<Inherited>>,
}

impl State {
    fn counter(&self, counter: Counter) -> Linear {
        self.variables.get(&Variable::Counter(counter)).cloned().unwrap_or_else(|| Symbol::Entry(counter).into())
    }

    fn substitute(&mut self, symbol: Symbol, value: &Linear) {
        self.variables.values_mut().chain([&mut self.depth]).for_each(|sum| *sum = sum.with(symbol, value));
    }

    /// Gives variables new symbols for their values, each with its share of the depth.
    fn generalise(&mut self, all: &[(Variable, Linear, Symbol, i64)]) {
        for (variable, value, _, weight) in all {
            self.depth = std::mem::take(&mut self.depth).plus(-weight, value);
            self.variables.remove(variable);
        }
        all.iter().for_each(|it| self.substitute(it.2, &Symbol::Lost.into()));
        for &(variable, _, symbol, weight) in all {
            self.depth = std::mem::take(&mut self.depth).plus(weight, &symbol.into());
            self.variables.insert(variable, symbol.into());
        }
    }

    fn lately(&self, counter: Counter, weight: i64) -> (Variable, Linear, Symbol, i64) {
        (Variable::Counter(counter), self.counter(counter), Symbol::Lately(counter), weight)
    }
}

/// What a loop changes.
struct Cycle<'a> {
    shape: &'a Loop,
    changes_depth: bool,
    counters: Vec<Counter>,
}

struct Depth<'a> {
    code: &'a Code<'a>,
    ledgers: &'a Ledgers,
    counted: &'a Counted,
    cycles: FxHashMap<BlockId, Cycle<'a>>,
    bypasses: Option<Bypasses>,
    shifts: FxHashMap<InstId, Shift>,
    exits: Vec<Exit>,
}

pub fn follow(
    solver: &Solver,
    ledgers: &Ledgers,
    counted: &Counted,
) -> Result<(Ledger, FxHashMap<InstId, Shift>), TooWide> {
    let code = solver.code;
    let matters =
        |step| effect_of(code, ledgers, step).is_some() || !counted.changed_by(code, ledgers, step).is_empty();
    if !code.all_steps().any(matters) {
        return Ok(Default::default());
    }
    let cycle = |shape: &'_ Loop| {
        let steps = || shape.blocks.iter().flat_map(|block| &code.steps[block.index()]).copied();
        let counters = steps().flat_map(|step| counted.changed_by(code, ledgers, step)).unique().collect();
        (steps().any(|step| effect_of(code, ledgers, step).is_some()), counters)
    };
    let loops = if code.order.may_repeat.contains(&true) { &code.flow().loops[..] } else { &[] };
    let cycles = loops.iter().map(|shape| (shape, cycle(shape)));
    let cycles =
        cycles.map(|(shape, (changes_depth, counters))| (shape.header, Cycle { shape, changes_depth, counters }));
    let mut depth = Depth {
        code,
        ledgers,
        counted,
        cycles: cycles.collect(),
        bypasses: None,
        shifts: FxHashMap::default(),
        exits: Vec::new(),
    };
    solver.follow(&mut depth, Start::Entry, State::default(), Known::default())?;
    let mut found = (std::mem::take(&mut depth.exits), std::mem::take(&mut depth.shifts));
    if !found.0.iter().map(|exit| (exit.change.untold(), exit.underflow.is_some())).all_equal() {
        depth.bypasses = Some(Bypasses::of(code, ledgers));
        let deciders = Deciders::of(code, |step| matters(step) || counted.values.contains_key(&step));
        if solver.follow_apart(&mut depth, &deciders, (Start::Entry, State::default(), Known::default())).is_ok() {
            found = (depth.exits, depth.shifts);
        }
    }
    Ok((Ledger::of(code, found.0), found.1))
}

impl Depth<'_> {
    fn value(&self, operand: Operand, state: &State, known: &Known) -> Linear {
        let (constant, atoms) = sum_of(self.code, operand);
        let atom = |operand: Operand| {
            let number = self.code.values.number(operand);
            let tracked = operand.inst().and_then(|inst| state.variables.get(&Variable::Value(inst)));
            match (tracked, known.get(&self.code.values, number).only(), operand) {
                (Some(value), ..) => value.clone(),
                (_, Some(only), _) => only.into(),
                (.., Operand::Param(position)) => Symbol::Param(position).into(),
                _ if self.code.values.is_opaque(number) => Symbol::Lost.into(),
                _ => Symbol::Number(number).into(),
            }
        };
        atoms.into_iter().fold(constant.into(), |sum: Linear, (operand, times)| sum.plus(times, &atom(operand)))
    }

    fn shift(&mut self, call: InstId, by: &Linear, state: &mut State) {
        state.depth = std::mem::take(&mut state.depth).plus(1, by);
        let shift = Shift { by: by.as_constant(), depth: state.depth.as_constant() };
        let agreed = |one: Option<i64>, other| one.filter(|_| one == other);
        let all = self.shifts.entry(call).or_insert(shift);
        *all = Shift { by: agreed(all.by, shift.by), depth: agreed(all.depth, shift.depth) };

        let pushes = &mut state.pushes.0;
        match (shift.by, shift.depth) {
            (Some(by @ 0..), _) => pushes.extend(std::iter::repeat_n(call, by.min(8) as usize)),
            (Some(by), _) => pushes.truncate(pushes.len().saturating_sub(by.unsigned_abs() as usize)),
            (None, Some(depth)) => pushes.truncate(depth.max(0) as usize),
            (None, None) if by.terms.iter().all(|term| term.1 > 0) => pushes.push(call),
            (None, None) => pushes.clear(),
        }
        let is_own_pop = self.code.facts(call).is_some() && !state.may_lack_push;
        if is_own_pop
            && shift.depth.is_some_and(|depth| depth < 0)
            && !std::mem::replace(&mut state.has_underflown, true)
        {
            state.underflow.0 = Some(call);
        }
    }

    fn apply(&mut self, call: InstId, outcome: &Outcome, case: &mut Case<State>) {
        let (code, change) = (self.code, &outcome.change);
        let sums = change.counters.iter().map(|it| &it.1).chain([&change.depth]).chain(&change.result);
        let own = sums.flat_map(|sum| &sum.terms).filter(|term| !matches!(term.0, Symbol::Param(_) | Symbol::Entry(_)));
        let is_one = own.map(|term| term.0).all_equal();
        let outside = |symbol| match symbol {
            Symbol::Param(position) => {
                Some(self.value(*code.arguments(call).get(position as usize)?, &case.state, &case.known))
            }
            Symbol::Entry(counter) => Some(case.state.counter(counter.outside(code, call)?)),
            _ => (is_one && symbol != Symbol::Lost).then(|| Symbol::Left(call).into()),
        };
        let translate = |sum: &Linear| sum.map(|symbol| outside(symbol).unwrap_or_else(|| Symbol::Lost.into()));
        let counters =
            change.counters.iter().filter_map(|(it, value)| Some((it.outside(code, call)?, translate(value))));
        let counters = counters.filter(|it| self.counted.counters.contains(&it.0)).collect_vec();
        let (by, result) = (translate(&change.depth), change.result.as_ref().map(translate));

        let state = &mut case.state;
        self.shift(call, &by, state);
        state
            .variables
            .extend(result.filter(|_| self.counted.values.contains_key(&call)).map(|it| (Variable::Value(call), it)));
        for (counter, value) in counters {
            let is_open = value.factor(Symbol::Left(call)) != 0;
            state.variables.insert(Variable::Counter(counter), value);
            // With a symbol for each call, every set of calls would be a state of its own.
            if is_open {
                state.generalise(&[state.lately(counter, 1)]);
            }
        }
    }

    /// Code out of view that is given a counter is taken to keep it true.
    fn call_unseen(&mut self, call: InstId, state: &mut State) {
        let code = self.code;
        state.is_doubtful |= !code.world.is_whole && code.callee(call).is_some();
        for counter in code.arguments(call).iter().map(|&it| Counter::of(code, code.values.cell(it))) {
            if self.counted.counters.contains(&counter) {
                state.generalise(&[state.lately(counter, 1)]);
                self.shifts.insert(call, Shift { by: None, depth: None });
            }
        }
    }

    /// Applies what a passage shows of the counters. False if they rule it out.
    fn narrow(&self, from: BlockId, passage: &Passage, state: &mut State, known: &Known) -> bool {
        let is_followed = |subject: &Operand| {
            let is_counted =
                |atom: &(Operand, i64)| atom.0.inst().is_some_and(|it| self.counted.values.contains_key(&it));
            !state.depth.terms.is_empty() || sum_of(self.code, *subject).1.iter().any(is_counted)
        };
        let facts = passage.way.facts.iter().filter(|_| !state.variables.is_empty() || !state.depth.terms.is_empty());
        for (subject, mask) in
            facts.filter_map(|fact| Some((fact.subject.filter(is_followed)?, fact.mask))).collect_vec()
        {
            let value = self.value(subject, state, &Known::default());
            if value.as_constant().is_some_and(|value| !mask.admits(value)) {
                return false;
            }
            // No count is negative.
            if let (Some(only), &[(symbol, _)]) = ((mask & Mask::above(-1)).only(), &value.terms[..]) {
                let solved = value.plus(-1, &only.into()).solved_for(symbol);
                solved
                    .filter(|_| state.depth.factor(symbol) != 0)
                    .into_iter()
                    .for_each(|it| state.substitute(symbol, &it));
            }
        }
        for (header, counting) in self.counted.countings.iter().filter(|it| it.1.test == from) {
            if passage.to.is_some_and(|to| !self.cycles[header].shape.contains(to)) {
                let [index, bound] = counting.sides.map(|side| self.value(side, state, known));
                let symbol = Symbol::Number(self.code.values.number(Operand::Inst(counting.index)));
                let last = index.plus(-1, &bound).plus(-1, &counting.overshoot.into()).solved_for(symbol);
                last.into_iter().for_each(|last| state.substitute(symbol, &last));
            }
        }
        true
    }

    fn enter_loop(&self, cycle: &Cycle, copies: Vec<(InstId, Linear)>, state: &mut State) {
        let weight = |weight: i64| weight * i64::from(cycle.changes_depth);
        let symbol = |phi| Symbol::Number(self.code.values.number(Operand::Inst(phi)));
        let phis = copies
            .into_iter()
            .map(|(phi, it)| (Variable::Value(phi), it, symbol(phi), weight(self.counted.values[&phi])));
        state.generalise(
            &phis.chain(cycle.counters.iter().map(|&counter| state.lately(counter, weight(1)))).collect_vec(),
        );
        if !cycle.changes_depth {
            return;
        }
        let header = cycle.shape.header;
        let Some(round) = state.rounds.iter_mut().find(|round| round.header == header) else {
            return state.rounds.push(Round { header, depth: state.depth.clone(), odd: 0 });
        };
        let step = state.depth.clone().plus(-1, &round.depth);
        if step.is_zero() || state.depth == round.depth {
            return;
        }
        state.is_rough = true;
        if round.odd < MAX_ODD_ROUNDS {
            (round.depth, round.odd) = (state.depth.clone(), round.odd + 1);
            return;
        }
        let factors = step.terms.iter().map(|term| term.1).chain([step.constant]).filter(|&factor| factor != 0);
        let sign = factors.map(i64::signum).all_equal_value().ok().filter(|_| step.factor(Symbol::Lost) == 0);
        let so_far = round.depth.factor(Symbol::Growth(header));
        round.depth = match sign {
            Some(sign) if so_far == 0 => round.depth.clone().plus(sign, &Symbol::Growth(header).into()),
            Some(sign) if so_far.signum() == sign => round.depth.clone(),
            _ => Symbol::Lost.into(),
        };
        state.depth = round.depth.clone();
    }
}

impl Domain for Depth<'_> {
    type State = State;

    fn step(&mut self, inst: InstId, case: &mut Case<State>, forks: &mut Vec<Case<State>>) -> bool {
        let (code, ledgers) = (self.code, self.ledgers);
        match (&code.body[inst].op, self.counted.counter_at(code, inst)) {
            (Op::Load { .. }, Some(counter)) if self.counted.values.contains_key(&inst) => {
                case.state.variables.insert(Variable::Value(inst), case.state.counter(counter));
            }
            (&Op::Store { value, .. }, Some(counter)) => {
                case.state.variables.insert(Variable::Counter(counter), self.value(value, &case.state, &case.known));
            }
            (Op::Call { arguments, .. }, _) => match (code.operation(inst), code.callee(inst)) {
                (Operation::Protect | Operation::ProtectWithIndex, _) => self.shift(inst, &1.into(), &mut case.state),
                (Operation::UnprotectObject, _) => self.shift(inst, &(-1).into(), &mut case.state),
                (Operation::Unprotect, _) if let &[count] = &arguments[..] => {
                    let by = Linear::default().plus(-1, &self.value(count, &case.state, &case.known));
                    self.shift(inst, &by, &mut case.state);
                }
                (_, Some(callee)) if let Some(ledger) = ledgers.get(&callee) => {
                    for (position, outcome) in ledger.outcomes.iter().enumerate() {
                        let mut fork = case.clone();
                        if outcome.guard.assume(code, inst, &mut fork.known) {
                            self.apply(inst, outcome, &mut fork);
                            let inherited = Inherited { callee, outcome: position, call: inst };
                            let is_news =
                                !outcome.change.depth.is_zero() && !fork.state.inherited.0.contains(&inherited);
                            fork.state.inherited.0.extend(is_news.then_some(inherited));
                            forks.push(fork);
                        }
                    }
                    return false;
                }
                (_, Some(callee)) if code.world.body(callee).is_some() || code.facts(inst).is_some() => {
                    let set = self.counted.set_by(code, inst).into_iter();
                    case.state.variables.extend(set.map(|(counter, value)| (Variable::Counter(counter), value.into())));
                }
                _ => self.call_unseen(inst, &mut case.state),
            },
            _ => {}
        }
        true
    }

    fn cross(&mut self, from: BlockId, passage: &Passage, state: &mut State, known: &Known) -> bool {
        // R restores the stack after an error.
        if passage.to.is_some_and(|to| !self.code.order.may_return[to.index()])
            || !self.narrow(from, passage, state, known)
        {
            return false;
        }
        match passage
            .to
            .zip(self.bypasses.as_ref())
            .and_then(|(to, all)| all.on(self.code, (from, to), state.pushes.0.last()))
        {
            Some(Bypass::Either) => (state.may_lack_push, state.may_lack_pop) = (true, true),
            Some(Bypass::Push) => state.may_lack_push = true,
            Some(Bypass::Pop) => state.may_lack_pop = true,
            None => {}
        }
        let copies = passage.copies.iter().filter(|copy| self.counted.values.contains_key(&copy.0));
        let copies = copies.map(|&(to, source)| (to, self.value(source, state, known))).collect_vec();
        if let Some(to) = passage.to {
            let (body, order) = (self.code.body, &self.code.order);
            let is_live = |inst| self.counted.liveness.is_live(body, order, Value::Inst(inst), to);
            state.variables.retain(|variable, _| !matches!(*variable, Variable::Value(inst) if !is_live(inst)));
            state.rounds.retain(|round| self.cycles[&round.header].shape.contains(to));
        }
        match passage.to.and_then(|to| self.cycles.get(&to)) {
            Some(cycle) => self.enter_loop(cycle, copies, state),
            None => state.variables.extend(copies.into_iter().map(|(to, value)| (Variable::Value(to), value))),
        }
        true
    }

    fn minds(&self, choice: InstId, _: &State) -> bool {
        self.counted.values.contains_key(&choice)
    }

    fn leave(&mut self, result: Option<Operand>, case: &Case<State>) {
        let (code, state) = (self.code, &case.state);
        let changed = state.variables.iter().filter_map(|(variable, value)| match *variable {
            Variable::Counter(Counter::Own(_)) | Variable::Value(_) => None,
            Variable::Counter(counter) => (*value != Symbol::Entry(counter).into()).then(|| (counter, value.clone())),
        });
        let count = result.filter(|_| self.counted.has_result).map(|result| self.value(result, state, &case.known));
        self.exits.push(Exit {
            change: Change { depth: state.depth.clone(), counters: changed.collect(), result: count },
            guard: Guard::of(code, &case.known, result),
            site: Site::exit(code, case.exit),
            pushes: state.pushes.0.iter().unique().tail(MAX_SHOWN).map(|&push| Site::of(code, push)).collect(),
            underflow: state.underflow.0.map(|pop| Site::of(code, pop)),
            inherited: state.inherited.0.clone(),
            is_rough: state.is_rough,
            is_doubtful: state.is_doubtful,
            may_lack_push: state.may_lack_push,
            may_lack_pop: state.may_lack_pop,
            outcome: None,
        });
    }

    fn absorb(state: &mut State, other: &State) -> bool {
        let known = state.inherited.0.len();
        let news = other.inherited.0.iter().filter(|it| !state.inherited.0.contains(it)).copied().collect_vec();
        state.inherited.0.extend(news);
        state.inherited.0.len() > known
    }
}
