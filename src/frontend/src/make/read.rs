//! Reading makefiles into variables and rules.

use super::expand::{Assignment, Source, Variables, find_outside, stem};
use super::{DEEPEST_NESTING, UNKNOWN, globbed, path_of};
use crate::ProblemKind;
use crate::tree::read_text;
use crate::unit::Language;
use rustc_hash::FxHashMap;
use std::path::{Path, PathBuf};

#[derive(Clone, Default)]
pub struct Rule {
    pub prerequisites: Vec<String>,
    /// An index into `Makefile::recipes`.
    pub recipe: usize,
    pub stem: Option<String>,
    /// It is a `::` rule, whose recipe adds to the others.
    pub adds: bool,
}

pub struct Makefile<'a> {
    pub variables: Variables<'a>,
    pub rules: FxHashMap<String, Vec<Rule>>,
    /// Rules whose target has a `%`, in order.
    pub patterns: Vec<(String, Rule)>,
    pub recipes: Vec<Vec<String>>,
    /// Assignments that hold for the targets that fit a pattern.
    pub specific: Vec<(String, Assignment)>,
    /// Patterns, and the folders to look for such files in.
    pub search: Vec<(String, String)>,
    pub exported: Vec<String>,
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
    let (mut text, mut rest) = (String::new(), template);
    while let Some((before, after)) = rest.split_once('@') {
        let length = after.find(|letter: char| !letter.is_ascii_alphanumeric() && letter != '_').unwrap_or(0);
        text += before;
        rest = match after[length..].strip_prefix('@').filter(|_| length > 0) {
            Some(rest) => {
                text += if &after[..length] == "srcdir" { "." } else { UNKNOWN };
                rest
            }
            None => {
                text += "@";
                after
            }
        };
    }
    text + rest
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
    let start = line.match_indices('#').map(|(at, _)| at).find(|&at| !line[..at].ends_with('\\'));
    line[..start.unwrap_or(line.len())].replace("\\#", "#")
}

fn first_word(line: &str) -> (&str, &str) {
    let line = line.trim_start();
    let (word, rest) = line.split_at(line.find([' ', '\t', '(']).unwrap_or(line.len()));
    (word, rest.trim_start())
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
    pub fn new(variables: Variables<'a>) -> Makefile<'a> {
        let (rules, patterns, recipes, specific, search, exported, first_goal) = Default::default();
        Makefile { variables, rules, patterns, recipes, specific, search, exported, first_goal }
    }

    /// Gives false if there is no such file.
    pub fn read_file(&mut self, name: &str) -> bool {
        let path = path_of(&self.variables.folder, name);
        let Some((found, Ok(text))) = existing(&path).map(|found| (found.clone(), read_text(&found))) else {
            return false;
        };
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
            match first_word(&line) {
                ("", "") => {}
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
                    let body = lines.by_ref().map(String::as_str).take_while(|line| first_word(line).0 != "endef");
                    let body = body.collect::<Vec<_>>().join("\n");
                    let assignment = format!("{}={body}", head.trim_end().trim_end_matches('='));
                    if let Some(assignment) = live.then(|| self.assignment(&assignment, source)).flatten() {
                        self.variables.assign(&assignment);
                    }
                }
                _ if live => recipe = self.statement(line.trim_start(), source),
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
            text.trim().to_string()
        };
        let holds = match test {
            "ifdef" | "ifndef" => {
                let name = expand(operands);
                self.variables.table.get(&name).is_some_and(|variable| !variable.text.is_empty())
            }
            "ifeq" | "ifneq" => match operands.strip_prefix('(').and_then(|inner| inner.strip_suffix(')')) {
                Some(inner) => {
                    find_outside(inner, b",").is_some_and(|at| expand(&inner[..at]) == expand(&inner[at + 1..]))
                }
                None => matches!(&shlex::split(operands).unwrap_or_default()[..], [a, b] if expand(a) == expand(b)),
            },
            _ => true,
        };
        if holds != test.starts_with("ifn") { Branch::Taken } else { Branch::Waiting }
    }

    pub fn assignment(&mut self, line: &str, source: Source) -> Option<Assignment> {
        let (head, text) = line.split_at(find_outside(line, b"=")?);
        let name = head.trim_end_matches([':', '+', '?', '!']);
        if find_outside(name, b":").is_some() {
            return None;
        }
        let (operator, text) = (head[name.len()..].into(), text[1..].trim_start().into());
        Some(Assignment { name: self.variables.expand(name.trim()), operator, text, source })
    }

    /// Reads a line that is not a conditional. For a rule, gives the recipe that the next lines belong to.
    fn statement(&mut self, line: &str, source: Source) -> Option<usize> {
        let (keyword, rest) = first_word(line);
        match keyword {
            _ if rest.starts_with(['=', ':']) => {}
            "override" => return self.variables.host.nested(|| self.statement(rest, Source::Override)),
            "unexport" => return None,
            "export" => {
                let assignment = self.assignment(rest, source);
                assignment.iter().for_each(|assignment| self.variables.assign(assignment));
                let names = assignment.map_or_else(|| self.words(rest), |assignment| vec![assignment.name]);
                self.exported.extend(names);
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
        if let Some(assignment) = self.assignment(head, source) {
            self.specific.extend(targets.into_iter().map(|target| (target, assignment.clone())));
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
            let mut rule = Rule { prerequisites: prerequisites.clone(), recipe, stem: None, adds };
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

impl Rule {
    pub fn for_stem(&self, stem: &str) -> Rule {
        let prerequisites = self.prerequisites.iter().map(|name| name.replacen('%', stem, 1)).collect();
        Rule { prerequisites, stem: Some(stem.into()), ..*self }
    }
}
