//! The enum constants and `#define`s that a source file sees.
//!
//! Clang preprocesses the file and expands its macros, and lang-c parses each enum and each macro body on its own,
//! so one construct that it doesn't know costs only the constants that depend on it.

mod evaluate;
mod literal;
mod scan;

use crate::compile::Compiler;
use crate::tree::{Tree, located};
use crate::unit::Unit;
use crate::{Error, LoadOptions, Toolchain, process};
use evaluate::Scope;
use scan::{Definition, Listing, SourceLine};
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;
use std::ffi::OsStr;
use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::thread;

pub(crate) const R_HEADER: &str = "Rinternals.h";
const LISTING_FLAGS: [&str; 2] = ["-E", "-dD"];

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Constant {
    pub name: String,
    pub value: ConstantValue,
    pub kind: ConstantKind,
    /// The enum's typedef name, else its tag.
    pub enum_name: Option<String>,
    pub file: PathBuf,
    pub line: u32,
    pub origin: HeaderKind,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum ConstantValue {
    Int(i64),
    /// Also an unsigned integer that is too large for `Int`.
    Float(f64),
    Text(String),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum ConstantKind {
    Enum,
    Define,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum HeaderKind {
    /// Neither R's nor in a system folder.
    Own,
    R,
    System,
}

/// The constants of a header and of all that it includes, in order. A bare name may be one on the include path.
pub fn read_constants(header: &Path, options: &LoadOptions) -> Result<Vec<Constant>, Error> {
    let options = &options.checked()?;
    let toolchain = Toolchain::find(options)?;
    let flags = Unit::lone(header, &toolchain, options).flags;
    let folders = [""].into_iter().chain(crate::flags::search_folders(&flags)).chain(["/usr/include"]);
    let found = folders.map(|folder| Path::new(folder).join(header)).find(|path| path.is_file());
    let path = found.ok_or_else(|| Error::NotFound(header.into()))?.canonicalize().map_err(Error::io(header))?;
    let unit = Unit::lone(&path, &toolchain, options);
    visible_in(&unit, &Compiler::new(&toolchain, options, &Tree::in_place(&unit.folder)))
}

pub(crate) fn visible_in(unit: &Unit, compiler: &Compiler) -> Result<Vec<Constant>, Error> {
    let make = |text: String| read(&text, unit, compiler, false);
    let (mut constants, _) = compiler.cached("constants", unit, &LISTING_FLAGS.map(OsStr::new), make)?;
    constants.iter_mut().for_each(|constant| constant.file = compiler.tree.shown(&constant.file));
    Ok(constants)
}

/// The integer constants outside system headers. One that the file undefines still counts.
pub(crate) fn integers_in(unit: &Unit, compiler: &Compiler) -> Result<BTreeMap<String, i64>, Error> {
    let integer = |constant: Constant| match constant.value {
        ConstantValue::Int(value) if constant.origin != HeaderKind::System => Some((constant.name, value)),
        _ => None,
    };
    let make = |text: String| Ok(read(&text, unit, compiler, true)?.into_iter().filter_map(integer).collect());
    Ok(compiler.cached("integers", unit, &LISTING_FLAGS.map(OsStr::new), make)?.0)
}

/// The integer constants of the R header that the user's flags lead to, by default the installed one.
pub(crate) fn installed_integers(toolchain: &Toolchain, options: &LoadOptions) -> Result<BTreeMap<String, i64>, Error> {
    let mut unit = Unit::lone(&toolchain.r_include.join(R_HEADER), toolchain, options);
    let mut headers = crate::flags::search_folders(&unit.flags).map(|folder| Path::new(folder).join(R_HEADER));
    unit.file = headers.find(|header| header.is_file()).unwrap_or_else(|| R_HEADER.into());
    integers_in(&unit, &Compiler::new(toolchain, options, &Tree::in_place(&toolchain.r_include)))
}

fn read(text: &str, unit: &Unit, compiler: &Compiler, keep_undefined: bool) -> Result<Vec<Constant>, Error> {
    let listing = Listing::new(text, keep_undefined);
    let expansions = expand(&listing, compiler)?;
    thread::scope(|scope| {
        let thread = thread::Builder::new().stack_size(evaluate::STACK_BYTES);
        let running = thread.spawn_scoped(scope, || values(&listing, &expansions, unit, compiler));
        let failed = |_| Error::bad_file(&unit.path(), "the C parser failed on its constants");
        running.map_err(Error::io(&unit.path()))?.join().map_err(failed)
    })
}

fn values(listing: &Listing, expansions: &str, unit: &Unit, compiler: &Compiler) -> Vec<Constant> {
    let files: Vec<_> = listing.files.iter().map(|(name, _)| located(&unit.folder, name.as_ref())).collect();
    let origin = |(file, (_, system)): (&PathBuf, &(String, bool))| match system {
        _ if is_r_header(file, compiler.toolchain) => HeaderKind::R,
        true => HeaderKind::System,
        false => HeaderKind::Own,
    };
    let origins: Vec<_> = files.iter().zip(&listing.files).map(origin).collect();

    let mut found = Vec::new();
    let mut add = |name: &str, value, kind, enum_name: Option<&str>, site: SourceLine| {
        let (file, origin) = (compiler.tree.portable(&files[site.file]).into(), origins[site.file]);
        let enum_name = enum_name.map(String::from);
        found.push((site.order, Constant { name: name.into(), value, kind, enum_name, file, line: site.line, origin }));
    };
    let mut scope = Scope::default();
    for definition in listing.definitions() {
        match definition {
            Definition::Typedef { name, words } => scope.add_typedef(name, &words),
            Definition::Enum { tag, alias, body } => {
                for (token, value) in scope.add_enum(alias, body) {
                    add(token.text, value, ConstantKind::Enum, alias.or(tag), token.site);
                }
            }
        }
    }
    for line in expansions.lines() {
        if let Some((index, body)) = line.trim_start().strip_prefix(MARK).and_then(|rest| rest.split_once(' '))
            && let Some(definition) = index.parse().ok().and_then(|index: usize| listing.macros.get(index))
            && let (Some(site), Some(value)) = (definition.site, scope.value_of(body))
        {
            add(definition.name, value, ConstantKind::Define, None, site);
        }
    }
    found.sort_by_key(|&(order, _)| order);
    found.into_iter().map(|(_, constant)| constant).collect()
}

/// Also true of the headers of another R, which lie around their own Rinternals.h.
pub(crate) fn is_r_header(file: &Path, toolchain: &Toolchain) -> bool {
    file.ancestors().skip(1).take(2).any(|folder| {
        let installed = file.strip_prefix(folder).map(|name| toolchain.r_include.join(name));
        installed.is_ok_and(|header| header.is_file()) && folder.join(R_HEADER).is_file()
    })
}

const MARK: &str = "sextant_macro_";
const END_MARK: &str = "sextant_end_of_macros\n";

/// Has clang write a line for each macro that may be a constant: a mark, its position in the listing, its expansion.
fn expand(listing: &Listing, compiler: &Compiler) -> Result<String, Error> {
    // These have no one value.
    let varying = ["__LINE__", "__FILE__", "__FILE_NAME__", "__BASE_FILE__", "__COUNTER__", "__INCLUDE_LEVEL__"];
    let mut source = String::new();
    for name in varying.into_iter().chain(["__DATE__", "__TIME__", "__TIMESTAMP__", "_Pragma"]) {
        writeln!(source, "#undef {name}").unwrap();
    }
    let sound = || listing.macros.iter().enumerate().filter(|(_, definition)| definition.is_balanced());
    for (_, definition) in sound() {
        writeln!(source, "#define {}{}", definition.name, definition.rest).unwrap();
    }
    for (index, definition) in sound().filter(|(_, definition)| definition.may_be_constant()) {
        writeln!(source, "{MARK}{index} {}", definition.name).unwrap();
    }
    let path = compiler.scratch()?.write(source + END_MARK)?;
    let mut clang = Command::new(&compiler.toolchain.clang);
    // A macro that can't be expanded is an error to clang, which goes on to the next.
    clang.args(["-E", "-P", "-undef", "-w", "-ferror-limit=0", "-x", "c"]).arg(&path);
    let finished = process::run(&mut clang, compiler.options)?;
    match finished.status.and_then(|status| status.code()) {
        Some(0 | 1) if finished.stdout.trim_end().ends_with(END_MARK.trim_end()) => Ok(finished.stdout),
        _ => {
            compiler.scratch()?.check_space(&finished.stderr)?;
            Err(Error::bad_file(&compiler.toolchain.clang, "it crashed or hung while expanding macros"))
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::fuzz;

    #[test]
    fn no_listing_breaks_the_reader() {
        let listing = "# 1 \"a\\303.h\" 3\n#define A (1u << 3)\n#define B \"x\\u00e9\" \"y\"\n#define F(x) x\n#undef F\n\
            typedef unsigned long T; typedef enum __attribute__((packed)) e : int { P = 'a', Q, R = (T)-1 / 2 % Q } E;\n\
            sextant_macro_0 (1u << 3) + 0x1p-2 * sizeof(int) - (P ? 9223372036854775807LL : ~017) >> 1\n\
            sextant_macro_1 \"x\\u00e9\" \"y\"\n";
        let (toolchain, options, tree) = (fuzz::toolchain(), LoadOptions::new(""), Tree::in_place("".as_ref()));
        let unit = Unit::lone("a.h".as_ref(), &toolchain, &options);
        let compiler = Compiler::new(&toolchain, &options, &tree);
        let read = |text: &[u8]| {
            let text = String::from_utf8_lossy(text);
            !values(&Listing::new(&text, false), &text, &unit, &compiler).is_empty()
        };
        thread::scope(|scope| {
            let thread = thread::Builder::new().stack_size(evaluate::STACK_BYTES);
            thread.spawn_scoped(scope, || fuzz::each_mutant(listing, read)).unwrap();
        });
    }
}
