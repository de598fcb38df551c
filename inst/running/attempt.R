# Runs an example, whose last statement is the call in question. It gives a word for what came of it, and any message.
attempt <- function(file, tortured = FALSE) {
  # What R says when native code misuses its API.
  complaints <- c(
    type = "can only be applied to|cannot get data pointer|applied to non-vector|must be a 'CHARSXP'",
    size = "attempt (to set|access) index"
  )
  code <- parse(file, keep.source = FALSE, encoding = "UTF-8")
  run <- function(code, tortured = FALSE) {
    set.seed(1L)
    on.exit(gctorture(FALSE))
    tryCatch(error = conditionMessage, {
      gctorture(tortured)
      list(eval(code, globalenv()))
    })
  }
  set_up <- run(code[-length(code)])
  if (is.character(set_up)) return(c("set-up", set_up))
  cat("\n-- the call --\n")
  flush(stdout())
  call <- code[[length(code)]]
  result <- run(call)
  if (tortured) {
    is_same <- function(other) isTRUE(tryCatch(all.equal(result, other), error = function(error) FALSE))
    # The last run tells a call that never gives the same twice.
    is_steady <- is_same(run(call))
    under_torture <- run(call, TRUE)
    if (is_steady && !is_same(under_torture) && is_same(run(call))) {
      return(c("differs", if (is.character(under_torture)) under_torture))
    }
  }
  gc() # Damage to the heap may show only now.
  if (is.list(result)) return("returned")
  c(c(names(Filter(function(pattern) grepl(pattern, result), complaints)), "error")[[1L]], result)
}
