# Makes a program smaller while a claim about it stays wrong.

trials <- environment()

is_declaration <- function(statement) is.character(statement) && startsWith(statement, "int ")

# Each way to drop one statement, to put a block's contents in its place, or to keep just a half or one statement.
smaller_bodies <- function(body) {
  variants <- lapply(seq_along(body), function(i) {
    statement <- body[[i]]
    if (is_declaration(statement)) return(NULL)
    replacements <- list(list())
    if (is.list(statement)) {
      within <- function(part) {
        lapply(smaller_bodies(statement[[part]]), function(new) list(replace(statement, part, list(new))))
      }
      contents <- if (startsWith(statement$head, "if")) Filter(length, statement[c("body", "otherwise")])
      if (startsWith(statement$head, "switch")) {
        contents <- lapply(statement$body, function(arm) setdiff(arm$body, "break;"))
      }
      replacements <- c(replacements, unname(contents), within("body"), within("otherwise"))
    }
    lapply(replacements, function(new) append(body[-i], new, i - 1L))
  })
  variants <- do.call(c, variants)
  if (length(body) < 3L || any(vapply(body, is_declaration, NA))) return(variants)
  c(variants, unname(split(body, seq_along(body) > length(body) / 2)), lapply(body, list))
}

renamed <- function(program, name) {
  old <- program$name
  program <- rapply(program, function(text) gsub(old, name, text, fixed = TRUE), "character", how = "replace")
  names(program$functions) <- sub(old, name, names(program$functions), fixed = TRUE)
  program
}

smaller_programs <- function(program) {
  variants <- do.call(c, lapply(names(program$functions), function(name) {
    lapply(smaller_bodies(program$functions[[name]]$body), function(body) {
      program$functions[[name]]$body <- body
      program
    })
  }))
  sizes <- vapply(variants, program_size, 0)
  variants[order(sizes)[sort(sizes) < program_size(program)]]
}

program_size <- function(program) {
  sum(nchar(trials$languages[[program$language]]$program_lines(program, FALSE)))
}

# The smallest variant that is still wrong. `find_wrong` takes programs, and gives the first wrong one or NULL.
shrink <- function(program, find_wrong) {
  repeat {
    variants <- smaller_programs(program)
    smaller <- if (length(variants) > 0L) find_wrong(Map(renamed, variants, sprintf("variant_%d", seq_along(variants))))
    if (is.null(smaller)) return(program)
    program <- renamed(smaller, program$name)
  }
}
