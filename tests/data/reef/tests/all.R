library(reef)
writeLines("a test may write beside itself", "written")
stopifnot(length(every(1:6, 2)) == 3L)
every(1:6, 0)
