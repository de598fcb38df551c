\name{relatedLengths}
\alias{relatedLengths}
\title{Lengths That Follow From Each Other}
\description{
Groups the lengths and extents of parameters, of the result and of their elements that are equal or related.
}
\usage{
relatedLengths(routine)
}
\arguments{
  \item{routine}{a routine of a module (see \code{\link{compileIR}}) or of a report (see \code{\link{analyzePackage}}).}
}
\details{
The relations hold in every call that returns. \code{.result} stands for the result, and \code{.n1}, \code{.n2} and so
on for numbers that depend on the data.
}
\value{
A list of groups, which prints one a line and takes \code{as.data.frame}. A group has, as R language objects:
  \item{base}{the size that the others follow from.}
  \item{sizes}{a list of its members.}
  \item{equals}{a list of what each member equals: the base, or an expression in it.}
}
\seealso{\code{\link{requirements}}, \code{\link{compReturnType}}}
\examples{
m <- compileIR(system.file("examples/gauge.c", package = "sextant"))
groups <- relatedLengths(m$clearance)
groups
as.data.frame(groups)
}
