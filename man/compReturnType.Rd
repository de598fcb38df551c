\name{compReturnType}
\alias{compReturnType}
\title{Infer What a Routine Returns}
\description{
Gives the type, size, elements and attributes of a routine's result, as far as they hold for every call that returns.
}
\usage{
compReturnType(routine)
}
\arguments{
  \item{routine}{a routine of a module (see \code{\link{compileIR}}) or of a report (see \code{\link{analyzePackage}}).
    It is an error if it doesn't return \code{SEXP}.}
}
\value{
An \link{RType}.
}
\seealso{\code{\link{explain}}}
\examples{
m <- compileIR(system.file("examples/sounding", package = "sextant"))
z <- compReturnType(m$tally)
z
z$type
z$dims
eval(z$dims$nrow, list(prob = c(0.2, 0.8)))

compReturnType(m$summarise)$els
compReturnType(m$deepest)$alternatives[[1]]$condition
}
