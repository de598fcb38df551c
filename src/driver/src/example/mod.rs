//! For a finding, the calls of exported functions that should show it. They are put together from the package's help
//! pages and defaults, and nothing is run.

mod change;
mod code;
mod functions;
mod script;

use change::Signature;
use functions::Functions;
use itertools::{Itertools, chain};
use script::{Call, Script};
use sextant_check::{Finding, RULES, Set, Trigger};
use sextant_frontend::{HelpPage, OwnFiles, Package};
use sextant_shape::identifier;

/// How many examples a finding has at most.
const MOST: usize = 6;

pub(crate) struct Examples<'a> {
    package: &'a Package,
    functions: Functions<'a>,
    scripts: Vec<Script>,
}

pub(crate) fn set_of(finding: &Finding) -> Option<Set> {
    RULES.iter().find(|rule| rule.name == finding.rule).map(|rule| rule.set)
}

/// The routine, for a fault that an ordinary call of it can show to a tool.
fn watched_routine(finding: &Finding) -> Option<&str> {
    finding.routine.as_deref().filter(|_| matches!(set_of(finding), Some(Set::Protection | Set::Memory)))
}

impl<'a> Examples<'a> {
    pub fn new(package: &'a Package, own: &'a OwnFiles) -> Self {
        let scripts = HelpPage::all(own).into_iter().map(Script::new).collect();
        Self { package, functions: Functions::of(package, own), scripts }
    }

    /// Gives each finding its best example.
    pub fn add(findings: &mut [Finding], package: &'a Package, own: &'a OwnFiles) {
        let mut examples = None;
        for finding in findings.iter_mut().filter(|it| it.trigger.is_some() || watched_routine(it).is_some()) {
            finding.example = examples.get_or_insert_with(|| Self::new(package, own)).of(finding).into_iter().next();
        }
    }

    /// The best comes first.
    pub fn of(&self, finding: &Finding) -> Vec<String> {
        let calls = match &finding.trigger {
            Some(trigger) => self.triggering(trigger),
            None => {
                let functions = watched_routine(finding).into_iter().flat_map(|it| self.functions.leading_to(it));
                functions.flat_map(|function| self.calls_of(function)).take(MOST).collect()
            }
        };
        calls.iter().map(|call| self.text(call)).unique().take(MOST).collect()
    }

    fn triggering(&self, trigger: &Trigger) -> Vec<Call> {
        let function = trigger.function.as_str();
        let generic = self.functions.generic_of(function);
        let pages = || self.scripts.iter().map(|script| &script.page);
        let page_of = |name: &str| pages().find(|page| page.aliases.iter().any(|alias| alias == name));
        let page = page_of(function).or_else(|| page_of(generic?.0));
        let signature = Signature { parameters: self.functions.parameters(function), page };
        let made_up = match generic {
            None => Some(signature.made_up_call(function)),
            Some((generic, "default" | "numeric")) => Some(signature.made_up_call(generic)),
            // No object of the class is at hand.
            Some(_) => None,
        };
        // A value that is made from the usual one is best made from one that the author chose.
        let needs_usual = code::uses_of(&trigger.argument, &trigger.value) > 0;
        let lacks_usual = |call: &Call| needs_usual && signature.position(call, &trigger.argument).is_none();
        let written = self.calls_of(function).into_iter().sorted_by_key(lacks_usual);
        let changed = |call| signature.changed(call, trigger);
        let written = written.filter_map(changed).unique_by(|call| self.text(call)).take(MOST - 1);
        chain!(written, made_up.and_then(changed)).collect()
    }

    /// Those on its own page come first, and then those that need the least set-up.
    fn calls_of(&self, function: &str) -> Vec<Call> {
        let generic = self.functions.generic_of(function).map(|(generic, _)| generic);
        let found = self.scripts.iter().flat_map(|script| {
            let is_foreign = !script.page.aliases.iter().any(|alias| alias == function);
            let calls = chain!([function], generic).flat_map(|callee| script.calls_of(callee));
            calls.map(move |call| ((is_foreign, call.set_up.len()), call))
        });
        found.sorted_by_key(|(rank, _)| *rank).map(|(_, call)| call).collect()
    }

    fn text(&self, call: &Call) -> String {
        let argument = |(name, value): &(Option<String>, String)| match name {
            Some(name) => format!("{} = {value}", identifier(name)),
            None => value.clone(),
        };
        let attach = format!("library({})", identifier(&self.package.name));
        let last = format!("{}({})", identifier(&call.callee), call.arguments.iter().map(argument).join(", "));
        chain!([&attach], call.set_up.iter().filter(|line| **line != attach), [&last]).join("\n")
    }
}
