//! Places a finding in the R code, and says what was passed there.

use crate::{Finding, Severity, Subject};
use rustc_hash::FxHashMap;
use sextant_rflow::{Blame, CallSite, Evidence, Likelihood, Types};

/// Leaves out each finding for which a function nearer to the native call already has one as grave.
pub fn most_local<'s, 'a: 's>(found: impl Iterator<Item = (&'s CallSite<'a>, Finding)>) -> Vec<Finding> {
    let found: Vec<_> = found.collect();
    let mut gravest = FxHashMap::default();
    for &(site, ref finding) in &found {
        let known = gravest.entry((site.at, &site.path[..])).or_insert(finding.severity);
        *known = finding.severity.min(*known);
    }
    let is_covered = |site: &'s CallSite<'a>, severity| {
        let mut nearer = (1..=site.path.len()).filter_map(|skipped| gravest.get(&(site.at, &site.path[skipped..])));
        nearer.any(|&grave| grave <= severity)
    };
    found
        .into_iter()
        .filter(|(site, finding)| !is_covered(site, finding.severity))
        .map(|(_, finding)| finding)
        .collect()
}

impl Subject<'_> {
    /// A finding in the R function from which a call starts, at the argument or at the call that leads to it.
    pub(crate) fn finding_at(
        &self,
        site: &CallSite,
        position: Option<usize>,
        severity: Severity,
        message: String,
    ) -> Finding {
        let own = position.and_then(|position| site.arguments.get(position)).map_or(site.at, |passed| passed.at);
        let mut places = site.path.iter().copied().chain([if site.path.is_empty() { own } else { site.at }]);
        let first = places.next().unwrap_or(own);
        let mut finding = Finding::new(severity, site.start.name, self.spot_in_r(first), message);
        finding.routine.take_if(|name| name.is_empty());
        let finding = places.fold(finding, |finding, place| finding.related(self.spot_in_r(place), "it goes on here"));
        let is_apart = site.path.is_empty() && site.at.span.start.0 != own.span.start.0;
        if is_apart { finding.related(self.spot_in_r(site.at), "in this call") } else { finding }
    }

    /// Says what the blamed argument is, and why it is taken to be so.
    pub(crate) fn finding_of(&self, site: &CallSite, verdict: Blame, message: String) -> Finding {
        let severity = match verdict.likelihood {
            Likelihood::Certain => Severity::Error,
            Likelihood::Expected => Severity::Warning,
            Likelihood::Possible | Likelihood::Unchecked => Severity::Note,
        };
        let finding = self.finding_at(site, Some(verdict.position), severity, message);
        let Some(passed) = site.arguments.get(verdict.position) else {
            return finding.label("the call gives no such argument");
        };
        let value = self.border.heap.get_in(&site.state, passed.value);
        let sized = |length: Option<i64>| length.map(|length| format!(" of length {length}")).unwrap_or_default();
        match (verdict.expected, severity) {
            (Some(expected), _) => {
                let kind =
                    expected.ty.name().to_owned() + &sized(expected.length.filter(|_| Types::VECTOR.has(expected.ty)));
                let reason = match expected.reason {
                    Evidence::Guard => format!("this test lets {kind} through"),
                    Evidence::Default => format!("the default is {kind}"),
                    Evidence::Made => format!("this is {kind}"),
                };
                let finding = finding.label(format!("may be {kind}"));
                if expected.at == passed.at { finding } else { finding.related(self.spot_in_r(expected.at), reason) }
            }
            (None, Severity::Note) if let Some(source) = value.source => {
                finding.label(format!("nothing checks `{source}` for this"))
            }
            (None, _) if value.types.count() <= 2 => {
                let kind = value.types.words() + &sized(site.state.orders.range(value.length).single());
                let finding = finding.label(if site.path.is_empty() {
                    format!("this is {kind}")
                } else {
                    format!("it passes {kind}")
                });
                let made = value.made_at.filter(|&at| at != passed.at && Some(at.span.start.0) != finding.spot.line);
                made.into_iter().fold(finding, |finding, at| finding.related(self.spot_in_r(at), "it is made here"))
            }
            (None, _) => finding,
        }
    }
}
