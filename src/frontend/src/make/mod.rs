//! A dry run of GNU make that finds the compiler commands of a build.
//!
//! `make -n` won't do, because it runs `$(shell)`, and recipes that mention `$(MAKE)`. Here no recipe ever runs, and
//! a command whose output is needed runs only if the [`Host`] allows it.

use crate::error::TO_ALLOW;
mod expand;
mod links;
mod read;
mod shell;
mod walk;

pub use links::Binding;
pub use read::existing;
pub use walk::{Compilation, DryRun, FIRST_GOAL, Found, Invocation};

use crate::text::{escaped, unescaped};
use crate::tree::{Tree, file_names};
use crate::{LoadOptions, LoadProblem, ProblemKind, process};
use path_clean::PathClean;
use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

/// Stands for text that is only known after running something.
pub const UNKNOWN: &str = "\u{e000}";
/// Stands for a space inside a path, at which make would split it.
const SPACE: &str = "\u{e001}";
/// Counts the bytes expanded, so that a makefile can't take for ever.
const WORK_LIMIT: usize = 256 << 20;
/// For variables, includes, prerequisites and sub-makes alike.
const DEEPEST_NESTING: usize = 64;

pub type Environment = BTreeMap<String, String>;

/// A path as one word of a makefile.
pub fn word(path: &Path) -> String {
    escaped(path).replace(' ', SPACE)
}

fn restored(word: &str) -> String {
    word.replace(SPACE, " ")
}

fn path_of(folder: &Path, word: &str) -> PathBuf {
    folder.join(unescaped(restored(word))).clean()
}

/// The existing files that a pattern matches, spelled as the pattern spells them.
fn matching_files(folder: &Path, pattern: &str) -> Vec<String> {
    if !pattern.contains(['*', '?', '[']) {
        return path_of(folder, pattern).exists().then(|| pattern.into()).into_iter().collect();
    }
    // To make, `**` is no more than `*`, and searches no tree.
    let mut single: Vec<char> = pattern.chars().collect();
    single.dedup_by(|next, first| (*next, *first) == ('*', '*'));
    let options = glob::MatchOptions { require_literal_leading_dot: true, ..glob::MatchOptions::new() };
    // The crate's own walk passes over any path that isn't UTF-8.
    let mut starts = vec![String::new()];
    for part in String::from_iter(single).split_inclusive('/') {
        let (name, slash) = part.strip_suffix('/').map_or((part, ""), |name| (name, "/"));
        let wanted = glob::Pattern::new(name).ok().filter(|_| name.contains(['*', '?', '[']));
        let extended = |start: &String| {
            let Some(wanted) = &wanted else { return vec![format!("{start}{part}")] };
            let names = file_names(&path_of(folder, start)).into_iter().map(|name| word(name.as_ref()));
            let matching = names.filter(|name| wanted.matches_with(name, options));
            matching.map(|name| format!("{start}{name}{slash}")).collect()
        };
        starts = starts.iter().flat_map(extended).collect();
    }
    starts.retain(|name| folder.join(unescaped(restored(name))).exists());
    starts
}

/// Like [`matching_files`], but a word that matches nothing stays.
fn globbed(folder: &Path, word: &str) -> Vec<String> {
    let found = word.contains(['*', '?', '[']).then(|| matching_files(folder, word));
    found.filter(|found| !found.is_empty()).unwrap_or_else(|| vec![word.into()])
}

/// What a dry run may do besides reading files, and what it has to say.
pub struct Host<'a> {
    options: &'a LoadOptions,
    tree: &'a Tree,
    may_run: bool,
    /// Commands are neither run nor reported.
    is_muted: Cell<bool>,
    /// The file that problems are reported against.
    makefile: PathBuf,
    problems: RefCell<Vec<LoadProblem>>,
    outputs: RefCell<BTreeMap<(PathBuf, String), String>>,
    work: Cell<usize>,
    depth: Cell<usize>,
}

impl<'a> Host<'a> {
    pub fn new(makefile: &Path, tree: &'a Tree, may_run: bool, options: &'a LoadOptions) -> Host<'a> {
        let (is_muted, problems, outputs, work, depth) = Default::default();
        Host { options, tree, may_run, is_muted, makefile: makefile.into(), problems, outputs, work, depth }
    }

    pub fn report(&self, kind: ProblemKind, message: String) {
        let problem = LoadProblem::new(kind, &self.makefile, restored(&message).replace(UNKNOWN, "..."));
        let mut problems = self.problems.borrow_mut();
        if !problems.contains(&problem) {
            problems.push(problem);
        }
    }

    fn report_unknown_files(&self) {
        let message = "which files it builds depends on a command that was not run, so some may be left out";
        self.report(ProblemKind::FileFailed, message.into());
    }

    pub fn into_problems(self) -> Vec<LoadProblem> {
        self.problems.into_inner()
    }

    /// Whether there is budget left after this much work.
    fn spend(&self, bytes: usize) -> bool {
        let before = self.work.replace(self.work.get().saturating_add(bytes).saturating_add(64));
        if before <= WORK_LIMIT && self.work.get() > WORK_LIMIT {
            self.report(ProblemKind::FileFailed, "it is too large or too deeply nested to follow to the end".into());
        }
        self.work.get() <= WORK_LIMIT
    }

    /// Takes one step of a recursion, unless a limit is reached.
    fn nested<T: Default>(&self, step: impl FnOnce() -> T) -> T {
        if !self.spend(if self.depth.get() < DEEPEST_NESTING { 0 } else { usize::MAX }) {
            return T::default();
        }
        self.depth.set(self.depth.get() + 1);
        let result = step();
        self.depth.set(self.depth.get() - 1);
        result
    }

    fn without_running<T>(&self, step: impl FnOnce() -> T) -> T {
        let before = self.is_muted.replace(true);
        let result = step();
        self.is_muted.set(before);
        result
    }

    /// What a shell command prints.
    fn output_of(&self, command: &str, folder: &Path, environment: &Environment) -> String {
        match command.split_whitespace().collect::<Vec<_>>()[..] {
            ["pwd"] => return word(folder),
            ["uname"] | ["uname", "-s"] => return rustix::system::uname().sysname().to_string_lossy().into(),
            ["uname", "-m"] => return rustix::system::uname().machine().to_string_lossy().into(),
            _ if self.is_muted.get() => return UNKNOWN.into(),
            _ if !self.may_run => {
                self.report(ProblemKind::NotRun, format!("`{}` was not run; {TO_ALLOW}", command.trim()));
                return UNKNOWN.into();
            }
            _ => {}
        }
        let run = || {
            let mut shell = process::command_in("sh", folder);
            shell.envs(environment.iter().map(|(name, value)| (name, unescaped(restored(value)))));
            let finished = process::run(shell.arg("-c").arg(unescaped(restored(command))), self.options).ok();
            let finished = finished.filter(|finished| finished.status.is_some());
            finished.map_or(UNKNOWN.into(), |finished| finished.stdout.trim_end().replace('\n', " "))
        };
        self.outputs.borrow_mut().entry((folder.into(), command.into())).or_insert_with(run).clone()
    }
}
