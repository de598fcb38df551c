//! The one-line notation for shapes, such as `integer[length(prob), as.integer(n[[1]])]`.

use crate::{Copies, RCode, Shape};

/// A longer condition would bury the shapes, and is left to the full report.
const MAX_CONDITION_WIDTH: usize = 100;

/// Prints the alternatives of a result.
pub fn notation(alternatives: &[Shape]) -> String {
    if alternatives.is_empty() {
        return "never".into();
    }
    // The last needs no condition to be read rightly. If it has none, it is the data that chooses, and the others'
    // conditions would mislead.
    let conditional =
        if alternatives.iter().all(|shape| shape.when.is_some()) { (alternatives.len() - 1).max(1) } else { 0 };
    let printed = alternatives.iter().enumerate().map(|(index, shape)| match &shape.when {
        Some(when) if index < conditional && when.width() <= MAX_CONDITION_WIDTH => {
            format!("{} if {when}", single(shape))
        }
        _ => single(shape),
    });
    let mut distinct: Vec<String> = Vec::new();
    for text in printed {
        if !distinct.contains(&text) {
            distinct.push(text);
        }
    }
    distinct.join(" | ")
}

/// Quotes a string as R would.
pub fn quoted(text: &str) -> String {
    let mut out = String::from('"');
    for character in text.chars() {
        match character {
            '"' | '\\' => out.extend(['\\', character]),
            '\n' => out.push_str("\\n"),
            _ if character.is_control() => out.push_str(&format!("\\u{:04x}", character as u32)),
            _ => out.push(character),
        }
    }
    out + "\""
}

/// A name as R code, in backticks unless it is syntactic.
pub fn identifier(name: &str) -> String {
    let starts_well = name.strip_prefix('.').unwrap_or(name).starts_with(|first: char| first.is_ascii_alphabetic());
    let plain = name.chars().all(|character| character.is_ascii_alphanumeric() || "._".contains(character));
    if starts_well && plain && !is_reserved(name) {
        return name.into();
    }
    let escaped = quoted(name);
    format!("`{}`", escaped[1..escaped.len() - 1].replace('`', "\\`"))
}

pub(crate) fn is_reserved(name: &str) -> bool {
    matches!(name, "if" | "else" | "repeat" | "while" | "function" | "for" | "next" | "break" | "in" | "TRUE" | "FALSE")
        || matches!(name, "NULL" | "Inf" | "NaN" | "NA" | "NA_integer_" | "NA_real_" | "NA_character_" | "NA_complex_")
}

fn nested(alternatives: &[Shape]) -> String {
    let text = notation(alternatives);
    let is_union = alternatives.len() > 1 && single(&alternatives[0]) != text;
    if is_union { format!("({text})") } else { text }
}

fn single(shape: &Shape) -> String {
    if let Some(source) = &shape.is {
        return source.to_string();
    }
    let details = details(shape);
    let mut text = outline(shape);
    if !details.is_empty() {
        text += &format!(" {{{}}}", details.join(", "));
    }
    match &shape.each {
        Some(each) if shape.elements.is_none() => format!("{text} of {}", nested(each)),
        _ => text,
    }
}

fn outline(shape: &Shape) -> String {
    let head = match (shape.ty, &shape.type_of) {
        (Some(ty), _) => ty.name().into(),
        (None, Some(source)) => format!("typeof({source})"),
        (None, None) if shape.s4 => "object".into(),
        (None, None) => "unknown".into(),
    };
    if let Some(elements) = &shape.elements {
        let printed = elements.iter().enumerate().map(|(index, element)| {
            match shape.names.as_ref().and_then(|names| names.get(index)) {
                Some(Some(name)) if !name.is_empty() => format!("{} = {}", identifier(name), nested(element)),
                Some(None) => format!("? = {}", nested(element)),
                _ => nested(element),
            }
        });
        return format!("{head}({})", printed.collect::<Vec<_>>().join(", "));
    }
    match (&shape.dim, &shape.length) {
        (Some(dim), _) if dim.len() > 1 => format!("{head}[{}]", extents(dim)),
        _ if shape.ty.is_some_and(|ty| !ty.is_sized()) => head,
        (_, Some(length)) => format!("{head}[{length}]"),
        _ if !shape.is_typed() => head,
        _ => format!("{head}[?]"),
    }
}

fn extents(dim: &[Option<RCode>]) -> String {
    dim.iter().map(|extent| extent.as_ref().map_or("?".into(), RCode::to_string)).collect::<Vec<_>>().join(", ")
}

fn strings(values: &[Option<String>]) -> String {
    let printed: Vec<String> = values.iter().map(|value| value.as_deref().map_or("?".into(), quoted)).collect();
    if let [only] = &printed[..] { only.clone() } else { format!("c({})", printed.join(", ")) }
}

fn details(shape: &Shape) -> Vec<String> {
    let mut details = Vec::new();
    if let Some(dim) = shape.dim.as_ref().filter(|dim| dim.len() == 1 || shape.elements.is_some()) {
        details.push(format!("dim = c({})", extents(dim)));
    }
    if let Some(names) = shape.names.as_ref().filter(|_| shape.elements.is_none()) {
        details.push(format!("names = {}", strings(names)));
    }
    if let Some(class) = &shape.class {
        details.push(format!("class = {}", strings(class)));
    }
    for (name, alternatives) in &shape.attributes {
        let value = match &alternatives[..] {
            [Shape { strings: Some(values), .. }] => strings(values),
            _ => nested(alternatives),
        };
        details.push(format!("{} = {value}", identifier(name)));
    }
    details.extend(shape.copies.iter().map(copied));
    details
}

fn copied(copies: &Copies) -> String {
    let source = format!("attributes({})", copies.from);
    if copies.except.is_empty() { source } else { format!("{source} except {}", copies.except.join("/")) }
}
