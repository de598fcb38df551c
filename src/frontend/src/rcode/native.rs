//! How R code names native routines: `useDynLib`, and the calls themselves.

use super::syntax::Expr;
use serde::{Deserialize, Serialize};
use std::path::PathBuf;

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

impl DynLib {
    pub(super) fn of(call: Expr) -> Option<DynLib> {
        let arguments = (call.callee()? == "useDynLib").then(|| call.arguments())?;
        let (library, rest) = arguments.split_first()?;
        let mut lib = DynLib { library: library.value.name()?.into(), ..DynLib::default() };
        for argument in rest {
            match (argument.name, argument.value.name()) {
                (Some(".registration"), _) => lib.registration = ["TRUE", "T"].contains(&argument.value.text()),
                (Some(".fixes"), name) => {
                    let fixes = argument.value.strings().unwrap_or_else(|| name.into_iter().collect());
                    [lib.prefix, lib.suffix] = [0, 1].map(|at| fixes.get(at).copied().unwrap_or_default().into());
                }
                (alias, Some(native)) => lib.symbols.push((alias.unwrap_or(native).into(), native.into())),
                (_, None) => {}
            }
        }
        // With `.registration`, R gives the fixes to the registered names alone.
        for (variable, _) in lib.symbols.iter_mut().filter(|_| !lib.registration) {
            *variable = format!("{}{variable}{}", lib.prefix, lib.suffix);
        }
        Some(lib)
    }

    /// The R variables that it makes for a routine, if that is registered.
    pub(super) fn variables(&self, routine: &str) -> impl Iterator<Item = String> {
        let listed = self.symbols.iter().filter(move |(_, native)| native == routine).map(|entry| entry.0.clone());
        listed.chain(self.registration.then(|| format!("{}{routine}{}", self.prefix, self.suffix)))
    }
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
    /// The `PACKAGE` argument, or the package before `:::`.
    pub package: Option<String>,
    pub file: PathBuf,
    pub line: u32,
}

impl NativeCall {
    /// The routine is as written, and the file is empty.
    pub(super) fn of(call: Expr) -> Option<NativeCall> {
        let interface = call.callee()?.strip_prefix('.')?;
        let interface = interface.strip_suffix(".graphics").unwrap_or(interface);
        let arguments =
            ["Call", "External", "External2", "C", "Fortran"].contains(&interface).then(|| call.arguments())?;
        let mut routine = arguments.first()?.value;
        let named = arguments.iter().find(|argument| argument.name == Some("PACKAGE"));
        let mut package = named.and_then(|argument| argument.value.string());
        if routine.kind() == "namespace_operator" {
            (package, routine) = (routine.field("lhs")?.name(), routine.field("rhs")?);
        }
        Some(NativeCall {
            routine: routine.name()?.into(),
            quoted: routine.string().is_some(),
            interface: interface.into(),
            package: package.map(String::from),
            file: PathBuf::new(),
            line: call.line(),
        })
    }

    pub(super) fn native_name(&self, libs: &[DynLib]) -> String {
        let variable = &self.routine;
        let listed =
            || libs.iter().flat_map(|lib| &lib.symbols).find(|(name, _)| name == variable).map(|(_, native)| &**native);
        let unfixed = |lib: &DynLib| variable.strip_prefix(&lib.prefix)?.strip_suffix(&lib.suffix);
        let registered = || libs.iter().filter(|lib| lib.registration).find_map(unfixed);
        (!self.quoted).then(|| listed().or_else(registered)).flatten().unwrap_or(variable).into()
    }
}
