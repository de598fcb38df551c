//! Finding OpenMP's constructs in preprocessed code, where macros are expanded and dead branches are gone.
//!
//! Clang compiles the code as if it ran on one thread, since outlining would hide the local variables. The worker then
//! makes unknown what these constructs may change in other ways than one thread would.

use crate::listing::{Listing, Token};
use crate::protocol::{Construct, Lines, Threading};
use crate::text::pattern;
use regex::bytes::Regex;
use std::path::Path;
use std::sync::LazyLock;

/// Directives that no statement belongs to.
const STANDALONE: &str = "barrier taskwait taskyield flush cancel cancellation declare end begin requires depobj scan";
/// Beside `parallel`, they share the work out, so that each part is done once.
const SHARING: [&str; 6] = ["for", "loop", "sections", "master", "masked", "distribute"];
const COPYING: [&str; 6] = ["firstprivate", "reduction", "in_reduction", "task_reduction", "linear", "copyprivate"];
const PRIVATE: [&str; 2] = ["private", "lastprivate"];
const DEEPEST_STATEMENT: usize = 256;

/// A quick look, which spares most files the preprocessor.
pub fn may_be_in(source: &[u8]) -> bool {
    static SIGN: LazyLock<Regex> = LazyLock::new(|| pattern(r"\bomp\b|\bomp_\w+_lock\b"));
    SIGN.is_match(source)
}

impl Listing<'_> {
    /// The position of the first of these that is outside all brackets, or of the bracket that closes the surroundings.
    fn until(&self, start: usize, ends: &[&str]) -> usize {
        let mut depth = 0;
        let is_end = |at: &usize| {
            let (text, is_outside) = (self.text(*at), depth == 0);
            depth += i32::from(matches!(text, "(" | "[" | "{")) - i32::from(matches!(text, ")" | "]" | "}"));
            depth < 0 || is_outside && ends.contains(&text)
        };
        (start..self.tokens.len()).find(is_end).unwrap_or(self.tokens.len())
    }

    /// The position after the next pair of brackets.
    fn after_brackets(&self, start: usize) -> usize {
        self.until(self.until(start, &["(", "{"]) + 1, &[]) + 1
    }

    /// The position after the statement that starts here.
    fn after_statement(&self, start: usize, depth: usize) -> usize {
        let inner = |start| self.after_statement(start, depth + 1);
        match self.text(start) {
            _ if depth > DEEPEST_STATEMENT => self.until(start, &[]),
            "{" => self.after_brackets(start),
            "for" | "while" | "switch" => inner(self.after_brackets(start)),
            "if" => match inner(self.after_brackets(start)) {
                end if self.text(end) == "else" => inner(end + 1),
                end => end,
            },
            "do" => self.until(inner(start + 1), &[";"]) + 1,
            "try" | "catch" => {
                match inner(if self.text(start) == "try" { start + 1 } else { self.after_brackets(start) }) {
                    end if self.text(end) == "catch" => inner(end),
                    end => end,
                }
            }
            _ if self.text(start + 1) == ":" => inner(start + 2),
            _ => self.until(start, &[";"]) + 1,
        }
    }

    /// Without its clauses.
    fn construct(&self, start: usize, end: usize) -> Option<Construct> {
        let tokens = self.tokens.get(start..end.min(self.tokens.len()))?;
        let (first, last) = (tokens.first()?, tokens.last()?);
        let lines = tokens
            .chunk_by(|a, b| a.file == b.file && a.line <= b.line)
            .map(|run| Lines { file: self.files[run[0].file].clone(), numbers: run[0].line..=run[run.len() - 1].line });
        let is_beside = |token: &Token, other: &Token| (token.file, token.line) == (other.file, other.line);
        let before = self.tokens[..start].iter().rev().take_while(|token| is_beside(token, first));
        let after = self.tokens[start + tokens.len()..].iter().take_while(|token| is_beside(token, last));
        let counter = |at: usize| {
            let equals = self.until(at + 2, &["=", ";"]);
            (self.text(at) == "for" && equals > at + 3 && self.text(equals) == "=")
                .then(|| self.text(equals - 1).into())
        };
        Some(Construct {
            lines: lines.collect(),
            shares_lines: before.chain(after).any(|token| !matches!(token.text, "{" | "}" | ";")),
            counters: (start..end).filter(|&at| self.text(at) == "for").filter_map(counter).collect(),
            ..Construct::default()
        })
    }
}

/// The words in the brackets of these clauses. Those that name no variable do no harm.
fn listed(words: &[&str], clauses: &[&str]) -> Vec<String> {
    let (mut names, mut clause, mut depth) = (Vec::new(), "", 0);
    for &word in words {
        match word {
            "(" | "[" => depth += 1,
            ")" | "]" => depth -= 1,
            _ if depth == 0 => clause = word,
            _ => names.extend((depth == 1 && clauses.contains(&clause)).then(|| word.into())),
        }
    }
    names
}

/// From the output of `clang -E`, run in `folder`.
pub fn read(text: &str, folder: &Path, is_librarys: impl Fn(&Path) -> bool) -> Threading {
    let (listing, mut threading) = (Listing::new(text, folder, is_librarys), Threading::default());
    for (words, start) in &listing.directives {
        let has = |word: &str| words.contains(&word);
        match words.first().copied().unwrap_or("end") {
            "threadprivate" => threading.thread_private.extend(listed(words, &["threadprivate"])),
            name if STANDALONE.split(' ').any(|known| known == name) => {}
            name => {
                let Some(construct) = listing.construct(*start, listing.after_statement(*start, 0)) else { continue };
                threading.constructs.push(Construct {
                    copied: listed(words, &COPYING),
                    private: listed(words, &PRIVATE),
                    is_parallel: has("parallel") || has("teams"),
                    is_for_one: ["master", "masked", "single", "ordered"].contains(&name),
                    is_exclusive: ["atomic", "critical"].contains(&name),
                    is_replicated: (has("parallel") || has("teams")) && !SHARING.into_iter().any(has),
                    ..construct
                });
            }
        }
    }
    // What follows the taking of a lock is as good as a critical section.
    let takes_lock =
        |text: &str| (text.starts_with("omp_set_") || text.starts_with("omp_test_")) && text.ends_with("_lock");
    for at in (0..listing.tokens.len()).filter(|&at| takes_lock(listing.text(at))) {
        let start = if listing.text(at.wrapping_sub(1)) == "(" { at - 1 } else { at };
        let locked = listing.construct(start, listing.until(start, &[]));
        threading.constructs.extend(locked.map(|it| Construct { is_exclusive: true, ..it }));
    }
    threading
}

#[cfg(test)]
mod tests {
    use super::*;

    fn extent(code: &str) -> (u32, bool) {
        let text = format!("# 1 \"a.c\"\nvoid f() {{\n#pragma omp parallel\n{code}\nafter();\n}}");
        let construct = read(&text, "/".as_ref(), |_| false).constructs.remove(0);
        (*construct.lines[0].numbers.end() - 2, construct.shares_lines)
    }

    #[test]
    fn a_construct_ends_with_its_statement() {
        assert_eq!(extent("for (;;)\nif (a)\nb(\"}\");\nelse {\nc;\n}"), (6, false));
        assert_eq!(extent("do\nx = (struct s){1};\nwhile (y);"), (3, false));
        assert_eq!(extent("try {\n} catch (int) {\n} catch (...) {\n}"), (4, false));
        assert_eq!(extent("n++; m = n;"), (1, true));
    }
}
