# Holds the calls of trial routines in a real R against what Sextant says of the same code.

trials <- environment()
trial_forms <- c("source", "-O0", "-O1", "-O2", "-O3")

# The routines of the report on one form of a package, by name.
claims_from <- function(package, form, r) {
  options <- c(trials$internal$load_options(character(), cache = FALSE), jobs = 1L)
  path <- package
  if (form == "source") {
    options$flags <- list(paste0("-I", r$include))
  } else {
    path <- file.path(dirname(package), "trial.bc")
    trials$run_clang(r, form, "-fno-discard-value-names", "-c", "-emit-llvm", file.path(package, "src", "trial.c"),
                     "-o", path)
  }
  report <- trials$internal$run_batch(path, options, Inf)[[1L]]
  if (length(report$routines) == 0L) stop(paste(trials$internal$problem_lines(report$problems), collapse = "\n"))
  structure(report$routines, names = sub("^_trial_", "", trials$internal$column(report$routines, "name")))
}

# What a routine's report promises. Forms often agree on it, and are then checked once.
promises <- function(routine) {
  strip <- function(x) if (is.list(x)) lapply(if (is.null(names(x))) x else x[names(x) != "unknown"], strip) else x
  effects <- routine[["effects"]]
  list(
    params = trials$internal$column(routine$params, "name"), requires = trials$internal$conditions_in(routine),
    returns = strip(routine$returns), changes = unlist(effects[c("mutates", "mayMutate")], use.names = FALSE),
    uses_rng = effects[["usesRNG"]], failure = if (routine$status == "failed") routine$reason
  )
}

states_type <- function(shape) any(c("type", "typeOf", "is") %in% names(shape))

# NULL if a call that returned bears the claim out, and else what is wrong.
call_fault <- function(claim, result) {
  args <- structure(trials$call_arguments(result$call), names = claim$params)
  unmet <- trials$internal$first_unmet(claim$requires, args)
  if (!is.null(unmet)) return(paste0("it requires `", unmet, "`"))
  fit <- trials$internal$fit_result(claim$returns, unserialize(result$value), args)
  if (fit) trials$effect_fault(claim, result, args) else trials$internal$misfit_text(fit)
}

# The first wrong claim about a routine, over all forms, or NULL.
first_wrong <- function(name, claims, results) {
  for (form in names(claims)[!duplicated(claims)]) {
    claim <- claims[[form]]
    if (!is.null(claim$failure)) return(list(form = form, call = NA_character_, why = claim$failure))
    for (result in results) {
      why <- call_fault(claim, result)
      if (!is.null(why)) return(list(form = form, call = trials$call_text(name, result$call, result$setter), why = why))
    }
  }
  NULL
}

routine_row <- function(name, claims, real) {
  count <- function(items, test) sum(vapply(items, test, NA))
  is_typed <- function(claim) length(claim$returns) > 0L && all(vapply(claim$returns, states_type, NA))
  c(
    list(
      name = name, crashed = is.null(real), tried = real$tried, returned = length(real$results),
      changing = count(real$results, function(result) !is.null(result$after)),
      drawing = count(real$results, function(result) result$draws), claims = length(claims),
      typed = count(claims, is_typed), requires = count(claims, function(claim) length(claim$requires) > 0L),
      unchanged = count(claims, function(claim) length(claim$changes) == 0L)
    ),
    first_wrong(name, claims, real$results)
  )
}

# One row for each routine. A plan may name the only `forms` that say anything about the build that runs.
run_trial <- function(code, plans, r, forms) {
  package <- trials$write_trial_package(code, withr::local_tempdir())
  real <- trials$real_results(code, package, plans, r)
  reports <- sapply(forms, function(form) trials$claims_from(package, form, r), simplify = FALSE)
  rows <- lapply(plans, function(plan) {
    held <- if (is.null(plan$forms)) reports else reports[forms %in% plan$forms]
    routine_row(plan$name, lapply(held, function(routines) promises(routines[[plan$name]])), real[[plan$name]])
  })
  trials$internal$as_table(
    rows, name = NA_character_, crashed = NA, tried = 0L, returned = 0L, changing = 0L, drawing = 0L, claims = 0L,
    typed = 0L, requires = 0L, unchanged = 0L, form = NA_character_, call = NA_character_, why = NA_character_
  )
}

wrong_lines <- function(table) {
  wrong <- table[!is.na(table$why), ]
  sprintf("%s, from %s: %s", ifelse(is.na(wrong$call), wrong$name, wrong$call), wrong$form, wrong$why)
}
