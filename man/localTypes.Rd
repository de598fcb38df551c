\name{localTypes}
\alias{localTypes}
\title{Infer the Types of a Routine's Variables}
\description{
Lists each \code{SEXP} variable of a routine, and of the functions that it calls, with the shapes that it may have.
}
\usage{
localTypes(routine)
}
\arguments{
  \item{routine}{a routine of a module (see \code{\link{compileIR}}) or of a report (see \code{\link{analyzePackage}}).}
}
\details{
IR has variables only if it was made with \code{-g}. A report has them only if it comes from
\command{sextant analyze --locals}.
}
\value{
A data frame of \code{variable}, \code{scope} (its function), \code{file}, \code{line} and \code{shape} (a string). Its
attribute \code{"types"} has the shapes as \link{RType} objects, named by variable.
}
\seealso{\code{\link{compReturnType}}, \code{\link{explain}}}
\examples{
m <- compileIR(system.file("examples/gauge.c", package = "sextant"))
localTypes(m$clearance)
}
