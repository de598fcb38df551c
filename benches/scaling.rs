//! Prints how CPU time and peak memory grow at ten times the files, the routines, or a routine's length or depth.
//!
//! usage: cargo bench --bench scaling

#[path = "../tests/cli/programs.rs"]
mod programs;

use nix::sys::resource::{UsageWho, getrusage};
use nix::sys::time::TimeValLike;
use std::error::Error;
use std::fs;
use std::process::{Command, Stdio};

/// Peak memory is only known over all of a process's children, so each run is measured by a process of its own.
const MEASURE: &str = "--measure";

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

fn measure_here(package: &str) -> Result<(), Box<dyn Error>> {
    let mut sextant = Command::new(env!("CARGO_BIN_EXE_sextant"));
    let status = sextant.args(["analyze", package, "--no-cache", "--quiet"]).stdout(Stdio::null()).status()?;
    if !matches!(status.code(), Some(0 | 3)) {
        return Err(format!("the analysis ended with {status}").into());
    }
    let usage = getrusage(UsageWho::RUSAGE_CHILDREN)?;
    let seconds = (usage.user_time() + usage.system_time()).num_microseconds() as f64 / 1e6;
    let units_in_a_megabyte = if cfg!(target_os = "macos") { 1e6 } else { 1e3 };
    println!("{seconds} {}", usage.max_rss() as f64 / units_in_a_megabyte);
    Ok(())
}

/// Seconds of CPU, and the megabytes of the largest process.
fn measure(sources: Vec<String>) -> Result<(f64, f64), Box<dyn Error>> {
    let folder = tempfile::tempdir()?;
    let write = |name: &str, text: &str| fs::write(folder.path().join(name), text);
    fs::create_dir(folder.path().join("src"))?;
    write("DESCRIPTION", "Package: sample\n")?;
    for (index, code) in sources.iter().enumerate() {
        write(&format!("src/{index}.c"), &format!("#include <Rinternals.h>\n#include <R_ext/Rdynload.h>\n{code}"))?;
    }
    let output =
        Command::new(std::env::current_exe()?).arg(MEASURE).arg(folder.path()).stderr(Stdio::inherit()).output()?;
    let output = String::from_utf8(output.stdout)?;
    let (seconds, megabytes) = output.trim().split_once(' ').ok_or("a run failed")?;
    Ok((seconds.parse()?, megabytes.parse()?))
}

fn main() -> Result<(), Box<dyn Error>> {
    if let [_, flag, package] = &std::env::args().collect::<Vec<_>>()[..]
        && flag == MEASURE
    {
        return measure_here(package);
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
