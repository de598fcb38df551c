//! Changing one argument of a call.

use super::code::{is_symbol, substituted, tidied, uses_of};
use super::functions::Parameter;
use super::script::Call;
use sextant_check::Trigger;
use sextant_frontend::HelpPage;

/// How many defaults deep one that speaks of other parameters is followed.
const DEEPEST_DEFAULT: usize = 3;

/// Words with which help pages describe an argument, each with such a value.
const KINDS: [(&str, &str); 11] = [
    ("numeric vector", NUMBERS),
    ("probabilit", "c(0.1, 0.5, 0.9)"),
    ("number of", "2"),
    ("integer", "1:5"),
    ("matrix", "matrix(c(4, 1, 2, 1, 5, 3, 2, 3, 6), 3)"),
    ("frame", "data.frame(a = c(1, 2, 3), b = c(4, 6, 5))"),
    ("character", r#"c("ab", "cd")"#),
    ("string", r#""ab""#),
    ("factor", r#"factor(c("a", "b", "a", "b", "a"))"#),
    ("logical", "TRUE"),
    ("list", "list(1, 2, 3)"),
];
const NUMBERS: &str = "c(1, 2, 3, 4, 5)";

/// What is known of a function's parameters.
pub struct Signature<'a> {
    pub parameters: Vec<Parameter>,
    pub page: Option<&'a HelpPage>,
}

impl Signature<'_> {
    /// For a function that no example calls.
    pub fn made_up_call(&self, callee: &str) -> Call {
        let required = self.parameters.iter().filter(|parameter| parameter.is_required);
        let arguments = required.map(|it| (Some(it.name.clone()), self.made_up(&it.name).into())).collect();
        Call { set_up: Vec::new(), callee: callee.into(), arguments }
    }

    /// A value of the kind that the help page names first.
    fn made_up(&self, parameter: &str) -> &'static str {
        let said = self.page.and_then(|page| page.arguments.iter().find(|(name, _)| name == parameter));
        let said = said.map(|(_, said)| said.to_lowercase()).unwrap_or_default();
        let named = KINDS.iter().filter_map(|&(words, value)| Some((said.find(words)?, value)));
        named.min().map_or(NUMBERS, |(_, value)| value)
    }

    /// Which of a call's arguments R gives to a parameter. For `...`, the first of them.
    pub fn position(&self, call: &Call, parameter: &str) -> Option<usize> {
        let names = || self.parameters.iter().map(|it| it.name.as_str());
        let leading = || names().take_while(|name| *name != "...");
        let named = |parameter: &str| {
            let given = || call.arguments.iter().map(|(name, _)| name.as_deref());
            let is_short = |name: &str| parameter.starts_with(name) && !names().any(|other| other == name);
            let partial = || given().position(|name| name.is_some_and(is_short) && leading().any(|it| it == parameter));
            given().position(|name| name == Some(parameter)).or_else(partial)
        };
        named(parameter).or_else(|| {
            let rank = leading().filter(|name| named(name).is_none()).chain(["..."]).position(|it| it == parameter)?;
            (0..call.arguments.len()).filter(|&at| call.arguments[at].0.is_none()).nth(rank)
        })
    }

    /// What a parameter holds in a call, as code for the caller's side.
    fn usual(&self, call: &Call, parameter: &str, depth: usize) -> String {
        let find = |name: &str| self.parameters.iter().find(|it| it.name == name);
        let given = self.position(call, parameter).map(|at| call.arguments[at].1.clone()).filter(|it| !it.is_empty());
        let other = |name: &str| find(name).filter(|_| name != parameter).map(|_| self.usual(call, name, depth - 1));
        let default = || substituted(find(parameter).filter(|_| depth > 0)?.default.as_ref()?, other);
        given.or_else(default).unwrap_or_else(|| self.made_up(parameter).into())
    }

    pub fn changed(&self, mut call: Call, trigger: &Trigger) -> Option<Call> {
        let Trigger { argument, value, .. } = trigger;
        let mut usual = self.usual(&call, argument, DEEPEST_DEFAULT);
        // Twice the same code may give two values, and can't be assigned to.
        if uses_of(argument, value) > 1 && !is_symbol(&usual) {
            let is_free = |name: &String| call.arguments.iter().all(|(_, code)| uses_of(name, code) == 0);
            let variable = (1..).map(|count| format!("usual{}", "_".repeat(count - 1))).find(is_free)?;
            call.set_up.push(format!("{variable} <- {usual}"));
            usual = variable;
        }
        let value = tidied(substituted(value, |name| (name == argument).then(|| usual.clone()))?);
        let name = (argument != "...").then(|| argument.clone());
        match self.position(&call, argument) {
            // A generic may have other names for its parameters than its method.
            Some(at) if call.callee != trigger.function => call.arguments[at].1 = value,
            Some(at) => call.arguments[at] = (name, value),
            None => call.arguments.push((name, value)),
        }
        Some(call)
    }
}
