//! Cargo keeps the crates from depending on each other in a circle. This does the same inside the analyses' crates,
//! and in the rules' library.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

fn sources(folder: &str) -> Vec<(PathBuf, String)> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join(folder);
    let files = walkdir::WalkDir::new(&root).into_iter().map(|entry| entry.unwrap().into_path());
    let files = files.filter(|path| path.extension().is_some_and(|extension| extension == "rs"));
    files.map(|path| (path.strip_prefix(&root).unwrap().into(), std::fs::read_to_string(&path).unwrap())).collect()
}

/// For each module at the top of a folder, the others that it imports or names by a path that starts with `root`.
fn dependencies(folder: &str, root: &str) -> BTreeMap<String, BTreeSet<String>> {
    let mut named: BTreeMap<String, BTreeSet<String>> = BTreeMap::new();
    for (path, text) in sources(folder).into_iter().filter(|source| source.0 != Path::new("lib.rs")) {
        let module = Path::new(path.iter().next().unwrap()).file_stem().unwrap().to_string_lossy().into_owned();
        let paths = text.split(root).skip(1).flat_map(|rest| match rest.strip_prefix('{') {
            Some(list) => list[..list.find(';').unwrap()].split(',').collect(),
            None => vec![rest],
        });
        let first_word = |path: &str| path.trim().chars().take_while(|&it| it.is_alphanumeric() || it == '_').collect();
        named.entry(module).or_default().extend(paths.map(first_word));
    }
    let modules: Vec<String> = named.keys().cloned().collect();
    named.iter_mut().for_each(|(module, others)| others.retain(|other| other != module && modules.contains(other)));
    named
}

#[test]
fn modules_depend_on_each_other_one_way() {
    let crates = ["src/infer/memory/src", "src/infer/models/src", "src/infer/src", "src/resources/src"]
        .map(|folder| (folder, "crate::"));
    let of_resources = ["flow", "stack", "objects", "memory"].map(|name| format!("src/resources/src/{name}"));
    let folders = of_resources.iter().map(String::as_str).chain(["src/checker/src/evidence"]);
    for (folder, root) in crates.into_iter().chain(folders.map(|folder| (folder, "super::"))) {
        let mut left = dependencies(folder, root);
        assert!(left.values().any(|others| !others.is_empty()), "no import was found in {folder}");
        while let Some(lowest) = left.iter().find(|entry| entry.1.iter().all(|other| !left.contains_key(other))) {
            left.remove(&lowest.0.clone());
        }
        assert!(left.is_empty(), "a cycle in {folder}: {left:?}");
    }
}

#[test]
fn only_the_engine_can_run_code() {
    let users = sources("src").into_iter().filter(|source| source.1.contains("sextant_machine"));
    let (inside, outside): (Vec<_>, Vec<_>) =
        users.map(|source| source.0).partition(|path| path.starts_with("infer/src"));
    assert!(!inside.is_empty() && outside.is_empty(), "{outside:?}");
}
