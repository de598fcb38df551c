//! What a package's R files and NAMESPACE say about its native code. They are parsed, never evaluated.

mod certain;
mod classes;
mod native;
mod syntax;

pub use native::{DynLib, NativeCall};

use crate::cache::{self, Cache};
use crate::tree::{Tree, file_names, read_text};
use crate::{Problem, ProblemKind};
use certain::Step;
use classes::Class;
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;
use std::path::PathBuf;
use syntax::Expr;

/// Bounds the walk from `.onLoad` through the package's functions.
const MOST_STEPS: usize = 100_000;

/// What one file holds.
#[derive(Default, Serialize, Deserialize)]
struct Facts {
    dyn_libs: Vec<DynLib>,
    calls: Vec<NativeCall>,
    classes: Vec<Class>,
    /// Each assignment that may be to a variable of the namespace, with the steps of a plain function definition.
    assignments: Vec<(String, Option<Vec<Step>>)>,
    error_line: Option<u32>,
}

impl Facts {
    fn of(text: &str) -> Option<Facts> {
        let tree = syntax::parse(text)?;
        let root = Expr::root(&tree, text);
        let is_sequence = |it: Expr| matches!(it.kind(), "program" | "braced_expression") || it.assignment().is_some();
        let certain: FxHashSet<_> = root.descendants(is_sequence).map(|it| it.node.id()).collect();
        let (mut facts, mut function_end) = (Facts::default(), 0);
        for expression in root.descendants(|_| true) {
            let node = expression.node;
            let is_certain = || certain.contains(&node.id()) && !node.has_error();
            match expression.kind() {
                "function_definition" => function_end = node.end_byte().max(function_end),
                "call" => {
                    facts.dyn_libs.extend(DynLib::of(expression));
                    facts.calls.extend(NativeCall::of(expression));
                    facts.classes.extend(Class::of(expression, is_certain()));
                    let assigned = (expression.callee() == Some("assign")).then(|| expression.matched(["x"])[0]);
                    facts.assignments.extend(assigned.flatten().and_then(Expr::string).map(|name| (name.into(), None)));
                }
                "binary_operator"
                    if (node.start_byte() >= function_end || matches!(expression.operator(), Some("<<-" | "->>")))
                        && let Some((target, value)) = expression.assignment()
                        && let Some(name) = target.name().or_else(|| target.arguments().first()?.value.name()) =>
                {
                    let is_plain = is_certain() && value.is_function() && target.name().is_some();
                    facts.assignments.push((name.into(), is_plain.then(|| certain::steps(value))));
                }
                _ if node.is_error() || node.is_missing() => drop(facts.error_line.get_or_insert(expression.line())),
                _ => {}
            }
        }
        Some(facts)
    }
}

pub(crate) struct Code {
    pub dyn_libs: Vec<DynLib>,
    pub problems: Vec<Problem>,
    files: Vec<(PathBuf, Facts)>,
}

impl Code {
    pub fn read(tree: &Tree, cache: &Cache) -> Code {
        let is_code = |path: &PathBuf| {
            path.extension().is_some_and(|ending| ["R", "r", "S", "s", "q"].iter().any(|known| ending == *known))
                && path.file_name().is_some_and(|name| !name.to_string_lossy().starts_with(['.', '_']))
        };
        let folders = ["R", "R/unix"].map(|folder| tree.work.join(folder));
        let listed = folders.iter().flat_map(|folder| file_names(folder).into_iter().map(|name| folder.join(name)));
        let namespace = tree.work.join("NAMESPACE");
        let paths: Vec<_> = listed.filter(is_code).chain([namespace.clone()]).filter(|path| path.is_file()).collect();
        let read = |path: &PathBuf| {
            let text = read_text(path).ok()?;
            let key = cache::key(&("R", cache::digest(text.as_bytes())));
            cache.get(key).or_else(|| Facts::of(&text).inspect(|facts| cache.put(key, facts)))
        };
        let mut code = Code { dyn_libs: Vec::new(), problems: Vec::new(), files: Vec::new() };
        for (path, facts) in paths.iter().zip(paths.par_iter().map(read).collect::<Vec<Option<Facts>>>()) {
            let fault = match &facts {
                Some(facts) => facts.error_line.map(|line| format!("it has a syntax error near line {line}")),
                None => Some("it can't be read".into()),
            };
            let message = fault.map(|fault| format!("{fault}, so what it says about native routines may be missed"));
            code.problems.extend(message.map(|message| Problem::new(ProblemKind::Unreadable, path, message)));
            match facts {
                Some(facts) if *path == namespace => code.dyn_libs = facts.dyn_libs,
                facts => code.files.extend(facts.map(|facts| (tree.shown(path), facts))),
            }
        }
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

    /// The routines of `package` that `.onLoad` is certain to call. A function that is assigned twice is not followed.
    pub fn on_load(&self, package: &str) -> Vec<String> {
        let mut functions: FxHashMap<&str, &[Step]> = FxHashMap::default();
        for (name, steps) in self.files.iter().flat_map(|(_, facts)| &facts.assignments) {
            functions.entry(name).and_modify(|known| *known = &[]).or_insert(steps.as_deref().unwrap_or_default());
        }
        let is_own = |name: &String| name == package || self.dyn_libs.iter().any(|lib| lib.library == *name);
        let steps_of = |name: &str| functions.get(name).copied().unwrap_or_default().iter().rev();
        let (mut routines, mut pending): (_, Vec<_>) = (Vec::new(), steps_of(".onLoad").collect());
        for _ in 0..MOST_STEPS {
            match pending.pop() {
                None => return routines,
                Some(Step::Call(name)) => pending.extend(steps_of(name)),
                Some(Step::Native(call)) if call.package.iter().all(is_own) => {
                    routines.push(call.native_name(&self.dyn_libs))
                }
                Some(Step::Native(_)) => {}
            }
        }
        Vec::new()
    }
}
