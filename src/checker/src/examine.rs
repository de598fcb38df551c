//! Going through each finished run, and calling the rules' hooks on what it holds.
//!
//! All rules look, whichever are selected. They share budgets and caches, so a choice of rules would change what the
//! chosen find, and what is cached for a routine would hold for that choice alone.

use crate::evidence::{
    EventIndex, LibraryCall, RunView, absences, changes, null_slots, overruns, returns, sizes, subscripts, types,
};
use crate::{Alone, Hook, Observation, Observations, RULES};
use sextant_context::Context;
use sextant_infer::{Analyzer, Contract, Entry, Leftover, Recording, RunKind};
use sextant_shape::Cond;
use sextant_state::{Access, Event, EventKind};
use std::sync::LazyLock;

/// Calls all hooks of a kind, reports what they find, and tells whether there was anything.
macro_rules! offer {
    ($run:expr, $kind:ident($($thing:expr),*)) => {
        HOOKS.iter().fold(false, |any, hook| match hook {
            Hook::$kind(look) => look($run, $($thing),*).map(|draft| draft.report($run)).is_some() || any,
            _ => any,
        })
    };
}

static HOOKS: LazyLock<Vec<&Hook>> = LazyLock::new(|| RULES.iter().flat_map(|rule| rule.hooks).collect());

/// A routine's contract, and what the rules find in the same run.
pub fn examine(analyzer: &Analyzer, entry: &Entry) -> (Contract, Observations) {
    let mut all = Observations::default();
    let (contract, progress) = analyzer.examine(entry, &mut |cx, recording| all.include(observe(cx, recording)));
    (contract, Observations { progress, ..all })
}

/// What goes wrong in a function whoever calls it.
pub fn examine_alone(analyzer: &Analyzer, leftover: &Leftover) -> Observations {
    let mut all = Observations::default();
    let progress = analyzer.examine_alone(leftover, &mut |cx, recording| all.include(observe(cx, recording)));
    Observations { progress, ..all }
}

fn observe(cx: &mut Context, recording: &Recording) -> Vec<Observation> {
    let (code, is_routine) = (cx.code.clone(), recording.kind == RunKind::Routine);
    let run = &mut RunView::new(cx, &code, recording);
    let main = null_slots::set_aside(run, &recording.events.main);
    go_through(run, &main, 0..main.len());
    if is_routine && run.entry.interface.returns_object() && run.end.path != Cond::FALSE && !recording.is_cut_short {
        run.turn_to(run.last());
        run.look_at(run.last());
        offer!(run, Result(recording.result));
        returns::each_part(run, recording.result, |run, part| _ = offer!(run, Returned(part)));
    }
    // They come last, so that they have no bearing on what is found in the rest.
    let all = recording.events.with_errors.as_ref().map(|(all, moments)| (null_slots::set_aside(run, all), moments));
    if let Some((events, moments)) = &all {
        go_through(run, events, moments.iter().cloned().flatten());
    }
    let admitted = std::mem::take(&mut run.found).into_iter().filter(|(key, seen)| {
        let hooks = RULES.iter().filter(|rule| rule.name == seen.rule).flat_map(|rule| rule.hooks);
        let alone = hooks.fold(Alone::Warnings, |alone, hook| if let Hook::Alone(own) = hook { *own } else { alone });
        alone.admits(run.kind, seen.severity, run.cx.calls.stack(key.site).last().and_then(|site| run.block_of(site)))
    });
    // A function's parameters are no routine's, so nothing is said of them in R.
    admitted.map(|(_, seen)| if is_routine { seen } else { Observation { when: None, param: None, ..seen } }).collect()
}

fn go_through<'a>(run: &mut RunView<'a>, events: &'a [Event], moments: impl Iterator<Item = EventIndex>) {
    run.index(events);
    for at in moments {
        run.turn_to(at);
        let site = events[at].site;
        match &events[at].kind {
            EventKind::Call { .. } => LibraryCall::at(run, at).into_iter().for_each(|call| on_call(run, call)),
            EventKind::Access(access) => on_access(run, at, access),
            EventKind::NullAccess if run.is_users(site) => _ = offer!(run, NullAccess(at)),
            EventKind::Arithmetic { op, right, .. } if run.is_users(site) => {
                _ = offer!(run, Arithmetic(at, *op, right))
            }
            _ => {}
        }
    }
    for hook in HOOKS.iter() {
        if let Hook::Run(look) = hook {
            look(run);
        }
    }
}

fn on_call(run: &mut RunView, call: LibraryCall) {
    if run.is_users(call.site) {
        absences::each_null(run, call, |run, null| _ = offer!(run, Null(call, null)));
        types::each_mismatch(run, call, |run, mismatch| _ = offer!(run, Type(mismatch)));
        offer!(run, Call(call));
        sizes::each_attribute(run, call, |run, set| _ = offer!(run, Attribute(set)));
    }
    for &position in call.facts.sizes.iter().filter(|&&position| position < call.arguments.len()) {
        run.look_at(call.at);
        offer!(run, Size(call, position));
    }
    changes::by_call(call).into_iter().for_each(|change| _ = offer!(run, Change(change)));
}

fn on_access(run: &mut RunView, at: EventIndex, access: &Access) {
    subscripts::each(run, at, access, |run, subscript| {
        if !offer!(run, Subscript(subscript)) {
            overruns::each(run, subscript, |run, overrun| _ = offer!(run, Overrun(subscript, overrun)));
        }
    });
    if run.is_users(run.site(at)) {
        offer!(run, Access(at, access));
    }
    changes::by_store(run, at, access).into_iter().for_each(|change| _ = offer!(run, Change(change)));
}
