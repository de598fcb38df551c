use crate::border::most_local;
use crate::code::is_used;
use crate::{Finding, Hook, Rule, Set, Severity, Subject};
use sextant_infer::Interface;
use sextant_ir::Linkage;
use sextant_rflow::{Called, LinkedCall, Resolution};

pub const RULE: Rule = Rule {
    name: "wrong-interface",
    set: Set::Border,
    summary: "a routine that is called through another interface than it is written for",
    docs: "\
R refuses a routine that is registered for another interface, as with `.Call` of a `.C` routine. If the call gives its
name and the library has that symbol, R calls it all the same, and the routine reads the wrong things. So it does with
`.External` and `.External2`, which share a table.

It is an error, or a warning if R finds the symbol and the routine's one parameter would suit the call too.",
    faulty: "\
--- NAMESPACE
useDynLib(sample, .registration = TRUE, .fixes = \"C_\")
--- src/code.c
SEXP first(SEXP args) { return CADR(args); }
static const R_ExternalMethodDef externals[] = {{\"first\", (DL_FUNC) &first, 1}, {NULL, NULL, 0}};
void R_init_sample(DllInfo *dll) { R_registerRoutines(dll, NULL, NULL, NULL, externals); }
--- R/code.R
first <- function(x) .Call(C_first, x) #~ error: `.External`",
    mended: "\
--- NAMESPACE
useDynLib(sample, .registration = TRUE, .fixes = \"C_\")
--- src/code.c
SEXP first(SEXP args) { return CADR(args); }
static const R_ExternalMethodDef externals[] = {{\"first\", (DL_FUNC) &first, 1}, {NULL, NULL, 0}};
void R_init_sample(DllInfo *dll) { R_registerRoutines(dll, NULL, NULL, NULL, externals); }
--- R/code.R
first <- function(x) .External(C_first, x)",
    tests: &["\
--- NAMESPACE
useDynLib(sample, .registration = TRUE)
--- src/code.c
SEXP one(SEXP args) { return CADR(args); }
SEXP four(SEXP call, SEXP op, SEXP args, SEXP env) { return CADR(args); }
static const R_ExternalMethodDef externals[] = {{\"one\", (DL_FUNC) one, 1}, {\"four\", (DL_FUNC) four, 1}, {0}};
void R_init_sample(DllInfo *dll) { R_registerRoutines(dll, NULL, NULL, NULL, externals); }
--- R/code.R
a <- function(x) .External2(one, x) #~ error
b <- function(x) .External(four, x) #~ error
d <- function(x) .External2(four, x)
e <- function(x) .C(\"one\", x) #~ error
f <- function(x) .Call(\"one\", x) #~ warning"],
    help: None,
    hooks: &[Hook::Package(check)],
};

fn check(subject: &Subject) -> Vec<Finding> {
    most_local(subject.border.calls.iter().filter_map(|call| Some((&call.site, fault(subject, call)?))))
}

fn fault(subject: &Subject, LinkedCall { site, link, .. }: &LinkedCall) -> Option<Finding> {
    let (Resolution::Routine(at) | Resolution::OtherInterface(at)) = *link else { return None };
    let routine = &subject.routines[at];
    let is_wrong = match (link, routine.interface) {
        _ if site.interface == routine.interface => false,
        (Resolution::OtherInterface(_), _) => {
            routine.registered || routine.interface.returns_object() || site.interface.returns_object()
        }
        (_, Interface::External) => is_used(&subject.program[routine.function?], 0),
        _ => (1..4).any(|param| routine.function.is_some_and(|id| is_used(&subject.program[id], param))),
    };
    let (name, own, used) = (routine.name, routine.interface, site.interface);
    let message = format!("`{name}` is a `.{own:?}` routine, but this is a `.{used:?}`");
    let may_suit = own.returns_object()
        && used.returns_object()
        && matches!((link, site.target), (Resolution::OtherInterface(_), Called::Name(_)))
        && !subject.border.tables.hides_unregistered
        && subject.c_code(routine).is_some_and(|it| it.params.len() == 1 && it.linkage != Linkage::Internal);
    let severity = if may_suit { Severity::Warning } else { Severity::Error };
    let help = if may_suit { format!(", or move it to the table for `.{used:?}`") } else { String::new() };
    let finding = is_wrong.then(|| subject.finding_at(site, None, severity, message))?;
    let finding = finding.related(subject.registration(routine), "it is registered here");
    Some(
        finding
            .related(subject.definition(routine), "it is defined here")
            .help(format!("call it with `.{own:?}`{help}")),
    )
}
