//! Offering a finished run to those who look for faults in it.

use crate::coverage::{BlockSet, FollowedBlocks, Progress, TOO_MANY_STEPS};
use crate::report::Run;
use sextant_context::prelude::*;
use sextant_ir::Terminator;
use sextant_machine::Events;
use sextant_slice::Entry;
use sextant_state::{Event, EventKind, Trace};

/// What a run has evaluated.
#[derive(Clone, Copy, PartialEq)]
pub enum RunKind<'a> {
    Routine,
    /// A function with unknown arguments. These of its blocks were followed from routines.
    Function(&'a BlockSet),
    /// A part of a function, without the tests on the way to it.
    Stretch,
}

/// A run that is over, with its timeline.
pub struct Recording<'a> {
    pub kind: RunKind<'a>,
    pub entry: &'a Entry,
    pub params: &'a [String],
    pub trace: &'a Trace,
    pub events: &'a Events,
    pub result: &'a Value,
    /// The state in which the function returns.
    pub end: &'a State,
    /// The run was given up, so its result is a guess.
    pub is_cut_short: bool,
}

/// It gets the run's context, in which the recording's terms and objects have their meaning.
pub type RunReader<'a> = dyn FnMut(&mut Context, &Recording) + 'a;

/// Also gives the blocks of the outermost function that the run has come to.
pub(crate) fn offer(
    cx: &mut Context,
    run: Run,
    kind: RunKind,
    events: &Events,
    end: &State,
    read: &mut RunReader,
) -> (Progress, BlockSet) {
    let Run { entry, params, trace, result, .. } = run;
    let is_cut_short = cx.code.body(entry.function).is_some_and(|body| {
        let returns = |event: &Event| match event.kind {
            EventKind::Block(block) if event.site.context == 0 => {
                matches!(body[block].terminator, Terminator::Return(_))
            }
            _ => false,
        };
        end.path != Cond::FALSE && !events.main.iter().any(returns)
    });
    read(cx, &Recording { kind, entry, params, trace, events, result, end, is_cut_short });
    let all = events.with_errors.as_ref().map_or(&events.main, |all| &all.0);
    let followed =
        if kind == RunKind::Routine { FollowedBlocks::in_full(&cx.code, all) } else { FollowedBlocks::default() };
    (Progress { cut_short: is_cut_short.then(|| TOO_MANY_STEPS.into()), followed }, FollowedBlocks::outermost(all))
}
