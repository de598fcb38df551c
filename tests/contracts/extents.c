/* How far vectors are read and written. */
#define USE_FC_LEN_T
#include <R.h>
#include <R_ext/BLAS.h>
#include <Rinternals.h>
#include <string.h>

// boundary: x = double(40), y = double(n)
// > x: assumes double; vector
// > y: assumes double; vector; extent length(x)
// > requires length(x) == 0 || length(y) >= length(x)
SEXP side_by_side(SEXP x, SEXP y)
{
    double sum = 0;
    for (int i = 0; i < LENGTH(x); i++)
        sum += REAL(x)[i] * REAL(y)[i];
    return ScalarReal(sum);
}

// boundary: x = double(40), y = double(n)
// > x: assumes double; vector
// > y: assumes double; vector; extent 2 * length(x) - 1
// > requires length(x) == 0 || length(y) >= 2 * length(x) - 1
SEXP every_other(SEXP x, SEXP y)
{
    double sum = 0;
    for (int i = 0; i < LENGTH(x); i++)
        sum += REAL(x)[i] * REAL(y)[2 * i];
    return ScalarReal(sum);
}

// boundary: x = double(n), count = 41L
// > x: assumes double; vector; extent 3 * ((as.integer(count[[1]]) + 2) %/% 3) - 2
// > count: coerces to integer; scalar
// > requires !typeof(count) %in% c("logical", "integer", "double", "complex", "character", "raw") || length(count) == 0 || is.na(as.integer(count[[1]])) || (as.integer(count[[1]]) + 2) %/% 3 <= 0 || length(x) >= 3 * ((as.integer(count[[1]]) + 2) %/% 3) - 2
SEXP stepping(SEXP x, SEXP count)
{
    double sum = 0;
    for (int i = 0, end = asInteger(count); i < end; i += 3)
        sum += REAL(x)[i];
    return ScalarReal(sum);
}

// boundary: x = double(n), count = 40L
// > x: assumes double; vector; extent as.integer(count[[1]]) + 2
// > count: coerces to integer; scalar
// > requires !typeof(count) %in% c("logical", "integer", "double", "complex", "character", "raw") || length(count) == 0 || is.na(as.integer(count[[1]])) || as.integer(count[[1]]) <= 0 || length(x) >= as.integer(count[[1]]) + 2
SEXP looking_ahead(SEXP x, SEXP count)
{
    double sum = 0;
    for (int i = 1, last = asInteger(count); i <= last; i++)
        sum += REAL(x)[i + 1];
    return ScalarReal(sum);
}

// boundary: x = double(40), y = double(n)
// > x: any
// > y: assumes double; vector; extent length(x)
// > requires typeof(y) == "double"
// > requires length(x) == 0 || length(y) >= length(x)
SEXP incrementing(SEXP x, SEXP y)
{
    double sum = 0, *from = REAL(y);
    for (int i = 0; i < LENGTH(x); i++)
        sum += *from++;
    return ScalarReal(sum);
}

// boundary: x = double(n), count = 40L
// > x: assumes double; vector; extent as.integer(count[[1]])
// > count: coerces to integer; scalar
// > requires typeof(x) == "double"
// > requires !typeof(count) %in% c("logical", "integer", "double", "complex", "character", "raw") || length(count) == 0 || is.na(as.integer(count[[1]])) || as.integer(count[[1]]) <= 0 || length(x) >= as.integer(count[[1]])
SEXP up_to_a_pointer(SEXP x, SEXP count)
{
    double sum = 0;
    for (double *at = REAL(x), *end = at + asInteger(count); at < end; at++)
        sum += *at;
    return ScalarReal(sum);
}

// boundary: x = double(40), y = double(n)
// > x: any
// > y: assumes double; vector; extent length(x)
// > requires length(x) == 0 || length(y) >= length(x)
SEXP counting_down(SEXP x, SEXP y)
{
    double sum = 0;
    for (int i = LENGTH(x) - 1; i >= 0; i--)
        sum += REAL(y)[i];
    return ScalarReal(sum);
}

// boundary: x = double(40), y = double(n)
// > x: any
// > y: assumes double; vector; extent length(x)
// > requires typeof(y) == "double"
// > requires length(x) == 0 || length(y) >= length(x)
SEXP until_none_is_left(SEXP x, SEXP y)
{
    double sum = 0, *from = REAL(y);
    for (int left = LENGTH(x); left--;)
        sum += *from++;
    return ScalarReal(sum);
}

// boundary: x = double(40), out = double(n)
// > x: assumes double; vector
// > out: assumes double; vector; extent length(x)
// > requires length(x) == 0 || length(out) >= length(x)
// > mutates out
SEXP writing(SEXP x, SEXP out)
{
    for (int i = 0; i < LENGTH(x); i++)
        REAL(out)[i] = REAL(x)[i];
    return R_NilValue;
}

// boundary: x = double(n)
// > x: assumes double; vector; extent 30
// > requires typeof(x) == "double"
// > requires length(x) >= 30
SEXP fixed_position(SEXP x)
{
    return ScalarReal(REAL(x)[29]);
}

// boundary: x = double(40), y = double(n)
// > x: any
// > y: assumes double; vector; extent length(x)
// > requires typeof(y) == "double"
// > requires length(x) == 0 || length(y) >= length(x)
// > lengths length(x) == length(.result)
SEXP copying(SEXP x, SEXP y)
{
    SEXP copy = allocVector(REALSXP, XLENGTH(x));
    memcpy(REAL(copy), REAL(y), XLENGTH(x) * sizeof(double));
    return copy;
}

// boundary: x = double(40), y = double(n)
// > x: assumes double; vector
// > y: assumes double; vector; extent 2 * length(x) - 1
// > requires typeof(x) == "double"
// > requires typeof(y) == "double"
// > requires length(x) == 0 || length(y) >= 2 * length(x) - 1
SEXP dot_product(SEXP x, SEXP y)
{
    int count = LENGTH(x), one = 1, two = 2;
    return ScalarReal(F77_CALL(ddot)(&count, REAL(x), &one, REAL(y), &two));
}

// boundary: a = matrix(1, 3, 40), x = rep(1, n)
// > a: assumes double; matrix; extent NROW(a) * NCOL(a)
// > x: assumes double; vector; extent NCOL(a)
// > requires typeof(a) == "double"
// > requires typeof(x) == "double"
// > requires NROW(a) == 0 || NCOL(a) == 0 || length(x) >= NCOL(a)
// > lengths NROW(a) == length(.result)
SEXP matrix_times_vector(SEXP a, SEXP x)
{
    int rows = nrows(a), columns = ncols(a), step = 1;
    double one = 1, zero = 0;
    SEXP y = PROTECT(allocVector(REALSXP, rows));
    F77_CALL(dgemv)("N", &rows, &columns, &one, REAL(a), &rows, REAL(x), &step, &zero, REAL(y), &step FCONE);
    UNPROTECT(1);
    return y;
}

// boundary: a = matrix(0, 5, 8), b = double(n)
// > a: matrix
// > b: assumes double; vector; extent NROW(a) * NCOL(a)
// > requires NROW(a) == 0 || NCOL(a) == 0 || length(b) >= NROW(a) * NCOL(a)
SEXP cell_by_cell(SEXP a, SEXP b)
{
    int rows = nrows(a), columns = ncols(a);
    double sum = 0;
    for (int j = 0; j < columns; j++)
        for (int i = 0; i < rows; i++)
            sum += REAL(b)[i + j * rows];
    return ScalarReal(sum);
}

// boundary: a = double(n), order = 7L
// > a: assumes double; vector; extent as.integer(order[[1]]) * as.integer(order[[1]])
// > order: coerces to integer; scalar
// > requires !typeof(order) %in% c("logical", "integer", "double", "complex", "character", "raw") || length(order) == 0 || is.na(as.integer(order[[1]])) || as.integer(order[[1]]) <= 0 || length(a) >= as.integer(order[[1]]) * as.integer(order[[1]])
SEXP diagonal(SEXP a, SEXP order)
{
    double sum = 0;
    for (int i = 0, size = asInteger(order); i < size; i++)
        sum += REAL(a)[i * size + i];
    return ScalarReal(sum);
}

// boundary: pair = list(double(40), double(n))
// > pair: assumes list|expression; vector; extent 2
// >   pair[[1]]: any
// >   pair[[2]]: assumes double; vector; extent length(pair[[1]])
// > requires typeof(pair) %in% c("list", "expression")
// > requires length(pair) >= 2
// > requires length(pair[[1]]) == 0 || length(pair[[2]]) >= length(pair[[1]])
SEXP within_a_list(SEXP pair)
{
    SEXP x = VECTOR_ELT(pair, 0), y = VECTOR_ELT(pair, 1);
    double sum = 0;
    for (int i = 0; i < LENGTH(x); i++)
        sum += REAL(y)[i];
    return ScalarReal(sum);
}

// boundary: columns = list(double(50), double(n)), weights = double(40)
// > columns: assumes list|expression; vector
// >   columns[[i]]: assumes double; vector; extent length(weights)
// > weights: assumes double; vector
// > requires !typeof(columns) %in% c("list", "expression") || length(columns) == 0 || length(weights) == 0 || length(columns[[1]]) >= length(weights)
// > requires !typeof(columns) %in% c("list", "expression") || length(columns) == 0 || length(weights) == 0 || length(columns[[length(columns)]]) >= length(weights)
// > requires length(columns) == 0 || length(weights) == 0 || all(lengths(columns) >= length(weights))
SEXP each_of_a_list(SEXP columns, SEXP weights)
{
    double sum = 0;
    for (int j = 0; j < LENGTH(columns); j++)
        for (int i = 0; i < LENGTH(weights); i++)
            sum += REAL(VECTOR_ELT(columns, j))[i] * REAL(weights)[i];
    return ScalarReal(sum);
}

// boundary: x = double(40), weights = double(n), weighted = TRUE
// > x: any
// > weights: assumes double; vector; extent length(x)
// > weighted: coerces to logical; scalar
// > requires !typeof(weighted) %in% c("logical", "integer", "double", "complex", "character", "raw") || length(weighted) == 0 || length(x) == 0 || !isTRUE(as.logical(weighted[[1]])) || length(weights) >= length(x)
SEXP under_a_flag(SEXP x, SEXP weights, SEXP weighted)
{
    double sum = 0;
    if (asLogical(weighted) == TRUE)
        for (int i = 0; i < LENGTH(x); i++)
            sum += REAL(weights)[i];
    return ScalarReal(sum);
}

// boundary: x = double(40), weights = double(n + 1)
// > x: any
// > weights: assumes double|NULL; vector; extent length(x)
// > requires is.null(weights) || length(x) == 0 || length(weights) >= length(x)
SEXP unless_null(SEXP x, SEXP weights)
{
    double sum = 0;
    for (int i = 0; i < LENGTH(x); i++)
        sum += isNull(weights) ? 1 : REAL(weights)[i];
    return ScalarReal(sum);
}

// boundary: x = double(40), y = double(n)
// > x: assumes double; vector
// > y: assumes double; vector
// > requires length(x) <= length(y)
SEXP guarded_by_an_error(SEXP x, SEXP y)
{
    if (LENGTH(y) < LENGTH(x))
        error("'y' is too short");
    return side_by_side(x, y);
}

/* These two may stop before the end of y, so they can promise nothing of its length. */
// > x: assumes double; vector
// > y: assumes double; vector
SEXP leaving_early(SEXP x, SEXP y)
{
    double sum = 0;
    for (int i = 0; i < LENGTH(x) && REAL(x)[i] > 0; i++)
        sum += REAL(y)[i];
    return ScalarReal(sum);
}

// > x: assumes double; vector
// > y: assumes double; vector
SEXP skipping_some(SEXP x, SEXP y)
{
    double sum = 0;
    for (int i = 0; i < LENGTH(x); i++)
        if (REAL(x)[i] > 0)
            sum += REAL(y)[i];
    return ScalarReal(sum);
}

// boundary: x = double(40), count = 40L, sums = double(n)
// > x: assumes double; vector; in; extent as.integer(count[[1]])
// > count: assumes integer|logical; scalar; in; extent 1
// > sums: assumes double; vector; out; extent as.integer(count[[1]])
// > requires length(count) >= 1
// > requires is.na(as.integer(count[[1]])) || as.integer(count[[1]]) <= 0 || length(x) >= as.integer(count[[1]])
// > requires is.na(as.integer(count[[1]])) || as.integer(count[[1]]) <= 0 || length(sums) >= as.integer(count[[1]])
// > mutates sums
void running_sums(double *x, int *count, double *sums)
{
    double sum = 0;
    for (int i = 0; i < *count; i++)
        sums[i] = sum += x[i];
}

// boundary: a = double(n), rows = 5L, columns = 8L, factor = 2, spare = 0L
// > a: assumes double; vector; in-out; extent as.integer(rows[[1]]) * as.integer(columns[[1]])
// > rows: assumes integer|logical; scalar; in; extent 1
// > columns: assumes integer|logical; scalar; in; extent 1
// > factor: assumes double; scalar; in; extent 1
// > spare: assumes integer|logical; unused
// > requires length(rows) >= 1
// > requires length(columns) >= 1
// > requires is.na(as.integer(columns[[1]])) || is.na(as.integer(rows[[1]])) || as.integer(rows[[1]]) * as.integer(columns[[1]]) <= 0 || length(factor) >= 1
// > requires is.na(as.integer(columns[[1]])) || is.na(as.integer(rows[[1]])) || as.integer(rows[[1]]) * as.integer(columns[[1]]) <= 0 || length(a) >= as.integer(rows[[1]]) * as.integer(columns[[1]])
// > mutates a
void scale_cells(double *a, int *rows, int *columns, double *factor, int *spare)
{
    for (int i = 0; i < *rows * *columns; i++)
        a[i] *= *factor;
}

// boundary: x = double(40), y = double(n)
// > x: any
// > y: assumes double; vector; extent length(x)
// > requires length(x) <= 1 || length(y) >= length(x)
SEXP all_but_the_last(SEXP x, SEXP y)
{
    double sum = 0;
    for (int i = 0; i < LENGTH(x); i++)
        if (i < LENGTH(x) - 1)
            sum += REAL(y)[i + 1];
    return ScalarReal(sum);
}

/* The guard reads an element that only some calls have. */
// > settings: assumes logical|integer; vector; extent 3
// > consult: any
// > y: assumes double; vector; extent 5
// > requires is.null(consult) || length(settings) >= 3
// > requires !typeof(settings) %in% c("logical", "integer", "double", "complex", "character", "raw") || length(settings) <= 2 || is.na(as.integer(settings[[3]])) || is.null(consult) || as.integer(settings[[3]]) <= 0 || length(y) >= 5
SEXP by_third_setting(SEXP settings, SEXP consult, SEXP y)
{
    if (!isNull(consult) && INTEGER(settings)[2] > 0)
        return ScalarReal(REAL(y)[4]);
    return R_NilValue;
}

/* A recycled index is always inside. */
// > x: any
// > y: assumes double; vector
SEXP recycling(SEXP x, SEXP y)
{
    double sum = 0;
    for (int i = 0; i < LENGTH(x) * LENGTH(y); i++)
        sum += REAL(y)[i % LENGTH(y)];
    return ScalarReal(sum);
}

// > part: any
// > whole: any
// > x: assumes double; vector
// > requires length(part) <= length(whole)
// > requires length(whole) <= length(x)
SEXP within_chained_bounds(SEXP part, SEXP whole, SEXP x)
{
    double sum = 0;
    if (XLENGTH(part) > XLENGTH(whole) || XLENGTH(whole) > XLENGTH(x))
        error("each must fit in the next");
    for (R_xlen_t i = 0; i < XLENGTH(part); i++)
        sum += REAL(x)[i];
    return ScalarReal(sum);
}
