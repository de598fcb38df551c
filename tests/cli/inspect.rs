//! `sextant inspect`, which shows the engine's own forms.

use crate::support::Folder;

#[track_caller]
fn inspect(view: &str, code: &str) -> String {
    let run = Folder::new().c("code.c", code).run(&["inspect", view, "code.c", "f"]);
    assert_eq!(run.code, Some(0), "{}", run.err);
    run.out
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
