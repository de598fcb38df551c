//! Every function of R's API has a model with a probe, or is marked as having no effect on shapes.
//!
//! `SEXTANT_R_INCLUDE` picks the headers of another R.

use serde_json::Value;
use sextant_frontend::{LoadOptions, Toolchain};
use sextant_library::{Operation, built_in};
use std::collections::BTreeSet;
use std::fs;
use std::path::Path;
use std::process::{Command, Output};

/// What some of the other headers need before them.
const PRELUDE: [&str; 4] = ["stdio.h", "R.h", "Rinternals.h", "R_ext/GraphicsEngine.h"];

fn toolchain() -> Toolchain {
    Toolchain::find(&LoadOptions::new(env!("CARGO_BIN_EXE_sextant"))).unwrap()
}

fn parse(toolchain: &Toolchain, headers: &[String], flags: &[&str]) -> Output {
    let mut clang = Command::new(&toolchain.clang);
    clang.arg("-I").arg(&toolchain.r_include).args(["-fsyntax-only", "-ferror-limit=0", "-DNEED_CONNECTION_PSTREAMS"]);
    let headers = PRELUDE.into_iter().chain(headers.iter().map(String::as_str));
    clang.args(headers.flat_map(|header| ["-include", header])).args(flags).args(["-x", "c", "/dev/null"]);
    clang.output().unwrap()
}

/// Clang's dump only names a file where it differs from the one before.
fn follow_file<'a>(node: &'a Value, file: &mut &'a str) {
    match node {
        Value::Array(items) => items.iter().for_each(|item| follow_file(item, file)),
        Value::Object(fields) => fields.iter().for_each(|(key, value)| match key.as_str() {
            "file" => *file = value.as_str().unwrap(),
            "includedFrom" => {}
            _ => follow_file(value, file),
        }),
        _ => {}
    }
}

/// The functions that R's headers declare and don't define. Clang gives its tree despite errors.
fn declared_in(toolchain: &Toolchain, headers: &[String]) -> BTreeSet<String> {
    let tree: Value =
        serde_json::from_slice(&parse(toolchain, headers, &["-Xclang", "-ast-dump=json"]).stdout).unwrap();
    let (mut declared, mut defined, mut file) = (BTreeSet::new(), BTreeSet::new(), "");
    for node in tree["inner"].as_array().unwrap() {
        follow_file(&node["loc"], &mut file);
        if node["kind"] == "FunctionDecl"
            && node["isImplicit"] != true
            && Path::new(file).starts_with(&toolchain.r_include)
        {
            let has_body = node["inner"].as_array().into_iter().flatten().any(|part| part["kind"] == "CompoundStmt");
            if has_body { &mut defined } else { &mut declared }.insert(node["name"].as_str().unwrap().to_owned());
        }
        follow_file(node, &mut file);
    }
    &declared - &defined
}

fn declared(toolchain: &Toolchain) -> BTreeSet<String> {
    let extensions = fs::read_dir(toolchain.r_include.join("R_ext")).unwrap();
    let mut headers: Vec<_> = extensions.map(|file| format!("R_ext/{}", file.unwrap().file_name().display())).collect();
    headers.retain(|header| header.ends_with(".h"));
    headers.sort();
    headers.push("Rmath.h".into());
    // One that doesn't compile here is read apart, since a missing file ends all including.
    let compiles = |header: &String| parse(toolchain, std::slice::from_ref(header), &[]).status.success();
    let (sound, broken): (Vec<_>, Vec<_>) = headers.into_iter().partition(compiles);
    broken.chunks(1).chain([&sound[..]]).flat_map(|headers| declared_in(toolchain, headers)).collect()
}

#[test]
fn every_declared_function_is_known() {
    let toolchain = toolchain();
    let declared = declared(&toolchain);
    for name in ["Rf_allocVector", "Rf_dnorm4", "R_registerRoutines", "R_new_altrep", "GEcurrentDevice", "dgemm_"] {
        assert!(declared.contains(name), "{name} was not found in {}", toolchain.r_include.display());
    }
    let unknown: Vec<_> = declared.iter().map(String::as_str).filter(|name| built_in(name).is_none()).collect();
    assert!(
        unknown.is_empty(),
        "{} of {} functions need an entry in src/library/src/table: {}",
        unknown.len(),
        declared.len(),
        unknown.join(" ")
    );
}

#[test]
fn a_header_that_does_not_compile_hides_nothing() {
    let folder = tempfile::tempdir().unwrap();
    fs::create_dir(folder.path().join("R_ext")).unwrap();
    let headers = [
        ("R.h", "#include <stdlib.h>\ntypedef int Number;"),
        ("Rinternals.h", "int plain(void); static int inlined(void); static int inlined(void) { return 1; }"),
        ("Rmath.h", "#define DECLARE(name) double name(double);\nDECLARE(by_macro)"),
        ("R_ext/GraphicsEngine.h", ""),
        ("R_ext/A.h", "#include <absent.h>\nvoid in_broken(void);"),
        ("R_ext/B.h", "Number needs_others(void); extern void (*pointer)(void);"),
    ];
    headers.iter().for_each(|(name, text)| fs::write(folder.path().join(name), text).unwrap());
    let mut toolchain = toolchain();
    toolchain.r_include = folder.path().into();
    assert_eq!(Vec::from_iter(declared(&toolchain)), ["by_macro", "in_broken", "needs_others", "plain"]);
}

/// Whether the entry of a function says something about R objects: what it returns, tests or changes.
fn has_shape_effect(name: &str) -> bool {
    use Operation::*;
    let says_nothing = |operation| matches!(operation, Give([], _) | Apply | LookUp | Catch | AsS4 | Lock | Other);
    built_in(name).is_some_and(|facts| facts.uses_objects && !says_nothing(facts.operation))
}

/// testthat runs the probes, in tests/trials.
#[test]
fn every_model_with_an_effect_on_shapes_has_a_probe() {
    let lines = include_str!("trials/probes.txt").lines().filter(|line| !line.starts_with('#'));
    let probed: BTreeSet<&str> =
        lines.filter_map(|line| line.split_once(':')).flat_map(|(names, _)| names.split(' ')).collect();
    let mut shaping = declared(&toolchain());
    shaping.retain(|name| has_shape_effect(name));
    assert!(shaping.contains("Rf_coerceVector"));
    shaping.retain(|name| !probed.contains(name.as_str()));
    assert!(shaping.is_empty(), "these need a line in tests/trials/probes.txt: {shaping:?}");
}
