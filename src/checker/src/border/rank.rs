//! Ranks a finding in a routine by whether a user's call brings it about.

use crate::finding::{Symptom, Trigger};
use crate::{Finding, Related, Set, Severity, Spot, Subject};
use sextant_ir::Ty;
use sextant_rflow::{Condition, Witness};
use sextant_shape::{RCode, Word};

/// What a message's example starts with.
const INSTANCE: &str = ", as when ";

impl Symptom {
    fn of(self, argument: RCode) -> RCode {
        let first = Word::Index.of([argument, RCode::integer(1)]);
        match self {
            Symptom::Missing => Word::IsNa.of([first]),
            Symptom::Zero => Word::Equal.of([first, RCode::integer(0)]),
        }
    }
}

impl Subject<'_> {
    /// The position of a finding's routine, if no other has that name.
    pub(crate) fn routine_of(&self, finding: &Finding) -> Option<usize> {
        let mut named = self.routines.iter().enumerate().filter(|it| Some(it.1.name) == finding.routine.as_deref());
        named.next().filter(|_| named.next().is_none()).map(|it| it.0)
    }

    pub(crate) fn condition(&self, routine: usize, set: Set, code: &RCode, finding: &Finding) -> Condition<'_> {
        let params = self.routines[routine].params.iter().map(|param| param.name.as_str()).zip(0..);
        let mut condition = Condition::new(code, params, finding.param.map(|param| param as usize));
        condition.blames_type = set == Set::Types;
        let wrapped = self.routines[routine].function.and_then(|function| self.program[function].wraps);
        let params = wrapped.iter().flat_map(|&function| &self.program[function].params).filter(|it| !it.is_result);
        condition.scalars = params.zip(0..).filter(|it| it.0.ty != Ty::Ptr).map(|it| it.1).collect();
        condition
    }

    /// Where the user's argument leaves the function that the user calls.
    fn entrance(&self, witness: &Witness) -> Spot {
        witness.places.first().map(|&place| self.spot_in_r(place)).unwrap_or_default()
    }
}

pub fn trigger(witness: &Witness) -> Trigger {
    Trigger { function: witness.function.into(), argument: witness.argument.into(), value: witness.value.clone() }
}

/// "when `by` of `roll_sum()` is 0"
pub fn occasion(witness: &Witness) -> String {
    format!("when `{}` of `{}()` {}", witness.subject.replace('`', ""), witness.function, witness.oddity)
}

/// Gives each finding its rank. The last is the one in the routine, and the others are at its R calls.
///
/// `is_off` tells whether a comment accepts the finding at a place in the R code.
pub fn rank(subject: &Subject, set: Set, findings: &mut [Finding], mut is_off: impl FnMut(&Spot) -> bool) {
    let Some((finding, at_calls)) = findings.split_last_mut() else { return };
    let is_ranked = matches!(set, Set::Types | Set::Sizes | Set::Values);
    let Some(routine) = subject.routine_of(finding).filter(|_| is_ranked && !finding.is_shaky) else { return };
    let symptom = || {
        let param = subject.routines[routine].params.get(finding.param? as usize)?;
        Some(finding.symptom?.of(RCode::Name(param.name.clone())))
    };
    let Some(code) = finding.when.clone().or_else(symptom) else { return };
    let (border, condition) = (&subject.border, subject.condition(routine, set, &code, finding));
    let Some(witness) = border.witness(routine, &condition).filter(|it| !is_off(&subject.entrance(it))) else {
        // A fault that takes two odd arguments, or an odd object, has no witness. It stays if users may choose them all.
        let is_users = |position| border.passes_anything(routine, position) || border.is_chosen(routine, position);
        let is_open = || condition.positions().all(is_users);
        let is_guarded = border.never_calls(routine) || (border.sites_of(routine).next().is_some() && !is_open());
        if finding.severity == Severity::Warning && is_guarded {
            finding.severity = Severity::Note;
        }
        return;
    };
    let is_own = |it: &&mut Finding| it.severity != Severity::Note && it.routine.as_deref() == Some(witness.function);
    if let Some(at_call) = at_calls.iter_mut().find(is_own) {
        at_call.trigger = Some(trigger(&witness));
        return;
    }
    let fault = finding.message.split(INSTANCE).next().unwrap_or_default();
    finding.message = format!("{}, {fault}", occasion(&witness));
    finding.is_raised = finding.severity == Severity::Note;
    (finding.severity, finding.trigger) = (finding.severity.min(Severity::Warning), Some(trigger(&witness)));
    let steps = witness.places.iter().enumerate().map(|(at, &place)| {
        let message =
            if at == 0 { format!("`{}` is passed on here", witness.argument) } else { "it goes on here".into() };
        Related { spot: subject.spot_in_r(place), message }
    });
    finding.related.splice(0..0, steps);
}
