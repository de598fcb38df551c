//! Sets the steps from a return back to its allocations beside the source that they speak of.

use crate::module::relative;
use crate::routines::users_function;
use itertools::Itertools;
use regex::Regex;
use serde::{Deserialize, Serialize};
use sextant_frontend::{ConstantValue, HeaderKind, Loaded};
use sextant_infer::Step;
use sextant_ir::{FileId, Place, Program};
use std::collections::HashMap;
use std::path::Path;
use std::sync::LazyLock;

#[serde_with::skip_serializing_none]
#[serde_with::apply(Vec => #[serde(skip_serializing_if = "Vec::is_empty")])]
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct ExplainedStep {
    /// A step explains the nearest earlier one that is less deep.
    pub depth: usize,
    pub text: String,
    pub function: String,
    pub file: Option<String>,
    pub line: Option<u32>,
    pub source: Option<String>,
    /// The `case` labels that lead this way.
    pub cases: Vec<String>,
    /// The package's own constants that the line or those labels name.
    pub constants: Vec<NamedValue>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct NamedValue {
    pub name: String,
    pub value: String,
}

/// The source files read so far.
#[derive(Default)]
pub(crate) struct SourceFiles(HashMap<FileId, SourceFile>);

impl SourceFiles {
    pub fn explain(&mut self, step: Step, program: &Program, loaded: &Loaded) -> ExplainedStep {
        let mut explanation = ExplainedStep {
            depth: step.depth,
            text: step.text,
            function: program[users_function(program, step.function)].source_name().into(),
            cases: step.cases.iter().map(i64::to_string).collect(),
            ..ExplainedStep::default()
        };
        let is_shown = |place: &Place| !program.is_generated(place.file) && !program.is_cxx_library(step.function);
        if let Some(place) = step.place.filter(|place| place.line > 0 && is_shown(place)) {
            let path = &program[place.file];
            (explanation.file, explanation.line) = (Some(relative(&loaded.root, path)), Some(place.line));
            let file = self.0.entry(place.file).or_insert_with(|| SourceFile::read(path, loaded));
            file.annotate(&mut explanation, place.line as usize, &step.cases);
        }
        explanation
    }
}

#[derive(Default)]
struct SourceFile {
    text: String,
    /// Each constant's value, and whether it is the package's own.
    constants: HashMap<String, (ConstantValue, bool)>,
}

impl SourceFile {
    /// IR may outlive its source, or the flags that it was compiled with; the steps then stand alone.
    fn read(path: &Path, loaded: &Loaded) -> Self {
        let Some(bytes) = loaded.own().quote(path) else { return Self::default() };
        let constants = loaded.constants_in(path).unwrap_or_default().into_iter();
        let constants = constants.map(|constant| {
            let is_own = constant.origin == HeaderKind::Own && loaded.own().has(&constant.file);
            (constant.name, (constant.value, is_own))
        });
        Self { text: sextant_frontend::decode_file(&bytes), constants: constants.collect() }
    }

    fn annotate(&self, explanation: &mut ExplainedStep, line: usize, cases: &[i64]) {
        let start: usize = self.text.split_inclusive('\n').take(line - 1).map(str::len).sum();
        let rest = &self.text[start..];
        let Some(source) = rest.lines().next() else { return };
        explanation.source = Some(source.trim().into());

        let labels = if cases.is_empty() { Vec::new() } else { case_labels(rest) };
        let mut names: Vec<&str> = tokens(source).collect();
        for (printed, &case) in explanation.cases.iter_mut().zip(cases) {
            let has_value = |label: &&&str| matches!(self.constants.get(**label), Some((ConstantValue::Int(value), _)) if *value == case);
            if let Some(label) = labels.iter().find(has_value) {
                *printed = label.to_string();
                names.push(label);
            }
        }
        for name in names.into_iter().unique() {
            let value = match self.constants.get(name) {
                Some((ConstantValue::Int(value), true)) => value.to_string(),
                Some((ConstantValue::Float(value), true)) => format!("{value:?}"),
                Some((ConstantValue::Text(value), true)) => format!("{value:?}"),
                _ => continue,
            };
            explanation.constants.push(NamedValue { name: name.into(), value });
        }
    }
}

/// The words, braces and colons of C code, outside comments and literals.
fn tokens(code: &str) -> impl Iterator<Item = &str> {
    static TOKEN: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r#"(?s)/\*.*?(?:\*/|$)|//[^\n]*|"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'|(?-u:\w)+|[{}:]"#)
            .expect("it is valid")
    });
    TOKEN.find_iter(code).map(|token| token.as_str()).filter(|token| !token.starts_with(['/', '"', '\'']))
}

/// The labels of the switch that `code` starts with, without those of switches inside it.
fn case_labels(code: &str) -> Vec<&str> {
    let (mut labels, mut depth) = (Vec::new(), 0);
    let mut tokens = tokens(code).skip_while(|token| *token != "switch").peekable();
    while let Some(token) = tokens.next() {
        match token {
            "{" => depth += 1,
            "}" if depth <= 1 => break,
            "}" => depth -= 1,
            "case" if depth == 1 => labels.extend(tokens.next().filter(|_| tokens.peek() == Some(&":"))),
            _ => {}
        }
    }
    labels
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_cases_by_the_labels_of_their_own_switch() {
        let text = "int x;\r\n  switch (kind + SHIFT) { // OTHER\r\n case SUM: { switch (y) { case OTHER: puts(\"}\"); } }\n\
                    /* case OTHER: */ case MEAN: case 7: break; }\n switch (z) { case LATER: }";
        let values = [("SUM", 0), ("OTHER", 1), ("MEAN", 1), ("LATER", 7), ("SHIFT", 4)];
        let constants = values.map(|(name, value)| (name.to_owned(), (ConstantValue::Int(value), true))).into();
        let mut explanation = ExplainedStep { cases: vec!["1".into(), "7".into()], ..ExplainedStep::default() };
        SourceFile { text: text.into(), constants }.annotate(&mut explanation, 2, &[1, 7]);

        assert_eq!(explanation.source.as_deref(), Some("switch (kind + SHIFT) { // OTHER"));
        assert_eq!(explanation.cases, ["MEAN", "7"]);
        let named: Vec<_> = explanation.constants.iter().map(|named| (&*named.name, &*named.value)).collect();
        assert_eq!(named, [("SHIFT", "4"), ("MEAN", "1")]);
    }
}
