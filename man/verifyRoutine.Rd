\name{verifyRoutine}
\alias{verifyRoutine}
\title{Try a Compiled Routine Against Its Inferred Type}
\description{
Makes up arguments that meet a routine's contract, calls the compiled routine with them in a child process, and holds
each result against the inferred type.
}
\usage{
verifyRoutine(routine, package = NULL, args = list(), calls = 20, seed = 1, timeout = 10)
}
\arguments{
  \item{routine}{a routine of a module (see \code{\link{compileIR}}) or of a report (see \code{\link{analyzePackage}}).}
  \item{package}{where its compiled code is: the name of an installed package or of a loaded library, the path of a
    shared library, or the result of \code{dyn.load}. The default is the name of the package or file that was analysed.}
  \item{args}{a list of arguments to use in every call, for those that can't be made up, such as a fitted model.}
  \item{calls}{how many plain calls to draw, besides the edge cases. Repeats are dropped.}
  \item{seed}{the seed for the arguments. The session's own random numbers aren't touched.}
  \item{timeout}{seconds for each call.}
}
\details{
Arguments follow \code{\link{inferParamTypes}}, and are drawn again until they meet the \code{\link{requirements}}. Each
argument, and then all at once, is also tried empty, with an \code{NA}, with names, as a matrix and as a factor, where
the requirements allow that.

Each call has a process of its own, so a crash or a hang costs only that call. It works in a temporary folder, but the
routine really runs: don't verify one that acts on processes, devices or the network. External pointers don't survive
the way to the child. A \code{.C} routine has no result to check, so it fits whenever it returns.
}
\value{
A data frame with a row for each call, and the list of each call's arguments as its attribute \code{args}.
  \item{case}{\code{"plain"}, or the edge case and the parameters that have it.}
  \item{arguments}{the arguments, or their shapes if they are long.}
  \item{outcome}{\code{"fits"}, \code{"misfit"}, \code{"error"}, \code{"crash"} or \code{"timeout"}. A misfit means that
    the claim is wrong, that another version is installed than was analysed, or that the routine wrote out of bounds.
    An error says nothing about the claim.}
  \item{detail}{where and why it doesn't fit, or the error's message.}
}
\seealso{\code{\link{conforms}}, \code{\link{guardRoutine}}}
\examples{
## Build the example, as installing a package would.
folder <- tempfile()
dir.create(folder)
source <- file.path(folder, "gauge.c")
invisible(file.copy(system.file("examples/gauge.c", package = "sextant"), source))
tools::Rcmd(c("SHLIB", shQuote(source)), stdout = FALSE)
library <- file.path(folder, paste0("gauge", .Platform$dynlib.ext))

result <- verifyRoutine(compileIR(source)$clearance, library)
result
tail(as.data.frame(result))
}
