//! Prints what each kind of work costs, through the command and through R, beside the cost of compiling the same files.
//!
//! usage: cargo bench --bench analysis -- [PACKAGE | small | generated]... [-- CLANG_FLAGS]

#[allow(dead_code)]
#[path = "../tests/cli/programs.rs"]
mod programs;
mod support;

use nix::sys::resource::UsageWho::RUSAGE_SELF;
use sextant_driver::{Cancel, LoadedCode, Module, Options};
use sextant_frontend::{Loaded, Toolchain};
use std::fs;
use std::hint::black_box;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Instant;
use support::{Cost, HEADERS, Outcome, measuring};

const BINARY: &str = env!("CARGO_BIN_EXE_sextant");
/// Makes this program infer one package and print the cost.
const INFER: &str = "--infer";
/// Ten times the files and the routines of stats.
const GENERATED: (usize, usize) = (550, 4);
/// The makefiles of R's own packages reach this far above their folders.
const LEVELS_ABOVE: usize = 3;

const IN_R: &str = r#"
ms <- function(work) { start <- Sys.time(); force(work); 1000 * as.double(Sys.time() - start, units = "secs") }
cat(sprintf("  in R: library() %.0f ms", ms(library(sextant))))
path <- commandArgs(TRUE)[[1]]
flags <- commandArgs(TRUE)[-1]
cat(sprintf(", analyzePackage() again %.0f ms", c(ms(analyzePackage(path, flags)), ms(analyzePackage(path, flags)))[[2]]))
cat(sprintf(", compileIR() again %.0f ms", ms(module <- suppressWarnings(compileIR(path, flags)))))
routines <- Filter(function(routine) !routine$interface %in% c("C", "Fortran"), as.list(module))
times <- vapply(routines, function(routine) ms(try(compReturnType(routine), silent = TRUE)), 0)
cat(sprintf(", compReturnType() median %.2f ms\n", median(times)))
"#;

/// Wall and CPU time of inference alone, and the memory of this process, which holds neither clang nor LLVM.
fn infer(package: &str, flags: &[String]) -> Outcome {
    let options = Options { binary: BINARY.into(), flags: flags.into(), ..Options::default() };
    let code = LoadedCode::load(package.as_ref(), &options, &Cancel::default())?;
    let start = Instant::now();
    let (before, module) = (Cost::so_far(RUSAGE_SELF, start)?, Module::new(code)?);
    black_box(module.routines().iter().map(|routine| module.contract(routine)).collect::<Vec<_>>());
    let after = Cost::so_far(RUSAGE_SELF, start)?;
    Cost { cpu: after.cpu - before.cpu, ..after }.print();
    Ok(())
}

/// Something to analyse that the benchmark may edit. A package is copied, among links to what surrounds it.
fn lay_out(name: &str, scratch: &Path) -> Outcome<PathBuf> {
    let mut copy = scratch.join("code");
    fs::create_dir(&copy)?;
    match name {
        "small" => {
            copy.push("small.c");
            fs::write(&copy, HEADERS.to_owned() + &programs::long_routine(13))?;
        }
        "generated" => {
            fs::create_dir(copy.join("src"))?;
            fs::write(copy.join("DESCRIPTION"), "Package: generated\n")?;
            for file in 0..GENERATED.0 {
                let routine = |index| programs::long_routine(4 + index).replace(" f(", &format!(" f{file}_{index}("));
                let code: String = (0..GENERATED.1).map(routine).collect();
                fs::write(copy.join(format!("src/{file}.c")), HEADERS.to_owned() + &code)?;
            }
        }
        _ => {
            let package = Path::new(name).canonicalize()?;
            let above: Vec<_> = package.ancestors().filter(|it| it.parent().is_some()).take(LEVELS_ABOVE).collect();
            for step in above.into_iter().rev() {
                fs::create_dir_all(&copy)?;
                for entry in step.with_file_name("").read_dir()?.flatten().filter(|entry| entry.path() != step) {
                    std::os::unix::fs::symlink(entry.path(), copy.join(entry.file_name()))?;
                }
                copy.push(step.file_name().unwrap_or_default());
            }
            Command::new("cp").arg("-RL").args([&package, &copy]).status()?;
        }
    }
    Ok(copy)
}

/// What `clang -O2` costs for each file.
fn baseline(loaded: &Loaded, clang: &Path) -> Outcome<Vec<Cost>> {
    let compile = |(folder, mut words): (&Path, Vec<String>)| {
        // This clang may have no omp.h.
        words.retain(|word| !word.starts_with("-D_OPENMP"));
        let mut command = measuring(clang)?;
        Cost::read(
            command.args(words).args(["-Wno-everything", "-O2", "-c", "-emit-llvm", "-o", "-"]).current_dir(folder),
        )
    };
    loaded.commands().map(compile).collect()
}

fn benchmark(name: &str, flags: &[String]) -> Outcome {
    let scratch = tempfile::tempdir()?;
    let (path, cache) = (lay_out(name, scratch.path())?, scratch.path().join("cache"));
    let sextant = |words: &str| -> Outcome<Cost> {
        Cost::read(
            measuring(BINARY)?.args(words.split(' ')).arg(&path).arg("--").args(flags).env("SEXTANT_CACHE", &cache),
        )
    };
    let mut rows = vec![("empty cache", sextant("analyze")?), ("nothing changed", sextant("analyze")?)];
    let mut inference = Command::new(std::env::current_exe()?);
    rows.push((
        "inference alone",
        Cost::read(inference.arg(INFER).arg(&path).arg("--").args(flags).env("SEXTANT_CACHE", &cache))?,
    ));
    rows.extend([
        ("check, compiled", sextant("check")?),
        ("check again", sextant("check")?),
        ("cran alone", sextant("check --select cran")?),
        ("cran and protection", sextant("check --select cran,protection")?),
        ("cran and memory", sextant("check --select cran,memory")?),
        ("inputs, compiled", sextant("inputs")?),
    ]);

    let options = sextant_frontend::LoadOptions {
        flags: flags.into(),
        cache: Some(cache.clone()),
        ..sextant_frontend::LoadOptions::new(BINARY)
    };
    let loaded = sextant_frontend::load(&path, &options)?;
    let files = baseline(&loaded, &Toolchain::find(&options)?.clang)?;
    let add = |all: Cost, file: &Cost| Cost {
        cpu: all.cpu + file.cpu,
        wall: all.wall + file.wall,
        megabytes: all.megabytes.max(file.megabytes),
    };
    let whole = files.iter().fold(Cost::default(), add);
    let mut by_cost: Vec<_> = files.iter().zip(&loaded.sources).collect();
    by_cost.sort_by(|one, other| one.0.cpu.total_cmp(&other.0.cpu));
    let &(median, edited) = by_cost.get(by_cost.len() / 2).ok_or("it has no C or C++ file")?;
    // A file that is linked from elsewhere is not the benchmark's to edit.
    if edited.canonicalize()?.starts_with(scratch.path().canonicalize()?) {
        // Weak, since a file may be compiled twice.
        writeln!(fs::File::options().append(true).open(edited)?, "\n__attribute__((weak)) int edited;")?;
        rows.push(("one file added to", sextant("analyze")?));
        fs::write(edited, [b"\n", &fs::read(edited)?[..]].concat())?;
        rows.extend([("all of that file moved", sextant("analyze")?), ("that file at -O2", *median)]);
    }

    let heading = format!("{}, {} files", Path::new(name).file_name().unwrap_or_default().display(), files.len());
    println!("\n{heading:<26}{:>9}{:>9}{:>9}{:>7}", "CPU s", "/ B", "wall s", "MB");
    for (work, Cost { cpu, wall, megabytes }) in [("B: clang -O2", whole)].into_iter().chain(rows) {
        println!("  {work:<24}{cpu:>9.3}{:>9.3}{wall:>9.3}{megabytes:>7.0}", cpu / whole.cpu);
    }
    let script = scratch.path().join("bench.R");
    fs::write(&script, IN_R)?;
    if !Command::new("Rscript").arg(script).arg(&path).args(flags).env("SEXTANT_CACHE", &cache).status()?.success() {
        return Err("R failed; `make bench` installs the package first".into());
    }
    Ok(())
}

fn main() -> Outcome {
    let Some(arguments) = support::arguments()? else { return Ok(()) };
    let mut parts = arguments.splitn(2, |word| word == "--");
    match (parts.next().unwrap_or_default(), parts.next().unwrap_or_default()) {
        ([flag, package], flags) if flag == INFER => infer(package, flags),
        ([], flags) => ["small", "generated"].into_iter().try_for_each(|name| benchmark(name, flags)),
        (packages, flags) => packages.iter().try_for_each(|name| benchmark(name, flags)),
    }
}
