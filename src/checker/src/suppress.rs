//! Comments that turn findings off: `sextant: ignore[names]` and `sextant: ignore-file[names]`.

use crate::source::Sources;
use crate::{Finding, Rule};
use std::path::Path;

const OPENERS: [&str; 4] = ["//", "/*", "#", "!"];

/// Whether a comment on the finding's line, in the comments right above it, or for its whole file names its rule.
pub fn is_suppressed(finding: &Finding, rule: &Rule, sources: &Sources) -> bool {
    let (Some(file), Some(line)) = (&finding.spot.file, finding.spot.line) else { return false };
    let lines = sources.lines(Path::new(file));
    let Some((own, before)) = lines.get(..line as usize).and_then(<[_]>::split_last) else { return false };
    let is_comment =
        |line: &&Vec<u8>| OPENERS.iter().any(|opener| line.trim_ascii_start().starts_with(opener.as_bytes()));
    let mut near = before.iter().rev().take_while(is_comment).chain([own]);
    near.any(|line| names(line, "ignore", rule))
        || sources.directives(Path::new(file)).iter().any(|line| names(line, "ignore-file", rule))
}

fn names(line: &[u8], verb: &str, rule: &Rule) -> bool {
    let line = String::from_utf8_lossy(line);
    line.match_indices("sextant:").any(|(at, mark)| {
        let before = line[..at].trim_end();
        let is_comment =
            OPENERS.iter().any(|opener| before.ends_with(opener)) && before.matches('"').count().is_multiple_of(2);
        match line[at + mark.len()..].trim_start().strip_prefix(verb).filter(|_| is_comment) {
            Some(rest) => match rest.trim_start().strip_prefix('[').and_then(|list| list.split_once(']')) {
                Some((list, _)) => list.split(',').any(|word| rule.is_called(word.trim())),
                None => matches!(rest.trim(), "" | "*/"),
            },
            None => false,
        }
    })
}
