use crate::{Finding, Routine, Rule, Set, Severity, Subject};
use sextant_ir::{Function, SourceType, Ty};

pub const RULE: Rule = Rule {
    name: "routine-signature",
    set: Set::Border,
    summary: "a routine whose C signature doesn't fit the way that R calls it",
    docs: "\
`.Call` and `.External` pass each argument as a `SEXP`, and take whatever the return register holds for an R object.
`.C` and `.Fortran` pass only pointers. A registration table casts the function's type away, so the compiler can't
object.

Where there is neither a table nor R code, a function counts as a `.Call` routine if it isn't static, takes a `SEXP`
and is used by no other code. A finding is then a warning, or a note in a package.",
    faulty: "\
SEXP repeat(SEXP x, int times) //~ warning: `times` is `int`
{
    return allocVector(TYPEOF(x), times);
}",
    mended: "\
SEXP repeat(SEXP x, SEXP times)
{
    if (!isVector(x)) error(\"'x' must be a vector\");
    return allocVector(TYPEOF(x), asInteger(times));
}",
    tests: &[],
    check,
};

fn check(subject: &Subject) -> Vec<Finding> {
    let defined = subject.routines.iter().filter_map(|routine| Some((routine, &subject.program[routine.function?])));
    defined.flat_map(|(routine, function)| faults(subject, routine, function)).collect()
}

fn is_sexp(ty: Ty, source: Option<&SourceType>) -> bool {
    ty == Ty::Ptr && source.is_none_or(|source| source.resolved.ends_with("SEXPREC *"))
}

fn faults(subject: &Subject, routine: &Routine, function: &Function) -> Vec<Finding> {
    let wrong = function.params.iter().filter(|param| !is_sexp(param.ty, param.source_type.as_ref()));
    let wrong = wrong.filter(|_| routine.interface.returns_object());
    let finding = |param: &sextant_ir::Param| {
        let (name, ty) = (param.name.as_ref()?, &param.source_type.as_ref()?.written);
        let message = format!("`{name}` is `{ty}`, but R passes a SEXP");
        Some(Finding::new(Severity::Warning, routine.name, subject.definition(routine), message))
    };
    wrong.filter_map(finding).collect()
}
