use crate::evidence::{Draft, InPlaceChange, RunView, naming, values};
use crate::{Hook, Rule, Set, Severity};
use sextant_library::{Facets, Operation, RGlobal, r_global};
use sextant_shape::{Cond, Type};
use sextant_state::{Constant, ObjectId, Origin, Role};

pub const RULE: Rule = Rule {
    name: "mutated-constant",
    set: Set::State,
    summary: "an object that all of R shares is changed",
    docs: "\
`ScalarLogical()` returns R's own `TRUE`, `FALSE` or `NA`, and R keeps one copy of each string. A change to one of them
shows everywhere in the session.

It is an error. It is a warning if the object is one that the package made as it loaded, and that the routine returns.",
    faulty: "\
SEXP verdict(SEXP x)
{
    SEXP out = ScalarLogical(FALSE);
    LOGICAL(out)[0] = isReal(x); //~ error: R's own
    return out;
}",
    mended: "\
SEXP verdict(SEXP x)
{
    return ScalarLogical(isReal(x));
}",
    tests: &["\
static void explain(SEXP flag) { setAttrib(flag, install(\"why\"), mkString(\"because\")); } //~ error: attributes
SEXP explained(void) { SEXP out = ScalarLogical(TRUE); explain(out); return out; }
SEXP explained_mended(void) { SEXP out = duplicate(ScalarLogical(TRUE)); explain(out); return out; }
SEXP capital(SEXP x) { *(char *) CHAR(STRING_ELT(x, 0)) = 'A'; return x; } //~ error: each string
static SEXP kept;
void R_init_sample(DllInfo *dll) { R_PreserveObject(kept = allocVector(INTSXP, 1)); }
SEXP reused(SEXP x) { INTEGER(kept)[0] = LENGTH(x); return kept; } //~ warning: every call"],
    help: Some("allocate a new object with `allocVector()`, or copy the string"),
    hooks: &[Hook::Change(check)],
};

fn check(run: &mut RunView, change: InPlaceChange) -> Option<Draft> {
    let InPlaceChange { at, object, facet, .. } = change;
    let (reason, severity) = shared_as(run, object, facet)?;
    let (deciding, reach) = change.occurrence(run)?;
    let is_plain = deciding == Cond::TRUE && values::is_local(run, object, at);
    let severity = if deciding == Cond::TRUE { severity } else { Severity::Warning };
    let severity = if is_plain { severity } else { reach.allows(severity)? };
    let message = format!("{}, but {reason}", change.described(&naming::object(run, object)));
    Some(RULE.draft(severity, run.site(at), message).about(object).label("a shared object"))
}

/// Why everyone shares an object, if they do.
fn shared_as(run: &RunView, object: ObjectId, facet: Facets) -> Option<(&'static str, Severity)> {
    let identity = run.cx.identity(object);
    let is_kept = object.0 < run.own_objects.start && identity.origin == Origin::Made;
    match identity.origin {
        Origin::Constant(Constant::String(_)) | Origin::Foreign(_, Role::String) if facet == Facets::CONTENTS => {
            Some(("R keeps one copy of each string", Severity::Error))
        }
        Origin::Constant(Constant::Special(name))
            if !matches!(r_global(name.as_str()), Some(RGlobal::Object(Type::Environment | Type::Char))) =>
        {
            Some(("all of R shares it", Severity::Error))
        }
        Origin::Made if is_kept => {
            run.returned.contains(&object).then_some(("every call returns this same object", Severity::Warning))
        }
        Origin::Made => (run.operation_at(identity.site) == Operation::Scalar(Type::Logical))
            .then_some(("`ScalarLogical()` gives R's own `TRUE`, `FALSE` or `NA`", Severity::Error)),
        _ => None,
    }
}
