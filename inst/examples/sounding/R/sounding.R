# nolint start: object_usage_linter. useDynLib() makes the C_ variables.
tally <- function(n, prob) .Call(C_tally, n, prob)

summarise <- function(depths) .Call(C_summarise, as.double(depths))

deepest <- function(depths, what = c("depth", "position")) {
  .Call(C_deepest, as.double(depths), match(match.arg(what), c("depth", "position")))
}

classify <- function(depths, limit) .Call(C_classify, as.double(depths), limit)

rescale <- function(depths, factor) .External(C_rescale, depths, factor)

smooth3 <- function(depths) .C(C_smooth3, as.double(depths), length(depths), out = double(length(depths)))$out
# nolint end
