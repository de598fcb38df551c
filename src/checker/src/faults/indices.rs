//! Indices that a caller or the data gives, and that nothing keeps inside their vector.

use crate::faults::bounds::Reaching;
use crate::faults::judge::{Draft, Judge};
use crate::faults::observation::{Certainty, Fault};
use sextant_infer::RunKind;
use sextant_ir::{Op as Instruction, Operand, Ty};
use sextant_shape::{Cond, Op, Term};
use sextant_state::EventKind;

impl Judge<'_> {
    fn report_index(
        &mut self,
        access: Reaching,
        certainty: Certainty,
        variables: &[Term],
        draft: impl FnOnce(Certainty, String) -> Draft,
    ) -> Option<()> {
        if self.is_reported(Fault::IndexOutOfRange, access.object)
            || self.surely(access.case, access.path) != Cond::TRUE
        {
            return None;
        }
        let certainty = self.reach(access.at, variables).allows(certainty)?;
        let start = format!("{} may be {}", self.name(access.object), if access.writes { "written" } else { "read" });
        self.report(draft(certainty, start).about(access.object));
        None
    }

    /// A position that is checked against the length, but not against 0.
    pub fn negative_position(&mut self, access: Reaching, wrong: Cond) -> Option<()> {
        // C code, unlike a user, doesn't pass a negative one.
        (self.scope == RunKind::Routine).then_some(())?;
        let [position] = self.variables(access.index).filter(|_| wrong != Cond::FALSE)?[..] else { return None };
        let sizes = self
            .inputs(&[access.length, position])
            .filter(|sizes| self.op(position) == Some(Op::IntegerAt) && sizes.len() > 1)?;
        let check = self.check_of(access.at, &sizes)?;
        let example = self.example_among(wrong, &[access.index, access.length], &[-1, 3])?;
        let (instance, site, place) =
            (self.instance(&example, &[position]), self.site(access.at), self.place_at(check));
        let is_negative = self.cx.algebra.within(access.index, sextant_shape::Range::at_most(-1));
        let when = self.when(access.at, is_negative, super::reach::Reach::Doubtful);
        self.report_index(access, Certainty::Expected, &sizes, |certainty, start| {
            let draft =
                Draft::new(Fault::IndexOutOfRange, certainty, site, format!("{start} before its start{instance}"));
            Draft { when, ..draft.related(place, "this check lets it through") }
        })
    }

    /// An element of one argument that is an index into a vector, with no test of that argument's elements before.
    pub fn unchecked_index(&mut self, access: Reaching, datum: Term, is_before: bool) -> Option<()> {
        let source = |judge: &Self, term| {
            if let Some(Op::Symbol(index, _)) = judge.op(term) {
                judge.data.get(&index).map(|datum| datum.0)
            } else {
                None
            }
        };
        let vector = source(self, datum).filter(|_| !self.is_reported(Fault::IndexOutOfRange, access.object))?;
        let path = self.cx.argument_behind(vector).map(|behind| behind.0).filter(|&path| self.is_param(path))?;
        let is_element = |judge: &mut Self, _, term| {
            let has_limit = !is_before && judge.is_datum(term);
            !has_limit && judge.cx.algebra.terms.mentions(term, |atom| source(judge, atom) == Some(vector))
        };
        let is_limited = self.cx.algebra.range_under(datum, access.path).high < i64::from(i32::MAX);
        if is_limited
            || !self.variables(access.index)?.contains(&datum)
            || self.first_test(access.at, is_element).is_some()
        {
            return None;
        }
        let (name, site, length) = (self.path_name(path), self.site(access.at), self.text(access.length));
        self.report_index(access, Certainty::Assumed, &[], |certainty, start| {
            let message = format!("{start} at any index that {name} holds");
            Draft::new(Fault::IndexOutOfRange, certainty, site, message).label(format!("length {length}"))
        })
    }

    /// A loop that only the values that it reads can end.
    pub fn unbounded_scan(&mut self, access: Reaching) -> Option<()> {
        let [count] = self.variables(access.index)?[..] else { return None };
        let (cycle, code) = (*self.cycles.get(&count)?, self.code.clone());
        let (EventKind::LoopStart { header, .. }, site) =
            (self.events[cycle.start].kind.clone(), self.site(cycle.start))
        else {
            return None;
        };
        let body = code.body(site.function)?;
        let own = code.plan(site.function, body, true).flow.loops.iter().find(|own| own.header == header)?;
        let is_counted =
            self.tested(cycle.goes_on).iter().any(|&term| self.cx.algebra.terms.mentions(term, |atom| atom == count));
        let is_on_element = |test: Option<Operand>| {
            let Some(Operand::Inst(test)) = test else { return false };
            matches!(body[test].op, Instruction::Compare { left: Operand::Inst(left), ty: Ty::Float(8) | Ty::Int(32), .. } if matches!(body[left].op, Instruction::Load { .. }))
        };
        let mut exits = own
            .blocks
            .iter()
            .map(|&block| &body[block].terminator)
            .filter(|way| way.successors().iter().any(|next| !own.contains(*next)));
        // The scans of a C++ library, which are inlined, have their sentinels.
        if is_counted
            || code.is_cpp
            || self.argument_path(access.object).is_none()
            || !exits.all(|way| is_on_element(way.operand()))
        {
            return None;
        }
        let at = self.site(access.at);
        self.report_index(access, Certainty::Assumed, &[], |certainty, start| {
            Draft::new(
                Fault::IndexOutOfRange,
                certainty,
                at,
                format!("{start} past its end, if no element ends the loop"),
            )
        })
    }
}
