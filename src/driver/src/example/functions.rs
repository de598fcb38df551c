//! The package's R functions: their parameters, and which of them lead to a routine.

use super::code::{callees, text_at};
use itertools::Itertools;
use sextant_frontend::rcode::Namespace;
use sextant_frontend::rcode::ast::{Kind, Node};
use sextant_frontend::{OwnFiles, Package, decode_file};
use sextant_ir::reach;
use std::collections::HashSet;
use std::path::Path;

struct Definition<'a> {
    name: &'a str,
    file: &'a Path,
    code: &'a Node,
    callees: HashSet<&'a str>,
}

pub struct Parameter {
    pub name: String,
    pub default: Option<String>,
    /// It has no default, and the function doesn't ask whether it is missing.
    pub is_required: bool,
}

pub struct Functions<'a> {
    package: &'a Package,
    own: &'a OwnFiles,
    namespace: Namespace,
    definitions: Vec<Definition<'a>>,
}

impl<'a> Functions<'a> {
    pub fn of(package: &'a Package, own: &'a OwnFiles) -> Self {
        let definition = |file: &'a Path, statement: &'a Node| {
            let ("<-" | "setMethod", [name, rest @ ..]) = statement.call()? else { return None };
            let code = rest.iter().map(|it| &it.value).find(|it| matches!(it.kind, Kind::Function(..)))?;
            Some(Definition { name: name.value.name()?, file, code, callees: callees(code).into_iter().collect() })
        };
        let files = package.scripts.files.iter();
        let definitions = files.flat_map(|(file, all)| all.iter().filter_map(|it| definition(file, it))).collect();
        Self { package, own, namespace: package.scripts.namespace(), definitions }
    }

    /// The generic through which users call a method, and the method's class.
    pub fn generic_of<'n>(&self, function: &'n str) -> Option<(&'n str, &'n str)> {
        let splits = function.rmatch_indices('.').map(|(dot, _)| (&function[..dot], &function[dot + 1..]));
        splits.filter(|_| self.namespace.is_method(function)).find(|it| self.namespace.generics.contains(it.0))
    }

    pub fn parameters(&self, function: &str) -> Vec<Parameter> {
        let Some(found) = self.definitions.iter().rfind(|it| it.name == function) else { return Vec::new() };
        let Kind::Function(parameters, body) = &found.code.kind else { return Vec::new() };
        let text = self.own.quote(found.file).map(|bytes| decode_file(&bytes));
        let mut optional = vec!["..."];
        body.walk(&mut |node| {
            if let Some(("missing", [asked])) = node.call() {
                optional.extend(asked.value.name());
            }
            true
        });
        let each = parameters.iter().filter_map(|parameter| {
            let (name, has_default) = (parameter.name.as_deref()?, parameter.value.kind != Kind::Missing);
            let default = text.as_ref().filter(|_| has_default).map(|text| text_at(text, parameter.value.span));
            Some(Parameter { name: name.into(), default, is_required: !has_default && !optional.contains(&name) })
        });
        each.collect()
    }

    /// The exported functions and the methods from which a routine is called, nearest first.
    pub fn leading_to(&self, routine: &str) -> Vec<&'a str> {
        let calls = self.package.calls.iter().filter(|call| call.routine == routine).collect_vec();
        let calls_it = |it: &&Definition| {
            let lines = it.code.span.start.0..=it.code.span.end.0;
            calls.iter().any(|call| call.file == it.file && lines.contains(&call.line))
        };
        let callers = |name: &'a str| {
            let generic = self.generic_of(name).map_or(name, |(generic, _)| generic);
            let calls = move |it: &&Definition| it.callees.contains(name) || it.callees.contains(generic);
            self.definitions.iter().filter(calls).map(|it| it.name)
        };
        let reached = reach(self.definitions.iter().filter(calls_it).map(|it| it.name), callers);
        reached.filter(|name| self.namespace.is_public(name)).collect()
    }
}
