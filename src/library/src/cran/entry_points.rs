//! R's entry points as the newest release that Sextant knows has them. `standing.txt` and `replacements.tsv` list them.

use crate::table::groups_in;
use bitflags::bitflags;
use rustc_hash::FxHashMap;
use std::sync::LazyLock;

/// The release that the lists describe.
pub const NEWEST_R: [u32; 3] = [4, 6, 1];
/// Its revision, which some code tests in place of the version.
pub const NEWEST_REVISION: u32 = 90187;
/// R compiles C++ with this flag, which leaves the entry points only their prefixed names.
pub const CXX_FLAG: &str = "-DR_NO_REMAP";
const PREFIX: &str = "Rf_";

bitflags! {
    /// Each is a group of `standing.txt`, which explains it.
    #[derive(Clone, Copy, Debug, Default, PartialEq)]
    pub struct Standing: u16 {
        const REPORTED = 1;
        const UNDECLARED = 1 << 1;
        const HIDDEN = 1 << 2;
        const REMOVED_MACRO = 1 << 3;
        const REMOVED_TYPE = 1 << 4;
        const ALLOWED = 1 << 5;
        const ADDED = 1 << 6;
        const ADDED_MACRO = 1 << 7;
        const MENDED_MACRO = 1 << 8;
        const LEGACY = 1 << 9;
        /// Code that has the name and doesn't declare it can't be compiled.
        const ABSENT = Self::UNDECLARED.bits() | Self::REMOVED_MACRO.bits() | Self::REMOVED_TYPE.bits();
        const UNWELCOME = Self::ABSENT.bits() | Self::REPORTED.bits() | Self::HIDDEN.bits();
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Replacement {
    pub name: &'static str,
    /// The first release that has it, unless all since 4.0.0 do.
    pub since: Option<&'static str>,
    /// What else changes with it.
    pub usage: Option<&'static str>,
}

impl Replacement {
    /// Whether the new name can simply be written in place of the old.
    pub fn is_one_to_one(&self) -> bool {
        self.usage.is_none()
    }
}

static STANDINGS: LazyLock<FxHashMap<&str, Standing>> = LazyLock::new(|| {
    let mut all = FxHashMap::<_, Standing>::default();
    for (heading, lines) in groups_in(include_str!("standing.txt")) {
        let group = Standing::from_name(&heading.to_uppercase().replace('-', "_")).expect("each group has a flag");
        lines.flat_map(str::split_whitespace).for_each(|name| *all.entry(name).or_default() |= group);
    }
    all
});

static REPLACEMENTS: LazyLock<FxHashMap<&str, Replacement>> = LazyLock::new(|| {
    let rows = include_str!("replacements.tsv").lines().filter(|line| !line.starts_with('#'));
    let entries = rows.flat_map(|row| {
        let [old, name, since, usage] = row.split('\t').collect::<Vec<_>>()[..] else {
            unreachable!("a replacement has four columns: {row}")
        };
        let (since, usage) = (Some(since).filter(|&it| it != "-"), Some(usage).filter(|&it| it != "same"));
        old.split(' ').map(move |old| (old, Replacement { name, since, usage }))
    });
    entries.collect()
});

/// It is empty for an ordinary part of the API, and for a name that isn't R's.
pub fn standing(name: &str) -> Standing {
    STANDINGS.get(name).copied().unwrap_or_default()
}

/// The names that are in any of these groups, sorted.
pub fn names_in(groups: Standing) -> Vec<&'static str> {
    let mut names: Vec<_> = STANDINGS.iter().filter(|it| it.1.intersects(groups)).map(|it| *it.0).collect();
    names.sort_unstable();
    names
}

pub fn replacement(name: &str) -> Option<Replacement> {
    REPLACEMENTS.get(name).copied()
}

/// What C code may call an entry point, besides its symbol.
pub fn short_name(symbol: &str) -> Option<&str> {
    symbol.strip_prefix(PREFIX)
}

/// What the newest headers have and older ones lack, as far as it decides what the preprocessor leaves of a package.
pub fn newest_additions() -> String {
    let define = |name: &str| format!("#ifndef {name}\n#define {name} {name}\n#endif\n");
    let macros: String = names_in(Standing::ADDED_MACRO).into_iter().map(define).collect();
    let legacy = |switch: &str, is_variable: bool| {
        let names = names_in(Standing::LEGACY).into_iter().filter(|&it| (it == "R_NamespaceRegistry") == is_variable);
        let declarations = names.map(|name| format!("extern SEXP {name};\n")).collect::<String>();
        format!("#if defined ENABLE_LEGACY_NONAPI || defined ENABLE_LEGACY_NONAPI_{switch}\n{declarations}#endif\n")
    };
    macros + &legacy("FUNS", false) + &legacy("VARS", true)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_what_is_unwelcome_is_replaced_and_never_by_its_like() {
        for (old, new) in REPLACEMENTS.iter() {
            assert!(standing(old).intersects(Standing::UNWELCOME), "{old}");
            assert!(!standing(new.name).intersects(Standing::UNWELCOME), "{}", new.name);
        }
    }

    #[test]
    fn a_replacement_says_whether_it_is_one_to_one() {
        let [body, lookup] = ["BODY", "Rf_findVar"].map(|name| replacement(name).unwrap());
        assert_eq!((body.name, body.since, body.is_one_to_one()), ("R_ClosureBody", Some("4.5.0"), true));
        assert!(!lookup.is_one_to_one());
    }
}
