use crate::evidence::{Draft, RunView, examples, places, returns, values};
use crate::{Hook, Rule, Set, Severity};
use sextant_shape::{Cause, Cond, Op, Term, Type};
use sextant_state::{Explanation, Origin, Value};

pub const RULE: Rule = Rule {
    name: "unstable-type",
    set: Set::Types,
    summary: "a result whose type depends on the data",
    docs: "\
Callers that bind results together, or hand them to `vapply()`, fail for the rare input that takes the other path. A
type that follows an argument's type or an option isn't reported, nor is `NULL`.

It is a warning where only the shortcut for an empty result has another type, and otherwise a note.",
    faulty: "\
SEXP lengths_of(SEXP list)
{
    R_xlen_t n = xlength(list);
    if (n == 0) return allocVector(LGLSXP, 0); //~ warning: logical or integer
    SEXP out = allocVector(INTSXP, n);
    for (R_xlen_t i = 0; i < n; i++) INTEGER(out)[i] = length(VECTOR_ELT(list, i));
    return out;
}",
    mended: "\
SEXP lengths_of(SEXP list)
{
    R_xlen_t n = xlength(list);
    SEXP out = allocVector(INTSXP, n);
    for (R_xlen_t i = 0; i < n; i++) INTEGER(out)[i] = length(VECTOR_ELT(list, i));
    return out;
}",
    tests: &["\
SEXP first_positive(SEXP x)
{
    for (R_xlen_t i = 0; i < XLENGTH(x); i++)
        if (REAL(x)[i] > 0) return ScalarReal(REAL(x)[i]); //~ note
    return ScalarLogical(NA_LOGICAL);
}
SEXP by_type(SEXP x) { return isReal(x) ? ScalarReal(0) : ScalarInteger(0); }
SEXP by_option(SEXP exact) { return asLogical(exact) ? ScalarInteger(0) : ScalarReal(0); }"],
    help: Some("give every path the same type"),
    hooks: &[Hook::Result(check)],
};

fn check(run: &mut RunView, result: &Value) -> Option<Draft> {
    let (mut objects, mut typed) = (values::objects(run, result), Vec::new());
    objects.retain(|case| run.cx.origin(case.1) == Origin::Made);
    for (case, id) in objects {
        let (object, cond) = (run.cx.object(id), run.cx.and(run.end.path, case));
        for (inner, code) in values::numbers(run, &object.kind) {
            let ty = run.cx.literal(code).and_then(|code| run.cx.algebra.types.decode(code));
            let (is_empty, cond) = (object.length == Value::number(run.cx.zero), run.cx.and(cond, inner));
            typed.extend(ty.filter(|ty| Type::VECTORS.contains(ty)).map(|ty| (ty, is_empty, id, cond)));
        }
    }
    // The shortcut for an empty result is the likelier slip.
    typed.sort_by_key(|entry| !entry.1);
    for (index, &(ty, is_empty, id, cond)) in typed.iter().enumerate() {
        for &(other_type, other_is_empty, other, other_cond) in typed[index + 1..].iter().filter(|it| it.0 != ty) {
            let [first, second] = [cond, other_cond].map(|cond| by_options(run, cond));
            let both = run.cx.and(first, second);
            let are_sized = [cond, other_cond].map(|cond| run.cx.and(cond, both));
            if are_sized.into_iter().any(|cond| examples::of_case(run, run.end.path, cond, &[]).is_none()) {
                continue;
            }
            let is_alone = typed.iter().all(|entry| entry.0 != ty || entry.2 == id);
            let are_atomic = Type::ATOMIC.contains(&ty) && Type::ATOMIC.contains(&other_type);
            let severity = Severity::warning_if(is_empty && !other_is_empty && is_alone && are_atomic);
            let message = format!("the result is {} or {}, depending on the data", ty.name(), other_type.name());
            let draft =
                RULE.draft(severity, run.cx.identity(id).site, message).label(format!("here it is {}", ty.name()));
            let draft = draft.related(places::of_making(run, other), format!("here it is {}", other_type.name()));
            return Some(draft.related(returns::statement(run, cond), "it is returned here"));
        }
    }
    None
}

/// What a condition says of the types and options that a caller chooses, if the rest is sizes and data.
fn by_options(run: &mut RunView, cond: Cond) -> Cond {
    let mut data = run.tested(cond).to_vec();
    data.retain(|&term| is_data(run, term));
    run.cx.algebra.conds.without_terms(cond, |term| data.contains(&term))
}

fn is_data(run: &mut RunView, term: Term) -> bool {
    let mut atoms = run.cx.algebra.terms.monomials(term).into_iter().flat_map(|monomial| monomial.0);
    atoms.any(|atom| match run.cx.op(atom) {
        Some(Op::Symbol(..)) => {
            let why = run.cx.why_unstated(atom);
            let reason = run.cx.reason(why);
            reason.cause == Cause::Data
                && reason.subject.is_none()
                && matches!(reason.explanation, Explanation::Iterations | Explanation::Other(_))
        }
        Some(Op::Length | Op::Rows | Op::Columns) => run.is_param(run.child(atom)),
        Some(Op::RealLess | Op::RealEqual | Op::IsNaN) => true,
        _ => false,
    })
}
