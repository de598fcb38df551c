//! Contracts as text, the same in both fronts.

use crate::text::{place, plain};
use crate::{Effects, HandleKind, LocalReport, RoutineReport};
use sextant_shape::{Direction, Form, HandleAction, HandleUse, Handling, LengthGroup, Usage, notation};

/// More would bury the names in a signature.
const MAX_SIGNATURE_TYPES: usize = 4;
/// More would bury the signatures in a package's report.
const MAX_BRIEF_CONDITIONS: usize = 3;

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
    words.into_iter().flatten().filter(|word| !word.is_empty()).collect::<Vec<_>>().join(separator)
}

/// Such as `by a, b`, or nothing if there are no items.
fn listed(label: &str, items: &[String]) -> Option<String> {
    (!items.is_empty()).then(|| format!("{label} {}", items.join(", ")))
}

fn labelled(label: &str, value: &Option<String>) -> Option<String> {
    listed(label, value.as_slice())
}

fn quoted(texts: &[String]) -> Vec<String> {
    texts.iter().map(|text| serde_json::Value::from(text.as_str()).to_string()).collect()
}

/// A parameter in a signature, such as `n: as integer scalar` or `y: out double[n[[1]]]`.
pub(crate) fn brief_param(param: &Usage) -> String {
    let mut types = param.types.iter().take(MAX_SIGNATURE_TYPES).cloned().collect::<Vec<_>>().join("|");
    if param.types.len() > MAX_SIGNATURE_TYPES {
        types += "|...";
    }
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
pub fn usage_lines(usage: &Usage) -> Vec<String> {
    let verb = usage.handling.map(|handling| match handling {
        Handling::Checks => "checks for",
        Handling::Coerces => "coerces to",
        Handling::Assumes => "assumes",
        Handling::Tests => "tests for",
    });
    let verb = verb.filter(|_| !usage.types.is_empty());
    let facts = [
        Some(joined([verb.map(String::from), Some(usage.types.join("|"))], " ")),
        (usage.coerced && usage.handling != Some(Handling::Coerces)).then(|| "coerced".into()),
        usage.form.map(|form| form_word(form).into()),
        usage.direction.map(|direction| direction_word(direction).into()),
        labelled("extent", &usage.extent),
        listed("compared with", &quoted(&usage.strings)),
    ];
    let facts = Some(joined(facts, "; ")).filter(|facts| !facts.is_empty());
    let parts = usage.parts.iter().flat_map(usage_lines).map(|line| format!("  {line}"));
    std::iter::once(plain(&named(&usage.name, facts.as_deref().unwrap_or("any")))).chain(parts).collect()
}

/// Such as `length(x) == length(y); length(.result) == 2 * length(x)`.
pub fn length_group_line(group: &LengthGroup) -> String {
    let (equal, related): (Vec<_>, Vec<_>) = group.members.iter().partition(|member| member.equals == group.base);
    let others = equal.iter().map(|member| &member.size).filter(|&size| *size != group.base);
    let chain: Vec<&str> = std::iter::once(&group.base).chain(others).map(String::as_str).collect();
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
    let origin = pointer.allocator.as_ref().map(|allocator| {
        let place = place(pointer.file.as_deref(), pointer.line, None).map(|place| format!("({place})"));
        joined([Some(format!("from {allocator}")), place], " ")
    });
    let unless_null = |value: &Option<String>| value.clone().filter(|value| value != "NULL");
    let facts = [
        pointer.c_type.clone(),
        origin,
        labelled("tag", &unless_null(&pointer.tag)),
        labelled("protects", &unless_null(&pointer.protected)),
        labelled("finalizer", &pointer.finalizer),
        labelled("freed with", &pointer.deallocator),
    ];
    let subject = joined([Some(format!("{verb} pointer")), handle.object.clone()], " ");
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

pub fn effect_lines(effects: &Effects) -> Vec<String> {
    let said = |verdict: Option<bool>, yes: &str, perhaps: &str| match verdict {
        Some(true) => Some(yes.to_owned()),
        Some(false) => None,
        None => Some(perhaps.to_owned()),
    };
    let mut messages = quoted(&effects.messages);
    messages.extend(effects.more_messages.map(|more| format!("and {more} more")));
    let lines = [
        listed("mutates", &effects.mutates),
        listed("may return", &effects.returns_arguments),
        said(effects.evaluates_r, "evaluates R code", "may evaluate R code"),
        said(effects.uses_rng, "uses the RNG", "may use the RNG"),
        listed("calls out of view through", &effects.unseen),
        Some(if effects.may_error == Some(false) { "raises no error" } else { "may raise an error" }.into()),
    ];
    let messages = messages.into_iter().map(|message| format!("  {message}"));
    lines.into_iter().flatten().chain(messages).map(|line| plain(&line)).collect()
}

fn local_line(local: &LocalReport) -> String {
    let place = place(local.file.as_deref(), local.line, None).map(|place| format!(" ({place})")).unwrap_or_default();
    plain(&format!("local {} in {}{place}: {}", local.variable, local.scope, notation(&local.shapes)))
}

/// What goes under a signature. Without `details`, only what a caller can get wrong or must clean up.
pub fn contract_lines(routine: &RoutineReport, details: bool) -> Vec<String> {
    let conditions = routine.requires.iter().chain(&routine.requires_each);
    let mut requires: Vec<String> = conditions.map(|condition| plain(&format!("requires {condition}"))).collect();
    let mut lines = Vec::new();
    if details {
        lines.extend(routine.params.iter().flatten().flat_map(usage_lines));
        lines.append(&mut requires);
        lines.extend(routine.related_lengths.iter().map(|group| format!("lengths {}", length_group_line(group))));
        lines.extend(routine.handles.iter().map(handle_line));
        lines.extend(routine.effects.iter().flat_map(effect_lines));
    } else {
        if requires.len() > MAX_BRIEF_CONDITIONS + 1 {
            let more = requires.split_off(MAX_BRIEF_CONDITIONS).len();
            requires.push(format!("requires {more} more conditions"));
        }
        lines.append(&mut requires);
        lines.extend(routine.handles.iter().filter(|handle| handle.action != HandleAction::Uses).map(handle_line));
        lines.extend(routine.effects.iter().filter_map(|effects| Some(plain(&listed("mutates", &effects.mutates)?))));
    }
    lines.extend(routine.locals.iter().flatten().map(local_line));
    lines.into_iter().map(|line| format!("  {line}")).collect()
}
