//! What a package's help pages say about calling its functions. They are read as text, never evaluated.

use crate::survey::has_extension;
use crate::tree::entries;
use crate::{OwnFiles, decode_file};
use std::path::{Path, PathBuf};

#[derive(Debug, Default, PartialEq)]
pub struct HelpPage {
    /// Such as `man/fit.Rd`.
    pub file: String,
    pub aliases: Vec<String>,
    /// Each argument's name, with what is said of it.
    pub arguments: Vec<(String, String)>,
    /// R code, without the parts in `\dontrun` and `\donttest`.
    pub examples: String,
}

pub(crate) fn files(root: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    entries(root.join("man")).into_iter().filter(|file| has_extension(file, &["Rd", "rd"]))
}

impl HelpPage {
    /// In the order of their files' names.
    pub fn all(own: &OwnFiles) -> Vec<HelpPage> {
        let read = |file: PathBuf| {
            let name = file.strip_prefix(own.root()).ok()?.to_string_lossy().into();
            Some(HelpPage { file: name, ..HelpPage::parse(&decode_file(&own.quote(&file)?)) })
        };
        files(own.root()).filter_map(read).collect()
    }

    fn parse(text: &str) -> HelpPage {
        let text: String = text.lines().flat_map(|line| [uncommented(line), "\n"]).collect();
        let mut page = HelpPage::default();
        for (name, groups) in macros(&text) {
            match (name, &groups[..]) {
                ("alias", [alias, ..]) => page.aliases.push(code_of(alias.trim())),
                ("examples", [code, ..]) => page.examples = code_of(code),
                ("arguments", [items, ..]) => {
                    for (_, item) in macros(items) {
                        let [names, said] = item[..] else { continue };
                        page.arguments.extend(names.split(',').map(|name| (name.trim().into(), said.into())));
                    }
                }
                _ => {}
            }
        }
        page
    }
}

fn uncommented(line: &str) -> &str {
    let mut is_escaped = false;
    let starts_comment = |letter| {
        let was_escaped = is_escaped;
        is_escaped = letter == '\\' && !was_escaped;
        letter == '%' && !was_escaped
    };
    line.find(starts_comment).map_or(line, |at| &line[..at])
}

/// The name that follows a backslash, and the text after that.
fn macro_name(text: &str) -> (&str, &str) {
    text.split_at(text.find(|letter: char| !letter.is_ascii_alphanumeric()).unwrap_or(text.len()))
}

/// What the braces at the start of a text hold, and what follows. In R code, the braces in strings don't count.
fn group(text: &str, is_code: bool) -> Option<(&str, &str)> {
    let text = text.strip_prefix('{')?;
    let (mut at, mut depth, mut quote, mut in_comment) = (0, 0, None, false);
    while let Some(&byte) = text.as_bytes().get(at) {
        let is_plain = is_code && quote.is_none() && !in_comment;
        match byte {
            // Its text needn't be R code, so its quotes needn't pair up.
            b'\\' if is_plain && text[at..].starts_with(r"\dontrun{") => {
                at = text.len() - group(&text[at + r"\dontrun".len()..], false)?.1.len() - 1;
            }
            // Rd makes one backslash of two, which in turn escapes the quote for R.
            b'\\' if quote.is_some() && text[at..].starts_with(r"\\\\") => at += 3,
            b'\\' if quote.is_some() && text[at..].starts_with(r"\\") => at += 2,
            b'\\' => at += 1,
            _ if quote == Some(byte) => quote = None,
            _ if quote.is_some() => {}
            b'"' | b'\'' | b'`' if is_plain => quote = Some(byte),
            b'#' => in_comment = true,
            b'\n' => in_comment = false,
            b'{' => depth += 1,
            b'}' if depth == 0 => return Some((&text[..at], &text[at + 1..])),
            b'}' => depth -= 1,
            _ => {}
        }
        at += 1;
    }
    None
}

/// The outermost macros, each with its arguments.
fn macros(mut text: &str) -> Vec<(&str, Vec<&str>)> {
    let mut found = Vec::new();
    while let Some((_, after)) = text.split_once('\\') {
        let (name, mut groups) = (macro_name(after).0, Vec::new());
        text = &after[name.len()..];
        while let Some((inside, rest)) = group(text, matches!(name, "examples" | "usage")) {
            groups.push(inside);
            text = rest;
        }
        found.push((name, groups));
    }
    found
}

fn code_of(mut text: &str) -> String {
    let mut code = String::new();
    while let Some((before, after)) = text.split_once('\\') {
        code += before;
        let (name, rest) = macro_name(after);
        let (meant, rest) = match (name, group(rest, name != "dontrun")) {
            ("dontrun" | "donttest", Some((_, rest))) => (String::new(), rest),
            ("dontshow" | "testonly" | "dontdiff", Some((inside, rest))) => (code_of(inside) + "\n", rest),
            ("dots" | "ldots", _) => ("...".into(), rest),
            _ if after.starts_with(['\\', '%', '{', '}']) => (after[..1].into(), &after[1..]),
            _ => ("\\".into(), after),
        };
        code += &meant;
        text = rest;
    }
    code + text
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn examples_lose_their_markup_and_what_is_not_to_be_run() {
        let page = HelpPage::parse(concat!(
            "% \\alias{old}\r\n\\alias{fit}\\alias{\\%o\\%}\n\\arguments{\\item{x, y}{a \\code{matrix}'s rows}}\n",
            r#"\examples{a \%in\% "}\\"\\\\." # it's {}"#,
            "\n\\dontrun{don't}\\donttest{slow()}\\dontshow{b <- \"\\n\"}f(\\dots) % gone\n}\\keyword{math}"
        ));
        assert_eq!(page.aliases, ["fit", "%o%"]);
        assert_eq!(page.arguments[1], ("y".into(), "a \\code{matrix}'s rows".into()));
        assert_eq!(page.examples, concat!(r#"a %in% "}\"\\." # it's {}"#, "\nb <- \"\\n\"\nf(...) \n"));
    }

    #[test]
    fn a_page_that_is_cut_short_has_no_examples() {
        assert_eq!(HelpPage::parse("\\examples{f(\"é\\é\\"), HelpPage::default());
    }
}
