use crate::{Finding, Hook, Rule, Set, Severity, Subject};
use sextant_library::Failure;
use sextant_resources::{NullCause, NullUse};

pub const RULE: Rule = Rule {
    name: "null-pointer",
    set: Set::Memory,
    summary: "a pointer that may be null and is then always followed",
    docs: "\
Following the null pointer kills R. It counts where the code reads or writes through it, or hands it to a function that
always does, such as `strlen()` or `mkChar()`, and no way on from there avoids that.

It is an error for the constant `NULL`, and a warning for a file that may not open or an environment variable that may not
be set. It is a note where the null pointer takes an input that may never come: the result of a search or of a helper that
may return `NULL`, a variable that may still be `NULL`, and a pointer that the code has just found to be null. A failed
allocation doesn't count.",
    faulty: "\
static const char *unit_name(int code) { return code == 1 ? \"metre\" : NULL; }

SEXP unit(SEXP code) { return mkString(unit_name(asInteger(code))); } //~ note: unit_name()",
    mended: "\
static const char *unit_name(int code) { return code == 1 ? \"metre\" : NULL; }

SEXP unit(SEXP code)
{
    const char *name = unit_name(asInteger(code));
    return name ? mkString(name) : R_NilValue;
}",
    tests: &["\
static const char *unit_name(int code) { if (code == 1) return \"metre\"; return NULL; }
static size_t size_of(const char *text) { return strlen(text); }
size_t of_a_constant(void) { return size_of(unit_name(1)); }
size_t of_any(int code) { return size_of(unit_name(code)); } //~ note
int first_byte(const char *path) { FILE *in = fopen(path, \"r\"); int byte = getc(in); fclose(in); return byte; } //~ warning: `in`
int tested(const char *path) { FILE *in = fopen(path, \"r\"); if (!in) error(\"no\"); int byte = getc(in); fclose(in); return byte; }
int after_a_test(int *cells) { if (!cells) Rprintf(\"none\"); return cells[0]; } //~ note: found to be null
int when_long(int *cells, int n) { if (!cells) Rprintf(\"none\"); return n > 0 ? cells[0] : 0; }
void nowhere(int code) { char *text = NULL; sprintf(text, \"%d\", code); } //~ error: always NULL
int suffix(const char *name) { return strchr(name, '.')[1]; } //~ note"],
    help: Some("test it for NULL first"),
    hooks: &[Hook::Package(check)],
};

fn check(subject: &Subject) -> Vec<Finding> {
    let finding = |null: &NullUse| {
        let call = subject.call_at(&null.source);
        let name = null.variable.as_ref().map_or("a pointer".into(), |name| format!("`{name}`"));
        let (is_expected, why, there) = match null.cause {
            NullCause::Constant => (true, format!("by {call}, and is always NULL"), ""),
            NullCause::Fails(failure) => {
                (failure == Failure::Outside, format!("though {call} may give NULL"), "it comes from here")
            }
            NullCause::Returned => (false, format!("though {call} may return NULL"), "it comes from here"),
            NullCause::Tested => (false, "after it has been found to be null".into(), "it is tested here"),
            NullCause::Unset => (false, "though it may still be NULL".into(), "it is NULL on the way from here"),
        };
        let severity =
            if null.cause == NullCause::Constant { Severity::Error } else { Severity::warning_if(is_expected) };
        let finding = Finding::at(severity, subject.spot_of(&null.user), format!("{name} is followed {why}"));
        let returned = null.returned.as_ref().map(|it| subject.spot_of(it)).unwrap_or_default();
        (
            null.user.function,
            finding.related(subject.spot_of(&null.source), there).related(returned, "NULL is returned here"),
        )
    };
    // The libraries' inlined code tests pointers that it knows to be good.
    let is_users = |null: &&NullUse| {
        !subject.program[null.user.function].is_mangled() || !matches!(null.cause, NullCause::Tested | NullCause::Unset)
    };
    subject.with_ways(subject.resources.memory.nulls.iter().filter(is_users).map(finding))
}
