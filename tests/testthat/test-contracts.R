gauge <- compileIR(system.file("examples/gauge.c", package = "sextant"))
samples <- compileIR(test_path("..", "contracts", "params.c"))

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
    with_handle("open_out", "makes", cType = "File *", tag = "out", allocator = "calloc"),
    with_handle("close_in", "releases", tag = "\"in\"", deallocator = "free"),
    with_handle("plant", "makes", cType = "Tree *", tag = "integer[1]"),
    with_handle("sow", "makes", cType = "Seed *", tag = "integer[1]"),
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
  brief <- c("f(x)", paste("  requires", c(conditions[1:2], "length(x) != 3  # and 3 more")))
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

test_that("parameters have their types, and nest", {
  params <- inferParamTypes(gauge$clearance)
  expect_identical(params$depths[c("types", "handling")], list(types = "double", handling = "checks"))
  expect_identical(params$tides$extent, quote(2 * length(depths) - 1))
  expect_identical(params$unit$strings, "feet")
  expect_output(print(params["depths"]), "^depths: checks for double; vector$")

  expect_identical(inferParamTypes(samples$by_string)$method$strings, c("mean", "median"))

  nested <- inferParamTypes(samples$by_name)
  expect_true(nested$fit$parts[["fit[[\"qr\"]]"]]$parts[["fit[[\"qr\"]][[\"rank\"]]"]]$coerced)
  table <- as.data.frame(nested)
  expect_identical(unique(table$param), "fit")
  expect_identical(table$types[table$name == "fit[[\"qr\"]][[\"qraux\"]]"], "double")
})

test_that("a .C routine's arguments have a direction and an extent", {
  params <- inferParamTypes(gauge$accumulate)
  expect_identical(as.data.frame(params)$direction, c("input", "input", "output"))
  expect_identical(eval(params$levels$extent, list(n = 7L)), 7L)
})

test_that("requirements and related lengths can be evaluated", {
  meets <- function(depths, tides) {
    all(vapply(requirements(gauge$clearance), eval, NA, list(depths = depths, tides = tides, unit = "m")))
  }
  expect_true(meets(double(3L), double(5L)))
  expect_false(meets(double(3L), double(4L)))
  expect_true(meets(double(), double()))
  expect_false(meets(1:3, double(5L)))

  group <- relatedLengths(samples$same_lengths)[[1L]]
  values <- function(codes) vapply(codes, eval, 0, list(x = 1:2, y = 3:4, .result = double(4L)))
  expect_setequal(values(group$sizes), c(2, 4))
  expect_identical(values(group$sizes), values(group$equals))
})

test_that("changed and returned arguments are effects", {
  of <- function(routine) unname(routineEffects(routine)[c("mutates", "returnsArguments")])
  expect_identical(of(samples$doubled_in_place), list(list(quote(x)), list(quote(x))))
  expect_identical(of(samples$doubled_copy), list(list(), list()))
  expect_identical(routineEffects(samples$doubled_copy)$mayMutate, list())
})

test_that("pointers have the same origins in a module, a report and a type", {
  report <- analyzePackage(system.file("examples/gauge.c", package = "sextant"))
  origins <- pointerOrigins(gauge)
  expect_identical(pointerOrigins(report), origins)
  expect_identical(pointerOrigins(gauge$gauge_open)$made, origins$made)
  expect_identical(c(origins$made$allocator, origins$made$deallocator), c("R_Calloc", "R_Free"))
  expect_identical(origins$used$action, c("uses", "releases"))
  expect_identical(origins$kinds$releasedBy, list("gauge_close"))
  expect_identical(compReturnType(gauge$gauge_open)$pointer$allocator, "R_Calloc")
  expect_identical(report["gauge_open"]$handleKinds[[1L]]$usedBy, list())

  file <- writeReport(report, tempfile(fileext = ".json"))
  expect_identical(readReport(file), report)
})

test_that("variables have a scope, a line and a shape", {
  locals <- localTypes(gauge$clearance)
  result <- list(variable = "result", scope = "clearance", file = "gauge.c", line = 48L)
  expect_identical(lapply(locals, `[[`, 4L), c(result, shape = "double[length(depths)]"))
  expect_identical(attr(locals, "types")$result$length, quote(length(depths)))
})
