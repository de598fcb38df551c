# Holds Sextant's claims against a real R, at length. It needs the sextant package, and exits with 1 on a wrong claim.
#
#   Rscript tests/trials/run.R generated FIRST LAST FOLDER   tries these seeds, and leaves shrunk failures in FOLDER
#   Rscript tests/trials/run.R probes [RSCRIPT]              probes each model over the whole grid, in that R

words <- commandArgs(TRUE)
script <- sub("^--file=", "", grep("^--file=", commandArgs(), value = TRUE))
trials <- new.env()
sys.source(file.path(dirname(script), "load.R"), trials, chdir = TRUE)

if (identical(words[1L], "generated") && length(words) == 4L) {
  table <- trials$run_generated(as.integer(words[[2L]]), as.integer(words[[3L]]), words[[4L]], trials$trial_r())
  writeLines(trials$trial_summary(table))
} else if (identical(words[1L], "probes") && length(words) <= 2L) {
  r <- do.call(trials$trial_r, as.list(words[-1L]))
  table <- trials$run_probes(r, Inf)
  writeLines(c(trials$wrong_lines(table), r$version, trials$probe_summary(table)))
} else {
  stop("usage: run.R generated FIRST LAST FOLDER, or run.R probes [RSCRIPT]")
}
quit(status = as.integer(any(!is.na(table$why))))
