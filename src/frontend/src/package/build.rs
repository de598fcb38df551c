//! The compiler commands that `R CMD INSTALL` would give in a package's src folder.

use super::description::Description;
use super::libraries;
use crate::make::{self, DryRun, Environment, Found, Host, Invocation};
use crate::tree::{Tree, file_names};
use crate::{LoadOptions, LoadProblem, ProblemKind, Toolchain};
use itertools::Itertools;
use std::path::{Path, PathBuf};

/// What R builds unless the package lists its objects.
const SOURCE_ENDINGS: [&str; 9] = [".c", ".cc", ".cpp", ".f", ".f90", ".f95", ".m", ".mm", ".M"];
const CXX_YEARS: [&str; 6] = ["26", "23", "20", "17", "14", "11"];
const LINK_RULES: &str = "all: $(SHLIB)\n$(SHLIB): $(OBJECTS)\n\tcc -shared -o $@ $(OBJECTS) $(SEXTANT_LIBS)\n";

pub struct Build<'a> {
    pub tree: &'a Tree,
    pub description: &'a Description,
    pub toolchain: &'a Toolchain,
    pub options: &'a LoadOptions,
    pub may_run: bool,
}

impl Build<'_> {
    /// The variables that R sets for a package's configure script and makefiles.
    pub fn environment(&self) -> Environment {
        let Toolchain { r_home, r_include, .. } = self.toolchain.clone();
        let r_share = self.toolchain.r_share();
        let folders = [("R_HOME", r_home), ("R_INCLUDE_DIR", Some(r_include)), ("R_SHARE_DIR", r_share)];
        let folders = folders.into_iter().filter_map(|(name, at)| Some((name.into(), at?.to_str()?.into())));
        folders.chain([("R_PACKAGE_NAME".into(), self.name().into())]).collect()
    }

    fn name(&self) -> &str {
        self.description.field("Package").unwrap_or("package")
    }

    fn invocation(&self, folder: &Path, problems: &mut Vec<LoadProblem>) -> Invocation {
        let mut environment = self.environment();
        environment.values_mut().for_each(|value| *value = make::word(value.as_ref()));
        environment.insert("CLINK_CPPFLAGS".into(), self.linking_flags(problems));
        Invocation { folder: folder.into(), environment, ..Invocation::default() }
    }

    /// What `R CMD SHLIB` does with one file, beside which there is this Makevars.
    pub fn of_file(&self, file: &Path, makevars: &Path, problems: &mut Vec<LoadProblem>) -> Found {
        let host = Host::new(makevars, self.tree, self.may_run, self.options);
        let (mut run, base) = (DryRun::new(&host), self.invocation(&self.tree.work, problems));
        let name = make::word(self.tree.portable(file));
        run.make(&self.shlib(base, &format!("{}.so", self.name()), &[name], false));
        let found = run.finish(self.name());
        problems.extend(host.into_problems());
        found
    }

    pub fn source_folder(&self) -> PathBuf {
        let src = self.tree.work.join("src");
        if src.is_dir() || self.description.field("Package").is_some() { src } else { self.tree.work.clone() }
    }

    pub fn of_package(&self, problems: &mut Vec<LoadProblem>) -> Found {
        let src = self.source_folder();
        let makefile = make::existing(&src.join("Makefile"));
        let blamed = makefile.clone().or_else(|| make::existing(&src.join("Makevars"))).unwrap_or(src.clone());
        let base = self.invocation(&src, problems);

        let host = Host::new(&blamed, self.tree, self.may_run, self.options);
        let mut run = DryRun::new(&host);
        let library = format!("{}.so", self.name());
        let mut own = self.with_makeconf(base.clone());
        own.files.push("Makefile".into());
        match makefile {
            Some(_) => run.make(&own),
            None => run.make(&self.shlib(base.clone(), &library, &sources(&src), true)),
        }
        for (folder, arguments) in std::mem::take(&mut run.shlib_calls) {
            let files = arguments.iter().filter(|word| is_source(word) || word.ends_with(".o")).cloned().collect_vec();
            let named = arguments.windows(2).find(|pair| pair[0] == "-o").map(|pair| pair[1].clone());
            let output = named.or_else(|| Some(make::word(&Path::new(files.first()?).with_extension("so"))));
            let make = Invocation { folder, ..base.clone() };
            run.make(&self.shlib(make, output.as_ref().unwrap_or(&library), &files, true));
        }
        // Where the rules lead nowhere, the package's variables still give the flags.
        if makefile.is_some() && !run.has_compiled() {
            own.postscript += &format!("OBJECTS ?= {}\nobjects: $(OBJECTS)\n", objects(&sources(&src)));
            run.make(&Invocation { goals: vec!["objects".into()], ..own });
        }
        if !run.has_compiled() {
            run.make(&self.shlib(base, &library, &sources(&src), false));
        }
        let found = run.finish(self.name());
        problems.extend(host.into_problems());
        found
    }

    fn linking_flags(&self, problems: &mut Vec<LoadProblem>) -> String {
        let mut flags = Vec::new();
        for package in self.description.packages("LinkingTo") {
            match libraries::installed(package, self.toolchain, self.options) {
                Some(folder) => flags.push(format!("-I\"{}\"", make::word(&folder.join("include")))),
                None => problems.push(LoadProblem::new(
                    ProblemKind::MissingDependency,
                    &self.tree.work.join("DESCRIPTION"),
                    format!("{package}, which LinkingTo names, is not installed; run install.packages(\"{package}\")"),
                )),
            }
        }
        flags.join(" ")
    }

    fn with_makeconf(&self, mut make: Invocation) -> Invocation {
        match self.toolchain.r_home.as_ref().map(|home| home.join("etc/Makeconf")).filter(|file| file.is_file()) {
            Some(makeconf) => make.files.push(make::word(&makeconf)),
            None => make.postscript += include_str!("fallback.mk"),
        }
        make
    }

    /// How `R CMD SHLIB` starts make.
    fn shlib(&self, mut make: Invocation, library: &str, files: &[String], may_list_objects: bool) -> Invocation {
        let makevars = make::existing(&make.folder.join("Makevars"));
        make.files.extend(makevars.as_ref().map(|_| "Makevars".into()));
        let text = makevars.and_then(|file| self.tree.read_text(&file).ok()).unwrap_or_default();
        // R looks for these by their spelling, without asking make.
        let assigned = |name: &str| -> Vec<_> {
            text.lines().filter_map(|line| line.strip_prefix(name)?.trim_start_matches(' ').strip_prefix('=')).collect()
        };
        if !may_list_objects || assigned("OBJECTS").is_empty() {
            make.assignments.push(format!("OBJECTS={}", objects(files)));
        }
        let required = self.description.field("SystemRequirements").unwrap_or_default();
        let chosen = assigned("CXX_STD").into_iter().exactly_one().ok().and_then(chosen_standard);
        if let Some(year) = chosen.or_else(|| standard(required, "C++", &CXX_YEARS)) {
            make.assignments.extend(cxx_assignments(year));
        }
        if let Some(year) = standard(required, "USE_C", &["23", "17", "99", "90"]) {
            make.assignments.push(format!("CC=cc -std=gnu{year}"));
            make.assignments.push(format!("CFLAGS=$(or $(C{year}FLAGS),-O2)"));
        }
        make.assignments.push(format!("SHLIB={library}"));
        make.goals = vec![make::FIRST_GOAL.into(), library.into()];
        make = self.with_makeconf(make);
        make.postscript += LINK_RULES;
        make
    }
}

/// The year in a value of `CXX_STD`. R ignores any other value, such as the `CXX1X` of old packages or one with a comment.
fn chosen_standard(value: &str) -> Option<&str> {
    value.trim_matches(' ').strip_prefix("CXX").filter(|year| CXX_YEARS.contains(year))
}

/// How R chooses a C++ standard on make's command line. An older R may not know of it.
fn cxx_assignments(year: &str) -> [String; 2] {
    let name = format!("CXX{year}");
    [
        format!("CXX=$(if $({name}),$({name}) $({name}STD),c++ -std=gnu++{year})"),
        format!("CXXFLAGS=$(or $({name}FLAGS),-O2)"),
    ]
}

/// The first of the years that SystemRequirements has an entry for.
fn standard(required: &str, prefix: &str, years: &[&'static str]) -> Option<&'static str> {
    let is_required =
        |year: &&str| required.split(',').any(|entry| entry.trim().eq_ignore_ascii_case(&format!("{prefix}{year}")));
    years.iter().copied().find(is_required)
}

fn is_source(name: &str) -> bool {
    !name.starts_with(['.', '-']) && SOURCE_ENDINGS.iter().any(|ending| name.ends_with(ending))
}

fn sources(folder: &Path) -> Vec<String> {
    file_names(folder).iter().map(|name| make::word(name.as_ref())).filter(|name| is_source(name)).collect()
}

fn objects(sources: &[String]) -> String {
    sources.iter().map(|name| make::word(&Path::new(name).with_extension("o"))).join(" ")
}

#[cfg(test)]
mod tests {
    use super::chosen_standard;

    #[test]
    fn only_a_year_chooses_a_standard() {
        assert_eq!(
            [" CXX17 ", " CXX1X", " CXX$(YEAR)", " CXX17 # new"].map(chosen_standard),
            [Some("17"), None, None, None]
        );
    }
}
