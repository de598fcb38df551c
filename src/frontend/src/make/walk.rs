//! Walking from a goal through its prerequisites, as if nothing were built yet.

use super::expand::{MakeVariable, MakeVariables, Source, stem};
use super::links::{self, Binding, Links};
use super::read::{MakeRule, Makefile, existing, target_name};
use super::shell::{self, ShellContext, Started};
use super::{Environment, Host, UNKNOWN, path_of, restored, word};
use crate::ProblemKind;
use crate::compile::CLANG_VARIABLES;
use crate::text::unescaped;
use crate::unit::Language;
use itertools::Itertools;
use path_clean::PathClean;
use rustc_hash::FxHashSet;
use std::path::{Path, PathBuf};

/// Among the goals, it stands for the one that make picks when given none.
pub const FIRST_GOAL: &str = ".DEFAULT_GOAL";

/// The variable that holds the words of `PKG_LIBS` that can name a file of the package.
const LINKED_LIBRARIES: &str = "SEXTANT_LIBS";

/// Programs of which it is known that they compile nothing.
const PLAIN_TOOLS: &str = "sed grep egrep awk touch mkdir rmdir ranlib strip cat chmod true : exit set ls nm date sleep \
    cmp diff sort tr cut head tail tee dirname basename install_name_tool otool dsymutil";
/// Those that run whatever they are given.
const INTERPRETERS: &str = "sh bash dash ksh zsh perl python python3 Rscript R xargs find eval . source";

/// One start of make.
#[derive(Clone, Default)]
pub struct Invocation {
    pub folder: PathBuf,
    pub environment: Environment,
    /// The command line's `NAME=value` words.
    pub assignments: Vec<String>,
    pub files: Vec<String>,
    /// Read after the files.
    pub postscript: String,
    /// None means the first target.
    pub goals: Vec<String>,
}

/// One source file of a compiler command.
#[derive(Clone, Debug, PartialEq)]
pub struct Compilation {
    pub folder: PathBuf,
    pub file: PathBuf,
    pub language: Language,
    pub arguments: Vec<String>,
    pub object: PathBuf,
}

impl Compilation {
    /// What a command compiles. The compiler may have any name, or run through a wrapper.
    pub fn of_command(words: &[String], folder: &Path) -> Vec<Compilation> {
        let after = |flag: &str| words.windows(2).rfind(|pair| pair[0] == flag).map(|pair| &pair[1]);
        let is_cxx = words.iter().take_while(|word| !word.starts_with('-')).any(|name| name.ends_with("++"))
            || after("-x").is_some_and(|language| language == "c++");
        let is_operand = |pair: &&[String]| !pair[1].starts_with('-') && !crate::flags::takes_value(&pair[0]);
        let compilation = |file: PathBuf| {
            let language =
                Language::of(&file).map(|it| if it == Language::C && is_cxx { Language::Cxx } else { it })?;
            let default = Path::new(file.file_name()?).with_extension("o");
            let object = path_of(folder, &after("-o").cloned().unwrap_or_else(|| word(&default)));
            let arguments = words.iter().map(|word| restored(word)).collect();
            Some(Compilation { folder: folder.into(), file, language, arguments, object })
        };
        let operands = words.windows(2).filter(is_operand).map(|pair| unescaped(restored(&pair[1])).into());
        operands.filter_map(compilation).collect()
    }
}

/// What a dry run has come to.
#[derive(Default)]
pub struct Found {
    /// Those whose code ends up in the package's library.
    pub compilations: Vec<Compilation>,
    /// The sources that only go into other libraries and programs.
    pub elsewhere: Vec<PathBuf>,
    /// The first command that may build code in ways that can't be followed.
    pub script: Option<String>,
    pub binding: Binding,
}

pub struct DryRun<'a> {
    host: &'a Host<'a>,
    compilations: Vec<Compilation>,
    /// The objects that the goals need.
    needed: Vec<PathBuf>,
    links: Links,
    script: Option<String>,
    /// The folder and the arguments of each `R CMD SHLIB` that is yet to be followed.
    pub shlib_calls: Vec<(PathBuf, Vec<String>)>,
}

impl<'a> DryRun<'a> {
    pub fn new(host: &'a Host<'a>) -> DryRun<'a> {
        let (compilations, needed, links, script, shlib_calls) = Default::default();
        DryRun { host, compilations, needed, links, script, shlib_calls }
    }

    pub fn has_compiled(&self) -> bool {
        !self.compilations.is_empty()
    }

    pub fn finish(self, package: &str) -> Found {
        let (others, libraries) = self.links.apart_from(package);
        for library in libraries {
            let message = format!("it also builds {}, a library of its own, which is not analysed", library.display());
            self.host.report(ProblemKind::OtherLibrary, message);
        }
        let made: FxHashSet<_> = self.compilations.iter().map(|compilation| &compilation.object).collect();
        for object in self.needed.iter().filter(|object| !made.contains(object) && !others.contains(*object)) {
            let name = object.file_name().unwrap_or_default().display();
            self.host
                .report(ProblemKind::FileFailed, format!("the build needs {name}, and no source was found for it"));
        }
        let is_made_or_missing = |object: &PathBuf| made.contains(object) || self.needed.contains(object);
        for name in self.links.unmade(package, &self.host.tree.work, is_made_or_missing) {
            let message =
                format!("it links {name}, which no rule that can be followed builds, so that code is left out");
            self.host.report(ProblemKind::FileFailed, message + "; give a compile_commands.json");
        }
        let elsewhere = self.compilations.iter().filter(|compilation| others.contains(&compilation.object));
        let elsewhere = elsewhere.map(|Compilation { folder, file, .. }| folder.join(file).clean()).collect();
        let own = self.compilations.into_iter().filter(|compilation| !others.contains(&compilation.object));
        let compilations = own.unique_by(|it| (it.object.clone(), it.file.clone())).collect();
        Found { compilations, elsewhere, script: self.script, binding: self.links.binding(package) }
    }

    pub fn make(&mut self, invocation: &Invocation) {
        let Invocation { folder, environment, .. } = invocation.clone();
        let variables =
            MakeVariables { host: self.host, folder, environment, table: <_>::default(), pending: Vec::new() };
        let mut makefile = Makefile::new(variables);
        makefile.read(include_str!("defaults.mk"), Source::Default);
        let here = word(&invocation.folder);
        let given = invocation.environment.iter().map(|(name, value)| (&**name, value));
        for (name, value) in given.chain([("CURDIR", &here), ("PWD", &here)]) {
            makefile.variables.set(name, value, Source::Environment);
        }
        for assignment in &invocation.assignments {
            if let Some(assignment) = makefile.assignment(assignment, Source::CommandLine) {
                makefile.variables.assign(&assignment);
            }
        }
        for file in invocation.files.iter().filter(|file| !makefile.read_file(file)) {
            let folder = invocation.folder.file_name().unwrap_or_default().display();
            let message = format!("it runs make in {folder}, where {file} is missing, so that code is left out");
            self.host.report(ProblemKind::FileFailed, message);
        }
        makefile.read(&invocation.postscript, Source::File);
        // Commands among the linker's flags only find system libraries.
        let libraries = self.host.without_running(|| makefile.variables.expand("$(LDFLAGS) $(PKG_LIBS)"));
        makefile.variables.set(LINKED_LIBRARIES, &links::linkable_words(&libraries), Source::CommandLine);
        let chosen = Some(makefile.variables.value(FIRST_GOAL)).filter(|goal| !goal.is_empty());
        let first = chosen.or(makefile.first_goal.clone()).unwrap_or_default();
        let mut walk = TargetWalk { run: self, makefile, invocation, visited: FxHashSet::default() };
        for goal in invocation.goals.iter().chain(invocation.goals.is_empty().then_some(&first)) {
            walk.build(&target_name(if goal == FIRST_GOAL { &first } else { goal }));
        }
    }

    fn follow(&mut self, Started { words, context }: Started, parent: &Invocation) {
        let has = |wanted: &str| words.iter().any(|word| word == wanted);
        let program = words[0].rsplit('/').next().unwrap_or_default();
        let is_among = |list: &str| list.split_whitespace().any(|name| name == program);
        match (program, words.iter().position(|word| word == "SHLIB")) {
            ("make" | "gmake", _) => self.host.nested(|| self.make(&sub_make(&words[1..], context, parent))),
            (_, Some(at)) if has("CMD") => self.shlib_calls.push((context.folder, words[at + 1..].into())),
            ("cmake" | "ninja" | "cargo", _) => {
                let message = format!("it builds code with {program}, which is left out; give a compile_commands.json");
                self.host.report(ProblemKind::FileFailed, message);
            }
            ("cp" | "mv" | "ln" | "install", _) => self.links.add_copy(&words, &context.folder),
            _ if is_among(PLAIN_TOOLS) || words.iter().take(2).any(|word| is_plain_script(word)) => {}
            _ if is_among(INTERPRETERS) || program.ends_with(".sh") => self.note_script(&words),
            _ if has("-c") => {
                for name in CLANG_VARIABLES.iter().filter(|name| context.environment.contains_key(**name)) {
                    let message =
                        format!("it sets {name} for the compiler, which is left out; pass its folders with -I");
                    self.host.report(ProblemKind::FlagDropped, message);
                }
                let compilations = Compilation::of_command(&words, &context.folder);
                if compilations.is_empty() {
                    self.note_script(&words);
                }
                self.compilations.extend(compilations);
            }
            _ => match self.links.add(&words, &context.folder) {
                Some(compilations) => self.compilations.extend(compilations),
                None => self.note_script(&words),
            },
        }
    }

    fn note_script(&mut self, words: &[String]) {
        self.script.get_or_insert_with(|| restored(&words[..words.len().min(2)].join(" ")).replace(UNKNOWN, "..."));
    }
}

/// The usual helpers of a build with Autoconf, which only fill in templates, make folders and copy files.
fn is_plain_script(word: &str) -> bool {
    let names = ["config.status", "mkinstalldirs", "install-sh", "copy-if-change", "move-if-change"];
    names.iter().any(|name| Path::new(word).ends_with(name))
}

fn sub_make(
    arguments: &[String],
    ShellContext { folder, environment }: ShellContext,
    parent: &Invocation,
) -> Invocation {
    let mut make = Invocation { folder, environment, assignments: parent.assignments.clone(), ..Invocation::default() };
    let mut arguments = arguments.iter();
    while let Some(argument) = arguments.next() {
        let mut value = |short: &str, long: &str| match argument.strip_prefix(short).or(argument.strip_prefix(long))? {
            "" => arguments.next().cloned(),
            attached => Some(attached.into()),
        };
        if let Some(folder) = value("-C", "--directory=") {
            make.folder = path_of(&make.folder, &folder);
        } else if let Some(file) = value("-f", "--file=") {
            make.files.push(file);
        } else if argument.starts_with('-') || argument.starts_with(|first: char| first.is_ascii_digit()) {
            continue;
        } else if argument.contains('=') {
            make.assignments.push(argument.clone());
        } else {
            make.goals.push(argument.clone());
        }
    }
    if make.files.is_empty() {
        let found = ["GNUmakefile", "makefile"].into_iter().find(|name| existing(&make.folder.join(name)).is_some());
        make.files.push(found.unwrap_or("Makefile").into());
    }
    make
}

struct TargetWalk<'a, 'r> {
    run: &'r mut DryRun<'a>,
    makefile: Makefile<'a>,
    invocation: &'r Invocation,
    visited: FxHashSet<String>,
}

impl TargetWalk<'_, '_> {
    fn build(&mut self, target: &str) {
        let host = self.run.host;
        if target.contains(UNKNOWN) {
            return host.report_unknown_files();
        }
        if !self.visited.insert(target.into()) {
            return;
        }
        // A target's own variables also hold for its prerequisites.
        let saved = self.assign_specific(target, false);
        let before = self.run.compilations.len();
        host.nested(|| self.apply_rules(target));
        if target.ends_with(".o") && self.run.compilations.len() == before {
            self.run.needed.push(path_of(&self.invocation.folder, target));
        }
        self.makefile.variables.restore(saved);
    }

    /// Gives what the target's assignments replace. The more exactly one names the target, the later it comes.
    fn assign_specific(&mut self, target: &str, private: bool) -> Vec<(String, Option<MakeVariable>)> {
        let Makefile { variables, specific, .. } = &mut self.makefile;
        let specific = specific.iter().filter(|specific| specific.is_private == private);
        let fitting = specific.filter_map(|it| Some((stem(&it.pattern, target)?, &it.assignment)));
        let mut saved = Vec::new();
        for (_, assignment) in fitting.sorted_by_key(|(stem, _)| std::cmp::Reverse(stem.len())) {
            saved.push((assignment.name.clone(), variables.table.get(&assignment.name).cloned()));
            variables.assign(assignment);
        }
        saved
    }

    fn apply_rules(&mut self, target: &str) {
        let rules = self.makefile.rules.get(target).cloned().unwrap_or_default();
        let mut with_recipe: Vec<_> = rules.iter().filter(|rule| self.has_recipe(rule)).cloned().collect();
        if with_recipe.last().is_none_or(|last| !last.adds) {
            with_recipe = with_recipe.pop().or_else(|| self.implicit_rule(target)).into_iter().collect();
        }
        let prerequisites =
            with_recipe.iter().chain(&rules).flat_map(|rule| &rule.prerequisites).unique().collect_vec();
        prerequisites.iter().for_each(|name| self.build(name));
        let located: Vec<_> = prerequisites.into_iter().map(|name| self.find(name).unwrap_or(name.clone())).collect();
        let (first, all) = (located.first().map_or("", String::as_str), located.join(" "));
        let saved = self.assign_specific(target, true);
        for rule in &with_recipe {
            let stem = rule.stem.as_deref().unwrap_or(target.rsplit_once('.').map_or("", |(stem, _)| stem));
            let automatic = [("@", target), ("<", first), ("^", &all), ("+", &all), ("?", &all), ("*", stem)];
            for line in self.makefile.recipes[rule.recipe].clone() {
                self.makefile.variables.expand_with(&automatic, &line).lines().for_each(|line| self.follow(line));
            }
        }
        self.makefile.variables.restore(saved);
    }

    fn follow(&mut self, line: &str) {
        let Invocation { folder, environment, .. } = self.invocation;
        let mut context = ShellContext { folder: folder.clone(), environment: environment.clone() };
        let table = self.makefile.variables.table.iter().filter(|_| self.makefile.exports_all);
        let all: Vec<_> = table.filter(|(_, it)| it.source > Source::Default).map(|(name, _)| name.clone()).collect();
        for name in all {
            let value = self.run.host.without_running(|| self.makefile.variables.value(&name));
            context.environment.insert(name, value);
        }
        for name in self.makefile.exported.iter().chain(environment.keys()) {
            context.environment.insert(name.clone(), self.makefile.variables.value(name));
        }
        for started in shell::commands(line.trim_start_matches(['@', '-', '+', ' ', '\t']), context, self.run.host) {
            self.run.follow(started, self.invocation);
        }
    }

    fn has_recipe(&self, rule: &MakeRule) -> bool {
        !self.makefile.recipes[rule.recipe].is_empty()
    }

    /// Where a file is, here or on the search path.
    fn find(&mut self, name: &str) -> Option<String> {
        let everywhere = self.makefile.variables.value("VPATH");
        let fitting = self.makefile.search.iter().filter(|(pattern, _)| stem(pattern, name).is_some());
        let folders = fitting.map(|(_, folders)| folders).chain([&everywhere]).flat_map(|list| list.split([' ', ':']));
        let elsewhere = folders.filter(|folder| !folder.is_empty()).map(|folder| format!("{folder}/{name}"));
        [name.into()].into_iter().chain(elsewhere).find(|name| path_of(&self.invocation.folder, name).exists())
    }

    /// The first pattern or suffix rule whose source is there, or else can be made.
    fn implicit_rule(&mut self, target: &str) -> Option<MakeRule> {
        let base = target.strip_suffix(".o")?;
        let patterns = self.makefile.patterns.iter().filter(|(_, rule)| self.has_recipe(rule));
        let mut rules: Vec<_> =
            patterns.filter_map(|(pattern, rule)| Some(rule.for_stem(stem(pattern, target)?))).collect();
        for (suffix, _) in Language::EXTENSIONS {
            let known = self.makefile.rules.get(&format!(".{suffix}.o")).and_then(|rules| rules.last());
            let source = vec![format!("%.{suffix}")];
            rules.extend(known.map(|rule| MakeRule { prerequisites: source, ..rule.clone() }.for_stem(base)));
        }
        let is_there = |walk: &mut Self, name: &String| walk.find(name).is_some();
        let found = rules.iter().find(|rule| rule.prerequisites.iter().all(|name| is_there(self, name)));
        let mut is_possible = |name: &String| self.makefile.rules.contains_key(name) || is_there(self, name);
        found.or_else(|| rules.iter().find(|rule| rule.prerequisites.iter().all(&mut is_possible))).cloned()
    }
}
