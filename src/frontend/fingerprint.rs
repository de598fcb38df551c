//! For build scripts: a hash of source code, which keeps the cache entries of different versions apart.

use std::hash::{DefaultHasher, Hash, Hasher};

/// Gives the crate that is being built an environment variable that changes whenever these files or folders do.
pub fn define(variable: &str, sources: &[&str]) -> std::io::Result<()> {
    let mut hasher = DefaultHasher::new();
    for source in sources {
        println!("cargo:rerun-if-changed={source}");
        for entry in walkdir::WalkDir::new(source).sort_by_file_name() {
            let entry = entry?;
            if entry.file_type().is_file() {
                std::fs::read(entry.path())?.hash(&mut hasher);
            }
        }
    }
    println!("cargo:rustc-env={variable}={:016x}", hasher.finish());
    Ok(())
}
