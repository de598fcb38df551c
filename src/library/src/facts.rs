//! All that is known of one function, and the words in which the table says it.

use crate::{Array, Count, Extents, Facets, Link, Operation, is_object, points_at_constant};
use sextant_ir::{Function, Ty};
use sextant_shape::{Cause, Type};

bitflags::bitflags! {
    #[derive(Clone, Copy, Debug, Default, PartialEq)]
    pub struct Effects: u16 {
        /// It may allocate on R's heap, and so collect garbage.
        const ALLOCATES = 1;
        /// It may raise an R error, other than for want of memory.
        const RAISES = 1 << 1;
        /// It may run the handlers of a warning or an event, or finalizers.
        const RUNS_HANDLERS = 1 << 2;
        /// It evaluates R code that it is given or that it looks up.
        const EVALUATES = 1 << 3;
        /// It does so for some arguments: a promise, an active binding, an object with a method.
        const MAY_EVALUATE = 1 << 4;
        /// It may evaluate R's own functions, as for looking up a class. Those don't call the package.
        const EVALUATES_BASE = 1 << 5;
        /// It draws from R's random number generator, or reads or saves its state.
        const DRAWS = 1 << 6;
        /// A C++ exception may leave it.
        const THROWS = 1 << 7;
        /// It never returns.
        const STOPS = 1 << 8;
        /// Its result depends on the state of the process, such as the time or the files.
        const READS_STATE = 1 << 9;
        /// It calls functions that it was given earlier, so it counts as code out of view.
        const CALLS_OUT = 1 << 10;
        /// What it changes is known, but not whether it evaluates, raises or draws.
        const UNLISTED = 1 << 11;
    }
}

/// How likely it is that a call runs R code.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Evaluation {
    /// For odd values only: a conversion may warn, and a binding may be active. Nearly every routine makes such calls, so
    /// they count against an object only where that is known to be an environment or an external pointer.
    Incidental,
    /// That is what the call is for.
    Intended,
}

/// A set of arguments. Those from position 31 on count as one.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Positions(u32);

impl Positions {
    pub const ALL: Self = Self(u32::MAX);

    pub fn of(positions: &[usize]) -> Self {
        Self(positions.iter().fold(0, |mask, &position| mask | 1 << position.min(31)))
    }

    pub fn contains(self, position: usize) -> bool {
        self.0 & 1 << position.min(31) != 0
    }

    pub fn without(self, others: Self) -> Self {
        Self(self.0 & !others.0)
    }

    pub fn is_empty(self) -> bool {
        self.0 == 0
    }

    pub fn iter(self) -> impl Iterator<Item = usize> {
        (0..32).filter(move |&position| self.contains(position))
    }
}

/// What a function's result may point to.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Yields {
    /// Nothing that can be changed.
    #[default]
    Nothing,
    /// Something new that holds nothing.
    Empty,
    /// Something new that may hold the arguments.
    New,
    /// Something new that may hold what the first argument holds.
    Copy,
    /// The first argument, or its data.
    First,
    /// The first argument, or a copy of it.
    Either,
    /// Any argument, or something that one holds.
    Given,
    /// Something that the first argument holds.
    Part,
    Any,
}

/// A function's part in the life of C memory, or of a file.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Memory {
    /// Its result lasts until it is handed to the function of this spoken name.
    Until(&'static str),
    /// Its result lasts until the call from R ends.
    Transient,
    /// It releases the memory that is its first argument.
    Frees,
    /// It closes the file or the like that is its first argument.
    Closes,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Facts {
    pub operation: Operation,
    pub yields: Yields,
    pub effects: Effects,
    /// It takes or gives R objects.
    pub uses_objects: bool,
    /// The types that it takes, by the position of the argument.
    pub takes: &'static [(usize, &'static [Type])],
    /// The arguments that are functions, and that it calls before it returns.
    pub callbacks: Positions,
    /// How far it reads and writes its arrays, where its operation doesn't say.
    pub extents: Option<Extents>,
    /// The arguments that multiply to the size of what it makes.
    pub sizes: &'static [usize],
    pub memory: Option<Memory>,
    /// The position of its `printf` format.
    pub format: Option<usize>,
    /// The arguments through which it is there to write. It may read any.
    pub outputs: Positions,
    /// It may also write through any other pointer that isn't to `const`.
    pub may_write_any: bool,
    /// It may make its changes further down than the argument itself.
    pub deep: bool,
    /// The pointers that it stores may come from its other arguments.
    pub links: bool,
    /// What it may change through an argument.
    facets: Facets,
    pure: bool,
}

/// A function that changes nothing that the program can read back, and that can't fail.
pub(crate) fn inert() -> Facts {
    Facts { links: true, pure: true, ..Facts::default() }
}

/// One whose result is all that it gives.
pub(crate) fn pure(operation: Operation) -> Facts {
    Facts { operation, ..inert() }
}

/// One that knows nothing of R objects.
pub(crate) fn plain(operation: Operation, yields: Yields) -> Facts {
    Facts { operation, yields, pure: false, ..inert() }
}

/// A function of R's API on objects that allocates nothing, but may refuse them.
pub(crate) fn api(operation: Operation, yields: Yields) -> Facts {
    Facts { uses_objects: true, ..plain(operation, yields) }.with(Effects::RAISES)
}

/// One that allocates too.
pub(crate) fn allocating(operation: Operation, yields: Yields) -> Facts {
    api(operation, yields).with(Effects::ALLOCATES)
}

/// One that gives an R object from elsewhere, which may be an argument or hold one.
pub(crate) fn giving(types: &'static [Type], cause: Cause) -> Facts {
    allocating(Operation::Give(types, cause), Yields::Any)
}

pub(crate) fn stopping(operation: Operation) -> Facts {
    plain(operation, Yields::Nothing).with(Effects::STOPS)
}

impl Facts {
    pub(crate) fn with(self, effects: Effects) -> Self {
        let runs_r = effects.intersects(Effects::EVALUATES | Effects::MAY_EVALUATE | Effects::CALLS_OUT);
        Self { effects: self.effects | effects, pure: self.pure && !runs_r, ..self }
    }

    /// It is a function of R's, and may allocate and raise an error.
    pub(crate) fn of_r(self) -> Self {
        self.with(Effects::ALLOCATES | Effects::RAISES)
    }

    pub(crate) fn infallible(self) -> Self {
        Self { effects: self.effects - Effects::RAISES, ..self }
    }

    pub(crate) fn doing(self, operation: Operation) -> Self {
        Self { operation, ..self }
    }

    pub(crate) fn yielding(self, yields: Yields) -> Self {
        Self { yields, ..self }
    }

    pub(crate) fn taking(self, takes: &'static [(usize, &'static [Type])]) -> Self {
        Self { takes, ..self }
    }

    pub(crate) fn writing(self, outputs: &[usize], facets: Facets) -> Self {
        Self { outputs: Positions::of(outputs), facets, pure: false, ..self }
    }

    pub(crate) fn writing_any(self, facets: Facets) -> Self {
        Self { may_write_any: true, facets: self.facets | facets, pure: false, ..self }
    }

    pub(crate) fn deeply(self) -> Self {
        Self { deep: true, ..self }
    }

    pub(crate) fn unlinked(self) -> Self {
        Self { links: false, ..self }
    }

    pub(crate) fn calling(self, callbacks: &[usize]) -> Self {
        Self { callbacks: Positions::of(callbacks), pure: false, ..self }
    }

    pub(crate) fn spanning(self, counts: &'static [Count], least: i64, arrays: &'static [Array]) -> Self {
        Self { extents: Some(Extents { counts, least, arrays }), ..self }
    }

    pub(crate) fn sized(self, sizes: &'static [usize]) -> Self {
        Self { sizes, ..self }
    }

    pub(crate) fn owning(self, memory: Memory) -> Self {
        Self { memory: Some(memory), ..self }
    }

    pub(crate) fn formatting(self, format: usize) -> Self {
        Self { format: Some(format), ..self }
    }

    pub fn has(&self, effects: Effects) -> bool {
        self.effects.intersects(effects)
    }

    pub fn stops(&self) -> bool {
        self.has(Effects::STOPS)
    }

    /// Whether it may run R code that may call the package, handlers aside.
    pub fn runs_r(&self) -> bool {
        self.has(Effects::EVALUATES | Effects::MAY_EVALUATE)
    }

    pub fn evaluation(&self, function: &Function) -> Option<Evaluation> {
        match () {
            _ if self.has(Effects::EVALUATES) => Some(Evaluation::Intended),
            // `warning` and its kin give nothing, where a function that computes something may warn.
            _ if self.has(Effects::RUNS_HANDLERS) && function.returns == Ty::Void => Some(Evaluation::Intended),
            _ => self.has(Effects::RUNS_HANDLERS | Effects::MAY_EVALUATE).then_some(Evaluation::Incidental),
        }
    }

    pub fn calls_back(&self) -> bool {
        !self.callbacks.is_empty()
    }

    /// Whether it is C++'s `new` of one object, as allocators call it.
    pub fn is_single_new(&self) -> bool {
        self.memory == Some(Memory::Until("delete"))
    }

    /// Whether a call whose result isn't needed can be left out.
    pub fn is_pure(&self) -> bool {
        self.pure
    }

    /// Whether it may change anything through an argument.
    pub fn writes(&self) -> bool {
        self.facets != Facets::NONE && (self.may_write_any || !self.outputs.is_empty())
    }

    pub(crate) fn may_change(&self, facets: Facets) -> bool {
        self.writes() && self.facets & facets != Facets::NONE
    }

    /// The arguments in which a call counts as a write. A user's model says only where there may be one.
    pub fn seen_outputs(&self) -> impl Iterator<Item = usize> + use<> {
        let is_described = matches!(self.operation, Operation::Described(_));
        self.outputs.iter().filter(move |_| !is_described)
    }

    /// Whether it fills its first argument without reading it, as `memset` does.
    pub fn only_writes(&self, argument: usize) -> bool {
        let is_only = self.outputs == Positions::of(&[0]) && !self.may_write_any;
        argument == 0 && is_only && !self.uses_objects && !self.calls_back() && self.operation != Operation::Sort
    }

    /// Whether it changes nothing, so that it matters little on which paths it is called.
    pub fn is_quiet(&self) -> bool {
        self.facets.without(Facets::FLOATS) == Facets::NONE
            && !self.runs_r()
            && !self.calls_back()
            && !self.has(Effects::CALLS_OUT)
    }

    /// What it may change in what an argument points at.
    pub fn changes(&self, function: &Function, argument: usize) -> Facets {
        let (param, is_output) = (function.params.get(argument), self.outputs.contains(argument));
        let is_read_only = param.is_some_and(|it| it.ty != Ty::Ptr || points_at_constant(it) || is_object(it));
        let is_fixed = self.format.is_some_and(|format| argument <= format);
        if !is_output && (!self.may_write_any || is_read_only || is_fixed) {
            return Facets::NONE;
        }
        match param.and_then(|param| param.source_type.as_ref()).map(|source| source.resolved.as_str()) {
            Some("double *") => self.facets & Facets::FLOATS,
            Some("int *") => self.facets & Facets::INTEGERS,
            _ => self.facets,
        }
    }

    /// Whether a pointer at this position must be an R object, and so can't be C's `NULL`.
    pub fn needs_object(&self, position: usize) -> bool {
        use Operation::*;
        match self.operation {
            MakeHandle => position != 0,
            SetHandleField(Link::Head) => position != 1,
            TryEvaluate => position == 0,
            Inherits => false,
            SetHandleField(_) | GetAttribute | SetAttribute | SetNamed(_) | SetNames | SetClass | GetSlot | SetSlot => {
                true
            }
            CopyAttributes { .. } | CopyMostAttributes { .. } | Duplicate { .. } | Coerce | WithLength => true,
            TypeOf | Length | Extent(_) | AsScalar(_) | AsBool | AsString | Cons(_) | Chain(..) | Append => true,
            operation => operation.is_test() || !self.takes.is_empty(),
        }
    }
}
