# How a routine treats its parameters.

inferParamTypes <- function(routine) {
  as_param_types(contract_of(routine)[["params"]])
}

as_param_types <- function(usages) {
  structure(lapply(usages, as_param_type), names = column(usages, "name"), class = "RParamTypes")
}

as_param_type <- function(usage) {
  param <- list(
    name = usage[["name"]],
    types = as.character(usage[["types"]]),
    handling = usage[["handling"]] %||% NA_character_,
    coerced = isTRUE(usage[["coerced"]]),
    form = usage[["form"]] %||% NA_character_,
    strings = as.character(usage[["strings"]]),
    parts = as_param_types(usage[["parts"]]),
    direction = usage[["direction"]] %||% NA_character_,
    extent = as_code(usage[["extent"]])
  )
  structure(param, json = usage, class = "RParamType")
}

usages_of <- function(params) {
  lapply(unname(unclass(params)), attr, "json")
}

`[.RParamTypes` <- function(x, i) {
  if (missing(i)) return(x)
  params <- .subset(x, i)
  if (anyNA(names(params))) fail("the subscript names no parameter; there are ", toString(names(x)))
  structure(params, class = class(x))
}

format.RParamTypes <- function(x, ...) {
  checked(.Call(wrap__usage_lines, usages_of(x)))
}

print.RParamTypes <- function(x, ...) {
  print_lines(x, "<none>")
}

format.RParamType <- function(x, ...) {
  checked(.Call(wrap__usage_lines, list(attr(x, "json"))))
}

print.RParamType <- print.RParamTypes

as.data.frame.RParamTypes <- function(x, ...) {
  rows <- function(usage, param = usage[["name"]]) {
    row <- c(list(param = param), usage)
    c(list(row), flatten(lapply(usage[["parts"]], rows, param)))
  }
  usages <- flatten(lapply(usages_of(x), rows))
  data.frame(
    as_table(usages, param = NA_character_, name = NA_character_),
    types = joined_column(usages, "types"),
    as_table(usages, handling = NA_character_, coerced = FALSE, form = NA_character_),
    strings = joined_column(usages, "strings"),
    as_table(usages, direction = NA_character_, extent = NA_character_)
  )
}
