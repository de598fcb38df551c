//! Which names the package's code would have under another release of R.
//!
//! Code tests `R_VERSION` and R's macros to choose its entry points, and the headers at hand may be older than CRAN's.
//! So the preprocessor is run on those headers, changed to answer as that release does.

use crate::compile::Compiler;
use crate::constants::{R_HEADER, is_r_header};
use crate::listing::Listing;
use crate::text::pattern;
use crate::tree::entries;
use crate::unit::Unit;
use crate::{Error, cache, roles};
use itertools::Itertools;
use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};
use std::collections::{BTreeMap, BTreeSet};
use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};
use std::sync::Mutex;

/// What the additions count as, so that they are not taken for the headers at hand.
const ADDITIONS: &str = "<additions>";
/// The words that may stand before a name without being its type.
const NO_TYPES: [&str; 14] = [
    "return", "else", "do", "case", "sizeof", "throw", "new", "const", "static", "extern", "register", "volatile",
    "inline", "typedef",
];

#[derive(Debug)]
pub struct Release {
    pub version: [u32; 3],
    pub revision: u32,
    /// They are left undefined.
    pub absent_macros: Vec<&'static str>,
    /// It goes after the main header.
    pub additions: String,
    pub cxx_flag: &'static str,
}

/// A name in the package's code, other than where it is declared or names a member.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Mention {
    pub name: String,
    pub file: OsString,
    pub line: u32,
    pub is_call: bool,
    /// The unit has a declaration of the name besides any in the headers at hand.
    pub is_declared: bool,
    /// With the headers at hand, the line is skipped or the name is a macro.
    pub is_new: bool,
}

pub(crate) struct Preview<'a> {
    compiler: Compiler<'a>,
    release: &'a Release,
    /// For each folder of R's headers, the arguments that change them.
    changes: Mutex<BTreeMap<PathBuf, Vec<OsString>>>,
}

impl<'a> Preview<'a> {
    pub fn new(compiler: Compiler<'a>, release: &'a Release) -> Self {
        Preview { compiler, release, changes: Mutex::default() }
    }

    /// `inputs` are the files that the unit read with the headers at hand.
    pub fn mentions(&self, unit: &Unit, inputs: &[PathBuf], names: &BTreeSet<&str>) -> Result<Vec<Mention>, Error> {
        let (compiler, tree) = (&self.compiler, self.compiler.tree);
        let is_main = |file: &&PathBuf| file.ends_with(R_HEADER) && file.with_file_name("Rversion.h").is_file();
        let read = inputs.iter().find(is_main).and_then(|file| file.parent());
        let folder = read.unwrap_or(&compiler.toolchain.r_include);
        let purpose = format!("mentions {:?}", cache::key(&(self.release, names)));
        let (mentions, files) = compiler.cached_with(
            &purpose,
            unit,
            || self.arguments(unit, folder),
            |text| {
                let mut mentions = self.read(&text, unit, names);
                if !mentions.is_empty() {
                    let present = self.read(&compiler.preprocessed(unit)?, unit, names);
                    let present: FxHashSet<_> = present.iter().map(|it| (&it.name, &it.file, it.line)).collect();
                    mentions.iter_mut().for_each(|it| it.is_new = !present.contains(&(&it.name, &it.file, it.line)));
                }
                Ok(mentions)
            },
        )?;
        compiler.check_reads(unit, &files)?;
        // A kept answer must follow the files that only this release includes.
        files.iter().filter(|file| file.is_relative() && !inputs.contains(file)).for_each(|it| _ = tree.own.quote(it));
        let shown = |mention: Mention| Mention { file: tree.shown(mention.file.as_ref()).into(), ..mention };
        Ok(mentions.into_iter().map(shown).collect())
    }

    fn arguments(&self, unit: &Unit, folder: &Path) -> Result<Vec<OsString>, Error> {
        let mut changes = self.changes.lock().unwrap();
        if !changes.contains_key(folder) {
            changes.insert(folder.into(), self.changed_headers(folder)?);
        }
        let flags = ["-E"].into_iter().chain(unit.is_cxx.then_some(self.release.cxx_flag)).map(OsString::from);
        Ok(flags.chain(changes[folder].iter().cloned()).collect())
    }

    fn changed_headers(&self, folder: &Path) -> Result<Vec<OsString>, Error> {
        let Release { version: [major, minor, patch], revision, absent_macros, additions, .. } = self.release;
        let absent = pattern(&format!(r"(define[ \t]+)({})\b", absent_macros.join("|")));
        let numbers = pattern(r"define (R_VERSION|R_SVN_REVISION) +(\d+)");
        let raise = |found: &regex::bytes::Captures| {
            let least = if &found[1] == b"R_VERSION" { major << 16 | minor << 8 | patch } else { *revision };
            let number = String::from_utf8_lossy(&found[2]).parse().unwrap_or(0).max(least);
            format!("define {} {number}", String::from_utf8_lossy(&found[1]))
        };
        let change = |header: PathBuf| {
            let text = std::fs::read(&header).ok()?;
            let mut changed = absent.replace_all(&numbers.replace_all(&text, raise), b"${1}absent_$2").into_owned();
            if header.ends_with(R_HEADER) {
                changed.extend(format!("\n#line 1 \"{ADDITIONS}\"\n{additions}").bytes());
            }
            (changed != text).then_some((header, changed))
        };
        self.compiler.overlay(entries(folder).into_iter().chain(entries(folder.join("R_ext"))).filter_map(change))
    }

    fn read(&self, text: &str, unit: &Unit, names: &BTreeSet<&str>) -> Vec<Mention> {
        let tree = self.compiler.tree;
        let is_own = |file: &Path| tree.own.has(file) && !roles::is_installed(file);
        let is_skipped = |file: &Path| {
            is_r_header(file, self.compiler.toolchain) || roles::is_systems(file) && !file.starts_with(&tree.work)
        };
        let listing = Listing::new(text, &unit.folder, is_skipped);
        let is_own: Vec<bool> = listing.files.iter().map(|file| is_own(file.as_ref())).collect();
        let sought = listing.tokens.iter().positions(|token| names.contains(token.text));
        let (declarations, uses): (Vec<_>, Vec<_>) =
            sought.filter(|&at| !is_member(&listing, at)).partition(|&at| is_declaration(&listing, at));
        let declared: FxHashSet<&str> = declarations.into_iter().map(|at| listing.text(at)).collect();
        let mention = |at: usize| {
            let token = &listing.tokens[at];
            is_own[token.file].then(|| Mention {
                name: token.text.into(),
                file: OsStr::new(tree.portable(listing.files[token.file].as_ref())).into(),
                line: token.line,
                is_call: listing.text(at + 1) == "(",
                is_declared: declared.contains(token.text),
                is_new: false,
            })
        };
        uses.into_iter().filter_map(mention).collect()
    }
}

fn is_name(text: &str) -> bool {
    text.starts_with(|first: char| first.is_alphabetic() || first == '_')
}

fn is_type(text: &str) -> bool {
    is_name(text) && !NO_TYPES.contains(&text)
}

fn is_member(listing: &Listing, at: usize) -> bool {
    match [2, 1].map(|back| listing.text(at.wrapping_sub(back))) {
        [_, "."] | ["-", ">"] => true,
        [scope, "::"] => is_type(scope) || scope == ">",
        _ => false,
    }
}

/// Whether a type stands before it, as in `int f(`, `static char *f(`, `SEXP (f)(`, `int (*f)(` or `extern int e, f`.
fn is_declaration(listing: &Listing, at: usize) -> bool {
    let mut before = listing.tokens[..at].iter().rev().map(|token| token.text).peekable();
    if [listing.text(at + 1), listing.text(at + 2)] == [")", "("] {
        before.next_if_eq(&"*");
        before.next_if_eq(&"(");
    }
    let stars = before.peeking_take_while(|text| matches!(*text, "*" | "&")).count();
    let is_boundary = |text: &str| matches!(text, ";" | "{" | "}");
    match before.next() {
        Some(",") => before.take_while(|text| !is_boundary(text)).any(|text| text == "extern"),
        // Only the start of a statement tells `a * f(x)` from `T *f(x)`.
        Some(ty) if is_type(ty) && stars > 0 => {
            before.next().is_none_or(|text| is_boundary(text) || is_name(text) && text != "return")
        }
        ty => ty.is_some_and(is_type),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn role_of_f(code: &str) -> &'static str {
        let text = format!("# 1 \"a.c\"\n{code}");
        let listing = Listing::new(&text, "/".as_ref(), |_| false);
        match listing.tokens.iter().position(|token| token.text == "f").unwrap() {
            at if is_member(&listing, at) => "member",
            at if is_declaration(&listing, at) => "declaration",
            _ => "use",
        }
    }

    #[test]
    fn declarations_and_members_are_told_from_uses() {
        let declarations =
            ["int f(void);", "static char **f();", "SEXP (f)(SEXP);", "; T *(f)(T);", "const double f = 3;"];
        assert_eq!(declarations.map(role_of_f), ["declaration"; 5]);
        assert_eq!(["int (*f)(void);", "extern int e, *f;"].map(role_of_f), ["declaration"; 2]);
        assert_eq!(["a.f(x)", "a->f(x)", "A::f(x)"].map(role_of_f), ["member"; 3]);
        let uses = ["return f(x);", "y = a * f;", "return a * f;", "else ::f(x);", "g(f)", "#pragma omp atomic\nf(x);"];
        assert_eq!(uses.map(role_of_f), ["use"; 6]);
    }
}
