//! Following a recipe's line of shell, without running it, to the commands that it would start.
//!
//! It knows `cd`, `for`, `if`, `test`, subshells and variables. Every other command is taken to succeed.

use super::expand::closing_bracket;
use super::{Environment, Host, UNKNOWN, globbed, path_of, word};
use std::path::PathBuf;

/// Where a command would run, and with which variables.
#[derive(Clone)]
pub struct ShellContext {
    pub folder: PathBuf,
    pub environment: Environment,
}

pub struct Started {
    pub words: Vec<String>,
    pub context: ShellContext,
}

pub fn commands(line: &str, mut context: ShellContext, host: &Host) -> Vec<Started> {
    let mut shell = Shell { parts: split(line), at: 0, host, started: Vec::new() };
    while shell.at < shell.parts.len() {
        shell.list(&mut context, true);
        shell.at += 1;
    }
    shell.started
}

const KEYWORDS: [&str; 12] = ["if", "then", "elif", "else", "fi", "while", "until", "do", "done", "{", "}", "!"];

/// The length of the backticks, `$(...)` or `${...}` that the text starts with.
fn substitution_length(text: &str) -> Option<usize> {
    match text.as_bytes() {
        [b'`', ..] => Some(text[1..].find('`')? + 2),
        [b'$', b'(' | b'{', ..] => Some(closing_bracket(&text[1..])? + 2),
        _ => None,
    }
}

/// Cuts the line into pieces that quoting keeps whole, each with the quote that it is inside.
fn pieces(mut line: &str) -> impl Iterator<Item = (&str, Option<char>)> {
    let mut quote = None;
    std::iter::from_fn(move || {
        let first = line.chars().next()?;
        let after = &line[first.len_utf8()..];
        let length = match first {
            '\'' | '"' if quote.is_none_or(|open| open == first) => {
                quote = quote.xor(Some(first));
                1
            }
            _ if quote == Some('\'') => first.len_utf8(),
            _ if let Some(length) = substitution_length(line) => length,
            '\\' => 1 + after.chars().next().map_or(0, char::len_utf8),
            '$' => line.len() - after.trim_start_matches(|c: char| c.is_ascii_alphanumeric() || c == '_').len(),
            '&' | '|' if after.starts_with(first) => 2,
            '>' if after.starts_with('&') => 2,
            _ => first.len_utf8(),
        };
        let piece;
        (piece, line) = line.split_at(length);
        Some((piece, quote))
    })
}

/// Operators, keywords and the simple commands between them.
fn split(line: &str) -> Vec<String> {
    let (mut parts, mut command) = (Vec::new(), String::new());
    for (piece, quote) in pieces(line).chain([(";", None)]) {
        let is_operator = quote.is_none() && ["&&", "||", ";", "|", "&", "(", ")"].contains(&piece);
        if is_operator || (piece.trim().is_empty() && KEYWORDS.contains(&command.trim())) {
            parts.extend([command.trim(), piece.trim()].into_iter().filter(|part| !part.is_empty()).map(String::from));
            command.clear();
        } else {
            command += piece;
        }
    }
    parts
}

struct Shell<'a> {
    parts: Vec<String>,
    at: usize,
    host: &'a Host<'a>,
    started: Vec<Started>,
}

impl Shell<'_> {
    fn take(&mut self, keyword: &str) -> bool {
        let found = self.parts.get(self.at).is_some_and(|part| part == keyword);
        self.at += usize::from(found);
        found
    }

    /// Follows commands up to a closing keyword, and gives whether the last succeeded. Unless `live`, it only skips.
    fn list(&mut self, context: &mut ShellContext, live: bool) -> bool {
        let (mut succeeded, mut runs) = (true, true);
        while let Some(part) = self.parts.get(self.at).cloned() {
            if [")", "}", "then", "elif", "else", "fi", "do", "done"].contains(&&*part) {
                break;
            }
            self.at += 1;
            match &*part {
                "&&" => runs = succeeded,
                "||" => runs = !succeeded,
                ";" | "&" | "|" => runs = true,
                _ => {
                    let result = self.host.nested(|| self.command(&part, context, live && runs));
                    succeeded = if runs { result } else { succeeded };
                }
            }
        }
        succeeded
    }

    fn block(&mut self, context: &mut ShellContext, live: bool, end: &str) -> bool {
        let succeeded = self.list(context, live);
        self.take(end);
        succeeded
    }

    fn command(&mut self, part: &str, context: &mut ShellContext, live: bool) -> bool {
        match part {
            "(" => self.block(&mut context.clone(), live, ")"),
            "{" => self.block(context, live, "}"),
            "!" => {
                let negated = self.parts.get(self.at).cloned().unwrap_or_default();
                self.at += 1;
                !self.host.nested(|| self.command(&negated, context, live))
            }
            "if" => {
                let mut open = live;
                loop {
                    let holds = self.block(context, open, "then");
                    self.list(context, open && holds);
                    open &= !holds;
                    if !self.take("elif") {
                        break;
                    }
                }
                self.take("else");
                self.block(context, open, "fi")
            }
            "while" | "until" => self.block(context, live, "do") & self.block(context, live, "done"),
            _ if part.starts_with("for ") => {
                let words = if live { self.words(part, context) } else { Vec::new() };
                while self.take(";") || self.take("do") {}
                let body = self.at;
                for item in words.iter().skip(3) {
                    context.environment.insert(words[1].clone(), item.clone());
                    self.list(context, true);
                    self.at = body;
                }
                self.block(context, false, "done")
            }
            _ => !live || self.simple(part, context),
        }
    }

    fn words(&self, command: &str, context: &ShellContext) -> Vec<String> {
        let mut text = String::new();
        for (piece, quote) in pieces(command) {
            let value = match piece.as_bytes() {
                [b'`', _, ..] => self.output_of(&piece[1..piece.len() - 1], context),
                [b'$', b'(', ..] => self.output_of(&piece[2..piece.len() - 1], context),
                [b'$', _, ..] => match piece.trim_matches(['$', '{', '}']) {
                    "PWD" => word(&context.folder),
                    name => context.environment.get(name).cloned().unwrap_or_default(),
                },
                _ => {
                    text += piece;
                    continue;
                }
            };
            let is_special = |letter| matches!(letter, '"' | '\\') || letter == '\'' && quote.is_none();
            let escaped = |letter| is_special(letter).then_some('\\').into_iter().chain([letter]);
            text.extend(value.chars().flat_map(escaped));
        }
        let words = self.host.spend(text.len()).then(|| shlex::split(&text)).flatten().unwrap_or_default();
        words.iter().flat_map(|word| globbed(&context.folder, word)).collect()
    }

    fn output_of(&self, command: &str, context: &ShellContext) -> String {
        self.host.output_of(command, &context.folder, &context.environment)
    }

    fn simple(&mut self, command: &str, context: &mut ShellContext) -> bool {
        // These can't compile anything, so what they would substitute is of no interest.
        if command.split_whitespace().next().is_some_and(|name| ["echo", "rm", "printf"].contains(&name)) {
            return true;
        }
        let mut words = without_redirections(self.words(command, context));
        let is_name = |name: &str| name.chars().all(|letter| letter.is_ascii_alphanumeric() || letter == '_');
        let setting = |word: &String| {
            word.split_once('=').filter(|(name, _)| is_name(name)).map(|(name, value)| (name.into(), value.into()))
        };
        let is_prefix = |word: &&String| setting(word).is_some() || ["export", "env", "exec"].contains(&word.as_str());
        let prefixes = words.iter().take_while(is_prefix).count();
        let settings: Vec<(String, String)> = words.drain(..prefixes).filter_map(|word| setting(&word)).collect();
        match &words.iter().map(String::as_str).collect::<Vec<_>>()[..] {
            [] => context.environment.extend(settings),
            ["cd", folder] => context.folder = path_of(&context.folder, folder),
            ["false"] => return false,
            ["test", test @ ..] | ["[", test @ .., "]"] => return holds(test, context).unwrap_or(true),
            _ => {
                let mut context = context.clone();
                context.environment.extend(settings);
                self.started.push(Started { words, context });
            }
        }
        true
    }
}

/// Without the likes of `> log`, `2>&1` and `<input`, whose file would read as an operand.
fn without_redirections(words: Vec<String>) -> Vec<String> {
    let (mut kept, mut words) = (Vec::new(), words.into_iter());
    while let Some(word) = words.next() {
        let operator = word.trim_start_matches(|digit: char| digit.is_ascii_digit());
        match operator.trim_start_matches(['<', '>']) {
            file if file == operator => kept.push(word),
            "" => drop(words.next()),
            _ => {}
        }
    }
    kept
}

/// `None` where the answer isn't known. What an earlier build left behind counts for nothing.
fn holds(test: &[&str], context: &ShellContext) -> Option<bool> {
    match *test {
        _ if test.iter().any(|word| word.contains(UNKNOWN)) => None,
        ["!", ref rest @ ..] if rest.len() <= 3 => holds(rest, context).map(|holds| !holds),
        ["-z", text] => Some(text.is_empty()),
        ["-n", text] | [text] => Some(!text.is_empty()),
        [left, "=" | "==", right] => Some(left == right),
        [left, "!=", right] => Some(left != right),
        ["-e" | "-f" | "-d" | "-r" | "-s" | "-x", name] => {
            Some(!name.ends_with(".a") && !name.ends_with(".o") && path_of(&context.folder, name).exists())
        }
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::LoadOptions;

    /// Each command with its folder and its variables.
    fn started(line: &str) -> Vec<String> {
        let (options, tree) = (LoadOptions::new(""), crate::tree::Tree::in_place("/".as_ref()));
        let context = ShellContext { folder: "/src".into(), environment: Environment::new() };
        let shown = |Started { words, context }| {
            format!("{} {:?} {}", context.folder.display(), context.environment, words.join(" "))
        };
        commands(line, context, &Host::new("Makevars".as_ref(), &tree, false, &options))
            .into_iter()
            .map(shown)
            .collect()
    }

    #[test]
    fn a_redirection_is_no_operand() {
        for line in ["make > /dev/null", "make >log 2>&1", "make 2>> log < input"] {
            assert_eq!(started(line), ["/src {} make"], "{line}");
        }
        assert_eq!(started("make -j 2 'TEST=a>b'"), ["/src {} make -j 2 TEST=a>b"]);
    }

    #[test]
    fn a_folder_may_be_named_like_a_prefix() {
        assert_eq!(
            started("cd env && A=1 env B=2 make -C export"),
            [r#"/src/env {"A": "1", "B": "2"} make -C export"#]
        );
    }
}
