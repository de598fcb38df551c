# Calls trial routines, in an R process of its own that needs no package: Rscript child.R FOLDER

folder <- commandArgs(TRUE)
task <- readRDS(file.path(folder, "task.rds"))
for (package in task$packages) loadNamespace(package)
checks <- dyn.load(task$checks, local = FALSE)
routines <- dyn.load(task$library, now = FALSE)
options(warn = -1L)
set.seed(1L)

start_routine <- checks$start_routine
start_call <- checks$start_call
end_call <- checks$end_call
as_bytes <- function(x) serialize(x, NULL, version = 2L)
seed <- function() globalenv()$.Random.seed

package <- new.env()
invisible(eval(str2expression(as.character(task$r_code)), package))
if (!is.null(package$.onLoad)) invisible(package$.onLoad())

# Calls one of the routine's two setters, if it has that one, and gives the code of that call.
set_state <- function(name, setter, frame) {
  code <- switch(setter, call(paste0(name, "_set"), quote(x), quote(y), quote(k)), call(paste0(name, "_reset"), 4L))
  if (is.null(code) || is.null(package[[as.character(code[[1L]])]])) return(NULL)
  text <- deparse(code)
  code[[1L]] <- package[[as.character(code[[1L]])]]
  try(eval(code, frame), silent = TRUE)
  text
}

# R code changes these in place, so a routine that keeps one gets it back changed.
tamper <- function(x) {
  if (typeof(x) %in% c("environment", "externalptr")) attr(x, "note") <- "seen"
  if (typeof(x) == "environment" && environmentName(x) == "") assign("seen", TRUE, x)
}

# NULL unless the call returns and is defined. Only one variable holds each argument, as after `x <- c(1, 2)`.
call_once <- function(name, symbol, call) {
  x <- unserialize(task$bytes[[call[["x"]]]])
  y <- unserialize(task$bytes[[call[["y"]]]])
  k <- unserialize(task$bytes[[call[["k"]]]])
  eval(task$links[[call[["link"]]]])
  setter <- set_state(name, call[["setter"]], environment())
  before <- list(as_bytes(x), as_bytes(y), as_bytes(k))
  .Call(start_call)
  first_seed <- seed()
  value <- .Call(symbol, x, y, k)
  last_seed <- seed()
  if (!.Call(end_call)) return(NULL)
  after <- list(as_bytes(x), as_bytes(y), as_bytes(k))
  # A later call may change a result that a global variable holds, so it is written down at once.
  result <- list(call = call, setter = setter, value = as_bytes(value), after = if (!identical(before, after)) after,
                 draws = !identical(first_seed, last_seed) || !identical(first_seed, seed()))
  tamper(if (typeof(value) == "list" && length(unclass(value)) > 0L) .subset2(value, 1L) else value)
  result
}

for (plan in task$plans) {
  writeLines(plan$name, file.path(folder, "current"))
  symbol <- getNativeSymbolInfo(paste0(task$prefix, plan$name), routines)
  .Call(start_routine)
  results <- list()
  for (row in seq_len(nrow(plan$calls))) {
    result <- tryCatch(call_once(plan$name, symbol, plan$calls[row, ]), error = function(error) NULL)
    if (!is.null(result)) results[[length(results) + 1L]] <- result
    if (length(results) >= plan$enough) break
  }
  saveRDS(list(tried = row, results = results), file.path(folder, paste0(plan$name, ".out")), compress = FALSE)
}
