# Trials of generated routines.

trials <- environment()

# The programs are all of one language. Only C is analysed from IR too.
try_programs <- function(programs, r, forms = "source") {
  plans <- lapply(programs, trials$program_plan)
  names(plans) <- trials$internal$column(programs, "name")
  trials$run_trial(trials$trial_code(programs), plans, r, forms)
}

# The lines of a file for tests/fixtures, with the smallest variant of a program of which a claim is still wrong.
shrunk_fixture <- function(program, wrong, r) {
  small <- trials$shrink(program, function(variants) {
    table <- try_programs(variants, r, wrong$form)
    first <- which(!is.na(table$why))[1L]
    if (is.na(first)) return(NULL)
    wrong <<- table[first, ]
    variants[[first]]
  })
  r_code <- trials$trial_code(list(small))$r
  comments <- c(
    sprintf("// From %s, %s", wrong$form, wrong$why), if (length(r_code) > 2L) paste("// In R:", r_code),
    "// returns: unknown", paste("// call:", gsub(wrong$name, program$name, wrong$call, fixed = TRUE))
  )
  trials$languages[[program$language]]$file_lines(list(small), program$name, comments = comments)
}

trial_summary <- function(table) {
  ran <- table[table$returned > 0L, ]
  c(
    sprintf("%d routines, %d with a call that returned, %d that crashed R", nrow(table), nrow(ran), sum(table$crashed)),
    sprintf("%d calls, of which %d returned, %d changed an argument and %d drew random numbers", sum(table$tried),
            sum(table$returned), sum(table$changing), sum(table$drawing)),
    sprintf("%d claims checked: %d give a type in every alternative, %d have requirements, %d change no argument",
            sum(ran$claims), sum(ran$typed), sum(ran$requires), sum(ran$unchanged)),
    sprintf("%d routines with a wrong claim", sum(!is.na(table$why)))
  )
}

# What a long run may try. The seeds go round the `languages`. Some claims rest on what no routine of a package does,
# and only a small batch has those.
trial_kinds <- list(
  c = list(languages = "c", forms = "source", batch = 250L),
  few = list(languages = "c", forms = "source", batch = 8L),
  ir = list(languages = "c", forms = trials$trial_forms, batch = 100L),
  cpp = list(languages = rep(c("armadillo", "rcpp", "cpp11"), c(1L, 6L, 3L)), forms = "source", batch = 500L)
)

try_seeds <- function(seeds, kind, r) {
  languages <- kind$languages[seeds %% length(kind$languages) + 1L]
  tables <- Map(function(seeds, language) {
    table <- try_programs(lapply(seeds, trials$generate_program, language), r, kind$forms)
    cbind(table, seed = seeds, language = language)
  }, split(seeds, languages), sort(unique(languages)))
  do.call(rbind, unname(tables))
}

write_shrunk <- function(wrong, folder, r) {
  file <- file.path(folder, paste0(wrong$name, ".", trials$languages[[wrong$language]]$extension))
  if (file.exists(file)) return(invisible())
  writeLines(shrunk_fixture(trials$generate_program(wrong$seed, wrong$language), wrong, r), file)
}

# Tries some seeds in batches. A batch that has a file in `folder` is done, so a run can be stopped and resumed.
run_generated <- function(kind, first, last, folder, r) {
  dir.create(folder, recursive = TRUE, showWarnings = FALSE)
  batch <- trial_kinds[[kind]]$batch
  tables <- lapply(seq(first, last, batch), function(start) {
    seeds <- seq(start, min(start + batch - 1L, last))
    file <- file.path(folder, sprintf("%s-%d-%d.rds", kind, start, max(seeds)))
    if (!file.exists(file)) saveRDS(try_seeds(seeds, trial_kinds[[kind]], r), file)
    table <- readRDS(file)
    writeLines(trials$wrong_lines(table))
    table
  })
  do.call(rbind, tables)
}
