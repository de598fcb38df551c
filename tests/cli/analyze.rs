use crate::support::{ANSWER, EXAMPLE, Folder, each, routine};
use serde_json::json;

#[test]
fn the_example_is_analysed_completely() {
    let run = Folder::new().run(&["analyze", EXAMPLE]);
    assert_eq!((run.code, &*run.err), (Some(0), ""));
    assert!(run.out.contains("prob: as double) -> integer[length(prob), as.integer(n[[1]])]\n"), "{}", run.out);
}

#[test]
fn json_has_the_fixed_keys_and_paths_relative_to_the_package() {
    let report = Folder::new().report(EXAMPLE, &[], 0);
    assert_eq!(
        [&report["format"], &report["package"], &report["status"]],
        [&json!(1), &json!("sounding"), &json!("complete")]
    );
    let tally = routine(&report, "tally");
    assert_eq!(
        [&tally["interface"], &tally["file"], &tally["line"]],
        [&json!("Call"), &json!("src/tally.c"), &json!(4)]
    );
    assert_eq!(each(&tally["params"], "name"), ["n", "prob"]);
    assert_eq!(tally["returns"][0]["dim"], json!(["length(prob)", "as.integer(n[[1]])"]));
    assert_eq!(tally["aliases"], json!(["C_tally"]));
    assert_eq!(routine(&report, "rescale")["interface"], "External");
    assert_eq!(routine(&report, "smooth3").get("returns"), None);
}

#[test]
fn a_lone_file_lists_its_exported_sexp_functions_and_reaches_static_ones_by_name() {
    let folder = Folder::new();
    let code = "static SEXP hidden(void) { return ScalarReal(1); }\n\
                SEXP shown(void) { return hidden(); }\n\
                char *text(void) { return \"\"; }";
    folder.c("lone.c", code);
    assert_eq!(each(&folder.report("lone.c", &[], 0)["routines"], "name"), ["shown"]);
    assert_eq!(folder.run(&["analyze", "lone.c", "--routine", "hidden"]).out, "hidden() -> double[1]\n");
}

#[test]
fn flags_reach_clang() {
    let folder = Folder::new();
    folder.c("sized.c", "SEXP sized(void) { return allocVector(REALSXP, SIZE); }");
    assert_eq!(folder.run(&["analyze", "sized.c", "--", "-DSIZE=7"]).out, "sized() -> double[7]\n");
}

#[test]
fn without_debug_info_any_pointer_may_be_a_sexp() {
    let folder = Folder::new();
    let ir = "declare ptr @Rf_ScalarInteger(i32)\n\
              define ptr @answer() {\n %r = call ptr @Rf_ScalarInteger(i32 42)\n ret ptr %r\n}\n\
              define i32 @count() {\n ret i32 1\n}\n";
    folder.write("plain.ll", ir);
    assert_eq!(folder.run(&["analyze", "plain.ll"]).out, "answer() -> integer[1]\n");
    folder.run(&["analyze", "plain.ll", "--routine", "count"]).assert_refused(&["returns an integer, not SEXP"]);
}

#[test]
fn what_r_code_decides_is_unknown_but_complete() {
    let folder = Folder::new();
    folder.package("calls", "SEXP run(SEXP call, SEXP env) { return eval(call, env); }");
    let report = folder.report("calls", &[], 0);
    let run = routine(&report, "run");
    assert_eq!(run["status"], "analysed");
    let unknown = &run["returns"][0]["unknown"];
    assert_eq!(
        [&unknown["cause"], &unknown["file"], &unknown["line"]],
        [&json!("r-code"), &json!("src/code.c"), &json!(3)]
    );
}

#[test]
fn an_unknown_call_is_partial_until_a_model_says_what_it_returns() {
    let folder = Folder::new();
    folder.c("uses.c", "SEXP lib_zeros(int n);\nSEXP zeros(void) { return lib_zeros(3); }");
    let run = folder.run(&["analyze", "uses.c"]);
    assert_eq!(run.code, Some(3));
    assert!(
        run.out.contains("# partial: ") && run.out.contains("lib_zeros") && run.out.contains("uses.c:4"),
        "{}",
        run.out
    );
    assert!(run.err.contains("1 routine: 0 analysed, 1 partial, 0 failed"), "{}", run.err);

    folder.write("models.toml", "\u{feff}[lib_zeros]\r\nreturns-type = \"double\"\r\nlength-argument = 1\r\n");
    let run = folder.run(&["analyze", "uses.c", "--models", "models.toml"]);
    assert_eq!((run.code, &*run.out), (Some(0), "zeros() -> double[3]\n"));
}

#[test]
fn explanations_show_source_lines_and_name_the_packages_constants() {
    let out = Folder::new().run(&["analyze", EXAMPLE, "--routine", "deepest", "--explain"]).out;
    for phrase in
        ["src/depths.c:21: ", "| return ScalarInteger(best + 1);", "(case WANT_POSITION)", "WANT_POSITION = 2"]
    {
        assert!(out.contains(phrase), "no {phrase:?} in:\n{out}");
    }
}

#[test]
fn a_number_keeps_its_name_through_an_explanation() {
    let code = "int count(void);\nSEXP pair(void) {\n  int a = count(), b = count();\n  \
                SEXP out = PROTECT(allocVector(VECSXP, 2));\n  SET_VECTOR_ELT(out, 0, allocVector(INTSXP, a));\n  \
                SET_VECTOR_ELT(out, 1, allocVector(REALSXP, b));\n  UNPROTECT(1);\n  return out;\n}";
    let out = Folder::new().c("pair.c", code).run(&["analyze", "pair.c", "--explain"]).out;
    assert!(out.matches("double[.n2]").count() > 2 && !out.contains("double[.n1]"), "{out}");
}

#[test]
fn explanations_are_the_same_with_any_line_ending() {
    let folder = Folder::new();
    let explain = |ending| {
        folder.write("code.c", &["#include <Rinternals.h>", "", ANSWER, ""].join(ending));
        folder.run(&["analyze", "code.c", "--explain"]).out
    };
    let clean = explain("\n");
    assert!(clean.contains(ANSWER), "{clean}");
    assert_eq!([explain("\r\n"), explain("\r")], [clean.clone(), clean]);
}

#[test]
fn a_folder_its_src_folder_and_its_archive_give_one_report() {
    let folder = Folder::new();
    folder.package("my pâck", ANSWER).write("my pâck/DESCRIPTION", "Package: pack\nVersion: 1.2\n");
    folder.write("my pâck/NAMESPACE", "useDynLib(pack)\n");
    folder.archive("pack_1.2.tar.gz", "my pâck");
    let report = folder.report("my pâck", &["--explain"], 0);
    assert_eq!(routine(&report, "answer")["file"], "src/code.c");
    assert_eq!(folder.report("my pâck/src", &["--explain"], 0), report);
    assert_eq!(folder.report("pack_1.2.tar.gz", &["--explain"], 0), report);
}

#[test]
fn no_cache_leaves_none_and_changes_nothing() {
    let folder = Folder::new();
    let uncached = folder.report(EXAMPLE, &["--no-cache"], 0);
    assert!(!folder.path("cache").exists());
    assert_eq!(folder.report(EXAMPLE, &[], 0), uncached);
    assert!(folder.path("cache").exists());
    assert_eq!(folder.report(EXAMPLE, &["--jobs", "1"], 0), uncached);
}

#[test]
fn a_cached_report_follows_the_code_and_the_models() {
    let folder = Folder::new();
    let analyze = |count: u32, ty: &str| {
        folder.c("made.c", &format!("SEXP lib_make(int);\nSEXP made(void) {{ return lib_make({count}); }}"));
        folder.write("models.toml", &format!("[lib_make]\nreturns-type = \"{ty}\"\nlength-argument = 1\n"));
        folder.run(&["analyze", "made.c", "--models", "models.toml"]).out
    };
    for (count, ty) in [(1, "raw"), (1, "raw"), (2, "raw"), (2, "double"), (1, "raw")] {
        assert_eq!(analyze(count, ty), format!("made() -> {ty}[{count}]\n"));
    }
}

#[test]
fn a_compilation_database_gives_the_flags() {
    let folder = Folder::new();
    folder.package("sized", "SEXP sized(void) { return allocVector(REALSXP, SIZE); }");
    let entry = json!({"directory": folder.path("sized/src"), "file": "code.c", "command": "cc -DSIZE=5 -c code.c"});
    folder.write("commands.json", &json!([entry]).to_string());
    let report = folder.report("sized", &["--compile-commands", "commands.json"], 0);
    assert_eq!(routine(&report, "sized")["returns"][0]["length"], "5");
}
