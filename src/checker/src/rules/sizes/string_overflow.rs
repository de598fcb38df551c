use crate::flows::{Carried, FunctionView, Odd, Tracing, roots};
use crate::{Finding, Hook, Rule, Set, Severity, Subject};
use sextant_ir::{InstId, Operand};
use sextant_library::Operation;

pub const RULE: Rule = Rule {
    name: "string-overflow",
    set: Set::Sizes,
    summary: "one of R's strings, copied into an array of a fixed size",
    docs: "\
A string can have 2^31 bytes. `strcpy()`, `strcat()` and `sprintf()` with `%s` write all of them, and so does `memcpy()`
with the string's own length.

It is a warning for a string from a parameter, unless its length is tested before. It is a note for one out of a list.",
    faulty: r#"SEXP backup_name(SEXP path)
{
    char name[256];
    strcpy(name, CHAR(asChar(path))); //~ warning: `name`, which has 256 bytes
    return mkString(strcat(name, "~"));
}"#,
    mended: r#"SEXP backup_name(SEXP path)
{
    char name[256];
    const char *text = CHAR(asChar(path));
    if (strlen(text) > sizeof name - 2) error("too long");
    strcpy(name, text);
    return mkString(strcat(name, "~"));
}"#,
    tests: &[r#"int sprintf(char *, const char *, ...);
static char message[64];
static void complain(int line, const char *word) { sprintf(message, "%d: no %s", line, word); } //~ warning: `message`
SEXP printed(SEXP word) { complain(1, translateChar(STRING_ELT(word, 0))); return mkString(message); }
SEXP cut(SEXP word) { sprintf(message, "no %.20s", CHAR(asChar(word))); return mkString(message); }
SEXP counted(SEXP word)
{
    char copy[16] = "";
    SEXP first = STRING_ELT(word, 0);
    memcpy(copy, CHAR(first), LENGTH(first)); //~ warning
    return mkString(copy);
}
SEXP compared(SEXP word)
{
    const char *text = CHAR(asChar(word));
    if (strcmp(text, "up") == 0) strcpy(message, text);
    return mkString(message);
}"#],
    help: Some("test the length first, or use `snprintf()` with the array's size"),
    hooks: &[Hook::Package(check)],
};

const LONG_TEXT: Tracing = Tracing {
    roots: roots::inputs,
    source: |view, inst, carried| match (carried, view.operation(inst)) {
        (Carried::String, Operation::Length) | (Carried::Text, Operation::StringLength) => Some(Odd::Huge),
        _ => None,
    },
    sink,
};

fn sink(view: &FunctionView, inst: InstId, value: Operand, carried: Carried) -> Option<&'static str> {
    let (facts, arguments) = (view.facts(inst)?, view.arguments(inst));
    let position = arguments.iter().position(|&argument| argument == value)?;
    let is_whole = match (carried, facts.operation) {
        (Carried::Text, Operation::CopyString | Operation::AppendString) => position == 1,
        (Carried::Text, _) if position > 1 => view.printed(inst).is_some_and(|(_, texts)| texts.contains(&Some(value))),
        (Carried::Number(_), Operation::CopyMemory) => position == 2,
        _ => false,
    };
    // A string that has matched a word is as long as that.
    let is_matched =
        |&user: &InstId| view.operation(user) == Operation::CompareStrings && view.earlier_than(inst)(user);
    (is_whole && view.fixed_bytes(arguments[0]).is_some() && !view.users(value).insts.iter().any(is_matched))
        .then_some("copied")
}

fn check(subject: &Subject) -> Vec<Finding> {
    LONG_TEXT.findings(subject, |used, input| {
        let view = subject.flows().view(used.at.0)?;
        let target = view.arguments(used.at.1)[0];
        let (name, bytes) = (view.name(view.body.base_of(target), "an array"), view.fixed_bytes(target)?);
        let message = format!("a string of any length in {input} is {} to {name}, which has {bytes} bytes", used.role);
        Some((used.at, Severity::warning_if(used.input.inst().is_none()), message))
    })
}
