# The arguments that trial routines are called with, as code, so that a failure can be written down as a fixture.

trial_objects <- expression(
  NULL, logical(), integer(), character(), list(), TRUE, 2L, 2.5, "a", 1i, as.raw(1:2), NA_integer_,
  c(TRUE, NA, FALSE), c(2L, 1L), c(3L, 0L, 2L, 1L), c(1L, 2L, 3L), c(NA, -2L), c(1, 2), c(0.5, NA, 3),
  c(2, 1, 4, 3, 0, 1),
  c("a", "b"), c("", ""), c("b", NA, "a"), c(a = 1L, b = 2L), c(a = 2, 3, b = 1), c(a = "u", b = "v", c = "w"),
  matrix(c(2L, 1L, 0L, 3L, 1L, 2L), 2L), matrix(c(1, 2), 1L, dimnames = list("r", c("a", "b"))), matrix("a", 2L, 2L),
  matrix(0, 0L, 3L), array(c(1, 2), 2L, list(c("a", "b"))), array(c(2L, 3L, 1L)), array(1, c(2L, 1L, 2L)),
  factor(c("u", "v", "u")), factor("w", ordered = TRUE), ts(c(1, 2, 3)), structure(c(2, 1), unit = "m", class = "span"),
  structure(3L, note = list(1, "a"), levels = c("u", "v")), list(2L), list(1, "a"), list(a = c(1, 2), b = 3L),
  list(b = NULL, a = list(1L), c = matrix(1, 2L, 1L)), list(c("u", "v"), NULL), list(NULL, NULL),
  matrix(list(1, 2L), 1L), data.frame(a = c(1, 2), b = c("u", "v")), data.frame(a = 1:3, row.names = c("p", "q", "r")),
  structure(list(a = 1, b = 2), class = c("fit", "list"), unit = c(1L, 2L)), expression(1, b), expression(a = 2L),
  pairlist(1), pairlist(a = 2L, "b", b = c(1, 2)), structure(pairlist(1, 2), unit = "m"), quote(f(1, a = 2)),
  quote(f()),
  quote(b), list2env(list(a = 1), parent = emptyenv()), as.function(alist(a = , a), baseenv()), asS4(c(1, 2))
)

# For the parameter that is mostly read as a count or a flag.
trial_counts <- expression(
  0L, 1L, 2L, 3L, 4L, 1, 2, 3, 2.5, TRUE, FALSE, -1L, NA_integer_, NA_real_, "2", "a", integer(), NULL, list(2L),
  c(2L, 3L)
)

# Only generated routines get these: numbers that wrap around, lists of vectors, and R code with effects.
large_counts <- expression(2000000000L, 65537L, -2000000000L)
active_objects <- expression(
  c(3L, 1L), c(3, 1, 2), c(2, 2, 2), matrix(c(4, 3, 2, 1), 2L), NA_character_, list(c(3, 1), c(2, 5)),
  list(c(3L, 1L), 2L), pairlist(c(3L, 1L), c(2, 1)), structure(1, unit = c(3L, 1L)),
  structure(2L, unit = as.name("\001NULL\001")), list2env(list(v = c(3L, 1L)), parent = baseenv()),
  new.env(FALSE, baseenv()), quote(dim(v) <- c(1L, length(v))), quote(w <- 1), quote(class(v) <- "span"),
  quote(v[1L] <- 2L), quote(sample.int(3L)), as.POSIXlt(.POSIXct(c(0, 1), "UTC")),
  as.function(alist(a = , class(a) <- "span"), baseenv()), as.function(alist(a = , a[["w"]] <- 1), baseenv()),
  as.function(alist(a = , eval.parent(quote(attr(v, "unit") <- 1))), baseenv()),
  as.function(alist(a = , sample.int(3L)), baseenv())
)

# Code that makes the arguments share objects. It holds no constant, which a routine might change for later calls.
argument_links <- expression(
  none = NULL, twice = y <- x, y <- list(x, numeric(1L)), x <- list(y, y), k <- x,
  if (is.vector(y)) attr(y, "unit") <- x
)

argument_code <- c(trial_objects, trial_counts, large_counts, active_objects)
argument_values <- lapply(argument_code, eval, asNamespace("stats"))
argument_bytes <- lapply(argument_values, serialize, NULL, version = 2L)
