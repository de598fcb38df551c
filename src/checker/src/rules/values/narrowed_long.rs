use crate::flows::roots::Input;
use crate::flows::{Carried, FunctionView, Odd, Tracing, roots};
use crate::{Finding, Hook, Rule, Set, Severity, Subject};
use sextant_ir::{CastOp, InstId, Op, Operand, Ty};
use sextant_library::Operation;

pub const RULE: Rule = Rule {
    name: "narrowed-long",
    set: Set::Values,
    summary: "a 64-bit number that is cut to `int` with no test of its range",
    docs: "\
The upper bits are dropped, so \"5000000000\" is read as 705032704, and a long vector seems short.

It is a warning for what `strtol()` or its kin read from one of R's strings, and in C a note for `XLENGTH()`.",
    faulty: r#"SEXP parse(SEXP text)
{
    return ScalarInteger((int) strtol(CHAR(asChar(text)), NULL, 10)); //~ warning: a parsed number
}"#,
    mended: r#"SEXP parse(SEXP text)
{
    long value = strtol(CHAR(asChar(text)), NULL, 10);
    return ScalarInteger(value > INT_MAX || value <= INT_MIN ? NA_INTEGER : (int) value);
}"#,
    tests: &[r#"static long parsed(const char *text) { return strtol(text + 1, NULL, 16); }
SEXP from_helper(SEXP text) { int colour = parsed(CHAR(STRING_ELT(text, 0))); return ScalarInteger(colour); } //~ warning
SEXP compared_after(SEXP text)
{
    long value = parsed(CHAR(STRING_ELT(text, 0)));
    int whole = value;
    return ScalarInteger(whole == value ? whole : NA_INTEGER);
}
SEXP of_length(SEXP x) { int n = XLENGTH(x); return ScalarInteger(n); } //~ note: the length of `x`"#],
    help: Some("compare it with `INT_MAX` and `INT_MIN` first, or keep it in 64 bits"),
    hooks: &[Hook::Package(check)],
};

const PARSED: Tracing =
    Tracing { roots: roots::texts, source: |view, inst, _| is_wide(view, inst, Operation::ParseNumber), sink };

const LENGTHS: Tracing = Tracing {
    roots: roots::inputs,
    source: |view, inst, carried| {
        is_wide(view, inst, Operation::Length)
            .filter(|_| carried == Carried::Object && !view.program[view.id].is_mangled())
    },
    sink,
};

fn is_wide(view: &FunctionView, inst: InstId, operation: Operation) -> Option<Odd> {
    (view.operation(inst) == operation && view.body[inst].ty == Ty::Int(64)).then_some(Odd::Wide)
}

fn sink(view: &FunctionView, inst: InstId, _: Operand, carried: Carried) -> Option<&'static str> {
    let is_cut =
        matches!(view.body[inst].op, Op::Cast { op: CastOp::Truncate, .. }) && view.body[inst].ty == Ty::Int(32);
    (is_cut && carried == Carried::Number(Odd::Wide)).then_some("is cut to 32 bits")
}

fn check(subject: &Subject) -> Vec<Finding> {
    let parsed = PARSED
        .findings(subject, |used, _| Some((used.at, Severity::Warning, format!("a parsed number {}", used.role))));
    let lengths = LENGTHS.findings(subject, |used, Input { name: input, .. }| {
        Some((used.at, Severity::Note, format!("the length of {input} {}", used.role)))
    });
    [parsed, lengths].concat()
}
