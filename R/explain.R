explain <- function(x, ...) {
  UseMethod("explain")
}

explain.default <- function(x, ...) {
  fail("explain() takes a routine of a module, such as compileIR(path)$name, or the whole of its compReturnType()")
}

explain.RType <- function(x, ...) {
  explain(attr(x, "routine"))
}

explain.SextantRoutine <- function(x, ...) {
  steps <- checked(.Call(wrap__explain_routine, x$pointer, x$name))
  writeLines(c(paste(x$name, "->", format(compReturnType(x))), checked(.Call(wrap__explanation_lines, steps))))
  table <- as_table(
    steps,
    depth = NA_integer_, text = NA_character_, `function` = NA_character_, file = NA_character_, line = NA_integer_,
    source = NA_character_
  )
  table$cases <- vapply(steps, function(step) toString(step[["cases"]]), "")
  table$constants <- vapply(steps, function(step) toString(lapply(step[["constants"]], paste, collapse = " = ")), "")
  invisible(table)
}
