use crate::border::most_local;
use crate::code::is_used;
use crate::{Finding, Hook, Routine, Rule, Set, Severity, Subject, counted};
use sextant_infer::Interface;
use sextant_rflow::{CallSite, Called};

pub const RULE: Rule = Rule {
    name: "call-arity",
    set: Set::Border,
    summary: "an R call that passes a routine too few or too many arguments",
    docs: "\
R raises an error if the number differs from the registered one. Without a table, and in byte code, nothing counts the
arguments, and the routine reads garbage for those that are missing. Only `PACKAGE` in capitals is an option (and `NAOK`,
`DUP` and `ENCODING` for `.C` and `.Fortran`); any other name is one more argument.

It is an error if R refuses the call or the routine uses a parameter that it isn't given. It is a warning if only byte
code lets the call through, and a note if the extra or missing arguments are never looked at.",
    faulty: "\
--- src/code.c
SEXP both(SEXP a, SEXP b) { return list2(a, b); }
--- R/code.R
both <- function(a) .Call(\"both\", a) #~ error: passes 1 argument",
    mended: "\
--- src/code.c
SEXP both(SEXP a, SEXP b) { return list2(a, b); }
--- R/code.R
both <- function(a, b) .Call(\"both\", a, b)",
    tests: &["\
--- NAMESPACE
useDynLib(sample, .registration = TRUE, .fixes = \"C_\")
exportPattern(\"^[[:alpha:]]\")
--- src/code.c
SEXP one(SEXP a) { return a; }
SEXP walk(SEXP args) { return CADDR(args); }
void fill(double *x) { *x = 0; }
static const R_CallMethodDef calls[] = {{\"one\", (DL_FUNC) one, 1}, {0}};
static const R_ExternalMethodDef externals[] = {{\"walk\", (DL_FUNC) walk, 2}, {0}};
static const R_CMethodDef plain[] = {{\"fill\", (DL_FUNC) fill, 1}, {0}};
void R_init_sample(DllInfo *dll) { R_registerRoutines(dll, plain, calls, NULL, externals); }
--- R/code.R
lower <- function(x) .Call(\"one\", x, package = \"sample\") #~ error: `PACKAGE`
extra <- function(x) .Call(C_one, x, 2) #~ warning: byte code
naok <- function(x) .Call(\"one\", x, NAOK = TRUE) #~ error
dots <- function(...) .Call(C_one, ...)
piped <- function(x) x |> .Call(.NAME = C_one)
.forward <- function(routine, ...) .Call(routine, ..., PACKAGE = \"sample\")
good <- function(x) .forward(\"one\", x)
none <- function() .forward(\"one\") #~ error: passes 0 arguments
short <- function(x) .External(C_walk, x) #~ error: registered with 2
options <- function() .C(C_fill, out = double(1), NAOK = TRUE, PACKAGE = \"sample\")
quoted <- function(more) bquote(.Call(C_one, ..(more), 1), splice = TRUE)"],
    help: None,
    hooks: &[Hook::Package(check)],
};

fn check(subject: &Subject) -> Vec<Finding> {
    let each = subject.routines.iter().enumerate().flat_map(|(at, routine)| {
        most_local(subject.border.sites_of(at).filter_map(|site| Some((site, fault(subject, routine, site)?))))
    });
    each.collect()
}

fn fault(subject: &Subject, routine: &Routine, site: &CallSite) -> Option<Finding> {
    let given = site.arguments.len();
    let differs = |&wanted: &usize| if site.is_open_ended { given > wanted } else { given != wanted };
    let registered = routine.arity.map(|arity| arity as usize).filter(differs);
    let (defined, definition) = subject.defined_arity(routine).filter(|_| !routine.interface.takes_list()).unzip();
    let defined = defined.filter(differs);
    let function = subject.c_code(routine);
    let reads_garbage = (given..defined.unwrap_or(0)).any(|at| function.is_none_or(|it| is_used(it, at as u32)));
    let skips_test =
        site.interface == Interface::Call && matches!(site.target, Called::Variable(_)) && site.package.is_none();

    let (severity, expectation) = match (registered, defined) {
        (_, Some(defined)) if reads_garbage => (Severity::Error, format!("it takes {defined}")),
        (Some(arity), _) if skips_test => {
            (Severity::Warning, format!("it is registered with {arity}, so the call fails unless it is byte code"))
        }
        (Some(arity), _) => (Severity::Error, format!("it is registered with {arity}")),
        // The table's own fault is reported at the table.
        (None, Some(defined)) if routine.arity.is_none() => (Severity::Note, format!("it takes {defined}")),
        _ => return None,
    };
    let least = if site.is_open_ended { "at least " } else { "" };
    let message =
        format!("this call passes {least}{} to `{}`, but {expectation}", counted(given, "argument"), routine.name);
    let option = site.arguments.iter().position(|it| it.name.is_some_and(|name| name.eq_ignore_ascii_case("package")));
    let mut finding = subject.finding_at(site, option, severity, message);
    if option.is_some() {
        finding = finding.label("this is one more argument").help("write `PACKAGE` in capitals");
    } else if !routine.params.is_empty() {
        let names: Vec<&str> = routine.params.iter().map(|param| param.name.as_str()).collect();
        finding = finding.help(format!("the routine's parameters are {}", names.join(", ")));
    }
    let finding = finding.related(definition.unwrap_or_default(), "it is defined here");
    Some(finding.related(subject.registration(routine), "it is registered here"))
}
