use crate::{DESCRIPTION, Project, problem_kinds};
use sextant_frontend::{Package, ProblemKind};
use std::process::Command;

fn package(namespace: &str, code: &str) -> Package {
    Project::new(&[DESCRIPTION, ("NAMESPACE", namespace), ("R/code.R", code)]).load("").package.unwrap()
}

#[test]
fn calls_are_listed_under_their_native_names() {
    let package = package(
        "# two\r\nuseDynLib(\"sample\", .registration = TRUE,\r\n .fixes = c('C_', '_'))\r\n\
         if (TRUE) useDynLib(extra, plain, alias = real, .fixes = \"F_\")",
        "f <- function(x) .Call(C_fit_, x)\n# .Call(commented)\nbase::.External2(F_alias)\n\
         .C(\"C_quoted_\", PACKAGE = \"other\"); .Fortran(F_plain); .Call(get(name)); x$.Call(no)",
    );
    let calls =
        package.calls.iter().map(|it| (&*it.routine, &*it.interface, it.quoted, it.package.as_deref(), it.line));
    let expected = [
        ("fit", "Call", false, None, 1),
        ("real", "External2", false, None, 3),
        ("C_quoted_", "C", true, Some("other"), 4),
        ("plain", "Fortran", false, None, 4),
    ];
    assert_eq!(calls.collect::<Vec<_>>(), expected);
    assert_eq!(package.dyn_libs.iter().map(|lib| lib.registration).collect::<Vec<_>>(), [true, false]);
}

#[test]
fn on_load_holds_only_what_is_certain() {
    let cases: [(&str, &[&str]); 12] = [
        ("{ x <- .Call(a); helper(); invisible(.C('b')) }", &["a", "helped", "b"]),
        (".Call(outer, .Call(inner))", &["inner", "outer"]),
        ("{ if (.Call(a) > 0 && .Call(no)) .Call(no) else stop(); .Call(b) }", &["a", "b"]),
        ("{ .Call(a); if (x) return(); .Call(no) }", &["a"]),
        ("{ try(.Call(no)); quote(.Call(no)); lazy(.Call(no)); for (i in x) .Call(no); y ~ .Call(no) }", &[]),
        ("{ later <- function() { .Call(no); return() }; .Call(a) }", &["a"]),
        ("{ helper <- identity; helper(); routine <- 1; .Call(routine) }", &[]),
        ("{ other::helper(); .Call('no', PACKAGE = 'other'); .Call('a', PACKAGE = 'sample') }", &["a"]),
        ("{ early(); .Call(a) }", &["a"]),
        ("twice()", &["both"]),
        ("maybe()", &[]),
        ("{ .Call(a); .onLoad() }", &["a"]),
    ];
    let helpers = "helper = function() .Call(helped)\nearly <- function() { if (x) return(); .Call(no) }
        twice <- function() { .Call(both); .Call(no) }\nif (x) twice <- function() .Call(both)
        if (x) maybe <- function() .Call(no)";
    for (body, expected) in cases {
        assert_eq!(
            package("", &format!("{helpers}\n.onLoad <- function(lib, pkg) {body}")).on_load,
            expected,
            "{body}"
        );
    }
}

const CLASSES: &str = r#"
setClass("base", representation("VIRTUAL", id = "integer"))
setClass("plain", contains = "base", slots = c(x = "numeric"), prototype = prototype(x = 1))
Numbers <- setClass("numbers", contains = c("numeric", "base"))
methods::setClass(Class = "deeper", representation("numbers", unit = "character"))
setClass("whole", contains = "numeric", prototype = prototype(1L))
setClass("words", representation("character"), prototype("a"))
setClass("wholer", contains = c("base", "whole"))
setClass("rows", contains = "list", slots = c(n = "integer"), prototype = list(n = 1L))
setClass("callable", contains = "function")
setClass("place", contains = "environment")
setClass("coded", contains = "factor")
setClass("tabled", contains = "data.frame")
setRefClass("account", fields = list(total = "numeric"))
setRefClass("savings", contains = "account")
parent <- "integer"
setClass("computed", contains = parent)
setClass("heir", contains = "computed")
setClass("filled", contains = "numeric", prototype = seq_len(2))
setClass("dataSlot", representation(.Data = "numeric"))
setClass("grid", contains = "matrix")
if (FALSE) setClass("never", slots = c(x = "list"))
"#;

#[test]
fn s4_types_are_those_that_r_gives() {
    let project = Project::new(&[DESCRIPTION, ("R/classes.R", CLASSES)]);
    let types = project.load("").package.unwrap().s4_types;
    let names: Vec<_> = types.keys().map(String::as_str).collect();
    assert_eq!(
        names.join(" "),
        "account callable coded deeper numbers place plain rows savings tabled whole wholer words"
    );
    let script = "source('R/classes.R'); cat(sapply(commandArgs(TRUE), function(k) typeof(getClass(k)@prototype)))";
    let real = Command::new("Rscript").args(["-e", script]).args(names).current_dir(&project.root).output().unwrap();
    assert_eq!(types.into_values().collect::<Vec<_>>().join(" "), String::from_utf8_lossy(&real.stdout), "{real:?}");
}

#[test]
fn a_broken_r_file_is_reported_and_latin_1_is_read() {
    let project = Project::new(&[DESCRIPTION, ("R/broken.R", "f <- function( {")]);
    project.write("R/old.r", b"# caf\xe9\n.Call('fit')");
    let loaded = project.load("");
    assert_eq!(problem_kinds(&loaded), [ProblemKind::Unreadable]);
    assert_eq!(loaded.package.unwrap().calls[0].routine, "fit");
}
