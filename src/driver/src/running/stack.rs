//! Where in the package's code R was when it died, or when valgrind objected.

use itertools::Itertools;
use sextant_frontend::Installed;
use std::path::{Component, Path, PathBuf};
use std::process::Command;

/// They give each fork a log of its own, in the form that `valgrind_errors` reads.
pub const VALGRIND_OPTIONS: &str = "-q --log-file=valgrind.%p --fullpath-after= --num-callers=30";

pub struct Frame {
    /// As the debug information has it, so perhaps with scopes, parameters or a suffix.
    function: String,
    /// Relative to the package. `None` for a library's header.
    pub place: Option<(String, u32)>,
}

impl Frame {
    /// `place` is `file:line`.
    fn new(function: &str, place: &str, sources: &Path) -> Self {
        let own = place.rsplit_once(':').and_then(|(file, line)| {
            let mut inside = PathBuf::new();
            for part in Path::new(file).strip_prefix(sources).ok()?.components() {
                if part == Component::ParentDir { _ = inside.pop() } else { inside.push(part) }
            }
            Some((inside.to_string_lossy().into(), line.split(' ').next()?.parse().ok()?))
        });
        Self { function: function.into(), place: own }
    }

    pub fn is_in(&self, function: &str) -> bool {
        bare(&self.function) == bare(function)
    }
}

/// The last that ran of the package's own lines.
pub fn innermost(stack: &[Frame]) -> Option<&Frame> {
    stack.iter().find(|frame| frame.place.is_some())
}

pub fn place(stack: &[Frame]) -> String {
    let place = innermost(stack).and_then(|frame| frame.place.as_ref());
    place.map(|(file, line)| format!(" at {file}:{line}")).unwrap_or_default()
}

/// A function's name without its result, scopes, template arguments and parameters, or a suffix of the compiler's.
fn bare(function: &str) -> String {
    let mut depth = 0;
    let is_outside = |letter: &char| {
        depth += i32::from(*letter == '<') - i32::from(*letter == '>');
        depth == 0 && *letter != '>'
    };
    let outside: String = function.replace("(anonymous namespace)", "").chars().filter(is_outside).collect();
    let name = outside.split(['(', '.', '@', '[']).next().unwrap_or_default();
    name.trim().rsplit([' ', ':']).next().unwrap_or_default().into()
}

/// Each line has an offset and a shared library. Without addr2line there are no frames.
pub fn of_addresses(lines: &str, installed: &Installed) -> Vec<Frame> {
    let addresses = lines.lines().filter_map(|line| line.split_once('\t')).collect_vec();
    let Some(&(_, library)) = addresses.first() else { return Vec::new() };
    let offsets = addresses.iter().filter(|it| it.1 == library).map(|it| it.0);
    let printed = installed.output_of(Command::new("addr2line").args(["-Cfie", library]).args(offsets));
    let pairs = printed.iter().flat_map(|text| text.lines()).tuples().filter(|(function, _)| *function != "??");
    pairs.map(|(function, place)| Frame::new(function, place, installed.sources())).collect()
}

/// Each error's first line, with the frames of all its stacks that lie in the package.
pub fn valgrind_errors(log: &str, sources: &Path) -> Vec<(String, Vec<Frame>)> {
    let lines = log.lines().filter_map(|line| Some(line.strip_prefix("==")?.split_once("==")?.1.trim())).collect_vec();
    let frame = |line: &&str| {
        let (function, place) = line.split_once(": ")?.1.strip_suffix(')')?.split_once(" (/")?;
        Some(Frame::new(function, &format!("/{place}"), sources)).filter(|frame| frame.place.is_some())
    };
    let errors = lines.split(|line| line.is_empty()).filter_map(|error| {
        let title = error.first()?.split(" in loss record").next()?;
        Some((title.into(), error.iter().filter_map(frame).collect()))
    });
    errors.collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_function_is_known_however_the_compiler_spells_it() {
        for spelt in ["fit", "fit._omp_fn.0", "Vector<14, a::b> (anonymous namespace)::ns::fit<c<d> >(int) [clone .a]"]
        {
            assert_eq!(bare(spelt), "fit");
        }
    }
}
