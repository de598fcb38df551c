use crate::flows::{Carried, FunctionView, Odd, Tracing, numbers, one_per_line, roots};
use crate::{Finding, Hook, Rule, Set, Severity, Subject};
use sextant_ir::{InstId, Op, Operand};
use sextant_library::{Cell, Operation};
use sextant_shape::{RCode, Word};

pub const RULE: Rule = Rule {
    name: "stack-size",
    set: Set::Sizes,
    summary: "an array on the stack that is as long as an input says",
    docs: "\
The stack has about 8 MB, and nothing checks an array of variable length or an `alloca()` against that. A million
elements crash R.

It is a warning if a vector's length, its rows or a scalar argument decide, with no test against an upper limit and no
`R_CheckStack2()`. It is a note for columns, for the length of a list or a string, for what comes out of a list, and
where the package's R code computes or limits the argument.",
    faulty: r#"SEXP median(SEXP x)
{
    int n = LENGTH(x);
    if (n < 1) error("empty");
    double sorted[n]; //~ warning: the length of `x`
    memcpy(sorted, REAL(x), n * sizeof(double));
    R_rsort(sorted, n);
    return ScalarReal(sorted[n / 2]);
}"#,
    mended: r#"SEXP median(SEXP x)
{
    int n = LENGTH(x);
    if (n < 1) error("empty");
    double *sorted = (double *) R_alloc(n, sizeof(double));
    memcpy(sorted, REAL(x), n * sizeof(double));
    R_rsort(sorted, n);
    return ScalarReal(sorted[n / 2]);
}"#,
    tests: &[
        r#"static int cleared(int n) { int cells[2 * n]; memset(cells, 0, sizeof cells); return cells[0]; } //~ warning: `count`
SEXP in_helper(SEXP count) { return ScalarInteger(cleared(asInteger(count))); }
SEXP limited(SEXP count)
{
    int n = asInteger(count);
    if (n < 1 || n > 100) error("out of range");
    int cells[n];
    memset(cells, 0, sizeof cells);
    return ScalarInteger(cells[0]);
}
SEXP asked(SEXP x) { R_CheckStack2(XLENGTH(x)); char cells[XLENGTH(x)]; memset(cells, 0, sizeof cells); return mkString(cells); }
SEXP by_column(SEXP x) { int cells[ncols(x)]; memset(cells, 0, sizeof cells); return ScalarInteger(cells[0]); } //~ note"#,
    ],
    help: Some("take the memory from `R_alloc()`"),
    hooks: &[Hook::Package(check)],
};

/// So many numbers fit on any stack.
const HARMLESS: u64 = 100_000;

const LENGTHS: Tracing = Tracing {
    roots: roots::inputs,
    source: |view, inst, carried| match (carried, view.operation(inst)) {
        (Carried::Object | Carried::String, Operation::Length | Operation::Extent(_)) => Some(Odd::Huge),
        (Carried::Text, Operation::StringLength) => Some(Odd::Huge),
        _ => None,
    },
    sink,
};

const SCALARS: Tracing = Tracing {
    roots: |subject, view| roots::with_integers(subject, view, Odd::Huge),
    source: |view, inst, carried| {
        numbers::read(view, inst, carried).filter(|_| !numbers::is_element(view, inst)).map(|_| Odd::Huge)
    },
    sink,
};

fn sink(view: &FunctionView, inst: InstId, _: Operand, carried: Carried) -> Option<&'static str> {
    let is_array = matches!(view.body[inst].op, Op::Alloca { .. }) && carried == Carried::Number(Odd::Huge);
    let is_check = |call: InstId| {
        view.facts(call).is_some_and(|facts| facts.operation == Operation::CheckStack) && view.earlier_than(inst)(call)
    };
    (is_array && !view.insts().any(is_check)).then_some("on the stack")
}

fn check(subject: &Subject) -> Vec<Finding> {
    let found = [LENGTHS, SCALARS].map(|tracing| {
        tracing.findings(subject, |used, input| {
            let array = subject.flows().view(used.at.0)?;
            let read = used.history.read.and_then(|(function, read)| Some((subject.flows().view(function)?, read)));
            let (what, measure, is_large) = match read.map(|(reader, read)| (reader.operation(read), reader, read)) {
                Some((Operation::Length, reader, read)) => {
                    ("the length of ", Word::Length, holds_numbers(reader, read))
                }
                Some((Operation::Extent(0), ..)) => ("the rows of ", Word::Rows, true),
                Some((Operation::Extent(_), ..)) => ("the columns of ", Word::Columns, false),
                Some((Operation::StringLength, ..)) => ("the length of a string in ", Word::Nchar, false),
                _ => ("", Word::AsInteger, true),
            };
            let is_chosen = input.may_be_chosen(|it| Word::Greater.of([measure.of([it]), RCode::Whole(HARMLESS)]));
            let name = array.name(Operand::Inst(used.at.1), "an array");
            let message = format!(
                "{name} lies {}, and nothing limits {what}{}, from which its size comes",
                used.role, input.name
            );
            Some((used.at, Severity::warning_if(is_large && is_chosen && input.is_argument), message))
        })
    });
    one_per_line(found.concat())
}

/// Whether the object that a call measures isn't read as a list or a string there.
fn holds_numbers(view: &FunctionView, length: InstId) -> bool {
    let is_short = |&user: &InstId| {
        view.gives_text(user)
            || matches!(view.operation(user), Operation::Element(Cell::Object) | Operation::Follow(..))
    };
    view.arguments(length).first().is_some_and(|&object| !view.users(object).insts.iter().any(is_short))
}
