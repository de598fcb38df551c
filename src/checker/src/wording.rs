//! Ties the name that a message starts with to the line that is quoted.

use crate::{Finding, Subject};
use sextant_rflow::Routine;

fn is_word(character: char) -> bool {
    character.is_alphanumeric() || character == '_'
}

/// Says where a variable comes from that the line doesn't show.
pub fn anchored(subject: &Subject, mut finding: Finding, routine: Option<&Routine>) -> Finding {
    let name = finding.message.strip_prefix('`').and_then(|rest| rest.split('`').next());
    let name = name.filter(|name| name.chars().all(is_word));
    let Some((name, line)) = name.zip(finding.spot.source.as_deref()) else { return finding };
    if line.split(|it| !is_word(it)).any(|word| word == name) {
        return finding;
    }
    let from_column = line.chars().skip(finding.spot.column.unwrap_or(1).saturating_sub(1) as usize);
    let word: String = from_column.skip_while(|it| it.is_whitespace()).take_while(|&it| is_word(it)).collect();
    let is_macro = subject.own_files().any(|file| subject.sources.defines(file, &word));
    if is_macro {
        finding.message =
            finding.message.replacen(&format!("`{name}`"), &format!("`{name}`, in the macro `{word}`,"), 1);
    } else if routine.is_some_and(|routine| routine.params.iter().any(|param| param.name == name)) {
        finding.message = finding.message.replacen(&format!("`{name}`"), &format!("the argument `{name}`"), 1);
    }
    finding
}
