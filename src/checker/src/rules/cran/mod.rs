rules! {
    removed_api,
    non_api,
    forbidden_call,
    undeclared_function,
    outdated_c,
    declaration_mismatch,
    function_pointer_type,
    format_mismatch,
}
