//! Compiler flags: which of a package's are kept, and the order that they go in.

mod known;
mod screen;

pub use screen::{OPENMP_MACRO, Screened, dropped_flags, refused_flags, screen, with_response_files};

use crate::Toolchain;
use crate::text::escaped;
use std::path::{Path, PathBuf};

const SEARCH_PATHS: [&str; 4] = ["-I", "-isystem", "-iquote", "-idirafter"];
const FORCED_INCLUDES: [&str; 2] = ["-include", "-imacros"];
const MACROS: [&str; 2] = ["-D", "-U"];
/// Others whose value may be the next word.
const OTHERS_WITH_VALUE: [&str; 17] = [
    "-o",
    "-Xlinker",
    "-Xassembler",
    "--param",
    "-x",
    "-MF",
    "-MT",
    "-MQ",
    "-B",
    "-Xclang",
    "-Xpreprocessor",
    "-mllvm",
    "-include-pch",
    "-isysroot",
    "--config",
    "-wrapper",
    "-target",
];

/// Whether the word after this one belongs to it.
pub fn takes_value(word: &str) -> bool {
    [&SEARCH_PATHS[..], &FORCED_INCLUDES, &MACROS, &OTHERS_WITH_VALUE].iter().any(|names| names.contains(&word))
}

/// Each flag's name and value. Only the flags named above are split.
fn parse(words: &[String]) -> Vec<(&str, Option<&str>)> {
    let mut words = words.iter().map(String::as_str);
    let mut flags = Vec::new();
    while let Some(word) = words.next() {
        let mut names = SEARCH_PATHS.iter().chain(&FORCED_INCLUDES).chain(&MACROS);
        flags.push(match names.find_map(|&name| Some((name, word.strip_prefix(name)?))) {
            _ if OTHERS_WITH_VALUE.contains(&word) => (word, words.next()),
            Some((name, "")) => (name, Some(words.next().unwrap_or_default())),
            Some((name, value)) => (name, Some(value)),
            None => (word, None),
        });
    }
    flags
}

fn spell((name, value): (&str, Option<&str>)) -> Vec<String> {
    match value {
        Some("") => Vec::new(),
        // Clang passes each value on as a word of its own, which it then takes for a response file if it starts with @.
        Some(value) if value.starts_with(['@', '-']) && !OTHERS_WITH_VALUE.contains(&name) => {
            if MACROS.contains(&name) { Vec::new() } else { spell((name, Some(&format!("./{value}")))) }
        }
        Some(value) if name == "-I" || MACROS.contains(&name) => vec![format!("{name}{value}")],
        _ => [name].into_iter().chain(value).map(String::from).collect(),
    }
}

pub fn include_flag(folder: &Path) -> String {
    format!("-I{}", escaped(folder))
}

/// What R compiles a file with where no makefile has a say.
pub fn of_r(toolchain: &Toolchain, is_cxx: bool) -> Vec<String> {
    let flags = [include_flag(&toolchain.r_include), "-DNDEBUG".into()];
    toolchain.default_standard(is_cxx).into_iter().chain(flags).collect()
}

/// The folders and the files that flags and the environment bring in.
pub fn places(words: &[String]) -> impl Iterator<Item = PathBuf> {
    let is_place = |(name, _): &(&str, _)| SEARCH_PATHS.contains(name) || FORCED_INCLUDES.contains(name);
    let lists = ["CPATH", "C_INCLUDE_PATH", "CPLUS_INCLUDE_PATH"].into_iter().filter_map(std::env::var_os);
    let listed = lists.flat_map(|list| std::env::split_paths(&list).collect::<Vec<_>>());
    parse(words).into_iter().filter(is_place).filter_map(|(_, value)| value.map(PathBuf::from)).chain(listed)
}

pub fn search_folders(words: &[String]) -> impl Iterator<Item = &str> {
    parse(words).into_iter().filter(|(name, _)| SEARCH_PATHS.contains(name)).filter_map(|(_, value)| value)
}

/// The user's search paths come first and the user's other flags last, so that both win.
pub fn with_users(flags: Vec<String>, users: &[String], is_cxx: bool) -> Vec<String> {
    let (mut first, mut last) = (Vec::new(), Vec::new());
    for (name, value) in parse(users) {
        let is_search = SEARCH_PATHS.contains(&name);
        let is_path = |value: &&str| is_search || FORCED_INCLUDES.contains(&name) && Path::new(value).exists();
        let absolute = value.filter(is_path).and_then(|path| std::path::absolute(path).ok()).map(escaped);
        let flag = spell((name, absolute.as_deref().or(value)));
        if is_search { &mut first } else { &mut last }.extend(flag);
    }
    let fits_language = |flag: &String| !flag.starts_with("-std=") || flag.contains("++") == is_cxx;
    first.into_iter().chain(flags).chain(last).filter(fits_language).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn words(text: &str) -> Vec<String> {
        text.split_whitespace().map(String::from).collect()
    }

    #[test]
    fn the_users_flags_win() {
        let flags = with_users(words("-I/r -DA=1"), &words("-D A=2 -I /mine -std=c++17"), false);
        assert_eq!(flags, words("-I/mine -I/r -DA=1 -DA=2"));
    }
}
