//! R code as text, cut and pasted by its syntax tree.

use itertools::Itertools;
use sextant_frontend::rcode::ast::{Kind, Node, Span};

/// The part of a text that a span covers.
pub fn text_at(text: &str, Span { start, end }: Span) -> String {
    let lines = text.lines().zip(1..).skip(start.0 as usize - 1).take_while(|&(_, number)| number <= end.0);
    let parts = lines.map(|(line, number)| {
        let until = if number == end.0 { end.1 as usize - 1 } else { usize::MAX };
        line.chars().take(until).skip(if number == start.0 { start.1 as usize - 1 } else { 0 }).collect()
    });
    parts.collect::<Vec<String>>().join("\n")
}

/// The symbols that stand for variables, unlike those after `$` and `::`, in the order of the text.
pub fn variables(code: &Node) -> Vec<(&str, Span)> {
    let mut found: Vec<_> = match (code.symbol(), code.call()) {
        (Some(name), _) => vec![(name, code.span)],
        (_, Some(("::" | ":::", _))) => Vec::new(),
        (_, Some(("$" | "@", [holder, ..]))) => variables(&holder.value),
        _ => code.children().flat_map(variables).collect(),
    };
    found.sort_by_key(|(_, span)| span.start);
    found
}

pub fn callees(code: &Node) -> Vec<&str> {
    let mut found = Vec::new();
    code.walk(&mut |node| {
        found.extend(node.call().map(|(name, _)| name));
        true
    });
    found
}

pub fn uses_of(variable: &str, code: &str) -> usize {
    Node::parse(code).map_or(0, |code| variables(&code).iter().filter(|(name, _)| *name == variable).count())
}

pub fn is_symbol(code: &str) -> bool {
    Node::parse(code).is_some_and(|code| code.symbol().is_some())
}

/// Whether it is written as `name(...)`.
fn is_prefix_call(code: &Node) -> bool {
    let is_word = |name: &str| name.starts_with(|first: char| first.is_alphabetic() || first == '.');
    code.call().is_some_and(|(name, _)| is_word(name) && !["if", "for", "while", "repeat"].contains(&name))
}

/// Whether it keeps its meaning beside any operator.
fn is_tight(code: &Node) -> bool {
    match code.call() {
        Some((name, _)) => is_prefix_call(code) || ["(", "[", "[[", "$", "@", "::"].contains(&name),
        None => !matches!(code.kind, Kind::Function(..)),
    }
}

/// The code with the variables that `value_of` knows replaced. `None` if it isn't one expression.
pub fn substituted(code: &str, value_of: impl Fn(&str) -> Option<String>) -> Option<String> {
    let tree = Node::parse(code)?;
    let mut free = vec![tree.span];
    tree.walk(&mut |node| {
        free.extend(node.children().filter(|_| is_prefix_call(node)).map(|argument| argument.span));
        true
    });
    let (mut result, mut start) = (String::new(), tree.span.start);
    for (name, span) in variables(&tree) {
        let Some(value) = value_of(name) else { continue };
        result += &text_at(code, Span { start, end: span.start });
        result += &if free.contains(&span) || is_tight(&Node::parse(&value)?) { value } else { format!("({value})") };
        start = span.end;
    }
    Some(result + &text_at(code, Span { start, end: tree.span.end }))
}

/// The usual spelling of a vector that is made empty or missing from literals, such as `numeric(0)` for `2[0]`.
pub fn tidied(code: String) -> String {
    /// The empty vector and the `NA` of the type of some literals, and whether there is at most one.
    fn literals(code: &Node) -> Option<(&'static str, &'static str, bool)> {
        match (&code.kind, code.call()) {
            (Kind::Logical(_), _) => Some(("logical(0)", "NA", true)),
            (Kind::Null, _) => Some(("NULL", "NA", true)),
            (Kind::Integer(_), _) => Some(("integer(0)", "NA_integer_", true)),
            (Kind::Double(_), _) => Some(("numeric(0)", "NA_real_", true)),
            (Kind::String(_), _) => Some(("character(0)", "NA_character_", true)),
            (_, Some(("(" | "-", [only]))) => literals(&only.value),
            (_, Some(("c", all))) => {
                let (empty, missing, _) = all.iter().map(|it| literals(&it.value)).all_equal_value().ok()??;
                Some((empty, missing, false))
            }
            _ => None,
        }
    }
    let tidy = Node::parse(&code).and_then(|tree| match (tree.call()?.0, &tree.children().collect_vec()[..]) {
        ("[", [vector, index]) if index.kind == Kind::Double(Some(0.0)) => Some(literals(vector)?.0),
        ("replace", [vector, index, value]) if index.kind == Kind::Double(Some(1.0)) => {
            literals(vector).filter(|it| it.2 && value.kind == Kind::Logical(None)).map(|it| it.1)
        }
        _ => None,
    });
    tidy.map_or(code, String::from)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_variables_are_replaced_and_operators_keep_their_order() {
        let with = |code, value: &str| substituted(code, |name| (name == "x").then(|| value.into())).unwrap();
        assert_eq!(with("c(\"é\", x = x$x,\n  x[0])", "1:3"), "c(\"é\", x = (1:3)$x,\n  (1:3)[0])");
        assert_eq!(with("-x", "f(y)"), "-f(y)");
        assert_eq!(with("rev(x)", "1:3"), "rev(1:3)");
    }
}
