//! Loaded code, and the questions that can be asked of it.

use itertools::Itertools;
mod alone;
mod cached;
mod check;
pub(crate) mod inputs;

use crate::calls::Functions;
use crate::error::contained;
use crate::explain::SourceFiles;
use crate::routines::{defined, discover, likely_interface, require_sexp, users_function};
use crate::{CallGraph, Cancel, Error, ExplainedStep, Options, Routine, suggestion};
use crate::{Effects, HandleKind, LocalReport, Problem, Report, ReportStatus, RoutineReport, RoutineStatus};
use cached::Contracts;
use rayon::prelude::*;
use sextant_check::Subject;
use sextant_frontend::{Constant, Loaded, Timing};
use sextant_infer::{Analyzer, Entry, Interface, Setting};
use sextant_ir::{Function, FunctionId, Place, Pretty, Program};
use sextant_resources::{Faults, Scope};
use sextant_rflow::Indexed;
use sextant_shape::Shape;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

/// The interpreter recurses as deep as the analysed calls do. Pages that it never touches cost nothing.
const STACK_BYTES: usize = 256 << 20;

/// Runs on a stack of its own but on this thread, since R may fork and no other thread would survive that.
fn with_room<T>(work: impl FnOnce() -> T) -> T {
    stacker::maybe_grow(STACK_BYTES / 2, STACK_BYTES, work)
}

/// A pool of its own, since the threads of the global one don't survive a fork.
fn thread_pool(threads: usize, stack_bytes: usize) -> Result<rayon::ThreadPool, Error> {
    let pool = rayon::ThreadPoolBuilder::new().num_threads(threads.max(1)).stack_size(stack_bytes).build();
    pool.map_err(|error| Error::Internal(error.to_string()))
}

/// The enum constants and `#define`s of a header.
pub fn read_constants(header: &Path, options: &Options, cancel: &Cancel) -> Result<Vec<Constant>, Error> {
    Ok(with_room(|| sextant_frontend::read_constants(header, &options.frontend(cancel)))?)
}

/// Code that is compiled and linked.
pub struct LoadedCode {
    name: String,
    loaded: Loaded,
    setting: Setting,
    cache: Option<PathBuf>,
}

impl LoadedCode {
    pub fn load(path: &Path, options: &Options, cancel: &Cancel) -> Result<Self, Error> {
        let models = options.read_models()?;
        let pool = thread_pool(options.jobs(), STACK_BYTES / 8)?;
        let loaded = pool.install(|| sextant_frontend::load(path, &options.frontend(cancel)))?;
        let package = loaded.package.as_ref();
        let setting = Setting {
            constants: loaded.constants.clone(),
            whole: loaded.whole,
            on_load: package.map(|package| package.on_load.clone()).unwrap_or_default(),
            only_on_load: package.map(|package| package.only_on_load.clone()).unwrap_or_default(),
            has_fortran: !loaded.fortran.is_empty(),
            s4_types: package.map(|package| package.s4_types.clone()).unwrap_or_default(),
            models,
        };
        let name = package.map_or_else(|| name_of(path), |package| package.name.clone());
        Ok(Self { name, loaded, setting, cache: options.frontend(cancel).cache })
    }

    pub fn timing(&self) -> &Timing {
        &self.loaded.timing
    }
}

/// What to call the code at a path when no DESCRIPTION says.
pub(crate) fn name_of(path: &Path) -> String {
    let path = path.canonicalize().unwrap_or_else(|_| path.into());
    let name = if path.is_dir() { path.file_name() } else { path.file_stem() };
    let name = name.unwrap_or_default().to_string_lossy();
    name.strip_suffix(".tar").unwrap_or(&name).into()
}

/// A path as reports give it: relative to the package where it lies inside.
pub(crate) fn relative(root: &Path, file: &Path) -> String {
    file.strip_prefix(root).unwrap_or(file).to_string_lossy().into()
}

/// What a routine's report gets besides its contract.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Extra {
    Nothing,
    Explanation,
    Observations,
    /// Not even a contract, since no rule that is to run reads one.
    Unanalysed,
}

pub struct Module {
    code: LoadedCode,
    program: Arc<Program>,
    analyzer: Analyzer,
    routines: Vec<Routine>,
    has_read_tables: bool,
    functions: OnceLock<Functions>,
    sources: Mutex<SourceFiles>,
}

impl Module {
    pub fn new(mut code: LoadedCode) -> Result<Self, Error> {
        let program = Arc::new(std::mem::take(&mut code.loaded.program));
        let analyzer = with_room(|| contained(|| Analyzer::new(program.clone(), &code.setting)))??;
        let routines = discover(&program, &code.loaded, &analyzer);
        let has_read_tables = analyzer.has_read_all_tables();
        let (functions, sources) = Default::default();
        Ok(Self { code, program, analyzer, routines, has_read_tables, functions, sources })
    }

    pub fn name(&self) -> &str {
        &self.code.name
    }

    /// The files that a report may quote.
    pub fn own(&self) -> &sextant_frontend::OwnFiles {
        self.code.loaded.own()
    }

    pub fn routines(&self) -> &[Routine] {
        &self.routines
    }

    /// Finds a routine by its name, an alias or its symbol, or else any function that has a body.
    pub fn find(&self, name: &str) -> Result<Routine, Error> {
        let routines = || self.routines.iter();
        let routine = (routines().find(|routine| routine.name == name))
            .or_else(|| routines().find(|routine| routine.aliases.iter().any(|alias| alias == name)))
            .or_else(|| routines().find(|routine| routine.symbol == name || routine.label == name));
        if let Some(routine) = routine {
            return Ok(routine.clone());
        }
        let key = |id| self.functions().key(id);
        let bodies = || defined(&self.program);
        let is_called =
            |id, function: &Function| function.wraps.is_none() && [function.source_name(), key(id)].contains(&name);
        let named = bodies().filter(|(id, function)| function.name == name || is_called(*id, function)).collect_vec();
        match named[..] {
            [(id, function)] => Ok(Routine {
                symbol: function.name.clone(),
                ..Routine::unregistered(name, likely_interface(function), Some(id))
            }),
            [] => {
                let names = routines().map(|routine| routine.label.as_str());
                let own = bodies().filter(|(id, _)| !self.program.is_cxx_library(*id));
                Err(suggestion(name, names.chain(own.map(|(_, function)| function.source_name()))))
            }
            _ => Err(Error::Ambiguous {
                name: name.into(),
                choices: named.iter().map(|(id, _)| key(*id).into()).collect(),
            }),
        }
    }

    /// The routine that a report on this module is about. Two tables may use one name.
    pub fn find_reported(&self, reported: &RoutineReport) -> Result<Routine, Error> {
        let listed = self.routines.iter().find(|it| (&it.name, it.interface) == (&reported.name, reported.interface));
        listed.cloned().map_or_else(|| self.find(&reported.name), Ok)
    }

    /// The alternatives that every result of the routine fits.
    pub fn returns(&self, routine: &Routine) -> Result<Vec<Shape>, Error> {
        let no_result = || Error::NoResult { name: routine.name.clone() };
        if !routine.has_result() {
            return Err(no_result());
        }
        let entry = self.entry(routine)?;
        let mut returns = self.with_analyzer(|analyzer| analyzer.infer(&entry))?.returns.ok_or_else(no_result)?;
        self.shorten_paths(&mut returns);
        Ok(returns)
    }

    /// All that one run tells of what the routine takes, needs, does and returns.
    pub fn contract(&self, routine: &Routine) -> Result<RoutineReport, Error> {
        self.run(routine, Extra::Nothing, None)
    }

    fn run(&self, routine: &Routine, extra: Extra, known: Option<&Contracts>) -> Result<RoutineReport, Error> {
        let entry = self.entry(routine)?;
        let run = |analyzer: &Analyzer| match extra {
            Extra::Observations => sextant_check::examine(analyzer, &entry),
            _ => (analyzer.contract(&entry), Default::default()),
        };
        let (mut contract, observations) = self.with_analyzer(|analyzer| match known {
            Some(known) => known.get_or_infer(analyzer.fingerprint(&entry), || run(analyzer)),
            None => run(analyzer),
        })?;
        contract.signature.returns.iter_mut().for_each(|shapes| self.shorten_paths(shapes));
        for handle in &mut contract.handles {
            self.shorten_path(&mut handle.file);
            self.shorten_path(&mut handle.pointer.file);
        }
        let mut report = RoutineReport { observations, ..self.listing(routine) };
        report.fill(contract, Effects::of_calls(self.functions(), &self.program, entry.function));
        Ok(report)
    }

    /// The `SEXP` variables of the routine and of the functions that it calls.
    pub fn locals(&self, routine: &Routine) -> Result<Vec<LocalReport>, Error> {
        let entry = self.entry(routine)?;
        let locals = self.with_analyzer(|analyzer| analyzer.locals(&entry))?.into_iter().map(|mut local| {
            self.shorten_paths(&mut local.shapes);
            let ((file, line), scope) = (self.spot(local.place), self.functions().key(local.function).into());
            LocalReport { variable: local.name, scope, file, line, shapes: local.shapes }
        });
        Ok(locals.collect())
    }

    /// Gives each routine of a report on this module its variables.
    pub fn add_locals(&self, report: &mut Report, cancel: &Cancel) -> Result<(), Error> {
        for reported in report.routines.iter_mut().filter(|reported| reported.params.is_some()) {
            cancel.check()?;
            reported.locals = self.locals(&self.find_reported(reported)?).ok();
        }
        Ok(())
    }

    pub fn explain(&self, routine: &Routine) -> Result<Vec<ExplainedStep>, Error> {
        let entry = self.entry(routine)?;
        let steps = self.with_analyzer(|analyzer| analyzer.explain(&entry))?;
        let mut sources = self.sources.lock().unwrap_or_else(PoisonError::into_inner);
        Ok(steps.into_iter().map(|step| sources.explain(step, &self.program, &self.code.loaded)).collect())
    }

    /// The function's code as the analysis reads it.
    pub fn ir(&self, routine: &Routine) -> Result<String, Error> {
        let function = self.body_of(routine).ok_or_else(|| Error::Undefined { name: routine.symbol.clone() })?;
        Ok(Pretty { program: &self.program, function: &self.program[function] }.to_string())
    }

    /// The engine's state where the routine returns.
    pub fn state(&self, routine: &Routine) -> Result<String, Error> {
        let entry = self.entry(routine)?;
        self.with_analyzer(|analyzer| analyzer.state(&entry))
    }

    /// The functions that these routines reach, with what each calls and raises.
    pub fn call_graph(&self, routines: &[Routine]) -> CallGraph {
        let roots = routines.iter().filter_map(|routine| routine.function);
        self.functions().graph(&self.program, &self.code.loaded.root, roots)
    }

    /// The routine's key in a call graph.
    pub fn key<'a>(&'a self, routine: &'a Routine) -> &'a str {
        routine.function.map_or(&routine.symbol, |id| self.functions().key(id))
    }

    pub fn problems(&self) -> Vec<Problem> {
        let loaded = &self.code.loaded;
        let message = "a registration table has an entry whose name or function isn't constant, so routines may be \
                       missing or listed under their C names";
        let unread = (!self.has_read_tables).then(|| Problem::new("unread-table", message));
        loaded.problems.iter().map(|problem| Problem::of_loading(problem, &loaded.root)).chain(unread).collect()
    }

    /// Reports on the named routines, or on all if none is named.
    pub fn report(&self, names: &[String], explain: bool, cancel: &Cancel) -> Result<Report, Error> {
        let extra = if explain { Extra::Explanation } else { Extra::Nothing };
        let (mut report, passed) = self.report_with(names, (extra, Scope::default()), cancel, |_| ())?;
        if let Err(error) = passed {
            report.problems.push(Problem::new("error", format!("what the R code passes is not shown: {error}")));
        }
        Ok(report)
    }

    /// The report, and what `look` makes of it together with the R code.
    fn report_with<T: Send>(
        &self,
        names: &[String],
        (extra, followed): (Extra, Scope),
        cancel: &Cancel,
        look: impl FnOnce(&Subject) -> T + Send,
    ) -> Result<(Report, Result<T, Error>), Error> {
        let chosen = if names.is_empty() { self.routines.clone() } else { self.choose(names)? };
        let loaded = &self.code.loaded;
        thread_pool(loaded.threads.min(chosen.len() + 1), STACK_BYTES)?.install(|| {
            let (mut report, mut resources) = (Err(Error::Cancelled), Ok(Faults::default()));
            // What is known of the R code can't leave its thread, which joins the others afterwards.
            let r_code = rayon::in_place_scope(|scope| {
                scope.spawn(|_| report = self.native_report(&chosen, names, extra, cancel));
                if followed != Scope::default() {
                    scope.spawn(|_| resources = contained(|| self.resource_faults(followed)));
                }
                contained(|| {
                    Indexed::of(
                        loaded.package.as_ref().filter(|_| extra != Extra::Unanalysed)?,
                        !self.routines.is_empty(),
                    )
                })
            });
            let mut report = report?;
            let seen = r_code.and_then(|r_code| self.with_subject(&mut report, r_code, &resources?, look));
            Ok((report, seen))
        })
    }

    fn native_report(
        &self,
        chosen: &[Routine],
        names: &[String],
        extra: Extra,
        cancel: &Cancel,
    ) -> Result<Report, Error> {
        let loaded = &self.code.loaded;
        let mut report = Report::new(self.code.name.clone(), ReportStatus::Complete, self.problems());
        report.version = loaded.package.as_ref().and_then(|package| package.version.clone());
        report.functions = self.call_graph(chosen);
        let known = Contracts::open(&self.code, names, extra).filter(|_| extra != Extra::Unanalysed);
        let report_on = |routine| cancel.check().map(|()| self.routine_report_with(routine, extra, known.as_ref()));
        report.routines = chosen.par_iter().with_max_len(1).map(report_on).collect::<Result<_, _>>()?;
        if matches!(extra, Extra::Observations | Extra::Unanalysed) {
            report.check = Some(self.check_leftovers(&mut report.routines, extra, known.as_ref(), cancel)?);
        }
        known.into_iter().for_each(Contracts::close);
        report.handle_kinds = HandleKind::all_in(&report.routines);

        let lost_code = loaded.problems.iter().any(|problem| problem.kind.loses_code());
        let lists_all = !names.is_empty() || (self.has_read_tables && !lost_code);
        let all = |status| report.count(status) == chosen.len();
        report.status = ReportStatus::of(all(RoutineStatus::Analysed) && lists_all, all(RoutineStatus::Failed));
        if chosen.is_empty() {
            self.say_why_empty(&mut report);
        }
        Ok(report)
    }

    fn say_why_empty(&self, report: &mut Report) {
        let loaded = &self.code.loaded;
        let loads_nothing = loaded.package.as_ref().is_some_and(|package| package.dyn_libs.is_empty());
        let lost_code = loaded.problems.iter().any(|problem| problem.kind.loses_code());
        if loads_nothing && !lost_code && loaded.sources.is_empty() && loaded.fortran.is_empty() {
            report.problems.push(Problem::new("no-native-code", "the package has no compiled code"));
        } else {
            let message = "found no routines: no table registers one, and no function that isn't static returns SEXP; \
                           to analyse a static function, name it";
            report.problems.push(Problem::new("no-routines", message));
            report.status = ReportStatus::Failed;
        }
    }

    /// A function that a user names but that can't be a routine is the user's error, not a finding.
    fn choose(&self, names: &[String]) -> Result<Vec<Routine>, Error> {
        let choose = |name: &String| {
            let routine = self.find(name)?;
            if routine.has_result() && !routine.registered {
                self.entry(&routine)?;
            }
            Ok(routine)
        };
        names.iter().map(choose).collect()
    }

    /// The contract, or else the reason why there is none.
    pub fn routine_report(&self, routine: &Routine) -> RoutineReport {
        self.routine_report_with(routine, Extra::Nothing, None)
    }

    fn routine_report_with(&self, routine: &Routine, extra: Extra, known: Option<&Contracts>) -> RoutineReport {
        if extra == Extra::Unanalysed {
            let reason = Some("its types aren't inferred, as none of the chosen rules needs them".into());
            return RoutineReport { status: RoutineStatus::Partial, reason, ..self.listing(routine) };
        }
        let mut report = self.run(routine, extra, known).unwrap_or_else(|error| {
            let mut report = self.listing(routine);
            if !self.is_fortran(routine) {
                report.fail(&error, routine.has_result());
            }
            report
        });
        let has_steps = report.returns.is_some() && report.status != RoutineStatus::Failed;
        report.explanation = (extra == Extra::Explanation && has_steps).then(|| self.explain(routine).ok()).flatten();
        report
    }

    fn listing(&self, routine: &Routine) -> RoutineReport {
        let place = |id| self.program[users_function(&self.program, id)].place.or(self.program[id].place);
        let (file, line) = self.spot(routine.function.and_then(place));
        RoutineReport::listing(routine, self.key(routine), file, line)
    }

    fn spot(&self, place: Option<Place>) -> (Option<String>, Option<u32>) {
        place.map(|place| (relative(&self.code.loaded.root, &self.program[place.file]), place.line)).unzip()
    }

    /// Fortran is never read, so such a routine is only listed.
    fn is_fortran(&self, routine: &Routine) -> bool {
        let looks_so = routine.interface == Interface::Fortran || routine.symbol.ends_with('_');
        looks_so && !routine.has_result() && self.body_of(routine).is_none()
    }

    fn body_of(&self, routine: &Routine) -> Option<FunctionId> {
        routine.function.filter(|&id| self.program[id].body.is_some())
    }

    fn entry(&self, routine: &Routine) -> Result<Entry, Error> {
        let function = self.body_of(routine).or(routine.function.filter(|_| routine.is_in_r_api()));
        let function = function.ok_or_else(|| Error::Undefined { name: routine.symbol.clone() })?;
        if routine.has_result() {
            require_sexp(&routine.name, &self.program[function])?;
        }
        Ok(Entry { name: routine.name.clone(), function, interface: routine.interface, arity: routine.arity })
    }

    fn shorten_paths(&self, alternatives: &mut [Shape]) {
        for alternative in alternatives {
            alternative.walk_mut(&mut |shape| {
                shape.unknown.iter_mut().for_each(|unknown| self.shorten_path(&mut unknown.file));
                shape.pointer.iter_mut().for_each(|pointer| self.shorten_path(&mut pointer.file));
            });
        }
    }

    fn shorten_path(&self, file: &mut Option<String>) {
        *file = file.take().map(|file| relative(&self.code.loaded.root, Path::new(&file)));
    }

    fn with_analyzer<T>(&self, work: impl FnOnce(&Analyzer) -> T) -> Result<T, Error> {
        with_room(|| contained(|| work(&self.analyzer)))
    }

    fn functions(&self) -> &Functions {
        self.functions.get_or_init(|| Functions::new(&self.program, self.analyzer.library(), &self.code.loaded.root))
    }
}
