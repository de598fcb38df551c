rules! {
    leak_on_return,
    leak_on_jump,
    forgotten_member,
    skipped_destructor,
    use_after_free,
    double_free,
    mismatched_release,
    kept_transient,
    null_pointer,
}
