# LLVM runs only inside the sextant binary, where it can't take R down, so the package carries that too.
install <- function(file, folder) {
  folder <- file.path(R_PACKAGE_DIR, paste0(folder, R_ARCH))
  dir.create(folder, recursive = TRUE, showWarnings = FALSE)
  if (!all(file.copy(file, folder, overwrite = TRUE))) stop("can't copy ", toString(file), " to ", folder)
}
install(c(paste0(R_PACKAGE_NAME, SHLIB_EXT), Sys.glob("symbols.rds")), "libs")
install("../target/release/sextant", "bin")
