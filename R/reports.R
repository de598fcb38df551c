# The reports of a batch: a list of them, named by package.

as_reports <- function(jsons) {
  structure(lapply(jsons, as_report), names = column(jsons, "package"), class = "SextantReports")
}

# A plain list of the reports in `x`, or NULL if it holds none.
each_report <- function(x) {
  if (inherits(x, "SextantReports")) unname(unclass(x)) else if (inherits(x, "SextantReport")) list(x)
}

`[.SextantReports` <- function(x, i) {
  if (missing(i)) return(x)
  reports <- .subset(x, i)
  if (anyNA(names(reports))) fail("the subscript names no package of the batch; see names()")
  structure(reports, class = class(x))
}

format.SextantReports <- function(x, ...) {
  vapply(each_report(x), function(report) {
    detail <- if (length(report) > 0L) {
      summarise(list(report))$headline
    } else {
      sub("\n.*", "", toString(problem_lines(header(report, "problems"))))
    }
    paste0(header(report, "package"), " (", header(report, "status"), "): ", detail)
  }, "")
}

print.SextantReports <- function(x, ...) {
  print_lines(x)
}

as.data.frame.SextantReports <- function(x, ...) {
  no_rows <- as_report(list(package = "", routines = list()))
  do.call(rbind, lapply(c(list(no_rows), each_report(x)), as.data.frame))
}
