//! The contents of an object or a block of memory, by byte offset.

use crate::{Value, Why};
use sextant_ir::Ty;
use sextant_library::Facets;
use sextant_shape::Term;

#[derive(Clone, Debug, PartialEq)]
pub struct Cell {
    pub offset: i64,
    pub ty: Ty,
    pub value: Value,
}

impl Cell {
    pub fn end(&self) -> i64 {
        self.offset.saturating_add(self.ty.bytes().into())
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Cells {
    /// By rising offset, without overlap. The other fields speak of the bytes that these leave out.
    pub known: Vec<Cell>,
    /// What it held at first.
    pub initial: Value,
    /// The pointers that were stored at offsets that aren't known.
    pub written: Value,
    /// The kinds of number that were stored at such offsets, and where.
    pub spoiled: Option<(Facets, Why)>,
    /// The last pointer stored at an offset that is a term: a load from the same offset gets just that.
    pub latest: Option<(Term, Value)>,
}

impl Cells {
    pub fn filled_with(initial: Value) -> Cells {
        Cells { known: Vec::new(), initial, written: Value::Nothing, spoiled: None, latest: None }
    }

    /// The positions in `known` of the cells that share a byte with `start..end`.
    pub fn overlapping(&self, start: i64, end: i64) -> std::ops::Range<usize> {
        let first = self.known.partition_point(|cell| cell.end() <= start);
        first..self.known.partition_point(|cell| cell.offset < end).max(first)
    }

    /// Whether it holds just what it held at first.
    pub fn is_untouched(&self) -> bool {
        self.known.is_empty() && self.spoiled.is_none() && self.written == Value::Nothing
    }

    pub fn spoil(&mut self, facets: Facets, why: Why) {
        let facets = facets & Facets::NUMBERS;
        if facets != Facets::NONE {
            self.spoiled = Some(self.spoiled.map_or((facets, why), |(before, why)| (before | facets, why)));
        }
    }

    pub fn spoiled_for(&self, ty: Ty) -> Option<Why> {
        self.spoiled.filter(|(facets, _)| facets.overlaps(Facets::loaded(ty))).map(|entry| entry.1)
    }

    pub fn values(&self) -> impl Iterator<Item = &Value> {
        self.known.iter().map(|cell| &cell.value).chain([&self.initial, &self.written])
    }
}
