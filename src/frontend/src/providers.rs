//! The names that other packages bring into a package's reach, read from those packages as they are installed.

use crate::limits::TEXT_BYTES;
use crate::package::libraries;
use crate::rcode::Namespace;
use crate::tree::{Tree, read_text};
use crate::{LoadOptions, Toolchain};
use flate2::read::GzDecoder;
use std::collections::BTreeSet;
use std::io::Read;
use std::path::Path;

/// A package that is imported whole, or attached through `Depends`.
#[derive(Clone, Debug, PartialEq)]
pub struct Provider {
    pub package: String,
    /// Imports come before base R, and attached packages after it.
    pub is_imported: bool,
    /// What it exports, unless it isn't installed or can't be read.
    pub names: Option<BTreeSet<String>>,
}

pub(crate) fn of(tree: &Tree, toolchain: &Toolchain, options: &LoadOptions) -> Vec<Provider> {
    let imported = namespace(&tree.work).unwrap_or_default().imported_packages;
    let mut attached = libraries::attached(tree);
    attached.retain(|package| !imported.contains(package));
    let all = imported.into_iter().map(|it| (it, true)).chain(attached.into_iter().map(|it| (it, false)));
    let provider = |(package, is_imported): (String, bool)| {
        let is_name = package.chars().all(|it| it.is_ascii_alphanumeric() || it == '.') && !package.starts_with('.');
        let folder = is_name.then(|| libraries::installed(&package, toolchain, options)).flatten();
        let names = folder.and_then(|it| namespace(&it)?.exported(|| objects(&it, &package)));
        Provider { package, is_imported, names }
    };
    all.filter(|(package, _)| !is_base_package(package)).map(provider).collect()
}

/// Their own functions evaluate arguments as base R's do, and hide none of those.
pub fn is_base_package(package: &str) -> bool {
    "base compiler datasets grDevices graphics grid methods parallel splines stats tools utils"
        .split(' ')
        .any(|it| it == package)
}

fn namespace(folder: &Path) -> Option<Namespace> {
    Namespace::parse(&read_text(&folder.join("NAMESPACE")).ok()?)
}

/// The strings in the index of a package's lazily loaded objects, which their names are among.
fn objects(folder: &Path, package: &str) -> Option<Vec<String>> {
    /// How R serialises the type of an ASCII string. Its length follows.
    const STRING: [u8; 4] = [0, 4, 0, 9];
    let file = Some(folder.join("R").join(format!("{package}.rdx"))).filter(|file| file.is_file())?;
    let mut bytes = Vec::new();
    GzDecoder::new(std::fs::File::open(file).ok()?).take(TEXT_BYTES).read_to_end(&mut bytes).ok()?;
    let string = |at: usize| {
        let (length, rest) = bytes[at + STRING.len()..].split_first_chunk()?;
        String::from_utf8(rest.get(..u32::from_be_bytes(*length) as usize)?.into()).ok()
    };
    Some(memchr::memmem::find_iter(&bytes, &STRING).filter_map(string).collect())
}
