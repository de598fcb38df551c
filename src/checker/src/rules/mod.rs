//! The list of rules. Each module has a `RULE`.

use crate::Rule;

macro_rules! rules {
    ($($folder:ident { $($rule:ident,)* })*) => {
        $(mod $folder { $(pub mod $rule;)* })*

        /// In the order of the reference page.
        pub const RULES: &[&Rule] = &[$($(&$folder::$rule::RULE,)*)*];
    };
}

rules! {
    types {
        wrong_type,
        string_kind,
        loose_guard,
        unchecked_type,
        type_switch_gap,
        callback_result,
        null_attribute,
        c_null_object,
        returned_charsxp,
        returned_c_null,
        unstable_type,
    }
    sizes {
        index_out_of_range,
        empty_input,
        length_relation,
        matrix_stride,
        names_length,
        dim_product,
        dimnames_length,
        ragged_data_frame,
        names_terminator,
        size_overflow,
        division_by_zero,
    }
    state {
        unassigned_variable,
        uninitialised_result,
        unused_allocation,
        mutated_argument,
        mutated_constant,
    }
    pointers {
        wrong_deallocator,
        missing_finalizer,
        dangling_address,
        untested_address,
        wrong_handle,
        c_null_tag,
    }
    border {
        routine_signature,
        registered_arity,
        call_arity,
        unknown_routine,
        wrong_interface,
        external_first_cell,
        external_count,
        dot_c_type,
    }
}
