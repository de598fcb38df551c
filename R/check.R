# Checking packages for faults.

checkPackage <- function(path = ".", select = NULL, ignore = NULL, baseline = NULL, flags = character(),
                         runConfigure = FALSE, cache = TRUE, models = NULL, compileCommands = NULL, timeout = Inf,
                         exclude = NULL, confirm = FALSE, runExamples = FALSE, runTests = FALSE) {
  options <- load_options(flags, runConfigure, cache, models, compileCommands)
  options$runs <- list(
    confirm = check_flag(confirm, "confirm"), examples = check_flag(runExamples, "runExamples"),
    tests = check_flag(runTests, "runTests")
  )
  select <- check_strings(select %||% character(), "select")
  options$rules <- as.list(checked(.Call(wrap__choose_rules, select, check_strings(ignore %||% character(), "ignore"))))
  exclude <- check_strings(exclude %||% character(), "exclude")
  without_known <- function(reports) {
    for (excluded in exclude) reports <- checked(.Call(wrap__apply_exclusion, reports, excluded))
    if (is.null(baseline)) reports else checked(.Call(wrap__apply_baseline, reports, check_path(baseline, "baseline")))
  }
  without_known(list()) # A bad file or pattern shows before the wait.
  paths <- identify_packages(path, "path")
  if (length(paths) == 0L) fail("`path` must name at least one package or file")

  reports <- run_batch(paths, options, check_positive(timeout, "timeout"))
  reports <- reports[match(unique(paths), column(reports, "path"))]
  if (length(reports) == 1L && is.null(reports[[1L]][["check"]])) {
    fail(paste(problem_lines(reports[[1L]][["problems"]]), collapse = "\n"))
  }
  findings <- as_findings(without_known(reports))
  if (!all(summary(findings)$packages$complete)) {
    warning(warningCondition("not all of the code could be checked; print the result to see why",
      class = "sextantIncomplete"
    ))
  }
  findings
}

expect_native_clean <- function(path = NULL, ..., failOn = c("warning", "error", "note"), allowIncomplete = FALSE) {
  if (!requireNamespace("testthat", quietly = TRUE)) fail("expect_native_clean() needs testthat; install it")
  failOn <- match.arg(failOn)
  allowIncomplete <- check_flag(allowIncomplete, "allowIncomplete")
  path <- path %||% find_sources(getwd()) %||% testthat::skip("the package's sources are not at hand")
  options <- list(...)
  if (!is.null(options[["baseline"]])) options$baseline <- find_baseline(options[["baseline"]], path)
  findings <- suppressWarnings(do.call(checkPackage, c(list(path), options)), classes = "sextantIncomplete")
  unused <- summary(findings)$unused
  for (message in paste0(unused$file, ifelse(is.na(unused$line), "", paste0(":", unused$line)), ": ", unused$message,
                         recycle0 = TRUE)) {
    warning(warningCondition(message, class = "sextantUnused"))
  }
  reports <- checked_reports(findings)
  verdict <- checked(.Call(wrap__findings_verdict, reports, failOn))
  headline <- if (verdict == "findings") "The native code has faults." else "The native code was not fully checked."
  testthat::expect(
    verdict == "clean" || (verdict == "incomplete" && allowIncomplete),
    paste(c(headline, finding_lines(reports, failOn)), collapse = "\n")
  )
  invisible(findings)
}

# Tests run in their own folder, but a baseline mostly lies at the top of the package.
find_baseline <- function(baseline, path) {
  file <- check_path(baseline, "baseline")
  package <- find_sources(identify_packages(path, "path")[[1L]])
  beside <- file.path(package, baseline)
  if (!file.exists(file) && isTRUE(file.exists(beside))) beside else baseline
}

# The source package that a test's folder lies in, or the copy that R CMD check keeps.
find_sources <- function(folder) {
  candidates <- c(folder, list.files(file.path(folder, "00_pkg_src"), full.names = TRUE))
  is_built <- dir.exists(file.path(candidates, "Meta"))
  found <- candidates[file.exists(file.path(candidates, "DESCRIPTION")) & !is_built]
  if (length(found) > 0L) found[[1L]] else if (dirname(folder) != folder) find_sources(dirname(folder))
}
