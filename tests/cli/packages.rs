use crate::support::{ANSWER, Folder, each, routine};
use serde_json::{Value, json};

fn listing(report: &Value) -> Vec<String> {
    let routines = &report["routines"];
    let pairs = each(routines, "name").into_iter().zip(each(routines, "interface"));
    let mut listing: Vec<String> = pairs.map(|(name, interface)| format!("{name} {interface}")).collect();
    listing.sort();
    listing
}

const FORTRAN: &str = "      subroutine solve(x)\n      end\n";

#[test]
fn a_table_may_register_a_function_of_r() {
    let folder = Folder::new();
    let code = r#"
        static const R_CallMethodDef calls[] = {{"boxed", (DL_FUNC) Rf_list1, 1}, {"run", (DL_FUNC) Rf_eval, 2}, {0}};
        void R_init_direct(DllInfo *dll) { R_registerRoutines(dll, NULL, calls, NULL, NULL); }"#;
    let report = folder.package("direct", code).report("direct", &[], 0);
    assert_eq!(routine(&report, "boxed")["returns"][0]["type"], "pairlist");
    assert_eq!(each(&report["routines"], "status"), ["analysed"; 2]);
}

#[test]
fn a_listed_routine_whose_file_fails_is_not_taken_for_one_without_a_result() {
    let folder = Folder::new();
    folder.package("torn", ANSWER).write("torn/NAMESPACE", "useDynLib(torn, answer, lost)");
    let report = folder.c("torn/src/lost.c", "SEXP lost(").write("torn/src/solve.f", FORTRAN).report("torn", &[], 3);
    assert_eq!(listing(&report), ["answer Call", "lost Call"]);
    assert_eq!(routine(&report, "lost")["status"], "failed");
}

#[test]
fn a_table_lists_all_interfaces_under_their_r_names() {
    let folder = Folder::new();
    let code = r#"
        static SEXP do_answer(void) { return ScalarInteger(42); }
        static SEXP first(SEXP args) { return CADR(args); }
        SEXP helper(void) { return R_NilValue; }
        static void fill(double *x) { *x = 1; }
        void solve_(double *x);
        static const R_CallMethodDef calls[] = {{"answer", (DL_FUNC) do_answer, 0}, {0}};
        static const R_ExternalMethodDef externals[] = {{"first", (DL_FUNC) first, -1}, {0}};
        static const R_CMethodDef plain[] = {{"fill", (DL_FUNC) fill, 1}, {0}};
        static const R_FortranMethodDef fortran[] = {{"solve", (DL_FUNC) solve_, 1}, {0}};
        void R_init_tabled(DllInfo *dll) { R_registerRoutines(dll, plain, calls, fortran, externals); }"#;
    folder.package("tabled", code).write("tabled/src/solve.f", FORTRAN);
    let report = folder.report("tabled", &[], 0);
    assert_eq!(listing(&report), ["answer Call", "fill C", "first External", "solve Fortran"]);
    assert_eq!(routine(&report, "answer")["symbol"], "do_answer");
    assert_eq!(each(&folder.report("tabled", &["--routine", "do_answer"], 0)["routines"], "name"), ["answer"]);
}

#[test]
fn a_table_that_cannot_be_read_is_partial_and_exported_functions_stand_in() {
    let folder = Folder::new();
    let table = r#"
        char *getenv(const char *);
        void R_init_vague(DllInfo *dll) {
            R_CallMethodDef calls[] = {{getenv("NAME"), (DL_FUNC) answer, 0}, {0}};
            R_registerRoutines(dll, NULL, calls, NULL, NULL);
        }"#;
    let report = folder.package("vague", &format!("{ANSWER}{table}")).report("vague", &[], 3);
    assert_eq!(each(&report["problems"], "kind"), ["unread-table"]);
    assert_eq!(listing(&report), ["answer Call"]);
}

#[test]
fn without_a_table_the_namespace_and_the_r_code_tell_the_interfaces() {
    let folder = Folder::new();
    let code = "SEXP answer(void) { return ScalarInteger(42); }\n\
                SEXP first(SEXP args) { return CADR(args); }\n\
                SEXP second(SEXP call, SEXP op, SEXP args, SEXP env) { return CADDR(args); }\n\
                void fill(double *x) { *x = 1; }\n\
                void clear(double *x) { *x = 0; }\n\
                void helper(double *x) { *x = 2; }";
    let r = "a <- function(x) .External(C_head, x)\n\
             b <- function(x, y) .External2(\"second\", x, y)\n\
             c <- function(x) .C(\"fill\", x, PACKAGE = \"bare\")\n\
             d <- function(x) .Fortran(\"solve\", x)\n\
             e <- function(x, f) list(.Call(\"elsewhere\", x, PACKAGE = \"other\"), .Call(f, x))\n";
    folder.package("bare", code).write("bare/R/bare.R", r).write("bare/src/solve.f", FORTRAN);
    folder.write("bare/NAMESPACE", "useDynLib(bare, head = first, clear, .fixes = \"C_\")\n");
    let report = folder.report("bare", &[], 0);
    let expected = ["answer Call", "clear C", "fill C", "first External", "second External2", "solve Fortran"];
    assert_eq!(listing(&report), expected);
    assert_eq!(routine(&report, "first")["aliases"], json!(["C_head"]));
    assert_eq!(each(&folder.report("bare", &["--routine", "C_head"], 0)["routines"], "name"), ["first"]);
}

#[test]
fn a_file_that_does_not_compile_costs_only_its_own_routines() {
    let folder = Folder::new();
    let table = r#"
        SEXP lost(void);
        static const R_CallMethodDef calls[] = {{"answer", (DL_FUNC) answer, 0}, {"lost", (DL_FUNC) lost, 0}, {0}};
        void R_init_half(DllInfo *dll) { R_registerRoutines(dll, NULL, calls, NULL, NULL); }"#;
    folder.package("half", &format!("{ANSWER}{table}")).c("half/src/lost.c", "SEXP lost(void) { return nothing; }");
    let report = folder.report("half", &[], 3);
    assert_eq!(report["status"], "partial");
    assert_eq!(each(&report["routines"], "status"), ["analysed", "failed"]);
    let lost = routine(&report, "lost");
    assert_eq!(
        lost["returns"],
        json!([{"unknown": {"cause": "unknown-call", "reason": lost["reason"], "function": "lost"}}])
    );
    assert_eq!(each(&report["problems"], "kind"), ["file-failed"]);
    assert_eq!(each(&report["problems"], "file"), ["src/lost.c"]);
    assert_eq!(folder.report("half", &["--routine", "answer"], 0)["status"], "complete");
    assert_eq!(folder.report("half", &["--routine", "lost"], 1)["status"], "failed");
}

#[test]
fn a_registered_routine_that_returns_void_fails_alone() {
    let folder = Folder::new();
    let table = r#"
        void quiet(void) {}
        static const R_CallMethodDef calls[] = {{"answer", (DL_FUNC) answer, 0}, {"quiet", (DL_FUNC) quiet, 0}, {0}};
        void R_init_mixed(DllInfo *dll) { R_registerRoutines(dll, NULL, calls, NULL, NULL); }"#;
    folder.package("mixed", &format!("{ANSWER}{table}"));
    let report = folder.report("mixed", &[], 3);
    assert_eq!(each(&report["routines"], "status"), ["analysed", "failed"]);
    assert!(each(&report["routines"], "reason")[1].contains("returns void, not SEXP"));
}

#[test]
fn configure_runs_only_when_allowed_and_never_in_the_sources() {
    let folder = Folder::new();
    folder.package("set", ANSWER).script("set/configure", "echo '#define SIZE 4' >src/config.h");
    folder.c("set/src/sized.c", "#include \"config.h\"\nSEXP sized(void) { return allocVector(REALSXP, SIZE); }");
    let skipped = folder.report("set", &[], 3);
    assert_eq!(each(&skipped["problems"], "kind"), ["configure-skipped", "file-failed"]);
    assert!(each(&skipped["problems"], "message")[1].contains("--run-configure"));

    let configured = folder.report("set", &["--run-configure"], 0);
    assert_eq!(routine(&configured, "sized")["returns"][0]["length"], "4");
    assert_eq!(routine(&configured, "sized")["file"], "src/sized.c");
    assert!(!folder.path("set/src/config.h").exists());
}

#[test]
fn a_package_of_r_alone_is_complete_and_says_so() {
    let folder = Folder::new();
    folder.write("pure/DESCRIPTION", "Package: pure\nVersion: 1.0\n").write("pure/R/pure.R", "f <- function() 1\n");
    assert_eq!(each(&folder.report("pure", &[], 0)["problems"], "kind"), ["no-native-code"]);
    folder.write("pure/NAMESPACE", "useDynLib(pure)\n");
    assert_eq!(folder.report("pure", &[], 1)["status"], "failed");
}

#[test]
fn static_functions_that_share_a_name_are_told_apart_by_file() {
    let folder = Folder::new();
    folder.package("twins", "static SEXP make(void) { return ScalarInteger(1); }\nSEXP one(void) { return make(); }");
    folder.c("twins/src/two.c", "static SEXP make(void) { return ScalarReal(2); }\nSEXP two(void) { return make(); }");
    folder.run(&["analyze", "twins", "--routine", "make"]).assert_refused(&["make@src/code.c, make@src/two.c"]);
    assert_eq!(folder.run(&["analyze", "twins", "--routine", "make@src/two.c"]).out, "make@src/two.c() -> double[1]\n");
    assert_eq!(folder.report("twins", &[], 0)["functions"]["one"]["calls"], json!(["make@src/code.c"]));
}

#[test]
fn a_listed_symbol_may_be_defined_with_an_underscore() {
    let folder = Folder::new();
    folder.package("spelt", "SEXP answer_(void) { return ScalarInteger(42); }");
    folder.write("spelt/NAMESPACE", "useDynLib(spelt, answer)\n");
    let report = folder.report("spelt", &[], 0);
    assert_eq!([each(&report["routines"], "name"), each(&report["routines"], "symbol")], [["answer"], ["answer_"]]);
}
