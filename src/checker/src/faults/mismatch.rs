//! Whether two sizes that have to agree can differ, and how sure that is.

use crate::faults::judge::{EventIndex, Judge};
use crate::faults::observation::Certainty;
use crate::faults::reach::Reach;
use sextant_shape::{Cond, RCode, Range, Term};

/// Two sizes that have to agree.
pub(super) struct Mismatch {
    pub at: EventIndex,
    /// Where they are these.
    pub case: Cond,
    pub given: Term,
    pub wanted: Term,
    /// The values of `given - wanted` that are fine.
    pub allowed: Range,
    /// R takes an empty value for none.
    pub may_be_empty: bool,
}

/// What is known of a mismatch that some input shows.
pub(super) struct Verdict {
    pub certainty: Certainty,
    pub given: String,
    pub wanted: String,
    pub instance: String,
    pub when: Option<RCode>,
}

impl Judge<'_> {
    pub fn verdict(&mut self, mismatch: Mismatch) -> Option<Verdict> {
        let Mismatch { at, case, given, wanted, allowed, may_be_empty } = mismatch;
        let (path, algebra) = (self.path(at), &mut self.cx.algebra);
        let (fits, is_empty) = (algebra.differ_by(given, wanted, allowed), algebra.is(given, 0));
        let fits = algebra.conds.or(fits, if may_be_empty { is_empty } else { Cond::FALSE });
        let (case, terms) = (self.surely(case, path), [given, wanted]);
        let Some(inputs) = self.inputs(&terms) else { return self.tally_verdict(Mismatch { case, ..mismatch }) };
        if fits == Cond::TRUE || inputs.iter().any(|&input| self.is_datum(input) || self.is_checked_for_each(at, input))
        {
            return None;
        }
        let (wrong, roomy) = (self.without(case, fits), self.all_within(&inputs, Range::at_least(3)));
        let (usual, fine) = (self.and(wrong, roomy), self.and(case, fits));
        let (example, is_usual) = match self.example_of_case(path, usual, &terms) {
            Some(example) => (example, true),
            None => (self.example_of_case(path, wrong, &terms)?, false),
        };
        let fine = self.and(fine, roomy);
        let is_guarded = inputs
            .iter()
            .all(|&input| self.owner(input).is_some_and(|owner| self.is_type_checked(at, owner).is_some()));
        let certainty = match () {
            _ if self.cx.implies(path, wrong) => Certainty::Always,
            _ if is_usual && (is_guarded || self.example_of_case(path, fine, &terms).is_none()) => Certainty::Expected,
            _ => Certainty::Assumed,
        };
        let reach = if inputs.is_empty() && case == Cond::TRUE && self.site(at).context == 0 {
            Reach::Sure
        } else {
            self.reach(at, &inputs)
        };
        let certainty = reach.allows(certainty)?;
        let wrong = self.cx.restrict(wrong, path);
        let instance = if certainty == Certainty::Always { String::new() } else { self.instance(&example, &inputs) };
        Some(Verdict {
            certainty,
            given: self.text(given),
            wanted: self.text(wanted),
            instance,
            when: self.when(at, wrong, reach),
        })
    }

    /// One size is that of a whole vector, and the other counts only the elements that pass a test.
    fn tally_verdict(&mut self, Mismatch { at, case, given, wanted, allowed, .. }: Mismatch) -> Option<Verdict> {
        let (tally, whole) = match [given, wanted].map(|size| self.tally_limit(size)) {
            [Some(limit), None] if limit == wanted && !allowed.contains(-1) => (given, wanted),
            [None, Some(limit)] if limit == given && !allowed.contains(1) => (wanted, given),
            _ => return None,
        };
        let (path, inputs) = (self.path(at), self.inputs(&[whole])?);
        let is_compared =
            |judge: &mut Self, _, term| term != tally && judge.cx.algebra.terms.mentions(term, |atom| atom == tally);
        let roomy = self.all_within(&inputs, Range::at_least(2));
        let case = self.and(case, roomy);
        self.example_of_case(path, case, &[whole]).filter(|_| self.first_test(at, is_compared).is_none())?;
        let certainty = self.reach(at, &inputs).allows(Certainty::Expected)?;
        let [given, wanted] =
            [given, wanted].map(|size| format!("{}{}", if size == tally { "at most " } else { "" }, self.text(whole)));
        Some(Verdict { certainty, given, wanted, instance: String::new(), when: None })
    }
}
