//! Lets the R calls of a routine silence or raise a finding in its C code.

use super::most_local;
use crate::{Finding, Related, Set, Subject};
use sextant_rflow::Likelihood;

/// The longest condition that a help text quotes.
const LONGEST_QUOTE: usize = 60;

/// The finding, unless no R call can bring it about, after one at each R call that may.
pub fn weighed(subject: &Subject, set: Set, finding: Finding) -> Vec<Finding> {
    let (Some(when), Some(at)) = (&finding.when, subject.routine_of(&finding)) else { return vec![finding] };
    let (border, routine) = (&subject.border, &subject.routines[at]);
    if border.sites_of(at).next().is_none() {
        return vec![finding];
    }
    let condition = subject.condition(at, set, when, &finding);
    if border.all_sites_of(at).is_some_and(|sites| !sites.iter().any(|site| border.may_meet(site, &condition))) {
        return Vec::new();
    }
    let raised = border.sites_of(at).filter_map(|site| {
        let verdict = border.judge(site, &condition).filter(|it| it.likelihood != Likelihood::Unchecked)?;
        let param = &routine.params[verdict.position].name;
        let verb = verdict.verb();
        let message =
            format!("this call {verb} `{}` a `{param}` for which it goes wrong: {}", routine.name, finding.message);
        let mut raised = subject.finding_of(site, verdict, message);
        let message = finding.label.clone().unwrap_or_else(|| "it goes wrong here".into());
        raised.related.extend(finding.spot.line.map(|_| Related { spot: finding.spot.clone(), message }));
        let help = match when.width() <= LONGEST_QUOTE {
            true => format!("convert or check the argument before the call, so that this is never true: {when}"),
            false => "convert or check the argument before the call".into(),
        };
        Some((site, Finding { rule: finding.rule.clone(), ..raised.help(help) }))
    });
    let mut findings = most_local(raised);
    findings.push(finding);
    findings
}
