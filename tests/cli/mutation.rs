//! An argument that is listed neither under `mutates` nor under `mayMutate` is not changed.

use crate::support::{Folder, routine};
use serde_json::Value;

/// Each routine's line ends with what it is seen to change, a bar, and what it may.
const IN_C: &str = r#"#include <R.h>
#include <R_ext/BLAS.h>
#include <R_ext/Utils.h>
#include <string.h>
void elsewhere(double *), F77_NAME(work)(double *);
struct view { double *data; int size; };
static double *kept;
static void halve(double *p, int n) { for (int i = 0; i < n; i++) p[i] /= 2; }
static void halve_view(struct view *v) { for (int i = 0; i < v->size; i++) v->data[i] /= 2; }
static double total(const double *p, int n) { double s = 0; for (int i = 0; i < n; i++) s += p[i]; return s; }
SEXP reads(SEXP x) { return ScalarReal(total(REAL(x), LENGTH(x))); } // |
SEXP sorts(SEXP x, SEXP n) { R_rsort(REAL(x), asInteger(n)); return R_NilValue; } // x |
SEXP adds(SEXP x, SEXP y) { int n = LENGTH(x), one = 1; double a = 2; F77_CALL(daxpy)(&n, &a, REAL(x), &one, REAL(y), &one); return y; } // y |
SEXP each(SEXP x) { for (int i = 0; i < LENGTH(x); i++) REAL(VECTOR_ELT(x, i))[0] = 4; return R_NilValue; } // x[[i]] |
SEXP cells(SEXP x, SEXP y) { for (SEXP c = x; c != R_NilValue; c = CDR(c)) REAL(CAR(c))[0] = asReal(y); return R_NilValue; } // x[[1]] | x
SEXP either(SEXP x, SEXP y, SEXP k) { double *p = asLogical(k) ? REAL(x) : REAL(y); p[0] = 1; return R_NilValue; } // x, y |
SEXP helped(SEXP x) { halve(REAL(x), LENGTH(x)); return R_NilValue; } // x |
SEXP viewed(SEXP x) { struct view v = {REAL(x), LENGTH(x)}; halve_view(&v); return R_NilValue; } // x |
SEXP clears(SEXP x) { memset(RAW(x), 0, LENGTH(x)); return R_NilValue; } // x |
SEXP copies(SEXP x) { SEXP y = duplicate(x); halve(REAL(y), LENGTH(y)); setAttrib(y, R_ClassSymbol, mkString("a")); return y; } // |
SEXP labels(SEXP x) { SEXP y = duplicate(x); setAttrib(y, R_ClassSymbol, mkString("a")); return y; } // | x
SEXP shallow(SEXP x) { SEXP y = shallow_duplicate(x); REAL(VECTOR_ELT(y, 0))[0] = 1; return y; } // x[[1]] |
SEXP unshared(SEXP x) { x = coerceVector(x, REALSXP); if (MAYBE_REFERENCED(x)) x = duplicate(x); halve(REAL(x), LENGTH(x)); return x; } // |
SEXP held_once(SEXP x) { if (MAYBE_SHARED(x)) x = duplicate(x); REAL(x)[0] = 1; return x; } // x |
SEXP unseen(SEXP x, SEXP y) { elsewhere(REAL(x)); return ScalarReal(REAL(y)[0]); } // | x
SEXP fortran(SEXP x, SEXP y) { F77_CALL(work)(REAL(x)); return ScalarReal(REAL(y)[0]); } // | x
SEXP binds(SEXP env) { defineVar(install("a"), ScalarReal(1), env); return R_NilValue; } // env |
SEXP evaluates(SEXP call, SEXP env, SEXP n) { eval(call, env); return ScalarInteger(asInteger(n)); } // | call, env
SEXP finds(SEXP x) { REAL(findVar(install("x"), R_GlobalEnv))[0] = asReal(x); return R_NilValue; } // | x
SEXP keeps(SEXP x) { kept = REAL(x); return R_NilValue; } // |
SEXP pokes(SEXP x) { kept[0] = LENGTH(x); return R_NilValue; } // | x
SEXP closes(SEXP handle) { R_ClearExternalPtr(handle); return R_NilValue; } // handle |
SEXP locks(SEXP env) { R_LockEnvironment(env, TRUE); return R_NilValue; } // env |
SEXP flags(SEXP x) { return asS4(x, TRUE, 0); } // x |
SEXP rewrites(SEXP f) { SET_BODY(f, R_NilValue); return R_NilValue; } // f |
"#;

const IN_CPP: &str = r#"// [[Rcpp::depends(RcppArmadillo)]]
#include <RcppArmadillo.h>
using namespace Rcpp;
// [[Rcpp::export]]
void doubled(NumericVector x, NumericVector y) { x = y * 2; } // x |
// [[Rcpp::export]]
NumericVector cloned(NumericVector x) { NumericVector y = clone(x); y[0] = 1; return y; } // |
// [[Rcpp::export]]
void sorted(NumericVector x) { std::sort(x.begin(), x.end()); } // x |
// [[Rcpp::export]]
void scaled(arma::mat& a) { a *= 2; } // a |
// [[Rcpp::export]]
double summed(const arma::mat& a) { return arma::accu(a); } // |
"#;

fn assert_as_commented(source: &str, report: &Value) {
    let mut wrong = Vec::new();
    for (code, expected) in source.lines().filter_map(|line| line.split_once("} //")) {
        let name = code.split(['(', ' ']).nth(1).unwrap();
        let is_named = |it: &&Value| it["name"].as_str().unwrap().rsplit('_').next() == Some(name);
        let found =
            report["routines"].as_array().unwrap().iter().find(is_named).unwrap_or_else(|| routine(report, name));
        let listed = |key: &str| {
            let objects = found["effects"][key].as_array().into_iter().flatten();
            objects.map(|object| object.as_str().unwrap()).collect::<Vec<_>>().join(", ")
        };
        let said = format!("{} | {}", listed("mutates"), listed("mayMutate"));
        wrong.extend((said.trim() != expected.trim()).then(|| format!("{name}: {said}")));
    }
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[test]
fn writes_in_c_are_seen_or_allowed_for() {
    let folder = Folder::new();
    folder.c("code.c", IN_C);
    let ran = folder.run(&["analyze", "code.c", "--format", "json"]);
    assert_as_commented(IN_C, &serde_json::from_str(&ran.out).unwrap());
    assert!(folder.run(&["analyze", "code.c", "--routine", "unseen"]).out.contains("\n  may mutate x\n"));
}

#[test]
fn writes_in_cpp_are_seen_and_reported() {
    let folder = Folder::new();
    folder.write("code.cpp", IN_CPP);
    let report: Value = serde_json::from_str(&folder.run(&["check", "code.cpp", "--format", "json"]).out).unwrap();
    assert_as_commented(IN_CPP, &report);
    let findings = report["diagnostics"].as_array().unwrap().iter().filter(|it| it["rule"] == "mutated-argument");
    let lines: Vec<_> = findings.map(|finding| finding["line"].as_u64().unwrap()).collect();
    assert_eq!(lines, [5, 9, 11]);
}

#[test]
fn an_object_from_an_earlier_call_may_be_any_argument() {
    let code = "static SEXP held;
SEXP holds(SEXP x) { R_PreserveObject(held = x); return R_NilValue; } // |
SEXP clears(SEXP x) { SET_VECTOR_ELT(held, 0, R_NilValue); return R_NilValue; } // | x
SEXP zeroes(SEXP x) { REAL(held)[0] = 0; return R_NilValue; } // | x
";
    let folder = Folder::new();
    folder.c("code.c", code);
    let ran = folder.run(&["analyze", "code.c", "--format", "json"]);
    assert_as_commented(code, &serde_json::from_str(&ran.out).unwrap());
}
