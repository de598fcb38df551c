//! The support of C++'s own constructs, and the rest of what Rcpp's headers look up in Rcpp's library.

use super::Table;
use crate::Operation::*;
use crate::Yields::{Any, Empty, First, Nothing};
use crate::facts::{api, inert, plain, stopping};
use crate::{Effects, Facets, Memory};

pub(super) fn add(table: &mut Table) {
    let new = |may_fail, releaser| {
        let facts = plain(Allocate { is_zeroed: false, may_fail }, Empty).sized(&[0]).owning(Memory::Until(releaser));
        if may_fail { facts } else { facts.with(Effects::THROWS) }
    };
    table.add("_Znwm _ZnwmSt11align_val_t", new(false, "delete"));
    table.add("_Znam", new(false, "delete[]"));
    table.add("_ZnwmRKSt9nothrow_t", new(true, "delete"));
    table.add("_ZnamRKSt9nothrow_t", new(true, "delete[]"));
    table.add(
        "_ZdlPv _ZdaPv _ZdlPvm _ZdaPvm _ZdlPvSt11align_val_t _ZdlPvmSt11align_val_t _ZdlPvRKSt9nothrow_t",
        plain(Other, Nothing).owning(Memory::Frees),
    );
    table.add("__cxa_allocate_exception", plain(AllocateException, Empty));
    table.add("__cxa_throw", stopping(Throw).with(Effects::THROWS));
    table.add("__cxa_rethrow __cxa_bad_cast __cxa_bad_typeid", stopping(Other).with(Effects::THROWS));
    table.add("__cxa_pure_virtual __cxa_call_unexpected", stopping(Other));
    table.add("__cxa_begin_catch __cxa_get_exception_ptr", plain(BeginCatch, Any));
    table.add(
        "__cxa_end_catch __cxa_free_exception __cxa_guard_abort __cxa_atexit __cxa_thread_atexit __gxx_personality_v0",
        inert(),
    );
    table.add("__dynamic_cast", inert().doing(Find).yielding(First));
    table.add("__cxa_guard_acquire", plain(AcquireGuard, Nothing));
    table.add("__cxa_guard_release", plain(ReleaseGuard, Nothing));

    let seed = |loads: bool| inert().of_r().with(Effects::DRAWS).doing(Seed { loads, saves: !loads });
    table.add("Rcpp::enterRNGScope", seed(true));
    table.add("Rcpp::exitRNGScope", seed(false));
    table.add("Rcpp::type2name Rcpp::short_file_name Rcpp::mktime00", inert().of_r());
    // Those that keep state look Rcpp's namespace up through R.
    let stateful = inert().of_r().with(Effects::EVALUATES_BASE);
    table.add(
        "Rcpp::beginSuspendRNGSynchronization Rcpp::endSuspendRNGSynchronization Rcpp::get_string_buffer \
         Rcpp::Rcpp_cout_get Rcpp::Rcpp_cerr_get Rcpp::error_occured Rcpp::reset_current_error",
        stateful,
    );
    table.add("Rcpp::gmtime_", inert().writing(&[1], Facets::NUMBERS).yielding(Any));
    table.add("Rcpp::getCurrentScope", stateful.yielding(Any));
    table.add("Rcpp::get_cache", api(Scratch, Any).of_r().with(Effects::EVALUATES_BASE));
}
