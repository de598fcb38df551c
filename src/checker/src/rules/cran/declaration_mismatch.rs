use crate::portability::{self, names_in_code, own_uses, spell, spell_function};
use crate::{Finding, Hook, Rule, Set, Severity, Spot, Subject, counted};
use rustc_hash::FxHashMap;
use sextant_frontend::SourceUnit;
use sextant_ir::{FunctionType, SharedSymbol, SymbolType, Ty};
use std::path::PathBuf;

pub const RULE: Rule = Rule {
    name: "declaration-mismatch",
    set: Set::Cran,
    summary: "a declaration that disagrees with the definition in another file",
    docs: "\
The linker joins them by name alone, so the code reads the wrong registers or bytes. CRAN finds these with link-time
optimisation, even where the declaration only serves to register a routine. The results, the numbers of parameters, the
kinds and widths of numbers, and the sizes of variables are compared. All pointers count as alike. For a Fortran
subroutine, the result and the number of parameters are. It is a warning.",
    faulty: "\
--- src/code.c
double half(int n); //~ warning: defined as `double (double)`
SEXP half_of_one(void) { return ScalarReal(half(1)); }
--- src/half.c
double half(double n) { return n / 2; }",
    mended: "\
--- src/code.c
double half(double n);
SEXP half_of_one(void) { return ScalarReal(half(1)); }
--- src/half.c
double half(double n) { return n / 2; }",
    tests: &["\
--- src/code.c
extern SEXP fill(SEXP); //~ warning: `pointer (pointer)`
extern SEXP loose();
int old();
#include \"total.h\"
extern double *row; //~ warning: `row`
extern double table[], sparse[100];
extern struct hidden state;
int solve_(double *x, int *n); //~ warning: subroutine
void trim_(double *x); //~ warning: 2 parameters
void label_(char *text, size_t length);
void *all[] = {fill, loose, &total, &row, table, sparse, &state, solve_, trim_, label_};
int fits(void) { return old(1); }
int misfits(void) { return old(1.5); } //~ warning: called as `int (double)`
--- src/total.h
extern int total; //~ warning: `total`
--- src/other.c
void fill(double *x) {}
SEXP loose(SEXP a, SEXP b) { return a; }
int old(int n) { return n; }
long total;
double row[4], table[3], sparse[100] = {1};
struct hidden { int a; } state;
--- src/sub.f
      subroutine solve(x, n)
      end
      subroutine trim(x, n)
      end
      subroutine label(text)
      character text
      end"],
    help: Some("declare it once, in a header that both files include"),
    hooks: &[Hook::Package(check)],
};

fn check<'a>(subject: &Subject<'a>) -> Vec<Finding> {
    let of_unit = |unit: SourceUnit<'a>| unit.compiled.into_iter().flat_map(|it| &it.symbols).map(move |it| (unit, it));
    let all = || subject.loaded.units(subject.program).flat_map(of_unit);
    let definitions: FxHashMap<_, _> = all().filter(|it| it.1.is_defined).map(|it| (&it.1.name, it.1)).collect();
    let declarations = all().filter(|&(unit, symbol)| !symbol.is_defined && !is_implicit(unit, symbol));
    let fault = |(unit, declared): (_, &SharedSymbol)| match definitions.get(&declared.name) {
        Some(defined) => against_c(subject, unit, declared, defined),
        None => against_fortran(subject, unit, declared),
    };
    declarations.filter_map(fault).collect()
}

/// Such a one is a finding of `undeclared-function`.
fn is_implicit(unit: SourceUnit, symbol: &SharedSymbol) -> bool {
    portability::undeclared_in(unit).any(|(name, _)| name == symbol.name)
}

fn against_c(subject: &Subject, unit: SourceUnit, declared: &SharedSymbol, defined: &SharedSymbol) -> Option<Finding> {
    let (verb, ty, spot) = match (&declared.ty, &defined.ty) {
        (SymbolType::Function(ours), SymbolType::Function(theirs))
            if ours.lacks_prototype() && ours.returns == theirs.returns =>
        {
            let mut calls = own_uses(subject, declared).filter_map(|used| Some((used, used.arguments.clone()?)));
            let (used, params) = calls.find(|call| call.1 != theirs.params && !theirs.variadic)?;
            let called = FunctionType { params, variadic: false, ..*ours };
            ("called", SymbolType::Function(called), subject.spot(used.place))
        }
        (ours, theirs) if agree(ours, theirs) => return None,
        (ours, _) => ("declared", ours.clone(), declaration(subject, unit, declared)?),
    };
    let name = sextant_ir::source_name(&declared.name);
    let message = format!("`{name}` is {verb} as {}, but defined as {}", describe(&ty), describe(&defined.ty));
    let finding = portability::finding(subject, Severity::Warning, spot, message);
    Some(finding.related(subject.spot(defined.place), "it is defined here"))
}

fn agree(declared: &SymbolType, defined: &SymbolType) -> bool {
    match (declared, defined) {
        // A struct's first member may be a union, or have a bit field, which an initialiser gives another type.
        (SymbolType::Variable { bytes, first, is_struct }, SymbolType::Variable { bytes: size, first: start, .. }) => {
            (*bytes == 0 || bytes == size) && (*is_struct || first == start)
        }
        _ => declared == defined,
    }
}

fn describe(ty: &SymbolType) -> String {
    match *ty {
        SymbolType::Function(ref function) => format!("`{}`", spell_function(function)),
        SymbolType::Variable { bytes, is_struct: true, .. } => format!("an object of {bytes} bytes"),
        SymbolType::Variable { bytes, first, .. } => match bytes.checked_div(first.bytes().into()).unwrap_or(1) {
            0 => format!("`{}[]`", spell(first)),
            1 => format!("`{}`", spell(first)),
            count => format!("`{}[{count}]`", spell(first)),
        },
    }
}

fn against_fortran(subject: &Subject, unit: SourceUnit, declared: &SharedSymbol) -> Option<Finding> {
    let SymbolType::Function(ty) = &declared.ty else { return None };
    let subroutine = declared.name.ends_with('_').then(|| subject.subroutines().get(&declared.name))??;
    let (wanted, name) = (subroutine.params.len(), &declared.name);
    // The lengths of strings follow as numbers, and a subroutine with other exits returns which it takes.
    let pointers = ty.params.iter().filter(|&&param| param == Ty::Ptr).count();
    let message = match () {
        _ if subroutine.params.iter().any(|param| param.0 == "*") => return None,
        _ if !ty.variadic && (pointers > wanted || ty.params.len() < wanted) => {
            format!(
                "`{name}` is declared with {}, but has {}",
                counted(pointers, "pointer"),
                counted(wanted, "parameter")
            )
        }
        _ if ty.returns == Ty::Void => return None,
        _ => format!("`{name}` is declared to return `{}`, but is a subroutine", spell(ty.returns)),
    };
    let finding = portability::finding(subject, Severity::Warning, declaration(subject, unit, declared)?, message);
    Some(finding.related(subroutine.spot.clone(), "it is defined here").help("declare it as the Fortran code has it"))
}

/// Where debug info lacks it, the first line that has the name stands for it: above its use, or else in a header.
fn declaration(subject: &Subject, unit: SourceUnit, symbol: &SharedSymbol) -> Option<Spot> {
    let used = own_uses(subject, symbol).next()?.place?;
    if let Some(place) = symbol.place.filter(|place| !subject.program.is_library(place.file)) {
        return Some(subject.spot(Some(place)));
    }
    let (home, name) = (&subject.program[used.file], sextant_ir::source_name(&symbol.name));
    let first_in = |file: &PathBuf| {
        let lines = subject.sources.lines(file);
        let (line, _) =
            names_in_code(&lines).into_iter().find(|it| it.1 == name || it.1 == name.trim_end_matches('_'))?;
        (subject.sources.root().join(file) != *home || line < used.line).then(|| subject.sources.spot(file, line, 0))
    };
    [home].into_iter().chain(unit.near_files()).find_map(first_in).or_else(|| Some(subject.spot(Some(used))))
}
