//! Sizes in a normal form, and whether inequalities over them can hold together.

use sextant_shape::{RCode, Word};
use std::collections::{BTreeMap, BTreeSet};

/// More terms or inequalities than this are given up on.
const MAX_SIZE: usize = 400;

/// A polynomial: the factor of each product of atoms.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Sum(pub BTreeMap<Vec<RCode>, i128>);

impl Sum {
    pub fn constant(value: i128) -> Self {
        Self((value != 0).then(|| (Vec::new(), value)).into_iter().collect())
    }

    pub fn product(atoms: Vec<RCode>) -> Self {
        Self([(atoms, 1)].into())
    }

    pub fn of(term: &RCode) -> Self {
        let sum = match (term, term.as_call()) {
            (RCode::Whole(value), _) => Some(Self::constant((*value).into())),
            (_, Some((Word::Group | Word::Plus, [inner]))) => Some(Self::of(inner)),
            (_, Some((Word::Minus, [inner]))) => Self::default().plus(&Self::of(inner), -1),
            (_, Some((Word::Plus, [a, b]))) => Self::of(a).plus(&Self::of(b), 1),
            (_, Some((Word::Minus, [a, b]))) => Self::of(a).plus(&Self::of(b), -1),
            (_, Some((Word::Times, [a, b]))) => Self::of(a).times(&Self::of(b)),
            // Counts that the code keeps in an `int` are assumed to fit in one.
            (_, Some((Word::AsInteger, [inner]))) if is_whole(inner) => Some(Self::of(inner)),
            _ => None,
        };
        sum.unwrap_or_else(|| Self::product(vec![atom(term)]))
    }

    /// Adds a multiple of another, unless that overflows.
    pub fn plus(mut self, other: &Self, factor: i128) -> Option<Self> {
        for (atoms, value) in &other.0 {
            let entry = self.0.entry(atoms.clone()).or_default();
            *entry = entry.checked_add(value.checked_mul(factor)?)?;
        }
        self.0.retain(|_, value| *value != 0);
        Some(self)
    }

    fn times(&self, other: &Self) -> Option<Self> {
        let mut pairs = self.0.iter().flat_map(|a| other.0.iter().map(move |b| (a, b)));
        pairs.try_fold(Self::default(), |sum, (a, b)| {
            let mut atoms = [&a.0[..], b.0].concat();
            atoms.sort();
            sum.plus(&Self::product(atoms), a.1.checked_mul(*b.1)?).filter(|sum| sum.0.len() < MAX_SIZE)
        })
    }

    pub fn products(&self) -> impl Iterator<Item = &Vec<RCode>> {
        self.0.keys().filter(|atoms| !atoms.is_empty())
    }

    pub fn is_whole(&self) -> bool {
        self.products().flatten().all(is_whole)
    }

    fn to_term(&self) -> RCode {
        let mut products = self.0.iter().map(|(atoms, &factor)| match (&atoms[..], factor) {
            ([], _) => RCode::integer(factor as i64),
            ([only], 1) => only.clone(),
            _ => atoms
                .iter()
                .fold(RCode::integer(factor as i64), |product, atom| Word::Times.of([product, atom.clone()])),
        });
        let first = products.next().unwrap_or(RCode::Whole(0));
        products.fold(first, |sum, product| Word::Plus.of([sum, product]))
    }
}

/// The same for terms that differ only in brackets and in the order of operands.
pub fn normal(term: &RCode) -> RCode {
    Sum::of(term).to_term()
}

fn atom(term: &RCode) -> RCode {
    let RCode::Call(word, arguments) = term else { return term.clone() };
    let mut arguments: Vec<RCode> = arguments.iter().map(normal).collect();
    if [Word::Min, Word::Max, Word::Equal, Word::Unequal, Word::And, Word::Or, Word::Identical].contains(word) {
        arguments.sort();
    }
    RCode::Call(*word, arguments)
}

pub fn is_extent(term: &RCode) -> bool {
    match term.as_call() {
        Some((Word::Length | Word::Rows | Word::Columns | Word::Nrow | Word::Ncol | Word::Nchar, _)) => true,
        Some((Word::Index, [object, _])) => object.word() == Some(Word::Dim),
        _ => false,
    }
}

fn is_whole(term: &RCode) -> bool {
    match term.as_call() {
        Some((Word::AsInteger | Word::AsLogical | Word::Trunc | Word::Floor | Word::Ceiling | Word::Quotient, _)) => {
            true
        }
        Some((
            Word::Group | Word::Plus | Word::Minus | Word::Times | Word::Modulo | Word::Min | Word::Max | Word::Abs,
            operands,
        )) => operands.iter().all(is_whole),
        _ => is_extent(term) || matches!(term, RCode::Whole(_) | RCode::Name(_)),
    }
}

/// Whether some numbers make all these sums at least 0, with each product as a number of its own.
///
/// This is Fourier-Motzkin elimination. `None` if it grows too large.
pub fn can_hold(mut bounds: BTreeSet<Sum>) -> Option<bool> {
    let extents = bounds.iter().flat_map(Sum::products).filter(|atoms| atoms.iter().all(is_extent));
    let extents: Vec<Sum> = extents.cloned().map(Sum::product).collect();
    bounds.extend(extents);
    loop {
        let Some(chosen) = bounds.iter().flat_map(Sum::products).next().cloned() else {
            return Some(bounds.iter().all(|constant| constant.0.values().all(|&value| value >= 0)));
        };
        let factor = |sum: &Sum| sum.0.get(&chosen).copied().unwrap_or_default();
        let (involved, mut rest): (BTreeSet<_>, BTreeSet<_>) = bounds.into_iter().partition(|sum| factor(sum) != 0);
        for lower in involved.iter().filter(|sum| factor(sum) > 0) {
            for upper in involved.iter().filter(|sum| factor(sum) < 0) {
                rest.insert(Sum::default().plus(lower, factor(upper).checked_neg()?)?.plus(upper, factor(lower))?);
            }
        }
        bounds = Some(rest).filter(|rest| rest.len() < MAX_SIZE)?;
    }
}
