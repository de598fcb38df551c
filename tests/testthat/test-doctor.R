test_that("doctor shows the toolchain, or what is wrong with it", {
  expect_output(parts <- doctor(), "trial(x) -> raw[length(x)]", fixed = TRUE)
  expect_true(all(parts$ok))
  expect_match(parts$detail[parts$part == "sextant"], paste0("^", utils::packageVersion("sextant"), ", "))
  withr::local_envvar(SEXTANT_CLANG = tempfile())
  expect_output(parts <- doctor(), "SEXTANT_CLANG")
  expect_identical(parts$ok, c(TRUE, FALSE))
})
