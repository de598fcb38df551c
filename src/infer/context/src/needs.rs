//! Joining what the accesses on two paths need.

use crate::Context;
use sextant_shape::Cond;
use sextant_state::{Need, State};
use std::sync::Arc;

pub(crate) const MAX_GUARD_TESTS: usize = 16;

pub fn newest_count(cx: &Context) -> u32 {
    cx.symbols.open_counts().last().map_or(0, |&count| cx.algebra.terms.newest_symbol(count))
}

pub fn is_useful(cx: &mut Context, guard: Cond) -> bool {
    let conds = &mut cx.algebra.conds;
    guard != Cond::FALSE
        && !conds.is_larger_than(guard, MAX_GUARD_TESTS)
        && cx.algebra.conds.newest_symbol(guard) <= newest_count(cx)
}

/// The needs where two paths meet. `first` gives what tells them apart.
pub(crate) fn joined(
    cx: &mut Context,
    a: &State,
    b: &State,
    mut first: impl FnMut(&mut Context) -> Cond,
) -> Arc<Vec<(Need, Cond)>> {
    if Arc::ptr_eq(&a.needs, &b.needs) {
        return a.needs.clone();
    }
    let guard_in = |state: &State, need: Need| {
        state.needs.iter().find(|entry| entry.0 == need).map_or(Cond::FALSE, |entry| entry.1)
    };
    let only_second = b.needs.iter().filter(|entry| guard_in(a, entry.0) == Cond::FALSE);
    let mut merged = Vec::new();
    for &(need, _) in a.needs.iter().chain(only_second) {
        let [left, right] = [a, b].map(|state| guard_in(state, need));
        let mut guard = left;
        if left != right {
            let (first, both) = (first(cx), cx.and(left, right));
            let (on_first, on_second) = (cx.and(first, left), cx.without(right, first));
            let (either, paths) = (cx.or(on_first, on_second), cx.or(a.path, b.path));
            guard = for_all_after(cx, either, newest_count(cx), paths);
            guard = if is_useful(cx, guard) { guard } else { both };
        }
        merged.extend((guard != Cond::FALSE).then_some((need, guard)));
    }
    Arc::new(merged)
}

/// What holds on the current paths whatever the symbols after a mark are.
pub fn for_all_after(cx: &mut Context, cond: Cond, mark: u32, path: Cond) -> Cond {
    let failing = cx.without(path, cond);
    let failing = cx.algebra.conds.without_symbols_after(failing, mark);
    let holding = cx.not(failing);
    cx.restrict(holding, path)
}
