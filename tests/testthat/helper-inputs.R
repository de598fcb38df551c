sounding <- system.file("examples/sounding", package = "sextant")
answer_code <- "SEXP answer(void) { return ScalarInteger(42); }"

# The code starts on line 2.
write_c <- function(code, file = tempfile(fileext = ".c")) {
  writeLines(c("#include <Rinternals.h>", code), file)
  file
}

type_of_code <- function(...) {
  compReturnType(compileIR(write_c(c(...)))$f)
}

write_package <- function(name, code = answer_code, configure = NULL) {
  path <- file.path(tempfile(), name)
  dir.create(file.path(path, "src"), recursive = TRUE)
  writeLines(c(paste("Package:", name), "Version: 1.0"), file.path(path, "DESCRIPTION"))
  writeLines(sprintf("useDynLib(%s)", name), file.path(path, "NAMESPACE"))
  write_c(code, file.path(path, "src", "code.c"))
  if (!is.null(configure)) {
    writeLines(c("#!/bin/sh", configure), file.path(path, "configure"))
    Sys.chmod(file.path(path, "configure"), "755")
  }
  path
}

# One routine of each kind of unknown, and two more that share a gap.
mixed_code <- c(
  "SEXP elsewhere(void);",
  answer_code,
  "SEXP run(SEXP call, SEXP env) { return eval(call, env); }",
  "SEXP first(void) { return elsewhere(); }",
  "SEXP second(void) { return elsewhere(); }"
)

statuses <- function(reports) {
  vapply(reports, function(report) report$status, "")
}
