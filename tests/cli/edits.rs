//! After an edit, the contracts that come from the cache are those that a fresh run gives.

use crate::support::{Folder, each, routine};
use sextant_frontend::LoadOptions;
use sextant_infer::{Analyzer, Fingerprint, Setting};
use std::fs;

/// `get` depends on each of the other files in another way.
const FILES: [(&str, &str); 7] = [
    (
        "get.c",
        "extern int size; extern SEXP shared; extern SEXP (*const makers[])(int); extern int (*hook)(void); int extra(void);\n\
         SEXP get(void) {\n  SEXP out = PROTECT(allocVector(VECSXP, 3));\n\
           SET_VECTOR_ELT(out, 0, makers[0](size + extra()));\n  SET_VECTOR_ELT(out, 1, shared);\n\
           SET_VECTOR_ELT(out, 2, allocVector(RAWSXP, hook()));\n  UNPROTECT(1);\n  return out;\n}",
    ),
    ("callee.c", "static int inner(void) { return 10; }\nint extra(void) { return inner(); }"),
    ("global.c", "int size = 1;"),
    ("table.c", "static SEXP make(int n) { return allocVector(INTSXP, n); }\nSEXP (*const makers[])(int) = {make};"),
    ("hook.c", "int hooked(void) { return 7; }"),
    (
        "init.c",
        "SEXP shared; int (*hook)(void); int hooked(void); SEXP get(void), other(void);\n\
         static const R_CallMethodDef table[] = {{\"get\", (DL_FUNC) get, 0}, {\"other\", (DL_FUNC) other, 0}, {0}};\n\
         void R_init_one(DllInfo *dll) {\n  R_registerRoutines(dll, 0, table, 0, 0);\n\
           shared = allocVector(REALSXP, 4);\n  hook = hooked;\n}",
    ),
    ("another.c", "extern int size;\nSEXP other(void) { return ScalarLogical(1); }"),
];

fn package() -> Folder {
    let folder = Folder::new();
    folder.package("one", "");
    FILES.iter().for_each(|(name, code)| _ = folder.c(&format!("one/src/{name}"), code));
    folder
}

fn edit(folder: &Folder, file: &str, old: &str, new: &str) {
    let path = folder.path(&format!("one/src/{file}"));
    let text = fs::read_to_string(&path).unwrap();
    assert!(text.contains(old), "{old}");
    fs::write(path, text.replace(old, new)).unwrap();
}

#[test]
fn whatever_a_routine_depends_on_is_noticed() {
    let edits = [
        ("callee.c", "return 10", "return 20", ["21", "4", "7"]),
        ("global.c", "= 1", "= 2", ["22", "4", "7"]),
        ("table.c", "INTSXP, n", "INTSXP, 2 * n", ["44", "4", "7"]),
        ("init.c", "REALSXP, 4", "REALSXP, 5", ["44", "5", "7"]),
        ("hook.c", "return 7", "return 8", ["44", "5", "8"]),
        ("another.c", "return Scalar", "size++; return Scalar", ["unknown", "5", "8"]),
    ];
    let folder = package();
    let report = |more: &[&str]| folder.run(&[&["analyze", "one", "--format", "json"], more].concat()).out;
    report(&[]);
    for (file, old, new, expected) in edits {
        edit(&folder, file, old, new);
        let cached = report(&[]);
        assert_eq!(cached, report(&["--no-cache"]), "{file}");
        let cached = serde_json::from_str(&cached).unwrap();
        let elements = routine(&cached, "get")["returns"][0]["elements"].as_array().unwrap();
        let length = |element| Some(each(element, "length")[0]).filter(|it| it.parse::<u32>().is_ok());
        assert_eq!(elements.iter().map(|it| length(it).unwrap_or("unknown")).collect::<Vec<_>>(), expected, "{file}");
    }
}

#[test]
fn a_finding_moves_with_its_line() {
    let folder = package();
    edit(&folder, "table.c", "return allocVector(INTSXP, n);", "SEXP x = allocVector(INTSXP, 2); REAL(x); return x;");
    assert!(folder.run(&["check", "one"]).out.contains("table.c:3:"));
    edit(&folder, "table.c", "static SEXP make", "\n\nstatic SEXP make");
    assert!(folder.run(&["check", "one"]).out.contains("table.c:5:"));
}

fn fingerprints(folder: &Folder) -> Vec<Fingerprint> {
    let options = LoadOptions { cache: None, ..LoadOptions::new(env!("CARGO_BIN_EXE_sextant")) };
    let loaded = sextant_frontend::load(&folder.path("one"), &options).unwrap();
    let setting = Setting { constants: loaded.constants, whole: true, ..Setting::default() };
    let analyzer = Analyzer::new(loaded.program.into(), &setting).unwrap();
    analyzer.registered().iter().map(|entry| analyzer.fingerprint(entry)).collect()
}

#[test]
fn an_edit_spares_the_routines_that_do_not_reach_it() {
    let folder = package();
    let before = fingerprints(&folder);
    // The new function and global come first in the program, so all others get new numbers.
    edit(
        &folder,
        "another.c",
        "SEXP other(void) { return ScalarLogical(1); }",
        "int count = 1; int next(void) { return count++; }\nSEXP other(void) { return ScalarInteger(next()); }",
    );
    let after = fingerprints(&folder);
    assert_eq!([0, 1].map(|routine| before[routine] == after[routine]), [true, false]);
}
