//! The warnings that clang is asked for while it compiles, and reading them from what it prints.

use crate::tree::{Tree, located};
use crate::{roles, text::pattern};
use regex::bytes::Regex;
use sextant_ir::{CompilerWarning, Place, Program};
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

/// Some are errors by default, which would cost the file.
pub const WARNING_FLAGS: [&str; 17] = [
    "-Wno-error",
    "-Wformat",
    "-Wno-nonnull",
    "-Wcast-function-type-strict",
    "-Wc23-compat",
    "-Wdeprecated-non-prototype",
    "-Wimplicit-function-declaration",
    "-Wno-error=implicit-function-declaration",
    "-Wimplicit-int",
    "-Wno-error=implicit-int",
    "-Wint-conversion",
    "-Wno-error=int-conversion",
    "-Wincompatible-pointer-types",
    "-Wno-error=incompatible-pointer-types",
    "-Wno-incompatible-pointer-types-discards-qualifiers",
    "-Wincompatible-function-pointer-types",
    "-Wno-error=incompatible-function-pointer-types",
];

/// Its place is a file in its portable form, a line and a column.
pub type Warning = CompilerWarning<(OsString, u32, u32)>;

/// Those about the package's own files. `read` has the files as clang spelled them when it ran in `folder`.
pub fn parse(said: &str, read: &[PathBuf], folder: &Path, tree: &Tree) -> Vec<Warning> {
    let warning = |line: &str| {
        let (place, rest) = line.split_once(": warning: ")?;
        let (message, option) = rest.strip_suffix(']')?.rsplit_once(" [-W")?;
        let mut parts = place.rsplitn(3, ':');
        let (column, line, name) = (parts.next()?.parse().ok()?, parts.next()?.parse().ok()?, parts.next()?);
        // What clang prints has lost the bytes that aren't UTF-8.
        let is_meant = |file: &&PathBuf| file.to_string_lossy() == name.trim_start_matches("./");
        let exact = name.contains(char::REPLACEMENT_CHARACTER).then(|| read.iter().find(is_meant)).flatten();
        let file = located(folder, exact.map_or(name.as_ref(), PathBuf::as_path));
        (tree.own.has(&file) && !roles::is_installed(&file)).then(|| Warning {
            place: (tree.portable(&file).into(), line, column),
            option: option.into(),
            message: message.into(),
        })
    };
    said.lines().filter_map(warning).collect()
}

/// Leaves out each warning with its notes and its source lines.
pub fn without_warnings(said: &str) -> String {
    static START: LazyLock<Regex> = LazyLock::new(|| pattern(r"^[^ ].*?: (fatal error|error|warning): "));
    let mut is_kept = true;
    let keep = |line: &&str| {
        is_kept = START.captures(line.as_bytes()).map_or(is_kept, |start| &start[1] != b"warning");
        is_kept
    };
    said.split_inclusive('\n').filter(keep).collect()
}

/// Gives them to the program of their unit, whose files are in their portable form.
pub fn attach(program: &mut Program, warnings: Vec<Warning>) {
    for Warning { place: (file, line, column), option, message } in warnings {
        let place = Place { file: program.add_file(file.as_ref()), line, column };
        program.units[0].warnings.push(CompilerWarning { place, option, message });
    }
}
