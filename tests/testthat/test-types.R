m <- compileIR(sounding)

test_that("a matrix has extents that can be evaluated", {
  z <- compReturnType(m$tally)
  expect_s3_class(z, c("RMatrix", "RArray", "RVector", "RType"), exact = TRUE)
  expect_identical(z$type, "INTSXP")
  expect_identical(z$dims, list(nrow = quote(length(prob)), ncol = quote(as.integer(n[[1]]))))
  expect_identical(eval(z$length, list(n = 3, prob = c(0.2, 0.8))), 6L)
  expect_identical(capture.output(z), "integer[length(prob), as.integer(n[[1]])]")
})

test_that("a list has its elements in order, with their names", {
  z <- compReturnType(m$summarise)
  expect_s3_class(z, c("RVector", "RType"), exact = TRUE)
  expect_identical(z$elNames, c("deepest", "clearance"))
  expect_s3_class(z$els[[1L]], c("RScalar", "RVector", "RType"), exact = TRUE)
  expect_identical(z$els$clearance$length, quote(length(depths)))
  expect_identical(format(z$els$clearance), "double[length(depths)]")
})

test_that("each alternative of a union has its condition", {
  z <- compReturnType(m$deepest)
  expect_s3_class(z, "RUnion")
  possible <- function(what) Filter(function(one) eval(one$condition, list(depths = 1, what = what)), z$alternatives)
  expect_identical(lapply(possible(1L), `[[`, "type"), list("REALSXP"))
  expect_identical(lapply(possible(2L), `[[`, "type"), list("INTSXP"))
})

test_that("a factor has its levels", {
  z <- compReturnType(m$classify)
  expect_s3_class(z, "RFactor")
  expect_identical(z$levels, c("shallow", "deep"))
})

test_that("each kind of result has its class", {
  results <- c(
    RNULL = "R_NilValue",
    RParameter = "x",
    RTypeOf = "isVectorAtomic(x) ? allocVector(TYPEOF(x), 2) : (error(\"no\"), x)",
    RArray = "alloc3DArray(REALSXP, 2, 3, 4)",
    RExternalPtr = "R_MakeExternalPtr(NULL, R_NilValue, R_NilValue)",
    REnvironment = "R_NewEnv(R_EmptyEnv, 1, 9)",
    RSymbol = "install(\"name\")",
    RCall = "lang2(install(\"f\"), x)",
    RPairlist = "list1(x)",
    S4Instance = "R_do_new_object(R_do_MAKE_CLASS(\"track\"))",
    RNever = "(error(\"no\"), x)",
    RUnknown = "eval(x, R_GlobalEnv)"
  )
  module <- compileIR(write_c(sprintf("SEXP %s(SEXP x) { return %s; }", tolower(names(results)), results)))
  types <- lapply(module, compReturnType)
  expect_identical(vapply(types, function(type) class(type)[[1L]], "", USE.NAMES = FALSE), names(results))
  expect_true(all(vapply(types, inherits, NA, "RType")))
  expect_identical(types$rtypeof[c("type", "source")], list(type = NA_character_, source = quote(x)))
  expect_identical(types$rarray$dims, list(2, 3, 4))
  expect_identical(types$s4instance$className, "track")
})

test_that("an unknown has its reason and its place", {
  z <- type_of_code("SEXP elsewhere(void);", "SEXP f(void) { return elsewhere(); }")
  expect_s3_class(z, "RUnknown")
  expect_match(z$reason, "elsewhere")
  expect_match(z$place, "[.]c:3$")
  expect_output(print(z), z$place, fixed = TRUE)
})

test_that("a data frame has its columns", {
  z <- type_of_code(
    "SEXP f(SEXP x) {",
    "  const char *names[] = {\"depth\", \"\"};",
    "  SEXP frame = PROTECT(mkNamed(VECSXP, names));",
    "  SET_VECTOR_ELT(frame, 0, allocVector(REALSXP, length(x)));",
    "  setAttrib(frame, R_ClassSymbol, mkString(\"data.frame\"));",
    "  UNPROTECT(1);",
    "  return frame;",
    "}"
  )
  expect_s3_class(z, "RDataFrame")
  expect_identical(z$els[[1L]]$length, quote(length(x)))
})

test_that("what unseen code does to one argument may show in another", {
  type <- type_of_code("void mark(SEXP x);", "SEXP f(SEXP x, SEXP y) { mark(x); return y; }")
  expect_true(conforms(type, structure(1, marked = TRUE), list(1, 1)))
  expect_false(conforms(type, 1L, list(1, 1)))
})
