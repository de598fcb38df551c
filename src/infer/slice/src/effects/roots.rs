//! Where a pointer may come from, as a set of a function's parameters and globals.

/// Parameters from this index on share one bit.
pub(super) const LAST_BIT: usize = 63;

/// Each mask has a bit for each parameter or global.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Roots {
    pub params: u64,
    pub below_params: u64,
    pub globals: u64,
    pub below_globals: u64,
    /// Memory or an object that the function made itself.
    pub own: bool,
    pub wild: bool,
}

impl Roots {
    pub const OWN: Roots = Roots { params: 0, below_params: 0, globals: 0, below_globals: 0, own: true, wild: false };
    pub const WILD: Roots = Roots { own: false, wild: true, ..Roots::OWN };

    pub fn or(self, other: Roots) -> Roots {
        Roots {
            params: self.params | other.params,
            below_params: self.below_params | other.below_params,
            globals: self.globals | other.globals,
            below_globals: self.below_globals | other.below_globals,
            own: self.own || other.own,
            wild: self.wild || other.wild,
        }
    }

    pub fn is_shared(self) -> bool {
        Roots { own: false, ..self } != Roots::default()
    }
}

pub(super) fn bit(index: usize) -> u64 {
    1 << index.min(LAST_BIT)
}

pub(super) fn members(mask: u64, count: usize) -> impl Iterator<Item = usize> {
    (0..if mask == 0 { 0 } else { count }).filter(move |&index| mask & bit(index) != 0)
}
