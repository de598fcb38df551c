//! Where sites and moments lie in the user's code.

use super::{EventIndex, RunView};
use sextant_ir::Place;
use sextant_state::{EventKind, ObjectId, Site};

/// The nearest place in the user's code.
pub fn of(run: &RunView, site: Site) -> Option<Place> {
    let (program, entry) = (&run.code.program, run.entry.function);
    let own = run.cx.calls.stack(site).find(|&site| run.is_users(site));
    own.map_or(program[program[entry].wraps.unwrap_or(entry)].place, |site| run.own_place(site))
}

/// For an edge, that of its branch. No moment has no place.
pub fn at(run: &RunView, at: impl Into<Option<EventIndex>>) -> Option<Place> {
    let at = at.into()?;
    let branch = match (run.events.get(at).map(|event| &event.kind), run.code.body(run.site(at).function)) {
        (Some(&EventKind::Edge { from, .. }), Some(body)) => body.return_in(from).or(body[from].place),
        _ => None,
    };
    branch.filter(|place| place.line > 0 && run.code.program.is_users(place.file)).or_else(|| of(run, run.site(at)))
}

pub fn of_making(run: &RunView, id: ObjectId) -> Option<Place> {
    of(run, run.cx.identity(id).site)
}

pub fn calls_down_to(run: &RunView, site: Site) -> Vec<(Option<Place>, String)> {
    let stack: Vec<Site> = run.cx.calls.stack(site).collect();
    let called = |site: Site| format!("`{}` is called here", run.code.program[site.function].source_name());
    let calls = stack.windows(2).rev().filter(|pair| run.is_users(pair[1]));
    calls.map(|pair| (run.own_place(pair[1]), called(pair[0]))).collect()
}
