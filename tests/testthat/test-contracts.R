gauge <- compileIR(system.file("examples/gauge.c", package = "sextant"))

# A report as Sextant would write it, for what doesn't depend on the analysis.
written <- function(...) {
  as_report(list(format = 1L, package = "p", routines = list(...)))
}

with_handle <- function(name, action, ...) {
  handle <- list(action = action, pointer = list(...))
  list(name = name, interface = "Call", params = list(), handles = list(handle))
}

test_that("a kind of handle is told by its tag, or else by its C type", {
  report <- written(
    with_handle("read_any", "uses", cType = "File *"),
    with_handle("open_in", "makes", cType = "File *", tag = "\"in\"", allocator = "malloc"),
    with_handle("open_out", "makes", cType = "File *", tag = "\"out\"", allocator = "calloc"),
    with_handle("close_in", "releases", tag = "\"in\"", deallocator = "free"),
    with_handle("plant", "makes", cType = "Tree *", tag = "NULL"),
    with_handle("sow", "makes", cType = "Seed *", tag = "NULL"),
    with_handle("peek", "uses", cType = "void *")
  )
  kinds <- pointerOrigins(report)$kinds
  expect_identical(kinds$cType, c("File *", "File *", "Tree *", "Seed *", NA))
  expect_identical(kinds$madeBy, list("open_in", "open_out", "plant", "sow", character()))
  expect_identical(kinds$usedBy, list("read_any", "read_any", character(), character(), "peek"))
  expect_identical(c(kinds$releasedBy[[1L]], kinds$deallocators[[1L]]), c("close_in", "free"))
  expect_output(print(pointerOrigins(report)), "handle File *, tag \"in\"\n  from malloc\n", fixed = TRUE)
  expect_identical(pointerOrigins(report["plant"])$kinds$cType, "Tree *")
})

test_that("a signature prints a few conditions, and all of them with details", {
  conditions <- sprintf("length(x) != %d", 1:6)
  routine <- list(name = "f", interface = "Call", params = list(list(name = "x")), requires = as.list(conditions))
  report <- written(routine)
  brief <- c("f(x)", paste("  requires", c(conditions[1:3], "3 more conditions")))
  expect_identical(capture.output(report$f), brief)
  expect_identical(capture.output(print(report, details = TRUE))[-(1:2)], paste("  requires", conditions))
  all_of <- str2lang(as.data.frame(report)$requires)
  expect_identical(c(eval(all_of, list(x = 1:6)), eval(all_of, list(x = 1:7))), c(FALSE, TRUE))
})

test_that("effects are TRUE, FALSE or NA, with all the messages", {
  checks <- sprintf("if (length(x) == %d) error(\"not %d\");", 1:23, 1:23)
  path <- write_package("busy", c(mixed_code, "SEXP picky(SEXP x) {", checks, "return R_NilValue; }"))
  verdicts <- function(routine) unname(unlist(routineEffects(routine)[c("evaluatesR", "usesRNG", "mayError")]))
  for (x in list(compileIR(path), analyzePackage(path))) {
    expect_identical(verdicts(x$answer), c(FALSE, FALSE, FALSE))
    expect_identical(verdicts(x$run), c(TRUE, NA, TRUE))
    expect_identical(routineEffects(x$first)$unseen, "elsewhere")
    expect_identical(routineEffects(x$picky)$messages, paste("not", 1:23))
    expect_identical(format(routineEffects(x$answer)), "raises no error")
  }
})

test_that("empty answers say so, and keep their columns", {
  answer <- compileIR(write_c(answer_code))$answer
  expect_output(print(requirements(answer)), "no known requirements")
  expect_output(print(relatedLengths(answer)), "no related lengths")
  expect_output(print(pointerOrigins(answer)), "no external pointers")
  expect_identical(dim(as.data.frame(inferParamTypes(answer))), c(0L, 9L))
  expect_named(as.data.frame(relatedLengths(answer)), c("base", "size", "equals"))
  expect_named(localTypes(answer), c("variable", "scope", "file", "line", "shape"))
})

test_that("what has no contract is refused", {
  unread <- written(list(name = "f", interface = "Fortran"))$f
  for (ask in c(inferParamTypes, requirements, relatedLengths, routineEffects, localTypes, pointerOrigins)) {
    expect_error(ask("f"), "must be", class = "sextantError")
    expect_error(ask(unread), "wasn't read", class = "sextantError")
  }
  expect_error(inferParamTypes(gauge), "one routine")
  expect_error(inferParamTypes(gauge$clearance)["depth"], "there are depths, tides, unit")
  expect_error(localTypes(analyzePackage(sounding)$tally), "routine of a module")
})
