//! `sextant inspect`, which shows the engine's own forms.

use crate::support::{Folder, Run};

#[track_caller]
pub fn inspect(view: &str, code: &str) -> String {
    let run = Folder::new().c("code.c", code).run(&["inspect", view, "code.c", "f"]);
    assert_eq!(run.code, Some(0), "{}", run.err);
    run.out
}

pub fn log(filter: &str, code: &str) -> Run {
    Run::of(Folder::new().c("code.c", code).command(&["check", "code.c"]).env("SEXTANT_LOG", filter))
}

const COUNT: &str = r#"SEXP f(SEXP x) {
    int n = length(x);
    if (n == 3) error("no\n");
    SEXP out = allocVector(INTSXP, n);
    for (int i = 0; i < n; i++) INTEGER(out)[i] = i;
    return out;
}"#;

#[test]
fn the_ir_is_shown_with_places_and_variables() {
    let expected = r#"fn f(x: ptr) -> ptr // 3:0
b0:
%0: i32 = Rf_length(x) // 4:13 n
%1: i1 = %0 = 3 // 5:11
if %1 then b1 else b2
b1:
Rf_error("no\n") // 5:17
unreachable
b3:
%5: i32 = phi b2: 0, b4: %11
%9: ptr = %7 + 0 + 4 * %8
store i32 %9, %5
%11: i32 = add nsw %5, 1
return %4"#;
    let text = inspect("ir", COUNT);
    let mut lines = text.lines().map(|line| Vec::from_iter(line.split_whitespace()).join(" "));
    expected.lines().for_each(|start| assert!(lines.any(|line| line.starts_with(start)), "no {start} in\n{text}"));
}

#[test]
fn the_command_is_hidden_and_refuses_an_unknown_function() {
    let folder = Folder::new();
    folder.c("code.c", COUNT).run(&["inspect", "ir", "code.c", "g"]).assert_refused(&["no routine named `g`"]);
    assert!(!folder.run(&["--help"]).out.contains("inspect"));
}

#[test]
fn steps_add_up_by_call_and_loop() {
    let code = "static SEXP g(SEXP x) { for (int i = 0; i < 3; i++) PROTECT(x); return x; }
                SEXP f(SEXP x) { g(x); g(x); return x; }";
    let text = inspect("steps", code);
    let rows = Vec::from_iter(text.lines().skip(1).map(|row| row.split_at(8)));
    let expected = [
        "    48000      1  run of f",
        "     6000      2    call of g [side]",
        "               2      loop at b1 line 3 [unrolled]",
    ];
    assert_eq!(Vec::from_iter(rows.iter().map(|row| row.1)), expected);
    assert!(rows.iter().map(|row| row.0.trim().parse::<u32>().unwrap()).is_sorted_by(|outer, inner| outer > inner));
}

#[test]
fn the_last_state_is_shown_with_its_guards_and_objects() {
    let code = r#"SEXP f(SEXP x) {
        if (length(x) > 5) return R_NilValue;
        SEXP out = allocVector(VECSXP, 1);
        SET_VECTOR_ELT(out, 0, allocVector(REALSXP, length(x) + 1));
        setAttrib(out, install("tag"), x);
        return out;
    }"#;
    let text = inspect("state", code);
    let parts = [
        "Nil if length(x) >= 6",
        "Made in f:5\n  type: list\n  length: 1\n  attribute tag: #0",
        "Made in f:6\n  type: double\n  length: length(x) + 1\n",
        "#0 given as x\n",
    ];
    parts.iter().for_each(|part| assert!(text.contains(part), "no {part:?} in\n{text}"));
}

#[test]
fn the_log_has_the_detail_that_is_asked_for() {
    let [none, info, debug] = ["off", "info", "debug"].map(|filter| log(filter, COUNT));
    assert!(!none.err.contains("run{") && none.out == debug.out);
    assert!(
        info.err.contains("loading: close") && info.err.contains("run{of=f}: close") && !info.err.contains("loop{")
    );
    assert!(debug.err.contains("run{of=f}:loop{at=b3 line=7}: fixed point"), "{}", debug.err);
    log("x=loud", COUNT).assert_refused(&["SEXTANT_LOG"]);
}
