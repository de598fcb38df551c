# Reads the other files of this folder into the environment that this one is read into. They reach each other's
# names through it, as `trials`.

for (part in c("arguments", "harness", "generator", "programs", "generated", "probes")) {
  sys.source(paste0(part, ".R"), environment())
}
