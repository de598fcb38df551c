readConstants <- function(header = "Rinternals.h", flags = character(), system = FALSE) {
  check_flag(system, "system")
  job <- .Call(wrap__start_constants, check_path(header, "header"), with_session(load_options(flags)))
  constants <- run_job(job)[[1L]]
  if (!system) constants <- constants[column(constants, "origin") != "system"]
  as_table(
    constants,
    name = NA_character_, value = NA_real_, text = NA_character_, kind = NA_character_, enum = NA_character_,
    origin = NA_character_, file = NA_character_, line = NA_integer_
  )
}
