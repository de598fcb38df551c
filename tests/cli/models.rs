//! A user's model counts wherever the built-in facts do.

use crate::support::{Folder, routine};
use serde_json::{Value, json};

const CODE: &str = r#"#include <stdlib.h>
    void *lib_start(int);
    void lib_end(void *), lib_each(void (*)(int *), int *);
    double lib_noise(int *);
    static void grow(int *count) { ++*count; }
    static void release(SEXP handle) { free(R_ExternalPtrAddr(handle)); }
    SEXP noisy(void) { int seed = 0; return ScalarReal(lib_noise(&seed)); }
    SEXP counted(void) { int count = 1; lib_each(grow, &count); return allocVector(REALSXP, count); }
    SEXP started(void) {
        SEXP handle = R_MakeExternalPtr(lib_start(1), R_NilValue, R_NilValue);
        R_RegisterCFinalizer(handle, release);
        return handle;
    }
    SEXP ended(SEXP handle) { lib_end(R_ExternalPtrAddr(handle)); R_ClearExternalPtr(handle); return R_NilValue; }"#;

const MODELS: &str = r#"
    lib_noise = { effects = ["draws"] }
    lib_each = { calls = [1], effects = [] }
    lib_start = { released-by = "lib_end" }
    lib_end = { releases = true }"#;

#[test]
fn models_give_effects_callbacks_and_owners() {
    let folder = Folder::new();
    folder.c("code.c", CODE).write("models.toml", MODELS);
    let ran = folder.run(&["check", "code.c", "--models", "models.toml", "--format", "json"]);
    let report: Value = serde_json::from_str(&ran.out).unwrap();
    let effects = |name| ["usesRNG", "evaluatesR"].map(|key| routine(&report, name)["effects"][key].clone());
    assert_eq!((effects("noisy"), effects("counted")), ([json!(true), json!(false)], [json!(false), json!(false)]));
    assert_eq!(routine(&report, "counted")["returns"][0]["length"], ".n1");
    assert_eq!(routine(&report, "ended")["handles"][0]["pointer"]["deallocator"], "lib_end");
    let mut findings = report["diagnostics"].as_array().unwrap().iter();
    let mismatch = findings.find(|finding| finding["rule"] == "wrong-deallocator").unwrap();
    assert_eq!(mismatch["help"], "release it with `lib_end`");
}

#[test]
fn breaking_ties_at_random_uses_the_generator() {
    let code = "#include <R_ext/Utils.h>
        SEXP tie(void) { double row[] = {1, 1}; int one = 1, two = 2, at; R_max_col(row, &one, &two, &at, &one); return R_NilValue; }";
    assert_eq!(Folder::new().c("code.c", code).report("code.c", &[], 0)["routines"][0]["effects"]["usesRNG"], true);
}
