\name{requirements}
\alias{requirements}
\title{Conditions That a Call Must Meet}
\description{
Gives the conditions that hold in every call that returns normally and stays within its vectors.
}
\usage{
requirements(routine)
}
\arguments{
  \item{routine}{a routine of a module (see \code{\link{compileIR}}) or of a report (see \code{\link{analyzePackage}}).}
}
\details{
A call that misses one raises an error, or reads or writes out of bounds. A call that meets them all may still do so,
since only what can be proved is listed. Each condition carries its own guard, and is evaluated on the arguments as
they are passed. One may take the earlier ones for granted, so test them in order and stop at the first that is false.
Those about all the elements of a list come last.
}
\value{
A list of R language objects over the parameters' names, for \code{eval}. \code{format} gives them as strings.
}
\seealso{\code{\link{inferParamTypes}}, \code{\link{relatedLengths}}}
\examples{
m <- compileIR(system.file("examples/gauge.c", package = "sextant"))
needs <- requirements(m$clearance)
needs
arguments <- list(depths = c(4, 5, 6), tides = c(1, -1, 2, -2), unit = "feet")
Find(function(need) isFALSE(eval(need, arguments)), needs)
}
