use crate::code::is_used;
use crate::{Finding, Hook, Routine, Rule, Set, Severity, Subject, counted};

pub const RULE: Rule = Rule {
    name: "registered-arity",
    set: Set::Border,
    summary: "a table that registers a routine with another number of arguments than its definition has",
    docs: "\
R refuses a call whose number of arguments differs from the registered one, though byte code skips this test for some
`.Call`s. So a call that fits the definition may fail, and one that fits the table may leave parameters with garbage.

It is an error if the routine uses a parameter beyond the registered number and no R code passes it, and otherwise a
warning. It is a note if no parameter is left with garbage, and the package's calls all fit the table.",
    faulty: "\
SEXP both(SEXP a, SEXP b) { return list2(a, b); }

static const R_CallMethodDef calls[] = {
    {\"both\", (DL_FUNC) &both, 1}, //~ error: registered with 1 argument
    {NULL, NULL, 0}
};
void R_init_sample(DllInfo *dll) { R_registerRoutines(dll, NULL, calls, NULL, NULL); }",
    mended: "\
SEXP both(SEXP a, SEXP b) { return list2(a, b); }

static const R_CallMethodDef calls[] = {
    {\"both\", (DL_FUNC) &both, 2},
    {NULL, NULL, 0}
};
void R_init_sample(DllInfo *dll) { R_registerRoutines(dll, NULL, calls, NULL, NULL); }",
    tests: &["\
--- src/code.c
#define ENTRY(name, n) {#name, (DL_FUNC) &name, n}
SEXP one(SEXP a) { return a; }
SEXP any(SEXP a) { return a; }
void fill(double *x, int *n) { x[*n] = 0; }
void trim_(double *x, int *n);
static const R_CallMethodDef calls[] = {
    ENTRY(any, -1),
    ENTRY(one, 2), //~ warning: takes 1
    {0}};
static const R_CMethodDef plain[] = {ENTRY(fill, 3), {0}}; //~ note
static const R_FortranMethodDef fortran[] = {{\"trim\", (DL_FUNC) &trim_, 3}, {0}}; //~ warning: takes 2
void R_init_sample(DllInfo *dll) { R_registerRoutines(dll, plain, calls, fortran, NULL); }
--- src/trim.f
      subroutine trim(x,
     &    n)
      end
--- R/code.R
fill <- function(x) .C(\"fill\", as.double(x), 0L, 0L)
one <- function(x) .Call(\"one\", x)
trim <- function(x) .Fortran(\"trim\", x, 1L)"],
    help: None,
    hooks: &[Hook::Package(check)],
};

fn check(subject: &Subject) -> Vec<Finding> {
    subject.routines.iter().enumerate().filter_map(|(at, routine)| fault(subject, at, routine)).collect()
}

fn fault(subject: &Subject, at: usize, routine: &Routine) -> Option<Finding> {
    let (registered, (defined, definition)) = (routine.arity? as usize, subject.defined_arity(routine)?);
    if registered == defined || routine.interface.takes_list() {
        return None;
    }
    let counts: Vec<usize> = subject.border.sites_of(at).map(|site| site.arguments.len()).collect();
    let function = &subject.program[routine.function?];
    let reads_garbage = (registered..defined).any(|param| is_used(function, param as u32));
    let severity = match () {
        _ if reads_garbage && !counts.contains(&defined) => Severity::Error,
        _ if !reads_garbage && !subject.border.calls.is_empty() && counts.iter().all(|&count| count == registered) => {
            Severity::Note
        }
        _ => Severity::Warning,
    };
    let message =
        format!("`{}` is registered with {}, but takes {defined}", routine.name, counted(registered, "argument"));
    let spot = Some(subject.registration(routine)).filter(|spot| spot.line.is_some()).unwrap_or(definition.clone());
    let finding = Finding::new(severity, routine.name, spot, message).help(format!("register it with {defined}"));
    Some(finding.related(definition, format!("it takes {}", counted(defined, "argument"))))
}
