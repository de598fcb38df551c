//! A lone C++ file that is meant for `Rcpp::sourceCpp()` or `cpp11::cpp_source()`.

use crate::cache::{self, Cache, Digest};
use crate::make::Binding;
use crate::package::{Plan, libraries};
use crate::text::pattern;
use crate::tree::{Tree, read_text};
use crate::unit::Unit;
use crate::watchdog::Scratch;
use crate::{Error, LoadOptions, LoadProblem, ProblemKind, Toolchain, flags, limits, process};
use regex::bytes::Regex;
use serde::{Deserialize, Serialize};
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

const SCRIPT: &str = include_str!("generate.R");
/// The two functions read these.
const VARIABLES: [&str; 3] = ["PKG_CPPFLAGS", "PKG_CXXFLAGS", "CXX_STD"];

#[derive(Default)]
pub struct Lone {
    pub units: Vec<Unit>,
    /// Each wrapper's symbol, and the name of the R function that calls it.
    pub r_names: Vec<(String, String)>,
    pub problems: Vec<LoadProblem>,
    pub binding: Binding,
}

/// What the script found.
#[derive(Default, Serialize, Deserialize)]
struct Generated {
    wrappers: Vec<u8>,
    flags: Vec<String>,
    packages: Vec<String>,
    /// The files beside the local headers that it includes, which `sourceCpp()` builds too.
    sources: Vec<PathBuf>,
    r_names: Vec<(String, String)>,
    warnings: Vec<String>,
}

struct Source<'a> {
    path: &'a Path,
    text: Vec<u8>,
    toolchain: &'a Toolchain,
    options: &'a LoadOptions,
}

/// The units that a lone source file is built from.
pub fn plan(path: &Path, tree: &Tree, toolchain: &Toolchain, options: &LoadOptions) -> Result<Lone, Error> {
    static RCPP: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?mR)^(?:\xEF\xBB\xBF)?\s*//\s*\[\[Rcpp::\w"));
    static CPP11: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?mR)^\s*\[\[\s*cpp11::\w"));
    let plain = Unit::lone(path, toolchain, options);
    let as_shlib_builds = |plain: Unit| {
        let Plan { mut units, problems, binding, .. } =
            Plan::of_file(path, tree, toolchain, options).unwrap_or_default();
        Lone { units: vec![units.pop().unwrap_or(plain)], problems, binding, ..Lone::default() }
    };
    if !plain.is_cxx {
        return Ok(as_shlib_builds(plain));
    }
    limits::check_size(path, path, limits::SOURCE_BYTES)?;
    let source = Source { path, text: std::fs::read(path).map_err(Error::io(path))?, toolchain, options };
    match (RCPP.is_match(&source.text), CPP11.is_match(&source.text)) {
        (true, _) => source.with_wrappers("Rcpp"),
        (_, true) => source.with_wrappers("cpp11"),
        _ => {
            let mut lone = as_shlib_builds(plain);
            lone.units.iter_mut().for_each(|unit| source.add_included_packages(unit));
            Ok(lone)
        }
    }
}

impl Source<'_> {
    /// With nothing to export, it may still use either library.
    fn add_included_packages(&self, unit: &mut Unit) {
        static INCLUDE: LazyLock<Regex> =
            LazyLock::new(|| pattern(r#"#\s*include\s*["<](Rcpp(?:Armadillo|Eigen)?|cpp11)[./]"#));
        for found in INCLUDE.captures_iter(&self.text) {
            let package = String::from_utf8_lossy(&found[1]);
            let packages = [&*package, if package == "cpp11" { "cpp11" } else { "Rcpp" }];
            let folders = packages.into_iter().filter_map(|package| self.installed(package).ok());
            for flag in folders.map(|folder| flags::include_flag(&folder.join("include"))) {
                unit.flags.extend((!unit.flags.contains(&flag)).then_some(flag));
            }
        }
    }

    fn installed(&self, package: &str) -> Result<PathBuf, Error> {
        let message = || format!("it needs {package}, which is not installed; run install.packages(\"{package}\")");
        libraries::installed(package, self.toolchain, self.options).ok_or_else(|| Error::bad_file(self.path, message()))
    }

    fn with_wrappers(&self, generator: &str) -> Result<Lone, Error> {
        let (folder, name) = (self.path.parent().unwrap_or(self.path), self.path.file_name().unwrap_or_default());
        if name.as_encoded_bytes().contains(&b';') {
            return Err(Error::bad_file(self.path, "clang can't add wrappers to a file with ; in its name; rename it"));
        }
        let generated = self.generated(generator, &self.installed(generator)?)?;
        let mut flags = flags::of_r(self.toolchain, true);
        // R's own `-O2` comes after these.
        let screened = flags::screen(&[&generated.flags[..], &["-O2".into()]].concat(), "2", false);
        // Plugins speak of a package's folders, which the build of a lone file doesn't have.
        flags.extend(screened.kept.into_iter().filter(|flag| !flag.starts_with("-I..")));
        for package in &generated.packages {
            flags.push(flags::include_flag(&self.installed(package)?.join("include")));
        }
        // Without it, every folder's files can share one precompiled header.
        if self.includes_neighbour() {
            flags.push("-I.".into());
        }
        if folder.with_file_name("DESCRIPTION").is_file() {
            flags.push("-I../inst/include".into());
        }
        let unit = |file: &Path, text| Unit { text, ..Unit::new(folder, file, true, flags.clone(), self.options) };
        let stem = self.path.file_stem().unwrap_or_default().to_string_lossy().replace(['"', '\\', '\n'], "_");
        let after = |start: &[u8], ending: &str| {
            Some([start, format!("\n\n#line 1 \"{stem}-{ending}\"\n").as_bytes(), &generated.wrappers].concat())
        };
        let mut units = match generator {
            "Rcpp" => vec![unit(name.as_ref(), after(&self.text, "RcppExports.cpp"))],
            _ => vec![
                unit(name.as_ref(), None),
                unit(name.as_ref(), after(b"#include <cpp11/declarations.hpp>", "cpp11.cpp")),
            ],
        };
        units.extend(generated.sources.iter().map(|file| unit(file.strip_prefix(folder).unwrap_or(file), None)));
        let problem =
            |warning| LoadProblem::new(ProblemKind::Unreadable, self.path, format!("{generator} says: {warning}"));
        let dropped = flags::dropped_flags(self.path, &[screened.refused, screened.dropped].concat());
        let problems = generated.warnings.iter().map(problem).chain(dropped).collect();
        Ok(Lone { units, r_names: generated.r_names, problems, ..Lone::default() })
    }

    /// Whether it includes a header from its own folder or from its package.
    fn includes_neighbour(&self) -> bool {
        static INCLUDE: LazyLock<Regex> = LazyLock::new(|| pattern(r#"#\s*include\s*(?:["<]([^">\n]+)|\w)"#));
        let is_beside = |name: &[u8]| self.path.with_file_name(&*String::from_utf8_lossy(name)).exists();
        INCLUDE.captures_iter(&self.text).any(|found| found.get(1).is_none_or(|name| is_beside(name.as_bytes())))
    }

    fn generated(&self, generator: &str, installed: &Path) -> Result<Generated, Error> {
        // The generator follows local headers to other files, whose changes would go unnoticed.
        let cache = Cache::new(self.options.cache.as_deref().filter(|_| !self.includes_neighbour()));
        let state = |generated: &Generated| -> Digest {
            let folders = generated.packages.iter().filter_map(|package| self.installed(package).ok());
            let folders = folders.chain(self.path.ancestors().nth(2).map(PathBuf::from));
            cache::key(&folders.map(|folder| read_text(&folder.join("DESCRIPTION")).ok()).collect::<Vec<_>>())
        };
        let surroundings = (&self.toolchain.r_home, installed, VARIABLES.map(std::env::var_os));
        let key = cache::key(&(SCRIPT, self.path, cache::digest(&self.text), surroundings));
        if let Some((known, generated)) = cache.get::<(Digest, Generated)>(key)
            && known == state(&generated)
        {
            return Ok(generated);
        }
        let generated = self.generate(generator, installed)?;
        cache.put(key, &(state(&generated), &generated));
        Ok(generated)
    }

    fn generate(&self, generator: &str, installed: &Path) -> Result<Generated, Error> {
        let (scratch, home) = (Scratch::new()?, self.toolchain.r_home.as_ref().ok_or(Error::NoR)?);
        let inherited = std::env::var_os("R_LIBS").unwrap_or_default();
        let libraries = self.options.libraries.iter().cloned().chain(std::env::split_paths(&inherited));
        let libraries = libraries.chain(installed.parent().map(PathBuf::from)).flat_map(std::path::absolute);
        let mut r = process::command_in(home.join("bin/Rscript"), scratch.path());
        r.args(["--vanilla", "--default-packages=base"]).arg(scratch.write(SCRIPT)?);
        r.env("SEXTANT_GENERATOR", generator).env("SEXTANT_FILE", self.path).env("TMPDIR", scratch.path());
        r.env("R_LIBS", std::env::join_paths(libraries).unwrap_or_default()).env_remove("R_TESTS");
        let finished = process::run(&mut r, self.options)?;
        if !finished.succeeded() {
            let said = if finished.stdout.trim().is_empty() { &finished.stderr } else { &finished.stdout };
            scratch.check_space(said)?;
            return Err(Error::bad_file(self.path, format!("{generator} can't write its wrappers: {}", said.trim())));
        }
        let wrappers = std::fs::read(scratch.path().join("wrappers")).map_err(Error::Scratch)?;
        let mut generated = Generated { wrappers, ..Generated::default() };
        for line in read_text(&scratch.path().join("facts")).map_err(Error::Scratch)?.lines() {
            match line.splitn(3, '\t').collect::<Vec<_>>()[..] {
                ["flags", words] => generated.flags.extend(shlex::split(words).unwrap_or_default()),
                ["warning", text] => generated.warnings.push(text.into()),
                ["package", name] => generated.packages.push(name.into()),
                ["source", path] => generated.sources.push(path.into()),
                ["name", symbol, name] => generated.r_names.push((symbol.into(), name.into())),
                _ => {}
            }
        }
        Ok(generated)
    }
}
