//! Examples in findings, and the options that run a package's code.

use crate::support::{Folder, ROOT, Run, is_empty};
use serde_json::Value;
use std::process::Command;

/// A copy of the package, under a name with a space and an accent.
const REEF: &str = "le récif";

fn reef() -> Folder {
    let folder = Folder::new();
    let mut copy = Command::new("cp");
    assert!(copy.args(["-R", &format!("{ROOT}/tests/data/reef")]).arg(folder.path(REEF)).status().unwrap().success());
    folder
}

fn files(folder: &Folder) -> Vec<std::path::PathBuf> {
    walkdir::WalkDir::new(folder.path(REEF)).sort_by_file_name().into_iter().map(|it| it.unwrap().into_path()).collect()
}

fn check(folder: &Folder, more: &[&str]) -> (Value, Run) {
    let run = folder.run(&[&["check", REEF, "--format", "json"], more].concat());
    (serde_json::from_str(&run.out).expect(&run.err), run)
}

/// The first of a rule's findings that has this key.
fn finding<'a>(report: &'a Value, rule: &str, key: &str) -> &'a Value {
    let mut all = report["diagnostics"].as_array().unwrap().iter();
    all.find(|it| it["rule"] == rule && !it[key].is_null())
        .unwrap_or_else(|| panic!("{rule}: {}", report["diagnostics"]))
}

fn example(report: &Value, rule: &str) -> String {
    finding(report, rule, "example")["example"].as_str().unwrap().into()
}

#[test]
fn examples_come_from_the_help_pages_and_follow_their_edits() {
    let folder = reef();
    folder.write(&format!("{REEF}/R/load.R"), ".onLoad <- function(...) stop(\"it was run\")\n");
    let (report, run) = check(&folder, &[]);
    assert_eq!(example(&report, "unprotected-object"), "library(reef)\nunused <- 5 %% 2\npair(unused)");
    assert!(!run.out.contains("confirmation") && run.code == Some(4));
    assert!(folder.run(&["check", REEF]).out.contains("= example: library(reef)\n              doubled(4)\n"));

    let page = format!("{REEF}/man/doubled.Rd");
    folder.write(&format!("{REEF}/man/pick.Rd"), "\\name{pick}");
    assert!(!check(&folder, &[]).1.out.contains("doubled(4)"));
    folder.write(&page, "\u{feff}\\examples{\r\nn <- 1\r\nn <- 3\r\ntry(doubled(0))\r\nc(n |> doubled())\r\n}\r\n");
    assert_eq!(example(&check(&folder, &[]).0, "protection-imbalance"), "library(reef)\nn <- 3\ndoubled(n)");

    let (report, run) = check(&folder, &["--confirm", "--select", "protection"]);
    assert_eq!((&report["problems"][0]["kind"], &report["check"]["complete"]), (&"not-runnable".into(), &false.into()));
    assert!(run.err.contains("it was run") && run.err.contains("it could not be run"), "{}", run.err);
}

#[test]
fn runs_confirm_findings_and_hold_calls_against_contracts_and_leave_no_trace() {
    let folder = reef();
    let before = files(&folder);
    let (report, run) = check(&folder, &["--confirm", "--run-examples", "--run-tests"]);
    let outcome = |rule| {
        let confirmation = &finding(&report, rule, "confirmation")["confirmation"];
        assert_eq!(confirmation["confirmed"], true, "{rule}: {confirmation}");
        format!("{} {}", confirmation["under"].as_str().unwrap_or("-"), confirmation["outcome"].as_str().unwrap())
    };
    assert_eq!(outcome("unprotected-object"), "gctorture the call gave another result");
    assert!(outcome("protection-imbalance").contains("stack imbalance"));
    assert_eq!(outcome("use-after-free"), "valgrind \"Invalid read of size 4\" at src/reef.c:44");

    let missed = finding(&report, "missed-requirement", "label");
    assert_eq!(missed["label"], "while man/flagged.Rd ran, `flagged` passed `flag = logical(0)`");
    for line in [
        "not run in full: man/flagged.Rd: R raised the error \"on purpose\"",
        "not run in full: tests/all.R: R died of SIGFPE at src/reef.c:7",
        "reef: 3 scripts made 6 native calls; of 6 routines with a result, typed 83.3%, sized 83.3%, wrong 1",
    ] {
        assert!(run.err.lines().any(|it| it == line), "no {line:?} in: {}", run.err);
    }

    assert!(files(&folder) == before && is_empty(&folder.path("tmp")));
    let later = check(&folder, &[]).1.out;
    assert!(["confirmation", "observed", "missed-requirement"].iter().all(|word| !later.contains(word)));

    folder.write("confirmed.json", &run.out);
    let tests = folder.run(&["export", "tests", "confirmed.json"]).out;
    assert!(tests.contains("test_that(\"no use-after-free at src/reef.c:44\""), "{tests}");
    assert!(tests.contains("\"pair(unused)\"\n  ), \"gctorture\")"), "{tests}");
}

/// How many of the exported tests fail, and how many there are, with the package as it is now.
fn failures_among_tests(folder: &Folder) -> String {
    let script = format!(
        r#"dir.create("library", FALSE)
        install.packages("{REEF}", "library", NULL, type = "source", quiet = TRUE, INSTALL_opts = "--preclean")
        .libPaths("library")
        results <- as.data.frame(testthat::test_file("test-native.R", reporter = "silent"))
        cat(sum(results$failed), sum(results$nb))"#
    );
    folder.write("run.R", &script);
    let run = Run::of(Command::new("Rscript").arg("run.R").current_dir(folder.path("")));
    assert_eq!(run.code, Some(0), "{}", run.err);
    run.out
}

#[test]
fn a_triggered_crash_is_confirmed_and_its_test_fails_until_it_is_mended() {
    let folder = reef();
    let (report, run) = check(&folder, &["--confirm", "--select", "division-by-zero,na-index,empty-input"]);
    let expected = [
        ("division-by-zero", "every(x = c(1, 2, 3, 4, 5), by = 0L)", "R died of SIGFPE at src/reef.c:7"),
        (
            "na-index",
            "depths <- c(3, 1, 2)\ndepths[2] <- 8\npick(depths, at = replace(0:1, 1, NA))",
            "R died of SIGSEGV at src/reef.c:13",
        ),
    ];
    for (rule, code, outcome) in expected {
        assert_eq!(example(&report, rule), format!("library(reef)\n{code}"));
        let confirmation = &finding(&report, rule, "example")["confirmation"];
        assert_eq!(*confirmation, serde_json::json!({"confirmed": true, "outcome": outcome}));
    }

    // This read goes unnoticed by itself.
    assert_eq!(example(&report, "empty-input"), "library(reef)\nflagged(flag = logical(0))");
    let fenced =
        serde_json::json!({"confirmed": true, "under": "fence", "outcome": "R died of SIGSEGV at src/reef.c:35"});
    assert_eq!(finding(&report, "empty-input", "example")["confirmation"], fenced);

    folder.write("confirmed.json", &run.out);
    assert_eq!(folder.run(&["export", "tests", "confirmed.json", "--output", "test-native.R"]).code, Some(0));
    let file = format!("{REEF}/R/reef.R");
    let code = std::fs::read_to_string(folder.path(&file)).unwrap();
    folder.write(&file, &code.replace("by = 1L) .Call", "by = 1L) if (by == 0) stop(\"no step\") else .Call"));
    assert_eq!(failures_among_tests(&folder), "1 3");
}

#[test]
fn a_death_confirms_the_finding_at_its_line_and_no_other() {
    let folder = Folder::new();
    let code = "SEXP share(SEXP x, SEXP y) { volatile double first = REAL(y)[0];
                return allocVector(RAWSXP, 12 / (LENGTH(x) * LENGTH(y))); }";
    folder.package("reef", code).write("reef/NAMESPACE", "useDynLib(reef)\nexport(share)\n");
    // The division's own example fails, since users can't see `hidden`.
    let script = "hidden <- 1:2\nshare <- function(x = hidden, y) .Call(\"share\", as.double(x), as.double(y))\n";
    let run = folder.write("reef/R/share.R", script).run(&["check", "reef", "--confirm", "--format", "json"]);
    let report: Value = serde_json::from_str(&run.out).unwrap();
    assert_eq!(example(&report, "division-by-zero"), "library(reef)\nshare(y = numeric(0))");
    let outcome = |rule| &finding(&report, rule, "example")["confirmation"]["outcome"];
    assert_eq!(outcome("division-by-zero"), "R died of SIGFPE at src/code.c:4");
    assert_eq!(outcome("empty-input"), "R died of SIGSEGV at src/code.c:3");
}

#[test]
fn what_cannot_be_run_or_exported_is_refused() {
    let folder = Folder::new();
    folder.c("lone.c", crate::support::ANSWER);
    let run = folder.run(&["check", "lone.c", "--run-examples"]);
    assert!(run.code == Some(3) && run.err.contains("only a package can be run"), "{}", run.err);
    folder.run(&["check", "lone.c", "--run-tests", "--select", "cran"]).assert_refused(&["infer no contracts"]);
    folder.write("plain.json", &folder.report("lone.c", &[], 0).to_string());
    folder.run(&["export", "tests", "plain.json"]).assert_refused(&["no check"]);
}
