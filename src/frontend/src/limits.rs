//! How much input is taken. `docs/limits.md` states each of these.

use crate::Error;
use std::path::Path;

/// A C or C++ file.
pub const SOURCE_BYTES: u64 = 64 << 20;
pub const IR_BYTES: u64 = 1 << 30;
/// R code, a makefile, a DESCRIPTION or a compilation database.
pub const TEXT_BYTES: u64 = 64 << 20;
pub const UNPACKED_BYTES: u64 = 2 << 30;
pub const ARCHIVE_ENTRIES: usize = 200_000;
/// What one clang or one LLVM worker may allocate.
pub const PROCESS_BYTES: u64 = 8 << 30;

/// Refuses a file before anything reads it. Errors call it `shown`.
pub fn check_size(file: &Path, shown: &Path, limit: u64) -> Result<(), Error> {
    match file.metadata().is_ok_and(|file| file.len() > limit) {
        true => Err(Error::bad_file(shown, format!("it is over the limit of {} MB; split it", limit >> 20))),
        false => Ok(()),
    }
}
