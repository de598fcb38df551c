//! Input that is huge or endless. A test here fails by never ending; `benches/scaling.rs` measures the time.

use crate::programs;
use crate::support::{ANSWER, Folder, each, is_empty, routine};
use std::fs::{self, File};
use std::io::Write;
use std::process::{Command, Stdio};

#[test]
fn code_of_any_shape_gets_a_true_answer_and_spares_its_neighbours() {
    let shapes = [
        ("paths", programs::paths(40)),
        ("calls", programs::chain(40, 2)),
        ("chain", programs::chain(10_000, 1)),
        ("knot", programs::knot(200)),
        ("long", programs::long_routine(4000)),
    ];
    let folder = Folder::new();
    for (name, code) in shapes {
        let file = format!("{name}.c");
        let run = folder.c(&file, &format!("{code}{ANSWER}")).run(&["analyze", &file, "--format", "json"]);
        let report = serde_json::from_str(&run.out).unwrap_or_else(|_| panic!("{name}: {}", run.err));
        for shape in routine(&report, "f")["returns"].as_array().unwrap() {
            assert!(shape["type"] == "double" || shape["type"].is_null() && shape["unknown"].is_object(), "{name}");
        }
        assert_eq!(each(&routine(&report, "answer")["returns"], "type"), ["integer"], "{name}");
        assert!(folder.run(&["inputs", &file]).out.contains("answer: no loops"), "{name}");
    }
}

#[test]
fn a_long_helper_is_followed_though_it_may_call_back() {
    let helper = programs::long_routine(250)
        .replace(" f(SEXP x) {", " helper(SEXP x) {\n  if (isS4(x)) return eval(x, R_BaseEnv);");
    let code = format!("static {helper}SEXP f(SEXP x) {{ return helper(x); }}");
    let report = Folder::new().c("long.c", &code).report("long.c", &[], 0);
    assert!(each(&routine(&report, "f")["returns"], "length").contains(&"length(x)"), "{report}");
}

#[test]
fn a_table_may_hold_many_routines() {
    let report = Folder::new().package("many", &programs::routines(300, "many")).report("many", &[], 0);
    assert_eq!(each(&routine(&report, "f299")["returns"], "length"), ["length(x) + 299"]);
}

#[test]
fn a_file_over_the_limit_is_refused_unread() {
    let folder = Folder::new();
    let huge = |name: &str| File::create(folder.path(name)).unwrap().set_len(3 << 30).unwrap();
    for name in ["huge.c", "huge.cpp", "huge.ll", "huge.bc", "compile_commands.json"] {
        huge(name);
        folder.run(&["analyze", name]).assert_refused(&[name, " MB"]);
    }
    folder.package("one", ANSWER).write("one/R/huge.R", "");
    ["one/src/huge.c", "one/R/huge.R"].into_iter().for_each(huge);
    let report = folder.report("one", &[], 3);
    assert_eq!(each(&report["problems"], "file"), ["R/huge.R", "src/huge.c"]);
    assert_eq!(each(&report["routines"], "status"), ["analysed"]);
}

#[test]
fn deep_nesting_is_refused_or_read() {
    let folder = Folder::new();
    let nested = |open: &str, close: &str| format!("{}1{}", open.repeat(100_000), close.repeat(100_000));
    folder.c("deep.c", &format!("int x = {};", nested("(", ")")));
    folder.run(&["analyze", "deep.c"]).assert_refused(&["nesting"]);

    folder.package("one", &format!("#define DEEP {}\n{ANSWER}", nested("(", ")")));
    folder.write("one/R/deep.R", &format!(".onLoad <- function(...) {}", nested("f(", ")")));
    assert_eq!(each(&folder.report("one", &[], 0)["routines"], "name"), ["answer"]);
    for makevars in [format!("X := {}", nested("$(strip ", ")")), "ifdef CC\n".repeat(100_000)] {
        folder.write("one/src/Makevars", &makevars).run(&["analyze", "one"]).assert_refused(&["too deeply nested"]);
    }
}

/// A header of the tar format, which `tar` itself would refuse to write for some of these names.
fn entry(name: &str, kind: u8, size: u64, link: &str) -> Vec<u8> {
    let mut header = vec![0; 512];
    let size = format!("{size:011o}");
    for (at, text) in [(0, name), (100, "0000644"), (124, &size), (148, "        "), (157, link)] {
        header[at..at + text.len()].copy_from_slice(text.as_bytes());
    }
    header[156] = kind;
    let sum = format!("{:06o}\0", header.iter().map(|&byte| u32::from(byte)).sum::<u32>());
    header[148..155].copy_from_slice(sum.as_bytes());
    header
}

fn write_archive(folder: &Folder, entries: &[Vec<u8>]) {
    let file = File::create(folder.path("one.tar.gz")).unwrap();
    let mut gzip = Command::new("gzip").arg("-1").stdin(Stdio::piped()).stdout(file).spawn().unwrap();
    let contents = [entry("one/DESCRIPTION", b'0', 0, ""), entries.concat(), vec![0; 1024]].concat();
    gzip.stdin.take().unwrap().write_all(&contents).unwrap();
    assert!(gzip.wait().unwrap().success());
}

#[test]
fn an_archive_writes_nothing_outside_its_scratch_folder() {
    let folder = Folder::new();
    folder.write("outside/kept", "mine");
    let outside = folder.path("outside").display().to_string();
    let file = |name: &str| entry(name, b'0', 0, "");
    let archives = [
        vec![file("../../outside/new")],
        vec![file(&format!("{outside}/new"))],
        vec![entry("one/link", b'2', 0, &outside), file("one/link/new")],
        vec![entry("one/link", b'2', 0, &format!("{outside}/kept")), file("one/link")],
        vec![entry("one/hard", b'1', 0, &format!("{outside}/kept")), file("one/hard")],
    ];
    for entries in archives {
        write_archive(&folder, &entries);
        assert!(matches!(folder.run(&["analyze", "one.tar.gz"]).code, Some(0 | 1)));
        assert_eq!(fs::read_to_string(folder.path("outside/kept")).unwrap(), "mine");
        assert!(!folder.path("outside/new").exists() && is_empty(&folder.path("tmp")));
    }
}

#[test]
fn an_archive_over_the_limits_is_refused() {
    let folder = Folder::new();
    write_archive(&folder, &[entry("one/src/data", b'0', 3 << 30, "")]);
    folder.run(&["analyze", "one.tar.gz"]).assert_refused(&["over 2 GB", "give its folder"]);
    write_archive(&folder, &[entry("one/src", b'5', 0, "").repeat(200_000)]);
    folder.run(&["analyze", "one.tar.gz"]).assert_refused(&["over 200000 files"]);
    assert!(is_empty(&folder.path("tmp")));
}
