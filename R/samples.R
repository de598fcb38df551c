# Made-up arguments that follow a routine's contract.

edge_cases <- c("empty", "NA", "named", "matrix", "factor")

one_of <- function(choices) {
  choices[[sample.int(length(choices), 1L)]]
}

sample_vector <- function(type, size, strings = NULL) {
  numbers <- sample(c(0:4, 1:3), size, TRUE)
  switch(type,
    logical = numbers %% 2L == 1L,
    character = sample(c(strings, strings, "a", "b"), size, TRUE),
    as.vector(numbers, type)
  )
}

sample_of_type <- function(type, size, strings) {
  if (type %in% atomic_types) return(sample_vector(type, size, strings))
  items <- lapply(seq_len(size), function(i) sample_vector("double", one_of(1:3)))
  switch(type,
    list = items, expression = as.expression(items), pairlist = as.pairlist(items),
    language = as.call(c(quote(c), items)), symbol = quote(c), environment = new.env(parent = baseenv()),
    closure = as.function(c(formals(function(...) NULL), 1), baseenv()), builtin = c, special = quote,
    S4 = asS4(list()), NULL
  )
}

# `size` is shared by a call's arguments, since routines mostly want lengths that agree.
sample_argument <- function(usage, size, edge = "plain") {
  types <- unlist(usage[["types"]]) %||% if (is.null(usage[["parts"]])) c("double", "integer", "character") else "list"
  # Code that reads integers takes logical values too, but isn't meant for them.
  if (setequal(types, c("integer", "logical"))) types <- c(rep("integer", 7L), "logical")
  form <- if (edge == "matrix") "matrix" else usage[["form"]] %||% "vector"
  extents <- switch(form, scalar = 1L, matrix = c(size, one_of(c(size, 1:3))), array = c(size, 2L, 2L), size)
  if (edge == "empty") extents[[1L]] <- 0L
  value <- sample_of_type(one_of(types), prod(extents), unlist(usage[["strings"]]))
  if (!is.null(value) && is.vector(value)) value <- with_edge(value, edge)
  if (length(extents) > 1L && is.vector(value)) dim(value) <- extents
  if (edge == "empty") value else Reduce(function(value, part) with_part(value, part, size), usage[["parts"]], value)
}

with_edge <- function(value, edge) {
  if (edge == "NA" && !is.raw(value) && length(value) > 0L) value[[1L]] <- NA
  if (edge == "named") names(value) <- sprintf("v%d", seq_along(value))
  if (edge == "factor") factor(seq_along(value) %% 2L) else value
}

# A part is named by R code such as `x[["qr"]]` or `attr(x, "p")`. One that R refuses is left out.
with_part <- function(value, part, size) {
  code <- as_code(part[["name"]])
  if (!is.call(code) || !typeof(value) %in% setdiff(sized_types, "NULL")) return(value)
  step <- deparse1(code[[1L]])
  key <- if (length(code) == 3L) code[[3L]] else step
  made <- function(...) sample_argument(part, size)
  tryCatch(error = function(error) value, {
    if (step != "[[") {
      attr(value, key) <- if (key == "names") sample_vector("character", length(value)) else made()
    } else if (!is.atomic(value)) {
      if (is.atomic(key)) value[key] <- list(made()) else value[] <- lapply(value, made)
    }
    value
  })
}

max_repairs <- 60L

# Arguments that meet the requirements, or NULL. One that a requirement refuses is drawn again, in other sizes.
sample_arguments <- function(contract, edges, given) {
  usages <- structure(contract[["params"]], names = column(contract[["params"]], "name"))
  size <- one_of(1:4)
  args <- Map(sample_argument, usages, size, edges)
  args[names(given)] <- given
  for (repair in seq_len(max_repairs)) {
    unmet <- first_unmet(conditions_in(contract), args)
    if (is.null(unmet)) return(args)
    free <- setdiff(read_expression(unmet)$params, names(given))
    if (length(free) == 0L) break
    name <- one_of(free)
    usage <- usages[[name]]
    if (repair > max_repairs / 2L) usage[["form"]] <- one_of(list(usage[["form"]], "vector", "matrix"))
    args[name] <- list(sample_argument(usage, one_of(c(size, 1:6, repair)), edges[[match(name, names(usages))]]))
  }
  NULL
}

# Some plain calls, and then each edge case in each argument and in all at once.
sample_calls <- function(contract, given, count) {
  params <- column(contract[["params"]], "name")
  free <- setdiff(params, names(given))
  targets <- c(as.list(free), if (length(free) > 1L) list(free))
  plans <- c(
    rep(list(list(edge = "plain", at = free)), count),
    flatten(lapply(edge_cases, function(edge) lapply(targets, function(at) list(edge = edge, at = at))))
  )
  calls <- lapply(plans, function(plan) {
    args <- sample_arguments(contract, ifelse(params %in% plan$at, plan$edge, "plain"), given)
    case <- if (plan$edge == "plain") "plain" else paste(plan$edge, toString(plan$at))
    if (!is.null(args)) list(case = case, args = args)
  })
  unique(Filter(Negate(is.null), calls))
}
