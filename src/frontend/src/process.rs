//! Running a program under the time limit and the cancel flag.

use crate::{Error, Options};
use rustix::process::{Pid, Signal, kill_process_group};
use std::fs::File;
use std::io::{Read, Seek};
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitStatus, Stdio};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;
use std::time::{Duration, Instant};

/// How often a wait looks at the cancel flag.
pub const POLL: Duration = Duration::from_millis(50);

pub struct Finished {
    /// `None` if it ran out of time.
    pub status: Option<ExitStatus>,
    pub stdout: String,
    pub stderr: String,
}

impl Finished {
    pub fn succeeded(&self) -> bool {
        self.status.is_some_and(|status| status.success())
    }
}

/// An unnamed file for a child's output. Unlike a pipe, it never waits for a grandchild to close it.
pub struct Capture(File);

impl Capture {
    pub fn new() -> Result<(Capture, Stdio), Error> {
        let pair = tempfile::tempfile().and_then(|file| Ok((Capture(file.try_clone()?), file.into())));
        pair.map_err(Error::io(&tempfile::env::temp_dir()))
    }

    pub fn text(&mut self) -> std::io::Result<String> {
        let mut bytes = Vec::new();
        self.0.rewind()?;
        self.0.read_to_end(&mut bytes)?;
        Ok(String::from_utf8_lossy(&bytes).into_owned())
    }
}

/// Runs it in its own process group, so that stopping it stops what it started.
pub fn run(command: &mut Command, options: &Options) -> Result<Finished, Error> {
    if options.is_cancelled() {
        return Err(Error::Cancelled);
    }
    let program = PathBuf::from(command.get_program());
    let ((mut stdout, out), (mut stderr, err)) = (Capture::new()?, Capture::new()?);
    command.stdin(Stdio::null()).stdout(out).stderr(err).process_group(0);
    let mut child = command.spawn().map_err(Error::io(&program))?;
    let (group, start) = (Pid::from_child(&child), Instant::now());
    let (sender, exit) = mpsc::channel();
    let status = thread::scope(|scope| {
        scope.spawn(move || sender.send(child.wait()));
        loop {
            match exit.recv_timeout(POLL) {
                Ok(status) => return status.map(Some),
                Err(RecvTimeoutError::Timeout) if !options.is_cancelled() && start.elapsed() < options.time_limit => {}
                Err(_) => {
                    // It fails only if the group has just ended.
                    kill_process_group(group, Signal::KILL).ok();
                    return Ok(None);
                }
            }
        }
    });
    if options.is_cancelled() {
        return Err(Error::Cancelled);
    }
    (|| Ok(Finished { status: status?, stdout: stdout.text()?, stderr: stderr.text()? }))().map_err(Error::io(&program))
}

/// A command that runs in `folder` and sees it under that very name.
pub fn command_in(program: impl AsRef<std::ffi::OsStr>, folder: &Path) -> Command {
    let mut command = Command::new(program);
    command.current_dir(folder).env("PWD", folder);
    command
}
