rules! {
    routine_signature,
    registered_arity,
    call_arity,
    unknown_routine,
    wrong_interface,
    external_first_cell,
    external_count,
    dot_c_type,
}
