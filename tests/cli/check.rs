use crate::support::{ANSWER, EXAMPLE, Folder, ROOT, Run, each};
use serde_json::{Value, json};
use std::process::Command;

const LEAK: &str = "void *malloc(size_t);\n\
                    SEXP leak(void) { return R_MakeExternalPtr(malloc(4), R_NilValue, R_NilValue); }";
const SHORT_CALL: &str = "both <- function(a) .Call(\"both\", a)";

/// A package with a warning in its C code and an error in its R code.
fn faulty(folder: &Folder, name: &str) {
    folder.package(name, &format!("{LEAK}\nSEXP both(SEXP a, SEXP b) {{ return Rf_list2(a, b); }}"));
    folder.write(&format!("{name}/R/code.R"), &format!("{SHORT_CALL}\n"));
}

fn rules_found(folder: &Folder, words: &[&str]) -> Vec<String> {
    let run = folder.run(&[&["check", "--format", "json"], words].concat());
    let report: Value = serde_json::from_str(&run.out).expect(&run.err);
    each(&report["diagnostics"], "rule").into_iter().map(String::from).collect()
}

/// The validator's complaints.
fn validate(folder: &Folder, json: &str, schema: &str) -> String {
    folder.write("validated.json", json);
    let mut command = Command::new("/usr/bin/python3");
    command.args(["-m", "jsonschema", "-i"]).arg(folder.path("validated.json")).arg(format!("{ROOT}/{schema}"));
    let run = Run::of(&mut command);
    if run.code == Some(0) { String::new() } else { run.out + &run.err + "it is refused" }
}

#[test]
fn the_manual_shows_what_a_check_prints() {
    let mut command = Folder::new().command(&["check", "inst/examples/faults.c", "--no-cache"]);
    let run = Run::of(command.current_dir(ROOT).env_remove("TMPDIR"));
    assert_eq!(run.code, Some(4));
    assert!(include_str!("../../docs/check.md").contains(&(run.out.clone() + &run.err)), "{}{}", run.out, run.err);
}

#[test]
fn the_reference_page_is_made_from_the_rules() {
    let (file, page) = (format!("{ROOT}/docs/rules.md"), sextant_check::reference_page());
    if std::env::var_os("SEXTANT_REWRITE").is_some() {
        std::fs::write(&file, &page).unwrap();
    }
    assert!(std::fs::read_to_string(file).unwrap() == page, "run `SEXTANT_REWRITE=1 cargo test reference_page`");

    let folder = Folder::new();
    let described = folder.run(&["rule", "call-arity"]).out;
    assert!(page.contains(described.split_once("\n\n").unwrap().1), "{described}");
    assert_eq!(folder.run(&["rule"]).out.lines().count(), sextant_check::RULES.len());
}

#[test]
fn the_exit_status_tells_clean_from_findings_and_from_code_that_was_not_checked() {
    let folder = Folder::new();
    let code = |words: &[&str]| folder.run(&[&["check"], words].concat()).code.unwrap();
    folder.c("leak.c", LEAK).package("part", ANSWER).write("part/src/broken.c", "this is not C");
    assert_eq!([code(&[EXAMPLE]), code(&["leak.c"]), code(&["leak.c", "--fail-on", "error"])], [0, 4, 0]);
    assert_eq!([code(&["part"]), code(&["part", "--allow-incomplete"]), code(&["missing"])], [3, 0, 1]);

    folder.c("lost.c", "SEXP elsewhere(void);\nSEXP here(void) { return R_NilValue; }\n\
        static const R_CallMethodDef calls[] = {{\"here\", (DL_FUNC) here, 0}, {\"lost\", (DL_FUNC) elsewhere, 0}, {0}};\n\
        void R_init_lost(DllInfo *dll) { R_registerRoutines(dll, NULL, calls, NULL, NULL); }");
    let run = folder.run(&["check", "lost.c", "--quiet"]);
    assert!(run.code == Some(3) && run.err.contains("not checked in full: `lost`"), "{}", run.err);

    folder.package("unparsed", ANSWER).write("unparsed/R/code.R", "f <- function( {");
    assert_eq!(code(&["unparsed"]), 3);
}

#[test]
fn rules_and_sets_are_chosen_by_name() {
    let folder = Folder::new();
    faulty(&folder, "pkg");
    assert_eq!(rules_found(&folder, &["pkg"]), ["call-arity", "missing-finalizer"]);
    assert_eq!(rules_found(&folder, &["pkg", "--select", "pointers,types"]), ["missing-finalizer"]);
    assert_eq!(rules_found(&folder, &["pkg", "--ignore", "missing-finalizer"]), ["call-arity"]);
    let run = folder.run(&["check", "pkg", "--select", "call-airty"]);
    assert!(run.code == Some(2) && run.err.contains("did you mean `call-arity`"), "{}", run.err);
    folder.run(&["check", "pkg", "--ignore", "all"]).assert_refused(&["no rule is left"]);
}

#[test]
fn a_comment_turns_a_finding_off() {
    let folder = Folder::new();
    faulty(&folder, "pkg");
    let with_r = |code: String| {
        folder.write("pkg/R/code.R", &code);
        rules_found(&folder, &["pkg", "--select", "border"]).len()
    };
    assert_eq!(with_r(format!("{SHORT_CALL} # sextant: ignore[call-arity] it is never called")), 0);
    assert_eq!(with_r(format!("# sextant: ignore[types, border]\n# It is never called.\n{SHORT_CALL}")), 0);
    assert_eq!(with_r(format!("{SHORT_CALL}\n\n# sextant: ignore-file")), 0);
    assert_eq!(with_r(format!("{SHORT_CALL} # sextant: ignore[types]")), 1);
    assert_eq!(with_r(format!("x <- 1 # sextant: ignore[call-arity]\n{SHORT_CALL}")), 1);
    assert_eq!(with_r(format!("{SHORT_CALL}; x <- \"# sextant: ignore[call-arity]\"")), 1);

    let run = folder.c("leak.c", &format!("{LEAK} /* sextant: ignore */")).run(&["check", "leak.c"]);
    assert!(run.code == Some(0) && run.err.contains("1 turned off by comments"), "{}", run.err);
}

#[test]
fn a_baseline_survives_moved_lines_and_lets_new_findings_through() {
    let folder = Folder::new();
    faulty(&folder, "pkg");
    assert_eq!(folder.run(&["check", "pkg", "--write-baseline", "known.json"]).code, Some(0));
    folder.write("pkg/R/code.R", &format!("\r\n\r\n    {}\r\n", SHORT_CALL.replace(", ", ",")));
    let run = folder.run(&["check", "pkg", "--baseline", "known.json"]);
    assert!(run.code == Some(0) && run.err.contains("2 in the baseline"), "{}{}", run.out, run.err);
    folder.write("pkg/R/code.R", &format!("{SHORT_CALL}\n{SHORT_CALL}\n"));
    assert_eq!(rules_found(&folder, &["pkg", "--baseline", "known.json"]), ["call-arity"]);

    folder.write("newer.json", "{\"baseline\": 2}");
    folder.run(&["check", "pkg", "--baseline", "newer.json"]).assert_refused(&["newer Sextant"]);
    folder.run(&["check", "pkg", "--write-baseline", "pkg/R/code.R"]).assert_refused(&["isn't a baseline"]);
}

#[test]
fn json_and_sarif_fit_their_schemas() {
    let folder = Folder::new();
    faulty(&folder, "one");
    faulty(&folder, "two ü");
    let json = folder.run(&["check", "one", "--format", "json"]).out;
    assert_eq!(validate(&folder, &json, "inst/schema/report.json"), "");

    let run = folder.run(&["check", "two ü", "missing", "one", "--format", "sarif"]);
    let schema = "tests/data/sarif-schema-2.1.0.json";
    assert_eq!((run.code, validate(&folder, &run.out, schema)), (Some(4), String::new()));
    assert_ne!(validate(&folder, &run.out.replace("\"warning\"", "\"grave\""), schema), "");
    let log = &serde_json::from_str::<Value>(&run.out).unwrap()["runs"][0];
    assert_eq!(each(&log["results"], "level"), ["error", "warning", "error", "warning"]);
    assert_eq!(
        log["results"][0]["locations"][0]["physicalLocation"],
        json!({"artifactLocation": {"uri": "two%20%C3%BC/R/code.R"}, "region": {"startLine": 1, "startColumn": 21, "endColumn": 37}})
    );
    assert_eq!(log["invocations"][0]["executionSuccessful"], false);
}

#[test]
fn users_text_stays_text_in_annotations() {
    let folder = Folder::new();
    folder.package("pkg", ANSWER).write("pkg/R/a,b.R", "f <- function() .Call('100%\n::error::', PACKAGE = 'pkg')");
    assert_eq!(
        folder.run(&["check", "pkg", "--format", "github"]).out,
        "::error file=pkg/R/a%2Cb.R,line=1,col=17,endColumn=28,title=sextant unknown-routine::\
         the package has no routine `100%25%0A::error::`\n"
    );
}

#[test]
fn a_finding_has_the_same_place_however_the_file_is_saved() {
    let folder = Folder::new();
    let place_in = |bytes: &[u8]| {
        folder.package("pkg", ANSWER).write("pkg/R/code.R", "");
        std::fs::write(folder.path("pkg/R/code.R"), bytes).unwrap();
        let run = folder.run(&["check", "pkg"]);
        run.out.lines().filter(|line| line.contains("-->") || line.contains('^')).collect::<Vec<_>>().join("\n")
    };
    let clean = place_in("# e\nf <- function() c('e', .Call('answre'))\n".as_bytes());
    assert!(clean.contains("pkg/R/code.R:2:24"), "{clean}");
    assert_eq!(place_in("\u{feff}# é\r\nf <- function() c('é', .Call('answre'))\r\n".as_bytes()), clean);
    assert_eq!(place_in(b"# \xe9\rf <- function() c('\xe9', .Call('answre'))\r"), clean);
}

#[test]
fn colour_is_for_terminals_and_gives_way_to_no_color() {
    let folder = Folder::new();
    folder.c("leak.c", LEAK);
    let is_coloured = |variables: &[&str]| {
        let mut command = folder.command(&["check", "leak.c"]);
        command.env_remove("NO_COLOR").env_remove("CLICOLOR_FORCE").envs(variables.iter().map(|name| (name, "1")));
        Run::of(&mut command).out.contains('\u{1b}')
    };
    let found = [&[][..], &["CLICOLOR_FORCE"], &["CLICOLOR_FORCE", "NO_COLOR"]].map(is_coloured);
    assert_eq!(found, [false, true, false]);
}
