//! A package's R code, with what its NAMESPACE lets in and out.

use super::ast::{self, Node};
use super::syntax::{self, Expr};
use crate::Provider;
use regex::bytes::{Regex, RegexBuilder};
use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Scripts {
    /// Each file with its statements.
    pub files: Vec<(PathBuf, Vec<Node>)>,
    /// `None` if there is no such file.
    pub namespace: Option<Vec<Node>>,
    /// Every file was read without a syntax error.
    pub whole: bool,
    pub providers: Vec<Provider>,
}

/// The directives of a NAMESPACE. Those under a condition count as if it held.
#[derive(Default)]
pub struct Namespace {
    exports: BTreeSet<String>,
    exported_methods: BTreeSet<String>,
    /// The functions that are registered as S3 methods, and their generics.
    methods: BTreeSet<String>,
    pub generics: BTreeSet<String>,
    /// `None` for a pattern that can't be read, which may match anything.
    patterns: Vec<Option<Regex>>,
    /// Each with its package.
    pub imported_names: BTreeMap<String, String>,
    /// The packages that are imported whole.
    pub imported_packages: BTreeSet<String>,
    /// Those from which anything is imported.
    pub sources: BTreeSet<String>,
}

impl Namespace {
    /// Without directives, everything is exported.
    fn of(directives: Option<&[Node]>) -> Self {
        let mut namespace = Namespace::default();
        match directives {
            Some(directives) => directives.iter().for_each(|directive| namespace.add(directive)),
            None => namespace.patterns.push(None),
        }
        namespace
    }

    pub(crate) fn parse(text: &str) -> Option<Self> {
        Some(Self::of(Some(&ast::statements(Expr::root(&syntax::parse(text)?, text), text))))
    }

    pub fn is_public(&self, name: &str) -> bool {
        let is_listed = self.exports.contains(name) || self.exported_methods.contains(name);
        is_listed || self.is_method(name) || self.matches(name)
    }

    fn matches(&self, name: &str) -> bool {
        self.patterns.iter().any(|pattern| pattern.as_ref().is_none_or(|it| it.is_match(name.as_bytes())))
    }

    /// The objects that it exports. A pattern needs the names of all that the package has.
    pub(crate) fn exported(&self, objects: impl FnOnce() -> Option<Vec<String>>) -> Option<BTreeSet<String>> {
        let objects = if self.patterns.is_empty() { Vec::new() } else { objects()? };
        Some(objects.into_iter().filter(|name| self.matches(name)).chain(self.exports.iter().cloned()).collect())
    }

    pub fn is_method(&self, name: &str) -> bool {
        self.methods.contains(name)
    }

    fn add(&mut self, directive: &Node) {
        let Some((kind, arguments)) = directive.call() else { return };
        // A generic may be given as `package::name`.
        let last_name = |node: &Node| node.name().or_else(|| node.children().last()?.name()).map(String::from);
        let names: Vec<String> = directive.children().filter_map(last_name).collect();
        let packages = if kind == "import" { names.len() } else { kind.starts_with("import").into() };
        self.sources.extend(names.iter().take(packages).cloned());
        match (kind, &names[..]) {
            ("export", _) => self.exports.extend(names),
            ("exportMethods", _) => self.exported_methods.extend(names),
            ("exportPattern", _) => {
                let compiled = |text| RegexBuilder::new(text).unicode(false).build().ok();
                self.patterns.extend(arguments.iter().map(|argument| argument.value.string().and_then(compiled)));
            }
            ("S3method", [generic, class, function @ ..]) => {
                self.methods.insert(function.first().cloned().unwrap_or_else(|| format!("{generic}.{class}")));
                self.generics.insert(generic.clone());
            }
            ("importFrom", [package, names @ ..]) if package != "base" => {
                self.imported_names.extend(names.iter().map(|name| (name.clone(), package.clone())));
            }
            ("import", _) => {
                let unnamed = arguments.iter().filter(|argument| argument.name.as_deref() != Some("except"));
                self.imported_packages.extend(unnamed.filter_map(|argument| argument.value.name()).map(String::from));
            }
            _ => directive.children().for_each(|inner| self.add(inner)),
        }
    }
}

impl Scripts {
    pub fn namespace(&self) -> Namespace {
        Namespace::of(self.namespace.as_deref())
    }
}
