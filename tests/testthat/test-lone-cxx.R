test_that("a file for sourceCpp() gives a module of the user's functions", {
  skip_if_not_installed("Rcpp")
  file <- tempfile(fileext = ".cpp")
  writeLines(c(
    "#include <Rcpp.h>",
    "// [[Rcpp::export(name = \"make.zeros\")]]",
    "Rcpp::NumericVector zeros(int n = 3) { if (n > 9) Rcpp::stop(\"too many\"); return Rcpp::NumericVector(n); }"
  ), file)
  module <- compileIR(file)
  expect_named(module, "zeros")
  expect_named(module["make.zeros"], "zeros")
  expect_identical(module$zeros$name, "sourceCpp_1_zeros")
  expect_identical(module$sourceCpp_1_zeros$label, "zeros")
  expect_identical(format(compReturnType(module$zeros)), "double[as.integer(n[[1]])]")
  expect_identical(getRErrorMessages(module$zeros), "too many")
  expect_true("Rcpp::stop" %in% getCalledRoutines(module$zeros))
  expect_identical(unique(influentialInputs(module)$routine), "zeros")
  expect_identical(analyzePackage(file)$zeros$line, 3L)
})
