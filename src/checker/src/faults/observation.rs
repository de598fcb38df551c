//! What may go wrong in a routine, as the rules are told of it.

use serde::{Deserialize, Serialize};
use sextant_ir::Place;
use sextant_shape::RCode;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Observations {
    pub faults: Vec<Observation>,
    pub progress: sextant_infer::Progress,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Observation {
    pub fault: Fault,
    pub certainty: Certainty,
    /// In the user's own code.
    pub place: Option<Place>,
    /// In the user's names.
    pub message: String,
    /// The sizes or types at the place, such as "index 2, length 2".
    pub label: Option<String>,
    /// How to mend this very case, where more can be said than the rule does.
    pub help: Option<String>,
    /// R code over the parameters that is true whenever it goes wrong. `.n1` stands for whatever else decides.
    pub when: Option<RCode>,
    /// The argument that it is about, counted from 0.
    pub param: Option<u32>,
    /// The allocation, the guard, and the calls from the routine down.
    pub related: Vec<(Place, String)>,
}

impl Observations {
    /// Takes in what another run of the same code has found.
    pub(crate) fn include(&mut self, other: Vec<Observation>) {
        let news = other.into_iter().filter(|seen| !self.faults.iter().any(|known| known.covers(seen)));
        let news: Vec<Observation> = news.collect();
        self.faults.retain(|known| !news.iter().any(|seen| seen.covers(known)));
        self.faults.extend(news);
    }
}

impl Observation {
    /// Whether it makes another one needless.
    pub fn covers(&self, other: &Observation) -> bool {
        let is_same_place = self.place == other.place && (self.place.is_some() || self.message == other.message);
        self.fault == other.fault && is_same_place && self.certainty <= other.certainty
    }
}

/// The surest comes first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Certainty {
    /// It goes wrong whenever the place is reached.
    Always,
    /// It goes wrong for an input that the code's own guards show to be expected.
    Expected,
    /// It rests on an assumption that nothing in view checks.
    Assumed,
}

impl Certainty {
    pub(super) fn expected_if(is_shown: bool) -> Certainty {
        if is_shown { Certainty::Expected } else { Certainty::Assumed }
    }
}

/// Each is named after the rule that reports it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum Fault {
    WrongType,
    StringKind,
    LooseGuard,
    UncheckedType,
    TypeSwitchGap,
    CallbackResult,
    NullAttribute,
    CNullObject,
    ReturnedCharsxp,
    ReturnedCNull,
    UnstableType,

    IndexOutOfRange,
    EmptyInput,
    LengthRelation,
    MatrixStride,
    NamesLength,
    DimProduct,
    DimnamesLength,
    RaggedDataFrame,
    NamesTerminator,
    SizeOverflow,
    DivisionByZero,

    UnassignedVariable,
    UninitialisedResult,
    UnusedAllocation,
    MutatedArgument,
    MutatedConstant,

    /// The address in an argument's external pointer is used, with no test for the null pointer before.
    UntestedAddress,
    /// C's `NULL` becomes an external pointer's tag or protected value.
    CNullTag,
    /// The first cell of a `.External` call, which holds the routine itself, is read as an argument.
    ExternalFirstCell,
}
