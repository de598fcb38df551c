use crate::portability::{self, is_defined, is_emitted, own_uses};
use crate::{Finding, Hook, Rule, Set, Severity, Subject};
use rustc_hash::FxHashSet;
use sextant_ir::{Place, Program};
use sextant_library::cran::{forbidden, is_copied_instead};

pub const RULE: Rule = Rule {
    name: "forbidden-call",
    set: Set::Cran,
    summary: "a use of `printf`, `exit`, `rand`, `sprintf`, `std::cout` or their kin, which `R CMD check` refuses",
    docs: "\
Compiled code may not end R, write past its console, use the system's random numbers or call `sprintf`. `R CMD check`
looks for the symbols in the library, so a function that nothing calls counts too, unless it is static.

It is a warning. It is a note for a `sprintf` that only copies a string, which optimising compilers leave no trace of.",
    faulty: "\
SEXP greet(void) {
    printf(\"hello\\n\"); //~ warning: `printf` writes past R's console
    return R_NilValue;
}",
    mended: "\
SEXP greet(void) {
    Rprintf(\"hello\\n\");
    return R_NilValue;
}",
    tests: &["\
--- src/code.c
#undef NDEBUG
#include <assert.h>
long random(void);
static void unused(void) { abort(); }
static void trace(void) { puts(\"here\"); }
void quit(int n) { assert(n); } //~ warning: `assert`
void (*const on_failure)(int) = exit; //~ warning: `exit`
void report(char *to, const char *from) {
    int debug = 0;
    if (debug) { printf(\"%s\", from); trace(); }
    fprintf(stderr, \"%s\", from); //~ warning: REprintf
    sprintf(to, \"%d\", rand()); //~ warning
    sprintf(to, \"%s\", from); //~ note
    snprintf(to, 2, \"%s\", from);
}
--- src/more.cpp
#undef length
#undef error
#include <iostream>
void never_called(int n) { std::cout << n; } //~ warning: `std::cout`"],
    help: None,
    hooks: &[Hook::Package(check)],
};

fn check(subject: &Subject) -> Vec<Finding> {
    let (mut found, mut copies) = (Vec::new(), None);
    for unit in &subject.program.units {
        for (symbol, about) in unit.symbols.iter().filter_map(|symbol| Some((symbol, forbidden(&symbol.name)?))) {
            if is_defined(subject, &symbol.name) {
                continue;
            }
            let copies = copies.get_or_insert_with(|| plain_copies(subject.program));
            for used in own_uses(subject, symbol).filter(|used| is_emitted(subject, unit, symbol, used)) {
                let is_copy = used.place.is_some_and(|place| copies.contains(&(place, about.name)));
                let severity = if is_copy { Severity::Note } else { Severity::Warning };
                let message = format!("`{}` {}, and `R CMD check` refuses it", about.name, about.harm);
                found.push(
                    portability::finding(subject, severity, subject.spot(used.place), message).help(about.remedy),
                );
            }
        }
    }
    found
}

/// The calls that a compiler would turn into a copy.
fn plain_copies(program: &Program) -> FxHashSet<(Place, &'static str)> {
    let callees: Vec<_> = program.functions.iter().map(|function| forbidden(&function.name)).collect();
    let calls = program.functions.iter().flat_map(|function| &function.body).flat_map(|body| body.direct_calls());
    let copies = calls.filter_map(|(inst, callee, arguments)| {
        let about = callees[callee.index()]?;
        let format = program.literal(*arguments.get(program[callee].params.len().checked_sub(1)?)?)?;
        is_copied_instead(about, format).then_some((inst.place?, about.name))
    });
    copies.collect()
}
