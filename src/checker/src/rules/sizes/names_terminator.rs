use crate::rules::observed::findings;
use crate::{Rule, Set};
use crate::faults::Fault;

const HELP: &str = "end the array with an empty string";

pub const RULE: Rule = Rule {
    name: "names-terminator",
    set: Set::Sizes,
    summary: r#"an array of names that doesn't end with `""`"#,
    docs: "\
`mkNamed()` and `R_check_class_etc()` read names until they meet an empty string. They crash on a null pointer, and run
off the end of an array that has neither.

It is an error.",
    faulty: r#"SEXP fit(void)
{
    const char *fields[] = {"slope", "intercept"};
    return mkNamed(VECSXP, fields); //~ error: nothing after them
}"#,
    mended: r#"SEXP fit(void)
{
    const char *fields[] = {"slope", "intercept", ""};
    return mkNamed(VECSXP, fields);
}"#,
    tests: &[r#"static const char *open[] = {"a", "b"}, *nulled[] = {"a", NULL}, *closed[] = {"a", ""};
SEXP from_open(void) { return mkNamed(VECSXP, open); } //~ error: 2 names
SEXP from_nulled(void) { return mkNamed(VECSXP, nulled); } //~ error: null pointer
SEXP from_closed(void) { return mkNamed(VECSXP, closed); }
SEXP lost_comma(void) { return mkNamed(VECSXP, (const char *[]) {"a", "b" ""}); } //~ error"#],
    check: |subject| findings(subject, Fault::NamesTerminator, HELP),
};
