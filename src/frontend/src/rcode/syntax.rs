//! R's syntax tree, in the terms that the readers need.

use tree_sitter::{Node, Parser, Tree};

pub fn parse(text: &str) -> Option<Tree> {
    // R itself stops at 50, and the parser takes quadratic time far past that. Brackets in strings count here too.
    const DEEPEST_BRACKETS: usize = 5000;
    let deeper = |depth: usize, byte| match byte {
        b'(' | b'[' | b'{' => Some(depth + 1).filter(|&depth| depth <= DEEPEST_BRACKETS),
        b')' | b']' | b'}' => Some(depth.saturating_sub(1)),
        _ => Some(depth),
    };
    text.bytes().try_fold(0, deeper)?;
    let mut parser = Parser::new();
    parser.set_language(&tree_sitter_r::LANGUAGE.into()).ok()?;
    parser.parse(text, None)
}

#[derive(Clone, Copy)]
pub struct Expr<'a> {
    pub node: Node<'a>,
    source: &'a str,
}

pub struct Argument<'a> {
    pub name: Option<&'a str>,
    pub value: Expr<'a>,
}

impl<'a> Expr<'a> {
    pub fn root(tree: &'a Tree, source: &'a str) -> Expr<'a> {
        Expr { node: tree.root_node(), source }
    }

    pub fn kind(self) -> &'a str {
        self.node.kind()
    }

    pub fn text(self) -> &'a str {
        self.source.get(self.node.byte_range()).unwrap_or_default()
    }

    pub fn line(self) -> u32 {
        self.node.start_position().row as u32 + 1
    }

    pub fn field(self, name: &str) -> Option<Expr<'a>> {
        Some(Expr { node: self.node.child_by_field_name(name)?, ..self })
    }

    pub fn children(self) -> Vec<Expr<'a>> {
        self.node.named_children(&mut self.node.walk()).map(|node| Expr { node, ..self }).collect()
    }

    /// Itself and all that it holds, in source order, entering only what `enter` accepts.
    pub fn descendants(self, enter: impl Fn(Expr) -> bool) -> impl Iterator<Item = Expr<'a>> {
        let mut cursor = Some(self.node.walk());
        std::iter::from_fn(move || {
            let at = cursor.as_mut()?;
            let current = Expr { node: at.node(), ..self };
            if !(enter(current) && at.goto_first_child()) {
                while !at.goto_next_sibling() {
                    if !at.goto_parent() {
                        cursor = None;
                        break;
                    }
                }
            }
            Some(current)
        })
    }

    /// A string literal without escapes.
    pub fn string(self) -> Option<&'a str> {
        let text = (self.kind() == "string").then(|| self.text())?;
        text.strip_prefix(['"', '\''])?.strip_suffix(['"', '\'']).filter(|text| !text.contains('\\'))
    }

    pub fn symbol(self) -> Option<&'a str> {
        (self.kind() == "identifier").then(|| self.text().trim_matches('`'))
    }

    /// A symbol, or a string that R takes for one.
    pub fn name(self) -> Option<&'a str> {
        self.symbol().or_else(|| self.string())
    }

    /// The name of the function that a call calls, with any `base::` or `methods::` taken off.
    pub fn callee(self) -> Option<&'a str> {
        let function = (self.kind() == "call").then(|| self.field("function"))??;
        match function.kind() {
            "namespace_operator" if ["base", "methods"].contains(&function.field("lhs")?.name()?) => {
                function.field("rhs")?.name()
            }
            _ => function.name(),
        }
    }

    pub fn arguments(self) -> Vec<Argument<'a>> {
        let argument = |argument: Expr<'a>| {
            Some(Argument { name: argument.field("name").and_then(Expr::name), value: argument.field("value")? })
        };
        self.field("arguments").into_iter().flat_map(Expr::children).filter_map(argument).collect()
    }

    /// The argument for each of a function's first parameters, as R matches them.
    pub fn matched<const N: usize>(self, parameters: [&str; N]) -> [Option<Expr<'a>>; N] {
        let arguments = self.arguments();
        let named = |parameter: &str| {
            let fits = |name: &str| name == parameter || parameter.starts_with(name) && !parameters.contains(&name);
            arguments.iter().find(|argument| argument.name.is_some_and(fits))
        };
        let mut unnamed = arguments.iter().filter(|argument| argument.name.is_none());
        parameters.map(|parameter| named(parameter).or_else(|| unnamed.next()).map(|argument| argument.value))
    }

    pub fn operator(self) -> Option<&'a str> {
        (self.kind() == "binary_operator").then(|| self.field("operator"))?.map(Expr::text)
    }

    /// The target and the value of an assignment.
    pub fn assignment(self) -> Option<(Expr<'a>, Expr<'a>)> {
        match self.operator()? {
            "<-" | "=" | "<<-" => self.field("lhs").zip(self.field("rhs")),
            "->" | "->>" => self.field("rhs").zip(self.field("lhs")),
            _ => None,
        }
    }

    pub fn is_function(self) -> bool {
        self.kind() == "function_definition"
    }

    /// One string, or `c()` of strings.
    pub fn strings(self) -> Option<Vec<&'a str>> {
        match self.callee() {
            Some("c" | "list") => self.arguments().iter().map(|argument| argument.value.string()).collect(),
            Some("character") if self.arguments().is_empty() => Some(Vec::new()),
            _ => Some(vec![self.string()?]),
        }
    }
}
