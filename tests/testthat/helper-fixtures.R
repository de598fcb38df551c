# Runs the routines under tests/fixtures, and holds what they return against claims in the form of the JSON report.

# Claims ---------------------------------------------------------------------------------------------------------------

raw_length <- function(x) length(if (is.object(x) && (is.list(x) || is.atomic(x))) unclass(x) else x)
raw_attr <- function(x, name) attr(x, name, exact = TRUE)
raw_extent <- function(x, axis, otherwise) {
  extents <- raw_attr(x, "dim")
  if (length(extents) >= axis) extents[[axis]] else otherwise
}

# All that an expression in a report may use, with no method dispatch.
vocabulary <- list2env(parent = emptyenv(), c(
  mget(envir = baseenv(), c(
    "(", "if", "+", "-", "*", "/", "^", "%/%", "%%", "==", "!=", "<", "<=", ">", ">=", "!", "&&", "||", "&", "|",
    "%in%", "c", "typeof", "nchar", "as.integer", "as.double", "as.logical", "as.character", "min", "max", "abs",
    "prod", "sum", "trunc", "floor", "ceiling", "sqrt", "isTRUE", "isFALSE", "is.na", "is.finite", "is.null",
    "is.matrix", "is.array", "is.factor", "is.object", "isS4", "inherits", "identical", "startsWith"
  )),
  list(
    `[[` = .subset2,
    attr = function(x, name, ...) raw_attr(x, name),
    length = raw_length,
    dim = function(x) raw_attr(x, "dim"),
    names = function(x) raw_attr(x, "names"),
    nrow = function(x) raw_extent(x, 1L, NULL),
    ncol = function(x) raw_extent(x, 2L, NULL),
    NROW = function(x) raw_extent(x, 1L, raw_length(x)),
    NCOL = function(x) raw_extent(x, 2L, 1L)
  )
))

# A scope gives values to the parameters, and to the numbers `.n1`, `.n2`, ... that have been met. Each check takes the
# scopes in which the claims so far hold, and gives those in which its own holds too, or raises a misfit if none.
misfit <- function(...) stop(errorCondition(paste0(...), class = "misfit"))

evaluate <- function(code, scope) {
  failed <- function(error) misfit("`", code, "` fails: ", conditionMessage(error))
  tryCatch(suppressWarnings(eval(str2lang(code), scope, vocabulary)), error = failed)
}

# The scopes in which `code` equals `wanted`, with each new number tried at every value from -20 to `reach` + 20.
satisfying <- function(scopes, code, wanted, complaint, reach = 0L) {
  for (symbol in grep("^[.]n[0-9]+$", all.vars(str2lang(code)), value = TRUE)) {
    guesses <- lapply(seq(-20L, reach + 20L), function(value) structure(list(value), names = symbol))
    extended <- function(scope) if (symbol %in% names(scope)) list(scope) else lapply(guesses, c, scope)
    scopes <- do.call(c, lapply(scopes, extended))
  }
  kept <- Filter(function(scope) isTRUE(evaluate(code, scope) == wanted), scopes)
  if (length(kept) == 0L) misfit(complaint)
  kept
}

fit_number <- function(scopes, code, actual, what) {
  if (is.null(code)) return(scopes)
  satisfying(scopes, code, actual, paste0(what, " is ", actual, ", not `", code, "`"), actual)
}

fit_condition <- function(scopes, code) satisfying(scopes, code, TRUE, paste0("`", code, "` isn't true"))

check_strings <- function(claimed, actual, what) {
  if (is.null(claimed)) return()
  agrees <- function(i) is.null(claimed[[i]]) || identical(claimed[[i]], actual[[i]])
  if (length(claimed) != length(actual) || !all(vapply(seq_along(claimed), agrees, NA))) {
    misfit(what, " is ", deparse1(actual))
  }
}

has_elements <- function(x) typeof(x) %in% c("list", "expression", "pairlist", "language")
elements_of <- function(x) lapply(seq_len(raw_length(x)), function(i) .subset2(x, i))

# The values in an atomic vector are no part of its shape, unless it is an attribute.
outline <- function(x) {
  attributes <- as.list(attributes(x))
  elements <- if (has_elements(x)) lapply(elements_of(x), outline)
  list(typeof(x), raw_length(x), attributes[sort(names(attributes))], elements)
}

check_type <- function(shape, value, scope) {
  claimed <- c(shape[["type"]], if (!is.null(shape[["typeOf"]])) typeof(evaluate(shape[["typeOf"]], scope)))
  if (any(claimed != typeof(value))) misfit("the type is ", typeof(value), ", not ", claimed[[1L]])
  if (!is.null(shape[["is"]]) && !identical(outline(value), outline(evaluate(shape[["is"]], scope)))) {
    misfit("it differs from `", shape[["is"]], "`")
  }
}

fit_size <- function(scopes, shape, value) {
  extents <- raw_attr(value, "dim")
  if (!is.null(shape[["dim"]]) && length(shape[["dim"]]) != length(extents)) misfit("the rank is ", length(extents))
  for (axis in seq_along(shape[["dim"]])) scopes <- fit_number(scopes, shape$dim[[axis]], extents[[axis]], "an extent")
  scopes <- fit_number(scopes, shape[["length"]], raw_length(value), "the length")
  for (symbol in names(shape[["bounds"]])) {
    bounds <- shape$bounds[[symbol]]
    limits <- c(sprintf("%s >= (%s)", symbol, bounds[["min"]]), sprintf("%s <= (%s)", symbol, bounds[["max"]]))
    scopes <- Reduce(fit_condition, limits, scopes)
  }
  scopes
}

check_other_attributes <- function(shape, value, scope) {
  stated <- c(names(shape[["attributes"]]), Filter(function(key) !is.null(shape[[key]]), c("dim", "names", "class")))
  source <- if (!is.null(shape[["copies"]])) evaluate(shape$copies$from, scope)
  copied <- setdiff(names(attributes(source)), c(stated, unlist(shape[["copies"]]$except)))
  for (name in copied) {
    if (!identical(raw_attr(value, name), raw_attr(source, name))) misfit("the attribute ", name, " isn't a copy")
  }
  others <- setdiff(names(attributes(value)), c(stated, copied))
  if (isTRUE(shape[["closed"]]) && length(others) > 0L) misfit("it also has the attribute ", others[[1L]])
}

fit_elements <- function(scopes, shape, value) {
  if (is.null(shape[["elements"]]) && is.null(shape[["each"]])) return(scopes)
  if (!has_elements(value) && !is.null(value)) misfit("it has no elements")
  elements <- elements_of(value)
  if (!is.null(shape[["elements"]]) && length(shape$elements) != length(elements)) {
    misfit("it has ", length(elements), " elements")
  }
  fit_element <- function(scopes, i) {
    scopes <- fit_any(scopes, shape[["elements"]][[i]], elements[[i]], paste("element", i))
    fit_any(scopes, shape[["each"]], elements[[i]], paste("element", i))
  }
  Reduce(fit_element, seq_along(elements), scopes)
}

fit_shape <- function(scopes, shape, value) {
  check_type(shape, value, scopes[[1L]])
  scopes <- fit_size(scopes, shape, value)
  if (!is.null(shape[["when"]])) scopes <- fit_condition(scopes, shape$when)
  check_strings(shape[["strings"]], value, "the text")
  for (name in c("names", "class")) check_strings(shape[[name]], raw_attr(value, name), name)
  for (name in names(shape[["attributes"]])) {
    # A slot holds NULL as a special symbol.
    actual <- raw_attr(value, name)
    if (identical(actual, as.name("\001NULL\001"))) actual <- NULL
    scopes <- fit_any(scopes, shape$attributes[[name]], actual, paste("attribute", name))
  }
  check_other_attributes(shape, value, scopes[[1L]])
  fit_elements(scopes, shape, value)
}

fit_any <- function(scopes, alternatives, value, what) {
  if (is.null(alternatives)) return(scopes)
  outcomes <- lapply(alternatives, function(shape) tryCatch(fit_shape(scopes, shape, value), misfit = conditionMessage))
  fitting <- Filter(is.list, outcomes)
  if (length(fitting) == 0L) misfit(what, " fits no alternative (", paste(outcomes, collapse = "; "), ")")
  unique(do.call(c, fitting))
}

# NULL if the arguments meet what is required and the value fits one of the alternatives, and otherwise why not.
why_misfit <- function(alternatives, value, arguments = list(), requires = NULL) {
  tryCatch(misfit = conditionMessage, {
    fit_any(Reduce(fit_condition, requires, list(arguments)), alternatives, value, "the result")
    NULL
  })
}

# Fixtures -------------------------------------------------------------------------------------------------------------

# The R code on a fixture's lines with some tag, such as `// call: f(1)`.
tagged_lines <- function(path, tag) {
  files <- if (dir.exists(path)) list.files(file.path(path, "src"), "[.]c$", full.names = TRUE) else path
  prefix <- paste0("^// ", tag, ": ")
  sub(prefix, "", grep(prefix, unlist(lapply(files, readLines)), value = TRUE))
}

# Compiles a C file or a package's C files in a temporary folder, and loads the result.
load_fixture <- function(path) {
  is_package <- dir.exists(path)
  sources <- if (is_package) list.files(file.path(path, "src"), full.names = TRUE) else path
  folder <- tempfile("fixture")
  dir.create(folder)
  file.copy(c(sources, list.files(dirname(path), "[.]h$", full.names = TRUE)), folder)
  library <- paste0(sub("[.]c$", "", basename(path)), .Platform$dynlib.ext)
  words <- c("CMD", "SHLIB", "-o", library, grep("[.]c$", basename(sources), value = TRUE))
  output <- withr::with_dir(folder, system2(file.path(R.home("bin"), "R"), words, stdout = TRUE, stderr = TRUE))
  if (!is.null(attr(output, "status"))) stop(paste(output, collapse = "\n"))
  dyn.load(file.path(folder, library))
}

optimised_ir <- function(path) {
  clang <- Sys.getenv("SEXTANT_CLANG", "clang-19")
  testthat::skip_if_not(nzchar(Sys.which(clang)), paste(clang, "isn't on the PATH"))
  ir <- tempfile(basename(path), fileext = ".bc")
  words <- c("-O2", "-DNDEBUG", "-c", "-emit-llvm", "-I", R.home("include"), path, "-o", ir)
  stopifnot(system2(clang, shQuote(words)) == 0L)
  ir
}

# A copy that changes in place can't reach. Environments and external pointers stay the same objects.
snapshot <- function(x) {
  kept <- list()
  keep <- function(object) {
    kept[[length(kept) + 1L]] <<- object
    as.character(length(kept))
  }
  bytes <- serialize(x, NULL, refhook = keep)
  unserialize(bytes, refhook = function(key) kept[[as.integer(key)]])
}

# An R function that calls a routine, and hands `observe` the routine's name and why the result is a misfit, or NULL.
checked_routine <- function(routine, library, observe) {
  symbol <- getNativeSymbolInfo(routine$name, library)
  interface <- get(paste0(".", routine$interface), baseenv())
  parameters <- vapply(routine$params, `[[`, "", "name")
  function(...) {
    arguments <- snapshot(list(...))[seq_len(min(...length(), length(parameters)))]
    names(arguments) <- parameters[seq_along(arguments)]
    value <- interface(symbol, ...)
    observe(routine$name, why_misfit(routine$returns, value, arguments, routine[["requires"]]))
    value
  }
}

# An environment in which a fixture's calls can be evaluated. A package's R code has run there.
fixture_environment <- function(path, library, routines, observe) {
  functions <- lapply(routines, checked_routine, library, observe)
  environment <- list2env(structure(functions, names = vapply(routines, `[[`, "", "name")), parent = globalenv())
  environment$.packageName <- ".GlobalEnv" # Otherwise `new` would try to load a package for its classes.
  for (file in list.files(file.path(path, "R"), full.names = TRUE)) sys.source(file, environment)
  if (!is.null(environment$.onLoad)) environment$.onLoad()
  environment
}
