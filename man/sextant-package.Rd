\name{sextant-package}
\alias{sextant}
\alias{sextant-package}
\docType{package}
\title{Infer What the Native Routines of R Packages Return}
\description{
Sextant reads the C code of an R package and says what each routine returns, without running it.
}
\details{
Start with \code{\link{analyzePackage}} for a whole package, or with \code{\link{compileIR}} and
\code{\link{compReturnType}} for one routine. \link{RType} describes the results.

Every error that the package raises has the class \code{"sextantError"}.

The \command{sextant} command is installed too, at \code{system.file("bin", "sextant", package = "sextant")}.
}
\keyword{package}
