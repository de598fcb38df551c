m <- compileIR(sounding)

test_that("a module lists, finds and completes its routines", {
  expect_setequal(names(m), c("tally", "summarise", "deepest", "classify", "rescale", "smooth3"))
  expect_length(m, 6L)
  expect_identical(m$tally, m[["tally"]])
  expect_identical(m$C_tally, m$tally)
  expect_identical(m[[2L]]$name, names(m)[[2L]])
  expect_named(lapply(m, class), names(m))
  expect_setequal(utils::.DollarNames(m, "^s"), c("summarise", "smooth3"))
  expect_output(print(m), "<module sounding: 6 routines>")
  expect_output(print(m$rescale), "<.External routine rescale of module sounding>", fixed = TRUE)
})

test_that("a subscript gives a smaller module", {
  expect_identical(names(m[c("C_tally", "deepest")]), c("tally", "deepest"))
  expect_identical(names(head(m, 2L)), names(m)[1:2])
  expect_identical(m[-2L]$tally, m$tally)
  expect_error(m["talyl"], "did you mean `tally`?", fixed = TRUE)
  expect_error(m[7L], "the module has 6")
})

test_that("a typo gets the nearest name, and a prefix is not enough", {
  expect_error(m$talyl, "did you mean `tally`?", fixed = TRUE, class = "sextantError")
  expect_error(m$tal, "no routine named `tal`")
  expect_error(m[[7L]], "the module has 6")
})

test_that("textual IR and bitcode give what the source gives", {
  source <- file.path(sounding, "src", "tally.c")
  for (form in list(c(".ir", "-S", "-O0"), c(".bc", "-c", "-O2"))) {
    file <- tempfile(fileext = form[[1L]])
    flags <- c(form[-1L], "-g", "-emit-llvm", "-I", shQuote(c(R.home("include"), source)), "-o", file)
    expect_identical(system2(Sys.getenv("SEXTANT_CLANG", "clang-19"), flags), 0L)
    expect_identical(format(compReturnType(parseIR(file)$tally)), format(compReturnType(m$tally)))
  }
})

test_that("flags may be words or one string, and may hold a path with spaces", {
  headers <- tempfile("my headers")
  dir.create(headers)
  writeLines("#define COLUMNS 3", file.path(headers, "columns.h"))
  file <- write_c(c("#include <columns.h>", "SEXP f(void) { return allocMatrix(REALSXP, ROWS, COLUMNS); }"))
  for (flags in list(c("-DROWS=2", paste0("-I", headers)), paste("-DROWS=2 -I", shQuote(headers)))) {
    expect_identical(format(compReturnType(compileIR(file, flags = flags)$f)), "double[2, 3]")
  }
})

test_that("bad input is an R error that names the cause", {
  expect_error(compileIR("no-such-100%s.c"), "no-such-100%s.c", fixed = TRUE, class = "sextantError")
  expect_error(compileIR(write_c("SEXP f(void) { return nothing; }")), "undeclared identifier")
  for (bytes in list(raw(), charToRaw("junk"), as.raw(c(0x42, 0x43, 0xc0, 0xde, 1:200)))) {
    file <- tempfile(fileext = ".bc")
    writeBin(bytes, file)
    expect_error(parseIR(file), basename(file), class = "sextantError")
  }
  expect_error(compileIR(c("a.c", "b.c")), "`file` must be one string")
  expect_error(compileIR("a.c", flags = NA), "`flags` must be a character vector")
  expect_error(compReturnType(m), "one routine of a module")
  expect_error(compReturnType(m$position_of_deepest), "returns int, not SEXP")
  expect_error(compReturnType(m$smooth3), "returns nothing")
})

test_that("a file that is skipped gives a warning", {
  path <- write_package("half")
  write_c("broken", file.path(path, "src", "broken.c"))
  expect_warning(half <- compileIR(path), "src/broken.c")
  expect_identical(names(half), "answer")
})

test_that("a routine keeps its module alive", {
  routine <- compileIR(write_c(answer_code))$answer
  gc()
  expect_identical(compReturnType(routine)$type, "INTSXP")
})

test_that("a saved module says that it must be loaded again, and a saved type still prints", {
  saved <- unserialize(serialize(list(module = m, routine = m$tally, type = compReturnType(m$tally)), NULL))
  expect_error(saved$module$tally, "load it again")
  expect_error(compReturnType(saved$routine), "load it again")
  expect_error(explain(saved$type), "load it again")
  expect_identical(format(saved$type), format(compReturnType(m$tally)))
})

test_that("a fork can use a module and load another", {
  file <- write_c(answer_code)
  work <- list(function() compReturnType(m$tally)$type, function() compReturnType(compileIR(file)$answer)$type)
  expect_identical(parallel::mclapply(work, function(job) job(), mc.cores = 2L), list("INTSXP", "INTSXP"))
})

test_that("explain() shows the way back to each allocation", {
  expect_output(steps <- explain(compReturnType(m$deepest)), "src/depths.c:19: ")
  expect_true("return ScalarReal(REAL(depths)[best]);" %in% steps$source)
  expect_true(all(c("WANT_DEPTH", "WANT_POSITION") %in% steps$cases))
  expect_true("WANT_POSITION = 2" %in% steps$constants)
  expect_error(explain(1), "takes a routine")
})

test_that("readConstants() gives enum constants and defines", {
  constants <- readConstants(file.path(sounding, "src", "sounding.h"))
  rows <- constants[match(c("WANT_POSITION", "ZONE_COUNT", "INTSXP"), constants$name), ]
  expect_identical(rows$value, c(2, 2, 13))
  expect_identical(rows$kind[1:2], c("enum", "define"))
  expect_identical(rows$origin, c("own", "own", "R"))
  expect_false("EOF" %in% constants$name)
  expect_true("EOF" %in% readConstants("R.h", system = TRUE)$name)
  expect_error(readConstants("no-such.h"), "no-such.h", class = "sextantError")
})
