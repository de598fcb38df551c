# Which inputs decide each loop, branch and indirect call.

influentialInputs <- function(x, ...) {
  if (is.character(x)) {
    x <- compileIR(check_string(x, "x"), ...)
  } else if (...length() > 0L) {
    fail("further arguments are for compiling a path, but `x` is loaded already")
  }
  chosen <- module_choice(x) %||%
    fail("`x` must be a module, one routine of a module, or the path of a file or a package")
  report <- run_job(.Call(wrap__start_inputs, chosen$pointer, chosen$names))[[1L]]
  # Loading has warned of the other problems.
  own <- Filter(function(problem) problem$kind %in% c("cut-short", "routine-failed", "no-routines"), report$problems)
  messages <- column(own, "message")
  if (report$status == "failed") fail(paste(messages, collapse = "\n"))
  for (message in messages) warning(message, call. = FALSE)
  tables <- lapply(if (length(report$routines) > 0L) report$routines else list(list()), inputs_table)
  table <- list2DF(do.call(Map, c(list(c), tables)))
  class(table) <- c("SextantInputs", class(table))
  table
}

# The columns for one routine, with a row for each input of each decision.
inputs_table <- function(routine) {
  decisions <- routine[["decisions"]]
  # A decision that no input bears on still gets a row.
  used <- lapply(decisions, function(decision) as.integer(unlist(decision[["inputs"]]) %||% NA))
  rows <- rep(seq_along(used), lengths(used))
  trips <- lapply(decisions, `[[`, "trips")
  targets <- vapply(decisions, function(decision) toString(decision[["targets"]]), "")
  of_decision <- function(key, ...) column(decisions, key, ...)[rows]
  of_input <- function(key, ...) column(routine[["inputs"]], key, ...)[as.integer(unlist(used)) + 1L]
  of_trips <- function(key, ...) column(trips, key, ...)[rows]
  list(
    routine = rep(as.character(routine[["writtenAs"]] %||% routine[["name"]]), length(rows)),
    decision = rows, kind = of_decision("kind"),
    `function` = of_decision("function"), file = of_decision("file"), line = of_decision("line", NA_integer_),
    input = of_input("name"), source = of_input("source"), inputFile = of_input("file"),
    inputLine = of_input("line", NA_integer_), reason = of_input("reason"),
    trips = of_trips("count"), exact = of_trips("exact", NA), over = of_trips("over"), provided = of_trips("provided"),
    targets = replace(targets, !nzchar(targets), NA)[rows]
  )
}

print.SextantInputs <- function(x, ...) {
  rows <- as.data.frame(x)
  if (!all(names(inputs_table(list())) %in% names(rows))) {
    print(rows, ...)
  } else if (nrow(rows) == 0L) {
    writeLines("<no loops, branches or indirect calls>")
  } else {
    for (routine in split(rows, factor(rows$routine, unique(rows$routine)))) writeLines(decision_lines(routine))
  }
  invisible(x)
}

# One routine's name, a line for each of its decisions, and the reasons for its unknowns.
decision_lines <- function(rows) {
  where_known <- function(value, ...) ifelse(is.na(value), "", paste0(...))
  is_unknown <- !is.na(rows$reason)
  line <- replace(rows$inputLine, is_unknown | rows$source %in% "parameter", NA)
  named <- paste0(ifelse(is_unknown, "unknown ", ""), rows$input, where_known(line, " (line ", line, ")"))
  named[is.na(rows$input)] <- "no input"
  inputs <- tapply(named, factor(rows$decision, unique(rows$decision)), toString)
  each <- rows[!duplicated(rows$decision), ]
  places <- ifelse(is.na(each$line), each[["function"]], paste0(each$file, ":", each$line))
  trips <- where_known(
    each$trips, "; runs ", ifelse(each$exact, "", "at most "), each$trips, " times",
    where_known(each$provided, " if ", each$provided), ifelse(each$over == "variables", ", in C variables", "")
  )
  targets <- where_known(each$targets, "; may call ", each$targets)
  c(
    rows$routine[[1L]],
    paste0("  ", format(places), "  ", format(each$kind), "  ", inputs, trips, targets),
    sprintf("  unknown: %s", unique(rows$reason[is_unknown]))
  )
}
