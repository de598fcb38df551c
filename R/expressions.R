# The expressions in a report. They are data: only the format's own vocabulary is evaluated, and no method is called.

chain_types <- c("pairlist", "language", "...")
holder_types <- c("list", "expression", chain_types)
atomic_types <- c("logical", "integer", "double", "complex", "character", "raw")
sized_types <- c("NULL", atomic_types, holder_types)

unclassed <- function(x) {
  if (!is.object(x)) x else if (typeof(x) %in% sized_types) unclass(x) else stop("it is no vector")
}

raw_length <- function(x) {
  if (!is.object(x)) return(length(x))
  if (typeof(x) == "environment") return(length(ls(envir = x, all.names = TRUE, sorted = FALSE)))
  if (typeof(x) %in% sized_types) length(unclass(x)) else 1L
}

# A slot holds NULL as a special symbol.
null_slot <- as.name("\001NULL\001")

raw_attr <- function(x, which) {
  value <- attr(x, which, exact = TRUE)
  if (!identical(value, null_slot)) value
}

raw_extent <- function(x, axis, otherwise) {
  extents <- unclassed(raw_attr(x, "dim"))
  if (length(extents) >= axis) extents[[axis]] else otherwise
}

# As in C, a name that isn't there gives NULL, and so does a cell past the last.
# A lookup in an environment could run code.
raw_element <- function(x, i) {
  i <- unclassed(i)
  if (length(i) != 1L) stop("it is no index")
  if (is.character(i) && !i %in% unclassed(raw_attr(x, "names"))) return(NULL)
  if (is.numeric(i) && typeof(x) %in% chain_types && i > raw_length(x)) return(NULL)
  if (typeof(x) %in% sized_types) .subset2(x, i) else stop("it has no elements")
}

raw_elements <- function(x) {
  if (typeof(x) == "list" && !is.object(x)) x else as.vector(unclassed(x), "list")
}

# Sizes may exceed R's integers.
as_operand <- function(x) {
  if (is.integer(x)) as.double(unclassed(x)) else unclassed(x)
}

# Each word of the format, with its function and with what its arguments pass through first.
vocabulary <- local({
  words <- function(names, through = NULL) {
    sapply(names, function(name) list(call = get(name, baseenv()), through = through), simplify = FALSE)
  }
  own <- list(
    `[[` = raw_element,
    attr = raw_attr,
    length = raw_length,
    lengths = function(x) vapply(raw_elements(x), raw_length, 0),
    dim = function(x) raw_attr(x, "dim"),
    names = function(x) raw_attr(x, "names"),
    nrow = function(x) raw_extent(x, 1L, NULL),
    ncol = function(x) raw_extent(x, 2L, NULL),
    NROW = function(x) raw_extent(x, 1L, raw_length(x)),
    NCOL = function(x) raw_extent(x, 2L, 1L),
    is.matrix = function(x) raw_length(raw_attr(x, "dim")) == 2L,
    is.array = function(x) !is.null(raw_attr(x, "dim")),
    inherits = function(x, what) inherits(x, unclassed(what))
  )
  c(
    lapply(own, function(call) list(call = call)),
    words(c("(", "if", "&&", "||", "typeof", "is.null", "is.factor", "is.object", "isS4", "identical")),
    words(c("+", "-", "*", "sum"), as_operand),
    words(through = unclassed, c(
      "/", "^", "%/%", "%%", "==", "!=", "<", "<=", ">", ">=", "!", "&", "|", "%in%", "c", "nchar", "as.integer",
      "as.double", "as.logical", "as.character", "min", "max", "abs", "prod", "trunc", "floor", "ceiling", "sqrt",
      "isTRUE", "isFALSE", "is.na", "is.finite", "startsWith", "all"
    ))
  )
})

# The call with functions in place of their names, so that an argument can't stand in for one.
with_vocabulary <- function(code, text) {
  if (!is.call(code)) return(code)
  word <- if (is.name(code[[1L]])) vocabulary[[as.character(code[[1L]])]]
  if (is.null(word)) fail("`", text, "` uses `", deparse1(code[[1L]]), "`, which no report may; analyse the code again")
  operands <- lapply(as.list(code)[-1L], function(operand) {
    if (is.null(word$through) || is.atomic(operand)) return(with_vocabulary(operand, text))
    as.call(list(word$through, with_vocabulary(operand, text)))
  })
  as.call(c(word$call, operands))
}

read_expressions <- new.env()
max_read_expressions <- 20000L

# An expression, ready to evaluate, with the parameters and the data-dependent numbers that it names.
read_expression <- function(text) {
  known <- read_expressions$table
  found <- if (!is.null(known)) utils::gethash(known, text)
  if (!is.null(found)) return(found)
  code <- tryCatch(as_code(text), error = function(error) fail("`", text, "` isn't R code; analyse the code again"))
  variables <- all.vars(code)
  is_number <- grepl("^[.]n[0-9]+$", variables)
  found <- list(text = text, code = code, call = with_vocabulary(code, text), numbers = variables[is_number],
                params = variables[!is_number], holders = holders_in(code))
  if (is.null(known) || utils::numhash(known) > max_read_expressions) {
    known <- read_expressions$table <- utils::hashtab()
  }
  utils::sethash(known, text, found)
  found
}

# The value in a list of one, or NULL if R can't evaluate it on these arguments.
evaluate_expression <- function(expression, values) {
  if (is.numeric(expression$call)) return(list(expression$call))
  absent <- expression$params[!expression$params %in% names(values)]
  if (length(absent) > 0L) fail("`args` has no `", absent[[1L]], "`, which `", expression$text, "` needs")
  tryCatch(list(suppressWarnings(eval(expression$call, values, emptyenv()))), error = function(error) NULL)
}

evaluate_text <- function(text, values) {
  evaluate_expression(read_expression(text), values)
}

# NA unless it is one number or truth value.
evaluate_number <- function(expression, values) {
  value <- evaluate_expression(expression, values)[[1L]]
  is_number <- !is.object(value) && (is.numeric(value) || is.logical(value)) && length(value) == 1L
  if (is_number) as.double(value) else NA_real_
}

# A size speaks of `as.integer(x[[1]])` only where `x` is an atomic vector: of anything else, C reads NA.
evaluate_size <- function(expression, values) {
  is_atomic <- function(holder) is.atomic(evaluate_text(holder, values)[[1L]])
  size <- evaluate_number(expression, values)
  if (all(vapply(expression$holders, is_atomic, NA))) size else NA_real_
}

holders_in <- function(code) {
  if (!is.call(code)) return(NULL)
  part <- if (length(code) == 2L && startsWith(as.character(code[[1L]]), "as.")) code[[2L]]
  if (is.call(part) && identical(part[[1L]], quote(`[[`))) return(deparse1(part[[2L]], backtick = TRUE))
  unique(unlist(lapply(as.list(code)[-1L], holders_in)))
}

# The first of some conditions that isn't true, or NULL. Each may take the earlier ones for granted.
first_unmet <- function(conditions, args) {
  for (condition in conditions) {
    if (!isTRUE(evaluate_number(read_expression(condition), args) == 1)) return(condition)
  }
  NULL
}

# The arguments by their parameters' names. Those without a name go by position, as in a call.
named_arguments <- function(args, params) {
  if (!typeof(args) %in% c("list", "pairlist", "NULL")) fail("`args` must be a list of the routine's arguments")
  args <- raw_elements(args)
  given <- names(args) %||% character(length(args))
  unnamed <- which(!nzchar(given))
  if (length(unnamed) == 0L) return(args)
  params <- params %||% fail("name each element of `args` after its parameter, or give the routine itself")
  given[unnamed] <- setdiff(params, given)[seq_along(unnamed)]
  structure(args, names = given)[!is.na(given)]
}
