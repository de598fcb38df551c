//! Which routine each native call in the R code reaches.

mod findings;
mod fortran;
mod guarantees;
mod tables;
mod verdict;
mod weigh;

pub use findings::most_local;
pub use fortran::{Storage, Subroutine, Subroutines};
pub use guarantees::{Guarantee, guarantees};
pub use tables::Tables;
pub use verdict::Condition;
pub use weigh::weighed;

use crate::Routine;
use crate::flow::{self, Heap, Index, Site, Target};
use sextant_frontend::Package;
use sextant_infer::Interface;
use sextant_ir::Program;
use sextant_library::Library;

#[derive(Default)]
pub struct Border<'a> {
    pub calls: Vec<Call<'a>>,
    pub heap: Heap<'a>,
    pub tables: Tables,
    pub index: Option<Index<'a>>,
    /// For each routine, whether R code may call it in a way that isn't among `calls`.
    is_hidden: Vec<bool>,
}

pub struct Call<'a> {
    pub site: Site<'a>,
    /// The routine's native name, as far as the call tells it.
    pub name: &'a str,
    pub link: Link,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Link {
    /// By its position in the subject.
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

/// A package's R code, followed to its native calls. That needs nothing of the routines, so it need not wait for them.
pub struct Followed<'a> {
    package: &'a Package,
    index: Index<'a>,
    sites: Vec<Site<'a>>,
    heap: Heap<'a>,
}

impl<'a> Followed<'a> {
    /// `None` if there is no native code to call.
    pub fn of(package: &'a Package, has_routines: bool) -> Option<Self> {
        let index = (has_routines || !package.dyn_libs.is_empty()).then(|| Index::of(&package.scripts))?;
        let (sites, heap) = flow::follow(&index);
        Some(Self { package, index, sites, heap })
    }
}

impl<'a> Border<'a> {
    pub fn new(program: &Program, library: &Library, r_code: Option<Followed<'a>>, routines: &[Routine]) -> Self {
        let tables = Tables::of(program, library);
        let Some(Followed { package, index, sites, heap }) = r_code else { return Self { tables, ..Self::default() } };
        let linker = Linker { package, routines, tables: &tables, index: &index };
        let calls = sites.into_iter().map(|site| linker.link(site)).collect();
        // As in `call <- .Call`, after which any routine that the code names may be called.
        let is_loose = [".Call", ".External", ".External2", ".C", ".Fortran"].iter().any(|name| index.mentions(name));
        let is_hidden = |routine: &Routine| {
            let libraries = package.dyn_libs.iter();
            let listed =
                libraries.clone().flat_map(|it| &it.symbols).filter(|it| it.1 == routine.name).map(|it| it.0.clone());
            let fixed = libraries.map(|it| format!("{}{}{}", it.prefix, routine.name, it.suffix));
            let mut names = listed.chain(fixed).chain([routine.name.into()]);
            !(package.scripts.whole && index.is_whole)
                || (is_loose && names.any(|name| index.mentions(&name) || index.may_paste(&name)))
        };
        Self { calls, heap, tables, is_hidden: routines.iter().map(is_hidden).collect(), index: Some(index) }
    }

    pub fn sites_of(&self, routine: usize) -> impl Iterator<Item = &Site<'a>> {
        self.calls.iter().filter(move |call| call.link == Link::Routine(routine)).map(|call| &call.site)
    }

    /// Every way in which the package's R code calls a routine, if there is one and all are known.
    fn all_sites_of(&self, position: usize, routine: &Routine) -> Option<Vec<&Site<'a>>> {
        let may_reach = |call: &Call| {
            let count = call.site.arguments.len() as u32;
            let fits = routine.arity.is_none_or(|arity| count == arity || (count < arity && call.site.is_open_ended));
            call.link == Link::Unknown
                && !call.site.start.is_trial
                && fits
                && share_table(call.site.interface, routine.interface)
        };
        let sites: Vec<_> = self.sites_of(position).filter(|site| !site.start.is_trial).collect();
        (!sites.is_empty() && !self.is_hidden[position] && !self.calls.iter().any(may_reach)).then_some(sites)
    }
}

fn share_table(a: Interface, b: Interface) -> bool {
    a == b || (a.takes_list() && b.takes_list())
}

/// Looks routines up as R does.
struct Linker<'a, 'l> {
    package: &'a Package,
    routines: &'l [Routine<'l>],
    tables: &'l Tables,
    index: &'l Index<'a>,
}

impl<'a> Linker<'a, '_> {
    fn link(&self, site: Site<'a>) -> Call<'a> {
        let libraries = &self.package.dyn_libs;
        let is_own = |name: &str| name == self.package.name || libraries.iter().any(|own| own.library == name);
        let (name, link) = match site.target {
            Target::Name(name) | Target::Variable(name) if !site.package.is_none_or(is_own) => (name, Link::Foreign),
            Target::Name(name) => (name, self.by_name(name, &site)),
            Target::Variable(variable) => self.by_variable(variable, site.interface),
            Target::Unknown => ("", if site.package.is_none_or(is_own) { Link::Unknown } else { Link::Foreign }),
        };
        Call { site, name, link }
    }

    fn find(&self, name: &str, interface: Interface, is_found: impl Fn(&Routine) -> bool) -> Option<Link> {
        let is_named =
            |it: &Routine| it.name == name || (interface == Interface::Fortran && it.name.eq_ignore_ascii_case(name));
        let named = || (0..).zip(self.routines).filter(|(_, routine)| is_named(routine) && is_found(routine));
        let fitting = named().find(|(_, routine)| share_table(routine.interface, interface));
        fitting.map(|(at, _)| Link::Routine(at)).or_else(|| Some(Link::OtherInterface(named().next()?.0)))
    }

    fn by_name(&self, name: &str, site: &Site) -> Link {
        let is_found = |routine: &Routine| routine.registered || !self.tables.hides_unregistered;
        match self.find(name, site.interface, is_found) {
            // Without `PACKAGE`, R 4.2 still finds it from a function of the namespace.
            Some(Link::Routine(_)) if self.tables.refuses_names && site.package.is_some() => {
                Link::Broken(Break::NamesRefused)
            }
            // R goes on to look for the symbol itself.
            Some(Link::OtherInterface(routine))
                if self.routines[routine].registered && !self.tables.hides_unregistered =>
            {
                Link::Unknown
            }
            link => link.unwrap_or(Link::Broken(Break::NoRoutine)),
        }
    }

    fn by_variable(&self, variable: &'a str, interface: Interface) -> (&'a str, Link) {
        let libraries = &self.package.dyn_libs;
        if let Some((_, name)) = libraries.iter().flat_map(|it| &it.symbols).find(|symbol| symbol.0 == variable) {
            let link = match self.find(name, interface, |it| it.registered || !self.tables.hides_unregistered) {
                // The address of a routine that isn't registered serves any interface.
                Some(Link::OtherInterface(routine)) if !self.routines[routine].registered => Link::Unknown,
                link => link.unwrap_or(Link::Broken(Break::NoRoutine)),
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
            return (name, Link::Unknown);
        }
        let meant =
            |routine: &Routine| routine.registered && [name, name.trim_start_matches("C_")].contains(&routine.name);
        (name, Link::Broken(self.routines.iter().position(meant).map_or(Break::NoRoutine, Break::NoVariable)))
    }
}
