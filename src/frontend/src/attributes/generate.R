# Has Rcpp or cpp11 write the wrappers for one file, with the generator that sourceCpp() or cpp_source() uses.
# Nothing of the file is compiled or evaluated. It writes `wrappers` and `facts` into the current folder.

facts <- character()
note <- function(kind, values) facts <<- c(facts, if (length(values)) paste0(kind, "\t", values))

# Loading a package is slow, and only one with a plugin for Rcpp needs it.
has_plugin <- function(package) {
  index <- system.file("R", paste0(package, ".rdx"), package = package)
  nzchar(index) && "inlineCxxPlugin" %in% names(readRDS(index)$variables)
}

default_standard <- function() {
  compiler <- grep("^CXX *=", readLines(file.path(R.home("etc"), Sys.getenv("R_ARCH"), "Makeconf")), value = TRUE)
  regmatches(compiler, regexpr("-std=[^ ]+", compiler))
}

# Rcpp misses an attribute after a byte order mark or a lone CR, so it then reads a copy, among links to the file's
# neighbours.
plain_file <- function(file) {
  bytes <- readBin(file, "raw", file.size(file))
  plain <- if (identical(bytes[1:3], as.raw(c(0xef, 0xbb, 0xbf)))) bytes[-(1:3)] else bytes
  plain[plain == 13L & c(plain[-1L], as.raw(0L)) != 10L] <- as.raw(10L)
  if (identical(plain, bytes)) return(file)
  dir.create(folder <- file.path(getwd(), "copy"))
  writeBin(plain, copy <- file.path(folder, basename(file)))
  for (name in setdiff(list.files(dirname(file)), basename(file))) file.symlink(file.path(dirname(file), name), folder)
  copy
}

rcpp_wrappers <- function(file) {
  rcpp <- asNamespace("Rcpp")
  context <- withCallingHandlers(
    .Call("sourceCppContext", plain_file(file), NULL, TRUE, getwd(), .Platform, PACKAGE = "Rcpp"),
    warning = function(warning) note("warning", gsub("\\s+", " ", conditionMessage(warning), useBytes = TRUE))
  )
  depends <- rcpp$.getSourceCppDependencies(context$depends, file)
  plugins <- c(lapply(Filter(has_plugin, depends), rcpp$.getInlinePlugin), lapply(context$plugins, rcpp$.findPlugin))
  settings <- lapply(plugins, function(plugin) plugin())
  variables <- c(unlist(lapply(settings, `[[`, "env")), Sys.getenv(c("PKG_CPPFLAGS", "PKG_CXXFLAGS")))
  chosen <- sub("USE_CXX", "", grep("^USE_CXX[0-9]{2}$", names(variables), value = TRUE))
  newest <- utils::tail(chosen[order(chosen != "98", chosen)], 1L)
  note("flags", if (length(newest)) paste0("-std=gnu++", sub("23", "2b", newest)) else default_standard())
  flags <- variables[names(variables) %in% c("PKG_CPPFLAGS", "PKG_CXXFLAGS")]
  note("flags", gsub("\\$[({]SHLIB_OPENMP_\\w+[)}]", "-fopenmp", flags))
  note("package", unique(c("Rcpp", depends, unlist(lapply(settings, `[[`, "LinkingTo")))))
  note("source", normalizePath(context$cppDependencySourcePaths))
  script <- readLines(file.path(context$buildDirectory, context$rSourceFilename))
  definition <- "^`?([^ `]+)`? <- Rcpp:::sourceCppFunction.*'(\\w+)'\\)$"
  note("name", sub(definition, "\\2\t\\1", grep(definition, script, value = TRUE, useBytes = TRUE), useBytes = TRUE))
  context$generatedCpp
}

cpp11_wrappers <- function(file) {
  needed <- c("decor", "glue", "tibble", "vctrs")
  absent <- needed[!nzchar(vapply(needed, function(package) system.file(package = package), ""))]
  if (length(absent)) stop("cpp11 needs ", toString(absent), "; run install.packages(", deparse(absent), ")")
  cpp11 <- asNamespace("cpp11")
  # decor stops at bytes that aren't UTF-8.
  writeLines(iconv(readLines(file, warn = FALSE), "UTF-8", "ASCII", sub = "_"), copy <- "source.cpp")
  decorations <- decor::cpp_decorations(files = copy, is_attribute = TRUE)
  note("flags", sub("CXX", "-std=gnu++", eval(formals(cpp11$cpp_source)$cxx_std)))
  note("package", union(cpp11$get_linking_to(decorations), "cpp11"))
  if (!"cpp11::register" %in% decorations$decoration) return(character())
  functions <- cpp11$get_registered_functions(decorations, "cpp11::register", quiet = TRUE)
  library <- gsub("[^A-Za-z0-9]", "_", tools::file_path_sans_ext(basename(file)), useBytes = TRUE)
  c("using namespace ::cpp11;", cpp11$generate_cpp_functions(functions, package = library))
}

generate <- if (Sys.getenv("SEXTANT_GENERATOR") == "Rcpp") rcpp_wrappers else cpp11_wrappers
wrappers <- tryCatch(generate(Sys.getenv("SEXTANT_FILE")), error = function(error) {
  cat(conditionMessage(error))
  quit(status = 1L)
})
writeLines(as.character(wrappers), "wrappers", useBytes = TRUE)
writeLines(facts, "facts", useBytes = TRUE)
