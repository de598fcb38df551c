//! What rules are given to look at.

use crate::enclosing::{NativeFunctions, RFunctions};

use crate::flows::Flows;
use crate::fortran::{Subroutine, Subroutines};
use crate::portability::Portability;
use crate::source::Sources;
use crate::{Finding, Observation, Observations, Spot, Ways};
use sextant_frontend::{Loaded, Package};
use sextant_ir::{FileId, Function, FunctionId, Place, Program, Ty};
use sextant_library::Library;
use sextant_resources::Faults;
use sextant_rflow::{Border, CallSite, Indexed, Location, Routine};
use std::cell::OnceCell;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

pub struct Subject<'a> {
    /// The integer constants of R's headers.
    pub constants: &'a BTreeMap<String, i64>,
    pub fortran: &'a [PathBuf],
    pub border: Border<'a>,
    subroutines: OnceCell<Subroutines>,
    native_functions: OnceCell<NativeFunctions<'a>>,
    r_functions: OnceCell<RFunctions<'a>>,
    flows: OnceCell<Flows<'a>>,
    pub program: &'a Program,
    pub library: Arc<Library>,
    /// `None` for a lone file.
    pub package: Option<&'a Package>,
    pub routines: Vec<Routine<'a>>,
    /// What the rules observed in each of them.
    pub observations: Vec<&'a Observations>,
    /// And in the functions that no routine reaches.
    pub unreached: &'a [Observation],
    /// What the dataflow over all functions has found.
    pub resources: &'a Faults,
    pub(crate) ways: OnceCell<Ways<'a>>,
    /// No file of the package is missing, and every registration table could be read.
    pub whole: bool,
    pub(crate) sources: Sources,
    pub(crate) loaded: &'a Loaded,
    pub(crate) portability: Portability<'a>,
}

impl<'a> Subject<'a> {
    pub fn new(
        program: &'a Program,
        library: Arc<Library>,
        loaded: &'a Loaded,
        r_code: Option<Indexed<'a>>,
        (routines, observations): (Vec<Routine<'a>>, Vec<&'a Observations>),
        (unreached, resources): (&'a [Observation], &'a Faults),
        has_read_tables: bool,
    ) -> Self {
        let package = loaded.package.as_ref();
        Self {
            constants: &loaded.constants,
            fortran: &loaded.fortran,
            border: Border::new(program, &library, r_code, &routines),
            subroutines: OnceCell::new(),
            native_functions: OnceCell::new(),
            r_functions: OnceCell::new(),
            flows: OnceCell::new(),
            program,
            library,
            package,
            routines,
            observations,
            unreached,
            resources,
            ways: OnceCell::new(),
            whole: loaded.whole && has_read_tables,
            sources: Sources::new(loaded.own()),
            loaded,
            portability: Portability::default(),
        }
    }

    /// A stretch of R code, as far as it lies on its first line.
    pub(crate) fn spot_in_r(&self, Location { file, span }: Location) -> Spot {
        let end = if span.end.0 == span.start.0 { span.end.1 } else { u32::MAX };
        let functions = self.package.map(|package| self.r_functions.get_or_init(|| RFunctions::of(&package.scripts)));
        let function = functions.and_then(|functions| functions.at(file, span.start)).map(String::from);
        Spot { function, ..self.sources.span(file, span.start.0, Some(span.start.1), Some(end)) }
    }

    pub fn spot(&self, place: Option<Place>) -> Spot {
        self.spot_from(None, place)
    }

    /// Where several functions share the place, it is taken to lie in the nearest one that `start` reaches.
    pub fn spot_from(&self, start: Option<FunctionId>, place: Option<Place>) -> Spot {
        let Some(place) = place else { return Spot::default() };
        let holders = self.native_functions.get_or_init(|| NativeFunctions::of(self.program)).at(place);
        let is_shared = holders.iter().any(|holder| holder.function != holders[0].function);
        let reached = start.filter(|_| is_shared).and_then(|start| {
            let holder_for = |id| holders.iter().find(|at| at.function == id);
            holder_for(self.program.call_path(start, |function| holder_for(function).is_some())?.0)
        });
        let function = reached.or(holders.first()).map(|holder| holder.name());
        Spot { function, ..self.sources.spot(&self.program[place.file], place.line, place.column) }
    }

    /// A whole line, given as reports give it.
    pub fn line(&self, file: Option<&str>, line: Option<u32>) -> Spot {
        let Some((file, line)) = file.zip(line) else { return Spot::default() };
        let path = self.sources.root().join(file);
        match self.program.files.iter().position(|known| *known == path) {
            Some(at) => self.spot(Some(Place { file: FileId(at as u32), line, column: 0 })),
            None => self.sources.spot(Path::new(file), line, 0),
        }
    }

    /// The calls from a routine down to the function that has a line.
    pub(crate) fn calls_towards(&self, routine: FunctionId, goal: &Spot) -> Vec<Spot> {
        let file = self.sources.root().join(goal.file.as_deref().unwrap_or_default());
        let is_goal = |place: Place| Some(place.line) == goal.line && self.program[place.file] == file;
        let path =
            self.program.call_path(routine, |it| self.program[it].calls().any(|call| call.1.is_some_and(is_goal)));
        let own = path.into_iter().flat_map(|path| path.1).filter(|place| self.program.is_users(place.file));
        own.map(|place| self.spot(Some(place))).collect()
    }

    /// The files whose code was read.
    pub(crate) fn own_files(&self) -> impl Iterator<Item = &'a Path> {
        let native = (0..).map(FileId).zip(&self.program.files).filter(|(id, _)| self.program.is_users(*id));
        let scripts = self.package.into_iter().flat_map(|package| &package.scripts.files).map(|script| &script.0);
        let namespace = self.package.map(|_| Path::new("NAMESPACE"));
        native.map(|file| file.1).chain(scripts).chain(self.fortran).map(PathBuf::as_path).chain(namespace)
    }

    pub(crate) fn flows(&self) -> &Flows<'a> {
        self.flows.get_or_init(|| Flows::new(self))
    }

    pub(crate) fn subroutines(&self) -> &Subroutines {
        self.subroutines.get_or_init(|| Subroutines::of(self))
    }

    pub(crate) fn c_code(&self, routine: &Routine) -> Option<&'a Function> {
        routine.function.map(|id| &self.program[id]).filter(|function| function.body.is_some())
    }

    /// The Fortran code of a routine that has no C code.
    pub(crate) fn subroutine(&self, routine: &Routine) -> Option<&Subroutine> {
        let function = routine.function.map(|id| &self.program[id]);
        let symbol = function.map_or(routine.name, |function| &function.name);
        function.is_none_or(|function| function.body.is_none()).then(|| self.subroutines().get(symbol))?
    }

    /// Whether it is more than a name that R code uses.
    pub(crate) fn is_defined(&self, routine: &Routine) -> bool {
        routine.function.is_some() || self.subroutine(routine).is_some()
    }

    /// How many parameters a routine's definition has, and where that is.
    pub(crate) fn defined_arity(&self, routine: &Routine) -> Option<(usize, Spot)> {
        match self.c_code(routine) {
            // A struct that is passed by value may count as several.
            Some(function) if function.variadic || function.params.iter().any(|param| param.ty != Ty::Ptr) => None,
            Some(function) => Some((function.params.len(), self.definition(routine))),
            None => self.subroutine(routine).map(|subroutine| (subroutine.params.len(), subroutine.spot.clone())),
        }
    }

    /// Whether users can give a routine any object for a parameter: through an R function, or for want of any.
    pub(crate) fn lets_any_through(&self, routine: &Routine, position: usize) -> bool {
        let at = self.routines.iter().position(|other| std::ptr::eq(other, routine)).unwrap_or_default();
        let is_free = |site: &CallSite| {
            site.arguments.get(position).is_some_and(|it| self.border.heap.get_in(&site.state, it.value).has_free_type)
        };
        self.border.calls.is_empty() || self.border.sites_of(at).any(is_free)
    }

    /// The line of its table that names a routine, or else the table's first.
    pub(crate) fn registration(&self, routine: &Routine) -> Spot {
        let Some(table) = self.border.tables.place_of(self.program, routine) else { return Spot::default() };
        let file = &self.program[table.file];
        let line = self.sources.find_word(file, routine.name, table.line).unwrap_or(table.line);
        self.sources.span(file, line, None, Some(u32::MAX))
    }

    /// Where a routine is defined.
    pub fn definition(&self, routine: &Routine) -> Spot {
        let function = routine.function.map(|id| self.program[id].wraps.unwrap_or(id));
        function.map(|function| self.start_of(&self.program[function])).unwrap_or_default()
    }

    /// A finding whose own place isn't known stands at its routine.
    pub(crate) fn placed(&self, finding: Finding) -> Finding {
        let mut routines = self.routines.iter().take_while(|_| finding.spot.line.is_none());
        let Some(routine) = routines.find(|it| Some(it.name) == finding.routine.as_deref()) else { return finding };
        let definition = self.definition(routine);
        let others = finding.related.iter().map(|related| related.spot.clone()).chain([self.registration(routine)]);
        let spot = [definition.clone()].into_iter().chain(others).find(|spot| spot.line.is_some());
        Finding { spot: spot.unwrap_or(definition), ..finding }
    }

    /// The line on which a function's definition starts.
    pub fn start_of(&self, function: &Function) -> Spot {
        let spot = function.place.map(|place| self.sources.spot(&self.program[place.file], place.line, 0));
        Spot { function: function.body.as_ref().map(|_| function.source_name().into()), ..spot.unwrap_or_default() }
    }
}
