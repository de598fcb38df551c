//! Prints how CPU time and peak memory grow at ten times the files, the routines, or a routine's length or depth.
//!
//! usage: cargo bench --bench scaling

#[path = "../tests/cli/programs.rs"]
mod programs;
mod support;

use std::fs;
use support::{Cost, HEADERS, Outcome, measuring};

/// A package's C files, at a size.
type Sources = fn(usize) -> Vec<String>;

const CASES: [(&str, usize, Sources); 7] = [
    ("files", 20, |count| (0..count).map(|i| programs::long_routine(5).replace(" f(", &format!(" f{i}("))).collect()),
    ("routines", 500, |count| vec![programs::routines(count, "sample")]),
    ("loops in a routine", 1000, |count| vec![programs::long_routine(count)]),
    ("tests in a routine", 400, |count| vec![programs::paths(count)]),
    ("depth of calls", 1000, |count| vec![programs::chain(count, 1)]),
    ("depth of double calls", 40, |count| vec![programs::chain(count, 2)]),
    ("mutual recursion", 1000, |count| vec![programs::knot(count)]),
];

/// Seconds of CPU, and the megabytes of the largest process.
fn measure(sources: Vec<String>) -> Outcome<(f64, f64)> {
    let folder = tempfile::tempdir()?;
    fs::create_dir(folder.path().join("src"))?;
    fs::write(folder.path().join("DESCRIPTION"), "Package: sample\n")?;
    for (index, code) in sources.iter().enumerate() {
        fs::write(folder.path().join(format!("src/{index}.c")), format!("{HEADERS}{code}"))?;
    }
    let cost =
        Cost::read(measuring(env!("CARGO_BIN_EXE_sextant"))?.args(["analyze", "--no-cache"]).arg(folder.path()))?;
    Ok((cost.cpu, cost.megabytes))
}

fn main() -> Outcome {
    if support::arguments()?.is_none() {
        return Ok(());
    }
    println!(
        "{:<22}{:>7}{:>9}{:>9}{:>7}{:>8}{:>8}{:>7}",
        "", "size", "CPU s", "at 10x", "ratio", "MB", "at 10x", "ratio"
    );
    for (name, size, sources) in CASES {
        let ((time, memory), (more_time, more_memory)) = (measure(sources(size))?, measure(sources(10 * size))?);
        let (time_ratio, memory_ratio) = (more_time / time, more_memory / memory);
        println!(
            "{name:<22}{size:>7}{time:>9.2}{more_time:>9.2}{time_ratio:>7.1}{memory:>8.0}{more_memory:>8.0}{memory_ratio:>7.1}"
        );
    }
    Ok(())
}
