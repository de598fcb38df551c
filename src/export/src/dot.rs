//! The call graph in Graphviz's language.

use sextant_driver::{Report, RoutineReport, plain};
use std::collections::BTreeSet;

pub fn graph(report: &Report, external: bool) -> String {
    let functions = &report.functions.0;
    let roots: BTreeSet<&str> = report.routines.iter().map(RoutineReport::function_key).collect();
    let own: BTreeSet<&str> = report.functions.reach(roots.iter().copied()).into_iter().collect();
    let (mut others, mut edges) = (BTreeSet::new(), Vec::new());
    for &caller in &own {
        for (callees, style) in [(&functions[caller].calls, ""), (&functions[caller].refers, " [style=dashed]")] {
            for callee in callees.iter().filter(|callee| external || own.contains(callee.as_str())) {
                others.extend(Some(callee.as_str()).filter(|callee| !own.contains(callee) && !roots.contains(callee)));
                edges.push(format!("  {} -> {}{style};", quoted(caller), quoted(callee)));
            }
        }
    }
    let mut lines =
        vec![format!("digraph {} {{", quoted(&report.package)), "  rankdir=LR;".into(), "  node [shape=box];".into()];
    for &root in &roots {
        let names: Vec<&str> =
            report.routines.iter().filter(|it| it.function_key() == root).map(RoutineReport::label).collect();
        let name = if names == [root] { String::new() } else { format!(", label={}", quoted(&names.join(", "))) };
        lines.push(format!("  {} [style=filled, fillcolor=lightblue{name}];", quoted(root)));
    }
    lines.extend(others.iter().map(|name| format!("  {} [shape=plaintext, fontcolor=gray40];", quoted(name))));
    lines.extend(edges);
    lines.join("\n") + "\n}\n"
}

/// A name serves as a label too, in which Graphviz reads backslashes and HTML's entities.
fn quoted(name: &str) -> String {
    format!("\"{}\"", plain(name).replace('\\', "\\\\").replace('"', "\\\"").replace('&', "&amp;"))
}
