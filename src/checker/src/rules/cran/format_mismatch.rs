use crate::portability;
use crate::{Finding, Hook, Rule, Set, Severity, Subject};

pub const RULE: Rule = Rule {
    name: "format-mismatch",
    set: Set::Cran,
    summary: "a format string that doesn't fit its arguments",
    docs: "\
The call prints garbage or crashes, and `R CMD check` reports the compiler's warning. A message that is passed as the
format does so as soon as it holds a `%`. The findings are clang's own, for the C library and for `Rprintf`, `error` and
their kin, also with the headers of an R that is too old to mark those.

It is a warning. It is a note if the output is only cut short.",
    faulty: "\
SEXP pair(SEXP x) {
    if (xlength(x) != 2) error(\"it has %d elements\", xlength(x)); //~ warning: specifies type 'int'
    return x;
}",
    mended: "\
SEXP pair(SEXP x) {
    if (xlength(x) != 2) error(\"it has %lld elements\", (long long) xlength(x));
    return x;
}",
    tests: &["\
--- src/code.c
#include \"say.h\"
void all(SEXP call, const char *text) {
    char room[2];
    Rprintf(\"%s %s\", text); //~ warning: more '%' conversions
    warning(text); //~ warning: \"%s\"
    warningcall(call, \"none\", 1); //~ warning: not used
    snprintf(room, 2, \"abc\"); //~ note
    errorcall(call, \"%f\", 1); //~ warning
}
--- src/say.h
static inline void say(double x) { REprintf(\"%d\", x); } //~ warning
--- src/more.cpp
#include \"say.h\"
void more(long n) { Rf_error(\"%s\", n); } //~ warning"],
    help: Some("make the format and the arguments agree"),
    hooks: &[Hook::Package(check)],
};

fn check(subject: &Subject) -> Vec<Finding> {
    let findings = portability::warnings(subject, |option| option.starts_with("format")).map(|(_, warning)| {
        let finding = |severity| portability::of_warning(subject, severity, warning);
        match warning.option.as_str() {
            "format-security" => finding(Severity::Warning).help("pass \"%s\" as the format, and the text after it"),
            "format-overflow" => finding(Severity::Warning).help("make the buffer larger"),
            option if option.starts_with("format-truncation") => finding(Severity::Note).help("make the buffer larger"),
            _ => finding(Severity::Warning),
        }
    });
    findings.collect()
}
