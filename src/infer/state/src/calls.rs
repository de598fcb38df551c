//! The calling contexts of a run.

use crate::Site;
use rustc_hash::FxHashMap;

#[derive(Clone, Default)]
pub struct CallTree {
    /// The call that opened each context but the first.
    calls: Vec<Site>,
    contexts: FxHashMap<Site, u32>,
}

impl CallTree {
    /// The context of a call's body.
    pub fn enter(&mut self, call: Site) -> u32 {
        *self.contexts.entry(Site { ordinal: 0, ..call }).or_insert_with(|| {
            self.calls.push(call);
            self.calls.len() as u32
        })
    }

    /// The same, if that call was ever evaluated.
    pub fn entered(&self, call: Site) -> Option<u32> {
        self.contexts.get(&call).copied()
    }

    /// A site, and the calls that lead to it from the inside out.
    pub fn stack(&self, site: Site) -> impl Iterator<Item = Site> {
        std::iter::successors(Some(site), |site| Some(self.calls[site.context.checked_sub(1)? as usize]))
    }
}
