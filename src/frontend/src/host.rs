//! The names that R's process exports, which the dynamic linker prefers to a package's own.
//!
//! A package that defines `gamma` or `step` and calls it gets the C library's, unless the compiler has inlined its own.

use crate::cache::{self, Cache, Digest};
use crate::changes::Stamp;
use crate::make::Binding;
use crate::{LoadOptions, LoadProblem, Loaded, ProblemKind, Toolchain, process};
use itertools::Itertools;
use object::read::{Object, ObjectSymbol, ReadCache};
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};
use serde::{Deserialize, Serialize};
use sextant_ir::{Function, FunctionId, Linkage, Operand, Place, Program};
use std::collections::BTreeSet;
use std::fs::File;
use std::hash::BuildHasher;
use std::path::PathBuf;
use std::process::Command;

const SEARCH_VARIABLE: &str = "LD_LIBRARY_PATH";

/// Each library's name, with the sorted hashes of what it exports.
#[derive(Default, Serialize, Deserialize)]
struct Exports(Vec<(String, Vec<u64>)>);

/// Without R's own program, Sextant's stands for it, which has the system's libraries at least.
fn executable(toolchain: &Toolchain, options: &LoadOptions) -> PathBuf {
    let of_r = toolchain.r_home.as_ref().map(|home| home.join("bin/exec/R"));
    of_r.filter(|file| file.is_file()).unwrap_or_else(|| options.worker.clone())
}

/// It changes when R or the system's libraries do.
pub fn digest(toolchain: &Toolchain, options: &LoadOptions) -> Digest {
    let library = toolchain.r_home.iter().map(|home| home.join("lib/libR.so"));
    let files = library.chain([executable(toolchain, options), "/etc/ld.so.cache".into()]);
    let stamps: Vec<_> = files.map(|file| Stamp::of(&file)).collect();
    cache::key(&("exports", stamps, std::env::var_os(SEARCH_VARIABLE)))
}

impl Exports {
    fn of_r(toolchain: &Toolchain, options: &LoadOptions) -> Exports {
        let (cache, key) = (Cache::new(options.cache.as_deref()), digest(toolchain, options));
        let read = || Exports::read(toolchain, options).inspect(|exports| cache.put(key, exports));
        cache.get(key).or_else(read).unwrap_or_default()
    }

    fn read(toolchain: &Toolchain, options: &LoadOptions) -> Option<Exports> {
        let (program, inherited) = (executable(toolchain, options), std::env::var_os(SEARCH_VARIABLE));
        let of_r = toolchain.r_home.iter().map(|home| home.join("lib"));
        let folders = std::env::join_paths(of_r.chain(inherited.iter().flat_map(std::env::split_paths))).ok()?;
        let listed = process::run(Command::new("ldd").arg(&program).env(SEARCH_VARIABLE, folders), options).ok()?;
        let path = |line: &str| Some(PathBuf::from(&line[line.find('/')?..line.rfind(" (")?]));
        let exports = |path: PathBuf| {
            let file = ReadCache::new(File::open(&path).ok()?);
            let library = object::File::parse(&file).ok()?;
            let defined = library.dynamic_symbols().filter(|symbol| !symbol.is_undefined() && symbol.is_global());
            let hashes = defined.filter_map(|it| Some(FxBuildHasher.hash_one(it.name_bytes().ok()?)));
            Some((path.file_name()?.to_string_lossy().into(), hashes.sorted_unstable().collect()))
        };
        Some(Exports([program].into_iter().chain(listed.stdout.lines().filter_map(path)).filter_map(exports).collect()))
    }

    fn library_with(&self, name: &str) -> Option<&str> {
        let hash = FxBuildHasher.hash_one(name.as_bytes());
        self.0.iter().find(|(_, hashes)| hashes.binary_search(&hash).is_ok()).map(|(library, _)| library.as_str())
    }
}

/// Keeps the program from relying on a definition that another may replace.
pub fn distrust_replaceable(loaded: &mut Loaded, binding: Binding) {
    let Loaded { program, problems, toolchain, options, .. } = loaded;
    let is_program = program.functions.iter().any(|function| function.name == "main" && function.body.is_some());
    // On macOS, each use of a name says which library it is from.
    if cfg!(target_os = "macos") || binding == Binding::All || is_program && !program.functions.iter().any(is_rs) {
        return;
    }
    let hidden: FxHashSet<_> = program.hidden.iter().cloned().collect();
    // What C++ has under one name is the same everywhere.
    let is_exported = |name: &str, linkage| {
        matches!(linkage, Linkage::External | Linkage::Mergeable) && !name.starts_with("_Z") && !hidden.contains(name)
    };
    let (mut functions, mut globals) = (BTreeSet::new(), BTreeSet::new());
    for_each_operand(program, |operand| match *operand {
        Operand::Function(id) if binding == Binding::Nothing => _ = functions.insert(id),
        Operand::Global(id, _) => _ = globals.insert(id),
        _ => {}
    });
    functions.retain(|&id| program[id].body.is_some() && is_exported(&program[id].name, program[id].linkage));
    globals.retain(|&id| program[id].initializer.is_some() && is_exported(&program[id].name, program[id].linkage));
    if functions.is_empty() && globals.is_empty() {
        return;
    }

    let exports = Exports::of_r(toolchain, options);
    let mut replacements = FxHashMap::default();
    for id in functions {
        let own = &program[id];
        let Some(library) = exports.library_with(&own.name) else { continue };
        problems.push(problem(program, &own.name, own.place, library));
        // Its body stays, to be checked by itself.
        let other = Function::declaration(format!("{}@{library}", own.name), own.returns);
        replacements.insert(id, FunctionId(program.functions.len() as u32));
        program.functions.push(other);
    }
    for id in globals {
        let Some(library) = exports.library_with(&program[id].name) else { continue };
        problems.push(problem(program, &program[id].name, program[id].place, library));
        let global = &mut program.globals[id.index()];
        (global.initializer, global.constant) = (None, false);
    }
    if !replacements.is_empty() {
        for_each_operand(program, |operand| {
            if let Operand::Function(id) = operand {
                *id = *replacements.get(id).unwrap_or(id);
            }
        });
    }
}

/// Whether it takes or gives an R object.
fn is_rs(function: &Function) -> bool {
    let types = function.params.iter().flat_map(|param| &param.source_type).chain(&function.source_type);
    types.into_iter().any(|ty| ty.resolved.contains("SEXPREC"))
}

fn for_each_operand(program: &mut Program, mut visit: impl FnMut(&mut Operand)) {
    program.functions.iter_mut().for_each(|function| function.for_each_operand_mut(&mut visit));
    program.globals.iter_mut().for_each(|global| global.for_each_operand_mut(&mut visit));
}

fn problem(program: &Program, name: &str, place: Option<Place>, library: &str) -> LoadProblem {
    let message = format!(
        "R's process also has `{name}`, from {library}, which may take the place of this one when the package is loaded; \
         rename it, or make it static or hidden"
    );
    let (file, line) = place.map(|place| (program[place.file].clone(), place.line)).unzip();
    LoadProblem { kind: ProblemKind::Interposed, file, line, message }
}
