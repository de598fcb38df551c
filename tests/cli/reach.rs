//! Findings are ranked by whether a user's call brings them about.

use crate::support::{Folder, each};
use serde_json::{Value, json};

const CHUNKS: &str = "SEXP chunks(SEXP x, SEXP size) { return ScalarInteger(LENGTH(x) / asInteger(size)); }";
const DOT: &str = "SEXP dot(SEXP x, SEXP y)
{
    double sum = 0, *a = REAL(x);
    double *b = REAL(y);
    for (int i = 0; i < LENGTH(x); i++) sum += a[i] * b[i];
    return ScalarReal(sum);
}";
const PICK: &str = "SEXP pick(SEXP x, SEXP at) { return ScalarReal(REAL(x)[asInteger(at) - 1]); }";

/// A package that exports the functions whose names start with `f`.
fn package(c: &str, r: &str) -> Folder {
    let folder = Folder::new();
    folder.write("p/DESCRIPTION", "Package: p\n").write("p/NAMESPACE", "useDynLib(p)\nexportPattern(\"^f\")\n");
    folder.c("p/src/code.c", c).write("p/R/code.R", r);
    folder
}

fn check(folder: &Folder, more: &[&str]) -> Value {
    let words = [&["check", "p", "--format", "json", "--ignore", "cran"], more].concat();
    serde_json::from_slice(&folder.command(&words).output().unwrap().stdout).unwrap()
}

fn findings(c: &str, r: &str) -> Vec<Value> {
    check(&package(c, r), &[])["diagnostics"].as_array().unwrap().clone()
}

/// Those of one rule, as calls.
fn triggers(c: &str, r: &str, rule: &str) -> Vec<String> {
    let call = |finding: &Value| {
        let [function, argument, value] = ["function", "argument", "value"].map(|key| finding["trigger"][key].as_str());
        Some(format!("{}({} = {})", function?, argument?, value?))
    };
    findings(c, r).iter().filter(|finding| finding["rule"] == rule).filter_map(call).collect()
}

#[test]
fn a_fault_that_a_users_call_brings_about_is_a_warning_in_the_users_terms() {
    let found = findings(CHUNKS, "f <- function(x, by = 1L) help(x, by)\nhelp <- function(x, n) .Call('chunks', x, n)");
    let [finding] = &found[..] else { panic!("{found:?}") };
    assert_eq!(finding["severity"], "warning");
    assert_eq!(finding["trigger"], json!({"function": "f", "argument": "by", "value": "0L"}));
    assert_eq!(finding["message"], "when `by` of `f()` is 0, an integer is divided by zero");
    assert_eq!(each(&finding["related"], "file"), ["R/code.R", "R/code.R"]);
}

#[test]
fn a_check_that_refuses_the_odd_value_or_may_do_so_leaves_no_trigger() {
    for guard in [
        "stopifnot(by > 0)",
        "if (any(by < 1)) stop('low')",
        "if (by == 0) return(NULL)",
        "by <- max(by, 1)",
        "positive(by)",
        "other::assert_count(by)",
        "if (!grepl('^[1-9]', by)) stop('low')",
        "for (one in by) if (one <= 0) stop('low')",
        "if (!inherits(by, 'step')) stop('no step')",
        "if (is.numeric(by)) { if (by < 1) stop('low') }",
    ] {
        let r = format!(
            "f <- function(x, by) {{ {guard}; .Call('chunks', x, by) }}\npositive <- function(n) stopifnot(n > 0)"
        );
        assert_eq!(triggers(CHUNKS, &r, "division-by-zero"), [""; 0], "{guard}");
    }
}

#[test]
fn the_argument_is_followed_past_loose_checks_and_through_sums_lengths_and_fields() {
    for (body, value) in [
        ("stopifnot(by >= 0); .Call('chunks', x, by)", "replace(by, 1, 0L)"),
        (".Call('chunks', x, as.integer(by) - 1L)", "replace(by, 1, 1L)"),
        (".Call('chunks', x, length(by))", "by[0]"),
        (".Call('chunks', x, nrow(as.matrix(by)))", "by[0]"),
        ("if (!is.matrix(by)) stop('no'); .Call('chunks', x, ncol(by))", "by[, 0, drop = FALSE]"),
        (".Call('chunks', x, by$step)", "replace(by, \"step\", list(replace(by$step, 1, 0L)))"),
    ] {
        let r = format!("f <- function(x, by) {{ {body} }}");
        assert_eq!(triggers(CHUNKS, &r, "division-by-zero"), [format!("f(by = {value})")], "{body}");
    }
    let r =
        "f <- function(x, by) .Call('chunks', x, by$step)\nnew <- function() structure(list(step = 2), class = 'a')";
    assert_eq!(triggers(CHUNKS, r, "division-by-zero"), [""; 0]);
    let r = "f <- function(x, by = c(1, 2)) if (is.matrix(by)) .Call('chunks', x, nrow(by))";
    assert_eq!(triggers(CHUNKS, r, "division-by-zero"), ["f(by = as.matrix(by)[0, , drop = FALSE])"]);
    let r = "setMethod('fit', 'model', function(x, by = 2) .Call('chunks', x, by))";
    assert_eq!(triggers(CHUNKS, r, "division-by-zero"), ["fit(by = 0)"]);
}

#[test]
fn missing_values_are_followed_unless_the_interface_refuses_them() {
    let r = "f <- function(x, at = 1L) .Call('pick', as.double(x), at)";
    assert_eq!(triggers(PICK, r, "na-index"), ["f(at = NA_integer_)"]);
    let r = "f <- function(x, at = 1L) { if (at > length(x)) stop('high'); .Call('pick', as.double(x), at) }";
    assert_eq!(triggers(PICK, r, "na-index"), [""; 0]);
    let c = "void pick(double *x, int *at) { x[0] = x[*at]; }";
    let r = "f <- function(x, at = 1L) .C('pick', as.double(x), as.integer(at))";
    assert_eq!(triggers(c, r, "na-index"), [""; 0]);
    assert_eq!(triggers(c, &r.replace("(at))", "(at), NAOK = TRUE)"), "na-index"), ["f(at = NA_integer_)"]);
}

#[test]
fn what_corrupts_memory_comes_before_what_r_refuses() {
    let found = Value::from(findings(DOT, "f <- function(x, w) .Call('dot', x, w)"));
    assert_eq!(each(&found, "rule"), ["length-relation", "unchecked-type", "unchecked-type"]);
    assert_eq!(each(&found, "severity"), ["warning"; 3]);
}

#[test]
fn what_the_packages_calls_rule_out_is_dropped() {
    let r = "f <- function(x) .Call('dot', as.double(x), as.double(match(x, letters)))
        fixed <- function(x) .Call('dot', as.double(x), as.double(seq_along(x)))";
    assert_eq!(findings(DOT, r), [Value::Null; 0]);
    let c = "SEXP first(SEXP s) { return ScalarString(STRING_ELT(s, 0)); }";
    let r = r#"f <- function(end = c("\n", "\r\n")) { end <- match.arg(end); .Call('first', end) }"#;
    assert_eq!(findings(c, r), [Value::Null; 0]);
    let c = "SEXP total(SEXP n) { return ScalarLogical(INTEGER(n) != NULL); }";
    let r = "f <- function(x = NULL) { if (is.null(x)) return(0); help(x[x > 0], 1) }
        help <- function(x, n) { if (!is.null(x)) n <- as.integer(n); .Call('total', n) }";
    assert_eq!(findings(c, r), [Value::Null; 0]);
}

#[test]
fn what_remains_is_folded_but_not_in_a_lone_file() {
    let folder = package(DOT, "f <- function() .Call('dot', other::one(), other::two())");
    let found = check(&folder, &[])["diagnostics"].take();
    assert_eq!(each(&found, "severity"), ["note"]);
    assert!(each(&found, "message")[0].ends_with("(and 2 more notes, on `y`)"), "{found}");
    assert_eq!(found[0]["related"].as_array().unwrap().len(), 2);
    let alone = Folder::new();
    let output = alone.c("dot.c", DOT).command(&["check", "dot.c", "--format", "json"]).output().unwrap();
    let report: Value = serde_json::from_slice(&output.stdout).unwrap();
    assert_eq!(each(&report["diagnostics"], "severity"), ["note"; 3]);
}

#[test]
fn a_check_of_lengths_that_is_forgotten_among_many_tests_leaves_no_warning() {
    let test = |at| format!("if (INTEGER(codes)[{at}] == {at} && INTEGER(codes)[{}] > 0) error(\"no\");\n", at + 1);
    let c = format!(
        "SEXP lookup(SEXP x, SEXP at, SEXP codes) {{
            if (!isInteger(at) || LENGTH(x) < 2 || LENGTH(at) != LENGTH(x)) error(\"no fit\");
            {}
            return ScalarInteger(INTEGER(at)[0]);
        }}",
        (0..80).map(test).collect::<String>()
    );
    let found = findings(&c, "f <- function(x, at) .Call('lookup', x, at, integer(99))");
    assert!(found.iter().all(|finding| finding["severity"] == "note"), "{found:?}");
}

#[test]
fn a_warning_without_a_trigger_stays_only_if_users_may_choose_the_argument() {
    let c = "SEXP last(SEXP x) { if (!isReal(x)) error(\"no\"); return ScalarReal(REAL(x)[XLENGTH(x) - 1]); }";
    let severities = |r: &str| each(&findings(c, r).into(), "severity").join(" ");
    assert_eq!(severities("setMethod('fit', 'model', function(x) .Call('last', x))"), "warning");
    assert_eq!(severities("f <- function() .Call('last', as.double(other::table()))"), "note");
}

#[test]
fn a_double_is_no_factor() {
    let c = "SEXP codes(SEXP x) { return ScalarLogical(INTEGER(x) != NULL); }";
    let r = "f <- function(x) { if (!(is.integer(x) || is.factor(x))) stop('no'); .Call('codes', x) }";
    assert_eq!(triggers(c, r, "unchecked-type"), [""; 0]);
}

#[test]
fn a_comment_at_the_r_call_leaves_a_note() {
    let found = findings(CHUNKS, "f <- function(x, by) .Call('chunks', x, by) # sextant: ignore[division-by-zero]");
    assert_eq!(each(&found.into(), "severity"), ["note"]);
}

#[test]
fn a_baseline_from_before_the_ranking_accepts_what_was_a_note_then() {
    let folder = package(CHUNKS, "f <- function(x, by) .Call('chunks', x, by)");
    let entry = |file, routine, code| {
        json!({"package": "p", "file": file, "routine": routine, "rule": "division-by-zero", "code": code,
            "severity": "note", "count": 1})
    };
    let entries =
        [entry("src/code.c", "chunks", CHUNKS), entry("R/code.R", "f", "f <- function(x, by) .Call('chunks', x, by)")];
    folder.write("old.json", &json!({"baseline": 1, "findings": entries}).to_string());
    folder.write("new.json", &json!({"baseline": 1, "ranked": true, "findings": entries[..1]}).to_string());
    let old = check(&folder, &["--baseline", "old.json"]);
    assert_eq!((&old["diagnostics"], old["check"].get("unused")), (&json!([]), None));
    assert_eq!(each(&check(&folder, &["--baseline", "new.json"])["diagnostics"], "severity"), ["warning"]);
}

#[test]
fn a_message_says_where_a_name_comes_from_that_the_line_lacks() {
    let c = "#define LOAD_FLAG(to) to = INTEGER(flag)[0]
        SEXP in_macro(SEXP flag) {
            int set; LOAD_FLAG(set);
            return ScalarLogical(set);
        }
        SEXP by_alias(SEXP x) {
            double *cells = REAL(x);
            return ScalarReal(cells[0]);
        }";
    let found = check(&package(c, ""), &["--select", "empty-input"])["diagnostics"].take();
    let messages = each(&found, "message");
    assert!(messages[0].starts_with("`flag`, in the macro `LOAD_FLAG`, may be read"), "{found}");
    assert!(messages[1].starts_with("the argument `x` may be read"), "{found}");
}
