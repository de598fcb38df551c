//! Evaluating R code, environments, and the rest of the API whose results come from elsewhere.

use super::Yields::{Any, Empty};
use super::cpp::evaluate_known_call;
use super::{Model, Table, action, api, opaque};
use crate::domain::{Facets, Value};
use crate::machine::Machine;
use sextant_ir::Ty;
use sextant_shape::Cause::{Data, NotModelled, RCode, State};
use sextant_shape::Type::{self, *};

pub(super) fn add(table: &mut Table) {
    table.add(
        "Rf_applyClosure R_forceAndCall R_ParseEvalString R_ParseString Rf_substitute \
         R_S4_extends R_getClassDef_R R_DotsElt R_getVar R_getVarEx Rf_EnsureString R_execMethod R_execClosure",
        opaque(&[], RCode).running_r(),
    );
    table.add("Rf_eval", api(Any, evaluate).running_r());
    // These give the null pointer after an error.
    table.add("R_tryEval R_tryEvalSilent", api(Any, try_eval).changing(2, Facets::INTEGERS).running_r());
    table.add(
        "R_tryCatch R_tryCatchError R_withCallingErrorHandler R_mapAttrib R_maphashC",
        opaque(&[], RCode).calling_back().running_r(),
    );
    table.add("R_ToplevelExec", opaque(&[], Data).calling_back().running_r());
    table.add("R_UnwindProtect R_ExecWithCleanup", api(Any, protected_call).calling_back());
    table.add("R_ParseVector", opaque(&[Null, Expression], Data).changing(2, Facets::INTEGERS));

    table.add(
        "R_NewEnv Rf_NewEnvironment R_NewHashedEnv",
        api(Empty, |m, a| {
            a.iter().for_each(|argument| m.escape(argument));
            m.new_of_type(Environment, &[])
        }),
    );
    table.add(
        "Rf_GetOption Rf_GetOption1 SYMVALUE INTERNAL FRAME HASHTAB PRENV R_gethash R_sethash \
         R_maphash R_HashtabSEXP R_asHashtable R_mkhashtab R_WeakRefKey R_WeakRefValue R_altrep_data1 R_altrep_data2 ALTREP_CLASS \
         R_GetCurrentSrcref R_PackageEnvName R_NamespaceEnvSpec R_DelayedBindingEnvironment R_DelayedBindingExpression R_DotDelayedEnvironment \
         R_DotDelayedExpression R_DotForcedExpression R_ForcedBindingExpression R_altrep_class_name R_altrep_class_package \
         R_getRegisteredNamespace R_findDotsEnv R_MakeUnwindCont R_NewPreciousMSet Rf_S3Class ENCLOS",
        opaque(&[], State),
    );
    // A binding may be active, so even a lookup can run R code.
    table.add("Rf_findVar Rf_findVarInFrame Rf_findVarInFrame3", opaque(&[], State).running_r());
    table.add("Rf_findFun R_ActiveBindingFunction", opaque(Type::FUNCTIONS, State).running_r());
    table.add("R_ParentEnv R_GetCurrentEnv Rf_topenv", opaque(&[Environment], State));
    table.add("R_FindNamespace R_FindPackageEnv", opaque(&[Environment], RCode).running_r());
    table.add(
        "R_lsInternal R_lsInternal3 R_GetSrcFilename R_class R_data_class Rf_deparse1 Rf_deparse1line Rf_deparse1s",
        opaque(&[Character], Data),
    );
    table.add("R_DotsNames R_getAttribNames", opaque(&[Null, Character], Data));
    table.add("R_envSymbols", opaque(&[List], State));
    table.add("R_getAttributes", opaque(&[Null, List], Data));
    table.add("Rf_VectorToPairList", opaque(&[Null, Pairlist], NotModelled));
    table.add("Rf_type2str Rf_type2str_nowarn", opaque(&[Char], Data));
    table.add("R_MakeWeakRef R_MakeWeakRefC", opaque(&[WeakRef], Data));
    table.add(
        "R_new_altrep Rf_asS4 R_removeTaskCallback R_new_custom_connection",
        opaque(&[], NotModelled).changing(1, Facets::CONTENTS),
    );
    table.add("Rf_GetMatrixDimnames", Model { facets: Facets::POINTERS, targets: 0b11110, ..opaque(&[], Data) });

    table.add(
        "Rf_defineVar Rf_setVar",
        action(|m, a| {
            note_roles(m, "Rf_defineVar", a);
            bind(m, a, 2);
        }),
    );
    table.add("R_MakeMissingBinding", action(|m, a| bind(m, a, 1)));
    table.add("R_MakeActiveBinding", action(|m, a| bind(m, a, 2)));
    table.add("R_MakeDelayedBinding R_MakeForcedBinding", action(|m, a| bind(m, a, 3)));
    table.add("R_removeVarFromFrame", action(|m, a| m.note_bindings_changed(&a[1])));
    // They keep what they are given, where R code or a later call can find it.
    table.add(
        "Rf_gsetVar R_set_altrep_data1 R_set_altrep_data2 \
         R_RegisterFinalizer R_RegisterFinalizerEx R_PreserveInMSet SET_SYMVALUE",
        action(keep),
    );
}

fn keep(machine: &mut Machine, arguments: &[Value]) {
    arguments.iter().for_each(|argument| machine.escape(argument));
}

fn evaluate(machine: &mut Machine, arguments: &[Value]) -> Value {
    note_roles(machine, "Rf_eval", arguments);
    let why = machine.why(RCode, "it comes from R code, through eval");
    let is_by_library = machine.code.program.is_from_library(machine.site.function);
    is_by_library.then(|| evaluate_known_call(machine, &arguments[0], why)).flatten().unwrap_or_else(|| {
        keep(machine, &arguments[..2]);
        machine.run_r_code(why);
        machine.outsider_with(&[], why)
    })
}

fn bind(machine: &mut Machine, arguments: &[Value], environment: usize) {
    machine.note_bindings_changed(&arguments[environment]);
    keep(machine, arguments);
}

fn try_eval(machine: &mut Machine, arguments: &[Value]) -> Value {
    note_roles(machine, "R_tryEval", arguments);
    keep(machine, &arguments[..2]);
    let why = machine.why(RCode, "it comes from R code, through R_tryEval");
    machine.forget_through(&arguments[2], Facets::INTEGERS, Facets::NONE, why);
    machine.run_r_code(why);
    Value::unknown(why)
}

/// If the first function returns, the second is called, and the first one's result is the result.
fn protected_call(machine: &mut Machine, arguments: &[Value]) -> Value {
    let result = machine.call(&arguments[0], &arguments[1..2], Ty::Ptr);
    if machine.state.path != false.into() {
        let no_jump = machine.int(0);
        machine.call(&arguments[2], &[arguments[3].clone(), no_jump], Ty::Void);
    }
    result
}

/// Notes which arguments of a function are environments and symbols.
pub(super) fn note_roles(machine: &mut Machine, function: &str, arguments: &[Value]) {
    let (environment, symbol) = match function {
        "Rf_eval" | "R_tryEval" | "R_tryEvalSilent" | "Rf_substitute" => (1, None),
        "R_forceAndCall" => (2, None),
        "Rf_findVar" | "Rf_findFun" | "R_getVar" | "R_getVarEx" | "R_BindingIsLocked" | "R_BindingIsActive"
        | "R_LockBinding" | "R_unLockBinding" => (1, Some(0)),
        "Rf_findVarInFrame" | "Rf_findVarInFrame3" | "R_existsVarInFrame" => (0, Some(1)),
        "Rf_defineVar" | "Rf_setVar" => (2, Some(0)),
        "ENCLOS" | "R_ParentEnv" | "R_lsInternal" | "R_lsInternal3" | "R_LockEnvironment" | "R_EnvironmentIsLocked" => {
            (0, None)
        }
        _ => return,
    };
    for (position, ty) in [(Some(environment), Environment), (symbol, Symbol)] {
        position
            .and_then(|position| arguments.get(position))
            .into_iter()
            .for_each(|argument| machine.note_used_as(argument, &[ty]));
    }
}
