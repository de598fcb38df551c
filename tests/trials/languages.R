# The kinds of trial routine: how each is generated, written and wrapped for R.

trials <- environment()

cpp_language <- function(name, ...) {
  list(generate = function(routine) trials$cpp_program(routine, name), program_lines = trials$cpp_program_lines,
       file_lines = trials$cpp_file_lines, extension = "cpp", prefix = "_trial_", ...)
}

rcpp_language <- function(name, header, packages) {
  cpp_language(
    name, header = header, packages = packages, export = "// [[Rcpp::export]]", wrappers = "RcppExports.cpp",
    prelude = c(sprintf("// [[Rcpp::depends(%s)]]", packages[-1L]), "using namespace Rcpp;"),
    wrap = function(package) Rcpp::compileAttributes(package), loads = "Rcpp"
  )
}

languages <- list(
  c = list(generate = trials$c_program, program_lines = trials$c_program_lines, file_lines = trials$file_lines,
           r_lines = trials$c_r_lines, extension = "c", prefix = ""),
  rcpp = rcpp_language("rcpp", "Rcpp.h", "Rcpp"),
  armadillo = rcpp_language("armadillo", "RcppArmadillo.h", c("Rcpp", "RcppArmadillo")),
  cpp11 = cpp_language(
    "cpp11", header = "cpp11.hpp", packages = "cpp11", export = "[[cpp11::register]]", wrappers = "cpp11.cpp",
    prelude = "using namespace cpp11;", wrap = function(package) cpp11::cpp_register(package, quiet = TRUE)
  )
)

# A seed always gives the same routine, and the same calls of it.
generate_program <- function(seed, language = "c") {
  withr::local_seed(seed, .rng_kind = "Mersenne-Twister", .rng_sample_kind = "Rejection")
  name <- paste0("routine_", seed)
  program <- c(list(name = name, language = language), languages[[language]]$generate(name))
  c(program, list(calls = trials$plan_calls(languages[[language]]$program_lines(program, FALSE))))
}

# The text of some programs of one language, as it is analysed and as it runs.
trial_code <- function(programs) {
  language <- languages[[programs[[1L]]$language]]
  plain <- language$file_lines(programs, "trial")
  list(language = programs[[1L]]$language, plain = plain, checked = language$file_lines(programs, "trial", TRUE),
       r = if (!is.null(language$r_lines)) language$r_lines(programs, plain))
}
