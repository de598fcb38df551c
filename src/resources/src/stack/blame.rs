//! Whose fault an imbalance is: that of a helper which no caller makes up for, or else of the caller.

use super::linear::{Counter, Linear, Symbol};
use super::outcome::{Exit, Inherited, Ledgers};
use crate::flow::World;
use crate::site::{At, Site};
use itertools::Itertools;
use rustc_hash::FxHashMap;
use sextant_ir::FunctionId;

/// How many more objects are protected after a function than before.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Amount {
    Exactly(i64),
    More,
    Fewer,
    Unknown,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum ImbalanceKind {
    /// It is still there when R gets control back.
    Leaks,
    /// It takes its caller's entries off the stack, and puts others in their place.
    Dips,
    /// The callers make up for it, or raise an error.
    MadeUpFor,
    /// No call of the function is in view.
    Uncalled,
}

#[derive(Debug)]
pub struct Imbalance {
    pub kind: ImbalanceKind,
    pub amount: Amount,
    /// A counter tells the caller of the rest.
    pub is_beyond_counter: bool,
    pub exit: Site,
    pub pushes: Vec<Site>,
    pub underflow: Option<Site>,
    /// The calls of the function that don't make up for it, or with `MadeUpFor` those that do.
    pub callers: Vec<Site>,
}

impl Imbalance {
    /// Whether it does harm, and isn't only worth a remark.
    pub fn is_fault(&self) -> bool {
        matches!(self.kind, ImbalanceKind::Leaks | ImbalanceKind::Dips) && self.amount != Amount::Unknown
    }
}

fn amount(depth: &Linear, exit: &Exit) -> Amount {
    // A global counter is 0 between routines.
    let depth = depth.map(|it| if matches!(it, Symbol::Entry(Counter::Global(..))) { 0.into() } else { it.into() });
    match (depth.as_constant(), depth.sign()) {
        (Some(0), _) => Amount::Exactly(0),
        _ if exit.is_doubtful => Amount::Unknown,
        (Some(constant), _) if !exit.is_rough => Amount::Exactly(constant),
        (_, Some(1)) => Amount::More,
        (_, Some(_)) => Amount::Fewer,
        (_, None) => Amount::Unknown,
    }
}

/// The calls that have each outcome of each function.
type Calls = FxHashMap<(FunctionId, usize), Vec<At>>;

fn add_calls<'a>(calls: &mut Calls, caller: FunctionId, inherited: impl Iterator<Item = &'a Inherited>) {
    inherited.for_each(|it| calls.entry((it.callee, it.outcome)).or_default().push((caller, it.call)));
}

struct Blame<'a> {
    world: &'a World<'a>,
    ledgers: &'a Ledgers,
    /// The outcomes that lead to a balanced return of some caller.
    made_up_for: Calls,
    /// Those that are to blame for a caller's imbalance.
    leaked: Calls,
}

pub fn all(world: &World, ledgers: &Ledgers) -> Vec<Imbalance> {
    let callers_first = || world.groups.iter().rev().flatten().filter_map(|id| Some((*id, ledgers.get(id)?)));
    let (mut blame, mut found) =
        (Blame { world, ledgers, made_up_for: Calls::default(), leaked: Calls::default() }, Vec::new());
    for (id, ledger) in callers_first() {
        let settled = ledger.exits.iter().filter(|exit| exit.change.is_settled());
        add_calls(&mut blame.made_up_for, id, settled.flat_map(|exit| &exit.inherited));
    }
    for (id, ledger) in callers_first() {
        let is_even = ledger.exits.iter().map(|exit| blame.rest(id, exit)).all_equal();
        let own = ledger.exits.iter().filter_map(|exit| blame.judge(id, exit, is_even)).collect();
        found.extend(chosen(own).into_iter().filter(|_| world.is_own(id)));
    }
    found
}

impl Blame<'_> {
    /// What an exit leaves that its callers aren't told of. R is told of nothing.
    fn rest(&self, id: FunctionId, exit: &Exit) -> Linear {
        if self.world.traits(id).is_routine { exit.change.depth.clone() } else { exit.change.untold() }
    }

    fn is_culprit(&self, inherited: &Inherited) -> bool {
        let &Inherited { callee, outcome, .. } = inherited;
        let change = self.ledgers.get(&callee).and_then(|ledger| ledger.outcomes.get(outcome)).map(|it| &it.change);
        change.is_some_and(|it| !it.is_settled())
            && self.world.is_own(callee)
            && !self.made_up_for.contains_key(&(callee, outcome))
    }

    /// `None` for an exit that is balanced, or whose imbalance is handed down to a helper.
    fn judge(&mut self, id: FunctionId, exit: &Exit, is_even: bool) -> Option<Imbalance> {
        let (traits, ledger, rest) = (self.world.traits(id), &self.ledgers[&id], self.rest(id, exit));
        let calls_in = |calls: &Calls, outcome: usize| calls.get(&(id, outcome)).cloned().unwrap_or_default();
        let blamers = exit.outcome.map(|outcome| calls_in(&self.leaked, outcome)).unwrap_or_default();
        let is_made_up_for = exit.outcome.is_some_and(|outcome| self.made_up_for.contains_key(&(id, outcome)));
        // The callers in a recursion have been followed as if it were balanced.
        let is_unheld = !traits.is_called || (traits.is_recursive && !is_made_up_for);
        let leaks = traits.is_routine || !blamers.is_empty() || (is_unheld && !is_even);
        let is_told = !traits.is_routine && exit.change.is_settled();
        let has_dipped = exit.underflow.is_some() && !exit.is_doubtful;
        let (kind, amount) = match amount(if is_told { &exit.change.depth } else { &rest }, exit) {
            Amount::Exactly(count @ 0..) if has_dipped && (count == 0 || !leaks) => {
                (ImbalanceKind::Dips, Amount::Exactly(0))
            }
            Amount::Exactly(0) => return None,
            amount if leaks && !is_told => (ImbalanceKind::Leaks, amount),
            amount if traits.is_called => (ImbalanceKind::MadeUpFor, amount),
            amount => (ImbalanceKind::Uncalled, amount),
        };
        if kind == ImbalanceKind::Leaks {
            let culprits = exit.inherited.iter().filter(|it| it.callee != id && self.is_culprit(it)).collect_vec();
            // In a recursion, it is the fault of the exit that it comes from.
            let has_source = || ledger.exits.iter().any(|it| it.inherited.is_empty() && !it.change.is_settled());
            if !culprits.is_empty() || (exit.inherited.iter().any(|it| it.callee == id) && has_source()) {
                add_calls(&mut self.leaked, id, culprits.into_iter());
                return None;
            }
        }
        let calls = match kind {
            ImbalanceKind::MadeUpFor => {
                (0..ledger.outcomes.len()).flat_map(|it| calls_in(&self.made_up_for, it)).collect()
            }
            _ => blamers,
        };
        Some(Imbalance {
            kind,
            amount,
            is_beyond_counter: !is_told && rest != exit.change.depth,
            exit: exit.site.clone(),
            pushes: exit.pushes.clone(),
            underflow: exit.underflow.clone(),
            callers: calls
                .into_iter()
                .unique_by(|call| call.0)
                .map(|call| Site::at(self.world.program, call))
                .collect(),
        })
    }
}

/// One fault for each place, or else one remark on the whole function.
fn chosen(mut all: Vec<Imbalance>) -> Vec<Imbalance> {
    if !all.iter().any(Imbalance::is_fault) {
        all.truncate(1);
        return all;
    }
    let place = |it: &Imbalance| match (it.amount, &it.underflow) {
        (Amount::Exactly(..=0) | Amount::Fewer, Some(pop)) => pop.place,
        _ => it.exit.place,
    };
    all.into_iter().filter(Imbalance::is_fault).unique_by(place).collect()
}
