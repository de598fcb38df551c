rules! {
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
