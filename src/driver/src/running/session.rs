//! A child R that has the scratch copy loaded, and does each job in a fork under limits.

use super::stack::{self, Frame};
use crate::Error;
use itertools::Itertools;
use nix::sys::signal::Signal;
use serde_json::{Value, json};
use sextant_frontend::Installed;
use sextant_shape::quoted;
use std::fmt;
use std::path::{Path, PathBuf};
use std::time::Duration;

/// What one job may allocate, and write to one file.
const JOB_BYTES: u64 = 2 << 30;

pub struct Session {
    pub installed: Installed,
    helper: PathBuf,
}

/// Jobs that are done in one way.
pub struct Round<'a> {
    /// R code that defines what `work` needs.
    pub definitions: &'a [&'a str],
    /// R code for a function of a job's file. It may use `task`.
    pub work: &'a str,
    /// Further fields of `task`.
    pub task: Value,
    /// The options of valgrind, if R is to run under it.
    pub valgrind: Option<&'a str>,
    pub limit: Duration,
}

pub enum Ending {
    /// With the word and the text that the work gave.
    Finished(String, String),
    Killed(Option<Signal>),
    Quit,
    TimedOut(Duration),
}

pub struct Job {
    pub ending: Ending,
    /// All that R printed.
    pub log: String,
    pub valgrind_log: String,
    /// The package's own frames when R died, innermost first.
    pub stack: Vec<Frame>,
}

impl fmt::Display for Ending {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Finished(word, _) if word == "returned" => write!(out, "the call returned"),
            Self::Finished(_, message) => write!(out, "R raised the error \"{message}\""),
            Self::Killed(signal) => write!(out, "R died of {}", signal.map_or("a signal", Signal::as_str)),
            Self::Quit => write!(out, "R quit"),
            Self::TimedOut(limit) => write!(out, "it took more than {} s", limit.as_secs_f64()),
        }
    }
}

impl Job {
    /// The ending, with the place in the package where there is one.
    pub fn outcome(&self) -> String {
        format!("{}{}", self.ending, stack::place(&self.stack))
    }
}

pub fn read(file: &Path) -> String {
    String::from_utf8_lossy(&std::fs::read(file).unwrap_or_default()).into()
}

fn write(file: &Path, text: &str) -> Result<(), Error> {
    let folder = file.parent().unwrap_or(file);
    std::fs::create_dir_all(folder).and_then(|()| std::fs::write(file, text)).map_err(Error::io("write", file))
}

/// R code for the lists that the R package makes of the same JSON.
pub fn literal(value: &Value) -> String {
    match value {
        Value::Null => "NULL".into(),
        Value::Bool(flag) => flag.to_string().to_uppercase(),
        Value::Number(number) => number.to_string(),
        Value::String(text) => quoted(&text.replace('\0', "\u{fffd}")),
        Value::Array(items) => format!("list({})", items.iter().map(literal).join(", ")),
        Value::Object(fields) => {
            let names = fields.keys().map(|key| quoted(key)).join(", ");
            format!("`names<-`(list({}), c({names}))", fields.values().map(literal).join(", "))
        }
    }
}

impl Session {
    pub fn new(installed: Installed) -> Result<Self, Error> {
        let folder = installed.scratch.new_path();
        write(&folder.join("fork.c"), include_str!("../../../../inst/running/fork.c"))?;
        write(&folder.join("fence.c"), include_str!("../../../../inst/running/fence.c"))?;
        let mut compile = installed.r();
        compile.args(["CMD", "SHLIB", "-o", "sextantjobs.so", "fork.c", "fence.c"]).current_dir(&folder);
        installed.run(&mut compile, installed.time_limit(), "R CMD SHLIB")?;
        Ok(Self { installed, helper: folder.join("sextantjobs.so") })
    }

    /// A job's folder is named by its position.
    pub fn run(&self, mut round: Round, codes: &[&str]) -> Result<Vec<Job>, Error> {
        if codes.is_empty() {
            return Ok(Vec::new());
        }
        let (installed, folder) = (&self.installed, self.installed.scratch.new_path());
        let jobs = (0..codes.len()).map(|position| folder.join(position.to_string())).collect_vec();
        jobs.iter().zip(codes).try_for_each(|(job, code)| write(&job.join("code.R"), &format!("{code}\n")))?;
        for (key, value) in [
            ("package", json!(installed.package.name)),
            ("library", json!(installed.library().to_string_lossy())),
            ("helper", json!(self.helper.to_string_lossy())),
            ("jobs", jobs.iter().map(|job| job.to_string_lossy()).collect()),
            ("seconds", json!(round.limit.as_secs_f64())),
            ("bytes", json!(JOB_BYTES)),
        ] {
            round.task[key] = value;
        }
        let start = format!("task <- {}\nwork <- {}\nrun_jobs(task, work)\n", literal(&round.task), round.work);
        write(
            &folder.join("all.R"),
            &[round.definitions, &[include_str!("../../../../inst/running/session.R"), &start]].concat().join("\n"),
        )?;
        // The global environment is the jobs', and nothing in it can hide a function from this code.
        let main = r#"invisible(eval(parse("all.R", encoding = "UTF-8"), new.env(parent = baseenv())))"#;
        write(&folder.join("main.R"), main)?;

        let mut r = installed.r();
        r.current_dir(&folder);
        if let Some(options) = round.valgrind {
            r.args(["-d", "valgrind", &format!("--debugger-args={options} {}", stack::VALGRIND_OPTIONS)]);
        }
        r.args(["--no-echo", "--no-restore", "--no-init-file", "--file=main.R"]);
        let limit = round.limit.saturating_mul(2 * codes.len() as u32).saturating_add(installed.time_limit());
        installed.run(&mut r, limit, "the R that loads the package")?;
        Ok(jobs.iter().map(|job| self.outcome(job, round.limit)).collect())
    }

    fn outcome(&self, job: &Path, limit: Duration) -> Job {
        let numbers = read(&job.join("ending")).lines().filter_map(|line| line.parse().ok()).collect_tuple();
        let (pid, signal): (i32, i32) = numbers.unwrap_or_default();
        let ending = match read(&job.join("result")).split_once('\n') {
            _ if signal < 0 => Ending::TimedOut(limit),
            _ if signal > 0 => Ending::Killed(Signal::try_from(signal).ok()),
            Some((word, text)) => Ending::Finished(word.into(), text.split_whitespace().join(" ")),
            None => Ending::Quit,
        };
        let valgrind_log = read(&job.with_file_name(format!("valgrind.{pid}")));
        let stack = stack::of_addresses(&read(&job.join("stack")), &self.installed);
        Job { ending, log: read(&job.join("log")), valgrind_log, stack }
    }
}
