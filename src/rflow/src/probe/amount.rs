//! Numbers in a call that is ordinary but for one argument.

/// What a fact rests on. One that rests on several things has the last of them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Basis {
    /// The code alone.
    Fixed,
    /// What is as in a call that works, so that it passes every check.
    Usual,
    /// The argument that is varied.
    Varied,
}

/// Where a usual size or count is taken to lie when it meets a varied one.
const TYPICAL: (f64, f64) = (3.0, 1000.0);

/// An interval. A truth is one within 0 and 1.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Amount {
    pub low: f64,
    pub high: f64,
    /// It is surely `NA`.
    pub is_missing: bool,
    pub basis: Basis,
}

impl Amount {
    pub const USUAL: Amount = Amount::any(Basis::Usual);
    /// It depends on the varied argument in a way that isn't known.
    pub const LOST: Amount = Amount::any(Basis::Varied);

    pub const fn between(low: f64, high: f64, basis: Basis) -> Self {
        Self { low, high, is_missing: false, basis }
    }

    pub const fn any(basis: Basis) -> Self {
        Self::between(f64::NEG_INFINITY, f64::INFINITY, basis)
    }

    pub const fn at_least(low: f64, basis: Basis) -> Self {
        Self::between(low, f64::INFINITY, basis)
    }

    pub const fn exactly(value: f64, basis: Basis) -> Self {
        Self::between(value, value, basis)
    }

    pub const fn missing(basis: Basis) -> Self {
        Self { is_missing: true, ..Self::any(basis) }
    }

    pub fn of_truth(truth: Option<bool>, basis: Basis) -> Self {
        truth.map_or(Self::between(0.0, 1.0, basis.max(Basis::Usual)), |it| Self::exactly(it.into(), basis))
    }

    pub fn is_varied(self) -> bool {
        self.basis == Basis::Varied
    }

    pub fn is_lost(self) -> bool {
        self.is_varied() && !self.is_missing && self.low != self.high && self.low <= 0.0 && self.high >= 0.0
    }

    pub fn single(self) -> Option<f64> {
        (self.low == self.high).then_some(self.low)
    }

    pub fn is(self, value: f64) -> bool {
        self.single() == Some(value)
    }

    pub fn truth(self) -> Option<bool> {
        if self.is(0.0) { Some(false) } else { (self.low > 0.0 || self.high < 0.0).then_some(true) }
    }

    pub fn resting_on(self, basis: Basis) -> Self {
        Self { basis: self.basis.max(basis), ..self }
    }

    /// A usual one, as far as it may lie from `low` up to what is typical.
    pub fn typical_from(self, low: f64) -> Self {
        let (low, high) = (self.low.max(low), self.high.min(TYPICAL.1));
        if self.basis == Basis::Usual && low <= high { Self { low, high, ..self } } else { self }
    }

    fn beside(self, other: Self) -> Self {
        if other.is_varied() { self.typical_from(TYPICAL.0) } else { self }
    }

    pub fn hull(self, other: Self) -> Self {
        if self == other {
            return self;
        }
        let basis = self.basis.max(other.basis).max(Basis::Usual);
        Self::between(self.low.min(other.low), self.high.max(other.high), basis)
    }

    /// Under a function that never falls.
    pub fn map(self, function: fn(f64) -> f64) -> Self {
        match (function(self.low), function(self.high)) {
            _ if self.is_missing => self,
            (_, high) if high.is_nan() => Self::missing(self.basis),
            (low, high) => Self { low: if low.is_nan() { f64::NEG_INFINITY } else { low }, high, ..self },
        }
    }

    pub fn negated(self) -> Self {
        if self.is_missing { self } else { Self::of_truth(self.truth().map(|it| !it), self.basis) }
    }

    /// `&` or `|`. A usual side may settle it either way.
    pub fn connect(self, is_and: bool, other: Self) -> Self {
        let settling = [self, other].into_iter().filter(|it| it.truth() == Some(!is_and)).min_by_key(|it| it.basis);
        let mut open = [self, other].into_iter().filter(|it| it.truth().is_none());
        match settling {
            Some(side) => Self::of_truth(Some(!is_and), side.basis),
            None if self.is_missing || other.is_missing => Self::missing(self.basis.max(other.basis)),
            None => match open.next().map(|it| open.fold(it.basis, |basis, it| basis.max(it.basis))) {
                Some(basis) => Self::of_truth(None, basis),
                None => Self::of_truth(Some(is_and), self.basis.max(other.basis)),
            },
        }
    }

    pub fn apply(self, operator: &str, other: Self) -> Self {
        let (a, b, basis) = (self.beside(other), other.beside(self), self.basis.max(other.basis));
        let decided = |holds: bool, fails: bool| Self::of_truth((holds || fails).then_some(holds), basis);
        let corners = |function: fn(f64, f64) -> f64| {
            let all = [(a.low, b.low), (a.low, b.high), (a.high, b.low), (a.high, b.high)].map(|(x, y)| function(x, y));
            match all.iter().any(|it| it.is_nan()) {
                true if a.single().and(b.single()).is_some() => Self::missing(basis),
                true => Self::any(basis),
                false => {
                    Self::between(all.into_iter().fold(all[0], f64::min), all.into_iter().fold(all[0], f64::max), basis)
                }
            }
        };
        let divides = b.truth() == Some(true) || (b.is(0.0) && a.single().is_some());
        match operator {
            "&" | "|" => self.connect(operator == "&", other),
            _ if a.is_missing || b.is_missing => Self::missing(basis),
            "<" => decided(a.high < b.low, a.low >= b.high),
            "<=" => decided(a.high <= b.low, a.low > b.high),
            ">" => other.apply("<", self),
            ">=" => other.apply("<=", self),
            "==" => decided(a.single().is_some_and(|it| b.is(it)), a.high < b.low || b.high < a.low),
            "!=" => self.apply("==", other).negated(),
            "+" => corners(|x, y| x + y),
            "-" => corners(|x, y| x - y),
            "*" => corners(|x, y| x * y),
            "/" if divides => corners(|x, y| x / y),
            "%/%" if divides => corners(|x, y| (x / y).floor()),
            "%%" if b.is(0.0) => Self::missing(basis),
            "%%" if a.is(0.0) && divides => Self::exactly(0.0, basis),
            "%%" if a.single().and(b.single()).is_some() => corners(|x, y| x - y * (x / y).floor()),
            "^" if a.low >= 0.0 || a.single().and(b.single()).is_some() => corners(f64::powf),
            "min" => corners(f64::min),
            "max" => corners(f64::max),
            _ => Self::any(basis),
        }
    }
}
