//! What each library function does, said once for both the interpreter and the summaries of effects.

mod access;
mod allocation;
mod attributes;
pub(crate) mod blas;
mod c_library;
mod cpp;
mod evaluation;
mod globals;
mod neutral;
mod nodes;
mod predicates;
mod registration;
mod user;

pub(crate) use globals::{RGlobal, r_global};
pub use neutral::neutral_functions;

use crate::domain::{Facets, Value};
use crate::machine::Machine;
use crate::{Setting, SettingError, UserModel};
use rustc_hash::FxHashMap;
use sextant_ir::{Function, Linkage, Param, Program, Ty};
use sextant_shape::{Cause, Type};
use smallvec::SmallVec;
use std::sync::LazyLock;

/// No model reads more arguments than this, so a call with too few is padded to it.
const MAX_ARGUMENTS: usize = 8;

type Run = fn(&mut Machine, &[Value]) -> Value;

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
    facets: Facets,
    targets: u32,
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
    pure: bool,
}

/// A function of R's API on objects.
fn api(yields: Yields, run: Run) -> Model {
    Model { uses_objects: true, pure: false, ..helper(yields, run) }
}

/// A function of R's API on objects that returns nothing.
fn action(act: fn(&mut Machine, &[Value])) -> Model {
    Model { behaviour: Behaviour::Act(act), uses_objects: true, pure: false, ..inert() }
}

/// A function that knows nothing of R objects.
fn helper(yields: Yields, run: Run) -> Model {
    Model { behaviour: Behaviour::Run(run), yields, pure: false, ..inert() }
}

/// A function with no effect on anything that is followed.
fn inert() -> Model {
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
fn stopper() -> Model {
    Model { behaviour: Behaviour::Stops, pure: false, ..inert() }
}

/// A function that returns an R object from elsewhere, which may be an argument or hold one.
fn opaque(types: &'static [Type], cause: Cause) -> Model {
    Model {
        behaviour: Behaviour::Opaque(types, cause),
        yields: Yields::Any,
        uses_objects: true,
        pure: false,
        ..inert()
    }
}

/// A function that writes through any pointer that isn't to `const`.
fn writer(facets: Facets) -> Model {
    Model { facets, targets: u32::MAX, pure: false, ..inert() }
}

impl Model {
    fn changing(self, argument: u32, facets: Facets) -> Model {
        Model { facets, targets: 1 << argument, pure: false, ..self }
    }

    fn yielding(self, yields: Yields) -> Model {
        Model { yields, ..self }
    }

    fn running_r(self) -> Model {
        Model { runs_r: true, pure: false, ..self }
    }

    fn calling_back(self) -> Model {
        Model { calls_back: true, pure: false, ..self }
    }

    fn throwing(self) -> Model {
        Model { throws: true, ..self }
    }

    fn deeply(self) -> Model {
        Model { deep: true, ..self }
    }

    fn pure(self) -> Model {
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

/// A library function's name as it is written in C.
pub(crate) fn spoken_name(symbol: &str) -> &str {
    const MACROS: &[(&str, &str)] = &[
        ("R_chk_calloc", "R_Calloc"),
        ("R_chk_realloc", "R_Realloc"),
        ("R_chk_free", "R_Free"),
        ("_Znwm", "new"),
        ("_Znam", "new[]"),
        ("_ZdlPv", "delete"),
        ("_ZdlPvm", "delete"),
        ("_ZdaPv", "delete[]"),
        ("_ZdaPvm", "delete[]"),
    ];
    if let Some(known) = MACROS.iter().find(|known| known.0 == symbol) {
        return known.1;
    }
    let name = ["Rf_", "llvm.", "__isoc99_"].iter().find_map(|prefix| symbol.strip_prefix(prefix)).unwrap_or(symbol);
    name.split('.').next().unwrap_or(name)
}

pub(crate) fn points_at_constant(param: &Param) -> bool {
    param
        .source_type
        .as_ref()
        .is_some_and(|source| source.written.starts_with("const ") && source.written.matches('*').count() == 1)
}

/// The R types that `.C` passes as a parameter's C type.
pub(crate) fn dot_c_types(param: &Param) -> Option<&'static [Type]> {
    Some(match param.source_type.as_ref()?.resolved.as_str() {
        "double *" | "float *" => &[Type::Double],
        "int *" | "unsigned int *" => &[Type::Integer, Type::Logical],
        "char **" => &[Type::Character],
        "unsigned char *" | "char *" => &[Type::Raw],
        _ if param.source_type.as_ref()?.written.contains("Rcomplex") => &[Type::Complex],
        _ => return None,
    })
}

pub(crate) fn is_object(param: &Param) -> bool {
    param.source_type.as_ref().is_some_and(|source| source.resolved == "struct SEXPREC *")
}

#[derive(Default)]
struct Table(FxHashMap<&'static str, Model>);

impl Table {
    /// Gives one model to each of some names, which white space separates.
    fn add(&mut self, names: &'static str, model: Model) {
        for name in names.split_whitespace() {
            let earlier = self.0.insert(name, model.clone());
            debug_assert!(earlier.is_none(), "{name} has two models");
        }
    }
}

static TABLE: LazyLock<Table> = LazyLock::new(|| {
    let mut table = Table::default();
    let parts = [
        access::add,
        allocation::add,
        attributes::add,
        c_library::add,
        evaluation::add,
        nodes::add,
        predicates::add,
        registration::add,
        cpp::add,
        neutral::add,
    ];
    parts.into_iter().for_each(|add| add(&mut table));
    table
});

impl Machine {
    /// Calls a function of R's API whose model has code of its own.
    fn call_api(&mut self, name: &str, arguments: &[Value]) -> Value {
        TABLE.0[name].run(self, &Function::declaration(name.into(), Ty::Ptr), arguments)
    }
}

pub(crate) fn built_in(name: &str) -> Option<Model> {
    TABLE.0.get(name).cloned().or_else(|| neutral::by_family(name))
}

/// Whether a function of R's API or of the C library has a model, or is marked as having no effect on shapes.
pub fn is_modelled(name: &str) -> bool {
    built_in(name).is_some()
}

/// Whether the model of a library function says something about R objects: what it returns, tests or changes.
pub fn has_shape_effect(name: &str) -> bool {
    built_in(name).is_some_and(|model| model.uses_objects && !matches!(model.behaviour, Behaviour::Opaque([], _)))
}

/// Whether a library function may run R code, or call the program's own functions.
pub fn may_call_out(name: &str) -> bool {
    built_in(name).is_none_or(|model| model.runs_r || model.calls_back || model.calls_out)
}

pub(crate) fn of_user(name: &str, setting: &Setting) -> Option<Model> {
    user::checked(name, setting.models.get(name)?).ok()
}

fn for_function(program: &Program, function: &Function, setting: &Setting) -> Option<Model> {
    if function.is_mangled() {
        let forwarded = || built_in(&cpp::forwarded_callable(program, function)?);
        if let Some(model) = cpp::by_name(function).or_else(forwarded) {
            return Some(model);
        }
    }
    // The program's own definition is what runs, whatever its name.
    if function.body.is_some() && function.linkage != Linkage::InlineCopy {
        return None;
    }
    if let Some(model) = of_user(&function.name, setting) {
        return Some(model);
    }
    if let Some(intrinsic) = function.name.strip_prefix("llvm.") {
        return Some(c_library::intrinsic(intrinsic, function));
    }
    // A name that ends as Fortran's do is C after all if it takes R objects.
    let is_c = function.name.ends_with('_')
        && !function.is_mangled()
        && (function.params.iter().any(is_object) || function.returns == Ty::Ptr);
    let only_numbers = || (function.body.is_none() && c_library::is_numerical(function)).then(inert);
    built_in(&function.name).filter(|model| !is_c && !model.calls_out).or_else(only_numbers)
}

pub(crate) fn for_program(program: &Program, setting: &Setting) -> Result<Vec<Option<Model>>, SettingError> {
    setting.models.iter().try_for_each(|(name, model)| user::checked(name, model).map(drop))?;
    Ok(program.functions.iter().map(|function| for_function(program, function, setting)).collect())
}
