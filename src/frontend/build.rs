//! Fingerprints the code behind what is cached, so that an entry outlives every other change.

use std::hash::{DefaultHasher, Hash, Hasher};

/// What decides the contents of a cache entry besides its key, and the form of the worker's messages.
const SOURCES: [&str; 9] = [
    "src/compile.rs",
    "src/inputs.rs",
    "src/protocol.rs",
    "src/search.rs",
    "src/constants",
    "src/rcode",
    "llvm/src",
    "../ir/src/program.rs",
    "../ir/src/instruction.rs",
];

fn main() -> std::io::Result<()> {
    let mut hasher = DefaultHasher::new();
    for source in SOURCES {
        println!("cargo:rerun-if-changed={source}");
        for entry in walkdir::WalkDir::new(source).sort_by_file_name() {
            let entry = entry?;
            if entry.file_type().is_file() {
                std::fs::read(entry.path())?.hash(&mut hasher);
            }
        }
    }
    println!("cargo:rustc-env=FRONTEND_FINGERPRINT={:016x}", hasher.finish());
    Ok(())
}
