# Calls a compiled routine in a child process, and holds its results against the claims.

verifyRoutine <- function(routine, package = NULL, args = list(), calls = 20, seed = 1, timeout = 10) {
  contract <- callable_contract(routine)
  params <- column(contract[["params"]], "name")
  given <- named_arguments(args, params)
  if (!all(names(given) %in% params)) fail("`args` must be named after the parameters: ", toString(params))
  if (!is.numeric(seed) || length(seed) != 1L || !isTRUE(abs(seed) < 2^31)) fail("`seed` must be one whole number")
  task <- list(
    contract = contract, shapes = if (!returns_arguments(contract)) attr(compReturnType(routine), "shapes"),
    library = locate_library(library_of(routine, package)), given = given, seed = seed,
    count = ceiling(check_positive(calls, "calls")), timeout = check_positive(timeout, "timeout")
  )
  outcomes <- run_verification(task)
  if (length(outcomes) == 0L) fail("no arguments were found that meet the requirements; give some in `args`")
  table <- as_table(outcomes, case = NA_character_, arguments = NA_character_, outcome = NA_character_,
                    detail = NA_character_)
  structure(table, routine = contract[["name"]], args = lapply(outcomes, `[[`, "args"),
            class = c("SextantVerification", class(table)))
}

# The child works in a scratch folder, where any file that the routine writes does no harm.
run_verification <- function(task) {
  folder <- tempfile("verify")
  dir.create(folder)
  on.exit(unlink(folder, recursive = TRUE))
  files <- structure(file.path(folder, c("task.rds", "outcomes.rds", "log")), names = c("task", "outcomes", "log"))
  saveRDS(task, files[["task"]])
  libraries <- paste(c(dirname(getNamespaceInfo("sextant", "path")), .libPaths()), collapse = .Platform$path.sep)
  system2(
    file.path(R.home("bin"), "Rscript"), shQuote(c("--vanilla", "-e", "sextant:::verify_here()", folder)),
    stdout = files[["log"]], stderr = files[["log"]], stdin = nullfile(),
    env = paste0(c("R_LIBS=", "TMPDIR=", "R_TESTS="), shQuote(c(libraries, folder, "")))
  )
  if (!file.exists(files[["outcomes"]])) {
    fail("the child process failed:\n", paste(utils::tail(readLines(files[["log"]]), 10L), collapse = "\n"))
  }
  outcomes <- readRDS(files[["outcomes"]])
  if (is.character(outcomes)) fail(outcomes)
  outcomes
}

verify_here <- function(folder = commandArgs(TRUE)) {
  setwd(folder)
  outcomes <- tryCatch(error = conditionMessage, {
    task <- readRDS("task.rds")
    symbol <- native_symbol(task$contract, task$library)
    set.seed(task$seed)
    lapply(sample_calls(task$contract, task$given, task$count), function(call) {
      c(call, arguments = arguments_text(call$args), in_fork(try_call(task, symbol, call$args), task$timeout))
    })
  })
  saveRDS(outcomes, file.path(folder, "outcomes.rds"))
}

try_call <- function(task, symbol, args) {
  # The routine may change its arguments, and the claims speak of them as they were.
  copies <- unserialize(serialize(unname(args), NULL))
  call <- function() do.call(native_interface(task$contract), c(list(symbol), copies), quote = TRUE)
  result <- tryCatch(list(suppressWarnings(call())), error = conditionMessage)
  if (is.character(result)) return(list(outcome = "error", detail = result))
  fit <- fit_result(task$shapes, result[[1L]], args)
  if (fit) list(outcome = "fits") else list(outcome = "misfit", detail = misfit_text(fit))
}

# Each call gets a process of its own, so that one which spoils memory can't affect the next.
in_fork <- function(work, timeout) {
  job <- parallel::mcparallel(work, mc.set.seed = FALSE)
  answer <- suppressWarnings(parallel::mccollect(job, wait = FALSE, timeout = timeout))
  if (is.null(answer)) {
    tools::pskill(job$pid, tools::SIGKILL)
    suppressWarnings(parallel::mccollect(job))
    return(list(outcome = "timeout"))
  }
  failure <- attr(answer[[1L]], "condition")
  if (inherits(failure, "sextantError")) stop(failure)
  # Spoilt memory can also show as an error in the check.
  if (is.list(answer[[1L]])) answer[[1L]] else list(outcome = "crash", detail = failure[["message"]])
}

print.SextantVerification <- function(x, ...) {
  if (!all(c("arguments", "outcome", "detail") %in% names(x))) return(NextMethod())
  counts <- table(factor(x$outcome, c("fits", "misfit", "error", "crash", "timeout")))
  counts <- counts[counts > 0L | names(counts) %in% c("fits", "misfit")]
  cat(attr(x, "routine"), ": ", nrow(x), ngettext(nrow(x), " call", " calls"), "; ",
      toString(paste(names(counts), counts)), "\n", sep = "")
  notable <- !x$outcome %in% c("fits", "error")
  details <- ifelse(is.na(x$detail), "", paste0("\n    ", x$detail))
  writeLines(sprintf("  %s with %s%s", x$outcome, x$arguments, details)[notable])
  if (counts[["fits"]] + counts[["misfit"]] == 0L) writeLines("No call returned, so nothing was checked; give `args`.")
  invisible(x)
}
