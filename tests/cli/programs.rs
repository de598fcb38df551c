//! Generated C of any size, for the tests of the limits and for the benchmark of scaling.

fn each(count: usize, part: impl Fn(usize) -> String) -> String {
    (0..count).map(part).collect()
}

/// A routine `f` with two to the power of `tests` paths.
pub fn paths(tests: usize) -> String {
    let tests = each(tests, |i| format!("  if (p[{i}] > {i}) n += {i};\n"));
    format!("SEXP f(SEXP x) {{\n  int *p = INTEGER(x), n = 0;\n{tests}  return Rf_allocVector(REALSXP, n);\n}}\n")
}

/// A routine `f` at the top of a chain of functions, each of which calls the one below `calls` times.
pub fn chain(depth: usize, calls: usize) -> String {
    let link = |i| {
        let before = format!("g{i}(x, back); ").repeat(calls - 1);
        format!("static SEXP g{}(SEXP x, void (*back)(void)) {{ {before}return g{i}(x, back); }}\n", i + 1)
    };
    format!(
        "static void nothing(void) {{}}\n\
         static SEXP g0(SEXP x, void (*back)(void)) {{ back(); return Rf_allocVector(REALSXP, Rf_length(x)); }}\n\
         {}SEXP f(SEXP x) {{ return g{depth}(x, nothing); }}\n",
        each(depth, link)
    )
}

/// A routine `f` that enters a knot of functions which all reach each other.
pub fn knot(count: usize) -> String {
    let function = |i| {
        let (next, far) = ((i + 1) % count, (7 * i + 3) % count);
        format!(
            "static SEXP g{i}(int n) {{ return n <= {i} ? Rf_allocVector(REALSXP, n) : n % 2 ? g{next}(n - 1) : g{far}(n - 2); }}\n"
        )
    };
    let declarations = each(count, |i| format!("static SEXP g{i}(int n);\n"));
    format!("{declarations}{}SEXP f(SEXP x) {{ return g0(Rf_length(x)); }}\n", each(count, function))
}

/// A routine `f` with this many loops in a row.
pub fn long_routine(loops: usize) -> String {
    let step =
        |i| format!("  for (int i = 0; i < n; i++) {{ double v = REAL(x)[i]; if (v > {i}) REAL(out)[i] = v; }}\n");
    format!(
        "SEXP f(SEXP x) {{\n  int n = Rf_length(x);\n  SEXP out = Rf_allocVector(REALSXP, n);\n{}  return out;\n}}\n",
        each(loops, step)
    )
}

/// Routines with their table, as the package `library` would register them.
pub fn routines(count: usize, library: &str) -> String {
    let routine = |i| {
        format!(
            "static SEXP f{i}(SEXP x) {{\n  int n = Rf_length(x);\n  if (n < {i}) Rf_error(\"too short\");\n  \
             SEXP out = Rf_allocVector(REALSXP, n + {i});\n  for (int i = 0; i < n; i++) REAL(out)[i] = REAL(x)[i];\n  \
             return out;\n}}\n"
        )
    };
    format!(
        "{}static const R_CallMethodDef table[] = {{\n{}  {{0}}\n}};\n\
         void R_init_{library}(DllInfo *dll) {{ R_registerRoutines(dll, 0, table, 0, 0); }}\n",
        each(count, routine),
        each(count, |i| format!("  {{\"f{i}\", (DL_FUNC) f{i}, 1}},\n"))
    )
}
