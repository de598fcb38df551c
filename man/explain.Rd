\name{explain}
\alias{explain}
\title{Show Where a Result Comes From}
\description{
Prints the path from each return of a routine back to the allocations behind it, with the source lines and the values of
the package's own constants on them.
}
\usage{
explain(x, ...)
}
\arguments{
  \item{x}{a routine of a module, or its \code{\link{compReturnType}}.}
  \item{...}{for other methods.}
}
\value{
Invisibly, a data frame with one row for each step: \code{depth}, \code{text}, \code{function}, \code{file}, \code{line},
\code{source}, \code{cases} and \code{constants}. A step explains the nearest earlier one that is less deep. Places and
source lines need debug information, which IR has if it was compiled with \option{-g}.
}
\examples{
m <- compileIR(system.file("examples/sounding", package = "sextant"))
explain(compReturnType(m$deepest))
}
