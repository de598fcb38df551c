//! OpenMP's constructs, which clang compiles as if they weren't there.

use crate::support::{Folder, routine};

const CODE: &str = r#"
#include <omp.h>
#define PRAGMA(text) _Pragma(#text)
#define COUNT(n) PRAGMA(omp parallel reduction(+:n)) n += 1;
static int calls, mine;
#pragma omp threadprivate(mine)
static void count(int *n) {
#pragma omp atomic
    *n += 1;
}
SEXP reduced(void) {
    int n = 0;
#pragma omp parallel reduction(+:n)
    n += 1;
    return allocVector(RAWSXP, n);
}
SEXP copied(SEXP x) {
    int n = LENGTH(x), k = 0;
#pragma omp parallel for firstprivate(k)
    for (int i = 0; i < n; i++) k++;
    return allocVector(RAWSXP, k);
}
SEXP counter(void) {
    int i = 0;
#pragma omp parallel for
    for (i = 0; i < 5; i++) {
    }
    return allocVector(RAWSXP, i);
}
SEXP array(void) {
    int sizes[2] = {1, 1};
#pragma omp parallel for private(sizes)
    for (int i = 0; i < 2; i++)
        sizes[i] = 7;
    return allocVector(RAWSXP, sizes[0]);
}
SEXP in_callee(void) {
    int n = 0;
#pragma omp parallel
    count(&n);
    return allocVector(RAWSXP, n);
}
SEXP in_macro(void) { int n = 0; COUNT(n) return allocVector(RAWSXP, n); }
SEXP in_task(void) {
    int n = 1;
#pragma omp task
    n = 2;
    return allocVector(RAWSXP, n);
}
SEXP in_turn(void) {
#pragma omp parallel sections
    {
#pragma omp section
#pragma omp critical
        calls = 1;
#pragma omp section
#pragma omp critical
        calls = 2;
    }
    return allocVector(RAWSXP, calls);
}
static void note_call(void) { calls++; }
SEXP called_in_turn(void) {
    calls = 0;
#pragma omp parallel
#pragma omp critical
    note_call();
    return allocVector(RAWSXP, calls);
}
SEXP per_thread(void) {
    mine = 0;
#pragma omp parallel for
    for (int i = 0; i < 4; i++) mine++;
    return allocVector(RAWSXP, mine);
}
SEXP untouched(SEXP x) {
    int i, n = LENGTH(x);
    SEXP out = allocVector(REALSXP, n);
    double *values = REAL(out);
#pragma omp parallel for private(i) firstprivate(n)
    for (i = 0; i <= n; i++)
        values[i] = 0;
    return allocVector(RAWSXP, n);
}"#;

#[test]
fn what_threads_may_change_is_unknown_and_the_rest_is_still_read() {
    let folder = Folder::new();
    folder.package("one", CODE).write("one/src/Makevars", "PKG_CFLAGS = $(SHLIB_OPENMP_CFLAGS)");
    let report = folder.report("one", &[], 0);
    for found in report["routines"].as_array().unwrap().iter().filter(|found| found["name"] != "untouched") {
        let shape = &found["returns"][0];
        assert!(shape["type"] == "raw" && shape["length"].as_str().is_none_or(|it| it.starts_with(".n")), "{found}");
    }
    assert_eq!(routine(&report, "untouched")["returns"][0]["length"], "length(x)");
    assert!(folder.run(&["check", "one"]).out.contains("index-out-of-range"));

    // Without the flag, GCC ignores the directives too.
    let report = folder.write("one/src/Makevars", "").report("one", &[], 0);
    assert_eq!(routine(&report, "reduced")["returns"][0]["length"], "1");
}

#[test]
fn so_is_what_a_function_of_another_file_writes_in_turn() {
    let code = "extern int total;
        void add(void);
        SEXP counted(void) {
            total = 0;
        #pragma omp parallel
        #pragma omp critical
            add();
            return allocVector(RAWSXP, total);
        }";
    let folder = Folder::new();
    folder.package("one", code).write("one/src/Makevars", "PKG_CFLAGS = $(SHLIB_OPENMP_CFLAGS)");
    folder.write("one/src/add.c", "int total;\nvoid add(void) { total++; }\n");
    let report: serde_json::Value =
        serde_json::from_str(&folder.run(&["analyze", "one", "--format", "json"]).out).unwrap();
    assert_eq!(routine(&report, "counted")["returns"][0]["length"], ".n1");
}

#[test]
fn a_race_in_a_call_that_is_summarised_resizes_nothing() {
    let code = "static int *cells, filled;
        static void note(int *cell) { *cell = filled++; }
        static void fill(int depth) {
        #pragma omp parallel
        #pragma omp critical
            note(cells);
            if (depth > 0) fill(depth - 1);
        }
        SEXP shortened(SEXP x) { SETLENGTH(x, 0); return x; }
        SEXP filled_in(SEXP depth) {
            SEXP ans = allocVector(INTSXP, 4);
            cells = INTEGER(ans);
            fill(asInteger(depth));
            return ans;
        }";
    let folder = Folder::new();
    folder.package("one", code).write("one/src/Makevars", "PKG_CFLAGS = $(SHLIB_OPENMP_CFLAGS)");
    assert_eq!(routine(&folder.report("one", &[], 0), "filled_in")["returns"][0]["length"], "4");
}
