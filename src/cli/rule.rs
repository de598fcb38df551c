//! `sextant rule`.

use crate::{Outcome, Status};
use sextant_check::{Rule, SelectionError};
use std::io::Write;

pub fn rule_word(word: &str) -> Result<String, SelectionError> {
    Rule::called(word.trim()).map(|_| word.trim().into())
}

/// Describes one rule, or lists several.
pub fn describe(word: &str) -> Outcome<Status> {
    let mut out = std::io::stdout().lock();
    match &Rule::called(word)?[..] {
        [rule] if rule.name == word => {
            write!(out, "# {} (set: {})\n\n{}", rule.name, rule.set.name(), rule.description())?
        }
        rules => {
            let width = rules.iter().map(|rule| rule.name.len()).max().unwrap_or_default();
            rules
                .iter()
                .try_for_each(|it| writeln!(out, "{:<8}  {:<width$}  {}", it.set.name(), it.name, it.summary))?;
        }
    }
    Ok(Status::Complete)
}
