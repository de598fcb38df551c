paths <- c(write_package("one"), "no/such/package", write_package("mixed", mixed_code))
expected <- c(one = "complete", package = "failed", mixed = "partial")

test_that("each package gets a report, in the order asked", {
  reports <- analyzePackages(paths)
  expect_identical(statuses(reports), expected)
  expect_identical(reports$one$answer$returns$type, "INTSXP")
  expect_identical(statuses(reports[-2L]), expected[-2L])
  expect_identical(as.data.frame(reports)$package, c("one", rep("mixed", 4L)))
  expect_output(print(reports), "package (failed): ", fixed = TRUE)
  expect_identical(summary(reports)$problems$package, "package")
  expect_identical(summary(reports)$routines, c(analysed = 3L, partial = 2L, failed = 0L))
  expect_length(analyzePackages(character()), 0L)

  file <- tempfile(fileext = ".jsonl")
  writeReport(reports, file)
  expect_identical(readReport(file), reports)
})

test_that("the progress bar reaches its end", {
  shown <- capture.output(invisible(analyzePackages(paths, progress = TRUE)), type = "message")
  expect_match(shown, "100%", all = FALSE)
})

test_that("a batch resumes from its output", {
  file <- tempfile(fileext = ".jsonl")
  done <- write_package("done")
  analyzePackages(done, output = file)
  write_c("this would fail if it were read again", file.path(done, "src", "code.c"))
  expect_identical(statuses(analyzePackages(c(paths, done), output = file)), c(expected, done = "complete"))
  expect_length(readLines(file), 4L)
})

test_that("a time-out spares the rest", {
  slow <- write_package("slow", configure = "exec sleep 120")
  reports <- analyzePackages(c(slow, paths[[1L]]), runConfigure = TRUE, timeout = 5)
  expect_identical(statuses(reports), c(slow = "failed", one = "complete"))
  expect_identical(reports$slow$problems[[1L]]$kind, "timed-out")
})

test_that("an interrupt stops the work, and R goes on", {
  pid <- tempfile()
  script <- c(sprintf("echo $$ >'%s'", pid), sprintf("kill -INT %d", Sys.getpid()), "exec sleep 120")
  slow <- write_package("slow", configure = script)
  for (analyze in list(analyzePackages, compileIR)) {
    expect_identical(tryCatch(analyze(slow, runConfigure = TRUE), interrupt = function(e) "stopped"), "stopped")
    state <- suppressWarnings(system2("ps", c("-o", "stat=", "-p", readLines(pid)), stdout = TRUE))
    expect_false(any(grepl("^\\s*[SR]", state)))
  }
})

test_that("a cluster gives the same reports", {
  cluster <- parallel::makeCluster(2L)
  on.exit(parallel::stopCluster(cluster))
  file <- tempfile(fileext = ".jsonl")
  expect_identical(analyzePackages(paths, cluster = cluster, output = file), analyzePackages(paths))
  expect_length(readLines(file), 3L)
})

test_that("a folder of packages stands for them all", {
  folder <- dirname(write_package("one"))
  file.rename(write_package("two"), file.path(folder, "two"))
  expect_named(analyzePackages(folder), c("one", "two"))
  expect_error(analyzePackage(folder), "analyzePackages()", fixed = TRUE)
})

test_that("the name of an installed package is answered with what to give instead", {
  expect_error(analyzePackage("splines"), "installed package.*sources", class = "sextantError")
})
