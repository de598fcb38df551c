//! Compiling many C files in few runs of clang, whose start costs as much as a file does.
//!
//! Clang's compiler proper takes several files, and gives each a preprocessor and a module of its own. Whatever a batch
//! fails to deliver is compiled alone, so all errors come from runs on one file.

use super::program::Bitcode;
use super::{Compiler, Outcome, warnings};
use crate::unit::Unit;
use crate::worker::Workers;
use crate::{process, search};
use memchr::{memchr_iter, memmem};
use path_clean::PathClean;
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};
use std::collections::BTreeMap;
use std::os::unix::fs::MetadataExt;
use std::path::PathBuf;
use std::process::Stdio;
use std::sync::OnceLock;
use std::time::Instant;

/// After each file clang writes the make rules of all so far, and it frees no memory.
const MOST_FILES: usize = 32;
const FEWEST_FILES: usize = 4;
const BATCHES_A_THREAD: usize = 2;
/// Plain, and in the wrapper that it has on macOS.
const BITCODE_STARTS: [&[u8]; 2] = [b"BC\xc0\xde", b"\xde\xc0\x17\x0b"];

impl Compiler<'_> {
    /// As `compile` on each C file, and `outline` on each C++ file.
    pub fn compile_all(&self, units: &[Unit], workers: &Workers) -> Vec<Outcome> {
        let recall = |unit: &Unit| if unit.is_cxx { None } else { self.recalled_program(unit).transpose() };
        let recalled: Vec<_> = units.par_iter().map(recall).collect();
        let missing: Vec<usize> = (0..units.len()).filter(|&index| recalled[index].is_none()).collect();
        let outcomes: Vec<_> =
            recalled.into_iter().map(|outcome| outcome.map_or_else(OnceLock::new, OnceLock::from)).collect();
        let deliver = &|index: usize, outcome| outcomes[index].set(outcome).ok().expect("each unit is in one batch");
        // Clang's runs come first, and the short jobs of lowering fill the time until the last has ended.
        rayon::scope(|later| {
            batches(units, &missing, rayon::current_num_threads()).into_iter().par_bridge().for_each(|batch| {
                if units[batch[0]].is_cxx {
                    return deliver(batch[0], self.outline(&units[batch[0]], workers));
                }
                let members: Vec<_> = batch.iter().map(|&index| &units[index]).collect();
                let together = (members.len() > 1).then(|| self.bitcode_together(&members)).flatten();
                let mut delivered = together.unwrap_or_default().into_iter();
                for (index, unit) in batch.into_iter().zip(members) {
                    let bitcode = delivered.next().flatten();
                    later.spawn(move |_| {
                        let bitcode = bitcode.map_or_else(|| self.bitcode(unit), Ok);
                        deliver(index, bitcode.and_then(|bitcode| self.lower_and_keep(unit, bitcode, workers)));
                    });
                }
            });
        });
        outcomes.into_iter().map(|outcome| outcome.into_inner().expect("each unit is in one batch")).collect()
    }

    /// The bitcode of the units up to the first that fails, but for those that sharing the run may have affected.
    fn bitcode_together(&self, units: &[&Unit]) -> Option<Vec<Option<Bitcode>>> {
        let (last, scratch, start) = (units.last()?, self.scratch().ok()?, Instant::now());
        // Bitcode and make rules share the output, and no bitcode holds this target's name.
        let target = format!("rule-of-{}", blake3::hash(scratch.path().as_os_str().as_encoded_bytes()));
        let header = self.precompiled(last);
        let mut clang = self.clang(last, &target, "-".as_ref()).ok()?;
        clang.args(self.bitcode_flags(last, "-".as_ref(), header.as_ref()).ok()?);
        for unit in units {
            clang.args(self.replacement(unit, header.is_some()).ok()?);
        }
        // The driver would start a process for each file that it is given.
        clang.args(units[..units.len() - 1].iter().flat_map(|unit| ["-Xclang".as_ref(), unit.file.as_os_str()]));
        let mut finished = process::run_for_bytes(Stdio::null(), clang.args(last.as_arguments()), self.options).ok()?;
        let (searched, mut parts) = (search::take_folders(&mut finished.stderr), split(&finished.stdout, &target));
        if !finished.succeeded() {
            // It may be cut short, or have a later file's rule.
            parts.pop();
        }
        let mut names = BatchNames::default();
        let mut deliver = |unit: &Unit, (bitcode, rule): (&[u8], &[u8]), said: &str| {
            let read = search::parse_rule(rule);
            (names.suit(unit, &read) && read.iter().any(|file| unit.folder.join(file).clean() == unit.path()))
                .then_some(())?;
            let warnings = warnings::parse(said, &read, &unit.folder, self.tree);
            let (path, inputs) = (scratch.write(bitcode).ok()?, self.inputs(read, searched.clone(), unit));
            Some(Bitcode { path, inputs, warnings }.after(header.as_ref()))
        };
        // Clang lists the folders again as it starts on each file.
        let all = units.iter().zip(parts).zip(finished.stderr.split(search::END_OF_FOLDERS));
        let delivered = all.map(|((unit, part), said)| deliver(unit, part, said)).collect();
        self.timing.lock().unwrap().compile += start.elapsed();
        Some(delivered)
    }
}

/// The units that can share a run, in the order to start in.
fn batches(units: &[Unit], missing: &[usize], threads: usize) -> Vec<Vec<usize>> {
    let mut groups = BTreeMap::<_, Vec<usize>>::new();
    for &index in missing {
        let unit = &units[index];
        let alone = unit.is_cxx.then_some(index);
        let preamble = unit.preamble.as_ref().map(|preamble| &preamble.text);
        groups.entry((alone, &unit.folder, &unit.flags, preamble)).or_default().push(index);
    }
    let size = missing.len().div_ceil(threads * BATCHES_A_THREAD).clamp(FEWEST_FILES, MOST_FILES);
    let bytes = |index: &usize| units[*index].path().metadata().map_or(0, |file| file.len());
    let mut batches = Vec::new();
    for mut group in groups.into_values() {
        // Dealt out by size, so that the batches take about as long.
        group.sort_by_cached_key(bytes);
        let count = group.len().div_ceil(size);
        batches.extend((0..count).map(|hand| group.iter().copied().skip(hand).step_by(count).collect::<Vec<_>>()));
    }
    batches.sort_by_key(|batch| std::cmp::Reverse(batch.len()));
    // The first user of a preamble starts at once, and the files that would have to wait for it come last.
    let mut seen = FxHashSet::default();
    batches.sort_by_cached_key(|batch| {
        units[batch[0]].preamble.as_ref().map_or(1, |preamble| if seen.insert(&preamble.text) { 0 } else { 2 })
    });
    batches
}

/// Each file's bitcode and make rule.
///
/// Before or after its bitcode, a file has a rule of its own and one more for each earlier file, which lists more.
fn split<'a>(output: &'a [u8], target: &str) -> Vec<(&'a [u8], &'a [u8])> {
    let (mut modules, mut rules, mut rest) = (Vec::new(), Vec::<&[u8]>::new(), output);
    loop {
        let (bitcode, later) = rest.split_at(memmem::find(rest, target.as_bytes()).unwrap_or(rest.len()));
        if !bitcode.is_empty() && !BITCODE_STARTS.iter().any(|start| bitcode.starts_with(start)) {
            // Something else prints there too, so there is no telling which part is whose.
            return Vec::new();
        }
        modules.extend(Some(bitcode).filter(|bytes| !bytes.is_empty()));
        let Some(end) = memchr_iter(b'\n', later).find(|&end| later[end - 1] != b'\\') else { break };
        match rules.last_mut().filter(|_| bitcode.is_empty()) {
            Some(shortest) => *shortest = std::cmp::min_by_key(*shortest, &later[..end], |rule| rule.len()),
            None => rules.push(&later[..end]),
        }
        rest = &later[end + 1..];
    }
    modules.into_iter().zip(rules).collect()
}

/// The name under which a run first read each file, and whether that was as a unit. Clang keeps it for `__FILE__`, and
/// looks for the file's own includes beside it.
#[derive(Default)]
struct BatchNames {
    identities: FxHashMap<PathBuf, Option<FileIdentity>>,
    first: FxHashMap<Option<FileIdentity>, (PathBuf, bool)>,
}

/// A device and an inode.
type FileIdentity = (u64, u64);

impl BatchNames {
    /// Whether the unit would have first read its files under the same names if it had been alone.
    fn suit(&mut self, unit: &Unit, read: &[PathBuf]) -> bool {
        let (mut seen, mut all_suit, main) = (FxHashSet::default(), true, unit.file.clean());
        for name in read {
            let identify = || unit.folder.join(name).metadata().ok().map(|file| (file.dev(), file.ino()));
            let identity = *self.identities.entry(name.clone()).or_insert_with(identify);
            if seen.insert(identity) {
                let own = (name.clone(), *name == main);
                all_suit &= *self.first.entry(identity).or_insert_with(|| own.clone()) == own;
            }
        }
        all_suit
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_module_gets_its_own_rule_whichever_comes_first() {
        let expected: [(&[u8], &[u8]); 2] = [(b"BC\xc0\xde\n1", b"T: a.c \\\n a.h"), (b"BC\xc0\xde2", b"T: b.c")];
        assert_eq!(split(b"BC\xc0\xde\n1T: a.c \\\n a.h\nBC\xc0\xde2T: a.c a.h b.c\nT: b.c\n", "T:"), expected);
        assert_eq!(split(b"T: a.c \\\n a.h\nBC\xc0\xde\n1T: b.c\nT: a.c a.h b.c\nBC\xc0\xde2", "T:"), expected);
    }

    #[test]
    fn a_wrapper_that_prints_spoils_the_whole_run() {
        assert_eq!(split(b"starting clang\nT: a.c\nBC\xc0\xde1T: b.c\nBC\xc0\xde2", "T:"), []);
    }
}
