use crate::border::{most_local, occasion, trigger};
use crate::code::is_used;
use crate::fortran::Storage;
use crate::{Finding, Hook, Routine, Rule, Set, Severity, Spot, Subject};
use sextant_rflow::{CallSite, Condition, Types, Witness};
use sextant_shape::{Direction, RCode, Type, TypeCodes, Word};

pub const RULE: Rule = Rule {
    name: "dot-c-type",
    set: Set::Border,
    summary: "an argument of `.C` or `.Fortran` whose type isn't the one that the routine points at",
    docs: "\
These interfaces hand over the bytes of a vector, so a double that arrives at an `int *` is read as nonsense. Beware that
`length(x) - 1` and a plain `1` are doubles. If the table lists the arguments' types, R refuses any other.

It is an error if the type is always wrong and the routine reads the argument. It is a warning if the routine only writes
it or is in Fortran, of which only the declarations are read, or if a user's argument can give it a wrong type. It is a
note at any further call that doesn't check the type, or if zeros of another type serve as a workspace or a dummy.",
    faulty: "\
--- src/code.c
void total(double *x, int *n, double *sum) { for (int i = 0; i < *n; i++) *sum += x[i]; }
--- R/code.R
total <- function(x) .C(\"total\", as.double(x), length(x) - 1, sum = 0)$sum #~ error: `n` is `int *`",
    mended: "\
--- src/code.c
void total(double *x, int *n, double *sum) { for (int i = 0; i < *n; i++) *sum += x[i]; }
--- R/code.R
total <- function(x) .C(\"total\", as.double(x), length(x) - 1L, sum = 0)$sum",
    tests: &[
        "\
--- src/code.c
void twice(double *x, double *out) { *out = 2 * *x; }
void count(char *text, int *out) { *out = strlen(text); }
void spare(int *unused, int *work) { *work = 1; }
--- R/code.R
guarded <- function(x) {
  stopifnot(is.numeric(x))
  .C(\"twice\", x, out = double(1)) #~ warning: may be integer
}
unchecked <- function(x) .C(\"twice\", x, out = double(1)) #~ note
filled <- function(first = 0) {
  out <- double(1)
  out[1] <- first
  .C(\"twice\", 1, out) #~ warning: when `first` of `filled()` is of type character
}
narrow <- function(x) .C(\"twice\", as.double(x), out = integer(1)) #~ warning
text <- function() .C(\"count\", \"abc\", out = 0L) #~ error: `char *`
spare <- function() .C(\"spare\", 1.5, double(1)) #~ note",
        "\
--- src/code.c
void flag(int *x) { *x = !*x; }
static R_NativePrimitiveArgType types[] = {INTSXP};
static const R_CMethodDef plain[] = {{\"flag\", (DL_FUNC) flag, 1, types}, {0}};
void R_init_sample(DllInfo *dll) { R_registerRoutines(dll, plain, NULL, NULL, NULL); }
--- src/old.f
c     Scales a vector.
      subroutine scale(x, n, by)
      implicit double precision (a-h,o-z)
      real by
      dimension x(n)
      end
--- src/new.f90
subroutine shift(x, & ! in place
    n)
  integer, intent(in) :: n
  real(kind = dp) :: x(n)
end subroutine
--- R/code.R
flag <- function() .C(\"flag\", TRUE) #~ error: table
a <- function(x) .Fortran(\"scale\", as.double(x), 3, as.single(2)) #~ warning: `n` is `integer`
b <- function(x) .Fortran(\"scale\", as.double(x), 3L, 2) #~ warning: `by` is `real`
d <- function(x) .Fortran(\"shift\", as.integer(x), length(x))",
    ],
    help: None,
    hooks: &[Hook::Package(check)],
};

/// What a routine says of one of its parameters.
struct Parameter {
    name: String,
    /// The types that it can read, or that its table demands.
    accepted: Types,
    /// Such as "`n` is `int *`".
    demand: String,
    is_enforced: bool,
    direction: Option<Direction>,
    spot: Spot,
}

fn check(subject: &Subject) -> Vec<Finding> {
    let mut findings = Vec::new();
    for (at, routine) in subject.routines.iter().enumerate().filter(|(_, it)| !it.interface.returns_object()) {
        // With another number of arguments, they are all out of place.
        let count = subject.defined_arity(routine).map(|arity| arity.0).or(routine.arity.map(|arity| arity as usize));
        let sites: Vec<&CallSite> =
            subject.border.sites_of(at).filter(|site| Some(site.arguments.len()) == count).collect();
        for position in 0..sites.first().map_or(0, |site| site.arguments.len()) {
            let Some(parameter) = parameter(subject, routine, position) else { continue };
            let types = Word::Combine.of(parameter.accepted.iter().map(|ty| RCode::Text(ty.name().into())));
            let is_accepted = Word::In.of([Word::TypeOf.of([RCode::Name("x".into())]), types]);
            let mut condition = Condition::new(&Word::Not.of([is_accepted]), [("x", position)], None);
            let judged =
                sites.iter().filter_map(|&site| Some((site, fault(subject, routine, &parameter, site, &condition)?)));
            let mut found = most_local(judged);
            condition.blames_type = true;
            if let Some(witness) = subject.border.witness(at, &condition) {
                let is_own = |it: &Finding| it.routine.as_deref() == Some(witness.function);
                found.retain(|it| !is_own(it) || it.severity != Severity::Note);
                match found.iter_mut().find(|it| is_own(it)) {
                    Some(own) => own.trigger = Some(trigger(&witness)),
                    None => found.extend(triggered(subject, routine, &parameter, &witness)),
                }
            }
            findings.extend(found);
        }
    }
    findings
}

fn fault<'a>(
    subject: &Subject<'a>,
    routine: &Routine,
    wanted: &Parameter,
    site: &CallSite<'a>,
    condition: &Condition,
) -> Option<Finding> {
    let verdict = subject.border.judge(site, condition)?;
    let passed = site.arguments[verdict.position];
    let value = subject.border.heap.get_in(&site.state, passed.value);
    let is_zero = verdict.expected.map_or(value.is_zero(), |expected| expected.is_zero);
    let is_written = matches!(wanted.direction, Some(Direction::Output | Direction::Both));
    let is_wide_enough = verdict.expected.map_or(value.types, |expected| expected.ty.into()).within(Type::Double);
    let gravest = match wanted.direction {
        _ if wanted.is_enforced => Severity::Error,
        // `as.single()` marks a double by an attribute.
        _ if wanted.accepted == Type::Raw.into() && value.types.has(Type::Double) && !value.is_plain => return None,
        _ if is_zero && is_written && (passed.name.is_some() || !is_wide_enough) => Severity::Warning,
        _ if is_zero && (is_wide_enough || value.length.literal().is_some_and(|length| length <= 1)) => Severity::Note,
        Some(Direction::Input | Direction::Both) => Severity::Error,
        _ => Severity::Warning,
    };
    let message = format!("this call {} `{}` the wrong type: {}", verdict.verb(), routine.name, wanted.demand);
    let finding = explained(subject.finding_of(site, verdict, message), wanted);
    Some(Finding { severity: finding.severity.max(gravest), ..finding })
}

fn triggered(subject: &Subject, routine: &Routine, wanted: &Parameter, witness: &Witness) -> Option<Finding> {
    let message = format!("{}, `{}` is passed the wrong type: {}", occasion(witness), routine.name, wanted.demand);
    let mut spots = witness.places.iter().map(|&place| subject.spot_in_r(place));
    let finding = Finding::new(Severity::Warning, witness.function, spots.next()?, message);
    let finding = spots.fold(finding, |finding, spot| finding.related(spot, "it goes on here"));
    Some(Finding { trigger: Some(trigger(witness)), ..explained(finding, wanted) })
}

fn explained(finding: Finding, wanted: &Parameter) -> Finding {
    let target = [Type::Integer, Type::Double, Type::Logical, Type::Complex, Type::Character]
        .into_iter()
        .find(|&ty| wanted.accepted.has(ty));
    let help =
        target.map_or("give the parameter a type that fits".into(), |ty| format!("convert it with as.{}()", ty.name()));
    finding.related(wanted.spot.clone(), format!("`{}` is declared here", wanted.name)).help(help)
}

fn parameter(subject: &Subject, routine: &Routine, position: usize) -> Option<Parameter> {
    let (name, declared, spot) = match subject.c_code(routine) {
        Some(function) => {
            let param = function.params.get(position)?;
            let source = param.source_type.as_ref().filter(|_| is_used(function, position as u32));
            let declared = source.and_then(|ty| Some((pointee(&ty.resolved)?, ty.written.as_str())));
            (param.name.clone()?, declared, subject.start_of(function))
        }
        None => {
            let subroutine = subject.subroutine(routine)?;
            let (name, storage) = subroutine.params.get(position)?;
            (name.clone(), storage.map(|storage| (storage, in_fortran(storage))), subroutine.spot.clone())
        }
    };
    let direction = routine.params.get(position).and_then(|param| param.direction);
    let code = subject.border.tables.demanded_type(subject.program, routine, position);
    let demanded = code.and_then(|code| TypeCodes::from_constants(subject.constants).ok()?.decode(code));
    let (accepted, demand) = match demanded {
        Some(ty) => (ty.into(), format!("its table demands {} for `{name}`", ty.name())),
        None => declared.map(|(storage, written)| (readable(storage), format!("`{name}` is `{written}`")))?,
    };
    Some(Parameter { name, accepted, demand, is_enforced: demanded.is_some(), direction, spot })
}

fn pointee(resolved: &str) -> Option<Storage> {
    Some(match resolved.strip_suffix('*')?.trim_end().trim_start_matches("unsigned ") {
        "int" => Storage::Int,
        "long" | "long long" => Storage::Long,
        "float" => Storage::Float,
        "double" => Storage::Double,
        "Rcomplex" => Storage::Complex,
        "char" => Storage::Bytes,
        "char *" => Storage::Strings,
        "struct SEXPREC" => Storage::Object,
        other => other.starts_with("enum ").then_some(Storage::Int)?,
    })
}

fn in_fortran(storage: Storage) -> &'static str {
    match storage {
        Storage::Int => "integer",
        Storage::Float => "real",
        Storage::Complex => "double complex",
        _ => "double precision",
    }
}

/// A raw vector may hold anything, 64-bit integers travel in doubles, and a complex number is two doubles.
fn readable(storage: Storage) -> Types {
    Types::one(Type::Raw)
        | match storage {
            Storage::Int => Types::WHOLE,
            Storage::Long => Type::Double.into(),
            Storage::Double | Storage::Complex => Types::of(&[Type::Double, Type::Complex]),
            Storage::Float | Storage::Bytes => Types::NONE,
            Storage::Strings => Type::Character.into(),
            Storage::Object => !Types::ATOMIC,
        }
}
