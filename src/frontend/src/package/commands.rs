//! A compile_commands.json.

use crate::Error;
use crate::make::Compilation;
use crate::tree::read_text;
use path_clean::PathClean;
use serde::Deserialize;
use std::path::{Path, PathBuf};

#[derive(Deserialize)]
struct Entry {
    directory: PathBuf,
    file: PathBuf,
    arguments: Option<Vec<String>>,
    command: Option<String>,
}

pub fn read(path: &Path) -> Result<Vec<Compilation>, Error> {
    let path = &path.canonicalize().map_err(Error::io(path))?;
    let bad = |cause: String| Error::bad_file(path, format!("it is not a compilation database: {cause}"));
    let text = read_text(path).map_err(Error::io(path))?;
    let entries: Vec<Entry> = serde_json::from_str(&text).map_err(|error| bad(error.to_string()))?;
    let mut compilations: Vec<Compilation> = Vec::new();
    // Tools that record a build also record configure's probes.
    for entry in entries.into_iter().filter(|entry| entry.file.file_stem().is_none_or(|stem| stem != "conftest")) {
        let words = entry.arguments.or_else(|| shlex::split(&entry.command?));
        let words = words.ok_or_else(|| bad(format!("the entry for {} has no command", entry.file.display())))?;
        let folder = path.with_file_name("").join(entry.directory);
        let folder = folder.canonicalize().map_err(Error::io(&folder))?;
        let located = |file: &Path| folder.join(file).canonicalize().unwrap_or_else(|_| folder.join(file).clean());
        let mut found = Compilation::of_command(&words, &folder);
        found.retain(|new| located(&new.file) == located(&entry.file));
        if found.is_empty() {
            return Err(bad(format!("the command for {} doesn't compile that file", entry.file.display())));
        }
        found.retain(|new| !compilations.iter().any(|old| (&old.object, &old.file) == (&new.object, &new.file)));
        compilations.extend(found);
    }
    Ok(compilations)
}
