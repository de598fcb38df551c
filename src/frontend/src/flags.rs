//! Compiler flags: which of a package's are kept, and the order that they go in.

use std::path::Path;

const SEARCH_PATHS: [&str; 4] = ["-I", "-isystem", "-iquote", "-idirafter"];
const FORCED_INCLUDES: [&str; 2] = ["-include", "-imacros"];
const MACROS: [&str; 2] = ["-D", "-U"];
/// Others whose value may be the next word.
const OTHERS_WITH_VALUE: [&str; 14] = [
    "-o",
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
/// Flags that change what the code means, and can't load, run or write anything.
const MEANINGFUL: [&str; 16] = [
    "-ansi",
    "-pthread",
    "-fcommon",
    "-fno-common",
    "-fsigned-char",
    "-funsigned-char",
    "-fshort-enums",
    "-fwrapv",
    "-fgnu89-inline",
    "-fms-extensions",
    "-fexceptions",
    "-fno-exceptions",
    "-frtti",
    "-fno-rtti",
    "-maes",
    "-mpclmul",
];
const MEANINGFUL_PREFIXES: [&str; 9] =
    ["-std=", "-march=", "-msse", "-mssse", "-mavx", "-mfma", "-mbmi", "-mpopcnt", "-mf16c"];
/// Flags that load or run code, or that could bring in one that does.
const CODE_RUNNING_PREFIXES: [&str; 9] =
    ["-fplugin", "-fpass-plugin", "-Xclang", "-mllvm", "-B", "--config", "-specs", "-wrapper", "@"];
/// OpenMP 4.5, as GCC has it.
const OPENMP_MACRO: &str = "-D_OPENMP=201511";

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
    format!("-I{}", folder.display())
}

pub fn search_folders(words: &[String]) -> impl Iterator<Item = &str> {
    parse(words).into_iter().filter(|(name, _)| SEARCH_PATHS.contains(name)).filter_map(|(_, value)| value)
}

#[derive(Debug, Default, PartialEq)]
pub struct Screened {
    pub kept: Vec<String>,
    /// The flags that were left out because they could run code.
    pub refused: Vec<String>,
}

/// Keeps the flags of a package that bear on what its code means. Whatever is not known to be harmless is dropped.
pub fn screen(words: &[String], may_run: bool) -> Screened {
    let mut screened = Screened::default();
    for flag @ (name, value) in parse(words) {
        let starts = |prefixes: &[&str]| prefixes.iter().any(|prefix| name.starts_with(prefix));
        if name == "-fopenmp" || name.starts_with("-fopenmp=") || value == Some("-fopenmp") {
            // Outlined parallel regions hide local variables, so the pragmas are ignored; `#ifdef _OPENMP` still holds.
            screened.kept.push(OPENMP_MACRO.into());
        } else if value.is_some_and(|value| value.starts_with("_FORTIFY_SOURCE")) {
            // It only renames the C library's functions.
            continue;
        } else if starts(&CODE_RUNNING_PREFIXES) {
            if may_run { &mut screened.kept } else { &mut screened.refused }.extend(spell(flag));
        } else if [&SEARCH_PATHS[..], &FORCED_INCLUDES, &MACROS, &MEANINGFUL].iter().any(|set| set.contains(&name))
            || starts(&MEANINGFUL_PREFIXES) && !name.contains('@')
        {
            screened.kept.extend(spell(flag));
        }
    }
    screened
}

/// The user's search paths come first and the user's other flags last, so that both win.
pub fn with_users(flags: Vec<String>, users: &[String], is_cxx: bool) -> Vec<String> {
    let (mut first, mut last) = (Vec::new(), Vec::new());
    for (name, value) in parse(users) {
        let is_search = SEARCH_PATHS.contains(&name);
        let is_path = |value: &&str| is_search || FORCED_INCLUDES.contains(&name) && Path::new(value).exists();
        let absolute = value.filter(is_path).and_then(|path| std::path::absolute(path).ok());
        let flag = spell((name, absolute.as_deref().and_then(Path::to_str).or(value)));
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
    fn only_harmless_flags_are_kept() {
        let flags = words(
            "-I inc -DA=1 -O3 -Wall -fplugin=x.so -Xclang -load -Xclang x.so @more -o out -MF deps -std=c99 \
             -Wp,-load,x.so -include @file -fopenmp -include-pch x.pch",
        );
        let kept = words("-Iinc -DA=1 -std=c99 -include ./@file -D_OPENMP=201511");
        assert_eq!(
            screen(&flags, false),
            Screened { kept, refused: words("-fplugin=x.so -Xclang -load -Xclang x.so @more") }
        );
        assert!(screen(&flags, true).kept.contains(&"-fplugin=x.so".into()));
    }

    #[test]
    fn the_users_flags_win() {
        let flags = with_users(words("-I/r -DA=1"), &words("-D A=2 -I /mine -std=c++17"), false);
        assert_eq!(flags, words("-I/mine -I/r -DA=1 -DA=2"));
    }
}
