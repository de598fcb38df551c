//! Finding clang and R, without starting R.

use crate::changes::Stamp;
use crate::options::path_variable;
use crate::protocol::Greeting;
use crate::tree::read_text;
use crate::worker::Workers;
use crate::{Error, LoadOptions, process};
use std::path::{Path, PathBuf};
use std::process::Command;

#[derive(Clone, Debug)]
pub struct Toolchain {
    pub clang: PathBuf,
    pub llvm_major: u32,
    pub r_home: Option<PathBuf>,
    pub r_include: PathBuf,
    /// Tells builds of clang and of the worker apart, for the cache.
    pub(crate) identity: String,
}

impl Toolchain {
    pub fn find(options: &LoadOptions) -> Result<Toolchain, Error> {
        Toolchain::for_worker(&Workers::new(options).greeting()?, options)
    }

    pub(crate) fn r_share(&self) -> Option<PathBuf> {
        let home = self.r_home.as_ref()?;
        Some(script_folder(&home.join("bin/R"), "R_SHARE_DIR").unwrap_or_else(|| home.join("share")))
    }

    /// The `-std` flag that R's own compiler command has, if it has one.
    pub(crate) fn default_standard(&self, is_cxx: bool) -> Option<String> {
        let text = read_text(&self.r_home.as_ref()?.join("etc/Makeconf")).ok()?;
        let command = text.lines().find_map(|line| line.strip_prefix(if is_cxx { "CXX =" } else { "CC =" }))?;
        command.split_whitespace().rfind(|word| word.starts_with("-std=")).map(String::from)
    }

    pub(crate) fn for_worker(greeting: &Greeting, options: &LoadOptions) -> Result<Toolchain, Error> {
        let llvm_major = greeting.llvm_version.0;
        let clang = find_clang(llvm_major, options)?;
        let r_home = find_r_home();
        let r_include = find_r_include(r_home.as_deref())?;
        // Clang takes the C++ library of the newest GCC, and flags from the files beside it.
        let real = clang.canonicalize().map_err(Error::io(&clang))?;
        let settings = real.with_file_name("").join("*.cfg");
        let patterns = ["/usr/lib/gcc/*/*/crtbegin.o", "/etc/clang/*.cfg", &settings.to_string_lossy()];
        let others = patterns.into_iter().flat_map(glob::glob).flatten().flatten();
        let stamps: Vec<_> = others.chain([real]).map(|file| (Stamp::of(&file), file)).collect();
        let identity = format!("{greeting:?} {clang:?} {stamps:?}");
        Ok(Toolchain { clang, llvm_major, r_home, r_include, identity })
    }
}

fn find_clang(major: u32, options: &LoadOptions) -> Result<PathBuf, Error> {
    // Clang runs in other folders, so its path can't stay relative.
    let locate = |name: &Path| std::path::absolute(which::which(name).ok()?).ok();
    let variable = "SEXTANT_CLANG";
    if let Some(value) = path_variable(variable) {
        return locate(&value).ok_or(Error::BadVariable { variable, value, expected: "a clang program" });
    }
    let versioned = [
        format!("clang-{major}"),
        format!("/usr/lib/llvm-{major}/bin/clang"),
        format!("/usr/lib64/llvm{major}/bin/clang"),
        format!("/opt/homebrew/opt/llvm@{major}/bin/clang"),
        format!("/usr/local/opt/llvm@{major}/bin/clang"),
    ];
    let has_major = |clang: &PathBuf| {
        let version = process::run(Command::new(clang).arg("-dumpversion"), options);
        version.is_ok_and(|version| version.stdout.starts_with(&format!("{major}.")))
    };
    (versioned.iter().find_map(|name| locate(name.as_ref())))
        .or_else(|| locate("clang".as_ref()).filter(has_major))
        .ok_or(Error::NoClang(major))
}

/// A folder that R's start-up script assigns to a variable.
fn script_folder(script: &Path, variable: &str) -> Option<PathBuf> {
    let text = std::fs::read_to_string(script).ok()?;
    let value = text.lines().find_map(|line| line.strip_prefix(variable)?.strip_prefix('='))?;
    Some(PathBuf::from(value.trim_matches('"'))).filter(|folder| folder.is_dir())
}

pub(crate) fn find_r_home() -> Option<PathBuf> {
    let from_path = || script_folder(&which::which("R").ok()?, "R_HOME_DIR");
    path_variable("R_HOME").filter(|home| home.is_dir()).or_else(from_path)?.canonicalize().ok()
}

fn find_r_include(home: Option<&Path>) -> Result<PathBuf, Error> {
    let with_headers = |folder: &Path| folder.canonicalize().ok().filter(|at| at.join("Rinternals.h").is_file());
    let variable = "SEXTANT_R_INCLUDE";
    if let Some(value) = path_variable(variable) {
        let expected = "a folder that holds Rinternals.h";
        return with_headers(&value).ok_or(Error::BadVariable { variable, value, expected });
    }
    let home = home.ok_or(Error::NoR)?;
    with_headers(&home.join("include"))
        .or_else(|| with_headers(&script_folder(&home.join("bin/R"), "R_INCLUDE_DIR")?))
        .ok_or(Error::NoR)
}
