//! How far a function reads or writes the arrays that it is given.

/// A number among the arguments, by its position.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Count {
    Given(usize),
    /// An `int` that is passed by address, as Fortran's are.
    At(usize),
    Fixed(i64),
}

/// Each starts with the array's position.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Array {
    /// With its number of elements, and the bytes of each.
    Packed(usize, Count, Count),
    /// Of doubles, with the positions of their number and their increment, which are passed by address.
    Vector(usize, usize, usize),
    /// Likewise, with its rows, its columns and its leading dimension.
    Matrix(usize, usize, usize, usize),
    /// The first if the flag at a position is this letter, and otherwise the second.
    If(usize, u8, &'static Array, &'static Array),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Extents {
    /// It touches no array unless all of these are at least `least`.
    pub counts: &'static [Count],
    pub least: i64,
    pub arrays: &'static [Array],
}
