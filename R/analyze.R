# Whole packages. Each is analysed by the sextant binary, in a process of its own.

analyzePackage <- function(path, flags = character(), runConfigure = FALSE, cache = TRUE, models = NULL,
                           compileCommands = NULL) {
  options <- load_options(flags, runConfigure, cache, models, compileCommands)
  path <- check_path(path, "path")
  if (!file.exists(path) && basename(path) == path && nzchar(system.file(package = path))) {
    fail(path, " is an installed package, without the C code; give the folder or the .tar.gz of its sources")
  }
  json <- run_batch(path, options, Inf)[[1L]]
  json$path <- NULL
  if (json$status == "failed") {
    if (length(json$routines) == 0L) fail(paste(problem_lines(json$problems), collapse = "\n"))
    warning("no routine of ", json$package, " could be analysed; print the result to see why", call. = FALSE)
  }
  as_report(json)
}

analyzePackages <- function(paths, flags = character(), runConfigure = FALSE, cache = TRUE, models = NULL,
                            output = NULL, timeout = 600, jobs = NULL, cluster = NULL, progress = interactive()) {
  options <- load_options(flags, runConfigure, cache, models)
  if (!is.null(jobs)) options$jobs <- ceiling(min(check_positive(jobs, "jobs"), .Machine$integer.max))
  timeout <- check_positive(timeout, "timeout")
  if (!is.null(cluster) && !inherits(cluster, "cluster")) fail("`cluster` must come from parallel::makeCluster()")
  paths <- identify_packages(paths, "paths")

  journal <- NULL
  if (!is.null(output)) {
    journal <- checked(.Call(wrap__resume_journal, check_path(output, "output"), paths))
    on.exit(.Call(wrap__close_journal, journal$pointer))
  }
  pending <- setdiff(paths, column(journal$done, "path"))
  bar <- NULL
  if (check_flag(progress, "progress") && length(pending) > 0L) {
    bar <- utils::txtProgressBar(max = length(pending), style = 3L, file = stderr())
    on.exit(close(bar), add = TRUE)
  }
  receive <- function(json) {
    if (!is.null(journal)) checked(.Call(wrap__append_journal, journal$pointer, json))
    if (!is.null(bar)) utils::setTxtProgressBar(bar, utils::getTxtProgressBar(bar) + 1L)
    json
  }
  fresh <- if (is.null(cluster)) {
    run_batch(pending, options, timeout, receive)
  } else {
    run_on_cluster(cluster, pending, options, timeout, receive)
  }
  reports <- c(journal$done, fresh)
  as_reports(reports[match(paths, column(reports, "path"))])
}

# The full path of each package that some paths stand for, as its report will have it.
identify_packages <- function(paths, name) {
  .Call(wrap__identify_packages, as_utf8(path.expand(check_strings(paths, name))))
}

run_batch <- function(paths, options, timeout, receive = identity) {
  remember_origins(run_job(.Call(wrap__start_batch, paths, with_session(options), timeout), receive), options)
}

# A cluster answers only when a whole call is done, so the packages go in rounds to save and show progress.
run_on_cluster <- function(cluster, paths, options, timeout, receive) {
  options$jobs <- options$jobs %||% 1L
  installed <- unlist(parallel::clusterCall(cluster, requireNamespace, "sextant", quietly = TRUE))
  if (!all(installed)) fail("install sextant on every worker; it is missing on worker ", toString(which(!installed)))
  rounds <- split(paths, (seq_along(paths) - 1L) %/% (4L * length(cluster)))
  flatten(lapply(rounds, function(round) {
    reports <- flatten(parallel::clusterApplyLB(cluster, round, run_batch, options, timeout))
    # A worker may reach the same folder by other links.
    Map(function(json, path) receive(replace(json, "path", path)), reports, round)
  }))
}
