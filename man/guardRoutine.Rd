\name{guardRoutine}
\alias{guardRoutine}
\title{A Function That Checks a Routine's Requirements}
\description{
Makes an R function that calls a compiled routine only if the arguments meet its \code{\link{requirements}}.
}
\usage{
guardRoutine(routine, package = NULL)
}
\arguments{
  \item{routine}{a routine of a module (see \code{\link{compileIR}}) or of a report (see \code{\link{analyzePackage}}).}
  \item{package}{where its compiled code is: the name of an installed package or of a loaded library, the path of a
    shared library, or the result of \code{dyn.load}. The default is the name of the package or file that was analysed.}
}
\details{
Only what can be proved is required, so a call that passes may still fail. The library is loaded when the function is
first called, and the function can be saved.
}
\value{
A function with the routine's parameters, and with \code{...} unless the interface is \code{.Call}. It returns what the
routine does. For the first requirement that isn't \code{TRUE}, it raises an error of class
\code{sextantRequirementError}, whose \code{requirement} is that condition.
}
\seealso{\code{\link{verifyRoutine}}}
\examples{
## Build the example, as installing a package would.
folder <- tempfile()
dir.create(folder)
source <- file.path(folder, "gauge.c")
invisible(file.copy(system.file("examples/gauge.c", package = "sextant"), source))
tools::Rcmd(c("SHLIB", shQuote(source)), stdout = FALSE)
library <- file.path(folder, paste0("gauge", .Platform$dynlib.ext))

clearance <- guardRoutine(compileIR(source)$clearance, library)
clearance(c(4, 5), c(1, -1, 2), "metres")
## Unguarded, this would read past the end of the tides.
tryCatch(clearance(c(4, 5), 1, "metres"), sextantRequirementError = conditionMessage)
}
