//! What a function does to the stack: each way out of it, and the summary that callers apply.

use super::linear::{Counter, Linear, Symbol};
use crate::flow::{Code, Guard};
use crate::site::Site;
use itertools::Itertools;
use rustc_hash::FxHashMap;
use sextant_ir::{FunctionId, InstId};
use sextant_library::Operation;

/// Past this many, those that a counter accounts for become one.
const MAX_OUTCOMES: usize = 8;

/// Only the functions that change the stack or a counter, or that call such, have an entry.
pub type Ledgers = FxHashMap<FunctionId, Ledger>;

#[derive(Clone, PartialEq)]
pub struct Change {
    pub depth: Linear,
    /// The new values of the counters that change.
    pub counters: Vec<(Counter, Linear)>,
    /// The result, if that counts what is left protected.
    pub result: Option<Linear>,
}

pub struct Outcome {
    pub change: Change,
    pub guard: Guard,
}

/// An outcome of a callee, by its position, and one call that has it.
#[derive(Clone, Copy, PartialEq)]
pub struct Inherited {
    pub callee: FunctionId,
    pub outcome: usize,
    pub call: InstId,
}

pub struct Exit {
    pub change: Change,
    pub guard: Guard,
    pub site: Site,
    /// The calls that protected what is still on the stack.
    pub pushes: Vec<Site>,
    /// The first call that took more off than the function had put on.
    pub underflow: Option<Site>,
    pub inherited: Vec<Inherited>,
    /// It has been round a loop that changes the depth in a way that nothing counts.
    pub is_rough: bool,
    /// Its depth may be one that no run has.
    pub is_doubtful: bool,
    pub may_lack_push: bool,
    pub may_lack_pop: bool,
    /// `None` if callers aren't held to it.
    pub outcome: Option<usize>,
}

#[derive(Default)]
pub struct Ledger {
    pub exits: Vec<Exit>,
    pub outcomes: Vec<Outcome>,
}

impl Change {
    /// The part of the depth that neither a counter nor the result tells the caller of.
    pub fn untold(&self) -> Linear {
        let told = |rest: Linear, (counter, now): &(Counter, Linear)| {
            rest.plus(-1, now).plus(1, &Symbol::Entry(*counter).into())
        };
        let rest = self.counters.iter().fold(self.depth.clone(), told);
        self.result.iter().fold(rest, |rest, result| rest.plus(-1, result))
    }

    pub fn is_settled(&self) -> bool {
        self.depth.is_zero() || self.untold().is_zero()
    }

    fn is_nothing(&self) -> bool {
        self.depth.is_zero() && self.counters.is_empty()
    }

    /// The same for any number of objects.
    fn generalised(&self) -> Self {
        let count = Linear::from(Symbol::Left(InstId(0)));
        let depth = self.untold().plus(1, &count);
        match (&self.counters[..], &self.result) {
            ([(counter, _)], None) => {
                Self { depth, counters: vec![(*counter, count.plus(1, &Symbol::Entry(*counter).into()))], result: None }
            }
            ([], Some(_)) => Self { depth, counters: Vec::new(), result: Some(count) },
            _ => self.clone(),
        }
    }
}

impl Ledger {
    pub fn of(code: &Code, mut exits: Vec<Exit>) -> Self {
        // A surplus and a deficit at one return come of a PROTECT and an UNPROTECT under tests that weren't seen to agree.
        let rests = exits.iter().map(|exit| (exit.site.place, exit.change.untold())).collect_vec();
        let has = |place, sign| rests.iter().any(|it| it.0 == place && it.1.sign() == Some(sign));
        let is_helpers =
            |rest: &Linear| rest.terms.iter().all(|term| matches!(term.0, Symbol::Param(_) | Symbol::Entry(_)));
        let is_open = rests.iter().any(|it| it.1.sign().is_none() && !is_helpers(&it.1));
        for (exit, (place, rest)) in exits.iter_mut().zip(&rests) {
            let is_bypassed = if rest.sign() == Some(1) { exit.may_lack_pop } else { exit.may_lack_push };
            let is_unsure =
                (has(*place, 1) && has(*place, -1)) || (is_bypassed && has(*place, 0)) || (is_open && exit.is_rough);
            exit.is_doubtful = !exit.change.is_settled()
                && (exit.is_doubtful || is_unsure || (rest.sign().is_none() && !is_helpers(rest)));
        }
        // A library is trusted where it can't be followed.
        let has_sure = exits.iter().any(|exit| !exit.is_doubtful);
        if !has_sure && !code.world.is_own(code.id) {
            let change = Change { depth: 0.into(), counters: Vec::new(), result: None };
            return Self { exits: Vec::new(), outcomes: vec![Outcome { change, guard: Guard::always() }] };
        }
        let distinct =
            exits.iter().enumerate().filter(|(at, exit)| exits[..*at].iter().all(|it| it.change != exit.change));
        let are_many = distinct.count() > MAX_OUTCOMES;
        // A guard's constructor and destructor make the same test, of a member that isn't followed from one to the other.
        let size = |exit: &Exit| exit.change.depth.as_constant().map_or(i64::MAX, i64::abs);
        let fullest =
            exits.iter().max_by_key(|exit| size(exit)).filter(|_| is_of_guard(code)).map(|it| it.change.clone());
        let mut outcomes: Vec<Outcome> = Vec::new();
        for exit in exits.iter_mut().filter(|exit| !exit.is_doubtful || !has_sure) {
            let change = fullest
                .clone()
                .unwrap_or_else(|| if are_many { exit.change.generalised() } else { exit.change.clone() });
            let last = outcomes.len().checked_sub(1).filter(|_| outcomes.len() >= 2 * MAX_OUTCOMES);
            let position = outcomes.iter().position(|it| it.change == change).or(last).unwrap_or(outcomes.len());
            exit.outcome = Some(position);
            match outcomes.get_mut(position) {
                Some(outcome) => outcome.guard.join(&exit.guard),
                None => outcomes.push(Outcome { change, guard: exit.guard.clone() }),
            }
        }
        Self { exits, outcomes }
    }

    /// Leaves only its balanced outcomes, if it has any, since a recursion would multiply a fault.
    pub fn assume_settled(&mut self) {
        if self.outcomes.iter().any(|outcome| outcome.change.is_settled()) {
            self.outcomes.retain(|outcome| outcome.change.is_settled());
            self.outcomes.iter_mut().for_each(|outcome| outcome.guard = Guard::always());
        }
    }

    pub fn is_neutral(&self) -> bool {
        self.outcomes.iter().all(|outcome| outcome.change.is_nothing())
    }

    pub fn is_settled(&self) -> bool {
        self.exits.iter().all(|exit| exit.change.is_settled())
    }

    /// In thousandths.
    pub fn settled_share(&self) -> usize {
        1000 * self.exits.iter().filter(|exit| exit.change.is_settled()).count() / self.exits.len().max(1)
    }

    /// Whether it matters to who is blamed, though it may be balanced.
    pub fn has_story(&self) -> bool {
        self.exits.iter().any(|exit| !exit.inherited.is_empty() || exit.underflow.is_some())
    }
}

/// Whether it is a constructor or a destructor.
fn is_of_guard(code: &Code) -> bool {
    let mut parts = code.function.source_name().rsplit("::");
    parts.next_tuple().is_some_and(|(member, class)| member.trim_start_matches('~') == class)
}

/// How a step changes the depth: `None` if not at all, and `Some(None)` if not always by the same.
pub fn effect_of(code: &Code, ledgers: &Ledgers, step: InstId) -> Option<Option<i64>> {
    match code.operation(step) {
        Operation::Protect | Operation::ProtectWithIndex => Some(Some(1)),
        Operation::UnprotectObject => Some(Some(-1)),
        Operation::Unprotect => {
            Some(code.values.constant(code.values.number(*code.arguments(step).first()?)).map(|it| -it))
        }
        _ => {
            let mut depths = ledgers.get(&code.callee(step)?)?.outcomes.iter().map(|it| it.change.depth.as_constant());
            Some(depths.all_equal_value().ok().flatten()).filter(|&by| by != Some(0))
        }
    }
}
