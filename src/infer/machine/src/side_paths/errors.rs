//! Following the code on the way to an error.

use crate::Machine;
use rustc_hash::FxHashSet;
use sextant_ir::{BlockId, FunctionId};
use sextant_state::{Event, EventKind};
use std::ops::Range;

/// With this much spent, only the outermost function's own are followed. The others are checked with their functions.
const STEPS: usize = 6_000;
/// With this much spent, one that was followed for another call is passed by.
const REPEAT_STEPS: usize = 2_000;
/// How many functions deep one error leads to the next.
const MAX_DEPTH: usize = 2;

/// The trace with its error paths, and where those lie in it; `None` if it has none.
pub(crate) fn with_error_paths(machine: &mut Machine, events: &[Event]) -> Option<(Vec<Event>, Vec<Range<usize>>)> {
    events.iter().find(|event| matches!(event.kind, EventKind::ErrorPath(_)))?;
    let mut follower = Follower { start: machine.cx.steps(), machine, followed: FxHashSet::default() };
    Some(follower.spliced(events, 0))
}

struct Follower<'a, 'cx> {
    machine: &'a mut Machine<'cx>,
    start: usize,
    followed: FxHashSet<(FunctionId, BlockId)>,
}

impl Follower<'_, '_> {
    fn spliced(&mut self, events: &[Event], depth: usize) -> (Vec<Event>, Vec<Range<usize>>) {
        let (mut all, mut ranges, mut pending) = (Vec::with_capacity(events.len()), Vec::new(), Vec::new());
        for (at, event) in events.iter().enumerate() {
            all.push(event.clone());
            // They count as made when the path began, so that objects are still found by their age.
            let inner = self.follow(event, depth).into_iter().flatten();
            pending.extend(inner.map(|inner| Event { objects: event.objects, ..inner }));
            // The edges of one branch stay together.
            if !pending.is_empty() && !events.get(at + 1).is_some_and(|next| next.kind.is_part_of_branch()) {
                ranges.push(all.len()..all.len() + pending.len());
                all.append(&mut pending);
            }
        }
        (all, ranges)
    }

    fn follow(&mut self, event: &Event, depth: usize) -> Option<Vec<Event>> {
        let EventKind::ErrorPath(path) = &event.kind else { return None };
        let (machine, place) = (&mut *self.machine, (path.start.function, path.start.block));
        let limit = match event.site.context {
            _ if self.followed.contains(&place) => REPEAT_STEPS,
            0 => usize::MAX,
            _ => STEPS,
        };
        (depth <= MAX_DEPTH && machine.cx.steps() - self.start < limit).then_some(())?;
        self.followed.insert(place);
        machine.cx.algebra.conds.take_overflow();
        (machine.cx.state, machine.cx.site) = (path.state.clone(), event.site);
        path.open_counts.iter().for_each(|&count| machine.cx.symbols.open_loop(count));
        let events = machine.side_path(|machine| _ = machine.run_stretch(&path.start));
        path.open_counts.iter().for_each(|_| machine.cx.symbols.close_loop());
        Some(self.spliced(&events, depth + 1).0)
    }
}
