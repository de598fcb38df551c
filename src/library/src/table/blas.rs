//! BLAS and the common routines of LAPACK: which arguments they write, and how far they go by their documentation.

use super::Table;
use crate::Array::{If, Matrix, Packed, Vector};
use crate::Count::{At, Fixed};
use crate::facts::{Facts, inert};
use crate::{Effects, Facets};

/// They refuse bad arguments through `xerbla`, which raises an R error.
fn writing(outputs: &[usize]) -> Facts {
    inert().writing(outputs, Facets::NUMBERS).with(Effects::RAISES)
}

pub(super) fn add(table: &mut Table) {
    vectors(table);
    matrices(table);
    lapack(table);
}

fn vectors(table: &mut Table) {
    let (once, twice) = (&[Vector(1, 0, 2)], &[Vector(1, 0, 2), Vector(3, 0, 4)]);
    table.add("dasum_ dnrm2_ idamax_", writing(&[]).spanning(&[At(0)], 1, once));
    table.add("ddot_", writing(&[]).spanning(&[At(0)], 1, twice));
    table.add("dscal_", writing(&[2]).spanning(&[At(0)], 1, &[Vector(2, 0, 3)]));
    table.add("dcopy_", writing(&[3]).spanning(&[At(0)], 1, twice));
    table.add("dswap_ drot_", writing(&[1, 3]).spanning(&[At(0)], 1, twice));
    table.add("daxpy_", writing(&[4]).spanning(&[At(0)], 1, &[Vector(2, 0, 3), Vector(4, 0, 5)]));
    table.add("dzasum_ dznrm2_ izamax_ dcabs1_", writing(&[]));
    table.add("zscal_ zdscal_", writing(&[2]));
    table.add("zcopy_", writing(&[3]));
    table.add("zswap_ zdrot_ drotm_", writing(&[1, 3]));
    table.add("zaxpy_", writing(&[4]));
    table.add("drotg_", writing(&[0, 1, 2, 3]));
}

fn matrices(table: &mut Table) {
    let product = &[
        Matrix(4, 1, 2, 5),
        If(0, b'N', &Vector(6, 2, 7), &Vector(6, 1, 7)),
        If(0, b'N', &Vector(9, 1, 10), &Vector(9, 2, 10)),
    ];
    table.add("dgemv_", writing(&[9]).spanning(&[At(1), At(2)], 1, product));
    table.add("dsymv_", writing(&[8]).spanning(&[At(1)], 1, &[Matrix(3, 1, 1, 4), Vector(5, 1, 6), Vector(8, 1, 9)]));
    table.add("dtrmv_ dtrsv_", writing(&[6]).spanning(&[At(3)], 1, &[Matrix(4, 3, 3, 5), Vector(6, 3, 7)]));
    let outer = &[Vector(3, 0, 4), Vector(5, 1, 6), Matrix(7, 0, 1, 8)];
    table.add("dger_", writing(&[7]).spanning(&[At(0), At(1)], 1, outer));
    let product = &[
        If(0, b'N', &Matrix(6, 2, 4, 7), &Matrix(6, 4, 2, 7)),
        If(1, b'N', &Matrix(8, 4, 3, 9), &Matrix(8, 3, 4, 9)),
        Matrix(11, 2, 3, 12),
    ];
    table.add("dgemm_", writing(&[11]).spanning(&[At(2), At(3), At(4)], 1, product));
    let symmetric = &[If(0, b'L', &Matrix(5, 2, 2, 6), &Matrix(5, 3, 3, 6)), Matrix(7, 2, 3, 8), Matrix(10, 2, 3, 11)];
    table.add("dsymm_", writing(&[10]).spanning(&[At(2), At(3)], 1, symmetric));
    let cross = &[If(1, b'N', &Matrix(5, 2, 3, 6), &Matrix(5, 3, 2, 6)), Matrix(8, 2, 2, 9)];
    table.add("dsyrk_", writing(&[8]).spanning(&[At(2), At(3)], 1, cross));
    let triangular = &[If(0, b'L', &Matrix(7, 4, 4, 8), &Matrix(7, 5, 5, 8)), Matrix(9, 4, 5, 10)];
    table.add("dtrmm_ dtrsm_", writing(&[9]).spanning(&[At(4), At(5)], 1, triangular));

    table.add("dsyr_ dspr_ dtpmv_ dtpsv_ zher_ zhpr_ ztpmv_ ztpsv_", writing(&[5]));
    table.add("ztrmv_ ztrsv_", writing(&[6]));
    table.add("dspmv_ dtbmv_ dtbsv_ dsyr2_ dspr2_ zgeru_ zgerc_ zher2_ zhpr2_ zhpmv_ ztbmv_ ztbsv_", writing(&[7]));
    table.add("zhemv_ zherk_ zsyrk_", writing(&[8]));
    table.add("dsbmv_ zgemv_ zhbmv_ ztrmm_ ztrsm_", writing(&[9]));
    table.add("dsyr2k_ zhemm_ zsymm_ zher2k_ zsyr2k_", writing(&[10]));
    table.add("dgbmv_ zgbmv_ zgemm_", writing(&[11]));
}

fn lapack(table: &mut Table) {
    table.add("dpotrf_ dpotri_", writing(&[2, 4]).spanning(&[At(1)], 1, &[Matrix(2, 1, 1, 3)]));
    let solved = &[Matrix(3, 1, 1, 4), Matrix(5, 1, 2, 6)];
    table.add("dpotrs_", writing(&[5, 7]).spanning(&[At(1), At(2)], 1, solved));
    table.add("dposv_", writing(&[3, 5, 7]).spanning(&[At(1), At(2)], 1, solved));
    table.add("dgetrf_", writing(&[2, 4, 5]).spanning(&[At(0), At(1)], 1, &[Matrix(2, 0, 1, 3)]));
    let pivoted = &[Matrix(3, 1, 1, 4), Packed(5, At(1), Fixed(4)), Matrix(6, 1, 2, 7)];
    table.add("dgetrs_", writing(&[6, 8]).spanning(&[At(1), At(2)], 1, pivoted));
    let pivoted = &[Matrix(2, 0, 0, 3), Packed(4, At(0), Fixed(4)), Matrix(5, 0, 1, 6)];
    table.add("dgesv_", writing(&[2, 4, 5, 7]).spanning(&[At(0), At(1)], 1, pivoted));
    table.add("dtrtrs_", writing(&[7, 9]).spanning(&[At(3), At(4)], 1, &[Matrix(5, 3, 3, 6), Matrix(7, 3, 4, 8)]));

    table.add("dlacpy_", writing(&[5]));
    table.add("dtrtri_", writing(&[3, 5]));
    table.add("dgetri_", writing(&[1, 4, 6]));
    table.add("dgeqrf_", writing(&[2, 4, 5, 7]));
    table.add("dgeqp3_", writing(&[2, 4, 5, 6, 8]));
    table.add("dorgqr_", writing(&[3, 6, 8]));
    table.add("dsyev_", writing(&[3, 5, 6, 8]));
    table.add("dgels_", writing(&[4, 6, 8, 10]));
    table.add("dgesdd_", writing(&[3, 5, 6, 8, 10, 12, 13]));
    table.add("dgesvd_", writing(&[4, 6, 7, 9, 11, 13]));
}
