//! Fingerprints the code that decides a routine's report, given the program.

#[path = "../frontend/fingerprint.rs"]
mod fingerprint;

fn main() -> std::io::Result<()> {
    fingerprint::define(
        "ANALYSIS_FINGERPRINT",
        &["src", "../checker/src", "../infer", "../ir/src", "../library/src", "../shape/src"],
    )
}
