//! The user's choices, which both fronts share.

use crate::{Cancel, Error, Runs};
use serde::Deserialize;
use sextant_library::UserModel;
use std::collections::BTreeMap;
use std::path::PathBuf;
use std::process::Command;

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
pub struct Options {
    /// The `sextant` binary, which runs LLVM and the packages of a batch in other processes.
    pub binary: PathBuf,
    /// Further flags for clang.
    pub flags: Vec<String>,
    pub run_configure: bool,
    pub no_cache: bool,
    pub compile_commands: Option<PathBuf>,
    pub models: Option<PathBuf>,
    /// Further R libraries in which to look for `LinkingTo` packages.
    pub libraries: Vec<PathBuf>,
    /// How many things to do at once; by default, one for each core.
    pub jobs: Option<usize>,
    /// The rules with which a batch checks each package. With none, it only analyses.
    pub rules: Vec<String>,
    pub runs: Runs,
    #[serde(skip)]
    pub reads: sextant_frontend::Reads,
}

impl Options {
    pub(crate) fn jobs(&self) -> usize {
        self.jobs.unwrap_or_else(|| std::thread::available_parallelism().map_or(1, usize::from)).max(1)
    }

    pub(crate) fn frontend(&self, cancel: &Cancel) -> sextant_frontend::LoadOptions {
        let mut options = sextant_frontend::LoadOptions::new(&self.binary);
        options.flags = self.flags.clone();
        options.run_configure = self.run_configure;
        options.cache = options.cache.filter(|_| !self.no_cache);
        options.compile_commands = self.compile_commands.clone();
        options.libraries = self.libraries.clone();
        options.reads = self.reads.clone();
        options.cancel = cancel.flag();
        options
    }

    /// The command that reports on `path` with these options.
    pub(crate) fn analyze_command(&self, path: &std::path::Path) -> Command {
        let mut command = Command::new(&self.binary);
        match self.rules.is_empty() {
            true => command.arg("analyze"),
            false => command.args(["check", "--select", &self.rules.join(",")]),
        };
        command.arg(path).args(["--format", "json", "--quiet", "--jobs", &self.jobs().to_string()]);
        command.args(self.run_configure.then_some("--run-configure")).args(self.no_cache.then_some("--no-cache"));
        let Runs { confirm, examples, tests } = self.runs;
        let runs = [(confirm, "--confirm"), (examples, "--run-examples"), (tests, "--run-tests")];
        command.args(runs.into_iter().filter_map(|(is_on, option)| is_on.then_some(option)));
        let files = [("--compile-commands", &self.compile_commands), ("--models", &self.models)];
        let files = files.into_iter().filter_map(|(option, file)| Some((option, file.as_ref()?)));
        for (option, file) in files.chain(self.libraries.iter().map(|library| ("--library", library))) {
            command.arg(option).arg(file);
        }
        command.arg("--").args(&self.flags);
        command
    }

    pub(crate) fn read_models(&self) -> Result<BTreeMap<String, UserModel>, Error> {
        let Some(path) = &self.models else { return Ok(BTreeMap::new()) };
        let bytes = std::fs::read(path).map_err(Error::io("read the models file", path))?;
        toml::from_str(&String::from_utf8_lossy(&bytes))
            .map_err(|error| Error::Models { path: path.clone(), problem: error.to_string() })
    }
}
