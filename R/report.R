# A report is a named list of signatures. Its other keys wait in an attribute, so that writing it loses none.

as_report <- function(json) {
  signatures <- lapply(json[["routines"]], as_signature)
  json[["routines"]] <- list()
  structure(signatures, names = column(signatures, "name"), header = json, class = "SextantReport")
}

as_signature <- function(json) {
  if (!is.null(json[["returns"]])) {
    json[["returns"]] <- structure(as_type(json[["returns"]]), params = column(json[["params"]], "name"))
  }
  structure(json, class = "SextantSignature")
}

signature_json <- function(signature) {
  json <- unclass(signature)
  if (!is.null(json[["returns"]])) json[["returns"]] <- attr(json[["returns"]], "shapes")
  json
}

routines_json <- function(report) {
  lapply(unname(unclass(report)), signature_json)
}

report_json <- function(report) {
  replace(attr(report, "header"), "routines", list(routines_json(report)))
}

header <- function(report, key) {
  attr(report, "header")[[key]]
}

format.SextantSignature <- function(x, ...) {
  checked(.Call(wrap__signature_lines, list(signature_json(x))))
}

print.SextantSignature <- function(x, details = FALSE, ...) {
  contract <- checked(.Call(wrap__contract_lines, signature_json(x), check_flag(details, "details")))
  writeLines(c(format(x), contract))
  invisible(x)
}

format.SextantReport <- function(x, ...) {
  checked(.Call(wrap__signature_lines, routines_json(x)))
}

print.SextantReport <- function(x, details = FALSE, ...) {
  if (check_flag(details, "details")) lapply(x, print, details = TRUE) else writeLines(format(x))
  problems <- strsplit(problem_lines(header(x, "problems")), "\n", fixed = TRUE)
  writeLines(sprintf("# %s", unlist(problems)))
  invisible(x)
}

# Positions for names, each of which must be a routine's name, one of its aliases or its symbol.
routine_index <- function(report, i) {
  if (is.factor(i)) i <- as.character(i)
  if (!is.character(i)) return(i)
  signatures <- unclass(report)
  aliases <- lapply(signatures, function(signature) unlist(signature[c("aliases", "symbol", "writtenAs")]))
  positions <- c(seq_along(signatures), rep(seq_along(signatures), lengths(aliases)))
  index <- positions[match(check_strings(i, "i"), c(names(report), unlist(aliases)))]
  if (anyNA(index)) fail(.Call(wrap__suggest_name, as_utf8(i[is.na(index)][[1L]]), as.character(names(report))))
  index
}

`[[.SextantReport` <- function(x, i, ...) {
  signature <- .subset2(x, routine_index(x, i))
  # The call graph goes along, so that the signature alone can say what it calls.
  attr(signature, "functions") <- header(x, "functions")
  attr(signature, "package") <- header(x, "package")
  signature
}

`$.SextantReport` <- function(x, name) {
  if (name %in% names(x)) return(x[[name]])
  if (name == "routines") return(.subset(x, seq_along(x)))
  header(x, name) %||% x[[name]]
}

`[.SextantReport` <- function(x, i) {
  if (missing(i)) return(x)
  signatures <- .subset(x, routine_index(x, i))
  if (anyNA(names(signatures))) fail("the subscript is NA or out of bounds; the report has ", length(x), " routines")
  header <- attr(x, "header")
  if (!is.null(header[["handleKinds"]])) {
    header[["handleKinds"]] <- checked(.Call(wrap__handle_kinds, routines_json(signatures)))
  }
  structure(signatures, header = header, class = class(x))
}

as.data.frame.SextantReport <- function(x, ...) {
  signatures <- unname(unclass(x))
  text <- function(key, convert) {
    vapply(signatures, function(one) if (is.null(one[[key]])) NA_character_ else convert(one[[key]]), "")
  }
  effects <- lapply(signatures, `[[`, "effects")
  conditions <- lapply(signatures, function(one) list(all = sprintf("(%s)", conditions_in(one))))
  data.frame(
    package = rep(header(x, "package"), length(x)),
    as_table(signatures, name = NA_character_, symbol = NA_character_, interface = NA_character_),
    params = text("params", function(params) toString(column(params, "name"))),
    paramTypes = text("params", function(params) toString(joined_column(params, "types", "|"))),
    requires = joined_column(conditions, "all", " && "),
    returns = text("returns", format),
    mutates = joined_column(effects, "mutates"),
    mayMutate = joined_column(effects, "mayMutate"),
    as_table(effects, evaluatesR = NA, usesRNG = NA, mayError = NA),
    as_table(signatures, status = NA_character_, reason = NA_character_, file = NA_character_, line = NA_integer_)
  )
}

writeReport <- function(x, file) {
  reports <- each_report(x) %||% fail("`x` must come from analyzePackage(), analyzePackages() or readReport()")
  checked(.Call(wrap__write_reports, lapply(reports, report_json), check_path(file, "file")))
  invisible(file)
}

readReport <- function(file) {
  reports <- checked(.Call(wrap__read_reports, check_path(file, "file")))
  from_batch <- length(reports) > 1L || !is.null(reports[[1L]][["path"]])
  if (from_batch) as_reports(reports) else as_report(reports[[1L]])
}
