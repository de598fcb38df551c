# Writes generated programs as C.

trials <- environment()

prelude <- c(
  sprintf("#include <%s.h>", c("R", "Rinternals", "Rmath", "R_ext/Applic", "R_ext/BLAS", "R_ext/Rdynload")),
  sprintf("#include <%s.h>", c("math", "stdint", "stdio", "stdlib", "string")),
  "",
  "#pragma clang diagnostic ignored \"-Wall\"",
  "#define KEEP(object) (held++, PROTECT(object))",
  "#define DONE(object) (result = (object), UNPROTECT(held), result)"
)

shared_code <- c(
  labels = "static const char *labels[] = {\"a\", \"b\", \"u\", \"\"};",
  out_of_view = "SEXP out_of_view(SEXP x, int *number);",
  count = "static SEXP count(R_xlen_t n) { return allocVector(RAWSXP, n); }",
  truth = "static SEXP truth(int holds) { return holds ? ScalarInteger(1) : R_NilValue; }",
  copy_of = "static SEXP copy_of(void *x) { return duplicate(x); }",
  after_call = "static void after_call(void *data) {}",
  after_jump = "static void after_jump(void *data, Rboolean jumped) {}",
  on_error = "static SEXP on_error(SEXP condition, void *data) { return R_NilValue; }",
  minus = "static int minus(int first, int second) { return first - second; }",
  bump = "static int bump(int *counter) { return (*counter)++; }",
  take = "static int take(int **cursor) { return *(*cursor)++; }",
  mark = "static int mark(SEXP x) { setAttrib(x, install(\"note\"), ScalarReal(1)); return 2; }",
  same = "static int same(int n) { return n; }",
  halve = "static int halve(int n) { return n / 2; }",
  zeros = "static SEXP zeros(int n) { SEXP x = allocVector(INTSXP, n); Memzero(INTEGER(x), n); return x; }",
  bound = paste(
    "static SEXP bound(SEXP env) {", "    SEXP value = findVarInFrame(env, install(\"v\"));",
    "    return value == R_UnboundValue ? R_NilValue : value;", "}", sep = "\n"
  ),
  measured = paste(
    "static SEXP measured(SEXP x, int first, int second, int third) {",
    "    SEXP list = PROTECT(allocVector(VECSXP, 4));", "    SET_VECTOR_ELT(list, 0, x);",
    "    SET_VECTOR_ELT(list, 1, allocVector(RAWSXP, first));",
    "    SET_VECTOR_ELT(list, 2, allocVector(RAWSXP, second));",
    "    SET_VECTOR_ELT(list, 3, allocVector(RAWSXP, third));", "    UNPROTECT(1);", "    return list;", "}", sep = "\n"
  ),
  integrate = paste(
    "static void integrate(integr_fn *f, void *extra) {",
    "    double from = 0, to = 1, bound = 0.1, value, error, work[4];",
    "    int calls, status, limit = 1, size = 4, last, places[1];",
    "    Rdqags(f, extra, &from, &to, &bound, &bound, &value, &error, &calls, &status, &limit, &size, &last, places,",
    "           work);",
    "}", sep = "\n"
  ),
  minimise = paste(
    "static void minimise(optimfn *f, void *extra) {", "    double start = 1, best, least;", "    int status, calls;",
    "    nmmin(1, &start, &best, &least, f, &status, 0, 0.1, extra, 1, 0.5, 2, 0, &calls, 3);", "}", sep = "\n"
  ),
  both = paste(
    "static SEXP both(SEXP first, SEXP second) {", "    SEXP list = allocVector(VECSXP, 2);",
    "    SET_VECTOR_ELT(list, 0, first);", "    SET_VECTOR_ELT(list, 1, second);", "    return list;", "}", sep = "\n"
  ),
  run = paste(
    "static SEXP run(const char *name, SEXP x) {", "    SEXP quoted = PROTECT(lang2(R_QuoteSymbol, x));",
    "    SEXP value = eval(PROTECT(lang2(install(name), quoted)), R_BaseEnv);", "    UNPROTECT(2);",
    "    return value;",
    "}", sep = "\n"
  )
)

declarations <- c(
  a = "SEXP a = R_NilValue;", b = "SEXP b = R_NilValue;", c = "SEXP c = R_NilValue;", m = "int m = 2;",
  owner = "SEXP owner = R_NilValue;", data = "int *data = NULL;", sizes = "int sizes[2] = {1, 2};",
  slots = "SEXP slots[2] = {x, R_NilValue};", box = "struct { int size; SEXP item; } box = {1, y}, spare = {2, x};",
  heap = "int *heap = (int *) S_alloc(2, sizeof(int));", order = "int order[6] = {3, 1, 2, 0, 5, 4};",
  weights = "double weights[6] = {3, 3, 1, 0, 2, 2};", halves = "double halves[2] = {0.5, 0.5};",
  len = "int len = 0;", one = "int one = 1;", two = "double two = 2;", cursor = "int *cursor = NULL;",
  found = "int *found = NULL;", seen = "int seen = 0;", noted = "int noted = 0;",
  text = "char text[24] = \"ab\";", end = "char *end = NULL;", weak = "SEXP weak = KEEP(R_NilValue);",
  env = "SEXP env = KEEP(R_NewEnv(R_BaseEnv, 1, 4));"
)

# The variables that a routine may own. Each has the routine's name in front.
c_globals <- c(
  kept = "static SEXP @kept;", loaded = "static SEXP @loaded;", count = "static int @count;",
  size = "static int @size = 1;", table = "static int @table[2] = {2, 1};",
  options = "static struct { int level, size; } @options = {1, 2};", where = "static int *@where = &@options.size;",
  hook = "static int (*@hook)(int) = same;"
)

# The head of each kind of function, and its ending unless that is generated.
c_roles <- list(
  compare = c("static int %s(const void *left, const void *right)",
              "return (*(const int *) left > *(const int *) right) - (*(const int *) left < *(const int *) right);"),
  visit = "static void %s(void *extra)",
  touch = c("static SEXP %s(void *extra)", "return extra;"),
  integrand = "static void %s(double *at, int size, void *extra)",
  objective = c("static double %s(int size, double *at, void *extra)", "return at[0] * at[0];"),
  finalize = "static void %s(SEXP pointer)",
  reset = "void %s(int *value)",
  set = c("SEXP %s(SEXP x, SEXP y, SEXP k)", "return R_NilValue;"),
  load = c("static SEXP %s(void)", "return DONE(R_NilValue);"),
  helper = "static SEXP %s(SEXP x, SEXP y, SEXP k, int depth, SEXP *out, int *total)",
  routine = "SEXP %s(SEXP x, SEXP y, SEXP k)"
)

words_in <- function(lines) {
  unique(unlist(strsplit(gsub("\"[a-z.]*\"", "", lines), "[^[:alnum:]_]+")))
}

# A line with its needs tested first, or left out.
needing <- function(line, checked) {
  parts <- strsplit(line, trials$needs_mark, fixed = TRUE)[[1L]]
  if (checked && length(parts) > 1L) sprintf("need(!!(%s), \"a rule\"); %s", parts[[2L]], parts[[1L]]) else parts[[1L]]
}

statement_lines <- function(statements, checked) {
  nested <- function(body) sprintf("    %s", statement_lines(body, checked))
  lines <- lapply(statements, function(statement) {
    if (is.character(statement)) return(needing(statement, checked))
    is_try <- statement$head == "try"
    otherwise <- if (is_try || length(statement$otherwise) > 0L) {
      c(if (is_try) "} catch (std::exception &) {" else "} else {", nested(statement$otherwise))
    }
    counted <- if (checked && startsWith(statement$head, "for")) " count_step();"
    c(paste0(needing(statement$head, checked), " {", counted), nested(statement$body), otherwise, "}")
  })
  as.character(unlist(lines))
}

# After each line that may change an object, tests that all these still are as R expects.
with_form_checks <- function(lines, objects, pattern) {
  changes <- grepl(pattern, lines) & grepl(".[;}]$", trimws(lines)) & !grepl("^ *(need.*; )?(return|for) ", lines)
  lines[changes] <- sprintf("%s all_well_formed(%d, %s);", lines[changes], length(objects), toString(objects))
  lines
}

# Sends the accesses that no macro can reach through checked.h.
with_checks <- function(lines) {
  lines <- gsub("\\bdata\\[", "INTEGER(owner)[", lines)
  lines <- gsub("\\b(INTEGER|REAL)\\((\\w+)\\)\\[([^]]+)\\] ([*]?=) ", "WRITE_AT(\\1, \\2, \\3) \\4 ", lines)
  lines <- gsub("\\b(INTEGER|REAL)\\((\\w+)\\)\\[([^]]+)\\]", "READ_\\1(\\2, \\3)", lines)
  gsub("\\(int\\) (asReal\\(\\w+\\))", "to_int(\\1)", lines)
}

function_lines <- function(name, definition, checked) {
  role <- c_roles[[definition$role]]
  lines <- statement_lines(definition$body, checked)
  if (any(grepl("goto done", lines, fixed = TRUE))) lines <- c(lines, "done:")
  lines <- c(lines, definition$ending, role[-1L])
  used <- words_in(lines)
  used <- c(used, if ("data" %in% used) "owner", if ("spare" %in% used) "box")
  if (checked && definition$role %in% c("helper", "routine")) {
    changing <- "KEEP|SET|set|ATTRIB|Attrib\\(\\w+, \\w+\\);|assign|\\] = |need\\(|found|[Ee]val"
    lines <- with_checks(with_form_checks(lines, c("x", "y", "k", intersect(c("a", "b", "c"), used)), changing))
  }
  start <- c(
    if ("DONE" %in% used) c("SEXP result;", "int held = 0;"),
    if ("n" %in% used) if (definition$role == "helper") "int n = depth;" else "int n = 1;"
  )
  body <- c(start, declarations[names(declarations) %in% used], lines)
  c(paste(sprintf(role[[1L]], name), "{"), sprintf("    %s", body), "}")
}

# What the routine reaches, and where that has state, the functions that set it. `comments` go above the routine.
c_program_lines <- function(program, checked, comments = NULL) {
  own <- function(names) paste0(program$name, "_", names)
  lines <- c(comments, function_lines(program$name, program$functions[[program$name]], checked))
  used <- words_in(lines)
  for (name in rev(setdiff(names(program$functions), program$name))) {
    definition <- program$functions[[name]]
    is_setter <- name %in% own(c("reset", "set", "load")) && length(definition$body) > 0L
    if (!name %in% used && !(is_setter && any(own(setdiff(names(c_globals), "count")) %in% used))) next
    more <- function_lines(name, definition, checked)
    used <- c(used, words_in(more))
    lines <- c(more, "", lines)
  }
  is_used <- own(names(c_globals)) %in% c(used, if (own("where") %in% used) own("options"))
  c("", gsub("@", own(""), unname(c_globals[is_used]), fixed = TRUE), lines)
}

# R_init_*, which registers the routines and sets their state. `used` has the words of the file.
start_lines <- function(programs, library, used) {
  named <- function(programs, suffix) intersect(paste0(trials$internal$column(programs, "name"), suffix), used)
  entries <- function(names, arity) {
    c(sprintf("    {\"%1$s\", (DL_FUNC) %1$s, %2$d},", names, arity), "    {NULL}", "};")
  }
  loading <- Filter(function(program) paste0(program$name, "_loaded") %in% used, programs)
  c(
    "", "static const R_CallMethodDef call_routines[] = {",
    entries(c(named(programs, ""), named(programs, "_set")), 3L), "static const R_CMethodDef c_routines[] = {",
    entries(named(Filter(function(program) isTRUE(program$is_reset_registered), programs), "_reset"), 1L),
    "", sprintf("void R_init_%s(DllInfo *library) {", library),
    "    R_registerRoutines(library, c_routines, call_routines, NULL, NULL);",
    sprintf("    R_PreserveObject(%s = %s);", named(loading, "_loaded"), trials$internal$column(loading, "loaded")),
    sprintf("    %s();", named(programs, "_load")), "}"
  )
}

# A C file that is built as the library `library`.
file_lines <- function(programs, library, checked = FALSE, comments = NULL) {
  code <- unlist(lapply(programs, c_program_lines, checked, comments), use.names = FALSE)
  used <- words_in(code)
  c(prelude, unname(shared_code[names(shared_code) %in% used]), code, start_lines(programs, library, used))
}

# The R code of the package: it calls the functions that set state, some of them as it loads.
c_r_lines <- function(programs, code) {
  used <- words_in(code)
  names <- trials$internal$column(programs, "name")
  sets <- sprintf("%s_set", names)
  early <- sets[trials$internal$column(programs, "is_set_on_load", FALSE)]
  c(
    sprintf("%1$s <- function(value) .C(\"%1$s\", as.integer(value))", intersect(sprintf("%s_reset", names), used)),
    sprintf("%1$s <- function(x, y, k) .Call(\"%1$s\", x, y, k)", intersect(sets, used)),
    ".onLoad <- function(...) {", sprintf("  %s(NULL, NULL, 2L)", intersect(early, used)), "}"
  )
}
