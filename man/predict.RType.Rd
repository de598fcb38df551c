\name{predict.RType}
\alias{predict}
\alias{predict.RType}
\alias{predict.SextantRoutine}
\alias{predict.SextantSignature}
\title{The Shape of a Result for Given Arguments}
\description{
Works out what a routine would return for some arguments, without calling it.
}
\usage{
\method{predict}{RType}(object, args = list(), ...)
\method{predict}{SextantRoutine}(object, args = list(), ...)
\method{predict}{SextantSignature}(object, args = list(), ...)
}
\arguments{
  \item{object}{an \code{\link{RType}}, or a routine of a module or of a report.}
  \item{args}{a list of the arguments, by the parameters' names or by position.}
  \item{...}{ignored.}
}
\details{
Alternatives whose condition is false are dropped, sizes become numbers, and what is taken from an argument gets that
argument's shape. What depends on the data stays open, so several alternatives or a number such as \code{.n1} may be
left. Expressions are evaluated as in \code{\link{conforms}}.

Given a routine, it first checks the \code{\link{requirements}}, and raises the error that \code{\link{guardRoutine}}
would.
}
\value{
An \code{\link{RType}} that names no parameter. It has the class \code{RNever} if no alternative is left.
}
\examples{
m <- compileIR(system.file("examples/gauge.c", package = "sextant"))
shape <- predict(compReturnType(m$clearance), list(depths = c(4, 5), tides = c(1, -1, 2), unit = "feet"))
shape
shape$length
}
