\name{sextant-package}
\alias{sextant}
\alias{sextant-package}
\docType{package}
\title{Infer What the Native Routines of R Packages Take and Return}
\description{
Sextant reads the C and C++ of an R package and says what each routine takes and returns, without running it.
}
\details{
Start with \code{\link{analyzePackage}} for a whole package, or with \code{\link{compileIR}} and
\code{\link{compReturnType}} for one routine. \link{RType} describes the results. \code{\link{inferParamTypes}},
\code{\link{requirements}}, \code{\link{relatedLengths}}, \code{\link{routineEffects}}, \code{\link{pointerOrigins}} and
\code{\link{localTypes}} say what a routine needs and does. \code{\link{influentialInputs}} says which inputs decide
its loops and branches.

\code{\link{checkPackage}} finds faults, and \code{\link{conforms}} and \code{\link{verifyRoutine}} hold claims against
real calls. \code{\link{htmlReport}}, \code{\link{exportRoxygen}} and its kin, and \code{\link{diffReports}} put the
results to use. \code{vignette("sextant")} is a tour, and \code{\link{doctor}} tries the installation.

Every error that the package raises has the class \code{"sextantError"}.

The \command{sextant} command is installed too, at \code{system.file("bin", "sextant", package = "sextant")}.
}
\keyword{package}
