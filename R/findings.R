# Findings are a list of them, as in the JSON. The rest of their reports waits in attributes.

severities <- c("error", "warning", "note")

as_findings <- function(reports) {
  findings <- lapply(reports, `[[`, "diagnostics")
  owners <- rep(seq_along(reports), lengths(findings))
  structure(flatten(findings), reports = reports, owners = owners, class = "SextantFindings")
}

# The reports, each with those of its findings that `x` still holds.
checked_reports <- function(x) {
  reports <- attr(x, "reports")
  for (i in seq_along(reports)) {
    if (!is.null(reports[[i]][["check"]])) reports[[i]][["diagnostics"]] <- .subset(x, attr(x, "owners") == i)
  }
  reports
}

finding_lines <- function(reports, least) {
  blocks <- checked(.Call(wrap__findings_text, reports, least))
  c(sprintf("%s\n", blocks), checked(.Call(wrap__findings_summary, reports, least)))
}

least_shown <- function(notes) {
  if (check_flag(notes, "notes")) "note" else "warning"
}

format.SextantFindings <- function(x, notes = FALSE, ...) {
  checked(.Call(wrap__findings_text, checked_reports(x), least_shown(notes)))
}

print.SextantFindings <- function(x, notes = FALSE, ...) {
  writeLines(finding_lines(checked_reports(x), least_shown(notes)))
  invisible(x)
}

`[.SextantFindings` <- function(x, i) {
  index <- seq_along(x)[i]
  if (anyNA(index)) fail("the subscript is NA or out of bounds; there are ", length(x), " findings")
  structure(.subset(x, index), reports = attr(x, "reports"), owners = attr(x, "owners")[index], class = class(x))
}

as.data.frame.SextantFindings <- function(x, ...) {
  data.frame(
    package = column(attr(x, "reports"), "package")[attr(x, "owners")],
    as_table(
      unclass(x),
      rule = NA_character_, severity = NA_character_, routine = NA_character_, file = NA_character_,
      line = NA_integer_, column = NA_integer_, message = NA_character_, label = NA_character_, help = NA_character_,
      `function` = NA_character_, example = NA_character_
    ),
    as_table(lapply(unclass(x), `[[`, "confirmation"), confirmed = NA, outcome = NA_character_),
    check.names = FALSE
  )
}

summary.SextantFindings <- function(object, ...) {
  findings <- as.data.frame(object)
  reports <- checked_reports(object)
  coverage <- lapply(reports, `[[`, "check")
  unchecked <- flatten(Map(function(own, report) lapply(own[["unchecked"]], c, report["package"]), coverage, reports))
  unused <- flatten(Map(function(own, report) lapply(own[["unused"]], c, report["package"]), coverage, reports))
  result <- list(
    rules = table(rule = findings$rule, severity = factor(findings$severity, severities)),
    packages = data.frame(
      package = column(reports, "package"),
      as_table(
        coverage,
        complete = FALSE, suppressed = 0L, baselined = 0L, functions = NA_integer_, functionsChecked = NA_integer_,
        excluded = 0L
      )
    ),
    unused = as_table(
      unused,
      package = NA_character_, kind = NA_character_, file = NA_character_, line = NA_integer_, message = NA_character_
    ),
    unchecked = as_table(
      unchecked,
      package = NA_character_, routine = NA_character_, file = NA_character_, line = NA_integer_,
      reason = NA_character_, `function` = NA_character_
    )
  )
  observed <- lapply(coverage, `[[`, "observed")
  result$observed <- data.frame(
    package = column(reports, "package"),
    as_table(observed, scripts = 0L, calls = 0, routines = 0L, typed = 0L, sized = 0L, wrong = 0L)
  )[lengths(observed) > 0L, ]
  structure(result, reports = reports, class = "SextantFindingsSummary")
}

print.SextantFindingsSummary <- function(x, ...) {
  if (nrow(x$rules) > 0L) print(x$rules)
  writeLines(checked(.Call(wrap__findings_summary, attr(x, "reports"), "note")))
  invisible(x)
}

writeFindings <- function(x, file, format = c("json", "sarif", "baseline")) {
  if (!inherits(x, "SextantFindings")) fail("`x` must come from checkPackage()")
  reports <- checked_reports(x)
  path <- check_path(file, "file")
  checked(switch(match.arg(format),
    json = .Call(wrap__write_reports, reports, path),
    sarif = .Call(wrap__write_sarif, reports, path),
    baseline = .Call(wrap__write_baseline, reports, path)
  ))
  invisible(file)
}
