//! Writes lengths and extents.

use super::{Describer, Nesting};
use crate::report::describe;
use crate::report::outline::{Size, Split};
use sextant_context::gather;
use sextant_context::prelude::*;
use sextant_memory::ceilings;
use sextant_shape::{Bounds, Printer, RCode, Shape, Word};

impl Describer<'_> {
    /// Which other lengths to state together with one: all, unless the arguments alone tell the calls in which the
    /// length is known from those in which it isn't.
    pub(super) fn belong_with(&mut self, first: (Cond, Option<Size>), others: &Split<Option<Size>>) -> Vec<bool> {
        let is_stated = |size| matches!(size, Some(Size::Term(term)) if Printer::is_stated(&self.cx.algebra, term));
        let stated: Vec<bool> = others.iter().chain([&first]).map(|entry| is_stated(entry.1)).collect();
        let mut sides = [Cond::FALSE; 2];
        for (entry, &is_stated) in others.iter().chain([&first]).zip(&stated) {
            sides[usize::from(is_stated)] = self.cx.or(sides[usize::from(is_stated)], entry.0);
        }
        let is_general = others.iter().chain([&first]).any(|entry| matches!(entry.1, Some(Size::Term(term)) if Printer::is_stated(&self.cx.algebra, term) && self.cx.literal(term).is_none()));
        let here = self.cx.here();
        let [unknown, known] = sides.map(|side| self.cx.and(here, side));
        let conds = &mut self.cx.algebra.conds;
        let unknown = conds.without_symbols_after(unknown, 0);
        let are_apart = is_general && !conds.intersects(known, unknown);
        stated[..others.len()].iter().map(|&is_stated| !are_apart || is_stated == stated[others.len()]).collect()
    }

    /// One statement for several lengths: an `if` if their conditions can be stated, or a symbol if they can't be.
    pub(super) fn one_length(
        &mut self,
        lengths: &[(Cond, Option<Size>)],
        position: Nesting,
    ) -> Option<(Cond, Option<Size>, Option<RCode>)> {
        if lengths.len() < 2 {
            return None;
        }
        let all = lengths.iter().fold(Cond::FALSE, |all, entry| self.cx.or(all, entry.0));
        let mut terms: Split<Term> = Vec::new();
        for &(cond, size) in lengths {
            match size? {
                Size::Term(term) => terms.push((cond, term)),
                unknown => return Some((all, Some(unknown), None)),
            }
        }
        if let Some(&(_, unstated)) = terms.iter().find(|entry| !Printer::is_stated(&self.cx.algebra, entry.1)) {
            let why = self.cx.why_unstated(unstated);
            let size = if position.repeated { Size::Unknown(why) } else { Size::Term(self.merged_symbol(&terms)) };
            return Some((all, Some(size), None));
        }
        // Each constant length is an alternative that is worth its own name.
        if terms.iter().all(|entry| self.cx.literal(entry.1).is_some()) {
            return None;
        }
        terms.sort_by_cached_key(|entry| (self.cx.algebra.terms.size(entry.1), self.cx.literal(entry.1)));
        let (mut left, mut cases) = (all, Vec::new());
        let (last, rest) = terms.split_last()?;
        for &(cond, term) in rest {
            let care = self.cx.under(left, Context::here);
            let condition = self.printer.exact(&mut self.cx.algebra, cond, care)?;
            cases.push((condition, self.under(cond, |describer| describer.code(term))));
            left = self.cx.without(left, cond);
        }
        let otherwise = self.under(last.0, |describer| describer.code(last.1));
        Some((all, None, Some(cases.into_iter().rfold(otherwise, |no, (test, yes)| Word::If.of([test, yes, no])))))
    }

    fn merged_symbol(&mut self, lengths: &Split<Term>) -> Term {
        let here = self.cx.here();
        let key: Split<Term> = lengths.iter().map(|&(cond, term)| (self.cx.and(here, cond), term)).collect();
        if let Some(known) = self.merged.iter().find(|known| known.0 == key) {
            return known.1;
        }
        let symbol =
            gather::symbol_among(self.cx, &lengths.iter().map(|entry| entry.1).collect::<Vec<_>>(), Range::LENGTH);
        self.merged.push((key, symbol));
        symbol
    }

    /// Whether a size is below zero, or `NA`, wherever a condition holds.
    pub(super) fn is_negative(&mut self, size: Size, cond: Cond) -> bool {
        let Size::Term(term) = size else { return false };
        let here = self.cx.under(cond, Context::here);
        here != Cond::FALSE && self.cx.algebra.range_under(term, here).high < 0
    }

    /// A length or an extent. What depends on the data is noted in the shape, with its bounds.
    pub(super) fn size(&mut self, size: Size, shape: &mut Shape, position: Nesting) -> Option<RCode> {
        let term = match size {
            _ if self.is_negative(size, Cond::TRUE) => return None,
            Size::Term(term) if Printer::is_stated(&self.cx.algebra, term) => {
                let (code, is_flag) = (self.code(term), self.cx.op(term) == Some(Op::LogicalAt));
                return Some(if is_flag { Word::AsInteger.of([code]) } else { code });
            }
            Size::Term(term) => term,
            Size::Unknown(why) => self.cx.symbol(Range::LENGTH, why),
        };
        let why = self.cx.why_unstated(term);
        shape.unknown.get_or_insert_with(|| describe::explained(self.cx, why));
        if position.repeated && self.cx.algebra.terms.newest_symbol(term) > self.mark {
            return None;
        }
        let code = self.code(term);
        let atoms = self.cx.algebra.terms.atoms(&[term]);
        for (atom, name) in
            atoms.into_iter().filter_map(|atom| Some((atom, self.printer.name_of(atom)?))).collect::<Vec<_>>()
        {
            let here = self.cx.here();
            let range = self.cx.algebra.range_under(atom, here);
            let useful = |end: i64| (end.unsigned_abs() < 1 << 30).then(|| RCode::integer(end));
            let max = ceilings::of(self.cx, atom).map(|ceiling| self.code(ceiling)).or(useful(range.high));
            let bounds = Bounds { min: useful(range.low), max };
            if bounds != Bounds::default() {
                shape.bounds.insert(name, bounds);
            }
        }
        Some(code)
    }
}
