//! What all of a package's R calls of a routine pass to it.

use crate::value::RValue;
use crate::{Border, CallSite, Routine, Types};
use itertools::Itertools;
use serde::{Deserialize, Serialize};
use sextant_shape::{RCode, Range, Type, Word};
use std::rc::Rc;

/// More say nothing that is worth a line.
const MOST_TYPES: u32 = 7;

/// What holds for one argument in every call that the package's R code makes.
#[serde_with::skip_serializing_none]
#[serde_with::apply(Vec => #[serde(skip_serializing_if = "Vec::is_empty")])]
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Guarantee {
    /// The parameter's name in the C code.
    pub name: String,
    /// Its `typeof()` is one of these.
    pub types: Vec<Type>,
    /// A number, or the length of an earlier argument.
    pub length: Option<RCode>,
    pub min_length: Option<i64>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub matrix: bool,
    /// Of a scalar: a number, or the length or an extent of another argument.
    pub value: Option<RCode>,
    /// Each of its elements is one of these.
    pub strings: Vec<String>,
    /// It holds only if no method stands in for a base function, no vector is long, and no symbol or call is used as one.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub barring_methods: bool,
}

/// For each of the routines that the border was made with.
pub fn guarantees(border: &Border, routines: &[Routine]) -> Vec<Vec<Guarantee>> {
    let of_routine = |(at, routine): (usize, &Routine)| {
        let sites = border.all_sites_of(at).filter(|_| border.index.as_ref().is_some_and(|it| !it.may_be_masked))?;
        let known = sites.iter().map(|site| site.arguments.len()).min()?.min(routine.params.len());
        let calls = sites.into_iter().map(|site| {
            (site, site.arguments[..known].iter().map(|it| border.heap.get_in(&site.state, it.value)).collect())
        });
        let calls = Calls { routine, calls: calls.collect() };
        Some((0..known).filter_map(|position| calls.guarantee(position)).collect())
    };
    routines.iter().enumerate().map(|routine| of_routine(routine).unwrap_or_default()).collect()
}

struct Calls<'s, 'a> {
    routine: &'s Routine<'s>,
    calls: Vec<(&'s CallSite<'a>, Vec<Rc<RValue<'a>>>)>,
}

impl Calls<'_, '_> {
    fn range(&self, position: usize, slot: usize) -> Range {
        let each = self.calls.iter().map(|(site, values)| site.state.orders.range(values[position].numbers()[slot]));
        each.reduce(Range::hull).unwrap_or(Range::ALL)
    }

    /// Whether one of an argument's numbers always equals one of another's.
    fn are_equal(&self, a: (usize, usize), b: (usize, usize)) -> bool {
        let number = |values: &[Rc<RValue>], (position, slot): (usize, usize)| values[position].numbers()[slot];
        self.calls.iter().all(|(site, values)| site.state.orders.are_equal(number(values, a), number(values, b)))
    }

    /// Whether a constant that is passed may have been changed in place, by an earlier run of the same code.
    fn may_change(&self, position: usize) -> bool {
        let (name, routine) = (RCode::Name(self.routine.params[position].name.clone()), self.routine);
        let is_changed = routine.changed.as_ref().is_none_or(|changed| changed.contains(&&name));
        (is_changed && routine.interface.returns_object()) || self.calls.iter().any(|call| call.0.may_lose_constants)
    }

    fn guarantee(&self, position: usize) -> Option<Guarantee> {
        let [length, rows, columns, rank, first] = [0, 1, 2, 3, 4];
        let values = || self.calls.iter().map(|call| &call.1[position]);
        let name = |position: usize| RCode::Name(self.routine.params[position].name.clone());
        let is_matrix = |position| self.range(position, rank).single() == Some(2);
        let types = values().fold(Types::NONE, |types, value| types | value.types);
        let lengths = self.range(position, length);

        let mut guarantee = Guarantee { matrix: is_matrix(position), ..Guarantee::default() };
        if types.count() <= MOST_TYPES {
            guarantee.types = types.iter().collect();
        }
        let like = || (0..position).find(|&other| self.are_equal((position, length), (other, length)));
        guarantee.length = lengths.single().map(RCode::integer).or_else(|| Some(Word::Length.of([name(like()?)])));
        guarantee.length.take_if(|_| types == Types::NULL);
        guarantee.min_length = (lengths.low > 0 && guarantee.length.is_none()).then_some(lengths.low);
        if lengths.single() == Some(1) && types.within(Types::NUMERIC) && values().all(|it| it.holds_whole_numbers()) {
            let sizes = (0..self.calls[0].1.len())
                .flat_map(|at| [(at, length, Word::Length), (at, rows, Word::Nrow), (at, columns, Word::Ncol)]);
            let mut sizes = sizes.filter(|&(at, slot, _)| slot == length || is_matrix(at));
            let size = sizes.find(|&(at, slot, _)| self.are_equal((position, first), (at, slot)));
            let number = self.range(position, first).single().map(RCode::integer);
            guarantee.value = number.or(size.map(|(at, _, function)| function.of([name(at)])));
        }
        guarantee.value.take_if(|_| values().any(|it| it.first.literal().is_some()) && self.may_change(position));
        let strings: Option<Vec<_>> = values().map(|value| value.among.as_deref()).collect();
        let strings = strings.filter(|_| types.within(Type::Character)).unwrap_or_default();
        guarantee.strings = strings.into_iter().flatten().unique().map(ToString::to_string).collect();
        // All but a literal size is learnt from `length()` or `dim()`.
        let is_sized = guarantee.length.is_some() || guarantee.min_length.is_some();
        let is_learnt = |value: &Rc<RValue>| {
            (is_sized && value.length.literal().is_none())
                || (guarantee.value.is_some() && value.first.literal().is_none())
        };
        let is_relative =
            [&guarantee.length, &guarantee.value].into_iter().flatten().any(|size| size.names().next().is_some());
        let barring_methods =
            (guarantee.matrix || is_relative || self.calls.iter().any(|call| call.0.state.trusts_methods))
                || values().any(|value| value.trusts_methods || is_learnt(value));
        let name = self.routine.params[position].name.clone();
        (guarantee != Guarantee::default()).then_some(Guarantee { name, barring_methods, ..guarantee })
    }
}
