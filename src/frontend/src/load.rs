//! From a path to a linked program.

use crate::compile::{Compiled, Compiler, NO_COMPILE, Outcome};
use crate::constants::{self, R_HEADER};
use crate::make::Binding;
use crate::package::{self, ARCHIVE_ENDINGS, Package, Plan};
use crate::protocol::Task;
use crate::recall::{self, Basis};
use crate::tree::{Tree, has_ending};
use crate::unit::{Language, Unit};
use crate::worker::Workers;
use crate::{
    Constant, Error, LoadOptions, LoadProblem, OwnFiles, ProblemKind, Toolchain, asked, attributes, host, limits,
    preamble, reach, roles, wrappers,
};
use itertools::Itertools;
use rayon::prelude::*;
use rustc_hash::FxHashSet;
use sextant_ir::{Linkage, Program};
use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

#[derive(Debug)]
pub struct Loaded {
    pub program: Program,
    /// The package's folder, or the folder of a lone file.
    pub root: PathBuf,
    /// The integer constants of the R headers that the code is compiled with.
    pub constants: BTreeMap<String, i64>,
    /// It is a package, and every C and C++ file that it builds is in the program.
    pub whole: bool,
    pub problems: Vec<LoadProblem>,
    /// The files that the program is made from.
    pub sources: Vec<PathBuf>,
    pub fortran: Vec<PathBuf>,
    /// `None` for a lone file.
    pub package: Option<Package>,
    /// For a lone file, each generated wrapper's symbol and the name that it gets in R.
    pub r_names: Vec<(String, String)>,
    pub timing: Timing,
    /// How many threads it was loaded on.
    pub threads: usize,
    /// In the order of the program's units.
    pub(crate) built: Vec<Built>,
    /// Those in which clang found errors.
    pub(crate) rejected: Vec<Unit>,
    pub(crate) tree: Tree,
    pub(crate) toolchain: Toolchain,
    pub(crate) options: LoadOptions,
    pub(crate) basis: Option<Basis>,
}

/// Times are summed over the files.
#[derive(Clone, Copy, Debug, Default)]
pub struct Timing {
    pub compile: Duration,
    pub lower: Duration,
    /// How many files came from the cache.
    pub cached: usize,
}

/// A unit that compiled, with the files that it read, in their portable form.
#[derive(Debug)]
pub(crate) struct Built {
    pub unit: Unit,
    pub inputs: Vec<PathBuf>,
}

impl Built {
    fn includes(&self, file: &Path, tree: &Tree) -> bool {
        // The paths are clean, and their text is far quicker to compare than their parts.
        let portable = tree.portable(file).as_os_str();
        self.inputs.iter().any(|input| input.as_os_str() == portable) && self.unit.path() != file
    }
}

/// Loads a source file, an IR file or a package, on the current rayon pool.
pub fn load(path: &Path, options: &LoadOptions) -> Result<Loaded, Error> {
    let (path, options) = (&resolve(path)?, &options.checked()?);
    let is_ir = has_ending(path, &[".ll", ".ir", ".bc"]);
    let is_source = path.is_file() && matches!(Language::of(path), Some(Language::C | Language::Cxx));
    if !(is_ir || is_source || path.is_dir() || has_ending(path, &ARCHIVE_ENDINGS) || has_ending(path, &[".json"])) {
        return Err(Error::UnknownKind(path.into()));
    }
    let workers = Workers::new(options);
    let toolchain = Toolchain::for_worker(&workers.greeting()?, options)?;
    let (tree, plan) = match is_ir || is_source {
        true => (Tree::around(path), None),
        false => package::open(path, &toolchain, options).map(|(tree, plan)| (tree, Some(plan)))?,
    };
    let mut loaded = Loaded {
        program: Program::default(),
        root: tree.root.clone(),
        constants: BTreeMap::new(),
        whole: false,
        problems: Vec::new(),
        sources: Vec::new(),
        fortran: Vec::new(),
        package: None,
        r_names: Vec::new(),
        timing: Timing::default(),
        threads: rayon::current_num_threads(),
        built: Vec::new(),
        rejected: Vec::new(),
        tree,
        toolchain,
        options: options.clone(),
        basis: None,
    };
    let binding = match plan {
        Some(plan) => loaded.add_package(plan, &workers)?,
        None if is_ir => loaded.add_ir(path, &workers).map(|()| Binding::Nothing)?,
        None => loaded.add_source(path, &workers)?,
    };
    host::distrust_replaceable(&mut loaded, binding);
    loaded.program.roles =
        roles::of_files(&loaded, |file| !is_ir && !loaded.built.iter().any(|built| built.includes(file, &loaded.tree)));
    loaded.note_compiler_questions();
    wrappers::connect(&mut loaded.program);
    if options.is_cancelled() { Err(Error::Cancelled) } else { Ok(loaded) }
}

/// A link to a file keeps its own name and folder, as it does for the compiler.
fn resolve(path: &Path) -> Result<PathBuf, Error> {
    if !path.try_exists().map_err(Error::io(path))? {
        return Err(Error::NotFound(path.into()));
    }
    let resolved = match (path.parent(), path.file_name()) {
        (Some(folder), Some(name)) if path.is_file() => {
            Path::new(".").join(folder).canonicalize().map(|at| at.join(name))
        }
        _ => path.canonicalize(),
    };
    resolved.map_err(Error::io(path))
}

impl Loaded {
    /// The files that results may quote.
    pub fn own(&self) -> &OwnFiles {
        &self.tree.own
    }

    fn note_compiler_questions(&mut self) {
        let read: BTreeSet<_> = self.built.iter().flat_map(|built| &built.inputs).collect();
        // The portable form of a library's header is absolute.
        let near = read.into_iter().filter(|file| file.is_relative() || !roles::is_systems(file));
        let is_own = |file: &PathBuf| !roles::is_installed(file) && self.tree.own.has(file);
        let notice = |file: PathBuf| asked::notice(&self.tree.shown(&file), &std::fs::read(&file).ok()?);
        self.problems.extend(near.map(|file| self.tree.work.join(file)).filter(is_own).filter_map(notice));
    }

    /// The constants that are visible in one of the program's files. This runs clang, unless they are cached.
    pub fn constants_in(&self, file: &Path) -> Result<Vec<Constant>, Error> {
        let read = self.tree.work.join(file.strip_prefix(&self.root).unwrap_or(file));
        let built = (self.built.iter().find(|built| built.unit.path() == read))
            .or_else(|| self.built.iter().find(|built| built.includes(&read, &self.tree)));
        let unit = match built {
            Some(built) => built.unit.clone(),
            None => Unit::lone(&resolve(&read)?, &self.toolchain, &self.options),
        };
        constants::visible_in(&unit, &Compiler::new(&self.toolchain, &self.options, &self.tree))
    }

    /// For each file, the folder in which it is compiled, and its flags followed by its name.
    pub fn commands(&self) -> impl Iterator<Item = (&Path, Vec<String>)> {
        self.built.iter().map(|Built { unit, .. }| {
            let language = unit.as_arguments().map(|word| word.to_string_lossy().into_owned());
            (unit.folder.as_path(), [&unit.flags[..], &language].concat())
        })
    }

    fn add_ir(&mut self, path: &Path, workers: &Workers) -> Result<(), Error> {
        let start = Instant::now();
        limits::check_size(path, path, limits::IR_BYTES)?;
        self.program = workers.ask(Task::Lower { unreached: Vec::new(), threading: <_>::default() }, path, path)?;
        self.timing.lower = start.elapsed();
        self.program.files.iter_mut().for_each(|file| *file = self.root.join(&file));
        self.sources.push(path.into());
        self.constants = constants::installed_integers(&self.toolchain, &self.options)?;
        Ok(())
    }

    fn add_source(&mut self, path: &Path, workers: &Workers) -> Result<Binding, Error> {
        let mut lone = attributes::plan(path, &self.tree, &self.toolchain, &self.options)?;
        preamble::assign(&mut lone.units);
        let compiler = Compiler::new(&self.toolchain, &self.options, &self.tree);
        let build = |unit: Unit| {
            let (program, inputs) = compiler.finish(&unit, compiler.compile(&unit, workers), Vec::new(), workers)?;
            Ok((program, Built { unit, inputs }))
        };
        let results: Vec<Result<_, Error>> = lone.units.into_par_iter().map(build).collect();
        let programs;
        (programs, self.built) = results.into_iter().collect::<Result<_, _>>()?;
        self.program = sextant_ir::link(programs).program;
        self.sources = self.built.iter().map(|built| built.unit.path()).dedup().collect();
        (self.r_names, self.problems) = (lone.r_names, lone.problems);
        self.constants = r_constants(&self.built, &compiler)?;
        self.timing = *compiler.timing.lock().unwrap();
        Ok(lone.binding)
    }

    fn add_package(&mut self, mut plan: Plan, workers: &Workers) -> Result<Binding, Error> {
        let tree = &self.tree;
        let compiler = Compiler::new(&self.toolchain, &self.options, tree);
        let build = compiler.cache.is_on().then(|| recall::build_digest(tree, &plan, &self.toolchain, &self.options));
        preamble::assign(&mut plan.units);

        let results = build_all(&plan, &compiler, workers);

        let (mut compiled, mut failed) = (Vec::new(), Vec::new());
        for (unit, result) in plan.units.iter().cloned().zip(results) {
            match result {
                Ok((program, inputs)) => compiled.push((Built { unit, inputs }, program)),
                Err(Error::BadFile { message, .. }) => {
                    let path = unit.path();
                    self.rejected.extend(message.starts_with(NO_COMPILE).then_some(unit));
                    failed.push((path, plan.with_hint(message)));
                }
                Err(error) => return Err(error),
            }
        }
        if let (None, Some((file, message))) = (compiled.first(), failed.first()) {
            return Err(Error::bad_file(&tree.shown(file), message));
        }
        failed.retain(|(file, _)| !compiled.iter().any(|(built, _)| built.includes(file, tree)));
        self.rejected.retain(|unit| failed.iter().any(|(file, _)| *file == unit.path()));
        let first_failure = plan.problems.len();
        let failures = failed.iter().map(|(file, message)| LoadProblem::new(ProblemKind::FileFailed, file, message));
        plan.problems.extend(failures);

        let (built, programs): (Vec<_>, Vec<_>) = without_fragments(compiled, tree).unzip();
        // Linking and the constants take one thread, and the R files the rest.
        let ((linked, constants), (mut package, unreadable)) = rayon::join(
            || (sextant_ir::link(programs), r_constants(&built, &compiler)),
            || package::describe(tree, &compiler.cache),
        );
        package.scripts.providers = crate::providers::of(tree, &self.toolchain, &self.options);
        let is_new = |new: &LoadProblem| {
            plan.problems.iter().flat_map(|old| &old.file).all(|old| !new.file.iter().any(|it| it.starts_with(old)))
        };
        let unreadable: Vec<_> = unreadable.into_iter().filter(is_new).collect();
        plan.problems.splice(first_failure..first_failure, unreadable);
        let is_read = |file: &Path| {
            plan.units.iter().any(|unit| unit.path() == file) || built.iter().any(|built| built.includes(file, tree))
        };
        let unread = crate::unread::unread_sources(&plan, tree, &linked.program, is_read);
        plan.problems.extend(unread);
        for conflict in linked.conflicts {
            let files: Vec<_> = conflict.units.iter().map(|&unit| built[unit].unit.path()).collect();
            let places = files.iter().map(|file| tree.portable(file).display()).join(" and ");
            let cause = format!("`{}` is defined in {places}, so none of its definitions is used", conflict.name);
            let message = cause + "; name the files to build in OBJECTS";
            plan.problems.push(LoadProblem::new(ProblemKind::DuplicateSymbol, &files[0], message));
        }
        let shown = |problem: LoadProblem| LoadProblem { file: problem.file.map(|file| tree.shown(&file)), ..problem };
        self.problems = plan.problems.into_iter().map(shown).collect();
        self.whole = !self.problems.iter().any(|problem| problem.kind.loses_code());
        self.program = linked.program;
        self.package = Some(package);
        self.fortran = plan.fortran.iter().map(|file| tree.shown(file)).collect();
        self.sources = built.iter().map(|built| tree.shown(&built.unit.path())).collect();
        self.constants = constants?;
        self.timing = *compiler.timing.lock().unwrap();
        if let Some((build, inputs)) = build.and_then(|build| Some((build, compiler.take_inputs()?))) {
            self.basis = Some(Basis { greeting: workers.greeting()?, build, inputs });
        }
        self.built = built;
        Ok(plan.binding)
    }
}

/// Each unit's program, with the files that it read. Where code is missing, it may call any function.
fn build_all(plan: &Plan, compiler: &Compiler, workers: &Workers) -> Vec<Outcome<Program>> {
    let is_complete = plan.unfollowed.is_none() && !plan.problems.iter().any(|problem| problem.kind.loses_code());
    let compiled = compiler.compile_all(&plan.units, workers);
    let (mut outlines, mut named, none) = (Vec::new(), Vec::new(), Vec::new());
    for result in &compiled {
        outlines.push(if let Ok((Compiled::Outlined { outline, .. }, _)) = result { outline } else { &none });
        if let Ok((Compiled::Lowered(program), _)) = result {
            named.extend(program.functions.iter().map(|function| function.name.as_str()));
        }
    }
    let unreached = match is_complete && compiled.iter().all(Result::is_ok) {
        true => reach::unreached(&outlines, named.into_iter()),
        false => vec![Vec::new(); plan.units.len()],
    };
    let each = compiled.into_par_iter().zip(&plan.units).zip(unreached).with_max_len(1);
    each.map(|((outcome, unit), unreached)| compiler.finish(unit, outcome, unreached, workers)).collect()
}

fn strong_names(program: &Program) -> impl Iterator<Item = &str> {
    let functions = program.functions.iter().map(|f| (&f.name, f.linkage, f.body.is_some()));
    let globals = program.globals.iter().map(|g| (&g.name, g.linkage, g.initializer.is_some()));
    let strong = functions.chain(globals).filter(|&(_, linkage, defined)| defined && linkage == Linkage::External);
    strong.map(|(name, ..)| name.as_str())
}

/// Drops a file whose definitions are already in the program through a file that includes it.
fn without_fragments(compiled: Vec<(Built, Program)>, tree: &Tree) -> impl Iterator<Item = (Built, Program)> + use<> {
    let readers = compiled.iter().flat_map(|(built, _)| &built.inputs).counts_by(PathBuf::as_path);
    let is_fragment = |(built, program): &(Built, Program)| {
        let path = built.unit.path();
        readers.get(tree.portable(&path)).is_some_and(|&count| count > 1)
            && compiled.iter().filter(|(other, _)| other.includes(&path, tree)).any(|(_, includer)| {
                let defined: FxHashSet<_> = strong_names(includer).collect();
                strong_names(program).all(|name| defined.contains(name))
            })
    };
    let fragments: Vec<_> = compiled.iter().map(is_fragment).collect();
    compiled.into_iter().zip(fragments).filter(|(_, is_fragment)| !is_fragment).map(|(unit, _)| unit)
}

/// Reads one file for each R header in use. Where two headers differ about a name, it is left out.
fn r_constants(built: &[Built], compiler: &Compiler) -> Result<BTreeMap<String, i64>, Error> {
    let mut users: BTreeMap<Vec<&PathBuf>, &Built> = BTreeMap::new();
    for built in built {
        let headers = built.inputs.iter().filter(|input| input.ends_with(R_HEADER)).collect();
        let quickest = users.entry(headers).or_insert(built);
        if built.inputs.len() < quickest.inputs.len() {
            *quickest = built;
        }
    }
    if users.keys().all(Vec::is_empty) {
        let mut constants = constants::installed_integers(compiler.toolchain, compiler.options)?;
        if let Some(built) = users.values().next() {
            constants.extend(constants::integers_in(&built.unit, compiler)?);
        }
        return Ok(constants);
    }
    let mut agreed = BTreeMap::new();
    for (headers, built) in users.iter().filter(|(headers, _)| !headers.is_empty()) {
        // Listing a C++ file's constants costs as much as compiling it.
        let integers = match built.unit.is_cxx && headers[..] == [&compiler.toolchain.r_include.join(R_HEADER)] {
            true => constants::installed_integers(compiler.toolchain, compiler.options)?,
            false => constants::integers_in(&built.unit, compiler)?,
        };
        for (name, value) in integers {
            agreed.entry(name).or_insert(Some(value)).take_if(|known| *known != value);
        }
    }
    Ok(agreed.into_iter().filter_map(|(name, value)| Some((name, value?))).collect())
}
