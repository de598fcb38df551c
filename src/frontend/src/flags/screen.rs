//! Sorting a package's flags into those that clang gets, those that make no difference and those to report.

use super::{FORCED_INCLUDES, MACROS, SEARCH_PATHS, known, parse, spell};
use crate::error::TO_ALLOW;
use crate::{LoadProblem, ProblemKind};
use std::path::Path;

/// OpenMP 4.5, as GCC has it.
pub const OPENMP_MACRO: &str = "-D_OPENMP=201511";
/// GCC's other names for flags.
const LONG_NAMES: [(&str, &str); 7] = [
    ("--define-macro", "-D"),
    ("--undefine-macro", "-U"),
    ("--include-directory", "-I"),
    ("--include-directory-after", "-idirafter"),
    ("--include", "-include"),
    ("--imacros", "-imacros"),
    ("--std", "-std="),
];
const DEEPEST_RESPONSE_FILE: usize = 4;

#[derive(Debug, Default, PartialEq)]
pub struct Screened {
    pub kept: Vec<String>,
    /// The flags that were left out because they could run code.
    pub refused: Vec<String>,
    /// The others that were left out, and are not known to be harmless.
    pub dropped: Vec<String>,
}

pub fn refused_flags(file: &Path, flags: &[String]) -> Option<LoadProblem> {
    let message = format!("`{}` could run code, and was left out; {TO_ALLOW}", flags.join(" "));
    (!flags.is_empty()).then(|| LoadProblem::new(ProblemKind::NotRun, file, message))
}

pub fn dropped_flags(file: &Path, flags: &[String]) -> Option<LoadProblem> {
    let message = format!(
        "`{}` may change what the code means, and was left out, so the results hold for a build without it",
        flags.join(" ")
    );
    (!flags.is_empty()).then(|| LoadProblem::new(ProblemKind::FlagDropped, file, message))
}

/// Puts the words of each `@file` that `read` gives in its place.
pub fn with_response_files(mut words: Vec<String>, read: impl Fn(&str) -> Option<String>) -> Vec<String> {
    const MOST_WORDS: usize = 1 << 16;
    for _ in 0..DEEPEST_RESPONSE_FILE {
        let inner = |word: &str| shlex::split(&read(word.strip_prefix('@')?)?);
        words =
            words.into_iter().flat_map(|word| inner(&word).unwrap_or_else(|| vec![word])).take(MOST_WORDS).collect();
    }
    words
}

/// With the usual name for each flag, and with those for the preprocessor alone last, which is where it gets them.
fn plainly_spelled(words: &[String]) -> Vec<String> {
    let (mut plain, mut last, mut words) = (Vec::new(), Vec::new(), words.iter().map(String::as_str));
    while let Some(word) = words.next() {
        let (name, attached) = word.split_once('=').map_or((word, None), |(name, value)| (name, Some(value)));
        if let Some(list) = word.strip_prefix("-Wp,") {
            last.extend(list.split(',').map(String::from));
        } else if word == "-Xpreprocessor" {
            last.extend(words.next().map(String::from));
        } else if let Some((_, short)) = LONG_NAMES.iter().find(|(long, _)| name == *long) {
            plain.push(format!("{short}{}", attached.or_else(|| words.next()).unwrap_or_default()));
        } else {
            plain.push(word.into());
        }
    }
    plain.into_iter().chain(last).collect()
}

/// What tells the code of an optimisation level, given that clang itself always runs with `-O1`.
fn level_flags(level: &str) -> &'static [&'static str] {
    match level {
        "0" => &["-U__OPTIMIZE__", "-D__NO_INLINE__"],
        "s" | "z" => &["-D__OPTIMIZE_SIZE__"],
        "fast" => &["-ffast-math"],
        _ => &[],
    }
}

/// Keeps the flags of a package that bear on what its code means. `unset_level` holds where none is an `-O`.
pub fn screen(words: &[String], unset_level: &str, may_run: bool) -> Screened {
    let (words, mut screened) = (plainly_spelled(words), Screened::default());
    let (mut level, mut has_openmp) = (unset_level, false);
    for flag @ (name, value) in parse(&words) {
        if name == "-fopenmp" || name.starts_with("-fopenmp=") || flag == ("-Xclang", Some("-fopenmp")) {
            has_openmp = true;
        } else if name == "-fno-openmp" {
            has_openmp = false;
        } else if let Some(chosen) = name.strip_prefix("-O") {
            level = chosen;
        } else if value.is_some_and(|value| value.starts_with("_FORTIFY_SOURCE")) {
            // It only renames the C library's functions.
            continue;
        } else if known::runs_code(name) {
            if may_run { &mut screened.kept } else { &mut screened.refused }.extend(spell(flag));
        } else if flag == ("-I", Some("-")) {
            screened.dropped.push("-I-".into());
        } else if [&SEARCH_PATHS[..], &FORCED_INCLUDES, &MACROS].concat().contains(&name) || known::is_meaningful(name)
        {
            screened.kept.extend(spell(flag));
        } else if name.starts_with('-') && !known::is_harmless(name) {
            screened.dropped.extend(spell(flag));
        }
    }
    // Outlined parallel regions would hide local variables, so clang gets the macro alone.
    screened.kept.extend(has_openmp.then(|| OPENMP_MACRO.into()));
    screened.kept.splice(..0, level_flags(level).iter().map(|&flag| flag.into()));
    screened
}

#[cfg(test)]
mod tests {
    use super::*;

    fn words(text: &str) -> Vec<String> {
        text.split_whitespace().map(String::from).collect()
    }

    #[test]
    fn a_flag_is_kept_or_reported_unless_it_is_harmless() {
        let flags = words(
            "cc -I inc -DA=1 -O3 -Wall -fplugin=x.so -Xclang -load -Xclang x.so @more -o out -MF deps -std=c99 \
             -Wp,-load,x.so -include @file -fopenmp -include-pch x.pch -m32 -fno-inline -mno-avx2 -c a.c",
        );
        let kept = words("-Iinc -DA=1 -std=c99 -include ./@file -mno-avx2 -D_OPENMP=201511");
        let refused = words("-fplugin=x.so -Xclang -load -Xclang x.so @more");
        assert_eq!(screen(&flags, "0", false), Screened { kept, refused, dropped: words("-include-pch x.pch -m32") });
        assert!(screen(&flags, "0", true).kept.contains(&"-fplugin=x.so".into()));
    }

    #[test]
    fn other_spellings_and_later_flags_count() {
        let kept = |flags| screen(&words(flags), "2", false).kept.join(" ");
        assert_eq!(kept("-Wp,-DA=1,-U,B -Xpreprocessor -DC --define-macro D --std=c99"), "-DD -std=c99 -DA=1 -UB -DC");
        assert_eq!([kept("-Ofast -O2 -fopenmp -fno-openmp"), kept("-O2 -Ofast")], ["", "-ffast-math"]);
    }
}
