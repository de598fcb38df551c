grid <- system.file("examples/grid.c", package = "sextant")

test_that("a program's inputs are reported at their declarations", {
  inputs <- influentialInputs(grid)
  loops <- inputs[inputs$kind == "loop", ]
  expect_s3_class(inputs, "data.frame")
  expect_identical(loops$line, c(11L, 12L, 21L))
  expect_identical(loops$input, c("rows", "columns", "notes"))
  expect_identical(loops$inputLine, c(6L, 7L, 17L))
  expect_identical(loops$source, c("scanf", "scanf", "fopen"))
  expect_output(print(loops), "grid.c:11  loop  rows (line 6); runs max(rows, 0) times", fixed = TRUE)
  expect_output(print(loops[c("input", "line")]), "columns +12")
  expect_output(print(loops[0L, ]), "no loops")
})

test_that("a module, a part of one and a routine can be asked", {
  module <- compileIR(test_path("..", "influence", "routines.c"))
  expect_setequal(influentialInputs(module)$routine, names(module))
  expect_setequal(influentialInputs(module[c("clip", "listed")])$routine, c("clip", "listed"))
  state <- influentialInputs(module$state)
  expect_identical(state$input[state$source == "unknown"], c("verbosity", "eval()", "unif_rand()"))
  expect_output(print(state), "unknown: `eval` gives a value that R code decides")
  expect_identical(nrow(influentialInputs(write_c(answer_code))), 0L)
})

test_that("what can't be asked is refused", {
  expect_error(influentialInputs(compileIR(sounding)[0L]), "chooses no routine", class = "sextantError")
  expect_error(influentialInputs(1), "must be a module", class = "sextantError")
  expect_error(influentialInputs(write_c("int unused;")), "no routine and no `main`", class = "sextantError")
  expect_error(influentialInputs(compileIR(grid), flags = "-O2"), "loaded already", class = "sextantError")
})

test_that("the trip counts of routines agree with real calls", {
  path <- normalizePath(test_path("..", "influence", "counts.c"))
  library <- load_fixture(path)
  inputs <- influentialInputs(path)
  loops <- as.data.frame(inputs[inputs$kind == "loop" & !duplicated(inputs[c("routine", "decision")]), ])
  expect_identical(is.na(loops$trips), startsWith(loops$routine, "none_"))
  loops <- loops[!is.na(loops$trips), ]
  expect_identical(loops$exact, !startsWith(loops$routine, "bound_"))
  cases <- expand.grid(size = c(1L, 2L, 5L, 8L), a = -5:7, b = -5:9)
  for (loop in split(loops, loops$routine)) {
    symbol <- getNativeSymbolInfo(loop$routine, library)
    agrees <- function(size, a, b) {
      given <- list(x = rep(2, size), a = a, b = b)
      if (!is.na(loop$provided) && !eval(str2lang(loop$provided), given)) return(TRUE)
      compare <- if (loop$exact) `==` else `<=`
      compare(.Call(symbol, given$x, a, b), eval(str2lang(loop$trips), given))
    }
    expect_true(all(mapply(agrees, cases$size, cases$a, cases$b)), label = loop$routine)
  }
})

test_that("the trip counts of a program agree with real runs", {
  folder <- withr::local_tempdir()
  compiler <- system2(file.path(R.home("bin"), "R"), c("CMD", "config", "CC"), stdout = TRUE)
  expect_identical(system(paste(compiler, shQuote(grid), "-o", shQuote(file.path(folder, "grid")))), 0L)
  inputs <- influentialInputs(grid)
  for (given in list(list(rows = 3, columns = 5), list(rows = 1, columns = -4), list(rows = -2, columns = 2))) {
    printed <- withr::with_dir(folder, system2("./grid", input = paste(given, collapse = " "), stdout = TRUE))
    trips <- function(line) eval(str2lang(inputs$trips[inputs$line == line]), given)
    expect_identical(printed, rep(strrep("#", trips(12L)), trips(11L)))
  }
})
