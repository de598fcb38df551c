use crate::portability;
use crate::{Finding, Hook, Rule, Set, Severity, Subject};
use sextant_ir::{CompilerWarning, Program, SharedSymbol};

pub const RULE: Rule = Rule {
    name: "function-pointer-type",
    set: Set::Cran,
    summary: "a function that is called through a pointer of another function type",
    docs: "\
The function reads its arguments from other registers than the caller has put them in, or leaves its result in another.
Where only the types behind pointers differ it mostly works, but CRAN's sanitiser reports the call.

It is an error without a cast, which CRAN's compilers refuse. It is a warning if the address leads to calls, and each
has another result or other kinds or numbers of arguments. Any other cast between two function types is a note, unless
one of them is a stand-in for all, such as `DL_FUNC`.",
    faulty: "\
static int is_loss(double amount) { return amount < 0; }
static double apply(double (*f)(double), double x) { return f(x); }
SEXP loss(SEXP x) {
    return ScalarReal(apply((double (*)(double)) is_loss, asReal(x))); //~ warning: called as `double (double)`
}",
    mended: "\
static double is_loss(double amount) { return amount < 0; }
static double apply(double (*f)(double), double x) { return f(x); }
SEXP loss(SEXP x) {
    return ScalarReal(apply(is_loss, asReal(x)));
}",
    tests: &["\
typedef int (*unary)(int);
typedef int (*binary)(int, int);
static int one(int a) { return a; }
static int two(int a, int b) { return a + b; }
static int order(const int *a, const int *b) { return *a - *b; }
static int either(DL_FUNC f, int count) { return count == 1 ? ((unary) f)(1) : ((binary) f)(1, 2); }
int tagged(void) { return either((DL_FUNC) one, 1) + either((DL_FUNC) two, 2); }
static const struct { int code; unary f; } table[] = {{1, one}, {2, (unary) two}}; //~ warning: `two`
int look_up(int at) { return table[at & 1].f(at); }
static unary chosen;
void choose(void) { chosen = (unary) two; } //~ warning
int run(int a) { return chosen(a); }
int local(int a) { binary f = (binary) (DL_FUNC) one; return f(a, a); } //~ warning: `one`
void sort(int *x) { qsort(x, 2, 4, order); } //~ error: incompatible function pointer types
void cast(int *x) { qsort(x, 2, 4, (int (*)(const void *, const void *)) order); } //~ note"],
    help: Some("give the function the pointer's type, or pass a wrapper that has it"),
    hooks: &[Hook::Package(check)],
};

/// The types through which C hands on a function of any type, as clang quotes them.
const STAND_INS: [&str; 4] = ["'void *(*)(void)'", "'void *(*)()'", "'void (*)(void)'", "'void (*)()'"];

fn check(subject: &Subject) -> Vec<Finding> {
    let program = subject.program;
    let uncast = portability::warnings(subject, |option| option == "incompatible-function-pointer-types");
    let errors = uncast.map(|(_, warning)| portability::of_warning(subject, Severity::Error, warning));

    let calls = portability::misfit_calls(program).into_iter();
    let calls = calls.filter(|it| it.origin != it.call || !is_misdeclared(program, &program[it.function].name));
    let warnings = calls.filter(|it| it.origin.is_none_or(|place| !program.is_library(place.file))).map(|it| {
        let name = program[it.function].source_name();
        let message = format!("`{name}` is `{}`, but is called as `{}`", it.own_type, it.called_type);
        let finding = portability::finding(subject, Severity::Warning, subject.spot(it.origin), message);
        finding.related(subject.spot(it.call.filter(|_| it.call != it.origin)), "it is called here")
    });

    let is_specific = |warning: &CompilerWarning| !STAND_INS.iter().any(|ty| warning.message.contains(ty));
    let casts = portability::warnings(subject, |option| option.starts_with("cast-function-type"));
    let notes = casts.filter(|it| is_specific(it.1)).map(|it| portability::of_warning(subject, Severity::Note, it.1));

    // A line gets only its gravest.
    let mut found = Vec::<Finding>::new();
    for finding in errors.chain(warnings).chain(notes) {
        let is_beside =
            |other: &Finding| (&other.spot.file, other.spot.line) == (&finding.spot.file, finding.spot.line);
        if !found.iter().any(|other| other.severity < finding.severity && is_beside(other)) {
            found.push(finding);
        }
    }
    found
}

/// A direct call of such a one is a finding of `declaration-mismatch`.
fn is_misdeclared(program: &Program, name: &str) -> bool {
    let all = program.units.iter().flat_map(|unit| &unit.symbols);
    let named: Vec<&SharedSymbol> = all.filter(|symbol| symbol.name == name).collect();
    named.iter().any(|symbol| symbol.ty != named[0].ty)
}
