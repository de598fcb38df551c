//! What passes between the front end and the process that holds LLVM.
//!
//! The worker sends a [`Greeting`], then answers each [`Request`] with a `Result` of what its [`Task`] names or a message.

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use std::ffi::OsString;
use std::io::{self, Read, Write};
use std::ops::RangeInclusive;
use std::path::Path;

/// The hidden first argument that makes the `sextant` binary a worker.
pub const WORKER_COMMAND: &str = "__llvm-worker";

/// Changes with the code that reads files and with the form of the owned IR.
pub const FINGERPRINT: &str = env!("FRONTEND_FINGERPRINT");

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Greeting {
    /// The [`FINGERPRINT`] that the worker was built with.
    pub fingerprint: String,
    pub llvm_version: (u32, u32, u32),
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Request {
    pub path: OsString,
    /// Our own clang run wrote it, so it is valid and may be empty.
    pub fresh: bool,
    pub task: Task,
}

#[derive(Debug, Serialize, Deserialize)]
pub enum Task {
    /// For an [`Outline`].
    Outline,
    /// For a `Program` without these functions, and without what only they use.
    Lower { unreached: Vec<String>, threading: Threading },
}

/// What OpenMP's directives say of a file that was compiled without them.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Threading {
    pub constructs: Vec<Construct>,
    /// The globals of which each thread has its own.
    pub thread_private: Vec<String>,
}

/// A directive with its statement.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Construct {
    pub lines: Vec<Lines>,
    /// Other code stands on its first or its last line, as it does where a macro holds both.
    pub shares_lines: bool,
    /// The variables that its `for` statements declare.
    pub counters: Vec<String>,
    /// The variables whose copies last through a thread's whole share of the work.
    pub copied: Vec<String>,
    /// The other variables that a clause gives each thread a copy of.
    pub private: Vec<String>,
    /// It starts threads.
    pub is_parallel: bool,
    /// One thread runs it, or one at a time.
    pub is_for_one: bool,
    /// Every thread runs all of it.
    pub is_replicated: bool,
    /// The threads take turns at it.
    pub is_exclusive: bool,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Lines {
    pub file: OsString,
    pub numbers: RangeInclusive<u32>,
}

impl Construct {
    pub fn has(&self, file: &Path, line: u32) -> bool {
        self.lines.iter().any(|lines| lines.numbers.contains(&line) && lines.file == file.as_os_str())
    }
}

/// The symbols of one file, and which use which.
pub type Outline = Vec<Symbol>;

#[derive(Debug, Serialize, Deserialize)]
pub struct Symbol {
    /// `None` if no other file can name it.
    pub name: Option<String>,
    pub need: Need,
    /// Positions in the outline.
    pub uses: Vec<u32>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Need {
    /// R, the loader or the user can get at it without a call from the program.
    Always,
    /// A C++ function that this file defines for the others.
    IfAnyFileUses,
    /// A declaration, or a definition that each file has a copy of.
    IfThisFileUses,
}

pub fn send(to: &mut impl Write, message: &impl Serialize) -> io::Result<()> {
    let bytes = postcard::to_stdvec(message).map_err(io::Error::other)?;
    to.write_all(&(bytes.len() as u64).to_le_bytes())?;
    to.write_all(&bytes)?;
    to.flush()
}

pub fn receive<T: DeserializeOwned>(from: &mut impl Read) -> io::Result<T> {
    let mut length = [0; 8];
    from.read_exact(&mut length)?;
    let mut bytes = Vec::new();
    from.take(u64::from_le_bytes(length)).read_to_end(&mut bytes)?;
    postcard::from_bytes(&bytes).map_err(io::Error::other)
}
