typedef struct { int *cells; } table;
extern void elsewhere(void *);
static int *kept;

static int *made(int n) { int *cells = malloc(n * sizeof(int)); if (!cells) error("no memory"); return cells; }
static void drop(int *cells) { free(cells); }
static void close_table(table *t) { free(t->cells); }
static int first(const int *cells) { return cells[0]; }

int from_a_helper(int n) { int *work = made(n); work[0] = n; return first(work); } //~ warning: `work`
int to_a_helper(int n) { int *work = made(n); drop(work); return n; }
int in_a_struct(int n) { table t = { made(n) }; close_table(&t); return n; }
int for_the_caller(table *t, int n) { t->cells = made(n); return n; }
int in_a_global(int n) { kept = made(n); return *kept; }
int out_of_view(int n) { elsewhere(made(n)); return n; }
SEXP behind_a_handle(void) { return R_MakeExternalPtr(made(1), R_NilValue, R_NilValue); }

int on_the_stack_if_small(int n)
{
    int few[8], *work = n <= 8 ? few : made(n);
    work[0] = n;
    n = first(work);
    if (work != few) free(work);
    return n;
}

int after_a_failure(int n)
{
    int *one = malloc(n);
    if (!one) return 0;
    int *two = malloc(n);
    if (!two) return 0; //~ note: after an allocation has failed
    free(one);
    free(two);
    return 1;
}

int open_file(const char *path)
{
    FILE *in = fopen(path, "r");
    if (!in) return 0;
    if (getc(in) != '#') return 0; //~ warning: `fclose(in);`
    fclose(in);
    return 1;
}

int under_a_test(int n)
{
    int *work = n > 8 ? made(n) : NULL;
    if (kept) free(work);
    return n; //~ note: on some of the paths
}

int under_the_same_test(size_t n)
{
    int *work = n < 10000 ? (int *) R_alloc(n, sizeof(int)) : made(n);
    if (n >= 10000) free(work);
    return 0;
}
