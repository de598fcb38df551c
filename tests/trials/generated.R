# Trials of generated routines.

trials <- environment()
calls_tried <- 48L
calls_kept <- 12L

program_plan <- function(program) {
  withr::local_seed(program$seed)
  objects <- function() sample.int(length(trials$trial_objects), calls_tried, TRUE)
  counts <- sample(c(1:8, seq_along(trials$trial_counts)), calls_tried, TRUE)
  calls <- cbind(objects(), objects(), length(trials$trial_objects) + counts)
  twice <- stats::runif(calls_tried) < 0.15
  calls[twice, 2L] <- calls[twice, 1L]
  list(name = program$name, calls = calls, enough = calls_kept)
}

try_programs <- function(programs, r, forms = trials$trial_forms) {
  plans <- lapply(programs, program_plan)
  names(plans) <- trials$internal$column(programs, "name")
  trials$run_trial(trials$file_lines(programs, "trial"), trials$file_lines(programs, "trial", checked = TRUE), plans,
                   r, forms)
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
  comments <- c(
    sprintf("// From %s, %s", wrong$form, wrong$why), "// returns: unknown",
    paste("// call:", sub(wrong$name, program$name, wrong$call, fixed = TRUE))
  )
  trials$file_lines(list(small), program$name, comments = comments)
}

trial_summary <- function(table) {
  ran <- table[table$returned > 0L, ]
  claims <- length(trials$trial_forms) * nrow(ran)
  c(
    sprintf("%d routines, %d with a call that returned, %d that crashed R", nrow(table), nrow(ran), sum(table$crashed)),
    sprintf("%d calls, of which %d returned", sum(table$tried), sum(table$returned)),
    sprintf("%d claims checked: %d give a type in every alternative, %d have requirements", claims, sum(ran$typed),
            sum(ran$requires)),
    sprintf("%d routines with a wrong claim", sum(!is.na(table$why)))
  )
}

# Tries some seeds in batches. A batch that has a file in `folder` is done, so a run can be stopped and resumed.
run_generated <- function(first, last, folder, r, batch = 100L) {
  dir.create(folder, recursive = TRUE, showWarnings = FALSE)
  tables <- lapply(seq(first, last, batch), function(start) {
    seeds <- seq(start, min(start + batch - 1L, last))
    file <- file.path(folder, sprintf("seeds-%d-%d.rds", start, max(seeds)))
    if (file.exists(file)) return(readRDS(file))
    programs <- lapply(seeds, trials$generate_program)
    table <- try_programs(programs, r)
    writeLines(trials$wrong_lines(table))
    for (i in which(!is.na(table$why))) {
      writeLines(shrunk_fixture(programs[[i]], table[i, ], r), file.path(folder, paste0(table$name[[i]], ".c")))
    }
    saveRDS(table, file)
    table
  })
  do.call(rbind, tables)
}
