/* How parameters are treated: types, forms, parts and strings. */
#include <R.h>
#include <Rinternals.h>
#include <string.h>

static SEXP element(SEXP list, const char *name)
{
    SEXP names = getAttrib(list, R_NamesSymbol);
    for (int i = 0; i < length(list); i++)
        if (strcmp(CHAR(STRING_ELT(names, i)), name) == 0)
            return VECTOR_ELT(list, i);
    return R_NilValue;
}

static void need_strings(SEXP x)
{
    if (TYPEOF(x) != STRSXP)
        error("strings are needed");
}

static double total(SEXP x)
{
    double sum = 0;
    for (R_xlen_t i = 0; i < XLENGTH(x); i++)
        sum += REAL(x)[i];
    return sum;
}

// > x: checks for double; vector
// > requires typeof(x) == "double"
SEXP checked(SEXP x)
{
    if (!isReal(x))
        error("'x' must be double");
    return ScalarReal(total(x));
}

// > x: coerces to double; vector
// > times: coerces to integer; scalar
SEXP coerced(SEXP x, SEXP times)
{
    double sum = total(PROTECT(coerceVector(x, REALSXP)));
    UNPROTECT(1);
    return ScalarReal(sum * asInteger(times));
}

// > x: assumes double; vector
// > negate: assumes logical; scalar; extent 1
// > requires typeof(negate) == "logical"
// > requires length(negate) >= 1
SEXP assumed(SEXP x, SEXP negate)
{
    return ScalarReal(LOGICAL(negate)[0] ? -total(x) : total(x));
}

// > x: checks for character
// > ignored: any
// > requires typeof(x) == "character"
SEXP checked_by_helper(SEXP x, SEXP ignored)
{
    need_strings(x);
    return ScalarInteger(LENGTH(x));
}

// > x: checks for integer|double; vector
// > requires typeof(x) %in% c("integer", "double")
SEXP switched(SEXP x)
{
    double sum = 0;
    switch (TYPEOF(x)) {
    case INTSXP:
        for (int i = 0; i < LENGTH(x); i++)
            sum += INTEGER(x)[i];
        return ScalarReal(sum);
    case REALSXP:
        return ScalarReal(total(x));
    default:
        error("'x' must be numeric");
    }
}

// > x: tests for double; vector
SEXP optional(SEXP x)
{
    return ScalarReal(isReal(x) ? total(x) : 0);
}

// > x: checks for double; matrix
// > requires typeof(x) == "double"
// > requires is.matrix(x)
SEXP checked_matrix(SEXP x)
{
    if (!isMatrix(x) || !isReal(x))
        error("'x' must be a double matrix");
    return ScalarReal(total(x) / ncols(x));
}

// > pair: assumes list|expression; vector; extent 2
// >   pair[[1]]: assumes double; vector
// >   pair[[2]]: coerces to integer; scalar
// > requires typeof(pair) %in% c("list", "expression")
// > requires length(pair) >= 2
SEXP by_position(SEXP pair)
{
    return ScalarReal(total(VECTOR_ELT(pair, 0)) + asInteger(VECTOR_ELT(pair, 1)));
}

// > fit: assumes list|expression; vector
// >   names(fit): assumes character; vector; compared with "qr"
// >   fit[["qr"]]: assumes list|expression; vector
// >     names(fit[["qr"]]): assumes character; vector; compared with "qraux", "rank"
// >     fit[["qr"]][["qraux"]]: assumes double; vector
// >     fit[["qr"]][["rank"]]: coerces to integer; scalar
SEXP by_name(SEXP fit)
{
    SEXP qr = element(fit, "qr");
    return ScalarReal(total(element(qr, "qraux")) + asInteger(element(qr, "rank")));
}

// > x: any
// >   attr(x, "scale"): coerces to double; scalar
// > object: assumes S4
// >   attr(object, "values"): assumes double; vector
SEXP by_attribute(SEXP x, SEXP object)
{
    double scale = asReal(getAttrib(x, install("scale")));
    return ScalarReal(scale * total(R_do_slot(object, install("values"))));
}

// > method: assumes character; scalar; extent 1; compared with "mean", "median"
// > requires typeof(method) == "character"
// > requires length(method) >= 1
SEXP by_string(SEXP method)
{
    const char *name = CHAR(STRING_ELT(method, 0));
    if (strcmp(name, "mean") == 0)
        return ScalarInteger(1);
    if (strcmp(name, "median") == 0)
        return ScalarInteger(2);
    error("unknown method");
}

// > x: assumes double; vector
// > lengths length(x) == length(.result)
// > mutates x
// > may return x
SEXP doubled_in_place(SEXP x)
{
    for (R_xlen_t i = 0; i < XLENGTH(x); i++)
        REAL(x)[i] *= 2;
    return x;
}

// > x: assumes double; vector
// > lengths length(x) == length(.result)
SEXP doubled_copy(SEXP x)
{
    SEXP copy = PROTECT(duplicate(x));
    doubled_in_place(copy);
    UNPROTECT(1);
    return copy;
}

// > x: any
// > label: any
// > mutates x
SEXP labelled_in_place(SEXP x, SEXP label)
{
    setAttrib(x, install("label"), label);
    return R_NilValue;
}

// > x: any
// > y: any
// > requires length(x) == length(y)
// > lengths length(x) == length(y); length(.result) == 2 * length(x)
SEXP same_lengths(SEXP x, SEXP y)
{
    if (XLENGTH(x) != XLENGTH(y))
        error("the lengths differ");
    return allocVector(REALSXP, 2 * XLENGTH(x));
}

// > a: matrix
// > b: matrix
// > requires NROW(b) == NCOL(a)
// > lengths NROW(a) == dim(.result)[[1]]
// > lengths NCOL(b) == dim(.result)[[2]]
// > lengths NROW(b) == NCOL(a)
SEXP product_of(SEXP a, SEXP b)
{
    if (ncols(a) != nrows(b))
        error("non-conformable");
    return allocMatrix(REALSXP, nrows(a), ncols(b));
}
