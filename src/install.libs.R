# LLVM runs only inside the sextant binary, where it can't take R down, so the package carries that too.
files <- list(libs = c(paste0(R_PACKAGE_NAME, SHLIB_EXT), Sys.glob("symbols.rds")), bin = "../target/release/sextant")
for (kind in names(files)) {
  folder <- file.path(R_PACKAGE_DIR, paste0(kind, R_ARCH))
  dir.create(folder, recursive = TRUE, showWarnings = FALSE)
  if (!all(file.copy(files[[kind]], folder, overwrite = TRUE))) stop("can't copy ", toString(files[[kind]]))
}
