//! Make's variables and functions.

use super::{Environment, Host, UNKNOWN, matching_files, path_of, word};
use crate::ProblemKind;
use itertools::Itertools;
use rustc_hash::FxHashMap;
use std::fmt::Display;
use std::path::{Path, PathBuf};

/// A later source overrides an earlier one.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub enum Source {
    Default,
    Environment,
    File,
    CommandLine,
    Override,
}

#[derive(Clone)]
pub struct MakeVariable {
    pub text: String,
    /// It is expanded at each use.
    pub deferred: bool,
    pub source: Source,
}

#[derive(Clone)]
pub struct MakeAssignment {
    pub name: String,
    /// What stands before the `=`: nothing, `:`, `::`, `+`, `?` or `!`.
    pub operator: String,
    pub text: String,
    pub source: Source,
}

pub struct MakeVariables<'a> {
    pub host: &'a Host<'a>,
    pub folder: PathBuf,
    pub environment: Environment,
    pub table: FxHashMap<String, MakeVariable>,
    /// Text given to `$(eval)` that is yet to be read.
    pub pending: Vec<String>,
}

/// The position of the first of `wanted` that is outside every `$(...)`.
pub fn find_outside(text: &str, wanted: &[u8]) -> Option<usize> {
    let (mut depth, mut previous) = (0usize, 0);
    text.bytes().position(|byte| {
        let found = depth == 0 && wanted.contains(&byte);
        match byte {
            b'(' | b'{' if depth > 0 || previous == b'$' => depth += 1,
            b')' | b'}' => depth = depth.saturating_sub(1),
            _ => {}
        }
        previous = byte;
        found
    })
}

/// The position of the bracket that closes the one that the text starts with.
pub fn closing_bracket(text: &str) -> Option<usize> {
    let (open, close) = if text.starts_with('(') { (b'(', b')') } else { (b'{', b'}') };
    let mut depth = 0;
    text.bytes().position(|byte| {
        depth += i32::from(byte == open) - i32::from(byte == close);
        depth == 0
    })
}

/// What `%` stands for, if the word fits the pattern.
pub fn stem<'w>(pattern: &str, word: &'w str) -> Option<&'w str> {
    match pattern.split_once('%') {
        Some((prefix, suffix)) => word.strip_prefix(prefix)?.strip_suffix(suffix),
        None => (pattern == word).then_some(""),
    }
}

fn joined(words: impl IntoIterator<Item = impl AsRef<str> + Display>) -> String {
    words.into_iter().filter(|word| !word.as_ref().is_empty()).join(" ")
}

fn substitute(pattern: &str, replacement: &str, text: &str) -> String {
    let replace = |word| stem(pattern, word).map_or_else(|| word.into(), |stem| replacement.replacen('%', stem, 1));
    joined(text.split_whitespace().map(replace))
}

/// Splits at commas, into at most `most` parts.
fn arguments(mut text: &str, most: usize) -> Vec<&str> {
    let mut parts = Vec::new();
    while let Some(comma) = find_outside(text, b",").filter(|_| parts.len() + 1 < most) {
        parts.push(&text[..comma]);
        text = &text[comma + 1..];
    }
    parts.push(text);
    parts
}

impl MakeVariables<'_> {
    /// Sets a variable to text that is never expanded, and gives what it replaces.
    pub fn set(&mut self, name: &str, text: &str, source: Source) -> Option<MakeVariable> {
        self.table.insert(name.into(), MakeVariable { text: text.into(), deferred: false, source })
    }

    pub fn restore(&mut self, saved: Vec<(String, Option<MakeVariable>)>) {
        for (name, variable) in saved.into_iter().rev() {
            match variable {
                Some(variable) => self.table.insert(name, variable),
                None => self.table.remove(&name),
            };
        }
    }

    /// Expands text while some variables have other values.
    pub fn expand_with(&mut self, bindings: &[(&str, &str)], text: &str) -> String {
        let saved = bindings.iter().map(|&(name, value)| (name.into(), self.set(name, value, Source::Override)));
        let saved = saved.collect();
        let expanded = self.expand(text);
        self.restore(saved);
        expanded
    }

    pub fn assign(&mut self, MakeAssignment { name, operator, text, source }: &MakeAssignment) {
        let old = self.table.get(name).cloned();
        let (text, deferred) = match (operator.as_str(), old) {
            (_, Some(old)) if old.source > *source => return,
            ("?", Some(_)) => return,
            ("+", Some(old)) if old.deferred => (joined([&old.text, text]), true),
            ("+", Some(old)) => (joined([old.text, self.expand(text)]), false),
            (":" | "::", _) => (self.expand(text), false),
            ("!", _) => (self.function("shell", text).unwrap_or_default(), false),
            _ => (text.clone(), true),
        };
        self.table.insert(name.clone(), MakeVariable { text, deferred, source: *source });
    }

    pub fn value(&mut self, name: &str) -> String {
        match self.table.get(name).cloned() {
            Some(MakeVariable { text, deferred: true, .. }) => self.expand(&text),
            variable => variable.map(|variable| variable.text).unwrap_or_default(),
        }
    }

    pub fn expand(&mut self, mut text: &str) -> String {
        self.host.nested(|| {
            let mut expanded = String::new();
            while let Some((plain, rest)) = text.split_once('$') {
                expanded += plain;
                let (value, length) = match rest.chars().next() {
                    None => (String::new(), 0),
                    Some('$') => ("$".into(), 1),
                    Some('(' | '{') => match closing_bracket(rest) {
                        Some(end) => (self.reference(&rest[1..end]), end + 1),
                        None => (UNKNOWN.into(), rest.len()),
                    },
                    Some(letter) => (self.value(&rest[..letter.len_utf8()]), letter.len_utf8()),
                };
                if !self.host.spend(value.len()) {
                    return String::new();
                }
                expanded += &value;
                text = &rest[length..];
            }
            expanded + text
        })
    }

    fn reference(&mut self, inner: &str) -> String {
        if let Some((name, rest)) = inner.split_once([' ', '\t']).filter(|(name, _)| !name.contains(['$', ':'])) {
            return self.function(name, rest.trim_start()).unwrap_or_else(|| {
                self.host.report(ProblemKind::Unreadable, format!("make's function `{name}` can't be followed here"));
                UNKNOWN.into()
            });
        }
        let inner = self.expand(inner);
        match inner.split_once(':').and_then(|(name, change)| Some((name, change.split_once('=')?))) {
            Some((name, (from, to))) if from.contains('%') => substitute(from, to, &self.value(name)),
            Some((name, (from, to))) => substitute(&format!("%{from}"), &format!("%{to}"), &self.value(name)),
            None => self.value(&inner),
        }
    }

    /// The functions that decide which of their arguments to expand, or that look at variables.
    fn function(&mut self, name: &str, text: &str) -> Option<String> {
        let is_empty = |text: &String| text.trim().is_empty();
        Some(match (name, &arguments(text, 3)[..]) {
            ("if", [condition, branches @ ..]) => {
                let branch = branches.get(usize::from(is_empty(&self.expand(condition))));
                self.expand(branch.unwrap_or(&""))
            }
            ("or" | "and", _) => {
                let mut last = String::new();
                for argument in arguments(text, usize::MAX) {
                    last = self.expand(argument.trim());
                    if is_empty(&last) == (name == "and") {
                        break;
                    }
                }
                last
            }
            ("foreach", [variable, list, body]) => {
                let (variable, list) = (self.expand(variable.trim()), self.expand(list));
                joined(list.split_whitespace().map(|item| self.expand_with(&[(&variable, item)], body)))
            }
            ("call", _) => {
                let values = arguments(text, usize::MAX).into_iter().map(|argument| self.expand(argument));
                let numbered: Vec<_> = values.enumerate().map(|(number, value)| (number.to_string(), value)).collect();
                let bindings: Vec<_> = numbered.iter().map(|(number, value)| (&**number, &**value)).collect();
                self.expand_with(&bindings, &format!("$({})", numbered[0].1.trim()))
            }
            ("eval", _) => {
                let text = self.expand(text);
                self.pending.push(text);
                String::new()
            }
            ("shell", _) => {
                let command = self.expand(text);
                self.host.output_of(&command, &self.folder, &self.environment)
            }
            ("value", _) => self.table.get(text).map(|variable| variable.text.clone()).unwrap_or_default(),
            ("origin", _) => match self.table.get(text).map(|variable| variable.source) {
                None => "undefined",
                Some(Source::Default) => "default",
                Some(Source::Environment) => "environment",
                Some(Source::File) => "file",
                Some(Source::CommandLine) => "command line",
                Some(Source::Override) => "override",
            }
            .into(),
            ("info" | "warning" | "error", _) => String::new(),
            _ => {
                let count = match name {
                    "subst" | "patsubst" | "wordlist" => 3,
                    "findstring" | "filter" | "filter-out" | "word" | "addprefix" | "addsuffix" => 2,
                    _ => 1,
                };
                let values: Vec<_> = arguments(text, count).into_iter().map(|part| self.expand(part)).collect();
                // The most that a function can make of its arguments.
                let size = values.iter().rev().take(2).map(|value| value.len() / 8 + 1).product();
                if self.host.spend(size) { text_function(name, &values, &self.folder)? } else { String::new() }
            }
        })
    }
}

fn text_function(name: &str, arguments: &[String], folder: &Path) -> Option<String> {
    let (text, others) = arguments.split_last()?;
    let mut words = text.split_whitespace();
    let number = |text: &String| text.trim().parse::<usize>().ok();
    let name_start = |word: &str| word.rfind('/').map_or(0, |slash| slash + 1);
    let suffix_start = |word: &str| word.rfind('.').filter(|&dot| dot >= name_start(word)).unwrap_or(word.len());
    Some(match (name, others) {
        ("subst", [from, to]) if !from.is_empty() => text.replace(from, to),
        ("patsubst", [pattern, replacement]) => substitute(pattern.trim(), replacement.trim(), text),
        ("findstring", [wanted]) => if text.contains(wanted) { wanted } else { "" }.into(),
        ("filter" | "filter-out", [patterns]) => joined(words.filter(|word| {
            let fits = patterns.split_whitespace().any(|pattern| stem(pattern, word).is_some());
            fits == (name == "filter") || word.contains(UNKNOWN)
        })),
        ("strip", []) => joined(words),
        ("sort", []) => joined(words.sorted().dedup()),
        ("words", []) => words.count().to_string(),
        ("word", [position]) => joined(words.nth(number(position)?.checked_sub(1)?)),
        ("wordlist", [first, last]) => joined(words.take(number(last)?).skip(number(first)?.checked_sub(1)?)),
        ("firstword", []) => joined(words.next()),
        ("lastword", []) => joined(words.next_back()),
        ("dir", []) => joined(words.map(|word| if word.contains('/') { &word[..name_start(word)] } else { "./" })),
        ("notdir", []) => joined(words.map(|word| &word[name_start(word)..])),
        ("suffix", []) => joined(words.map(|word| &word[suffix_start(word)..])),
        ("basename", []) => joined(words.map(|word| &word[..suffix_start(word)])),
        ("addprefix", [prefix]) => joined(words.map(|word| format!("{prefix}{word}"))),
        ("addsuffix", [suffix]) => joined(words.map(|word| format!("{word}{suffix}"))),
        ("abspath" | "realpath", []) => joined(words.map(|name| word(&path_of(folder, name)))),
        ("wildcard", []) if text.contains(UNKNOWN) => UNKNOWN.into(),
        ("wildcard", []) => joined(words.flat_map(|pattern| matching_files(folder, pattern))),
        _ => return None,
    })
}
