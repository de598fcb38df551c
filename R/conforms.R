# Holds a real value against the shapes of a report.
#
# A reading is one way in which the claims so far can hold: `values` for the parameters and for the numbers `.n1`, ...
# that have been found, the claims that are `waiting` for more of those, and the ones that stay `undecided`. Each step
# takes a reading and gives a list of those that are left, or else a misfit.
#
# The binary holds this file too, for `--run-examples`, with the others that src/driver/src/running/record.rs lists.

conforms <- function(type, value, args = list()) {
  claim <- claim_of(type)
  fit_result(claim$shapes, value, named_arguments(args, if (!is_fully_named(args)) claim$params()))
}

is_fully_named <- function(x) {
  sum(nzchar(raw_attr(x, "names"))) == raw_length(x)
}

# The names of a module's parameters cost an analysis, so they are found only on demand.
claim_of <- function(type) {
  params_of <- function(routine) column(contract_of(routine)[["params"]], "name")
  if (inherits(type, c("SextantRoutine", "SextantSignature"))) {
    return(list(shapes = attr(compReturnType(type), "shapes"), params = function() params_of(type)))
  }
  if (!inherits(type, "RType")) fail("`type` must come from compReturnType(), or be a routine of a module or a report")
  routine <- attr(type, "routine")
  params <- function() attr(type, "params") %||% if (!is.null(routine)) params_of(routine)
  list(shapes = attr(type, "shapes"), params = params)
}

fit_result <- function(shapes, value, args) {
  outcome <- fit_any(list(values = args), shapes, value, "value")
  if (is_misfit(outcome)) return(structure(FALSE, where = outcome[["where"]], why = outcome[["why"]]))
  undecided <- lapply(outcome, function(reading) c(reading$undecided, unsolved_claims(reading)))
  structure(TRUE, undecided = unique(undecided[[which.min(lengths(undecided))]]))
}

misfit_text <- function(fit) {
  paste0(attr(fit, "where"), ": ", attr(fit, "why"))
}

# A copy that changes in place can't reach. Environments and external pointers stay the same objects.
snapshot <- function(x) {
  kept <- list()
  keep <- function(object) {
    kept[[length(kept) + 1L]] <<- object
    as.character(length(kept))
  }
  bytes <- serialize(x, NULL, refhook = keep)
  unserialize(bytes, refhook = function(key) kept[[as.integer(key)]])
}

misfit <- function(where, ...) {
  c(where = where, why = paste0(...))
}

is_misfit <- is.character

# Takes each of some readings through one more step.
and_then <- function(readings, step, ...) {
  if (is_misfit(readings)) return(readings)
  if (length(readings) == 1L) return(step(readings[[1L]], ...))
  any_of(lapply(readings, step, ...))
}

# Where none fits, the misfit that lies deepest says the most.
any_of <- function(outcomes) {
  missed <- vapply(outcomes, is_misfit, NA)
  if (!all(missed)) return(unique(do.call(c, outcomes[!missed])))
  places <- vapply(outcomes, `[[`, "", "where")
  where <- places[[which.max(nchar(places))]]
  misfit(where, paste(unique(vapply(outcomes[places == where], `[[`, "", "why")), collapse = ", and "))
}

fit_any <- function(reading, shapes, value, where) {
  if (is.null(shapes)) return(list(reading))
  if (length(shapes) == 0L) return(misfit(where, "the routine never returns"))
  chosen <- lapply(shapes, function(shape) fit_claim(reading, shape[["when"]], TRUE, where, "the condition", FALSE))
  possible <- which(!vapply(chosen, is_misfit, NA))
  if (length(possible) == 0L) return(any_of(chosen))
  outcomes <- lapply(possible, function(i) and_then(chosen[[i]], fit_shape, shapes[[i]], value, where))
  if (length(outcomes) == 1L) outcomes[[1L]] else any_of(outcomes)
}

fit_shape <- function(reading, shape, value, where) {
  readings <- list(reading)
  for (step in list(fit_type, fit_size, fit_source, fit_attributes, fit_elements)) {
    readings <- and_then(readings, step, shape, value, where)
  }
  readings
}

# Sizes and conditions -------------------------------------------------------------------------------------------------

# A claim about a size says nothing where it is NA. Any other must be true.
fit_claim <- function(reading, text, actual, where, what, is_size = TRUE) {
  if (is.null(text)) return(list(reading))
  claim <- list(expression = read_expression(text), actual = actual, where = where, what = what, is_size = is_size)
  settle_claim(reading, claim)
}

settle_claim <- function(reading, claim) {
  open <- claim$expression$numbers[!claim$expression$numbers %in% names(reading$values)]
  if (length(open) > 0L) return(solve_claim(reading, claim, open))
  claimed <- (if (claim$is_size) evaluate_size else evaluate_number)(claim$expression, reading$values)
  text <- claim$expression$text
  if (isTRUE(claimed == claim$actual)) return(list(reading))
  if (is.na(claimed) && claim$is_size) return(left_undecided(reading, text))
  if (is.logical(claim$actual)) return(misfit(claim$where, claim$what, " `", text, "` isn't true"))
  shown <- if (is.numeric(claim$expression$code)) text else paste0("`", text, "` = ", as_literal(claimed))
  misfit(claim$where, claim$what, " is ", as_literal(claim$actual), ", not ", shown)
}

left_undecided <- function(reading, text) {
  reading$undecided <- union(reading$undecided, text)
  list(reading)
}

as_literal <- function(number) {
  sprintf("%.0f", as.double(number))
}

# A size that is linear in one new number gives that number. Any other claim waits.
solve_claim <- function(reading, claim, open) {
  with_number <- function(number) replace(reading$values, open, list(number))
  line <- if (length(open) == 1L && degree_in(claim$expression$code, open) == 1) {
    vapply(0:1, function(number) evaluate_size(claim$expression, with_number(number)), 0)
  }
  if (!isTRUE(line[2L] != line[1L])) {
    reading$waiting <- unique(c(reading$waiting, list(claim)))
    return(list(reading))
  }
  number <- (claim$actual - line[[1L]]) / (line[[2L]] - line[[1L]])
  if (number != round(number)) {
    return(misfit(claim$where, claim$what, " is ", claim$actual, ", which `", claim$expression$text, "` can't be"))
  }
  with_values(reading, with_number(number))
}

with_values <- function(reading, values) {
  retry <- function(readings, claim) and_then(readings, settle_claim, claim)
  Reduce(retry, reading$waiting, list(list(values = values, undecided = reading$undecided)))
}

degree_in <- function(code, name) {
  if (!name %in% all.vars(code)) return(0)
  if (is.name(code)) return(1)
  degrees <- vapply(as.list(code)[-1L], degree_in, 0, name)
  switch(as.character(code[[1L]]), `(` = , `+` = , `-` = max(degrees), `*` = sum(degrees), Inf)
}

# The claims that still wait, unless some small numbers meet them all. To miss those few refutes nothing.
unsolved_claims <- function(reading) {
  tries <- 5000L
  is_solvable <- function(reading) {
    if (length(reading$waiting) == 0L) return(TRUE)
    claim <- reading$waiting[[1L]]
    open <- setdiff(claim$expression$numbers, names(reading$values))[[1L]]
    for (number in unique(c(claim$actual + 0, 0:20, -1:-20, 2 * claim$actual + 0:1))) {
      if ((tries <<- tries - 1L) < 0L) break
      outcome <- with_values(reading, replace(reading$values, open, list(number)))
      if (!is_misfit(outcome) && is_solvable(outcome[[1L]])) return(TRUE)
    }
    FALSE
  }
  if (!is_solvable(reading)) vapply(reading$waiting, function(claim) claim$expression$text, "")
}

fit_size <- function(reading, shape, value, where) {
  readings <- list(reading)
  if (!is.null(shape[["dim"]])) {
    extents <- unclassed(raw_attr(value, "dim"))
    if (length(extents) != length(shape[["dim"]])) {
      return(misfit(where, "the number of dimensions is ", length(extents), ", not ", length(shape[["dim"]])))
    }
    for (axis in seq_along(extents)) {
      readings <- and_then(readings, fit_claim, shape[["dim"]][[axis]], extents[[axis]], where, paste("extent", axis))
    }
  }
  readings <- and_then(readings, fit_claim, shape[["length"]], raw_length(value), where, "the length")
  for (number in names(shape[["bounds"]])) {
    bounds <- shape[["bounds"]][[number]]
    limits <- c(sprintf("%s >= (%s)", number, bounds[["min"]]), sprintf("%s <= (%s)", number, bounds[["max"]]))
    for (limit in limits) readings <- and_then(readings, fit_claim, limit, TRUE, where, "the bound")
  }
  readings
}

# Objects --------------------------------------------------------------------------------------------------------------

# Hands `compare` the object that some code gives. That returns a misfit or NULL.
fit_object <- function(reading, text, where, compare) {
  if (is.null(text)) return(list(reading))
  object <- evaluate_text(text, reading$values)
  if (is.null(object)) return(misfit(where, "the arguments have no `", text, "`"))
  compare(object[[1L]]) %||% list(reading)
}

fit_type <- function(reading, shape, value, where) {
  differs <- function(type) {
    if (!is.null(type) && type != typeof(value)) misfit(where, "the type is ", typeof(value), ", not ", type)
  }
  if (isTRUE(shape[["s4"]]) && !isS4(value)) return(misfit(where, "it isn't an S4 object"))
  differs(shape[["type"]]) %||% fit_object(reading, shape[["typeOf"]], where, function(source) differs(typeof(source)))
}

fit_source <- function(reading, shape, value, where) {
  fit_object(reading, shape[["is"]], where, function(source) {
    if (!is_alike(value, source)) misfit(where, "it differs from `", shape[["is"]], "`")
  })
}

# attributes() lacks a call's names, and has the slots that hold NULL.
attribute_names <- function(x) {
  names <- names(attributes(x))
  names <- names[!vapply(names, function(name) is.null(raw_attr(x, name)), NA)]
  if (is.call(x) && !is.null(raw_attr(x, "names"))) union(names, "names") else names
}

# The values in an atomic vector are no part of its shape, unless it is an attribute.
is_alike <- function(a, b, with_values = FALSE) {
  if (identical(a, b)) return(TRUE)
  names <- attribute_names(a)
  if (typeof(a) != typeof(b) || !setequal(names, attribute_names(b))) return(FALSE)
  same_attribute <- function(name) is_alike(raw_attr(a, name), raw_attr(b, name), TRUE)
  all(vapply(names, same_attribute, NA)) && has_like_contents(a, b, with_values)
}

# A function that has come from another process has a copy of its environment, unless that has a name.
is_same_closure <- function(a, b) {
  is_alike(formals(a), formals(b), TRUE) && is_alike(body(a), body(b), TRUE) &&
    identical(environmentName(environment(a)), environmentName(environment(b)))
}

has_like_contents <- function(a, b, with_values) {
  if (typeof(a) == "closure") return(is_same_closure(a, b))
  if (is.symbol(a) || is.primitive(a)) return(identical(a, b))
  if (!typeof(a) %in% sized_types) return(TRUE)
  if (raw_length(a) != raw_length(b)) return(FALSE)
  if (is.atomic(a)) return(!with_values || identical(as.vector(unclass(a)), as.vector(unclass(b))))
  all(as.logical(Map(is_alike, raw_elements(a), raw_elements(b), with_values)))
}

strings_misfit <- function(claimed, actual, where) {
  if (is.null(claimed)) return(NULL)
  claimed <- as_strings(claimed)
  actual <- if (is.character(actual)) as.vector(unclass(actual))
  if (length(claimed) == length(actual) && isTRUE(all(is.na(claimed) | claimed == actual))) return(NULL)
  misfit(where, "it is ", deparse1(utils::head(actual, 20L)), ", not ", deparse1(claimed))
}

attribute_place <- function(where, name) {
  paste0("attr(", where, ", ", encodeString(name, quote = "\""), ")")
}

fit_attributes <- function(reading, shape, value, where) {
  readings <- strings_misfit(shape[["strings"]], value, where) %||%
    strings_misfit(shape[["names"]], raw_attr(value, "names"), attribute_place(where, "names")) %||%
    strings_misfit(shape[["class"]], raw_attr(value, "class"), attribute_place(where, "class")) %||% list(reading)
  for (name in names(shape[["attributes"]])) {
    actual <- raw_attr(value, name)
    readings <- and_then(readings, fit_any, shape[["attributes"]][[name]], actual, attribute_place(where, name))
  }
  and_then(readings, fit_other_attributes, shape, value, where)
}

stated_attributes <- function(shape) {
  own <- c("dim", "names", "class")
  c(names(shape[["attributes"]]), own[!vapply(own, function(key) is.null(shape[[key]]), NA)])
}

copied_attributes <- function(shape, source) {
  setdiff(attribute_names(source), c(stated_attributes(shape), unlist(shape[["copies"]][["except"]])))
}

fit_other_attributes <- function(reading, shape, value, where) {
  extra <- function(copied) {
    others <- if (isTRUE(shape[["closed"]])) attribute_names(value)
    if (length(others) > 0L) others <- setdiff(others, c(stated_attributes(shape), copied))
    if (length(others) > 0L) misfit(where, "it also has the attribute ", others[[1L]])
  }
  from <- shape[["copies"]][["from"]]
  if (is.null(from)) return(extra(NULL) %||% list(reading))
  fit_object(reading, from, where, function(source) {
    copied <- copied_attributes(shape, source)
    other <- Find(function(name) !is_alike(raw_attr(value, name), raw_attr(source, name), TRUE), copied)
    if (is.null(other)) extra(copied) else misfit(attribute_place(where, other), "it isn't a copy from `", from, "`")
  })
}

fit_elements <- function(reading, shape, value, where) {
  claimed <- shape[["elements"]]
  if (is.null(claimed %||% shape[["each"]])) return(list(reading))
  if (!typeof(value) %in% c("NULL", holder_types)) return(misfit(where, "it has no elements"))
  elements <- raw_elements(value)
  if (!is.null(claimed) && length(claimed) != length(elements)) {
    return(misfit(where, "it has ", length(elements), " elements, not ", length(claimed)))
  }
  fit_element <- function(readings, i) {
    place <- paste0(where, "[[", i, "]]")
    readings <- and_then(readings, fit_any, claimed[[i]], elements[[i]], place)
    and_then(readings, fit_any, shape[["each"]], elements[[i]], place)
  }
  Reduce(fit_element, seq_along(elements), list(reading))
}
