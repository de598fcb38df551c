faulty <- system.file("examples/faults.c", package = "sextant")
chosen <- c("routine-signature", "missing-finalizer")

test_that("findings print, subset, and become a table and a summary", {
  findings <- checkPackage(faulty, select = chosen)
  expect_equal(
    as.data.frame(findings)[c("package", "rule", "severity", "routine", "line")],
    data.frame(
      package = "faults", rule = chosen, severity = "warning", routine = c("pad", "new_counter"), line = c(6L, 14L)
    )
  )
  expect_match(format(findings)[[1L]], "SEXP pad(SEXP x, int length)", fixed = TRUE)
  expect_output(print(findings[2L]), "faults: 0 errors, 1 warning")
  expect_equal(summary(findings)$rules[, "warning"], c("missing-finalizer" = 1L, "routine-signature" = 1L))
  expect_output(print(summary(findings)), "2 warnings")
  expect_error(findings[3L], "out of bounds", class = "sextantError")
  expect_equal(nrow(as.data.frame(findings[0L])), 0L)
})

test_that("findings are written as a report, as SARIF and as a baseline", {
  findings <- checkPackage(faulty, select = chosen)
  files <- c(json = withr::local_tempfile(), sarif = withr::local_tempfile(), baseline = withr::local_tempfile())
  for (format in names(files)) writeFindings(findings, files[[format]], format)
  expect_length(readReport(files[["json"]])[[1L]]$diagnostics, 2L)
  expect_match(readLines(files[["sarif"]]), '"ruleId": "missing-finalizer"', all = FALSE)
  known <- checkPackage(faulty, select = chosen, baseline = files[["baseline"]])
  expect_length(known, 0L)
  expect_equal(summary(known)$packages$baselined, 2L)
  expect_error(checkPackage(faulty, baseline = files[["sarif"]]), "isn't a baseline", class = "sextantError")
})

test_that("findings are left out by path", {
  findings <- checkPackage(faulty, select = chosen, exclude = c("other", "fault*.c"))
  expect_length(findings, 0L)
  expect_equal(summary(findings)$packages$excluded, 2L)
  expect_length(checkPackage(faulty, select = chosen, exclude = "fault"), 2L)
  expect_error(checkPackage(faulty, exclude = "src/["), "can't be excluded", class = "sextantError")
})

test_that("what can't be checked is an error or a warning", {
  expect_error(checkPackage(faulty, select = "boarder"), "did you mean `border`", class = "sextantError")
  expect_error(checkPackage("no/such/package"), "no/such/package", class = "sextantError")
  expect_warning(both <- checkPackage(c("no/such/package", sounding)), class = "sextantIncomplete")
  expect_equal(summary(both)$packages$complete, c(FALSE, TRUE))
})

test_that("the expectation finds the sources, and fails on faults and on code that isn't checked", {
  expect_failure(expect_native_clean(faulty), "missing-finalizer")
  expect_success(expect_native_clean(faulty, select = chosen, failOn = "error"))

  check_folder <- withr::local_tempdir()
  sources <- file.path(check_folder, "00_pkg_src")
  dir.create(sources)
  dir.create(file.path(check_folder, "tests"))
  withr::local_dir(file.path(check_folder, "tests"))
  expect_condition(expect_native_clean(), class = "skip")
  file.copy(sounding, sources, recursive = TRUE, copy.mode = FALSE)
  expect_success(expect_native_clean())

  writeLines("this is not C", file.path(sources, "sounding/src/broken.c"))
  expect_failure(expect_native_clean(), "broken.c")
  expect_success(expect_native_clean(allowIncomplete = TRUE))
})

test_that("a signature shows what the R code passes", {
  signature <- analyzePackage(sounding)$summarise
  expect_equal(signature$passed, list(list(name = "depths", types = list("double"), barringMethods = TRUE)))
  expect_output(print(signature), "R passes")
})
