//! R's sorts, optimisers and other functions on arrays of numbers, and its arithmetic.

use super::Table;
use crate::Array::Packed;
use crate::Count::{At, Fixed, Given};
use crate::Operation::*;
use crate::facts::{inert, pure};
use crate::{Effects, Facets};
use sextant_shape::Op;

pub(super) fn add(table: &mut Table) {
    sorts(table);
    let fallible = inert().of_r();
    let filling = |outputs: &[usize]| fallible.writing(outputs, Facets::NUMBERS);
    table.add("Rf_setIVector", filling(&[0]).spanning(&[Given(1)], 1, &[Packed(0, Given(1), Fixed(4))]));
    table.add("Rf_setRVector", filling(&[0]).spanning(&[Given(1)], 1, &[Packed(0, Given(1), Fixed(8))]));
    table.add("R_orderVector R_orderVector1", filling(&[0]).spanning(&[Given(1)], 1, &[Packed(0, Given(1), Fixed(4))]));
    table.add("INTEGER_GET_REGION REAL_GET_REGION LOGICAL_GET_REGION COMPLEX_GET_REGION RAW_GET_REGION", filling(&[3]));
    table.add("findInterval", filling(&[6]));
    table.add("findInterval2", filling(&[7]));
    table.add("GetRNGstate", fallible.with(Effects::DRAWS).doing(Seed { loads: true, saves: false }));
    table.add("PutRNGstate", fallible.with(Effects::DRAWS).doing(Seed { loads: false, saves: true }));
    let own_seed = Seed { loads: true, saves: true };
    // It breaks ties at random.
    let largest = filling(&[3]).with(Effects::DRAWS).doing(own_seed);
    table.add("R_max_col", largest.spanning(&[At(1)], 1, &[Packed(3, At(1), Fixed(4))]));
    table.add("Rf_rmultinom", filling(&[3]).with(Effects::DRAWS | Effects::RUNS_HANDLERS));

    let optimiser = |outputs: &[usize], callbacks| filling(outputs).writing_any(Facets::NUMBERS).calling(callbacks);
    table.add("Rdqags Rdqagi", optimiser(&[], &[0]));
    table.add("vmmin", optimiser(&[1], &[3, 4]));
    table.add("nmmin", optimiser(&[1, 2], &[4]));
    table.add("cgmin", optimiser(&[1, 2], &[4, 5]));
    table.add("lbfgsb", optimiser(&[2], &[7, 8]));
    table.add("samin", optimiser(&[1], &[3]).with(Effects::DRAWS).doing(own_seed));
    table.add("fdhess", optimiser(&[], &[3]));
    table.add("optif9", optimiser(&[], &[3, 4, 5]));

    table.add("Rf_imax2 Rf_fmax2", pure(Extreme(Op::Max)));
    table.add("Rf_imin2 Rf_fmin2", pure(Extreme(Op::Min)));
    table.add("Rf_ftrunc", pure(Rounding(Op::Trunc)));
    table.add("R_IsNA R_IsNaN R_isnancpp", pure(IsMissing));
    table.add("R_finite", pure(IsFinite));
    table.add("R_pow R_pow_di", inert());
}

/// With fewer than two elements, a sort reads none.
fn sorts(table: &mut Table) {
    let sort = |outputs: &[usize]| pure(Sort).with(Effects::RAISES).writing(outputs, Facets::NUMBERS);
    table.add("R_isort Rf_iPsort", sort(&[0]).spanning(&[Given(1)], 2, &[Packed(0, Given(1), Fixed(4))]));
    table.add("R_rsort Rf_rPsort", sort(&[0]).spanning(&[Given(1)], 2, &[Packed(0, Given(1), Fixed(8))]));
    table.add("R_csort Rf_cPsort", sort(&[0]).spanning(&[Given(1)], 2, &[Packed(0, Given(1), Fixed(16))]));
    table.add("rsort_with_index", sort(&[0, 1]).spanning(&[Given(2)], 2, &[Packed(0, Given(2), Fixed(8))]));
    let with_index = &[Packed(0, Given(2), Fixed(8)), Packed(1, Given(2), Fixed(4))];
    table.add("Rf_revsort", sort(&[0, 1]).spanning(&[Given(2)], 2, with_index));
    table.add("R_qsort R_qsort_int", sort(&[0]));
    table.add("R_qsort_I R_qsort_int_I", sort(&[0, 1]));
}
