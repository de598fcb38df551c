# The set `protection` against R's own garbage collector.

trials <- new.env()
sys.source(test_path("..", "trials", "load.R"), trials, chdir = TRUE)
this_r <- trials$trial_r()

test_that("what the collector takes around a call of R's API is reported, and little else", {
  table <- trials$run_collector(this_r)
  expect_identical(table$why[!is.na(table$why)], character())
  expect_gt(length(unique(table$model)), 200L)
  expect_gt(sum(table$holds), 400L)
  # The facts are for all versions of R, and newer ones allocate less.
  expect_lt(sum(table$is_unconfirmed), 10L)
})

test_that("a mutant that misbehaves under gctorture is reported, and no intact routine is", {
  table <- trials$run_mutants(1:10, this_r)
  expect_identical(paste(table$name, table$why)[!is.na(table$why)], character())
  # A wrong count shows without any collection.
  expect_gt(sum(nzchar(table$harm) & table$slip != "removed but counted"), 5L)
})
