//! What a package's R files and NAMESPACE say about its native code. They are parsed, never evaluated.

use crate::survey::{R_ENDINGS, R_FOLDERS, has_extension};
use itertools::Itertools;
use std::ffi::OsStr;
pub mod ast;
mod certain;
mod classes;
mod native;
pub(crate) mod once;
mod scripts;
mod syntax;

pub use native::{DynLib, NativeCall};
pub use scripts::{Namespace, Scripts};

use crate::cache::{self, Cache};
use crate::tree::{Tree, entries};
use crate::{LoadProblem, ProblemKind};
use certain::Definition;
use classes::Class;
use rayon::prelude::*;
use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};
use std::collections::{BTreeMap, HashMap};
use std::path::PathBuf;
use syntax::Expr;

/// What one file holds.
#[derive(Default, Serialize, Deserialize)]
struct ScriptFacts {
    dyn_libs: Vec<DynLib>,
    calls: Vec<NativeCall>,
    classes: Vec<Class>,
    definitions: Vec<Definition>,
    statements: Vec<ast::Node>,
    error_line: Option<u32>,
}

impl ScriptFacts {
    fn of(text: &str) -> Option<ScriptFacts> {
        let tree = syntax::parse(text)?;
        let root = Expr::root(&tree, text);
        let is_sequence = |it: Expr| matches!(it.kind(), "program" | "braced_expression") || it.assignment().is_some();
        let certain: FxHashSet<_> = root.descendants(is_sequence).map(|it| it.node.id()).collect();
        let (mut facts, mut function_end) =
            (ScriptFacts { statements: ast::statements(root, text), ..ScriptFacts::default() }, 0);
        for expression in root.descendants(|_| true) {
            let node = expression.node;
            let is_certain = || certain.contains(&node.id()) && !node.has_error();
            match expression.kind() {
                "function_definition" => function_end = node.end_byte().max(function_end),
                "call" => {
                    facts.dyn_libs.extend(DynLib::of(expression));
                    facts.calls.extend(NativeCall::of(expression));
                    facts.classes.extend(Class::of(expression, is_certain()));
                    if expression.callee() == Some("assign")
                        && let [Some(name), value] = expression.matched(["x", "value"])
                    {
                        facts.definitions.extend(name.string().map(|name| Definition::new(name, value, false)));
                    }
                }
                "binary_operator"
                    if (node.start_byte() >= function_end || matches!(expression.operator(), Some("<<-" | "->>")))
                        && let Some((target, value)) = expression.assignment() =>
                {
                    // As in `body(f) <- ...`.
                    let altered = || Some(Definition::new(target.arguments().first()?.value.name()?, None, false));
                    let plain = target.name().map(|name| Definition::new(name, Some(value), is_certain()));
                    facts.definitions.extend(plain.or_else(altered));
                }
                _ if node.is_error() || node.is_missing() => drop(facts.error_line.get_or_insert(expression.line())),
                _ => {}
            }
        }
        Some(facts)
    }
}

#[derive(Default)]
pub(crate) struct ParsedR {
    pub scripts: Scripts,
    pub dyn_libs: Vec<DynLib>,
    pub problems: Vec<LoadProblem>,
    files: Vec<(PathBuf, ScriptFacts)>,
}

impl ParsedR {
    pub fn read(tree: &Tree, cache: &Cache) -> ParsedR {
        let is_ignored = |name: &OsStr| name.to_string_lossy().starts_with(['.', '_']);
        let is_code = |path: &PathBuf| has_extension(path, &R_ENDINGS) && !path.file_name().is_none_or(is_ignored);
        let listed = R_FOLDERS.iter().flat_map(|folder| entries(tree.work.join(folder)));
        let namespace = tree.work.join("NAMESPACE");
        let paths: Vec<_> = listed.filter(is_code).chain([namespace.clone()]).filter(|path| path.is_file()).collect();
        let read = |path: &PathBuf| {
            let text = tree.read_text(path).ok()?;
            let key = cache::key(&("R", cache::digest(text.as_bytes())));
            cache.get(key).or_else(|| ScriptFacts::of(&text).inspect(|facts| cache.put(key, facts)))
        };
        let mut code = ParsedR::default();
        for (path, facts) in paths.iter().zip(paths.par_iter().map(read).collect::<Vec<Option<ScriptFacts>>>()) {
            let fault = match &facts {
                Some(facts) => facts.error_line.map(|line| format!("it has a syntax error near line {line}")),
                None => Some("it can't be read".into()),
            };
            let message = fault.map(|fault| format!("{fault}, so what it says about native routines may be missed"));
            code.problems.extend(message.map(|message| LoadProblem::new(ProblemKind::Unreadable, path, message)));
            match facts {
                Some(facts) if *path == namespace => {
                    (code.dyn_libs, code.scripts.namespace) = (facts.dyn_libs, Some(facts.statements));
                }
                Some(mut facts) => {
                    code.scripts.files.push((tree.shown(path), std::mem::take(&mut facts.statements)));
                    code.files.push((tree.shown(path), facts));
                }
                None => {}
            }
        }
        code.scripts.whole = code.problems.is_empty();
        code
    }

    pub fn calls(&self) -> Vec<NativeCall> {
        let placed = |file: &PathBuf, call: &NativeCall| NativeCall {
            routine: call.native_name(&self.dyn_libs),
            file: file.clone(),
            ..call.clone()
        };
        self.files.iter().flat_map(|(file, facts)| facts.calls.iter().map(|call| placed(file, call))).collect()
    }

    pub fn s4_types(&self) -> BTreeMap<String, String> {
        classes::types(self.files.iter().flat_map(|(_, facts)| &facts.classes))
    }

    /// The routines of `package` that `.onLoad` is certain to call.
    pub fn on_load(&self, package: &str) -> Vec<String> {
        let is_own = |name: &String| name == package || self.dyn_libs.iter().any(|lib| lib.library == *name);
        let calls = certain::calls(".onLoad", self.definitions());
        let own = calls.into_iter().filter(|call| call.package.iter().all(is_own));
        own.map(|call| call.native_name(&self.dyn_libs)).collect()
    }

    fn definitions(&self) -> HashMap<&str, Vec<&Definition>> {
        self.files.iter().flat_map(|(_, facts)| &facts.definitions).into_group_map_by(|definition| &*definition.name)
    }
}
