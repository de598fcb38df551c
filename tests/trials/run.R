# Holds Sextant's claims against a real R, at length. It needs the sextant package, and exits with 1 on a wrong claim.
#
#   Rscript tests/trials/run.R KIND FIRST LAST FOLDER      tries these seeds, and leaves shrunk failures in FOLDER
#   Rscript tests/trials/run.R probes [RSCRIPT]            probes each model over the whole grid, in that R
#   Rscript tests/trials/run.R collector [RSCRIPT]         probes what each function means to that R's garbage collector
#   Rscript tests/trials/run.R mutants FIRST LAST FOLDER   mutates these seeds' routines, and leaves misses in FOLDER
#
# KIND is `c` or `cpp` for routines that are analysed from source, `few` for C in small packages, or `ir` for C at each
# level of optimisation too.

words <- commandArgs(TRUE)
script <- sub("^--file=", "", grep("^--file=", commandArgs(), value = TRUE))
trials <- new.env()
sys.source(file.path(dirname(script), "load.R"), trials, chdir = TRUE)

if (words[1L] %in% names(trials$trial_kinds) && length(words) == 4L) {
  r <- trials$trial_r()
  table <- trials$run_generated(words[[1L]], as.integer(words[[2L]]), as.integer(words[[3L]]), words[[4L]], r)
  writeLines(trials$trial_summary(table))
  for (i in which(!is.na(table$why))) trials$write_shrunk(table[i, ], words[[4L]], r)
} else if (identical(words[1L], "probes") && length(words) <= 2L) {
  r <- do.call(trials$trial_r, as.list(words[-1L]))
  table <- trials$run_probes(r, Inf)
  writeLines(c(trials$wrong_lines(table), r$version, trials$probe_summary(table)))
} else if (identical(words[1L], "collector") && length(words) <= 2L) {
  r <- do.call(trials$trial_r, as.list(words[-1L]))
  table <- trials$run_collector(r)
  writeLines(c(r$version, trials$collector_summary(table)))
} else if (identical(words[1L], "mutants") && length(words) == 4L) {
  table <- trials$run_mutants(as.integer(words[[2L]]):as.integer(words[[3L]]), trials$trial_r())
  trials$write_failed_mutants(table, words[[4L]])
  writeLines(trials$mutant_summary(table))
} else {
  stop("usage: run.R c|cpp|few|ir|mutants FIRST LAST FOLDER, or run.R probes|collector [RSCRIPT]")
}
quit(status = as.integer(any(!is.na(table$why))))
