# The tools that an analysis would use.

doctor <- function() {
  found <- checked(.Call(wrap__diagnose, with_session(list())))
  writeLines(found$lines)
  invisible(as_table(found$parts, part = NA_character_, ok = NA, detail = NA_character_))
}
