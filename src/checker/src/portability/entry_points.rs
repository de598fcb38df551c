//! The uses of R's entry points that the newest R would not compile, load or accept.
//!
//! The compiled code tells which symbols a file really takes from R. The preprocessor, made to answer as the newest R,
//! tells which of those uses that release would have, and which it would have besides.

use super::words::names_in_code;
use super::{is_defined, is_emitted, own_uses};
use crate::{Spot, Subject};
use rustc_hash::{FxHashMap, FxHashSet};
use sextant_frontend::{Mention, Release, SourceUnit};
use sextant_ir::{Linkage, Place, SharedSymbol, TranslationUnit};
use sextant_library::cran::{self, Standing, replacement, short_name, standing};
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

#[derive(Clone, Copy, PartialEq)]
pub enum Fate {
    Undeclared,
    /// C++ has it only under its full name.
    Unprefixed,
    Hidden,
    Reported,
}

pub struct EntryUse {
    /// The symbol, or the name of a macro or a type.
    pub name: String,
    pub fate: Fate,
    pub spot: Spot,
    /// Otherwise it may be a fallback for older releases, or the package's own symbol from a file that is missing.
    pub is_sure: bool,
}

impl EntryUse {
    /// What the line calls it.
    pub fn written(&self) -> &str {
        let is_full = self.fate != Fate::Unprefixed && self.spot.source.iter().any(|line| line.contains(&self.name));
        short_name(&self.name).filter(|_| !is_full).unwrap_or(&self.name)
    }
}

/// What to use in place of a name.
pub fn advice(name: &str) -> String {
    let Some(new) = replacement(name) else { return "no replacement is known, so do without it".into() };
    let since = new.since.map(|version| format!(" (R {version} and later)")).unwrap_or_default();
    format!("use `{}`{since} {}", new.name, new.usage.unwrap_or("in its place"))
}

pub fn uses(subject: &Subject) -> Vec<EntryUse> {
    let mut search = Search::new(subject);
    let asked: Vec<_> =
        subject.loaded.units(subject.program).filter_map(|unit| Some((unit, search.names_for(unit)?))).collect();
    let release = Release {
        version: cran::NEWEST_R,
        revision: cran::NEWEST_REVISION,
        absent_macros: cran::names_in(Standing::REMOVED_MACRO | Standing::MENDED_MACRO),
        additions: cran::newest_additions(),
        cxx_flag: cran::CXX_FLAG,
    };
    let answers = asked.iter().zip(subject.loaded.mentions(&release, &asked));
    let of_unit = |((unit, _), mentions): (&(SourceUnit, _), Option<Vec<Mention>>)| match mentions {
        Some(mentions) => mentions.iter().filter_map(|mention| judge(subject, unit.compiled, mention)).collect(),
        None => unit.compiled.map(|compiled| unconfirmed(subject, compiled)).unwrap_or_default(),
    };
    answers.flat_map(of_unit).collect()
}

/// Decides which units need the preprocessor, and for which names.
struct Search<'s, 'a> {
    subject: &'s Subject<'a>,
    unwelcome: Vec<&'static str>,
    /// How code may write those, and the short names of what C++ files use.
    spellings: FxHashSet<&'a str>,
    /// Which of them each file has.
    found: FxHashMap<PathBuf, FxHashSet<&'a str>>,
}

impl<'s, 'a> Search<'s, 'a> {
    fn new(subject: &'s Subject<'a>) -> Self {
        let unwelcome = cran::names_in(Standing::UNWELCOME);
        let shortened = cran::names_in(Standing::UNDECLARED).into_iter().filter_map(short_name);
        let in_cxx = subject.loaded.units(subject.program).flat_map(|unit| Self::short_names(subject, unit));
        let spellings = unwelcome.iter().copied().chain(shortened).chain(in_cxx).collect();
        Self { subject, unwelcome, spellings, found: FxHashMap::default() }
    }

    fn taken(subject: &Subject, unit: SourceUnit<'a>) -> Vec<&'a str> {
        let symbols = unit.compiled.into_iter().flat_map(|compiled| &compiled.symbols);
        symbols.filter(|symbol| own_uses(subject, symbol).next().is_some()).map(|it| it.name.as_str()).collect()
    }

    fn short_names(subject: &Subject, unit: SourceUnit<'a>) -> Vec<&'a str> {
        if unit.is_cxx() { Self::taken(subject, unit).into_iter().filter_map(short_name).collect() } else { Vec::new() }
    }

    fn names_for(&mut self, unit: SourceUnit<'a>) -> Option<BTreeSet<&'a str>> {
        let mut written = FxHashSet::<&str>::default();
        for file in unit.near_files() {
            let read = || {
                let lines = self.subject.sources.lines(file);
                names_in_code(&lines).into_iter().filter_map(|(_, name)| self.spellings.get(name).copied()).collect()
            };
            written.extend(self.found.entry(file.clone()).or_insert_with(read).iter());
        }
        let mut short = Self::short_names(self.subject, unit);
        short.retain(|name| written.contains(name));
        let taken = Self::taken(self.subject, unit);
        let is_at_issue = |name: &&str| written.contains(name) || taken.contains(name);
        let is_shortened = |name: &&str| short_name(name).is_some_and(|short| written.contains(short));
        let has_sign = self.unwelcome.iter().any(|name| is_at_issue(name) || is_shortened(name));
        (has_sign || !short.is_empty() || unit.compiled.is_none())
            .then(|| self.unwelcome.iter().copied().chain(short).collect())
    }
}

fn judge(subject: &Subject, unit: Option<&TranslationUnit>, mention: &Mention) -> Option<EntryUse> {
    let (name, file) = (mention.name.as_str(), Path::new(&mention.file));
    let is_here = |at: Place| at.line == mention.line && subject.program[at.file] == file;
    let use_here = |is_meant: &dyn Fn(&SharedSymbol) -> bool| {
        let mut symbols = unit?.symbols.iter().filter(|symbol| is_meant(symbol));
        symbols.find_map(|symbol| Some((symbol, symbol.uses.iter().find(|used| used.place.is_some_and(is_here))?)))
    };
    let spot = || spot_of(subject, mention);
    if mention.is_new
        && !mention.is_declared
        && !standing(name).intersects(Standing::UNWELCOME)
        && let Some((symbol, _)) = use_here(&|symbol| short_name(&symbol.name) == Some(name))
    {
        return Some(EntryUse { name: symbol.name.clone(), fate: Fate::Unprefixed, spot: spot(), is_sure: true });
    }

    let standing = standing(name);
    let is_uncompiled = mention.is_new || unit.is_none();
    let compiled = use_here(&|symbol| symbol.name == name);
    // A table's entries all have the place of its start.
    let is_taken = unit.is_some_and(|unit| unit.symbols.iter().any(|it| it.name == name && !it.is_defined));
    let is_absent = match () {
        _ if standing.contains(Standing::REMOVED_MACRO) => is_uncompiled,
        _ if standing.contains(Standing::REMOVED_TYPE) => true,
        _ => standing.contains(Standing::UNDECLARED) && (mention.is_call || is_taken),
    };
    let is_linked = || match unit.zip(compiled) {
        Some((unit, (symbol, used))) => is_emitted(subject, unit, symbol, used),
        None if mention.is_call => is_uncompiled,
        None => is_taken,
    };
    let fate = match linked_fate(standing) {
        _ if is_absent && !mention.is_declared => Fate::Undeclared,
        Some(fate) if !is_supplied(subject, name) && is_linked() => fate,
        _ => return None,
    };
    let may_be_own = subject.package.is_some() && !subject.loaded.whole && !standing.contains(Standing::UNDECLARED);
    Some(EntryUse { name: name.into(), fate, spot: spot(), is_sure: fate == Fate::Undeclared || !may_be_own })
}

/// The preprocessor gives a macro's arguments the line of its start, and its own words that line too.
fn spot_of(subject: &Subject, mention: &Mention) -> Spot {
    let (file, names) = (Path::new(&mention.file), [Some(mention.name.as_str()), short_name(&mention.name)]);
    let line = subject.line(file.to_str(), Some(mention.line));
    let word = subject.sources.word_in_statement(file, mention.line, |word| names.contains(&Some(word)));
    word.map_or(line.clone(), |word| Spot { function: line.function, ..word })
}

/// Whether the package defines it, or a header gives its code for the compiler to inline.
fn is_supplied(subject: &Subject, name: &str) -> bool {
    is_defined(subject, name)
        || subject
            .program
            .functions
            .iter()
            .any(|it| it.body.is_some() && it.linkage == Linkage::InlineCopy && it.name == name)
}

fn linked_fate(standing: Standing) -> Option<Fate> {
    match () {
        _ if standing.contains(Standing::HIDDEN) => Some(Fate::Hidden),
        _ => standing.contains(Standing::REPORTED).then_some(Fate::Reported),
    }
}

/// What the compiled code alone shows, where the preprocessor can't be asked.
fn unconfirmed(subject: &Subject, unit: &TranslationUnit) -> Vec<EntryUse> {
    let of_symbol = |symbol: &SharedSymbol| {
        let standing = standing(&symbol.name);
        let fate = linked_fate(standing).or(standing.contains(Standing::UNDECLARED).then_some(Fate::Undeclared));
        let fate = fate.filter(|_| !is_supplied(subject, &symbol.name))?;
        let emitted = own_uses(subject, symbol).filter(|used| is_emitted(subject, unit, symbol, used));
        let spots = emitted.map(|used| subject.spot(used.place));
        Some(spots.map(|spot| EntryUse { name: symbol.name.clone(), fate, spot, is_sure: false }).collect::<Vec<_>>())
    };
    unit.symbols.iter().filter_map(of_symbol).flatten().collect()
}
