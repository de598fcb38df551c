//! The built-in entries, by symbol.

mod attributes;
mod blas;
mod c_library;
mod cxx_runtime;
mod evaluation;
mod groups;
mod intrinsics;
mod nodes;
mod numerical;
mod runtime;
mod vectors;

pub(crate) use intrinsics::intrinsic;

pub(crate) use groups::groups_in;

use crate::facts::{Facts, inert};
use crate::{Effects, Facets, Operation, names};
use rustc_hash::FxHashMap;
use std::sync::LazyLock;

#[derive(Default)]
struct Table(FxHashMap<&'static str, Facts>);

impl Table {
    /// Gives the same facts to each of some symbols, which white space separates.
    fn add(&mut self, symbols: &'static str, facts: Facts) {
        for symbol in symbols.split_whitespace() {
            let earlier = self.0.insert(symbol, facts);
            debug_assert!(earlier.is_none(), "{symbol} has two entries");
        }
    }
}

static TABLE: LazyLock<Table> = LazyLock::new(|| {
    let mut table = Table::default();
    let of_r = [vectors::add, attributes::add, nodes::add, evaluation::add, runtime::add, numerical::add];
    let others = [c_library::add, blas::add, cxx_runtime::add, groups::add];
    of_r.into_iter().chain(others).for_each(|add| add(&mut table));
    table
});

pub fn built_in(symbol: &str) -> Option<Facts> {
    let name = names::plain_name(symbol);
    TABLE.0.get(name).copied().or_else(|| by_family(name))
}

/// Families that a name is enough to tell.
fn by_family(name: &str) -> Option<Facts> {
    let is_fortran = name.ends_with('_')
        && !name.contains(':')
        && name.starts_with(|first: char| first.is_ascii_lowercase())
        && !name.contains(char::is_uppercase);
    let in_other_precision = || TABLE.0.get(name.strip_suffix(['f', 'l'])?).filter(|facts| c_library::is_math(facts));
    match name {
        // Fortran sees only numbers, but may call the package's C.
        _ if is_fortran => Some(inert().writing_any(Facets::NUMBERS).with(Effects::MAY_EVALUATE | Effects::UNLISTED)),
        _ if name.starts_with("R_set_alt") => Some(inert().of_r().doing(Operation::RegisterMethod)),
        _ if name.starts_with("R_make_alt") => Some(inert().of_r()),
        _ if name.starts_with("omp_") => Some(inert()),
        _ => in_other_precision().map(|_| inert()),
    }
}
