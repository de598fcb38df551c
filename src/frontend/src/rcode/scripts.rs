//! A package's R code, with what its NAMESPACE lets in and out.

use super::ast::Node;
use regex::bytes::{Regex, RegexBuilder};
use std::collections::BTreeSet;
use std::path::PathBuf;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Scripts {
    /// Each file with its statements.
    pub files: Vec<(PathBuf, Vec<Node>)>,
    /// `None` if there is no such file.
    pub namespace: Option<Vec<Node>>,
    /// Every file was read without a syntax error.
    pub whole: bool,
}

/// The directives of a NAMESPACE. Those under a condition count as if it held.
#[derive(Default)]
pub struct Namespace {
    exports: BTreeSet<String>,
    /// The functions that are registered as S3 methods, and their generics.
    methods: BTreeSet<String>,
    pub generics: BTreeSet<String>,
    /// `None` for a pattern that can't be read, which may match anything.
    patterns: Vec<Option<Regex>>,
    pub imported_names: BTreeSet<String>,
    /// The packages that are imported whole.
    pub imported_packages: BTreeSet<String>,
    /// Those from which anything is imported.
    pub sources: BTreeSet<String>,
}

impl Namespace {
    pub fn is_public(&self, name: &str) -> bool {
        let matches = |pattern: &Option<Regex>| pattern.as_ref().is_none_or(|it| it.is_match(name.as_bytes()));
        self.exports.contains(name) || self.is_method(name) || self.patterns.iter().any(matches)
    }

    pub fn is_method(&self, name: &str) -> bool {
        self.methods.contains(name)
    }

    fn add(&mut self, directive: &Node) {
        let Some((kind, arguments)) = directive.call() else { return };
        // A generic may be given as `package::name`.
        let last_name = |node: &Node| node.name().or_else(|| node.children().last()?.name()).map(String::from);
        let names: Vec<String> = directive.children().filter_map(last_name).collect();
        self.sources.extend(
            names.iter().take(if kind == "import" { names.len() } else { kind.starts_with("import").into() }).cloned(),
        );
        match (kind, &names[..]) {
            ("export" | "exportMethods", _) => self.exports.extend(names),
            ("exportPattern", _) => {
                let compiled = |text| RegexBuilder::new(text).unicode(false).build().ok();
                self.patterns.extend(arguments.iter().map(|argument| argument.value.string().and_then(compiled)));
            }
            ("S3method", [generic, class, function @ ..]) => {
                self.methods.insert(function.first().cloned().unwrap_or_else(|| format!("{generic}.{class}")));
                self.generics.insert(generic.clone());
            }
            ("importFrom", [package, names @ ..]) if package != "base" => self.imported_names.extend(names.to_vec()),
            ("import", _) => self.imported_packages.extend(names),
            _ => directive.children().for_each(|inner| self.add(inner)),
        }
    }
}

impl Scripts {
    pub fn namespace(&self) -> Namespace {
        let mut namespace = Namespace::default();
        match &self.namespace {
            Some(directives) => directives.iter().for_each(|directive| namespace.add(directive)),
            None => namespace.patterns.push(None),
        }
        namespace
    }
}
