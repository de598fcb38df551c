//! What the set `cran` needs besides its rules' samples: R's own lists, the ways of compiling, and exclusion.

use crate::support::{Folder, Run, each};
use serde_json::Value;
use sextant_library::cran::{NEWEST_R, Standing, forbidden, names_in, standing};
use std::process::Command;

fn from_r(code: &str) -> Vec<String> {
    let run = Run::of(Command::new("Rscript").args(["-e", &format!("writeLines({code})")]));
    assert_eq!(run.code, Some(0), "{}", run.err);
    run.out.lines().map(String::from).collect()
}

#[test]
fn the_lists_agree_with_those_of_the_r_at_hand() {
    let mut reported = from_r("unique(tools:::nonAPI)");
    assert!(reported.len() > 200);
    let known = Standing::REPORTED | Standing::HIDDEN | Standing::UNDECLARED | Standing::ALLOWED;
    let unknown: Vec<_> = reported.iter().filter(|name| !standing(name).intersects(known)).collect();
    assert!(unknown.is_empty(), "these need a group in src/library/src/cran/standing.txt: {unknown:?}");
    if from_r("format(getRversion())")[0].starts_with(&format!("{}.{}.", NEWEST_R[0], NEWEST_R[1])) {
        reported.sort();
        assert_eq!(reported, names_in(Standing::REPORTED));
    }

    let refused = from_r("with(data.frame(tools:::so_symbol_names_table), ssname[language != 'Fortran'])");
    let unknown: Vec<_> = refused.iter().filter(|name| forbidden(name).is_none()).collect();
    assert!(!refused.is_empty() && unknown.is_empty(), "{unknown:?}");
}

fn check(folder: &Folder, more: &[&str]) -> Value {
    let run = folder.run(&[&["check", "pkg", "--select", "cran", "--format", "json"], more].concat());
    serde_json::from_str(&run.out).expect(&run.err)
}

fn places(report: &Value) -> Vec<String> {
    let place =
        |it: &Value| format!("{}:{} {}", it["file"].as_str().unwrap(), it["line"], it["rule"].as_str().unwrap());
    report["diagnostics"].as_array().unwrap().iter().map(place).collect()
}

#[test]
fn each_file_keeps_its_own_warnings_through_batches_precompiled_headers_and_the_cache() {
    let folder = Folder::new();
    let header = "#include <R.h>\nstatic inline void say(double x) { Rprintf(\"%d\", x); }\n";
    folder.package("pkg", "").write("pkg/src/own.h", header);
    let write = |file: usize, format: &str| {
        let code = format!("#include \"own.h\"\nvoid f{file}(long n) {{ Rprintf(\"{format}\", n); }}\n");
        folder.write(&format!("pkg/src/f{file}.c"), &code);
    };
    (0..10).for_each(|file| write(file, if file == 4 { "%d" } else { "%ld" }));
    let expected = ["src/f4.c:2 format-mismatch", "src/own.h:2 format-mismatch"];
    assert_eq!(places(&check(&folder, &[])), expected);
    write(5, "%ld ");
    assert_eq!(places(&check(&folder, &[])), expected);
    write(4, "%ld");
    assert_eq!(places(&check(&folder, &[])), expected[1..]);
}

#[test]
fn a_file_that_does_not_compile_still_names_what_was_removed() {
    let folder = Folder::new();
    let broken = "void say(long n) { Rprintf(\"%d\", n); }\nSEXP f(SEXP x) { return CLOENV(x) + absent; }";
    let report = check(folder.package("pkg", "int fine;").c("pkg/src/broken.c", broken), &[]);
    assert_eq!(places(&report), ["src/broken.c:4 removed-api"]);
    let problems = each(&report["problems"], "message").concat();
    assert!(problems.contains("'absent'") && !problems.contains("format"), "{problems}");
}

#[test]
fn a_file_that_only_the_newest_r_includes_is_followed() {
    let folder = Folder::new();
    let code = "#include <Rversion.h>\n#if R_VERSION >= R_Version(4, 6, 0)\n#include \"new.h\"\n#else\n\
                SEXP f(SEXP x) { return CLOENV(x); }\n#endif";
    folder.package("pkg", code).write("pkg/src/new.h", "\u{feff}/* */\r\nSEXP f(SEXP x) { return ENCLOS(x); }\r\n");
    assert_eq!(places(&check(&folder, &[])), ["src/new.h:2 removed-api"]);
    folder.write("pkg/src/new.h", "SEXP f(SEXP x) { return x; }\n");
    assert!(places(&check(&folder, &[])).is_empty());
}

#[test]
fn the_legacy_declarations_make_a_removed_entry_point_a_mere_non_api_one() {
    let folder = Folder::new();
    folder.package("pkg", "SEXP f(SEXP x) { return ATTRIB(x); }");
    assert_eq!(places(&check(&folder, &[])), ["src/code.c:3 removed-api"]);
    assert_eq!(places(&check(&folder, &["--", "-DENABLE_LEGACY_NONAPI"])), ["src/code.c:3 non-api"]);
}

#[test]
fn an_entry_point_that_is_newer_than_the_r_at_hand_is_no_fault() {
    let folder = Folder::new();
    let report = check(folder.package("pkg", "SEXP f(SEXP x) { return R_getAttributes(x); }"), &[]);
    assert!(each(&report["diagnostics"], "severity").iter().all(|&severity| severity == "note"), "{report}");
}

#[test]
fn findings_are_left_out_by_path() {
    let folder = Folder::new();
    let quits = |name: &str| format!("#include <stdlib.h>\nvoid {name}(void) {{ exit(1); }}\n");
    folder.package("pkg", "#include \"zip/quit.h\"").write("pkg/src/zip/quit.h", &quits("a"));
    folder.write("pkg/src/zipper.c", &quits("b"));
    for (paths, left) in [("./src/zip/", "src/zipper.c"), ("src/*.c", "src/zip/quit.h"), ("**/*.h", "src/zipper.c")] {
        let report = check(&folder, &["--exclude", paths]);
        assert_eq!((each(&report["diagnostics"], "file"), &report["check"]["excluded"]), (vec![left], &1.into()));
    }
    let run = folder.run(&["check", "pkg", "--exclude", "src/zip", "--exclude", "src/zipper.c"]);
    assert!(run.code != Some(4) && run.err.contains("2 in excluded files"), "{}", run.err);
    for bad in ["src/[", "/src", "."] {
        let run = folder.run(&["check", "pkg", "--exclude", bad]);
        assert!(run.code == Some(2) && run.err.contains("can't be excluded"), "{}", run.err);
    }
}
