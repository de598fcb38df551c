//! Picking the macros, enums and typedefs out of `clang -E -dD` output.

use super::literal;
use itertools::Itertools;
use rustc_hash::FxHashMap;

#[derive(Clone, Copy, Debug)]
pub struct SourceLine {
    /// An index into `Listing::files`.
    pub file: usize,
    pub line: u32,
    /// The line in clang's output.
    pub order: usize,
}

#[derive(Clone, Copy, Debug)]
pub struct Token<'a> {
    pub text: &'a str,
    pub site: SourceLine,
}

pub struct Macro<'a> {
    pub name: &'a str,
    /// The parameters, if any, and the body.
    pub rest: &'a str,
    /// `None` for the compiler's own and those of the command line.
    pub site: Option<SourceLine>,
}

impl Macro<'_> {
    /// One that isn't would swallow what follows its use.
    pub fn is_balanced(&self) -> bool {
        words(self.rest).map(|word| i32::from(word == "(") - i32::from(word == ")")).sum::<i32>() == 0
    }

    /// `#define A A` only announces an enum constant.
    pub fn may_be_constant(&self) -> bool {
        self.site.is_some() && !self.rest.starts_with('(') && !["", self.name].contains(&self.rest.trim())
    }
}

pub enum Definition<'a> {
    /// A typedef made of words alone, such as `unsigned int`.
    Typedef { name: &'a str, words: Vec<&'a str> },
    /// `alias` is the name that a typedef gives it, and `body` is what stands between the braces.
    Enum { tag: Option<&'a str>, alias: Option<&'a str>, body: &'a [Token<'a>] },
}

pub struct Listing<'a> {
    /// Each file's name, and whether it is a system header.
    pub files: Vec<(String, bool)>,
    /// The last definition of each macro.
    pub macros: Vec<Macro<'a>>,
    tokens: Vec<Token<'a>>,
}

fn is_word_character(character: char) -> bool {
    character.is_alphanumeric() || character == '_' || character == '$'
}

fn is_name(word: &str) -> bool {
    word.starts_with(|first: char| is_word_character(first) && !first.is_ascii_digit())
}

/// Splits C so that names, brackets and literals stand alone. Other punctuation stays together.
pub fn words(mut text: &str) -> impl Iterator<Item = &str> {
    let is_alone = |character| "(){}[],;\"'".contains(character);
    std::iter::from_fn(move || {
        text = text.trim_start();
        let first = text.chars().next()?;
        let is_number = text.trim_start_matches('.').starts_with(|c: char| c.is_ascii_digit());
        let (mut previous, mut escaped) = (first, false);
        let end = text.char_indices().skip(1).find_map(|(at, next)| {
            let goes_on = match first {
                '"' | '\'' if next == first && !escaped => return Some(at + 1),
                '"' | '\'' => true,
                _ if is_number => {
                    is_word_character(next) || next == '.' || "eEpP".contains(previous) && "+-".contains(next)
                }
                _ if is_word_character(first) => is_word_character(next),
                _ if is_alone(first) || is_alone(next) => false,
                _ => !(is_word_character(next) || next.is_whitespace() || next == '.'),
            };
            (previous, escaped) = (next, next == '\\' && !escaped);
            (!goes_on).then_some(at)
        });
        let word;
        (word, text) = text.split_at(end.unwrap_or(text.len()));
        Some(word)
    })
}

impl<'a> Listing<'a> {
    pub fn new(text: &'a str, keep_undefined: bool) -> Listing<'a> {
        let (mut files, mut tokens) = (vec![("<built-in>".to_string(), true)], Vec::new());
        let (mut file_ids, mut macros) = (FxHashMap::default(), FxHashMap::default());
        let (mut file, mut line) = (0, 1);
        for (order, text) in text.lines().enumerate() {
            let site = SourceLine { file, line, order };
            line += 1;
            if let Some(definition) = text.strip_prefix("#define ") {
                let (name, rest) = definition.split_at(definition.find([' ', '(']).unwrap_or(definition.len()));
                let site = (!files[file].0.starts_with('<')).then_some(site);
                macros.insert(name, (order, Macro { name, rest, site }));
            } else if let Some(name) = text.strip_prefix("#undef ").filter(|_| !keep_undefined) {
                macros.remove(name.trim());
            } else if let Some(marker) = text.strip_prefix("# ")
                && let [number, name, flags @ ..] = &words(marker).collect::<Vec<_>>()[..]
                && let (Ok(number), Some(bytes)) = (number.parse(), literal::unquote(name))
            {
                line = number;
                file = *file_ids.entry(*name).or_insert_with(|| {
                    files.push((String::from_utf8_lossy(&bytes).into_owned(), flags.contains(&"3")));
                    files.len() - 1
                });
            } else if !text.starts_with('#') {
                tokens.extend(words(text).map(|text| Token { text, site }));
            }
        }
        let macros = macros.into_values().sorted_by_key(|&(order, _)| order);
        Listing { files, macros: macros.map(|(_, definition)| definition).collect(), tokens }
    }

    pub fn definitions(&self) -> Vec<Definition<'_>> {
        let mut definitions = Vec::new();
        for (at, token) in self.tokens.iter().enumerate() {
            let rest = &self.tokens[at + 1..];
            match token.text {
                "typedef" => definitions.extend(typedef(rest)),
                "enum" => definitions.extend(enumeration(rest, at > 0 && self.tokens[at - 1].text == "typedef")),
                _ => {}
            }
        }
        definitions
    }
}

fn typedef<'a>(tokens: &[Token<'a>]) -> Option<Definition<'a>> {
    let mut words: Vec<_> = tokens.iter().map(|token| token.text).take_while(|word| is_name(word)).collect();
    (tokens.get(words.len())?.text == ";").then_some(Definition::Typedef { name: words.pop()?, words })
}

/// The length of the bracketed group that the tokens start with.
fn group_length(tokens: &[Token]) -> Option<usize> {
    let mut depth = 0;
    let last = tokens.iter().position(|token| {
        depth += i32::from(matches!(token.text, "(" | "{")) - i32::from(matches!(token.text, ")" | "}"));
        depth <= 0
    })?;
    Some(last + 1)
}

fn after_attributes<'a>(mut tokens: &'a [Token<'a>]) -> Option<&'a [Token<'a>]> {
    while tokens.first()?.text == "__attribute__" {
        tokens = &tokens[1 + group_length(&tokens[1..])?..];
    }
    Some(tokens)
}

/// Matches `[class] [tag] [: base type] { body } [typedef name]`.
fn enumeration<'a>(tokens: &'a [Token<'a>], is_typedef: bool) -> Option<Definition<'a>> {
    let tokens = after_attributes(tokens)?;
    let open = tokens.iter().position(|token| !is_name(token.text) && !token.text.starts_with(':'))?;
    let (head, rest) = tokens.split_at(open);
    let length = (rest[0].text == "{").then(|| group_length(rest))??;
    let tag = head.iter().map(|token| token.text).find(|word| !["class", "struct"].contains(word));
    let alias = after_attributes(&rest[length..]).filter(|_| is_typedef).map(|after| after[0].text);
    let [tag, alias] = [tag, alias].map(|word| word.filter(|word| is_name(word)));
    Some(Definition::Enum { tag, alias, body: &rest[1..length - 1] })
}
