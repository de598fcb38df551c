use serde_json::Value;
use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::Command;
use tempfile::TempDir;

pub const ROOT: &str = env!("CARGO_MANIFEST_DIR");
pub const EXAMPLE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/inst/examples/sounding");
pub const ANSWER: &str = "SEXP answer(void) { return ScalarInteger(42); }";

/// A scratch folder in which to write inputs and run the command.
pub struct Folder(TempDir);

pub struct Run {
    pub code: Option<i32>,
    pub out: String,
    pub err: String,
}

impl Folder {
    pub fn new() -> Self {
        let folder = Self(tempfile::tempdir().unwrap());
        fs::create_dir(folder.path("tmp")).unwrap();
        folder
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, contents: &str) -> &Self {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), contents).unwrap();
        self
    }

    /// Writes C code, which starts on line 3, after R's headers.
    pub fn c(&self, name: &str, code: &str) -> &Self {
        self.write(name, &format!("#include <Rinternals.h>\n#include <R_ext/Rdynload.h>\n{code}\n"))
    }

    pub fn script(&self, name: &str, body: &str) -> &Self {
        self.write(name, &format!("#!/bin/sh\n{body}\n"));
        fs::set_permissions(self.path(name), fs::Permissions::from_mode(0o755)).unwrap();
        self
    }

    pub fn package(&self, name: &str, code: &str) -> &Self {
        self.write(&format!("{name}/DESCRIPTION"), &format!("Package: {name}\nVersion: 1.2\n"))
            .write(&format!("{name}/NAMESPACE"), &format!("useDynLib({name})\n"))
            .c(&format!("{name}/src/code.c"), code)
    }

    pub fn archive(&self, name: &str, folder: &str) -> &Self {
        assert!(Command::new("tar").args(["czf", name, folder]).current_dir(self.0.path()).status().unwrap().success());
        self
    }

    pub fn command(&self, words: &[&str]) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_sextant"));
        command.args(words).current_dir(self.0.path());
        command.env("SEXTANT_CACHE", self.path("cache")).env("TMPDIR", self.path("tmp"));
        command
    }

    pub fn run(&self, words: &[&str]) -> Run {
        Run::of(&mut self.command(words))
    }

    /// The JSON report on a path, after checking the exit status.
    pub fn report(&self, path: &str, more: &[&str], code: i32) -> Value {
        let run = self.run(&[&["analyze", path, "--format", "json"], more].concat());
        assert_eq!(run.code, Some(code), "{}{}", run.out, run.err);
        serde_json::from_str(&run.out).unwrap()
    }
}

impl Run {
    pub fn of(command: &mut Command) -> Self {
        let output = command.output().unwrap();
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Self { code: output.status.code(), out: text(output.stdout), err: text(output.stderr) }
    }

    #[track_caller]
    pub fn assert_refused(&self, phrases: &[&str]) {
        assert_eq!((self.code, &*self.out), (Some(1), ""), "{}", self.err);
        phrases.iter().for_each(|phrase| assert!(self.err.contains(phrase), "no {phrase:?} in: {}", self.err));
    }
}

/// One key of each item in an array.
pub fn each<'a>(array: &'a Value, key: &str) -> Vec<&'a str> {
    array.as_array().unwrap().iter().map(|item| item[key].as_str().unwrap_or("-")).collect()
}

pub fn routine<'a>(report: &'a Value, name: &str) -> &'a Value {
    report["routines"].as_array().unwrap().iter().find(|routine| routine["name"] == name).expect(name)
}

pub fn is_empty(folder: &Path) -> bool {
    fs::read_dir(folder).unwrap().next().is_none()
}

pub fn eventually(what: &str, holds: impl Fn() -> bool) {
    let pause = || std::thread::sleep(std::time::Duration::from_millis(20));
    assert!((0..3000).inspect(|_| pause()).any(|_| holds()), "{what}");
}

/// The process id that a script which hangs has written to `pid`.
pub fn hanging_pid(folder: &Folder) -> Option<String> {
    Some(fs::read_to_string(folder.path("pid")).ok()?.strip_suffix('\n')?.into())
}

/// The script that hung has ended, and no scratch file is left.
pub fn assert_tidy(folder: &Folder) {
    let pid = hanging_pid(folder).unwrap();
    let state = || Command::new("ps").args(["-o", "stat=", "-p", &pid]).output().unwrap().stdout;
    eventually("the script lives on", || matches!(state().trim_ascii(), [] | [b'Z', ..]));
    eventually("scratch files are left", || is_empty(&folder.path("tmp")));
}
