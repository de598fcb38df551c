# Reads the grammars in the folder `rules`, and derives code from them.
#
# A rule is a name and a colon, and then one alternative on each indented line. Rules of one name add up.
#
#   3* ...           is chosen three times as often
#   ... ;; ...       two statements
#   head => ...      a block that holds the rest of the line. `=else>` or `=catch>` starts its second part
#   $name            is derived once in each alternative, from a rule or by a function in `scope$terminals`
#   $name2           is another one
#   $Name            is derived once for the whole statement that the generator asked for
#   @name            a global variable or a function that belongs to this routine
#   `needs test`     the statement is undefined unless this holds, which only the build that runs tests
#   `if test`        the same, but mostly the code itself tests it too
#   `watch number`   the statement may change this, so it is worth showing in the result
#   `makes a TYPE`   this variable now probably has that type
#   `is rule`        what is declared with this type is one more alternative of that rule
#
# A line that ends in a backslash goes on in the next.

trials <- environment()

read_rules <- function(...) {
  lines <- unlist(lapply(file.path("rules", paste0(c(...), ".txt")), readLines))
  lines <- strsplit(gsub("\\\\\n *", "", paste(lines, collapse = "\n")), "\n", fixed = TRUE)[[1L]]
  lines <- grep("^ *(#|$)", lines, value = TRUE, invert = TRUE)
  is_name <- !startsWith(lines, " ")
  owners <- sub(":$", "", lines[is_name])[cumsum(is_name)][!is_name]
  lines <- trimws(lines[!is_name])
  weights <- as.integer(ifelse(grepl("^[0-9]+[*] ", lines), sub("[*].*", "", lines), "1"))
  split(rep(sub("^[0-9]+[*] ", "", lines), weights), rep(owners, weights))
}

hole_pattern <- "[$][A-Za-z_]+[0-9]?"

rule_name <- function(hole) tolower(gsub("[$0-9]", "", hole))

# What a hole stands for. `bound` has the holes of its alternative, and `shared` those of the whole derivation.
hole_value <- function(hole, scope, bound, shared) {
  known <- if (grepl("^[$][A-Z]", hole)) shared else bound
  if (is.null(known[[hole]])) known[[hole]] <- derive_text(scope, rule_name(hole), shared)
  known[[hole]]
}

# The `text` with its holes filled, and the `notes` of it and of all that is in it, inner ones first.
filled <- function(text, scope, bound, shared) {
  notes <- character()
  if (grepl("$", text, fixed = TRUE)) {
    places <- gregexpr(hole_pattern, text)
    values <- lapply(regmatches(text, places)[[1L]], hole_value, scope, bound, shared)
    regmatches(text, places) <- list(vapply(values, `[[`, "", "text"))
    notes <- unlist(lapply(values, `[[`, "notes"))
  }
  parts <- strsplit(gsub("@", paste0(scope$name, "_"), text, fixed = TRUE), "`", fixed = TRUE)[[1L]]
  list(text = trimws(parts[[1L]]), notes = unique(c(notes, parts[seq_along(parts) %% 2L == 0L])))
}

derive_text <- function(scope, rule, shared = new.env()) {
  if (!is.null(scope$rules[[rule]])) return(filled(trials$any_one(scope$rules[[rule]]), scope, new.env(), shared))
  if (is.null(scope$terminals[[rule]])) stop("there is no rule `", rule, "`")
  list(text = scope$terminals[[rule]](scope))
}

notes_of <- function(derived, kind) {
  notes <- as.character(derived$notes)
  substring(notes[startsWith(notes, paste0(kind, " "))], nchar(kind) + 2L)
}

needs_mark <- " // needs: "

with_needs <- function(derived) {
  needs <- c(notes_of(derived, "if"), notes_of(derived, "needs"))
  if (length(needs) == 0L) derived$text else paste0(derived$text, needs_mark, paste(needs, collapse = " && "))
}

# Acts on the notes of a line. `as_statement` makes its text into a statement.
noted_statement <- function(derived, scope, as_statement = identity) {
  scope$watched <- c(scope$watched, notes_of(derived, "watch"))
  for (made in strsplit(notes_of(derived, "makes"), " ", fixed = TRUE)) {
    scope$kinds[[made[[1L]]]] <- made[[2L]]
    scope$last <- made[[1L]]
  }
  statement <- list(as_statement(with_needs(derived)))
  tests <- notes_of(derived, "if")
  if (length(tests) == 0L || trials$chance(0.15)) return(statement)
  list(trials$block(sprintf("if (%s)", paste(tests, collapse = " && ")), statement))
}

derive_sequence <- function(text, scope, bound, shared) {
  rest <- function(text) derive_sequence(text, scope, bound, shared)
  cut <- regmatches(text, regexpr(" (;;|=>) ", text), invert = NA)[[1L]]
  if (length(cut) == 1L) {
    rule <- if (grepl("^[$][a-z_]+[0-9]?$", text)) rule_name(text)
    if (!is.null(rule)) return(derive(scope, rule, shared))
    return(noted_statement(filled(text, scope, bound, shared), scope))
  }
  if (cut[[2L]] == " ;; ") return(c(rest(cut[[1L]]), rest(cut[[3L]])))
  noted_statement(filled(cut[[1L]], scope, bound, shared), scope, function(head) {
    parts <- lapply(strsplit(cut[[3L]], " =(else|catch)> ")[[1L]], rest)
    trials$block(head, parts[[1L]], if (length(parts) > 1L) parts[[2L]])
  })
}

# A list of statements.
derive <- function(scope, rule, shared = new.env()) {
  if (is.null(scope$rules[[rule]])) return(scope$terminals[[rule]](scope))
  derive_sequence(trials$any_one(scope$rules[[rule]]), scope, new.env(), shared)
}
