//! Only `src/library` names library functions, so that no two tables can disagree.

use sextant_library::{Effects, built_in};
use std::path::Path;

/// Whether a word can only be meant as a library function. `abs` and `time` are words of R and of English too.
fn is_symbol(word: &str) -> bool {
    let is_mangled = word.starts_with("_Z") && word.len() > "_ZNK".len();
    let is_distinct = word.contains('_')
        || word.starts_with(|letter: char| letter.is_ascii_uppercase())
        || ["str", "mem"].iter().any(|start| word.starts_with(start))
        || ["alloc", "nprintf", "jmp", "free"].iter().any(|end| word.ends_with(end));
    let is_listed = built_in(word).is_some_and(|facts| !facts.has(Effects::UNLISTED));
    is_mangled || word.starts_with("Rf_") || word.starts_with("__cxa") || (is_listed && is_distinct)
}

/// The string literals that are nothing but symbols. Messages and samples of C have other words too.
fn symbols_in(source: &str) -> Vec<&str> {
    let code = source.split("#[cfg(test)]").next().unwrap_or(source);
    let lines = code.lines().filter(|line| !line.trim_start().starts_with("//"));
    let literals = lines.flat_map(|line| line.split('"').skip(1).step_by(2));
    let is_list = |literal: &&str| {
        let mut words = literal.split([' ', '\\']).filter(|word| !word.is_empty()).peekable();
        words.peek().is_some() && words.all(is_symbol)
    };
    literals.filter(is_list).collect()
}

#[test]
fn a_list_of_symbols_is_told_from_other_text() {
    let source = r#"let a = ["memcpy", "REAL INTEGER", "abs", "call R_alloc first"];"#;
    assert_eq!(symbols_in(source), ["memcpy", "REAL INTEGER"]);
}

#[test]
fn no_other_crate_names_a_library_function() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let is_exempt = |entry: &walkdir::DirEntry| entry.path() == root.join("library") || entry.file_name() == "tests";
    let (mut found, mut files) = (Vec::new(), 0);
    for entry in walkdir::WalkDir::new(&root).into_iter().filter_entry(|entry| !is_exempt(entry)) {
        let path = entry.unwrap().into_path();
        if path.extension().is_some_and(|extension| extension == "rs") {
            let source = std::fs::read_to_string(&path).unwrap();
            found.extend(symbols_in(&source).iter().map(|symbol| format!("{}: {symbol}", path.display())));
            files += 1;
        }
    }
    assert!(files > 100 && found.is_empty(), "ask sextant_library instead:\n{}", found.join("\n"));
}
