//! Every function is checked, whether or not a routine's run comes to it.

use crate::support::{Folder, each};
use serde_json::{Value, json};
use sextant_check::Severity;
use sextant_driver::findings_summary;

const HEADERS: &str = "#include <R.h>\n#include <Rinternals.h>\n#include <R_ext/Rdynload.h>\n#include <R_ext/Applic.h>\n\
    #include <R_ext/Altrep.h>\n#include <setjmp.h>\n#include <stdlib.h>\n\
    #define BAD { SEXP o = Rf_allocVector(INTSXP, 1); REAL(o)[0] = 1; Rf_PrintValue(o); }\n";

fn checked(folder: &Folder, path: &str, more: &[&str]) -> Value {
    let run = folder.run(&[&["check", path, "--format", "json"], more].concat());
    serde_json::from_str(&run.out).expect(&run.err)
}

/// A line that ends in `//~ RULE ROUTINE` gets one error or warning, and no other line gets any. `-` is no routine.
#[track_caller]
fn assert_findings(file: &str, code: &str) -> Value {
    let (folder, code) = (Folder::new(), format!("{HEADERS}{code}\n"));
    let report = checked(folder.write(file, &code), file, &[]);
    let marked =
        code.lines().zip(1..).filter_map(|(text, line)| Some(format!("{line} {}", text.split_once("//~ ")?.1)));
    let grave = report["diagnostics"].as_array().unwrap().iter().filter(|it| it["severity"] != "note");
    let name = |value: &Value| value.as_str().unwrap_or("-").to_owned();
    let found = grave.map(|it| format!("{} {} {}", it["line"], name(&it["rule"]), name(&it["routine"])));
    assert_eq!(found.collect::<Vec<_>>(), marked.collect::<Vec<_>>());
    assert!(report["check"]["complete"] == true, "{}", report["check"]);
    assert_eq!(report["check"]["functions"], report["check"]["functionsChecked"]);
    report
}

fn repeated(count: usize, line: impl Fn(usize) -> String) -> String {
    (0..count).map(|index| line(index) + "\n").collect()
}

#[test]
fn what_a_library_or_r_calls_back_is_checked() {
    let report = assert_findings(
        "a.c",
        "static double cost(int n, double *p, void *data) { BAD return p[0]; } //~ wrong-type fit
        SEXP fit(void) { double from = 0, to, least; int fail, count;
            nmmin(1, &from, &to, &least, cost, &fail, 0, 1e-8, NULL, 1, .5, 2, 0, &count, 9); return ScalarReal(least); }
        static int order(const void *a, const void *b) { BAD return 0; } //~ wrong-type sort
        SEXP sort(void) { double x[] = {2, 1}; qsort(x, 2, sizeof *x, order); return ScalarReal(*x); }
        void F77_SUB(report)(int *n) { BAD } //~ wrong-type -
        static void finish(SEXP p) { *(int *) R_ExternalPtrAddr(p) = 0; BAD } //~ wrong-type handle
        SEXP handle(void) { SEXP p = R_MakeExternalPtr(0, R_NilValue, R_NilValue); R_RegisterCFinalizer(p, finish); return p; }
        static R_xlen_t size(SEXP x) { BAD return 1; } //~ wrong-type -
        static SEXP zeros(int n) { SEXP o = allocVector(REALSXP, n);
            for (int i = 0; i <= n; i++) REAL(o)[i] = 0; //~ index-out-of-range -
            return o; }
        void R_init_a(DllInfo *dll) { R_set_altrep_Length_method(R_make_altreal_class(\"c\", \"a\", dll), size);
            R_RegisterCCallable(\"a\", \"zeros\", (DL_FUNC) zeros); }",
    );
    let findings = report["diagnostics"].as_array().unwrap();
    assert_eq!(each(&report["diagnostics"], "function"), ["cost", "order", "report_", "finish", "size", "zeros"]);
    assert!(each(&findings[0]["related"], "message").contains(&"`cost` may be called from here"));
    assert_eq!(findings[5]["label"], "the index reaches n, but the length is n");
}

#[test]
fn code_that_runs_as_the_package_loads_is_checked_without_what_loading_leaves() {
    assert_findings(
        "a.c",
        "static int is_ready; static SEXP kept;
        static void prepare(void) { if (!is_ready) { is_ready = 1; BAD } } //~ wrong-type -
        static void keep(void) { if (kept) INTEGER(kept)[0] = 1; kept = allocVector(REALSXP, 1); } //~ unpreserved-object -
        SEXP get(void) { return ScalarInteger(is_ready); }
        void R_init_a(DllInfo *dll) { prepare(); keep(); BAD } //~ wrong-type -
        void R_unload_a(DllInfo *dll) { BAD } //~ wrong-type -",
    );
}

#[test]
fn the_way_to_an_error_is_checked_with_what_its_callers_know() {
    assert_findings(
        "a.c",
        "#define STRING(x) if (!isString(x)) error(\"no string\")
        SEXP own(SEXP x) { STRING(x); if (LENGTH(x) > 1) error(\"%s\", CHAR(x)); return x; } //~ string-kind own
        static void test(SEXP x) { if (LENGTH(x) > 1) error(\"%s\", CHAR(x)); } //~ string-kind helped
        SEXP helped(SEXP x) { STRING(x); test(x); return x; }
        static void NORET stop(SEXP x) { error(\"%s\", CHAR(x)); } //~ string-kind stopped
        SEXP stopped(SEXP x) { STRING(x); if (LENGTH(x) > 1) stop(x); return x; }
        SEXP never(SEXP x) { STRING(x); error(\"%f\", REAL(x)[0]); } //~ wrong-type never
        SEXP shared(SEXP x) { STRING(x); if (LENGTH(x) == 1) goto fail; if (LENGTH(x) == 3) { Rprintf(\"3\"); goto fail; }
            return x; fail: error(\"%f\", REAL(x)[0]); } //~ wrong-type shared
        SEXP listed(SEXP x) { if (LENGTH(x) > 3) { for (int i = 0; i < LENGTH(x); i++) Rprintf(\"%d\", i);
            BAD error(\"long\"); } return x; } //~ wrong-type listed
        static jmp_buf back;
        SEXP jumped(SEXP x) { if (setjmp(back)) { BAD error(\"back\"); } PrintValue(x); return x; } //~ wrong-type jumped
        SEXP sound(SEXP x) { STRING(x); if (LENGTH(x) > 1) error(\"%s\", CHAR(STRING_ELT(x, 1))); return x; }",
    );
}

#[test]
fn handlers_methods_and_constructors_of_globals_are_checked() {
    assert_findings(
        "a.cpp",
        "void risky();
        extern \"C\" SEXP raised(SEXP x) { SEXP o = Rf_ScalarInteger(1);
            try { risky(); } catch (...) { double value = REAL(o)[0]; //~ wrong-type raised
            Rf_error(\"%f\", value); } return o; } //~ skipped-destructor raised
        extern \"C\" SEXP thrown(SEXP x) { try { risky(); } catch (int) { BAD throw; } return x; } //~ wrong-type thrown
        struct Base { virtual void run() { BAD } }; //~ wrong-type made
        void take(Base *);
        extern \"C\" SEXP made() { take(new Base); return R_NilValue; }
        struct Global { Global() { BAD } } global; //~ wrong-type -",
    );
}

#[test]
fn what_lies_past_a_budget_or_a_depth_is_checked() {
    let show =
        "static void show(SEXP x, int k) { for (int i = 0; i < LENGTH(x); i++) if (REAL(x)[i] > k) Rprintf(\"+\"); }";
    let (calls, chain) = (
        repeated(1000, |k| format!("show(x, {k});")),
        repeated(80, |k| format!("static void step{}(void) {{ step{k}(); Rprintf(\".\"); }}", k + 1)),
    );
    let tests = repeated(600, |k| format!("if (asInteger(y) == {k}) error(\"%s\", CHAR(asChar(y)));"));
    let loops = repeated(1500, |k| format!("for (int i = 0; i < n; i++) if (INTEGER(x)[i] == {k}) Rprintf(\"+\");"));
    assert_findings(
        "a.c",
        &format!(
            "{show}
            static void last(SEXP y) {{ if (asInteger(y) == 3) BAD }} //~ wrong-type many
            static void fill(SEXP o) {{ REAL(o)[0] = 1; }} //~ wrong-type many
            static void work(SEXP x, SEXP y) {{ {calls} last(y); fill(allocVector(INTSXP, 1)); }}
            SEXP many(SEXP x, SEXP y) {{ work(x, y); return R_NilValue; }}
            static void step0(void) {{ BAD }} //~ wrong-type deep
            {chain} SEXP deep(void) {{ step80(); return R_NilValue; }}
            static void again(int depth) {{ if (depth == 5) BAD else again(depth + 1); Rprintf(\".\"); }} //~ wrong-type recursive
            SEXP recursive(void) {{ again(0); return R_NilValue; }}
            SEXP strict(SEXP x, SEXP y) {{ if (!isString(x)) error(\"no string\"); {tests}
                if (LENGTH(x) > 1) error(\"%s\", CHAR(x)); //~ string-kind strict
                return x; }}
            SEXP lengthy(SEXP x) {{ int n = LENGTH(x); {loops}
                return mkChar(\"done\"); }} //~ returned-charsxp lengthy"
        ),
    );
}

#[test]
fn costly_loops_leave_the_rest_of_a_function_its_steps() {
    let (row, nest) = (
        repeated(30, |_| "for (int i = 0; i < 290; i++) p[i] += i * i + p[i + 1];".into()),
        repeated(30, |k| format!("for (int i{k} = 0; i{k} < p[{k}]; i{k}++) {{ x = CDR(x);")) + &"}".repeat(30),
    );
    assert_findings(
        "a.c",
        &format!(
            "static void fill(SEXP x) {{ SEXP o = allocVector(INTSXP, 10000); int *p = INTEGER(o);
                for (int i = 0; i < 100; i++) for (int j = 0; j < 100; j++) p[100 * i + j] = i + j;
                {row} {nest} REAL(o)[0] = LENGTH(x); }} //~ wrong-type -
            void *hook = fill;
            SEXP routine(void) {{ return R_NilValue; }}"
        ),
    );
}

#[test]
fn numerical_code_is_checked_where_a_rule_has_something_to_go_by() {
    assert_findings(
        "a.c",
        "double total(int n, double *x) { double sum; for (int i = 0; i < n; i++) sum += x[i];
            return sum; } //~ unassigned-variable -
        void smooth(double *x, int n) { double *work = (double *) R_alloc(n, sizeof(double));
            for (int i = 0; i <= n; i++) work[i] = 0.5 * i; //~ index-out-of-range -
            x[0] = work[0]; }
        int share(int n) { return n == 0 ? 7 / n : 1; } //~ division-by-zero -
        SEXP routine(void) { return R_NilValue; }",
    );
}

#[test]
fn a_helper_is_not_blamed_for_what_its_callers_may_see_to() {
    let report = assert_findings(
        "a.c",
        "double first(SEXP x) { return REAL(x)[0]; }
        double typed(SEXP x, SEXP y) { if (!isReal(x) || !isReal(y)) error(\"no\"); return REAL(y)[LENGTH(x) - 1]; }
        const char *text(SEXP s) { return CHAR(s); }
        const char *either(SEXP s) { if (TYPEOF(s) != CHARSXP) s = STRING_ELT(s, 0); return CHAR(s); }
        void clear(SEXP x) { INTEGER(x)[0] = 0; setAttrib(x, R_NamesSymbol, R_NilValue); }
        static SEXP room(int n) { return n ? allocVector(REALSXP, n) : NULL; }
        static SEXP name(SEXP x, R_xlen_t i) { return i < XLENGTH(x) ? STRING_ELT(x, i) : NA_STRING; }
        int pick(int kind) { int size; switch (kind) { case 1: size = LENGTH(R_NilValue); break; case 2: size = 8; } return size; }
        int address(SEXP p) { return *(int *) R_ExternalPtrAddr(p); }
        void both(SEXP x, int *flag) { int is_real = *flag; SEXP o;
            if (x == NULL || is_real) { Rprintf(\"real\"); o = allocVector(REALSXP, 1); } else o = allocVector(INTSXP, 1);
            PrintValue(o); if (x == NULL || is_real) REAL(o)[0] = 1; else INTEGER(o)[0] = 1; PrintValue(o); }
        double loose(SEXP x) { if (!isNumeric(x)) error(\"no\"); return REAL(x)[0]; } //~ loose-guard -
        void *table[] = {first, typed, text, either, clear, room, name, address, both, loose};
        SEXP routine(void) { return R_NilValue; }",
    );
    assert_eq!(each(&report["diagnostics"], "rule"), ["loose-guard"]);
}

#[test]
fn a_fault_that_a_routine_shows_is_not_reported_again() {
    assert_findings(
        "a.c",
        "static void helper(int both) { BAD //~ wrong-type only
            if (both) PrintValue(ScalarInteger(both)); }
        SEXP only(void) { helper(0); return R_NilValue; }
        static double loose(SEXP x, int shows) { if (!isNumeric(x)) error(\"no\"); if (shows) PrintValue(x); return *REAL(x); }
        SEXP careful(void) { return ScalarReal(loose(ScalarReal(1), 0)); }",
    );
}

#[test]
fn the_share_counts_each_of_the_packages_own_functions_once() {
    let folder = Folder::new();
    let header = "static inline int twice(int n) { return 2 * n; }";
    folder.package("pkg", "#include \"own.h\"\nSEXP a(void) { return ScalarInteger(twice(1)); }");
    folder.write("pkg/src/own.h", header).c(
        "pkg/src/more.cpp",
        "#include <vector>\n#include \"own.h\"\nstd::vector<int> all(3);\n\
         extern \"C\" SEXP b(void) { all.push_back(twice(2)); return R_NilValue; }",
    );
    folder.c("pkg/src/other.c", "#include \"own.h\"\nint c(int n) { return twice(n); }");
    // `twice` has one symbol in C and another in C++.
    let run = folder.run(&["check", "pkg"]);
    assert!(run.code == Some(0) && run.err.contains("5 of 5 functions checked (100%)"), "{}", run.err);
    assert!(folder.run(&["check", "pkg", "--format", "html"]).out.contains("5 of 5 functions checked"));
    let log: Value = serde_json::from_str(&folder.run(&["check", "pkg", "--format", "sarif"]).out).unwrap();
    assert_eq!(log["runs"][0]["properties"]["functionsChecked"], 5);
}

#[test]
fn what_is_not_checked_is_named_with_its_place_and_the_reason() {
    let summary = |check: Value| {
        let report = json!({"format": 1, "package": "pkg", "routines": [], "diagnostics": [], "check": check});
        findings_summary(&serde_json::from_value(report).unwrap(), Severity::Note).join("\n")
    };
    let unchecked = json!([{"function": "walk", "file": "src/a.c", "line": 7, "reason": "it is long"}]);
    let text = summary(json!({"functions": 3000, "functionsChecked": 2999, "unchecked": unchecked}));
    assert!(text.starts_with("not checked in full: `walk` (src/a.c:7): it is long"), "{text}");
    assert!(text.ends_with("2999 of 3000 functions checked (99.9%)"), "{text}");
    let older = summary(json!({"unchecked": [{"routine": "fit", "reason": "it is long"}]}));
    assert!(older.contains("`fit`: it is long") && !older.contains('%'), "{older}");
}

#[test]
fn results_are_the_same_for_any_jobs_and_after_an_edit() {
    let folder = Folder::new();
    let maker = |ty| format!("SEXP make(void) {{ return allocVector({ty}, 0); }}");
    let users = repeated(6, |k| format!("void use{k}(void) {{ Rprintf(\"%p\", REAL(make())); }}"));
    folder.package("pkg", &maker("REALSXP")).c("pkg/src/users.c", &format!("SEXP make(void);\n{users}"));
    assert_eq!(checked(&folder, "pkg", &[])["diagnostics"], Value::Array(Vec::new()));
    let edited = checked(folder.package("pkg", &maker("INTSXP")), "pkg", &["--jobs", "3"]);
    assert_eq!(each(&edited["diagnostics"], "rule"), ["wrong-type"; 6]);
    assert_eq!(edited, checked(&folder, "pkg", &["--jobs", "1", "--no-cache"]));
}
