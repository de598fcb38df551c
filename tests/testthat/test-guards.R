# Exported guards, run with nothing but base R in sight.

pasted <- function(x) {
  guards <- new.env(parent = baseenv())
  eval(parse(text = exportGuards(x), encoding = "UTF-8"), guards)
  guards
}

guard_for <- function(condition) {
  routine <- list(name = "f", interface = "Call", params = list(list(name = "x")), requires = list(condition))
  file <- tempfile(fileext = ".json")
  jsonlite::write_json(list(format = 1, package = "p", routines = list(routine)), file, auto_unbox = TRUE)
  pasted(file)$check_f
}

# Whether the guard lets the value through. It may refuse only by its own test, and with no warning.
accepts <- function(guard, ...) {
  tryCatch(is.null(guard(...)), warning = conditionMessage, error = function(error) {
    if (grepl("^need |is not TRUE$", conditionMessage(error))) FALSE else conditionMessage(error)
  })
}

test_that("a guard reads the four forms as C does", {
  holder <- methods::setClass("GuardHolder", methods::representation(a = "ANY"), where = new.env())
  box <- structure(new.env(), class = "box")
  box$a <- 1
  cases <- list(
    list("is.null(attr(x, \"a\"))", list(structure(1, ab = 2), holder(a = NULL), box), list(holder(a = 1))),
    list("is.null(x[[\"a\"]])", list(1:2, c(b = 1), list(ab = 1), box, sum, quote(a), NULL), list(c(a = 1))),
    list("is.null(x[[3]])", list(pairlist(1), quote(f(1)), NULL), list(pairlist(1, 2, 3), list(1, 2, 3))),
    list("is.na(as.integer(x[[1]]))", list(list(1), integer(), NULL, "a", box, sum), list(1, "2", factor("a")))
  )
  for (case in cases) {
    guard <- guard_for(case[[1L]])
    for (value in case[[2L]]) expect_identical(accepts(guard, value), TRUE, label = case[[1L]])
    for (value in case[[3L]]) expect_identical(accepts(guard, value), FALSE, label = case[[1L]])
  }
})

test_that("a guard agrees with the package's own reading, whatever the argument's class", {
  box <- structure(new.env(), class = "box")
  box$a <- 1
  values <- list(
    NULL, 1:3, .Machine$integer.max, matrix(1:4, 2L), array(1:2), data.frame(a = 1:3, b = 1:3), box,
    factor(c("u", "v")), as.POSIXlt("2020-01-01"), sum,
    structure(methods::new("externalptr"), class = "handle"), pairlist(a = 1, b = 2)
  )
  conditions <- c(
    "length(x) == 1", "length(x) == 2", "NROW(x) == 2", "NCOL(x) == 1", "is.matrix(x)", "!is.array(x)",
    "is.null(names(x))", "is.null(dim(x))", "is.null(nrow(x))", "length(names(x)) == 2"
  )
  for (condition in conditions) {
    guard <- guard_for(condition)
    expected <- vapply(values, function(x) is.null(first_unmet(condition, list(x = x))), NA)
    expect_identical(sapply(values, accepts, guard = guard), expected, label = condition)
  }
  expect_true(accepts(guard_for("as.integer(x[[1]]) + as.integer(x[[2]]) > 0"), rep(.Machine$integer.max, 2L)))
})

test_that("a length is tested before an element is read, and no test is always true", {
  module <- compileIR(write_c(c(
    "#include <string.h>",
    "SEXP f(SEXP x) {",
    "  if (TYPEOF(x) != VECSXP || LENGTH(x) < 3) error(\"short\");",
    "  SEXP names = getAttrib(x, R_NamesSymbol);",
    "  if (isNull(names) || strcmp(CHAR(STRING_ELT(names, 0)), \"i\")) error(\"names\");",
    "  if (TYPEOF(VECTOR_ELT(x, 2)) != INTSXP) error(\"type\");",
    "  return allocVector(REALSXP, *INTEGER(VECTOR_ELT(x, 2)));",
    "}"
  )))
  guard <- pasted(module)$check_f
  expect_true(accepts(guard, list(i = 1, j = 2, n = 3L)))
  expect_error(guard(list(i = 1)), "need length(x) >= 3", fixed = TRUE)
  expect_error(guard(list(i = 1, j = 2, n = integer())), "need length(x[[3]]) >= 1", fixed = TRUE)
  expect_error(guard(list(k = 1, j = 2, n = 3L)), "names(x)[[1]]", fixed = TRUE)
  expect_identical(first_unmet(format(requirements(module$f)), list(x = list(i = 1))), "length(x) >= 3")
})

test_that("an equation is listed once, and a negative size never", {
  module <- compileIR(write_c(c(
    "SEXP both(SEXP x, SEXP y) { return allocVector(REALSXP, XLENGTH(x) + XLENGTH(y)); }",
    "SEXP bent(SEXP x) {",
    "  SEXP dim = PROTECT(allocVector(INTSXP, 2)), out = PROTECT(allocVector(REALSXP, 0));",
    "  INTEGER(dim)[0] = length(x) ? 3 : NA_INTEGER;",
    "  INTEGER(dim)[1] = 0;",
    "  setAttrib(out, R_DimSymbol, dim);",
    "  UNPROTECT(2);",
    "  return out;",
    "}"
  )))
  expect_identical(as.data.frame(relatedLengths(module$both))$equals, "length(x) + length(y)")
  expect_identical(format(compReturnType(module$bent)), "double[3, 0]")
})
