//! What a rule is made of, and how users choose among the rules.

use crate::evidence::Draft;
use crate::{Hook, RULES, Severity};
use sextant_state::Site;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Set {
    Protection,
    Types,
    Sizes,
    Values,
    State,
    Memory,
    Pointers,
    Border,
    Cran,
}

impl Set {
    pub const ALL: [Set; 9] = [
        Set::Protection,
        Set::Types,
        Set::Sizes,
        Set::Values,
        Set::State,
        Set::Memory,
        Set::Pointers,
        Set::Border,
        Set::Cran,
    ];

    /// Whether its rules read the routines' types, or the runs that give those.
    pub fn reads_inference(self) -> bool {
        !matches!(self, Set::Protection | Set::Memory | Set::Cran)
    }

    pub fn name(self) -> &'static str {
        match self {
            Set::Protection => "protection",
            Set::Types => "types",
            Set::Sizes => "sizes",
            Set::Values => "values",
            Set::State => "state",
            Set::Memory => "memory",
            Set::Pointers => "pointers",
            Set::Border => "border",
            Set::Cran => "cran",
        }
    }
}

/// `faulty`, `mended` and `tests` are samples, which `tests/cli/rules.rs` runs.
///
/// A sample is C code, to which R's headers are added, or the files of a package, each after a line such as
/// `--- R/code.R`. A line on which the rule must fire ends in a comment such as `//~ error` or `#~ note: some words of
/// the message`, and it must fire on no other.
pub struct Rule {
    pub name: &'static str,
    pub set: Set,
    /// One line, without a full stop.
    pub summary: &'static str,
    /// Markdown: what goes wrong in R, and when the rule gives which severity.
    pub docs: &'static str,
    pub faulty: &'static str,
    /// The same, mended. No rule may find an error or a warning in it.
    pub mended: &'static str,
    pub tests: &'static [&'static str],
    /// How to mend it, for the findings that say nothing more exact.
    pub(crate) help: Option<&'static str>,
    pub(crate) hooks: &'static [Hook],
}

#[derive(Debug, thiserror::Error)]
pub enum SelectionError {
    #[error("there is no rule or set named `{name}`; did you mean `{nearest}`? `sextant rule` lists them all")]
    Unknown { name: String, nearest: &'static str },
    #[error("no rule is left to run; ignore fewer, or select more")]
    Nothing,
}

impl Rule {
    /// The rules that a word stands for: one rule, a set or `all`.
    pub fn called(word: &str) -> Result<Vec<&'static Rule>, SelectionError> {
        let rules: Vec<_> = RULES.iter().copied().filter(|rule| rule.is_called(word)).collect();
        if rules.is_empty() {
            let words = RULES.iter().flat_map(|rule| rule.words());
            let nearest = words.max_by(|a, b| strsim::jaro(word, a).total_cmp(&strsim::jaro(word, b)));
            return Err(SelectionError::Unknown { name: word.into(), nearest: nearest.unwrap_or_default() });
        }
        Ok(rules)
    }

    pub(crate) fn draft(&self, severity: Severity, site: Site, message: String) -> Draft {
        Draft::new(self.name, severity, site, message)
    }

    pub(crate) fn is_called(&self, word: &str) -> bool {
        self.words().contains(&word)
    }

    fn words(&self) -> [&'static str; 3] {
        [self.name, self.set.name(), "all"]
    }
}

/// The rules to run.
#[derive(Clone)]
pub struct Selection(Vec<&'static Rule>);

impl Selection {
    /// The rules in `select`, or all if it is empty, without those in `ignore`.
    pub fn new(select: &[String], ignore: &[String]) -> Result<Self, SelectionError> {
        select.iter().chain(ignore).try_for_each(|word| Rule::called(word).map(drop))?;
        let is_in = |words: &[String], rule: &Rule| words.iter().any(|word| rule.is_called(word));
        let is_chosen = |rule: &&Rule| (select.is_empty() || is_in(select, rule)) && !is_in(ignore, rule);
        let rules: Vec<_> = RULES.iter().copied().filter(is_chosen).collect();
        if rules.is_empty() { Err(SelectionError::Nothing) } else { Ok(Self(rules)) }
    }

    pub fn names(&self) -> Vec<String> {
        self.0.iter().map(|rule| rule.name.into()).collect()
    }

    pub fn rules(&self) -> &[&'static Rule] {
        &self.0
    }
}
