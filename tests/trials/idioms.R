# Builds correct C routines at random from the idioms of protection in idioms.txt.
#
# A routine is a list of lines, with its helpers first. A line has a `role` ("code", "protect" or "unprotect") and a
# `depth` of blocks. Each PROTECT has an `id`, and each UNPROTECT lists those that it ends, so counts can be mended.

trials <- environment()

# What `given` holds, for vectors of some length.
idiom_input <- function(n, flags) {
  reals <- seq_len(n) + 0.5
  twice <- eval(str2lang("function(x) x * 2"), baseenv())
  list(flags, reals, seq_len(n) * 2L, paste0("w", seq_len(n)), as.list(reals), twice,
       list2env(list(v = reals / 4), parent = baseenv()), data.frame(reals))
}
given_objects <- c(reals = 1L, ints = 2L, strings = 3L, list = 4L, env = 6L)

idiom_preamble <- c(sprintf("#include <%s>", c("stdio.h", "string.h", "R.h", "Rinternals.h")), "static double total;")

read_idioms <- function() {
  lines <- grep("^#", readLines(file.path(trials$trials_folder, "idioms.txt")), value = TRUE, invert = TRUE)
  unname(split(lines[nzchar(lines)], cumsum(!nzchar(lines))[nzchar(lines)]))
}

any_of <- function(x, ...) x[[sample.int(length(x), 1L, ...)]]

# The state of a function that is being written. `stack` has the ids that are protected and not counted.
new_function <- function(routine, head) {
  counter <- if (grepl("int *nprotect", head, fixed = TRUE)) "lent" else any_of(c("own", "none"))
  list2env(list(routine = routine, counter = counter, lines = list(), stack = integer(), loose = integer(),
                blocks = list(), pool = character(), nesting = 0L))
}

next_number <- function(f) f$routine$count <- f$routine$count + 1L

emit <- function(f, role, ...) f$lines[[length(f$lines) + 1L]] <- list(role = role, depth = length(f$blocks), ...)

can_count <- function(f) {
  f$counter != "none" && length(f$stack) == 0L && !any(vapply(f$blocks, function(block) block$is_loop, NA))
}

# The newest variables are the likeliest.
variable_of <- function(f, kind) {
  own <- f$pool[names(f$pool) == kind | (kind == "any" & names(f$pool) != "env")]
  all <- c(sprintf("VECTOR_ELT(given, %d)", given_objects[[if (kind == "any") "reals" else kind]]), own)
  any_of(all, prob = seq_along(all)^2)
}

# An idiom takes its variables before it starts, or it might read one of its own that isn't filled yet.
choose_variables <- function(f, lines, names) {
  keys <- unlist(regmatches(lines, gregexpr("(?<=[$])\\w+", lines, perl = TRUE)))
  for (kind in intersect(keys, c(names(given_objects), "any"))) names[[kind]] <- variable_of(f, kind)
}

idiom_tests <- c(sprintf("%sLOGICAL(VECTOR_ELT(given, 0))[%d]", c("", "", "!"), 0:2), "n > 2", "n % 2 == 0")

# A line with its $names filled in. `names` holds those that the idiom has chosen so far.
fill_names <- function(f, line, names) {
  places <- gregexpr("[$]\\w+(:[a-z]+)?", line)
  regmatches(line, places) <- list(vapply(regmatches(line, places)[[1L]], function(mark) {
    parts <- strsplit(substring(mark, 2L), ":", fixed = TRUE)[[1L]]
    key <- parts[[1L]]
    if (is.null(names[[key]])) {
      names[[key]] <- if (key == "test") any_of(idiom_tests) else paste0(key, next_number(f), if (key == "f") "_@")
    }
    if (length(parts) == 2L) f$pool <- c(f$pool, structure(names[[key]], names = parts[[2L]]))
    names[[key]]
  }, ""))
  line
}

# `renew` and `pushed` stand for an earlier PROTECT, so that one count serves both.
protection_id <- function(f, verb, variable) {
  id <- switch(verb, renew = , pushed = f$routine$renewable, next_number(f))
  if (verb == "push" || (verb == "temp" && variable %in% f$pool)) f$routine$renewable <- id
  if (verb %in% c("push", "renew")) f$loose <- c(f$loose, id)
  id
}

protect <- function(f, verb, code) {
  sides <- regmatches(code, regexec("^(SEXP )?([^=]*[^= ])(?: = (.*))?$", code, perl = TRUE))[[1L]]
  is_counted <- verb == "count" || (verb == "hold" && can_count(f))
  id <- protection_id(f, verb, sides[[3L]])
  if (!is_counted && verb != "re") f$stack <- union(f$stack, id)
  if (verb == "pushed") return(emit(f, "code", text = paste0(code, ";")))
  emit(f, "protect", id = id, verb = verb, type = sides[[2L]], variable = sides[[3L]], value = sides[[4L]],
       counter = if (is_counted) f$counter, form = sample.int(3L, 1L))
}

unprotect <- function(f, ids, counter = FALSE, ...) {
  if (length(ids) > 0L || counter) emit(f, "unprotect", ids = ids, has_counter = counter, ...)
}

release <- function(f, ids, ...) {
  unprotect(f, ids, ...)
  f$stack <- setdiff(f$stack, ids)
}

add_code <- function(f, line) {
  if (startsWith(line, "}")) {
    block <- f$blocks[[length(f$blocks)]]
    if (!block$has_left) release(f, setdiff(f$stack, c(block$stack, f$loose)))
    f$pool <- block$pool
    f$blocks[[length(f$blocks)]] <- NULL
  }
  emit(f, "code", text = line)
  if (endsWith(line, "{")) {
    f$blocks[[length(f$blocks) + 1L]] <- list(stack = f$stack, pool = f$pool, is_loop = startsWith(line, "for"),
                                               has_left = FALSE)
  }
}

return_balanced <- function(f, value) {
  unprotect(f, f$stack, f$counter == "own")
  emit(f, "code", text = sprintf("return %s;", value))
  f$blocks[[length(f$blocks)]]$has_left <- TRUE
}

# An early return needs a helper's type, and a count that doesn't hang on a condition.
fits <- function(f, idiom) {
  own <- idiom[!startsWith(idiom, ">")]
  needs_counter <- any(grepl("^count |&nprotect", own))
  (!needs_counter || (can_count(f) && f$counter == "own")) &&
    (!any(startsWith(own, "leave")) || (f$is_routine && !any(f$stack %in% f$loose))) &&
    (f$nesting < 2L || !any(grepl("...", idiom, fixed = TRUE)))
}

add_idioms <- function(f, count, is_closed) {
  before <- mget(c("stack", "pool"), f)
  f$nesting <- f$nesting + 1L
  for (i in seq_len(count)) add_idiom(f, any_of(Filter(function(idiom) fits(f, idiom), f$routine$idioms)))
  f$nesting <- f$nesting - 1L
  if (is_closed) {
    release(f, setdiff(f$stack, before$stack))
    f$pool <- before$pool
  }
}

add_line <- function(f, line, names) {
  if (startsWith(line, "...")) return(add_idioms(f, sample.int(2L, 1L), line == "..."))
  line <- fill_names(f, line, names)
  verb <- sub(" .*", "", line)
  rest <- sub("^\\S+ ", "", line)
  protecting <- function(line) identical(line$variable, rest) && line$role == "protect"
  switch(verb,
    hold = , count = , temp = , push = , pushed = , renew = , index = , re = protect(f, verb, rest),
    drop = release(f, utils::tail(f$stack, as.integer(rest))),
    skip = unprotect(f, utils::tail(f$stack, as.integer(rest))),
    dropptr = release(f, Find(protecting, f$lines, right = TRUE)$id, pointer = rest),
    leave = return_balanced(f, rest),
    add_code(f, line)
  )
}

start_function <- function(routine, head, names, nesting) {
  f <- new_function(routine, head)
  f$nesting <- nesting
  f$is_routine <- !startsWith(head, "static")
  head <- fill_names(f, head, names)
  add_code(f, head)
  if (f$counter == "own") add_code(f, "int nprotect = 0;")
  f
}

add_idiom <- function(f, idiom) {
  names <- new.env()
  helper <- substring(idiom[startsWith(idiom, ">")], 3L)
  if (length(helper) > 0L) {
    inner <- start_function(f$routine, helper[[1L]], names, f$nesting)
    choose_variables(inner, helper, names)
    pushed <- NULL
    for (line in helper[-1L]) {
      add_line(inner, line, names)
      if (startsWith(line, "push")) pushed <- f$routine$renewable
    }
    f$routine$renewable <- pushed
    f$routine$helpers <- c(f$routine$helpers, inner$lines)
  }
  own <- idiom[!startsWith(idiom, ">")]
  choose_variables(f, own, names)
  for (line in own) add_line(f, line, names)
}

# Each function's name ends in @, for the name of the variant.
protected_routine <- function(seed, idioms) {
  withr::local_seed(seed)
  routine <- list2env(list(idioms = idioms, count = 0L, helpers = list()))
  names <- new.env()
  f <- start_function(routine, "SEXP routine_@(SEXP given) {", names, 0L)
  add_code(f, "int n = LENGTH(VECTOR_ELT(given, 1));")
  add_code(f, "total = 0;")
  add_idioms(f, sample(2:5, 1L), FALSE)
  kept <- Filter(function(variable) stats::runif(1L) < 0.8, f$pool[names(f$pool) != "env"])
  ending <- c(sprintf("hold SEXP out = allocVector(VECSXP, %d)", length(kept) + 1L),
              sample(c(sprintf("SET_VECTOR_ELT(out, %d, %s);", seq_along(kept), kept),
                       "SET_VECTOR_ELT(out, 0, ScalarReal(total));")), "leave out", "}")
  for (line in ending) add_line(f, line, names)
  c(routine$helpers, f$lines)
}

protect_text <- function(line) {
  assignment <- if (nzchar(line$value)) paste(line$variable, "=", line$value) else line$variable
  declaration <- if (nzchar(line$type)) sprintf("SEXP %s; ", line$variable) else ""
  index <- paste0(line$variable, "_index")
  text <- if (line$verb == "index") {
    sprintf("%sPROTECT_INDEX %s; PROTECT_WITH_INDEX(%s, &%s);", declaration, index, assignment, index)
  } else if (line$verb == "re") {
    sprintf("REPROTECT(%s, %s);", assignment, index)
  } else if (line$form == 1L || !nzchar(line$value)) {
    sprintf("%sPROTECT(%s);", declaration, assignment)
  } else {
    sprintf("%s%s = PROTECT(%s);", line$type, line$variable, line$value)
  }
  paste(c(text, counting_text(line)), collapse = " ")
}

counting_text <- function(line) {
  if (!is.null(line$counter)) c(own = "nprotect++;", lent = "(*nprotect)++;")[[line$counter]]
}

unprotect_text <- function(line) {
  count <- c(if (line$has_counter) "nprotect", if (length(line$ids) > 0L) length(line$ids))
  if (length(count) == 0L) return(";")
  if (!is.null(line$pointer)) return(sprintf("UNPROTECT_PTR(%s);", line$pointer))
  sprintf("UNPROTECT(%s);", paste(count, collapse = " + "))
}

routine_text <- function(lines, variant) {
  text <- vapply(lines, function(line) {
    code <- switch(line$role, code = line$text, protect = protect_text(line), unprotect = unprotect_text(line))
    paste0(strrep("    ", line$depth), code)
  }, "")
  gsub("@", variant, text, fixed = TRUE)
}
