fault_code <- "SEXP f(void) { return ScalarReal(REAL(allocVector(INTSXP, 1))[0]); }"

test_that("a baseline is found in the package's folder, and its stale entries draw a word", {
  path <- write_package("known", fault_code)
  findings <- checkPackage(path, select = "wrong-type")
  expect_identical(as.data.frame(findings)[["function"]], "f")
  writeFindings(findings, file.path(path, "known.json"), "baseline")
  dir.create(file.path(path, "tests", "testthat"), recursive = TRUE)
  outer <- setwd(file.path(path, "tests", "testthat"))
  on.exit(setwd(outer))
  expect_native_clean(select = "wrong-type", baseline = "known.json")

  write_c(c(answer_code, "// sextant: ignore[wrong-tpye]"), file.path(path, "src", "code.c"))
  mended <- checkPackage(path, baseline = file.path(path, "known.json"))
  expect_identical(summary(mended)$unused$kind, c("misspelt-ignore", "stale-baseline"))
  expect_output(print(mended), "no longer fires")
  expect_warning(
    expect_warning(expect_native_clean(baseline = "known.json"), "did you mean `wrong-type`"),
    class = "sextantUnused"
  )
})
