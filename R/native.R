# The border with Rust.

fail <- function(...) {
  stop(errorCondition(paste0(...), class = "sextantError"))
}

# Rust hands a failure back as a value.
checked <- function(result) {
  if (inherits(result, "extendr_error")) fail(result$value)
  result
}

# Runs a job to its end, and gives each result to `receive`. An interrupt or an error stops the job's processes.
run_job <- function(job, receive = identity) {
  job <- checked(job)
  on.exit(.Call(wrap__stop_job, job))
  results <- list()
  repeat {
    polled <- checked(.Call(wrap__poll_job, job))
    if (identical(polled, list())) return(results)
    results <- c(results, lapply(polled, receive))
    Sys.sleep(0) # Lets R see an interrupt.
  }
}

# The second place is where a source tree that is loaded without installing has it.
sextant_binary <- function() {
  home <- getNamespaceInfo("sextant", "path")
  places <- file.path(home, c(paste0("bin", Sys.getenv("R_ARCH")), "target/release"), "sextant")
  found <- places[file.exists(places)]
  if (length(found) == 0L) fail(places[[1L]], " is missing; install the sextant package again")
  as_utf8(found[[1L]])
}

# Adds what depends on the R process in which the work is done.
with_session <- function(options) {
  c(options, list(binary = sextant_binary(), libraries = as.list(as_utf8(.libPaths()))))
}
