# Holds the package's native calls against their contracts. It comes after the R package's own code for that.

# Each fact is a line of the script's name, the routine's, a word and its details. It is written at once, since the
# process may die, and only the first time that its `key` turns up.
new_journal <- function(file) {
  journal <- list2env(list(script = "", calls = 0))
  seen <- utils::hashtab()
  journal$note <- function(routine, key, details = NULL) {
    if (!is.null(utils::gethash(seen, c(routine, key)))) return()
    utils::sethash(seen, c(routine, key), TRUE)
    line <- paste(gsub("[[:cntrl:]]", " ", enc2utf8(c(journal$script, routine, key, details))), collapse = "\t")
    out <- file(file, "ab")
    on.exit(close(out))
    writeLines(line, out, useBytes = TRUE)
  }
  journal
}

# The routine's name, if it is one of the package's.
own_routine <- function(task, target, package, caller) {
  is_own <- function(dll) isTRUE(startsWith(as.character(dll[["path"]]), task$library))
  if (is.list(target)) return(if (is_own(target[["dll"]] %||% target[["package"]])) target[["name"]])
  if (!is.character(target)) return(NULL)
  if (is.character(package)) return(if (is_own(getLoadedDLLs()[[package]])) target)
  if (environmentName(topenv(caller)) == task$package && target %in% names(task$contracts)) target
}

is_stated <- function(text) {
  !is.null(text) && length(read_expression(text)$numbers) == 0L
}

# How many types the alternatives that are possible for these arguments have, or 0, and whether all have a size.
precision <- function(shapes, args) {
  possible <- Filter(function(shape) may_hold(shape[["when"]], args), shapes)
  types <- vapply(possible, FUN.VALUE = "", function(shape) {
    source <- shape[["typeOf"]] %||% shape[["is"]]
    shape[["type"]] %||% if (is_stated(source)) typeof(evaluate_text(source, args)[[1L]]) else NA_character_
  })
  has_size <- function(shape) {
    extents <- shape[["dim"]]
    isTRUE(!shape[["type"]] %in% c(atomic_types, "list", "expression")) || is_stated(shape[["is"]]) ||
      is_stated(shape[["length"]]) || (length(extents) > 0L && all(vapply(extents, is_stated, NA)))
  }
  c(if (anyNA(types)) 0L else length(unique(types)), all(vapply(possible, has_size, NA)))
}

brief_arguments <- function(args) {
  brief <- function(x) {
    is_short <- is.null(x) || (is.atomic(x) && is.null(attributes(x)) && length(x) <= 4L)
    text <- if (is_short) deparse1(x) else ""
    if (nchar(text) %in% 1:40) text else sprintf("<%s of length %.0f>", typeof(x), raw_length(x))
  }
  toString(sprintf("%s = %s", names(args), vapply(args, brief, "")))
}

# Looks at the arguments now, and gives a function that looks at the result.
watch_call <- function(journal, name, contract, args, caller) {
  params <- as.character(contract[["params"]])
  force(caller)
  args <- structure(args[seq_along(params)], names = params)
  if (isTRUE(contract[["mutates"]])) args <- snapshot(args)
  unmet <- first_unmet(contract[["conditions"]], args)
  function(value) {
    if (!is.null(unmet)) {
      journal$note(name, c("missed", unmet), c(brief_arguments(args[read_expression(unmet)$params]), caller))
    }
    if (isFALSE(contract[["hasResult"]])) return()
    journal$note(name, c("type", typeof(value)))
    journal$note(name, c("claim", precision(contract[["returns"]], args)))
    # Nothing is claimed of a call that misses a requirement.
    fit <- if (is.null(unmet)) fit_result(contract[["returns"]], value, args) else TRUE
    if (!fit) journal$note(name, "misfit", misfit_text(fit))
  }
}

# Stands in for one of base R's functions that call routines.
recording <- function(primitive, interface, task, journal) {
  contracts <- new.env()
  function(...) {
    given <- list(...)
    frame <- parent.frame()
    name <- own_routine(task, given[[1L]], given[["PACKAGE"]], frame)
    if (is.null(name)) return(do.call(primitive, given, TRUE, frame))
    call <- sys.call(sys.parent())[[1L]]
    caller <- if (is.name(call) && sys.parent() > 0L) as.character(call) else ""
    args <- given[-1L]
    args[names(args) %in% c("PACKAGE", if (interface %in% c("C", "Fortran")) c("NAOK", "DUP", "ENCODING"))] <- NULL
    # A failure of the recorder mustn't change what the package does.
    or_note <- function(work) {
      tryCatch(work, error = function(error) journal$note(name, "unheld", conditionMessage(error)))
    }
    look_at <- or_note({
      if (is.null(contracts[[name]])) assign(name, read_contract(task, name, interface), contracts)
      watch_call(journal, name, contracts[[name]], args, caller)
    })
    value <- do.call(primitive, given, TRUE, frame)
    journal$calls <- journal$calls + 1
    if (is.function(look_at)) or_note(look_at(value))
    value
  }
}

# A routine that the report lacks claims nothing.
read_contract <- function(task, name, interface) {
  listed <- lapply(task$contracts[names(task$contracts) == name], function(text) eval(as_code(text), baseenv()))
  Find(function(contract) contract[["interface"]] == interface, listed) %||%
    list(hasResult = !interface %in% c("C", "Fortran"))
}

# `stand_in` and `run` are the session's.
as_recorder <- function(task, stand_in, run) {
  task$contracts <- structure(lapply(task$contracts, `[[`, 2L), names = vapply(task$contracts, `[[`, "", 1L))
  journal <- new_journal(task$journal)
  stand_in(c("Call", "External", "External2", "C", "Fortran"), function(...) recording(..., task, journal))
  function(file) {
    list2env(list(script = basename(dirname(file)), calls = 0), journal)
    on.exit(journal$note("", "calls", sprintf("%.0f", journal$calls)))
    run(file)
  }
}
