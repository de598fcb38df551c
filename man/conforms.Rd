\name{conforms}
\alias{conforms}
\title{Does a Real Result Fit an Inferred Type?}
\description{
Holds a value against a type: its \code{typeof}, length, extents, attributes and elements, at every depth.
}
\usage{
conforms(type, value, args = list())
}
\arguments{
  \item{type}{an \code{\link{RType}}, or a routine of a module or of a report.}
  \item{value}{what the routine returned.}
  \item{args}{a list of the arguments as they were before the call, by the parameters' names or by position. A part of a
    type has no positions, so it needs the names.}
}
\details{
The expressions in a type are data. They may use only the functions of the report format, anything else is an error,
and no method is called. So a stored report from elsewhere runs no code.

A number that depends on the data, such as \code{.n1}, must have the same value wherever it appears. The routine's
\code{\link{requirements}} aren't checked, nor is where an external pointer's memory comes from.
}
\value{
\code{TRUE} or \code{FALSE}. \code{FALSE} has the attributes \code{where}, R code for the part of \code{value} that
doesn't fit, and \code{why}. \code{TRUE} has the attribute \code{undecided} if some sizes couldn't be checked, as when
one is \code{NA} for these arguments.
}
\seealso{\code{\link{predict.RType}}, \code{\link{verifyRoutine}}}
\examples{
m <- compileIR(system.file("examples/gauge.c", package = "sextant"))
type <- compReturnType(m$clearance)
args <- list(depths = c(4, 5), tides = c(1, -1, 2), unit = "feet")
conforms(type, c(16.4, 22.96), args)
conforms(type, 16.4, args)
}
