//! What a build links into what, so that its other libraries and programs can be kept out of the package's own.

use super::{Compilation, UNKNOWN, path_of};
use itertools::Itertools;
use rustc_hash::FxHashSet;
use std::path::{Path, PathBuf};

#[derive(Clone, Copy, PartialEq)]
enum Product {
    /// An archive, a partial link or a copy, which only counts through what uses it.
    Part,
    Library,
    Program,
}

struct LinkCommand {
    product: Product,
    output: PathBuf,
    inputs: Vec<PathBuf>,
    folder: PathBuf,
    /// The inputs and the linker's flags, as the command has them.
    words: Vec<String>,
}

/// Which of a library's uses of its own names the linker binds for good.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Binding {
    #[default]
    Nothing,
    Functions,
    All,
}

impl Binding {
    fn of(word: &str) -> Binding {
        let flags = word.split(',').map(|flag| match flag {
            "-Bsymbolic" => Binding::All,
            "-Bsymbolic-functions" => Binding::Functions,
            _ => Binding::Nothing,
        });
        flags.max().unwrap_or_default()
    }
}

#[derive(Default)]
pub struct Links(Vec<LinkCommand>);

fn is_linkable(word: &str) -> bool {
    word.starts_with("-l") || word.ends_with(".o") || word.ends_with(".a")
}

fn bears_on_link(word: &str) -> bool {
    is_linkable(word) || word.starts_with("-L") || word.ends_with(".so") || Binding::of(word) != Binding::Nothing
}

/// The linker flags that bind names or could name something that the package builds,
/// without any that a shell would run.
pub fn linkable_words(flags: &str) -> String {
    let words = flags.replace(['"', '\''], "").replace("-L ", "-L");
    let is_plain = |word: &str| !word.contains(['`', '$']) && !word.contains(UNKNOWN);
    words.split_whitespace().filter(|word| bears_on_link(word) && is_plain(word)).join(" ")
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
    /// If a command links or archives, notes it and gives the sources that it compiles straight into a library.
    pub fn add(&mut self, words: &[String], folder: &Path) -> Option<Vec<Compilation>> {
        let has = |flags: &[&str]| words.iter().any(|word| flags.contains(&word.as_str()));
        let named = words.windows(2).find(|pair| pair[0] == "-o").map(|pair| &pair[1]);
        let output = named.or_else(|| words.iter().find(|word| word.ends_with(".a")))?;
        let product = match output {
            _ if has(&["-shared", "-dynamiclib"]) => Product::Library,
            _ if is_linkable(output) => Product::Part,
            _ => Product::Program,
        };
        let compilations = Compilation::of_command(words, folder);
        let words: Vec<_> = words.iter().filter(|word| *word != output && bears_on_link(word)).cloned().collect();
        let inputs: Vec<_> = words.iter().filter(|word| is_linkable(word)).map(|word| file_of(word, folder)).collect();
        if inputs.is_empty() && compilations.is_empty() {
            return None;
        }
        self.0.push(LinkCommand { product, output: file_of(output, folder), inputs, folder: folder.into(), words });
        Some(if has(&["-shared", "-dynamiclib", "-r"]) { compilations } else { Vec::new() })
    }

    pub fn add_copy(&mut self, words: &[String], folder: &Path) {
        if let [_, .., from, to] = words {
            let (output, inputs, words) = (file_of(to, folder), vec![file_of(from, folder)], vec![from.clone()]);
            self.0.push(LinkCommand { product: Product::Part, output, inputs, folder: folder.into(), words });
        }
    }

    /// Some products, with all that goes into them.
    fn contents<'a>(&'a self, products: impl Iterator<Item = &'a LinkCommand>) -> FxHashSet<&'a PathBuf> {
        let inputs =
            |file: &'a PathBuf| self.0.iter().filter(move |link| link.output == *file).flat_map(|link| &link.inputs);
        sextant_ir::reach(products.map(|link| &link.output), inputs).collect()
    }

    fn libraries(&self) -> impl Iterator<Item = &LinkCommand> {
        self.0.iter().filter(|link| link.product == Product::Library)
    }

    /// The package's library, with all that goes into it.
    fn own(&self, package: &str) -> FxHashSet<&PathBuf> {
        let is_named = |link: &&LinkCommand| link.output.file_stem().is_some_and(|stem| stem == package);
        let own = self.contents(self.0.iter().filter(|link| link.product != Product::Program).filter(is_named));
        // With nothing under the package's name, any library may be the one that R loads.
        let is_found = own.len() > 1 && self.libraries().any(|link| own.contains(&link.output));
        if is_found { own } else { self.contents(self.libraries()) }
    }

    pub fn binding(&self, package: &str) -> Binding {
        let own = self.own(package);
        let of_link = |link: &LinkCommand| link.words.iter().map(|word| Binding::of(word)).max().unwrap_or_default();
        self.libraries().filter(|link| own.contains(&link.output)).map(of_link).min().unwrap_or_default()
    }

    /// What goes into the package's library from inside `root`, and is neither linked here nor a known object.
    pub fn unmade(&self, package: &str, root: &Path, is_known: impl Fn(&PathBuf) -> bool) -> Vec<String> {
        let is_built =
            |file: &Path| self.0.iter().any(|link| link.output == file && link.inputs.iter().all(|it| it != file));
        let (own, mut unmade) = (self.own(package), Vec::new());
        for LinkCommand { words, folder, .. } in self.0.iter().filter(|link| own.contains(&link.output)) {
            let is_inside = |word: &&str| path_of(folder, word).starts_with(root);
            let is_made = |word: &str| {
                let file = file_of(word, folder);
                // A pattern stands for files that the build has made by then.
                is_built(&file) || is_known(&file) || word.contains(['*', '?'])
            };
            let files = words.iter().map(String::as_str).filter(|word| !word.starts_with('-')).filter(is_inside);
            unmade.extend(files.filter(|word| !is_made(word)).map(String::from));

            let names = || words.iter().filter_map(|word| word.strip_prefix("-l"));
            for searched in words.iter().filter_map(|word| word.strip_prefix("-L")).filter(is_inside) {
                let path = |name: &str, ending: &str| path_of(folder, &format!("{searched}/lib{name}.{ending}"));
                let is_made = |name: &&str| is_made(&format!("-l{name}")) || is_built(&path(name, "so"));
                let is_there = |name: &&str| ["a", "so"].iter().any(|ending| path(name, ending).exists());
                unmade.extend(names().filter(|name| !is_made(name) && is_there(name)).map(|name| format!("-l{name}")));
                let serves_none = !names().any(|name| is_made(&name) || is_there(&name));
                if serves_none && names().next().is_some() && path_of(folder, searched) != *folder {
                    unmade.push(format!("a library from {searched}"));
                }
            }
        }
        unmade
    }

    /// The files that only go into other libraries and programs than the package's, and the names of those libraries.
    pub fn apart_from(&self, package: &str) -> (FxHashSet<PathBuf>, Vec<&Path>) {
        let own = self.own(package);
        let others = self.contents(self.0.iter().filter(|link| link.product != Product::Part));
        let other_libraries = self.libraries().filter(|link| !own.contains(&link.output));
        let names = other_libraries.filter_map(|link| link.output.file_name().map(Path::new)).collect();
        (others.difference(&own).map(|&file| file.clone()).collect(), names)
    }
}
