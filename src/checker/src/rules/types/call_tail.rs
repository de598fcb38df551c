use crate::evidence::{Draft, LibraryCall, RunView, calls, examples, guards, inputs, naming, reach, require, values};
use crate::{Alone, Hook, Rule, Set, Severity};
use sextant_library::Operation;
use sextant_shape::{Op, Type};
use sextant_state::ObjectId;

pub const RULE: Rule = Rule {
    name: "call-tail",
    set: Set::Types,
    summary: "a call whose arguments are no pairlist",
    docs: "\
The second argument of `LCONS()` is the list of all the arguments, and not the first of them. R doesn't check it, and
crashes when it evaluates the call.

It is an error where the object can't be a pairlist. It is a warning for an argument of any type that the routine treats
as a vector elsewhere.",
    faulty: r#"SEXP reversed(SEXP x)
{
    if (!isReal(x)) error("'x' must be double");
    SEXP call = PROTECT(LCONS(install("rev"), x)); //~ error: `x` is double
    SEXP out = eval(call, R_BaseEnv);
    UNPROTECT(1);
    return out;
}"#,
    mended: r#"SEXP reversed(SEXP x)
{
    if (!isReal(x)) error("'x' must be double");
    SEXP call = PROTECT(lang2(install("rev"), x));
    SEXP out = eval(call, R_BaseEnv);
    UNPROTECT(1);
    return out;
}"#,
    tests: &[r#"SEXP as_matrix(SEXP x)
{
    if (getAttrib(x, R_DimSymbol) != R_NilValue) return x;
    return LCONS(install("as.matrix"), x); //~ warning: `x`
}
SEXP of_scalar(SEXP f) { return LCONS(f, ScalarInteger(1)); } //~ error
SEXP with_arguments(SEXP f, SEXP arguments) { return LCONS(f, arguments); }
SEXP with_one(SEXP f, SEXP x) { return LCONS(f, CONS(x, R_NilValue)); }"#],
    help: Some("use `lang2()`, or wrap the argument in `list1()`"),
    hooks: &[Hook::Call(check), Hook::Alone(Alone::Errors)],
};

const TAILS: &[Type] = &[Type::Null, Type::Pairlist, Type::Language, Type::Dots];

fn check(run: &mut RunView, call: LibraryCall) -> Option<Draft> {
    require(call.facts.operation == Operation::Cons(Type::Language))?;
    let path = run.look_at(call.at);
    let [(_, tail)] = values::objects(run, call.arguments.get(1)?)[..] else { return None };
    let fits = run.cx.object_has_type(tail, TAILS);
    let (wrong, name) = (run.cx.not(fits), naming::object(run, tail));
    let code = run.argument_path(tail).map(|path| run.cx.apply(Op::TypeOf, &[path]));
    let (severity, rest) = match (run.cx.possible(fits), code) {
        (false, Some(code)) => (Severity::Error, format!("is {}", naming::few(&guards::types_under(run, code, path)))),
        (false, None) => (Severity::Error, format!("is {}", values::fixed_type(run, tail)?.name())),
        (true, Some(_)) if is_treated_as_vector(run, tail) => (Severity::Warning, "is treated as a vector".into()),
        _ => return None,
    };
    examples::of_case(run, path, wrong, &[])?;
    let variables = inputs::deciding(run, wrong)?;
    // Whatever else leads here, it is the tail's own type that decides.
    let severity = reach::control(run, call.at).allows(severity).map(|_| severity)?;
    let message = format!("{} needs a pairlist of arguments, but {name} {rest}", call.name());
    let draft = RULE.draft(severity, call.site, message).about(tail);
    let reach = reach::of(run, call.at, &variables);
    Some(if severity == Severity::Error { draft } else { draft.when(run, call.at, wrong, reach) })
}

fn is_treated_as_vector(run: &RunView, object: ObjectId) -> bool {
    let uses = |wanted: fn(Operation) -> bool| {
        calls::before(run, run.last()).any(|it| it.has(0, object) && wanted(it.facts.operation))
    };
    uses(|it| matches!(it, Operation::GetAttribute | Operation::Extent(_) | Operation::Data(_) | Operation::IsMatrix))
        && !uses(|it| matches!(it, Operation::Follow(..)))
}
