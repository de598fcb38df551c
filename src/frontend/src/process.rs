//! Running a program under the time limit and the cancel flag.

use crate::watchdog::Watchdog;
use crate::{Error, LoadOptions, limits};
#[cfg(target_os = "linux")]
use rustix::process::{Pid, Resource, Rlimit, getrlimit, prlimit};
use std::fs::File;
use std::io::{Read, Seek};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, ExitStatus, Stdio};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;
use std::time::{Duration, Instant};

/// How often a wait looks at the cancel flag.
pub const POLL: Duration = Duration::from_millis(50);

pub struct Finished<Output = String> {
    /// `None` if it ran out of time.
    pub status: Option<ExitStatus>,
    pub stdout: Output,
    pub stderr: String,
}

impl<Output> Finished<Output> {
    pub fn succeeded(&self) -> bool {
        self.status.is_some_and(|status| status.success())
    }
}

/// An unnamed file for a child's output. Unlike a pipe, it never waits for a grandchild to close it.
pub struct Capture(File);

impl Capture {
    pub fn new() -> Result<(Capture, Stdio), Error> {
        let pair = tempfile::tempfile().and_then(|file| Ok((Capture(file.try_clone()?), file.into())));
        pair.map_err(Error::Scratch)
    }

    fn bytes(&mut self) -> std::io::Result<Vec<u8>> {
        let mut bytes = Vec::new();
        self.0.rewind()?;
        self.0.read_to_end(&mut bytes)?;
        Ok(bytes)
    }

    pub fn text(&mut self) -> std::io::Result<String> {
        Ok(String::from_utf8_lossy(&self.bytes()?).into_owned())
    }
}

/// Bounds a child's memory, and keeps it from leaving a core file. Only Linux can do so for another process.
#[cfg_attr(not(target_os = "linux"), allow(unused_variables))]
pub fn confine(child: &Child) {
    #[cfg(target_os = "linux")]
    for (resource, bytes) in [(Resource::Data, limits::PROCESS_BYTES), (Resource::Core, 0)] {
        let bytes = Some(getrlimit(resource).current.map_or(bytes, |inherited| inherited.min(bytes)));
        // It fails only if the child has ended already.
        prlimit(Some(Pid::from_child(child)), resource, Rlimit { current: bytes, maximum: bytes }).ok();
    }
}

/// Runs it in its own process group, so that what it started ends with it.
pub fn run(command: &mut Command, options: &LoadOptions) -> Result<Finished, Error> {
    run_on(Stdio::null(), command, options)
}

pub fn run_on(input: Stdio, command: &mut Command, options: &LoadOptions) -> Result<Finished, Error> {
    let Finished { status, stdout, stderr } = run_for_bytes(input, command, options)?;
    Ok(Finished { status, stdout: String::from_utf8_lossy(&stdout).into_owned(), stderr })
}

pub fn run_for_bytes(input: Stdio, command: &mut Command, options: &LoadOptions) -> Result<Finished<Vec<u8>>, Error> {
    if options.is_cancelled() {
        return Err(Error::Cancelled);
    }
    let program = PathBuf::from(command.get_program());
    let ((mut stdout, out), (mut stderr, err)) = (Capture::new()?, Capture::new()?);
    command.stdin(input).stdout(out).stderr(err);
    let (watchdog, mut child) = Watchdog::spawn(command).map_err(Error::io(&program))?;
    confine(&child);
    let ((sender, exit), start) = (mpsc::channel(), Instant::now());
    let status = thread::scope(|scope| {
        scope.spawn(move || sender.send(child.wait()));
        // Dropping it ends the child, which the scope waits for.
        let _watchdog = watchdog;
        loop {
            match exit.recv_timeout(POLL) {
                Ok(status) => return status.map(Some),
                Err(RecvTimeoutError::Timeout) if !options.is_cancelled() && start.elapsed() < options.time_limit => {}
                Err(_) => return Ok(None),
            }
        }
    });
    if options.is_cancelled() {
        return Err(Error::Cancelled);
    }
    (|| Ok(Finished { status: status?, stdout: stdout.bytes()?, stderr: stderr.text()? }))()
        .map_err(Error::io(&program))
}

/// A command that runs in `folder` and sees it under that very name.
pub fn command_in(program: impl AsRef<std::ffi::OsStr>, folder: &Path) -> Command {
    let mut command = Command::new(program);
    command.current_dir(folder).env("PWD", folder);
    command
}
