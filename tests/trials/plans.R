# Chooses the calls of a generated routine. A call is a row: the places of `x`, `y` and `k` in `argument_code`, one of
# `argument_links`, and which function sets state first, if any.

trials <- environment()
calls_tried <- 48L
calls_kept <- 12L

count_places <- length(trials$trial_objects) + seq_along(c(trials$trial_counts, trials$large_counts))
object_places <- setdiff(seq_along(trials$argument_code), count_places)
argument_types <- vapply(trials$argument_values, typeof, "")
is_matrix <- vapply(trials$argument_values, is.matrix, NA)
argument_types[argument_types == "double" & is_matrix] <- "matrix"

# Code that suggests a type for a parameter.
type_hints <- c(
  integer = "INTEGER\\(%1$s\\)|(IntegerVector|integers|<int>) %1$s",
  double = "REAL\\(%1$s\\)|(NumericVector|doubles|<double>|vec)[ &]+%1$s",
  matrix = "(Matrix|mat)[ &]+%1$s|isMatrix\\(%1$s",
  list = "VECTOR_ELT\\(%1$s|[Ll]ist %1$s", character = "STRING_ELT\\(%1$s|(CharacterVector|strings) %1$s",
  environment = "isEnvironment\\(%1$s", closure = "isFunction\\(%1$s|Function %1$s|CLOSXP",
  language = "isLanguage\\(%1$s"
)

# Most calls have the types that the code is written for, or they would pass its statements by.
plan_calls <- function(lines) {
  draw <- function(places) places[sample.int(length(places), calls_tried, TRUE)]
  objects <- function(param) {
    hinted <- names(Filter(function(hint) any(grepl(sprintf(hint, param), lines)), type_hints))
    suited <- lapply(draw(c(hinted, if (length(hinted) == 0L) c("integer", "double", "list"))), function(type) {
      trials$any_one(object_places[argument_types[object_places] == type])
    })
    ifelse(stats::runif(calls_tried) < 0.6, unlist(suited), draw(object_places))
  }
  large <- utils::tail(count_places, length(trials$large_counts))
  counts <- c(count_places[1:8], count_places, if (any(grepl("uint|unsigned|size_t", lines))) rep(large, 3L))
  cbind(x = objects("x"), y = objects("y"), k = draw(counts), link = draw(c(rep(1L, 10L), 2L, 2L, 2:6)),
        setter = draw(c(0L, 0L, 1L, 2L)))
}

# IR has its operands in clang's order, so where that matters it is another program than gcc's.
program_plan <- function(program) {
  has_siblings <- any(grepl("\\b(bump|take|mark)[(]", unlist(program$functions)))
  list(name = program$name, calls = program$calls, enough = calls_kept, forms = if (has_siblings) "source")
}

# The arguments of a call, as they were on entry.
call_arguments <- function(call) {
  args <- list2env(lapply(c(x = "x", y = "y", k = "k"), function(name) {
    unserialize(trials$argument_bytes[[call[[name]]]])
  }), parent = baseenv())
  eval(trials$argument_links[[call[["link"]]]], args)
  mget(c("x", "y", "k"), args)
}

call_text <- function(name, call, setter = NULL) {
  code <- vapply(trials$argument_code[call[c("x", "y", "k")]], deparse1, "")
  link <- trials$argument_links[[call[["link"]]]]
  if (is.null(link) && is.null(setter)) return(sprintf("%s(%s)", name, toString(code)))
  steps <- c(paste(c("x", "y", "k"), "<-", code), if (!is.null(link)) deparse1(link), setter, paste0(name, "(x, y, k)"))
  sprintf("{ %s }", paste(steps, collapse = "; "))
}
