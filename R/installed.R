# The compiled code that a routine of a module or a report stands for.

# The name of an installed package or of a loaded library, or the path of a shared library.
library_of <- function(routine, package) {
  if (inherits(package, "DLLInfo")) return(package[["path"]])
  if (!is.null(package)) {
    package <- check_path(package, "package")
    return(if (is_library_file(package)) normalizePath(package) else package)
  }
  name <- if (inherits(routine, "SextantRoutine")) routine$module else attr(routine, "package")
  name %||% fail("give `package`: the name of the installed package, or the path of its shared library")
}

is_library_file <- function(path) {
  endsWith(path, .Platform$dynlib.ext) && utils::file_test("-f", path)
}

is_installed <- function(package) {
  basename(package) == package && (isNamespaceLoaded(package) || nzchar(system.file(package = package)))
}

# A package's name stays, so that a child process runs its start-up code too.
locate_library <- function(library) {
  if (is_library_file(library) || is_installed(library)) return(library)
  getLoadedDLLs()[[library]][["path"]] %||% fail(
    library, " is no installed package and no loaded library; install it, or give its shared library as `package`"
  )
}

loaded_libraries <- function(library) {
  if (is_library_file(library)) {
    return(list(Find(function(dll) dll[["path"]] == library, getLoadedDLLs()) %||% dyn.load(library)))
  }
  c(getNamespaceInfo(loadNamespace(library), "DLLs"), list(getLoadedDLLs()[[library]]))
}

native_symbol <- function(contract, library) {
  for (dll in Filter(Negate(is.null), loaded_libraries(locate_library(library)))) {
    symbol <- tryCatch(getNativeSymbolInfo(contract[["name"]], dll), error = function(error) NULL)
    if (is.null(symbol)) next
    if (inherits(symbol, "CallRoutine") && isTRUE(symbol$numParameters >= 0L) &&
          symbol$numParameters != length(contract[["params"]])) {
      fail(library, " has a ", contract[["name"]], " with other parameters; analyse the version that is installed")
    }
    return(symbol)
  }
  fail(library, " has no routine ", contract[["name"]], "; analyse the version that is installed")
}

native_interface <- function(contract) {
  switch(contract[["interface"]], Call = .Call, External = .External, External2 = .External2, C = .C,
         Fortran = .Fortran, fail("the interface ", contract[["interface"]], " isn't known"))
}

# The routine as a report has it, under the name that R finds it by.
callable_contract <- function(routine) {
  contract <- contract_of(routine)
  contract[c("name", "interface")] <- list(routine[["name"]], routine[["interface"]])
  contract
}
