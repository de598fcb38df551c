# nolint start: object_usage_linter.
every <- function(x, by = 1L) .Call(C_every, as.double(x), as.integer(by))
pick <- function(x, at) .Call(C_pick, as.double(x), as.integer(at))
pair <- function(n) pair_of(n)
pair_of <- function(n) .Call(C_pair, n)
doubled <- function(n) .Call(C_doubled, n)
flagged <- function(flag) .Call(C_flagged, as.logical(flag))
twice <- function(n) .Call(C_twice, n)
# nolint end
