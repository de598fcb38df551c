//! What one version asks of its arguments, or does to them, that the other doesn't.

use super::results::Misfit;
use super::version::Version;
use crate::shapes::takes_any_type;
use sextant_driver::RoutineStatus;
use sextant_shape::{Answer, Direction, RCode, Type, Usage, implies, quoted};
use std::collections::VecDeque;

/// Each demand of `asking` that a call of `other` needn't meet, worded without a tense.
pub fn demands(asking: &Version, other: &Version) -> Vec<Misfit> {
    // What wasn't seen in the other may have been there all the same.
    let is_fully_read = other.routine.status == RoutineStatus::Analysed;
    let mut found = Vec::new();
    let mut unmet = Vec::new();
    for (code, condition) in asking.routine.conditions().zip(&asking.requires) {
        let answer = implies(&other.requires, condition);
        if answer != Answer::Yes {
            found.push(Misfit { is_certain: answer == Answer::No && is_fully_read, text: format!("requires {code}") });
            unmet.push(condition.clone());
        }
    }
    let others = usages(other);
    for (object, usage) in usages(asking).into_iter().filter(|(_, usage)| !takes_any_type(usage)) {
        let has_type = object.clone().has_type(&usage.types);
        let before = others.iter().find(|(other, _)| *other == object).map(|(_, usage)| usage);
        let is_kept =
            before.is_some_and(|it| !takes_any_type(it) && it.types.iter().all(|it| usage.types.contains(it)));
        let is_told = |conditions: &[RCode]| implies(conditions, &has_type) == Answer::Yes;
        if !is_kept && !is_told(&other.requires) && !is_told(&unmet) {
            let text = format!("reads {} as {}", usage.name, Type::union(&usage.types));
            found.push(Misfit { is_certain: is_fully_read, text });
        }
    }
    found
}

/// The strings that `had` compares an argument with, and `has` doesn't.
pub fn lost_strings(had: &Version, has: &Version) -> Vec<String> {
    let others = usages(has);
    let lost = usages(had).into_iter().filter_map(|(object, usage)| {
        let is_kept = |text: &&String| others.iter().any(|(other, it)| *other == object && it.strings.contains(text));
        let lost: Vec<String> = usage.strings.iter().filter(|text| !is_kept(text)).map(|text| quoted(text)).collect();
        (!lost.is_empty()).then(|| format!("compares {} with {}", usage.name, lost.join(", ")))
    });
    lost.collect()
}

/// The arguments that one version may change in place, and the other leaves alone.
pub fn mutations(changing: &Version, other: &Version) -> Vec<String> {
    let changed = |version: &Version| -> Vec<(RCode, RCode)> {
        let routine = version.routine;
        let is_written = |param: &&Usage| matches!(param.direction, Some(Direction::Output | Direction::Both));
        let written = routine.params.iter().flatten().filter(is_written).map(|param| RCode::Name(param.name.clone()));
        let mutated = routine.effects.iter().flat_map(|effects| effects.changed().cloned());
        mutated.chain(written).map(|code| (version.term(&code), code)).collect()
    };
    let known = changed(other);
    let mut more = changed(changing);
    more.retain(|(object, _)| known.iter().all(|(other, _)| other != object));
    more.dedup();
    more.into_iter().map(|(_, code)| format!("changes {code} in place")).collect()
}

/// The parameters and all their parts, each with the object that it speaks of.
fn usages(version: &Version) -> Vec<(RCode, Usage<RCode>)> {
    let params = version.routine.params.iter().flatten();
    let mut pending: VecDeque<_> = params.map(|param| param.clone().named(RCode::Name(param.name.clone()))).collect();
    let next = || {
        let mut usage = pending.pop_front()?;
        pending.extend(usage.parts.drain(..));
        Some((version.term(&usage.name), usage))
    };
    std::iter::from_fn(next).collect()
}
