use crate::support::{Folder, each};
use serde_json::{Value, json};

fn functions(code: &str) -> Value {
    let folder = Folder::new();
    folder.c("code.c", code);
    folder.report("code.c", &[], 0)["functions"].take()
}

#[test]
fn the_graph_follows_calls_and_tables_of_pointers_and_leaves_out_the_rest() {
    let functions = functions(
        "static int twice(int n) { return 2 * n; }\n\
         static int again(int n) { return n > 0 ? again(n - 1) + twice(n) : 0; }\n\
         int unused(void) { return 1; }\n\
         static int (*const steps[])(int) = {again, twice};\n\
         SEXP step(SEXP which) { steps[asInteger(which)](1); return R_NilValue; }",
    );
    assert_eq!(functions.as_object().unwrap().keys().collect::<Vec<_>>(), ["again", "step", "twice"]);
    assert_eq!(functions["step"]["calls"], json!(["Rf_asInteger"]));
    assert_eq!(functions["step"]["refers"], json!(["again", "twice"]));
    assert_eq!(functions["again"]["calls"], json!(["again", "twice"]));
}

#[test]
fn messages_are_seen_through_gettext_choices_and_wrappers() {
    let functions = functions(
        r#"#include <libintl.h>
        #include <stdarg.h>
        #include <stdio.h>
        #define _(text) dgettext("domain", text)
        static void stop(const char *format, ...) {
            char buffer[99];
            va_list rest;
            va_start(rest, format);
            vsnprintf(buffer, sizeof buffer, format, rest);
            va_end(rest);
            error("%s", buffer);
        }
        static void need(int holds, const char *message) { if (!holds) stop(message); }
        SEXP check(SEXP x) {
            int n = asInteger(x);
            if (n == 1) error(_("translated %d"), n);
            if (n == 2) errorcall(R_NilValue, isReal(x) ? "either" : "or");
            if (n == 3) error(dngettext("domain", "one", "many", n));
            if (n == 4) warning("only a warning");
            need(n != 5, "wrapped");
            return x;
        }"#,
    );
    let errors = &functions["check"]["errors"];
    assert_eq!(each(errors, "message"), ["translated %d", "either", "or", "many", "one", "wrapped"]);
    assert_eq!(errors[0]["line"], 18);
    assert_eq!(functions["stop"].get("errors"), None);
}
