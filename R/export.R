# Reports as roxygen text, guards, stubs, graphs and tests.

exportRoxygen <- function(x, file = NULL, ...) {
  export_as(x, file, list(kind = "roxygen"), ...)
}

exportGuards <- function(x, file = NULL, strict = FALSE, ...) {
  export_as(x, file, list(kind = "guards", strict = check_flag(strict, "strict")), ...)
}

exportTypeshed <- function(x, file = NULL, ...) {
  export_as(x, file, list(kind = "typeshed"), ...)
}

exportDot <- function(x, file = NULL, external = FALSE, ...) {
  export_as(x, file, list(kind = "dot", external = check_flag(external, "external")), ...)
}

exportTests <- function(x, file = NULL, ...) {
  if (!is.null(file)) file <- check_destination(file, x)
  if (is.character(x)) x <- read_path(x, "x", function(path) checkPackage(path, ...))
  export_as(x, file, list(kind = "tests"))
}

export_as <- function(x, file, export, ...) {
  force(export)
  if (!is.null(file)) file <- check_destination(file, x)
  text <- checked(.Call(wrap__export_report, one_report(x, "x", ...), export))
  lines <- structure(strsplit(text, "\n", fixed = TRUE)[[1L]], class = "SextantText")
  if (is.null(file)) return(lines)
  checked(.Call(wrap__write_export, file, text))
  invisible(lines)
}

print.SextantText <- function(x, ...) {
  writeLines(unclass(x))
  invisible(x)
}

# A bad place shows before the wait.
check_destination <- function(file, x) {
  file <- check_path(file, "file")
  inputs <- if (is.character(x)) check_strings(path.expand(x), "x") else character()
  checked(.Call(wrap__check_destination, file, inputs))
  file
}
