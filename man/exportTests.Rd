\name{exportTests}
\alias{exportTests}
\title{Turn Findings into Tests}
\description{
Gives a \pkg{testthat} file with a test for each confirmed finding. Where the examples were not run, each error and warning
that a user can trigger gets one. A test runs the finding's example in a child R, and fails until the fault is mended.
}
\usage{
exportTests(x, file = NULL, ...)
}
\arguments{
  \item{x}{the findings of one package, the path of their stored JSON report, or a path that \code{\link{checkPackage}}
    takes.}
  \item{file}{a file to write the text to, in UTF-8. One in a package's \file{src}, \file{R} or \file{man} is refused.}
  \item{...}{passed to \code{\link{checkPackage}} for a path to code, such as \code{confirm = TRUE}.}
}
\details{
The tests need the package to be installed, as it is in \command{R CMD check}, and don't need \pkg{sextant}. They run the
code in the report's examples, so read those that come from someone else's report.
}
\value{
The lines of the text, which print as they are; invisibly if they were written to a file.
}
\seealso{\code{\link{checkPackage}}, \code{\link{exportGuards}}}
\examples{
exportTests(system.file("examples/sounding", package = "sextant"))
}
