//! Source files as lines of coloured tokens.

use regex::Regex;
use std::ops::RangeInclusive;
use std::sync::LazyLock;

/// How far below its name a function's brace may open.
const MAX_HEAD_LINES: usize = 20;
/// Of a longer function, only the start and the lines with notes are shown.
const MAX_FUNCTION_LINES: usize = 600;

const KEYWORDS: &str = "auto bool break case catch char class const continue default delete do double else enum \
                        extern float for function goto if inline int long namespace new return short signed sizeof \
                        static struct switch template throw try typedef typename union unsigned using void while SEXP";

static C_TOKEN: LazyLock<Regex> = LazyLock::new(|| tokens_with(r#"/\*(?s:.*?)(?:\*/|$)|//.*|#[ \t]*[a-z]+"#));
static R_TOKEN: LazyLock<Regex> = LazyLock::new(|| tokens_with("#.*"));

fn tokens_with(comments: &str) -> Regex {
    Regex::new(&format!(r#"{comments}|"(?:\\(?s:.)|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'|(?-u:\w)+"#)).expect("it is valid")
}

#[derive(Clone, Debug)]
pub struct Token<'a> {
    /// Its class in the style sheet, or empty for plain code.
    pub class: &'static str,
    pub text: &'a str,
}

pub struct Listing<'a> {
    lines: Vec<Vec<Token<'a>>>,
}

impl<'a> Listing<'a> {
    pub fn new(file: &str, text: &'a str) -> Self {
        let is_r = file.ends_with(".R") || file.ends_with(".r") || file.ends_with("NAMESPACE");
        let mut lines = vec![Vec::new()];
        let mut add = |class, text: &'a str| {
            for (index, text) in text.split('\n').enumerate() {
                lines.extend((index > 0).then(Vec::new));
                if let Some(line) = lines.last_mut().filter(|_| !text.is_empty()) {
                    line.push(Token { class, text });
                }
            }
        };
        let (text, mut done) = (text.strip_suffix('\n').unwrap_or(text), 0);
        for token in if is_r { &R_TOKEN } else { &C_TOKEN }.find_iter(text) {
            let class = match token.as_str().as_bytes()[0] {
                b'#' if !is_r => "keyword",
                b'/' | b'#' => "comment",
                b'"' | b'\'' => "string",
                b'0'..=b'9' => "number",
                _ if KEYWORDS.split(' ').any(|word| word == token.as_str()) => "keyword",
                _ => continue,
            };
            add("", &text[done..token.start()]);
            add(class, token.as_str());
            done = token.end();
        }
        add("", &text[done..]);
        Self { lines }
    }

    /// Lines count from 1.
    pub fn line(&self, number: usize) -> Option<&[Token<'a>]> {
        self.lines.get(number.checked_sub(1)?).map(Vec::as_slice)
    }

    /// The lines of the function whose name is on a line. One that a macro makes has only that line.
    pub fn function(&self, start: usize) -> RangeInclusive<usize> {
        let code = |number| self.line(number).unwrap_or_default().iter().filter(|token| token.class.is_empty());
        let has = |number, marks: &[char]| code(number).any(|token| token.text.contains(marks));
        let is_filled = |number| self.line(number).is_some_and(|line| line.iter().any(|it| !it.text.trim().is_empty()));
        let above = start.saturating_sub(1);
        let is_directive = self.line(above).is_some_and(|line| line.iter().any(|token| token.text.starts_with('#')));
        let has_type_above = is_filled(above) && !is_directive && !has(above, &[';', '}', ')', '{']);
        let first = if has_type_above { above } else { start };
        let mut head = (start..start + MAX_HEAD_LINES).take_while(|&number| is_filled(number));
        let Some(open) = head.find(|&number| has(number, &['{'])) else { return first..=start };
        let mut depth = 0;
        let closes = |&number: &usize| {
            for character in code(number).flat_map(|token| token.text.chars()) {
                depth += i32::from(character == '{') - i32::from(character == '}');
            }
            // The branches of an `#if` may each open a brace.
            depth <= 0 || self.line(number).is_some_and(|line| matches!(line, [Token { class: "", text: "}" }]))
        };
        first..=(open..start + MAX_FUNCTION_LINES).find(closes).unwrap_or(start + MAX_FUNCTION_LINES)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_function_ends_at_its_own_brace() {
        let text =
            "MAKE(one)\n\nstatic SEXP\nf(SEXP x)\n{ /* } \n */ if (x) { puts(\"}\"); }\n  return '}';\n  }\nint y;\n";
        let listing = Listing::new("f.c", text);
        assert_eq!((listing.function(1), listing.function(4)), (1..=1, 3..=8));
        let line: Vec<_> = listing.line(7).unwrap().iter().map(|token| (token.class, token.text)).collect();
        assert_eq!(line, [("", "  "), ("keyword", "return"), ("", " "), ("string", "'}'"), ("", ";")]);
    }
}
