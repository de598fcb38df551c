# Makes trial code into a package for the analysis, and with gcc into a library that runs in a real R.

trials <- environment()

run_tool <- function(command, words, ...) {
  output <- suppressWarnings(system2(command, shQuote(words), stdout = TRUE, stderr = TRUE, ...))
  if (!is.null(attr(output, "status"))) stop(paste(c(command, utils::head(output, 30L)), collapse = "\n"))
  output
}

# The R that runs the routines. It needs no package, and may be another than this one.
trial_r <- function(rscript = file.path(R.home("bin"), "Rscript")) {
  question <- "writeLines(c(R.home(), R.home('include'), R.version.string))"
  facts <- run_tool("env", c(other_r, rscript, "--vanilla", "-e", question))
  list(rscript = rscript, home = facts[[1L]], include = facts[[2L]], version = facts[[3L]])
}

other_r <- c(rbind("-u", c("R_HOME", "R_INCLUDE_DIR", "R_SHARE_DIR", "R_DOC_DIR", "LD_LIBRARY_PATH", "R_TESTS")))

run_clang <- function(r, ...) {
  run_tool(Sys.getenv("SEXTANT_CLANG", "clang-19"), c("-w", "-fpic", "-I", r$include, ...))
}

write_trial_package <- function(code, folder) {
  language <- trials$languages[[code$language]]
  package <- file.path(folder, "trial")
  for (part in c("src", "R")) dir.create(file.path(package, part), recursive = TRUE)
  linking <- if (!is.null(language$packages)) paste("LinkingTo:", toString(language$packages))
  writeLines(c("Package: trial", "Version: 1.0", linking), file.path(package, "DESCRIPTION"))
  writeLines(sprintf("useDynLib(trial, .registration = %s)", !is.null(linking)), file.path(package, "NAMESPACE"))
  writeLines(as.character(code$r), file.path(package, "R", "state.R"))
  writeLines(code$plain, file.path(package, "src", paste0("trial.", language$extension)))
  if (!is.null(language$wrap)) language$wrap(package)
  package
}

# A file that is built once in a session, for each R.
built_once <- function(name, r, build) {
  file <- file.path(tempdir(), paste0("trials", gsub("\\W", "_", r$home)), name)
  dir.create(dirname(file), showWarnings = FALSE)
  if (!file.exists(file)) build(file)
  file
}

run_gcc <- function(language, r, ...) {
  headers <- vapply(language$packages, function(package) system.file("include", package = package), "")
  compiler <- if (language$extension == "c") "gcc" else c("g++", "-std=gnu++14")
  includes <- paste0("-I", c(r$include, trials$trials_folder, headers))
  run_tool(compiler[[1L]], c(compiler[-1L], "-w", "-fpic", "-DNDEBUG", includes, ...))
}

overflow_checks <- "-fsanitize=signed-integer-overflow"

# What the code that runs starts with. For C++ it pays to precompile that from the second build on.
checked_header <- function(language, r) {
  if (language$extension == "c") return(file.path(trials$trials_folder, "checked.h"))
  is_new <- FALSE
  header <- built_once(paste0("checked_", language$header), r, function(file) {
    is_new <<- TRUE
    writeLines(sprintf("#include <%s>", c(language$header, "checks.h")), file)
  })
  if (is_new) return(header)
  built_once(paste0(basename(header), ".gch"), r, function(file) {
    run_gcc(language, r, overflow_checks, "-x", "c++-header", header, "-o", file)
  })
  header
}

build_library <- function(code, package, r) {
  language <- trials$languages[[code$language]]
  files <- file.path(dirname(package), c(paste0("checked.", language$extension), "checked.o", "trial.so"))
  writeLines(c(code$checked, sprintf("#include \"trial/src/%s\"", language$wrappers)), files[[1L]])
  run_gcc(language, r, overflow_checks, "-include", checked_header(language, r), "-c", files[[1L]], "-o", files[[2L]])
  run_gcc(language, r, "-shared", files[[2L]], "-o", files[[3L]])
  files[[3L]]
}

# For each plan, how many calls were tried and those that returned. It is NULL where R crashed.
real_results <- function(code, package, plans, r) {
  folder <- dirname(package)
  language <- trials$languages[[code$language]]
  checks <- built_once("checks.so", r, function(file) {
    run_gcc(trials$languages$c, r, "-O1", "-shared", file.path(trials$trials_folder, "checks.c"), "-o", file)
  })
  task <- list(
    checks = checks, library = build_library(code, package, r), prefix = language$prefix, packages = language$loads,
    r_code = code$r, bytes = trials$argument_bytes, links = trials$argument_links, plans = plans
  )
  script <- file.path(trials$trials_folder, "child.R")
  words <- c(other_r, "R_DEFAULT_PACKAGES=NULL", "R_ENABLE_JIT=0", r$rscript, "--vanilla", script, folder)
  while (length(task$plans) > 0L) {
    saveRDS(task, file.path(folder, "task.rds"), compress = FALSE)
    unlink(file.path(folder, "current"))
    failure <- tryCatch(run_tool("env", words), error = identity)
    if (!file.exists(file.path(folder, "current"))) stop(failure)
    task$plans <- task$plans[-seq_len(match(readLines(file.path(folder, "current")), names(task$plans)))]
  }
  lapply(plans, function(plan) {
    file <- file.path(folder, paste0(plan$name, ".out"))
    if (file.exists(file)) readRDS(file)
  })
}
