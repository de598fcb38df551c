//! Which C++ functions of a package nothing can call.

use crate::protocol::{Need, Outline};
use rustc_hash::FxHashMap;

/// For each file, the functions that it defines for the others in vain. `named` are symbols that other code uses.
pub fn unreached<'a>(files: &[&'a Outline], named: impl Iterator<Item = &'a str>) -> Vec<Vec<String>> {
    let (mut definitions, mut pending) = (FxHashMap::<&str, Vec<(usize, usize)>>::default(), Vec::new());
    for (file, outline) in files.iter().enumerate() {
        for (position, symbol) in outline.iter().enumerate() {
            match (symbol.need, &symbol.name) {
                (Need::Always, _) => pending.push((file, position)),
                (Need::IfAnyFileUses, Some(name)) => definitions.entry(name).or_default().push((file, position)),
                _ => {}
            }
        }
    }
    pending.extend(named.filter_map(|name| definitions.remove(name)).flatten());
    let mut seen: Vec<Vec<bool>> = files.iter().map(|outline| vec![false; outline.len()]).collect();
    while let Some((file, position)) = pending.pop() {
        if !std::mem::replace(&mut seen[file][position], true) {
            let symbol = &files[file][position];
            pending.extend(symbol.uses.iter().map(|&used| (file, used as usize)));
            pending.extend(symbol.name.as_deref().and_then(|name| definitions.remove(name)).into_iter().flatten());
        }
    }
    let names = |(outline, seen): (&&Outline, Vec<bool>)| {
        let left = outline.iter().zip(seen).filter(|(symbol, seen)| symbol.need == Need::IfAnyFileUses && !seen);
        left.filter_map(|(symbol, _)| symbol.name.clone()).collect()
    };
    files.iter().zip(seen).map(names).collect()
}
