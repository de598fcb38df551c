//! Finding installed R packages, without starting R.

use super::description::Description;
use crate::tree::{Tree, read_text};
use crate::{LoadOptions, Toolchain};
use std::path::PathBuf;

/// The folder of an installed package, from the first library that has it.
pub fn installed(package: &str, toolchain: &Toolchain, options: &LoadOptions) -> Option<PathBuf> {
    let listed = |variable| std::env::split_paths(&std::env::var_os(variable).unwrap_or_default()).collect::<Vec<_>>();
    let of_r = toolchain.r_home.iter().flat_map(|home| [home.join("site-library"), home.join("library")]);
    let libraries = (options.libraries.iter().cloned())
        .chain(listed("R_LIBS"))
        .chain(listed("R_LIBS_USER"))
        .chain(user_library(toolchain))
        .chain(listed("R_LIBS_SITE"))
        .chain(["/usr/local/lib/R/site-library".into()])
        .chain(of_r);
    let mut folders = libraries.filter(|library| !library.as_os_str().is_empty()).map(|library| library.join(package));
    folders.find(|folder| folder.join("DESCRIPTION").is_file())?.canonicalize().ok()
}

/// The packages that loading this one puts on the search path.
pub fn attached(tree: &Tree) -> Vec<String> {
    Description::read(tree).packages("Depends").filter(|name| *name != "R").map(String::from).collect()
}

/// Where R keeps this user's packages by default.
fn user_library(toolchain: &Toolchain) -> Option<PathBuf> {
    let header = read_text(&toolchain.r_include.join("Rversion.h")).ok()?;
    let part = |name| header.split_once(name)?.1.split(['"', '.']).nth(1);
    let version = format!("{}.{}", part("R_MAJOR")?, part("R_MINOR")?);
    let home = glob::Pattern::escape(dirs::home_dir()?.to_str()?);
    let patterns = [format!("{home}/R/*-library/{version}"), format!("{home}/Library/R/*/{version}/library")];
    patterns.iter().find_map(|pattern| glob::glob(pattern).ok()?.flatten().next())
}
