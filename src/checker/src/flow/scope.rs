//! A function's variables, and what may change them behind the evaluator's back.

use rustc_hash::{FxHashMap, FxHashSet};
use sextant_frontend::rcode::ast::{Kind, Node, Position};

/// They may assign to any variable of the function that calls them.
pub const MEDDLERS: [&str; 13] = [
    "assign",
    "env_bind",
    "env_poke",
    "eval",
    "eval.parent",
    "eval_bare",
    "eval_tidy",
    "evalq",
    "list2env",
    "load",
    "remove",
    "rm",
    "source",
];
/// After these, a variable may change at any time.
const OPENERS: [&str; 7] =
    ["as.environment", "browser", "current_env", "delayedAssign", "makeActiveBinding", "sys.frame", "sys.frames"];

#[derive(Default)]
pub struct Scope<'a> {
    pub is_function: bool,
    /// Each parameter and variable, with the end of its last assignment.
    pub locals: FxHashMap<&'a str, Position>,
    /// Those that `<<-` may assign to.
    shared: FxHashSet<&'a str>,
    pub is_exposed: bool,
    pub meddles: bool,
    pub callees: Vec<&'a str>,
}

impl<'a> Scope<'a> {
    /// Of a function, or of a statement outside any.
    pub fn of(code: &'a Node) -> Self {
        let is_function = matches!(code.kind, Kind::Function(..));
        let mut scope = Scope { is_function, is_exposed: !is_function, ..Scope::default() };
        let mut own = code;
        if let Kind::Function(parameters, body) = &code.kind {
            scope.locals.extend(parameters.iter().filter_map(|it| Some((it.name.as_deref()?, Position::default()))));
            // A default is evaluated whenever it is first needed.
            let defaults = parameters.iter().map(|parameter| &parameter.value);
            defaults.for_each(|default| scope.is_exposed |= Changes::in_code(default).is_some());
            own = body;
        }
        let changes = Changes::in_code(own);
        scope.locals.extend(changes.assigned);
        (scope.meddles, scope.callees) = (changes.meddles, changes.callees);
        code.walk(&mut |node| {
            match node.call() {
                Some(("<<-", [target, _])) => scope.shared.extend(assigned_variable(&target.value)),
                Some(("environment", [])) => scope.is_exposed = true,
                Some((name, _)) => scope.is_exposed |= OPENERS.contains(&name),
                None if matches!(node.kind, Kind::Function(..)) && !std::ptr::eq(node, code) => {
                    scope.is_exposed |= node.children().any(|part| Changes::in_code(part).meddles);
                }
                None => scope.is_exposed |= node.kind == Kind::Broken,
            }
            true
        });
        scope
    }

    /// Whether only the assignments in plain sight change the variable.
    pub fn tracks(&self, name: &str) -> bool {
        !self.is_exposed && self.locals.contains_key(name) && !self.shared.contains(name)
    }
}

/// The variable that an assignment changes, as `x` in `names(x)[2] <- "b"`.
pub fn assigned_variable(target: &Node) -> Option<&str> {
    target.name().or_else(|| assigned_variable(&target.call()?.1.first()?.value))
}

/// What code may do to the variables of the function that it is in.
#[derive(Default)]
pub struct Changes<'a> {
    /// With the end of each assignment, the last one last.
    pub assigned: Vec<(&'a str, Position)>,
    pub meddles: bool,
    pub callees: Vec<&'a str>,
}

impl<'a> Changes<'a> {
    pub fn in_code(code: &'a Node) -> Self {
        let mut changes = Self::default();
        code.walk(&mut |node| {
            match node.call() {
                Some(("<-" | ":=" | "%<>%" | "for", [target, ..])) => {
                    changes.assigned.extend(assigned_variable(&target.value).map(|name| (name, node.span.end)));
                }
                Some(("%<-%", _)) => changes.meddles = true,
                Some((name, _)) => {
                    changes.meddles |= MEDDLERS.contains(&name);
                    changes.callees.push(name);
                }
                None => {}
            }
            !matches!(node.kind, Kind::Function(..))
        });
        changes.assigned.sort_by_key(|assignment| assignment.1);
        changes
    }

    fn is_some(&self) -> bool {
        self.meddles || !self.assigned.is_empty()
    }
}
