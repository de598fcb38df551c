//! Comments that turn findings off: `sextant: ignore[names]` and `sextant: ignore-file[names]`.

use crate::{Finding, Rule, Selection, Spot, Subject};
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

const OPENERS: [&str; 4] = ["//", "/*", "#", "!"];

/// A comment or an entry of a baseline that accepts no finding.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Unused {
    pub kind: UnusedKind,
    pub message: String,
    #[serde(flatten)]
    pub spot: Spot,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum UnusedKind {
    MisspeltIgnore,
    UnusedIgnore,
    StaleBaseline,
}

type Names = Result<Vec<(String, bool)>, String>;

struct Comment {
    line: u32,
    /// The line of code that it speaks of, unless it speaks of the whole file.
    target: Option<u32>,
    /// It stands under an `#if`, so its code may not be compiled here.
    is_conditional: bool,
    /// Each name with whether it has turned a finding off, or what is wrong with the comment.
    names: Names,
}

/// Those of each file that has been read, with the ones for the whole file first.
#[derive(Default)]
pub struct Comments(BTreeMap<PathBuf, Vec<Comment>>);

impl Comments {
    fn of_file(&mut self, subject: &Subject, file: &Path) -> &mut Vec<Comment> {
        self.0.entry(subject.sources.root().join(file)).or_insert_with(|| read(&subject.sources.lines(file)))
    }

    /// Whether a comment on the finding's line, in the comments right above it, or for its whole file names its rule.
    pub fn suppress(&mut self, subject: &Subject, finding: &Finding, rule: &Rule) -> bool {
        let (Some(file), Some(line)) = (&finding.spot.file, finding.spot.line) else { return false };
        let comments = self.of_file(subject, Path::new(file));
        let general = comments.partition_point(|comment| comment.target.is_none());
        let (general, own) = comments.split_at_mut(general);
        let first = own.partition_point(|comment| comment.target < Some(line));
        let near = own[first..].iter_mut().take_while(|comment| comment.line <= line);
        let names = near.chain(general).flat_map(|comment| comment.names.iter_mut().flatten());
        names.filter(|name| rule.is_called(&name.0)).map(|name| name.1 = true).count() > 0
    }

    /// Those that can't be read, and those that turned nothing off though their rules ran.
    pub fn unused(mut self, subject: &Subject, selection: &Selection) -> Vec<Unused> {
        subject.own_files().for_each(|file| _ = self.of_file(subject, file));
        let has_run = |rule: &&Rule| selection.rules().iter().any(|chosen| chosen.name == rule.name);
        let mut found = Vec::new();
        for (file, comment) in self.0.iter().flat_map(|(file, all)| all.iter().map(move |it| (file, it))) {
            let at = |line| subject.line(file.to_str(), Some(line));
            let function = comment.target.and_then(|target| at(target).function);
            let mut add = |kind, message| {
                found.push(Unused { kind, message, spot: Spot { function: function.clone(), ..at(comment.line) } });
            };
            comment.names.as_ref().err().into_iter().for_each(|fault| add(UnusedKind::MisspeltIgnore, fault.clone()));
            let is_compiled = !comment.is_conditional || comment.target.is_none() || function.is_some();
            for (name, _) in comment.names.iter().flatten().filter(|name| !name.1) {
                match Rule::called(name) {
                    Err(error) => add(UnusedKind::MisspeltIgnore, error.to_string()),
                    Ok(rules) if is_compiled && rules.iter().all(has_run) => {
                        add(UnusedKind::UnusedIgnore, format!("`{name}` turns off no finding; remove it"));
                    }
                    Ok(_) => {}
                }
            }
        }
        found
    }
}

fn read(lines: &[Vec<u8>]) -> Vec<Comment> {
    let (mut found, mut waiting, mut depth) = (Vec::<Comment>::new(), 0, 0_u32);
    for (number, line) in (1..).zip(lines) {
        let line = String::from_utf8_lossy(line);
        let line = line.trim_start();
        // R's comments mostly have a space there, as in `# if it is empty`.
        depth = (depth + u32::from(line.starts_with("#if"))).saturating_sub(line.starts_with("#endif").into());
        for (is_for_file, names) in directives(line) {
            let target = (!is_for_file).then_some(number);
            found.push(Comment { line: number, target, is_conditional: depth > 0, names });
        }
        if !OPENERS.iter().any(|opener| line.starts_with(opener)) || number as usize == lines.len() {
            found[waiting..].iter_mut().for_each(|comment| comment.target = comment.target.and(Some(number)));
            waiting = found.len();
        }
    }
    found.sort_by_key(|comment| comment.target.is_some());
    found
}

/// What each of a line's comments turns off, with whether it does so for the whole file.
fn directives(line: &str) -> Vec<(bool, Names)> {
    if !line.contains("extant") && !line.contains("ignore") {
        return Vec::new();
    }
    let starts = OPENERS.iter().flat_map(|opener| line.match_indices(opener));
    let comments = starts.filter(|(at, _)| line[..*at].matches('"').count().is_multiple_of(2));
    comments.filter_map(|(at, opener)| directive(line[at + opener.len()..].trim_start())).collect()
}

fn directive(comment: &str) -> Option<(bool, Names)> {
    let word_end = |text: &str| text.find(|it: char| !it.is_alphabetic() && !"-_".contains(it)).unwrap_or(text.len());
    let (tool, rest) = comment.split_at(word_end(comment));
    let (has_colon, rest) = (rest.starts_with(':'), rest.trim_start_matches([':', ' ', '\t']));
    let (verb, rest) = rest.split_at(word_end(rest));
    let is_like = |word: &str, known| strsim::damerau_levenshtein(&word.to_lowercase(), known) <= 2;
    let (rest, is_for_file) = (rest.trim(), is_like(verb, "ignore-file"));
    let is_meant = is_like(verb, "ignore") || is_for_file || verb.starts_with("ignore") || rest.starts_with('[');
    if !(is_like(tool, "sextant") && is_meant && (has_colon || rest.is_empty() || rest.starts_with('['))) {
        return None;
    }
    let form = if is_for_file { "ignore-file" } else { "ignore" };
    let list = rest.strip_prefix('[').and_then(|list| Some(list.split_once(']')?.0));
    let list = list.or(matches!(rest, "" | "*/").then_some("all")).filter(|list| !list.trim().is_empty());
    let names = list.filter(|_| tool == "sextant" && has_colon && verb == form).map(|list| {
        list.split(',').map(str::trim).filter(|name| !name.is_empty()).map(|name| (name.into(), false)).collect()
    });
    let written = comment.trim_end_matches("*/").trim_end();
    Some((is_for_file, names.ok_or_else(|| format!("`{written}` turns nothing off; write `sextant: {form}[NAMES]`"))))
}
