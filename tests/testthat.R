library(testthat)
library(sextant)

test_check("sextant")
