# Trials of the set `protection`: routines from idioms.R, and mutants of them with one slip each. A mutant that
# misbehaves under gctorture must have an error or a warning, and an intact routine must have none.

trials <- environment()

# The line that is left of a PROTECT without the protection.
bare_line <- function(line, keeps_count) {
  assignment <- if (nzchar(line$value)) sprintf("%s%s = %s;", line$type, line$variable, line$value) else ";"
  text <- paste(c(assignment, if (keeps_count) trials$counting_text(line)), collapse = " ")
  list(role = "code", depth = line$depth, text = text)
}

without_protect <- function(lines, at, is_mended) {
  id <- lines[[at]]$id
  if (!is_mended) return(replace(lines, at, list(bare_line(lines[[at]], TRUE))))
  lapply(lines, function(line) {
    if (identical(line[["id"]], id)) return(bare_line(line, FALSE))
    if (line$role == "unprotect") line$ids <- setdiff(line$ids, id)
    line
  })
}

# The lines of the same block that follow or precede one, nearest first. A nested block counts as its far end.
neighbours <- function(lines, at, direction) {
  depths <- vapply(lines, function(line) line$depth, 0L)
  texts <- vapply(lines, function(line) if (line$role == "code") line$text else "", "")
  way <- if (direction > 0L) seq(at + 1L, length(lines)) else seq(at - 1L, 1L)
  is_fixed <- grepl("^(return|break|continue|case|int nprotect)", texts)
  is_barrier <- depths < depths[[at]] | (depths == depths[[at]] & is_fixed)
  way <- way[cumsum(is_barrier[way]) == 0L & depths[way] == depths[[at]]]
  utils::head(way[!(if (direction > 0L) endsWith(texts[way], "{") else startsWith(texts[way], "}"))], 4L)
}

with_later_protect <- function(lines, at) {
  places <- neighbours(lines, at, 1L)
  if (length(places) == 0L) return(NULL)
  late <- utils::modifyList(lines[[at]], list(type = "", value = ""))
  append(replace(lines, at, list(bare_line(lines[[at]], FALSE))), list(late), trials$any_of(places))
}

with_earlier_unprotect <- function(lines, at) {
  places <- neighbours(lines, at, -1L)
  # UNPROTECT_PTR can't come before its variable.
  if (!is.null(lines[[at]]$pointer)) {
    places <- places[places > Position(function(line) identical(line$variable, lines[[at]]$pointer), lines)]
  }
  if (length(places) > 0L) append(lines[-at], lines[at], trials$any_of(places) - 1L)
}

# Some mutants of a routine, each named after its slip.
mutants_of <- function(lines, count) {
  at <- function(wanted) which(vapply(lines, wanted, NA))
  protects <- at(function(line) line$role == "protect" && line$verb != "index")
  pushes <- intersect(protects, at(function(line) !identical(line$verb, "re")))
  slips <- list(
    removed = lapply(protects, without_protect, lines = lines, is_mended = TRUE),
    `removed but counted` = lapply(pushes, without_protect, lines = lines, is_mended = FALSE),
    later = lapply(protects, with_later_protect, lines = lines),
    earlier = lapply(at(function(line) line$role == "unprotect"), with_earlier_unprotect, lines = lines)
  )
  # A wrong count always shows, and is the least to learn from.
  weights <- rep(c(3, 1, 2, 4), lengths(slips))
  mutants <- structure(do.call(c, unname(slips)), names = rep(names(slips), lengths(slips)))
  is_new <- lengths(mutants) > 0L & !duplicated(mutants)
  mutants[is_new][sample.int(sum(is_new), min(count, sum(is_new)), prob = weights[is_new])]
}

run_mutants <- function(seeds, r, per_routine = 5L) {
  idioms <- trials$read_idioms()
  table <- do.call(rbind, lapply(seeds, function(seed) {
    intact <- trials$protected_routine(seed, idioms)
    variants <- c(list(intact = intact), withr::with_seed(seed, mutants_of(intact, per_routine)))
    suffixes <- sprintf("%d_%d", seed, seq_along(variants) - 1L)
    data.frame(name = paste0("routine_", suffixes), intact = sprintf("routine_%d_0", seed), slip = names(variants),
               text = I(unname(Map(trials$routine_text, variants, suffixes))))
  }))
  # R takes vectors of more than 16 numbers from malloc.
  flags <- list(c(TRUE, FALSE, TRUE), c(FALSE, TRUE, FALSE), c(TRUE, TRUE, FALSE))
  inputs <- Map(trials$idiom_input, c(2L, 17L, 3L), flags)
  jobs <- Map(function(name, intact) list(name = name, intact = intact, inputs = inputs), table$name, table$intact)
  table$verdict <- trials$verdicts_on(trials$idiom_preamble, table$text)
  table$harm <- unname(trials$ask_collector("misbehaves", c(trials$idiom_preamble, unlist(table$text)), jobs, r))
  table$is_reported <- table$verdict %in% c("error", "warning")
  table$why <- mutant_faults(table)
  table
}

mutant_faults <- function(table) {
  is_intact <- table$slip == "intact"
  why <- rep(NA_character_, nrow(table))
  why[is_intact & table$is_reported] <- "it is intact, but is reported"
  is_missed <- nzchar(table$harm) & !table$is_reported
  why[is_missed] <- sprintf("it gives %s, but its finding is: %s", table$harm, table$verdict)[is_missed]
  why[is_intact & nzchar(table$harm)] <- "it should be intact, but misbehaves"
  why
}

mutant_summary <- function(table) {
  mutants <- table[table$slip != "intact", ]
  harmful <- nzchar(mutants$harm)
  c(sprintf("%s (%s): %s", table$name, table$slip, table$why)[!is.na(table$why)],
    sprintf("%d intact routines, %d of them reported", sum(table$slip == "intact"),
            sum(table$slip == "intact" & table$is_reported)),
    sprintf("%d mutants: %d misbehave, and %d of those are reported; so are %d of the other %d", nrow(mutants),
            sum(harmful), sum(harmful & mutants$is_reported), sum(!harmful & mutants$is_reported), sum(!harmful)))
}

write_failed_mutants <- function(table, folder) {
  dir.create(folder, recursive = TRUE, showWarnings = FALSE)
  for (i in which(!is.na(table$why))) {
    writeLines(c(sprintf("// %s: %s", table$slip[[i]], table$why[[i]]), trials$idiom_preamble, table$text[[i]]),
               file.path(folder, paste0(table$name[[i]], ".c")))
  }
}
