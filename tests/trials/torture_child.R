# Calls trial routines under gctorture, in an R process of its own that needs no package: Rscript torture_child.R FOLDER

folder <- commandArgs(TRUE)
task <- readRDS(file.path(folder, "task.rds"))
driver <- dyn.load(task$driver, local = FALSE)
routines <- dyn.load(task$library, now = FALSE)
options(warn = -1L)
eval(task$setup, globalenv())
address_of <- function(name) getNativeSymbolInfo(name, routines)$address

# Whether the object that a routine watches is unreachable at any of the allocations that it watches.
is_lost <- function(job) {
  for (allocation in seq_len(24L)) {
    for (round in seq_len(job$rounds)) {
      seen <- .Call(driver$watched_call, address_of(job$name), job$inputs[[1L]], allocation)
      if (seen[[2L]] || !seen[[1L]]) return(seen[[2L]])
    }
  }
  FALSE
}

# Plain gctorture() ages all that survives one allocation. The longer steps leave objects young enough to be taken.
schedules <- list(c(1L, 1L), c(5L, 2L), c(5L, 4L), c(11L, 3L), c(11L, 7L), c(11L, 10L))

# How a routine's results under torture differ from those of the intact one in peace, or "" if they don't.
misbehaviour <- function(job) {
  result <- function(name, given, schedule) {
    serialize(.Call(driver$tortured_call, address_of(name), given, schedule[[1L]], schedule[[2L]]), NULL)
  }
  wanted <- lapply(job$inputs, result, name = job$intact, schedule = c(0L, 0L))
  for (schedule in schedules) {
    for (i in seq_along(wanted)) {
      if (!identical(result(job$name, job$inputs[[i]], schedule), wanted[[i]])) return("a wrong result")
    }
  }
  ""
}

# A fork keeps one routine's damage from the next.
in_fork <- function(job) {
  failed <- function(error) {
    gctorture(FALSE)
    paste("an error:", conditionMessage(error))
  }
  outcome <- parallel::mccollect(parallel::mcparallel(tryCatch(misbehaviour(job), error = failed)))[[1L]]
  if (is.character(outcome)) outcome[[1L]] else "a crash"
}

named_error <- function(job) {
  withCallingHandlers(is_lost(job), error = function(error) message("in ", job$name))
}

invisible(loadNamespace("parallel"))
invisible(gc())
saveRDS(unlist(lapply(task$jobs, switch(task$question, lost = named_error, misbehaves = in_fork))),
        file.path(folder, "answers.rds"))
