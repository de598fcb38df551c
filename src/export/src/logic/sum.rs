//! Sizes in a normal form, and whether inequalities over them can hold together.

use crate::term::Term;
use std::collections::{BTreeMap, BTreeSet};

/// More terms or inequalities than this are given up on.
const MAX_SIZE: usize = 400;

/// A polynomial: the factor of each product of atoms.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Sum(pub BTreeMap<Vec<Term>, i128>);

impl Sum {
    pub fn constant(value: i128) -> Self {
        Self((value != 0).then(|| (Vec::new(), value)).into_iter().collect())
    }

    pub fn product(atoms: Vec<Term>) -> Self {
        Self([(atoms, 1)].into())
    }

    pub fn of(term: &Term) -> Self {
        let sum = match (term, term.parts()) {
            (Term::Whole(value), _) => Some(Self::constant(*value)),
            (_, ("(" | "+", [inner])) => Some(Self::of(inner)),
            (_, ("-", [inner])) => Self::default().plus(&Self::of(inner), -1),
            (_, ("+", [a, b])) => Self::of(a).plus(&Self::of(b), 1),
            (_, ("-", [a, b])) => Self::of(a).plus(&Self::of(b), -1),
            (_, ("*", [a, b])) => Self::of(a).times(&Self::of(b)),
            // Counts that the code keeps in an `int` are assumed to fit in one.
            (_, ("as.integer", [inner])) if is_whole(inner) => Some(Self::of(inner)),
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

    pub fn products(&self) -> impl Iterator<Item = &Vec<Term>> {
        self.0.keys().filter(|atoms| !atoms.is_empty())
    }

    pub fn is_whole(&self) -> bool {
        self.products().flatten().all(is_whole)
    }

    fn to_term(&self) -> Term {
        let mut products = self.0.iter().map(|(atoms, &factor)| match (&atoms[..], factor) {
            ([], _) => Term::Whole(factor),
            ([only], 1) => only.clone(),
            _ => atoms.iter().fold(Term::Whole(factor), |product, atom| Term::call("*", [product, atom.clone()])),
        });
        let first = products.next().unwrap_or(Term::Whole(0));
        products.fold(first, |sum, product| Term::call("+", [sum, product]))
    }
}

/// The same for terms that differ only in brackets and in the order of operands.
pub fn normal(term: &Term) -> Term {
    Sum::of(term).to_term()
}

fn atom(term: &Term) -> Term {
    let Term::Call(word, arguments) = term else { return term.clone() };
    let mut arguments: Vec<Term> = arguments.iter().map(normal).collect();
    if ["min", "max", "==", "!=", "&&", "||", "identical"].contains(&word.as_str()) {
        arguments.sort();
    }
    Term::Call(word.clone(), arguments)
}

pub fn is_extent(term: &Term) -> bool {
    match term.parts() {
        ("length" | "NROW" | "NCOL" | "nrow" | "ncol" | "nchar", _) => true,
        ("[[", [object, _]) => object.parts().0 == "dim",
        _ => false,
    }
}

fn is_whole(term: &Term) -> bool {
    match term.parts() {
        ("as.integer" | "as.logical" | "trunc" | "floor" | "ceiling" | "%/%", _) => true,
        ("(" | "+" | "-" | "*" | "%%" | "min" | "max" | "abs", operands) => operands.iter().all(is_whole),
        _ => is_extent(term) || matches!(term, Term::Whole(_) | Term::Name(_)),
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
