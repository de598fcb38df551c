use crate::support::{ANSWER, EXAMPLE, Folder, each};
use serde_json::{Value, json};
use std::process::Command;

const EXAMPLES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/inst/examples");

/// A name, the old and the new definition of `f`, and the gravest change as `impact kind: words of its message`.
const CASES: &[(&str, &str, &str, &str)] = &[
    (
        "renamed",
        "SEXP f(SEXP x, SEXP y) { return VEC(REALSXP, LENGTH(x) * LENGTH(y)); }",
        "SEXP f(SEXP y, SEXP b) { return VEC(REALSXP, LENGTH(b) * LENGTH(y)); }",
        "",
    ),
    (
        "renumbered",
        "SEXP f(SEXP x) { int a = count(x), b = count(x); return pair(VEC(REALSXP, a), VEC(INTSXP, b)); }",
        "SEXP f(SEXP z) { int b = count(z), a = count(z); SEXP v = VEC(INTSXP, b); return pair(VEC(REALSXP, a), v); }",
        "",
    ),
    (
        "reordered",
        "SEXP f(SEXP x) { return isNull(x) ? x : ScalarReal(1); }",
        "SEXP f(SEXP x) { if (!isNull(x)) return ScalarReal(2); return x; }",
        "",
    ),
    (
        "reworded",
        "SEXP f(SEXP x) { if (length(x) < 2) error(\"a\"); return ONE; }",
        "SEXP f(SEXP x) { if (!(length(x) > 1)) error(\"b\"); return ONE; }",
        "",
    ),
    (
        "retyped",
        "SEXP f(void) { return ONE; }",
        "SEXP f(void) { return ScalarReal(1); }",
        "breaking result-widened: result may now be double[1]",
    ),
    (
        "nullable",
        "SEXP f(SEXP x) { return ONE; }",
        "SEXP f(SEXP x) { return length(x) ? ONE : R_NilValue; }",
        "breaking result-widened: result may now be NULL",
    ),
    (
        "not_nullable",
        "SEXP f(SEXP x) { return length(x) ? ONE : R_NilValue; }",
        "SEXP f(SEXP x) { return ONE; }",
        "breaking result-widened: for other arguments",
    ),
    (
        "narrowed",
        "SEXP f(SEXP x) { return count(x) ? ONE : R_NilValue; }",
        "SEXP f(SEXP x) { return ONE; }",
        "compatible result-narrowed",
    ),
    (
        "swapped",
        "SEXP f(SEXP x, SEXP y) { return VEC(RAWSXP, length(x)); }",
        "SEXP f(SEXP y, SEXP x) { return VEC(RAWSXP, length(x)); }",
        "breaking result-widened: has length",
    ),
    (
        "transposed",
        "SEXP f(SEXP x) { return allocMatrix(REALSXP, length(x), 2); }",
        "SEXP f(SEXP x) { return allocMatrix(REALSXP, 2, length(x)); }",
        "breaking result-widened: extent 1",
    ),
    (
        "flattened",
        "SEXP f(void) { return allocMatrix(REALSXP, 3, 2); }",
        "SEXP f(void) { return VEC(REALSXP, 6); }",
        "breaking result-widened: lost its dim",
    ),
    (
        "data_sized",
        "SEXP f(SEXP x) { return VEC(RAWSXP, length(x)); }",
        "SEXP f(SEXP x) { return VEC(RAWSXP, count(x)); }",
        "breaking result-widened: has length .n1",
    ),
    (
        "untied",
        "SEXP f(SEXP x) { int n = count(x); return pair(VEC(RAWSXP, n), VEC(RAWSXP, n)); }",
        "SEXP f(SEXP x) { return pair(VEC(RAWSXP, count(x)), VEC(RAWSXP, count(x))); }",
        "breaking result-widened: no longer follows",
    ),
    (
        "tied",
        "SEXP f(SEXP x) { return pair(VEC(RAWSXP, count(x)), VEC(RAWSXP, count(x))); }",
        "SEXP f(SEXP x) { int n = count(x); return pair(VEC(RAWSXP, n), VEC(RAWSXP, n)); }",
        "compatible result-narrowed",
    ),
    (
        "element",
        "SEXP f(void) { return pair(ONE, ONE); }",
        "SEXP f(void) { return pair(ONE, mkString(\"a\")); }",
        "breaking result-widened: result[[\"b\"]] may now be character[1]",
    ),
    (
        "given_class",
        "SEXP f(void) { return VEC(RAWSXP, 2); }",
        "SEXP f(void) { return classed(\"a\"); }",
        "breaking result-widened: new attribute \"class\"",
    ),
    (
        "reclassed",
        "SEXP f(void) { return classed(\"a\"); }",
        "SEXP f(void) { return classed(\"b\"); }",
        "breaking result-widened: has class \"b\", and had \"a\"",
    ),
    (
        "evaluated",
        "SEXP f(SEXP x) { return ONE; }",
        "SEXP f(SEXP x) { return eval(x, R_BaseEnv); }",
        "breaking result-widened: no known type",
    ),
    (
        "hidden",
        "SEXP f(void) { return ONE; }",
        "SEXP f(void) { return elsewhere(); }",
        "unsure result-widened: no known type",
    ),
    (
        "rows",
        "SEXP f(SEXP x) { return VEC(RAWSXP, LENGTH(x)); }",
        "SEXP f(SEXP x) { return VEC(RAWSXP, LENGTH(x) / 2 * 2); }",
        "unsure result-widened: has length",
    ),
    (
        "stricter",
        "SEXP f(SEXP x) { if (length(x) < 1) error(\"a\"); return ONE; }",
        "SEXP f(SEXP x) { if (length(x) < 2) error(\"a\"); return ONE; }",
        "breaking contract-tightened: requires length(x) >= 2",
    ),
    (
        "laxer",
        "SEXP f(SEXP x) { if (length(x) < 2) error(\"a\"); return ONE; }",
        "SEXP f(SEXP y) { if (length(y) < 1) error(\"a\"); return ONE; }",
        "compatible contract-loosened: no longer requires length(x) >= 2",
    ),
    (
        "uncoerced",
        "SEXP f(SEXP x, SEXP n) { return total(coerceVector(x, REALSXP), n); }",
        "SEXP f(SEXP x, SEXP n) { return total(x, n); }",
        "breaking contract-tightened: x",
    ),
    (
        "mutating",
        "SEXP f(SEXP x) { REAL(duplicate(x))[0] = 1; return ONE; }",
        "SEXP f(SEXP x) { REAL(x)[0] = 1; return ONE; }",
        "breaking contract-tightened: changes x in place",
    ),
    (
        "defunct",
        "SEXP f(void) { return ONE; }",
        "SEXP f(void) { error(\"gone\"); }",
        "breaking contract-tightened: always raises",
    ),
    (
        "longer",
        "SEXP f(SEXP x) { return ONE; }",
        "SEXP f(SEXP x, SEXP y) { return ONE; }",
        "breaking arity: takes 2 arguments, and took 1",
    ),
    ("gone", "SEXP f(void) { return ONE; }", "", "breaking removed"),
    ("fresh", "", "SEXP f(void) { return ONE; }", "compatible added"),
];

const HELPERS: &str = r#"#include <stdlib.h>
#define ONE ScalarInteger(1)
#define VEC allocVector
#define count(x) rand()
SEXP elsewhere(void);
static SEXP pair(SEXP a, SEXP b) {
    const char *names[] = {"a", "b", ""};
    SEXP list = mkNamed(VECSXP, names);
    SET_VECTOR_ELT(list, 0, a);
    SET_VECTOR_ELT(list, 1, b);
    return list;
}
static SEXP classed(const char *name) { SEXP x = VEC(RAWSXP, 2); setAttrib(x, R_ClassSymbol, mkString(name)); return x; }
static SEXP total(SEXP x, SEXP n) {
    double sum = 0;
    for (int i = 0; i < asInteger(n) && sum < 9; i++) sum += REAL(x)[i];
    return ScalarReal(sum);
}
"#;

fn diff(folder: &Folder, old: &str, new: &str, code: i32) -> Value {
    let run = folder.run(&["diff", old, new, "--format", "json"]);
    assert_eq!(run.code, Some(code), "{}{}", run.out, run.err);
    serde_json::from_str(&run.out).unwrap()
}

fn stored(routines: Value) -> String {
    json!({ "format": 1, "package": "p", "routines": routines }).to_string()
}

#[test]
fn each_kind_of_change_gets_its_impact() {
    let folder = Folder::new();
    let named = |name: &str, code: &str| code.replace("SEXP f(", &format!("SEXP {name}(")) + "\n";
    folder.c("old.c", &CASES.iter().fold(HELPERS.to_owned(), |all, case| all + &named(case.0, case.1)));
    folder.c("new.c", &CASES.iter().rfold(HELPERS.to_owned(), |all, case| all + &named(case.0, case.2)));
    let diff = diff(&folder, "old.c", "new.c", 4);
    let mut wrong = Vec::new();
    for (name, .., expected) in CASES {
        let change = diff["changes"].as_array().unwrap().iter().find(|change| change["routine"] == *name);
        let text = |key: &str| change.and_then(|change| change[key].as_str()).unwrap_or_default();
        let (verdict, words) = expected.split_once(": ").unwrap_or((expected, ""));
        if format!("{} {}", text("impact"), text("kind")).trim() != verdict || !text("message").contains(words) {
            wrong.push(format!("{name}: {}", json!(change)));
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
    assert_eq!((&diff["impact"], &diff["unchanged"]), (&json!("breaking"), &json!(4)));
}

#[test]
fn prints_what_the_docs_show() {
    let run = Folder::new().run(&["diff", &format!("{EXAMPLES}/tides-1.c"), &format!("{EXAMPLES}/tides-2.c")]);
    assert_eq!(run.code, Some(4), "{}", run.err);
    assert!(run.out.contains("breaking") && include_str!("../../docs/diff.md").contains(&run.out), "{}", run.out);
}

#[test]
fn a_folder_its_tarball_and_its_stored_report_are_the_same() {
    let folder = Folder::new();
    let tar =
        Command::new("tar").arg("-czf").arg(folder.path("old.tar.gz")).args(["-C", EXAMPLES, "sounding"]).status();
    assert!(tar.unwrap().success());
    let report = folder.report(EXAMPLE, &[], 0);
    folder.write("saved report", &format!("\u{feff}{report:#}\n").replace('\n', "\r\n"));
    for (old, new) in [("old.tar.gz", EXAMPLE), ("saved report", "old.tar.gz")] {
        let diff = diff(&folder, old, new, 0);
        assert_eq!((&diff["impact"], &diff["unchanged"]), (&json!("none"), &json!(6)));
    }
}

#[test]
fn what_can_not_be_told_fails_and_says_so() {
    let folder = Folder::new();
    for name in ["old", "new"] {
        folder.package(name, "SEXP run(SEXP call) { return eval(call, R_BaseEnv); }");
    }
    folder
        .c("old/src/more.c", "SEXP more(void) { return R_NilValue; }")
        .c("new/src/more.c", "SEXP more(void) { return");
    let diff = diff(&folder, "old", "new", 3);
    assert_eq!((each(&diff["changes"], "kind"), each(&diff["changes"], "impact")), (vec!["removed"], vec!["unsure"]));
    let run = folder.run(&["diff", "old", "new", "--allow-unsure"]);
    assert_eq!(run.code, Some(0));
    for words in [
        "unsure: it isn't found",
        "note: the new version wasn't read whole: src/more.c",
        "part of 1 routine is unknown",
    ] {
        assert!(run.out.contains(words), "{}", run.out);
    }
}

#[test]
fn compares_what_only_stored_reports_show() {
    let folder = Folder::new();
    let routine = |name: &str, interface: &str, length: &str| json!({ "name": name, "interface": interface, "params": [], "returns": [{ "type": "raw", "length": length }] });
    let wrapper = |name: &str| json!({ "name": name, "writtenAs": "fit", "interface": "Call" });
    let old = [
        routine("sum", "Call", ".n1 + 2 * .n2"),
        routine("way", "Call", "1"),
        routine("odd", "Call", "f(1)"),
        wrapper("_a_fit"),
    ];
    let new = [
        routine("sum", "Call", "2 * .n4 + .n7"),
        routine("way", "External", "1"),
        routine("odd", "Call", "g(1)"),
        wrapper("_b_fit"),
    ];
    folder.write("old.json", &stored(json!(old))).write("new.json", &stored(json!(new)));
    let changes = &diff(&folder, "old.json", "new.json", 4)["changes"];
    assert_eq!(each(changes, "routine"), ["way", "odd"]);
    assert_eq!(
        (each(changes, "kind"), each(changes, "impact")),
        (vec!["interface", "result-widened"], vec!["breaking", "unsure"])
    );
}

#[test]
fn bad_input_is_refused_with_its_cause() {
    let folder = Folder::new();
    let good = stored(json!([]));
    folder.write("good.json", &good).write("empty.json", "").write("cut.json", &good[..20]);
    folder.write("two.jsonl", &format!("{good}\n{good}\n")).write("later.json", &good.replace(":1,", ":2,"));
    folder.write(
        "failed.json",
        &good.replace('{', r#"{"status":"failed","problems":[{"kind":"error","message":"no clang"}],"#),
    );
    for (file, words) in [
        ("absent", "absent"),
        ("empty.json", "it is empty"),
        ("cut.json", "isn't a report"),
        ("two.jsonl", "holds 2 reports"),
        ("later.json", "needs a newer Sextant"),
        ("failed.json", "nothing to compare: no clang"),
    ] {
        folder.run(&["diff", "good.json", file]).assert_refused(&[words]);
    }
}

#[test]
fn a_routine_that_two_files_define_is_not_called_removed() {
    let folder = Folder::new();
    let more = "SEXP more(void) { return R_NilValue; }";
    for name in ["old", "new"] {
        folder.package(name, ANSWER).c(&format!("{name}/src/more.c"), more);
    }
    folder.c("new/src/again.c", more);
    let diff = diff(&folder, "old", "new", 3);
    assert_eq!(each(&diff["changes"], "impact"), ["unsure"]);
}
