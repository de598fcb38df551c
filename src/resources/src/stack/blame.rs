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
    /// A routine takes R's own entries off the stack for a while.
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

pub fn all(world: &World, ledgers: &Ledgers) -> Vec<Imbalance> {
    let callers_first = || world.groups.iter().rev().flatten().filter_map(|id| Some((*id, ledgers.get(id)?)));
    let (mut made_up_for, mut leaked, mut found) = (Calls::default(), Calls::default(), Vec::new());
    for (id, ledger) in callers_first() {
        let settled = ledger.exits.iter().filter(|exit| exit.change.is_settled());
        add_calls(&mut made_up_for, id, settled.flat_map(|exit| &exit.inherited));
    }
    for (id, ledger) in callers_first() {
        let traits = world.traits(id);
        let rest = |exit: &Exit| if traits.is_routine { exit.change.depth.clone() } else { exit.change.untold() };
        let is_even = ledger.exits.iter().map(rest).all_equal();
        let is_root = traits.is_routine || (!traits.is_called && !is_even);
        let mut own: Vec<Imbalance> = Vec::new();
        for exit in &ledger.exits {
            let callers = exit.outcome.and_then(|outcome| leaked.get(&(id, outcome))).cloned().unwrap_or_default();
            // The callers in a recursion have been followed as if it were balanced.
            let is_made_up_for = exit.outcome.is_some_and(|outcome| made_up_for.contains_key(&(id, outcome)));
            let leaks = is_root || !callers.is_empty() || (traits.is_recursive && !is_even && !is_made_up_for);
            let is_told = !traits.is_routine && exit.change.is_settled();
            let amount = amount(&if is_told { exit.change.depth.clone() } else { rest(exit) }, exit);
            let kind = match amount {
                Amount::Exactly(0) if traits.is_routine && exit.underflow.is_some() => ImbalanceKind::Dips,
                Amount::Exactly(0) => continue,
                _ if leaks && !is_told => ImbalanceKind::Leaks,
                _ if traits.is_called => ImbalanceKind::MadeUpFor,
                _ => ImbalanceKind::Uncalled,
            };
            // In a recursion, it is the fault of the exit that it comes from.
            if exit.inherited.iter().any(|it| it.callee == id)
                && kind == ImbalanceKind::Leaks
                && ledger.exits.iter().any(|it| it.inherited.is_empty() && !it.change.is_settled())
            {
                continue;
            }
            let is_culprit = |it: &&Inherited| {
                let outcome = ledgers.get(&it.callee).and_then(|ledger| ledger.outcomes.get(it.outcome));
                let is_untold = outcome.is_some_and(|outcome| !outcome.change.is_settled());
                is_untold
                    && it.callee != id
                    && world.is_own(it.callee)
                    && !made_up_for.contains_key(&(it.callee, it.outcome))
            };
            if kind == ImbalanceKind::Leaks && exit.inherited.iter().any(|it| is_culprit(&it)) {
                add_calls(&mut leaked, id, exit.inherited.iter().filter(is_culprit));
                continue;
            }
            let calls = match kind {
                ImbalanceKind::MadeUpFor => {
                    (0..ledger.outcomes.len()).flat_map(|it| made_up_for.get(&(id, it))).flatten().copied().collect()
                }
                _ => callers,
            };
            let callers =
                calls.into_iter().unique_by(|call| call.0).map(|call| Site::at(world.program, call)).collect();
            let (pushes, underflow) = (exit.pushes.clone(), exit.underflow.clone());
            let is_beyond_counter = !is_told && rest(exit) != exit.change.depth;
            own.push(Imbalance {
                kind,
                amount,
                is_beyond_counter,
                exit: exit.site.clone(),
                pushes,
                underflow,
                callers,
            });
        }
        found.extend(chosen(own).into_iter().filter(|_| world.is_own(id)));
    }
    found
}

/// One fault for each place, or else one remark on the whole function.
fn chosen(mut all: Vec<Imbalance>) -> Vec<Imbalance> {
    let is_fault =
        |it: &Imbalance| matches!(it.kind, ImbalanceKind::Leaks | ImbalanceKind::Dips) && it.amount != Amount::Unknown;
    if !all.iter().any(is_fault) {
        all.truncate(1);
        return all;
    }
    let place = |it: &Imbalance| match (it.amount, &it.underflow) {
        (Amount::Exactly(..=0) | Amount::Fewer, Some(pop)) => pop.place,
        _ => it.exit.place,
    };
    all.into_iter().filter(is_fault).unique_by(place).collect()
}
