use crate::finding::Symptom;
use crate::flows::roots::Input;
use crate::flows::{Carried, FunctionView, Odd, Tracing, is_spelt_out, numbers, roots};
use crate::{Finding, Hook, Rule, Set, Severity, Subject};
use sextant_ir::{CastOp, InstId, Op, Operand, Ty};
use sextant_library::RGlobal;

pub const RULE: Rule = Rule {
    name: "undefined-cast",
    set: Set::Values,
    summary: "a NaN or an infinity that is cut to an integer",
    docs: "\
C leaves the result open. It is the lowest `int` on x86, which is `NA`, and 0 or the highest on ARM, and CRAN's sanitiser
reports it. NaN passes a check such as `if (x < 0 || x > n) error()`, and a division by an argument that is 0 gives an
infinity.

It is an error for `NA_REAL` itself. It is a warning where the integer is used as an index or a size, and either comes of
such a division or has passed such a check; also where the code tests the same input for NaN only after the cast.
Otherwise it is a note.",
    faulty: r#"SEXP pick(SEXP x, SEXP at)
{
    double position = asReal(at);
    if (position < 0 || position >= XLENGTH(x)) error("out of range");
    return ScalarReal(REAL(x)[(R_xlen_t) position]); //~ warning: a NaN in `at`
}"#,
    mended: r#"SEXP pick(SEXP x, SEXP at)
{
    double position = asReal(at);
    if (!(position >= 0 && position < XLENGTH(x))) error("out of range");
    return ScalarReal(REAL(x)[(R_xlen_t) position]);
}"#,
    tests: &[r#"SEXP every(SEXP x, SEXP rate)
{
    int period = (int) (1.0 / asReal(rate)); //~ warning: in `rate`
    if (period >= LENGTH(x)) error("too rare");
    return ScalarReal(REAL(x)[period]);
}
SEXP every_mended(SEXP x, SEXP rate)
{
    if (!(asReal(rate) > 0)) error("no rate");
    int period = (int) (1.0 / asReal(rate));
    if (period >= LENGTH(x)) error("too rare");
    return ScalarReal(REAL(x)[period]);
}
SEXP not_nan(SEXP x, SEXP rate)
{
    if (ISNAN(asReal(rate))) error("missing");
    return ScalarReal(REAL(x)[(int) (1.0 / asReal(rate))]); //~ warning: a 0 in `rate`
}
SEXP too_early(SEXP x)
{
    double value = asReal(x);
    int whole = (int) value; //~ warning
    return ScalarInteger(ISNAN(value) ? NA_INTEGER : whole);
}
static SEXP flag_of(int value) { return ScalarLogical(value != NA_INTEGER); }
SEXP tested_as_integer(SEXP x) { return flag_of((int) asReal(x)); } //~ note
SEXP untested(SEXP x) { return ScalarInteger((int) floor(asReal(x))); } //~ note
SEXP tested(SEXP x) { double value = asReal(x); return R_FINITE(value) ? ScalarInteger((int) value) : R_NilValue; }
SEXP constant(void) { return ScalarInteger(NA_REAL); } //~ error"#],
    help: Some("test it with `R_FINITE()`, and against the range of the integer, before the cast"),
    hooks: &[Hook::Package(check)],
};

const CAST: &str = "a cast";

const NAN: Tracing = Tracing {
    roots: roots::inputs,
    source: |view, inst, carried| (numbers::read(view, inst, carried)? == Ty::Float(8)).then_some(Odd::NaN),
    sink: |view, inst, value, carried| {
        let is_cut = carried == Carried::Number(Odd::NaN) && cut_value(view, inst).is_some();
        is_cut.then_some(CAST).or_else(|| integer_use(view, inst, value, carried))
    },
};

const ZERO: Tracing = Tracing {
    roots: roots::inputs,
    source: |view, inst, carried| (numbers::read(view, inst, carried)? == Ty::Float(8)).then_some(Odd::Zero),
    sink: integer_use,
};

fn integer_use(view: &FunctionView, inst: InstId, value: Operand, carried: Carried) -> Option<&'static str> {
    matches!(carried, Carried::Number(Odd::Lowest | Odd::Far)).then(|| numbers::reaching(view, inst, value))?
}

fn cut_value(view: &FunctionView, inst: InstId) -> Option<Operand> {
    match view.body[inst].op {
        Op::Cast { op: CastOp::FloatToSigned | CastOp::FloatToUnsigned, value, .. } => Some(value),
        _ => None,
    }
}

fn check(subject: &Subject) -> Vec<Finding> {
    let infinities = ZERO.findings(subject, |used, Input { name: input, .. }| {
        let message = format!("a 0 in {input} gives an infinity, which is cut to an integer and used as {}", used.role);
        Some((used.history.cut?, Severity::Warning, message))
    });
    let nans = NAN.findings(subject, |used, Input { name: input, .. }| {
        let message = format!("a NaN in {input} is cut to an integer");
        Some(match used.role {
            CAST => (used.at, Severity::warning_if(used.expects_missing(subject)), message),
            role => {
                (used.history.cut?, Severity::warning_if(used.check.is_some()), format!("{message} and used as {role}"))
            }
        })
    });
    let constants = subject.in_each_function(|view| {
        let is_odd = |&inst: &InstId| {
            matches!(cut_value(view, inst).and_then(|it| view.r_constant(it)), Some(RGlobal::Double(_)))
        };
        let finding = |inst| {
            let finding =
                subject.finding_in(view.at(inst), Severity::Error, "a NaN or an infinity is cut to an integer".into());
            finding.help("use `NA_INTEGER`")
        };
        view.insts().filter(is_odd).map(finding).filter(is_spelt_out).collect::<Vec<_>>()
    });
    let nans =
        nans.into_iter().map(|it| if it.severity == Severity::Note { it } else { it.shown_by(Symptom::Missing) });
    constants.into_iter().chain(infinities.into_iter().map(|it| it.shown_by(Symptom::Zero))).chain(nans).collect()
}
