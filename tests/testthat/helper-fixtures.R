# Builds the routines under tests/fixtures, and calls them so that each result is held against its claim.

# The R code on a fixture's lines with some tag, such as `// call: f(1)`.
tagged_lines <- function(path, tag) {
  files <- if (dir.exists(path)) list.files(file.path(path, "src"), "[.]c$", full.names = TRUE) else path
  prefix <- paste0("^// ", tag, ": ")
  sub(prefix, "", grep(prefix, unlist(lapply(files, readLines)), value = TRUE))
}

# IR has its operands in clang's order, so where that matters it is another program than the one that runs.
misfit_lines <- function(name, misfit, path, form) {
  if (form == "source" || !name %in% tagged_lines(path, "open order")) sprintf("%s: %s", name, misfit)
}

# Compiles a file or a package's files in a temporary folder, and loads the result.
load_fixture <- function(path) {
  is_package <- dir.exists(path)
  sources <- if (is_package) list.files(file.path(path, "src"), full.names = TRUE) else path
  folder <- tempfile("fixture")
  dir.create(folder)
  file.copy(c(sources, list.files(dirname(path), "[.]h$", full.names = TRUE)), folder)
  library <- paste0(sub("[.]c(pp)?$", "", basename(path)), .Platform$dynlib.ext)
  words <- c("CMD", "SHLIB", "-o", library, grep("[.]c(pp)?$", basename(sources), value = TRUE))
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

# NULL if the arguments meet what is required and the value fits, with every size decided. Otherwise why not.
why_misfit <- function(routine, value, arguments) {
  unmet <- first_unmet(as.character(routine[["requires"]]), arguments)
  if (!is.null(unmet)) return(paste0("it requires `", unmet, "`"))
  fit <- conforms(routine, value, arguments)
  if (!fit) misfit_text(fit) else if (!is.null(attr(fit, "undecided"))) paste("can't decide", attr(fit, "undecided"))
}

# An R function that calls a routine, and hands `observe` the routine's name and why the result is a misfit, or NULL.
checked_routine <- function(routine, call, observe) {
  force(call)
  function(...) {
    arguments <- named_arguments(snapshot(list(...)), column(routine$params, "name"))
    value <- call(...)
    observe(routine$name, why_misfit(routine, value, arguments))
    value
  }
}

# The R functions that Rcpp or cpp11 makes of a C++ file, or the library of one that uses neither.
load_cpp_fixture <- function(path) {
  functions <- new.env()
  has <- function(text) any(grepl(text, readLines(path), fixed = TRUE))
  flags <- sprintf("%sFLAGS = -O0 -w", c("CXX", "CXX11", "CXX14", "CXX17"))
  withr::local_envvar(R_MAKEVARS_USER = withr::local_tempfile(lines = flags))
  if (has("[[cpp11::register]]")) {
    cpp11::cpp_source(path, env = functions, clean = FALSE)
  } else if (has("[[Rcpp::export")) {
    suppressMessages(Rcpp::sourceCpp(path, env = functions))
  } else {
    return(load_fixture(path))
  }
  as.list(functions)
}

# For each routine of a report, an R function that calls it, by the name that the fixture uses.
fixture_functions <- function(compiled, report) {
  if (!inherits(compiled, "DLLInfo")) return(compiled)
  lapply(report, function(routine) {
    symbol <- getNativeSymbolInfo(routine$name, compiled)
    function(...) native_interface(routine)(symbol, ...)
  })
}

# An environment in which a fixture's calls can be evaluated. A package's R code has run there.
fixture_environment <- function(path, compiled, report, observe) {
  functions <- fixture_functions(compiled, report)
  checked <- Map(function(name, call) checked_routine(report[[name]], call, observe), names(functions), functions)
  environment <- list2env(checked, parent = globalenv())
  environment$.packageName <- ".GlobalEnv" # Otherwise `new` would try to load a package for its classes.
  for (file in list.files(file.path(path, "R"), full.names = TRUE)) sys.source(file, environment)
  if (!is.null(environment$.onLoad)) environment$.onLoad()
  environment
}
