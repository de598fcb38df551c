//! Merging the states and values of paths that meet.

use super::Machine;
use crate::domain::{Cases, Cell, Cells, Leaf, Object, ObjectId, State, Value};
use sextant_ir::Ty;
use sextant_shape::{Cond, Op, Range, Term};
use std::sync::Arc;

/// A path condition with more tests than this is weakened.
const MAX_PATH_TESTS: usize = 96;
/// How many of its newest terms a weakened path condition keeps, whatever they are about.
const RECENT_TERMS: usize = 8;
/// Larger terms aren't tried as the operands of `min` and `max`.
const MAX_OPERAND_SIZE: u32 = 24;

/// A state on its way to a block, with the values of the block's phis; or to the caller, with the result.
#[derive(Clone)]
pub(crate) struct Flow {
    pub state: State,
    pub values: Vec<Value>,
}

/// Two sets of paths, and what tells them apart.
pub(crate) struct Join {
    sides: [Cond; 2],
    both: Cond,
    /// Holds on the first side and not on the second. It is worked out only if some value differs.
    first: Option<Cond>,
    /// The symbols that stand for sets of data-dependent numbers, so that equal sets get the same one.
    pooled: Vec<(Cases, Term)>,
}

pub(super) type Merger<'a> = dyn FnMut(&mut Machine, &Value, &Value) -> Value + 'a;

impl Join {
    fn first(&mut self, machine: &mut Machine) -> Cond {
        if let Some(first) = self.first {
            return first;
        }
        let [a, b] = self.sides;
        let first = machine.algebra.conds.restrict(a, self.both);
        let (mut first, exact) = machine.bounded(first);
        // Paths that parted on something unknown have overlapping conditions.
        if !exact || machine.algebra.conds.intersects(a, b) {
            let second = machine.algebra.conds.restrict(b, self.both);
            let (second, choice) = (machine.bounded(second).0, machine.algebra.choice());
            let lost = machine.and(second, choice);
            first = machine.algebra.conds.without(first, lost);
        }
        *self.first.insert(first)
    }

    pub fn value(&mut self, machine: &mut Machine, a: &Value, b: &Value) -> Value {
        if a == b {
            return a.clone();
        }
        let [left, right] = [(a, self.sides[0]), (b, self.sides[1])].map(|(value, side)| {
            let mut cases = value.cases();
            cases.retain(|case| machine.algebra.conds.intersects(side, case.0));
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
                && let Some(term) = self.one_term(machine, x, y)
            {
                return Value::number(term);
            }
            if let (Leaf::Pointer(id, x), Leaf::Pointer(other, y)) = (*x, *y)
                && id == other
                && !machine.identity(id).is_r_object()
                && let Some(offset) = self.one_term(machine, x, y)
            {
                return Value::One(Leaf::Pointer(id, offset));
            }
        }
        let first = self.first(machine);
        let second = machine.not(first);
        let mut cases = Cases::new();
        // A case that both sides have alike keeps its condition.
        for &(inner, leaf) in &left {
            cases.push((if right.contains(&(inner, leaf)) { inner } else { machine.and(first, inner) }, leaf));
        }
        for &(inner, leaf) in right.iter().filter(|case| !left.contains(case)) {
            cases.push((machine.and(second, inner), leaf));
        }
        machine.fold_missed_lookups(&mut cases, self.both);
        machine.fold_special_cases(&mut cases);
        if !loose {
            self.pool_numbers(machine, &mut cases);
        }
        machine.gather(cases, loose)
    }

    /// Several numbers that all depend on the data say no more than one that lies between them.
    fn pool_numbers(&mut self, machine: &mut Machine, cases: &mut Cases) {
        let terms = &machine.algebra.terms;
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
                let here = machine.and(self.both, case.0);
                machine.algebra.range_under(number, here)
            });
            let range = ranges.reduce(Range::hull).filter(|range| !range.is_empty()).unwrap_or(Range::ALL);
            let symbol = machine.symbol_among(&numbers, range);
            self.pooled.push((members.clone(), symbol));
            symbol
        });
        *cases = others;
        cases.extend(members.iter().map(|case| (case.0, Leaf::Number(symbol))));
    }

    /// A term that is `a` on the first side and `b` on the second: one of them, their `min` or their `max`.
    fn one_term(&self, machine: &mut Machine, a: Term, b: Term) -> Option<Term> {
        let algebra = &mut machine.algebra;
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

impl Machine {
    /// The current paths, split by a condition.
    pub fn join_on(&mut self, cond: Cond) -> Join {
        let both = self.state.path;
        Join {
            sides: [self.and(both, cond), self.algebra.conds.without(both, cond)],
            both,
            first: Some(cond),
            pooled: Vec::new(),
        }
    }

    /// Adds a flow to those that wait at a block.
    pub fn merge_into(&mut self, waiting: &mut Option<Flow>, flow: Flow) {
        *waiting = Some(match waiting.take() {
            Some(earlier) => self.merge(earlier, flow),
            None => flow,
        });
    }

    fn merge(&mut self, a: Flow, b: Flow) -> Flow {
        let both = self.or(a.state.path, b.state.path);
        let mut join = Join { sides: [a.state.path, b.state.path], both, first: None, pooled: Vec::new() };
        // The merged state is the current one meanwhile, so that what escapes is noted in it.
        let outer = std::mem::replace(&mut self.state, State { path: both, ..a.state.clone() });
        let mut differing = Vec::new();
        for id in a.state.heap.differences(&b.state.heap) {
            match (self.object_in(&a.state, id), self.object_in(&b.state, id)) {
                (Some(left), Some(right)) => differing.push((id, left, right)),
                (None, only) => self.state.heap.set(id, only),
                (Some(_), None) => {}
            }
        }
        let exposed_before = self.state.exposed.len();
        self.absorb_changes(&b.state);
        let values = a.values.iter().zip(&b.values).map(|(a, b)| join.value(self, a, b)).collect();
        for (id, left, right) in differing.iter().cloned() {
            let merged = if left == right {
                left
            } else {
                Arc::new(self.combine(&left, &right, &mut |machine, a, b| join.value(machine, a, b)))
            };
            self.state.heap.set(id, Some(merged));
        }
        if self.state.exposed.len() > exposed_before || exposed_before > b.state.exposed.len() {
            self.close_exposure(differing.iter().map(|entry| entry.0));
        }
        self.state.needs = self.merged_needs(&a.state, &b.state, |machine| join.first(machine));
        self.state.path = self.weakened(both);
        Flow { state: std::mem::replace(&mut self.state, outer), values }
    }

    fn absorb_changes(&mut self, other: &State) {
        if !Arc::ptr_eq(&self.state.exposed, &other.exposed) {
            other.exposed.iter().for_each(|&id| _ = self.state.expose(id));
        }
        if !Arc::ptr_eq(&self.state.mutations, &other.mutations) {
            other.mutations.iter().for_each(|&mutation| _ = self.state.record(mutation));
        }
    }

    /// Lets all that these objects hold escape, if they have.
    pub(super) fn close_exposure(&mut self, objects: impl Iterator<Item = ObjectId>) {
        for id in objects {
            if self.state.is_exposed(id) {
                let children = self.object(id).children();
                self.escape_objects(children);
            }
        }
    }

    /// Keeps a path condition small. What it says about the data goes first.
    pub fn weakened(&mut self, path: Cond) -> Cond {
        if !self.algebra.conds.is_larger_than(path, MAX_PATH_TESTS) {
            return path;
        }
        self.observe_weakening(path);
        let (terms, conds) = (&self.algebra.terms, &mut self.algebra.conds);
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
    pub fn combine(&mut self, a: &Object, b: &Object, merge: &mut Merger) -> Object {
        let mut attributes = Vec::new();
        for &(name, _) in
            a.attributes.iter().chain(b.attributes.iter().filter(|entry| a.stated_attribute(entry.0).is_none()))
        {
            attributes.push((name, merge(self, a.stored_attribute(name), b.stored_attribute(name))));
        }
        let counted = a.length == Value::Nothing || b.length == Value::Nothing;
        Object {
            kind: merge(self, &a.kind, &b.kind),
            length: if counted { Value::Nothing } else { merge(self, &a.length, &b.length) },
            attributes,
            other_attributes: merge(self, &a.other_attributes, &b.other_attributes),
            cells: self.combine_cells(&a.cells, &b.cells, merge),
            referenced: a.referenced || b.referenced,
            instance: a.instance && b.instance,
        }
    }

    fn combine_cells(&mut self, a: &Cells, b: &Cells, merge: &mut Merger) -> Cells {
        // Where the sides are cut differently, the finer cut is followed.
        let mut places: Vec<(i64, Ty)> = a.known.iter().chain(&b.known).map(|cell| (cell.offset, cell.ty)).collect();
        places.sort_by_key(|&(offset, ty)| (matches!(ty, Ty::Other(_)), ty.bytes(), offset));
        places.dedup();
        let mut cells = Cells {
            known: Vec::new(),
            initial: self.merge_sets(&a.initial, &b.initial, merge),
            written: self.merge_sets(&a.written, &b.written, merge),
            spoiled: a.spoiled,
            latest: None,
        };
        if let Some((facets, why)) = b.spoiled {
            cells.spoil(facets, why);
        }
        if let (Some((offset, left)), Some((other, right))) = (&a.latest, &b.latest) {
            cells.latest = (offset == other).then(|| (*offset, merge(self, left, right)));
        }
        for (start, ty) in places {
            for (offset, ty) in gaps(&cells, start, ty) {
                let [left, right] = [a, b].map(|side| self.stored_at(side, offset, ty));
                let cell = Cell { offset, ty, value: merge(self, &left, &right) };
                cells.known.insert(cells.overlapping(offset, offset).start, cell);
            }
        }
        cells
    }

    /// For fields in which `Nothing` is the empty set: what only one side has keeps that side's condition.
    fn merge_sets(&mut self, a: &Value, b: &Value, merge: &mut Merger) -> Value {
        if a == b {
            return a.clone();
        }
        let [a, b] =
            [a, b].map(
                |value| if *value == Value::Nothing { Value::Nothing } else { Value::Loose(value.cases()[..].into()) },
            );
        Value::of(&merge(self, &a, &b).cases(), true)
    }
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
