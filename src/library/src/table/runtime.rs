//! R's API for protection, memory, conditions and loading.

use super::Table;
use crate::Operation::*;
use crate::Yields::{Copy, Empty, First, Nothing};
use crate::facts::{allocating, api, inert, plain, pure, stopping};
use crate::{Effects, Facets, Memory};

pub(super) fn add(table: &mut Table) {
    protection(table);
    memory(table);
    conditions(table);

    table.add("R_registerRoutines", plain(RegisterRoutines, Nothing).of_r());
    table.add("R_useDynamicSymbols", pure(UseDynamicSymbols).of_r());
    table.add("R_forceSymbols", pure(ForceSymbols).of_r());
    table.add("R_RegisterCCallable", plain(RegisterCallable, Nothing).of_r());
    table.add("R_GetCCallable", plain(GetCallable, Nothing).of_r().with(Effects::EVALUATES_BASE));
}

fn protection(table: &mut Table) {
    table.add("Rf_protect", api(Protect, First).infallible());
    table.add("R_ProtectWithIndex", pure(ProtectWithIndex).writing(&[1], Facets::INTEGERS));
    table.add("R_Reprotect", pure(Reprotect));
    table.add("Rf_unprotect", pure(Unprotect));
    table.add("Rf_unprotect_ptr", pure(UnprotectObject).with(Effects::RAISES));
    table.add("R_PreserveObject Rcpp::Rcpp_precious_preserve", allocating(Preserve(0), Nothing));
    table.add(
        "R_ReleaseObject R_ReleaseFromMSet R_ReleaseMSet Rcpp::Rcpp_precious_remove",
        pure(Release).with(Effects::RAISES),
    );
    table.add("MARK_NOT_MUTABLE", api(MarkShared, Nothing));
    table.add("NAMED REFCNT", pure(CountReferences));
    table.add("NO_REFERENCES", pure(IsUnreferenced));
    table.add("MAYBE_SHARED", pure(IsShared));
    table.add("ALTREP", pure(IsAltrep));
}

fn memory(table: &mut Table) {
    // These raise an error instead of failing, but may give the null pointer for no bytes.
    let block = |is_zeroed| plain(Allocate { is_zeroed, may_fail: true }, Empty).of_r();
    let regrown = plain(Reallocate, Copy).of_r();
    table.add("R_alloc", block(false).sized(&[0, 1]).owning(Memory::Transient));
    table.add("R_allocLD", block(false).owning(Memory::Transient));
    table.add("S_alloc", block(true).sized(&[0, 1]).owning(Memory::Transient));
    table.add("S_realloc", regrown.sized(&[1, 3]).owning(Memory::Transient));
    table.add("R_malloc_gc", block(false).sized(&[0]).owning(Memory::Until("free")));
    table.add("R_calloc_gc", block(true).sized(&[0, 1]).owning(Memory::Until("free")));
    table.add("R_realloc_gc", regrown.sized(&[1]).owning(Memory::Until("free")));
    let checked = plain(Allocate { is_zeroed: true, may_fail: true }, Empty).with(Effects::RAISES);
    table.add("R_chk_calloc", checked.sized(&[0, 1]).owning(Memory::Until("R_Free")));
    table.add("R_chk_realloc", checked.doing(Reallocate).yielding(Copy).sized(&[1]).owning(Memory::Until("R_Free")));
    table.add("R_chk_free", plain(Other, Nothing).owning(Memory::Frees));
    table.add("R_chk_memcpy", plain(CopyMemory, First).writing(&[0], Facets::CONTENTS).with(Effects::RAISES));
    table.add("R_chk_memset", plain(FillMemory, First).writing(&[0], Facets::CONTENTS).with(Effects::RAISES));
}

fn conditions(table: &mut Table) {
    let raising = |operation| stopping(operation).of_r();
    table.add("Rf_error", raising(Other).formatting(0));
    table.add("Rf_errorcall", raising(Other).formatting(1));
    table.add("R_ContinueUnwind", raising(ContinueUnwind));
    table.add(
        "UNIMPLEMENTED UNIMPLEMENTED_TYPE WrongArgCount R_Suicide Rf_jump_to_toplevel VECTOR_PTR R_BadLongVector \
         R_signal_protect_error",
        raising(Other),
    );
    let handled = inert().of_r().with(Effects::RUNS_HANDLERS);
    table.add("Rf_warning", handled.formatting(0));
    table.add("Rf_warningcall Rf_warningcall_immediate", handled.formatting(1));
    table.add("R_CheckUserInterrupt", handled);
    table.add("R_gc R_ProcessEvents", handled.with(Effects::MAY_EVALUATE));
    table.add("Rf_onintr Rf_onintrNoResume", handled.doing(Interrupt).with(Effects::MAY_EVALUATE));
    table.add("Rprintf REprintf Rvprintf REvprintf", pure(Print).of_r().formatting(0));
    table.add("Rf_PrintValue", pure(Print).of_r().with(Effects::MAY_EVALUATE));
}
