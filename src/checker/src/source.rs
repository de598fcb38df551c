//! The lines of the sources, and the stretch of a line that a place stands for.

use crate::Spot;
use rustc_hash::{FxHashMap, FxHashSet};
use sextant_frontend::OwnFiles;
use std::cell::{OnceCell, RefCell};
use std::path::{Path, PathBuf};
use std::rc::Rc;

type Lines = Rc<[Vec<u8>]>;

/// Reads each file once, when it is first asked for.
pub struct Sources {
    own: OwnFiles,
    files: RefCell<FxHashMap<PathBuf, Lines>>,
    native_words: OnceCell<FxHashSet<Vec<u8>>>,
}

impl Sources {
    pub fn new(own: &OwnFiles) -> Self {
        Self { own: own.clone(), files: RefCell::default(), native_words: OnceCell::new() }
    }

    pub fn root(&self) -> &Path {
        self.own.root()
    }

    /// As clang counts them, so a lone CR ends one too. A file that may not be quoted has none.
    pub fn lines(&self, file: &Path) -> Lines {
        let read = |path: &PathBuf| {
            let bytes = self.own.quote(path).unwrap_or_default();
            let text = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&bytes);
            let lines = text.split(|&byte| byte == b'\n').map(|line| line.strip_suffix(b"\r").unwrap_or(line));
            lines.flat_map(|line| line.split(|&byte| byte == b'\r')).map(Vec::from).collect()
        };
        self.files.borrow_mut().entry(self.root().join(file)).or_insert_with_key(read).clone()
    }

    /// The first line, from a given one on, that has a word.
    pub fn find_word(&self, file: &Path, word: &str, from: u32) -> Option<u32> {
        let has_word = |line: &[u8]| words(line).any(|part| part == word.as_bytes());
        (1..).zip(self.lines(file).iter()).find(|(number, line)| *number >= from && has_word(line)).map(|line| line.0)
    }

    /// Whether a file has a `#define` of this name.
    pub fn defines(&self, file: &Path, name: &str) -> bool {
        let lines = self.lines(file);
        let mut directives = lines.iter().filter(|line| line.trim_ascii_start().starts_with(b"#"));
        directives.any(|line| words(line).take(2).eq(["define", name].map(str::as_bytes)))
    }

    /// The first word that is sought on a line, or on those that continue its open parentheses.
    pub fn word_in_statement(&self, file: &Path, line: u32, is_sought: impl Fn(&str) -> bool) -> Option<Spot> {
        let mut depth = 0;
        for (number, text) in (1..).zip(self.lines(file).iter()).skip(line.saturating_sub(1) as usize) {
            if let Some(word) = words(text).find(|word| str::from_utf8(word).is_ok_and(&is_sought)) {
                return Some(self.spot(file, number, (word.as_ptr().addr() - text.as_ptr().addr()) as u32 + 1));
            }
            depth += text.iter().map(|&byte| i32::from(byte == b'(') - i32::from(byte == b')')).sum::<i32>();
            if depth <= 0 {
                break;
            }
        }
        None
    }

    /// Whether a word stands in any source under `src`, even in one that isn't compiled.
    pub fn is_in_native_code(&self, word: &str) -> bool {
        const ENDINGS: [&str; 13] = ["c", "cc", "cpp", "h", "hpp", "inc", "in", "f", "f90", "f95", "m", "mm", "rs"];
        let words = self.native_words.get_or_init(|| {
            let files = walkdir::WalkDir::new(self.root().join("src")).into_iter().flatten().map(|it| it.into_path());
            let is_code = |file: &PathBuf| {
                file.extension().is_some_and(|it| ENDINGS.iter().any(|known| it.eq_ignore_ascii_case(known)))
            };
            let mut all = FxHashSet::default();
            files
                .filter(is_code)
                .for_each(|file| all.extend(self.lines(&file).iter().flat_map(|line| words(line)).map(Vec::from)));
            all
        });
        words.contains(word.as_bytes())
    }

    /// `byte` counts from 1, as clang does. With 0, the spot is the line's code as a whole.
    pub fn spot(&self, file: &Path, line: u32, byte: u32) -> Spot {
        let lines = self.lines(file);
        let bytes = lines.get((line as usize).wrapping_sub(1));
        let before = bytes.and_then(|bytes| bytes.get(..(byte as usize).checked_sub(1)?));
        let column = before.map(|before| sextant_frontend::decode(before).chars().count() as u32 + 1);
        self.span(file, line, column, None)
    }

    /// Columns count characters. Without an end, it is that of the name or the call that starts there.
    pub fn span(&self, file: &Path, line: u32, column: Option<u32>, end: Option<u32>) -> Spot {
        let shown = file.strip_prefix(self.root()).unwrap_or(file).to_string_lossy().into();
        let mut spot = Spot { file: Some(shown), line: Some(line), ..Spot::default() };
        let lines = self.lines(file);
        let Some(bytes) = lines.get((line as usize).wrapping_sub(1)) else { return spot };
        let source = sextant_frontend::decode(bytes).trim_end().to_owned();
        let text: Vec<char> = source.chars().collect();
        let (start, end) = match column.map(|column| column as usize - 1).filter(|&start| start < text.len()) {
            Some(start) => (start, end.map_or_else(|| term_end(&text, start), |end| end as usize - 1)),
            None => (text.iter().take_while(|character| character.is_whitespace()).count(), code_end(&source)),
        };
        let end = end.min(text.len()).max(start + 1);
        (spot.column, spot.end_column, spot.source) = (Some(start as u32 + 1), Some(end as u32 + 1), Some(source));
        spot
    }
}

fn words(line: &[u8]) -> impl Iterator<Item = &[u8]> {
    line.split(|byte| !(byte.is_ascii_alphanumeric() || *byte == b'_')).filter(|word| !word.is_empty())
}

/// Where a line's code ends, before any brace or comment.
fn code_end(line: &str) -> usize {
    let end = ["{", "//", "/*"].iter().filter_map(|mark| line.find(mark)).min().unwrap_or(line.len());
    let code = line[..end].trim_end();
    if code.trim_start().is_empty() { line } else { code }.chars().count()
}

/// The end of the name that starts at `start`, with the brackets that follow it on its line.
fn term_end(text: &[char], start: usize) -> usize {
    let mut end = start + text[start..].iter().take_while(|&&next| next.is_alphanumeric() || next == '_').count();
    while end > start && matches!(text.get(end), Some('(' | '[')) {
        let mut depth = 0;
        let closes = |next: &char| {
            depth += i32::from(matches!(next, '(' | '[')) - i32::from(matches!(next, ')' | ']'));
            depth == 0
        };
        end = text[end..].iter().position(closes).map_or(text.len(), |length| end + length + 1);
    }
    end
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_term_takes_in_its_calls_and_subscripts() {
        let text: Vec<char> = "s += REAL(CAR(a))[i] * f(x,".chars().collect();
        assert_eq!([0, 5, 10, 23].map(|start| term_end(&text, start)), [1, 20, 16, 27]);
    }
}
