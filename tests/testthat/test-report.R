report <- analyzePackage(sounding)
mixed <- analyzePackage(write_package("mixed", mixed_code))

test_that("a report prints one signature a line", {
  lines <- capture.output(report)
  expect_length(lines, length(report))
  expect_true("tally(n: as integer scalar, prob: as double) -> integer[length(prob), as.integer(n[[1]])]" %in% lines)
  expect_match(format(mixed$first), "# partial: .*elsewhere.*src/code.c:5")
})

test_that("routines are reached by name, alias, position and condition", {
  expect_identical(report$tally$returns$dims$nrow, quote(length(prob)))
  expect_identical(compReturnType(report[["C_tally"]]), report$tally$returns)
  expect_named(report[c("deepest", "tally")], c("deepest", "tally"))
  expect_s3_class(report[1:2], "SextantReport")
  expect_named(mixed[as.data.frame(mixed)$status == "partial"], c("first", "second"))
  expect_identical(c(report$package, report$status, mixed$status), c("sounding", "complete", "partial"))
  expect_error(report$talyl, "did you mean `tally`?", fixed = TRUE)
  expect_error(report[99L], "out of bounds")
  expect_error(compReturnType(report$smooth3), "no result")
})

test_that("a report is a data frame with one row a routine", {
  table <- as.data.frame(report[c("tally", "smooth3")])
  expect_identical(table$interface, c("Call", "C"))
  expect_identical(table$params, c("n, prob", "depths, n, out"))
  expect_identical(table$returns, c("integer[length(prob), as.integer(n[[1]])]", NA))
  expect_identical(table$paramTypes[[1L]], "integer, double")
  expect_identical(table$usesRNG, c(TRUE, FALSE))
  expect_identical(table$line[[1L]], 4L)
  expect_identical(as.data.frame(report[0L]), table[0L, ])
})

test_that("the summary ranks the causes of unknowns", {
  summary <- summary(mixed)
  expect_identical(summary$routines, c(analysed = 2L, partial = 2L, failed = 0L))
  expect_identical(summary$causes$cause, c("unknown-call", "r-code"))
  expect_identical(summary$causes$routines, c(2L, 1L))
  expect_output(print(summary), "mixed (partial): 4 routines: 2 analysed, 2 partial, 0 failed", fixed = TRUE)
})

test_that("a skipped configure script is in the report, and can be allowed", {
  path <- write_package("set", configure = "touch src/made.h")
  write_c(c("#include \"made.h\"", "SEXP made(void) { return R_NilValue; }"), file.path(path, "src", "made.c"))
  skipped <- analyzePackage(path)
  expect_identical(summary(skipped)$problems$kind, c("configure-skipped", "file-failed"))
  expect_output(print(skipped), "runConfigure = TRUE")
  expect_named(analyzePackage(path, runConfigure = TRUE), c("answer", "made"))
})

test_that("a models file closes a gap", {
  models <- tempfile(fileext = ".toml")
  writeLines(c("[elsewhere]", "returns-type = \"raw\""), models)
  expect_identical(analyzePackage(write_package("mixed", mixed_code), models = models)$first$returns$type, "RAWSXP")
})

test_that("a package that can't be analysed is an error", {
  expect_error(analyzePackage("no/such/package"), "no/such/package", class = "sextantError")
  expect_error(analyzePackage(write_package("broken", "broken")), "code.c")
  expect_error(analyzePackage(sounding, runConfigure = "yes"), "TRUE or FALSE")
})

test_that("reports survive writing and reading", {
  file <- tempfile(fileext = ".json")
  writeReport(mixed, file)
  expect_identical(readReport(file), mixed)
})

test_that("keys that this version doesn't know survive too", {
  json <- paste0(
    '{"format":1,"package":"p","routines":[{"name":"f","interface":"Call","params":[{"name":"x","types":["double"]}],',
    '"returns":[{"type":"integer","dim":[null,"2"],"later":{}}],"requires":[]}],',
    '"extra":{"none":null,"ratio":0.1,"large":5000000000,"text":"caf\u00e9 \\"%s\\"","flags":[true]}}'
  )
  files <- tempfile(fileext = c(".json", ".json"))
  writeLines(json, files[[1L]], useBytes = TRUE)
  writeReport(readReport(files[[1L]]), files[[2L]])
  expect_identical(readLines(files[[2L]], encoding = "UTF-8"), json)
  expect_identical(readReport(files[[1L]])$f$returns$dims, list(nrow = NA_integer_, ncol = 2))
})

test_that("what isn't a report is refused", {
  file <- tempfile()
  for (text in c("", "[1]", "{\"format\":1", "{\"format\":1,\"package\":\"p\"}")) {
    writeLines(text, file)
    expect_error(readReport(file), "isn't a report", class = "sextantError")
  }
  writeLines("{\"format\":2}", file)
  expect_error(readReport(file), "newer Sextant")
  expect_error(writeReport(list(), file), "must come from")
})

test_that("real reports fit the schema, and a wrong one doesn't", {
  validator <- Filter(file.exists, c("/usr/bin/jsonschema", Sys.which("jsonschema")))
  skip_if(length(validator) == 0L, "needs the jsonschema command")
  file <- tempfile(fileext = ".json")
  fits <- function() {
    schema <- system.file("schema/report.json", package = "sextant")
    system2(validator[[1L]], shQuote(c("-i", file, schema)), stdout = FALSE, stderr = FALSE) == 0L
  }
  for (one in c(list(report, mixed), analyzePackages("no/such/package"))) {
    writeReport(one, file)
    expect_true(fits())
  }
  binary <- system.file("bin", "sextant", package = "sextant")
  for (sample in Sys.glob(test_path("..", "contracts", "*.c"))) {
    system2(binary, c("analyze", shQuote(sample), "--format=json", "--locals"), stdout = file)
    expect_true(fits())
  }
  system2(binary, c("analyze", shQuote(sounding), "--format=json", "--explain"), stdout = file)
  expect_true(fits())
  writeLines(sub("\"type\":\"integer\"", "\"type\":\"INTSXP\"", readLines(file)), file)
  expect_false(fits())
})

test_that("side questions get the same answers from a module and from a report", {
  for (x in list(compileIR(sounding), report)) {
    expect_true(all(c("position_of_deepest", "Rf_ScalarReal") %in% getCalledRoutines(x$deepest)))
    expect_false("Rf_error" %in% getCalledRoutines(x$summarise))
    expect_true("Rf_error" %in% getCalledRoutines(x$summarise, recursive = TRUE))
    expect_identical(getRErrorMessages(x$deepest), c("'what' must be 1 or 2", "there are no soundings"))
    expect_identical(getRErrorMessages(x$summarise, recursive = FALSE), character())
    expect_identical(getRErrorMessages(x$deepest, places = TRUE)$line, c(23L, 6L))
    graph <- callGraph(x)
    expect_setequal(graph$caller[graph$defined], c("summarise", "deepest"))
    expect_identical(nrow(callGraph(x$smooth3)), 0L)
  }
  expect_identical(getRErrorMessages(report["tally"]), "'n' must be a count")
  expect_error(callGraph(1), "must be a module")
})
