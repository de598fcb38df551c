//! Lets the R calls of a routine silence or raise a finding in its C code.

use super::most_local;
use crate::{Finding, Related, Set, Subject};
use sextant_rflow::Condition;

/// The finding, unless no R call can bring it about, after one at each R call that may.
pub fn weighed(subject: &Subject, set: Set, finding: Finding) -> Vec<Finding> {
    let mut named = subject.routines.iter().enumerate().filter(|(_, it)| Some(it.name) == finding.routine.as_deref());
    let (Some(when), Some((at, routine)), None) = (&finding.when, named.next(), named.next()) else {
        return vec![finding];
    };
    let border = &subject.border;
    let params = routine.params.iter().map(|param| param.name.as_str()).zip(0..);
    if border.sites_of(at).next().is_none() {
        return vec![finding];
    }
    let mut condition = Condition::new(when, params, finding.param.map(|param| param as usize));
    condition.blames_type = set == Set::Types;
    if border.all_sites_of(at).is_some_and(|sites| !sites.iter().any(|site| border.may_meet(site, &condition))) {
        return Vec::new();
    }
    let raised = border.sites_of(at).filter_map(|site| {
        let verdict = border.judge(site, &condition)?;
        let param = &routine.params[verdict.position].name;
        let verb = verdict.verb();
        let message =
            format!("this call {verb} `{}` a `{param}` for which it goes wrong: {}", routine.name, finding.message);
        let mut raised = subject.finding_of(site, verdict, message);
        let message = finding.label.clone().unwrap_or_else(|| "it goes wrong here".into());
        raised.related.extend(finding.spot.line.map(|_| Related { spot: finding.spot.clone(), message }));
        let help = format!("convert or check the argument before the call, so that this is never true: {when}");
        Some((site, Finding { rule: finding.rule.clone(), ..raised.help(help) }))
    });
    let mut findings = most_local(raised);
    findings.push(finding);
    findings
}
