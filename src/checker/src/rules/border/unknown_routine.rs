use crate::border::most_local;
use crate::{Finding, Hook, Rule, Set, Severity, Subject};
use sextant_infer::Interface;
use sextant_ir::{Function, Linkage};
use sextant_rflow::{Break, Called, LinkedCall, Resolution};

pub const RULE: Rule = Rule {
    name: "unknown-routine",
    set: Set::Border,
    summary: "an R call of a routine that R won't find",
    docs: "\
The name may be misspelt, or the function static or mangled by C++. It may be missing from the table after
`R_useDynamicSymbols(dll, FALSE)`, or be given as a string after `R_forceSymbols(dll, TRUE)`. The variable may be one that
`useDynLib` doesn't make, for want of `.registration` or with other `.fixes`.

It is an error. It is a warning if a name with no `PACKAGE` is like none of the package's, since it may be meant for
another library. It is a note if the name stands in code that isn't compiled here, such as that for another system,
or if a forbidden string has no `PACKAGE`, which R 4.2 lets through. Nothing is reported while a file or a table couldn't be read.",
    faulty: "\
--- src/code.c
SEXP first_row(SEXP x) { return x; }
--- R/code.R
first_row <- function(x) .Call(\"firstrow\", x) #~ error: `first_row`",
    mended: "\
--- src/code.c
SEXP first_row(SEXP x) { return x; }
--- R/code.R
first_row <- function(x) .Call(\"first_row\", x)",
    tests: &[
        "\
--- NAMESPACE
useDynLib(sample, .registration = TRUE, .fixes = \"C_\", alias = listed)
--- src/code.c
SEXP listed(SEXP x) { return x; }
SEXP forgotten(SEXP x) { return x; }
static const R_CallMethodDef calls[] = {{\"listed\", (DL_FUNC) listed, 1},
#ifdef _WIN32
    {\"windows\", (DL_FUNC) windows, 1},
#endif
    {0}};
void R_init_sample(DllInfo *dll) {
    R_registerRoutines(dll, NULL, calls, NULL, NULL);
    R_useDynamicSymbols(dll, FALSE);
    R_forceSymbols(dll, TRUE);
}
--- R/code.R
a <- function(x) c(.Call(C_listed, x), .Call(alias, x), .Call(sample:::C_listed, x))
b <- function(x) .Call(listed, x) #~ error: `C_listed`
d <- function(x) .Call(\"listed\", x, PACKAGE = \"sample\") #~ error: R_forceSymbols
lucky <- function(x) .Call(\"listed\", x) #~ note: R_forceSymbols
e <- function(x) .Call(C_forgotten, x) #~ error: isn't registered
f <- function(x) .Call(C_lsited, x) #~ error: `listed`
g <- function(x) .Call(C_windows, x) #~ note
h <- function(x, routine) c(.Call(routine, x), .Call(\"cor\", x, PACKAGE = \"stats\"), .Call(stats:::C_cor, x))
i <- function(x) .Call(\"nothing_like_it\", x) #~ warning",
        "\
--- src/code.cpp
SEXP mangled(SEXP x) { return x; }
extern \"C\" SEXP plain(SEXP x) { return x; }
--- R/code.R
a <- function(x) .Call(\"mangled\", x) #~ error: extern \"C\"
b <- function(x) .Call(plain, x) #~ error: useDynLib
d <- function(x) .Call(\"plain\", x, PACKAGE = \"smaple\") #~ error: `sample`",
        "\
--- NAMESPACE
useDynLib(sample, .registration = TRUE, .fixes = \"C_\")
--- src/code.c
SEXP shown(SEXP x) { return x; }
static SEXP hidden(SEXP x) { return x; }
static const R_CMethodDef plain[] = {{\"shown\", (DL_FUNC) shown, 1}, {\"hidden\", (DL_FUNC) hidden, 1}, {0}};
void R_init_sample(DllInfo *dll) { R_registerRoutines(dll, plain, NULL, NULL, NULL); }
--- R/code.R
a <- function(x) .Call(\"shown\", x)
b <- function(x) .Call(C_shown, x) #~ error: table for `.C`
d <- function(x) .Call(\"hidden\", x) #~ error: table for `.C`",
        "\
--- NAMESPACE
useDynLib(sample, here, gone) #~ error: won't load
--- src/code.c
SEXP here(SEXP x) { return x; }",
    ],
    help: None,
    hooks: &[Hook::Package(check)],
};

fn check(subject: &Subject) -> Vec<Finding> {
    let judged = subject.border.calls.iter().filter(|_| subject.whole).filter_map(|call| {
        let finding = match call.link {
            Resolution::Broken(cause) => broken(subject, call, cause)?,
            Resolution::Foreign => misspelt_package(subject, call)?,
            Resolution::Routine(at) if !subject.is_defined(&subject.routines[at]) => {
                broken(subject, call, Break::NoRoutine)?
            }
            Resolution::Routine(_)
                if subject.border.tables.refuses_names && matches!(call.site.target, Called::Name(_)) =>
            {
                Finding { severity: Severity::Note, ..broken(subject, call, Break::NamesRefused)? }
            }
            _ => return None,
        };
        Some((&call.site, finding))
    });
    [most_local(judged), unloadable(subject)].concat()
}

fn is_like(name: &str, other: &str) -> bool {
    strsim::damerau_levenshtein(&name.to_lowercase(), &other.to_lowercase()) <= name.len().div_ceil(4)
}

fn broken(subject: &Subject, call: &LinkedCall, cause: Break) -> Option<Finding> {
    let (site, name, tables) = (&call.site, call.name, &subject.border.tables);
    let error = |message: String| subject.finding_at(site, None, Severity::Error, message);
    let variable = if let Called::Variable(variable) = site.target { Some(variable) } else { None };
    let no_variable = || error(format!("useDynLib makes no variable `{}`", variable.unwrap_or(name)));
    let libraries = &subject.package?.dyn_libs;
    let registering = libraries.iter().find(|library| library.registration);
    match cause {
        Break::NamesRefused => {
            let finding = error(format!("`{name}` is called by its name, which R_forceSymbols() forbids"));
            let finding = finding.related(subject.spot(tables.refusal), "names are turned off here");
            return Some(finding.help("call it through the variable that useDynLib makes"));
        }
        Break::NoVariable(at) => {
            let made = registering.map(|it| format!("write `{}{}{}`", it.prefix, subject.routines[at].name, it.suffix));
            return Some(no_variable().help(made.unwrap_or("add `.registration = TRUE` to useDynLib".into())));
        }
        Break::NoRoutine => {}
    }
    for routine in subject.routines.iter().filter(|routine| routine.name == name) {
        if let Some(table) = tables.listing(subject.program, routine) {
            let finding =
                error(format!("`{name}` is in the table for `.{table:?}`, so `.{:?}` won't find it", site.interface));
            let finding = finding.related(subject.registration(routine), "it is registered here");
            return Some(finding.help(format!("move it to the table for `.{:?}`", routine.interface)));
        }
    }
    let symbol = if site.interface == Interface::Fortran { name.to_lowercase() + "_" } else { name.into() };
    let is_it = |function: &&Function| function.body.is_some() && function.source_name() == symbol;
    let function = subject.program.functions.iter().filter(is_it).min_by_key(|it| it.linkage == Linkage::Internal);
    let in_fortran = subject.subroutines().get(&symbol).filter(|_| symbol.ends_with('_'));
    let needs_entry = tables.hides_unregistered || (variable.is_some() && registering.is_some());
    let table = tables.place(subject.program, site.interface);
    let is_in_table_text = table.and_then(|table| {
        let last = subject.sources.find_word(
            &subject.program[table.file],
            sextant_library::names::REGISTER_ROUTINES,
            table.line,
        );
        let line = subject.sources.find_word(&subject.program[table.file], name, table.line)?;
        last.filter(|&last| {
            line < last
                && function.and_then(|it| it.place).is_none_or(|it| it.file != table.file || it.line < table.line)
        })
    });
    let definition = function.map(|it| subject.start_of(it)).or(in_fortran.map(|it| it.spot.clone()));
    let finding = match (function, &definition) {
        _ if is_in_table_text.is_some() || (definition.is_none() && subject.sources.is_in_native_code(name)) => {
            let message = format!("`{name}` is no routine as the package is compiled here");
            return Some(subject.finding_at(site, None, Severity::Note, message));
        }
        (_, Some(_)) if needs_entry => {
            let finding = error(format!("`{name}` isn't registered, so R won't find it")).help("add it to the table");
            let finding = finding.related(subject.spot(table), "it is missing from this table");
            finding.related(subject.spot(tables.hiding.filter(|_| variable.is_none())), "other symbols are hidden here")
        }
        (_, Some(_))
            if variable.is_some_and(|it| !libraries.iter().flat_map(|it| &it.symbols).any(|own| own.0 == it)) =>
        {
            no_variable().help("list the routine in useDynLib, or give its name as a string")
        }
        (Some(it), _) if it.linkage == Linkage::Internal => {
            error(format!("`{name}` is static, so R won't find it")).help("register it, or take `static` away")
        }
        (Some(it), _) if it.is_mangled() => {
            error(format!("C++ mangles the name `{name}`, so R won't find it")).help("declare it extern \"C\"")
        }
        (_, Some(_)) => return None,
        (_, None) => {
            let known = subject.routines.iter().filter(|it| subject.is_defined(it) && is_like(name, it.name));
            let nearest = known.min_by_key(|routine| strsim::damerau_levenshtein(name, routine.name));
            let is_sure =
                nearest.is_some() || site.package.is_some() || variable.is_some_and(|variable| variable != name);
            let severity = if is_sure { Severity::Error } else { Severity::Warning };
            let finding = subject.finding_at(site, None, severity, format!("the package has no routine `{name}`"));
            return Some(Finding { help: nearest.map(|it| format!("did you mean `{}`?", it.name)), ..finding });
        }
    };
    Some(finding.related(definition?, "it is defined here"))
}

fn misspelt_package(subject: &Subject, call: &LinkedCall) -> Option<Finding> {
    let (given, own) = (call.site.package?, &subject.package?.dyn_libs.first()?.library);
    let is_imported = subject.border.index.as_ref()?.imports_from(given);
    let is_own = subject.routines.iter().any(|routine| routine.name == call.name && subject.is_defined(routine));
    (is_own && !is_imported && matches!(call.site.target, Called::Name(_))).then(|| {
        let severity = if is_like(given, own) { Severity::Error } else { Severity::Warning };
        let message = format!("`{}` is looked for in `{given}`, but it is in `{own}`", call.name);
        subject.finding_at(&call.site, None, severity, message).help(format!("write `PACKAGE = \"{own}\"`"))
    })
}

/// The symbols that `useDynLib` lists in vain.
fn unloadable(subject: &Subject) -> Vec<Finding> {
    let listed =
        subject.package.iter().filter(|_| subject.whole).flat_map(|it| &it.dyn_libs).flat_map(|it| &it.symbols);
    let hides = subject.border.tables.hides_unregistered;
    let missing = listed.filter(|(_, name)| {
        let routine = subject.routines.iter().find(|routine| routine.name == name);
        match routine.filter(|routine| subject.is_defined(routine)) {
            Some(routine) => hides && !routine.registered,
            None => !subject.sources.is_in_native_code(name),
        }
    });
    let finding = |(_, name): &(String, String)| {
        let spot =
            subject.line(Some("NAMESPACE"), subject.sources.find_word("NAMESPACE".as_ref(), name, 1).or(Some(1)));
        let message = format!("useDynLib lists `{name}`, which R won't find, so the package won't load");
        Finding::new(Severity::Error, name, spot, message).help("define and register it, or take it off the list")
    };
    missing.map(finding).collect()
}
