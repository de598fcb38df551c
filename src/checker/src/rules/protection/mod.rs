rules! {
    unprotected_object,
    allocating_arguments,
    unpreserved_object,
    protection_imbalance,
    protection_overflow,
}
