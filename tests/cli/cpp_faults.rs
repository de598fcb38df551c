//! The rules on code that uses Rcpp or cpp11. A line with a finding ends in `//~ SEVERITY RULE`.

use crate::support::Folder;
use serde_json::Value;

fn check(name: &str, options: &[&str]) {
    let path = format!("{}/tests/faults/{name}", env!("CARGO_MANIFEST_DIR"));
    let run = Folder::new().run(&[&["check", &path, "--format", "json"], options].concat());
    let report: Value = serde_json::from_str(&run.out).unwrap_or_else(|_| panic!("{}", run.err));
    let words = |finding: &Value| ["severity", "rule"].map(|key| finding[key].as_str().unwrap().to_owned()).join(" ");
    let findings = report["diagnostics"].as_array().unwrap();
    let found: Vec<_> = findings.iter().map(|finding| (finding["line"].as_u64().unwrap(), words(finding))).collect();
    let source = std::fs::read_to_string(path).unwrap();
    let mark = |(line, text): (u64, &str)| Some((line, text.split_once("//~ ")?.1.to_owned()));
    assert_eq!(found, (1..).zip(source.lines()).filter_map(mark).collect::<Vec<_>>());
}

#[test]
fn rules_blame_the_users_lines_and_never_rcpp() {
    check("rcpp.cpp", &[]);
}

#[test]
fn rules_blame_the_users_lines_and_never_cpp11() {
    check("cpp11.cpp", &[]);
}

#[test]
fn rcpp_objects_protect_and_are_destroyed_as_rcpp_has_it() {
    check("rcpp_resources.cpp", &["--select", "protection,memory"]);
}

#[test]
fn cpp11_objects_protect_and_are_destroyed_as_cpp11_has_it() {
    check("cpp11_resources.cpp", &["--select", "protection,memory"]);
}
