test_that("the package's code runs only when asked, and what is confirmed becomes a test", {
  package <- withr::local_tempdir()
  files <- list(
    DESCRIPTION = c("Package: buoy", "Version: 1.0"),
    NAMESPACE = c("useDynLib(buoy)", "export(one)"),
    `R/one.R` = "one <- function() .Call(\"one\", PACKAGE = \"buoy\")",
    `man/one.Rd` = "\\name{one}\\alias{one}\\title{One}\\examples{one()}",
    `src/one.c` = c("#include <Rinternals.h>", "SEXP one(void) { return PROTECT(ScalarReal(1)); }")
  )
  for (folder in c("R", "man", "src")) dir.create(file.path(package, folder))
  for (name in names(files)) writeLines(files[[name]], file.path(package, name))

  unrun <- checkPackage(package)
  expect_equal(
    as.data.frame(unrun)[c("example", "confirmed")], data.frame(example = "library(buoy)\none()", confirmed = NA)
  )
  expect_equal(nrow(summary(unrun)$observed), 0L)

  run <- checkPackage(package, confirm = TRUE, runExamples = TRUE)
  expect_match(as.data.frame(run)$outcome, "stack imbalance")
  expect_output(print(run), "1 confirmed")
  expect_equal(unlist(summary(run)$observed[c("calls", "sized", "wrong")]), c(calls = 1, sized = 1, wrong = 0))
  expect_match(exportTests(run), "test_that(\"no protection-imbalance at src/one.c:2\"", fixed = TRUE, all = FALSE)
  expect_setequal(list.files(package, recursive = TRUE), names(files))
  expect_error(checkPackage(package, confirm = NA), "TRUE or FALSE", class = "sextantError")
})
