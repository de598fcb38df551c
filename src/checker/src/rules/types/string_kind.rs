use crate::evidence::{
    Draft, FEW_TYPES, LibraryCall, Reachability, RunView, TypeMismatch, TypeSource, reach, require, values,
};
use crate::rules::types::returned_charsxp;
use crate::{Alone, Hook, Rule, Set, Severity, Subject};
use sextant_library::{Cell, Operation};
use sextant_shape::Type;

pub const RULE: Rule = Rule {
    name: "string-kind",
    set: Set::Types,
    summary: "a CHARSXP where a character vector is needed, or the other way round",
    docs: "\
A character vector (STRSXP) holds strings (CHARSXP). `SET_STRING_ELT()`, `CHAR()` and `ScalarString()` take a string.
Lists, attributes and variables hold vectors, and R code never passes a bare string. Both are a `SEXP` to the compiler.

It is an error, or a warning for an argument whose type isn't tested. It is a note for a list that isn't returned, and in
a package that both returns bare strings and takes them back.",
    faulty: r#"SEXP first_letter(SEXP text)
{
    if (!isString(text) || XLENGTH(text) != 1) error("'text' must be one string");
    return ScalarInteger(CHAR(text)[0]); //~ error: `text` is character
}"#,
    mended: r#"SEXP first_letter(SEXP text)
{
    if (!isString(text) || XLENGTH(text) != 1) error("'text' must be one string");
    return ScalarInteger(CHAR(STRING_ELT(text, 0))[0]);
}"#,
    tests: &[
        r#"SEXP unguarded(SEXP name) { return install(translateChar(name)); } //~ warning
SEXP through_as_char(SEXP name) { return install(translateChar(asChar(name))); }
SEXP nested(SEXP x) { return ScalarString(mkString("a")); } //~ error: is character
SEXP twice(SEXP x) { return ScalarString(STRING_ELT(STRING_ELT(x, 0), 0)); } //~ error: is a CHARSXP
SEXP classed(void)
{
    SEXP out = PROTECT(allocVector(VECSXP, 0));
    setAttrib(out, R_ClassSymbol, mkChar("thing")); //~ error
    UNPROTECT(1);
    return out;
}
SEXP split(SEXP x)
{
    SEXP out = PROTECT(allocVector(VECSXP, XLENGTH(x))), fine = PROTECT(allocVector(VECSXP, XLENGTH(x)));
    for (R_xlen_t i = 0; i < XLENGTH(x); i++) {
        SET_VECTOR_ELT(out, i, STRING_ELT(x, i)); //~ error
        SET_VECTOR_ELT(fine, i, ScalarString(STRING_ELT(x, i)));
    }
    out = list2(out, fine);
    UNPROTECT(2);
    return out;
}"#,
    ],
    help: Some(
        "`mkChar()` and `STRING_ELT()` give a CHARSXP; `mkString()` and `ScalarString()` give a character vector",
    ),
    hooks: &[Hook::Type(passed), Hook::Call(stored), Hook::Alone(Alone::Errors), Hook::Excuse(is_meant)],
};

fn passed(run: &mut RunView, mismatch: &TypeMismatch) -> Option<Draft> {
    let (severity, what) = match mismatch.comes_from {
        _ if !mismatch.is_of_strings => return None,
        // Only another routine that returns a `CHARSXP` could hand one to R code.
        TypeSource::Certain if mismatch.found.len() > FEW_TYPES => (Severity::Warning, "an argument from R".into()),
        TypeSource::Certain => (Severity::Error, mismatch.types()),
        TypeSource::Paths => (Severity::warning_if(mismatch.guard.is_some()), mismatch.types() + " on some paths"),
        _ => return None,
    };
    mismatch.draft(run, RULE.name, severity, format!("but {} is {what}", mismatch.name))
}

/// A `CHARSXP` that is put where R code will find it.
fn stored(run: &mut RunView, call: LibraryCall) -> Option<Draft> {
    let is_element = call.facts.operation == Operation::SetElement(Cell::Object);
    let value = call.arguments.get(call.facts.operation.stored_argument()?)?;
    run.look_at(call.at);
    let (string, objects) = (run.cx.type_code(Type::Char), values::objects(run, value));
    let &(_, object) = objects.first().filter(|_| objects.len() == run.cx.cases(value).len())?;
    require(objects.iter().all(|case| run.cx.object(case.1).kind == string))?;
    let is_list =
        is_element.then(|| run.cx.has_type(&call.arguments[0], &[Type::List, Type::Expression, Type::WeakRef]));
    require(is_list.is_none_or(|is_list| run.cx.possible(is_list)))?;
    require(call.site.context == 0 || reach::control(run, call.at) != Reachability::Blind)?;
    // A list that C code keeps to itself may hold anything.
    let is_seen =
        !is_element || values::objects(run, &call.arguments[0]).iter().any(|list| run.returned.contains(&list.1));
    let message = format!("{} is given a CHARSXP, which R code can't use", call.name());
    let draft = RULE.draft(if is_seen { Severity::Error } else { Severity::Note }, call.site, message).about(object);
    let help = Some("make a character vector with `mkString()` or `ScalarString()`".into());
    Some(Draft { help, ..draft.label("a CHARSXP, not a character vector") })
}

/// The warnings are on what crosses the border.
fn is_meant(subject: &Subject, severity: Severity) -> bool {
    severity == Severity::Warning && deals_in_strings(subject)
}

/// Whether routines both take and return `CHARSXP`s, as they do only on purpose.
pub fn deals_in_strings(subject: &Subject) -> bool {
    let all = || subject.observations.iter().flat_map(|all| &all.faults);
    all().any(|seen| seen.rule == RULE.name && seen.severity == Severity::Warning && seen.param.is_some())
        && all().any(|seen| seen.rule == returned_charsxp::RULE.name)
}
