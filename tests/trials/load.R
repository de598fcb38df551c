# Reads the other files of this folder into the environment that this one is read into. They reach each other's
# names through it, as `trials`.

trials_folder <- getwd()
internal <- asNamespace("sextant")

parts <- c(
  "arguments", "plans", "rules", "generator", "programs", "cpp", "languages", "shrink", "build", "effects", "harness",
  "generated", "probes", "torture", "collector", "idioms", "mutants"
)
for (part in parts) sys.source(paste0(part, ".R"), environment())
