//! What each library function does, said once for both the interpreter and the summaries of effects.

mod access;
mod allocation;
mod attributes;
pub(crate) mod blas;
mod c_library;
mod c_types;
mod cpp;
mod evaluation;
mod globals;
mod model;
mod neutral;
mod nodes;
mod predicates;
mod registration;
mod user;

pub(crate) use c_types::{dot_c_types, is_object, is_sexp, points_at_constant};
pub(crate) use globals::{RGlobal, r_global};
pub(crate) use model::{Behaviour, Model, Yields};
pub use neutral::neutral_functions;

use crate::domain::Value;
use crate::machine::Machine;
use crate::{Setting, SettingError};
use model::{Run, action, api, helper, inert, opaque, stopper, writer};
use rustc_hash::FxHashMap;
use sextant_ir::{Function, Linkage, Program, Ty};
use std::sync::LazyLock;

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
