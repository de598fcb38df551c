# Checks of what users pass.

`%||%` <- function(x, y) if (is.null(x)) y else x # nolint: object_name_linter.

# In the C locale, enc2utf8() would mangle a path whose bytes are UTF-8 already.
as_utf8 <- function(text) {
  other <- !validUTF8(text) | Encoding(text) == "latin1"
  text[other] <- enc2utf8(text[other])
  unname(text)
}

check_strings <- function(x, name) {
  if (!is.character(x) || anyNA(x)) fail("`", name, "` must be a character vector without NA")
  as_utf8(x)
}

check_string <- function(x, name) {
  if (!is.character(x) || length(x) != 1L || is.na(x) || !nzchar(x)) fail("`", name, "` must be one string")
  as_utf8(x)
}

check_path <- function(x, name) {
  as_utf8(path.expand(check_string(x, name)))
}

check_flag <- function(x, name) {
  if (!isTRUE(x) && !isFALSE(x)) fail("`", name, "` must be TRUE or FALSE")
  isTRUE(x)
}

check_positive <- function(x, name) {
  if (!is.numeric(x) || length(x) != 1L || is.na(x) || x <= 0) fail("`", name, "` must be one positive number")
  as.double(x)
}

# "-O2 -g" and "-I include" are two words each, but "-I/my headers" is one.
split_flags <- function(flags) {
  flags <- trimws(check_strings(flags %||% character(), "flags"))
  words <- as.list(flags)
  several <- grepl("\\s-[[:alpha:]-]|^-[[:alpha:]]+\\s", flags)
  words[several] <- lapply(flags[several], function(text) scan(text = text, what = "", quiet = TRUE))
  words <- as.character(unlist(words))
  words[nzchar(words)]
}

# As the driver's Options, apart from what with_session() adds.
load_options <- function(flags, runConfigure = FALSE, cache = TRUE, models = NULL, compileCommands = NULL) {
  list(
    flags = as.list(split_flags(flags)),
    runConfigure = check_flag(runConfigure, "runConfigure"),
    noCache = !check_flag(cache, "cache"),
    # A cluster's workers may start in another folder.
    models = if (!is.null(models)) normalizePath(check_path(models, "models"), mustWork = FALSE),
    compileCommands = if (!is.null(compileCommands)) check_path(compileCommands, "compileCommands")
  )
}
