# Modules: loaded code whose routines are reached by name.

parseIR <- function(file, flags = character(), models = NULL) {
  load_module(check_path(file, "file"), load_options(flags, models = models))
}

compileIR <- function(file, flags = character(), runConfigure = FALSE, cache = TRUE, models = NULL,
                      compileCommands = NULL) {
  load_module(check_path(file, "file"), load_options(flags, runConfigure, cache, models, compileCommands))
}

load_module <- function(path, options) {
  module <- run_job(.Call(wrap__start_load, path, with_session(options)))[[1L]]
  for (problem in problem_lines(module$problems)) warning(problem, call. = FALSE)
  structure(module, class = "SextantModule")
}

problem_lines <- function(problems) {
  checked(.Call(wrap__problem_lines, as.list(problems)))
}

names.SextantModule <- function(x) {
  .subset2(x, "routines")
}

length.SextantModule <- function(x) {
  length(names(x))
}

`[[.SextantModule` <- function(x, i, ...) {
  if (is.numeric(i) && length(i) == 1L) {
    if (!i %in% seq_along(names(x))) fail("there is no routine ", i, "; the module has ", length(x))
    i <- names(x)[[i]]
  }
  pointer <- .subset2(x, "pointer")
  routine <- checked(.Call(wrap__find_routine, pointer, check_string(i, "i")))
  structure(c(routine, list(module = .subset2(x, "name"), pointer = pointer)), class = "SextantRoutine")
}

`[.SextantModule` <- function(x, i) {
  if (missing(i)) return(x)
  chosen <- if (is.character(i)) i else names(x)[i]
  if (anyNA(chosen)) fail("the subscript is NA or out of bounds; the module has ", length(x), " routines")
  fields <- unclass(x)
  fields$routines <- vapply(chosen, function(name) x[[name]]$label, "", USE.NAMES = FALSE)
  structure(fields, class = class(x))
}

`$.SextantModule` <- function(x, name) {
  x[[name]]
}

.DollarNames.SextantModule <- function(x, pattern = "") { # nolint: object_name_linter.
  grep(pattern, names(x), value = TRUE)
}

as.list.SextantModule <- function(x, ...) {
  sapply(names(x), function(name) x[[name]], simplify = FALSE)
}

print.SextantModule <- function(x, ...) {
  cat("<module ", .subset2(x, "name"), ": ", length(x), ngettext(length(x), " routine", " routines"), ">\n", sep = "")
  if (length(x) > 0L) writeLines(strwrap(toString(names(x))))
  invisible(x)
}

print.SextantRoutine <- function(x, ...) {
  cat("<.", x$interface, " routine ", x$label, " of module ", x$module, ">\n", sep = "")
  invisible(x)
}

compReturnType <- function(routine) {
  if (inherits(routine, "SextantSignature")) {
    return(routine[["returns"]] %||% fail("the report has no result for ", format(routine)))
  }
  if (!inherits(routine, "SextantRoutine")) fail(one_routine)
  type <- as_type(checked(.Call(wrap__infer_returns, routine$pointer, routine$name)))
  attr(type, "routine") <- routine
  type
}
