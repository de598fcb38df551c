\name{plot.RType}
\alias{plot.RType}
\alias{plot.SextantSignature}
\title{Draw a Type as a Tree}
\description{
Draws a type with base graphics: a row for each alternative, element and attribute, with equal lengths in the same
colour. The length 1 and unknown lengths are grey.
}
\usage{
\method{plot}{RType}(x, main = NULL, maxRows = 60, ...)
\method{plot}{SextantSignature}(x, main = NULL, maxRows = 60, ...)
}
\arguments{
  \item{x}{a type, or a report's signature, whose result is drawn.}
  \item{main}{a title. That of a signature is by default its name.}
  \item{maxRows}{the most rows to draw. The deepest are left out first.}
  \item{...}{ignored.}
}
\value{\code{x}, invisibly.}
\seealso{\code{\link{RType}}, \code{\link{htmlReport}}}
\examples{
m <- compileIR(system.file("examples/sounding", package = "sextant"))
plot(compReturnType(m$summarise), main = "summarise")
}
