//! What a build links into what, so that its other libraries and programs can be kept out of the package's own.

use super::{Compilation, UNKNOWN, path_of};
use rustc_hash::FxHashSet;
use std::path::{Path, PathBuf};

#[derive(Clone, Copy, PartialEq)]
enum Product {
    /// An archive, a partial link or a copy, which only counts through what uses it.
    Part,
    Library,
    Program,
}

struct Link {
    product: Product,
    output: PathBuf,
    inputs: Vec<PathBuf>,
}

#[derive(Default)]
pub struct Links(Vec<Link>);

fn is_linkable(word: &str) -> bool {
    word.starts_with("-l") || word.ends_with(".o") || word.ends_with(".a")
}

/// The linker flags that could name something that the package builds, without any that a shell would run.
pub fn linkable_words(flags: &str) -> String {
    let words = flags.split_whitespace().map(|word| word.trim_matches(['"', '\'']));
    let plain = words.filter(|word| is_linkable(word) && !word.contains(['`', '$']) && !word.contains(UNKNOWN));
    plain.collect::<Vec<_>>().join(" ")
}

/// An archive goes by its file's name alone, since the linker searches for it.
fn file_of(word: &str, folder: &Path) -> PathBuf {
    match word.strip_prefix("-l") {
        Some(name) => format!("lib{name}.a").into(),
        None if word.ends_with(".a") => word.rsplit('/').next().unwrap_or(word).into(),
        None => path_of(folder, word),
    }
}

impl Links {
    /// Notes a command if it links or archives, and gives the sources that it compiles straight into a library.
    pub fn add(&mut self, words: &[String], folder: &Path) -> Vec<Compilation> {
        let has = |flags: &[&str]| words.iter().any(|word| flags.contains(&word.as_str()));
        let named = words.windows(2).find(|pair| pair[0] == "-o").map(|pair| &pair[1]);
        let Some(output) = named.or_else(|| words.iter().find(|word| word.ends_with(".a"))) else { return Vec::new() };
        let product = match output {
            _ if has(&["-shared", "-dynamiclib"]) => Product::Library,
            _ if is_linkable(output) => Product::Part,
            _ => Product::Program,
        };
        let inputs = words.iter().filter(|word| is_linkable(word)).map(|word| file_of(word, folder)).collect();
        self.0.push(Link { product, output: file_of(output, folder), inputs });
        if has(&["-shared", "-dynamiclib", "-r"]) { Compilation::of_command(words, folder) } else { Vec::new() }
    }

    pub fn add_copy(&mut self, words: &[String], folder: &Path) {
        if let [_, .., from, to] = words {
            self.0.push(Link {
                product: Product::Part,
                output: file_of(to, folder),
                inputs: vec![file_of(from, folder)],
            });
        }
    }

    /// Some products, with all that goes into them.
    fn contents<'a>(&'a self, products: impl Iterator<Item = &'a Link>) -> FxHashSet<&'a PathBuf> {
        let mut pending: Vec<_> = products.map(|link| &link.output).collect();
        let mut found = FxHashSet::default();
        while let Some(file) = pending.pop() {
            if found.insert(file) {
                pending.extend(self.0.iter().filter(|link| link.output == *file).flat_map(|link| &link.inputs));
            }
        }
        found
    }

    /// The files that only go into other libraries and programs than the package's, and the names of those libraries.
    pub fn apart_from(&self, package: &str) -> (FxHashSet<PathBuf>, Vec<&Path>) {
        let libraries = || self.0.iter().filter(|link| link.product == Product::Library);
        let is_named = |link: &&Link| link.output.file_stem().is_some_and(|stem| stem == package);
        let mut own = self.contents(self.0.iter().filter(|link| link.product != Product::Program).filter(is_named));
        // With nothing under the package's name, any library may be the one that R loads.
        if own.len() <= 1 || !libraries().any(|link| own.contains(&link.output)) {
            own = self.contents(libraries());
        }
        let others = self.contents(self.0.iter().filter(|link| link.product != Product::Part));
        let other_libraries = libraries().filter(|link| !own.contains(&link.output));
        let names = other_libraries.filter_map(|link| link.output.file_name().map(Path::new)).collect();
        (others.difference(&own).map(|&file| file.clone()).collect(), names)
    }
}
