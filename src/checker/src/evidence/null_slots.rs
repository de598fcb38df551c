//! Leaving out the calls in which an attribute is a slot that holds `NULL`.
//!
//! Whether there is one is unknown, so it would cast doubt on every finding about an attribute.

use super::RunView;
use sextant_shape::Cond;
use sextant_state::{Event, EventKind};
use std::borrow::Cow;

/// Narrows the run to the other calls, and gives a timeline with the conditions that hold in those.
pub fn set_aside<'a>(run: &mut RunView, events: &'a [Event]) -> Cow<'a, [Event]> {
    let conds = &mut run.cx.algebra.conds;
    conds.take_overflow();
    let none = run.cx.hidden.null_slots().iter().fold(Cond::TRUE, |none, &slot| conds.without(none, slot));
    if conds.take_overflow() || none == Cond::TRUE {
        return events.into();
    }
    let mut events = events.to_vec();
    let own = events.iter_mut().flat_map(|Event { path, guard, kind, .. }| match kind {
        EventKind::Edge { cond, .. } | EventKind::LoopEnd { back: cond, .. } | EventKind::Weakened(cond) => {
            vec![path, guard, cond]
        }
        _ => vec![path, guard],
    });
    for cond in own.chain([&mut run.end.path]) {
        let narrowed = conds.restrict(*cond, none);
        if !conds.take_overflow() {
            *cond = narrowed;
        }
    }
    run.ordinary = none;
    events.into()
}
