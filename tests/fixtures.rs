//! Holds the inferred type of each routine under tests/fixtures against the comments above it:
//!
//! - `// returns: NOTATION` is the type from source. `SEXTANT_REWRITE=1 cargo test --test fixtures` rewrites these.
//! - `// call: CODE` is R code that calls it, and `// fails: CODE` a call that raises an error. testthat runs these.
//! - `// optimised: types` marks a known miss: IR from clang gives the same types, but not the same sizes or parts.
//!   With `// optimised: unknown`, it may not give a type at all.
//! - `// ir: types` and `// ir: unknown` say so of -O0 too, where a type rests on what only the whole package tells.
//! - `// open order: NAME` says that the result rests on the order of operands, so real calls say nothing of its IR.
//! - `// miss: WHY` marks a type that is true but could be more precise.

use serde_json::{Map, Value};
use sextant_driver::{Cancel, LoadedCode, Module, Options, RoutineReport, RoutineStatus, signature_line, type_lines};
use sextant_frontend::Toolchain;
use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;

const BINARY: &str = env!("CARGO_BIN_EXE_sextant");
const RETURNS: &str = "// returns: ";

/// A C or C++ file, or a package.
struct Suite {
    path: PathBuf,
    files: Vec<PathBuf>,
    fixtures: Vec<Fixture>,
    from_source: BTreeMap<String, RoutineReport>,
}

struct Fixture {
    name: String,
    file: PathBuf,
    /// The index of the `returns` line.
    line: usize,
    tags: Vec<(String, String)>,
}

static SUITES: LazyLock<Vec<Suite>> = LazyLock::new(|| {
    let entries = entries(&Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures"));
    entries.into_iter().filter(|path| path.is_dir() || is_source(path)).map(Suite::read).collect()
});

fn entries(folder: &Path) -> BTreeSet<PathBuf> {
    fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()).collect()
}

fn is_source(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension == "c" || extension == "cpp")
}

fn analyse(path: &Path) -> BTreeMap<String, RoutineReport> {
    let (options, cancel) =
        (Options { binary: BINARY.into(), no_cache: true, ..Options::default() }, Cancel::default());
    let module = Module::new(LoadedCode::load(path, &options, &cancel).unwrap()).unwrap();
    let routines = module.report(&[], false, &cancel).unwrap().routines;
    let failed = routines.iter().filter(|routine| routine.status == RoutineStatus::Failed);
    assert_none(&failed.map(signature_line).collect::<Vec<_>>());
    routines.into_iter().map(|routine| (routine.function.clone().unwrap_or(routine.name.clone()), routine)).collect()
}

impl Suite {
    fn read(path: PathBuf) -> Self {
        let mut files: Vec<_> =
            if path.is_dir() { entries(&path.join("src")) } else { [path.clone()].into() }.into_iter().collect();
        files.retain(|file| is_source(file));
        let fixtures = files.iter().flat_map(|file| Fixture::read_all(file)).collect();
        Self { from_source: analyse(&path), path, files, fixtures }
    }

    /// Whether its routines are wrappers that Rcpp or cpp11 generates, and so aren't in its own IR.
    fn has_wrappers(&self) -> bool {
        self.from_source.values().any(|routine| routine.function.is_some())
    }

    /// Compiles the suite to one file of IR, as a user might: as text with debug info, and as bitcode without.
    fn compile(&self, level: &str, debug_info: bool, folder: &Path) -> PathBuf {
        static TOOLS: LazyLock<Toolchain> =
            LazyLock::new(|| Toolchain::find(&sextant_frontend::LoadOptions::new(BINARY)).unwrap());
        let (flags, extension) = if debug_info { (&["-g", "-S"][..], "ll") } else { (&["-c"][..], "bc") };
        let mut clang = Command::new(&TOOLS.clang);
        clang.args([level, "-emit-llvm", "-fpic", "-DNDEBUG", "-Wall", "-Werror", "-I"]).arg(&TOOLS.r_include);
        run(clang.args(flags).args(&self.files).current_dir(folder));
        let outputs: Vec<_> =
            self.files.iter().map(|file| folder.join(file.file_name().unwrap()).with_extension(extension)).collect();
        if let [only] = &outputs[..] {
            return only.clone();
        }
        let linker = run(Command::new(&TOOLS.clang).arg("-print-prog-name=llvm-link"));
        let linked = folder.join("all.bc");
        run(Command::new(linker.trim()).args(outputs).arg("-o").arg(&linked));
        linked
    }
}

fn run(command: &mut Command) -> String {
    let output = command.output().unwrap();
    assert!(output.status.success(), "{command:?}: {}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

impl Fixture {
    fn read_all(file: &Path) -> Vec<Self> {
        let text = fs::read_to_string(file).unwrap();
        let lines: Vec<&str> = text.lines().collect();
        let read = |line: usize| {
            let comments: Vec<&str> =
                lines[line..].iter().map_while(|text| text.strip_prefix("// ").or(text.strip_prefix("[["))).collect();
            let (declarator, _) = lines[line + comments.len()].split_once('(').expect("a routine follows its comments");
            let tags = comments.iter().filter_map(|comment| comment.split_once(": "));
            Self {
                name: declarator.rsplit(' ').next().unwrap().into(),
                file: file.into(),
                line,
                tags: tags.map(|(tag, text)| (tag.into(), text.into())).collect(),
            }
        };
        (0..lines.len()).filter(|&line| lines[line].starts_with(RETURNS)).map(read).collect()
    }

    fn tag(&self, wanted: &str) -> Option<&str> {
        self.tags.iter().find(|(tag, _)| tag == wanted).map(|(_, text)| text.as_str())
    }

    fn rewrite(&self, notation: &str) {
        let text = fs::read_to_string(&self.file).unwrap();
        let mut lines: Vec<String> = text.lines().map(String::from).collect();
        lines[self.line] = format!("{RETURNS}{notation}");
        fs::write(&self.file, lines.join("\n") + "\n").unwrap();
    }

    fn failure(&self, expected: &str, found: &str) -> String {
        format!("{}:{}: {}\n  expected {expected}\n  found    {found}", self.file.display(), self.line + 1, self.name)
    }
}

fn notation(routine: &RoutineReport) -> String {
    type_lines(routine.returns.as_ref().unwrap()).swap_remove(0)
}

/// Some keys of a routine's alternatives, in a form that doesn't depend on their order or on the names of variables.
struct Outliner<'a> {
    routine: &'a RoutineReport,
    keys: &'a [&'a str],
}

impl Outliner<'_> {
    fn outline(&self) -> BTreeSet<String> {
        self.alternatives(&serde_json::to_value(&self.routine.returns).unwrap())
    }

    fn alternatives(&self, shapes: &Value) -> BTreeSet<String> {
        shapes.as_array().unwrap().iter().map(|shape| self.shape(shape.as_object().unwrap())).collect()
    }

    fn shape(&self, shape: &Map<String, Value>) -> String {
        let nested = |shapes| Vec::from_iter(self.alternatives(shapes)).join(" | ");
        let parts = self.keys.iter().filter_map(|&key| {
            let text = match (key, shape.get(key)?) {
                // It is the product of the extents, in any order.
                ("length", _) if shape.contains_key("dim") => return None,
                ("each", shapes) => nested(shapes),
                ("elements", Value::Array(each)) => each.iter().map(nested).collect::<Vec<_>>().join(", "),
                ("attributes", Value::Object(each)) => each
                    .iter()
                    .map(|(name, shapes)| format!("{name} = {}", nested(shapes)))
                    .collect::<Vec<_>>()
                    .join(", "),
                ("dim", Value::Array(extents)) => extents
                    .iter()
                    .map(|extent| self.code(extent.as_str().unwrap_or("?")))
                    .collect::<Vec<_>>()
                    .join(", "),
                ("typeOf" | "is" | "length", Value::String(code)) => self.code(code),
                (_, other) => other.to_string(),
            };
            Some(format!("{key}({text})"))
        });
        parts.collect::<Vec<_>>().join(" ")
    }

    /// R code with `#1` for the first parameter, and `.n` for any data-dependent number.
    fn code(&self, code: &str) -> String {
        let is_separator = |character: char| !character.is_alphanumeric() && !"._\"".contains(character);
        let renamed = code.split_inclusive(is_separator).map(|piece| {
            let word = piece.trim_end_matches(is_separator);
            // A parameter may have the name of a function.
            let position = self.routine.params.iter().flatten().position(|param| param.name == word);
            match position.filter(|_| !piece.ends_with('(')) {
                Some(index) => piece.replace(word, &format!("#{}", index + 1)),
                None if word.starts_with(".n") => piece.replace(word, ".n"),
                None => piece.into(),
            }
        });
        renamed.collect()
    }
}

fn agree(source: &RoutineReport, compiled: &RoutineReport, label: Option<&str>) -> bool {
    const KEYS: [&str; 10] =
        ["type", "typeOf", "is", "length", "dim", "names", "class", "attributes", "elements", "each"];
    let outlines = |keys| [source, compiled].map(|routine| Outliner { routine, keys }.outline());
    let [expected, found] = outlines(if label.is_some() { &KEYS[..3] } else { &KEYS });
    match label {
        None | Some("types") => expected == found,
        Some("unknown") => found.iter().all(|outline| outline.is_empty() || expected.contains(outline)),
        Some(other) => panic!("{}: `{other}` isn't a known label", source.name),
    }
}

#[track_caller]
fn assert_none(failures: &[String]) {
    assert!(failures.is_empty(), "{} fixtures fail:\n{}", failures.len(), failures.join("\n"));
}

fn check_level(level: &str) {
    let mut failures = Vec::new();
    for (suite, debug_info) in
        SUITES.iter().filter(|suite| !suite.has_wrappers()).flat_map(|suite| [(suite, true), (suite, false)])
    {
        let folder = tempfile::tempdir().unwrap();
        let from_ir = analyse(&suite.compile(level, debug_info, folder.path()));
        for fixture in &suite.fixtures {
            let (source, compiled) = (&suite.from_source[&fixture.name], &from_ir[&fixture.name]);
            let label = fixture.tag("optimised").filter(|_| level != "-O0").or(fixture.tag("ir"));
            if !agree(source, compiled, label) {
                let found = format!("{} (debug info: {debug_info})", notation(compiled));
                failures.push(fixture.failure(&notation(source), &found));
            }
        }
    }
    assert_none(&failures);
}

#[test]
fn every_routine_is_a_fixture_with_a_call() {
    for suite in SUITES.iter() {
        let called = suite.fixtures.iter().filter(|fixture| fixture.tag("call").or(fixture.tag("fails")).is_some());
        let names: BTreeSet<_> = called.map(|fixture| &fixture.name).collect();
        assert_eq!(names, suite.from_source.keys().collect(), "{}", suite.path.display());
    }
}

#[test]
fn source_gives_the_stated_types() {
    let rewrites = std::env::var_os("SEXTANT_REWRITE").is_some();
    let mut failures = Vec::new();
    for suite in SUITES.iter() {
        for fixture in &suite.fixtures {
            let (expected, found) = (fixture.tag("returns").unwrap(), notation(&suite.from_source[&fixture.name]));
            if found != expected && rewrites {
                fixture.rewrite(&found);
            } else if found != expected {
                failures.push(fixture.failure(expected, &found));
            }
        }
    }
    assert_none(&failures);
}

#[test]
fn ir_at_o0_gives_the_same_types() {
    check_level("-O0");
}

#[test]
fn ir_at_o1_gives_the_same_types() {
    check_level("-O1");
}

#[test]
fn ir_at_o2_gives_the_same_types() {
    check_level("-O2");
}

#[test]
fn ir_at_o3_gives_the_same_types() {
    check_level("-O3");
}
