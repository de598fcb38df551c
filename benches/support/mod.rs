//! What a command costs, with all that it starts.

use nix::sys::resource::{UsageWho, getrusage};
use nix::sys::time::TimeValLike;
use std::process::{Command, Stdio};
use std::time::Instant;

pub type Outcome<T = ()> = Result<T, Box<dyn std::error::Error>>;

pub const HEADERS: &str = "#include <Rinternals.h>\n#include <R_ext/Rdynload.h>\n";

/// Peak memory is only known over all of a process's children, so each command gets a parent of its own.
const MEASURE: &str = "--measure";

#[derive(Clone, Copy, Default)]
pub struct Cost {
    pub cpu: f64,
    pub wall: f64,
    /// Of the largest process.
    pub megabytes: f64,
}

impl Cost {
    pub fn so_far(who: UsageWho, start: Instant) -> Outcome<Cost> {
        let usage = getrusage(who)?;
        let cpu = (usage.user_time() + usage.system_time()).num_microseconds() as f64 / 1e6;
        let megabytes = usage.max_rss() as f64 / if cfg!(target_os = "macos") { 1e6 } else { 1e3 };
        Ok(Cost { cpu, wall: start.elapsed().as_secs_f64(), megabytes })
    }

    pub fn print(self) {
        println!("{} {} {}", self.cpu, self.wall, self.megabytes);
    }

    /// Runs a command that prints a cost.
    pub fn read(command: &mut Command) -> Outcome<Cost> {
        let output = String::from_utf8(command.stderr(Stdio::inherit()).output()?.stdout)?;
        match output.split_whitespace().map(str::parse).collect::<Result<Vec<f64>, _>>()?[..] {
            [cpu, wall, megabytes] => Ok(Cost { cpu, wall, megabytes }),
            _ => Err(format!("{command:?} failed").into()),
        }
    }
}

/// Takes the arguments of a command to measure.
pub fn measuring(program: impl AsRef<std::ffi::OsStr>) -> Outcome<Command> {
    let mut command = Command::new(std::env::current_exe()?);
    command.arg(MEASURE).arg(program);
    Ok(command)
}

/// The benchmark's arguments, or `None` if this process only had a command to measure.
pub fn arguments() -> Outcome<Option<Vec<String>>> {
    let arguments: Vec<String> = std::env::args().skip(1).filter(|word| word != "--bench").collect();
    let [flag, program, rest @ ..] = &arguments[..] else { return Ok(Some(arguments)) };
    if flag != MEASURE {
        return Ok(Some(arguments));
    }
    let start = Instant::now();
    let output = Command::new(program).args(rest).stdout(Stdio::null()).output()?;
    // Partial results and findings have statuses of their own.
    if !matches!(output.status.code(), Some(0 | 3 | 4)) {
        return Err(String::from_utf8_lossy(&output.stderr).into());
    }
    Cost::so_far(UsageWho::RUSAGE_CHILDREN, start)?.print();
    Ok(None)
}
