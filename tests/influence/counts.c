// Each routine has one loop, and returns how many rounds it made.
#include <Rinternals.h>
#include <stddef.h>

#define COUNTED(name, ...) \
    SEXP name(SEXP x, SEXP a, SEXP b) \
    { \
        volatile int rounds = 0; \
        int m = asInteger(a), n = INTEGER(b)[0]; \
        __VA_ARGS__; \
        return ScalarInteger(rounds); \
    }

struct box { int other, size; };
static int doubled(int value) { return 2 * value; }
static void set_size(struct box *box, int size) { box->size = size; }

COUNTED(by_two, for (int i = 0; i < length(x); i += 2) rounds++)
COUNTED(coerced, SEXP y = coerceVector(x, INTSXP); for (int i = 1; i < LENGTH(y); i++) rounds++)
COUNTED(from_to, for (int i = m; i <= n; i++) rounds++)
COUNTED(by_three, for (int i = m; i <= n; i += 3) rounds++)
COUNTED(down, for (R_xlen_t i = XLENGTH(x) - 1; i >= 0; i--) rounds++)
COUNTED(down_by_four, for (int i = n; m < i; i -= 4) rounds++)
COUNTED(ahead, for (int i = 0; i + 1 < n; i++) rounds++)
COUNTED(product, for (int i = 0; i < m * n; i++) rounds++)
COUNTED(half, for (int i = -3; i < n / 2; i++) rounds++)
COUNTED(both, for (int i = 0; i < m && i < n; i++) rounds++)
COUNTED(smaller, int k = m < n ? m : n; for (int i = 0; i < k; i++) rounds++)
COUNTED(using_up, int k = LENGTH(x); while (k--) rounds++)
COUNTED(while_positive, while (--n > 0) rounds++)
COUNTED(by_pointer, double *p = REAL(x), *end = p + LENGTH(x); for (; p < end; p++) rounds++)
COUNTED(unsigned_counter, if (n >= 0) for (size_t i = 0; i < (size_t) n; i++) rounds++)
COUNTED(through_helper, for (int i = 0; i < doubled(n); i++) rounds++)
COUNTED(through_struct, struct box box; box.other = m; set_size(&box, n); for (int i = 0; i < box.size; i++) rounds++)
COUNTED(bound_with_break, for (int i = 0; i < n; i++) { if (REAL(x)[0] < i) break; rounds++; })
COUNTED(middle_test, for (int i = 0;; i++) { rounds++; if (i >= n) break; Rprintf("%s", ""); })
COUNTED(bound_with_equality, for (int i = 0; i < n; i++) { rounds++; if (i == m) break; Rprintf("%s", ""); })
COUNTED(none_shrinking, for (int i = 0; i < n; i++) { n -= i % 2; rounds++; })
COUNTED(none_skipping, for (int i = 0; i < n; i++) { if (i == m) i++; rounds++; })
COUNTED(none_doubling, for (int i = 1; i < n; i *= 2) rounds++)
COUNTED(none_changed, struct box box = {0, n}; for (int i = 0; i < box.size; i++) { set_size(&box, m); rounds++; })

SEXP at_least_once(SEXP x, SEXP a, SEXP b)
{
    int i = asInteger(a), n = asInteger(b);
    volatile int rounds = 0;
    do {
        rounds++;
        i += 2;
    } while (i < n);
    return ScalarInteger(rounds);
}
