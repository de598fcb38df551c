# Builds trial routines, calls them in a real R, and holds the results against what Sextant says of the same code.

trials_folder <- getwd()
internal <- asNamespace("sextant")
trial_forms <- c("source", "-O0", "-O1", "-O2", "-O3")
argument_code <- c(trial_objects, trial_counts)
argument_values <- lapply(argument_code, eval, asNamespace("stats"))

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

# Runs in the child. Each plan has a routine's name and a matrix of indices into `values`, one row for each call.
call_routines <- function(folder) {
  task <- readRDS(file.path(folder, "task.rds"))
  library <- dyn.load(task$library)
  start <- getNativeSymbolInfo("start_call", library)
  as_bytes <- function(x) serialize(x, NULL, version = 2L)
  bytes <- lapply(task$values, as_bytes)
  options(warn = -1L)
  for (plan in task$plans) {
    writeLines(plan$name, file.path(folder, "current"))
    symbol <- getNativeSymbolInfo(plan$name, library)
    results <- list()
    for (row in seq_len(nrow(plan$calls))) {
      chosen <- plan$calls[row, ]
      args <- lapply(bytes[chosen], unserialize)
      # An argument that is given twice is one object, which for an environment the claims rule out.
      if (chosen[[1L]] == chosen[[2L]] && !is.environment(args[[1L]])) args[2L] <- args[1L]
      .Call(start)
      # A later call may change a result that a global variable holds, so it is written down at once.
      value <- tryCatch(as_bytes(.Call(symbol, args[[1L]], args[[2L]], args[[3L]])), error = function(error) NULL)
      if (!is.null(value)) results[[length(results) + 1L]] <- list(chosen = chosen, value = value)
      if (length(results) >= plan$enough) break
    }
    saveRDS(list(tried = row, results = results), file.path(folder, paste0(plan$name, ".out")), compress = FALSE)
  }
}

# For each plan, how many calls were tried and those that returned. It is NULL where R crashed.
real_results <- function(checked_file, plans, r) {
  folder <- dirname(checked_file)
  library <- file.path(folder, "trial.so")
  run_clang(r, "-shared", "-ftrapv", "-ftrapv-handler=overflowed", "-include", file.path(trials_folder, "checked.h"),
            checked_file, "-o", library)
  script <- file.path(folder, "call.R")
  writeLines(c("(", deparse(call_routines), ")(commandArgs(TRUE))"), script)
  pending <- plans
  while (length(pending) > 0L) {
    saveRDS(list(library = library, values = argument_values, plans = pending), file.path(folder, "task.rds"))
    unlink(file.path(folder, "current"))
    words <- c(other_r, "R_DEFAULT_PACKAGES=NULL", "R_ENABLE_JIT=0", r$rscript, "--vanilla", script, folder)
    failure <- tryCatch(run_tool("env", words), error = identity)
    if (!file.exists(file.path(folder, "current"))) stop(failure)
    pending <- pending[-seq_len(match(readLines(file.path(folder, "current")), names(pending)))]
  }
  lapply(plans, function(plan) {
    file <- file.path(folder, paste0(plan$name, ".out"))
    if (file.exists(file)) readRDS(file)
  })
}

# The routines of the report on one form of a file, by name.
claims_from <- function(file, form, r) {
  options <- c(internal$load_options(character(), cache = FALSE), jobs = 1L)
  if (form == "source") {
    options$flags <- list(paste0("-I", r$include))
  } else {
    ir <- sub("[.]c$", ".bc", file)
    run_clang(r, form, "-fno-discard-value-names", "-c", "-emit-llvm", file, "-o", ir)
    file <- ir
  }
  report <- internal$run_batch(file, options, Inf)[[1L]]
  if (length(report$routines) == 0L) stop(paste(internal$problem_lines(report$problems), collapse = "\n"))
  structure(report$routines, names = internal$column(report$routines, "name"))
}

# What a routine's report promises. Forms often agree on it, and are then checked once.
promises <- function(routine) {
  strip <- function(x) if (is.list(x)) lapply(if (is.null(names(x))) x else x[names(x) != "unknown"], strip) else x
  list(params = internal$column(routine$params, "name"), requires = internal$conditions_in(routine),
       returns = strip(routine$returns), failure = if (routine$status == "failed") routine$reason)
}

states_type <- function(shape) any(c("type", "typeOf", "is") %in% names(shape))

# NULL if a call that returned bears the claim out, and else what is wrong.
call_fault <- function(claim, result) {
  args <- structure(argument_values[result$chosen], names = claim$params)
  unmet <- internal$first_unmet(claim$requires, args)
  if (!is.null(unmet)) return(paste0("it requires `", unmet, "`"))
  fit <- internal$fit_result(claim$returns, unserialize(result$value), args)
  if (!fit) internal$misfit_text(fit)
}

call_text <- function(name, chosen) {
  code <- vapply(argument_code[chosen], deparse1, "")
  if (chosen[[1L]] == chosen[[2L]]) code[1:2] <- c(paste("x <-", code[[1L]]), "x")
  sprintf("%s(%s)", name, toString(code))
}

# The first wrong claim about a routine, over all forms, or NULL.
first_wrong <- function(name, claims, results) {
  for (form in names(claims)[!duplicated(claims)]) {
    claim <- claims[[form]]
    if (!is.null(claim$failure)) return(list(form = form, call = NA_character_, why = claim$failure))
    for (result in results) {
      why <- call_fault(claim, result)
      if (!is.null(why)) return(list(form = form, call = call_text(name, result$chosen), why = why))
    }
  }
  NULL
}

# One row for each routine. The two texts are the same code, as it is analysed and as it runs.
run_trial <- function(plain, checked, plans, r, forms = trial_forms) {
  folder <- withr::local_tempdir()
  files <- file.path(folder, c("trial.c", "checked.c"))
  Map(writeLines, list(plain, checked), files)
  real <- real_results(files[[2L]], plans, r)
  reports <- sapply(forms, function(form) claims_from(files[[1L]], form, r), simplify = FALSE)
  rows <- lapply(names(plans), function(name) {
    claims <- lapply(reports, function(routines) promises(routines[[name]]))
    is_typed <- function(claim) length(claim$returns) > 0L && all(vapply(claim$returns, states_type, NA))
    c(list(name = name, crashed = is.null(real[[name]]), tried = real[[name]]$tried,
           returned = length(real[[name]]$results), typed = sum(vapply(claims, is_typed, NA)),
           requires = sum(lengths(lapply(claims, `[[`, "requires")) > 0L)),
      first_wrong(name, claims, real[[name]]$results))
  })
  internal$as_table(rows, name = NA_character_, crashed = NA, tried = 0L, returned = 0L, typed = 0L, requires = 0L,
                    form = NA_character_, call = NA_character_, why = NA_character_)
}

wrong_lines <- function(table) {
  wrong <- table[!is.na(table$why), ]
  sprintf("%s, from %s: %s", ifelse(is.na(wrong$call), wrong$name, wrong$call), wrong$form, wrong$why)
}
