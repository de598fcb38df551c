use crate::rules::observed::findings;
use crate::{Rule, Set};
use crate::faults::Fault;

const HELP: &str = "element `[i, j]` is at `i + j * nrow`";

pub const RULE: Rule = Rule {
    name: "matrix-stride",
    set: Set::Sizes,
    summary: "a matrix that is indexed with another step than its number of rows",
    docs: "\
R stores a matrix column by column. With the number of columns as the step, a square matrix gives the right answer, and
any other a wrong one or an access past the end.

It is a warning. Indexing row by row, as in `i * ncol + j`, stays inside the matrix and is a note.",
    faulty: "\
SEXP ones(SEXP x)
{
    int rows = nrows(x), columns = ncols(x);
    SEXP out = allocMatrix(INTSXP, rows, columns);
    for (int j = 0; j < columns; j++)
        for (int i = 0; i < rows; i++) INTEGER(out)[i + j * columns] = 1; //~ warning: step NCOL(x), rows NROW(x)
    return out;
}",
    mended: "\
SEXP ones(SEXP x)
{
    int rows = nrows(x), columns = ncols(x);
    SEXP out = allocMatrix(INTSXP, rows, columns);
    for (int j = 0; j < columns; j++)
        for (int i = 0; i < rows; i++) INTEGER(out)[i + j * rows] = 1;
    return out;
}",
    tests: &[r#"static double sum_of(const double *cells, int rows, int columns, int step)
{
    double sum = 0;
    for (int j = 0; j < columns; j++, cells += step)
        for (int i = 0; i < rows; i++) sum += cells[i]; //~ warning
    return sum;
}
SEXP by_pointer(SEXP x) { return ScalarReal(sum_of(REAL(x), nrows(x), ncols(x), ncols(x))); }
SEXP by_pointer_mended(SEXP x) { return ScalarReal(sum_of(REAL(x), nrows(x), ncols(x), nrows(x))); }
SEXP square(SEXP x)
{
    if (nrows(x) != ncols(x)) error("not square");
    return ScalarReal(sum_of(REAL(x), nrows(x), ncols(x), ncols(x)));
}
SEXP transposed(SEXP x)
{
    int rows = nrows(x), columns = ncols(x);
    SEXP out = allocMatrix(REALSXP, columns, rows);
    for (int i = 0; i < rows; i++)
        for (int j = 0; j < columns; j++) REAL(out)[j + i * columns] = REAL(x)[i * columns + j]; //~ note: row by row
    return out;
}"#],
    check: |subject| findings(subject, Fault::MatrixStride, HELP),
};
