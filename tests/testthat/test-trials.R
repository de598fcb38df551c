trials <- new.env()
sys.source(test_path("..", "trials", "load.R"), trials, chdir = TRUE)
this_r <- trials$trial_r()

test_that("no claim about a generated routine is wrong, from source or from IR", {
  table <- trials$try_programs(lapply(1:300, trials$generate_program), this_r)
  expect_identical(trials$wrong_lines(table), character())
  expect_false(any(table$crashed))
  # Claims that say nothing, or calls that all fail, would pass too.
  expect_gt(sum(table$returned), 2000L)
  expect_gt(sum(table$typed[table$returned > 0L]), 1000L)
})

test_that("a wrong claim is caught, and shrunk to a fixture", {
  honest <- trials$claims_from
  withr::defer(trials$claims_from <- honest)
  # The analysis is shown other code than runs.
  trials$claims_from <- function(file, ...) {
    writeLines(gsub("allocMatrix(REALSXP", "allocMatrix(INTSXP", readLines(file), fixed = TRUE), file)
    honest(file, ...)
  }
  program <- trials$generate_program(2L)
  program$functions[[program$name]] <- list(ending = "return DONE(a);", body = list(
    "b = KEEP(duplicate(x));", "n++;",
    trials$block("if (length(x) > 0)", c("a = KEEP(allocMatrix(REALSXP, n, 2));", "m++;"), list("a = KEEP(b);"))
  ))
  wrong <- trials$try_programs(list(program), this_r, "source")
  expect_match(wrong$why, "the type is double, not integer")
  fixture <- trials$shrunk_fixture(program, wrong, this_r)
  expect_identical(trimws(grep("= KEEP|if|[nm][+]", fixture, value = TRUE)), "a = KEEP(allocMatrix(REALSXP, n, 2));")
  expect_match(fixture, "^// call: routine_2\\(", all = FALSE)
})

test_that("each model agrees with R over a grid of arguments", {
  table <- trials$run_probes(this_r, 600L)
  expect_identical(trials$wrong_lines(table), character())
  expect_gt(length(unique(table$model)), 200L)
})
