# Writes generated programs as C, and makes them smaller.

prelude <- c(
  "#include <R.h>",
  "#include <Rinternals.h>",
  "#include <math.h>",
  "#include <string.h>",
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
  heap = "int *heap = (int *) S_alloc(2, sizeof(int));"
)

words_in <- function(lines) {
  unique(unlist(strsplit(gsub("\"[a-z.]*\"", "", lines), "[^[:alnum:]_]+")))
}

statement_lines <- function(statements) {
  nested <- function(body) sprintf("    %s", statement_lines(body))
  lines <- lapply(statements, function(statement) {
    if (is.character(statement)) return(statement)
    otherwise <- if (length(statement$otherwise) > 0L) c("} else {", nested(statement$otherwise))
    c(paste(statement$head, "{"), nested(statement$body), otherwise, "}")
  })
  as.character(unlist(lines))
}

# Sends the accesses that no macro can reach through checked.h.
with_checks <- function(lines) {
  lines <- gsub("\\bdata\\[", "INTEGER(owner)[", lines)
  lines <- gsub("\\b(INTEGER|REAL)\\((\\w+)\\)\\[([^]]+)\\] = ", "WRITE_AT(\\1, \\2, \\3) = ", lines)
  lines <- gsub("\\b(INTEGER|REAL)\\((\\w+)\\)\\[([^]]+)\\]", "READ_\\1(\\2, \\3)", lines)
  lines <- gsub("\\(int\\) (asReal\\(\\w+\\))", "to_int(\\1)", lines)
  sub("^( *for .*[{])$", "\\1 step();", lines)
}

function_lines <- function(name, definition, is_helper, checked) {
  lines <- statement_lines(definition$body)
  if (any(grepl("goto done", lines, fixed = TRUE))) lines <- c(lines, "done:")
  lines <- c(lines, definition$ending)
  used <- words_in(lines)
  used <- c(used, if ("data" %in% used) "owner", if ("spare" %in% used) "box")
  if (checked) {
    objects <- c("x", "y", "k", intersect(c("a", "b", "c"), used))
    changes <- grepl("KEEP|SET|set|ATTRIB|Attrib\\(\\w+, \\w+\\);|assign|\\] = ", lines) & endsWith(lines, ";")
    lines[changes] <- paste(lines[changes], paste0("well_formed(", objects, ", 0);", collapse = " "))
    lines <- with_checks(lines)
  }
  head <- if (is_helper) "static SEXP %s(SEXP x, SEXP y, SEXP k, int depth, SEXP *out, int *total) {" else
    "SEXP %s(SEXP x, SEXP y, SEXP k) {"
  start <- c("SEXP result;", "int held = 0;", if ("n" %in% used) if (is_helper) "int n = depth;" else "int n = 1;")
  c(sprintf(head, name), sprintf("    %s", c(start, declarations[names(declarations) %in% used], lines)), "}")
}

# Only what the routine reaches is written. `comments` go above the routine.
program_lines <- function(program, checked, comments = NULL) {
  lines <- c(comments, function_lines(program$name, program$functions[[program$name]], FALSE, checked))
  for (helper in rev(setdiff(names(program$functions), program$name))) {
    if (!any(grepl(helper, lines, fixed = TRUE))) next
    lines <- c(function_lines(helper, program$functions[[helper]], TRUE, checked), "", lines)
  }
  globals <- paste0(program$name, c("_kept", "_loaded", "_count"))
  is_used <- vapply(globals, function(global) any(grepl(global, lines, fixed = TRUE)), NA)
  c("", sprintf("static %s %s;", c("SEXP", "SEXP", "int"), globals)[is_used], lines)
}

# A C file that is built as the library `library`.
file_lines <- function(programs, library, checked = FALSE, comments = NULL) {
  code <- lapply(programs, program_lines, checked, comments)
  loads <- unlist(Map(function(program, lines) {
    global <- paste0(program$name, "_loaded")
    if (any(grepl(global, lines, fixed = TRUE))) sprintf("    R_PreserveObject(%s = %s);", global, program$loaded)
  }, programs, code))
  code <- unlist(code)
  start <- if (length(loads) > 0L) c("", sprintf("void R_init_%s(void *library) {", library), loads, "}")
  c(prelude, unname(shared_code[names(shared_code) %in% words_in(code)]), code, start)
}

# Each way to drop one statement, or to put a block's contents in its place.
smaller_bodies <- function(body) {
  variants <- lapply(seq_along(body), function(i) {
    statement <- body[[i]]
    if (is.character(statement) && startsWith(statement, "int ")) return(NULL)
    replacements <- list(list())
    if (is.list(statement)) {
      within <- function(part) {
        lapply(smaller_bodies(statement[[part]]), function(new) list(replace(statement, part, list(new))))
      }
      contents <- if (startsWith(statement$head, "if")) Filter(length, statement[c("body", "otherwise")])
      if (startsWith(statement$head, "switch")) {
        contents <- lapply(statement$body, function(arm) setdiff(arm$body, "break;"))
      }
      replacements <- c(replacements, unname(contents), within("body"), within("otherwise"))
    }
    lapply(replacements, function(new) append(body[-i], new, i - 1L))
  })
  do.call(c, variants)
}

renamed <- function(program, name) {
  old <- program$name
  program <- rapply(program, function(text) gsub(old, name, text, fixed = TRUE), "character", how = "replace")
  names(program$functions) <- sub(old, name, names(program$functions), fixed = TRUE)
  program
}

smaller_programs <- function(program) {
  variants <- do.call(c, lapply(names(program$functions), function(name) {
    lapply(smaller_bodies(program$functions[[name]]$body), function(body) {
      program$functions[[name]]$body <- body
      program
    })
  }))
  sizes <- vapply(variants, program_size, 0)
  variants[order(sizes)[sort(sizes) < program_size(program)]]
}

program_size <- function(program) {
  sum(nchar(program_lines(program, FALSE)))
}

# The smallest variant that is still wrong. `find_wrong` takes programs, and gives the first wrong one or NULL.
shrink <- function(program, find_wrong) {
  repeat {
    variants <- smaller_programs(program)
    smaller <- if (length(variants) > 0L) find_wrong(Map(renamed, variants, sprintf("variant_%d", seq_along(variants))))
    if (is.null(smaller)) return(program)
    program <- renamed(smaller, program$name)
  }
}
