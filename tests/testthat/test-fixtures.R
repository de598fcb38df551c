fixtures <- list.files(normalizePath(test_path("..", "fixtures")), "^[^.]*([.]c)?$", full.names = TRUE)

test_that("the fixtures are found", {
  expect_gt(length(fixtures), 0L)
})

for (path in fixtures) {
  library <- load_fixture(path)
  # Optimised code gives other conditions, which the comparison of levels in tests/fixtures.rs leaves out.
  for (form in c("source", if (!dir.exists(path)) "optimised IR")) {
    test_that(paste("real calls fit what is inferred from the", form, "of", basename(path)), {
      routines <- report_json(analyzePackage(if (form == "source") path else optimised_ir(path)))$routines
      returned <- character()
      environment <- fixture_environment(path, library, routines, function(name, misfit) {
        returned <<- c(returned, name)
        expect(is.null(misfit), paste0(code, ": ", misfit))
      })
      run <- function(code) suppressWarnings(eval(str2lang(code), new.env(parent = environment)))
      for (code in tagged_lines(path, "call")) run(code)
      for (code in tagged_lines(path, "fails")) expect_error(run(code), label = code)

      returning <- Filter(function(routine) length(routine$returns) > 0L, routines)
      expect_setequal(returned, vapply(returning, `[[`, "", "name"))
    })
  }
}

arguments <- list(x = structure(c(a = 1, b = 2), units = "m"), n = 3L)
one <- function(...) list(list(...))
expect_fit <- function(value, ...) expect_null(why_misfit(one(...), value, arguments))
expect_misfit <- function(why, value, ...) expect_match(why_misfit(one(...), value, arguments), why, fixed = TRUE)

test_that("the checker rejects a wrong type or condition", {
  expect_fit(1, type = "double", typeOf = "x", when = "n[[1]] == 3")
  expect_misfit("the type is integer, not double", 1L, type = "double")
  expect_misfit("the type is integer, not double", 1L, typeOf = "x")
  expect_misfit("isn't true", 1, when = "n[[1]] == 2")
  expect_misfit("isn't true", 1, when = "n[[1]] == NA")
  expect_misfit("fails", 1, when = "n[[2]] == 3")
  expect_misfit("fails", 1, when = "is.numeric(n)")
  expect_fit(arguments$x, is = "x")
  expect_misfit("differs from `x`", c(a = 1, b = 2), is = "x")
  expect_match(why_misfit(list(), 1), "fits no alternative")
  expect_match(why_misfit(one(), 1, arguments, requires = list("length(x) == 2", "n[[1]] < 0")), "< 0` isn't true")
  expect_null(why_misfit(c(one(type = "integer"), one(type = "double")), 1))
})

test_that("the checker rejects a wrong size", {
  expect_fit(matrix(0, 2L, 3L), dim = list("length(x)", NULL), length = "2 * n[[1]]")
  expect_misfit("the length is 1", 1, length = "length(x)")
  expect_misfit("the length is 3", structure(list(1, 2, 3), class = "POSIXlt"), length = "1")
  expect_misfit("an extent is 3", matrix(0, 3L, 2L), dim = list("length(x)", "n[[1]]"))
  expect_misfit("the rank is 0", 1:2, dim = list("2"))
})

test_that("the checker gives a data-dependent number one value, within its bounds", {
  pair <- list(one(length = ".n1"), one(length = "2 * .n1 + 1"))
  expect_fit(list(1:2, 1:5), elements = pair)
  expect_misfit("the length is 3", list(1:2, 1:3), elements = pair)
  expect_misfit("the length is 3", list(1:2, 1:3), each = one(length = ".n1"))
  expect_fit(1:2, length = ".n1", bounds = list(.n1 = list(min = "2", max = "length(x)")))
  expect_misfit(".n1 <= (length(x))", 1:3, length = ".n1", bounds = list(.n1 = list(max = "length(x)")))
  expect_misfit(".n1 >= (1)", integer(), length = ".n1", bounds = list(.n1 = list(min = "1")))
})

test_that("the checker rejects wrong attributes", {
  expect_fit(arguments$x, names = list("a", NULL), attributes = list(units = one(strings = list("m"))), closed = TRUE)
  expect_misfit("names is", arguments$x, names = list("b", NULL))
  expect_misfit("names is", arguments$x, names = list("a"))
  expect_misfit("class is NULL", 1, class = list("numeric"))
  expect_misfit("the text is", "m", strings = list("km"))
  expect_misfit("attribute units", arguments$x, attributes = list(units = one(type = "NULL")))
  expect_misfit("attribute units", 1, attributes = list(units = one(type = "character")))
  expect_misfit("also has the attribute units", arguments$x, names = list("a", "b"), closed = TRUE)
  all_but_names <- list(from = "x", except = list("names"))
  expect_fit(structure(1, units = "m"), copies = all_but_names, closed = TRUE)
  expect_misfit("units isn't a copy", structure(1, units = "km"), copies = all_but_names)
  expect_misfit("also has the attribute names", arguments$x, copies = all_but_names, closed = TRUE)
})

test_that("the checker rejects wrong elements", {
  expect_fit(pairlist(1, NULL), elements = list(one(type = "double"), one(type = "NULL")))
  expect_misfit("it has 2 elements", list(1, 2), elements = list(one()))
  expect_misfit("element 2", list(1, 2L), elements = list(one(), one(type = "double")))
  expect_misfit("element 2", list(1, 2L), each = one(type = "double"))
  expect_misfit("it has no elements", 1, each = one(type = "double"))
})
