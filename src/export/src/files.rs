//! Reads stored reports, and writes results anywhere but into sources.

use crate::Error;
use serde::Deserialize;
use serde_json::Value;
use sextant_driver::Report;
use sextant_frontend::decode_file;
use std::io::Read;
use std::os::unix::fs::FileTypeExt;
use std::path::Path;

const SOURCE_FOLDERS: [&str; 3] = ["src", "R", "man"];
const SOURCE_ENDINGS: [&str; 9] = ["c", "cc", "cpp", "cxx", "h", "hpp", "ll", "bc", "gz"];

/// Whether a path stands for stored reports rather than for code. A compilation database is an array.
pub fn is_stored(path: &Path) -> bool {
    if !path.is_file() {
        return path.metadata().is_ok_and(|file| file.file_type().is_fifo());
    }
    let mut start = Vec::new();
    drop(std::fs::File::open(path).and_then(|file| file.take(256).read_to_end(&mut start)));
    match decode_file(&start).trim_start().chars().next() {
        Some('{') => true,
        Some('[') => false,
        _ => path.extension().is_some_and(|ending| ending == "json" || ending == "jsonl"),
    }
}

/// Each report in the file, both as this version knows it and with all its keys.
pub fn read_reports(path: &Path) -> Result<Vec<(Report, Value)>, Error> {
    let bytes = std::fs::read(path).map_err(|source| Error::Io { action: "read", path: path.into(), source })?;
    let refusal = |problem: &dyn ToString| Error::NotReport { path: path.into(), problem: problem.to_string() };
    let text = decode_file(&bytes);
    let values = serde_json::Deserializer::from_str(&text).into_iter::<Value>();
    let reports = values.map(|value| {
        let value = value.map_err(|error| refusal(&error))?;
        if let Some(format) = value["format"].as_u64().filter(|&format| format != u64::from(Report::FORMAT)) {
            return Err(Error::NewerFormat { path: path.into(), format });
        }
        Ok((Report::deserialize(&value).map_err(|error| refusal(&error))?, value))
    });
    let reports: Vec<_> = reports.collect::<Result<_, _>>()?;
    if reports.is_empty() { Err(refusal(&"it is empty")) } else { Ok(reports) }
}

/// Refuses one of the inputs, a file of C or C++, and any place where a package keeps its code or its help.
pub fn check_destination(path: &Path, inputs: &[&Path]) -> Result<(), Error> {
    let unwritable = |source| Error::Io { action: "write", path: path.into(), source };
    let in_folder = |_| {
        let path = std::path::absolute(path)?;
        Ok(path.parent().unwrap_or(&path).canonicalize()?.join(path.file_name().unwrap_or_default()))
    };
    let real = path.canonicalize().or_else(in_folder).map_err(unwritable)?;
    let is_named =
        |path: &Path, names: &[&str]| path.file_name().is_some_and(|name| names.iter().any(|it| name == *it));
    let is_in_package = |path: &Path| path.with_file_name("DESCRIPTION").is_file();
    let is_source = inputs.iter().any(|input| input.canonicalize().is_ok_and(|input| input == real))
        || real.extension().is_some_and(|ending| SOURCE_ENDINGS.iter().any(|it| ending.eq_ignore_ascii_case(it)))
        || (is_named(&real, &["DESCRIPTION", "NAMESPACE"]) && is_in_package(&real))
        || real.ancestors().skip(1).any(|folder| is_named(folder, &SOURCE_FOLDERS) && is_in_package(folder));
    if is_source { Err(Error::AmongSources(path.into())) } else { Ok(()) }
}

pub fn write(path: &Path, text: &str) -> Result<(), Error> {
    check_destination(path, &[])?;
    Ok(sextant_driver::replace_file(path, text)?)
}
