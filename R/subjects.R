# What a function may be given to work on: a path, a module, a report, or one routine of either.

# A path to stored reports is read, and any other is given to `analyze`.
read_path <- function(x, name, analyze) {
  path <- check_path(x, name)
  if (.Call(wrap__is_stored_report, path)) readReport(path) else analyze(path)
}

# The JSON of each report in `x`, or NULL if it is of another kind.
reports_in <- function(x) {
  if (inherits(x, "SextantFindings")) return(checked_reports(x))
  if (inherits(x, "SextantSignature")) {
    json <- list(format = 1L, package = attr(x, "package") %||% "routines", routines = list(signature_json(x)))
    json$functions <- attr(x, "functions")
    return(list(json))
  }
  if (!is.null(each_report(x))) lapply(each_report(x), report_json)
}

# The pointer of a module or of a routine's, and the routines that are chosen; none stands for all. Else NULL.
module_choice <- function(x) {
  if (inherits(x, "SextantRoutine")) return(list(pointer = x$pointer, names = x$name))
  if (!inherits(x, "SextantModule")) return(NULL)
  pointer <- .subset2(x, "pointer")
  is_whole <- identical(names(x), checked(.Call(wrap__routine_labels, pointer)))
  if (!is_whole && length(x) == 0L) fail("the subscript chooses no routine of the module")
  list(pointer = pointer, names = if (is_whole) character() else names(x))
}

refuse_unloaded <- function() {
  fail("`x` must be a module, a report, or one routine of either")
}

refuse_input <- function(name) {
  fail("`", name, "` must be a path, a module, a report, or one routine of either")
}

one_report <- function(x, name, ...) {
  if (is.character(x)) x <- read_path(x, name, function(path) analyzePackage(path, ...))
  chosen <- module_choice(x)
  if (!is.null(chosen)) return(checked(.Call(wrap__module_report, chosen$pointer, chosen$names)))
  reports <- reports_in(x) %||% refuse_input(name)
  if (length(reports) != 1L) fail("`", name, "` holds ", length(reports), " reports; choose one with `[[`")
  reports[[1L]]
}
