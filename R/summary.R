summarise <- function(reports) {
  checked(.Call(wrap__summarise, flatten(lapply(reports, routines_json))))
}

summary.SextantReport <- function(object, ...) {
  reports <- each_report(object)
  headers <- lapply(reports, attr, "header")
  problems <- flatten(lapply(headers, function(json) lapply(json[["problems"]], c, package = json[["package"]])))
  summary <- summarise(reports)
  result <- list(
    packages = as_table(headers, package = NA_character_, status = NA_character_),
    routines = unlist(summary$figures[c("analysed", "partial", "failed")]),
    causes = as_table(
      summary$figures$causes,
      routines = NA_integer_, cause = NA_character_, gap = NA, reason = NA_character_, example = NA_character_,
      place = NA_character_
    ),
    problems = as_table(
      problems,
      package = NA_character_, kind = NA_character_, file = NA_character_, message = NA_character_
    )
  )
  structure(result, headline = summary$headline, class = "SextantSummary")
}

summary.SextantReports <- summary.SextantReport

print.SextantSummary <- function(x, n = 10L, ...) {
  statuses <- table(x$packages$status)
  packages <- if (nrow(x$packages) == 1L) {
    paste0(x$packages$package, " (", x$packages$status, ")")
  } else {
    paste0(nrow(x$packages), " packages (", toString(paste(statuses, names(statuses))), ")")
  }
  causes <- x$causes
  problems <- x$problems
  files <- ifelse(is.na(problems$file), problems$package, file.path(problems$package, problems$file))
  writeLines(c(
    paste0(packages, ": ", attr(x, "headline")),
    section(
      "Causes of unknowns, by the routines that they touch:",
      sprintf("%5d  %-12s  %s (as in %s)", causes$routines, causes$cause, causes$reason, causes$example), n
    ),
    section("Problems:", sprintf("  %s: %s", files, sub("\n.*", "", problems$message)), n)
  ))
  invisible(x)
}

section <- function(title, lines, n) {
  if (length(lines) == 0L) return(character())
  c("", title, utils::head(lines, n), if (length(lines) > n) sprintf("  ... and %d more", length(lines) - n))
}
