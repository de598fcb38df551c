//! Matrices that are walked with another step than their number of rows.

use crate::faults::bounds::Reaching;
use crate::faults::judge::{Draft, Judge};
use crate::faults::observation::{Certainty, Fault};
use sextant_models::objects;
use sextant_shape::{Op, Range, Term};

impl Judge<'_> {
    /// Returns whether it is reported.
    pub fn wrong_stride(&mut self, access: Reaching) -> bool {
        self.stride_fault(access).map(|draft| self.report(draft)).is_some()
    }

    /// The count and the step of a part of an index that goes from column to column, and the count that goes down one.
    fn walk_of(&mut self, index: Term) -> Option<(Term, Term, Option<Term>)> {
        let (mut across, mut down) = (None, None);
        for (atoms, scale) in self.cx.algebra.terms.monomials(index) {
            match (&atoms[..], atoms.iter().position(|&atom| self.is_count(atom))) {
                (_, None) => {}
                (&[count], _) if scale == 1 && down.is_none() => down = Some(count),
                (&[_, _], Some(position)) if scale == 1 && across.is_none() => {
                    across = Some((atoms[position], atoms[1 - position]))
                }
                _ => return None,
            }
        }
        across.filter(|across| !self.is_count(across.1)).map(|(count, stride)| (count, stride, down))
    }

    fn stride_fault(&mut self, access: Reaching) -> Option<Draft> {
        let Reaching { at, object, index, length, path, .. } = access;
        let (across, stride, down) =
            self.walk_of(index).filter(|_| self.cx.identity(object).is_r_object() && !access.in_bytes)?;
        let matrix = self.cx.reference(object);
        let [rows, columns] =
            [0, 1].map(|axis| objects::extent(self.cx, &matrix, axis)).map(|extent| self.numbers(&extent));
        let (&[(_, rows)], &[(_, columns)]) = (&rows[..], &columns[..]) else { return None };
        let is_extent = matches!(self.op(stride), Some(Op::Rows | Op::Columns));
        if stride == rows || self.cx.literal(columns) == Some(1) || !(stride == columns || is_extent) {
            return None;
        }
        let inputs = self.inputs(&[rows, columns, stride])?;
        let (same, roomy) = (self.cx.algebra.equal(stride, rows), self.all_within(&inputs, Range::at_least(2)));
        let unlike = self.without(path, same);
        let unlike = self.and(unlike, roomy);
        let example = self.example(unlike, &[rows, columns, stride, index, length])?;
        let mut trips = |count: Term| {
            let last = self.last_iteration(count, path, &example)?;
            Some(self.cx.algebra.terms.shift(last, 1))
        };
        let (wide, tall) = (trips(across)?, down.and_then(&mut trips));
        let is_row_major = wide == rows && stride == columns && tall == Some(columns);
        let is_column_major = wide == columns && tall.is_none_or(|tall| tall == rows);
        // Another matrix's rows are a fine step if the code takes the two to be alike.
        let is_slip = stride == columns && (tall.is_some() || self.is_used_as_limit(rows));
        if !(is_row_major || (is_column_major && is_slip)) {
            return None;
        }
        let certainty = if is_row_major { Certainty::Assumed } else { Certainty::Expected };
        let reach = self.reach(at, &inputs);
        let (certainty, name) = (reach.allows(certainty)?, self.name(object));
        let message = match is_row_major {
            true => format!("{name} is indexed row by row, but R stores a matrix column by column"),
            false => format!("{name} is indexed with the wrong step from one column to the next"),
        };
        let (stride, rows_text, differs) = (self.text(stride), self.text(rows), self.cx.not(same));
        let draft = Draft::new(Fault::MatrixStride, certainty, self.site(at), message).about(object);
        Some(Draft { when: self.when(at, differs, reach), ..draft.label(format!("step {stride}, rows {rows_text}")) })
    }

    fn is_used_as_limit(&mut self, extent: Term) -> bool {
        self.first_test(self.last(), |judge, _, term| judge.cx.algebra.terms.mentions(term, |atom| atom == extent))
            .is_some()
    }
}
