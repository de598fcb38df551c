use crate::code::{is_sexp, is_used, referenced};
use crate::{Finding, Hook, Routine, Rule, Set, Severity, Subject, counted};
use sextant_infer::Interface;
use sextant_ir::{Function, FunctionId, Linkage, Ty};
use sextant_rflow::CallSite;

pub const RULE: Rule = Rule {
    name: "routine-signature",
    set: Set::Border,
    summary: "a routine whose C signature doesn't fit the way that R calls it",
    docs: "\
`.Call` and `.External` pass each argument as a `SEXP`, and take whatever the return register holds for an R object.
`.External` passes one list, and `.External2` four objects. `.C` and `.Fortran` pass only pointers to plain data. A
registration table casts the function's type away, so the compiler can't object. R looks only in the table of the
interface that is called. It finds a routine from another table only by its symbol, and then counts no arguments.

It is an error, or a warning if the package's R code never calls the routine as it is registered. In a lone file without
a table it is a warning, for each function that takes a `SEXP`, isn't static and is used by no other code, and a
note for such a function that only returns one, or that neither takes nor returns anything.",
    faulty: "\
SEXP zeros(SEXP like, int times) //~ warning: `times` is `int`
{
    return lengthgets(like, times);
}",
    mended: "\
SEXP zeros(SEXP like, SEXP times)
{
    return lengthgets(like, asInteger(times));
}",
    tests: &[
        "\
static int level;
void reset(void) { level = 0; } //~ note
SEXP boxed(double *x) { return ScalarReal(*x); } //~ note
void set_level(SEXP x) { level = asInteger(x); } //~ warning: returns `void`
int helper(SEXP x, int more) { return length(x) + more + level; }
void release(SEXP handle) { R_ClearExternalPtr(handle); }
SEXP count(SEXP x) { R_RegisterCFinalizer(x, release); return ScalarInteger(helper(x, 1)); }",
        "\
double mean(SEXP x) { return asReal(x); } //~ error: returns `double`
SEXP total(double *x) { return ScalarReal(*x); } //~ error: `x` is `double *`
SEXP pair(SEXP a, SEXP b) { return list2(a, b); } //~ error: only the list
void scale(double *x, int n) { x[n] = 0; } //~ error: `n` is `int`
SEXP boxed(SEXP x) { return duplicate(x); } //~ error: `.Call`
void unused(SEXP x) {}
static const R_CallMethodDef calls[] = {{\"mean\", (DL_FUNC) mean, 1}, {\"total\", (DL_FUNC) total, 1}, {0}};
static const R_ExternalMethodDef externals[] = {{\"pair\", (DL_FUNC) pair, 2}, {0}};
static const R_CMethodDef plain[] = {{\"scale\", (DL_FUNC) scale, 2}, {\"boxed\", (DL_FUNC) boxed, 1}, {0}};
void R_init_sample(DllInfo *dll) { R_registerRoutines(dll, plain, calls, NULL, externals); }",
        "\
--- src/code.c
SEXP both(SEXP a, SEXP b) { return list2(a, b); } //~ warning: in the table for `.C`
void fill(double *x) { *x = 0; } //~ warning: in the table for `.Call`
static const R_CMethodDef plain[] = {{\"both\", (DL_FUNC) both, 2}, {0}};
static const R_CallMethodDef calls[] = {{\"fill\", (DL_FUNC) fill, 1}, {0}};
void R_init_sample(DllInfo *dll) { R_registerRoutines(dll, plain, calls, NULL, NULL); }
--- R/code.R
both <- function(a, b) .Call(\"both\", a, b)
fill <- function() .C(\"fill\", 1)",
        "\
--- src/code.c
void touch(SEXP x) { Rprintf(\"%d\", length(x)); } //~ error: returns `void`
SEXP helper(SEXP x, int n) { return lengthgets(x, n); }
--- R/code.R
touch <- function(x) .Call(\"touch\", x)",
    ],
    help: None,
    hooks: &[Hook::Package(check)],
};

fn check(subject: &Subject) -> Vec<Finding> {
    let (program, mut findings) = (subject.program, Vec::new());
    for (at, routine) in subject.routines.iter().enumerate() {
        let call = subject.border.sites_of(at).next();
        findings.extend(misplaced(subject, routine, call));
        let Some(function) = routine.function.map(|id| &program[id]).filter(|_| routine.registered || call.is_some())
        else {
            continue;
        };
        let severity =
            if call.is_some() || subject.border.calls.is_empty() { Severity::Error } else { Severity::Warning };
        if let Some((message, help)) = faults(routine.name, function, routine.interface).into_iter().next() {
            let finding = Finding::new(severity, routine.name, subject.start_of(function), message).help(help);
            let finding = finding.related(subject.registration(routine), "it is registered here");
            let called = call.map(|call| subject.spot_in_r(call.at)).unwrap_or_default();
            findings.push(finding.related(called, "R calls it here"));
        }
    }
    if subject.package.is_none() && !subject.routines.iter().any(|routine| routine.registered) {
        let referenced = referenced(program);
        for (id, function) in (0..).map(FunctionId).zip(&program.functions) {
            let takes_sexp = function
                .params
                .iter()
                .any(|it| it.source_type.as_ref().is_some_and(|ty| ty.resolved.ends_with("SEXPREC *")));
            let is_visible = function.linkage == Linkage::External && !function.is_mangled();
            let returns_sexp = function.source_type.as_ref().is_some_and(|it| it.resolved.ends_with("SEXPREC *"));
            let is_bare = function.returns == Ty::Void && function.params.is_empty();
            let severity = if takes_sexp { Severity::Warning } else { Severity::Note };
            if (takes_sexp || returns_sexp || is_bare)
                && is_visible
                && !referenced.contains(&id)
                && !program.is_from_library(id)
            {
                let finding = |(message, help): (String, &str)| {
                    let help = format!("{help}; if R never calls it, make it static");
                    Finding::new(severity, &function.name, subject.start_of(function), message).help(help)
                };
                findings.extend(faults(&function.name, function, Interface::Call).into_iter().next().map(finding));
            }
        }
    }
    findings
}

/// A routine that is in the table of an interface that it isn't written for.
fn misplaced(subject: &Subject, routine: &Routine, call: Option<&CallSite>) -> Option<Finding> {
    let (name, own, table) =
        (routine.name, routine.interface, subject.border.tables.listing(subject.program, routine)?);
    let severity = if subject.border.calls.is_empty() { Severity::Error } else { Severity::Warning };
    let message = format!("`{name}` is written for `.{own:?}`, but it is in the table for `.{table:?}`");
    let count = subject.defined_arity(routine).filter(|_| !own.takes_list());
    let count = count.map(|(count, _)| format!(", with {}", counted(count, "argument"))).unwrap_or_default();
    let finding = Finding::new(severity, name, subject.definition(routine), message)
        .help(format!("move it to the table for `.{own:?}`{count}"))
        .related(subject.registration(routine), "it is registered here");
    let called = call.map(|call| subject.spot_in_r(call.at)).unwrap_or_default();
    Some(finding.related(called, "R finds its symbol instead, and doesn't count the arguments"))
}

/// Each with how to mend it. One is enough to report.
fn faults(name: &str, function: &Function, interface: Interface) -> Vec<(String, &'static str)> {
    let mut faults = Vec::new();
    if function.body.is_none() {
        return faults;
    }
    let returns_sexp = function.returns == Ty::Ptr && is_sexp(function.source_type.as_ref());
    let used = (0..).zip(&function.params).filter(|(at, param)| !param.is_result && is_used(function, *at));
    for (at, param) in used {
        let shown = param.name.clone().unwrap_or_else(|| format!("arg{}", at + 1));
        let ty = param.source_type.as_ref().map_or("no pointer", |source| &source.written);
        let is_object = param.ty == Ty::Ptr && is_sexp(param.source_type.as_ref());
        faults.extend(match interface {
            Interface::C | Interface::Fortran if param.ty != Ty::Ptr => Some((
                format!("`{shown}` is `{ty}`, but `.{interface:?}` passes `{name}` an address"),
                "take a pointer, and read its first element",
            )),
            Interface::C if is_object && returns_sexp && param.source_type.is_some() => {
                return vec![(
                    format!("`{name}` works on SEXPs, but `.C` passes plain arrays"),
                    "call it with `.Call`",
                )];
            }
            Interface::C | Interface::Fortran => None,
            _ if !is_object => Some((
                format!("`{shown}` is `{ty}`, but R passes `{name}` a SEXP"),
                "take a SEXP, and convert it with asInteger(), REAL() or the like",
            )),
            Interface::External if at > 0 => Some((
                format!("`.External` passes `{name}` only the list of its arguments, so `{shown}` is garbage"),
                "walk the list with CDR(), or call it with `.Call`",
            )),
            _ => None,
        });
    }
    if interface.returns_object() && !returns_sexp && !function.no_return {
        let ty = function.source_type.as_ref().map_or("no pointer", |source| &source.written);
        faults
            .push((format!("`{name}` returns `{ty}`, which R takes for a SEXP"), "return a SEXP, such as R_NilValue"));
    }
    faults
}
