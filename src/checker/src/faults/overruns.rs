//! Which kind of fault an access outside its vector is, and how sure.

use crate::faults::bounds::Reaching;
use crate::faults::example::Example;
use crate::faults::judge::{Draft, EventIndex, Judge};
use crate::faults::observation::{Certainty, Fault};
use crate::faults::reach::Reach;
use sextant_library::Operation;
use sextant_shape::{Cond, Op, Range, Term, Type};
use sextant_state::Role;

/// Inputs of this size are neither empty nor scalars.
const ROOMY: Range = Range::at_least(2);
/// A check that lets an index get this far past the end isn't just off by a little.
const FAR: i64 = 4;

/// An access that leaves its vector.
pub(super) struct Overrun {
    pub access: Reaching,
    pub is_before: bool,
    /// The index with each loop at the iteration that takes it furthest.
    pub furthest: Term,
    /// Where those iterations take place.
    pub runs: Cond,
    pub wrong: Cond,
}

impl Judge<'_> {
    pub fn all_within(&mut self, variables: &[Term], range: Range) -> Cond {
        let sizes: Vec<Term> = variables
            .iter()
            .copied()
            .filter(|&variable| matches!(self.op(variable), Some(Op::Length | Op::Rows | Op::Columns | Op::IntegerAt)))
            .collect();
        sizes.into_iter().fold(Cond::TRUE, |all, variable| {
            let this = self.cx.algebra.within(variable, range);
            self.and(all, this)
        })
    }

    pub fn report_overrun(&mut self, overrun: Overrun, mut example: Example) -> Option<()> {
        let Overrun { access, is_before, furthest, runs, wrong } = overrun;
        let Reaching { at, object, index, length, path, .. } = access;
        let inputs = self.inputs(&[furthest, if is_before { self.cx.zero } else { length }])?;
        if inputs.iter().any(|&input| {
            self.owner(input).is_some_and(|owner| self.is_slot(owner)) || self.is_checked_for_each(at, input)
        }) {
            return None;
        }
        let algebra = &mut self.cx.algebra;
        let excess = if is_before { algebra.terms.scale(furthest, -1) } else { algebra.terms.sub(furthest, length) };
        let excess = algebra.terms.shift(excess, i64::from(!is_before));
        let (exceeds, far) = (algebra.within(excess, Range::at_least(1)), algebra.within(excess, Range::at_least(FAR)));
        let (roomy, terms) = (self.all_within(&inputs, ROOMY), [index, length, furthest]);
        let (roomy_wrong, on_inputs) = (self.and(wrong, roomy), self.cx.algebra.conds.without_symbols_after(path, 0));
        let roomy_path = [roomy, runs].into_iter().fold(on_inputs, |all, cond| self.and(all, cond));
        let is_fixed = self.cx.literal(furthest).is_some();
        let usual = if is_fixed && !inputs.is_empty() && !is_before { None } else { self.example(roomy_wrong, &terms) };
        let (safe, far) = (self.without(roomy_path, exceeds), self.and(roomy_path, far));
        let mut guard = None;
        let (fault, certainty) = if self.cx.implies(path, wrong) && (is_fixed || usual.is_some()) {
            (Fault::IndexOutOfRange, Certainty::Always)
        } else if inputs.iter().any(|&input| self.is_datum(input)) {
            // An index from the data may have been checked by any earlier loop, but a check that is one off is a slip.
            let datum = inputs.iter().copied().find(|&input| self.is_datum(input))?;
            guard = self.first_test(at, |judge, _, term| judge.variables(term).is_some_and(|own| own.contains(&datum)));

            let limited = self.cx.algebra.range_under(excess, path).high == 1;
            match guard {
                Some(_) if limited => (Fault::IndexOutOfRange, Certainty::Expected),
                _ => return self.unchecked_index(access, datum, is_before),
            }
        } else if usual.is_none() {
            guard = self.expects_short(at, &inputs, is_fixed && self.cx.literal(furthest) != Some(0));
            (Fault::EmptyInput, Certainty::expected_if(guard.is_some()))
        } else if self.are_tied(on_inputs, furthest, length) && self.has_no_example(safe, &[furthest, length]) {
            (Fault::IndexOutOfRange, Certainty::Expected)
        } else if self.are_tied(on_inputs, furthest, length) && self.has_no_example(far, &[length, furthest]) {
            guard = self.check_of(at, &inputs);
            (Fault::IndexOutOfRange, Certainty::expected_if(guard.is_some()))
        } else {
            let guards: Option<Vec<EventIndex>> = inputs
                .iter()
                .map(|&input| self.is_size(input).then(|| self.is_type_checked(at, self.child(input)))?)
                .collect();
            guard = guards.and_then(|guards| guards.into_iter().max());
            (Fault::LengthRelation, Certainty::expected_if(guard.is_some()))
        };
        example = usual.unwrap_or(example);
        let source = self.cx.algebra.terms.atoms(&[length]).into_iter().find(|&atom| self.evaluation(atom).is_some());
        let (fault, certainty, mut related) = match source.and_then(|source| self.evaluation(source)) {
            Some(call) if fault != Fault::IndexOutOfRange => {
                let certainty = Certainty::expected_if(self.is_distrusted(at, object, call));
                (Fault::CallbackResult, certainty, vec![(self.place_at(call), "R code gives it here".into())])
            }
            _ => (fault, certainty, Vec::new()),
        };
        let of_case = self.certainty_of_case(access.case, path)?;
        let certainty = certainty.max(of_case);
        if certainty == Certainty::Assumed && self.is_reported(fault, object) {
            return None;
        }
        let is_plain = certainty == Certainty::Always && inputs.is_empty() && self.is_local(object, at);
        let turning: Vec<Term> = inputs.iter().chain(self.variables(index)?.iter()).copied().collect();
        let reach = if is_plain { Reach::Sure } else { self.reach(at, &turning) };
        let certainty = reach.allows(certainty).filter(|_| reach == Reach::Sure || of_case != Certainty::Assumed)?;
        let exceeds = self.and(exceeds, runs);
        let when = if fault == Fault::IndexOutOfRange && guard.is_none() && certainty != Certainty::Assumed {
            None
        } else {
            self.when(at, exceeds, reach)
        };
        related.extend(guard.map(|guard| (self.place_at(guard), "this check lets it through".into())));
        let (name, unit) = (self.name(object), if access.in_bytes { "byte" } else { "index" });
        let verb = if access.is_span {
            "accessed"
        } else if access.writes {
            "written"
        } else {
            "read"
        };
        let side = if is_before { "before its start" } else { "past its end" };
        let message = match fault {
            Fault::IndexOutOfRange if certainty != Certainty::Assumed && guard.is_none() => {
                format!("{name} is {verb} {side}")
            }
            _ => format!("{name} may be {verb} {side}{}", self.instance(&example, &inputs)),
        };
        let label = format!(
            "{unit} {}, {} {}",
            self.text(furthest),
            if access.in_bytes { "size" } else { "length" },
            self.text(length)
        );
        self.report(Draft {
            when,
            related,
            ..Draft::new(fault, certainty, self.site(at), message).about(object).label(label)
        });
        None
    }

    /// Whether all that a length rests on also decides an index, or is compared with what does.
    fn are_tied(&mut self, path: Cond, index: Term, length: Term) -> bool {
        let [Some(driving), Some(own)] = [index, length].map(|term| self.inputs(&[term])) else { return false };
        let ties: Vec<_> =
            self.tested(path).iter().filter_map(|&term| self.variables(term)).filter(|tie| tie.len() > 1).collect();
        let is_kin =
            |a: Term, b: Term| a == b || (self.is_size(a) && self.is_size(b) && self.owner(a) == self.owner(b));
        let is_tied = |variable: Term, others: &[Term]| {
            others.iter().any(|&other| {
                is_kin(variable, other) || ties.iter().any(|tie| tie.contains(&variable) && tie.contains(&other))
            })
        };
        driving.iter().all(|&variable| is_tied(variable, &own))
            && (driving.is_empty() || own.iter().all(|&variable| is_tied(variable, &driving)))
    }

    /// The most that can be said of a fault in one case of several: an option or an ordinary type has to choose it.
    fn certainty_of_case(&mut self, case: Cond, path: Cond) -> Option<Certainty> {
        let mut certainty = if case == Cond::TRUE { Certainty::Always } else { Certainty::Expected };
        for &term in self.tested(case).iter() {
            match self.op(term) {
                Some(Op::TypeOf) if self.is_far_fetched(term, path) => return None,
                Some(Op::TypeOf | Op::LogicalAt) if self.is_param(self.child(term)) => {}
                _ => certainty = Certainty::Assumed,
            }
        }
        Some(certainty)
    }

    /// Whether a case is only that of an odd argument that is converted, as a list is that thereby loses its `dim`.
    fn is_far_fetched(&mut self, code: Term, path: Cond) -> bool {
        let (object, types) = (self.cx.foreign(self.child(code), Role::Object), self.types_under(code, path));
        let is_converted = self.call_with(self.last(), &[Operation::Coerce], object).is_some();
        !types.iter().any(|ty| if is_converted { Type::ATOMIC } else { Type::VECTORS }.contains(ty))
    }
}
