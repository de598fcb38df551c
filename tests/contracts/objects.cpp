// External pointers to what C++ allocates.
#define R_NO_REMAP
#include <Rinternals.h>

struct Point {
    double x, y;
};

static void delete_point(SEXP handle)
{
    delete static_cast<Point *>(R_ExternalPtrAddr(handle));
}

static void delete_numbers(SEXP handle)
{
    delete[] static_cast<double *>(R_ExternalPtrAddr(handle));
}

// > makes pointer: struct Point *, from new, finalizer delete_point, freed with delete
extern "C" SEXP from_new(void)
{
    Point *point = new Point();
    SEXP handle = PROTECT(R_MakeExternalPtr(point, R_NilValue, R_NilValue));
    R_RegisterCFinalizer(handle, delete_point);
    UNPROTECT(1);
    return handle;
}

// > makes pointer: double *, from new[], finalizer delete_numbers, freed with delete[]
extern "C" SEXP from_new_array(void)
{
    double *numbers = new double[8];
    SEXP handle = PROTECT(R_MakeExternalPtr(numbers, R_NilValue, R_NilValue));
    R_RegisterCFinalizer(handle, delete_numbers);
    UNPROTECT(1);
    return handle;
}
