# Holds what a call did to its arguments and to the random number generator against a routine's effects.

trials <- environment()

address_of <- function(x) format.default(.Internal(address(x)))

# The objects directly inside one, by the code that selects each from `%s`.
parts_of <- function(x) {
  elements <- switch(typeof(x),
    environment = as.list.environment(x, all.names = TRUE, sorted = TRUE),
    closure = list(formals(x), body(x)),
    list = , expression = , pairlist = , language = trials$internal$raw_elements(x)
  )
  keys <- if (is.environment(x)) dQuote(names(elements), FALSE) else seq_along(elements)
  attributes <- sapply(sort(as.character(trials$internal$attribute_names(x))), trials$internal$raw_attr, x = x,
                       simplify = FALSE)
  structure(c(list(), elements, attributes),
            names = c(sprintf("%%s[[%s]]", keys), sprintf("attr(%%s, \"%s\")", names(attributes))))
}

# An argument may be a function with an empty symbol among its formals, which no variable can hold.
is_constant <- function(parts, i) is.null(parts[[i]]) || is.symbol(parts[[i]])

addresses_in <- function(parts) {
  unlist(lapply(seq_along(parts), function(i) {
    if (!is_constant(parts, i)) c(address_of(parts[[i]]), addresses_in(parts_of(parts[[i]])))
  }))
}

# What an object is by itself, without the objects inside it.
own_state <- function(x, parts) {
  constants <- lapply(seq_along(parts), function(i) if (is_constant(parts, i)) parts[i])
  list(typeof(x), isS4(x), names(parts), constants, if (is.atomic(x)) as.vector(unclass(x)))
}

# The code for the first part that has changed, leaving out those at some addresses, or NULL.
changed_part <- function(before, after, code, listed) {
  if (address_of(before) %in% listed) return(NULL)
  old <- parts_of(before)
  new <- parts_of(after)
  if (!identical(own_state(before, old), own_state(after, new))) return(code)
  for (i in seq_along(old)) {
    found <- if (!is_constant(old, i)) changed_part(old[[i]], new[[i]], sprintf(names(old)[[i]], code), listed)
    if (!is.null(found)) return(found)
  }
  NULL
}

# The object that a report lists, in a list. Where that isn't one object that the arguments hold, as with `x[[i]]` or
# the names of a pairlist, it is the one around it.
listed_object <- function(code, args) {
  if (is.name(code)) return(args[as.character(code)])
  around <- listed_object(code[[2L]], args)
  found <- if (all(all.vars(code) %in% names(args))) trials$internal$evaluate_text(deparse1(code), args)
  is_held <- !is.null(found) && !is_constant(found, 1L) && address_of(found[[1L]]) %in% addresses_in(around)
  if (is_held) found else around
}

# NULL if a call that returned did no more than the effects allow, and else what it did.
effect_fault <- function(claim, result, args) {
  if (result$draws && isFALSE(claim$uses_rng)) return("it uses the RNG")
  if (is.null(result$after)) return(NULL)
  listed <- addresses_in(do.call(c, lapply(claim$changes, function(text) listed_object(str2lang(text), args))))
  changed <- unlist(Map(changed_part, args, lapply(result$after, unserialize), names(args), list(listed)))
  if (length(changed) > 0L) paste0("it changes `", changed[[1L]], "`, which isn't listed")
}
