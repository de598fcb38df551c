\name{routineEffects}
\alias{routineEffects}
\title{What a Routine Does Besides Returning}
\description{
Says whether a routine changes or returns its arguments, evaluates R code, draws random numbers or raises errors.
}
\usage{
routineEffects(routine)
}
\arguments{
  \item{routine}{a routine of a module (see \code{\link{compileIR}}) or of a report (see \code{\link{analyzePackage}}).}
}
\details{
For \code{evaluatesR} and \code{usesRNG}, \code{TRUE} means that the code has such a call, whether or not an input
reaches it, and \code{FALSE} that it never does so. \code{NA} means that it may, through R code or a call in
\code{unseen}. Handlers of conditions and events, finalizers, ALTREP methods, the look-up of an S4 class's ancestors and
running out of memory don't count.
}
\value{
A list, which prints as a few lines:
  \item{mutates}{a list of R code for the arguments, or their parts, in which a write is seen.}
  \item{mayMutate}{the same for all the others that it may change in place, such as those that it hands to code out of
    view. An argument that is in neither list is not changed, unless it shares memory with one that is.}
  \item{returnsArguments}{the same for those that it may return themselves.}
  \item{evaluatesR, usesRNG}{\code{TRUE}, \code{FALSE} or \code{NA}. The RNG is R's own.}
  \item{mayError}{\code{FALSE} only if neither its code nor a function of R that it calls can raise an error.}
  \item{messages}{those of the package's own errors, as from \code{\link{getRErrorMessages}}.}
  \item{unseen}{the nearest calls that may do anything: of other libraries, of Fortran, through pointers, and of the
    functions of R that sometimes run R code.}
}
\seealso{\code{\link{callGraph}}}
\examples{
m <- compileIR(system.file("examples/gauge.c", package = "sextant"))
effects <- routineEffects(m$gauge_read)
effects
effects$messages
}
