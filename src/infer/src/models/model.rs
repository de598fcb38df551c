//! A model of one function: how it is built, what it tells the summaries, and how it is run.

use super::{blas, evaluation, is_object, points_at_constant, spoken_name, user};
use crate::UserModel;
use crate::domain::{Facets, Value};
use crate::machine::Machine;
use sextant_ir::{Function, Ty};
use sextant_shape::{Cause, Type};
use smallvec::SmallVec;

/// No model reads more arguments than this, so a call with too few is padded to it.
const MAX_ARGUMENTS: usize = 8;

pub(super) type Run = fn(&mut Machine, &[Value]) -> Value;

#[derive(Clone)]
pub(crate) enum Behaviour {
    /// It never returns.
    Stops,
    /// Its result isn't followed. An R object has one of these types, or any if there are none.
    Opaque(&'static [Type], Cause),
    Run(Run),
    /// It returns nothing.
    Act(fn(&mut Machine, &[Value])),
    User(UserModel),
}

/// What a function's result may point to.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Yields {
    /// Nothing that can be changed.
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

#[derive(Clone)]
pub(crate) struct Model {
    pub behaviour: Behaviour,
    pub yields: Yields,
    /// What it may change in the arguments that `targets` has a bit for.
    pub(super) facets: Facets,
    pub(super) targets: u32,
    pub uses_objects: bool,
    pub runs_r: bool,
    /// It calls the functions that it is given.
    pub calls_back: bool,
    /// It calls functions that it was given earlier, so it counts as code out of view.
    pub calls_out: bool,
    /// It may make its changes further down than the argument itself.
    pub deep: bool,
    /// A C++ exception may leave it.
    pub throws: bool,
    /// The pointers that it stores may come from its other arguments.
    pub links: bool,
    pub(super) pure: bool,
}

/// A function of R's API on objects.
pub(super) fn api(yields: Yields, run: Run) -> Model {
    Model { uses_objects: true, pure: false, ..helper(yields, run) }
}

/// A function of R's API on objects that returns nothing.
pub(super) fn action(act: fn(&mut Machine, &[Value])) -> Model {
    Model { behaviour: Behaviour::Act(act), uses_objects: true, pure: false, ..inert() }
}

/// A function that knows nothing of R objects.
pub(super) fn helper(yields: Yields, run: Run) -> Model {
    Model { behaviour: Behaviour::Run(run), yields, pure: false, ..inert() }
}

/// A function with no effect on anything that is followed.
pub(super) fn inert() -> Model {
    let behaviour = Behaviour::Opaque(&[], Cause::Data);
    Model {
        behaviour,
        yields: Yields::Nothing,
        facets: Facets::NONE,
        targets: 0,
        uses_objects: false,
        runs_r: false,
        calls_back: false,
        calls_out: false,
        deep: false,
        throws: false,
        links: true,
        pure: true,
    }
}

/// A function that never returns.
pub(super) fn stopper() -> Model {
    Model { behaviour: Behaviour::Stops, pure: false, ..inert() }
}

/// A function that returns an R object from elsewhere, which may be an argument or hold one.
pub(super) fn opaque(types: &'static [Type], cause: Cause) -> Model {
    Model {
        behaviour: Behaviour::Opaque(types, cause),
        yields: Yields::Any,
        uses_objects: true,
        pure: false,
        ..inert()
    }
}

/// A function that writes through any pointer that isn't to `const`.
pub(super) fn writer(facets: Facets) -> Model {
    Model { facets, targets: u32::MAX, pure: false, ..inert() }
}

impl Model {
    pub(super) fn changing(self, argument: u32, facets: Facets) -> Model {
        Model { facets, targets: 1 << argument, pure: false, ..self }
    }

    pub(super) fn yielding(self, yields: Yields) -> Model {
        Model { yields, ..self }
    }

    pub(super) fn running_r(self) -> Model {
        Model { runs_r: true, pure: false, ..self }
    }

    pub(super) fn calling_back(self) -> Model {
        Model { calls_back: true, pure: false, ..self }
    }

    pub(super) fn throwing(self) -> Model {
        Model { throws: true, ..self }
    }

    pub(super) fn deeply(self) -> Model {
        Model { deep: true, ..self }
    }

    pub(super) fn pure(self) -> Model {
        Model { pure: true, ..self }
    }

    /// Whether a call whose result isn't needed can be left out.
    pub fn is_pure(&self) -> bool {
        self.pure
    }

    /// Whether it fills its first argument without reading it, as `memset` does.
    pub fn only_writes(&self, argument: usize) -> bool {
        argument == 0 && self.targets == 1 && !self.uses_objects && !self.calls_back
    }

    /// Whether it changes nothing, so that it matters little on which paths it is called.
    pub fn is_quiet(&self) -> bool {
        self.facets.without(Facets::FLOATS) == Facets::NONE && !self.runs_r && !self.calls_back
    }

    /// What it may change in what an argument points at.
    pub fn changes(&self, function: &Function, argument: usize) -> Facets {
        let param = function.params.get(argument);
        match param.and_then(|param| param.source_type.as_ref()).map(|source| source.resolved.as_str()) {
            _ if self.targets & 1 << argument.min(31) == 0 => Facets::NONE,
            _ if self.targets != u32::MAX => self.facets,
            _ if param.is_some_and(|param| param.ty != Ty::Ptr || points_at_constant(param) || is_object(param)) => {
                Facets::NONE
            }
            Some("double *") => self.facets & Facets::FLOATS,
            Some("int *") => self.facets & Facets::INTEGERS,
            _ => self.facets,
        }
    }

    pub fn run(&self, machine: &mut Machine, function: &Function, arguments: &[Value]) -> Value {
        let mut padded: SmallVec<[Value; MAX_ARGUMENTS]> = arguments.into();
        padded.resize(arguments.len().max(MAX_ARGUMENTS), Value::Nothing);
        match &self.behaviour {
            Behaviour::Stops => {
                machine.assume(false.into());
                Value::Nothing
            }
            Behaviour::Run(run) => run(machine, &padded),
            Behaviour::Act(act) => {
                act(machine, &padded);
                Value::Nothing
            }
            Behaviour::User(model) => user::run(model, machine, function, &padded),
            &Behaviour::Opaque(types, cause) => self.run_opaque(machine, function, arguments, types, cause),
        }
    }

    fn run_opaque(
        &self,
        machine: &mut Machine,
        function: &Function,
        arguments: &[Value],
        types: &[Type],
        cause: Cause,
    ) -> Value {
        let text = match cause {
            Cause::RCode => "it comes from R code, through {}",
            Cause::NotModelled => "it comes from {}, whose result isn't modelled",
            _ => "it comes from {}",
        };
        if machine.with_contracts {
            blas::note_extents(machine, &function.name, arguments);
            evaluation::note_roles(machine, &function.name, arguments);
            machine.note_handed(arguments);
        }
        let why = machine.why_about(cause, text, Some(spoken_name(function.source_name()).into()));
        for (index, argument) in arguments.iter().enumerate() {
            if self.yields == Yields::Any {
                machine.escape(argument);
            }
            let facets = self.changes(function, index);
            if facets != Facets::NONE {
                machine.forget_through(argument, facets, if self.deep { facets } else { Facets::NONE }, why);
            }
        }
        if self.calls_back {
            machine.call_back(arguments, why);
        }
        if self.runs_r {
            machine.run_r_code(why);
        }
        match (self.yields, arguments.first()) {
            (Yields::First, Some(first)) => {
                let (inside, null) = (machine.somewhere_in(first), machine.int(0));
                machine.either(&inside, &null)
            }
            _ if self.uses_objects && function.returns == Ty::Ptr && self.yields != Yields::Nothing => {
                machine.outsider_with(types, why)
            }
            _ => Value::unknown(why),
        }
    }
}
