# What one routine needs and does. Each answer keeps the JSON that it came from, since printing starts from that.

one_routine <- "`routine` must be one routine of a module or a report, such as compileIR(\"file.c\")$name"

# The routine as a report has it.
contract_of <- function(routine) {
  if (inherits(routine, "SextantRoutine")) return(checked(.Call(wrap__infer_contract, routine$pointer, routine$name)))
  if (!inherits(routine, "SextantSignature")) fail(one_routine)
  if (is.null(routine[["params"]])) fail("the routine's code wasn't read, so it has no contract: ", format(routine))
  signature_json(routine)
}

print_lines <- function(x, none = character()) {
  lines <- format(x)
  writeLines(if (length(lines) > 0L) lines else none)
  invisible(x)
}

as_codes <- function(texts) {
  lapply(as.list(texts), as_code)
}

conditions_in <- function(contract) {
  as.character(c(contract[["requires"]], contract[["requiresEach"]]))
}

requirements <- function(routine) {
  texts <- conditions_in(contract_of(routine))
  structure(as_codes(texts), texts = texts, class = "RRequirements")
}

format.RRequirements <- function(x, ...) {
  attr(x, "texts")
}

print.RRequirements <- function(x, ...) {
  print_lines(x, "<no known requirements>")
}

relatedLengths <- function(routine) {
  json <- as.list(contract_of(routine)[["relatedLengths"]])
  groups <- lapply(json, function(group) {
    members <- group[["members"]]
    list(base = as_code(group[["base"]]), sizes = as_codes(column(members, "size")),
         equals = as_codes(column(members, "equals")))
  })
  structure(groups, json = json, class = "RRelatedLengths")
}

format.RRelatedLengths <- function(x, ...) {
  checked(.Call(wrap__length_group_lines, attr(x, "json")))
}

print.RRelatedLengths <- function(x, ...) {
  print_lines(x, "<no related lengths>")
}

as.data.frame.RRelatedLengths <- function(x, ...) {
  members <- lapply(attr(x, "json"), function(group) lapply(group[["members"]], c, base = group[["base"]]))
  as_table(flatten(members), base = NA_character_, size = NA_character_, equals = NA_character_)
}

routineEffects <- function(routine) {
  json <- contract_of(routine)[["effects"]] %||% fail("the report holds no effects; analyse the package again")
  # A report lists only the nearest messages with the routine, and the rest in its call graph.
  messages <- if (is.null(json[["moreMessages"]])) as.character(json[["messages"]]) else getRErrorMessages(routine)
  effects <- list(
    mutates = as_codes(json[["mutates"]]),
    mayMutate = as_codes(json[["mayMutate"]]),
    returnsArguments = as_codes(json[["returnsArguments"]]),
    evaluatesR = json[["evaluatesR"]] %||% NA,
    usesRNG = json[["usesRNG"]] %||% NA,
    mayError = json[["mayError"]] %||% TRUE,
    messages = messages,
    unseen = as.character(json[["unseen"]])
  )
  structure(effects, json = json, class = "REffects")
}

format.REffects <- function(x, ...) {
  checked(.Call(wrap__effect_lines, attr(x, "json")))
}

print.REffects <- function(x, ...) {
  print_lines(x)
}

localTypes <- function(routine) {
  locals <- if (inherits(routine, "SextantRoutine")) {
    checked(.Call(wrap__infer_locals, routine$pointer, routine$name))
  } else {
    contract_of(routine)[["locals"]] %||%
      fail("the report holds no variables; give a routine of a module, such as compileIR(path)$name")
  }
  types <- lapply(locals, function(local) as_type(local[["shapes"]]))
  table <- as_table(locals, variable = NA_character_, scope = NA_character_, file = NA_character_, line = NA_integer_)
  table$shape <- vapply(types, format, "")
  structure(table, types = structure(types, names = table$variable))
}
