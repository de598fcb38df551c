//! For which inputs a subscript leaves its vector.

use super::{
    Draft, EventIndex, Example, Reachability, RunView, Subscript, calls, examples, guards, inputs, iterations, naming,
    parts, reach, report, require, values,
};
use crate::Severity;
use sextant_library::Operation;
use sextant_shape::{Cond, Op, Range, Term, Type};
use sextant_state::{Origin, Role};

/// Inputs of this size are neither empty nor scalars.
const ROOMY: Range = Range::at_least(2);
/// A check that lets an index get this far past the end isn't just off by a little.
const FAR: i64 = 4;
const LONGEST_LABEL: usize = 90;

pub enum Overrun {
    /// Whenever the place is reached.
    Certain(Witness),
    /// For all inputs that aren't tiny.
    Usual(Witness),
    /// Never by much, as when a check is one off.
    Slight(Witness),
    /// Only for an input that is empty, or shorter than a fixed index.
    Short(Witness),
    /// Nothing ties the index to the length.
    Unrelated(Witness),
    /// One of the last two, where the length comes from this evaluation of R code.
    Callback(Witness, EventIndex),
    /// The index is negative where this holds, which no small natural input shows.
    Negative(Cond),
    /// No limit is known for the loop that moves the index.
    Endless,
    /// The index rests on this element of an argument; with `true`, it may lie before the start.
    Datum(Term, bool),
}

/// An input that takes an access outside its vector.
pub struct Witness {
    access: Subscript,
    is_before: bool,
    /// The index with each loop at the iteration that takes it furthest.
    furthest: Term,
    /// Where those iterations take place, and where that index is outside.
    runs: Cond,
    exceeds: Cond,
    inputs: Vec<Term>,
    example: Example,
    /// `inputs` are those of the index and the length, and not ones that merely keep a loop going.
    is_general: bool,
    /// The check that shows the input to be expected.
    pub guard: Option<EventIndex>,
}

pub fn each(run: &mut RunView, access: Subscript, mut offer: impl FnMut(&mut RunView, &Overrun)) {
    let algebra = &mut run.cx.algebra;
    let past = algebra.differ_by(access.index, access.length, Range::at_least(0));
    let is_natural = access.is_span || algebra.proves(access.path, access.index, Range::at_least(0));
    let before = if is_natural { Cond::FALSE } else { algebra.within(access.index, Range::at_most(-1)) };
    for (outside, is_before) in [(past, false), (before, true)] {
        let wrong = run.cx.and(access.path, outside);
        let Some(example) = examples::find(run, wrong, &[access.index, access.length]) else {
            is_before.then(|| offer(run, &Overrun::Negative(wrong)));
            continue;
        };
        let furthest = iterations::furthest(run, access.index, access.path, &example, is_before);
        // A count down to 0 gets below it only if it starts there.
        let furthest = furthest.filter(|it| !(is_before && run.cx.literal(it.0).is_some_and(|lowest| lowest >= 0)));
        let Some((furthest, runs)) = furthest.or_else(|| only_when_short(run, access, wrong)) else {
            offer(run, &Overrun::Endless);
            continue;
        };
        diagnose(run, access, is_before, (furthest, runs), wrong, example).inspect(|overrun| offer(run, overrun));
        break;
    }
}

/// A loop up to an unsigned `n - 1` has no limit where `n` is 0, and then its first iteration goes wrong.
fn only_when_short(run: &mut RunView, access: Subscript, wrong: Cond) -> Option<(Term, Cond)> {
    let sizes = inputs::of(run, &[access.length]).filter(|sizes| !sizes.is_empty())?;
    let filled = inputs::all_within(run, &sizes, Range::at_least(1));
    let otherwise = run.cx.and(wrong, filled);
    require(examples::none_exists(run, otherwise, &[access.index, access.length]))?;
    let (counts, zero) = (inputs::variables(run, access.index)?, run.cx.zero);
    let first = |atom| (counts.contains(&atom) && run.loops.contains_key(&atom)).then_some(zero);
    require(run.cx.algebra.substitute(wrong, &first) != Cond::FALSE)?;
    Some((run.cx.algebra.terms.substitute(access.index, &first), Cond::TRUE))
}

fn diagnose(
    run: &mut RunView,
    access: Subscript,
    is_before: bool,
    (furthest, runs): (Term, Cond),
    wrong: Cond,
    example: Example,
) -> Option<Overrun> {
    let Subscript { at, index, length, path, .. } = access;
    let inputs = inputs::of(run, &[furthest, if is_before { run.cx.zero } else { length }])?;
    let is_vouched = |&input: &Term| {
        run.owner(input).is_some_and(|owner| parts::is_slot(run, owner)) || guards::is_checked_for_each(run, at, input)
    };
    require(!inputs.iter().any(is_vouched))?;
    let algebra = &mut run.cx.algebra;
    let excess = if is_before { algebra.terms.scale(furthest, -1) } else { algebra.terms.sub(furthest, length) };
    let excess = algebra.terms.shift(excess, i64::from(!is_before));
    let (exceeds, far) = (algebra.within(excess, Range::at_least(1)), algebra.within(excess, Range::at_least(FAR)));
    let (roomy, terms) = (inputs::all_within(run, &inputs, ROOMY), [index, length, furthest]);
    let (roomy_wrong, on_inputs) = (run.cx.and(wrong, roomy), run.on_arguments(path));
    let roomy_path = [roomy, runs].into_iter().fold(on_inputs, |all, cond| run.cx.and(all, cond));
    let is_fixed = run.cx.literal(furthest).is_some();
    let usual =
        if is_fixed && !inputs.is_empty() && !is_before { None } else { examples::find(run, roomy_wrong, &terms) };
    let (safe, far) = (run.cx.without(roomy_path, exceeds), run.cx.and(roomy_path, far));
    let is_certain = run.cx.implies(path, wrong) && (is_fixed || usual.is_some());
    let (kind, guard): (fn(Witness) -> Overrun, _) = if is_certain {
        (Overrun::Certain, None)
    } else if let Some(&datum) = inputs.iter().find(|&&input| run.is_datum(input)) {
        // An index from the data may have been checked by any earlier loop, but a check that is one off is a slip.
        let guard = guards::first_test(run, at, |run, _, term| {
            inputs::variables(run, term).is_some_and(|own| own.contains(&datum))
        });
        if run.cx.algebra.range_under(excess, path).high != 1 || guard.is_none() {
            return Some(Overrun::Datum(datum, is_before));
        }
        (Overrun::Slight, guard)
    } else if usual.is_none() {
        (Overrun::Short, guards::expects_short(run, at, &inputs, is_fixed && run.cx.literal(furthest) != Some(0)))
    } else if are_tied(run, on_inputs, furthest, length) && examples::none_exists(run, safe, &[furthest, length]) {
        (Overrun::Usual, None)
    } else if (run.cx.literal(length).is_some() || are_tied(run, on_inputs, furthest, length))
        && examples::none_exists(run, far, &[length, furthest])
    {
        (Overrun::Slight, guards::check_of(run, at, &inputs))
    } else {
        let guard = |&input| run.is_size(input).then(|| guards::is_type_checked(run, at, run.child(input)))?;
        (Overrun::Unrelated, inputs.iter().map(guard).collect::<Option<Vec<_>>>().and_then(|all| all.into_iter().max()))
    };
    let evaluation = run.cx.algebra.terms.atoms(&[length]).into_iter().find_map(|atom| calls::evaluation(run, atom));
    let example = usual.unwrap_or(example);
    // An index may end at a constant, and get there only for some inputs.
    let needed = (!is_certain && inputs.is_empty()).then(|| iterations::needed_for(run, index, &example)).flatten();
    let needed = needed.map(|needed| run.cx.restrict(needed, on_inputs));
    let deciding = needed.and_then(|needed| inputs::deciding(run, needed)).filter(|deciding| !deciding.is_empty());
    let is_general = deciding.is_none();
    let example = needed
        .zip(deciding.as_ref())
        .and_then(|(needed, own)| examples::of_case(run, on_inputs, needed, own))
        .unwrap_or(example);
    let (exceeds, inputs) = needed.zip(deciding).unwrap_or((exceeds, inputs));
    Some(
        match (
            kind(Witness { access, is_before, furthest, runs, exceeds, inputs, example, guard, is_general }),
            evaluation,
        ) {
            (Overrun::Short(witness) | Overrun::Unrelated(witness), Some(call)) => Overrun::Callback(witness, call),
            (overrun, _) => overrun,
        },
    )
}

/// Whether all that a length rests on also decides an index, or is compared with what does.
fn are_tied(run: &mut RunView, path: Cond, index: Term, length: Term) -> bool {
    let [Some(driving), Some(own)] = [index, length].map(|term| inputs::of(run, &[term])) else { return false };
    let ties = inputs::ties(run, path);
    let is_kin = |a: Term, b: Term| a == b || (run.is_size(a) && run.is_size(b) && run.owner(a) == run.owner(b));
    let is_tied = |variable: Term, others: &[Term]| {
        others.iter().any(|&other| {
            is_kin(variable, other) || ties.iter().any(|tie| tie.contains(&variable) && tie.contains(&other))
        })
    };
    driving.iter().all(|&variable| is_tied(variable, &own))
        && (driving.is_empty() || own.iter().all(|&variable| is_tied(variable, &driving)))
}

/// The most that can be said of a fault in one case of several: an option or an ordinary type has to choose it.
/// A container may also choose its block by the very numbers that size it.
fn severity_of_case(run: &mut RunView, access: Subscript) -> Option<Severity> {
    let Subscript { case, path, object, length, .. } = access;
    let sizing = matches!(run.cx.origin(object), Origin::Heap { .. }).then(|| inputs::of(run, &[length])).flatten();
    let mut severity = if case == Cond::TRUE { Severity::Error } else { Severity::Warning };
    for &term in run.tested(case).iter() {
        match run.cx.op(term) {
            Some(Op::TypeOf) if is_far_fetched(run, term, path) => return None,
            Some(Op::TypeOf | Op::LogicalAt) if run.is_param(run.child(term)) => {}
            _ if inputs::of(run, &[term]).zip(sizing.as_ref()).is_some_and(|(own, all)| own == *all) => {}
            _ => severity = Severity::Note,
        }
    }
    Some(severity)
}

/// Whether a case is only that of an odd argument that is converted, as a list is that thereby loses its `dim`.
fn is_far_fetched(run: &mut RunView, code: Term, path: Cond) -> bool {
    let (object, types) = (run.cx.foreign(run.child(code), Role::Object), guards::types_under(run, code, path));
    let is_converted = calls::last_on(run, run.last(), &[Operation::Coerce], object).is_some();
    !types.iter().any(|ty| if is_converted { Type::ATOMIC } else { Type::VECTORS }.contains(ty))
}

impl Witness {
    /// Whether a block is sized by one product and filled to another, which has all factors but one in common with it.
    pub fn mixes_counts(&self, run: &mut RunView) -> bool {
        let end = run.cx.algebra.terms.shift(self.furthest, 1);
        let [filled, sized] = [end, self.access.length].map(|term| run.cx.algebra.terms.monomials(term));
        let ([(filled, 1)], [(sized, 1)]) = (&filled[..], &sized[..]) else { return false };
        let is_block = matches!(run.cx.origin(self.access.object), Origin::Heap { .. });
        is_block
            && sized.len() > 1
            && filled.len() == sized.len()
            && filled.iter().filter(|it| !sized.contains(it)).count() == 1
    }

    /// With `is_definite`, what is more than a note is stated as a fact, without an example or a condition.
    pub fn draft(&self, run: &mut RunView, rule: &'static str, severity: Severity, is_definite: bool) -> Option<Draft> {
        let (Subscript { at, object, index, length, .. }, access) = (self.access, self.access);
        let of_case = severity_of_case(run, access)?;
        let severity = if run.supposed.is_fastest { Severity::Note } else { severity };
        let severity =
            Some(severity.max(of_case)).filter(|&it| it != Severity::Note || !report::has(run, rule, object))?;
        let is_plain = severity == Severity::Error && self.inputs.is_empty() && values::is_local(run, object, at);
        let turning = [&self.inputs[..], &inputs::variables(run, index)?].concat();
        let reach = if is_plain { Reachability::Sure } else { reach::of(run, at, &turning) };
        let severity = reach.allows(severity).filter(|_| reach == Reachability::Sure || of_case != Severity::Note)?;
        let (is_definite, exceeds) =
            (is_definite && self.is_general && severity != Severity::Note, run.cx.and(self.exceeds, self.runs));
        let when = if is_definite { None } else { naming::when(run, at, exceeds, reach) };
        let (name, verb) = (naming::object(run, object), if access.is_span { "accessed" } else { access.verb() });
        let side = if self.is_before { "before its start" } else { "past its end" };
        let message = match is_definite {
            true => format!("{name} is {verb} {side}"),
            false => format!("{name} may be {verb} {side}{}", naming::instance(run, &self.example, &self.inputs)),
        };
        let (reached, size) = (naming::text(run, self.furthest), naming::text(run, length));
        let label = match () {
            _ if access.in_bytes && self.is_before => format!("it starts at an offset of {reached} bytes"),
            _ if access.in_bytes => format!("it goes {reached} bytes into a block of {size}"),
            _ if self.is_before || size == format!("length({})", name.trim_matches('`')) => {
                format!("the index reaches {reached}")
            }
            _ => format!("the index reaches {reached}, but the length is {size}"),
        };
        let label = Some(label).filter(|label| label.len() <= LONGEST_LABEL);
        let draft = Draft::new(rule, severity, run.site(at), message).about(object);
        Some(Draft { when, label, is_shaky: reach == Reachability::Shaky, ..draft.let_through(run, self.guard) })
    }
}
