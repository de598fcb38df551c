# Puts the same C before the set `protection`, and before a real R whose collector is forced to run.

trials <- environment()

# The findings on some lines of C, each with its `line`, `severity` and `rule`.
protection_findings <- function(lines) {
  file <- withr::local_tempfile(lines = lines, fileext = ".c")
  as.data.frame(sextant::checkPackage(file, select = "protection", cache = FALSE))
}

# For each of some pieces of C, the gravest severity of the findings in it, or "none".
verdicts_on <- function(preamble, pieces) {
  findings <- trials$protection_findings(c(preamble, unlist(pieces)))
  piece <- findInterval(findings$line, length(preamble) + 1L + cumsum(c(0L, lengths(pieces))))
  stopifnot(piece > 0L)
  gravest <- function(i) c(intersect(c("error", "warning", "note"), findings$severity[piece == i]), "none")[[1L]]
  vapply(seq_along(pieces), gravest, "")
}

# One answer for each job, from torture_child.R. `question` is "lost" or "misbehaves".
ask_collector <- function(question, lines, jobs, r, setup = NULL) {
  folder <- withr::local_tempdir()
  compile <- function(source, library) trials$run_gcc(list(extension = "c"), r, "-shared", source, "-o", library)
  driver <- trials$built_once("torture.so", r, function(file) {
    compile(file.path(trials$trials_folder, "torture.c"), file)
  })
  files <- file.path(folder, c("routines.c", "routines.so"))
  writeLines(lines, files[[1L]])
  compile(files[[1L]], files[[2L]])
  task <- list(question = question, driver = driver, library = files[[2L]], jobs = jobs, setup = setup)
  saveRDS(task, file.path(folder, "task.rds"), compress = FALSE)
  # glibc then overwrites each large vector that R frees.
  settings <- c("R_DEFAULT_PACKAGES=NULL", "R_ENABLE_JIT=0", "R_NO_SEGV_HANDLER=1", "MALLOC_PERTURB_=165")
  script <- file.path(trials$trials_folder, "torture_child.R")
  trials$run_tool("env", c(trials$other_r, settings, r$rscript, "--vanilla", script, folder))
  readRDS(file.path(folder, "answers.rds"))
}
