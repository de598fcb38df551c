use crate::flows::FunctionView;
use crate::{Finding, Hook, Rule, Set, Severity, Subject};
use sextant_ir::{BlockId, InstId, Loop, Op, Operand, Ty};
use sextant_library::Operation;

pub const RULE: Rule = Rule {
    name: "spent-index",
    set: Set::Sizes,
    summary: "a loop's index that is used when it has reached its limit",
    docs: "\
The loop's own test shows where the array ends. The element there is still accessed if a condition reads it before it tests
the index, as `x[i] > 0 && i < n` does; if the index is set to the limit to end the loop, and the body goes on; or if a
search finds nothing, and its index is used with no test.

The first is a warning where the limit is 0 or the vector's own length, and otherwise a note. The second is a warning, and
the third a note.",
    faulty: r#"SEXP leading_zeros(SEXP x)
{
    int i = 0, n = LENGTH(x);
    while (INTEGER(x)[i] == 0 && i < n) i++; //~ warning: before `i` is tested
    return ScalarInteger(i);
}"#,
    mended: r#"SEXP leading_zeros(SEXP x)
{
    int i = 0, n = LENGTH(x);
    while (i < n && INTEGER(x)[i] == 0) i++;
    return ScalarInteger(i);
}"#,
    tests: &[r#"int sink(double *x, int j, double value)
{
    while (x[j] > value && j >= 0) j--; //~ warning: before `j` is tested
    return j;
}
int skip(const double *x, int i, int n) { while (x[i] < 0 && i < n) i++; return i; } //~ note
static int ahead(const double *x, int n) { int i = 0; while (x[i] < 0 && i < n) i++; return i; } //~ warning
SEXP of_vector(SEXP x) { return ScalarInteger(ahead(REAL(x), LENGTH(x))); }
int stop_at_last(const double *x, int i, int n) { while (x[i] < 0 && i < n - 1) i++; return i; }
int in_text(const char *text, int n) { int i = 0; while (text[i] == ' ' && i < n) i++; return i; }
double until(const double *x, int n, double most)
{
    double sum = 0;
    for (int i = 0; i < n; i++) {
        if (sum > most) { Rprintf("enough"); i = n; }
        sum += x[i]; //~ warning: set to the loop's limit
    }
    return sum;
}
double until_mended(const double *x, int n, double most)
{
    double sum = 0;
    for (int i = 0; i < n; i++) { sum += x[i]; if (sum > most) i = n; }
    return sum;
}
double first_positive(const double *x, int n)
{
    int i;
    for (i = 0; i < n; i++) if (x[i] > 0) break;
    return x[i]; //~ note: if the search finds nothing
}
double first_positive_mended(const double *x, int n)
{
    int i;
    for (i = 0; i < n; i++) if (x[i] > 0) break;
    return i < n ? x[i] : 0;
}"#],
    help: Some("test the index before it is used"),
    hooks: &[Hook::Package(check)],
};

/// A test that a loop's variable is still inside: `index < limit`, or `index >= 0`.
struct Bound {
    test: InstId,
    index: Operand,
    limit: Operand,
}

fn check(subject: &Subject) -> Vec<Finding> {
    subject.in_each_function(|view| {
        let mut found = Vec::new();
        for cycle in &view.flow().loops {
            let insts = cycle.blocks.iter().flat_map(|&block| view.body[block].inst_ids());
            for bound in insts.filter_map(|inst| bound(view, cycle, inst)) {
                found.extend(read_first(subject, view, cycle, &bound));
                found.extend(parked(subject, view, cycle, &bound));
                found.extend(searched(subject, view, cycle, &bound));
            }
        }
        found
    })
}

fn bound(view: &FunctionView, cycle: &Loop, test: InstId) -> Option<Bound> {
    let Op::Compare { predicate, left, right, ty: Ty::Int(_) } = view.body[test].op else { return None };
    let (index, limit) = (view.plain(left), view.plain(right));
    let is_below = predicate.less && !predicate.equal && !predicate.greater;
    let is_natural = predicate.greater && predicate.equal && !predicate.less && limit == Operand::Int(0);
    let is_own =
        view.loop_of(index)?.header == cycle.header && view.loop_of(limit).is_none_or(|it| it.header != cycle.header);
    (is_own && (is_below || is_natural)).then_some(Bound { test, index, limit })
}

/// The loads and stores at an index, each with its array.
fn accesses(view: &FunctionView, index: Operand) -> Vec<(InstId, Operand)> {
    let users = |value: Operand| view.users(value).insts.iter().copied();
    let widened = users(index).filter(|&user| matches!(view.body[user].op, Op::Cast { .. })).map(Operand::Inst);
    let mut found = Vec::new();
    for address in widened.chain([index]).flat_map(users) {
        if let Op::Offset { base, bytes: 0, ref scaled } = view.body[address].op
            && matches!(scaled[..], [(own, _)] if view.plain(own) == view.plain(index))
        {
            let is_through = |&user: &InstId| view.access(user).is_some_and(|it| it.0 == Operand::Inst(address));
            found.extend(users(Operand::Inst(address)).filter(is_through).map(|access| (access, base)));
        }
    }
    found
}

fn is_length_of(view: &FunctionView, limit: Operand, array: Operand) -> bool {
    let (Some(length), Some(data)) = (limit.inst(), array.inst()) else { return false };
    let objects = view.arguments(length).first().zip(view.arguments(data).first());
    matches!((view.operation(length), view.operation(data)), (Operation::Length, Operation::Data(_)))
        && objects.is_some_and(|(&measured, &read)| view.same(measured, read))
}

/// Likewise, in a call that passes both.
fn is_passed_with_length(subject: &Subject, view: &FunctionView, limit: Operand, array: Operand) -> bool {
    let (flows, Operand::Param(limit), Operand::Param(array)) = (subject.flows(), limit, array) else { return false };
    flows.calls.of_function(view.id).iter().any(|&(caller, call)| {
        let passed = |position: u32| flows.view(caller)?.arguments(call).get(position as usize).copied();
        let both = flows.view(caller).zip(passed(limit).zip(passed(array)));
        both.is_some_and(|(caller, (limit, array))| is_length_of(caller, caller.plain(limit), array))
    })
}

fn read_first(subject: &Subject, view: &FunctionView, cycle: &Loop, bound: &Bound) -> Option<Finding> {
    let (body, &Bound { test, index, limit }) = (view.body, bound);
    let leaves = |block: &BlockId| body[*block].terminator.successors().iter().any(|&next| !cycle.contains(next));
    let branches = view.branches_on(test)?;
    // The passes may have made one test of both, and dropped its place.
    let is_joint = |read: InstId| {
        let is_read = |value| value == Operand::Inst(read);
        let line = |inst: InstId| body[inst].place.map(|place| place.line);
        line(read) == line(test)
            || branches.iter().filter_map(|&it| body[it].terminator.operand()).any(|it| view.mentions(it, &is_read))
    };
    // A string has its terminator at the limit.
    let (read, array) = accesses(view, index).into_iter().find(|&(read, _)| {
        let is_number = matches!(body[read].op, Op::Load { .. }) && body[read].ty != Ty::Int(8);
        is_number && read < test && body.block_of(read) == cycle.header && is_joint(read)
    })?;
    let is_computed = matches!(body.definition(limit), Some(Op::Binary { .. })) || matches!(limit, Operand::Int(1..));
    (!is_computed && branches.iter().any(leaves)).then_some(())?;
    let is_start = limit == Operand::Int(0) && body.base_of(array) == array;
    let message = format!(
        "{} is read before {} is tested against its limit",
        view.name(array, "the array"),
        view.name(index, "the index")
    );
    Some(subject.finding_in(
        view.at(read),
        Severity::warning_if(
            is_start || is_length_of(view, limit, array) || is_passed_with_length(subject, view, limit, array),
        ),
        message,
    ))
}

fn parked(subject: &Subject, view: &FunctionView, cycle: &Loop, bound: &Bound) -> Option<Finding> {
    let (body, &Bound { test, index, limit }) = (view.body, bound);
    (body[cycle.header].terminator.operand() == Some(Operand::Inst(test)) && limit != Operand::Int(0)).then_some(())?;
    let mut insts =
        cycle.blocks.iter().filter(|&&block| block != cycle.header).flat_map(|&block| body[block].inst_ids());
    insts.find_map(|choice| {
        let is_among = |value| body[choice].op.alternatives().any(|it| view.plain(it) == value);
        (is_among(limit) && is_among(index)).then_some(())?;
        let is_next = |access: &(InstId, Operand)| body.block_of(access.0) == body.block_of(choice);
        let (access, array) = accesses(view, Operand::Inst(choice)).into_iter().find(is_next)?;
        let (name, index) = (view.name(array, "the array"), view.name(index, "the index"));
        let message = format!("{name} is still accessed after {index} has been set to the loop's limit");
        Some(subject.noting(
            subject.finding_in(view.at(access), Severity::Warning, message),
            view.at(test),
            "the limit is here",
        ))
    })
}

fn searched(subject: &Subject, view: &FunctionView, cycle: &Loop, bound: &Bound) -> Option<Finding> {
    let (body, &Bound { test, index, .. }) = (view.body, bound);
    (body[cycle.header].terminator.operand() == Some(Operand::Inst(test))).then_some(())?;
    let is_result = |&&phi: &&InstId| {
        let has_header =
            |incoming: &[(BlockId, Operand)]| incoming.len() > 1 && incoming.contains(&(cycle.header, index));
        matches!(&body[phi].op, Op::Phi(incoming) if has_header(incoming)) && !cycle.defines(body, phi)
    };
    let &result = view.users(index).insts.iter().find(is_result)?;
    let is_searched =
        |array| accesses(view, index).iter().any(|inner| view.same(inner.1, array) && body[inner.0].ty != Ty::Int(8));
    let is_next =
        |&(access, array): &(InstId, Operand)| body.block_of(access) == body.block_of(result) && is_searched(array);
    let (access, array) = accesses(view, Operand::Inst(result)).into_iter().find(is_next)?;
    let message =
        format!("{} is accessed at the loop's limit if the search finds nothing", view.name(array, "the array"));
    Some(subject.noting(
        subject.finding_in(view.at(access), Severity::Note, message),
        view.at(test),
        "the search ends here",
    ))
}
