rules! {
    unassigned_variable,
    uninitialised_result,
    unused_allocation,
    mutated_argument,
    mutated_constant,
}
