rules! {
    na_index,
    na_comparison,
    wrong_na,
    undefined_cast,
    narrowed_long,
    integer_overflow,
    tested_pointer,
    rng_state,
    api_in_threads,
}
