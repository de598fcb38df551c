//! What the R code is found to pass, and what that does to the findings in C.

use crate::support::{Folder, Run, each, routine};
use serde_json::Value;

/// R code in which `F` calls a routine with the parameters `x` and `y`, and what is then said to be passed.
/// A `~` stands for "barring methods". Names that start with `f` are exported, and `$` becomes the case's number.
const PASSED: &[(&str, &str)] = &[
    ("f$ <- function() F(1L, 'a')", "x: integer[1] = 1, y: character[1] in (\"a\")"),
    ("f$ <- function(a, b) F(as.double(a), b)", "~ x: double"),
    ("f$ <- function(a, b) { storage.mode(a) <- 'double'; F(a, b) }", "~ x: double"),
    ("f$ <- function(a, b) { stopifnot(is.atomic(a)); storage.mode(a) <- 'double'; F(a, b) }", "x: double"),
    ("f$ <- function(a, b) { stopifnot(is.double(a), is.null(b) || is.raw(b)); F(a, b) }", "x: double, y: NULL|raw"),
    ("f$ <- function(a, b) { if (!is.numeric(a) || length(a) != 1) stop('no'); F(a, b) }", "~ x: integer|double[1]"),
    ("f$ <- function(a, b) { if (typeof(a) != 'list') return(); F(a, b) }", "x: list"),
    (
        "f$ <- function(a, b) { stopifnot(length(a) == length(b), length(a) > 1); F(a, b) }",
        "~ x: any[>= 2], y: any[length(x)]",
    ),
    (
        "f$ <- function(a) { stopifnot(typeof(a) == 'integer'); F(as.vector(a), matrix(a)) }",
        "~ x: integer|character, y: integer|character matrix",
    ),
    (
        "f$ <- function(a, b) { stopifnot(is.integer(a), typeof(b) == 'integer'); F(as.matrix(a), as.matrix(b)) }",
        "~ x: integer matrix, y: integer|character matrix",
    ),
    ("f$ <- function(a) { n <- length(a); F(a, n) }", "~ y: integer[1] = length(x)"),
    ("f$ <- function(a, w) { if (length(w) != length(a)) w <- double(length(a)); F(a, w) }", "~ y: any[length(x)]"),
    ("f$ <- function(a) { stopifnot(is.matrix(a)); F(a, nrow(a)) }", "~ x: any matrix, y: integer[1] = nrow(x)"),
    ("f$ <- function(m = c('a', 'b'), b) F(match.arg(m), b)", "x: character[1] in (\"a\" | \"b\")"),
    ("f$ <- function(a, b) switch(typeof(a), integer = , logical = F(a, b), stop())", "x: logical|integer"),
    ("f$ <- function(a, b) { ok <- is.raw(a); if (ok) F(a, b) }", "x: raw"),
    ("f$ <- function(a, b) { h$(a); F(a, b) }\nh$ <- function(v) stopifnot(is.raw(v))", "x: raw"),
    (
        "h$ <- function(a, b = 2) F(a, b)\nf$ <- function() c(h$(1L), h$(b = 3, a = TRUE))",
        "x: logical|integer[1], y: double[1]",
    ),
    ("h$ <- function(...) F(...)\nf$ <- function(b) h$(raw(2), b)", "x: raw[2]"),
    ("f$ <- function(a, b) { stopifnot(is.raw(a)); lapply(b, function(i) F(a, i)) }", "x: raw"),
    (
        "h$ <- function(e) { force(e); function(b) F(e, b) }\nf$ <- function() { a <- raw(2); g <- h$(a); a <- 1; g }",
        "x: raw[2]",
    ),
    ("h$ <- function(e) function(b) F(e, b)\nf$ <- function() { a <- raw(2); h$(a) }", "x: raw[2]"),
    ("f$ <- function(b) { other::set(b); a <- raw(2); F(a, b) }", "x: raw[2]"),
    ("f$ <- function(b) { a <- raw(2); rlang::is_string(b); do.call(sum, list(b)); F(a, b) }", "x: raw[2]"),
    ("f$ <- function(b) { a <- raw(2); structure(F(a, b), class = b) }", "x: raw[2]"),
    ("f$ <- function(b) { a <- raw(2); .Call('look', a); F(a, b) }", "x: raw[2]"),
    ("if (TRUE) h$ <- function(v) v\nf$ <- function(b) { a <- raw(2); h$(a); F(a, b) }", "x: raw[2]"),
    // A change in place leaves only the type.
    ("h$ <- function(v) other::set(v)\nf$ <- function(b) { a <- matrix(raw(4)); h$(a); F(a, b) }", "x: raw"),
    ("f$ <- function(b) { a <- matrix(raw(4)); .Call('flatten', a); F(a, b) }", "x: raw"),
    ("f$ <- function(b) { a <- matrix(raw(4)); l <- list(a); .Call('flatten', l[[1]]); F(a, b) }", "x: raw"),
    ("f$ <- function(b) { a <- matrix(raw(4)); F(a, .Call('flatten', a)) }", "x: raw"),
    ("f$ <- function(b) { a <- matrix(raw(4)); b && .Call('flatten', a); F(a, b) }", "x: raw"),
    ("f$ <- function(b) { a <- matrix(raw(4)); for (i in b) { F(a, b); .Call('flatten', a) } }", "x: raw"),
    ("f$ <- function(b) { a <- matrix(raw(4)); lapply(list(a), other::set); F(a, b) }", "x: raw"),
    ("f$ <- function(b) { a <- matrix(raw(4)); g <- function() other::set(a); g(); F(a, b) }", "x: raw"),
    ("f$ <- function(b) { a <- matrix(raw(4)); g <- function() F(a, b); .Call('flatten', a); g() }", "x: raw"),
    ("f$ <- function(b) { a <- 1L; .Call('retype', a); F(a, b) }", ""),
    // What follows would make a claim wrong.
    ("h$ <- function(e) function(b) F(e, b)\nf$ <- function() { a <- 1L; g <- h$(a); a <- 2; g }", ""),
    (
        "h$ <- function(e) function(b) F(e, b)\ng$ <- function(...) h$(...)\nf$ <- function() { a <- 1L; k <- g$(a); a <- 2; k }",
        "",
    ),
    ("h$ <- function(e, d = e) function(b) F(d, b)\nf$ <- function() { a <- 1L; g <- h$(a); a <- 2; g }", ""),
    ("h$ <- function(e) function() e\nf$ <- function(b) { a <- 1L; g <- h$(F(a, b)); a <- 2; g }", ""),
    ("h$ <- function(e) function() e\nf$ <- function(b) { g <- h$(a <- b); a <- 1L; lapply(1, g); F(a, b) }", ""),
    ("f$ <- function(b) { a <- 1L; do.call('assign', list('a', b)); F(a, b) }", ""),
    ("f$ <- function(b, what) { a <- 1L; do.call(what, list('a', b)); F(a, b) }", ""),
    ("f$ <- function(b) { a <- 1L; match.fun('assign')('a', b); F(a, b) }", ""),
    ("f$ <- function(b) { a <- 1L; put <- assign; put('a', b); F(a, b) }", ""),
    ("h$ <- assign\nf$ <- function(b) { a <- 1L; h$('a', b); F(a, b) }", ""),
    ("f$ <- function(b) { a <- 1L; do.call('<-', list('a', b)); F(a, b) }", ""),
    ("f$ <- function(b) { a <- 1L; e <- parent.env(new.env()); e[['a']] <- b; F(a, b) }", ""),
    ("h$ <- function(g) assign('a', 2, environment(g))\nf$ <- function(b) { a <- 1L; h$(function() 1); F(a, b) }", ""),
    ("f$ <- function(a, b) { other::bind(as.raw = function(x) x); F(as.raw(a), b) }", ""),
    ("h$ <- function(a, b) { stopifnot(is.matrix(a)); b; F(a, b) }\nf$ <- function(a) h$(a, .Call('flatten', a))", ""),
    ("f$ <- function(b) { a <- 1L; F(a, b); .Call('flatten', a) }", "x: integer[1]"),
    ("f$ <- function(b, callback) { a <- 1L; callback(); F(a, b) }", ""),
    ("f$ <- function(b) { a <- 1L; other::bind(a = b); F(a, b) }", ""),
    ("f$ <- function(b) { e <- other::here(); a <- 1L; e[['a']] <- b; F(a, b) }", ""),
    ("f$ <- function(b) { a %<a-% b; a <- 1L; F(a, b) }", ""),
    ("h$ <- function() parent.frame()\nf$ <- function(b) { e <- h$(); a <- 1L; e[['a']] <- b; F(a, b) }", ""),
    ("h$ <- function(e = parent.frame()) other::bind(e)\nf$ <- function(b) { a <- 1L; h$(); F(a, b) }", ""),
    ("h$ <- function(i) assign('a', i, parent.frame(2))\nf$ <- function(b) { a <- 1L; lapply(b, h$); F(a, b) }", ""),
    ("h$ <- function(g) makeActiveBinding('a', g, parent.frame())\nf$ <- function(b) { h$(b); a <- 1L; F(a, b) }", ""),
    ("f$ <- function(b) { g <- function() 1; a <- 1L; environment(g)[['a']] <- b; F(a, b) }", ""),
    ("f$ <- function(b, d = other::bind(a = b)) { a <- 1L; d; F(a, b) }", ""),
    ("f$ <- function(a) { stopifnot(is.call(a)); do.call(.Call, list('r$', a, a)) }", ""),
    ("f$ <- function(a = 1, b = 2) F(a, b)", ""),
    ("f$ <- function(...) F(..., 1L)", ""),
    ("f$ <- function(a, b, as.double) F(as.double(a), b)", ""),
    ("f$ <- function(a, b) F(as.complex(a), b)\nas.complex <- function(x) x", ""),
    ("f$ <- function(b, code) { a <- 1L; eval(code); F(a, b) }", ""),
    ("f$ <- function(b) { a <- 1L; assign('a', b); F(a, b) }", ""),
    ("f$ <- function(b) { a <- 1L; h$(); F(a, b) }\nh$ <- function() assign('a', 2, parent.frame())", ""),
    ("f$ <- function(b) { a <- 1L; set <- function() a <<- b; set(); F(a, b) }", ""),
    ("f$ <- function(b) { a <- 1L; e <- environment(); e[['a']] <- b; F(a, b) }", ""),
    ("f$ <- function(b) { a <- 1L; for (i in b) { F(a, b); a <- i } }", ""),
    ("f$ <- function(b) { a <- 1L; g <- function() F(a, b); a <- b; g() }", ""),
    ("f$ <- function(b) { a <- 1L; on.exit(F(a, b)); a <- b }", ""),
    ("f$ <- function(b) { a <- 1L; with(b, F(a, b)) }", ""),
    ("f$ <- function(b) { a <- 1L; try(a <- b); F(a, b) }", ""),
    ("f$ <- function(b) { a <- 1L; a[[2]] <- b; F(a, b) }", ""),
    ("f$ <- function(a, b) { try(stopifnot(is.raw(a))); F(a, b) }", ""),
    ("f$ <- function(a, b) { h$(stopifnot(is.raw(a))); F(a, b) }\nh$ <- function(unused) NULL", ""),
    ("f$ <- function(a, b) { if (is.raw(a) && b) stop() else F(a, b) }", ""),
    ("f$ <- function(a, b) { stopifnot(is.raw(a) | b); F(a, b) }", ""),
    ("f$ <- function(a, b) { if (!is.raw(a)) warning('no'); F(a, b) }", ""),
    ("h$ <- function(a, b) F(a, b)\nf$ <- function(b) c(h$(1L, b), Map(h$, b, b))", ""),
    ("h$ <- function(a, b) F(a, b)\nf$ <- function(b) c(h$(1L, b), do.call('h$', b))", ""),
    ("h$ <- function(a, b) F(a, b)\nf$ <- function(b) c(h$(1L, b), b %>% h$(1L))", ""),
    ("g$.k <- function(a, b) F(a, b)\ng$ <- function(a, b) UseMethod('g$')\nf$ <- function(b) g$.k(1L, b)", ""),
    ("f$ <- function(a, b) { call <- .Call; c(F(1L, b), call('r$', a, b)) }", ""),
];

fn package(folder: &Folder, c: &str, r: &str) {
    folder.package("pkg", c).write("pkg/NAMESPACE", "useDynLib(pkg)\nexportPattern('^f')\n").write("pkg/R/code.R", r);
}

#[test]
fn signatures_show_what_all_calls_pass_and_no_more() {
    let numbered =
        |number: usize, code: &str| code.replace("F(", ".Call('r$', ").replace('$', &number.to_string()) + "\n";
    let routines: String =
        (0..PASSED.len()).map(|at| format!("SEXP r{at}(SEXP x, SEXP y) {{ return R_NilValue; }}\n")).collect();
    let others = "SEXP look(SEXP x) { return x; }
        SEXP flatten(SEXP x) { return setAttrib(x, R_DimSymbol, R_NilValue), x; }
        void SET_TYPEOF(SEXP, int);
        SEXP retype(SEXP x) { return SET_TYPEOF(x, LGLSXP), x; }";
    let (folder, routines) = (Folder::new(), routines + others);
    package(&folder, &routines, &PASSED.iter().enumerate().map(|(at, case)| numbered(at, case.0)).collect::<String>());
    let out = folder.run(&["analyze", "pkg"]).out;
    let found = out.split("look(").next().unwrap().split("-> NULL\n").skip(1).map(|text| {
        let lines = text.lines().filter_map(|line| line.strip_prefix("  R passes"));
        lines.map(|line| line.replace(", barring methods,", "~").trim().to_owned()).collect::<Vec<_>>().join(" ")
    });
    let found: Vec<(&str, String)> = PASSED.iter().map(|case| case.0).zip(found).collect();
    let wrong: Vec<_> = found.iter().zip(PASSED).filter(|(found, case)| found.1 != case.1).map(|it| it.0).collect();
    assert!(found.len() == PASSED.len() && wrong.is_empty(), "{wrong:#?}");
}

#[test]
fn a_call_with_a_computed_target_may_reach_any_routine() {
    let folder = Folder::new();
    let passed = |r: &str| {
        package(&folder, "SEXP same(SEXP x) { return x; }", &format!("f <- function() .Call('same', 1L)\n{r}"));
        routine(&folder.report("pkg", &[], 0), "same").get("passed").is_some()
    };
    assert!(passed(""));
    assert!(!passed("g <- function(name, x) .Call(name, x)"));
    assert!(!passed("g <- function(all) do.call(.Call, all)"));
}

#[test]
fn a_package_that_is_imported_whole_may_hide_a_base_function() {
    let folder = Folder::new();
    package(&folder, "SEXP same(SEXP x) { return x; }", "f <- function(x) { stopifnot(is.raw(x)); .Call('same', x) }");
    folder.write("pkg/NAMESPACE", "useDynLib(pkg)\nexport(f)\nimport(other, except = c('a', 'b'))\n");
    let is_claimed = || {
        let run = Run::of(folder.command(&["analyze", "pkg"]).env("R_LIBS", folder.path("library")));
        run.out.contains("R passes x: raw")
    };
    assert!(!is_claimed(), "it isn't installed");
    folder.write("library/other/DESCRIPTION", "Package: other\n");
    for (directives, expected) in [("export(fit)", true), ("export(is.raw)", false), ("exportPattern('.')", false)] {
        folder.write("library/other/NAMESPACE", directives);
        assert_eq!(is_claimed(), expected, "{directives}");
    }
}

#[test]
fn an_attached_package_may_assign_but_hides_no_base_function() {
    let folder = Folder::new();
    let r = "f <- function() { x <- raw(1); .Call('before', x); poke(); .Call('after', x) }";
    package(&folder, "SEXP before(SEXP x) { return x; }\nSEXP after(SEXP x) { return x; }", r);
    folder.write("pkg/DESCRIPTION", "Package: pkg\nVersion: 1\nDepends: R (>= 4.0), absent\n");
    let report = folder.report("pkg", &[], 0);
    assert_eq!(["before", "after"].map(|name| routine(&report, name).get("passed").is_some()), [true, false]);
}

#[test]
fn a_long_function_keeps_what_it_still_uses() {
    let branches: String = (0..1000).map(|at| format!("if (length(y) > {at}) v{at} <- y else v{at} <- 1L\n")).collect();
    let folder = Folder::new();
    let r = format!("f <- function(x, y) {{ stopifnot(is.raw(x))\n{branches}.Call('same', x) }}");
    package(&folder, "SEXP same(SEXP x) { return x; }", &r);
    assert_eq!(routine(&folder.report("pkg", &[], 0), "same")["passed"][0]["types"][0], "raw");
}

#[test]
fn a_routine_in_the_wrong_table_is_taken_as_r_reaches_it() {
    let folder = Folder::new();
    let c = "SEXP both(SEXP a, SEXP b) { return ScalarInteger(length(a) + length(b)); }
        static const R_CMethodDef plain[] = {{\"both\", (DL_FUNC) both, 2}, {0}};
        void R_init_pkg(DllInfo *dll) { R_registerRoutines(dll, plain, NULL, NULL, NULL); }";
    package(&folder, c, "f <- function(a) .Call('both', a, PACKAGE = 'pkg')");
    let report: Value = serde_json::from_str(&folder.run(&["check", "pkg", "--format", "json"]).out).unwrap();
    assert_eq!(routine(&report, "both")["returns"][0]["type"], "integer");
    assert_eq!(each(&report["diagnostics"], "rule"), ["call-arity", "routine-signature"]);
    assert_eq!(report["diagnostics"][1]["help"], "move it to the table for `.Call`, with 2 arguments");
}

/// The severities of the findings on a C routine, and of those in each R function, in the order of `wrappers`.
fn weighed(c: &str, wrappers: &[&str]) -> (String, Vec<String>) {
    let folder = Folder::new();
    let code = wrappers
        .iter()
        .enumerate()
        .map(|(at, code)| code.replace('$', &at.to_string()).replace("F(", ".Call('r', ") + "\n");
    package(&folder, c, &code.collect::<String>());
    let report: Value = serde_json::from_str(&folder.run(&["check", "pkg", "--format", "json"]).out).unwrap();
    let gravest = |name: &str| {
        let own = || report["diagnostics"].as_array().unwrap().iter().filter(|finding| finding["routine"] == name);
        let found =
            ["error", "warning", "note"].into_iter().find(|severity| own().any(|it| it["severity"] == *severity));
        found.unwrap_or("clean").to_owned()
    };
    (gravest("r"), (0..wrappers.len()).map(|at| gravest(&format!("f{at}"))).collect())
}

const FIRST: &str = "SEXP r(SEXP x) { return Rf_ScalarReal(REAL(x)[0]); }";

#[test]
fn a_wrapper_raises_what_it_lets_through() {
    let cases = [
        ("f$ <- function() F(1L)", "error"),
        ("f$ <- function(x) F(as.integer(x))", "error"),
        ("f$ <- function() F(numeric(0))", "error"),
        ("h$ <- function(x) F(x)\nf$ <- function() h$('a')", "error"),
        ("f$ <- function(x) { stopifnot(is.numeric(x), length(x) == 1, x > 0); F(x) }", "warning"),
        ("f$ <- function(x) { if (!is.numeric(x)) x <- as.numeric(x); F(x) }", "warning"),
        ("f$ <- function(x = 1L) F(x)", "warning"),
        ("f$ <- function(x = NULL) F(as.double(x))", "warning"),
        ("h$ <- function(x) F(x)\nf$ <- function(x) { stopifnot(is.numeric(x)); h$(x) }", "warning"),
        // These show in the routine's own finding.
        ("f$ <- function(x) F(x)", "clean"),
        ("f$ <- function(x) F(as.double(x))", "clean"),
        ("h$ <- function(x, use) if (use) F(x)\nf$ <- function() h$(NULL, runif(1) > 2)", "note"),
        ("f$ <- function(x) { stopifnot(is.numeric(x)); other::check(x); F(x) }", "clean"),
        ("h$ <- function(x) { other::check(x); F(x) }\nf$ <- function() h$(NULL)", "clean"),
        ("f$ <- function(x = NULL) if (length(x) == 1) F(as.double(x))", "clean"),
    ];
    let (own, found) = weighed(FIRST, &cases.map(|case| case.0));
    let found: Vec<_> = cases.iter().map(|case| case.0).zip(found.iter().map(String::as_str)).collect();
    assert_eq!((&*own, found), ("warning", cases.to_vec()));
}

#[test]
fn what_all_wrappers_guarantee_silences_a_finding() {
    let wrappers = [
        "f$ <- function(x) { stopifnot(length(x) > 0); F(as.double(x)) }",
        "f$ <- function(x) { stopifnot(is.numeric(x)); if (is.integer(x)) x <- x + 0; if (length(x)) F(x) }",
        "f$ <- function() F(pi)",
    ];
    assert_eq!(weighed(FIRST, &wrappers), ("clean".into(), vec!["clean".into(); 3]));

    let dot = "SEXP r(SEXP x, SEXP y) { double s = 0; \
               for (int i = 0; i < LENGTH(x); i++) s += REAL(x)[i] * REAL(y)[i]; return Rf_ScalarReal(s); }";
    let unchecked = "f$ <- function(x, y) F(as.double(x), as.double(y))";
    let checked = "f$ <- function(x, y) { if (length(x) != length(y)) stop(); F(as.double(x), as.double(y)) }";
    assert_eq!(weighed(dot, &[checked]), ("clean".into(), vec!["clean".into()]));
    assert_eq!(weighed(dot, &[checked, unchecked]), ("warning".into(), vec!["clean".into(); 2]));
}
