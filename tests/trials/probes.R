# Trials of the models themselves: the routines in probes.txt, over a grid of arguments.

trials <- environment()
probe_headers <- c("R.h", "Rinternals.h", "R_ext/Parse.h", "R_ext/Altrep.h", "R_ext/GraphicsEngine.h")

# Of an argument little is known, so a model may say little. Each probe also runs on these objects, made in view.
made_objects <- c(
  named = "x = KEEP(mkNamed(INTSXP, labels + 1)); INTEGER(x)[0] = 2; INTEGER(x)[1] = 1",
  matrix = paste(
    "x = KEEP(allocMatrix(STRSXP, 1, 2));",
    "setAttrib(x, R_DimNamesSymbol, KEEP(both(KEEP(mkString(\"r\")), R_NilValue)))"
  ),
  classed = "x = KEEP(ScalarReal(2)); setAttrib(x, install(\"unit\"), k); classgets(x, KEEP(mkString(\"span\")))",
  factor = paste(
    "x = KEEP(ScalarInteger(1));",
    "setAttrib(x, R_LevelsSymbol, KEEP(mkString(\"u\"))); classgets(x, KEEP(mkString(\"factor\")))"
  ),
  list = "x = KEEP(mkNamed(VECSXP, labels + 1)); SET_VECTOR_ELT(x, 0, KEEP(ScalarReal(1)))",
  pairlist = "x = KEEP(list2(KEEP(ScalarReal(1)), k)); SET_TAG(x, R_DimSymbol); setAttrib(x, install(\"unit\"), k)",
  empty = "x = KEEP(allocVector(LGLSXP, 0))"
)

# One probe for each name on each line.
read_probes <- function() {
  lines <- grep("^(#|$)", readLines(file.path(trials$trials_folder, "probes.txt")), value = TRUE, invert = TRUE)
  models <- strsplit(sub(":.*", "", lines), " ", fixed = TRUE)
  code <- rep(sub("^[^:]*: ", "", lines), lengths(models))
  models <- unlist(models)
  data.frame(name = make.unique(paste0("probe_", models), "_"), model = models,
             code = mapply(gsub, "@", models, code, USE.NAMES = FALSE))
}

# The functions that an R both declares and exports.
offered_functions <- function(r, more_headers = NULL) {
  includes <- rbind("-include", c(probe_headers, more_headers))
  declared <- trials$words_in(trials$run_clang(r, "-E", "-P", includes, "-x", "c", nullfile()))
  exports <- trials$run_tool("nm", c("-D", "--defined-only", file.path(r$home, "lib", "libR.so")))
  intersect(declared, sub(".* ", "", exports))
}

probe_program <- function(name, code) {
  parts <- strsplit(code, "; ", fixed = TRUE)[[1L]]
  definition <- list(role = "routine", body = as.list(sprintf("%s;", utils::head(parts, -1L))),
                     ending = sprintf("return DONE(%s);", utils::tail(parts, 1L)))
  list(name = name, language = "c", functions = structure(list(definition), names = name))
}

# Every combination of the arguments that a probe reads, or an even sample of them.
probe_plan <- function(name, code, most_calls) {
  ranges <- list(x = seq_along(trials$trial_objects), y = seq_along(trials$trial_objects),
                 k = seq_along(trials$trial_counts))
  ranges[setdiff(c("x", "y"), trials$words_in(code))] <- list(1L)
  if (!grepl("(k)", code, fixed = TRUE)) ranges$k <- 3L
  ranges$k <- ranges$k + length(trials$trial_objects)
  calls <- as.matrix(expand.grid(ranges))
  link <- match(ifelse(calls[, "x"] == calls[, "y"], "twice", "none"), names(trials$argument_links))
  calls <- cbind(calls, link, setter = 0L)
  list(name = name, calls = calls[withr::with_seed(1L, sample.int(nrow(calls))), , drop = FALSE], enough = most_calls)
}

run_probes <- function(r, most_calls) {
  probes <- read_probes()
  absent <- setdiff(probes$model, offered_functions(r))
  probes <- probes[!vapply(probes$code, function(code) any(trials$words_in(code) %in% absent), NA), ]
  on_argument <- nrow(probes)
  reads_x <- probes[grepl("\\bx\\b", probes$code), ]
  plans <- Map(probe_plan, probes$name, probes$code, most_calls)
  for (object in names(made_objects)) {
    more <- data.frame(name = paste0(reads_x$name, "_on_", object), model = reads_x$model,
                       code = paste0(made_objects[[object]], "; ", reads_x$code))
    plans <- c(plans, Map(probe_plan, more$name, gsub("\\bx\\b", "", reads_x$code), most_calls))
    probes <- rbind(probes, more)
  }
  programs <- Map(probe_program, probes$name, probes$code)
  text <- function(checked) c(sprintf("#include <%s>", probe_headers), trials$file_lines(programs, "trial", checked))
  table <- trials$run_trial(list(language = "c", plain = text(FALSE), checked = text(TRUE)), plans, r, "source")
  table$why[table$returned == 0L & seq_len(nrow(table)) <= on_argument] <- "no call returned"
  table$why[table$crashed] <- "R crashed"
  cbind(table, probes[c("model", "code")])
}

probe_summary <- function(table) {
  sprintf("%d probes of %d functions, %d calls that returned, %d wrong", nrow(table), length(unique(table$model)),
          sum(table$returned), sum(!is.na(table$why)))
}
