\name{expect_native_clean}
\alias{expect_native_clean}
\title{Expect That Native Code Has No Faults}
\description{
A \pkg{testthat} expectation that fails, and shows the findings, if \code{\link{checkPackage}} has any. It also fails if a
file or a routine couldn't be checked.
}
\usage{
expect_native_clean(path = NULL, ..., failOn = c("warning", "error", "note"),
                    allowIncomplete = FALSE)
}
\arguments{
  \item{path}{what to check. By default it is the source package in which the test lies, or the copy that
    \command{R CMD check} keeps. Where there is neither, the test is skipped.}
  \item{...}{further arguments of \code{\link{checkPackage}}, such as \code{ignore} or \code{baseline}. A baseline
    that isn't in the working directory is looked for in the package's folder. Each of its entries that no longer fires,
    and each misspelt or unused \code{sextant: ignore}, gives a warning of class \code{sextantUnused}.}
  \item{failOn}{the mildest finding that fails the test.}
  \item{allowIncomplete}{whether to pass if only a part of the code could be checked.}
}
\value{The findings, invisibly.}
\examples{
if (requireNamespace("testthat", quietly = TRUE)) {
  sounding <- system.file("examples/sounding", package = "sextant")
  print(expect_native_clean(sounding))
}
}
