//! The processes that hold LLVM. One that crashes or hangs costs its current file, and is replaced.

use crate::process::{self, Capture, POLL};
use crate::protocol::{self, Greeting, Request, Task, WORKER_COMMAND};
use crate::{Error, LoadOptions};
use serde::de::DeserializeOwned;
use std::io::{self, ErrorKind, Read};
use std::os::fd::OwnedFd;
use std::os::unix::net::UnixStream;
use std::path::Path;
use std::process::{Child, Command};
use std::sync::Mutex;
use std::time::Instant;

pub struct Workers<'a> {
    options: &'a LoadOptions,
    idle: Mutex<Vec<Worker>>,
}

impl<'a> Workers<'a> {
    pub fn new(options: &'a LoadOptions) -> Self {
        Workers { options, idle: Mutex::default() }
    }

    fn take(&self) -> Result<Worker, Error> {
        let idle = self.idle.lock().unwrap().pop();
        idle.map_or_else(|| Worker::start(self.options), Ok)
    }

    pub fn greeting(&self) -> Result<Greeting, Error> {
        let worker = self.take()?;
        let greeting = worker.greeting.clone();
        self.idle.lock().unwrap().push(worker);
        Ok(greeting)
    }

    /// Does the task on the IR at `path`. Errors name `source`, which is the same file unless we compiled it.
    pub fn ask<T: DeserializeOwned>(&self, task: Task, path: &Path, source: &Path) -> Result<T, Error> {
        let mut worker = self.take()?;
        let request = Request { path: path.into(), fresh: path != source, task };
        let channel = &mut worker.channel;
        let sent = protocol::send(&mut channel.socket, &request);
        match sent.and_then(|()| channel.receive::<Result<T, String>>(self.options)) {
            Ok(reply) => {
                self.idle.lock().unwrap().push(worker);
                reply.map_err(|message| Error::bad_file(source, message))
            }
            Err(_) if self.options.is_cancelled() => Err(Error::Cancelled),
            Err(error) => {
                let cause = channel.failure(&error);
                let remedy = "the file may be corrupt, so make it again from its source";
                Err(Error::bad_file(source, format!("LLVM failed while reading it ({cause}); {remedy}")))
            }
        }
    }
}

struct Worker {
    channel: Channel,
    greeting: Greeting,
}

impl Worker {
    fn start(options: &LoadOptions) -> Result<Worker, Error> {
        let failed = |cause: String| Error::NoWorker { path: options.worker.clone(), cause };
        let (errors, stderr) = Capture::new()?;
        // Writing to a dead child's pipe would raise SIGPIPE in R. A socket doesn't, and it has time-outs.
        let spawn = || {
            let (socket, theirs) = UnixStream::pair()?;
            socket.set_read_timeout(Some(POLL))?;
            let theirs = OwnedFd::from(theirs);
            let mut command = Command::new(&options.worker);
            let child = command.arg(WORKER_COMMAND).stdin(theirs.try_clone()?).stdout(theirs).stderr(stderr).spawn()?;
            process::confine(&child);
            io::Result::Ok(Channel { child, socket, errors })
        };
        let mut channel = spawn().map_err(|error| failed(error.to_string()))?;
        match channel.receive::<Greeting>(options) {
            Ok(greeting) if greeting.fingerprint == protocol::FINGERPRINT => Ok(Worker { channel, greeting }),
            Ok(_) => Err(failed("it belongs to another build of Sextant".into())),
            Err(_) if options.is_cancelled() => Err(Error::Cancelled),
            Err(error) => Err(failed(channel.failure(&error))),
        }
    }
}

struct Channel {
    child: Child,
    socket: UnixStream,
    errors: Capture,
}

impl Channel {
    fn receive<T: DeserializeOwned>(&mut self, options: &LoadOptions) -> io::Result<T> {
        protocol::receive(&mut Patient { socket: &self.socket, options, start: Instant::now() })
    }

    fn stop(&mut self) -> io::Result<std::process::ExitStatus> {
        self.child.kill().and_then(|()| self.child.wait())
    }

    fn failure(&mut self, error: &io::Error) -> String {
        let status = self.stop();
        let said = self.errors.text().unwrap_or_default();
        match (said.lines().rfind(|line| !line.is_empty()), status) {
            _ if error.kind() == ErrorKind::TimedOut => error.to_string(),
            (Some(line), _) => line.chars().take(300).collect(),
            (None, Ok(status)) => status.to_string(),
            (None, Err(_)) => error.to_string(),
        }
    }
}

impl Drop for Channel {
    fn drop(&mut self) {
        self.stop().ok();
    }
}

/// Reads until the time limit passes or the load is cancelled.
struct Patient<'a> {
    socket: &'a UnixStream,
    options: &'a LoadOptions,
    start: Instant,
}

impl Read for Patient<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while !self.options.is_cancelled() && self.start.elapsed() < self.options.time_limit {
            match self.socket.read(buffer) {
                Err(error) if matches!(error.kind(), ErrorKind::WouldBlock | ErrorKind::TimedOut) => {}
                result => return result,
            }
        }
        Err(io::Error::new(ErrorKind::TimedOut, format!("no answer after {:?}", self.options.time_limit)))
    }
}
