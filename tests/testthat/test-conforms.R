arguments <- list(x = structure(c(a = 1, b = 2), units = "m"), n = 3L)
one <- function(...) list(list(...))
fit_of <- function(value, ...) conforms(as_type(one(...)), value, arguments)
expect_fit <- function(value, ...) testthat::expect_identical(fit_of(value, ...), TRUE)
expect_misfit <- function(why, value, ...) {
  fit <- fit_of(value, ...)
  testthat::expect_false(fit)
  testthat::expect_match(misfit_text(fit), why, fixed = TRUE)
}

table_code <- c(
  "SEXP f(SEXP x, SEXP n) {",
  "  const char *names[] = {\"cells\", \"source\", \"\"};",
  "  if (isNull(x)) return R_NilValue;",
  "  SEXP ans = PROTECT(mkNamed(VECSXP, names));",
  "  SET_VECTOR_ELT(ans, 0, allocMatrix(TYPEOF(x), LENGTH(x), asInteger(n)));",
  "  SET_VECTOR_ELT(ans, 1, x);",
  "  UNPROTECT(1);",
  "  return ans;",
  "}"
)
table_file <- write_c(table_code)
table_routine <- compileIR(table_file)$f

test_that("a result is held against a type or a routine, with arguments by name or by position", {
  signature <- analyzePackage(table_file)$f
  good <- list(cells = matrix(0, 2L, 3L), source = c(1, 2))
  for (type in list(table_routine, compReturnType(table_routine), signature, signature$returns)) {
    expect_identical(conforms(type, good, list(c(1, 2), 3)), TRUE)
    expect_true(conforms(type, good, list(n = 3, c(1, 2))))
    expect_true(conforms(type, NULL, list(x = NULL, n = 3)))
    fit <- conforms(type, good, list(c(1, 2), 4))
    expect_false(fit)
    expect_identical(attr(fit, "where"), "value[[1]]")
    expect_identical(attr(fit, "why"), "extent 2 is 3, not `as.integer(n[[1]])` = 4")
  }
})

test_that("bad input to conforms() is named", {
  expect_error(conforms("double", 1), "must come from compReturnType", class = "sextantError")
  expect_error(conforms(table_routine, 1, 1:2), "must be a list")
  expect_error(conforms(table_routine, 1, list(n = 1)), "`args` has no `x`")
  expect_error(conforms(as_type(one(length = "length(x)")), 1, list(1)), "name each element")
})

test_that("a function or a symbol that is claimed to be an argument must be the same one", {
  is_same <- function(value, x) as.vector(conforms(as_type(one(is = "x")), value, list(x = x)))
  made <- function(code, home = new.env()) eval(str2lang(code), home)
  expect_true(is_same(made("function(a, b = 2) a"), made("function(a, b = 2) a")))
  expect_false(is_same(made("function(a) 1L"), made("function(a) a")))
  expect_false(is_same(made("function(a) a + 1"), made("function(a) a + 2")))
  expect_false(is_same(made("function(a = 1) a"), made("function(a) a")))
  expect_false(is_same(made("function(a) a", baseenv()), made("function(a) a", globalenv())))
  expect_false(is_same(list(made("function() 1")), list(made("function() 2"))))
  expect_false(is_same(sum, max))
  expect_false(is_same(quote(f(a)), quote(f(b))))
})

test_that("a wrong type or condition is rejected", {
  expect_fit(1, type = "double", typeOf = "x", when = "n[[1]] == 3")
  expect_misfit("the type is integer, not double", 1L, type = "double")
  expect_misfit("the type is integer, not double", 1L, typeOf = "x")
  expect_misfit("isn't true", 1, when = "n[[1]] == 2")
  expect_misfit("isn't true", 1, when = "n[[1]] == NA")
  expect_misfit("isn't true", 1, when = "n[[2]] == 3")
  expect_misfit("isn't an S4 object", 1, s4 = TRUE)
  expect_fit(arguments$x + 1, is = "x")
  expect_misfit("differs from `x`", c(a = 1, b = 2), is = "x")
  expect_misfit("the arguments have no `x[[3]]`", 1, is = "x[[3]]")
  expect_match(attr(conforms(as_type(list()), 1), "why"), "never returns")
  expect_true(conforms(as_type(c(one(type = "integer"), one(type = "double"))), 1))
})

test_that("a wrong size is rejected", {
  expect_fit(matrix(0, 2L, 3L), dim = list("length(x)", NULL), length = "2 * n[[1]]")
  expect_misfit("the length is 1", 1, length = "length(x)")
  expect_misfit("the length is 3", structure(list(1, 2, 3), class = "POSIXlt"), length = "1")
  expect_misfit("extent 1 is 3", matrix(0, 3L, 2L), dim = list("length(x)", "n[[1]]"))
  expect_misfit("dimensions is 0", 1:2, dim = list("2"))
  expect_identical(evaluate_number(read_expression("n * n"), list(n = 100000L)), 1e10)
})

test_that("a size that R can't give is left undecided", {
  size <- "max(as.integer(n[[1]]), 1, na.rm = TRUE)"
  for (n in list(integer(), list(5L))) {
    expect_identical(conforms(as_type(one(length = size)), 1, list(n = n)), structure(TRUE, undecided = size))
  }
  expect_false(conforms(as_type(one(length = size)), 1, list(n = 5L)))
})

test_that("a data-dependent number has one value, within its bounds", {
  pair <- list(one(length = ".n1"), one(length = "2 * .n1 + 1"))
  expect_fit(list(1:2, 1:5), elements = pair)
  expect_fit(list(raw(2000001L), raw(1000000L)), elements = rev(pair))
  expect_misfit("the length is 3", list(1:2, 1:3), elements = pair)
  expect_misfit("`2 * .n1 + 1` can't be", list(1:4, 1:2), elements = rev(pair))
  expect_misfit("the length is 3", list(1:2, 1:3), each = one(length = ".n1"))
  expect_misfit("the length is 4", list(1:4, 1:2), elements = list(one(length = "min(.n1, 9)"), one(length = ".n1")))
  expect_fit(1:3, length = "min(.n1, 9)")
  expect_identical(attr(fit_of(1:10, length = "min(.n1, 9)"), "undecided"), "min(.n1, 9)")
  expect_fit(1:2, length = ".n1", bounds = list(.n1 = list(min = "2", max = "length(x)")))
  expect_misfit(".n1 <= (length(x))", 1:3, length = ".n1", bounds = list(.n1 = list(max = "length(x)")))
  expect_misfit(".n1 >= (1)", integer(), length = ".n1", bounds = list(.n1 = list(min = "1")))
})

test_that("wrong attributes are rejected", {
  expect_fit(arguments$x, names = list("a", NULL), attributes = list(units = one(strings = list("m"))), closed = TRUE)
  expect_misfit("attr(value, \"names\"): it is", arguments$x, names = list("b", NULL))
  expect_misfit("attr(value, \"names\"): it is", arguments$x, names = list("a"))
  expect_misfit("it is NULL", 1, class = list("numeric"))
  expect_misfit("it is \"m\"", "m", strings = list("km"))
  expect_misfit("attr(value, \"units\")", arguments$x, attributes = list(units = one(type = "NULL")))
  expect_misfit("attr(value, \"units\")", 1, attributes = list(units = one(type = "character")))
  expect_misfit("also has the attribute units", arguments$x, names = list("a", "b"), closed = TRUE)
  expect_misfit("also has the attribute names", quote(f(a = 1)), closed = TRUE)
  all_but_names <- list(from = "x", except = list("names"))
  expect_fit(structure(1, units = "m"), copies = all_but_names, closed = TRUE)
  expect_misfit("isn't a copy", structure(1, units = "km"), copies = all_but_names)
  expect_misfit("also has the attribute names", arguments$x, copies = all_but_names, closed = TRUE)
})

test_that("wrong elements are rejected", {
  expect_fit(pairlist(1, NULL), elements = list(one(type = "double"), one(type = "NULL")))
  expect_fit(formals(function(a, b) NULL), each = one(type = "symbol"))
  expect_misfit("it has 2 elements", list(1, 2), elements = list(one()))
  expect_misfit("value[[2]]", list(1, 2L), elements = list(one(), one(type = "double")))
  expect_misfit("value[[2]]", list(1, 2L), each = one(type = "double"))
  expect_misfit("it has no elements", 1, each = one(type = "double"))
})

test_that("an expression outside the format is refused, and none of it runs", {
  marker <- withr::local_tempfile()
  create <- sprintf("file.create(%s)", deparse(marker))
  codes <- c(sprintf(c("%s", "base::%s", "length(%s)", "(function() %s)()"), create), "x[[1]](1)")
  for (code in codes) {
    expect_error(fit_of(1, length = code), "which no report may", class = "sextantError")
    expect_error(predict(as_type(one(when = code)), arguments), "which no report may")
  }
  expect_false(file.exists(marker))
  expect_error(fit_of(1, length = "pi"), "`args` has no `pi`")
})

test_that("no method is called, and no argument stands in for a function", {
  calls <- 0L
  method <- function(...) calls <<- calls + 1L
  generics <- c("length", "[[", "dim", "names", "as.integer", "as.double", "is.na", "Ops", "Summary", "c", "as.vector")
  for (generic in generics) .S3method(generic, "sextant_noisy", method)
  noisy <- function(x) structure(x, class = "sextant_noisy")
  args <- list(x = noisy(list(a = noisy(2L))), e = noisy(list2env(list(a = 1))), length = method)
  size <- "length(x) + NROW(x) + as.integer(x[[\"a\"]][[1]]) + max(x[[1]] * 2) + length(e) + is.na(x[[1]])"
  type <- as_type(one(length = size, each = one(is = "x")))
  expect_identical(conforms(type, noisy(rep(list(args$x), 9L)), args), TRUE)
  expect_identical(predict(type, args)$length, 9)
  expect_identical(calls, 0L)
})

test_that("predict() gives the shape for some arguments", {
  type <- compReturnType(table_routine)
  predicted <- predict(type, list(x = c(a = 1L, b = 2L), n = 3))
  expect_identical(format(predicted), "list(cells = integer[2, 3], source = integer[2] {names = c(\"a\", \"b\")})")
  expect_identical(predicted$els$cells$dims, list(nrow = 2, ncol = 3))
  expect_identical(predicted$els$cells$type, "INTSXP")
  expect_true(conforms(predicted, list(cells = matrix(0L, 2L, 3L), source = c(a = 5L, b = 6L))))
  expect_s3_class(predict(type, list(NULL, 3)), "RNULL")
  expect_identical(predict(table_routine, list(c(a = 1L, b = 2L), 3)), predicted)
})

test_that("predict() keeps what depends on the data, and copies attributes", {
  predicted <- function(...) predict(as_type(one(...)), arguments)
  counted <- predicted(type = "raw", length = ".n1 + length(x)", bounds = list(.n1 = list(max = "n[[1]]")))
  expect_identical(counted$length, quote(.n1 + 2))
  expect_identical(counted$bounds$.n1$max, 3)
  copy <- predicted(type = "raw", length = "length(x)", copies = list(from = "x", except = list("names")))
  expect_identical(format(copy), "raw[2] {units = \"m\"}")
  expect_identical(format(predicted(type = "raw", length = "n[[2]]")), "raw[?]")
  expect_s3_class(predicted(type = "raw", length = "1 - n[[1]]"), "RNever")
})

test_that("predict() on a routine refuses arguments that break a requirement", {
  gauge <- compileIR(system.file("examples/gauge.c", package = "sextant"))
  expect_error(predict(gauge$clearance, list(1:2, 1, "m")), "typeof\\(depths\\)", class = "sextantRequirementError")
})
