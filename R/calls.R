# Side questions, answered from the call graph of a module or a report.

# The functions that `x` reaches, nearest first, and the keys of its own routines among them.
graph_of <- function(x) {
  key <- function(signature) signature[["function"]] %||% signature[["symbol"]] %||% signature[["name"]]
  graph <- if (inherits(x, "SextantRoutine")) {
    checked(.Call(wrap__module_graph, x$pointer, x$name))
  } else if (inherits(x, "SextantModule")) {
    checked(.Call(wrap__module_graph, .subset2(x, "pointer"), names(x)))
  } else if (inherits(x, "SextantSignature")) {
    list(functions = attr(x, "functions"), roots = key(x))
  } else if (inherits(x, "SextantReport")) {
    list(functions = header(x, "functions"), roots = vapply(x, key, "", USE.NAMES = FALSE))
  } else {
    refuse_unloaded()
  }
  if (is.null(graph$functions)) fail("`x` holds no call graph; take a routine out of its report with `$` or `[[`")
  reached <- checked(.Call(wrap__reach, graph$functions, graph$roots))
  list(functions = graph$functions[reached], roots = graph$roots)
}

edges <- function(functions, kind) {
  callees <- lapply(functions, `[[`, kind)
  data.frame(
    caller = rep(as.character(names(functions)), lengths(callees)),
    callee = as.character(unlist(callees)),
    direct = rep(kind == "calls", sum(lengths(callees)))
  )
}

callGraph <- function(x) {
  functions <- graph_of(x)$functions
  graph <- rbind(edges(functions, "calls"), edges(functions, "refers"))
  graph$defined <- graph$callee %in% names(functions)
  graph
}

# The functions to ask about: the routines alone, or all that they reach.
functions_of <- function(x, recursive) {
  graph <- graph_of(x)
  if (check_flag(recursive, "recursive")) graph$functions else graph$functions[names(graph$functions) %in% graph$roots]
}

getCalledRoutines <- function(x, recursive = FALSE) {
  unique(edges(functions_of(x, recursive), "calls")$callee)
}

getRErrorMessages <- function(x, recursive = TRUE, places = FALSE) {
  functions <- functions_of(x, recursive)
  placed <- function(node, name) lapply(node[["errors"]], c, `function` = name, file = node[["file"]])
  errors <- flatten(Map(placed, functions, names(functions)))
  if (!check_flag(places, "places")) return(unique(column(errors, "message")))
  as_table(errors, message = NA_character_, `function` = NA_character_, file = NA_character_, line = NA_integer_)
}
