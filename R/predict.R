# The shapes that a type comes to for given arguments.

# The shape of an argument is followed this deep, and element by element up to this length.
max_described_depth <- 4L
max_described_elements <- 32L

predict.RType <- function(object, args = list(), ...) {
  claim <- claim_of(object)
  args <- named_arguments(args, if (!is_fully_named(args)) claim$params())
  as_type(concrete_shapes(claim$shapes, args))
}

predict.SextantSignature <- function(object, args = list(), ...) {
  contract <- contract_of(object)
  args <- named_arguments(args, column(contract[["params"]], "name"))
  check_requirements(object[["name"]], conditions_in(contract), args)
  predict(compReturnType(object), args)
}

predict.SextantRoutine <- predict.SextantSignature

concrete_shapes <- function(shapes, args) {
  shapes <- lapply(shapes, function(shape) if (may_hold(shape[["when"]], args)) concrete_shape(shape, args))
  unique(shapes[!vapply(shapes, is.null, NA)])
}

may_hold <- function(condition, args) {
  is.null(condition) || length(read_expression(condition)$numbers) > 0L || is.null(first_unmet(condition, args))
}

# NULL if no result can have this shape.
concrete_shape <- function(shape, args) {
  if (!is.null(shape[["is"]])) {
    source <- evaluate_text(shape[["is"]], args)
    return(if (!is.null(source)) shape_of_value(source[[1L]]))
  }
  if (!is.null(shape[["typeOf"]])) {
    source <- evaluate_text(shape[["typeOf"]], args)
    if (is.null(source)) return(NULL)
    shape[["type"]] <- typeof(source[[1L]])
  }
  shape <- with_concrete_parts(with_concrete_sizes(shape, args), args)
  if (any(grepl("^-[0-9]+$", unlist(c(shape[["length"]], shape[["dim"]]))))) return(NULL)
  shape <- with_copied_attributes(shape, args)
  shape[!names(shape) %in% c("when", "typeOf", "copies", "mayCopy")]
}

with_concrete_sizes <- function(shape, args) {
  shape[["length"]] <- concrete_size(shape[["length"]], args)
  if (!is.null(shape[["dim"]])) shape[["dim"]] <- lapply(shape[["dim"]], concrete_size, args)
  if (!is.null(shape[["bounds"]])) shape[["bounds"]] <- lapply(shape[["bounds"]], lapply, concrete_size, args)
  shape
}

with_concrete_parts <- function(shape, args) {
  for (key in intersect(c("attributes", "elements"), names(shape))) {
    shape[[key]] <- lapply(shape[[key]], concrete_shapes, args)
  }
  # The elements of an empty list are described by nothing.
  each <- concrete_shapes(shape[["each"]], args)
  shape[["each"]] <- if (length(each) > 0L) each
  shape
}

# A number, or an expression over the data-dependent numbers alone, or NULL.
concrete_size <- function(text, args) {
  if (is.null(text)) return(NULL)
  fold <- function(code) {
    if (is.call(code) && any(all.vars(code) %in% read_expression(text)$numbers)) {
      return(as.call(c(code[[1L]], lapply(as.list(code)[-1L], fold))))
    }
    expression <- read_expression(deparse1(code, backtick = TRUE))
    if (length(expression$numbers) > 0L || is.atomic(code)) code else evaluate_size(expression, args)
  }
  folded <- fold(read_expression(text)$code)
  if (is.numeric(folded)) return(if (is.finite(folded)) as_literal(folded))
  text <- deparse1(folded)
  if (!grepl("NA", text, fixed = TRUE)) text
}

with_copied_attributes <- function(shape, args) {
  source <- if (!is.null(shape[["copies"]])) evaluate_text(shape[["copies"]][["from"]], args)
  if (is.null(source)) return(shape)
  with_attributes_of(shape, source[[1L]], copied_attributes(shape, source[[1L]]), max_described_depth)
}

with_attributes_of <- function(shape, x, names, depth) {
  for (name in names) {
    value <- raw_attr(x, name)
    is_short_text <- is.character(value) && raw_length(value) <= max_described_elements
    strings <- if (is_short_text) lapply(as.vector(unclass(value)), function(text) if (!is.na(text)) text)
    if (name == "dim") {
      shape[["dim"]] <- as.list(as_literal(unclassed(value)))
    } else if (name %in% c("names", "class") && length(strings) > 0L) {
      shape[[name]] <- strings
    } else {
      part <- shape_of_value(value, depth - 1L)
      part[["strings"]] <- strings
      shape[["attributes"]] <- c(shape[["attributes"]], structure(list(list(part)), names = name))
    }
  }
  shape
}

shape_of_value <- function(x, depth = max_described_depth) {
  shape <- list(type = typeof(x))
  if (is.null(x)) return(shape)
  if (typeof(x) %in% sized_types) shape[["length"]] <- as_literal(raw_length(x))
  if (depth == 0L) return(shape)
  shape <- c(with_attributes_of(shape, x, attribute_names(x), depth), closed = TRUE)
  if (typeof(x) %in% holder_types && raw_length(x) <= max_described_elements) {
    shape[["elements"]] <- lapply(unname(raw_elements(x)), function(part) list(shape_of_value(part, depth - 1L)))
  }
  shape
}
