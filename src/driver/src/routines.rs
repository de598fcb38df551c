//! Finds the functions that R can call, and the one that a user means.

use crate::Error;
use itertools::{Itertools, chain};
use sextant_frontend::{Loaded, NativeCall, Package};
use sextant_infer::{Analyzer, Entry, Interface};
use sextant_ir::{Function, FunctionId, Linkage, Param, Program, Ty};
use std::collections::{HashMap, HashSet};

#[derive(Clone, Debug)]
pub struct Routine {
    /// The name that it is registered under, else its symbol.
    pub name: String,
    pub symbol: String,
    /// The user's C++ function, where Rcpp or cpp11 wrote the routine as a wrapper around it.
    pub written_as: Option<String>,
    /// What to call it: `written_as`, unless that stands for another routine too, else `name`.
    pub label: String,
    pub interface: Interface,
    pub aliases: Vec<String>,
    pub registered: bool,
    pub arity: Option<u32>,
    /// `None` where only R code or the NAMESPACE speaks of it.
    pub function: Option<FunctionId>,
}

impl Routine {
    pub(crate) fn unregistered(name: &str, interface: Interface, function: Option<FunctionId>) -> Self {
        Self {
            name: name.into(),
            symbol: symbol_of(name, interface),
            written_as: None,
            label: name.into(),
            interface,
            aliases: Vec::new(),
            registered: false,
            arity: None,
            function,
        }
    }

    /// A table may register a function of R's API itself.
    pub(crate) fn is_in_r_api(&self) -> bool {
        self.has_result() && sextant_library::built_in(&self.symbol).is_some()
    }

    /// Whether R takes a value from it, unlike a `.C` or `.Fortran` routine.
    pub fn has_result(&self) -> bool {
        self.interface.returns_object()
    }
}

fn symbol_of(name: &str, interface: Interface) -> String {
    if interface == Interface::Fortran { format!("{}_", name.to_lowercase()) } else { name.into() }
}

/// Without debug info, any pointer may be a `SEXP`.
fn returns_sexp(function: &Function) -> bool {
    match &function.source_type {
        Some(source) => source.resolved.trim_start_matches("struct ") == "SEXPREC *",
        None => function.returns == Ty::Ptr,
    }
}

/// For a function that nothing calls a routine: `.C` if it returns nothing and takes only pointers to plain data.
pub(crate) fn likely_interface(function: &Function) -> Interface {
    let is_data = |param: &Param| {
        param.ty == Ty::Ptr && param.source_type.as_ref().is_some_and(|source| !source.resolved.contains("SEXPREC"))
    };
    let is_plain = function.returns == Ty::Void && !function.params.is_empty() && function.params.iter().all(is_data);
    if is_plain { Interface::C } else { Interface::Call }
}

pub(crate) fn require_sexp(name: &str, function: &Function) -> Result<(), Error> {
    let found = match (&function.source_type, function.returns) {
        _ if returns_sexp(function) => return Ok(()),
        (Some(source), _) => &source.written,
        (None, Ty::Void) => "void",
        (None, Ty::Int(_)) => "an integer",
        (None, Ty::Float(_)) => "a floating-point number",
        (None, _) => "a struct or a vector",
    };
    Err(Error::NotSexp { name: name.into(), found: found.into() })
}

pub(crate) fn defined(program: &Program) -> impl Iterator<Item = (FunctionId, &Function)> {
    let all = (0..).map(FunctionId).zip(&program.functions);
    all.filter(|(_, function)| function.body.is_some() && function.linkage != Linkage::InlineCopy)
}

/// The interface that a function is written for, if that plainly isn't its table's, and no R code calls it as listed.
fn meant_interface(function: &Function, table: Interface, calls: &[Interface]) -> Option<Interface> {
    let is_sexp = |param: &Param| param.source_type.as_ref().is_some_and(|it| it.resolved.ends_with("SEXPREC *"));
    let works_on_objects =
        function.source_type.is_some() && returns_sexp(function) && function.params.iter().all(is_sexp);
    let fits = |interface: &Interface| match interface {
        Interface::Call => works_on_objects,
        Interface::External => works_on_objects && function.params.len() == 1,
        Interface::External2 => works_on_objects && function.params.len() == 4,
        Interface::C | Interface::Fortran => likely_interface(function) == Interface::C,
    };
    let is_misplaced = match table {
        Interface::C | Interface::Fortran => works_on_objects,
        Interface::Call => fits(&Interface::C),
        _ => fits(&Interface::C) || (works_on_objects && !matches!(function.params.len(), 0 | 1 | 4)),
    };
    let is_called_as_listed = calls.iter().any(|call| *call == table || (call.takes_list() && table.takes_list()));
    // `.Call` is the likeliest for what no code calls.
    let unused = [Interface::Call].into_iter().filter(|_| calls.is_empty() && !table.returns_object());
    calls.iter().copied().chain(unused).find(fits).filter(|_| is_misplaced && !is_called_as_listed)
}

fn lacks_table(analyzer: &Analyzer) -> bool {
    analyzer.registered().is_empty() || !analyzer.has_read_all_tables()
}

/// The registered routines, then those that R looks up by name, then, with no table, all that return `SEXP`.
pub(crate) fn discover(program: &Program, loaded: &Loaded, analyzer: &Analyzer) -> Vec<Routine> {
    let from_table = |entry: &Entry| Routine {
        symbol: program[entry.function].name.clone(),
        registered: true,
        arity: entry.arity,
        ..Routine::unregistered(&entry.name, entry.interface, Some(entry.function))
    };
    let mut routines: Vec<Routine> = analyzer.registered().iter().map(from_table).collect();
    let calls = loaded.package.iter().flat_map(|package| &package.calls);
    let calls = calls.filter_map(|call| Some((call.routine.as_str(), interface_of(call)?))).into_group_map();
    for at in 0..routines.len() {
        let Routine { name, symbol, interface, function: Some(id), .. } = &routines[at] else { continue };
        let meant = meant_interface(&program[*id], *interface, calls.get(name.as_str()).map_or(&[], Vec::as_slice));
        // R looks only in the table of the interface that is called, and then for the symbol.
        let is_listed = |interface| routines.iter().any(|other| (&other.name, other.interface) == (name, interface));
        if let Some(meant) = meant.filter(|&meant| !is_listed(meant)) {
            routines[at] = Routine { symbol: symbol.clone(), ..Routine::unregistered(name, meant, Some(*id)) };
        }
    }
    routines.sort_by_key(|routine| routine.interface);
    let mut others =
        loaded.package.as_ref().map_or(Vec::new(), |package| named_in_r(program, loaded, package, analyzer));
    if lacks_table(analyzer) {
        // R finds a symbol by its plain name, which a mangled one lacks.
        let is_plain_file = loaded.package.is_none() && program.functions.iter().all(|other| other.wraps.is_none());
        let reachable = |function: &Function| is_plain_file || !function.is_mangled();
        let exported = defined(program).filter(|(_, function)| function.linkage == Linkage::External);
        let wrapped = program.functions.iter().filter_map(|function| function.wraps);
        let named: HashSet<FunctionId> = others.iter().filter_map(|routine| routine.function).chain(wrapped).collect();
        let returning =
            exported.filter(|(id, function)| returns_sexp(function) && reachable(function) && !named.contains(id));
        others.extend(returning.map(|(id, function)| Routine::unregistered(&function.name, Interface::Call, Some(id))));
    }
    let mut seen: HashSet<String> = routines.iter().map(|routine| routine.name.clone()).collect();
    others.retain(|routine| seen.insert(routine.name.clone()));
    let place = |routine: &Routine| routine.function.and_then(|id| program[users_function(program, id)].place);
    others.sort_by_key(|routine| place(routine).map(|place| (&program[place.file], place.line)));
    routines.extend(others);
    if let Some(package) = &loaded.package {
        routines.iter_mut().for_each(|routine| routine.aliases = aliases(package, routine));
    }
    for (symbol, name) in &loaded.r_names {
        routines.iter_mut().filter(|routine| routine.symbol == *symbol).for_each(|it| it.aliases.push(name.clone()));
    }
    name_as_written(program, &mut routines);
    routines
}

/// The function that the user wrote, which a routine's own may only wrap.
pub(crate) fn users_function(program: &Program, function: FunctionId) -> FunctionId {
    program[function].wraps.unwrap_or(function)
}

fn name_as_written(program: &Program, routines: &mut [Routine]) {
    for routine in &mut *routines {
        let written = routine.function.map(|id| &program[users_function(program, id)]);
        let written = written.filter(|function| function.is_mangled() || function.name != routine.symbol);
        routine.written_as = written.map(|function| function.source_name().into());
        routine.aliases.retain(|alias| Some(alias) != routine.written_as.as_ref());
    }
    let names = routines.iter().flat_map(|it| chain!([&it.name, &it.symbol], &it.aliases, &it.written_as).unique());
    let uses = names.cloned().counts();
    for routine in routines {
        routine.label = routine.written_as.clone().filter(|name| uses[name] == 1).unwrap_or(routine.name.clone());
    }
}

/// The routines that `useDynLib` lists or that R code calls, other than through a table.
fn named_in_r(program: &Program, loaded: &Loaded, package: &Package, analyzer: &Analyzer) -> Vec<Routine> {
    let registered = analyzer.registered();
    let exported = defined(program).filter(|(_, function)| function.linkage != Linkage::Internal);
    let exported: HashMap<&str, FunctionId> = exported.map(|(id, function)| (function.name.as_str(), id)).collect();
    let is_own =
        |library: &String| *library == package.name || package.dyn_libs.iter().any(|own| own.library == *library);
    let calls = || package.calls.iter().filter(|call| call.package.as_ref().is_none_or(is_own));

    // For a symbol that `useDynLib` lists, R tries Fortran's spelling too.
    let listed_function =
        |name: &str| exported.get(name).or_else(|| exported.get(format!("{name}_").as_str())).copied();
    let is_listed = |name: &str| package.dyn_libs.iter().flat_map(|own| &own.symbols).any(|(_, native)| native == name);

    let called = calls().filter_map(|call| Some((call.routine.as_str(), interface_of(call)?, call.quoted)));
    let listed = package.dyn_libs.iter().flat_map(|library| &library.symbols).map(|(_, name)| {
        let by_definition = match listed_function(name) {
            Some(id) if program[id].returns == Ty::Ptr => Interface::Call,
            Some(_) => Interface::C,
            None if loaded.whole && !loaded.fortran.is_empty() => Interface::Fortran,
            // Its code is missing, so it may have a result.
            None => Interface::Call,
        };
        let by_call = calls().find(|call| call.routine == *name).and_then(interface_of);
        (name.as_str(), by_call.unwrap_or(by_definition), true)
    });
    let found = listed.chain(called).filter_map(|(name, interface, by_name)| {
        let function = exported.get(symbol_of(name, interface).as_str()).copied();
        let function = function.or_else(|| listed_function(name).filter(|_| is_listed(name)));
        let exists = function.is_some() || (interface == Interface::Fortran && by_name && !loaded.fortran.is_empty());
        // A variable in a call may hold any routine, and a table may have turned the search by name off.
        let counts = if lacks_table(analyzer) { by_name || exists } else { by_name && exists };
        let in_table =
            || interface == Interface::Fortran && registered.iter().any(|entry| entry.name.eq_ignore_ascii_case(name));
        let symbol = function.map_or_else(|| symbol_of(name, interface), |id| program[id].name.clone());
        (counts && !in_table()).then(|| Routine { symbol, ..Routine::unregistered(name, interface, function) })
    });
    found.collect()
}

fn interface_of(call: &NativeCall) -> Option<Interface> {
    serde_json::from_value(call.interface.as_str().into()).ok()
}

fn aliases(package: &Package, routine: &Routine) -> Vec<String> {
    let mut aliases = Vec::new();
    for library in &package.dyn_libs {
        if library.registration && routine.registered {
            aliases.push(format!("{}{}{}", library.prefix, routine.name, library.suffix));
        }
        let listed = library.symbols.iter().filter(|(_, native)| *native == routine.name);
        aliases.extend(listed.map(|(variable, _)| variable.clone()));
    }
    aliases.into_iter().filter(|alias| *alias != routine.name).dedup().collect()
}

/// The error for a name that is none of `known`, with the nearest one that is.
pub fn suggestion<'a>(name: &str, known: impl IntoIterator<Item = &'a str>) -> Error {
    let distance = |other: &&str| strsim::damerau_levenshtein(&name.to_lowercase(), &other.to_lowercase());
    let hint = match known.into_iter().min_by_key(distance) {
        Some(nearest) if distance(&nearest) <= name.len().div_ceil(2) => format!("did you mean `{nearest}`?"),
        Some(nearest) => format!("the nearest name is `{nearest}`"),
        None => "there are none at all".into(),
    };
    Error::NoSuchRoutine { name: name.into(), hint }
}
