rules! {
    wrong_deallocator,
    missing_finalizer,
    dangling_address,
    untested_address,
    wrong_handle,
    c_null_tag,
}
