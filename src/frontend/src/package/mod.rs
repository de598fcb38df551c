//! What a package builds, and what its R side says about its native code.

mod build;
mod commands;
mod description;
pub(crate) mod libraries;
mod plan;
pub(crate) mod unpack;

pub use plan::packages_in;
pub(crate) use plan::{ARCHIVE_ENDINGS, Plan, open};

use crate::LoadProblem;
use crate::cache::Cache;
use crate::rcode::{self, DynLib, NativeCall};
use crate::tree::Tree;
use description::Description;
use std::collections::BTreeMap;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Package {
    pub name: String,
    pub version: Option<String>,
    pub dyn_libs: Vec<DynLib>,
    /// The native routines that `.onLoad` certainly calls, in order.
    pub on_load: Vec<String>,
    /// Those of them that R code has no other way to call.
    pub only_on_load: Vec<String>,
    pub calls: Vec<NativeCall>,
    /// What `typeof()` gives for a new object of each class whose ancestry is wholly known.
    pub s4_types: BTreeMap<String, String>,
    pub scripts: rcode::Scripts,
}

pub(crate) fn describe(tree: &Tree, cache: &Cache) -> (Package, Vec<LoadProblem>) {
    let description = Description::read(tree);
    let folder = tree.root.file_name().unwrap_or_default().to_string_lossy();
    let name = description.field("Package").unwrap_or(&folder);
    let mut code = rcode::ParsedR::read(tree, cache);
    code.scripts.whole &= crate::survey::faults_of_r_side(tree).is_empty();
    let on_load = code.on_load(name);
    let package = Package {
        name: name.into(),
        version: description.field("Version").map(String::from),
        only_on_load: rcode::once::among(&on_load, &code),
        on_load,
        calls: code.calls(),
        s4_types: code.s4_types(),
        dyn_libs: code.dyn_libs,
        scripts: code.scripts,
    };
    (package, code.problems)
}
