# Holds inferred requirements against real R. A "boundary" comment in extents.c gives a call with a length n. The least
# n that meets the routine's requirements must run clean under valgrind, and n - 1 must not. R takes vectors of up to
# 128 bytes from pools, where valgrind sees no overrun, so the vectors are longer.

boundaries_in <- function(file) {
  lines <- readLines(file)
  marked <- grep("^// boundary: ", lines)
  calls <- lapply(sub("^// boundary: (.*)", "list(\\1)", lines[marked]), str2lang)
  code <- which(!startsWith(lines, "//"))
  heads <- lines[code[findInterval(marked, code) + 1L]]
  structure(calls, names = sub("^\\w+ (\\w+)\\(.*", "\\1", heads))
}

edge_calls <- function(routine, boundary) {
  needs <- requirements(routine)
  arguments <- function(n) eval(boundary, list(n = n))
  meets <- function(n) all(vapply(needs, eval, NA, arguments(n), baseenv()))
  least <- Find(meets, 0:200)
  if (!isTRUE(least > 16L)) stop(routine$name, " has no requirement that bounds n: ", toString(format(needs)))
  call <- function(n) c(as.name(paste0(".", routine$interface)), routine$name, unname(arguments(n)))
  list(meets = as.call(call(least)), misses = as.call(call(least - 1L)))
}

# Runs the calls in one R process, and gives "clean", "error" or "overrun" for each.
outcomes_under_valgrind <- function(source, calls) {
  force(calls)
  source <- normalizePath(source)
  withr::local_dir(withr::local_tempdir())
  file.copy(source, "code.c")
  counter <- "SEXP overruns(void) { return ScalarInteger(VALGRIND_COUNT_ERRORS); }"
  writeLines(c("#include <Rinternals.h>", "#include <valgrind/valgrind.h>", counter), "counter.c")
  # Without the optimiser, each read and write in the source takes place.
  writeLines(c("CFLAGS = -O0 -g", "PKG_LIBS = $(BLAS_LIBS) $(FLIBS)"), "flags")
  withr::local_envvar(R_MAKEVARS_USER = normalizePath("flags"), R_DEFAULT_PACKAGES = "NULL", R_ENABLE_JIT = "0")
  run <- function(...) {
    output <- suppressWarnings(system2(file.path(R.home("bin"), "R"), shQuote(c(...)), stdout = TRUE, stderr = TRUE))
    if (!is.null(attr(output, "status"))) stop(paste(output, collapse = "\n"))
  }
  run("CMD", "SHLIB", "-o", "code.so", "code.c", "counter.c")
  saveRDS(calls, "calls.rds")
  script <- quote({
    dyn.load("code.so")
    outcome <- function(call) {
      before <- .Call("overruns")
      failed <- inherits(try(eval(call), silent = TRUE), "try-error")
      if (.Call("overruns") > before) "overrun" else if (failed) "error" else "clean"
    }
    saveRDS(vapply(readRDS("calls.rds"), outcome, ""), "outcomes.rds")
  })
  writeLines(deparse(script), "run.R")
  run("-d", "valgrind --undef-value-errors=no --leak-check=no", "--vanilla", "--no-echo", "-f", "run.R")
  readRDS("outcomes.rds")
}

test_that("a call that just meets the requirements runs clean, and one that just misses them doesn't", {
  skip_if(!nzchar(Sys.which("valgrind")), "needs valgrind")
  source <- test_path("..", "contracts", "extents.c")
  module <- compileIR(source)
  boundaries <- boundaries_in(source)
  edges <- Map(function(name, boundary) edge_calls(module[[name]], boundary), names(boundaries), boundaries)
  calls <- c(meets = lapply(edges, `[[`, "meets"), misses = lapply(edges, `[[`, "misses"))
  expected <- structure(rep(c("clean", "overrun"), each = length(edges)), names = names(calls))
  expected[["misses.guarded_by_an_error"]] <- "error"
  expect_gt(length(edges), 15L)
  expect_identical(outcomes_under_valgrind(source, calls), expected)
})
