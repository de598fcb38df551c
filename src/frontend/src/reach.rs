//! Which C++ functions of a package nothing can call.

use crate::protocol::{Need, Outline};
use rustc_hash::{FxHashMap, FxHashSet};

/// For each file, the functions that it defines for the others in vain. `named` are symbols that other code uses.
pub fn unreached<'a>(files: &[&'a Outline], named: impl Iterator<Item = &'a str>) -> Vec<Vec<String>> {
    let (mut definitions, mut starts) = (FxHashMap::<&str, Vec<(usize, usize)>>::default(), Vec::new());
    for (file, outline) in files.iter().enumerate() {
        for (position, symbol) in outline.iter().enumerate() {
            match (symbol.need, &symbol.name) {
                (Need::Always, _) => starts.push((file, position)),
                (Need::IfAnyFileUses, Some(name)) => definitions.entry(name).or_default().push((file, position)),
                _ => {}
            }
        }
    }
    starts.extend(named.filter_map(|name| definitions.remove(name)).flatten());
    let used = |(file, position): (usize, usize)| {
        let symbol = &files[file][position];
        let namesakes = symbol.name.as_deref().and_then(|name| definitions.remove(name));
        symbol.uses.iter().map(move |&used| (file, used as usize)).chain(namesakes.into_iter().flatten())
    };
    let reached = FxHashSet::from_iter(sextant_ir::reach(starts, used));
    let names = |(file, outline): (usize, &&Outline)| {
        let left = outline.iter().enumerate().filter(|&(position, _)| !reached.contains(&(file, position)));
        left.filter(|(_, it)| it.need == Need::IfAnyFileUses).filter_map(|(_, it)| it.name.clone()).collect()
    };
    files.iter().enumerate().map(names).collect()
}
