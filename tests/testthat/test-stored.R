# The files in tests/stored were written by Sextant 0.1.0. They are never made again.

# The places in some JSON whose values another lacks. It may have more keys.
lost_places <- function(old, new, place = "") {
  if (!is.list(old) || !is.list(new)) return(if (!identical(old, new)) place)
  if (is.null(names(old)) && length(old) != length(new)) return(place)
  keys <- names(old) %||% seq_along(old)
  unlist(lapply(keys, function(key) lost_places(old[[key]], new[[key]], paste0(place, "/", key))))
}

stored <- list.files(test_path("..", "stored"), full.names = TRUE)

test_that("a stored report opens whole", {
  expect_length(stored, 3L)
  for (file in stored) {
    old <- jsonlite::read_json(file)
    report <- readReport(file)
    expect_named(report, column(old$routines, "name"))
    expect_output(print(report, details = TRUE), names(report)[[1L]])
    expect_identical(nrow(as.data.frame(report)), length(report))
    written <- writeReport(report, withr::local_tempfile())
    expect_null(lost_places(old, jsonlite::read_json(written)))
  }
  expect_identical(lost_places(list(a = list(1, 2), b = 1), list(a = list(1, 3), c = 1)), c("/a/2", "/b"))
})

test_that("a stored report still answers questions", {
  clearance <- readReport(test_path("..", "stored", "gauge.json"))$clearance
  expect_identical(format(compReturnType(clearance)), "double[length(depths)]")
  expect_identical(format(predict(clearance, list(c(1, 2), c(1, 2, 3), "m"))), "double[2]")
  expect_false(conforms(clearance, 1, list(c(1, 2), c(1, 2, 3), "m")))
})

test_that("reports on generated routines are read back as they were written", {
  trials <- new.env()
  sys.source(test_path("..", "trials", "load.R"), trials, chdir = TRUE)
  code <- trials$file_lines(lapply(1001:1100, trials$generate_program), "trial")
  report <- analyzePackage(write_c(code))
  files <- c(withr::local_tempfile(), withr::local_tempfile())
  read <- readReport(writeReport(report, files[[1L]]))
  expect_identical(read, report)
  expect_identical(readLines(writeReport(read, files[[2L]])), readLines(files[[1L]]))
})
