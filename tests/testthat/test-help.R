test_that("every export has a help page whose example runs", {
  for (name in getNamespaceExports("sextant")) {
    code <- utils::example(name, package = "sextant", character.only = TRUE, give.lines = TRUE)
    expect_match(code, paste0(name, "("), fixed = TRUE, all = FALSE)
    expect_output(source(exprs = parse(text = code), local = new.env(), print.eval = TRUE))
  }
})
