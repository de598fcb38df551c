use crate::flows::{At, FunctionView};
use crate::{Finding, Hook, Rule, Set, Severity, Subject};
use rustc_hash::FxHashSet;
use sextant_ir::{FunctionId, InstId, Operand, Ty};
use sextant_library::{Effects, Memory, Operation, Yields};

pub const RULE: Rule = Rule {
    name: "api-in-threads",
    set: Set::Values,
    summary: "a call of R's API inside an OpenMP region",
    docs: "\
R has one heap, one protection stack and one generator, and no locks. An error jumps out of the thread, and printing
checks the size of a stack that isn't R's. Accessors such as `REAL()` and `LENGTH()` aren't reported, and neither is what
stands under `critical`, `master` or `single`, or under a test of the thread's number.

It is a warning if every pass through the region makes the call, or if the region itself allocates or draws. It is a note
where a condition may rule the call out.",
    faulty: r#"--- src/Makevars
PKG_CFLAGS = $(SHLIB_OPENMP_CFLAGS)
--- src/work.c
SEXP noise(SEXP count)
{
    SEXP out = PROTECT(allocVector(REALSXP, asInteger(count)));
    double *values = REAL(out);
    GetRNGstate();
    #pragma omp parallel for
    for (R_xlen_t i = 0; i < XLENGTH(out); i++)
        values[i] = unif_rand(); //~ warning: `unif_rand()` draws
    PutRNGstate();
    UNPROTECT(1);
    return out;
}"#,
    mended: r#"--- src/Makevars
PKG_CFLAGS = $(SHLIB_OPENMP_CFLAGS)
--- src/work.c
SEXP noise(SEXP count)
{
    SEXP out = PROTECT(allocVector(REALSXP, asInteger(count)));
    double *values = REAL(out);
    GetRNGstate();
    for (R_xlen_t i = 0; i < XLENGTH(out); i++)
        values[i] = unif_rand();
    PutRNGstate();
    UNPROTECT(1);
    return out;
}"#,
    tests: &[r#"--- src/Makevars
PKG_CFLAGS = $(SHLIB_OPENMP_CFLAGS)
--- src/work.c
int omp_get_thread_num(void);
static double *room(int n) { return (double *) R_alloc(n, sizeof(double)); }
void work(double *x, int *n)
{
    #pragma omp parallel for
    for (int i = 0; i < *n; i++) {
        double *own = room(*n); //~ warning: `R_alloc()` allocates
        own[0] = x[i];
        if (omp_get_thread_num() == 0) R_CheckUserInterrupt();
        #pragma omp critical
        x[i] = *room(1);
        if (x[i] < 0)
            error("negative"); //~ note: raises an error
    }
    Rprintf("done");
}"#],
    help: Some("do it before or after the region: allocate and draw first, and set a flag in place of an error"),
    hooks: &[Hook::Package(check)],
};

/// What a library function does that only R's own thread may, and whether that changes R's state in every call.
fn offence(subject: &Subject, function: FunctionId) -> Option<(&'static str, bool)> {
    let facts = subject.library.facts(function).filter(|facts| !facts.has(Effects::UNLISTED))?;
    let is_new = facts.uses_objects
        && facts.has(Effects::ALLOCATES)
        && matches!(facts.yields, Yields::Empty | Yields::New | Yields::Copy);
    Some(match facts.operation {
        _ if facts.stops() && facts.has(Effects::RAISES) => ("raises an error", false),
        Operation::Protect => ("uses the protection stack", true),
        Operation::Print => ("prints through R", false),
        _ if facts.has(Effects::DRAWS) => ("draws from R's generator", true),
        _ if is_new || facts.memory == Some(Memory::Transient) => ("allocates on R's heap", true),
        _ if facts.has(Effects::EVALUATES) => ("runs R code", true),
        _ if facts.has(Effects::RUNS_HANDLERS) && subject.program[function].returns == Ty::Void => {
            ("may run R code", false)
        }
        _ => return None,
    })
}

fn check(subject: &Subject) -> Vec<Finding> {
    if subject.flows().own().all(|view| view.body.parallel_calls.is_empty()) {
        return Vec::new();
    }
    let offending = subject.flows().calls.leading_to(|function| offence(subject, function).is_some());
    subject.in_each_function(|view| {
        view.body.parallel_calls.iter().filter_map(|&call| at_call(subject, view, call, &offending)).collect::<Vec<_>>()
    })
}

fn at_call(subject: &Subject, view: &FunctionView, call: InstId, offending: &FxHashSet<FunctionId>) -> Option<Finding> {
    let way = |is_sure| way_down(subject, view, call, offending, is_sure, &mut FxHashSet::default());
    let (calls, is_sure) = way(true).map(|calls| (calls, true)).or_else(|| Some((way(false)?, false)))?;
    let &(function, last) = calls.last()?;
    let caller = subject.flows().view(function)?;
    let (deed, changes_state) = offence(subject, caller.body[last].op.callee()?)?;
    let is_before_region = |test: &Operand| {
        test.inst()
            .is_none_or(|it| view.body.parallel_calls.first().is_some_and(|first| it < *first) && !is_in_loop(view, it))
    };
    let is_sure = is_sure && view.conditions_of(call).iter().all(is_before_region);
    let severity = Severity::warning_if(is_sure || (changes_state && calls.len() == 1));
    let message = format!("`{}()` {deed} inside an OpenMP region", caller.callee_name(last));
    Some(subject.noting_calls(subject.finding_in(view.at(call), severity, message), &calls[1..]))
}

fn is_in_loop(view: &FunctionView, inst: InstId) -> bool {
    view.flow().loops.iter().any(|cycle| cycle.defines(view.body, inst))
}

/// The calls from this one down to R. With `is_sure`, the helpers make them under no condition.
fn way_down(
    subject: &Subject,
    view: &FunctionView,
    call: InstId,
    offending: &FxHashSet<FunctionId>,
    is_sure: bool,
    seen: &mut FxHashSet<FunctionId>,
) -> Option<Vec<At>> {
    let callee = view.body[call].op.callee().filter(|callee| offending.contains(callee) && !seen.contains(callee))?;
    let is_query = |value: Operand| value.inst().is_some_and(|inst| view.operation(inst) == Operation::ThreadQuery);
    let conditions = view.conditions_of(call);
    if conditions.iter().any(|&test| view.mentions(test, &is_query))
        || (is_sure && !seen.is_empty() && !conditions.is_empty())
    {
        return None;
    }
    let Some(helper) = subject.flows().view(callee) else { return Some(vec![view.at(call)]) };
    seen.insert(callee);
    let inner = helper.insts().find_map(|inner| way_down(subject, helper, inner, offending, is_sure, seen))?;
    Some([vec![view.at(call)], inner].concat())
}
