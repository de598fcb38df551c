# Loads the package once, and does each job in a fork. A job is a folder with the file `code.R`.

# Puts what `wrap` makes of the primitive in the place of `.Call` and its kin. Byte code doesn't notice.
stand_in <- function(interfaces, wrap) {
  for (interface in interfaces) {
    name <- paste0(".", interface)
    unlockBinding(name, baseenv())
    assign(name, forceAndCall(2L, wrap, .Primitive(name), interface), baseenv())
  }
}

fence_arguments <- function(helper) {
  call <- .Primitive(".Call")
  stand_in(c("Call", "External"), function(primitive, interface) {
    function(...) do.call(primitive, c(list(..1), call(helper$fenced, list(...)[-1L])), TRUE, parent.frame())
  })
}

# `work` takes the file of code, and gives a word and a text.
run_jobs <- function(task, work) {
  helper <- dyn.load(task$helper)
  options(device = function(...) grDevices::pdf(NULL), warn = 1L)
  suppressPackageStartupMessages(library(task$package, character.only = TRUE))
  if (isTRUE(task$fenced)) fence_arguments(helper)
  for (job in task$jobs) {
    file <- function(name) file.path(job, name)
    paths <- c(file(c("log", "stack")), task$library)
    pid <- .C(helper$start_job, paths, as.double(task$bytes), pid = 0L)$pid
    if (pid < 0L) stop("R can't fork")
    if (pid == 0L) {
      tryCatch(finally = .C(helper$end_job), {
        tempdir(check = TRUE)
        setwd(if (is.null(task$folder)) job else task$folder)
        writeLines(enc2utf8(work(file("code.R"))), file("result"), useBytes = TRUE)
      })
    }
    ending <- .C(helper$await_job, pid, as.double(task$seconds), ending = 0L)$ending
    writeLines(as.character(c(pid, ending)), file("ending"))
  }
}

# Runs examples or tests as R CMD check does, up to the first error.
run_script <- function(file) {
  set.seed(1L)
  tryCatch(error = function(error) c("error", conditionMessage(error)), {
    source(exprs = parse(file, keep.source = FALSE, encoding = "UTF-8"), print.eval = TRUE)
    "returned"
  })
}
