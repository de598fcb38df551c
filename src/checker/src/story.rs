//! Puts the faults that `resources` finds into the user's terms.

use crate::{Finding, Spot, Subject, Ways};
use sextant_ir::{FunctionId, Terminator};
use sextant_resources::Site;

impl Subject<'_> {
    pub(crate) fn spot_of(&self, site: &Site) -> Spot {
        self.spot_from(
            Some(site.function),
            site.place.filter(|place| place.line > 0).or(self.program[site.function].place),
        )
    }

    /// The `return` at an exit. The code has only the branch to it, or the brace that closes the function.
    pub(crate) fn spot_of_return(&self, exit: &Site) -> Spot {
        const REACH: u32 = 3;
        let (spot, function) = (self.spot_of(exit), &self.program[exit.function]);
        let mut blocks = function.body.iter().flat_map(|body| &body.blocks);
        let end = blocks.find(|block| matches!(block.terminator, Terminator::Return(_))).and_then(|block| block.place);
        let Some(place) = exit.place.filter(|&place| Some(place) != end) else { return spot };
        let file = &self.program[place.file];
        let line = self.sources.find_word(file, "return", place.line);
        let line = line.filter(|&line| line - place.line <= REACH && end.is_none_or(|end| line <= end.line));
        let column = |line: u32| self.sources.lines(file)[line as usize - 1].windows(6).position(|it| it == b"return");
        match line.and_then(|line| Some(self.sources.spot(file, line, column(line)? as u32 + 1))) {
            Some(found) => Spot { function: spot.function, ..found },
            None => self.spot_of(&Site { place: end.or(exit.place), ..exit.clone() }),
        }
    }

    /// Whether a spot is a `return` that has more of its function after it.
    pub(crate) fn is_early_return(&self, exit: &Site, spot: &Spot) -> bool {
        let insts = self.program[exit.function]
            .body
            .iter()
            .flat_map(|body| &body.insts)
            .filter(|inst| inst.op.callee().is_some());
        let last = insts
            .filter_map(|inst| inst.place)
            .filter(|it| Some(it.file) == exit.place.map(|it| it.file))
            .map(|it| it.line)
            .max();
        spot.source.as_deref().is_some_and(|line| line.contains("return")) && spot.line < last
    }

    /// Gives findings their routines, with the calls that lead from those to their functions. A header's function has one
    /// copy in each file, and one finding for them all.
    pub(crate) fn with_ways(&self, findings: impl Iterator<Item = (FunctionId, Finding)>) -> Vec<Finding> {
        let mut told: Vec<Finding> = Vec::new();
        for (function, mut finding) in findings {
            let ways = self.ways.get_or_init(|| Ways::from(self.program, self.routines.iter().map(|it| it.function)));
            if let Some((routine, steps)) = ways.to(function) {
                finding.routine = Some(self.routines[routine].name.into());
                for (spot, text) in steps.into_iter().map(|(place, text)| (self.spot(Some(place)), text)) {
                    let is_shown = finding.related.iter().any(|related| related.spot == spot);
                    finding = if is_shown { finding } else { finding.related(spot, text) };
                }
            }
            match told.iter_mut().find(|other| {
                (&other.spot.file, other.spot.line, &other.message)
                    == (&finding.spot.file, finding.spot.line, &finding.message)
            }) {
                Some(other) if other.routine.is_none() => *other = finding,
                Some(_) => {}
                None => told.push(finding),
            }
        }
        told
    }

    /// Adds the calls in the user's code that lead from the first of a chain down to the last.
    pub(crate) fn with_chain(&self, finding: Finding, chain: &[Site], verb: &str) -> Finding {
        let own = chain.iter().skip(1).filter(|site| site.place.is_some_and(|place| self.program.is_users(place.file)));
        own.fold(finding, |finding, site| {
            let caller = self.program[site.function].source_name();
            finding.related(self.spot_of(site), format!("`{caller}` {verb} here, in {}", self.call_at(site)))
        })
    }

    /// Whether the user wrote a call, which else a macro or a library's inlined code makes.
    pub(crate) fn is_written(&self, site: &Site) -> bool {
        let name = site.callee.as_deref().and_then(|name| name.rsplit("::").next());
        let text = marked(&self.spot_of(site)).unwrap_or_default();
        name.is_some_and(|name| text.split('(').next().is_some_and(|head| head.trim_end().ends_with(name)))
    }

    /// Whether a release is the user's own, and no part of a container's inlined code.
    pub(crate) fn is_own_release(&self, release: &Site) -> bool {
        let text = marked(&self.spot_of(release)).unwrap_or_default();
        let is_delete = matches!(release.callee.as_deref(), Some("delete" | "delete[]"));
        !self.program[release.function].is_mangled()
            || self.is_written(release)
            || (is_delete && text == "delete")
            || text.contains("Free")
    }

    /// Such as `allocVector()`. A library's inlined code goes by the call that the user wrote.
    pub(crate) fn call_at(&self, site: &Site) -> String {
        let is_inlined =
            self.program[site.function].is_mangled() || site.callee.as_ref().is_some_and(|it| it.contains("::"));
        let text = marked(&self.spot_of(site)).filter(|_| is_inlined && !self.is_written(site));
        let written =
            text.as_deref().and_then(|text| Some(text.split_once('(')?.0.trim())).filter(|name| !name.is_empty());
        written.or(site.callee.as_deref()).map_or("a call through a pointer".into(), |name| format!("{name}()"))
    }
}

/// The text that a spot underlines.
pub fn marked(spot: &Spot) -> Option<String> {
    let (start, end) = (spot.column? as usize - 1, spot.end_column? as usize - 1);
    Some(spot.source.as_ref()?.chars().take(end).skip(start).collect())
}

/// A spot's line with other text for what it underlines, without its indentation and its comment.
pub fn rewritten(spot: &Spot, text: &str) -> Option<String> {
    let line = spot.source.as_ref()?;
    let before: String = line.chars().take(spot.column? as usize - 1).collect();
    let after: String = line.chars().skip(spot.end_column? as usize - 1).collect();
    let code = ["//", "/*"].iter().filter_map(|mark| after.find(mark)).min().map_or(&*after, |end| &after[..end]);
    Some(format!("{before}{text}{code}").trim().into())
}
