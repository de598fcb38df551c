# Runs an example in a child R, with the installed package. Its call may return, or raise an error of the package's own.
expect_harmless <- function(example, under = "") {
  if (under == "valgrind") testthat::skip_if_not(nzchar(Sys.which("valgrind")), "valgrind isn't installed")
  files <- c(tempfile(), tempfile())
  on.exit(unlink(files))
  writeLines(enc2utf8(example), files[[1L]], useBytes = TRUE)
  run <- call("attempt", files[[1L]], under == "gctorture")
  writeLines(c("attempt <-", deparse(get("attempt")), sprintf("cat('\\noutcome:', %s)", deparse1(run))), files[[2L]])
  valgrind <- c("-d", "valgrind -q --error-exitcode=1 --leak-check=full --errors-for-leak-kinds=definite")
  words <- c(if (under == "valgrind") valgrind, "--vanilla", "--no-echo", paste0("--file=", files[[2L]]))
  libraries <- shQuote(paste(.libPaths(), collapse = .Platform$path.sep))
  said <- suppressWarnings(system2(
    file.path(R.home("bin"), "R"), shQuote(words), stdout = TRUE, stderr = TRUE, timeout = 300,
    env = c(paste0("R_LIBS=", libraries), "R_TESTS=", "R_ENABLE_JIT=0", "LANGUAGE=en")
  ))
  has_survived <- is.null(attr(said, "status")) && any(grepl("^outcome: (returned|error)", said))
  testthat::expect(
    has_survived && !any(grepl("stack imbalance in", said)),
    paste(c("The call still does harm:", example, utils::tail(said, 20L)), collapse = "\n")
  )
}
