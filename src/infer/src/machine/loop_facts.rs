//! What follows from every completed iteration of a loop having met the condition on its back edge.

use super::join::Flow;
use super::stepping::Stepper;
use super::widen::Marks;
use super::{Machine, layout};
use crate::contract::Ending;
use crate::domain::{Leaf, Object, ObjectId, State, Value};
use sextant_shape::{Cause, Cond, Op, Range, Term};
use std::sync::Arc;

/// How many symbols deep an upper limit is sought.
const MAX_CEILING_DEPTH: u32 = 6;

/// An arbitrary iteration of a loop.
pub(super) struct Iteration {
    pub marks: Marks,
    /// How many iterations came before.
    pub count: Term,
    /// The totals of the counters that don't always move alike, each with its largest step.
    pub partial_counts: Vec<(Term, i64)>,
}

/// A list in which each iteration sets the next element.
struct Sweep {
    object: ObjectId,
    offset: Term,
    /// The index that the first iteration sets.
    first: Term,
    upward: bool,
}

impl Machine {
    pub(super) fn conclude(
        &mut self,
        iteration: &Iteration,
        steppers: &[Stepper],
        head: &State,
        back: &State,
        exits: &mut [Option<Flow>],
    ) {
        let tested = self.algebra.conds.terms(back.path);
        let tested: Vec<Term> = tested
            .into_iter()
            .filter(|&term| self.algebra.terms.newest_symbol(term) > iteration.marks.symbols)
            .collect();
        let endings: Vec<(Ending, bool)> =
            tested.iter().filter_map(|&term| self.ending(iteration, term, head.path, back.path)).collect();
        let trips = endings.iter().find(|ending| ending.1).map(|ending| ending.0.trips);
        if let Some(trips) = trips {
            for &(total, step) in iteration.partial_counts.iter().chain(&[(iteration.count, 1)]) {
                let ceiling = self.algebra.terms.scale(trips, step.max(0));
                self.notes.ceilings.insert(total, vec![ceiling]);
            }
        }
        let searches: Vec<Cond> =
            tested.iter().filter_map(|&term| self.note_lookup(term, iteration.count, back.path)).collect();
        let sweeps: Vec<Sweep> =
            head.heap.differences(&back.heap).into_iter().filter_map(|id| self.sweep(iteration, back, id)).collect();
        for exit in exits.iter_mut().flatten() {
            self.state = exit.state.clone();
            searches.iter().for_each(|&fact| self.assume(fact));
            sweeps.iter().for_each(|sweep| self.finish_sweep(iteration, sweep));
            let reached = endings.iter().map(|ending| ending.0).find(|ending| self.certain(ending.reached));
            if let Some(ending) = reached {
                exit.values.iter_mut().for_each(|value| *value = self.with_count(value, iteration.count, ending.trips));
                self.close_steppers(steppers, iteration.count, ending.trips);
            }
            if self.with_contracts {
                let ending = reached.or(endings.first().map(|ending| ending.0));
                self.close_needs(head, back, iteration.count, ending);
            }
            exit.state = self.state.clone();
        }
    }

    /// An upper limit for a term, over the parameters.
    pub fn ceiling(&mut self, term: Term) -> Option<Term> {
        self.ceiling_within(term, MAX_CEILING_DEPTH)
    }

    fn ceiling_within(&mut self, term: Term, depth: u32) -> Option<Term> {
        let mut sum = self.zero;
        for (atoms, coefficient) in self.algebra.terms.monomials(term) {
            let is_stated = atoms.iter().all(|&atom| self.algebra.terms.newest_symbol(atom) == 0);
            let highest = match atoms[..] {
                _ if is_stated => {
                    let one = self.algebra.terms.int(1);
                    atoms.iter().fold(one, |product, &atom| self.algebra.terms.mul(product, atom))
                }
                [atom] if coefficient > 0 && depth > 0 => {
                    let limits = self
                        .notes
                        .ceilings
                        .get(&atom)?
                        .clone()
                        .into_iter()
                        .map(|limit| self.ceiling_within(limit, depth - 1));
                    let limits: Vec<Term> = limits.collect::<Option<_>>()?;
                    limits.into_iter().reduce(|a, b| self.algebra.terms.apply(Op::Max, &[a, b]))?
                }
                _ => return None,
            };
            let part = self.algebra.terms.scale(highest, coefficient);
            sum = self.algebra.terms.add(sum, part);
        }
        Some(sum)
    }

    /// A symbol for a number that is one of these.
    pub fn symbol_among(&mut self, numbers: &[Term], range: Range) -> Term {
        let reasons: Vec<_> =
            numbers.iter().filter(|&&number| self.algebra.terms.newest_symbol(number) > 0).copied().collect();
        let why = reasons.into_iter().fold(None, |why, number| {
            let this = self.why_unstated(number);
            self.weightier(why, Some(this))
        });
        let why = why.unwrap_or_else(|| self.why(Cause::Data, "it depends on the data"));
        let symbol = self.symbol(range, why);
        self.notes.ceilings.insert(symbol, numbers.to_vec());
        symbol
    }

    /// `term` without `sign * count`, if nothing else in it changes.
    fn invariant_part(&mut self, iteration: &Iteration, term: Term, sign: i64) -> Option<Term> {
        let moving = self.algebra.terms.scale(iteration.count, sign);
        let rest = self.algebra.terms.sub(term, moving);
        (self.algebra.terms.newest_symbol(rest) <= iteration.marks.symbols).then_some(rest)
    }

    /// How one term that the back edge tests ends the loop, and whether no more iterations than that can be completed.
    fn ending(&mut self, iteration: &Iteration, term: Term, entry: Cond, back: Cond) -> Option<(Ending, bool)> {
        let step = self.algebra.terms.monomials(term).into_iter().find(|entry| entry.0 == [iteration.count])?.1;
        let rest = self.invariant_part(iteration, term, step)?;
        let stays = self.algebra.conds.about(back, term);
        let intervals = self.algebra.conds.intervals(stays);
        let (sign, terms) = (step.signum(), &mut self.algebra.terms);
        let (lowered, rising) = (terms.scale(rest, -sign), terms.scale(term, sign));
        // A loop that goes on until `count + sign * rest` is one value has then run exactly so often.
        if let ([below, above], 1) = (&intervals[..], step.abs())
            && below.high.checked_add(2) == Some(above.low)
        {
            let (limit, reached) =
                (terms.shift(lowered, sign * (below.high + 1)), self.algebra.is(term, below.high + 1));
            return Some((
                Ending { reached, limit, trips: limit },
                self.algebra.proves(entry, limit, Range::at_least(0)),
            ));
        }
        // Here `|step| * count + sign * rest <= highest` whenever another iteration follows.
        let highest = intervals.into_iter().reduce(Range::hull)?.times(Range::point(sign)).high;
        let beyond = terms.shift(lowered, highest.checked_add(step.abs())?);
        let (stride, reached) = (terms.int(step.abs()), self.algebra.within(rising, Range::at_least(highest + 1)));
        let entry = self.algebra.with_least_lengths(entry, beyond);
        let is_natural = self.algebra.proves(entry, beyond, Range::at_least(0));
        let limit = self
            .algebra
            .terms
            .apply(if is_natural || step.abs() == 1 { Op::Quot } else { Op::FloorQuot }, &[beyond, stride]);
        let trips = if is_natural { limit } else { self.algebra.terms.apply(Op::Max, &[limit, self.zero]) };
        Some((Ending { reached, limit, trips }, true))
    }

    /// Where a loop has run to its limit, its counters have closed forms.
    pub(super) fn with_count(&mut self, value: &Value, count: Term, trips: Term) -> Value {
        let mut cases = value.cases();
        for (_, leaf) in &mut cases {
            if let Leaf::Number(term) | Leaf::Pointer(_, term) = leaf {
                *term = self.algebra.terms.substitute(*term, &|atom| (atom == count).then_some(trips));
            }
        }
        self.gather(cases, value.is_loose())
    }

    fn sweep(&mut self, iteration: &Iteration, back: &State, object: ObjectId) -> Option<Sweep> {
        let offset = back.heap.get(object)?.cells.latest.as_ref()?.0;
        let index = self.index_at(offset, layout::POINTER)?;
        let (first, upward) =
            [1, -1].into_iter().find_map(|sign| Some((self.invariant_part(iteration, index, sign)?, sign > 0)))?;
        (object.0 < iteration.marks.objects && self.identity(object).is_r_object()).then_some(Sweep {
            object,
            offset,
            first,
            upward,
        })
    }

    /// Where every element has been set, none still has its first value.
    fn finish_sweep(&mut self, iteration: &Iteration, sweep: &Sweep) {
        let mut object = Object::clone(&self.object(sweep.object));
        let set_again = object.cells.latest.as_ref().is_some_and(|latest| latest.0 == sweep.offset);
        let done = self.algebra.terms.shift(iteration.count, set_again.into());
        let leading = object
            .cells
            .known
            .iter()
            .zip(0..)
            .take_while(|(cell, index)| cell.offset == layout::DATA + index * layout::POINTER)
            .count();
        let covered = self.test(&object.length, |machine, leaf| {
            let Leaf::Number(length) = leaf else { return Cond::FALSE };
            let algebra = &mut machine.algebra;
            let (from_start, to_end) = if sweep.upward {
                let end = algebra.terms.add(sweep.first, done);
                (
                    algebra.within(sweep.first, Range::at_most(leading as i64)),
                    algebra.differ_by(end, length, Range::at_least(0)),
                )
            } else {
                (
                    algebra.differ_by(sweep.first, done, Range::at_most(-1)),
                    algebra.differ_by(sweep.first, length, Range::at_least(-1)),
                )
            };
            algebra.conds.and(from_start, to_end)
        });
        let mut left = object.cells.initial.cases();
        left.iter_mut().for_each(|case| case.0 = self.algebra.conds.without(case.0, covered));
        left.retain(|case| self.possible(case.0));
        object.cells.initial = self.gather(left, true);
        self.state.heap.set(sweep.object, Some(Arc::new(object)));
    }
}
