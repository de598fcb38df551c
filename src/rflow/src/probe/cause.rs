//! Whether the varied argument is what makes a fault's condition true.

use super::amount::Basis;
use super::sample::Sample;
use super::walk::{Arrival, Walk};
use crate::scope::nodes;
use crate::{Condition, Types};
use sextant_frontend::rcode::ast::Node;
use sextant_shape::Type;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Answer {
    /// It is false, or may be.
    No,
    /// It holds, or usual arguments can make it so.
    Open,
    /// It holds because of what is passed at this position.
    Caused(usize),
}

/// The tests of what kind of object something is.
const KINDS: [&str; 5] = ["inherits", "is.array", "is.matrix", "is.null", "typeof"];

/// The position of the argument through which a call meets the condition.
pub fn position(condition: &Condition, arrival: &Arrival) -> Option<usize> {
    // A condition states the fault first, and then the way to it.
    let mut fault = &condition.code;
    while let Some(("&&" | "(", [first, ..])) = fault.call() {
        fault = &first.value;
    }
    let is_own = |&(name, position): &(&str, usize)| condition.culprit == Some(position) || mentions(fault, name);
    let mut passed = Vec::new();
    for param in &condition.params {
        let sample = arrival.arguments.get(param.1)?.0;
        passed.push(Passed { name: param.0, position: param.1, sample, is_own: is_own(param) });
    }
    passed.iter().find(|it| it.is_own && it.sample.is_varied())?;
    let is_refused =
        |&at: &usize| arrival.arguments.get(at).is_some_and(|it| it.0.length.is_varied() && !it.0.length.is(1.0));
    let Answer::Caused(position) = answer(&condition.code, &passed, condition.blames_type) else { return None };
    let slot = passed.iter().position(|it| it.position == position)?;
    // Only numbers can be stored as another type, so the usual value has to be numbers.
    let is_stored = passed[slot].sample.types.1 == Basis::Varied && passed[slot].sample.layout.1 != Basis::Varied;
    let is_sound = |ty: Type| {
        passed[slot].sample.types.0 = ty.into();
        answer(&condition.code, &passed, condition.blames_type) != Answer::Caused(position)
    };
    let is_possible = !(is_stored && condition.blames_type) || Types::REAL.iter().any(is_sound);
    (is_possible && !condition.scalars.iter().any(is_refused)).then_some(position)
}

struct Passed<'a> {
    name: &'a str,
    position: usize,
    sample: Sample<'a>,
    /// The fault itself turns on it.
    is_own: bool,
}

fn mentions(code: &Node, name: &str) -> bool {
    nodes(code).any(|it| it.symbol() == Some(name))
}

fn answer<'a>(code: &'a Node, passed: &[Passed<'a>], blames_type: bool) -> Answer {
    let parts = || code.children().map(|part| answer(part, passed, blames_type));
    match code.call() {
        Some(("&&", _)) => parts().try_fold(Answer::Open, |all, it| (it != Answer::No).then(|| all.max(it))),
        Some(("||" | "(", _)) => parts().max(),
        _ => test(code, passed, blames_type),
    }
    .unwrap_or(Answer::No)
}

fn test<'a>(code: &'a Node, passed: &[Passed<'a>], blames_type: bool) -> Option<Answer> {
    let truth = |change: fn(Sample<'a>) -> Sample<'a>| {
        let mut walk = Walk::new(None, None);
        passed
            .iter()
            .for_each(|it| walk.bind(it.name, change(if it.is_own { it.sample.typical() } else { it.sample })));
        let result = walk.evaluate(code);
        walk.variables.map(|_| result).filter(|it| !it.is_empty() && !it.first.is_missing).map(|it| it.first)
    };
    let odd = truth(|it| it)?;
    if !odd.is_varied() {
        return (odd.truth() != Some(false)).then_some(Answer::Open);
    }
    odd.truth().filter(|&holds| holds)?;
    // The routine will have asked for the class that promises such an attribute.
    if nodes(code).filter_map(Node::call).any(|it| it.0 == "attr") {
        return None;
    }
    let is_of_kind = nodes(code).filter_map(Node::call).any(|it| KINDS.contains(&it.0));
    let is_news = is_of_kind == blames_type && truth(Sample::unvaried).and_then(|it| it.truth()) != Some(true);
    let cause = passed.iter().find(|it| is_news && it.is_own && it.sample.is_varied() && mentions(code, it.name));
    Some(cause.map_or(Answer::Open, |it| Answer::Caused(it.position)))
}
