//! What a package builds, and what its R side says about its native code.

mod description;

use crate::compile::Compiler;
use crate::tree::{Tree, file_names};
use crate::unit::{Language, Unit, r_flags};
use crate::{Error, Options, Problem, ProblemKind, Toolchain};
use description::Description;
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Package {
    pub name: String,
    pub version: Option<String>,
    pub dyn_libs: Vec<DynLib>,
    /// The native routines that `.onLoad` certainly calls, in order.
    pub on_load: Vec<String>,
    pub calls: Vec<NativeCall>,
    /// What `typeof()` gives for a new object of each class whose ancestry is wholly known.
    pub s4_types: BTreeMap<String, String>,
}

/// A `useDynLib` directive.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct DynLib {
    pub library: String,
    pub registration: bool,
    pub prefix: String,
    pub suffix: String,
    /// Each R variable, with the fixes applied, and the native name behind it.
    pub symbols: Vec<(String, String)>,
}

/// A place where R code calls a native routine.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct NativeCall {
    /// The native name: fixes and aliases are undone.
    pub routine: String,
    /// It is given as a string.
    pub quoted: bool,
    /// `Call`, `External`, `External2`, `C` or `Fortran`.
    pub interface: String,
    /// The `PACKAGE` argument.
    pub package: Option<String>,
    pub file: PathBuf,
    pub line: u32,
}

/// The files to compile.
#[derive(Default)]
pub(crate) struct Plan {
    pub units: Vec<Unit>,
    pub fortran: Vec<PathBuf>,
    pub problems: Vec<Problem>,
}

impl Plan {
    /// Adds to the message about a file that failed what was left undone before it was compiled.
    pub fn with_hint(&self, mut message: String) -> String {
        let has = |kind| self.problems.iter().any(|problem| problem.kind == kind);
        if has(ProblemKind::ConfigureSkipped) || has(ProblemKind::NotRun) {
            message += "\nThe package's own set-up was not run, which may be the cause. \
                        If you trust the package, pass --run-configure (in R, runConfigure = TRUE).";
        }
        let causes = [ProblemKind::MissingDependency, ProblemKind::ConfigureFailed];
        for problem in self.problems.iter().filter(|problem| causes.contains(&problem.kind)) {
            message += &format!("\nA possible cause: {}", problem.message);
        }
        message
    }
}

pub(crate) fn open(path: &Path, toolchain: &Toolchain, options: &Options) -> Result<(Tree, Plan), Error> {
    let root = path.parent().filter(|parent| path.ends_with("src") && parent.join("DESCRIPTION").is_file());
    let tree = Tree::in_place(root.unwrap_or(path));
    let src = Some(tree.work.join("src")).filter(|src| src.is_dir()).unwrap_or(tree.work.clone());
    let mut plan = Plan::default();
    for name in file_names(&src) {
        match Language::of(name.as_ref()) {
            Some(Language::Fortran) => plan.fortran.push(src.join(name)),
            Some(language @ (Language::C | Language::Cxx)) => {
                plan.units.push(Unit::new(&src, name.as_ref(), language == Language::Cxx, r_flags(toolchain), options))
            }
            _ => {}
        }
    }
    if plan.units.is_empty() && !tree.work.join("DESCRIPTION").is_file() {
        return Err(Error::NoSources(path.into()));
    }
    Ok((tree, plan))
}

pub(crate) fn describe(compiler: &Compiler) -> (Package, Vec<Problem>) {
    let description = Description::read(&compiler.tree.work);
    let folder = compiler.tree.root.file_name().unwrap_or_default().to_string_lossy();
    let name = description.field("Package").unwrap_or(&folder).into();
    (Package { name, version: description.field("Version").map(String::from), ..Package::default() }, Vec::new())
}
