report <- analyzePackage(sounding)
examples <- system.file("examples", package = "sextant")

guards_of <- function(...) {
  guards <- new.env(parent = baseenv())
  eval(parse(text = exportGuards(...), encoding = "UTF-8"), guards)
  guards
}

stored <- function(...) {
  file <- tempfile(fileext = ".json")
  jsonlite::write_json(list(format = 1, package = "p", routines = list(...)), file, auto_unbox = TRUE)
  file
}

page_text <- function(...) {
  paste(readLines(htmlReport(..., browse = FALSE), encoding = "UTF-8"), collapse = "\n")
}

# Each of these ends a string, a comment or a tag, or starts code, somewhere.
awkward <- "a\"}`r stop()` \\Sexpr{stop()} 5% @export\nstop() #'"

test_that("guards pass the calls that work and stop those that don't", {
  guards <- guards_of(file.path(examples, "gauge.c"))
  expect_null(guards$check_clearance(c(4, 5), c(1, 2, 3), "feet"))
  expect_null(guards$check_clearance(double(), NULL, "feet"))
  expect_error(guards$check_clearance(c(4, 5), c(1, 2), "feet"), "length(tides) >= 2 *", fixed = TRUE)
  expect_error(guards$check_clearance(4:5, c(1, 2, 3), "feet"), "typeof(depths)", fixed = TRUE)
  strict <- guards_of(file.path(examples, "gauge.c"), strict = TRUE)
  expect_error(strict$check_clearance(double(), NULL, "feet"), "typeof(tides)", fixed = TRUE)
  expect_setequal(ls(guards_of(report)), paste0("check_", names(report)))
})

test_that("guards see arguments as C does", {
  routine <- function(name, params, ...) {
    list(name = name, interface = "Call", params = lapply(params, function(name) list(name = name)), ...)
  }
  guards <- guards_of(stored(
    routine("rows", "x", requires = list("NROW(x) == 2", "is.null(attr(x, \"row\"))"),
            requiresEach = list("all(lengths(x) == 3)")),
    routine("product", c("n", "m"), requires = list("as.integer(n[[1]]) * as.integer(m[[1]]) > 0")),
    routine("masked", c("length", "stopifnot", "in"), requires = list("length(`in`) == 2"))
  ))
  expect_null(guards$check_rows(data.frame(a = 1:3, b = 1:3)))
  expect_error(guards$check_rows(data.frame(a = 1:2)), "NROW(x) == 2", fixed = TRUE)
  expect_null(guards$check_product(100000L, 100000L))
  expect_null(guards$check_masked(stop, stop, 1:2))
  expect_error(guards$check_masked(stop, stop, 1), "length(`in`) == 2", fixed = TRUE)
})

test_that("names and strings stay text in guards and in roxygen's help pages", {
  shape <- list(type = "list", names = list(awkward), class = list(awkward), elements = list(list(list(type = "raw"))))
  file <- stored(
    list(name = awkward, interface = "Call", params = list(list(name = "x", strings = list(awkward))),
         requires = list(sprintf("inherits(x, %s)", deparse(awkward)), "length(x) %in% c(1, 2)"),
         returns = list(shape, list(is = sprintf("x[[%s]]", deparse(awkward))))),
    list(name = awkward, interface = "Fortran")
  )
  guards <- as.list(guards_of(file))
  expect_length(guards, 1L)
  expect_null(guards[[1L]](structure(1, class = awkward)))
  expect_error(guards[[1L]](1), "inherits")

  skip_if_not_installed("roxygen2")
  block <- exportRoxygen(readReport(file)[1L])
  for (markdown in c("#' @md", "#' @noMd")) {
    code <- c(block[[1L]], "#' Title", markdown, block[-1L], "f <- function(x) NULL")
    expect_silent(topics <- roxygen2::roc_proc_text(roxygen2::rd_roclet(), paste(code, collapse = "\n")))
    expect_silent(page <- tools::parse_Rd(textConnection(format(topics[[1L]]))))
    text <- gsub("\\s+", " ", paste(capture.output(tools::Rd2txt(page)), collapse = " "))
    expect_match(text, "\"a\\\"}\\x60r stop()\\x60 \\\\Sexpr{stop()} 5% @export\\nstop() #'\"", fixed = TRUE)
    expect_match(text, "length(x) %in% c(1, 2)", fixed = TRUE)
  }
})

test_that("an export is the same from a path, a module, a report and one routine", {
  module <- compileIR(sounding)
  file <- writeReport(report, tempfile())
  for (export in list(exportRoxygen, exportGuards, exportTypeshed, exportDot)) {
    for (x in list(sounding, module, file)) expect_identical(export(x), export(report))
  }
  for (x in list(module$deepest, module["deepest"], report["deepest"])) {
    expect_identical(exportDot(x), exportDot(report$deepest))
  }
  expect_match(exportDot(report$tally, external = TRUE), "\"tally\" -> \"Rf_allocMatrix\"", all = FALSE)
  expect_identical(jsonlite::fromJSON(exportTypeshed(report))$functions$C_classify$return$class, "factor")
})

test_that("an export is written where it is told to, unless that is among the sources", {
  file <- tempfile()
  lines <- expect_invisible(exportRoxygen(report, file))
  expect_identical(readLines(file), capture.output(lines))
  package <- write_package("kept")
  expect_error(exportGuards(report, file.path(package, "src", "guards")), "among the sources", class = "sextantError")
  expect_error(htmlReport(report, file.path(package, "DESCRIPTION")), "among the sources", class = "sextantError")
  expect_error(exportDot(42), "must be a path, a module", class = "sextantError")
  expect_error(htmlReport(NULL), "must be a path, a module", class = "sextantError")
})

test_that("diffReports gives the changes as text and as a table", {
  changes <- diffReports(file.path(examples, "tides-1.c"), compileIR(file.path(examples, "tides-2.c")))
  expect_identical(changes$impact, "breaking")
  expect_identical(as.data.frame(changes)$kind, c("result-widened", "contract-tightened", "added"))
  expect_output(print(changes), "breaking: it now requires length(levels) >= 3", fixed = TRUE)
  same <- diffReports(writeReport(report, tempfile()), report)
  expect_identical(list(same$impact, same$unchanged, nrow(as.data.frame(same))), list("none", 6L, 0L))
  expect_identical(as.data.frame(diffReports(report, report[-1L]))$kind, "removed")
})

test_that("a page has the sources while they are at hand and current", {
  for (x in list(sounding, report, report$summarise, compileIR(sounding)$summarise)) {
    expect_match(page_text(x), "PROTECT(mkNamed(VECSXP, names))", fixed = TRUE)
  }
  expect_match(page_text(checkPackage(file.path(examples, "faults.c"))), "class=\"found\"")
  package <- write_package("changing")
  earlier <- analyzePackage(package)
  write_c("SEXP answer(void) { return ScalarReal(42); }", file.path(package, "src", "code.c"))
  expect_message(page <- page_text(earlier), "no sources")
  expect_false(grepl("ScalarReal", page))
  for (x in list(c(package, sounding), analyzePackages(c(package, sounding)))) expect_match(page_text(x), "2 packages")
  expect_match(page_text(dirname(package)), "changing")
})

test_that("plot draws each part of a type, with equal lengths in one colour", {
  drawn <- function(...) {
    grDevices::pdf(NULL)
    on.exit(grDevices::dev.off())
    grDevices::dev.control("enable")
    margins <- graphics::par("mar")
    plot(...)
    expect_identical(graphics::par("mar"), margins)
    calls <- lapply(grDevices::recordPlot()[[1L]], function(item) as.list(item[[2L]]))
    of <- function(name) Filter(function(call) identical(call[[1L]]$name, name), calls)
    structure(unlist(lapply(of("C_rect"), `[[`, "col")), names = unlist(lapply(of("C_text"), `[[`, 3L)))
  }
  type <- type_of_code(
    "SEXP f(SEXP x, SEXP y) { SEXP list = PROTECT(allocVector(VECSXP, 2));",
    "SET_VECTOR_ELT(list, 0, allocMatrix(REALSXP, length(x), length(y)));",
    "SET_VECTOR_ELT(list, 1, allocVector(INTSXP, length(y))); return list; }"
  )
  fills <- drawn(type)
  expect_named(fills, c("list", "[[1]]", "double", "length(x)", "length(y)", "[[2]]", "integer", "length(y)"))
  expect_identical(fills[[5L]], fills[[8L]])
  expect_false(fills[[4L]] == fills[[5L]])
  expect_named(drawn(type, maxRows = 2), c("list", "and 2 more rows"))
  expect_true("class \"factor\"" %in% names(drawn(report$classify)))
  expect_named(drawn(type_of_code("SEXP f(void) { error(\"no\"); }")), "never")
})
