# Random C++ routines over Rcpp and cpp11, and their text. The grammar is all in the folder `rules`.

trials <- environment()

cpp_rules <- list(
  rcpp = trials$read_rules("cpp", "rcpp"), armadillo = trials$read_rules("cpp", "rcpp", "armadillo"),
  cpp11 = trials$read_rules("cpp", "cpp11")
)

cpp_program <- function(name, language) {
  scope <- list2env(list(name = name, rules = cpp_rules[[language]]))
  params <- vapply(c("x", "y"), function(param) {
    type <- trials$derive_text(scope, "parameter_type")
    rule <- trials$notes_of(type, "is")
    scope$rules[[rule]] <- c(scope$rules[[rule]], rep(param, length(scope$rules[[rule]]) + 1L))
    paste(type$text, param)
  }, "")
  type <- trials$derive_text(scope, "result_type")
  scope$rules$result <- paste0("$", trials$notes_of(type, "is"))
  scope$rules$ending <- "return $result;"
  count <- trials$any_one(c(1:5, 1:3))
  body <- do.call(c, lapply(seq_len(count), function(i) trials$derive(scope, "statement")))
  definition <- list(head = sprintf("%s %s(%s, int k)", type$text, name, toString(params)), body = body,
                     ending = trials$with_needs(trials$derive_text(scope, "ending")))
  list(functions = structure(list(definition), names = name))
}

cpp_shared_code <- c(
  trials$shared_code[c("minus", "bump")],
  Counter = paste(
    "struct Counter : std::streambuf {", "    int size = 0;",
    "    std::streamsize xsputn(const char *, std::streamsize count) override { size += count; return count; }", "};",
    sep = "\n"
  )
)

# Reading a cpp11 vector as a SEXP would truncate it.
held_objects <- function(declarations) {
  names <- declared_names(declarations)
  c(
    sprintf("(SEXP) %s", names[grepl("^(const )?(\\w+Vector|\\w+Matrix|List|RObject|SEXP|sexp) ", declarations)]),
    sprintf("%s.data()", names[grepl("^(writable::)?(doubles|integers|strings|list) ", declarations)])
  )
}

declared_names <- function(declarations) sub("^[^=(]* ([a-z]+)( =.*|[(;].*)?$", "\\1", declarations)

cpp_program_lines <- function(program, checked, comments = NULL) {
  definition <- program$functions[[program$name]]
  lines <- trials$statement_lines(c(definition$body, definition$ending), checked)
  declarations <- cpp_rules[[program$language]]$declaration
  declarations <- declarations[declared_names(declarations) %in% trials$words_in(lines)]
  if (checked) {
    params <- strsplit(sub(".*[(](.*)[)]", "\\1", definition$head), ", ", fixed = TRUE)[[1L]]
    objects <- c("R_NilValue", held_objects(c(params, declarations)))
    lines <- trials$with_form_checks(lines, objects, "SEXP|attr|names")
  }
  export <- if (!checked) trials$languages[[program$language]]$export
  c("", comments, export, paste(definition$head, "{"), sprintf("    %s", c(declarations, lines)), "}")
}

cpp_file_lines <- function(programs, library, checked = FALSE, comments = NULL) {
  language <- trials$languages[[programs[[1L]]$language]]
  code <- unlist(lapply(programs, cpp_program_lines, checked, comments))
  c(
    sprintf("#include <%s>", c("algorithm", "sstream", "vector", language$header)), language$prelude,
    unname(cpp_shared_code[names(cpp_shared_code) %in% trials$words_in(code)]), code
  )
}
