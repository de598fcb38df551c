//! Analyses many packages, each in a process of its own, so that a crash or a hang costs only that one.

use crate::module::name_of;
use crate::{Cancel, Error, Options, Problem, Report, ReportStatus, Task};
use itertools::Itertools;
use nix::sys::signal::{Signal, kill};
use nix::unistd::Pid;
use sextant_frontend::{Scratch, Watchdog, packages_in};
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::{Child, ExitStatus, Stdio};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::{Duration, Instant};

/// How long a process that is asked to stop has to stop its own children.
const GRACE: Duration = Duration::from_secs(1);

pub struct Batch {
    pub options: Options,
    /// The limit on one package's wall time.
    pub timeout: Option<Duration>,
}

impl Batch {
    /// What stands for a package in its report's `path`, however the user spelt it.
    pub fn identify(path: &Path) -> String {
        let full = path.canonicalize().or_else(|_| std::path::absolute(path));
        full.as_deref().unwrap_or(path).to_string_lossy().into()
    }

    /// The distinct packages that the paths stand for. A folder of packages stands for all of them.
    pub fn packages(paths: Vec<PathBuf>) -> Vec<PathBuf> {
        let expanded = paths.into_iter().flat_map(|path| packages_in(&path).unwrap_or_else(|| vec![path]));
        expanded.unique_by(|path| Self::identify(path)).collect()
    }

    /// Yields one report for each path, as they finish.
    pub fn start(mut self, paths: Vec<PathBuf>) -> Result<Task<Report>, Error> {
        // A fault here would otherwise be reported once for each package.
        self.options.read_models()?;
        self.options.frontend(&Cancel::default()).checked()?;
        let workers = self.options.jobs().min(paths.len()).max(1);
        // Two at the least, so that the last large package doesn't leave all the other cores idle.
        self.options.jobs = Some((self.options.jobs() / workers).max(workers.min(2)));
        Ok(Task::stream(move |cancel, reports| {
            let next = AtomicUsize::new(0);
            let work = || {
                while let (Some(path), Ok(())) = (paths.get(next.fetch_add(1, Ordering::Relaxed)), cancel.check()) {
                    drop(reports.send(self.analyze(path, cancel)));
                }
            };
            std::thread::scope(|scope| (0..workers).for_each(|_| drop(scope.spawn(work))));
        }))
    }

    fn analyze(&self, path: &Path, cancel: &Cancel) -> Result<Report, Error> {
        let scratch = Scratch::new()?;
        let [output, messages] = ["report", "messages"].map(|name| scratch.path().join(name));
        let create = |file: &Path| File::create(file).map_err(Error::io("write", file));
        // Joining keeps a relative path that starts with a dash from reading as an option.
        let guarded = if path.to_string_lossy().starts_with('-') { Path::new(".").join(path) } else { path.into() };
        let mut command = self.options.analyze_command(&guarded);
        command.env("TMPDIR", scratch.path());
        command.stdin(Stdio::null()).stdout(create(&output)?).stderr(create(&messages)?);
        let (_watchdog, mut child) = Watchdog::spawn(&mut command).map_err(Error::io("run", &self.options.binary))?;

        let status = wait(&mut child, self.timeout, || cancel.check().is_err());
        if status.is_none() {
            stop(&mut child);
        }
        cancel.check()?;
        let read = |file: &Path| fs::read(file).unwrap_or_default();
        let written = status.and_then(|_| serde_json::from_slice::<Report>(&read(&output)).ok());
        let mut report = written.unwrap_or_else(|| {
            let problem = self.failure(status, String::from_utf8_lossy(&read(&messages)).trim());
            Report::new(name_of(path), ReportStatus::Failed, vec![problem])
        });
        report.path = Some(Self::identify(path));
        Ok(report)
    }

    fn failure(&self, status: Option<ExitStatus>, messages: &str) -> Problem {
        match (status, messages.strip_prefix("error: ")) {
            (None, _) => {
                let seconds = self.timeout.unwrap_or_default().as_secs_f64();
                Problem::new("timed-out", format!("the analysis took more than {seconds} s; raise the time-out"))
            }
            (Some(status), Some(message)) if status.code().is_some() => Problem::new("error", message),
            (Some(status), _) => Problem::new("crashed", format!("the analysis crashed ({status}) {messages}").trim()),
        }
    }
}

/// The exit status, unless the limit passes or `give_up` says so first.
fn wait(child: &mut Child, limit: Option<Duration>, give_up: impl Fn() -> bool) -> Option<ExitStatus> {
    let start = Instant::now();
    loop {
        let status = child.try_wait().ok()?;
        if status.is_some() || give_up() || limit.is_some_and(|limit| start.elapsed() > limit) {
            return status;
        }
        std::thread::sleep(Duration::from_millis(3));
    }
}

/// Gives the process time to clear up. Failing that, its watchdogs do.
fn stop(child: &mut Child) {
    kill(Pid::from_raw(child.id() as i32), Signal::SIGTERM).ok();
    if wait(child, Some(GRACE), || false).is_none() {
        drop(child.kill().and_then(|()| child.wait()));
    }
}
