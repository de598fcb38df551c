fixtures <- list.files(normalizePath(test_path("..", "fixtures")), "^[^.]*([.]c|[.]cpp)?$", full.names = TRUE)

test_that("the fixtures are found", {
  expect_gt(length(fixtures), 0L)
})

for (path in fixtures) {
  compiled <- if (endsWith(path, ".cpp")) load_cpp_fixture(path) else load_fixture(path)
  # Optimised code gives other conditions, which the comparison of levels in tests/fixtures.rs leaves out.
  for (form in c("source", if (endsWith(path, ".c")) "optimised IR")) {
    test_that(paste("real calls fit what is inferred from the", form, "of", basename(path)), {
      report <- analyzePackage(if (form == "source") path else optimised_ir(path))
      returned <- misfits <- character()
      environment <- fixture_environment(path, compiled, report, function(name, misfit) {
        returned <<- c(returned, name)
        misfits <<- c(misfits, misfit_lines(name, misfit, path, form))
      })
      # testthat's own handlers would also see an error that C++ goes on to catch.
      error_in <- function(code) {
        tryCatch(error = conditionMessage, {
          suppressWarnings(eval(str2lang(code), new.env(parent = environment)))
          NULL
        })
      }
      for (code in tagged_lines(path, "call")) expect_null(error_in(code), label = code)
      for (code in tagged_lines(path, "fails")) expect_true(is.character(error_in(code)), label = code)
      expect_identical(misfits, character())

      never_returns <- vapply(report, function(routine) inherits(routine$returns, "RNever"), NA)
      expect_setequal(returned, names(report)[!never_returns])
    })
  }
}
