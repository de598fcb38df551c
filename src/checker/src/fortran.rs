//! The parameters of a package's Fortran subroutines, read from their declarations.

use crate::{Spot, Subject};
use rustc_hash::FxHashMap;
use std::path::Path;

/// What a pointer that R passes is taken to point at.
#[derive(Clone, Copy, PartialEq)]
pub enum Storage {
    Int,
    Long,
    Float,
    Double,
    Complex,
    Bytes,
    Strings,
    Object,
}

pub struct Subroutine {
    pub spot: Spot,
    /// Each name, with its type where that is plain.
    pub params: Vec<(String, Option<Storage>)>,
}

/// By name in lower case. One that is defined twice is `None`.
pub struct Subroutines(FxHashMap<String, Option<Subroutine>>);

/// Longer spellings come first.
const TYPES: [(&str, Option<Storage>); 17] = [
    ("doubleprecision", Some(Storage::Double)),
    ("doublecomplex", Some(Storage::Complex)),
    ("complex*16", Some(Storage::Complex)),
    ("real*8", Some(Storage::Double)),
    ("real*4", Some(Storage::Float)),
    ("real(8)", Some(Storage::Double)),
    ("real(kind=8)", Some(Storage::Double)),
    ("real(c_double)", Some(Storage::Double)),
    ("integer*4", Some(Storage::Int)),
    ("integer(c_int)", Some(Storage::Int)),
    ("real", Some(Storage::Float)),
    ("integer", Some(Storage::Int)),
    ("logical", Some(Storage::Int)),
    ("complex", None),
    ("character", None),
    ("type(", None),
    ("external", None),
];

impl Subroutines {
    pub fn of(subject: &Subject) -> Self {
        let mut all = FxHashMap::default();
        for file in subject.fortran {
            let statements = statements(file, &subject.sources.lines(file));
            for (at, (line, statement)) in statements.iter().enumerate() {
                let header = statement.strip_prefix("recursive").unwrap_or(statement).strip_prefix("subroutine");
                let Some((name, list)) = header.and_then(|header| header.strip_suffix(')')?.split_once('(')) else {
                    continue;
                };
                let body = statements[at + 1..].iter().map(|statement| statement.1.as_str());
                let params = (!list.contains('(')).then(|| declared(list, body));
                let spot = || Spot { function: Some(name.into()), ..subject.sources.spot(file, *line, 0) };
                let subroutine = params.map(|params| Subroutine { spot: spot(), params });
                all.entry(name.to_owned()).and_modify(|known| *known = None).or_insert(subroutine);
            }
        }
        Self(all)
    }

    /// By its symbol or its name.
    pub fn get(&self, symbol: &str) -> Option<&Subroutine> {
        let name = symbol.to_lowercase();
        self.0.get(name.strip_suffix('_').unwrap_or(&name))?.as_ref()
    }
}

/// Each statement in lower case and without blanks, with its first line.
fn statements(file: &Path, lines: &[Vec<u8>]) -> Vec<(u32, String)> {
    let is_fixed = file.extension().is_some_and(|ending| ending.eq_ignore_ascii_case("f"));
    let (mut statements, mut is_continued) = (Vec::<(u32, String)>::new(), false);
    for (number, line) in (1..).zip(lines) {
        let line = String::from_utf8_lossy(line).to_lowercase();
        let mut code = line.as_str();
        if is_fixed {
            if code.starts_with(['c', '*', '#']) || code.trim_start().starts_with('!') {
                continue;
            }
            let after_tab = code.strip_prefix('\t');
            let field = after_tab.map(|rest| rest.trim_start_matches(|mark: char| mark.is_ascii_digit()));
            is_continued = after_tab
                .map_or(code.chars().nth(5).is_some_and(|mark| !" 0\t".contains(mark)), |rest| field != Some(rest));
            code = field.or(code.get(6..code.len().min(72))).unwrap_or_default();
        }
        let code: String = code.split('!').next().unwrap_or_default().split_whitespace().collect();
        match statements.last_mut() {
            _ if code.is_empty() => continue,
            Some(last) if is_continued => last.1 += code.trim_matches('&'),
            _ => statements.push((number, code.trim_matches('&').into())),
        }
        is_continued = code.ends_with('&');
    }
    statements
}

/// The pieces between the commas that are outside parentheses.
fn items(list: &str) -> impl Iterator<Item = &str> {
    let mut depth = 0;
    let parts = list.split(move |character| {
        depth += i32::from(character == '(') - i32::from(character == ')');
        character == ',' && depth == 0
    });
    parts.filter(|part| !part.is_empty())
}

/// The type with which a statement starts, and the rest.
fn typed(statement: &str) -> Option<(Option<Storage>, &str)> {
    TYPES.iter().find_map(|&(spelling, storage)| Some((storage, statement.strip_prefix(spelling)?)))
}

fn declared<'a>(list: &str, body: impl Iterator<Item = &'a str>) -> Vec<(String, Option<Storage>)> {
    let mut explicit = FxHashMap::default();
    let by_default = |letter| Some(if ('i'..='n').contains(&letter) { Storage::Int } else { Storage::Float });
    let mut implicit: FxHashMap<char, Option<Storage>> =
        ('a'..='z').map(|letter| (letter, by_default(letter))).collect();
    for statement in body.take_while(|it| !matches!(*it, "end" | "contains") && !it.starts_with("endsubroutine")) {
        if let Some(rules) = statement.strip_prefix("implicit") {
            for rule in items(rules) {
                let letters = typed(rule).and_then(|(ty, rest)| Some((ty, rest.strip_prefix('(')?.strip_suffix(')')?)));
                let (storage, letters) = letters.filter(|it| !it.1.contains('(')).unwrap_or((None, "a-z"));
                let ranges = letters.split(',').filter_map(|range| Some(range.chars().next()?..=range.chars().last()?));
                implicit.extend(ranges.flatten().map(|letter| (letter, storage)));
            }
        } else if statement.starts_with("include") || statement.starts_with("interface") || statement.contains(';') {
            implicit.clear();
            break;
        } else if let Some((storage, rest)) = typed(statement).filter(|it| it.1.contains("::") || !it.1.contains('=')) {
            // A kind or a width that isn't in the table follows.
            let storage = storage.filter(|_| !rest.starts_with(['(', '*']) && !rest.starts_with(char::is_numeric));
            let names = rest.split_once("::").map_or(rest, |(_, names)| names);
            if storage.is_none() {
                implicit.clear();
            }
            for item in items(names) {
                let name = item.split(['(', '*', '=']).next().unwrap_or_default();
                explicit.insert(name, storage.filter(|_| !item.rsplit(')').next().unwrap_or_default().contains('*')));
            }
        }
    }
    let storage = |name: &str| *explicit.get(name).or_else(|| implicit.get(&name.chars().next()?))?;
    items(list).map(|name| (name.into(), storage(name))).collect()
}
