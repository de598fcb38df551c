//! The routines that R code calls from `.onLoad` alone.

use super::ast::{Callee, Kind, Node};
use super::certain::Step;
use super::{ParsedR, Scripts};
use rustc_hash::{FxHashMap, FxHashSet};

const HOOK: &str = ".onLoad";

/// How often the code holds each name: as a symbol, a string or a callee.
fn mentions(scripts: &Scripts) -> FxHashMap<&str, usize> {
    let mut counts = FxHashMap::default();
    for statement in scripts.files.iter().flat_map(|(_, statements)| statements) {
        statement.walk(&mut |node: &Node| {
            let name = match &node.kind {
                Kind::Call(Callee::Named(name) | Callee::Exported(_, name), _) => Some(&**name),
                _ => node.name(),
            };
            name.into_iter().for_each(|name| *counts.entry(name).or_default() += 1);
            true
        });
    }
    counts
}

/// Those of `routines`, which `.onLoad` is certain to call, that have no other use in the code and aren't exported.
pub fn among(routines: &[String], code: &ParsedR) -> Vec<String> {
    let ParsedR { scripts, dyn_libs: libs, .. } = code;
    if routines.is_empty() || !scripts.whole {
        return Vec::new();
    }
    let (mut unexplained, namespace) = (mentions(scripts), scripts.namespace());
    let by_name = code.definitions();

    // A function belongs to the loading once its definition and the calls from there are all of its mentions.
    let (mut pending, mut seen) = (vec![HOOK], FxHashSet::default());
    while let Some(function) = pending.pop() {
        let Some([definition]) = by_name.get(function).map(Vec::as_slice) else { continue };
        let is_private = function == HOOK || !namespace.is_public(function);
        if unexplained.get(function) != Some(&1) || !is_private || !seen.insert(function) {
            continue;
        }
        for step in &definition.steps {
            let name = match step {
                Step::Native(call) => call.routine.as_str(),
                Step::Call(name) => name,
            };
            if let Some(count) = unexplained.get_mut(name) {
                *count = count.saturating_sub(1);
            }
            pending.extend(matches!(step, Step::Call(_)).then_some(name));
        }
    }
    // A wrapper may have the name of its routine, and has one mention left: its definition.
    let is_unused = |name: &str| unexplained.get(name).is_none_or(|&count| count == usize::from(seen.contains(name)));
    let is_once = |routine: &&String| {
        is_unused(routine)
            && libs.iter().flat_map(|lib| lib.variables(routine)).all(|it| is_unused(&it) && !namespace.is_public(&it))
    };
    routines.iter().filter(is_once).cloned().collect()
}
