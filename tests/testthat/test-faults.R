# Whatever befalls the work, R lives, and no process or scratch folder is left.

local_scratch <- function(env = parent.frame()) {
  folder <- withr::local_tempdir(.local_envir = env)
  withr::local_envvar(TMPDIR = folder, .local_envir = env)
  folder
}

children <- function() {
  table <- utils::read.table(text = system2("ps", c("-A", "-o", "ppid=", "-o", "ucomm="), stdout = TRUE), fill = TRUE)
  sort(table[[2L]][table[[1L]] == Sys.getpid()])
}

write_archive <- function(package) {
  archive <- tempfile(fileext = ".tar.gz")
  withr::with_dir(dirname(package), utils::tar(archive, basename(package), compression = "gzip", tar = "internal"))
  archive
}

test_that("300 bitcode files with a flipped bit each give a result or an error", {
  clang <- Sys.getenv("SEXTANT_CLANG", Sys.which("clang-19"))
  skip_if(!nzchar(clang), "clang-19 is not on the PATH")
  code <- c("SEXP f(SEXP x) {", "SEXP out = allocVector(REALSXP, length(x));",
            "for (int i = 0; i < length(x); i++) REAL(out)[i] = i;", "return out; }")
  file <- tempfile(fileext = ".bc")
  system2(clang, shQuote(c("-c", "-g", "-emit-llvm", "-I", R.home("include"), write_c(code), "-o", file)))
  bytes <- readBin(file, "raw", file.size(file))
  gc()
  before <- children()
  scratch <- local_scratch()
  withr::local_envvar(SEXTANT_TIME_LIMIT = "10")
  withr::local_seed(1L)
  outcomes <- vapply(sample(length(bytes), 300L), function(at) {
    writeBin(replace(bytes, at, xor(bytes[[at]], as.raw(2L^sample(0:7, 1L)))), file)
    analyse <- function() lapply(as.list(parseIR(file)), function(routine) format(compReturnType(routine)))
    tryCatch(is.list(analyse()), sextantError = function(error) FALSE)
  }, NA)
  expect_setequal(outcomes, c(TRUE, FALSE))
  writeBin(bytes, file)
  expect_identical(format(compReturnType(parseIR(file)$f)), "double[length(x)]")
  expect_identical(children(), before)
  expect_length(list.files(scratch), 0L)
})

test_that("an interrupt while clang runs leaves nothing", {
  clang <- tempfile()
  writeLines(c("#!/bin/sh", sprintf("kill -INT %d", Sys.getpid()), "exec sleep 120"), clang)
  Sys.chmod(clang, "755")
  file <- write_c(answer_code)
  gc()
  before <- children()
  scratch <- local_scratch()
  withr::with_envvar(c(SEXTANT_CLANG = clang), {
    expect_identical(tryCatch(compileIR(file), interrupt = function(e) "stopped"), "stopped")
  })
  expect_identical(children(), before)
  expect_length(list.files(scratch), 0L)
  expect_named(compileIR(file), "answer")
})

test_that("tracing inputs is a job that can be stopped", {
  module <- compileIR(sounding)
  job <- .Call(wrap__start_inputs, .subset2(module, "pointer"), character())
  .Call(wrap__stop_job, job)
  expect_error(checked(.Call(wrap__poll_job, job)), "stopped")
  expect_gt(nrow(influentialInputs(module)), 0L)
})

test_that("an archive's folder lasts as long as its module, whatever a fork does", {
  archive <- write_archive(write_package("packed"))
  scratch <- local_scratch()
  holder <- list2env(list(module = compileIR(archive)))
  in_fork <- function() {
    rows <- nrow(influentialInputs(holder$module))
    rm("module", envir = holder)
    gc()
    rows
  }
  expect_identical(parallel::mccollect(parallel::mcparallel(in_fork()))[[1L]], 0L)
  expect_match(capture.output(explain(holder$module$answer)), "ScalarInteger(42)", fixed = TRUE, all = FALSE)
  rm("module", envir = holder)
  gc()
  expect_length(list.files(scratch), 0L)
})

test_that("a session that is killed while it holds a module leaves no folder", {
  archive <- write_archive(write_package("packed"))
  scratch <- local_scratch()
  seen <- tempfile()
  job <- parallel::mcparallel({
    module <- compileIR(archive)
    writeLines(list.files(scratch), seen)
    tools::pskill(Sys.getpid(), tools::SIGKILL)
  })
  suppressWarnings(parallel::mccollect(job))
  expect_length(readLines(seen), 1L)
  for (wait in 1:600) if (length(list.files(scratch)) > 0L) Sys.sleep(0.05)
  expect_length(list.files(scratch), 0L)
})

test_that("every use of a module that was saved says to load it again", {
  file <- tempfile()
  saveRDS(list(module = compileIR(sounding), routine = compileIR(sounding)$tally), file)
  saved <- readRDS(file)
  gc()
  for (use in list(callGraph, getRErrorMessages, influentialInputs)) {
    expect_error(use(saved$module), "load it again")
    expect_error(use(saved$routine), "load it again")
  }
  expect_output(print(saved$module), "tally")
})
