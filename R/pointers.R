# External pointers: where they come from, and which routines handle each kind.

pointerOrigins <- function(x) {
  routines <- if (inherits(x, c("SextantRoutine", "SextantSignature"))) {
    list(contract_of(x))
  } else if (inherits(x, "SextantModule")) {
    lapply(names(x), function(name) checked(.Call(wrap__report_routine, .subset2(x, "pointer"), name)))
  } else if (inherits(x, "SextantReport")) {
    routines_json(x)
  } else {
    refuse_unloaded()
  }
  routines <- Filter(function(routine) length(routine[["handles"]]) > 0L, routines)
  handles <- flatten(lapply(routines, function(routine) lapply(routine[["handles"]], c, routine = routine[["name"]])))
  makes <- column(handles, "action") == "makes"
  kinds <- checked(.Call(wrap__handle_kinds, routines))
  origins <- list(made = made_table(handles[makes]), used = used_table(handles[!makes]), kinds = kinds_table(kinds))
  structure(origins, handles = handles, kinds = kinds, class = "RPointerOrigins")
}

made_table <- function(handles) {
  pointers <- lapply(handles, `[[`, "pointer")
  data.frame(
    routine = column(handles, "routine"),
    as_table(
      pointers,
      allocator = NA_character_, file = NA_character_, line = NA_integer_, cType = NA_character_, tag = NA_character_,
      protected = NA_character_, finalizer = NA_character_, deallocator = NA_character_
    )
  )
}

used_table <- function(handles) {
  pointers <- lapply(handles, `[[`, "pointer")
  data.frame(
    as_table(handles, routine = NA_character_, action = NA_character_, object = NA_character_),
    as_table(pointers, cType = NA_character_, tag = NA_character_, deallocator = NA_character_),
    as_table(handles, file = NA_character_, line = NA_integer_)
  )
}

kinds_table <- function(kinds) {
  table <- as_table(kinds, tag = NA_character_, cType = NA_character_)
  for (key in c("allocators", "deallocators", "madeBy", "usedBy", "releasedBy")) {
    table[[key]] <- lapply(kinds, function(kind) as.character(kind[[key]]))
  }
  table
}

format.RPointerOrigins <- function(x, ...) {
  handles <- attr(x, "handles")
  routines <- column(handles, "routine")
  several <- length(unique(routines)) > 1L
  # The kinds say who uses a handle, in fewer lines.
  shown <- !several | column(handles, "action") == "makes"
  lines <- sprintf("%s %s", routines[shown], checked(.Call(wrap__handle_lines, handles[shown])))
  c(lines, if (several) checked(.Call(wrap__handle_kind_lines, attr(x, "kinds"))))
}

print.RPointerOrigins <- function(x, ...) {
  print_lines(x, "<no external pointers>")
}
