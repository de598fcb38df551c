//! Comments and entries of a baseline that accept no finding.

use crate::support::{Folder, each};
use serde_json::Value;

const FAULT: &str = "SEXP f(void) { return ScalarReal(REAL(allocVector(INTSXP, 1))[0]); }";

fn unused(folder: &Folder, more: &[&str]) -> Vec<String> {
    let run = folder.run(&[&["check", "pk", "--format", "json"], more].concat());
    let report: Value = serde_json::from_str(&run.out).expect(&run.err);
    let Some(all) = report["check"].get("unused") else { return Vec::new() };
    each(all, "message").iter().for_each(|message| assert!(run.err.contains(message), "{}", run.err));
    all.as_array().unwrap().iter().map(|it| format!("{} {}", it["kind"].as_str().unwrap(), it["line"])).collect()
}

#[test]
fn a_comment_that_turns_nothing_off_is_named() {
    let folder = Folder::new();
    let code = format!(
        "{FAULT} // sextant: ignore[wrong-type, dim-product]
        // sextant: ignore[wrong-tpye]
        // sextant: ignroe[wrong-type]
        /* sextant: ignore wrong-type */
        // Sextant ignores what is only prose.
        SEXP g(void) {{ return mkString(\"// sextant: ignore[text]\"); }}
        #ifdef ELSEWHERE
        SEXP h(void) {{ return NULL; }} // sextant: ignore[returned-c-null]
        #endif"
    );
    folder.package("pk", &code).write("pk/R/code.R", "# sextant: ignore-file[border]\ng <- function() .Call('g')\n");
    let misspelt = ["misspelt-ignore 4", "misspelt-ignore 5", "misspelt-ignore 6"];
    assert_eq!(unused(&folder, &[]), [&["unused-ignore 1", "unused-ignore 3"][..], &misspelt].concat());
    assert_eq!(unused(&folder, &["--ignore", "dim-product,call-arity"]), misspelt);
    folder.write("pk/src/broken.c", "int broken(");
    assert_eq!(unused(&folder, &[]), misspelt);
}

#[test]
fn an_entry_that_no_longer_fires_is_named() {
    let folder = Folder::new();
    folder.package("pk", FAULT).run(&["check", "pk", "--write-baseline", "known.json"]);
    let stale = |more: &[&str]| unused(&folder, &[&["--baseline", "known.json"], more].concat()).len();
    assert_eq!(stale(&["--select", "wrong-type"]), 0);
    folder.package("pk", "SEXP f(void) { return R_NilValue; }");
    assert_eq!((stale(&["--select", "wrong-type"]), stale(&["--select", "border"])), (1, 0));
    assert_eq!(folder.run(&["check", "pk", "--baseline", "known.json"]).code, Some(0));
    folder.write("pk/src/broken.c", "int broken(");
    assert_eq!(stale(&[]), 0);
}
