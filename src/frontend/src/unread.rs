//! The sources that a part of the build which can't be followed may compile.

use crate::error::TO_ALLOW;
use crate::package::Plan;
use crate::text::pattern;
use crate::tree::{Tree, read_text};
use crate::unit::Language;
use crate::{LoadProblem, ProblemKind};
use regex::bytes::Regex;
use rustc_hash::FxHashSet;
use sextant_ir::Program;
use std::path::Path;
use std::sync::LazyLock;

/// `is_read` tells the files that are in the program, or that have failed to compile.
pub fn unread_sources(
    plan: &Plan,
    tree: &Tree,
    program: &Program,
    is_read: impl Fn(&Path) -> bool,
) -> Vec<LoadProblem> {
    const MOST_NAMED: usize = 10;
    let is_c = |file: &Path| matches!(Language::of(file), Some(Language::C | Language::Cxx));
    let unread = plan.files.iter().filter(|file| is_c(file) && !is_read(file));
    let (unread, cause): (Vec<_>, _) = match &plan.unfollowed {
        Some(command) => (
            unread.collect(),
            format!("`{command}` may compile it, and can't be followed; give a compile_commands.json"),
        ),
        None if plan.skipped_set_up() => {
            let declared = program.functions.iter().filter(|function| function.body.is_none());
            let lacking: FxHashSet<_> =
                declared.filter_map(|function| function.source_name().rsplit("::").next()).collect();
            let cause =
                format!("it defines a function that is called, and the package's set-up may build it; {TO_ALLOW}");
            (unread.filter(|file| tree.own.has(file) && defines_any(file, &lacking)).collect(), cause)
        }
        None => return Vec::new(),
    };
    let problem = |(count, file): (usize, &&std::path::PathBuf)| {
        let more = unread.len() - count - 1;
        let others =
            if count + 1 == MOST_NAMED && more > 0 { format!(", nor are {more} more files") } else { "".into() };
        LoadProblem::new(ProblemKind::FileFailed, file, format!("it is not read{others}: {cause}"))
    };
    unread.iter().enumerate().take(MOST_NAMED).map(problem).collect()
}

/// By the look of its text.
fn defines_any(file: &Path, names: &FxHashSet<&str>) -> bool {
    static DEFINITION: LazyLock<Regex> = LazyLock::new(|| pattern(r"(\w+)\s*\([^;{}]*\)[\s\w]*\{"));
    let text = read_text(file).unwrap_or_default();
    DEFINITION.captures_iter(text.as_bytes()).any(|found| names.contains(&*String::from_utf8_lossy(&found[1])))
}
