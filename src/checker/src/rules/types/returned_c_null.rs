use crate::evidence::{
    Draft, Reachability, RunView, absences, calls, examples, places, reach, require, returns, values,
};
use crate::rules::types::type_switch_gap;
use crate::{Hook, Rule, Set, Severity};
use sextant_ir::Operand;
use sextant_state::Value;

pub const RULE: Rule = Rule {
    name: "returned-c-null",
    set: Set::Types,
    summary: "a routine that returns C's `NULL`",
    docs: "\
R warns that it is \"converting NULL pointer to R NULL\". Other C code that calls the routine crashes.

It is an error where `return NULL` is sure to be reachable, a warning where the data decides or a helper returns it,
and a note where a variable may keep its first value.",
    faulty: "\
SEXP head_or_nothing(SEXP list)
{
    if (TYPEOF(list) != VECSXP || XLENGTH(list) == 0) return NULL; //~ error
    return VECTOR_ELT(list, 0);
}",
    mended: "\
SEXP head_or_nothing(SEXP list)
{
    if (TYPEOF(list) != VECSXP || XLENGTH(list) == 0) return R_NilValue;
    return VECTOR_ELT(list, 0);
}",
    tests: &[r#"static SEXP first(SEXP list)
{
    if (xlength(list) == 0) return NULL; //~ warning
    return VECTOR_ELT(list, 0);
}
SEXP passed_on(SEXP list) { return first(list); }
SEXP tested(SEXP list) { SEXP found = first(list); return found ? found : R_NilValue; }
SEXP greets(void) { Rprintf("hello\n"); return NULL; } //~ error
SEXP after_error(SEXP x)
{
    if (isReal(x)) return x;
    error("no doubles");
    return NULL;
}"#],
    help: Some("return `R_NilValue`"),
    hooks: &[Hook::Result(check)],
};

fn check(run: &mut RunView, result: &Value) -> Option<Draft> {
    let (missing, at) = (values::null_case(run, result)?, run.last());
    let cond = run.cx.and(run.end.path, missing);
    let edge = returns::way_out(run, cond, |operand| operand == Operand::Null);
    // Code after a call that raises an error out of view is never reached.
    require(!calls::ends_unseen(run, edge.unwrap_or(at)))?;
    let reach = edge.map_or(Reachability::Sure, |edge| reach::control(run, edge));
    let is_left = edge.is_some_and(|edge| returns::skips_assignment(run, edge));
    let message = "C's `NULL` is returned in place of an R object".to_owned();
    let draft = match absences::of(run, at, missing) {
        Some(absence) if absence.dispatched.is_some() && is_left => {
            type_switch_gap::or_else(&RULE, run, at, absence, message)
        }
        absence => {
            examples::of_case(run, run.end.path, missing, &[])?;
            let (site, is_sure) = (run.site(edge.unwrap_or(at)), reach == Reachability::Sure);
            let is_own = site.context == 0;
            let severity = match (&absence, edge) {
                (Some(absence), _) if absence.severity == Severity::Error => Severity::Error,
                (_, None) => return None,
                (Some(_), _) if is_sure && !is_left && is_own => Severity::Error,
                (Some(_), _) if is_sure && !is_left => Severity::Warning,
                _ if is_own => Severity::warning_if(reach != Reachability::Blind && !is_left),
                _ => is_sure.then_some(Severity::Note)?,
            };
            let when = absence.and_then(|absence| absence.when);
            Draft { when, place: places::at(run, edge), ..RULE.draft(severity, site, message) }
        }
    };
    let statement = returns::statement(run, missing);
    Some(Draft { place: draft.place.or(statement), ..draft.related(statement, "the routine returns here") })
}
