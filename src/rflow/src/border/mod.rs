//! Which routine each native call in the R code reaches.

mod guarantees;
mod tables;
mod verdict;

pub use guarantees::{Guarantee, guarantees};
pub use tables::Tables;
pub use verdict::{Blame, Condition, Likelihood};

use crate::Types;
use crate::effects::{Effects, NativeEffects};
use crate::follow::{CallSite, Called, follow};
use crate::index::Index;
use crate::probe::{Probes, Witness};
use crate::state::Heap;
use crate::value::Location;
use itertools::Itertools;
use sextant_frontend::Package;
use sextant_ir::{FunctionId, Linkage, Program};
use sextant_library::{Interface, Library, Operation};
use sextant_shape::{HandleUse, RCode, Shape, Usage};
use std::collections::{BTreeSet, HashMap};

/// A routine, with what its one run of the engine tells. That is nothing where its code couldn't be analysed.
pub struct Routine<'a> {
    pub name: &'a str,
    pub interface: Interface,
    pub registered: bool,
    /// The registered number of arguments, unless that is -1.
    pub arity: Option<u32>,
    pub function: Option<FunctionId>,
    pub params: &'a [Usage],
    pub returns: Option<&'a [Shape]>,
    pub handles: &'a [HandleUse],
    /// The arguments, or parts of them, that it may change in place. `None` stands for any.
    pub changed: Option<Vec<&'a RCode>>,
    pub may_evaluate: bool,
}

#[derive(Default)]
pub struct Border<'a> {
    pub calls: Vec<LinkedCall<'a>>,
    /// For each routine, the positions of its own among those.
    calls_of: Vec<Vec<usize>>,
    pub heap: Heap<'a>,
    pub tables: Tables,
    pub index: Option<Index<'a>>,
    /// For each routine, whether R code may call it in a way that isn't among `calls`, or isn't as it seems there.
    is_hidden: Vec<bool>,
    probes: Probes<'a>,
}

pub struct LinkedCall<'a> {
    pub site: CallSite<'a>,
    /// The routine's native name, as far as the call tells it.
    pub name: &'a str,
    pub link: Resolution,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Resolution {
    /// By its position among the routines.
    Routine(usize),
    /// The routine is meant for another interface.
    OtherInterface(usize),
    /// R won't find it, for all that can be seen.
    Broken(Break),
    /// It is another package's.
    Foreign,
    Unknown,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Break {
    NoRoutine,
    /// The routine is there, but `useDynLib` makes no such variable.
    NoVariable(usize),
    /// The routine is there, but `R_forceSymbols` refuses its name.
    NamesRefused,
}

/// A package's R code, as far as it can be read without the routines, so that it need not wait for them.
pub struct Indexed<'a> {
    package: &'a Package,
    index: Index<'a>,
}

impl<'a> Indexed<'a> {
    /// `None` if there is no native code to call.
    pub fn of(package: &'a Package, has_routines: bool) -> Option<Self> {
        let index = (has_routines || !package.dyn_libs.is_empty()).then(|| Index::of(&package.scripts))?;
        Some(Self { package, index })
    }
}

/// The strings and variables by which R code may call a routine.
fn spellings(package: &Package, routine: &Routine) -> Vec<String> {
    let libraries = package.dyn_libs.iter();
    let listed = libraries.clone().flat_map(|it| &it.symbols).filter(|it| it.1 == routine.name).map(|it| it.0.clone());
    let fixed = libraries.map(|it| format!("{}{}{}", it.prefix, routine.name, it.suffix));
    listed.chain(fixed).chain([routine.name.into()]).collect()
}

fn native_effects(program: &Program, library: &Library, package: &Package, routines: &[Routine]) -> NativeEffects {
    let sets_type = |function| library.operation(function) == Operation::SetType;
    let may_retype = program.function_ids().any(sets_type);
    let mut natives = NativeEffects::default();
    for routine in routines {
        let (mut effects, may_mutate) = (Effects::empty(), routine.changed.as_ref().is_none_or(|it| !it.is_empty()));
        effects.set(Effects::MUTATES, may_mutate);
        effects.set(Effects::WRITES, may_mutate || routine.may_evaluate);
        let start = routine.function.filter(|_| may_retype && may_mutate);
        effects.set(Effects::RETYPES, start.is_some_and(|start| program.call_path(start, sets_type).is_some()));
        spellings(package, routine).into_iter().for_each(|name| natives.add(name, effects));
    }
    natives
}

impl<'a> Border<'a> {
    pub fn new(program: &Program, library: &Library, r_code: Option<Indexed<'a>>, routines: &[Routine]) -> Self {
        let tables = Tables::of(program, library);
        let Some(Indexed { package, mut index }) = r_code else { return Self { tables, ..Self::default() } };
        index.learn_effects(native_effects(program, library, package, routines));
        let (sites, heap) = follow(&index);
        let named = routines.iter().map(|routine| routine.name.to_lowercase()).zip(0..).into_group_map();
        let linker = Linker { program, package, routines, named, tables: &tables, index: &index };
        let calls: Vec<LinkedCall> = sites.into_iter().map(|site| linker.link(site)).collect();
        let (mut calls_of, mut unlinked) = (vec![Vec::new(); routines.len()], BTreeSet::new());
        for (at, LinkedCall { site, link, .. }) in calls.iter().enumerate() {
            match *link {
                Resolution::Routine(routine) => calls_of[routine].push(at),
                Resolution::Unknown if !site.start.is_trial => {
                    unlinked.insert((site.interface, site.arguments.len() as u32, site.is_open_ended));
                }
                _ => {}
            }
        }
        // As in `call <- .Call`, after which any routine that the code names may be called.
        let is_loose = [".Call", ".External", ".External2", ".C", ".Fortran"].iter().any(|name| index.mentions(name));
        let is_hidden = |routine: &Routine| {
            let may_reach = |&(interface, count, is_open_ended): &(Interface, u32, bool)| {
                share_table(interface, routine.interface)
                    && routine.arity.is_none_or(|arity| count == arity || (count < arity && is_open_ended))
            };
            !(package.scripts.whole && index.is_whole)
                || unlinked.iter().any(may_reach)
                || (is_loose && spellings(package, routine).iter().any(|it| index.mentions(it) || index.may_paste(it)))
        };
        let is_hidden = routines.iter().map(is_hidden).collect();
        Self { calls, calls_of, heap, tables, is_hidden, index: Some(index), probes: Probes::default() }
    }

    pub fn sites_of(&self, routine: usize) -> impl Iterator<Item = &CallSite<'a>> {
        self.calls_of.get(routine).into_iter().flatten().map(|&at| &self.calls[at].site)
    }

    /// Every way in which the package's R code calls a routine, if there is one and all are known.
    pub fn all_sites_of(&self, routine: usize) -> Option<Vec<&CallSite<'a>>> {
        let sites: Vec<_> = self.sites_of(routine).filter(|site| !site.start.is_trial).collect();
        (!sites.is_empty() && !self.is_hidden[routine]).then_some(sites)
    }

    /// Whether the package's R code calls other routines, and surely not this one.
    pub fn never_calls(&self, routine: usize) -> bool {
        !self.calls.is_empty() && !self.is_hidden[routine] && self.sites_of(routine).next().is_none()
    }

    fn places_of(&self, routine: usize) -> Vec<Location<'a>> {
        self.sites_of(routine).map(|site| site.at).unique().collect()
    }

    /// A user's call for which a routine meets a condition.
    pub fn witness(&self, routine: usize, condition: &Condition) -> Option<Witness<'a>> {
        self.probes.witness(self.index.as_ref()?, &self.places_of(routine), condition)
    }

    /// Whether some call passes a value of which not even the type is known, such as a method's object.
    pub fn passes_anything(&self, routine: usize, position: usize) -> bool {
        self.sites_of(routine).any(|site| match site.arguments.get(position) {
            Some(passed) => self.heap.get_in(&site.state, passed.value).types == Types::ANY,
            None => site.is_open_ended,
        })
    }

    /// Whether some user's argument is seen to have a say in one of a routine's.
    pub fn is_chosen(&self, routine: usize, position: usize) -> bool {
        self.index.as_ref().is_some_and(|index| self.probes.is_chosen(index, &self.places_of(routine), position))
    }
}

fn share_table(a: Interface, b: Interface) -> bool {
    a == b || (a.takes_list() && b.takes_list())
}

/// Looks routines up as R does.
struct Linker<'a, 'l> {
    package: &'a Package,
    program: &'l Program,
    routines: &'l [Routine<'l>],
    /// Their positions, by name in lower case.
    named: HashMap<String, Vec<usize>>,
    tables: &'l Tables,
    index: &'l Index<'a>,
}

impl<'a> Linker<'a, '_> {
    fn link(&self, site: CallSite<'a>) -> LinkedCall<'a> {
        let libraries = &self.package.dyn_libs;
        let is_own = |name: &str| name == self.package.name || libraries.iter().any(|own| own.library == name);
        let is_foreign = !site.package.is_none_or(is_own);
        let (name, link) = match site.target {
            Called::Name(name) | Called::Variable(name) if is_foreign => (name, Resolution::Foreign),
            Called::Name(name) => (name, self.by_name(name, &site)),
            Called::Variable(variable) => self.by_variable(variable, site.interface),
            Called::Unknown => ("", if is_foreign { Resolution::Foreign } else { Resolution::Unknown }),
        };
        LinkedCall { site, name, link }
    }

    fn find(&self, name: &str, interface: Interface, is_found: impl Fn(&Routine) -> bool) -> Option<Resolution> {
        let is_named =
            |it: &Routine| it.name == name || (interface == Interface::Fortran && it.name.eq_ignore_ascii_case(name));
        let alike = self.named.get(&name.to_lowercase()).into_iter().flatten().map(|&at| (at, &self.routines[at]));
        let named = || alike.clone().filter(|(_, routine)| is_named(routine) && is_found(routine));
        let fitting = named().find(|(_, routine)| share_table(routine.interface, interface));
        fitting.map(|(at, _)| Resolution::Routine(at)).or_else(|| Some(Resolution::OtherInterface(named().next()?.0)))
    }

    /// Whether the library has a symbol for the routine, as a call would spell it.
    fn has_symbol(&self, routine: &Routine, site: &CallSite) -> bool {
        let symbol =
            if site.interface == Interface::Fortran { routine.name.to_lowercase() + "_" } else { routine.name.into() };
        let function = routine.function.map(|id| &self.program[id]);
        function.is_some_and(|function| function.name == symbol && function.linkage != Linkage::Internal)
    }

    fn by_name(&self, name: &str, site: &CallSite) -> Resolution {
        let is_found = |routine: &Routine| {
            let is_listed = || self.tables.listing(self.program, routine).is_some();
            routine.registered || (!self.tables.hides_unregistered && (!is_listed() || self.has_symbol(routine, site)))
        };
        match self.find(name, site.interface, is_found) {
            // Without `PACKAGE`, R 4.2 still finds it from a function of the namespace.
            Some(Resolution::Routine(_)) if self.tables.refuses_names && site.package.is_some() => {
                Resolution::Broken(Break::NamesRefused)
            }
            // R goes on to look for the symbol itself.
            Some(Resolution::OtherInterface(at))
                if let routine = &self.routines[at]
                    && routine.registered
                    && !self.tables.hides_unregistered
                    && self.has_symbol(routine, site)
                    && !(routine.interface.returns_object() || site.interface.returns_object()) =>
            {
                Resolution::Unknown
            }
            link => link.unwrap_or(Resolution::Broken(Break::NoRoutine)),
        }
    }

    fn by_variable(&self, variable: &'a str, interface: Interface) -> (&'a str, Resolution) {
        let libraries = &self.package.dyn_libs;
        if let Some((_, name)) = libraries.iter().flat_map(|it| &it.symbols).find(|symbol| symbol.0 == variable) {
            let link = match self.find(name, interface, |it| it.registered || !self.tables.hides_unregistered) {
                // The address of a routine that isn't registered serves any interface.
                Some(Resolution::OtherInterface(routine)) if !self.routines[routine].registered => Resolution::Unknown,
                link => link.unwrap_or(Resolution::Broken(Break::NoRoutine)),
            };
            return (name, link);
        }
        let unfixed = libraries.iter().filter_map(|library| {
            Some((variable.strip_prefix(&library.prefix)?.strip_suffix(&library.suffix)?, library.registration))
        });
        let mut registered = unfixed.clone().filter(|(_, registration)| *registration);
        let is_exact = |name: &'a str| move |routine: &Routine| routine.registered && routine.name == name;
        if let Some(found) = registered.find_map(|(name, _)| Some((name, self.find(name, interface, is_exact(name))?)))
        {
            return found;
        }
        let name = unfixed.map(|(name, _)| name).min_by_key(|name| name.len()).unwrap_or(variable);
        let is_made_by_hand = ["getDLLRegisteredRoutines", "getNativeSymbolInfo"].iter().any(|it| self.index.calls(it));
        if self.index.variables.contains_key(variable) || self.index.imports(variable) || is_made_by_hand {
            return (name, Resolution::Unknown);
        }
        let meant =
            |routine: &Routine| routine.registered && [name, name.trim_start_matches("C_")].contains(&routine.name);
        (name, Resolution::Broken(self.routines.iter().position(meant).map_or(Break::NoRoutine, Break::NoVariable)))
    }
}
