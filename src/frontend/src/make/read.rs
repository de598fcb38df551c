//! Reading makefiles into variables and rules.

use super::expand::{MakeAssignment, MakeVariables, Source, find_outside, stem};
use super::{DEEPEST_NESTING, UNKNOWN, globbed, path_of};
use crate::ProblemKind;
use crate::error::outside_hint;
use crate::text::pattern;
use crate::tree::read_text;
use crate::unit::Language;
use regex::bytes::{Captures, Regex};
use rustc_hash::FxHashMap;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

/// How many `#` of one line are tried as the start of its comment.
const MOST_MARKS: usize = 64;
/// Special targets and variables that change how make reads the rest.
const NOT_FOLLOWED: [&str; 4] = [".ONESHELL", ".SECONDEXPANSION", ".RECIPEPREFIX", ".EXTRA_PREREQS"];

#[derive(Clone, Default)]
pub struct MakeRule {
    pub prerequisites: Vec<String>,
    /// An index into `Makefile::recipes`.
    pub recipe: usize,
    pub stem: Option<String>,
    /// It is a `::` rule, whose recipe adds to the others.
    pub adds: bool,
}

pub struct Makefile<'a> {
    pub variables: MakeVariables<'a>,
    pub rules: FxHashMap<String, Vec<MakeRule>>,
    /// Rules whose target has a `%`, in order.
    pub patterns: Vec<(String, MakeRule)>,
    pub recipes: Vec<Vec<String>>,
    pub specific: Vec<Specific>,
    /// Patterns, and the folders to look for such files in.
    pub search: Vec<(String, String)>,
    pub exported: Vec<String>,
    pub exports_all: bool,
    pub first_goal: Option<String>,
}

#[derive(Clone, Copy, PartialEq)]
enum Branch {
    Taken,
    Waiting,
    Done,
}

/// The file, or else the template that configure would make it from.
pub fn existing(path: &Path) -> Option<PathBuf> {
    [path.into(), path.with_added_extension("in")].into_iter().find(|path: &PathBuf| path.is_file())
}

/// Marks each `@NAME@` of a template as unknown.
fn without_placeholders(template: &str) -> String {
    static PLACEHOLDER: LazyLock<Regex> = LazyLock::new(|| pattern(r"@(\w+)@"));
    let value = |found: &Captures| if &found[1] == b"srcdir" { "." } else { UNKNOWN };
    String::from_utf8_lossy(&PLACEHOLDER.replace_all(template.as_bytes(), value)).into_owned()
}

fn logical_lines(text: &str) -> Vec<String> {
    let mut lines: Vec<String> = Vec::new();
    for line in text.lines() {
        match lines.last_mut().filter(|last| last.ends_with('\\')) {
            Some(last) => {
                last.truncate(last[..last.len() - 1].trim_end_matches(' ').len());
                *last += " ";
                *last += line.trim_start();
            }
            None => lines.push(line.into()),
        }
    }
    lines
}

fn without_comment(line: &str) -> String {
    // Inside `$(...)` it is a character like any other.
    let is_start =
        |&at: &usize| !line[..at].ends_with('\\') && find_outside(&format!("{}\0", &line[..at]), b"\0").is_some();
    let start = line.match_indices('#').map(|(at, _)| at).take(MOST_MARKS).find(is_start);
    line[..start.unwrap_or(line.len())].replace("\\#", "#")
}

fn first_word(line: &str) -> (&str, &str) {
    let line = line.trim_start();
    let (word, rest) = line.split_at(line.find([' ', '\t', '(']).unwrap_or(line.len()));
    (word, rest.trim_start())
}

/// The words that may stand before an assignment, in any order.
#[derive(Default)]
struct Modifiers {
    overrides: bool,
    exports: bool,
    is_private: bool,
}

impl Modifiers {
    /// With the rest of the line.
    fn of(mut line: &str) -> (Modifiers, &str) {
        let mut modifiers = Modifiers::default();
        loop {
            let (word, rest) = first_word(line);
            *match word {
                _ if ["=", ":", "+=", "?=", "!="].iter().any(|operator| rest.starts_with(operator)) => break,
                "override" => &mut modifiers.overrides,
                "export" => &mut modifiers.exports,
                "private" => &mut modifiers.is_private,
                _ => break,
            } = true;
            line = rest;
        }
        (modifiers, line.trim_start())
    }

    fn source(&self, source: Source) -> Source {
        if self.overrides { Source::Override } else { source }
    }
}

/// An assignment that holds for the targets that fit a pattern.
pub struct Specific {
    pub pattern: String,
    pub assignment: MakeAssignment,
    /// It doesn't hold for their prerequisites.
    pub is_private: bool,
}

/// Whether a line looks as if it chooses what to build.
fn names_files(line: &str) -> bool {
    let is_file = |word: &str| word.ends_with(".o") || Language::of(word.as_ref()).is_some();
    ["OBJ", "SOURCES", "SRC"].iter().any(|name| line.contains(name)) || line.split([' ', '\t', ')']).any(is_file)
}

/// Make takes `./a.o` and `a.o` for one target.
pub fn target_name(word: &str) -> String {
    word.trim_start_matches("./").into()
}

impl<'a> Makefile<'a> {
    pub fn new(variables: MakeVariables<'a>) -> Makefile<'a> {
        let (rules, patterns, recipes, specific, search, exported, exports_all, first_goal) = Default::default();
        Makefile { variables, rules, patterns, recipes, specific, search, exported, exports_all, first_goal }
    }

    /// Gives false if there is no such file.
    pub fn read_file(&mut self, name: &str) -> bool {
        let (path, host) = (path_of(&self.variables.folder, name), self.variables.host);
        host.options.reads.note([host.tree.shown(&path)]);
        let Some(found) = existing(&path) else { return false };
        let read = || read_text(&found).map_err(|error| error.to_string());
        let text = match if host.tree.own.may_make_from(&found) { read() } else { Err(outside_hint()) } {
            Ok(text) => text,
            Err(cause) => {
                host.report(ProblemKind::FileFailed, format!("the makefile {name} is not read: {cause}"));
                return true;
            }
        };
        let listed = format!("{} {name}", self.variables.value("MAKEFILE_LIST"));
        self.variables.set("MAKEFILE_LIST", listed.trim_start(), Source::File);
        self.read(&if found == path { text } else { without_placeholders(&text) }, Source::File);
        true
    }

    pub fn read(&mut self, text: &str, source: Source) {
        let host = self.variables.host;
        if host.spend(text.len()) {
            host.nested(|| self.read_lines(&logical_lines(text), source));
        }
    }

    fn read_lines(&mut self, lines: &[String], source: Source) {
        let (mut branches, mut recipe) = (Vec::new(), None::<usize>);
        // How deep the outermost open conditional is whose outcome rests on unknown text.
        let mut guessed_depth = None;
        let mut lines = lines.iter();
        while let Some(raw) = lines.next() {
            let is_live = |branches: &[Branch]| branches.iter().all(|&branch| branch == Branch::Taken);
            if branches.len() > DEEPEST_NESTING {
                self.variables.host.spend(usize::MAX);
                return;
            }
            let live = is_live(&branches);
            if let (Some(command), Some(recipe)) = (raw.strip_prefix('\t'), recipe) {
                self.recipes[recipe].extend(live.then(|| command.into()));
                continue;
            }
            let line = without_comment(raw);
            if guessed_depth.is_some() && names_files(&line) {
                self.variables.host.report_unknown_files();
            }
            let mut is_guess = false;
            let (modifiers, statement) = Modifiers::of(&line);
            match first_word(statement) {
                ("", "") => self.exports_all |= live && modifiers.exports,
                ("ifeq" | "ifneq" | "ifdef" | "ifndef", _) => {
                    branches.push(if live { self.branch(&line, &mut is_guess) } else { Branch::Done })
                }
                ("else", condition) => match branches.last_mut() {
                    Some(branch @ Branch::Waiting) => *branch = self.branch(condition, &mut is_guess),
                    Some(branch) => *branch = Branch::Done,
                    None => {}
                },
                ("endif", _) => drop(branches.pop()),
                ("define", head) => {
                    let mut depth = 1;
                    let body = lines.by_ref().map(String::as_str).take_while(|line| {
                        let keyword = first_word(line).0;
                        depth += i32::from(keyword == "define") - i32::from(keyword == "endef");
                        depth > 0
                    });
                    let (body, source) = (body.collect::<Vec<_>>().join("\n"), modifiers.source(source));
                    let assignment = format!("{}={body}", head.trim_end().trim_end_matches('='));
                    if let Some(assignment) = live.then(|| self.assignment(&assignment, source)).flatten() {
                        self.variables.assign(&assignment);
                    }
                }
                _ if live => recipe = self.statement(statement, &modifiers, modifiers.source(source)),
                _ => {}
            }
            guessed_depth =
                guessed_depth.filter(|&depth| depth <= branches.len()).or(is_guess.then_some(branches.len()));
            for text in std::mem::take(&mut self.variables.pending) {
                self.read(&text, source);
            }
        }
    }

    fn branch(&mut self, condition: &str, is_guess: &mut bool) -> Branch {
        let (test, operands) = first_word(condition.trim_end());
        let mut expand = |text: &str| {
            let text = self.variables.expand(text);
            *is_guess |= text.contains(UNKNOWN);
            text
        };
        let holds = match test {
            "ifdef" | "ifndef" => {
                let name = expand(operands);
                self.variables.table.get(name.trim()).is_some_and(|variable| !variable.text.is_empty())
            }
            "ifeq" | "ifneq" => match operands.strip_prefix('(').and_then(|inner| inner.strip_suffix(')')) {
                Some(inner) => {
                    // Only the spaces around the comma don't count, and not those that a value brings.
                    let sides =
                        find_outside(inner, b",").map(|at| (inner[..at].trim_end(), inner[at + 1..].trim_start()));
                    sides.is_some_and(|(left, right)| expand(left) == expand(right))
                }
                None => matches!(&shlex::split(operands).unwrap_or_default()[..], [a, b] if expand(a) == expand(b)),
            },
            _ => true,
        };
        if holds != test.starts_with("ifn") { Branch::Taken } else { Branch::Waiting }
    }

    pub fn assignment(&mut self, line: &str, source: Source) -> Option<MakeAssignment> {
        let (head, text) = line.split_at(find_outside(line, b"=")?);
        let name = head.trim_end_matches([':', '+', '?', '!']);
        if find_outside(name, b":").is_some() {
            return None;
        }
        let (operator, text) = (head[name.len()..].into(), text[1..].trim_start().into());
        Some(MakeAssignment { name: self.variables.expand(name.trim()), operator, text, source })
    }

    /// Reads a line that is not a conditional. For a rule, gives the recipe that the next lines belong to.
    fn statement(&mut self, line: &str, modifiers: &Modifiers, source: Source) -> Option<usize> {
        let (keyword, rest) = first_word(line);
        if let Some(name) = NOT_FOLLOWED.iter().find(|name| keyword.starts_with(**name)) {
            self.variables.host.report(ProblemKind::Unreadable, format!("make's {name} can't be followed here"));
        }
        self.exports_all |= keyword.starts_with(".EXPORT_ALL_VARIABLES");
        match keyword {
            _ if rest.starts_with(['=', ':']) => {}
            _ if modifiers.exports => {
                let assignment = self.assignment(line, source);
                assignment.iter().for_each(|assignment| self.variables.assign(assignment));
                let names = assignment.map_or_else(|| self.words(line), |assignment| vec![assignment.name]);
                self.exported.extend(names);
                return None;
            }
            "unexport" => {
                let names = self.words(rest);
                self.exported.retain(|name| !names.contains(name));
                return None;
            }
            "undefine" => {
                let name = self.variables.expand(rest);
                self.variables.table.retain(|known, variable| known != name.trim() || variable.source > source);
                return None;
            }
            "include" | "-include" | "sinclude" => {
                for name in self.words(rest) {
                    if !self.read_file(&name) && keyword == "include" {
                        let message = format!("it includes {name}, which is not there");
                        self.variables.host.report(ProblemKind::Unreadable, message);
                    }
                }
                return None;
            }
            "vpath" => {
                let text = self.variables.expand(rest);
                let (pattern, folders) = first_word(&text);
                self.search.push((pattern.into(), folders.into()));
                return None;
            }
            _ => {}
        }
        if let Some(assignment) = self.assignment(line, source) {
            self.variables.assign(&assignment);
            return None;
        }
        let Some(colon) = find_outside(line, b":") else {
            self.variables.expand(line);
            return None;
        };
        self.rule(&line[..colon], &line[colon + 1..], source)
    }

    fn words(&mut self, text: &str) -> Vec<String> {
        let text = self.variables.expand(text);
        let words = text.split_whitespace().filter(|&word| word != "|");
        words.flat_map(|word| globbed(&self.variables.folder, word)).map(|word| target_name(&word)).collect()
    }

    fn rule(&mut self, targets: &str, rest: &str, source: Source) -> Option<usize> {
        let targets = self.words(targets);
        let (adds, rest) = (rest.starts_with(':'), rest.trim_start_matches(':'));
        let (head, command) = rest.split_at(find_outside(rest, b";").unwrap_or(rest.len()));
        let (modifiers, setting) = Modifiers::of(head);
        if let Some(mut assignment) = self.assignment(setting, modifiers.source(source)) {
            if assignment.operator.starts_with(':') {
                assignment.text = self.variables.expand(&assignment.text).replace('$', "$$");
            }
            self.exported.extend(modifiers.exports.then(|| assignment.name.clone()));
            let specific =
                |pattern| Specific { pattern, assignment: assignment.clone(), is_private: modifiers.is_private };
            self.specific.extend(targets.into_iter().map(specific));
            return None;
        }
        let (pattern, prerequisites) = match find_outside(head, b":") {
            Some(colon) => (self.words(&head[..colon]).pop(), self.words(&head[colon + 1..])),
            None => (None, self.words(head)),
        };
        let recipe = self.recipes.len();
        self.recipes.push(command.strip_prefix(';').map(String::from).into_iter().collect());
        self.variables.host.spend(targets.len() * prerequisites.len()).then_some(())?;
        for target in targets {
            let mut rule = MakeRule { prerequisites: prerequisites.clone(), recipe, stem: None, adds };
            if let Some(stem) = pattern.as_ref().and_then(|pattern| stem(pattern, &target)) {
                rule = rule.for_stem(stem);
            }
            if target.contains('%') {
                self.patterns.push((target, rule));
                continue;
            }
            if !target.starts_with('.') || target.contains('/') {
                self.first_goal.get_or_insert_with(|| target.clone());
            }
            self.rules.entry(target).or_default().push(rule);
        }
        Some(recipe)
    }
}

impl MakeRule {
    pub fn for_stem(&self, stem: &str) -> MakeRule {
        let prerequisites = self.prerequisites.iter().map(|name| name.replacen('%', stem, 1)).collect();
        MakeRule { prerequisites, stem: Some(stem.into()), ..*self }
    }
}
