//! R's API for evaluating code, for environments, and for the other results that come from elsewhere.

use super::Table;
use crate::Operation::*;
use crate::Yields::{Any, Empty, Nothing};
use crate::facts::{allocating, api, giving, inert};
use crate::{Effects, Facets};
use sextant_shape::Cause::{Data as FromData, NotModelled, RCode, State};
use sextant_shape::Type::{self, Char, Character, Environment, Expression, List, Null, S4, Symbol};

/// An S4 object may extend an environment.
const ENVIRONMENT: &[Type] = &[Environment, S4];
const IN_FIRST: &[(usize, &[Type])] = &[(0, ENVIRONMENT)];
const IN_SECOND: &[(usize, &[Type])] = &[(1, ENVIRONMENT)];
const SYMBOL_IN: &[(usize, &[Type])] = &[(1, ENVIRONMENT), (0, &[Symbol])];
const IN_FRAME: &[(usize, &[Type])] = &[(0, ENVIRONMENT), (1, &[Symbol])];

pub(super) fn add(table: &mut Table) {
    evaluators(table);
    environments(table);
    others(table);
}

fn evaluators(table: &mut Table) {
    let evaluating = |operation| allocating(operation, Any).with(Effects::EVALUATES);
    table.add("Rf_eval", evaluating(Evaluate).taking(IN_SECOND));
    table.add("R_tryEval R_tryEvalSilent", evaluating(TryEvaluate).writing(&[2], Facets::INTEGERS).taking(IN_SECOND));
    table.add("Rf_applyClosure R_ParseEvalString R_execMethod R_execClosure Rf_eval_with_gd", evaluating(Apply));
    table.add("R_forceAndCall", evaluating(Apply).taking(&[(2, ENVIRONMENT)]));
    table.add("R_FindNamespace R_FindPackageEnv", giving(&[Environment], RCode).with(Effects::EVALUATES));
    let occasional = giving(&[], RCode).with(Effects::MAY_EVALUATE);
    table.add("R_ParseString R_S4_extends R_getClassDef_R R_DotsElt Rf_EnsureString", occasional);
    table.add("Rf_substitute", occasional.taking(&[(1, &[Environment, S4, Null])]));
    table.add("R_getVar R_getVarEx", occasional.taking(SYMBOL_IN));

    table.add("R_tryCatch", evaluating(Catch).calling(&[0, 3, 5]));
    table.add("R_tryCatchError", evaluating(Catch).calling(&[0, 2]));
    table.add("R_ToplevelExec", allocating(Catch, Any).with(Effects::MAY_EVALUATE).calling(&[0]));
    table.add("R_withCallingErrorHandler", occasional.calling(&[0, 2]));
    table.add("R_mapAttrib R_maphashC", occasional.calling(&[1]));
    table.add("R_UnwindProtect R_ExecWithCleanup", allocating(CallWithCleanup, Any).calling(&[0, 2]));
    table.add("R_ParseVector", giving(&[Null, Expression], FromData).writing(&[2], Facets::INTEGERS));
}

fn environments(table: &mut Table) {
    table.add("R_NewEnv Rf_NewEnvironment R_NewHashedEnv", allocating(NewEnvironment, Empty));
    // A binding may be active, so even a lookup can run R code.
    let lookup = allocating(LookUp, Any).with(Effects::MAY_EVALUATE);
    table.add("Rf_findVar", lookup.taking(SYMBOL_IN));
    table.add("Rf_findVarInFrame Rf_findVarInFrame3", lookup.taking(IN_FRAME));
    table.add("Rf_GetOption Rf_GetOption1 SYMVALUE", api(LookUp, Any));
    let function = giving(Type::FUNCTIONS, State).with(Effects::MAY_EVALUATE);
    table.add("Rf_findFun", function.taking(SYMBOL_IN));
    table.add("R_ActiveBindingFunction", function);
    table.add("R_GetCurrentEnv Rf_topenv Rcpp::get_Rcpp_namespace", giving(&[Environment], State));
    table.add("R_ParentEnv", giving(&[Environment], State).taking(IN_FIRST));
    table.add("ENCLOS", giving(&[], State).taking(IN_FIRST));
    table.add("R_lsInternal R_lsInternal3", giving(&[Character], FromData).taking(IN_FIRST));
    table.add("R_envSymbols", giving(&[List], State));
    table.add("R_DotsNames", giving(&[Null, Character], FromData));

    let binding = |environment| allocating(Bind(environment), Nothing).writing(&[environment], Facets::POINTERS);
    let assigning = binding(2).with(Effects::MAY_EVALUATE).taking(&[(2, ENVIRONMENT), (0, &[Symbol])]);
    table.add("Rf_defineVar Rf_setVar", assigning);
    table.add("R_MakeMissingBinding", binding(1));
    table.add("R_MakeActiveBinding", binding(2).with(Effects::MAY_EVALUATE));
    table.add("R_MakeDelayedBinding R_MakeForcedBinding", binding(3));
    table.add("R_removeVarFromFrame", api(Unbind, Nothing).writing(&[1], Facets::POINTERS));
    table.add("Rf_gsetVar", allocating(Keep, Nothing).with(Effects::MAY_EVALUATE));
    table.add("R_BindingIsLocked R_BindingIsActive", inert().of_r().taking(SYMBOL_IN));
    let locking = |environment| allocating(Lock, Nothing).writing(&[environment], Facets::POINTERS);
    table.add("R_LockBinding R_unLockBinding", locking(1).taking(SYMBOL_IN));
    table.add("R_LockEnvironment", locking(0).taking(IN_FIRST));
    table.add("SET_ENVFLAGS SET_RDEBUG SET_RSTEP SET_RTRACE", locking(0));
    table.add("R_existsVarInFrame", inert().of_r().taking(IN_FRAME));
    table.add("R_EnvironmentIsLocked", inert().of_r().taking(IN_FIRST));
}

fn others(table: &mut Table) {
    table.add(
        "INTERNAL FRAME HASHTAB PRENV R_gethash R_HashtabSEXP R_asHashtable R_mkhashtab R_WeakRefKey \
         R_WeakRefValue R_altrep_data1 R_altrep_data2 ALTREP_CLASS R_GetCurrentSrcref R_PackageEnvName \
         R_NamespaceEnvSpec R_DelayedBindingEnvironment R_DelayedBindingExpression R_DotDelayedEnvironment \
         R_DotDelayedExpression R_DotForcedExpression R_ForcedBindingExpression R_altrep_class_name \
         R_altrep_class_package R_getRegisteredNamespace R_findDotsEnv R_MakeUnwindCont R_NewPreciousMSet Rf_S3Class",
        giving(&[], State),
    );
    table.add("R_sethash", allocating(GiveBack(2), Any).writing(&[0], Facets::POINTERS));
    table.add("R_remhash R_clrhash", allocating(Other, Nothing).writing(&[0], Facets::POINTERS));
    table.add("R_maphash", giving(&[Type::Null], State).with(Effects::MAY_EVALUATE));
    table.add(
        "R_GetSrcFilename R_class R_data_class Rf_deparse1 Rf_deparse1line Rf_deparse1s",
        giving(&[Character], FromData),
    );
    table.add("Rf_type2str Rf_type2str_nowarn", giving(&[Char], FromData));
    table.add(
        "R_new_altrep R_removeTaskCallback R_new_custom_connection",
        giving(&[], NotModelled).writing_any(Facets::CONTENTS),
    );
    table.add("R_set_altrep_data1 R_set_altrep_data2", api(SetPart, Nothing).writing(&[0], Facets::POINTERS));
    table.add("R_PreserveInMSet SET_SYMVALUE", allocating(Keep, Nothing));
    table.add("Rcpp::setCurrentScope", api(Keep, Nothing).with(Effects::UNLISTED));
}
