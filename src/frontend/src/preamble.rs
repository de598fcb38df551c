//! The lines that start a file and bring in Rcpp, cpp11 or R's headers, which take most of its time to compile.
//!
//! Clang precompiles exactly those directives, with the file's own flags, and then starts on the file just after
//! them. So the compiler is in the state that it would have reached anyway, whatever the directives are.

use crate::flags::search_folders;
use crate::text::pattern;
use crate::tree::read_text;
use crate::unit::Unit;
use itertools::Itertools;
use rayon::prelude::*;
use regex::bytes::Regex;
use std::ops::Range;
use std::path::Path;
use std::sync::LazyLock;

/// Headers that so many files start with that they are worth keeping for the next package.
const COMMON_HEADERS: [&str; 5] = ["Rcpp.h", "RcppArmadillo.h", "RcppEigen.h", "cpp11.hpp", "cpp11/declarations.hpp"];
/// What most of a short C file's time goes to.
const SLOW_C_HEADERS: [&str; 5] = ["R.h", "Rinternals.h", "Rdefines.h", "Rmath.h", "math.h"];
/// With fewer C files to share it, precompiling costs more than it saves.
const FEWEST_C_USERS: usize = 8;
/// How far a package's own headers are followed in search of those.
const DEEPEST_HEADER: usize = 3;

#[derive(Clone, Debug, PartialEq)]
pub struct Preamble {
    /// The directives, one a line, without the comments between them.
    pub text: String,
    /// The part of the file that they stand for.
    pub bytes: Range<usize>,
    /// A name in quotes is first looked for beside the file.
    pub has_quoted_name: bool,
    is_common: bool,
}

impl Preamble {
    /// The file as clang should read it after the precompiled lines. They still count where it is itself included.
    pub fn skipped_in(&self, source: &[u8]) -> Vec<u8> {
        // It may have been saved since it was scanned.
        let Some(lines) = source.get(self.bytes.clone()) else { return source.into() };
        // A lone carriage return ends a line too.
        let ends = memchr::memchr2_iter(b'\n', b'\r', lines).filter(|&at| !lines[at..].starts_with(b"\r\n"));
        let end = format!("#endif\n#line {}\n", 1 + ends.count());
        [b"#if __INCLUDE_LEVEL__\n#line 1\n", lines, end.as_bytes(), &source[self.bytes.end..]].concat()
    }
}

/// Gives a preamble to each unit for which one pays. That never depends on what the cache holds.
pub fn assign(units: &mut [Unit]) {
    units.par_iter_mut().for_each(|unit| unit.preamble = find(unit));

    let key = |unit: &Unit| Some((unit.preamble.as_ref()?.text.clone(), unit.is_cxx, unit.flags.clone()));
    let users = units.iter().filter_map(key).counts();
    for unit in units {
        let is_shared = key(unit).is_some_and(|key| users[&key] >= if unit.is_cxx { 2 } else { FEWEST_C_USERS });
        unit.preamble.take_if(|preamble| !preamble.is_common && !is_shared);
    }
}

fn find(unit: &Unit) -> Option<Preamble> {
    // A forced include would be read twice, and the other flags may do anything.
    let is_forcing = |flag: &String| ["-include", "-imacros", "-X", "@", "--"].iter().any(|it| flag.starts_with(it));
    let is_small = unit.path().metadata().is_ok_and(|file| file.len() <= crate::limits::SOURCE_BYTES);
    if unit.flags.iter().any(is_forcing) || !is_small {
        return None;
    }
    let is_slow = |name: &str| is_slow_itself(name, unit) || leads_to_slow(name, &unit.folder, unit, 0);
    let preamble = scan(&unit.contents().ok()?, is_slow)?;
    // The directives are compiled in the unit's folder.
    Some(preamble).filter(|preamble| !preamble.has_quoted_name || unit.path().parent() == Some(&unit.folder))
}

fn is_librarys(header: &str) -> bool {
    COMMON_HEADERS.contains(&header) || header.starts_with("cpp11/") || header.starts_with("RcppArmadillo")
}

fn is_slow_itself(header: &str, unit: &Unit) -> bool {
    if unit.is_cxx { is_librarys(header) } else { SLOW_C_HEADERS.contains(&header) }
}

/// A guess, which only decides where the preamble ends.
fn leads_to_slow(header: &str, beside: &Path, unit: &Unit, depth: usize) -> bool {
    static INCLUDE: LazyLock<Regex> = LazyLock::new(|| pattern(r#"#[ \t]*include[ \t]*["<]([!-~]+?)[">]"#));
    let own = search_folders(&unit.flags).filter(|folder| Path::new(folder).is_relative());
    let mut paths = [beside.into()].into_iter().chain(own.map(|at| unit.folder.join(at))).map(|at| at.join(header));
    let Some(path) = paths.find(|path| depth < DEEPEST_HEADER && path.is_file()) else { return false };
    let text = read_text(&path).unwrap_or_default();
    let names = INCLUDE.captures_iter(text.as_bytes()).map(|it| crate::decode(&it[1])).collect_vec();
    names.iter().any(|name| is_slow_itself(name, unit))
        || names.iter().any(|name| leads_to_slow(name, path.parent().unwrap_or(beside), unit, depth + 1))
}

/// Reads up to the first header that is slow, and on through the libraries' headers that directly follow it.
///
/// It takes only forms whose meaning is plain: no line splice, trigraph, condition or macro that tells of its file.
fn scan(source: &[u8], is_slow: impl Fn(&str) -> bool) -> Option<Preamble> {
    const LINE: &str = r#"(?x)\A
        (?: [\ \t] | /\* (?: [^*] | \*+ [^*/\\?] )* \*+/ )*
        (?: \# [\ \t]* (?:
            include [\ \t]* (?<header> <[\w./+-]+> | "[\w./+-]+" )
          | (?<macro> (?: define | undef ) [\ \t]+ \w+ (?: [\ \t]+ [\w-]+ )? )
        ) [\ \t]* )?
        (?: // (?<comment> [^\r\n]* ) )? \r?\n"#;
    static PLAIN_LINE: LazyLock<Regex> = LazyLock::new(|| pattern(LINE));
    let start = if source.starts_with("\u{feff}".as_bytes()) { 3 } else { 0 };
    let mut so_far = Preamble { text: String::new(), bytes: start..start, has_quoted_name: false, is_common: true };
    let mut found: Option<Preamble> = None;
    while let Some(line) = PLAIN_LINE.captures(&source[so_far.bytes.end..]) {
        so_far.bytes.end += line[0].len();
        let part = |name| line.name(name).map(|part| String::from_utf8_lossy(part.as_bytes()));
        if part("comment").is_some_and(|text| text.trim_end().ends_with('\\') || text.trim_end().ends_with("??/")) {
            break;
        } else if let Some(spelled) = part("header") {
            let header = &spelled[1..spelled.len() - 1];
            if found.is_some() && !is_librarys(header) {
                break;
            }
            so_far.text += &format!("#include {spelled}\n");
            so_far.has_quoted_name |= spelled.starts_with('"');
            so_far.is_common &= COMMON_HEADERS.contains(&header);
            if is_librarys(header) || is_slow(header) {
                found = Some(so_far.clone());
            }
        } else if let Some(definition) = part("macro") {
            if found.is_some() || definition.contains("__") {
                break;
            }
            so_far.text += &format!("#{definition}\n");
        }
    }
    found
}

#[cfg(test)]
mod tests {
    use super::*;

    fn split(source: &str) -> Option<(String, &str)> {
        scan(source.as_bytes(), |name| name == "own.h").map(|found| (found.text, &source[found.bytes.end..]))
    }

    #[test]
    fn it_holds_every_directive_up_to_the_library() {
        let source = "\u{feff}/* a\r\n * b **/\r\n// see https://x.org/\r\n#define N 2\n# include<set> // c\n#include <Rcpp.h>\n\n\
                      #include <RcppEigen.h>\n#include <map>\n";
        let text = "#define N 2\n#include <set>\n#include <Rcpp.h>\n#include <RcppEigen.h>\n";
        assert_eq!(split(source), Some((text.into(), "#include <map>\n")));
        assert_eq!(split("#include \"own.h\"\nint x;\n"), Some(("#include \"own.h\"\n".into(), "int x;\n")));
    }

    #[test]
    fn anything_else_before_the_library_rules_it_out() {
        let starts = ["int x;\n", "#ifdef A\n", "// a \\\n", "// a \\ \n", "// a ??/\n", "/* a\n", "#pragma pack(1)\n"];
        for start in starts.into_iter().chain(["#define A \\\n", "/* *\\\n/ int x; /* */\n", "// a\rint x;\n"]) {
            assert_eq!(split(&format!("{start}#include <Rcpp.h>\n")), None, "{start}");
        }
    }
}
