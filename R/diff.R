# The changes between two versions.

diffReports <- function(old, new, ...) {
  json <- checked(.Call(wrap__diff_reports, one_report(old, "old", ...), one_report(new, "new", ...)))
  structure(json, class = "SextantDiff")
}

format.SextantDiff <- function(x, ...) {
  checked(.Call(wrap__diff_lines, unclass(x)))
}

print.SextantDiff <- function(x, ...) {
  print_lines(x)
}

as.data.frame.SextantDiff <- function(x, ...) {
  text <- NA_character_
  as_table(x$changes, routine = text, kind = text, impact = text, message = text, old = text, new = text, file = text,
           line = NA_integer_)
}
