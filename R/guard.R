# Checks a routine's requirements before it is called.

guardRoutine <- function(routine, package = NULL) {
  contract <- callable_contract(routine)
  conditions <- conditions_in(contract)
  lapply(conditions, read_expression)
  library <- library_of(routine, package)
  interface <- native_interface(contract)
  params <- column(contract[["params"]], "name")

  call_checked <- function(args, ...) {
    check_requirements(contract[["name"]], conditions, args)
    # An address doesn't outlive its session or its library, so it is looked up for each call.
    symbol <- native_symbol(contract, library)
    do.call(interface, c(list(symbol), if (returns_arguments(contract)) args else unname(args), list(...)), TRUE)
  }
  # The body holds the functions themselves, since a parameter may have any name.
  arguments <- as.call(c(list, structure(lapply(params, as.name), names = params)))
  more <- if (contract[["interface"]] != "Call") "..."
  formals <- structure(rep(list(substitute()), length(c(params, more))), names = c(params, more))
  guarded <- as.function(c(formals, as.call(c(call_checked, arguments, lapply(more, as.name)))), baseenv())
  summary <- sprintf("function(%s) # calls %s%s", toString(c(params, more)), contract[["name"]],
                     if (length(conditions) > 0L) " if" else "")
  with_source(guarded, c(summary, sprintf("#   %s", conditions)))
}

with_source <- function(fun, lines) {
  attr(fun, "srcref") <- srcref(srcfilecopy("<guard>", lines), c(1L, 1L, length(lines), max(nchar(lines, "bytes"))))
  fun
}

returns_arguments <- function(contract) {
  contract[["interface"]] %in% c("C", "Fortran")
}

check_requirements <- function(name, conditions, args) {
  unmet <- first_unmet(conditions, args)
  if (is.null(unmet)) return(invisible())
  message <- paste0(name, " requires ", unmet, ", but got ", arguments_text(args[read_expression(unmet)$params]))
  stop(errorCondition(message, requirement = unmet, class = c("sextantRequirementError", "sextantError")))
}

arguments_text <- function(args) {
  value_text <- function(x) {
    is_short <- is.atomic(x) && is.null(attributes(x)) && length(x) <= 4L
    if (is_short) deparse1(x) else format(as_type(list(shape_of_value(x, 1L))))
  }
  toString(sprintf("%s = %s", names(args), vapply(args, value_text, "")))
}
