use crate::flows::{FunctionView, is_spelt_out, numbers};
use crate::{Finding, Hook, Rule, Set, Severity, Subject};
use sextant_ir::{CastOp, InstId, Op, Operand};
use sextant_library::{Cell, Operation, RGlobal};
use sextant_shape::Type;

pub const RULE: Rule = Rule {
    name: "wrong-na",
    set: Set::Values,
    summary: "`NA_INTEGER` where a missing double is meant",
    docs: "\
As a double, `NA_INTEGER` is just -2147483648. R doesn't take that for missing, and no missing double equals it.

It is a warning where it is put into a double vector, or compared for equality with an element of one.",
    faulty: "\
SEXP half(SEXP x)
{
    if (asInteger(x) == NA_INTEGER) return ScalarReal(NA_INTEGER); //~ warning: goes into a double vector
    return ScalarReal(asInteger(x) / 2.0);
}",
    mended: "\
SEXP half(SEXP x)
{
    if (asInteger(x) == NA_INTEGER) return ScalarReal(NA_REAL);
    return ScalarReal(asInteger(x) / 2.0);
}",
    tests: &["\
SEXP sought(SEXP x) { return ScalarLogical(asReal(x) == NA_INTEGER); } //~ warning: compared
SEXP stored(void) { SEXP out = allocVector(REALSXP, 1); REAL(out)[0] = NA_LOGICAL; return out; } //~ warning
SEXP as_limit(SEXP x) { return ScalarLogical(asReal(x) > NA_INTEGER); }"],
    help: Some("use `NA_REAL` to make a missing double, and `ISNA()` to find one"),
    hooks: &[Hook::Package(check)],
};

fn check(subject: &Subject) -> Vec<Finding> {
    subject.in_each_function(|view| {
        let casts = view.insts().filter(|&inst| match view.body[inst].op {
            Op::Cast { op: CastOp::SignedToFloat, value, .. } => {
                matches!(view.r_constant(value), Some(RGlobal::NaInteger))
            }
            _ => false,
        });
        let uses = casts.flat_map(|cast| &view.users(Operand::Inst(cast)).insts);
        let finding = |&user| Some(subject.finding_in(view.at(user), Severity::Warning, misuse(view, user)?.into()));
        uses.filter_map(finding).filter(is_spelt_out).collect::<Vec<_>>()
    })
}

fn misuse(view: &FunctionView, user: InstId) -> Option<&'static str> {
    let is_stored = match view.body[user].op {
        Op::Compare { predicate, left, right, .. } => {
            let is_sought =
                predicate.less == predicate.greater && [left, right].iter().any(|&it| numbers::is_from_r(view, it));
            return is_sought.then_some("a double is compared with `NA_INTEGER`, which finds no missing value");
        }
        Op::Store { address, .. } => numbers::is_in_vector(view, address),
        _ => matches!(
            view.operation(user),
            Operation::Scalar(Type::Double)
                | Operation::ComputedScalar(Type::Double)
                | Operation::SetElement(Cell::Double)
        ),
    };
    is_stored.then_some("`NA_INTEGER` goes into a double vector, where it is -2147483648")
}
