//! Prints the time that inference takes, for return types, for contracts and for a check, apart from clang's and LLVM's.
//!
//! usage: cargo bench --bench analysis -- PACKAGE... [-- CLANG_FLAGS]

use nix::sys::resource::{UsageWho, getrusage};
use nix::sys::time::TimeValLike;
use sextant_check::Selection;
use sextant_driver::{Cancel, Code, Module, Options};
use std::error::Error;
use std::hint::black_box;
use std::path::Path;

fn cpu_seconds(who: UsageWho) -> f64 {
    let usage = getrusage(who).expect("the arguments are valid");
    (usage.user_time() + usage.system_time()).num_microseconds() as f64 / 1e6
}

/// Each way of inferring is timed so often, in turns, and its best time counts.
const ROUNDS: usize = 3;

#[derive(Clone, Copy)]
enum Work {
    Returns,
    Contracts,
    Check,
}

/// The CPU time from the linked program to a report.
fn time_inference(code: Code, work: Work) -> Result<f64, Box<dyn Error>> {
    let start = cpu_seconds(UsageWho::RUSAGE_SELF);
    let module = Module::new(code)?;
    match work {
        Work::Returns => {
            let returns: Vec<_> = module.routines().iter().map(|routine| module.returns(routine)).collect();
            black_box((returns, module.call_graph(module.routines())));
        }
        Work::Contracts => _ = black_box(module.report(&[], false, &Cancel::default())?),
        Work::Check => _ = black_box(module.check(&Selection::new(&[], &[])?, &Cancel::default())?),
    }
    Ok(cpu_seconds(UsageWho::RUSAGE_SELF) - start)
}

fn main() -> Result<(), Box<dyn Error>> {
    let arguments: Vec<String> = std::env::args().skip(1).filter(|word| word != "--bench").collect();
    let mut parts = arguments.splitn(2, |word| word == "--");
    let (packages, flags) = (parts.next().unwrap_or_default(), parts.next().unwrap_or_default());
    let binary = env!("CARGO_BIN_EXE_sextant").into();
    // One file at a time, so that the time spent waiting for each tool is close to its CPU time.
    let options = Options { binary, flags: flags.into(), no_cache: true, jobs: Some(1), ..Options::default() };
    let cancel = Cancel::default();

    println!(
        "Seconds, with no cache. The two ratios divide inference with contracts by returns alone, and by the tools.\n\
         The last column divides the whole of a check by the whole of an analysis."
    );
    let heads = [
        "routines",
        "clang wall",
        "LLVM wall",
        "tools CPU",
        "loading CPU",
        "returns CPU",
        "contracts CPU",
        "/ returns",
        "/ tools",
        "check CPU",
        "check/analyze",
    ];
    println!("{:<12}{}", "package", heads.map(|head| format!("{head:>14}")).concat());
    for package in packages {
        let (children, start) = (cpu_seconds(UsageWho::RUSAGE_CHILDREN), cpu_seconds(UsageWho::RUSAGE_SELF));
        let code = Code::load(Path::new(package), &options, &cancel)?;
        let (tools, loaded) = (cpu_seconds(UsageWho::RUSAGE_CHILDREN) - children, cpu_seconds(UsageWho::RUSAGE_SELF));
        let (clang, llvm) = (code.timing().compile.as_secs_f64(), code.timing().lower.as_secs_f64());
        let module = Module::new(code)?;
        let mut best = [f64::INFINITY; 3];
        for work in [[Work::Returns, Work::Contracts, Work::Check]; ROUNDS].concat() {
            // Loaded anew, so that no run gains from what another has worked out.
            let code = Code::load(Path::new(package), &options, &cancel)?;
            best[work as usize] = best[work as usize].min(time_inference(code, work)?);
        }
        let [returns, inference, check] = best;
        let whole = |inference| tools + loaded - start + inference;
        let figures = [
            clang,
            llvm,
            tools,
            loaded - start,
            returns,
            inference,
            inference / returns,
            inference / tools,
            check,
            whole(check) / whole(inference),
        ];
        let figures = figures.map(|figure| format!("{figure:>14.3}")).concat();
        println!("{:<12}{:>14}{figures}", module.name(), module.routines().len());
    }
    Ok(())
}
