//! Runs the samples in each rule's file. `RULE=name` runs those of one rule or set.

use crate::support::Folder;
use serde_json::Value;
use sextant_check::Rule;
use std::sync::Mutex;

const HEADERS: [&str; 5] = ["stdlib.h", "string.h", "R.h", "Rinternals.h", "R_ext/Rdynload.h"];
const NAMESPACE: &str = "useDynLib(sample)\nexportPattern(\"^[a-z]\")\n";

/// A finding that a comment asks for.
struct Mark<'a> {
    file: &'a str,
    line: usize,
    severity: &'a str,
    words: &'a str,
}

impl Mark<'_> {
    fn fits(&self, finding: &Value) -> bool {
        let said = [&finding["message"], &finding["label"], &finding["help"]];
        (finding["file"] == self.file && finding["line"] == self.line && finding["severity"] == self.severity)
            && said.iter().any(|text| text.as_str().is_some_and(|text| text.contains(self.words)))
    }
}

fn marks<'a>(file: &'a str, text: &'a str) -> impl Iterator<Item = Mark<'a>> {
    (1..).zip(text.lines()).filter_map(move |(line, text)| {
        let (_, mark) = text.split_once("//~ ").or(text.split_once("#~ "))?;
        let (severity, words) = mark.split_once(": ").unwrap_or((mark, ""));
        Some(Mark { file, line, severity, words })
    })
}

/// What is wrong with the findings on one sample.
fn complaints(folder: &Folder, name: &str, rule: &Rule, sample: &str) -> Vec<String> {
    let sections = sample.strip_prefix("--- ").map(|files| files.split("\n--- ").filter_map(|it| it.split_once('\n')));
    let is_package = sections.is_some();
    let files: Vec<(&str, &str)> = sections.map_or(vec![("sample.c", sample)], Iterator::collect);
    if is_package {
        folder
            .write(&format!("{name}/DESCRIPTION"), "Package: sample\n")
            .write(&format!("{name}/NAMESPACE"), NAMESPACE);
    }
    files.iter().for_each(|(file, text)| _ = folder.write(&format!("{name}/{file}"), &format!("{text}\n")));
    let path = if is_package { name.into() } else { format!("{name}/sample.c") };
    let mut command = folder.command(&["check", &path, "--format", "json", "--"]);
    let output = command.args(HEADERS.iter().flat_map(|header| ["-include", header])).output().unwrap();
    let Ok(report) = serde_json::from_slice::<Value>(&output.stdout) else {
        return vec![String::from_utf8_lossy(&output.stderr).into()];
    };
    let findings = report["diagnostics"].as_array().unwrap();
    let marks: Vec<Mark> = files.iter().flat_map(|(file, text)| marks(file, text)).collect();
    let counts =
        |finding: &&Value| finding["rule"] == rule.name || (sample == rule.mended && finding["severity"] != "note");
    let counted: Vec<&Value> = findings.iter().filter(counts).collect();

    let unasked = counted.iter().filter(|finding| !marks.iter().any(|mark| mark.fits(finding)));
    let missing = marks.iter().filter(|mark| !counted.iter().any(|finding| mark.fits(finding)));
    let lost = report["problems"].as_array().unwrap().iter().filter(|problem| problem["kind"] != "no-routines");
    (unasked.map(|finding| format!("unexpected {finding}")))
        .chain(missing.map(|mark| format!("no {} at {}:{} {}", mark.severity, mark.file, mark.line, mark.words)))
        .chain(lost.map(Value::to_string))
        .chain((sample == rule.faulty && marks.is_empty()).then(|| "no line is marked".into()))
        .collect()
}

#[test]
fn each_rule_fires_on_the_marked_lines_of_its_samples_and_on_no_others() {
    let rules = Rule::called(&std::env::var("RULE").unwrap_or("all".into())).unwrap();
    let samples = rules.iter().flat_map(|&rule| {
        let tests = (1..).zip(rule.tests).map(|(number, sample)| (format!("test{number}"), *sample));
        let all = [("faulty".into(), rule.faulty), ("mended".into(), rule.mended)].into_iter().chain(tests);
        all.map(move |(name, sample)| (format!("{}-{name}", rule.name), rule, sample))
    });
    let (folder, queue) = (Folder::new(), Mutex::new(samples));
    let next = || queue.lock().unwrap().next();
    let work = || {
        let each = std::iter::from_fn(next).flat_map(|(name, rule, sample)| {
            complaints(&folder, &name, rule, sample).into_iter().map(move |complaint| format!("{name}: {complaint}\n"))
        });
        each.collect::<String>()
    };
    let failures = std::thread::scope(|scope| {
        let other = scope.spawn(work);
        work() + &other.join().unwrap()
    });
    assert!(failures.is_empty(), "{failures}");
}
