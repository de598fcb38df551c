use crate::flows::FunctionView;
use crate::{Finding, Hook, Rule, Set, Severity, Subject};
use sextant_ir::{InstId, Op, Operand};
use sextant_library::Operation;

pub const RULE: Rule = Rule {
    name: "tested-pointer",
    set: Set::Values,
    summary: "a test of a vector's address in place of its value",
    docs: "\
`LOGICAL(x)` and its kin give an address, which is never null, so the test has one outcome whatever `x` holds.

It is a warning. A test that names the null pointer, or whose other way is an error, is taken to be meant.",
    faulty: r#"SEXP greet(SEXP loud)
{
    return mkString(LOGICAL(loud) ? "HELLO" : "hello"); //~ warning: `LOGICAL()`
}"#,
    mended: r#"SEXP greet(SEXP loud)
{
    return mkString(asLogical(loud) ? "HELLO" : "hello");
}"#,
    tests: &[r#"SEXP negated(SEXP quiet) { if (!INTEGER(quiet)) Rprintf("done"); return R_NilValue; } //~ warning
SEXP named(SEXP x) { return ScalarLogical(REAL(x) != NULL); }
SEXP checked(SEXP x) { if (!REAL(x)) error("no data"); return x; }
SEXP used(SEXP x) { double *values = REAL(x); return ScalarReal(values ? values[0] : 0); }"#],
    help: Some("read the element, as with `[0]` or `asLogical()`"),
    hooks: &[Hook::Package(check)],
};

fn check(subject: &Subject) -> Vec<Finding> {
    subject.in_each_function(|view| view.insts().filter_map(|inst| at_call(subject, view, inst)).collect::<Vec<_>>())
}

fn at_call(subject: &Subject, view: &FunctionView, call: InstId) -> Option<Finding> {
    let Operation::Data([_, ..]) = view.operation(call) else { return None };
    let [test] = view.users(Operand::Inst(call)).insts[..] else { return None };
    let Op::Compare { predicate, right: Operand::Null, .. } = view.body[test].op else { return None };
    let is_held = view.body.variables.iter().any(|variable| variable.value == call);
    let message = format!("the address that `{}()` gives is tested, and not the value", view.callee_name(call));
    let finding = subject.finding_in(view.at(call), Severity::Warning, message);
    let names_null = finding.spot.source.as_ref().is_none_or(|line| line.contains("NULL") || line.contains("nullptr"));
    (!is_held && !names_null && !view.is_passed_check((test, !predicate.equal))).then_some(finding)
}
