use crate::flows::{At, FunctionView, is_spelt_out, numbers};
use crate::{Finding, Hook, Rule, Set, Severity, Subject};
use sextant_ir::{InstId, Op, Operand, Ty};
use sextant_library::{Operation, RGlobal};

pub const RULE: Rule = Rule {
    name: "na-comparison",
    set: Set::Values,
    summary: "a search for a missing double with `==`",
    docs: "\
`NA_REAL` is a NaN, which equals nothing, not even itself.

It is an error where `NA_REAL` or `R_NaN` is itself compared. It is a warning where a variable or a parameter that may be
`NA_REAL` is compared with a vector's elements and isn't tested for NaN.",
    faulty: "\
SEXP is_gap(SEXP x)
{
    return ScalarLogical(asReal(x) == NA_REAL); //~ error: never true
}",
    mended: "\
SEXP is_gap(SEXP x)
{
    return ScalarLogical(ISNA(asReal(x)));
}",
    tests: &[r#"static int others(const double *x, int n, double value)
{
    int count = 0;
    for (int i = 0; i < n; i++) count += x[i] != value; //~ warning: `value` may be `NA_REAL`
    return count;
}
SEXP present(SEXP x) { return ScalarInteger(others(REAL(x), LENGTH(x), NA_REAL)); }
static int first(const double *x, int n, double value)
{
    for (int i = 0; i < n; i++) if (ISNAN(value) ? ISNAN(x[i]) : x[i] == value) return i;
    return -1;
}
SEXP first_gap(SEXP x) { return ScalarInteger(first(REAL(x), LENGTH(x), NA_REAL)); }
SEXP runs(SEXP x)
{
    int count = 0;
    double last = NA_REAL;
    for (int i = 0; i < LENGTH(x); i++) { count += REAL(x)[i] != last; last = REAL(x)[i]; }
    return ScalarInteger(count);
}"#],
    help: Some("use `ISNA()`, or `ISNAN()` for any NaN"),
    hooks: &[Hook::Package(check)],
};

/// How many calls down a value is followed.
const MAX_DEPTH: usize = 3;

fn check(subject: &Subject) -> Vec<Finding> {
    subject.in_each_function(|view| {
        let mut found = Vec::new();
        for inst in view.insts() {
            if matches!(view.r_constant(Operand::Inst(inst)), Some(RGlobal::Double(value)) if value.is_nan()) {
                follow(subject, view, Operand::Inst(inst), view.at(inst), &[], &mut found)
            }
        }
        found
    })
}

/// The other operand, and whether the test is `==`.
fn equality(view: &FunctionView, inst: InstId, value: Operand) -> Option<(Operand, bool)> {
    let Op::Compare { predicate, left, right, ty: Ty::Float(_) } = view.body[inst].op else { return None };
    let is_equality = predicate.less == predicate.greater && predicate.less != predicate.equal && left != right;
    is_equality.then_some((if left == value { right } else { left }, predicate.equal))
}

fn follow(subject: &Subject, view: &FunctionView, value: Operand, source: At, calls: &[At], found: &mut Vec<Finding>) {
    let users = &view.users(value).insts;
    let is_direct = view.r_constant(value).is_some();
    let is_nan_test = |&user: &InstId| match view.body[user].op {
        Op::Compare { predicate, left, right, .. } => {
            left == right || (predicate.less == predicate.equal && predicate.less == predicate.greater)
        }
        _ => matches!(view.operation(user), Operation::IsMissing | Operation::IsFinite | Operation::FloatClass),
    };
    for &user in users.iter().filter(|_| is_direct || !users.iter().any(is_nan_test)) {
        let op = &view.body[user].op;
        if let Some((other, is_equal)) = equality(view, user, value) {
            let outcome = if is_equal { "never true" } else { "always true" };
            let is_element = other.inst().is_some_and(|it| view.access(it).is_some() && numbers::is_element(view, it));
            let (severity, message) = match is_direct {
                true => (Severity::Error, format!("this comparison with a NaN is {outcome}")),
                false if is_element => (
                    Severity::Warning,
                    format!("{} may be `NA_REAL`, and this is then {outcome}", view.name(value, "an operand")),
                ),
                false => continue,
            };
            let finding = subject.finding_from(source.0, subject.place_of(view.at(user)), severity, message);
            if !is_direct || is_spelt_out(&finding) {
                found.push(subject.noting_calls(subject.noting(finding, source, "it comes from here"), calls));
            }
        } else if is_direct && is_default(view, user) {
            follow(subject, view, Operand::Inst(user), source, calls, found);
        } else if let Some(callee) = op.callee().and_then(|callee| subject.flows().own_view(callee)) {
            let position = view.arguments(user).iter().position(|&argument| argument == value);
            let position = position.filter(|&it| calls.len() < MAX_DEPTH && it < view.program[callee.id].params.len());
            let calls = [calls, &[view.at(user)]].concat();
            position
                .inspect(|&position| follow(subject, callee, Operand::Param(position as u32), source, &calls, found));
        }
    }
}

/// Whether it chooses between `NA_REAL` and a double from R. A loop's first value may be meant to equal nothing.
fn is_default(view: &FunctionView, inst: InstId) -> bool {
    view.body[inst].op.alternatives().any(|it| numbers::is_from_r(view, it))
        && view.loop_of(Operand::Inst(inst)).is_none()
}
