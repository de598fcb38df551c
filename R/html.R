# The HTML report.

htmlReport <- function(x, file = tempfile("sextant", fileext = ".html"), browse = missing(file) && interactive(), ...) {
  browse <- check_flag(browse, "browse")
  file <- check_destination(file, x)
  if (is.character(x)) x <- code_or_reports(x, ...)
  checked(.Call(wrap__write_export, file, page_of(x)))
  if (browse) utils::browseURL(normalizePath(file))
  invisible(file)
}

# One package is loaded, since its page shows the sources. Several are checked as a batch.
code_or_reports <- function(paths, ...) {
  load <- function(path) {
    is_batch <- !identical(identify_packages(path, "x"), as_utf8(normalizePath(path, mustWork = FALSE)))
    if (length(path) > 1L || (dir.exists(path) && is_batch)) checkPackage(path, ...) else compileIR(path, ...)
  }
  if (length(paths) > 1L) load(check_strings(path.expand(paths), "x")) else read_path(paths, "x", load)
}

page_of <- function(x) {
  chosen <- module_choice(x)
  if (!is.null(chosen)) return(checked(.Call(wrap__module_page, chosen$pointer, chosen$names)))
  reports <- reports_in(x) %||% refuse_input("x")
  is_batch <- inherits(x, "SextantReports") || length(reports) != 1L
  page <- if (!is_batch) page_with_sources(reports[[1L]])
  page %||% checked(.Call(wrap__reports_page, reports, is_batch))
}

# Where and how this session last analysed each package. A report holds no sources, and a stored one isn't trusted to
# say what to compile.
origins <- new.env()

# A variable's name must be neither empty nor outside the locale.
origin_key <- function(report) {
  paste(c("package", charToRaw(report[["package"]])), collapse = "")
}

remember_origins <- function(reports, options) {
  for (report in reports) origins[[origin_key(report)]] <- list(path = report[["path"]], options = options)
  reports
}

page_with_sources <- function(report) {
  origin <- origins[[origin_key(report)]]
  module <- if (!is.null(origin)) {
    tryCatch(suppressWarnings(load_module(origin$path, origin$options)), sextantError = function(error) NULL)
  }
  page <- if (!is.null(module)) checked(.Call(wrap__annotated_page, .subset2(module, "pointer"), report))
  if (is.null(page)) message("The page has no sources, as the report's code isn't at hand; give its path to add them.")
  page
}
