//! The tokens of preprocessed code, each with its file and line.

use crate::text::pattern;
use path_clean::PathClean;
use regex::bytes::Regex;
use std::ffi::OsString;
use std::os::unix::ffi::OsStringExt;
use std::path::Path;
use std::sync::LazyLock;

fn words(line: &str) -> impl Iterator<Item = &str> {
    static WORD: LazyLock<Regex> =
        LazyLock::new(|| pattern(r#""(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'|[0-9][\w']*|[\w\x80-\xff]+|::|[!-~]"#));
    WORD.find_iter(line.as_bytes()).filter_map(|found| line.get(found.range()))
}

pub struct Token<'a> {
    pub text: &'a str,
    pub file: usize,
    pub line: u32,
}

/// The code outside libraries' headers.
#[derive(Default)]
pub struct Listing<'a> {
    pub files: Vec<OsString>,
    pub tokens: Vec<Token<'a>>,
    /// The words after each `#pragma omp`, and the position of the next token.
    pub directives: Vec<(Vec<&'a str>, usize)>,
}

/// A file's name in a line marker has C's escapes.
fn unquoted(name: &str) -> OsString {
    let (mut bytes, mut rest) = (Vec::new(), name.as_bytes());
    loop {
        let (byte, length) = match *rest {
            [] => return OsString::from_vec(bytes),
            [b'\\', a @ b'0'..=b'3', b @ b'0'..=b'7', c @ b'0'..=b'7', ..] => ((a & 7) << 6 | (b & 7) << 3 | c & 7, 4),
            [b'\\', b't', ..] => (b'\t', 2),
            [b'\\', b'n', ..] => (b'\n', 2),
            [b'\\', byte, ..] => (byte, 2),
            [byte, ..] => (byte, 1),
        };
        bytes.push(byte);
        rest = &rest[length..];
    }
}

impl<'a> Listing<'a> {
    pub fn new(text: &'a str, folder: &Path, is_librarys: impl Fn(&Path) -> bool) -> Self {
        let marker = |line: &'a str| {
            let (number, rest) = line.strip_prefix("# ")?.split_once(" \"")?;
            Some((number.parse::<u32>().ok()?, rest.rsplit_once('"')?.0))
        };
        let (mut listing, mut known) = (Listing::default(), rustc_hash::FxHashMap::default());
        let (mut file, mut number) = (None, 0);
        for line in text.lines() {
            if let Some((next, name)) = marker(line) {
                let add = || {
                    let path = Some(folder.join(unquoted(name)).clean()).filter(|path| !is_librarys(path))?;
                    listing.files.push(path.into());
                    Some(listing.files.len() - 1)
                };
                (file, number) = (*known.entry(name).or_insert_with(add), next);
                continue;
            }
            match (file, line.trim_start().strip_prefix("#pragma ")) {
                (Some(_), Some(pragma)) => {
                    let directive = pragma.strip_prefix("omp ").map(|rest| words(rest).collect());
                    listing.directives.extend(directive.map(|words| (words, listing.tokens.len())));
                }
                (Some(file), None) => listing.tokens.extend(words(line).map(|text| Token { text, file, line: number })),
                (None, _) => {}
            }
            number = number.saturating_add(1);
        }
        listing
    }

    pub fn text(&self, at: usize) -> &'a str {
        self.tokens.get(at).map_or("", |token| token.text)
    }
}
