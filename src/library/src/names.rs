//! What people call a function, and what its name alone suggests.

/// Symbols that people know by a macro or an operator.
const MACROS: &[(&str, &str)] = &[
    ("R_chk_calloc", "R_Calloc"),
    ("R_chk_realloc", "R_Realloc"),
    ("R_chk_free", "R_Free"),
    ("_Znwm", "new"),
    ("_Znam", "new[]"),
    ("_ZdlPv", "delete"),
    ("_ZdlPvm", "delete"),
    ("_ZdaPv", "delete[]"),
    ("_ZdaPvm", "delete[]"),
];

const MAKING_WORDS: &[&str] = &[
    "new", "create", "alloc", "init", "open", "dup", "copy", "clone", "make", "read", "parse", "compile", "connect",
    "map",
];
const RELEASING_WORDS: &[&str] =
    &["free", "delete", "close", "destroy", "cleanup", "release", "dispose", "finalize", "finalise", "unref", "unmap"];

/// The function that R calls with a package's tables of routines.
pub const REGISTER_ROUTINES: &str = "R_registerRoutines";

/// The symbol as the source has it, before the C library's headers rename it.
pub fn plain_name(symbol: &str) -> &str {
    let renamed = ["__isoc99_", "__isoc23_", "libintl_"].iter().find_map(|prefix| symbol.strip_prefix(prefix));
    let name = renamed.unwrap_or(symbol);
    name.strip_suffix("_unlocked").unwrap_or(name)
}

/// A library function's name as it is written in C.
pub fn spoken_name(symbol: &str) -> &str {
    if let Some(known) = MACROS.iter().find(|known| known.0 == symbol) {
        return known.1;
    }
    let name = symbol.strip_prefix("Rf_").or(intrinsic(symbol)).unwrap_or(plain_name(symbol));
    name.split('.').next().unwrap_or(name)
}

/// The symbols that a spoken name may stand for.
pub(crate) fn symbols(spoken: &str) -> impl Iterator<Item = String> {
    let by_macro = MACROS.iter().find(|known| known.1 == spoken).map(|known| known.0.to_owned());
    [spoken.to_owned(), format!("Rf_{spoken}")].into_iter().chain(by_macro)
}

/// The rest of its name, if it is one of the compiler's own operations.
pub fn intrinsic(symbol: &str) -> Option<&str> {
    symbol.strip_prefix("llvm.")
}

/// Whether a name says that it makes what it returns.
pub(crate) fn sounds_like_making(name: &str) -> bool {
    has_word(name, MAKING_WORDS)
}

/// Likewise, that it releases what it is handed.
pub(crate) fn sounds_like_releasing(name: &str) -> bool {
    has_word(name, RELEASING_WORDS)
}

fn has_word(name: &str, words: &[&str]) -> bool {
    let lowered = name.to_lowercase();
    words.iter().any(|word| lowered.contains(word))
}
