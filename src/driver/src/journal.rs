//! A batch's output file: one report a line, from which an interrupted batch resumes.

use crate::output::file_behind;
use crate::{Batch, Error, Report, ReportStatus, replace_file};
use std::collections::HashSet;
use std::fs::{File, TryLockError};
use std::io::{Read, Write};
use std::path::{Path, PathBuf};

const LINE_START: &[u8] = b"{\"format\":";
const BYTE_ORDER_MARK: &[u8] = "\u{feff}".as_bytes();

pub struct Journal {
    path: PathBuf,
    file: File,
}

impl Journal {
    /// Opens or makes the file, and gives the reports that it already holds for these packages.
    ///
    /// Those that failed are taken out, to be tried again, as is a last line that a kill cut short.
    pub fn resume(path: &Path, packages: &[PathBuf]) -> Result<(Self, Vec<Report>), Error> {
        let mut journal = Self::open(path)?;
        let mut bytes = Vec::new();
        if file_behind(path).is_ok_and(|file| file.is_some()) {
            journal.file.read_to_end(&mut bytes).map_err(Error::io("read", path))?;
        }
        let mut wanted: HashSet<String> = packages.iter().map(|package| Batch::identify(package)).collect();
        let (mut kept, mut done) = (Vec::new(), Vec::new());
        let text = bytes.strip_prefix(BYTE_ORDER_MARK).unwrap_or(&bytes);
        for (index, line) in text.split_inclusive(|&byte| byte == b'\n').enumerate() {
            let cut_short = !line.ends_with(b"\n") && (line.starts_with(LINE_START) || LINE_START.starts_with(line));
            match serde_json::from_slice::<Report>(line) {
                Ok(report) if report.path.is_some() => {
                    let asked = report.path.as_ref().is_some_and(|path| wanted.remove(path));
                    if !(asked && report.status == ReportStatus::Failed) {
                        kept.extend(line.strip_suffix(b"\n").unwrap_or(line).iter().chain(b"\n"));
                        done.extend(asked.then_some(report));
                    }
                }
                Err(error) if cut_short && error.is_eof() => {}
                Err(_) if line.trim_ascii().is_empty() => {}
                _ => return Err(Error::NotJournal { path: path.into(), line: index + 1 }),
            }
        }
        if kept != bytes {
            replace_file(path, &kept)?;
            journal = Self::open(path)?;
        }
        Ok((journal, done))
    }

    fn open(path: &Path) -> Result<Self, Error> {
        let file = File::options().read(true).append(true).create(true).open(path).map_err(Error::io("open", path))?;
        match file.try_lock() {
            Err(TryLockError::WouldBlock) => Err(Error::JournalBusy(path.into())),
            _ => Ok(Self { path: path.into(), file }),
        }
    }

    /// Adds the whole line or none of it.
    pub fn append(&mut self, report: &Report) -> Result<(), Error> {
        let before = self.file.metadata();
        let written = self.file.write_all((report.to_json() + "\n").as_bytes());
        if written.is_err() {
            before.and_then(|before| self.file.set_len(before.len())).ok();
        }
        written.map_err(Error::io("write", &self.path))
    }
}
