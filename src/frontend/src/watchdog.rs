//! Scratch folders and child processes that don't outlive this process, even if it is killed.
//!
//! Each has a shell that waits for a pipe from this process to close, and then clears up.

use crate::Error;
use rustix::process::{Pid, Signal, kill_process_group};
use std::ffi::OsStr;
use std::io;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::sync::atomic::{AtomicUsize, Ordering};
use tempfile::TempDir;

/// The leader of a process group. Dropping it ends the group.
#[derive(Debug)]
pub struct Watchdog {
    shell: Child,
    /// A fork of this process must leave the clearing up to its parent.
    owner: u32,
}

impl Watchdog {
    fn start(last_act: &str, argument: &OsStr) -> io::Result<Watchdog> {
        let mut shell = Command::new("/bin/sh");
        let script = format!("trap '' HUP INT TERM; read -r _; {last_act}");
        shell.args(["-c", &script, "sextant-watchdog"]).arg(argument);
        shell.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null()).current_dir("/").process_group(0);
        Ok(Watchdog { shell: shell.spawn()?, owner: std::process::id() })
    }

    /// Starts a command in a new process group, which ends when the watchdog is dropped or this process dies.
    pub fn spawn(command: &mut Command) -> io::Result<(Watchdog, Child)> {
        let watchdog = Watchdog::start("kill -s KILL 0", "".as_ref())?;
        let child = command.process_group(watchdog.shell.id() as i32).spawn()?;
        Ok((watchdog, child))
    }

    fn is_ours(&self) -> bool {
        self.owner == std::process::id()
    }
}

impl Drop for Watchdog {
    fn drop(&mut self) {
        if self.is_ours() {
            kill_process_group(Pid::from_child(&self.shell), Signal::KILL).ok();
            self.shell.wait().ok();
        }
    }
}

/// A folder that is removed when it is dropped or this process dies.
#[derive(Debug)]
pub struct Scratch {
    // Dropped first, so that the watchdog stays until the folder has gone.
    folder: TempDir,
    watchdog: Watchdog,
    path: PathBuf,
    files: AtomicUsize,
}

impl Scratch {
    pub fn new() -> Result<Scratch, Error> {
        // The second try is for what a dying child wrote meanwhile, and for folders without write permission.
        const REMOVE: &str = r#"command -p rm -rf -- "$1" || { sleep 1; chmod -R u+rwx "$1"; rm -rf -- "$1"; }"#;
        let make = || {
            let folder = TempDir::with_prefix("sextant-")?;
            let path = folder.path().canonicalize()?;
            let watchdog = Watchdog::start(REMOVE, path.as_ref())?;
            Ok(Scratch { folder, watchdog, path, files: AtomicUsize::new(0) })
        };
        make().map_err(Error::Scratch)
    }

    /// It is canonical.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// A path in it that nothing else has.
    pub fn new_path(&self) -> PathBuf {
        self.path.join(self.files.fetch_add(1, Ordering::Relaxed).to_string())
    }

    pub fn write(&self, contents: impl AsRef<[u8]>) -> Result<PathBuf, Error> {
        let path = self.new_path();
        std::fs::write(&path, contents).map_err(Error::Scratch)?;
        Ok(path)
    }

    /// For when a program that wrote here has failed: a full disk may have kept it from saying why.
    pub fn check_space(&self, said: &str) -> Result<(), Error> {
        const PROBE_BYTES: usize = 1 << 20;
        let signs = ["No space left on device", "Disk quota exceeded", "File too large", "File size limit exceeded"];
        if let Some(sign) = signs.iter().find(|sign| said.contains(**sign)) {
            return Err(Error::Scratch(io::Error::other(*sign)));
        }
        std::fs::remove_file(self.write(vec![0; PROBE_BYTES])?).map_err(Error::Scratch)
    }
}

impl Drop for Scratch {
    fn drop(&mut self) {
        self.folder.disable_cleanup(!self.watchdog.is_ours());
    }
}
