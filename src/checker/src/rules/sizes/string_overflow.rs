use crate::flows::{Carried, FunctionView, Odd, Tracing, roots};
use crate::{Finding, Hook, Rule, Set, Severity, Subject};
use sextant_ir::{InstId, Op, Operand};
use sextant_library::Operation;
use sextant_shape::{RCode, Word};

pub const RULE: Rule = Rule {
    name: "string-overflow",
    set: Set::Sizes,
    summary: "one of R's strings, copied into an array of a fixed size",
    docs: "\
A string can have 2^31 bytes. `strcpy()`, `strcat()` and `sprintf()` with `%s` write all of them, and so does `memcpy()`
with the string's own length. `strncpy()` with the array's size leaves no terminator.

It is a warning for an argument whose length isn't tested before. It is a note for a string out of a list, or one that the
package's R code computes.",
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
SEXP unended(SEXP word) { char copy[16]; strncpy(copy, CHAR(asChar(word)), 16); return mkString(copy); } //~ warning: no terminator
SEXP ended(SEXP word) { char copy[16]; strncpy(copy, CHAR(asChar(word)), 16); copy[15] = 0; return mkString(copy); }
SEXP compared(SEXP word)
{
    const char *text = CHAR(asChar(word));
    if (strcmp(text, "up") == 0) strcpy(message, text);
    return mkString(message);
}"#],
    help: Some("test the length first, or use `snprintf()` with the array's size"),
    hooks: &[Hook::Package(check)],
};

const WHOLE: &str = "";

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
    let role = match (carried, facts.operation, position) {
        (Carried::Text, Operation::CopyString | Operation::AppendString, 1) => WHOLE,
        (Carried::Text, Operation::CopyPrefix, 1) if is_left_open(view, inst) => "with no terminator ",
        (Carried::Text, _, 2..) if view.printed(inst).is_some_and(|(_, texts)| texts.contains(&Some(value))) => WHOLE,
        (Carried::Number(_), Operation::CopyMemory | Operation::CopyPrefix, 2) => WHOLE,
        _ => return None,
    };
    // A string that has matched a word is as long as that.
    let is_matched =
        |&user: &InstId| view.operation(user) == Operation::CompareStrings && view.earlier_than(inst)(user);
    (view.fixed_bytes(arguments[0]).is_some() && !view.users(value).insts.iter().any(is_matched)).then_some(role)
}

/// Whether `strncpy()` may fill a whole array, which nothing else writes to and which is then read as a string.
fn is_left_open(view: &FunctionView, copy: InstId) -> bool {
    use Operation::*;
    let &[target, _, Operand::Int(count), ..] = view.arguments(copy) else { return false };
    let is_in_array = |&pointer: &Operand| view.body.base_of(pointer) == view.body.base_of(target);
    let is_stored = |inst: InstId| matches!(view.body[inst].op, Op::Store { address, .. } if is_in_array(&address));
    let reads_text = |inst: InstId| {
        let is_reader = matches!(view.operation(inst), MakeString | MakeChar { .. } | Install | StringLength | Open);
        is_reader && inst > copy && view.arguments(inst).first().is_some_and(is_in_array)
    };
    view.fixed_bytes(target) == Some(count as u64) && !view.insts().any(is_stored) && view.insts().any(reads_text)
}

fn check(subject: &Subject) -> Vec<Finding> {
    LONG_TEXT.findings(subject, |used, input| {
        let view = subject.flows().view(used.at.0)?;
        let target = view.arguments(used.at.1)[0];
        let (base, bytes) = (view.body.base_of(target), view.fixed_bytes(target)?);
        let array = match view.name(base, "an array") {
            name if base == target => format!("{name}, which has {bytes} bytes"),
            name => format!("a part of {name}"),
        };
        let message = format!("a string of any length in {} is copied {}to {array}", input.name, used.role);
        let is_chosen = input.may_be_chosen(|it| Word::Greater.of([Word::Length.of([it]), RCode::Whole(0)]));
        Some((used.at, Severity::warning_if(input.is_argument && is_chosen), message))
    })
}
