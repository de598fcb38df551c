//! Contracts as text, the same in both fronts.

use crate::text::{bracketed_place, plain};
use crate::{Effects, HandleKind, LocalReport, RoutineReport};
use itertools::Itertools;
use sextant_rflow::Guarantee;
use sextant_shape::{
    Direction, Form, HandleAction, HandleUse, Handling, LengthGroup, RCode, Type, Usage, Word, notation,
};
use std::fmt::Display;

/// One word that stands for several types in a signature. The first that fits takes its types.
const FAMILIES: [(&str, &[Type]); 5] = [
    ("vector", Type::VECTORS),
    ("vector", &[Type::Logical, Type::Integer, Type::Double, Type::Complex, Type::Character, Type::Raw, Type::List]),
    ("atomic", Type::ATOMIC),
    ("list", Type::LISTS),
    ("function", Type::FUNCTIONS),
];
/// More would bury the names in a signature.
const MAX_SIGNATURE_TYPES: usize = 4;
/// More would bury the signatures in a package's report.
const MAX_BRIEF_CONDITIONS: usize = 3;
const MAX_BRIEF_WIDTH: usize = 140;

fn form_word(form: Form) -> &'static str {
    match form {
        Form::Scalar => "scalar",
        Form::Vector => "vector",
        Form::Matrix => "matrix",
        Form::Array => "array",
    }
}

fn direction_word(direction: Direction) -> &'static str {
    match direction {
        Direction::Input => "in",
        Direction::Output => "out",
        Direction::Both => "in-out",
        Direction::Unused => "unused",
    }
}

fn named(name: &str, description: &str) -> String {
    if description.is_empty() { name.into() } else { format!("{name}: {description}") }
}

fn joined(words: impl IntoIterator<Item = Option<String>>, separator: &str) -> String {
    words.into_iter().flatten().filter(|word| !word.is_empty()).join(separator)
}

/// Such as `by a, b`, or nothing if there are no items.
fn listed(label: &str, items: &[impl Display]) -> Option<String> {
    (!items.is_empty()).then(|| format!("{label} {}", joined(items.iter().map(|item| Some(item.to_string())), ", ")))
}

fn labelled(label: &str, value: &Option<impl Display>) -> Option<String> {
    listed(label, value.as_slice())
}

fn quoted(texts: &[String]) -> Vec<String> {
    texts.iter().map(|text| sextant_shape::quoted(text)).collect()
}

fn brief_types(types: &[Type]) -> String {
    let (mut words, mut others) = (Vec::new(), types.to_vec());
    for (family, members) in FAMILIES {
        if members.iter().all(|member| others.contains(member)) {
            others.retain(|ty| !members.contains(ty));
            words.push(family);
        }
    }
    words.extend(others.into_iter().map(Type::name));
    if words.len() > MAX_SIGNATURE_TYPES {
        words.truncate(MAX_SIGNATURE_TYPES);
        words.push("...");
    }
    words.join("|")
}

/// A parameter in a signature, such as `n: as integer scalar` or `y: out double[n[[1]]]`.
pub(crate) fn brief_param(param: &Usage) -> String {
    let types = brief_types(&param.types);
    let extent = param.extent.as_ref().filter(|_| param.direction.is_some());
    let form = param.form.filter(|&form| form != Form::Vector && extent.is_none());
    let words = [
        param.direction.map(|direction| direction_word(direction).into()),
        (param.coerced && !types.is_empty()).then(|| "as".into()),
        Some(types + &extent.map(|extent| format!("[{extent}]")).unwrap_or_default()),
        form.map(|form| form_word(form).into()),
    ];
    named(&param.name, &joined(words, " "))
}

/// A line for a parameter, and indented ones for its parts.
pub fn usage_lines(usage: &Usage<impl Default + Display>) -> Vec<String> {
    let verb = usage.handling.map(|handling| match handling {
        Handling::Checks => "checks for",
        Handling::Coerces => "coerces to",
        Handling::Assumes => "assumes",
        Handling::Tests => "tests for",
    });
    let verb = verb.filter(|_| !usage.types.is_empty());
    let facts = [
        Some(joined([verb.map(String::from), Some(Type::union(&usage.types))], " ")),
        (usage.coerced && usage.handling != Some(Handling::Coerces)).then(|| "coerced".into()),
        usage.form.map(|form| form_word(form).into()),
        usage.direction.map(|direction| direction_word(direction).into()),
        labelled("extent", &usage.extent),
        listed("compared with", &quoted(&usage.strings)),
    ];
    let facts = Some(joined(facts, "; ")).filter(|facts| !facts.is_empty());
    let parts = usage.parts.iter().flat_map(usage_lines).map(|line| format!("  {line}"));
    std::iter::once(plain(&named(&usage.name.to_string(), facts.as_deref().unwrap_or("any")))).chain(parts).collect()
}

/// Such as `length(x) == length(y); length(.result) == 2 * length(x)`.
pub fn length_group_line(group: &LengthGroup) -> String {
    let (equal, related): (Vec<_>, Vec<_>) = group.members.iter().partition(|member| member.equals == group.base);
    let others = equal.iter().map(|member| &member.size).filter(|&size| *size != group.base);
    let chain: Vec<String> = std::iter::once(&group.base).chain(others).map(RCode::to_string).collect();
    let chain = (chain.len() > 1).then(|| chain.join(" == "));
    let related = related.iter().map(|member| Some(format!("{} == {}", member.size, member.equals)));
    plain(&joined(std::iter::once(chain).chain(related), "; "))
}

pub fn handle_line(handle: &HandleUse) -> String {
    let pointer = &handle.pointer;
    let verb = match handle.action {
        HandleAction::Makes => "makes",
        HandleAction::Uses => "uses",
        HandleAction::Releases => "releases",
    };
    let place = bracketed_place(pointer.file.as_deref(), pointer.line);
    let facts = [
        pointer.c_type.clone(),
        pointer.allocator.as_ref().map(|allocator| format!("from {allocator}{place}")),
        labelled("tag", &pointer.tag),
        labelled("protects", &pointer.protected),
        labelled("finalizer", &pointer.finalizer),
        labelled("freed with", &pointer.deallocator),
    ];
    let subject = joined([Some(format!("{verb} pointer")), handle.object.as_ref().map(RCode::to_string)], " ");
    plain(&named(&subject, &joined(facts, ", ")))
}

pub fn handle_kind_lines(kind: &HandleKind) -> Vec<String> {
    let title = Some(joined([kind.c_type.clone(), labelled("tag", &kind.tag)], ", ")).filter(|title| !title.is_empty());
    let facts = [
        listed("from", &kind.allocators),
        listed("freed with", &kind.deallocators),
        listed("made by", &kind.made_by),
        listed("used by", &kind.used_by),
        listed("released by", &kind.released_by),
    ];
    let title = title.map_or("handles of no known kind".into(), |title| format!("handle {title}"));
    let facts = facts.into_iter().flatten().map(|fact| format!("  {fact}"));
    std::iter::once(title).chain(facts).map(|line| plain(&line)).collect()
}

fn mutation_lines(effects: &Effects) -> impl Iterator<Item = String> {
    let possible = effects.may_mutate.as_deref().unwrap_or_default();
    [listed("mutates", &effects.mutates), listed("may mutate", possible)].into_iter().flatten()
}

pub fn effect_lines(effects: &Effects) -> Vec<String> {
    let said = |verdict: Option<bool>, yes: &str, perhaps: &str| match verdict {
        Some(true) => Some(yes.to_owned()),
        Some(false) => None,
        None => Some(perhaps.to_owned()),
    };
    let mut messages = quoted(&effects.messages);
    messages.extend(effects.more_messages.map(|more| format!("and {more} more")));
    let lines = [
        listed("may return", &effects.returns_arguments),
        said(effects.evaluates_r, "evaluates R code", "may evaluate R code"),
        said(effects.uses_rng, "uses the RNG", "may use the RNG"),
        listed("calls out of view through", &effects.unseen),
        Some(if effects.may_error == Some(false) { "raises no error" } else { "may raise an error" }.into()),
    ];
    let messages = messages.into_iter().map(|message| format!("  {message}"));
    mutation_lines(effects).chain(lines.into_iter().flatten()).chain(messages).map(|line| plain(&line)).collect()
}

/// Such as `n: integer[1] = length(x)`.
fn guarantee_text(guarantee: &Guarantee) -> String {
    let at_least = guarantee.min_length.map(|least| format!(">= {least}"));
    let length = guarantee.length.as_ref().map(RCode::to_string).or(at_least);
    let types = Some(brief_types(&guarantee.types)).filter(|types| !types.is_empty());
    let words = [
        Some(types.unwrap_or("any".into()) + &length.map(|length| format!("[{length}]")).unwrap_or_default()),
        guarantee.matrix.then(|| "matrix".into()),
        labelled("=", &guarantee.value),
        (!guarantee.strings.is_empty()).then(|| format!("in ({})", quoted(&guarantee.strings).join(" | "))),
    ];
    named(&guarantee.name, &joined(words, " "))
}

fn passed_lines(passed: &[Guarantee]) -> impl Iterator<Item = String> {
    [(false, "R passes"), (true, "R passes, barring methods,")].into_iter().filter_map(|(is_barring, label)| {
        let texts: Vec<_> = passed.iter().filter(|it| it.barring_methods == is_barring).map(guarantee_text).collect();
        Some(plain(&listed(label, &texts)?))
    })
}

fn local_line(local: &LocalReport) -> String {
    let place = bracketed_place(local.file.as_deref(), local.line);
    plain(&format!("local {} in {}{place}: {}", local.variable, local.scope, notation(&local.shapes)))
}

/// The first few short conditions, without those that the signature shows: a type, or that a scalar isn't empty.
fn brief_conditions<'a>(conditions: impl Iterator<Item = &'a RCode>, params: &[Usage]) -> Vec<String> {
    let shows = |param: &Usage, condition: &RCode| {
        let object = RCode::Name(param.name.clone());
        condition.as_type_test().is_some_and(|test| *test.0 == object)
            || (param.form == Some(Form::Scalar)
                && *condition == Word::AtLeast.of([Word::Length.of([object]), RCode::Whole(1)]))
    };
    let others = conditions.filter(|condition| !params.iter().any(|param| shows(param, condition))).collect_vec();
    let short = others.iter().filter(|condition| condition.width() <= MAX_BRIEF_WIDTH).take(MAX_BRIEF_CONDITIONS);
    let mut shown: Vec<String> = short.map(|condition| condition.to_string()).collect();
    match (others.len() - shown.len(), shown.last_mut()) {
        (0, _) => {}
        (more, Some(last)) => *last += &format!("  # and {more} more"),
        (1, None) => shown.push("a long condition".into()),
        (more, None) => shown.push(format!("{more} long conditions")),
    }
    shown
}

/// What goes under a signature. Without `details`, only what a caller can get wrong or must clean up.
pub fn contract_lines(routine: &RoutineReport, details: bool) -> Vec<String> {
    let params = routine.params.as_deref().unwrap_or_default();
    let conditions = routine.conditions();
    let conditions =
        if details { conditions.map(RCode::to_string).collect() } else { brief_conditions(conditions, params) };
    let requires = conditions.iter().map(|condition| plain(&format!("requires {condition}")));
    let mut lines = Vec::new();
    if details {
        lines.extend(params.iter().flat_map(usage_lines).chain(requires));
        lines.extend(routine.related_lengths.iter().map(|group| format!("lengths {}", length_group_line(group))));
        lines.extend(routine.handles.iter().map(handle_line));
        lines.extend(routine.effects.iter().flat_map(effect_lines));
    } else {
        lines.extend(requires);
        lines.extend(routine.handles.iter().filter(|handle| handle.action != HandleAction::Uses).map(handle_line));
        lines.extend(routine.effects.iter().flat_map(mutation_lines).map(|line| plain(&line)));
    }
    lines.extend(passed_lines(&routine.passed));
    lines.extend(routine.locals.iter().flatten().map(local_line));
    lines.into_iter().map(|line| format!("  {line}")).collect()
}
