gauge_file <- system.file("examples/gauge.c", package = "sextant")
gauge <- compileIR(gauge_file)
gauge_library <- load_fixture(gauge_file)

test_that("a guarded routine is called only if its requirements are met", {
  clearance <- guardRoutine(gauge$clearance)
  expect_named(formals(clearance), c("depths", "tides", "unit"))
  expect_output(print(clearance), "length(unit) >= 1", fixed = TRUE)
  expect_identical(clearance(c(4, 5), unit = "m", c(1, 0, 2)), c(5, 7))
  refusal <- expect_error(clearance(c(4, 5), 1, "m"), "got depths = c(4, 5), tides = 1", fixed = TRUE)
  expect_s3_class(refusal, "sextantRequirementError")
  expect_match(refusal$requirement, "length(tides) >= 2 * length(depths) - 1", fixed = TRUE)
  expect_error(clearance(matrix(1:6, 2L), 1, "m"), "but got depths = integer[2, 3]", fixed = TRUE)
})

test_that("a guard serves .C, a stored report and a saved copy of itself", {
  file <- withr::local_tempfile()
  writeReport(analyzePackage(gauge_file), file)
  expect_identical(guardRoutine(readReport(file)$clearance)(1, 2, "m"), 3)
  accumulate <- guardRoutine(gauge$accumulate, gauge_library)
  accumulate <- unserialize(serialize(accumulate, NULL))
  expect_identical(accumulate(c(1, NA), 2L, c(0, 0), NAOK = TRUE)$levels, c(1, NA))
  expect_error(accumulate(c(1, 2), 2L, 0), "length(levels)", fixed = TRUE)
})

test_that("a guard passes code on unevaluated, whatever the parameters are called", {
  file <- write_c("SEXP second(SEXP list, SEXP args) { return VECTOR_ELT(list, 1) == args ? list : args; }")
  second <- guardRoutine(compileIR(file)$second, load_fixture(file))
  expect_identical(second(list(1, 2), quote(stop("no"))), quote(stop("no")))
  expect_error(second(list(1), NULL), "length(list) >= 2", fixed = TRUE)
})

test_that("a routine that isn't there is named", {
  expect_error(verifyRoutine(gauge$clearance, "absentpackage"), "absentpackage is no installed package")
  expect_error(verifyRoutine(gauge$clearance, "splines"), "splines has no routine clearance")
  expect_error(guardRoutine(gauge$gauge_open, "splines")(1), "splines has no routine gauge_open")
  expect_error(verifyRoutine(gauge$clearance, args = list(tide = 1)), "named after the parameters")
  expect_error(verifyRoutine(gauge$clearance, args = list(depths = 1L)), "no arguments were found")
  expect_error(verifyRoutine("clearance"), "must be one routine")
  expect_error(verifyRoutine(gauge$clearance, calls = 0), "one positive number")
})

test_that("verification tries edge cases that meet the contract, the same ones each time", {
  withr::local_seed(5L)
  seed <- .Random.seed
  result <- verifyRoutine(gauge$clearance, calls = 5L)
  expect_identical(.Random.seed, seed)
  expect_setequal(result$outcome[result$case != "factor tides"], "fits")
  expect_setequal(sub(" .*", "", result$case), c("plain", "empty", "NA", "named", "matrix", "factor"))
  for (args in attr(result, "args")) expect_null(first_unmet(format(requirements(gauge$clearance)), args))
  expect_output(print(result), "clearance: [0-9]+ calls; fits [0-9]+, misfit 0")
  expect_identical(verifyRoutine(gauge$clearance, calls = 5L), result)
})

test_that("verification reports misfits, errors, crashes and hangs, and leaves nothing behind", {
  analysed <- compileIR(write_c("SEXP f(SEXP x) { return allocVector(REALSXP, LENGTH(x)); }"))
  library <- load_fixture(write_c(c(
    "#include <stdio.h>", "#include <stdlib.h>", "#include <unistd.h>",
    "SEXP f(SEXP x) {",
    "  fclose(fopen(\"litter\", \"w\"));",
    "  if (isFactor(x)) abort();",
    "  if (isMatrix(x)) pause();",
    "  if (LENGTH(x) == 0) error(\"it is empty\");",
    "  return allocVector(REALSXP, LENGTH(x) + (getAttrib(x, R_NamesSymbol) != R_NilValue));",
    "}"
  )))
  before <- list.files(c(".", tempdir()))
  result <- verifyRoutine(analysed$f, library[["path"]], calls = 1L, timeout = 2)
  expect_identical(
    structure(result$outcome, names = result$case)[c("plain", "empty x", "named x", "matrix x", "factor x")],
    c(plain = "fits", `empty x` = "error", `named x` = "misfit", `matrix x` = "timeout", `factor x` = "crash")
  )
  expect_match(result$detail[result$outcome == "misfit"], "value: the length is [0-9]+, not `length\\(x\\)`")
  expect_output(print(result), "crash with x = integer")
  expect_identical(list.files(c(".", tempdir())), before)
})

test_that("an installed package is found by its name, and the parts of arguments are built", {
  path <- write_package("sextantparts", c(
    "SEXP f(SEXP x) {",
    "  if (!isReal(getAttrib(x, install(\"w\"))) || !isInteger(VECTOR_ELT(x, 1))) error(\"not a fit\");",
    "  return allocMatrix(REALSXP, LENGTH(VECTOR_ELT(x, 1)), LENGTH(getAttrib(x, install(\"w\"))));",
    "}"
  ))
  report <- analyzePackage(path)
  library <- withr::local_tempdir()
  utils::install.packages(path, library, repos = NULL, type = "source", quiet = TRUE, INSTALL_opts = "--no-test-load")
  withr::local_libpaths(library, "prefix")
  result <- verifyRoutine(report$f, calls = 3L)
  expect_identical(unique(result$outcome[result$case == "plain"]), "fits")
  expect_false(isNamespaceLoaded("sextantparts"))
  expect_identical(dim(guardRoutine(report$f)(structure(list(1, 1:2), w = 0))), c(2L, 1L))
})
