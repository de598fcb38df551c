//! Fingerprints the code behind what is cached, so that an entry outlives every other change.

mod fingerprint;

/// What decides the contents of a cache entry besides its key, and the form of the worker's messages.
const SOURCES: [&str; 17] = [
    "src/compile",
    "src/preamble.rs",
    "src/listing.rs",
    "src/openmp.rs",
    "src/release.rs",
    "src/host.rs",
    "../ir/src/names.rs",
    "src/compile.rs",
    "src/inputs.rs",
    "src/protocol.rs",
    "src/search.rs",
    "src/constants",
    "src/rcode",
    "llvm/src",
    "../ir/src/program.rs",
    "../ir/src/instruction.rs",
    "../ir/src/unit.rs",
];

fn main() -> std::io::Result<()> {
    fingerprint::define("FRONTEND_FINGERPRINT", &SOURCES)
}
