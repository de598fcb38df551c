# JSON arrays and objects, which arrive as lists, as R's vectors and data frames.

# null becomes NA.
as_strings <- function(array) {
  if (!is.null(array)) vapply(array, function(item) item %||% NA_character_, "")
}

# One key of each record, with `missing` where it is absent.
column <- function(records, key, missing = NA_character_) {
  vapply(records, function(record) as.vector(record[[key]] %||% missing, typeof(missing)), missing, USE.NAMES = FALSE)
}

# An array of strings in each record, as one string.
joined_column <- function(records, key, separator = ", ") {
  join <- function(items) if (length(items) == 0L) NA_character_ else paste(items, collapse = separator)
  vapply(records, function(record) join(record[[key]]), "", USE.NAMES = FALSE)
}

# The arguments name the columns, and give the NA of each one's type.
as_table <- function(records, ...) {
  missing <- list(...)
  list2DF(Map(function(key, missing) column(records, key, missing), names(missing), missing))
}

# One list of the items in a list of lists.
flatten <- function(lists) {
  as.list(unlist(lists, recursive = FALSE, use.names = FALSE))
}
