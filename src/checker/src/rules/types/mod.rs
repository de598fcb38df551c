rules! {
    wrong_type,
    string_kind,
    loose_guard,
    unchecked_type,
    type_switch_gap,
    callback_result,
    null_attribute,
    call_tail,
    c_null_object,
    returned_charsxp,
    returned_c_null,
    unstable_type,
}
