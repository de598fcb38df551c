//! An owned copy of R code. As in R's own parse tree, operators and control flow are calls.

use super::syntax::{self, Expr};
use serde::{Deserialize, Serialize};

/// What lies deeper is `Broken`, so that readers can recurse.
const DEEPEST_NESTING: usize = 300;

/// A line and a character in it, both from 1.
pub type Position = (u32, u32);

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Span {
    pub start: Position,
    pub end: Position,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Node {
    pub kind: Kind,
    pub span: Span,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Kind {
    Null,
    /// `None` is `NA`, here and below.
    Logical(Option<bool>),
    Integer(Option<i64>),
    Double(Option<f64>),
    Complex,
    /// Also `None` if it has an escape other than a doubled backslash.
    String(Option<Box<str>>),
    Symbol(Box<str>),
    Dots,
    /// An argument that is left out, or a parameter's absent default.
    Missing,
    /// The arguments that another package's pipe adds to a call.
    Piped,
    Call(Callee, Vec<Argument>),
    Function(Vec<Argument>, Box<Node>),
    /// It couldn't be parsed.
    Broken,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Callee {
    Named(Box<str>),
    /// `package::name`.
    Exported(Box<str>, Box<str>),
    Computed(Box<Node>),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Argument {
    pub name: Option<Box<str>>,
    pub value: Node,
}

impl Node {
    /// One expression.
    pub fn parse(text: &str) -> Option<Node> {
        let tree = syntax::parse(text).filter(|tree| !tree.root_node().has_error())?;
        <[Node; 1]>::try_from(statements(Expr::root(&tree, text), text)).ok().map(|[node]| node)
    }

    pub fn symbol(&self) -> Option<&str> {
        if let Kind::Symbol(name) = &self.kind { Some(name) } else { None }
    }

    pub fn string(&self) -> Option<&str> {
        if let Kind::String(text) = &self.kind { text.as_deref() } else { None }
    }

    /// A symbol, or a string that R takes for one.
    pub fn name(&self) -> Option<&str> {
        self.symbol().or(self.string())
    }

    /// The name of the function that it calls, without any package's, and the arguments.
    pub fn call(&self) -> Option<(&str, &[Argument])> {
        match &self.kind {
            Kind::Call(Callee::Named(name) | Callee::Exported(_, name), arguments) => Some((name, arguments)),
            _ => None,
        }
    }

    pub fn children(&self) -> impl Iterator<Item = &Node> {
        let (arguments, other): (&[Argument], _) = match &self.kind {
            Kind::Call(Callee::Computed(other), arguments) | Kind::Function(arguments, other) => {
                (arguments, Some(&**other))
            }
            Kind::Call(_, arguments) => (arguments, None),
            _ => (&[], None),
        };
        arguments.iter().map(|argument| &argument.value).chain(other)
    }

    /// Visits it and what it holds, entering a node only if `visit` says so.
    pub fn walk<'a>(&'a self, visit: &mut impl FnMut(&'a Node) -> bool) {
        if visit(self) {
            self.children().for_each(|child| child.walk(visit));
        }
    }
}

pub(super) fn statements(root: Expr, text: &str) -> Vec<Node> {
    let copier = Copier { text, is_ascii: text.is_ascii() };
    parts(root).map(|statement| copier.copy(statement, 0)).collect()
}

fn parts(expression: Expr) -> impl Iterator<Item = Expr> {
    expression.children().into_iter().filter(|part| part.kind() != "comment")
}

fn unnamed(value: Node) -> Argument {
    Argument { name: None, value }
}

fn number(text: &str) -> Option<f64> {
    match text.strip_prefix("0x").or(text.strip_prefix("0X")) {
        Some(digits) => u32::from_str_radix(digits, 16).ok().map(f64::from),
        None => text.parse().ok(),
    }
}

fn string(literal: &str) -> Option<Box<str>> {
    let text = literal.strip_prefix(['"', '\''])?.strip_suffix(['"', '\''])?;
    (!text.replace(r"\\", "").contains('\\')).then(|| text.replace(r"\\", r"\").into())
}

struct Copier<'a> {
    text: &'a str,
    is_ascii: bool,
}

impl Copier<'_> {
    fn span(&self, Expr { node, .. }: Expr) -> Span {
        let position = |point: tree_sitter::Point, byte: usize| {
            let before = self.text.get(byte - point.column..byte).filter(|_| !self.is_ascii);
            (point.row as u32 + 1, before.map_or(point.column, |before| before.chars().count()) as u32 + 1)
        };
        let start = position(node.start_position(), node.start_byte());
        Span { start, end: position(node.end_position(), node.end_byte()) }
    }

    fn copy(&self, expression: Expr, depth: usize) -> Node {
        let mut kind = (depth < DEEPEST_NESTING).then(|| self.kind(expression, depth + 1)).flatten();
        // Most calls have one or two arguments, and the spare room would be half of the tree.
        if let Some(Kind::Call(_, arguments)) = &mut kind {
            arguments.shrink_to_fit();
        }
        Node { kind: kind.unwrap_or(Kind::Broken), span: self.span(expression) }
    }

    fn kind(&self, expression: Expr, depth: usize) -> Option<Kind> {
        let call = |name: &str, operands: &mut dyn Iterator<Item = Expr>| {
            Kind::Call(Callee::Named(name.into()), operands.map(|part| unnamed(self.copy(part, depth))).collect())
        };
        let of_fields = |name, fields: &[&str]| call(name, &mut fields.iter().filter_map(|it| expression.field(it)));
        let text = expression.text();
        Some(match expression.kind() {
            "identifier" | "return" => Kind::Symbol(text.trim_matches('`').into()),
            "dot_dot_i" => Kind::Symbol(text.into()),
            "dots" => Kind::Dots,
            "null" => Kind::Null,
            "true" | "false" => Kind::Logical(Some(text == "TRUE")),
            "float" | "inf" | "nan" => Kind::Double(number(text)),
            "integer" => match number(text.trim_end_matches('L'))? {
                whole if whole.fract() == 0.0 && whole <= f64::from(i32::MAX) => Kind::Integer(Some(whole as i64)),
                other => Kind::Double(Some(other)),
            },
            "complex" => Kind::Complex,
            "na" => match text {
                "NA_integer_" => Kind::Integer(None),
                "NA_real_" => Kind::Double(None),
                "NA_complex_" => Kind::Complex,
                "NA_character_" => Kind::String(None),
                _ => Kind::Logical(None),
            },
            "string" => Kind::String(string(text)),
            "next" | "break" => of_fields(text, &[]),
            "braced_expression" => call("{", &mut parts(expression)),
            "parenthesized_expression" => call("(", &mut parts(expression)),
            "if_statement" => of_fields("if", &["condition", "consequence", "alternative"]),
            "for_statement" => of_fields("for", &["variable", "sequence", "body"]),
            "while_statement" => of_fields("while", &["condition", "body"]),
            "repeat_statement" => of_fields("repeat", &["body"]),
            "unary_operator" | "binary_operator" | "extract_operator" | "namespace_operator" => {
                match expression.field("operator")?.text() {
                    "=" | "<-" => of_fields("<-", &["lhs", "rhs"]),
                    "->" => of_fields("<-", &["rhs", "lhs"]),
                    "->>" => of_fields("<<-", &["rhs", "lhs"]),
                    "**" => of_fields("^", &["lhs", "rhs"]),
                    "|>" => self.piped(expression, depth)?,
                    operator => with_piped_arguments(of_fields(operator, &["lhs", "rhs"])),
                }
            }
            "subset" | "subset2" => {
                let mut arguments = self.arguments(expression, depth)?;
                arguments.insert(0, unnamed(self.copy(expression.field("function")?, depth)));
                Kind::Call(Callee::Named(if expression.kind() == "subset" { "[" } else { "[[" }.into()), arguments)
            }
            "call" => {
                let function = self.copy(expression.field("function")?, depth);
                let callee = match (function.name(), function.call()) {
                    (Some(name), _) => Callee::Named(name.into()),
                    (_, Some(("::" | ":::", [package, name]))) => {
                        Callee::Exported(package.value.name()?.into(), name.value.name()?.into())
                    }
                    _ => Callee::Computed(function.into()),
                };
                Kind::Call(callee, self.arguments(expression, depth)?)
            }
            "function_definition" => {
                let parameters = parts(expression.field("parameters")?).filter(|part| part.kind() == "parameter");
                let parameters = parameters.map(|parameter| self.argument(parameter, "default", depth)).collect();
                Kind::Function(parameters, self.copy(expression.field("body")?, depth).into())
            }
            _ => return None,
        })
    }

    fn argument(&self, argument: Expr, field: &str, depth: usize) -> Argument {
        let name = argument.field("name").map(|name| name.name().unwrap_or(name.text()).into());
        let missing = || Node { kind: Kind::Missing, span: self.span(argument) };
        Argument { name, value: argument.field(field).map_or_else(missing, |value| self.copy(value, depth)) }
    }

    fn arguments(&self, call: Expr, depth: usize) -> Option<Vec<Argument>> {
        let (mut arguments, mut open_comma, mut is_awaited) = (Vec::new(), None, true);
        let missing = |comma| unnamed(Node { kind: Kind::Missing, span: self.span(comma) });
        for part in parts(call.field("arguments")?) {
            match part.kind() {
                "argument" => arguments.push(self.argument(part, "value", depth)),
                "comma" => arguments.extend(is_awaited.then(|| missing(part))),
                _ => return None,
            }
            is_awaited = part.kind() == "comma";
            open_comma = is_awaited.then_some(part);
        }
        arguments.extend(open_comma.map(missing));
        Some(arguments)
    }

    /// R's parser turns `x |> f(y)` into `f(x, y)`.
    fn piped(&self, pipe: Expr, depth: usize) -> Option<Kind> {
        let value = self.copy(pipe.field("lhs")?, depth);
        let Kind::Call(callee, mut arguments) = self.kind(pipe.field("rhs")?, depth)? else { return None };
        match arguments.iter_mut().find(|argument| argument.value.symbol() == Some("_")) {
            Some(placeholder) => placeholder.value = value,
            None => arguments.insert(0, unnamed(value)),
        }
        Some(Kind::Call(callee, arguments))
    }
}

/// Marks the call on the right of an operator such as `%>%`, since it isn't made as it is written.
fn with_piped_arguments(mut operation: Kind) -> Kind {
    if let Kind::Call(Callee::Named(operator), operands) = &mut operation
        && operator.starts_with('%')
        && operator.contains(['>', '$'])
        && let [_, Argument { value: Node { kind, span }, .. }] = &mut operands[..]
        && let Kind::Call(Callee::Named(name) | Callee::Exported(_, name), arguments) = kind
        && name.starts_with(|first: char| first.is_alphabetic() || first == '.')
    {
        arguments.insert(0, unnamed(Node { kind: Kind::Piped, span: *span }));
    }
    operation
}

#[cfg(test)]
mod tests {
    use super::*;

    fn written(node: &Node) -> String {
        match (node.call(), &node.kind) {
            (Some((name, _)), _) => format!("{name}({})", node.children().map(written).collect::<Vec<_>>().join(" ")),
            (_, Kind::Symbol(name)) => name.to_string(),
            (_, other) => format!("{other:?}"),
        }
    }

    #[test]
    fn operators_pipes_and_empty_arguments_read_as_they_do_in_r() {
        let read = |text| written(&Node::parse(text).unwrap());
        assert_eq!(read("x[, j] |> f(2L) -> y"), "<-(y f([(x Missing j) Integer(Some(2))))");
        assert_eq!(read("x %>% f(y, )"), "%>%(x f(Piped y Missing))");
        assert_eq!(read("if (a) return(1.5L) # why"), "if(a return(Double(Some(1.5))))");
        assert_eq!(Node::parse("f(x"), None);
    }
}
