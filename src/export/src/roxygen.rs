//! `@param` and `@return` text for each routine. It reads the same with roxygen's Markdown on or off.

use crate::names::slug;
use crate::shapes::{element_name, is_sized};
use itertools::Itertools;
use sextant_driver::{Report, RoutineReport, plain};
use sextant_shape::{Direction, Form, Handling, RCode, Shape, Type, Usage, notation, quoted};
use std::collections::BTreeSet;

/// A longer condition or shape would bury the rest.
const MAX_CODE_WIDTH: usize = 160;
/// What lies deeper is given in the notation.
const MAX_DEPTH: usize = 2;

pub fn blocks(report: &Report) -> String {
    report.routines.iter().map(block).join("\n")
}

fn block(routine: &RoutineReport) -> String {
    let mut lines = Vec::new();
    let params = routine.params.as_deref().unwrap_or_default();
    // A condition goes with the last parameter that it names.
    let owner = |code: &RCode| params.iter().rposition(|param| code.names().any(|name| name == param.name));
    let conditions: Vec<_> = routine.conditions().map(|it| (owner(it), it)).collect();
    for (position, param) in params.iter().enumerate() {
        let own = conditions.iter().filter(|(owner, _)| *owner == Some(position)).map(|(_, code)| *code);
        lines.extend(tagged(&format!("@param {}", slug(&param.name)), param_lines(routine, param, own.collect())));
    }
    lines.extend(tagged("@return", result_lines(routine)));
    let lines: String = lines.iter().map(|line| format!("#' {line}\n")).collect();
    format!("# {}\n{lines}", plain(routine.label()))
}

fn tagged(tag: &str, lines: Vec<String>) -> Vec<String> {
    let lines = lines.into_iter().enumerate();
    lines.map(|(index, line)| if index == 0 { format!("{tag} {line}") } else { format!("  {line}") }).collect()
}

/// R code in Rd. A backtick could start code that roxygen runs, so a name loses its own.
fn code(text: &(impl ToString + ?Sized)) -> String {
    let text = plain(&text.to_string()).replace('`', "'").replace('@', "@@");
    let is_simple = !text.contains(['\\', '{', '}', '\'', '#']) && text.matches('"').count().is_multiple_of(2);
    let escaped = text.replace('\\', "\\\\").replace('%', "\\%").replace('{', "\\{").replace('}', "\\}");
    format!("\\{}{{{escaped}}}", if is_simple { "code" } else { "verb" })
}

fn string(text: &str) -> String {
    code(&quoted(text).replace('`', "\\x60"))
}

/// Such as `a, b or c`.
fn series(items: impl IntoIterator<Item = String>, word: &str) -> String {
    let mut items: Vec<String> = items.into_iter().collect();
    let last = items.pop().unwrap_or_default();
    if items.is_empty() { last } else { format!("{} {word} {last}", items.join(", ")) }
}

fn sentence(text: &str) -> String {
    let mut characters = text.chars();
    characters.next().map(|first| first.to_ascii_uppercase()).into_iter().chain(characters).chain(['.']).collect()
}

fn with_article(noun: &str) -> String {
    format!("{} {noun}", if noun.starts_with(['a', 'e', 'i', 'o', 'u', 'S']) { "an" } else { "a" })
}

fn param_lines(routine: &RoutineReport, param: &Usage, conditions: Vec<&RCode>) -> Vec<String> {
    let types =
        series(param.types.iter().map(|&ty| if ty == Type::Null { code("NULL") } else { ty.name().into() }), "or");
    let noun = match param.form {
        Some(Form::Scalar) => "a single value",
        Some(Form::Vector) => "a vector",
        Some(Form::Matrix) => "a matrix",
        Some(Form::Array) => "an array",
        None => "an object",
    };
    let mut lines = vec![sentence(&match param.handling {
        _ if types.is_empty() => noun.into(),
        _ if param.coerced => format!("{noun}, which is coerced to {types}"),
        Some(Handling::Tests) => format!("{noun}, with a case of its own for type {types}"),
        _ => format!("{noun} of type {types}"),
    })];
    if !param.strings.is_empty() {
        lines.push(format!("It is compared with {}.", series(param.strings.iter().map(|it| string(it)), "and")));
    }
    let parts: Vec<String> = param.parts.iter().map(|part| code(&part.name)).collect();
    lines.extend((!parts.is_empty()).then(|| format!("The routine reads {}.", series(parts, "and"))));
    let is_mutated = routine.effects.iter().flat_map(|effects| effects.changed());
    let is_mutated = is_mutated.filter_map(|object| object.names().next()).any(|name| name == param.name);
    lines.extend(match param.direction {
        Some(Direction::Output) => Some("It receives output.".into()),
        Some(Direction::Both) => Some("It is read, and receives output.".into()),
        Some(Direction::Unused) => Some("It isn't used.".into()),
        _ => is_mutated.then(|| "It may be changed in place.".into()),
    });
    let said = RCode::Name(param.name.clone()).has_type(&param.types);
    let (short, long): (Vec<_>, Vec<_>) =
        conditions.into_iter().filter(|it| **it != said || param.coerced).partition(|it| it.width() <= MAX_CODE_WIDTH);
    lines.extend(short.iter().map(|condition| format!("Requires {}.", code(condition))));
    lines.extend((!long.is_empty()).then(|| "Further conditions apply, which are too long to give here.".into()));
    lines
}

fn result_lines(routine: &RoutineReport) -> Vec<String> {
    let Some(shapes) = &routine.returns else {
        let arguments = "A list of the arguments, as the routine left them.";
        return vec![if routine.interface.returns_object() { "Not known." } else { arguments }.into()];
    };
    let mut lines = alternatives(shapes, 0);
    let text = lines.join(" ");
    // Not all of a shape is told, so the text decides which numbers need a word.
    let words = text.split(|character: char| !character.is_alphanumeric() && !"._".contains(character));
    let numbers: BTreeSet<&str> = words.filter(|&word| RCode::Name(word.into()).is_number()).collect();
    if !numbers.is_empty() {
        let verb = if numbers.len() == 1 { "depends" } else { "depend" };
        lines.push(format!("Here {} {verb} on the data.", series(numbers.into_iter().map(code), "and")));
    }
    lines
}

fn alternatives(shapes: &[Shape], depth: usize) -> Vec<String> {
    // As in the notation: if one alternative has no condition, the others' would mislead.
    let has_conditions = shapes.len() > 1 && shapes.iter().all(|shape| shape.when.is_some());
    let is_shown = |when: &&RCode| has_conditions && when.width() <= MAX_CODE_WIDTH;
    let mut each =
        shapes.iter().map(|it| described(it, it.when.as_ref().filter(is_shown), depth)).unique().collect_vec();
    match each.len() {
        0 => vec!["Nothing: it always raises an error.".into()],
        1 => each.remove(0),
        _ => listed("One of these:", "itemize", each.into_iter().flat_map(|lines| tagged("\\item", lines))),
    }
}

fn listed(opening: &str, list: &str, items: impl Iterator<Item = String>) -> Vec<String> {
    [opening.into(), format!("\\{list}{{")].into_iter().chain(items).chain(["}".into()]).collect()
}

fn described(shape: &Shape, when: Option<&RCode>, depth: usize) -> Vec<String> {
    let when = when.map(|when| format!(", only if {}", code(when))).unwrap_or_default();
    if let Some(object) = &shape.is {
        return vec![sentence(&format!("the value of {}{when}", code(object)))];
    }
    let mut lines = vec![sentence(&(outline(shape) + &when))];
    let known = |texts: &Option<Vec<Option<String>>>| {
        texts.as_ref()?.iter().map(|it| it.as_deref().map(string)).collect::<Option<Vec<_>>>()
    };
    let names = known(&shape.names).filter(|names| shape.elements.is_none() && !names.is_empty());
    lines.extend(names.map(|names| format!("Its names are {}.", series(names, "and"))));
    for (name, values) in &shape.attributes {
        let strings = if let [only] = &values[..] { known(&only.strings).filter(|it| !it.is_empty()) } else { None };
        let value = strings.map_or_else(|| brief(values), |strings| series(strings, "and"));
        lines.push(format!("Its {} {} is {value}.", if shape.s4 { "slot" } else { "attribute" }, string(name)));
    }
    if let Some(copies) = &shape.copies {
        let except = series(copies.except.iter().map(|name| string(name)), "and");
        let except = if except.is_empty() { except } else { format!(", apart from {except}") };
        lines.push(format!("It keeps the attributes of {}{except}.", code(&copies.from)));
    }
    match (&shape.elements, &shape.each) {
        (Some(elements), _) if !elements.is_empty() => {
            let items = elements.iter().enumerate().flat_map(|(position, element)| {
                let name = match element_name(shape, position) {
                    Some(name) if slug(name) == name => code(name),
                    Some(name) => string(name),
                    None => code(&format!("[[{}]]", position + 1)),
                };
                let mut lines = if depth < MAX_DEPTH { alternatives(element, depth + 1) } else { vec![brief(element)] };
                lines[0].insert_str(0, &format!("\\item{{{name}}}{{"));
                lines.last_mut().into_iter().for_each(|last| last.push('}'));
                lines.into_iter().enumerate().map(|(at, line)| if at == 0 { line } else { format!("  {line}") })
            });
            lines.extend(listed("Its elements are:", "describe", items));
        }
        (None, Some(each)) if !each.is_empty() => lines.push(format!("Each element is {}.", brief(each))),
        _ => {}
    }
    lines
}

/// In words if that takes few, and else in the notation.
fn brief(shapes: &[Shape]) -> String {
    let is_simple =
        |it: &Shape| it.is.is_none() && it.elements.is_none() && it.each.is_none() && it.attributes.is_empty();
    let text = notation(shapes);
    if !shapes.is_empty() && (shapes.iter().all(is_simple) || text.len() > MAX_CODE_WIDTH) {
        return series(shapes.iter().map(outline).dedup(), "or");
    }
    code(&text)
}

/// The type, the class and the size.
fn outline(shape: &Shape) -> String {
    if let Some(object) = &shape.is {
        return format!("the value of {}", code(object));
    }
    let extents = shape.dim.as_deref().unwrap_or_default();
    let form = match extents.len() {
        0 => "vector",
        2 => "matrix",
        _ => "array",
    };
    let mut text = match (shape.ty, &shape.type_of) {
        (Some(Type::Null), _) => return code("NULL"),
        (Some(Type::List), _) if extents.is_empty() => "a list".into(),
        (Some(Type::ExternalPtr), _) => "an external pointer".into(),
        (Some(Type::Closure | Type::Builtin | Type::Special), _) => "a function".into(),
        (Some(Type::Language), _) => "a call".into(),
        (Some(Type::S4), _) => "an S4 object".into(),
        (Some(ty @ (Type::Environment | Type::Symbol | Type::Pairlist)), _) => with_article(ty.name()),
        (Some(ty), _) if ty.is_sized() => with_article(&format!("{} {form}", ty.name())),
        (Some(ty), _) => format!("an object of type {}", code(ty.name())),
        (None, Some(object)) => format!("an object with the type of {}", code(object)),
        (None, None) if shape.s4 => "an S4 object".into(),
        (None, None) => "an object of unknown type".into(),
    };
    let size = |size: &Option<RCode>| size.as_ref().map_or("an unknown number".into(), code);
    let mut facts = Vec::new();
    match (extents, &shape.length) {
        ([], Some(length)) if is_sized(shape) != Some(false) => facts.push(format!("of length {}", code(length))),
        ([], _) => {}
        _ => facts.push(format!("of extents {}", extents.iter().map(size).join(" by "))),
    }
    let class = shape.class.iter().flatten().map(|name| name.as_deref().map_or("one that isn't known".into(), string));
    facts.extend(shape.class.as_ref().map(|_| format!("of class {}", series(class, "and"))));
    if !facts.is_empty() {
        text += &format!("{} {}", if shape.ty.is_none() { "," } else { "" }, facts.join(" and "));
    }
    text
}
