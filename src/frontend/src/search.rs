//! What a clang run says about its headers: which it read, where it looked, and which it asked about.

use crate::text::pattern;
use regex::bytes::Regex;
use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::path::PathBuf;
use std::sync::LazyLock;

/// Makes clang list its search path ahead of any error.
pub const LIST_FOLDERS: &str = "-Wp,-v";
pub const END_OF_FOLDERS: &str = "End of search list.\n";

/// Takes that list off the front of clang's error output. It has the folders that don't exist yet too.
pub fn take_folders(errors: &mut String) -> Vec<PathBuf> {
    let Some((list, rest)) = errors.split_once(END_OF_FOLDERS) else { return Vec::new() };
    let folder = |line: &str| match line.strip_prefix("ignoring nonexistent directory \"") {
        Some(absent) => absent.strip_suffix('"').map(PathBuf::from),
        None => line.strip_prefix(' ').filter(|line| !line.starts_with(' ')).map(PathBuf::from),
    };
    let folders = list.lines().filter_map(folder).collect();
    *errors = rest.into();
    folders
}

/// The prerequisites in the make rule that `clang -MD` writes.
pub fn parse_rule(rule: &[u8]) -> Vec<PathBuf> {
    let mut words = vec![Vec::new()];
    let mut bytes = rule.iter().copied().peekable();
    while let Some(byte) = bytes.next() {
        let escaped = bytes.next_if(|next| matches!((byte, next), (b'\\', b' ' | b'#' | b'\n') | (b'$', b'$')));
        match (escaped, byte) {
            (Some(b'\n'), _) | (None, b' ' | b'\n') => words.push(Vec::new()),
            _ => words.last_mut().unwrap().push(escaped.unwrap_or(byte)),
        }
    }
    words.into_iter().filter(|word| !word.is_empty()).skip(1).map(|word| OsString::from_vec(word).into()).collect()
}

/// The headers that a file asks about with `__has_include`, or with a macro named after it. Clang's rule leaves out
/// those that are absent. `None` stands for a name that a macro computes.
pub fn probes(text: &[u8]) -> Vec<Option<PathBuf>> {
    const PATTERN: &str = r#"(?:has_include|HAS_INCLUDE|has_embed)\w*[\s\\]*\([\s\\]*(?:["<]([^">\n]+))?"#;
    static PROBE: LazyLock<Regex> = LazyLock::new(|| pattern(PATTERN));
    // Code for older compilers defines the operator away.
    let is_definition =
        |at: usize| text[..at].strip_suffix(b"__").is_some_and(|it| it.trim_ascii().ends_with(b"define"));
    let uses = PROBE.captures_iter(text).filter(|found| !is_definition(found.get_match().start()));
    uses.map(|found| Some(OsStr::from_bytes(found.get(1)?.as_bytes()).into())).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn escaped_names_are_restored() {
        let files = parse_rule(b"out: a.c my\\ dir/b\\#1.h \\\n  c$$.h\n");
        assert_eq!(files, ["a.c", "my dir/b#1.h", "c$.h"].map(PathBuf::from));
    }

    #[test]
    fn probes_are_told_from_tests_for_the_operator() {
        let text = b"#if !defined(__has_include)\n# define __has_include(x) 0\n#endif
#if __has_include ( <a/b.h> ) && LIB_HAS_INCLUDE(\"c.h\") && __has_include_next(NAME)";
        assert_eq!(probes(text), [Some("a/b.h".into()), Some("c.h".into()), None]);
    }
}
