//! The lines and functions that findings and explanations name.

use crate::support::{Folder, each, routine};
use serde_json::Value;

fn findings(folder: &Folder, path: &str) -> Value {
    let run = folder.run(&["check", path, "--format", "json"]);
    serde_json::from_str::<Value>(&run.out).expect(&run.err)["diagnostics"].take()
}

#[test]
fn an_explanation_names_the_return_statement() {
    let folder = Folder::new();
    folder.c(
        "a.c",
        "SEXP after_switch(SEXP x) {
            SEXP r;
            switch (TYPEOF(x)) {
            case INTSXP: r = allocVector(REALSXP, 1);
                break;
            default: r = allocVector(CPLXSXP, 1);
            }
            return r; // one
        }
        SEXP several(SEXP x, SEXP y) {
            if (isNull(x))
                return y; // two
            for (int i = 0; i < LENGTH(x); i++) {
                SEXP made = allocVector(INTSXP, 2);
                if (INTEGER(x)[i])
                    return made; // three
            }
            SEXP r = R_GlobalEnv;
            if (isNull(y))
                r = allocVector(RAWSXP, 1);
            return r; // four
        }",
    );
    for (name, expected) in [("after_switch", &["one", "one"][..]), ("several", &["four", "four", "three", "two"])] {
        let report = folder.report("a.c", &["--routine", name, "--explain"], 0);
        let steps = routine(&report, name)["explanation"].as_array().unwrap().iter().filter(|step| step["depth"] == 0);
        let mut marks: Vec<_> = steps.filter_map(|step| step["source"].as_str()?.rsplit("// ").next()).collect();
        marks.sort();
        assert_eq!(marks, expected);
    }
}

#[test]
fn a_finding_on_a_result_is_at_its_return_statement() {
    let folder = Folder::new();
    folder.c(
        "a.c",
        "SEXP nothing(SEXP x) {
            if (isNull(x))
                return NULL; // one
            return x;
        }
        SEXP string(SEXP x) {
            int n = LENGTH(x);
            if (n > 1) {
                SEXP made = mkChar(\"a\");
                return made; // two
            }
            return x;
        }",
    );
    let found = findings(&folder, "a.c");
    let marks: Vec<_> = each(&found, "source").iter().filter_map(|line| line.rsplit("// ").next()).collect();
    assert_eq!(marks, ["one", "two"]);
}

#[test]
fn each_place_has_the_function_that_it_lies_in() {
    let folder = Folder::new();
    folder.package(
        "pk",
        "static double first(SEXP x) { return REAL(x)[0]; }
        SEXP entry(SEXP x) { return ScalarReal(first(allocVector(INTSXP, 1))); }",
    );
    folder.write(
        "pk/src/more.cpp",
        "#include <Rinternals.h>
        namespace geo { template <class T> T at(SEXP x) { return REAL(x)[0]; } }
        extern \"C\" SEXP method(SEXP x) { return Rf_ScalarReal(geo::at<double>(Rf_allocVector(INTSXP, 1))); }",
    );
    folder.write(
        "pk/R/code.R",
        "outer <- function(x) {
          inner <- function() .Call('entry')
          lapply(x, FUN = function(y) .Call('entry'))
        }
        setMethod('show', 'Grid', function(object) .Call('entry'))
        Grid <- R6Class('Grid', public = list(size = function() .Call('entry')))",
    );
    let found = findings(&folder, "pk");
    assert_eq!(each(&found, "function"), ["inner", "outer", "show", "size", "first", "geo::at"]);
    assert_eq!(each(&found[0]["related"], "function"), ["entry"]);
    assert!(each(&found[4]["related"], "function").iter().all(|name| *name == "entry"));

    let sarif: Value = serde_json::from_str(&folder.run(&["check", "pk", "--format", "sarif"]).out).unwrap();
    let result = &sarif["runs"][0]["results"][4];
    assert_eq!(each(&result["locations"][0]["logicalLocations"], "name"), ["first", "entry"]);
    assert_eq!(each(&result["relatedLocations"][0]["logicalLocations"], "name"), ["entry"]);
}
