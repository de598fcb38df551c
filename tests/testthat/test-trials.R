trials <- new.env()
sys.source(test_path("..", "trials", "load.R"), trials, chdir = TRUE)
this_r <- trials$trial_r()

expect_borne_out <- function(table, returned) {
  testthat::expect_identical(trials$wrong_lines(table), character())
  testthat::expect_false(any(table$crashed))
  # Claims that say nothing, or calls that all fail or do nothing, would pass too.
  ran <- table[table$returned > 0L, ]
  testthat::expect_gt(sum(ran$returned), returned)
  testthat::expect_gt(sum(ran$typed), 0.8 * sum(ran$claims))
  testthat::expect_gt(sum(ran$unchanged), 0.2 * sum(ran$claims))
  testthat::expect_gt(sum(ran$changing), 0L)
}

# The verdict on a C routine with these statements, when the analysis is shown `shown` in place of `run`.
with_deceit <- function(body, run, shown, action = function(program, wrong) wrong) {
  honest <- trials$claims_from
  withr::defer(trials$claims_from <- honest)
  trials$claims_from <- function(package, ...) {
    file <- file.path(package, "src", "trial.c")
    writeLines(gsub(run, shown, readLines(file), fixed = TRUE), file)
    honest(package, ...)
  }
  program <- trials$generate_program(2L)
  program$functions[[program$name]] <- list(role = "routine", body = body, ending = "return DONE(a);")
  program$calls <- withr::with_seed(1L, trials$plan_calls(unlist(body)))
  action(program, trials$try_programs(list(program), this_r))
}

test_that("no claim about a generated C routine is wrong, from source or from IR", {
  table <- trials$try_programs(lapply(1:200, trials$generate_program), this_r, trials$trial_forms)
  expect_borne_out(table, 1500L)
  expect_gt(sum(table$drawing), 0L)
})

test_that("no claim about a generated Rcpp or cpp11 routine is wrong", {
  for (package in c("Rcpp", "cpp11", "decor")) skip_if_not_installed(package)
  tables <- lapply(c("rcpp", "cpp11"), function(language) {
    trials$try_programs(lapply(1:25, trials$generate_program, language), this_r)
  })
  expect_borne_out(do.call(rbind, tables), 300L)
})

test_that("a wrong claim is caught, and shrunk to a fixture", {
  body <- list(
    "b = KEEP(duplicate(x));", "n++;",
    trials$block("if (length(x) > 0)", c("a = KEEP(allocMatrix(REALSXP, n, 2));", "m++;"), list("a = KEEP(b);"))
  )
  fixture <- with_deceit(body, "allocMatrix(REALSXP", "allocMatrix(INTSXP", function(program, wrong) {
    expect_match(wrong$why, "the type is double, not integer")
    trials$shrunk_fixture(program, wrong, this_r)
  })
  kept <- grep("= KEEP|if [(]|[nm][+]", fixture, value = TRUE)
  expect_identical(trimws(kept), "a = KEEP(allocMatrix(REALSXP, n, 2));")
  expect_match(fixture, "^// call: .*routine_2\\(", all = FALSE)
})

test_that("an effect that isn't claimed is caught", {
  why <- function(line) with_deceit(list(line), line, "")$why
  expect_match(why("if (isReal(x)) R_rsort(REAL(x), LENGTH(x));"), "it changes `x`")
  expect_match(why("if (isVector(y) && x != y) setAttrib(y, R_LevelsSymbol, k);"), "it changes `y`")
  expect_identical(why("GetRNGstate(); unif_rand(); PutRNGstate();"), "it uses the RNG")
  expect_identical(why("unif_rand();"), "it uses the RNG")
})

test_that("a change is allowed just in what is listed, or is part of that", {
  fault <- function(changes, ...) {
    inner <- c(1, 2)
    args <- list(x = list(a = inner, b = structure(3, unit = "m")), y = inner, k = list2env(list(v = 1)))
    after <- lapply(utils::modifyList(args, list(...)), serialize, NULL)
    trials$effect_fault(list(changes = changes), list(draws = FALSE, after = after), args)
  }
  expect_null(fault("y", x = list(a = c(0, 2)), y = c(0, 2)))
  expect_null(fault("x[[\"a\"]]", x = list(a = c(0, 2)), y = c(0, 2)))
  expect_null(fault("x[[i]]", x = list(b = 4)))
  expect_match(fault("x[[2]]", y = c(0, 2)), "`y`")
  expect_match(fault("y", x = list(b = structure(3, unit = "s"))), "`attr(x[[2]], \"unit\")`", fixed = TRUE)
  expect_match(fault("x", k = list2env(list(v = 1, w = 2))), "`k`")
})

test_that("each model agrees with R over a grid of arguments", {
  table <- trials$run_probes(this_r, 600L)
  expect_identical(trials$wrong_lines(table), character())
  expect_gt(length(unique(table$model)), 200L)
})
