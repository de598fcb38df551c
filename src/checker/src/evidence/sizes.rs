//! Whether two sizes that have to agree can differ, as those of an object and its attributes may.

use super::{
    Draft, EventIndex, LibraryCall, Reachability, RunView, calls, examples, guards, inputs, naming, reach, report,
    values,
};
use crate::Severity;
use sextant_library::attribute;
use sextant_shape::{Cond, Name, RCode, Range, Term};
use sextant_state::{ObjectId, Site};

/// Two sizes that have to agree.
#[derive(Clone, Copy)]
pub struct SizePair {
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

/// A pair that some input shows to differ.
pub struct SizeMismatch {
    pub severity: Severity,
    given: String,
    wanted: String,
    instance: String,
    when: Option<RCode>,
}

impl SizeMismatch {
    /// The label gives each size after its word.
    pub fn draft(self, rule: &'static str, site: Site, message: String, [given, wanted]: [&str; 2]) -> Draft {
        let label = format!("{given} {}, {wanted} {}", self.given, self.wanted);
        Draft { when: self.when, ..Draft::new(rule, self.severity, site, message + &self.instance).label(label) }
    }
}

pub fn mismatch(run: &mut RunView, sizes: SizePair) -> Option<SizeMismatch> {
    let SizePair { at, case, given, wanted, allowed, may_be_empty } = sizes;
    let (path, algebra) = (run.path(at), &mut run.cx.algebra);
    let (fits, is_empty) = (algebra.differ_by(given, wanted, allowed), algebra.is(given, 0));
    let fits = algebra.conds.or(fits, if may_be_empty { is_empty } else { Cond::FALSE });
    let (case, terms) = (inputs::surely(run, case, path), [given, wanted]);
    let Some(inputs) = inputs::of(run, &terms) else { return tally_mismatch(run, SizePair { case, ..sizes }) };
    if fits == Cond::TRUE || guards::are_vetted(run, at, &inputs) {
        return None;
    }
    let (wrong, roomy) = (run.cx.without(case, fits), inputs::all_within(run, &inputs, Range::at_least(3)));
    let (usual, fine) = (run.cx.and(wrong, roomy), run.cx.and(case, fits));
    let (example, is_usual) = match examples::of_case(run, path, usual, &terms) {
        Some(example) => (example, true),
        None => (examples::of_case(run, path, wrong, &terms)?, false),
    };
    let fine = run.cx.and(fine, roomy);
    let is_checked = |&input| run.owner(input).and_then(|owner| guards::is_type_checked(run, at, owner)).is_some();
    let is_guarded = inputs.iter().all(is_checked);
    let severity = match () {
        _ if run.cx.implies(path, wrong) => Severity::Error,
        _ if is_usual && (is_guarded || examples::of_case(run, path, fine, &terms).is_none()) => Severity::Warning,
        _ => Severity::Note,
    };
    let is_plain = inputs.is_empty() && case == Cond::TRUE && run.site(at).context == 0;
    let reach = if is_plain { Reachability::Sure } else { reach::of(run, at, &inputs) };
    let severity = reach.allows(severity)?;
    let wrong = run.cx.restrict(wrong, path);
    let instance = if severity == Severity::Error { String::new() } else { naming::instance(run, &example, &inputs) };
    let [given, wanted] = terms.map(|size| naming::text(run, size));
    Some(SizeMismatch { severity, given, wanted, instance, when: naming::when(run, at, wrong, reach) })
}

/// One size is that of a whole vector, and the other counts only the elements that pass a test.
fn tally_mismatch(run: &mut RunView, sizes: SizePair) -> Option<SizeMismatch> {
    let SizePair { at, case, given, wanted, allowed, .. } = sizes;
    let (tally, whole) = match [given, wanted].map(|size| inputs::tally_limit(run, size)) {
        [Some(limit), None] if limit == wanted && !allowed.contains(-1) => (given, wanted),
        [None, Some(limit)] if limit == given && !allowed.contains(1) => (wanted, given),
        _ => return None,
    };
    let (path, inputs) = (run.path(at), inputs::of(run, &[whole])?);
    let is_compared = |run: &mut RunView, _, term| term != tally && run.mentions(term, tally);
    let roomy = inputs::all_within(run, &inputs, Range::at_least(2));
    let case = run.cx.and(case, roomy);
    examples::of_case(run, path, case, &[whole]).filter(|_| guards::first_test(run, at, is_compared).is_none())?;
    let severity = reach::of(run, at, &inputs).allows(Severity::Warning)?;
    let [given, wanted] = [given, wanted]
        .map(|size| format!("{}{}", if size == tally { "at most " } else { "" }, naming::text(run, whole)));
    Some(SizeMismatch { severity, given, wanted, instance: String::new(), when: None })
}

/// A call gives an object names, a `dim` or `dimnames`.
#[derive(Clone, Copy)]
pub struct AttributeSet {
    pub name: Name,
    pub target: ObjectId,
    pub value: ObjectId,
    /// The value's length and the target's.
    pub sizes: SizePair,
}

impl AttributeSet {
    /// The message is "`x` gets " and the rest.
    pub fn draft(
        self,
        run: &mut RunView,
        rule: &'static str,
        found: SizeMismatch,
        rest: &str,
        words: [&str; 2],
    ) -> Draft {
        let message = format!("{} gets {rest}", naming::object(run, self.target));
        let draft = found.draft(rule, run.site(self.sizes.at), message, words).about(self.target);
        Draft { related: Vec::from_iter(report::made_here(run, self.value)), ..draft }
    }
}

pub fn each_attribute(run: &mut RunView, call: LibraryCall, mut offer: impl FnMut(&mut RunView, AttributeSet)) {
    let sized = [*attribute::NAMES, *attribute::DIM, *attribute::DIMNAMES];
    let Some((name, value)) = calls::attribute_set(run, call).filter(|set| sized.contains(&set.0)) else { return };
    run.look_at(call.at);
    for (on_target, target, wanted) in values::lengths(run, &call.arguments[0]) {
        for (on_value, value, given) in values::lengths(run, value) {
            let case = run.cx.and(on_target, on_value);
            let sizes = SizePair { at: call.at, case, given, wanted, allowed: Range::point(0), may_be_empty: true };
            if run.cx.possible(case) {
                offer(run, AttributeSet { name, target, value, sizes });
            }
        }
    }
}
