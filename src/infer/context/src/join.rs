//! Merging the states and values of paths that meet.

use crate::prelude::*;
use crate::{cells, gather, needs, record};
use sextant_state::{Cell, Cells};
use std::sync::Arc;

/// A path condition with more tests than this is weakened.
const MAX_PATH_TESTS: usize = 96;
/// How many of its newest terms a weakened path condition keeps, whatever they are about.
const RECENT_TERMS: usize = 8;
/// Larger terms aren't tried as the operands of `min` and `max`.
const MAX_OPERAND_SIZE: u32 = 24;

/// A state on its way to a block, with the values of the block's phis; or to the caller, with the result.
#[derive(Clone)]
pub struct Flow {
    pub state: State,
    pub values: Vec<Value>,
}

/// Two sets of paths, and what tells them apart.
pub struct Join {
    sides: [Cond; 2],
    both: Cond,
    /// Holds on the first side and not on the second. It is worked out only if some value differs.
    first: Option<Cond>,
    /// The symbols that stand for sets of data-dependent numbers, so that equal sets get the same one.
    pooled: Vec<(Cases, Term)>,
}

pub type Joiner<'a> = dyn FnMut(&mut Context, &Value, &Value) -> Value + 'a;

impl Join {
    fn first(&mut self, cx: &mut Context) -> Cond {
        if let Some(first) = self.first {
            return first;
        }
        let [a, b] = self.sides;
        let first = cx.restrict(a, self.both);
        let (mut first, exact) = gather::bounded(cx, first);
        // Paths that parted on something unknown have overlapping conditions.
        if !exact || cx.intersects(a, b) {
            let second = cx.restrict(b, self.both);
            let (second, choice) = (gather::bounded(cx, second).0, cx.choice());
            let lost = cx.and(second, choice);
            first = cx.without(first, lost);
        }
        *self.first.insert(first)
    }

    pub fn value(&mut self, cx: &mut Context, a: &Value, b: &Value) -> Value {
        if a == b {
            return a.clone();
        }
        let [left, right] = [(a, self.sides[0]), (b, self.sides[1])].map(|(value, side)| {
            let mut cases = value.cases();
            cases.retain(|case| cx.intersects(side, case.0));
            if let ([only], false) = (&mut cases[..], value.is_loose()) {
                only.0 = Cond::TRUE;
            }
            cases
        });
        let loose = a.is_loose() || b.is_loose();
        if let ([(Cond::TRUE, x)], [(Cond::TRUE, y)]) = (&left[..], &right[..]) {
            if x == y {
                return Value::One(*x);
            }
            if let (Leaf::Number(x), Leaf::Number(y)) = (*x, *y)
                && let Some(term) = self.one_term(cx, x, y)
            {
                return Value::number(term);
            }
            if let (Leaf::Pointer(id, x), Leaf::Pointer(other, y)) = (*x, *y)
                && id == other
                && !cx.identity(id).is_r_object()
                && let Some(offset) = self.one_term(cx, x, y)
            {
                return Value::One(Leaf::Pointer(id, offset));
            }
        }
        let first = self.first(cx);
        let second = cx.not(first);
        let mut cases = Cases::new();
        // A case that both sides have alike keeps its condition.
        for &(inner, leaf) in &left {
            cases.push((if right.contains(&(inner, leaf)) { inner } else { cx.and(first, inner) }, leaf));
        }
        for &(inner, leaf) in right.iter().filter(|case| !left.contains(case)) {
            cases.push((cx.and(second, inner), leaf));
        }
        gather::fold_missed_lookups(cx, &mut cases, self.both);
        gather::fold_special_cases(cx, &mut cases);
        if !loose {
            self.pool_numbers(cx, &mut cases);
        }
        gather::cases(cx, cases, loose)
    }

    /// Several numbers that all depend on the data say no more than one that lies between them.
    fn pool_numbers(&mut self, cx: &mut Context, cases: &mut Cases) {
        let terms = &cx.algebra.terms;
        let unstated = |leaf: Leaf| match leaf {
            Leaf::Number(term)
                if terms.newest_symbol(term) > 0 && terms.op(term) != Some(Op::TypeOf) && !terms.is_real(term) =>
            {
                Some(term)
            }
            _ => None,
        };
        let (members, others): (Cases, Cases) = cases.iter().copied().partition(|case| unstated(case.1).is_some());
        let numbers: Vec<Term> = members.iter().filter_map(|case| unstated(case.1)).collect();
        if numbers.iter().all(|&number| number == numbers[0]) {
            return;
        }
        let symbol = self.pooled.iter().find(|known| known.0 == members).map(|known| known.1).unwrap_or_else(|| {
            let ranges = members.iter().zip(&numbers).map(|(case, &number)| {
                let here = cx.and(self.both, case.0);
                cx.algebra.range_under(number, here)
            });
            let range = ranges.reduce(Range::hull).filter(|range| !range.is_empty()).unwrap_or(Range::ALL);
            let symbol = gather::symbol_among(cx, &numbers, range);
            self.pooled.push((members.clone(), symbol));
            symbol
        });
        *cases = others;
        cases.extend(members.iter().map(|case| (case.0, Leaf::Number(symbol))));
    }

    /// A term that is `a` on the first side and `b` on the second: one of them, their `min` or their `max`.
    fn one_term(&self, cx: &mut Context, a: Term, b: Term) -> Option<Term> {
        let algebra = &mut cx.algebra;
        let terms = &algebra.terms;
        let unfit = |term: Term| {
            terms.is_real(term) || terms.size(term) > MAX_OPERAND_SIZE || terms.op(term) == Some(Op::TypeOf)
        };
        if unfit(a) || unfit(b) || (terms.constant(a).is_some() && terms.constant(b).is_some()) {
            return None;
        }
        let gap = algebra.terms.sub(a, b);
        let [above, below] = [Range::at_least(0), Range::at_most(0)].map(|range| algebra.within(gap, range));
        let equal = algebra.surely_equal(a, b);
        let [first, second] = self.sides;
        let mut hold = |on_first: Cond, on_second: Cond| {
            algebra.conds.implies(first, on_first) && algebra.conds.implies(second, on_second)
        };
        match () {
            _ if hold(equal, Cond::TRUE) => Some(b),
            _ if hold(Cond::TRUE, equal) => Some(a),
            _ if hold(above, below) => Some(algebra.terms.apply(Op::Max, &[a, b])),
            _ if hold(below, above) => Some(algebra.terms.apply(Op::Min, &[a, b])),
            _ => None,
        }
    }
}

/// The current paths, split by a condition.
pub fn on(cx: &mut Context, cond: Cond) -> Join {
    let both = cx.state.path;
    Join { sides: [cx.and(both, cond), cx.without(both, cond)], both, first: Some(cond), pooled: Vec::new() }
}

/// Adds a flow to those that wait at a block.
pub fn flow_into(cx: &mut Context, waiting: &mut Option<Flow>, flow: Flow) {
    *waiting = Some(match waiting.take() {
        Some(earlier) => flows(cx, earlier, flow),
        None => flow,
    });
}

fn flows(cx: &mut Context, a: Flow, b: Flow) -> Flow {
    let both = cx.or(a.state.path, b.state.path);
    let mut join = Join { sides: [a.state.path, b.state.path], both, first: None, pooled: Vec::new() };
    // The merged state is the current one meanwhile, so that what escapes is noted in it.
    let outer = std::mem::replace(&mut cx.state, State { path: both, ..a.state.clone() });
    let mut differing = Vec::new();
    for id in a.state.heap.differences(&b.state.heap) {
        match (cx.object_in(&a.state, id), cx.object_in(&b.state, id)) {
            (Some(left), Some(right)) => differing.push((id, left, right)),
            (None, only) => cx.state.heap.set(id, only),
            (Some(_), None) => {}
        }
    }
    let exposed_before = cx.state.exposed.len();
    absorb_changes(cx, &b.state);
    let values = a.values.iter().zip(&b.values).map(|(a, b)| join.value(cx, a, b)).collect();
    for (id, left, right) in differing.iter().cloned() {
        let merged = if left == right {
            left
        } else {
            Arc::new(objects(cx, &left, &right, &mut |cx, a, b| join.value(cx, a, b)))
        };
        cx.state.heap.set(id, Some(merged));
    }
    if cx.state.exposed.len() > exposed_before || exposed_before > b.state.exposed.len() {
        close_exposure(cx, differing.iter().map(|entry| entry.0));
    }
    cx.state.needs = needs::joined(cx, &a.state, &b.state, |cx| join.first(cx));
    cx.state.path = weakened(cx, both);
    Flow { state: std::mem::replace(&mut cx.state, outer), values }
}

fn absorb_changes(cx: &mut Context, other: &State) {
    if !Arc::ptr_eq(&cx.state.exposed, &other.exposed) {
        other.exposed.iter().for_each(|&id| _ = cx.state.expose(id));
    }
    if !Arc::ptr_eq(&cx.state.mutations, &other.mutations) {
        other.mutations.iter().for_each(|&mutation| _ = cx.state.record(mutation));
    }
}

/// Lets all that these objects hold escape, if they have.
pub(crate) fn close_exposure(cx: &mut Context, objects: impl Iterator<Item = ObjectId>) {
    for id in objects {
        if cx.state.is_exposed(id) {
            cx.escape_children(id);
        }
    }
}

/// Keeps a path condition small. What it says about the data goes first.
pub fn weakened(cx: &mut Context, path: Cond) -> Cond {
    if !cx.algebra.conds.is_larger_than(path, MAX_PATH_TESTS) {
        return path;
    }
    record::weakening(cx, path);
    let (terms, conds) = (&cx.algebra.terms, &mut cx.algebra.conds);
    let tested = conds.terms(path);
    let recent = tested[tested.len().saturating_sub(RECENT_TERMS)];
    let mut path = conds.without_terms(path, |term| term < recent && terms.newest_symbol(term) > 0);
    if conds.is_larger_than(path, MAX_PATH_TESTS * 3 / 4) {
        path = conds.without_terms(path, |term| term < recent && terms.op(term).is_none());
    }
    if conds.is_larger_than(path, MAX_PATH_TESTS * 3 / 4) {
        path = conds.separated(path);
    }
    let tested = conds.terms(path);
    match tested.len().checked_sub(MAX_PATH_TESTS * 3 / 4) {
        Some(surplus) => conds.without_terms(path, |term| term < tested[surplus]),
        None => path,
    }
}

/// Builds an object from two, field by field.
pub fn objects(cx: &mut Context, a: &Object, b: &Object, join: &mut Joiner) -> Object {
    let mut attributes = Vec::new();
    for &(name, _) in
        a.attributes.iter().chain(b.attributes.iter().filter(|entry| a.stated_attribute(entry.0).is_none()))
    {
        attributes.push((name, join(cx, a.stored_attribute(name), b.stored_attribute(name))));
    }
    let counted = a.length == Value::Nothing || b.length == Value::Nothing;
    Object {
        kind: join(cx, &a.kind, &b.kind),
        length: if counted { Value::Nothing } else { join(cx, &a.length, &b.length) },
        attributes,
        other_attributes: join(cx, &a.other_attributes, &b.other_attributes),
        cells: self::cells(cx, &a.cells, &b.cells, join),
        referenced: a.referenced || b.referenced,
        instance: a.instance && b.instance,
    }
}

fn cells(cx: &mut Context, a: &Cells, b: &Cells, join: &mut Joiner) -> Cells {
    // Where the sides are cut differently, the finer cut is followed.
    let mut places: Vec<(i64, Ty)> = a.known.iter().chain(&b.known).map(|cell| (cell.offset, cell.ty)).collect();
    places.sort_by_key(|&(offset, ty)| (matches!(ty, Ty::Other(_)), ty.bytes(), offset));
    places.dedup();
    let mut cells = Cells {
        known: Vec::new(),
        initial: sets(cx, &a.initial, &b.initial, join),
        written: sets(cx, &a.written, &b.written, join),
        spoiled: a.spoiled,
        latest: None,
    };
    if let Some((facets, why)) = b.spoiled {
        cells.spoil(facets, why);
    }
    if let (Some((offset, left)), Some((other, right))) = (&a.latest, &b.latest) {
        cells.latest = (offset == other).then(|| (*offset, join(cx, left, right)));
    }
    for (start, ty) in places {
        for (offset, ty) in gaps(&cells, start, ty) {
            let [left, right] = [a, b].map(|side| cells::stored_at(cx, side, offset, ty));
            let cell = Cell { offset, ty, value: join(cx, &left, &right) };
            cells.known.insert(cells.overlapping(offset, offset).start, cell);
        }
    }
    cells
}

/// For fields in which `Nothing` is the empty set: what only one side has keeps that side's condition.
fn sets(cx: &mut Context, a: &Value, b: &Value, join: &mut Joiner) -> Value {
    if a == b {
        return a.clone();
    }
    let [a, b] = [a, b]
        .map(|value| if *value == Value::Nothing { Value::Nothing } else { Value::Loose(value.cases()[..].into()) });
    Value::of(&join(cx, &a, &b).cases(), true)
}

/// The parts of a cell's place that no known cell takes up.
fn gaps(cells: &Cells, start: i64, ty: Ty) -> Vec<(i64, Ty)> {
    let end = start.saturating_add(ty.bytes().into());
    let taken = &cells.known[cells.overlapping(start, end)];
    if taken.is_empty() {
        return vec![(start, ty)];
    }
    let starts = std::iter::once(start).chain(taken.iter().map(Cell::end));
    let ends = taken.iter().map(|cell| cell.offset).chain([end]);
    starts.zip(ends).filter(|(from, to)| from < to).map(|(from, to)| (from, Ty::Other((to - from) as u32))).collect()
}
