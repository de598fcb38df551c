# Holds what Sextant knows of the garbage collector against R. Each call in collector.txt becomes a few routines
# that are faulty just if some fact holds, such as that the call allocates. Sextant judges them, and R shows the truth.

trials <- environment()

collector_objects <- c(
  reals = "c(1.5, 2)", integers = "c(1L, 2L)", flags = "c(TRUE, NA)", strings = "c('a', 'b')", string = "c('a')",
  named = "c(a = 1, b = 2)", list = "list(a = c(1), b = c(2))", pairlist = "pairlist(a = c(1), b = 2, 3, 4, 5)",
  call = "call('c', 1, 2)", closure = "as.function(alist(x = , c(x)), baseenv())",
  environment = "list2env(list(v = 1))",
  matrix = "matrix(1, 2, 2, dimnames = list(c('a', 'b'), NULL))", factor = "`attributes<-`(c(1L), factor_attributes)",
  frame = "`attributes<-`(list(c(1, 2, 3)), list(row.names = c(NA, -3L), class = 'data.frame'))",
  noted = "`attr<-`(c(1, 2), 'note', c(3))", instance = "asS4(`attr<-`(c(1), 'class', 'probed'))",
  sequence = "seq_len(9)", deferred = "as.character(c(1, 2))", margins = "list(c('a', 'b'), NULL)",
  grid = "matrix(1, 2, 2)", table = "utils::hashtab()"
)
collector_makers <- c(
  chars = "mkChar(new_name())", handle = "R_MakeExternalPtr(NULL, R_NilValue, R_NilValue)", set = "R_NewPreciousMSet(2)"
)

# Only a full collection takes a CHARSXP, and about one in 126 is full.
is_about_chars <- function(code) grepl("[$]chars|new_name", code)
full_period <- 128L

collector_setup <- quote({
  factor_attributes <- list(levels = "a", class = "factor")
  methods::setClass("probed", methods::representation(note = "numeric"), where = globalenv())
  invisible(stats::runif(1L))
})

collector_preamble <- c(
  sprintf("#include <%s>", c("R.h", "Rinternals.h", "Rmath.h", "R_ext/Parse.h")),
  "const char *new_name(void);", "void start_watch(SEXP), end_watch(void);", "static int status;",
  "static void finalize(SEXP x) {}", "static void clean(void *data) {}",
  "static void unwind(void *data, Rboolean jump) {}", "static SEXP make(void *data) { return ScalarReal(1); }",
  "static SEXP handle(SEXP error, void *data) { return error; }"
)

# One row for each name on each line.
read_collector_calls <- function() {
  lines <- grep("^(#|$)", readLines(file.path(trials$trials_folder, "collector.txt")), value = TRUE, invert = TRUE)
  parts <- do.call(rbind, regmatches(lines, regexec("^(rare )?([^:]*): (SEXP )?(.*)$", lines)))
  models <- strsplit(parts[, 3L], " ", fixed = TRUE)
  parts <- parts[rep(seq_along(lines), lengths(models)), ]
  data.frame(model = unlist(models), is_rare = nzchar(parts[, 2L]), gives_object = nzchar(parts[, 4L]),
             code = mapply(gsub, "@", unlist(models), parts[, 5L], USE.NAMES = FALSE))
}

# The bodies of the routines for one call, by what each asks. START and END mark where an object is watched.
collector_bodies <- function(code, gives_object) {
  allocation <- if (is_about_chars(code)) "R_gc();" else "allocVector(RAWSXP, 1);"
  places <- gregexpr("[$]\\w+", code)
  kinds <- substring(regmatches(code, places)[[1L]], 2L)
  variables <- sprintf("a%d", seq_along(kinds))
  regmatches(code, places) <- list(variables)
  makers <- sprintf("eval(VECTOR_ELT(given, %d), R_GlobalEnv)", match(kinds, names(collector_objects)) - 1L)
  makers <- ifelse(kinds %in% names(collector_makers), collector_makers[kinds], makers)
  held <- sprintf("SEXP %s = PROTECT(%s);", variables, makers)
  watching <- function(object, line) c(sprintf("START(%s);", object), line, "END();")
  ending <- function(count, object) sprintf("UNPROTECT(%d); return %s;", count, object)
  statement <- paste0(code, ";")
  n <- length(kinds)
  bodies <- list(allocates = c(held, "SEXP other = ScalarReal(1);", watching("other", statement), ending(n, "other")))
  if (gives_object) {
    making <- paste("SEXP out =", statement)
    bodies$`gives a new object` <- c(held, making, watching("out", allocation), ending(n, "out"))
  }
  for (i in seq_len(n)) {
    bare <- c(held[-i], sprintf("SEXP %s = %s;", variables[[i]], makers[[i]]))
    result <- sprintf("SEXP out = %s;", if (gives_object) code else sprintf("(%s, R_NilValue)", code))
    exposing <- c(bare, watching(variables[[i]], statement), ending(n - 1L, variables[[i]]))
    dropping <- c(held[-i], held[[i]], result, "UNPROTECT(1); PROTECT(out);", watching(variables[[i]], allocation),
                  ending(n, variables[[i]]))
    needing <- c(bare, watching(variables[[i]], result), ending(n - 1L, "out"))
    bodies[paste(c("exposes", "doesn't keep", "needs"), "object", i)] <- list(exposing, dropping, needing)
  }
  bodies
}

collector_probes <- function(r) {
  calls <- read_collector_calls()
  offered <- trials$offered_functions(r, "Rmath.h")
  calls <- calls[calls$model %in% offered, ]
  bodies <- Map(collector_bodies, calls$code, calls$gives_object, USE.NAMES = FALSE)
  probes <- calls[rep(seq_along(bodies), lengths(bodies)), ]
  bodies <- unlist(bodies, recursive = FALSE)
  probes$question <- names(bodies)
  probes$name <- sprintf("probe_%d_%s", seq_along(bodies), probes$model)
  probes$lines <- Map(function(name, body) c(sprintf("SEXP %s(SEXP given) {", name), body, "}"), probes$name, bodies)
  probes
}

run_collector <- function(r) {
  probes <- collector_probes(r)
  unwatched <- c(collector_preamble, "#define START(x)", "#define END()")
  watched <- c(collector_preamble, "#define START start_watch", "#define END end_watch")
  given <- lapply(collector_objects, str2lang)
  rounds <- ifelse(is_about_chars(probes$code) & startsWith(probes$question, "exposes"), full_period, 1L)
  jobs <- Map(function(name, rounds) list(name = name, intact = name, inputs = list(given), rounds = rounds),
              probes$name, rounds, USE.NAMES = FALSE)
  probes$verdict <- trials$verdicts_on(unwatched, probes$lines)
  probes$holds <- trials$ask_collector("lost", c(watched, unlist(probes$lines)), jobs, r, collector_setup)

  # An argument may be lost once the function has done with it. Only a run without the watch's hold on it tells.
  is_missed <- probes$holds & (probes$verdict == "none" | (probes$verdict == "note" & !probes$is_rare))
  doubtful <- is_missed & startsWith(probes$question, "needs")
  lines <- c(unwatched, unlist(probes$lines[doubtful]))
  harm <- trials$ask_collector("misbehaves", lines, jobs[doubtful], r, collector_setup)
  is_missed[doubtful] <- probes$holds[doubtful] <- nzchar(harm)

  why <- sprintf("%s %s, but Sextant's finding is: %s", probes$code, probes$question, probes$verdict)
  probes$why <- replace(why, !is_missed, NA)
  # Sextant knows one set of facts for a function, so any call of it may bear a warning out.
  is_shown <- stats::ave(probes$holds, probes$model, probes$question, FUN = any)
  probes$is_unconfirmed <- probes$verdict == "warning" & !is_shown
  probes[names(probes) != "lines"]
}

collector_summary <- function(table) {
  unconfirmed <- unique(table[table$is_unconfirmed, c("model", "question")])
  c(sprintf("no probe shows that %s %s", unconfirmed$model, unconfirmed$question), stats::na.omit(table$why),
    sprintf("%d probes of %d functions: %d show a loss, %d of them missed; %d of %d warnings unconfirmed", nrow(table),
            length(unique(table$model)), sum(table$holds), sum(!is.na(table$why)), sum(table$is_unconfirmed),
            sum(table$verdict == "warning")))
}
