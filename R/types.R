# RType objects, made from the shapes of a report.

sexp_types <- c(
  logical = "LGLSXP", integer = "INTSXP", double = "REALSXP", complex = "CPLXSXP", character = "STRSXP",
  raw = "RAWSXP", list = "VECSXP", expression = "EXPRSXP", `NULL` = "NILSXP", symbol = "SYMSXP",
  pairlist = "LISTSXP", language = "LANGSXP", closure = "CLOSXP", builtin = "BUILTINSXP", special = "SPECIALSXP",
  environment = "ENVSXP", promise = "PROMSXP", char = "CHARSXP", externalptr = "EXTPTRSXP", weakref = "WEAKREFSXP",
  bytecode = "BCODESXP", S4 = "S4SXP", object = "OBJSXP", `...` = "DOTSXP"
)

type_classes <- c(
  logical = "RVector", integer = "RVector", double = "RVector", complex = "RVector", character = "RVector",
  raw = "RVector", list = "RVector", expression = "RVector", `NULL` = "RNULL", symbol = "RSymbol",
  pairlist = "RPairlist", language = "RCall", closure = "RFunction", builtin = "RFunction", special = "RFunction",
  environment = "REnvironment", externalptr = "RExternalPtr", S4 = "S4Instance"
)

# The shapes stay with the type, since printing and writing start from them.
as_type <- function(shapes) {
  if (length(shapes) == 1L) return(shape_type(shapes[[1L]]))
  alternatives <- lapply(shapes, shape_type)
  type <- list(type = unique(column(alternatives, "type")), alternatives = alternatives)
  structure(type, class = c(if (length(shapes) == 0L) "RNever" else "RUnion", "RType"), shapes = shapes)
}

shape_type <- function(shape) {
  classes <- shape_classes(shape)
  type <- list(
    type = unname(sexp_types[shape[["type"]] %||% NA_character_]),
    length = as_code(shape[["length"]]),
    condition = as_code(shape[["when"]], TRUE)
  )
  # Most shapes have no other key, and are made faster for skipping the rest.
  if (!all(names(shape) %in% c("type", "length", "when", "closed"))) {
    type <- c(type, origin_fields(shape), content_fields(shape), attribute_fields(shape, classes))
  }
  attributes(type) <- list(names = names(type), class = c(classes, "RType"), shapes = list(shape))
  type
}

as_code <- function(text, missing = NA_integer_) {
  if (is.null(text)) missing else parse(text = text, keep.source = FALSE, encoding = "UTF-8")[[1L]]
}

shape_classes <- function(shape) {
  if (!is.null(shape[["is"]])) return("RParameter")
  kind <- if (!is.null(shape[["type"]])) type_classes[shape[["type"]]]
  if (!is.null(shape[["typeOf"]]) && is.null(kind)) kind <- c("RTypeOf", if (!is.null(shape[["length"]])) "RVector")
  kind <- unique(c(if (isTRUE(shape[["s4"]])) "S4Instance", kind))
  if (is.null(kind)) return("RUnknown")
  c(vector_classes(shape), kind[!is.na(kind)])
}

vector_classes <- function(shape) {
  rank <- length(shape[["dim"]])
  class <- unlist(shape[["class"]])
  scalar <- rank == 0L && identical(shape[["length"]], "1") && any(shape[["type"]] == atomic_types)
  holds <- c(any(class == "data.frame"), any(class == "factor"), rank == 2L, rank > 0L, scalar)
  c("RDataFrame", "RFactor", "RMatrix", "RArray", "RScalar")[holds]
}

# Where the value comes from, or why that is unknown.
origin_fields <- function(shape) {
  fields <- list()
  fields$source <- as_code(shape[["is"]] %||% shape[["typeOf"]], NULL)
  fields$pointer <- shape[["pointer"]]
  unknown <- shape[["unknown"]]
  if (!is.null(unknown)) {
    place <- c(unknown[["file"]], unknown[["line"]]) %||% unknown[["function"]] %||% NA_character_
    fields <- c(fields, unknown, list(place = if (anyNA(place)) place else paste(place, collapse = ":")))
  }
  fields
}

content_fields <- function(shape) {
  fields <- list()
  fields$elNames <- as_strings(shape[["names"]])
  if (!is.null(shape[["elements"]])) {
    fields$els <- lapply(shape[["elements"]], as_type)
    if (length(fields$elNames) == length(fields$els)) names(fields$els) <- fields$elNames
  }
  if (!is.null(shape[["each"]])) fields$each <- as_type(shape[["each"]])
  fields$strings <- as_strings(shape[["strings"]])
  if (!is.null(shape[["bounds"]])) fields$bounds <- lapply(shape[["bounds"]], lapply, as_code)
  fields
}

attribute_fields <- function(shape, classes) {
  fields <- list()
  if (!is.null(shape[["dim"]])) {
    fields$dims <- lapply(shape[["dim"]], as_code)
    if (length(fields$dims) == 2L) names(fields$dims) <- c("nrow", "ncol")
  }
  fields$className <- as_strings(shape[["class"]])
  if (!is.null(shape[["attributes"]])) {
    fields$attributes <- lapply(shape[["attributes"]], as_type)
    if ("S4Instance" %in% classes) fields$slots <- fields$attributes
    if ("RFactor" %in% classes) fields$levels <- fields$attributes[["levels"]][["strings"]]
  }
  copies <- shape[["copies"]]
  if (!is.null(copies)) fields$copies <- list(from = as_code(copies[["from"]]), except = as_strings(copies[["except"]]))
  fields
}

format.RType <- function(x, ...) {
  checked(.Call(wrap__type_notation, attr(x, "shapes")))
}

as.character.RType <- format.RType

print.RType <- function(x, ...) {
  writeLines(checked(.Call(wrap__type_lines, attr(x, "shapes"))))
  invisible(x)
}
