use crate::evidence::{Draft, RunView, examples, inputs, places, returns, values};
use crate::rules::types::string_kind;
use crate::{Hook, Rule, Set, Severity};
use sextant_ir::Op as Instruction;
use sextant_shape::Type;
use sextant_state::{Origin, Value};

pub const RULE: Rule = Rule {
    name: "returned-charsxp",
    set: Set::Types,
    summary: "a routine that returns a CHARSXP",
    docs: "\
A CHARSXP is one string of a character vector. In R it prints as `<CHARSXP: \"a\">`, and nearly every function refuses it.

It is an error. It is a note in a package that has routines that take bare strings back.",
    faulty: r#"SEXP version(void)
{
    return mkChar("1.0"); //~ error
}"#,
    mended: r#"SEXP version(void)
{
    return mkString("1.0");
}"#,
    tests: &[
        r#"static SEXP last(SEXP x) { return STRING_ELT(x, XLENGTH(x) - 1); }
SEXP last_string(SEXP x)
{
    if (XLENGTH(x) == 0) return R_NilValue;
    return last(x); //~ error
}
SEXP last_string_mended(SEXP x) { return XLENGTH(x) ? ScalarString(last(x)) : R_NilValue; }
SEXP missing(SEXP x)
{
    if (XLENGTH(x) == 0) return NA_STRING; //~ error
    Rprintf("some\n");
    return ScalarString(last(x));
}"#,
    ],
    help: Some("wrap it in `ScalarString()`, or make it with `mkString()`"),
    hooks: &[Hook::Result(check), Hook::Excuse(|subject, _| string_kind::deals_in_strings(subject))],
};

fn check(run: &mut RunView, result: &Value) -> Option<Draft> {
    for (case, id) in values::objects(run, result) {
        let (made, origin) = (run.cx.identity(id).site, run.cx.origin(id));
        // An inlined accessor reads a string where the argument isn't the list that it is taken for.
        let is_misread = matches!((run.op_at(made), origin), (Some(Instruction::Load { .. }), Origin::Foreign(..)));
        if values::fixed_type(run, id) != Some(Type::Char)
            || examples::of_case(run, run.end.path, case, &[]).is_none()
            || is_misread
        {
            continue;
        }
        let is_sure = inputs::is_chosen(run, case, run.end.path) || made.context == 0;
        let severity = if is_sure { Severity::Error } else { Severity::Note };
        let draft = RULE.draft(severity, run.site(run.last()), "a CHARSXP is returned to R".into());
        let draft =
            draft.related(places::of(run, made).filter(|_| id.0 >= run.own_objects.start), "it comes from here");
        Draft { place: returns::statement(run, case), ..draft.label("not a character vector") }.report(run);
    }
    None
}
